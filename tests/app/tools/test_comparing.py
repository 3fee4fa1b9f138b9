import pytest

from tests.support.strider import write_strider
from tests.support.window import Window, needs_display


@needs_display
def test_a_difference_leads_to_its_bone_and_time(tmp_path):
    shown = write_strider(tmp_path)
    (tmp_path / "old.bvh").write_text(shown.read_text().replace("\n10 2 0", "\n10 2.5 0"))
    with Window(tmp_path, shown) as window:
        window.key("space")
        window.choose("menu:Tools", "item:compare")
        window.wait_for(lambda state: state["typing"])
        window.key("ctrl+a")
        window.type(str(tmp_path / "old.bvh"))
        window.click("compare:1")  # the first is the clip's name
        state = window.wait_until_idle()
        assert (state["selected"], state["playback"]["time"]) == ("Hips", pytest.approx(0.5, abs=1e-3))

        window.click("compare:stop")
        window.wait_for(lambda state: "tab:compare" not in state["rectangles"])
        shown.write_text(shown.read_text().replace("\n4 2 0", "\n4 3 0"))
        window.wait_for(lambda state: state["previous"])
        window.choose("menu:Tools", "item:compare_previous")
        window.click("compare:0")
        assert window.wait_until_idle()["playback"]["time"] == pytest.approx(0.2, abs=1e-3)
