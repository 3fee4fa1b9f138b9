"""Mirroring what only its name puts on one side: morphs, expressions and events."""

import re
from collections.abc import Iterable
from dataclasses import replace

from viewer.model import Clip, Event, RenderModel, Track
from viewer.model.humanoid.names import other_side
from viewer.model.name_matching import morph_channels

_Channel = tuple[int, int]  # a node, and one of its mesh's morph channels

_VISEME = re.compile(r".*(viseme|phoneme).*|(.*\bv_)?[lr]", re.IGNORECASE)  # its L or R is a sound


def mirrored_events(clip: Clip) -> tuple[Event, ...]:
    return tuple(Event(time, other_side(name)) for time, name in clip.events)


def twin_expression(model: RenderModel, expression: str | int) -> int:
    """That of the other side, or itself if the avatar has none."""
    other = other_side(model.expressions[expression].name)
    return model.expressions.index(other if other in model.expressions else expression)


def mirrored_morphs(model: RenderModel, tracks: Iterable[Track]) -> list[Track]:
    """With the keys of each morph and expression on its twin. All other tracks stay as they are."""
    twins, mirrored = _twin_channels(model), []
    for track in tracks:
        if track.owner == "expression":
            mirrored.append(replace(track, item=twin_expression(model, track.item)))
        elif (track.owner, track.name) == ("node", "weights"):
            mirrored += _on_twins(track, twins)
        else:
            mirrored.append(track)
    return mirrored


def _on_twins(track: Track, twins: dict[_Channel, _Channel]) -> list[Track]:
    """It stays one track if it holds the twins too, and is otherwise one for each channel."""
    own = [(track.item, track.first_channel + column) for column in range(track.values.shape[-1])]
    moved = [twins.get(channel, channel) for channel in own]
    if moved == own:
        return [track]
    if sorted(moved) == own:
        return [replace(track, values=track.values[..., [channel - track.first_channel for _, channel in moved]])]
    return [
        replace(track, item=node, first_channel=channel, values=track.values[..., column, None])
        for column, (node, channel) in enumerate(moved)
    ]


def _twin_channels(model: RenderModel) -> dict[_Channel, _Channel]:
    """Both ways round. A twin in the same mesh comes first; the rest pair up in order, as those of two eyes do."""
    morphs, twins = morph_channels(model), {}
    frames = {(p.node, row) for p in model.placements for row, channel in enumerate(p.mesh.channels) if channel.frame}
    for label, channels in morphs.items():
        if (other := other_side(label)) > label and other in morphs and not _VISEME.fullmatch(label):
            ours, theirs = (dict(one for one in side if one not in frames) for side in (channels, morphs[other]))
            pairs = [((node, ours.pop(node)), (node, theirs.pop(node))) for node in ours.keys() & theirs.keys()]
            for one, twin in (*pairs, *zip(ours.items(), theirs.items(), strict=False)):
                twins[one], twins[twin] = twin, one
    return twins
