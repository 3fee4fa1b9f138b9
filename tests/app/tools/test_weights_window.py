"""The weight maps, the vertex inspector and the engine preview, in the real window."""

import numpy as np

from tests.support.banner import banner
from tests.support.window import Window, needs_display

pytestmark = needs_display


def red_places(window):
    """(n, 2) pixels, clear of the toolbar, the compass and the cards."""
    left, top, right, bottom = map(int, window.rectangle("viewport"))
    picture = np.asarray(window.screenshot()).astype(int)
    red = (picture[..., 0] > 200) & (picture[..., 1] < 80)
    for name, place in window.state["rectangles"].items():
        if name.startswith("card:"):
            red[int(place[1]) : int(place[3]), int(place[0]) : int(place[2])] = False
    return np.argwhere(red[top + 50 : bottom, left : right - 100])[:, ::-1] + (left, top + 50)


def test_from_a_heat_map_to_a_vertex_to_its_bones_and_the_cap(tmp_path):
    with Window(tmp_path, banner(tmp_path), size=(1280, 720)) as window:
        window.key("Right", "Home", "1", "shift+w")
        assert window.state["display"]["mode"] == "weights"
        assert not len(red_places(window))
        window.click("bone:1")
        of_b = red_places(window)
        state = window.click(of_b.mean(axis=0).tolist())
        assert (state["vertex"], state["selection"]) == ([3, 2, 0], ["b"])

        window.move("bone:0")
        window.xdotool("keydown", "ctrl")
        assert window.click("bone:0")["selection"] == ["b", "a"]
        assert len(red_places(window)) > 2 * len(of_b)
        assert window.click("bone:1")["selection"] == ["a"]
        window.xdotool("keyup", "ctrl")

        state = window.key("shift+e")
        assert (state["cap"], state["display"]["mode"]) == (4, "cap-distance")
        assert not len(red_places(window))
        assert window.click("cap:1")["cap"] == 1
        assert len(red_places(window))
        assert window.click("cap:worst")["vertex"] == [3, 3, 0]
        assert window.click("influence:2")["selection"] == ["c"]
        state = window.key("Escape")
        assert (state["vertex"], state["selection"]) == (None, ["c"])
        window.click("skinning:dual-quaternion")
        assert window.click("cap:all")["display"]["mode"] == "cap-distance"
        state = window.click("skinning:file")
        assert (state["cap"], state["display"]["mode"], state["banners"]) == (None, "lit", [])
        assert "Traceback" not in window.output
