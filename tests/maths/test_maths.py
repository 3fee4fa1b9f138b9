import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.support.rigs import rotate, turn
from viewer.maths import quaternions, surfaces, topology, transforms
from viewer.maths.arrays import RowsByLabel, concatenated_ranges
from viewer.maths.hierarchy import Hierarchy, parents_first


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def random_turns(rng, count):
    return quaternions.normalize(rng.normal(size=(count, 4)))


def test_matrices_are_for_row_vectors():
    matrix = transforms.compose(np.array([5.0, 0, 0]), turn([0, 0, 1], 90), np.array([2.0, 1, 1]))
    assert_allclose(np.array([1, 0, 0, 1]) @ matrix, [5, 2, 0, 1], atol=1e-12)


def test_matrices_and_products_rotate_as_the_quaternions_do(rng):
    a, b, vector = random_turns(rng, 20), random_turns(rng, 20), rng.normal(size=3)
    expected = [rotate(second, rotate(first, vector)) for second, first in zip(a, b, strict=True)]
    assert_allclose(vector @ quaternions.to_matrices(quaternions.multiply(a, b)), expected)


@pytest.mark.parametrize("sign", [1, -1])
def test_slerp_takes_the_shorter_arc_at_constant_speed(sign):
    between = quaternions.slerp(turn([0, 1, 0], 0), sign * turn([0, 1, 0], 160), np.array([0.25]))
    assert_allclose(between, turn([0, 1, 0], 40))


def test_slerp_between_a_rotation_and_its_negative_stays_put():
    q = turn([1, 2, 3], 70)
    assert_allclose(quaternions.slerp(q, -q, np.array([0.5])), q)


@pytest.mark.parametrize("degrees", [(10, 20, 30), (-170, -80, 100), (25, 90, 0), (25, -90, 0)])
def test_euler_angles_are_x_then_y_then_z(degrees):
    x, y, z = (turn(axis, angle) for axis, angle in zip(np.eye(3), degrees, strict=True))
    q = quaternions.multiply(z, quaternions.multiply(y, x))
    assert_allclose(np.degrees(quaternions.to_euler(q)), degrees, atol=1e-5)


def test_axis_and_angle():
    assert_allclose(quaternions.from_axis_angle(np.array([0.0, 3, 0]), np.pi / 2), turn([0, 1, 0], 90))
    assert_allclose(quaternions.from_axis_angle(np.zeros(3), 1.0), [0, 0, 0, 1])


def test_decomposing_keeps_mirrors_and_zero_scales(rng):
    scales = rng.normal(size=(200, 3)) * rng.integers(4, size=(200, 3))
    matrices = transforms.compose(rng.normal(size=(200, 3)), random_turns(rng, 200), scales)
    assert_allclose(transforms.compose(*transforms.decompose(matrices)), matrices, atol=1e-9)


def test_a_plain_mirror_decomposes_without_a_turn():
    _, rotation, scale = transforms.decompose(np.diag([1.0, -2, 1, 1]))
    assert_allclose([*rotation, *scale], [0, 0, 0, 1, 1, -2, 1])


def test_inverses(rng):
    matrices = transforms.compose(rng.normal(size=(9, 3)), random_turns(rng, 9), rng.uniform(0.1, 9, (9, 3)))
    assert_allclose(transforms.invert(matrices), np.linalg.inv(matrices), atol=1e-9)
    assert np.isfinite(transforms.invert(np.zeros((4, 4)))).all()


def test_a_hierarchy_composes_as_a_plain_loop_does(rng):
    parents = np.array([rng.integers(max(-1, node - 4), node) for node in range(120)])
    local = transforms.compose(rng.normal(size=(120, 3)), random_turns(rng, 120), np.ones((120, 3)))
    expected = local.copy()
    for node, parent in enumerate(parents):
        if parent >= 0:
            expected[node] = local[node] @ expected[parent]
    assert_allclose(Hierarchy(parents).accumulate(local), expected, atol=1e-9)


def test_relatives():
    hierarchy = Hierarchy(np.array([-1, 0, 1, 2, 3, 1]))
    marked = np.arange(6) == 2
    assert np.flatnonzero(hierarchy.with_descendants(marked)).tolist() == [2, 3, 4]
    assert np.flatnonzero(hierarchy.with_ancestors(marked)).tolist() == [0, 1, 2]
    assert hierarchy.nearest_ancestors(marked).tolist() == [-1, -1, -1, 2, 2, -1]


def test_ordering_moves_only_children_that_come_early_and_leaves_out_cycles():
    assert parents_first([2, -1, 1, 1, 5, 4]) == [1, 2, 0, 3]


def test_strips_fans_and_loops():
    indices = np.arange(5)
    assert topology.triangle_strip(indices).tolist() == [[0, 1, 2], [1, 3, 2], [2, 3, 4]]
    assert topology.triangle_fan(indices).tolist() == [[0, 1, 2], [0, 2, 3], [0, 3, 4]]
    assert topology.line_strip(indices[:3]).tolist() == [[0, 1], [1, 2]]
    assert topology.line_loop(indices[:3]).tolist() == [[0, 1], [1, 2], [2, 0]]


@pytest.mark.parametrize(("u", "expected"), [(1, [1, 0, 0, 1]), (-1, [-1, 0, 0, -1])])
def test_tangents_of_an_upright_and_a_mirrored_picture(u, expected):
    positions, faces = np.array([[0.0, 0, 0], [1, 0, 0], [0, 1, 0]]), np.array([[0, 1, 2]])
    normals = surfaces.smooth_normals(positions, faces)
    assert_allclose(normals, [[0, 0, 1]] * 3)
    assert_allclose(surfaces.tangents(positions, normals, np.array([[0, 1], [u, 1], [0, 0.0]]), faces), [expected] * 3)


def test_rows_are_found_by_label():
    index = RowsByLabel(np.array([7, 2, 7, 5, 2]))
    assert index[np.array([7, 3, 2])].tolist() == [0, 2, 1, 4]
    assert index[np.array([], int)].tolist() == []


def test_concatenated_ranges_pass_over_empty_ones():
    assert concatenated_ranges(np.array([7, 3, 1]), np.array([2, 0, 3])).tolist() == [7, 8, 1, 2, 3]
    assert concatenated_ranges(0, np.array([2, 0, 3])).tolist() == [0, 1, 0, 1, 2]
