"""KHR_node_visibility: a node shows only while it and all above it are visible. A model's nodes inherit none."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from viewer.formats.fields import Fields
from viewer.formats.gltf import extensions
from viewer.formats.gltf.document import Document
from viewer.maths import Bools, Floats
from viewer.model import ModelError, Track


def hides(node: Fields) -> bool:
    """Whether the node itself is switched off at rest."""
    return not node.child("extensions").child(extensions.VISIBILITY).flag("visible", default=True)


def inherited(
    document: Document, nodes: Mapping[int, int], tracks: Sequence[Track | ModelError]
) -> list[Track | ModelError]:
    """A clip's tracks, with visibility handed down. `nodes` has the builder's index for each node of the scene."""
    kept: list[Track | ModelError] = []
    own: dict[int, Track] = {}
    for track in tracks:
        if isinstance(track, Track) and track.name == "visible" and _is_sound(track):
            own[track.item] = track
        else:
            kept.append(track)  # the builder reports a damaged one
    if not own:
        return kept

    sources = document.table("nodes")
    parents: dict[int, int] = {}
    for parent in range(len(sources)):
        for child in document.indices(sources[parent], "children", "nodes"):
            parents.setdefault(child, parent)
    children: defaultdict[int | None, list[int]] = defaultdict(list)
    for node in nodes:
        children[parents.get(node)].append(node)

    # With each node: the track that those above it make together, and whether one of them stays off.
    pending: list[tuple[int, Track | None, bool]] = [(root, None, False) for root in children[None]]
    while pending:
        node, switch, off = pending.pop()
        if (mine := own.get(nodes[node])) is None:
            off = off or hides(sources[node])
        else:
            switch = mine if switch is None else _both(switch, mine)
        if switch is not None:
            values = np.zeros_like(switch.values) if off else switch.values
            kept.append(replace(switch, item=nodes[node], values=values))
        pending += [(child, switch, off) for child in children[node]]
    return kept


def _is_sound(track: Track) -> bool:
    times, values = np.asarray(track.times), np.asarray(track.values)
    return 0 < len(times) == len(values) and bool(np.isfinite(times).all() and np.isfinite(values).all())


def _both(first: Track, second: Track) -> Track:
    """On while both are, in steps, as glTF demands of a boolean. It has a key at each end and each change."""
    times = np.union1d(first.times, second.times)
    shown = _shown(first, times) & _shown(second, times)
    needed = np.diff(shown, prepend=~shown[0])
    needed[-1] = True
    return replace(second, times=times[needed], values=shown[needed, None].astype(float), interpolation="step")


def _shown(track: Track, times: Floats) -> Bools:
    order = np.argsort(track.times, kind="stable")
    keys = (np.searchsorted(np.asarray(track.times)[order], times, side="right") - 1).clip(0)
    shown: Bools = track.key_values[order[keys], 0] > 0.5
    return shown
