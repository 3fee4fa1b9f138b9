"""LWO2, LightWave's object format."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from viewer.formats.idtech.lwo_chunks import Chunk
from viewer.formats.idtech.lwo_surfaces import Surface, read_clip, read_surface
from viewer.formats.idtech.prop_records import Faces, Piece, Prop
from viewer.maths import Bools, Floats, Ints
from viewer.maths.colors import srgb_to_linear
from viewer.maths.corners import normals_by_angle
from viewer.maths.polygons import polygon_normals, triangulate
from viewer.maths.surfaces import v_from_top
from viewer.model import ModelError, Report

_MAP_WIDTHS = {"TXUV": 2, "RGB ": 3, "RGBA": 4}
_CAGES = ("PTCH", "SUBD")
_UNTAGGED = -1


class _Map(NamedTuple):
    """A `VMAP`, or with `polygons` a `VMAD`."""

    kind: str
    name: str
    points: Ints
    polygons: "Ints | None"
    values: Floats


@dataclass
class _Layer:
    """Indices count from the layer's start, where the file's count from the latest `PNTS` and `POLS`."""

    number: int = 0
    name: str = ""
    parent: int | None = None
    points: Floats = field(default_factory=lambda: np.empty((0, 3)))
    corners: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    sizes: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    tags: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    maps: list[_Map] = field(default_factory=list)
    first_point: int = 0
    first_polygon: int = 0

    @property
    def label(self) -> str:
        return self.name or f"layer {self.number + 1}"

    def read(self, chunk: Chunk, report: Report) -> None:
        if chunk.kind == "PNTS":
            self.first_point = len(self.points)
            self.points = np.vstack([self.points, chunk.points()])
        elif chunk.kind == "POLS":
            self.first_polygon = len(self.sizes)
            kind = chunk.tag()
            if kind in _CAGES:
                report.add("subdivision-ignored", self.label, "its subdivision cage is drawn as it is, unsmoothed")
            if kind == "FACE" or kind in _CAGES:
                corners, sizes = chunk.polygons()
                self.corners = np.append(self.corners, corners + self.first_point)
                self.sizes = np.append(self.sizes, sizes)
                self.tags = np.append(self.tags, np.full(len(sizes), _UNTAGGED))
        elif chunk.kind == "PTAG" and chunk.tag() == "SURF":
            indices, tags = chunk.records(1, 1)
            polygons = indices[:, 0] + self.first_polygon
            known = polygons < len(self.tags)
            self.tags[polygons[known]] = tags[known, 0]
        elif chunk.kind in ("VMAP", "VMAD"):
            self._read_map(chunk, report)

    def _read_map(self, chunk: Chunk, report: Report) -> None:
        kind, width, name = chunk.tag(), chunk.integer(), chunk.string()
        if width >= _MAP_WIDTHS.get(kind, np.inf):
            indices, words = chunk.records(2 if chunk.kind == "VMAD" else 1, 2 * width)
            polygons = indices[:, 1] + self.first_polygon if chunk.kind == "VMAD" else None
            values = words.view(">f4")[:, : _MAP_WIDTHS[kind]].astype(np.float64)
            self.maps.append(_Map(kind, name, indices[:, 0] + self.first_point, polygons, values))
        else:
            report.add("attribute-ignored", self.label, f"the {kind.strip()} vertex map {name!r} is not kept")


def parse(data: bytes, report: Report) -> Prop:
    header = Chunk("FORM", data)
    form, size, kind = header.tag(), header.integer(4), header.tag()
    if (form, kind) != ("FORM", "LWO2"):
        raise ModelError(f"only LightWave's LWO2 is read, and this is {kind!r}; save it as LWO2")
    tags: list[str] = []
    layers: list[_Layer] = []
    described: dict[str, Surface] = {}
    clips: dict[int, str] = {}
    for chunk in Chunk("FORM", header.take(max(size - 4, 0))).chunks(4):
        if chunk.kind == "TAGS":
            while chunk.left:
                tags.append(chunk.string())
        elif chunk.kind == "LAYR":
            layers.append(_read_layer(chunk))
        elif chunk.kind == "SURF":
            surface = read_surface(chunk, report)
            described[surface.name] = surface
        elif chunk.kind == "CLIP":
            clips.update([read_clip(chunk)])
        elif layers or chunk.kind == "PNTS":
            layers = layers or [_Layer()]
            layers[-1].read(chunk, report)

    surfaces = [described.get(tag) or Surface(tag) for tag in tags] + [Surface("")]
    index_of: dict[int | None, int] = {layer.number: index for index, layer in enumerate(layers)}
    pieces = []
    for layer in layers:
        pieces.append(Piece(layer.label, index_of.get(layer.parent), _faces(layer, surfaces, layer.label, report)))
    return Prop(pieces, [surface.paint(clips) for surface in surfaces])


def _read_layer(chunk: Chunk) -> _Layer:
    number = chunk.integer()
    chunk.take(14)  # flags, and a pivot that the points do not count from
    return _Layer(number, chunk.string(), chunk.integer() if chunk.left >= 2 else None)


def _faces(layer: _Layer, surfaces: list[Surface], where: str, report: Report) -> Faces | None:
    """The last of `surfaces` is for polygons that name none."""
    owner = np.repeat(np.arange(len(layer.sizes)), layer.sizes)
    broken = np.bincount(owner[layer.corners >= len(layer.points)], minlength=len(layer.sizes)) > 0
    if broken.any():
        report.add("faces-dropped", where, f"{broken.sum()} polygons name a point outside the {len(layer.points)}")
    kept = ~broken & (layer.sizes >= 3)
    if not kept.any():
        return None
    corners, owner, sizes = layer.corners[kept[owner]], owner[kept[owner]], layer.sizes[kept]
    tags = np.where((layer.tags >= 0) & (layer.tags < len(surfaces)), layer.tags, len(surfaces) - 1)

    points = layer.points[corners]
    angles = np.array([surface.smoothing_angle for surface in surfaces])[tags[owner]]
    normals = normals_by_angle(corners, polygon_normals(points, sizes).repeat(sizes, axis=0), angles)
    uvs = _uvs(layer, corners, owner, surfaces, tags[owner])
    colors = _colors(layer, corners, owner)
    triangles, polygons = triangulate(points, sizes)
    rows = triangles.ravel()
    uvs, colors = (None if stream is None else stream[rows] for stream in (uvs, colors))
    return Faces(layer.points, corners[rows], normals[rows], uvs, colors, tags[kept][polygons])


def _uvs(layer: _Layer, corners: Ints, owner: Ints, surfaces: list[Surface], tags: Ints) -> "Floats | None":
    """From the map that a corner's surface names, else as in the game, from any that has the corner."""
    maps = [found for found in layer.maps if found.kind == "TXUV"]
    if not maps:
        return None
    uvs = np.zeros((len(corners), 2))
    _fill(uvs, maps, corners, owner, np.ones(len(corners), bool))
    if len(names := {found.name for found in maps}) > 1:
        for name in names:
            wanted = np.array([surface.uv_map == name for surface in surfaces])[tags]
            _fill(uvs, [found for found in maps if found.name == name], corners, owner, wanted)
    return v_from_top(uvs)


def _colors(layer: _Layer, corners: Ints, owner: Ints) -> "Floats | None":
    maps = [found for found in layer.maps if found.kind != "TXUV"]
    if not maps:
        return None
    colors = np.ones((len(corners), 4))
    _fill(colors, maps, corners, owner, np.ones(len(corners), bool))
    colors[:, :3] = srgb_to_linear(colors[:, :3])
    return colors


def _fill(stream: Floats, maps: list[_Map], corners: Ints, owner: Ints, wanted: Bools) -> None:
    """Write the maps' values at the `wanted` corners: those of points, and over them those of single corners."""
    for found in sorted(maps, key=lambda found: found.polygons is not None):
        if not len(found.points):
            continue
        keys, sought = found.points, corners
        if found.polygons is not None:
            keys, sought = found.polygons << 32 | keys, owner << 32 | sought
        order = np.argsort(keys, kind="stable")
        rows = order[np.searchsorted(keys[order], sought, side="right") - 1]
        hit = wanted & (keys[rows] == sought)
        stream[hit, : found.values.shape[1]] = found.values[rows[hit]]
