"""Polygons and strips, as triangles."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from viewer.formats.ply.elements import Table
from viewer.maths import Floats, Ints
from viewer.maths.polygons import triangulate
from viewer.maths.topology import strip_corners
from viewer.model import Report, limits


class Faces(NamedTuple):
    """`corners` and `polygons` are None where every polygon is already a triangle."""

    vertices: Ints  # three for each triangle
    corners: "Ints | None" = None  # for each of `vertices`, its place in the polygons' lists
    polygons: "Ints | None" = None  # for each triangle

    def of_corners(self, values: NDArray[Any]) -> NDArray[Any]:
        return values if self.corners is None else values[self.corners]

    def of_polygons(self, values: NDArray[Any]) -> NDArray[Any]:
        return values if self.polygons is None else values[self.polygons]


def take_lists(table: Table) -> "tuple[Ints, Ints] | None":
    """The vertex numbers end to end, and how many each row has."""
    for name in ("vertex_indices", "vertex_index"):
        if name in table and (sizes := table[name].sizes) is not None:
            limits.check("indices", len(table[name].values))
            return whole(table.pop(name).values), sizes
    return None


def whole(values: NDArray[Any]) -> Ints:
    return values if values.dtype.kind != "f" else np.nan_to_num(values, nan=-1).astype(np.int64)


def polygon_faces(indices: Ints, sizes: Ints, positions: Floats, report: Report) -> Faces:
    if (sizes == 3).all():
        return Faces(indices)
    if short := int((sizes < 3).sum()):
        report.add("faces-dropped", "element 'face'", f"{short:,} faces have fewer than three corners")
    # A wild index stays as it is in the result, for the builder to report.
    corners, polygons = triangulate(positions.take(indices.astype(np.int64), axis=0, mode="clip"), sizes)
    return Faces(indices[corners.ravel()], corners.ravel(), polygons)


def strip_faces(indices: Ints, sizes: Ints) -> Faces:
    """A strip ends with its row, or at an index of -1."""
    indices = np.insert(indices.astype(np.int64), sizes.cumsum(), -1)
    places = np.arange(len(indices))
    along = places - np.maximum.accumulate(np.where(indices < 0, places, -1)) - 1
    last = np.flatnonzero(along >= 2)
    return Faces(indices[strip_corners(last, along[last]).ravel()])
