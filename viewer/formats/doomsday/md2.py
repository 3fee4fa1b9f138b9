"""Parsing MD2, and DMD, which adds finer normals and detail levels to it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from viewer.formats.contract import REMEDY
from viewer.formats.frames import fixed_name, frame_geometry, table
from viewer.maths import Floats, Ints
from viewer.maths.surfaces import smooth_normals
from viewer.model import Geometry, ModelError, limits

_TRIANGLE = np.dtype([("vertices", "<u2", 3), ("texcoords", "<u2", 3)])
_MD2_VERTEX = np.dtype([("position", "u1", 3), ("normal", "u1")])
_DMD_VERTEX = np.dtype([("position", "u1", 3), ("normal", "<u2")])
_FRAME_HEADER = 40
_END_CHUNK, _INFO_CHUNK = 0, 1
_MOST_LEVELS = 4


@dataclass(frozen=True, eq=False)
class Md2:
    """An MD2 or DMD file. Its points are split into vertices, one for each texture coordinate that a point has."""

    skins: tuple[str, ...]
    frame_names: tuple[str, ...]
    levels: tuple[Ints, ...]  # fullest first; each is (triangles, 3) vertices, counter-clockwise
    points: Ints  # (vertices,): the point that each was split from
    uvs: "Floats | None"  # (vertices, 2)
    frames: NDArray[Any]  # as stored

    def frame_index(self, name: str) -> int | None:
        """The first frame with this name, in any letter case."""
        return self._frame_indices.get(name.casefold())

    @cached_property
    def _frame_indices(self) -> dict[str, int]:
        return {name.casefold(): index for index, name in reversed(list(enumerate(self.frame_names)))}

    def positions(self, frames: Sequence[int]) -> Floats:
        """(frames, points, 3)."""
        chosen = self.frames[list(frames)]
        positions: Floats = chosen["vertices"]["position"] * chosen["scale"][:, None] + chosen["translate"][:, None]
        return positions

    def geometry(self, frames: Sequence[int]) -> Geometry:
        """It rests at the first of `frames`. If there are several, morph target k leads to `frames[k]`."""
        limits.check("vertices", len(frames) * len(self.points), "frames")
        positions = self.positions(frames)
        stored = self.frames["vertices"]["normal"]
        if stored.dtype.itemsize == 2:
            normals = _unpack_normals(stored[list(frames)])
        else:
            # MD2 has only 162 directions, so the faces give better ones. Points keep seams smooth.
            faces = self.points[self.levels[0]]
            normals = np.stack([smooth_normals(frame, faces) for frame in positions]).astype(np.float32)
        return frame_geometry(positions[:, self.points], normals[:, self.points], self.uvs)


@dataclass(frozen=True)
class _Layout:
    """Where a file's tables are, each as (count, offset)."""

    skin_size: tuple[int, int]
    vertex: np.dtype[Any]
    point_count: int
    frame_bytes: int
    skins: tuple[int, int]
    texcoords: tuple[int, int]
    frames: tuple[int, int]
    levels: list[tuple[int, int]]


def parse(data: bytes) -> Md2:
    """Either format, told by its signature. Raises `ModelError`."""
    if not data.startswith((b"IDP2", b"DMDM")):
        raise ModelError(f"not an MD2 or DMD model (it starts {data[:4]!r}); {REMEDY}")
    layout = _md2_layout(data) if data.startswith(b"IDP2") else _dmd_layout(data)
    frames = _frames(data, layout)
    texcoords = table(data, ("<i2", 2), *layout.texcoords, "texture coordinates")
    levels = [table(data, _TRIANGLE, *level, "triangles") for level in layout.levels]
    triangles = np.concatenate(levels)
    corners = _indices(triangles["vertices"], layout.point_count, "vertex") << 16
    if len(texcoords):
        corners |= _indices(triangles["texcoords"], len(texcoords), "texture coordinate")
    pairs, vertices = np.unique(corners.ravel(), return_inverse=True)
    ends = np.cumsum([len(level) for level in levels])
    return Md2(
        skins=tuple(map(fixed_name, table(data, "S64", *layout.skins, "skins"))),
        frame_names=tuple(map(fixed_name, frames["name"])),
        levels=tuple(np.split(vertices.reshape(-1, 3)[:, ::-1], ends[:-1])),
        points=pairs >> 16,
        # The games sample the middle of each texel.
        uvs=(texcoords[pairs & 0xFFFF] + 0.5) / np.maximum(layout.skin_size, 1) if len(texcoords) else None,
        frames=frames,
    )


def _integers(data: bytes, count: int, offset: int, what: str) -> list[int]:
    return [int(value) for value in table(data, "<i4", count, offset, what)]


def _check_version(found: int, known: int) -> None:
    if found != known:
        raise ModelError(f"version {found} is not read, only {known}; {REMEDY}", where="header")


def _md2_layout(data: bytes) -> _Layout:
    version, width, height, frame_bytes, skins, points, texcoords, triangles, _, frames = _integers(
        data, 10, 4, "header"
    )
    _check_version(version, 8)
    skins_at, texcoords_at, triangles_at, frames_at = _integers(data, 4, 44, "header")
    tables = (skins, skins_at), (texcoords, texcoords_at), (frames, frames_at)
    return _Layout((width, height), _MD2_VERTEX, points, frame_bytes, *tables, [(triangles, triangles_at)])


def _dmd_layout(data: bytes) -> _Layout:
    _check_version(_integers(data, 1, 4, "header")[0], 1)
    info = _integers(data, 12, _info_chunk(data), "header")
    width, height, frame_bytes, skins, points, texcoords, frames, level_count = info[:8]
    skins_at, texcoords_at, frames_at, levels_at = info[8:]
    if not 1 <= level_count <= _MOST_LEVELS:
        raise ModelError(f"expected 1 to {_MOST_LEVELS} detail levels, found {level_count}; {REMEDY}", where="header")
    levels = [(int(row[0]), int(row[2])) for row in table(data, ("<i4", 4), level_count, levels_at, "detail levels")]
    tables = (skins, skins_at), (texcoords, texcoords_at), (frames, frames_at)
    return _Layout((width, height), _DMD_VERTEX, points, frame_bytes, *tables, levels)


def _info_chunk(data: bytes) -> int:
    offset = 12
    while True:
        kind, length = _integers(data, 2, offset, "chunks")
        if kind == _INFO_CHUNK:
            return offset + 8
        if kind == _END_CHUNK or length < 0:
            raise ModelError(f"the chunk that describes the model is missing; {REMEDY}", where="chunks")
        offset += 8 + length


def _frames(data: bytes, layout: _Layout) -> NDArray[Any]:
    if layout.frames[0] <= 0 or layout.point_count <= 0:
        raise ModelError(f"it has {layout.frames[0]} frames of {layout.point_count} vertices; {REMEDY}", where="header")
    if not _FRAME_HEADER + layout.point_count * layout.vertex.itemsize <= layout.frame_bytes <= len(data):
        message = f"a frame of {layout.point_count:,} vertices cannot be {layout.frame_bytes:,} bytes long here"
        raise ModelError(f"{message}; {REMEDY}", where="frames")
    record = np.dtype(
        {
            "names": ["scale", "translate", "name", "vertices"],
            "formats": [("<f4", 3), ("<f4", 3), "S16", (layout.vertex, (layout.point_count,))],
            "itemsize": layout.frame_bytes,
        }
    )
    return table(data, record, *layout.frames, "frames")


def _indices(stored: Ints, count: int, kind: str) -> NDArray[np.int64]:
    if stored.size and stored.max() >= count:
        row = int(stored.max(axis=1).argmax())
        raise ModelError(f"it uses {kind} {stored.max()}, but there are {count}; {REMEDY}", where=f"triangle {row}")
    return stored.astype(np.int64)


def _unpack_normals(packed: Ints) -> Floats:
    """9 bits of yaw below 7 of pitch."""
    yaw = (packed & 511).astype(np.float32) * (2 * np.pi / 512)
    pitch = ((packed >> 9).astype(np.float32) / 127 - 0.5) * np.pi
    return np.stack([np.cos(yaw) * np.cos(pitch), np.sin(yaw) * np.cos(pitch), np.sin(pitch)], axis=-1)
