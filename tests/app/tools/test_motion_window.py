"""Motion in space, in the real window."""

import numpy as np
import pytest

from tests.support.strider import write_strider
from tests.support.window import Window, needs_display
from viewer.analysis.motion import root_motion
from viewer.app.tools.motion.tool import speed_note
from viewer.gpu.overlays.shapes import rgb
from viewer.gpu.overlays.trails import FUTURE, ROOT
from viewer.loading import load


def middle(window):
    """Of the viewport."""
    return np.asarray(window.screenshot().convert("RGB"))[80:-150, 284:-304].astype(int)


def count(picture, colour):
    return (np.abs(picture - np.array(rgb(colour)) * 255).max(axis=2) < 6).sum()


def test_the_speed_is_written_out(tmp_path):
    model = load(write_strider(tmp_path))
    assert speed_note(model, root_motion(model, 0), 0.5) == "Hips · 20.00 units/s · 20.00 units in 1.00 s"


@needs_display
def test_following_trails_root_path_onion_skins_and_playing_in_place(tmp_path):
    with Window(tmp_path, write_strider(tmp_path)) as window:
        window.key("space", "Home")
        start = window.wait_until_idle()
        assert start["display"]["follow"]
        window.key("Right", "Right", "Right")
        later = window.wait_until_idle()
        assert later["orbit"]["target"][0] - start["orbit"]["target"][0] == pytest.approx(6, abs=1e-3)
        assert later["joints"]["Hips"] == pytest.approx(start["joints"]["Hips"], abs=0.5)

        assert "motion:hint" in window.key("t")["rectangles"]
        before = middle(window)
        assert window.click(later["joints"]["Hips"])["selected"] == "Hips"
        assert count(middle(window), FUTURE) > count(before, FUTURE) + 50

        window.key("t", "shift+t")
        window.wait_for(lambda state: "motion:speed" in state["rectangles"], "the speed")
        before = middle(window)
        assert count(before, FUTURE) < 50 < count(before, ROOT)

        window.key("o")
        assert (middle(window) != before).any(axis=2).sum() > 200
        assert window.key("shift+o")["motion"]["onion_count"] == 3

        window.key("c", "i")
        held = window.wait_until_idle()
        window.key("Right")
        later = window.wait_until_idle()
        assert not later["display"]["follow"]
        assert later["playback"]["frame"] == held["playback"]["frame"] + 1
        assert later["joints"]["Hips"] == pytest.approx(held["joints"]["Hips"], abs=0.5)
