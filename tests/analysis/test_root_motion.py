import numpy as np
import pytest

from tests.support.stick_figure import HIPS, LEFT_FOOT, stick_figure
from viewer import ModelBuilder, ModelInstance, Space, Track
from viewer.analysis import motion

TIMES = np.linspace(0, 1, 31)


def figure(**translations):
    """A top node with a prop and a body. Each argument is a node's keys at TIMES."""
    builder = ModelBuilder()
    for name, parent in {"top": None, "prop": 0, "body": 0, "head": 2, "foot": 2}.items():
        builder.add_node(name, parent, translation=(0, {"head": 1, "foot": -1}.get(name, 0), 0))
    builder.add_skin("skin", range(5))
    nodes = {"top": 0, "prop": 1, "body": 2}
    builder.add_clip("clip", [Track(nodes[name], "translation", TIMES, keys) for name, keys in translations.items()])
    return builder.build()


def held(model, clip, time):
    instance = ModelInstance(model)
    instance.adjustment = motion.in_place
    instance.seek(clip, time)
    return instance.node_positions()


def test_a_path_has_a_point_for_each_frame():
    model = stick_figure()
    times = motion.frame_times(model, "walk")
    assert np.allclose(times, TIMES)
    foot, head = motion.paths(model, "walk", ["left foot", "head"])
    assert np.allclose(foot, np.outer(times, (0, 0, 20)) + np.array([0.3, 0, 0]))
    assert np.allclose(head[-1], (0, 2, 20))


@pytest.mark.parametrize("space", [Space(), Space("+z", "-y"), Space("+z", "+x", left_handed=True)])
def test_speed_and_playing_in_place_in_any_axes(space):
    model = stick_figure(space=space, scale=100)
    root = motion.root_motion(model, "walk")
    assert (root.node, root.travels, root.distance) == (HIPS, True, pytest.approx(2000))
    assert np.allclose(root.speeds, 2000)
    assert np.allclose(held(model, "walk", 0.7)[LEFT_FOOT] @ space.upright()[:3, :3], (30, 0, 0), atol=1e-3)
    assert not motion.root_motion(model, "stand").travels
    assert motion.root_motion(model, None) is None


def test_the_root_is_neither_a_thrown_prop_nor_a_twitching_parent():
    ahead = np.outer(TIMES, (0, 0, 5))
    assert motion.root_motion(figure(top=ahead / 100, prop=ahead * 9, body=ahead), 0).node == 2
    assert motion.root_motion(figure(top=ahead, body=ahead / 100), 0).node == 0


def test_in_place_keeps_the_jump_and_the_sway_of_a_straight_path():
    arc = np.sin(np.pi * TIMES)
    model = figure(body=np.stack([0.1 * arc, 3 * arc, 5 * TIMES], axis=1))
    assert np.allclose(held(model, 0, 0.5)[2], (0.1, 3, 0), atol=1e-5)
    assert motion.root_motion(model, 0).speed_at(0.5) == pytest.approx(5, rel=1e-4)


def test_in_place_holds_a_figure_that_walks_in_a_circle():
    angles = 2 * np.pi * TIMES
    model = figure(body=np.stack([3 * np.cos(angles), 0 * angles, 3 * np.sin(angles)], axis=1))
    assert motion.root_motion(model, 0).distance == pytest.approx(6 * np.pi, rel=0.01)
    assert np.allclose(held(model, 0, 0.3)[2], (3, 0, 0), atol=1e-5)


def test_in_place_leaves_a_sway_alone():
    assert np.allclose(held(figure(body=np.outer(TIMES, (0.1, 0, 0))), 0, 1)[2], (0.1, 0, 0))
