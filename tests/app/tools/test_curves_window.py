import numpy as np

from tests.support.gltf import arm
from tests.support.window import Window, needs_display

pytestmark = needs_display


def test_curves_keys_zoom_and_loop_range(tmp_path):
    with Window(tmp_path, arm().write(tmp_path / "arm.glb")) as window:
        window.key("Right", "Home", "k")
        window.click(window.wait_until_idle()["joints"]["elbow"])
        window.rectangle("curves:Z")
        # The elbow turns evenly about Z: the blue line passes through the middle, and the others lie at the foot.
        x, y = map(round, window.point("curves:plot"))
        red, _, blue = np.array(window.screenshot())[y - 4 : y + 5, x, :3].max(axis=0).tolist()
        assert blue > 200 > 120 > red

        assert window.key("period")["playback"]["frame"] == 30
        assert window.key("comma")["playback"]["frame"] == 0
        assert window.key("Right", "Right", "shift+comma", "Right", "shift+period")["playback"]["loop_range"] == [2, 3]
        state = window.drag(window.point("curves:plot", 0.2), window.point("curves:plot", 0.6), button=3)
        assert state["playback"]["loop_range"] == [6, 18]
        assert window.key("shift+l")["playback"]["loop_range"] is None

        window.move("curves:plot")
        window.xdotool("click", 4)
        start, _ = window.wait_for(lambda state: state["playback"]["zoom"])["playback"]["zoom"]
        state = window.drag(window.point("curves:plot", 0.5), window.point("curves:plot", 0.45), button=2)
        assert state["playback"]["zoom"][0] > start + 0.03
        assert window.key("shift+k")["playback"]["zoom"] is None

        x, y = window.point("splitter:curves")
        window.drag((x, y), (x, y - 40))
        assert window.point("splitter:curves")[1] < y - 35
        assert "Traceback" not in window.output
