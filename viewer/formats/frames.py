"""Vertex animation: whole frames as morph targets, and the fixed-size records that Quake's formats hold them in."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from viewer.formats.contract import REMEDY
from viewer.maths import Floats, Ints
from viewer.model import Geometry, ModelError, MorphChannel, MorphTarget, Space, Track, limits
from viewer.resources.text import decode_text

QUAKE_SPACE = Space(up="+z", front="+x")
FPS = 10.0  # the files hold no timing; this is Quake's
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
    bands = (frames.ravel() - lowest) // _BAND
    by_band = np.argsort(bands, kind="stable")
    tracks = []
    for cells in np.split(by_band, np.flatnonzero(np.diff(bands[by_band])) + 1):
        first, rows = lowest + int(bands[cells[0]]) * _BAND, cells // frames.shape[1]
        keys = np.unique(np.add.outer(rows, (-1, 0, 1)).clip(0, len(times) - 1))
        values = np.zeros((len(keys), min(_BAND, end - first)), np.float32)
        np.add.at(values, (keys.searchsorted(rows), frames.flat[cells] - first), weights.flat[cells])
        tracks.append(Track(node, "weights", times[keys], values, first_channel=first))
    return tracks
