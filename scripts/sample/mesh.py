"""Turn parts into indexed triangles with the attributes glTF wants."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .maths import Array, unit
from .shapes import Part
from .skeleton import JOINTS, MORPHS

Indices = NDArray[np.intp]
Arrays = dict[str, NDArray[Any]]


def _face_normals(points: Array, triangles: Indices) -> Array:
    a, b, c = points[triangles.T]
    return np.asarray(np.cross(b - a, c - a))


def _triangles(grid: Array) -> Indices:
    """Two per cell, facing outwards, less those that collapse at a pole."""
    points = grid.reshape(-1, 3)
    index = np.arange(len(points)).reshape(grid.shape[:2])
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    triangles = np.stack([a, b, c, a, c, d], -1).reshape(-1, 3)
    triangles = triangles[np.linalg.norm(_face_normals(points, triangles), axis=1) > 1e-10]
    volume = np.sum(_face_normals(points, triangles) * (points[triangles[:, 0]] - points.mean(axis=0)))
    return triangles if volume > 0 else triangles[:, ::-1]


def _normals(points: Array, triangles: Indices) -> Array:
    """Smooth across seams and poles, where several vertices share a position."""
    shared = np.unique(points.round(7) + 0.0, axis=0, return_inverse=True)[1].ravel()
    sums = np.zeros_like(points)
    np.add.at(sums, shared[triangles], _face_normals(points, triangles)[:, None])
    return sums[shared]


def _influences(part: Part) -> Arrays:
    """The four strongest joints, with byte weights that sum to exactly 255."""
    dense = np.zeros((part.points.size // 3, len(JOINTS)))
    for name, weight in part.weights.items():
        dense[:, list(JOINTS).index(name)] = weight.ravel()
    joints = np.argsort(-dense, axis=1, kind="stable")[:, :4]
    running = np.take_along_axis(dense, joints, axis=1).cumsum(axis=1)
    weights = np.diff(np.round(255 * running / running[:, -1:]), axis=1, prepend=0)
    return {"JOINTS_0": (joints * (weights > 0)).astype(np.uint8), "WEIGHTS_0": weights.astype(np.uint8)}


def _vertices(part: Part, coordinates: Array) -> tuple[Arrays, Indices]:
    points, triangles = part.points.reshape(-1, 3), _triangles(part.points)
    arrays = {
        "POSITION": points,
        "NORMAL": _normals(points, triangles),
        "TEXCOORD_0": np.round(coordinates.reshape(-1, 2) * 65535).astype(np.uint16),
        **_influences(part),
        **{name: part.morphs.get(name, part.points).reshape(-1, 3) - points for name in MORPHS},
    }
    used, renumbered = np.unique(triangles.ravel(), return_inverse=True)
    arrays = {name: values[used] for name, values in arrays.items()}
    return arrays | {"NORMAL": unit(arrays["NORMAL"])}, renumbered


def merge(parts: Sequence[Part], coordinates: Sequence[Array]) -> tuple[Arrays, NDArray[np.uint16]]:
    """Vertex attributes and morph offsets by name, and the indices."""
    pieces, indices = zip(*map(_vertices, parts, coordinates), strict=True)
    starts = np.cumsum([0, *(len(piece["POSITION"]) for piece in pieces[:-1])])
    merged = {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}
    joined = np.concatenate([own + start for own, start in zip(indices, starts, strict=True)])
    return merged, joined.astype(np.uint16)
