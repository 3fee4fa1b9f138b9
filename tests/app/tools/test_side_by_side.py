"""Side by side, and the clip grid: the real viewport, on a context without a window."""

import threading
import time
from dataclasses import replace

import numpy as np
import pytest

from tests.app.driver import document_of
from tests.support.window import ROOT, Window, needs_display
from viewer import load
from viewer.app.shell.commands import issue
from viewer.app.tools.clip_grid.tool import GridState
from viewer.app.tools.compare.state import Comparison
from viewer.gpu.device.target import RenderTarget
from viewer.model import ModelBuilder, Track

SAMPLE = ROOT / "assets" / "sample.glb"


def rising(**clips):
    """Two bones. Each clip is a duration, or a function that gives one when its keys are asked for."""
    builder = ModelBuilder("rising")
    builder.add_node("hips")
    builder.add_node("head", 0, translation=(0, 1, 0))
    builder.add_skin("skin", range(2))

    def tracks(seconds):
        return [Track(0, "translation", [0, seconds], [(0, 0, 0), (0, 0.2, 0)])]

    for name, length in clips.items():
        if callable(length):
            builder.add_clip(name, lambda length=length: tracks(length()), duration=1, fps=30, moved_nodes=[0])
        else:
            builder.add_clip(name, tracks(length))
    return builder.build()


def settle(panels):
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        panels.state.redraw = panels.state.working = False
        panels.draw(1)
        if not (panels.state.redraw or panels.state.working):
            return
        time.sleep(0.002)
    raise AssertionError("it never came to rest")


def pixels(canvas):
    return np.frombuffer(canvas.texture.read(), np.uint8).astype(int)


def test_the_right_clip_keeps_in_step_by_phase_or_by_time(panels, viewport):
    panels.show(rising(walk=2, run=1, idle=4))
    panels.state.choose_clip(0)
    panels.state.playback.seek(1.5)
    panels.move("clip:1")
    panels.click("clips:compare:1")

    def right():
        instance = viewport.side_by_side.shown.scene.objects[0].instance
        return instance.clip.name, instance.time

    assert right() == ("run", 0.75)
    panels.click("compare:timing:time")
    assert right() == ("run", 1)
    panels.click("compare:right")
    panels.click("right:2")
    assert right() == ("idle", 1.5)
    panels.click("compare:swap")
    assert (panels.state.playback.clip, right()[0]) == (2, "walk")


def test_a_file_in_other_axes_and_units_gives_the_same_picture(panels, viewport, tmp_path):
    def rig(name, unit, axes):
        def offset(*numbers):
            return "OFFSET " + " ".join(str(value * unit) for value in axes(*numbers))

        (path := tmp_path / name).write_text(
            f"HIERARCHY\nROOT Hips\n{{\n{offset(0, 1, 0)}\nCHANNELS 1 Xrotation\nJOINT Arm\n{{\n{offset(0.5, 1, 0.2)}\n"
            f"CHANNELS 1 Xrotation\nEnd Site\n{{\n{offset(0, 0.2, 0.6)}\n}}\n}}\n}}\n"
            "MOTION\nFrames: 2\nFrame Time: 1\n0 0\n30 20\n"
        )
        return load(path)

    ours, theirs = rig("m.bvh", 1, lambda x, y, z: (x, y, z)), rig("half.bvh", 2, lambda x, y, z: (x, -z, y))
    panels.show(replace(ours, space=replace(ours.space, up="+y", front="+z", metres_per_unit=1.0)))
    other = document_of(replace(theirs, space=replace(theirs.space, up="+z", front="-y", metres_per_unit=0.5)))
    panels.state.put(Comparison(other=other, side_by_side=True))
    panels.state.display.grid = False
    panels.state.playback.seek(0.5)
    settle(panels)
    left, right = pixels(viewport.canvas), pixels(viewport.panes._canvases["right"])
    assert (left.reshape(-1, 4)[:, 2] > 120).sum() > 300
    assert (abs(left - right) > 30).sum() < 100


def test_the_grid_draws_one_page_rests_and_gives_back_its_targets(panels, viewport, monkeypatch):
    panels.show(rising(**{f"clip{number}": 1 + number for number in range(30)}))
    targets, allocate = set(), RenderTarget._allocate
    monkeypatch.setattr(RenderTarget, "_allocate", lambda self: (targets.add(self), allocate(self)))
    panels.click("clips:grid")
    panels.state.of(GridState).seconds = 2.5
    settle(panels)
    first = sorted(map(int, panels.shown("grid:clip:")))
    assert 1 < len(first) < 30
    assert [viewport.clip_grid.tiles[n].shown.scene.objects[0].instance.time for n in range(3)] == [0.5, 0.5, 2.5]
    panels.click("grid:next")
    settle(panels)
    canvases = viewport.panes._canvases
    assert sorted(canvases) == [len(first) + number for number in first]
    painted = [canvas.paint_count for canvas in canvases.values()]
    panels.draw()
    assert [canvas.paint_count for canvas in canvases.values()] == painted
    panels.click(f"grid:clip:{len(first) + 1}")
    assert panels.state.playback.clip == len(first) + 1
    assert panels.shown("grid:") == []
    assert {target.size for target in targets - {viewport.canvas._fine, viewport.canvas._quick}} == {(0, 0)}


def test_the_grid_reads_late_clips_off_the_ui_thread(panels, viewport):
    threads = []
    panels.show(rising(walk=1, added=lambda: threads.append(threading.current_thread()) or 1))
    assert threads == []
    issue(panels.state, "clip_grid")
    settle(panels)
    assert threads[0] is not threading.main_thread()
    assert sorted(viewport.clip_grid.tiles) == [0, 1]


@needs_display
def test_a_clip_is_chosen_in_the_grid_and_compared_with_the_mouse_alone(tmp_path):
    with Window(tmp_path, SAMPLE) as window:
        window.click("clips:grid")
        window.click("grid:play")
        window.wait_until_idle()
        assert window.click("grid:clip:1")["playback"]["clip"] == 1
        window.move("clip:0")
        window.click("clips:compare:0")
        yaw = window.wait_until_idle()["orbit"]["yaw"]
        x, y = window.point("compare:right side")
        window.drag((x, y), (x - 50, y))
        assert window.wait_until_idle()["orbit"]["yaw"] == pytest.approx(yaw + 20)
        window.choose("compare:left", "left:0")
        window.move("compare:stop")
        window.wait_until_idle()
        picture, (left, top, right, bottom) = window.screenshot(), window.rectangle("compare:right side")
        start = window.rectangle("viewport")[0]
        sides = [np.array(picture.crop((x, top + 110, x + right - left, bottom - 80)), int) for x in (start, left)]
        assert sides[0].std() > 10
        assert abs(sides[0] - sides[1]).mean() < 0.5  # one clip, one frame, one camera
        window.click("compare:stop")
        assert "compare:right" not in window.wait_until_idle()["rectangles"]
        assert window.state["banners"] == []


def test_sides_that_are_refined_over_many_frames_do_not_spoil_each_other(panels, viewport, monkeypatch):
    monkeypatch.setattr("viewer.app.viewport.canvas._SLICE_SECONDS", 0)
    panels.show(load(SAMPLE))
    panels.state.put(Comparison(side_by_side=True))
    settle(panels)
    assert (abs(pixels(viewport.canvas) - pixels(viewport.panes._canvases["right"])) > 8).sum() < 20
