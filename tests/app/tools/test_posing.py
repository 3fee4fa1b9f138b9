import json
import math

import numpy as np
import pytest

from tests.support.arm import ELBOW, arm
from tests.support.rigs import turn
from tests.support.window import Window, needs_display
from viewer.app.shell.commands import issue
from viewer.app.tools.posing.state import about_pivots, from_degrees, hold_bone
from viewer.model import Authoring


@pytest.mark.parametrize("order", ["xyz", "xzy", "yzx", "yxz", "zxy", "zyx"])
def test_typed_angles_read_back_in_any_order(order):
    authoring = Authoring(order, pre_rotation=tuple(turn((1, 2, 3), 50)), post_rotation=tuple(turn((3, 0, 1), 20)))
    assert authoring.artist_degrees(from_degrees(np.array([10, -35, 70]), authoring)) == pytest.approx([10, -35, 70])


def test_a_turn_keeps_its_pivot_still():
    before = {"translation": np.zeros(3), "rotation": turn((0, 0, 1), 0), "scale": np.ones(3)}
    held = about_pivots(before, "rotation", turn((0, 0, 1), 90), Authoring(rotation_pivot=(1, 0, 0)))
    assert held["translation"] == pytest.approx([1, -1, 0])


def test_a_path_and_a_transform_are_copied(panels):
    panels.show(arm())
    panels.state.choose_clip(None)
    panels.state.select(ELBOW)
    issue(panels.state, "copy_path")
    assert panels.clipboard == "root/shoulder/elbow"
    issue(panels.state, "copy_transform")
    assert json.loads(panels.clipboard)["rotation"] == pytest.approx(turn((0, 0, 1), 40))


def test_a_pose_outlasts_a_reload_but_not_another_file(panels):
    panels.show(arm())
    hold_bone(panels.state, ELBOW, {"translation": np.array([5.0, 0, 0])})
    for read, length in ((panels.reload, 5), (panels.show, 2)):
        read(arm())
        panels.state.choose_clip(None)
        assert panels.state.document.instance.node_positions()[ELBOW, 0] == length


@pytest.fixture
def rod(tmp_path):
    """Three joints up the Y axis, a unit apart."""
    nodes = [{"name": "base", "children": [1]}, {"name": "middle", "children": [2]}, {"name": "tip"}]
    nodes[1]["translation"] = nodes[2]["translation"] = [0, 1, 0]
    scene = {"asset": {"version": "2.0"}, "nodes": nodes, "scenes": [{"nodes": [0]}], "skins": [{"joints": [0, 1, 2]}]}
    (path := tmp_path / "rod.gltf").write_text(json.dumps(scene))
    return path


@needs_display
def test_posing_with_the_gizmo_and_by_typing(tmp_path, rod):
    with Window(tmp_path, rod) as window:

        def joint(name):
            return np.array(window.wait_until_idle()["joints"][name])

        def held():
            return window.wait_until_idle()["posing"]["edits"].get("middle")

        def drag(start, end):
            window.move(tuple(middle + start))
            window.wait_until_idle()
            window.drag(tuple(middle + start), tuple(middle + end))

        window.key("1")
        middle, tip = joint("middle"), joint("tip")
        length = math.dist(middle, tip)
        window.click(tuple(middle))
        window.key("shift+2")
        drag((68, -68), (-68, -68))
        assert held()["rotation"] == pytest.approx(turn((0, 0, 1), 90), abs=0.02)
        assert joint("tip") == pytest.approx(middle - (length, 0), abs=8)
        window.key("ctrl+z")
        assert joint("tip") == pytest.approx(tip)
        window.key("ctrl+shift+z")
        assert held()
        window.click("reminder:reset_pose")
        assert held() is None

        window.key("5", "shift+1")
        middle = joint("middle")
        drag((50, 0), (110, 0))
        assert joint("middle") == pytest.approx(middle + np.array([60, 0]), abs=1.5)
        window.key("u", "shift+3")
        drag((0, -50), (0, -100))
        assert held()["scale"] == pytest.approx([1, 2, 1], abs=0.1)
        window.key("u")

        for text in ("-90", "many"):
            window.click(window.point("inspect:rotate", 0.9))
            window.type(text)
            assert held() == {"rotation": pytest.approx(turn((0, 0, 1), -90))}
        assert "many" in window.state["banners"][0]["text"]

        window.click("bone:1", 3)
        assert window.choose("item:hide_branch")["posing"]["hidden"] == ["middle", "tip"]
        assert window.key("shift+i")["posing"]["hidden"] == ["base"]
        window.key("shift+u", "9")
        assert joint("tip") == pytest.approx(joint("base"))  # with no inverse binds, all were bound at one point
        window.key("0")
        assert math.dist(joint("tip"), joint("base")) > 100
