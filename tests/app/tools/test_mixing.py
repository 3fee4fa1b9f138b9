import math

import numpy as np
import pytest
from imgui_bundle import imgui

import viewer
from tests.app.driver import document_of
from tests.support.gltf import arm, triangle
from tests.support.rigs import turn
from tests.support.window import Window, needs_display
from viewer.app.shell.commands import issue
from viewer.app.state.state import State
from viewer.app.tools.mixing.state import Mixing, set_share
from viewer.app.tools.mixing.tool import Fading


def slider(places, path="slider.glb"):
    """A document whose clips each hold its one node somewhere along X."""
    builder = viewer.ModelBuilder()
    node = builder.add_node("node")
    for name, x in places.items():
        builder.add_clip(name, [viewer.Track(node, "translation", [0, 1], [[x, 0, 0]] * 2)])
    return document_of(builder.build(), path)


@pytest.fixture
def state():
    state = State()
    state.show(slider({"a": 0, "b": 8, "c": 20}))
    state.choose_clip(0)
    state.playback.play()
    Fading().before_input(state, 0)
    state.pose()
    return state


def place(state, after=0.0):
    state.of(Mixing).advance(after, state.playback)
    state.pose()
    return state.document.instance.node_positions()[0, 0]


def test_by_default_a_new_clip_cuts_in(state):
    state.choose_clip(1)
    assert place(state) == 8


def test_a_fade_eases_across_and_a_second_starts_from_where_it_was(state):
    state.of(Mixing).cross_fade, state.of(Mixing).fade_seconds = True, 1.0
    state.choose_clip(1)
    assert [place(state, after) for after in (0, 0.25, 0.25)] == pytest.approx([0, 1.25, 4])
    state.choose_clip(2)
    assert [place(state, after) for after in (0, 0.5, 0.5)] == pytest.approx([4, 12, 20])
    assert not state.of(Mixing).fading


def test_a_mix_outlasts_a_reload_but_not_another_file(state):
    set_share(state, "b", 0.25)
    assert place(state) == 2
    state.put_document("slider", slider({"b": 16, "a": 0}))
    assert place(state) == 4
    state.show(slider({"a": 0, "b": 8}, "other.glb"))
    assert state.performing.mix.weights == {}


def test_what_is_fading_out_plays_on(state):
    builder = viewer.ModelBuilder()
    builder.add_node("node")
    builder.add_clip("slide", [viewer.Track(0, "translation", [0, 1], [[0, 0, 0], [10, 0, 0]])])
    builder.add_clip("home", [viewer.Track(0, "translation", [0, 1], [[0, 0, 0]] * 2)])
    state.of(Mixing).cross_fade, state.of(Mixing).fade_seconds = True, 1.0
    state.show(document_of(builder.build()))
    assert not state.of(Mixing).fading
    state.playback.seek(0.7)
    state.pose()
    state.choose_clip(1)
    state.playback.advance(0.5)
    assert place(state, 0.5) == pytest.approx(0.5 * 2)  # it has looped round to 0.2 s


@pytest.fixture
def pair(panels):
    """Every clip keys both nodes, as exporters do, but moves only one."""
    builder = viewer.ModelBuilder()
    for name in ("jaw", "eye"):
        builder.add_node(name)
    for name, places in {"talk": (4, 0), "look": (0, 6), "yawn": (8, 0)}.items():
        tracks = [viewer.Track(node, "translation", [0, 1], [[x, 0, 0]] * 2) for node, x in enumerate(places)]
        builder.add_clip(name, tracks)
    panels.show(builder.build())
    panels.state.choose_clip(0)
    return lambda: panels.state.performer.instance.node_positions()[:, 0].tolist()


def test_ctrl_click_layers_a_clip_that_shares_nothing_and_halves_one_that_does(panels, pair):
    panels.key(imgui.Key.mod_ctrl, True)
    for row, places in (("clip:1", [4, 6]), ("clip:2", [6, 6]), ("clip:1", [6, 0])):
        panels.click(row)
        assert pair() == places
    issue(panels.state, "undo")
    assert pair() == [6, 6]


def test_a_clip_is_layered_with_the_mouse_alone(panels, pair):
    panels.move("clip:1")
    for name, places in (
        ("clips:add:1", [4, 6]),
        ("mix:2:layer", [8, 6]),
        ("mix:1:layer", [8, 0]),
        ("clips:mix", [4, 0]),
    ):
        panels.click(name)
        assert pair() == places, name
    assert "mix" not in panels.shown("tab:")
    issue(panels.state, "undo")
    panels.draw()
    assert "mix" in panels.shown("tab:")


@needs_display
def test_mixing_fading_and_attaching_in_the_window(tmp_path):
    rig = arm()
    rig.clip("back", 1, "rotation", [0, 1], [list(map(float, turn([0, 0, 1], -60)))] * 2)
    rig.clip("raise", 0, "rotation", [0, 1], [list(map(float, turn([0, 0, 1], 40)))] * 2)
    sword = triangle().write(tmp_path / "sword.glb")
    with Window(tmp_path, rig.write(tmp_path / "arm.glb")) as window:

        def held():
            return np.array(window.wait_until_idle()["props"]["elbow"])

        def angle():
            x, y = held()[0, :2]
            return pytest.approx(math.degrees(math.atan2(y, x)), abs=0.01)

        def attach(path):
            window.choose("menu:Tools", "item:attach")
            window.wait_for(lambda state: state["typing"])
            window.key("ctrl+a")
            window.type(str(path))

        window.key("space", "End")
        window.click(window.wait_until_idle()["joints"]["elbow"])
        attach(sword)
        window.wait_for(lambda state: state["props"], "the sword")
        assert angle() == 90
        window.click("object:1")
        before = np.asarray(window.screenshot().crop(window.rectangle("viewport")))
        window.xdotool("keydown", "ctrl")
        window.click(window.point("object:translate", 0.15))
        window.xdotool("keyup", "ctrl")
        window.type("-0.5")
        assert held()[3, :3] == pytest.approx([1, -0.5, 0], abs=1e-5)
        assert (np.asarray(window.screenshot().crop(window.rectangle("viewport"))) != before).mean() > 0.005

        window.click("object:0")
        window.choose("bone:1", "clips:mix")
        window.drag(window.point("mix:1", 0.8), window.point("mix:1", 0.2))
        assert angle() == 0.8 * 90 - 0.2 * 60
        window.click("mix:1", button=3)
        window.xdotool("keydown", "ctrl")
        window.click("clip:2")
        window.xdotool("keyup", "ctrl")
        assert angle() == 90 + 40  # they turn different bones
        window.click("mix:2")
        assert angle() == 0.5 * 90 + 0.5 * 40
        window.click("mix:subtree")
        assert angle() == 0.5 * 90  # the shoulder is left to the current clip

        window.choose("clips:mix", "menu:Tools", "item:cross_fade")
        assert angle() == 90
        window.key("space")
        assert window.state["fading_frames"] == 0
        window.key("Down")
        window.wait_for(lambda state: state["fading_frames"], "the fade")
        window.wait_for(lambda state: not state["fading"], "its end")
        window.key("space")
        assert angle() == -60

        attach(tmp_path / "gone.glb")
        assert "gone.glb" in window.wait_for(lambda state: state["banners"])["banners"][0]["text"]
        assert window.choose("tab:objects", "object:1:remove")["props"] == {}
