import numpy as np
import pytest

from viewer import ModelBuilder, ModelInstance, Track
from viewer.analysis.curves import node_curves
from viewer.maths import quaternions
from viewer.model import Authoring

TIMES = np.linspace(0, 1, 41)


def rigged(*tracks, **node):
    builder = ModelBuilder()
    builder.add_node("bone", **node)
    builder.add_clip("clip", tracks, fps=40)
    return builder.build()


def turned(degrees, order):
    rotation = np.array(quaternions.IDENTITY)
    for axis in map("xyz".index, order):
        about = np.tile(np.eye(3)[axis], (len(degrees), 1))
        rotation = quaternions.multiply(quaternions.from_axis_angle(about, np.radians(degrees[:, axis])), rotation)
    return rotation


@pytest.mark.parametrize("order", ["xyz", "xzy", "yzx", "yxz", "zxy", "zyx"])
@pytest.mark.parametrize("axis", range(3))
def test_a_key_of_400_degrees_is_400_in_any_order_and_through_gimbal_lock(order, axis):
    degrees = np.tile([10.0, 20.0, 30.0], (41, 1))
    degrees[:, axis] = 400 * TIMES
    authoring = Authoring(order)
    model = rigged(Track(0, "rotation", TIMES, turned(degrees, order)), authoring=authoring)
    curves = node_curves(model, "clip", "bone")
    assert curves.order == order
    assert curves.euler.at(TIMES) == pytest.approx(degrees, abs=0.05)
    assert np.abs(np.diff(curves.euler.values, axis=0)).max() < 5
    inspected = authoring.artist_degrees(curves.quaternion.at(1.0))
    assert (curves.euler.at(1.0) - inspected) / 360 == pytest.approx(np.eye(3)[axis], abs=1e-4)


def test_a_plain_node_spins_without_jumps_whatever_the_signs_of_its_keys():
    degrees = np.outer(TIMES, (0, 720, 0))
    keys = turned(degrees, "xyz")
    curves = node_curves(rigged(Track(0, "rotation", TIMES, keys * (-1) ** np.arange(41)[:, None])), 0, 0)
    assert curves.euler.at(TIMES) == pytest.approx(degrees, abs=0.01)
    assert curves.quaternion.at(TIMES) == pytest.approx(keys, abs=1e-5)


def test_steps_stay_sharp_and_an_unkeyed_property_is_at_rest():
    step = Track(0, "translation", [0, 0.31, 1], [(0, 0, 0), (5, 0, 0), (7, 0, 0)], "step")
    curves = node_curves(rigged(step, scale=(1, 2, 3)), 0, 0)
    assert curves.translation.at(np.array([0.3099, 0.3101, 0.999, 1]))[:, 0] == pytest.approx([0, 5, 5, 7])
    assert curves.translation.key_times == pytest.approx([0, 0.31, 1])
    assert curves.scale.at(0.5).tolist() == [1, 2, 3]
    assert not len(curves.scale.key_times)


def test_a_cubic_curve_is_the_one_that_plays():
    values = np.random.default_rng(1).normal(size=(3, 3, 3))
    model = rigged(Track(0, "translation", [0, 0.4, 1], values, "cubic"))
    instance, curve = ModelInstance(model), node_curves(model, 0, 0).translation
    for time in (0.1, 0.333, 0.9):
        instance.seek(0, time)
        assert curve.at(time) == pytest.approx(instance.pose.translations[0], abs=1e-3)


def test_a_turn_about_a_pivot_is_no_translation():
    turns = turned(np.outer(TIMES, (0, 0, 90)), "xyz")
    places = (1, 0, 0) - quaternions.to_matrices(turns)[:, 0]
    tracks = Track(0, "rotation", TIMES, turns), Track(0, "translation", TIMES, places)
    curves = node_curves(rigged(*tracks, authoring=Authoring(rotation_pivot=(1, 0, 0))), 0, 0)
    assert curves.translation.at(TIMES) == pytest.approx(0, abs=1e-5)
