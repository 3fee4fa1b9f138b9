"""Lowering one group's elements to primitives that share their vertices."""

import numpy as np

from viewer.formats.obj.elements import Elements, Pools
from viewer.maths import Floats, Ints
from viewer.maths.corners import weld
from viewer.maths.polygons import triangulate
from viewer.maths.surfaces import smooth_normals
from viewer.model import Geometry, Primitive


def primitives(pools: Pools, elements: Elements, smoothing: Ints, uses: list[tuple[int, Ints]]) -> list[Primitive]:
    """`smoothing` is each element's smoothing group, or 0. `uses` pairs each material with its elements."""
    position, uv, normal = elements.corners
    pieces, owner = _pieces(pools, elements)
    normals = pools.normals
    shaded = elements.mode == "triangles" and bool(smoothing.any() or normal.max() >= 0)
    if shaded and normal.min() < 0:
        made, rows = _made_normals(pools.positions, elements, smoothing, pieces)
        given = normal >= 0
        normal, normals = (
            np.where(given, len(made) + normal, rows),
            np.concatenate([made, normals]) if given.any() else made,
        )
    mapped = uv.max() >= 0
    first, vertex = weld(position, *([uv] if mapped else []), *([normal] if shaded else []))
    geometry = Geometry(
        pools.positions.take(position[first], axis=0),
        normals.take(normal[first], axis=0) if shaded else None,
        uvs=[np.where(uv[first, None] < 0, 0, pools.uvs[uv[first]])] if mapped else [],
        colors=None if pools.colors is None else pools.colors.take(position[first], axis=0),
    )
    indices = vertex[pieces]
    if len(uses) == 1:
        return [Primitive(geometry, indices, uses[0][0], elements.mode)]
    use_of = np.empty(len(elements.sizes), np.intp)
    for number, (_, rows) in enumerate(uses):
        use_of[rows] = number
    shares = np.split(indices[use_of[owner].argsort(kind="stable")], np.bincount(use_of[owner]).cumsum()[:-1])
    return [Primitive(geometry, share, use[0], elements.mode) for use, share in zip(uses, shares, strict=True)]


def _pieces(pools: Pools, elements: Elements) -> tuple[Ints, Ints]:
    """The corners of each triangle, segment or point, and the element that it is part of."""
    if elements.mode == "triangles" and (elements.sizes > 3).any():
        return triangulate(pools.positions.take(elements.corners[0], axis=0), elements.sizes)
    corners = np.arange(elements.corners.shape[1])
    if elements.mode == "triangles":
        return corners.reshape(-1, 3), np.arange(len(elements.sizes))
    owner = np.repeat(np.arange(len(elements.sizes)), elements.sizes)
    if elements.mode == "points":
        return corners[:, None], owner
    starts = np.flatnonzero(owner[1:] == owner[:-1])
    return starts[:, None] + np.arange(2), owner[starts]


def _made_normals(positions: Floats, elements: Elements, smoothing: Ints, triangles: Ints) -> tuple[Floats, Ints]:
    """Normals, and each corner's row in them. A face in no smoothing group is a group of its own."""
    groups = np.where(smoothing > 0, smoothing, -1 - np.arange(len(smoothing)))
    first, rows = weld(elements.corners[0], np.repeat(groups, elements.sizes))
    return smooth_normals(positions.take(elements.corners[0][first], axis=0), rows[triangles]), rows
