"""The real window, driven as a user would drive it."""

import os
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from tests.support.window import ROOT, Window, needs_display
from viewer.resources.bundled import bundled

SAMPLE = bundled("assets") / "sample.glb"  # idle (3 s), walk (1 s), run and wave, all at 30 frames a second

FAULTS = """
import threading
from imgui_bundle import imgui
from viewer.app.files import opener
from viewer.app.tools.outliner.tool import ScenePanel
from viewer.app.viewport import Viewport

load, upload = opener.read_source, Viewport.upload
opener.read_source = lambda one, **given: threading.Event().wait() if "endless" in one.path.stem else load(one, **given)

def failing_upload(self, document):
    if document.path.stem == "3 huge":
        raise MemoryError("the card is full")
    upload(self, document)

def failing_draw(self, state):
    imgui.begin_child("left open")
    imgui.push_style_color(imgui.Col_.text, 0)
    raise ValueError("100% ##broken")

Viewport.upload, ScenePanel.draw = failing_upload, failing_draw
"""

WATCH_FIRST_MODEL = """
import weakref
from viewer.app.state.state import State

show = State.show

def show_and_watch(self, document):
    if self.document is None:
        weakref.finalize(document.model, print, "freed", flush=True)
    show(self, document)

State.show = show_and_watch
"""
ZENITY = "from viewer.app.files import chooser; chooser._LINUX_DIALOG_PROGRAMS = ['zenity']"
BRIEF_NOTICES = "from viewer.app.shell import application; application.NOTICE_LIFETIME = 0.1"


def copies(folder, *names):
    folder.mkdir(exist_ok=True)
    return [shutil.copy(SAMPLE, folder / name) for name in names]


def view_of(window):
    """The upper part of the viewport, which banners do not reach."""
    left, top, right, bottom = window.rectangle("viewport")
    return np.asarray(window.screenshot().crop((left, top, right, (top + 2 * bottom) // 3)))


@needs_display
def test_open_pause_scrub_step_change_clip_pick_a_bone_and_quit(tmp_path):
    with Window(tmp_path, SAMPLE) as window:
        state = window.wait_for(lambda state: state["playback"]["time"] > 0, "the clip to play")
        assert (state["clip"], state["playback"]["playing"], state["banners"]) == ("idle", True, [])
        assert window.title.startswith("sample.glb")

        with window.holding(window.point("timeline:ruler", 0.1)):
            held = window.move(window.point("timeline:ruler", 2 / 3))["playback"]
            assert (held["frame"], held["playing"]) == (60, True)
        window.wait_for(lambda state: state["playback"]["frame"] != 60, "playback to go on")

        assert window.key("space")["playback"]["playing"] is False

        dragged = window.drag("timeline:playhead", window.point("timeline:ruler", 0.5))["playback"]
        assert (dragged["frame"], dragged["time"], dragged["playing"]) == (45, 1.5, False)

        assert window.key("Right", "Right", "Right", "Left")["playback"]["frame"] == 47
        assert window.key("End")["playback"]["frame"] == 90
        assert window.key("shift+Left")["playback"]["frame"] == 0

        idle_picture = view_of(window)
        state = window.key("Down")
        assert (state["clip"], state["playback"]["last_frame"]) == ("walk", 30)
        assert window.click("clip:2")["clip"] == "run"
        assert (view_of(window) != idle_picture).any(axis=2).mean() > 0.01

        assert window.click(window.wait_until_idle()["joints"]["ear_tip_L"])["selected"] == "ear_tip_L"
        assert window.key("Escape")["selected"] is None
        window.click("tab:scene")
        state = window.click("bone:2")
        assert (state["selected"], state["display"]["tab"]) == ("spine", "inspect")

        asleep = window.wait_until_asleep()
        later = window.wait_for(lambda state: state["sleeps"] >= asleep["sleeps"] + 2, "two whole sleeps")
        assert later["frames"] == asleep["frames"]

        assert window.quit() == 0
        assert window.output == ""


@needs_display
def test_a_bad_file_leaves_the_previous_model(tmp_path):
    good, cut, _ = copies(tmp_path, "1 good.glb", "2 cut.glb", "3 ## 100%s.glb")
    cut.write_bytes(SAMPLE.read_bytes()[:5000])
    with Window(tmp_path, good) as window:
        window.wait_for(lambda state: len(state["playlist"]) == 3, "the neighbouring files")
        window.key("space")
        picture = view_of(window)

        window.key("bracketright")
        state = window.wait_for(lambda state: state["banners"], "a banner")
        assert (state["file"], state["banners"][0]["severity"]) == ("1 good.glb", "error")
        assert "2 cut.glb" in state["banners"][0]["text"]
        assert np.array_equal(view_of(window), picture)
        assert window.click("banner:0:close")["banners"] == []

        window.key("bracketright")
        window.wait_for(lambda state: state["file"] == "3 ## 100%s.glb", "the file after the bad one")
        assert window.title.startswith("3 ## 100%s.glb")
        assert window.quit() == 0
        assert "Traceback" not in window.output


@needs_display
def test_the_window_outlives_a_stuck_load_a_failed_upload_and_a_broken_panel(tmp_path):
    copies(tmp_path, "1 good.glb", "2 endless.glb", "3 huge.glb")
    with Window(tmp_path, tmp_path / "1 good.glb", setup=FAULTS) as window:
        window.wait_for(lambda state: len(state["playlist"]) == 3, "the neighbouring files")
        assert window.key("space", "bracketright")["loading"] == "2 endless.glb"
        assert window.key("Home", "Right")["playback"]["frame"] == 1
        assert window.click("progress:cancel")["loading"] is None

        window.key("bracketright")
        state = window.wait_for(lambda state: state["banners"], "a banner")
        assert "the card is full" in state["banners"][0]["text"]
        assert state["file"] == "1 good.glb"

        assert window.click("tab:scene")["banners"][1]["text"].endswith("ValueError: 100% ##broken")
        assert window.key("Right")["playback"]["frame"] == 2
        assert window.quit() == 0
        assert window.output.count("Traceback") == 1


@needs_display
def test_opening_by_path_field_and_by_drop_after_a_failed_start(tmp_path):
    (typed,) = copies(tmp_path / "my models", "b g.glb")
    copies(tmp_path / "dröpped", "é1.glb", "é2.glb")
    with Window(tmp_path, tmp_path / "missing.glb") as window:
        assert "missing.glb" in window.state["banners"][0]["text"]
        window.click("command:open")
        window.type(f'"{typed}"')
        state = window.wait_for(lambda state: state["file"], "the typed file")
        assert (state["file"], state["banners"]) == ("b g.glb", [])
        assert state["display"]["bones"], "a typed letter was taken for a command"

        window.drop("dröpped")
        window.click("offer:open")  # their clips fit the open character, so it asks
        window.wait_for(lambda state: "tile:é1.glb" in state["rectangles"] and state["typing"], "the grid")
        window.key("Return")
        state = window.wait_for(lambda state: state["file"] == "é1.glb", "the dropped folder")
        assert state["playlist"] == ["é1.glb", "é2.glb"]


@needs_display
def test_a_file_from_the_system_dialog_replaces_the_model_and_frees_it(tmp_path, monkeypatch):
    (chosen,) = copies(tmp_path / "my models", "初音.glb")
    dialog = tmp_path / "zenity"
    dialog.write_text(f"#!/bin/sh\necho '{chosen}'\n", encoding="utf-8")
    dialog.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    with Window(tmp_path, SAMPLE, setup=WATCH_FIRST_MODEL + ZENITY) as window:
        window.key("space", "ctrl+o")
        window.wait_for(lambda state: state["file"] == "初音.glb", "the chosen file")
        window.wait_for(lambda state: window.output == "freed\n", "the first model to be freed")


@needs_display
def test_menus_splitters_and_screenshots_at_double_scale(tmp_path):
    with Window(tmp_path, SAMPLE, size=(960, 600), scale=2) as window:
        assert window.key("space", "Home")["scale"] == 2
        window.click("menu:View")
        assert window.click("item:grid")["display"]["grid"] is False
        window.click("menu:View")
        assert "item:grid" not in window.key("Escape")["rectangles"]

        assert window.drag("splitter:left", (330, 200))["rectangles"]["skeleton"][2] == 330
        assert "key_sheet" in window.key("h")["rectangles"]
        assert "key_sheet" not in window.key("Escape")["rectangles"]
        state = window.key("Tab")
        assert (state["rectangles"]["viewport"][::2], state["typing"]) == ([0, 960], False)

        shown = window.screenshot()
        window.key("F12")
        window.wait_for(lambda state: state["banners"], "word of the screenshot")
        with Image.open(tmp_path / "sample-idle-000.png") as saved:
            assert saved.size == (1920, 1200)
            assert np.array_equal(np.asarray(saved), np.asarray(shown))


@needs_display
def test_text_typed_ahead_of_the_frames_is_kept_in_order_and_a_notice_goes_by_itself(tmp_path):
    with Window(tmp_path, SAMPLE, setup=BRIEF_NOTICES) as window:
        window.key("space", "ctrl+e")
        window.wait_for(lambda state: state["typing"])
        name = "Az 09-" * 10
        window.process.send_signal(signal.SIGSTOP)
        window.xdotool("key", "x", "y", "ctrl+a", "q", "BackSpace")
        window.xdotool("type", "--delay", 2, name)
        window.xdotool("key", "Left", "z", "End", "x", "Return")
        window.process.send_signal(signal.SIGCONT)
        window.wait_for(lambda _: (tmp_path / f"{name[:-1]}z-x.glb").exists(), "the export")
        window.wait_for(lambda state: state["asleep"] and not state["banners"], "its notice to go")


@needs_display
def test_quitting_without_ever_showing_a_model_is_a_failure(tmp_path):
    (tmp_path / "empty.glb").touch()
    with Window(tmp_path, tmp_path / "empty.glb") as window:
        assert window.quit() == 1
        (line,) = window.output.splitlines()
        assert "empty.glb" in line


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere there is always a display")
@pytest.mark.parametrize("display", [{}, {"DISPLAY": "not a display"}])
def test_no_display_is_one_error(display):
    environment = {key: value for key, value in os.environ.items() if not key.endswith("DISPLAY")}
    script = "from viewer import app\ntry: app.run([])\nexcept app.NoDisplayError as error: print('no:', error)"
    result = subprocess.run(
        [sys.executable, "-c", script], env=environment | display, cwd=ROOT, capture_output=True, text=True
    )
    assert (result.stdout[:3], result.stdout.count("\n"), result.returncode) == ("no:", 1, 0)
