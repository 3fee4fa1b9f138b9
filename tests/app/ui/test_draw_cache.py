"""A replay must be what painting afresh would give, vertex for vertex."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from imgui_bundle import imgui

import viewer
from tests.app.driver import Panels, vertices, wait_for_thumbnails
from tests.support.stick_figure import stick_figure
from viewer.app.files.playlist import Playlist
from viewer.app.shell.commands import all_commands, close_sheets, issue
from viewer.app.tools.curves.state import Graph
from viewer.app.tools.instancing.state import Many
from viewer.app.tools.mixing.state import set_share
from viewer.app.tools.posing.state import hold_bone
from viewer.app.ui import draw_cache, theme, widgets
from viewer.model import Authoring, ModelBuilder, Track

SAMPLE = Path(__file__).parents[3] / "assets" / "sample.glb"


@pytest.fixture
def panels():
    with Panels() as driver:
        yield driver


class Label:
    """Recorded items in a window of their own."""

    def __init__(self):
        self.recording, self.runs = draw_cache.Recording(), 0

    def frame(self, text, corner=(20, 20)):
        widgets.rectangles.clear()
        imgui.new_frame()
        imgui.set_next_window_pos(corner)
        imgui.set_next_window_size((300, 200))
        imgui.begin("label")
        self.recording.play((text, corner), lambda: self._draw(text))
        imgui.dummy((0, 0))
        imgui.end()
        imgui.render()
        return vertices().tobytes(), dict(widgets.rectangles)

    def _draw(self, text):
        self.runs += 1
        with widgets.font(theme.fonts.bold, 20):
            widgets.text(text)
        widgets.icon_button("button", theme.Icon.PLAY, "", on=True)


@pytest.fixture
def label(panels):
    for _ in range(3):  # until the window has settled and the glyphs are made
        Label().frame("one two")
    return Label()


def test_a_replay_paints_and_marks_as_its_function_did(label):
    first = label.frame("one")
    assert label.frame("one") == first
    assert "button" in first[1]
    assert label.runs == 1


def test_new_inputs_a_new_place_and_new_fonts_are_each_painted_afresh(label):
    assert len({label.frame("one")[0], label.frame("two")[0], label.frame("two", (40, 20))[0]}) == 3
    draw_cache.fonts_changed()
    label.frame("two", (40, 20))
    assert label.runs == 4


def test_a_painting_that_fails_is_not_kept(panels):
    recording, runs = draw_cache.Recording(), []
    imgui.new_frame()
    with pytest.raises(ZeroDivisionError):
        recording.play("same", lambda: 1 / 0)
    recording.play("same", lambda: runs.append(1))
    assert runs == [1]
    imgui.render()


def corners():
    """The places of the latest frame's triangles, through their indices."""
    (draw_list,) = imgui.get_draw_data().cmd_lists
    return vertices()["position"][list(draw_list.idx_buffer)].tolist()


@pytest.mark.parametrize("clips", [False, True])
def test_a_replay_follows_any_number_of_other_shapes_and_one_that_clips_is_not_kept(panels, clips):
    def paint():
        if clips:
            imgui.push_clip_rect((0, 0), (35, 90), True)
        draw_cache.box(30, 30, 40, 50, theme.TEXT)
        if clips:
            imgui.pop_clip_rect()

    def frame(recording, others):
        imgui.new_frame()
        imgui.set_next_window_pos((0, 0))
        imgui.set_next_window_size((100, 100))
        imgui.begin("shapes")
        for number in range(others):
            draw_cache.box(number, 60, 70, 80, theme.TEXT)
        ran = recording.play("same", paint)
        draw_cache.box(1, 2, 3, 4, theme.TEXT)
        imgui.end()
        imgui.render()
        return ran, corners()

    kept = draw_cache.Recording()
    for _ in range(3):
        frame(kept, 1)
    for others in (3, 0, 2):
        assert frame(kept, others) == (clips, frame(draw_cache.Recording(), others)[1])


def assert_fresh(panels, after):
    """Voiding the recordings makes every panel paint for itself."""
    panels.draw(1)
    wait_for_thumbnails()  # or one could arrive between the two frames compared
    panels.draw(3)
    replayed, marks = vertices(), dict(widgets.rectangles)
    draw_cache.fonts_changed()
    panels.draw(1)
    assert widgets.rectangles == marks, after
    fresh = vertices()
    assert len(replayed) == len(fresh), after
    assert all(np.array_equal(replayed[part], fresh[part]) for part in ("position", "colour")), after


def leave(panels):
    panels.io.add_mouse_pos_event(640, 200)


@pytest.fixture
def sample(panels):
    panels.show(viewer.load(SAMPLE))
    panels.state.select(int(panels.state.document.model.bones[2]))
    panels.state.of(Graph).curves = True
    panels.draw()
    return panels


def test_no_command_leaves_a_panel_stale(sample):
    state = sample.state
    for name in all_commands():
        state.playback.seek(state.playback.duration / 3)
        for _ in range(2 if all_commands()[name].checked else 1):
            issue(state, name)
            state.display.tab = "inspect"
            close_sheets(state)
            assert_fresh(sample, name)


@pytest.mark.parametrize("tab", ["inspect", "scene"])
def test_no_other_change_of_state_leaves_a_panel_stale(sample, tab):
    state, document = sample.state, sample.state.document
    model, bone = document.model, state.selection.node
    state.display.tab, other = tab, model.clips[state.playback.clip + 1].name
    changes = {
        "another bone": lambda: state.select(bone + 1),
        "two bones": lambda: state.select(bone, extend=True),
        "a posed bone": lambda: hold_bone(state, bone, {"scale": np.full(3, 2.0)}),
        "a mix": lambda: set_share(state, other, 0.5),
        "another weight": lambda: set_share(state, other, 0.25),
        "a layer": lambda: set_share(state, other, layered=True),
        "a zoom": lambda: state.playback.zoom_by(2, 0),
        "a loop range": lambda: state.playback.set_loop_range(2, 5),
        "a hidden mesh": lambda: state.hold("meshes", {model.nodes[model.placements[0].node].name: False}),
        "copies": lambda: state.put(replace(state.of(Many), kind="crowd", triangles=5)),
        "a finding": lambda: model.report.add("texture-missing", "skin", "not found"),
        "more files": lambda: setattr(state, "playlist", Playlist([Path("a"), Path("b")])),
        "a wider column": lambda: setattr(state.panels, "right", 340),
        "a smaller window": lambda: setattr(sample.io, "display_size", (960, 600)),
        "another model": lambda: sample.show(stick_figure()),
    }
    for name, change in changes.items():
        change()
        assert_fresh(sample, name)


def test_no_click_or_hover_leaves_a_panel_stale(sample):
    bone = sample.state.selection.node
    names = ["inspect:world", "inspect:more", "curves:quaternion", "curves:W", "curves:scale", f"fold:{bone}"]
    for name in [*names, "skeleton:all", "clip:rest", "tab:scene", "scene:material:0", "scene:eye:0"]:
        sample.click(name)
        leave(sample)
        assert_fresh(sample, f"a click on {name}")
        sample.move(name)
        assert_fresh(sample, f"pointing at {name}")
        leave(sample)
        assert_fresh(sample, f"leaving {name}")


def test_the_numbers_of_a_bone_with_pivots_follow_playback(panels):
    builder = ModelBuilder()
    builder.add_node("joint", authoring=Authoring("zxy", pre_rotation=(0, 0, 0.6, 0.8), rotation_pivot=(1, 0, 0)))
    builder.add_clip("turn", [Track(0, "rotation", [0, 1], [(0, 0, 0, 1), (0, 0.6, 0, 0.8)])])
    panels.show(builder.build())
    panels.state.select(0)
    panels.draw()
    panels.state.playback.seek(0.5)
    assert_fresh(panels, "a seek")
    assert "inspect:rotate-pivot" in widgets.rectangles
