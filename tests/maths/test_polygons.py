import numpy as np
import pytest

from viewer.maths.corners import normals_by_angle, weld
from viewer.maths.polygons import polygon_normals, triangulate, triangulate_with_holes
from viewer.maths.surfaces import face_normals


def assert_covered(outlines, seed=0):
    """Triangles that all face the right way and sum to the shoelace area neither overlap nor stray."""
    axes = np.linalg.qr(np.random.default_rng(seed).normal(size=(3, 3)))[0][:2]
    points = np.vstack(outlines) @ axes
    sizes = np.array([len(outline) for outline in outlines])
    areas = [(x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2 for x, y in map(np.transpose, outlines)]
    triangles, polygons = triangulate(points, sizes)
    assert np.bincount(polygons).tolist() == (sizes - 2).tolist()
    signed = face_normals(points, triangles) @ np.cross(*axes) / 2
    assert signed.min() > -1e-9
    assert np.bincount(polygons, signed) == pytest.approx(areas)
    assert polygon_normals(points, sizes) == pytest.approx(2 * np.outer(areas, np.cross(*axes)))


@pytest.mark.parametrize("seed", range(4))
def test_random_stars_are_covered(seed):
    random = np.random.default_rng(seed)
    outlines = []
    for size in random.integers(4, 25, 40):
        angles = (np.arange(size) + random.uniform(0, 0.9, size)) * 2 * np.pi / size
        outlines.append(np.column_stack([np.cos(angles), np.sin(angles)]) * random.uniform(0.1, 1, (size, 1)))
    assert_covered(outlines, seed)


@pytest.mark.parametrize(
    "outline",
    [
        [(0, 0), (2, 1), (4, 0), (2, 3)],
        [(0, 0), (1, 0), (2, 0), (3, 0), (3, 2), (2, 2), (2, 1), (1, 1), (1, 2), (0, 2), (0, 1)],
        [(0, 0), (3, 0), (3, 3), (0, 3), (0, 0), (1, 1), (1, 2), (2, 2), (2, 1), (1, 1)],
        [(0, 0), (2, 0), (2, 1), (1, 1), (1, 1), (1, 2), (0, 2)],
    ],
    ids=["dart", "corners in line", "bridged hole", "repeated point"],
)
def test_awkward_outlines_are_covered_from_any_start(outline):
    assert_covered([np.roll(outline, start, axis=0) for start in range(len(outline))])


def comb(teeth):
    """Teeth of 1 by 5 on a back of height 1, with a corner in line under each."""
    top = [(2 * k + x, y) for k in range(teeth) for x, y in [(0, 6), (1, 6), (1, 1), (2, 1)]]
    return np.array([(2 * k, 0) for k in range(teeth + 1)] + top[::-1], float)


def test_a_polygon_of_25_000_corners_is_covered():
    assert_covered([comb(5000)])


@pytest.mark.parametrize("start", range(0, 40, 3))
def test_corners_in_line_stay_in_the_surface(start):
    outline = np.roll(comb(8), start, axis=0)
    triangles, _ = triangulate(np.pad(outline, ((0, 0), (0, 1))), np.array([len(outline)]))
    assert set(triangles.ravel()) == set(range(len(outline)))


@pytest.mark.parametrize("facing", [1, -1])
def test_holes_of_either_winding_are_cut_from_their_own_polygon(facing):
    square = np.array([(0, 0, 0), (1, 0, 0), (1, 0, 1), (0, 0, 1)], float)[::facing]
    rings = [square + 20, square * 9, square + np.array([1, 0, 1]), square[::-1] * 2 + (4, 0, 1), square * 3 - 20]
    points = np.vstack(rings)
    triangles = triangulate_with_holes(points, np.array([4, 4, 4, 0, 4, 4]), np.array([0, 0, 1, 1, 1, 0], bool))
    areas = face_normals(points, triangles)[:, 1] * -facing / 2
    assert (len(triangles), areas.min() >= 0, areas.sum()) == (2 + 14 + 2, True, 1 + 81 - 1 - 4 + 9)


def test_tangles_keep_their_count_and_lines_give_nothing():
    sizes = np.array([2, 12, 0, 1, 7])
    triangles, polygons = triangulate(np.random.default_rng(0).normal(size=(22, 3)), sizes)
    assert polygons.tolist() == [1] * 10 + [4] * 5
    assert (np.repeat(np.arange(5), sizes)[triangles] == polygons[:, None]).all()


def test_corners_weld_only_if_every_stream_agrees():
    first, vertices = weld(np.array([5, 2, 5, 5]), np.array([[0, 1.0], [0, 1], [0, 1], [0, 2]]))
    assert (first.tolist(), vertices.tolist()) == ([1, 0, 3], [1, 0, 1, 2])


def test_each_corner_smooths_by_its_own_angle():
    normals = normals_by_angle(np.array([0, 0, 1]), np.diag([1.0, 5, 1]), np.array([1.6, 1.5, 3]))
    assert normals == pytest.approx(np.array([[0.5**0.5, 0.5**0.5, 0], [0, 1, 0], [0, 0, 1]]))
