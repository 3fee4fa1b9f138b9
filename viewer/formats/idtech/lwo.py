"""Parsing LWO2, LightWave's object format: big-endian chunks, surfaces and image clips, and layers of polygons."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from viewer.formats.contract import REMEDY
from viewer.formats.cursor import Cursor
from viewer.formats.idtech.prop_records import Faces, Paint, Piece, Prop
from viewer.maths import Bools, Floats, Ints
from viewer.maths.colors import srgb_to_linear
from viewer.maths.corners import normals_by_angle
from viewer.maths.polygons import polygon_normals, triangulate
from viewer.maths.surfaces import v_from_top
from viewer.model import Material, ModelError, Report
from viewer.resources.text import decode_text

_LONG_INDEX = 0xFF00  # a first word this high makes an index two words long
_CORNER_BITS = 0x3FF

_BOTH_SIDES = 3
_BY_UV = 5

_MAP_WIDTHS = {"TXUV": 2, "RGB ": 3, "RGBA": 4}
_CAGES = ("PTCH", "SUBD")
_UNTAGGED = -1


class Chunk(Cursor):
    order = ">"

    def __init__(self, kind: str, data: bytes | memoryview) -> None:
        self.kind, self._bytes = kind, bytes(data)
        super().__init__(self._bytes, f"chunk {kind!r}")

    def tag(self) -> str:
        return str(self.take(4), "latin-1")

    def integer(self, size: int = 2) -> int:
        return int.from_bytes(self.take(size), "big")

    def index(self) -> int:
        word = self.integer()
        return word if word < _LONG_INDEX else (word & 0xFF) << 16 | self.integer()

    def floats(self, count: int) -> tuple[float, ...]:
        return self.values(f"{count}f")

    def string(self) -> str:
        end = self._bytes.find(0, self.position)
        text = self.take(self.left if end < 0 else end - self.position)
        self._pad(2 - len(text) % 2)
        return decode_text(text)

    def chunks(self, size_bytes: int = 2) -> Iterator["Chunk"]:
        while self.left >= 4 + size_bytes:
            kind, size = self.tag(), self.integer(size_bytes)
            if size > self.left:
                raise Chunk(kind, b"")._cut_short()
            yield Chunk(kind, self.take(size))
            self._pad(size % 2)

    def points(self) -> Floats:
        return np.array(self.rest((">f4", 3), "points"), np.float64)

    def polygons(self) -> tuple[Ints, Ints]:
        """The rest, as every polygon's points end to end and the size of each."""
        words = self._words()
        # A count's flags never reach the mark of a long index in practice, so both can be read as indices.
        values = _indices(words, _index_starts(words))
        steps, heads, at = ((values & _CORNER_BITS) + 1).tolist(), [], 0
        while at < len(steps):
            heads.append(at)
            at += steps[at]
        if at > len(steps):
            raise self._cut_short()
        return np.delete(values, heads), values[heads] & _CORNER_BITS

    def records(self, index_count: int, word_count: int) -> tuple[Ints, Ints]:
        """The rest, as rows of indices followed by 16-bit words: (n, index_count) and (n, word_count)."""
        words = self._words()
        width = index_count + word_count
        at: Ints = np.arange(0, len(words), width)
        if len(words) % width or (words.reshape(-1, width)[:, :index_count] >= _LONG_INDEX).any():
            at = self._record_starts(words, index_count, word_count)
        columns = []
        for _ in range(index_count):
            columns.append(_indices(words, at))
            at = at + 1 + (words[at] >= _LONG_INDEX)
        return np.stack(columns, axis=1), words[at[:, None] + np.arange(word_count)].astype(">u2")

    def _record_starts(self, words: Ints, index_count: int, word_count: int) -> Ints:
        lengths = np.append(1 + (words >= _LONG_INDEX), np.ones(2 * index_count, int))
        ends = np.arange(len(words))
        for _ in range(index_count):
            ends += lengths[ends]
        following, starts, at = (ends + word_count).data, [], 0
        while at < len(words):
            starts.append(at)
            at = following[at]
        if at > len(words):
            raise self._cut_short()
        return np.array(starts, np.int64)

    def _pad(self, size: int) -> None:
        """Some writers leave out the padding at the very end."""
        self.take(min(size, self.left))

    def _words(self) -> Ints:
        return np.frombuffer(self.take(self.left & ~1), ">u2").astype(np.int64)

    def _cut_short(self) -> ModelError:
        return ModelError(f"its data is cut short; {REMEDY}", where=f"chunk {self.kind!r}")


def _index_starts(words: Ints) -> Ints:
    """Where each index starts in a run of them. In a row of high words, every other one is a long index's tail."""
    at = np.arange(len(words))
    high = words >= _LONG_INDEX
    opens_long = high & ((at - np.maximum.accumulate(np.where(high, -1, at))) % 2 == 1)
    return np.flatnonzero(~np.append(False, opens_long)[:-1])


def _indices(words: Ints, at: Ints) -> Ints:
    first, second = words[at], np.append(words, 0)[at + 1]
    return np.where(first < _LONG_INDEX, first, (first & 0xFF) << 16 | second)


@dataclass
class Surface:
    name: str
    color: tuple[float, ...] = (0.78, 0.78, 0.78)  # sRGB
    diffuse: float = 1.0
    transparency: float = 0.0
    two_sided: bool = False
    smoothing_angle: float = 0.0  # radians
    clip: int | None = None  # of the colour map
    uv_map: str = ""

    def paint(self, clips: dict[int, str]) -> Paint:
        red, green, blue = (srgb_to_linear(self.color) * min(self.diffuse, 1)).tolist()
        plain = Material(
            name=self.name,
            base_color=(red, green, blue, 1 - self.transparency),
            alpha_mode="blend" if self.transparency > 0 else "opaque",
            double_sided=self.two_sided,
        )
        return Paint(self.name, plain, "" if self.clip is None else clips.get(self.clip, ""))


def read_surface(chunk: Chunk, report: Report) -> Surface:
    surface = Surface(chunk.string())
    chunk.string()  # the parent's name, which a common exporter fills with junk
    for part in chunk.chunks():
        match part.kind:
            case "COLR":
                surface.color = part.floats(3)
            case "DIFF":
                (surface.diffuse,) = part.floats(1)
            case "TRAN":
                (surface.transparency,) = part.floats(1)
            case "SMAN":
                (surface.smoothing_angle,) = part.floats(1)
            case "SIDE":
                surface.two_sided = part.integer() == _BOTH_SIDES
            case "BLOK":
                _read_map(part, surface, report)
    return surface


def read_clip(chunk: Chunk) -> tuple[int, str]:
    """Its number, and its picture's path."""
    number = chunk.integer(4)
    return number, next((part.string() for part in chunk.chunks() if part.kind == "STIL"), "")


def _read_map(block: Chunk, surface: Surface, report: Report) -> None:
    parts = {part.kind: part for part in block.chunks()}
    if not {"IMAP", "IMAG"} <= parts.keys():
        return
    parts["IMAP"].string()
    header = {part.kind: part for part in parts["IMAP"].chunks()}
    colors = "CHAN" not in header or header["CHAN"].tag() == "COLR"
    if "ENAB" in header and not header["ENAB"].integer():
        return
    if colors and surface.clip is None and ("PROJ" not in parts or parts["PROJ"].integer() == _BY_UV):
        surface.clip = parts["IMAG"].index()
        surface.uv_map = parts["VMAP"].string() if "VMAP" in parts else ""
    else:
        report.add("image-map-ignored", surface.name, "of its image maps only the first colour map by UV is applied")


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
