from itertools import permutations

import numpy as np
import pytest

from viewer.maths import quaternions
from viewer.model import Authoring, ModelBuilder

ORDERS = ["".join(order) for order in permutations("xyz")]


def turn(degrees, order="xyz"):
    """The row-vector matrix of turns about fixed axes."""
    matrix = np.eye(3)
    for axis in map("xyz".index, order):
        u, v, angle, step = (axis + 1) % 3, (axis + 2) % 3, np.radians(degrees[axis]), np.eye(3)
        step[[u, u, v, v], [u, v, u, v]] = np.cos(angle), np.sin(angle), -np.sin(angle), np.cos(angle)
        matrix = matrix @ step
    return matrix


@pytest.mark.parametrize("order", ORDERS)
def test_the_artists_angles_come_back_from_the_whole_rotation(order):
    random = np.random.default_rng(1)
    for _ in range(20):
        rest, pre, post = random.uniform(-400, 400, (3, 3))
        typed = rest + random.uniform(-50, 50, 3)
        authoring = Authoring(order, tuple(rest), *(tuple(quaternions.from_matrices(turn(a))) for a in (pre, post)))
        whole = quaternions.from_matrices(turn(post) @ turn(typed, order) @ turn(pre))
        assert authoring.artist_degrees(whole) == pytest.approx(typed)


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("middle", [90, -90])
def test_in_gimbal_lock_the_rest_angles_come_back(order, middle):
    typed = np.array([10.0, 25.0, -40.0])
    typed["xyz".index(order[1])] = middle
    whole = quaternions.from_matrices(turn(typed, order))
    assert Authoring(order, tuple(typed)).artist_degrees(whole) == pytest.approx(typed)


def test_the_artists_translation_leaves_out_pivots():
    typed, scale, pivot, offset, scale_pivot, scale_offset = np.random.default_rng(2).uniform(-3, 3, (6, 3))
    rotation = turn((20, 50, -70))
    origin = (-scale_pivot * scale + scale_pivot + scale_offset - pivot) @ rotation + pivot + offset + typed
    authoring = Authoring(
        rotation_pivot=pivot, rotation_offset=offset, scale_pivot=scale_pivot, scale_offset=scale_offset
    )
    assert authoring.artist_translation(origin, quaternions.from_matrices(rotation), scale) == pytest.approx(typed)


def test_a_node_keeps_its_authoring_unless_it_is_damaged():
    builder = ModelBuilder()
    builder.add_node("good", authoring=Authoring("zxy"))
    builder.add_node("bad", authoring=Authoring(degrees=(np.nan, 0, 0)))
    assert [node.authoring for node in builder.build().nodes] == [Authoring("zxy"), None]
