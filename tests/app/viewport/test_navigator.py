import numpy as np
import pytest

from tests.support.stick_figure import HEAD, stick_figure
from viewer.animation import ModelInstance
from viewer.app.viewport.framing_bounds import FramingBounds
from viewer.app.viewport.navigator import Navigator
from viewer.model import Geometry, ModelBuilder, Primitive, Space, Track


def opened(model, clip=None):
    instance = ModelInstance(model)
    instance.seek(clip, 0)
    navigator = Navigator(FramingBounds(instance))
    navigator.reset(glide=False)
    return navigator


def joints_at(navigator, clip, time):
    """On the screen, in view heights from its middle."""
    instance = navigator.figure.instance
    instance.seek(clip, time)
    navigator.advance(1.0)
    return navigator.orbit.places(instance.node_positions() @ instance.model.space.upright()[:3, :3])


@pytest.mark.parametrize("scale", [1e-4, 1, 1e4])
@pytest.mark.parametrize("space", [Space(), Space("+z", "-y")])
def test_a_standing_figure_fills_three_quarters_of_the_height(scale, space):
    navigator = opened(stick_figure(scale=scale, space=space, offset=(500, 0, 0)), "stand")
    heights = joints_at(navigator, "stand", 0)[:, 1]
    assert (heights.min(), heights[HEAD]) == pytest.approx((-0.375, 0.375))
    assert not navigator.following


def test_a_mesh_is_framed_by_its_vertices_not_its_box():
    builder, corners = ModelBuilder(), np.array([[0.0, 0, -1], [0.1, 0, -1], [0, 2, 1]])
    builder.add_node("ramp", mesh=builder.add_mesh("ramp", [Primitive(Geometry(corners))]))
    assert np.ptp(opened(builder.build()).orbit.places(corners)[:, 1]) == pytest.approx(0.75)


def test_a_short_walk_is_framed_whole():
    navigator = opened(stick_figure(walk=3), "walk")
    start, end = joints_at(navigator, "walk", 0), joints_at(navigator, "walk", 1)
    assert not navigator.following
    assert np.abs([start, end]).max() < 0.5
    assert start[HEAD, 0] - end[HEAD, 0] > 0.2


def test_a_long_walk_is_followed():
    navigator = opened(stick_figure(), "walk")
    start = joints_at(navigator, "walk", 0)
    assert navigator.following
    assert np.ptp(start[:, 1]) == pytest.approx(0.75)
    assert joints_at(navigator, "walk", 0.8) == pytest.approx(start)


def test_a_thing_that_grows_in_place_is_framed_at_its_largest_and_not_followed():
    builder = ModelBuilder()
    builder.add_node("tip", builder.add_node("stem"), translation=(0, 1, 0))
    builder.add_skin("skin", [0, 1])
    builder.add_clip("grow", [Track(0, "scale", [0, 1], [[1, 1, 1], [9, 9, 9]])])
    navigator = opened(builder.build(), "grow")
    assert not navigator.following
    assert np.ptp(joints_at(navigator, "grow", 1)[:, 1]) == pytest.approx(0.75)


def test_changing_clip_keeps_angle_and_zoom_and_the_figure_in_sight():
    navigator = opened(stick_figure(), "stand")
    navigator.turn(40, 5)
    navigator.zoom(1.3)
    start = joints_at(navigator, "stand", 0)
    joints_at(navigator, "walk", 0)
    assert joints_at(navigator, "walk", 1) == pytest.approx(start)
    assert joints_at(navigator, "stand", 0) == pytest.approx(start)


def test_switching_follow_on_fetches_the_figure():
    navigator = opened(stick_figure(), "walk")
    navigator.follow(False)
    assert np.abs(joints_at(navigator, "walk", 1)).max() > 1
    navigator.follow(True)
    assert np.abs(joints_at(navigator, "walk", 1)).max() < 0.5


def test_framing_a_bone_centres_it_and_comes_closer():
    navigator = opened(stick_figure(), "stand")
    distance = navigator.orbit.distance
    navigator.frame(navigator.figure.instance.node_positions()[[HEAD]], bone=True)
    assert joints_at(navigator, "stand", 0)[HEAD] == pytest.approx([0, 0])
    assert distance / 20 < navigator.orbit.distance < distance / 3


def test_a_side_view_glides_there_unless_a_drag_interrupts():
    navigator = opened(stick_figure())
    navigator.look_from(90, 0)
    navigator.advance(0.05)
    assert 30 < navigator.orbit.yaw < 90
    navigator.advance(1)
    assert (navigator.orbit.yaw, navigator.orbit.pitch, navigator.gliding) == (90, 0, False)
    navigator.look_from(0, 0)
    navigator.turn(5, 0)
    navigator.advance(1)
    assert navigator.orbit.yaw == 95


@pytest.mark.parametrize("factor", [0.1, 10])
def test_zoom_has_ends(factor):
    navigator = opened(stick_figure())
    for _ in range(400):
        navigator.zoom(factor)
    assert 1e-4 < navigator.orbit.distance < 1e4
