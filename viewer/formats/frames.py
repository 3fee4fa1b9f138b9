"""Vertex animation: whole frames as morph targets, and the fixed-size records that Quake's formats hold them in."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from viewer.formats.contract import REMEDY
from viewer.maths import Floats
from viewer.model import Geometry, ModelError, MorphChannel, MorphTarget, Space, Track, limits

QUAKE_SPACE = Space(up="+z", front="+x")
FPS = 10.0  # the files hold no timing; this is Quake's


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
    name = field.partition(b"\0")[0]
    try:
        return name.decode().strip()
    except UnicodeDecodeError:
        return name.decode("latin-1").strip()


def frame_geometry(positions: Floats, normals: Floats, uvs: "Floats | None") -> Geometry:
    """From (frames, vertices, 3) arrays. It rests at frame 0; with several frames, target k leads to frame k."""
    offsets = zip(positions - positions[0], normals - normals[0], strict=True)
    morphs = [MorphTarget(moved, turned) for moved, turned in offsets] if len(positions) > 1 else []
    return Geometry(positions[0], normals[0], uvs=() if uvs is None else (uvs,), morphs=morphs)


def frame_channels(names: Sequence[str]) -> list[MorphChannel]:
    """The channels of a `frame_geometry` whose frames have these names."""
    return [MorphChannel(name, frame=True) for name in names] if len(names) > 1 else []


def frame_track(node: int, frames: Sequence[int], fps: float) -> Track:
    """Blends a node's mesh through `frames` in turn."""
    first = min(frames)
    width = max(frames) - first + 1
    limits.check("keys", len(frames) * width)
    keys = np.arange(len(frames))
    weights = np.zeros((len(frames), width), np.float32)
    weights[keys, np.asarray(frames) - first] = 1
    return Track(node, "weights", keys / fps, weights, first_channel=first)
