"""Parsing MD3."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from viewer.formats.contract import REMEDY
from viewer.formats.frames import fixed_name, frame_geometry, table
from viewer.maths import Floats, Ints
from viewer.model import Geometry, ModelError, limits


def _header(*fields: str) -> np.dtype[Any]:
    return np.dtype([("signature", "S4"), *((field, "S64" if field == "name" else "<i4") for field in fields)])


_HEADER = _header(
    *("version", "name", "flags", "frames", "tags", "surfaces", "unused"),
    *("frames_at", "tags_at", "surfaces_at", "end"),
)
_SURFACE = _header(
    *("name", "flags", "frames", "shaders", "vertices", "triangles"),
    *("triangles_at", "shaders_at", "texcoords_at", "vertices_at", "end"),
)
_FRAME = np.dtype([("bounds", "<f4", 10), ("name", "S16")])
_TAG = np.dtype([("name", "S64"), ("origin", "<f4", 3), ("axes", "<f4", (3, 3))])
_SHADER = np.dtype([("name", "S64"), ("index", "<i4")])
_VERTEX = np.dtype([("position", "<i2", 3), ("zenith", "u1"), ("azimuth", "u1")])
_VERSION = 15


@dataclass(frozen=True, eq=False)
class Surface:
    name: str
    shader: str
    geometry: Geometry
    triangles: Ints  # (n, 3), counter-clockwise


@dataclass(frozen=True, eq=False)
class Tag:
    name: str
    origins: Floats  # (frames, 3)
    axes: Floats  # (frames, 3, 3), as rows of any length


@dataclass(frozen=True, eq=False)
class Md3:
    frame_names: tuple[str, ...]
    tags: tuple[Tag, ...]
    surfaces: tuple[Surface, ...]  # less the empty ones


def parse(data: bytes) -> Md3:
    """Raises `ModelError`."""
    header = table(data, _HEADER, 1, 0, "header")[0]
    if (header["signature"], header["version"]) != (b"IDP3", _VERSION):
        found = f"{bytes(header['signature'])!r} version {header['version']}"
        raise ModelError(f"expected MD3 version {_VERSION}, found {found}; {REMEDY}", where="header")
    frames, tag_count = int(header["frames"]), int(header["tags"])
    if frames <= 0:
        raise ModelError(f"it has {frames} frames; {REMEDY}", where="header")
    names = table(data, _FRAME, frames, header["frames_at"], "frames")["name"]
    tags = table(data, _TAG, frames * tag_count, header["tags_at"], "tags").reshape(frames, tag_count)
    return Md3(
        tuple(fixed_name(name) or f"frame {index}" for index, name in enumerate(names)),
        tuple(
            Tag(fixed_name(tag["name"][0]), tag["origin"].astype(float), tag["axes"].astype(float)) for tag in tags.T
        ),
        tuple(_surfaces(data, int(header["surfaces"]), int(header["surfaces_at"]), frames)),
    )


def _surfaces(data: bytes, count: int, start: int, frames: int) -> list[Surface]:
    surfaces, vertices = [], 0
    for index in range(count):
        where = f"surface {index}"
        header = table(data, _SURFACE, 1, start, where)[0]
        if header["end"] < _SURFACE.itemsize:
            raise ModelError(f"it claims to be {header['end']} bytes long; {REMEDY}", where=where)
        if header["vertices"] and header["triangles"]:
            vertices += frames * int(header["vertices"])
            limits.check("vertices", vertices, where)
            surfaces.append(_surface(data, header, start, frames, where))
        start += int(header["end"])
    return surfaces


def _surface(data: bytes, header: np.void, start: int, frames: int, where: str) -> Surface:
    def read(what: str, layout: Any, count: int) -> Any:
        return table(data, layout, count, start + int(header[f"{what}_at"]), f"{where}, {what}")

    if header["frames"] != frames:
        raise ModelError(f"it has {header['frames']} frames and the model {frames}; {REMEDY}", where=where)
    count = int(header["vertices"])
    vertices = read("vertices", _VERTEX, frames * count).reshape(frames, count)
    zenith, azimuth = (vertices[angle].astype(np.float32) * (2 * np.pi / 255) for angle in ("zenith", "azimuth"))
    normals = np.stack([np.cos(azimuth) * np.sin(zenith), np.sin(azimuth) * np.sin(zenith), np.cos(zenith)], axis=-1)
    shaders = read("shaders", _SHADER, header["shaders"])["name"]
    return Surface(
        fixed_name(header["name"]),
        fixed_name(shaders[0]) if len(shaders) else "",
        frame_geometry(vertices["position"].astype(np.float32) / 64, normals, read("texcoords", ("<f4", 2), count)),
        read("triangles", ("<i4", 3), header["triangles"])[:, ::-1],
    )
