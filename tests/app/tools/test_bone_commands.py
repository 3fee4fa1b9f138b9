"""The Pose menu's switches and copying, with real keys and clicks and the display's own clipboard."""

import json

import numpy as np
import pytest

from tests.support.gltf import QUARTER_TURN_Z, arm
from tests.support.window import Window, needs_display

pytestmark = needs_display


@pytest.fixture(scope="module")
def window(tmp_path_factory):
    """The arm, paused where it is fully bent."""
    folder, gltf = tmp_path_factory.mktemp("bones"), arm()
    gltf.json["nodes"][0]["name"] = "épaule"
    with Window(folder, gltf.write(folder / "arm.glb")) as window:
        window.key("space", "End", "1", "m", "g", "s")
        yield window


def beside_elbow(window):
    x, y = map(round, window.wait_until_idle()["joints"]["elbow"])
    return np.asarray(window.screenshot().crop((x - 60, y - 60, x + 61, y + 61)).convert("RGB"), int)


def test_names_are_written_beside_the_joints(window):
    plain = beside_elbow(window)
    window.key("shift+b")
    rows, columns = (beside_elbow(window) != plain).any(axis=2).nonzero()
    assert np.ptp(columns) > 30
    assert 48 < rows.min() < 60 < rows.max() < 72
    window.choose("menu:Pose", "item:names")
    assert np.array_equal(beside_elbow(window), plain)


def test_axes_turn_with_the_bone(window):
    plain = beside_elbow(window)
    window.key("shift+a")
    shown = beside_elbow(window)
    # A quarter turn takes X, in red, up the picture, and Y, in green, to the left.
    for channel, way in ((0, (-1, 0)), (1, (0, -1))):
        lead = shown[..., channel] - np.delete(shown, channel, axis=2).max(axis=2)
        middle = np.argwhere(lead > 30).mean(axis=0) - 60
        assert middle / np.linalg.norm(middle) == pytest.approx(way, abs=0.2)
    window.choose("menu:Pose", "item:axes")
    assert np.array_equal(beside_elbow(window), plain)


def test_a_path_and_a_transform_reach_other_programs(window):
    window.click(window.wait_until_idle()["joints"]["elbow"])
    window.choose("menu:Pose", "item:copy_path")
    assert window.clipboard == "épaule/elbow"
    window.choose("menu:Pose", "item:copy_transform")
    transform = {"translation": [1, 0, 0], "rotation": pytest.approx(QUARTER_TURN_Z), "scale": [1, 1, 1]}
    assert json.loads(window.clipboard) == transform
    window.key("Escape")
