"""Vertex animation: whole frames as morph targets, and the fixed-size records that Quake's formats hold them in."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from viewer.formats.contract import REMEDY
from viewer.maths import Floats, Ints
from viewer.maths.arrays import partition
from viewer.model import (
    DetailLevel,
    Geometry,
    ModelBuilder,
    ModelError,
    MorphChannel,
    MorphTarget,
    Space,
    Track,
    limits,
)
from viewer.resources.text import decode_text

QUAKE_SPACE = Space(up="+z", front="+x")
FPS = 10.0  # the files hold no timing; this is Quake's
_LEVEL_STEP = 256.0  # units between detail levels: Doomsday's, in its standard view. Quake III's files give none.
_BAND = 64  # frames to a track


def table(data: bytes, layout: DTypeLike, count: int, offset: int, what: str) -> NDArray[Any]:
    """A view of `count` records at `offset`. Raises `ModelError` unless they lie inside the file."""
    record, count, offset = np.dtype(layout), int(count), int(offset)
    if count == 0:
        return np.zeros(0, record)
    if count < 0 or offset < 0 or offset + count * record.itemsize > len(data):
        message = f"{count:,} at byte {offset:,} do not fit in the file's {len(data):,} bytes; {REMEDY}"
        raise ModelError(message, where=what)
    return np.frombuffer(data, record, count, offset)


def fixed_name(field: bytes) -> str:
    """A name in a field of fixed size, in which junk may follow the first NUL."""
    return decode_text(field.partition(b"\0")[0].strip())


def add_levels(builder: ModelBuilder, count: int) -> None:
    """Evenly spaced detail levels. A model with just one needs none."""
    for level in range(count if count > 1 else 0):
        builder.add_level(DetailLevel(f"level {level}", level * _LEVEL_STEP))


def frame_geometry(positions: Floats, normals: Floats, uvs: "Floats | None") -> Geometry:
    """From (frames, vertices, 3) arrays. It rests at frame 0; with several frames, target k leads to frame k."""
    offsets = zip(positions - positions[0], normals - normals[0], strict=True)
    morphs = [MorphTarget(moved, turned) for moved, turned in offsets] if len(positions) > 1 else []
    return Geometry(positions[0], normals[0], uvs=() if uvs is None else (uvs,), morphs=morphs)


def frame_channels(names: Sequence[str]) -> list[MorphChannel]:
    """The channels of a `frame_geometry` whose frames have these names."""
    return [MorphChannel(name, frame=True) for name in names] if len(names) > 1 else []


def frame_tracks(node: int, frames: Sequence[int], times: Floats) -> list[Track]:
    """They blend a node's mesh through `frames` in turn, one at each of `times`."""
    return blend_tracks(node, np.asarray(frames)[:, None], np.ones((len(frames), 1)), times)


def blend_tracks(node: int, frames: Ints, weights: Floats, times: Floats) -> list[Track]:
    """They mix a few frames at each of `times`. `frames` and their `weights` are (keys, few).

    One track would hold a weight for every frame at every key, so each takes a band of frames and the keys near them.
    """
    limits.check("keys", len(times) * _BAND)
    lowest, end = int(frames.min()), int(frames.max()) + 1
    tracks = []
    for band, cells in partition((frames.ravel() - lowest) // _BAND):
        first, rows = lowest + band * _BAND, cells // frames.shape[1]
        keys = np.unique(np.add.outer(rows, (-1, 0, 1)).clip(0, len(times) - 1))
        values = np.zeros((len(keys), min(_BAND, end - first)), np.float32)
        np.add.at(values, (keys.searchsorted(rows), frames.flat[cells] - first), weights.flat[cells])
        tracks.append(Track(node, "weights", times[keys], values, first_channel=first))
    return tracks
