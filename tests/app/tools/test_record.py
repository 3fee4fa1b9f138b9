"""Record, and the background jobs that it runs as."""

import sys
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence

import viewer
from tests.app.driver import Panels
from tests.app.files.test_files import says
from tests.app.tools.test_exporting import shown
from tests.support.gltf import arm
from tests.support.window import Window, needs_display
from viewer.app.shell.commands import issue
from viewer.app.shell.jobs import Jobs
from viewer.app.state.banner import Banner
from viewer.app.state.state import State
from viewer.app.tools.compare.state import compare_clip
from viewer.app.tools.record import tool
from viewer.app.ui import widgets
from viewer.filming.recording import Recording
from viewer.resources import marks
from viewer.resources.films import FilmError
from viewer.scene.description import SceneDescription, Source

SAMPLE = Path(__file__).parents[3] / "assets" / "sample.glb"


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@needs_display
def test_the_loop_range_is_recorded_and_a_cancelled_film_leaves_nothing(tmp_path):
    (out := tmp_path / "out").mkdir()
    with Window(tmp_path, SAMPLE, size=(1100, 600)) as window:
        window.key("space", "Home", "Right", "Right", "shift+comma", "Right", "Right", "Right", "shift+period")
        window.choose("menu:Playback")
        assert window.rectangle("item:record")[3] < 600
        window.choose("item:record", "record:gif")
        window.type("out/range")
        window.wait_for(says("Recorded"))
        with Image.open(out / "range.gif") as film:
            frames = np.array([np.asarray(one.convert("RGB")) for one in ImageSequence.Iterator(film)])
        assert (len(frames), marks.is_marked(out / "range.gif")) == (4, True)
        assert frames[:, -40:, :80].max() > 200  # the stamp's text, on a dark backdrop
        assert all((one != following)[-40:, :120].any() for one, following in pairwise(frames))

        window.key("shift+l")
        window.choose("command:record", "record:webp")
        window.type("out/new")
        until(lambda: len(list(out.iterdir())) == 2)  # its draft
        window.click("job:0:cancel")
        until(lambda: sorted(path.name for path in out.iterdir()) == ["range.gif"])


@pytest.mark.parametrize(
    ("split", "ends"),
    [
        (lambda state: None, []),
        (lambda state: compare_clip(state, 0), ["the left side."]),
        (lambda state: issue(state, "clip_grid"), ["the chosen clip, bend."]),
    ],
)
def test_the_sheet_says_what_it_records_of_several_panes(tmp_path, monkeypatch, split, ends):
    said = set()
    monkeypatch.setattr(widgets, "wrapped", lambda text, *_, **__: said.add(text))
    with Panels() as panels:
        panels.show(viewer.load(arm().write(tmp_path / "arm.glb")))
        split(panels.state)
        issue(panels.state, "record")
        panels.draw()
        assert panels.shown("record:")
    assert [text.partition("shows only ")[2] for text in said if "not recorded" in text] == ends


def test_mp4_without_its_extra_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "imageio_ffmpeg", None)
    state = shown(viewer.load(arm().write(tmp_path / "arm.glb")))
    tool.ask(state, "MP4")
    assert "rigscope[mp4]" in state.banners[0].text
    assert not state.window_requests


def test_a_file_of_the_scene_is_never_replaced(tmp_path):
    model = arm().write(tmp_path / "arm.glb")
    (link := tmp_path / "arm.gif").hardlink_to(model)
    with pytest.raises(FilmError, match="is read from that file"):
        Recording(SceneDescription().added(Source(model)), {}, link, (32, 32)).write(print)
    state = shown(viewer.load(model), link)
    tool.start(state, link)
    assert "is read from that file" in state.banners[0].text
    assert not state.of(Jobs).running


@pytest.mark.parametrize(("work", "cause"), [(sys.exit, "died"), (len, "TypeError")])
def test_a_job_that_fails_says_why(work, cause):
    state, jobs = State(), Jobs()
    jobs.start(work, label="Working", done=Banner("info", "Done"), failed="Not done")
    until(lambda: jobs.collect(state) or not jobs.running)
    assert cause in state.banners[0].text
