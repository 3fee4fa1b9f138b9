"""Polygons of any size, many at once.

`points` is (n, 3): every polygon's corners, end to end. `sizes` says how many corners each polygon has.
"""

import numpy as np

from viewer.maths import Floats, Ints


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
        triangles[first_triangle[index] :][: counts[index]] = first[index] + _clip_ears(outline)
    return triangles, polygon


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


def _clip_ears(outline: Floats) -> Ints:
    left = list(range(len(outline)))
    # Only a corner that does not turn left can lie in an ear, and clipping never makes a new one.
    blockers = outline[_turn(np.roll(outline, 1, axis=0), outline, np.roll(outline, -1, axis=0)) <= 0]
    triangles = []
    at = misses = 0
    while len(left) > 3 and misses < len(left):
        at %= len(left)
        ear = [left[at - 1], left[at], left[(at + 1) % len(left)]]
        if _is_ear(outline[ear], blockers):
            triangles.append(ear)
            del left[at]
            misses = 0
        else:
            misses += 1
        at += 1
    # More than three are left only of an outline that crosses itself, which has no right answer.
    triangles += [[left[0], *left[k : k + 2]] for k in range(1, len(left) - 1)]
    return np.array(triangles)


def _is_ear(corners: Floats, blockers: Floats) -> bool:
    a, b, c = corners
    if (turn := _turn(a, b, c)) <= 0:
        return bool(turn == 0 and (a - b) @ (c - b) >= 0)  # a spike or a repeated point, which has no area to lose
    inside = (_turn(corners[:, None], corners[[1, 2, 0], None], blockers) >= 0).all(axis=0)
    # The bridge to a hole visits its two ends twice, so a blocker may coincide with a corner.
    return bool((blockers[inside, None] == corners).all(axis=2).any(axis=1).all())


def _turn(a: Floats, b: Floats, c: Floats) -> Floats:
    """Positive where the path a, b, c turns left."""
    u, v = b - a, c - a
    turn: Floats = u[..., 0] * v[..., 1] - u[..., 1] * v[..., 0]
    return turn
