"""Polygons of any size, many at once.

`points` is (n, 3): every polygon's corners, end to end. `sizes` says how many corners each polygon has.
"""

import numpy as np

from viewer.maths import Bools, Floats, Ints


def polygon_normals(points: Floats, sizes: Ints) -> Floats:
    """Of counter-clockwise polygons, concave ones too, each as long as twice the polygon's area."""
    owner, first, following = _rings(sizes)
    spokes = points.astype(np.float64) - points[first[owner]]
    sums = [np.bincount(owner, axis, len(sizes)) for axis in np.cross(spokes, spokes[following]).T]
    return np.stack(sums, axis=1).astype(np.float64)


def triangulate(points: Floats, sizes: Ints) -> tuple[Ints, Ints]:
    """(t, 3) rows of `points`, wound as their polygon is, and the polygon of each triangle.

    A polygon of n corners always gives n - 2 triangles, even if it is flat or crosses itself; a point or line, none.
    """
    sizes = sizes.astype(np.int64)
    counts = np.maximum(sizes - 2, 0)
    first, first_triangle = sizes.cumsum() - sizes, counts.cumsum() - counts
    polygon = np.repeat(np.arange(len(sizes)), counts)
    hub = first[polygon]
    second = hub + 1 + np.arange(len(polygon)) - first_triangle[polygon]
    triangles = np.stack([hub, second, second + 1], axis=1)
    if not (sizes > 3).any():
        return triangles, polygon

    normals = polygon_normals(points, sizes)
    a, b, c = points.astype(np.float64)[triangles.T]
    # A fan covers its polygon exactly unless one of its blades is turned over.
    folded = np.zeros(len(sizes), bool)
    folded[polygon[np.vecdot(np.cross(b - a, c - a), normals[polygon]) < 0]] = True
    # A quad has only one other diagonal.
    quads = (folded & (sizes == 4))[polygon]
    triangles[quads] = hub[quads, None] + (triangles[quads] - hub[quads, None] + 1) % 4
    for index in np.flatnonzero(folded & (sizes > 4)):
        outline = _flattened(points[first[index] :][: sizes[index]], normals[index])
        triangles[first_triangle[index] :][: counts[index]] = first[index] + _clip_ears(outline, sizes[index, None])
    return triangles, polygon


def triangulate_with_holes(points: Floats, sizes: Ints, holes: Bools) -> Ints:
    """(t, 3) rows of `points`. Each polygon that `holes` marks, wound either way, is cut from the last unmarked one."""
    if not holes.any():
        return triangulate(points, sizes)[0]
    first, normals = sizes.cumsum() - sizes, polygon_normals(points, sizes)
    outlines = np.flatnonzero(~holes)
    ends = np.append(outlines[1:], len(sizes))
    pierced = (ends - outlines > 1) & (sizes[outlines] > 2)
    whole = np.isin(np.arange(len(sizes)), outlines[~pierced])
    rows = np.flatnonzero(whole.repeat(sizes))
    parts = [rows[triangulate(points[rows], sizes[whole])[0]]]
    for index, end in zip(outlines[pierced], ends[pierced], strict=True):
        rings = sizes[index:end]
        outline = _flattened(points[first[index] :][: rings.sum()], normals[index])
        parts.append(first[index] + _clip_ears(outline, rings[rings > 0]))
    return np.concatenate(parts)


def _rings(sizes: Ints) -> tuple[Ints, Ints, Ints]:
    """Each corner's polygon, each polygon's first corner, and each corner's next."""
    sizes = sizes.astype(np.int64)
    owner = np.repeat(np.arange(len(sizes)), sizes)
    first = sizes.cumsum() - sizes
    return owner, first, first[owner] + (np.arange(len(owner)) - first[owner] + 1) % sizes[owner]


def _flattened(points: Floats, normal: Floats) -> Floats:
    """(n, 2), seen along the axis nearest the normal, so that it runs counter-clockwise."""
    axis = int(np.abs(normal).argmax())
    across = [(axis + 1) % 3, (axis + 2) % 3]
    return points[:, across if normal[axis] > 0 else across[::-1]].astype(np.float64)


def _clip_ears(outline: Floats, rings: Ints) -> Ints:
    """Ear clipping of a counter-clockwise ring and the holes after it: n - 2 triangles, and two more for each hole."""
    import mapbox_earcut

    count = len(outline) + 2 * len(rings) - 4
    plane = np.nan_to_num(np.ascontiguousarray(outline, np.float64), posinf=0, neginf=0)
    ears = mapbox_earcut.triangulate_float64(plane, rings.cumsum().astype(np.uint32)).reshape(-1, 3).astype(np.int64)
    if len(ears) < count:
        ears = np.concatenate([ears, _slivers(plane, rings, ears), np.zeros((count, 3), np.int64)])
    return ears[:count]


def _slivers(outline: Floats, rings: Ints, ears: Ints) -> Ints:
    """Triangles of no area for the corners that earcut skips as in line, which would open cracks once they move."""
    owner, first, following = _rings(rings)
    corners = np.arange(len(outline))
    used = np.bincount(ears.ravel(), minlength=len(outline)) > 0
    latest = np.maximum.accumulate(np.where(used, corners, -1))
    # Before a ring's first used corner comes its last.
    before = np.where(latest < first[owner], latest[first + rings - 1][owner], latest)
    slivers = np.stack([before, corners, following], axis=1)[~used & (before >= first[owner])]
    a, b, c = outline[slivers.T]
    u, v = b - a, c - a
    flat: Ints = slivers[np.abs(u[:, 0] * v[:, 1] - u[:, 1] * v[:, 0]) <= 1e-9 * np.ptp(outline, axis=0).prod()]
    return flat
