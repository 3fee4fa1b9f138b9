"""A geometry's polygons, and the layers of values that are mapped onto their corners."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from viewer.formats.fbx.records import Record
from viewer.maths import Bools, Floats, Ints, corners, polygons, surfaces
from viewer.model import ModelError, limits

_ARRAYS = {  # by kind of layer: its values, their indices and their width
    "Normal": ("Normals", "NormalsIndex", 3),
    "Tangent": ("Tangents", "TangentsIndex", 3),
    "Binormal": ("Binormals", "BinormalsIndex", 3),
    "UV": ("UV", "UVIndex", 2),
    "Color": ("Colors", "ColorIndex", 4),
    "Material": ("Materials", "", 1),
    "Smoothing": ("Smoothing", "", 1),
}


@dataclass(frozen=True, eq=False)
class Outline:
    points: Floats  # (n, 3): the control points, which skins and shapes address
    corners: Ints  # the point at each corner of each polygon
    sizes: Ints  # of each polygon

    @classmethod
    def read(cls, record: Record) -> "Outline":
        points, indices = rows(record, "Vertices", 3), record.ints("PolygonVertexIndex")
        limits.check("vertices", len(points))
        limits.check("indices", len(indices))
        # A polygon's last corner is stored inverted. Some exporters forget to invert the very last.
        ends = indices < 0
        indices = np.where(ends, ~indices, indices)
        ends[-1:] = True
        if len(indices) and indices.max() >= len(points):
            raise ModelError(f"a polygon uses vertex {indices.max()}, but there are {len(points)}")
        return cls(points, indices, np.diff(np.flatnonzero(ends), prepend=-1))

    @cached_property
    def polygon(self) -> Ints:
        """Of each corner."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    @cached_property
    def starts(self) -> Ints:
        """Each polygon's first corner."""
        starts: Ints = self.sizes.cumsum() - self.sizes
        return starts

    @cached_property
    def following(self) -> Ints:
        """Each corner's next, around its polygon."""
        following = np.arange(1, len(self.corners) + 1)
        following[self.starts + self.sizes - 1] = self.starts
        return following


def rows(record: Record, name: str, width: int) -> Floats:
    values = record.floats(name)
    if len(values) % width:
        raise ModelError(f"its {name} hold {len(values)} numbers, which is not a multiple of {width}")
    return values.reshape(-1, width)


def layers_of(record: Record, kind: str) -> list[Record]:
    """Those that map anything, in the order of their numbers."""
    found = [
        layer
        for layer in record.all(f"LayerElement{kind}")
        if layer.text("MappingInformationType") != "NoMappingInformation" and layer.find(_ARRAYS[kind][0])
    ]
    return sorted(found, key=lambda layer: next((n for n in layer.values if isinstance(n, int)), 0))


def at_corners(layer: Record, outline: Outline) -> "Floats | None":
    """(corners, width), or None if the layer is empty."""
    name, index_name, width = _ARRAYS[layer.name.removeprefix("LayerElement")]
    values = rows(layer, name, width)
    if not len(values):
        return None
    if layer.text("ReferenceInformationType") != "Direct" and len(indices := layer.ints(index_name)):
        if indices.max() >= len(values):
            raise ModelError(f"its {name} use value {indices.max()}, but there are {len(values)}")
        # A negative index marks a corner that the artist left unmapped.
        blank = np.full((1, width), 1.0 if name == "Colors" else 0.0)
        values = np.concatenate([values, blank]).take(np.maximum(indices, -1), axis=0)
    slots = _slots(layer.text("MappingInformationType"), outline, len(values))
    if slots.max() >= len(values):
        raise ModelError(f"its {name} have {len(values)} values, but {slots.max() + 1} are needed")
    return values.take(slots, axis=0)


def _slots(mapping: str, outline: Outline, count: int) -> Ints:
    """Which of a layer's `count` values each corner takes."""
    match mapping:
        case "ByVertice" | "ByVertex" | "ByControlPoint":
            return outline.corners
        # Old exporters say "ByPolygon" of values that are by corner.
        case "ByPolygon" if count != len(outline.corners):
            return outline.polygon
        case "ByPolygonVertex" | "ByPolygon":
            return np.arange(len(outline.corners))
        case "AllSame":
            return np.zeros(len(outline.corners), np.intp)
    raise ModelError(f"a layer is mapped {mapping!r}, which is not a way to map values to corners")


def smoothed_normals(layer: Record, outline: Outline, edges: Ints) -> "Floats | None":
    """At each corner, from Maya's soft edges or 3ds Max's smoothing groups. `edges` gives each edge's first corner."""
    if layer.text("MappingInformationType") == "ByEdge":
        return _across_soft_edges(outline, edges, layer.ints("Smoothing") != 0)
    masks = at_corners(layer, outline)
    triangles, polygon = polygons.triangulate(outline.points[outline.corners], outline.sizes)
    if masks is None or not len(triangles):
        return None
    groups = masks[outline.starts[polygon], 0].astype(np.int64)
    normals = np.zeros((len(outline.corners), 3))
    normals[triangles.ravel()] = corners.normals_by_groups(outline.points, outline.corners[triangles], groups)
    return normals


def _across_soft_edges(outline: Outline, edges: Ints, soft: Bools) -> Floats:
    here, after = np.arange(len(outline.corners)), outline.following
    if len(edges) != len(soft) or not ((edges >= 0) & (edges < len(here))).all():
        raise ModelError("its Smoothing does not match its Edges")
    rising = outline.corners < outline.corners[after]
    low, high = np.where(rising, here, after), np.where(rising, after, here)
    first, edge = corners.weld(outline.corners[low], outline.corners[high])
    crossing = np.flatnonzero(np.isin(edge, edge[edges[soft]]))
    # At either end of a soft edge, the corners of its polygons are one fan. Each fan takes its lowest corner's number.
    left = np.concatenate([low[crossing], high[crossing]])
    right = np.concatenate([low[first[edge[crossing]]], high[first[edge[crossing]]]])
    fan = here.copy()
    while (fan[left] != fan[right]).any():
        np.minimum.at(fan, np.maximum(fan[left], fan[right]), np.minimum(fan[left], fan[right]))
        while (fan[fan] != fan).any():
            fan = fan[fan]
    faces = polygons.polygon_normals(outline.points[outline.corners], outline.sizes)[outline.polygon]
    return surfaces.unit(np.stack([np.bincount(fan, axis) for axis in faces.T], axis=1).astype(np.float64)[fan])
