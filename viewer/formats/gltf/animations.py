"""Animations as clips."""

from functools import partial
from typing import NamedTuple

from viewer.formats.gltf.accessors import Accessors
from viewer.formats.gltf.document import Document
from viewer.formats.gltf.fields import Fields
from viewer.maths import Floats
from viewer.model import ModelBuilder, Report, Track
from viewer.model.checks.clips import LONGEST_SECONDS
from viewer.model.clips import Interpolation

_INTERPOLATIONS: dict[str, Interpolation] = {"STEP": "step", "LINEAR": "linear", "CUBICSPLINE": "cubic"}
# The accessor type of each node property, whose names are the model's too.
_PATHS = {"translation": "VEC3", "rotation": "VEC4", "scale": "VEC3", "weights": "SCALAR"}

# In a file with many clips, reading them takes longer than everything else. The clips that end past this
# many channels are read when first wanted; a small file has its whole report at once.
_CHANNELS_READ_AT_LOAD = 256


class _Channel(NamedTuple):
    node: int  # the builder's index
    path: str
    sampler: Fields
    times: Floats


def add_clips(document: Document, accessors: Accessors, nodes: dict[int, int], builder: ModelBuilder) -> None:
    """Add every animation, with its channels for `nodes`: the builder's index for each node of the scene."""
    total = 0
    for index, animation in enumerate(document.table("animations")):
        name = animation.name(f"clip {index}")
        channels = _channels(document, animation, accessors, nodes, builder.report)
        total += len(channels)
        tracks = partial(_tracks, channels, accessors)
        if total > _CHANNELS_READ_AT_LOAD and (duration := _duration(channels)) is not None:
            builder.add_clip(name, tracks, duration=duration)
        else:
            builder.add_clip(name, tracks())


def _channels(
    document: Document, animation: Fields, accessors: Accessors, nodes: dict[int, int], report: Report
) -> list[_Channel]:
    samplers = animation.children("samplers")
    timelines: dict[int, Floats] = {}  # one array for each accessor, so that the builder checks it once
    channels = []
    for channel in animation.children("channels"):
        target = channel.child("target")
        path = target.text("path")
        if path not in _PATHS or "node" not in target:
            report.info("channel-ignored", animation.name(animation.where), f"a {path!r} channel drives no node")
        elif (node := nodes.get(document.index(target, "node", "nodes"))) is not None:
            sampler = _sampler(channel, samplers)
            source = sampler.integer("input")
            if source not in timelines:
                timelines[source] = accessors.floats(sampler, "input", "SCALAR", limit="keys")[:, 0]
            channels.append(_Channel(node, path, sampler, timelines[source]))
    return channels


def _sampler(channel: Fields, samplers: list[Fields]) -> Fields:
    index = channel.integer("sampler")
    if index >= len(samplers):
        raise channel.error(f"refers to sampler {index}, but the animation has {len(samplers)}", "sampler")
    return samplers[index]


def _duration(channels: list[_Channel]) -> float | None:
    """The last key's time, or None if the times need the builder's repair."""
    timelines = {id(channel.times): channel.times for channel in channels}
    ends = [float(times.max(initial=0)) for times in timelines.values()]
    return max(ends, default=0.0) if all(end <= LONGEST_SECONDS for end in ends) else None


def _tracks(channels: list[_Channel], accessors: Accessors) -> list[Track]:
    return [_track(channel, accessors) for channel in channels]


def _track(channel: _Channel, accessors: Accessors) -> Track:
    node, path, sampler, times = channel
    interpolation = sampler.choice("interpolation", _INTERPOLATIONS, "LINEAR")
    fractions = path in ("rotation", "weights")
    values = accessors.floats(sampler, "output", _PATHS[path], limit="keys", fractions=fractions)
    # Values that do not fit the times are passed on as they are, for the builder to report.
    rows = len(times) * (3 if interpolation == "cubic" else 1)
    if path == "weights" and rows and len(values) % rows == 0:
        values = values.reshape(rows, len(values) // rows)
    if interpolation == "cubic" and len(values) == rows:
        values = values.reshape(len(times), 3, values.shape[1])
    return Track(node, path, times, values, interpolation)
