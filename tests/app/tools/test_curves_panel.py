import numpy as np
import pytest
from imgui_bundle import imgui

from tests.app.driver import vertices
from tests.support.stick_figure import HIPS, stick_figure
from viewer.analysis.curves import Curve
from viewer.app.shell.commands import issue
from viewer.app.state.playback import Playback
from viewer.app.tools.curves.plot import Plot, values_at
from viewer.app.tools.timeline import ticks
from viewer.app.tools.timeline.ticks import Scale
from viewer.app.ui import theme, widgets
from viewer.model import ModelBuilder, Track


@pytest.fixture
def shown(panels):
    panels.show(stick_figure())
    panels.state.playback.pause()
    panels.state.select(HIPS)
    panels.click("command:curves")
    return panels


def test_the_plot_shares_the_rulers_axis_and_tells_the_frame_pointed_at(shown):
    assert widgets.rectangles["curves:plot"][::2] == widgets.rectangles["timeline:ruler"][::2]
    shown.move("curves:plot", 0.4)
    assert shown.shown("curves:pointed:") == ["12"]
    shown.click("curves:plot", 0.5)
    assert shown.state.playback.frame == 15


def test_the_chosen_component_fills_the_height(shown):
    shown.click("curves:quaternion")
    assert "W" in shown.shown("curves:")
    shown.click("curves:translation")
    shown.click("curves:Z")
    left, top, right, bottom = widgets.rectangles["curves:plot"]
    x, y = vertices()["position"].T
    red, green, blue = ((vertices()["colour"] == colour) & (top + 1 < y) & (y < bottom - 1) for colour in theme.AXES)
    assert not (red | green).any()
    corners = [x[blue].min(), y[blue].max(), x[blue].max(), y[blue].min()]
    assert corners == pytest.approx([left, bottom - 12, right, top + 14], abs=3.5)  # a key's square is 5 wide


def test_zooming_keeps_the_time_under_the_pointer_and_a_step_brings_the_playhead_back(shown):
    playback = shown.state.playback
    shown.move("curves:plot", 0.5)
    shown.io.add_mouse_wheel_event(0, np.log(2) / np.log(1.25))
    shown.draw()
    assert playback.zoom == pytest.approx((0.25, 0.75), abs=1e-3)
    shown.click("timeline:ruler", 0.1)
    assert playback.frame == 9
    issue(shown.state, "end")
    shown.draw()
    assert playback.zoom == pytest.approx((0.5, 1))
    shown.click("command:whole_clip")
    assert playback.zoom is None


def test_ctrl_drag_sets_a_loop_range_and_its_label_clears_it(shown):
    shown.key(imgui.Key.mod_ctrl, True)
    shown.move("timeline:ruler", 0.6)
    shown.button(True)
    shown.move("timeline:ruler", 0.2)
    shown.button(False)
    assert (shown.state.playback.loop_range, shown.state.playback.frame) == ((6, 18), 0)
    shown.click("timeline:range")
    assert shown.state.playback.loop_range is None


def test_a_still_pose_and_the_rest_pose_can_be_shown(panels):
    builder = ModelBuilder()
    builder.add_node("bone")
    builder.add_clip("still", [Track(0, "translation", [0], [(1, 2, 3)])])
    panels.show(builder.build())
    panels.state.select(0)
    panels.click("command:curves")
    for clip in (0, None):
        panels.state.choose_clip(clip)
        panels.click("curves:plot")
        assert ("X" in panels.shown("curves:")) == (clip == 0)


def test_a_spike_of_one_key_survives_thinning():
    times, values = np.linspace(0, 1, 100_000), np.zeros(100_000)
    values[54_321] = 1
    line = Plot.fitting(values, Scale(0, 500, 1.0), 0, 100).line(times, values)
    assert len(line) <= 1002
    assert line[line[:, 1].argmin()] == pytest.approx((271.6, 0), abs=0.1)


def test_a_level_stretch_keeps_only_its_ends():
    times, values = np.arange(6) / 5, np.array([0, 0, 0, 1, 1, 1.0])
    line = Plot.fitting(values, Scale(0, 500, 1.0), 0, 100).line(times, values)
    assert line.round().tolist() == [[0, 100], [200, 100], [300, 0], [500, 0]]


def test_values_lie_between_samples_and_hold_past_the_ends():
    curve = Curve(np.array([1, 2, 4.0]), np.array([[0, 5], [10, 5], [30, 1.0]]), np.empty(0))
    assert [values_at(curve, time) for time in (0, 1.5, 2, 3, 9)] == [[0, 5], [5, 5], [10, 5], [20, 3], [30, 1]]


def test_a_zoomed_ruler_labels_what_it_shows():
    scale = Scale(0, 600, 0.2, start=1.0)
    assert [tick.label for tick in ticks.frame_ticks(scale, 30, 100)] == [str(frame) for frame in range(130, 137)]
    assert ticks.key_spans(scale, np.array([0.5, 1.1, 2.0]), 4) == [(300, 300)]


@pytest.mark.parametrize(("loop", "reverse", "time"), [(True, False, 0.3), (True, True, 0.5), (False, False, 0.6)])
def test_playback_stays_in_the_loop_range(loop, reverse, time):
    playback = Playback(0, 1.0, 10.0, 100, playing=True, loop=loop, reverse=reverse)
    playback.set_loop_range(102, 106)
    playback.advance(0.5)
    assert (playback.time, playback.playing) == (pytest.approx(time), loop)


def test_steps_go_round_the_loop_range_and_the_keys():
    playback = Playback(0, 1.0, 10.0, time=0.6, loop_range=(2, 6))
    playback.step(1)
    assert playback.frame == 2
    visited = []
    for direction in (1, 1, 1, -1):
        playback.step_key(np.array([0.2, 0.45, 0.9, 7.0], np.float32), direction)
        visited.append(playback.time)
    assert visited == pytest.approx([0.45, 0.9, 0.2, 0.9])
