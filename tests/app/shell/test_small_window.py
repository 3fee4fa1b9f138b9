"""The workbench can be found, and nothing is out of reach, in the smallest window."""

import pytest

from tests.support.window import ROOT, Window, needs_display
from viewer.app.shell.commands import MENUS

pytestmark = needs_display
SIZE = (960, 600)


@pytest.fixture(scope="module")
def window(tmp_path_factory):
    with Window(tmp_path_factory.mktemp("small"), ROOT / "assets" / "sample.glb", size=SIZE) as window:
        window.key("space")
        yield window


def test_every_key_can_be_scrolled_to(window):
    window.key("h")
    left, top, right, bottom = window.wait_until_idle()["rectangles"]["key_sheet"]
    assert min(left, top, SIZE[0] - right, SIZE[1] - bottom) >= 0
    window.move("key_sheet")
    window.xdotool("click", "--repeat", 10, "--delay", 1, 5)
    ends = [f"key_sheet:end:{title}" for title in (*MENUS, "Mouse")]
    window.wait_for(lambda state: all(state["rectangles"][end][3] <= bottom for end in ends), "the last rows")
    window.key("Escape")


def test_a_selected_bone_offers_its_weights_curves_and_trail(window):
    window.click(window.wait_until_idle()["joints"]["head"][:2])
    assert window.choose("inspect:bone_weights")["display"]["mode"] == "weights"
    assert window.choose("inspect:bone_weights")["display"]["mode"] == "lit"
    assert window.choose("inspect:trails")["motion"]["trails"]
    assert "curves:plot" in window.choose("inspect:curves")["rectangles"]
