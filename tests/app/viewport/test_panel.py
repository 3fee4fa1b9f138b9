"""The viewport in the real window."""

import numpy as np
import pytest

from tests.support.gltf import Gltf
from tests.support.sheets import sheet
from tests.support.window import ROOT, Window, needs_display

pytestmark = needs_display


@pytest.fixture(scope="module")
def shared_window(tmp_path_factory):
    with Window(tmp_path_factory.mktemp("viewport"), ROOT / "assets" / "sample.glb") as window:
        window.key("space")
        yield window


@pytest.fixture
def window(shared_window):
    shared_window.key("Escape", "Return")
    shared_window.wait_until_idle()
    yield shared_window
    assert shared_window.state["banners"] == []


def orbit(window):
    return window.wait_until_idle()["orbit"]


def test_dragging_orbits_pans_and_zooms_without_picking(window):
    x, y = window.point("viewport")
    start = orbit(window)
    window.drag((x, y), (x - 50, y + 20))
    turned = orbit(window)
    assert (turned["yaw"], turned["pitch"]) == pytest.approx((start["yaw"] + 20, start["pitch"] + 8))
    window.drag((x, y), (x, y + 60), button=2)
    assert orbit(window)["target"][1] > start["target"][1]
    window.drag((x, y), (x + 80, y), button=3)
    assert orbit(window)["distance"] < start["distance"]
    assert window.state["selected"] is None


def test_the_wheel_zooms_towards_the_pointer(window):
    before = window.state["joints"]
    name = min(before, key=lambda name: before[name][1])
    window.move(before[name])
    window.xdotool("click", 4)
    window.wait_for(lambda state: state["joints"] != before, "a zoom")
    after = window.state["joints"]
    assert after[name] == pytest.approx(before[name], abs=3)
    assert np.ptp(list(after.values())) > np.ptp(list(before.values()))


def test_a_click_picks_the_bone_under_it_and_one_on_nothing_clears(window):
    places = window.state["joints"]
    points = np.array(list(places.values()))
    gaps = np.sort(np.linalg.norm(points[:, None] - points, axis=2))[:, 1]
    name = list(places)[gaps.argmax()]
    window.move(places[name])
    window.wait_for(lambda state: state["hovered"] == name, "a hover")
    assert window.click(places[name])["selected"] == name
    red, _, blue = window.screenshot().getpixel(tuple(map(int, places[name])))[:3]
    assert red > blue + 60
    assert window.click(window.point("viewport", 0.05, 0.9))["selected"] is None


def test_keys_gizmo_and_toolbar(window):
    def angles():
        return orbit(window)["yaw"], orbit(window)["pitch"]

    window.key("7")
    assert angles() == (0, 90)
    window.click("gizmo:+X")
    assert angles() == (90, 0)
    window.click("gizmo:+X")
    assert angles() == (270, 0)
    assert not window.click("command:grid")["display"]["grid"]
    assert window.click("command:grid")["display"]["grid"]


def test_frames_that_change_nothing_do_not_repaint_the_scene(window):
    window.move(window.point("viewport", 0.05, 0.9))
    painted = window.wait_until_idle()["paint_count"]
    window.move(window.point("viewport", 0.1, 0.8))
    assert window.wait_until_idle()["paint_count"] == painted


def test_a_sketch_says_so_until_the_model_rests(tmp_path):
    gltf, (positions, indices) = Gltf(), sheet(400)
    gltf.add("nodes", mesh=gltf.mesh(positions, indices=gltf.accessor(indices, "u4")))
    gltf.clip("slide", 0, "translation", [0, 1], [(0, 0, 0), (1, 0, 0)])
    with Window(tmp_path, gltf.write(tmp_path / "heavy.glb")) as window:
        window.wait_for(lambda state: "sketch note" in state["rectangles"], "the note")
        window.key("space")
        assert "sketch note" not in window.wait_until_idle()["rectangles"]
