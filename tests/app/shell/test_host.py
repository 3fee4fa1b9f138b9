"""What the window owes to desktops other than the one it is tested on."""

import json
import shutil

import pytest

from tests.support.gltf import arm
from tests.support.window import SCREEN, Window, needs_display

pytestmark = needs_display

TITLE_BAR = """
import glfw
from viewer.app.shell import host

def place(window, x, y, set_window_pos=glfw.set_window_pos):
    print([x, y], flush=True)
    set_window_pos(window, x, y)

glfw.get_window_frame_size, glfw.set_window_pos = lambda window: (4, 30, 4, 4), place
host.SIZE, host.SHARE_OF_SCREEN = (2000, 2000), 1
"""

WAYLAND_MONITOR = """
import glfw
glfw.get_platform, glfw.get_monitor_content_scale = lambda: glfw.PLATFORM_WAYLAND, lambda monitor: (2.0, 2.0)
"""

# The X window has no alpha, so the frame is drawn once more into a picture that has.
LEAST_ALPHA = """
from viewer.app.shell.host import Host

def end_frame(self, end_frame=Host.end_frame):
    end_frame(self)
    from imgui_bundle import imgui
    screen = self.ctx.simple_framebuffer(self.pixel_size)
    self._renderer.draw(imgui.get_draw_data(), screen, self.pixel_size)
    print(min(screen.read(components=4)[3::4]), flush=True)

Host.end_frame = end_frame
"""


def test_a_window_as_large_as_the_screen_keeps_its_title_bar_in_sight(tmp_path):
    with Window(tmp_path, size=None, setup=TITLE_BAR) as window:
        assert json.loads(window.output) == [4, 30]
        window.wait_for(lambda state: state["size"] == [SCREEN[0] - 8, SCREEN[1] - 34], "room for the frame")


def test_the_window_fits_a_scaled_wayland_monitor(tmp_path):
    with Window(tmp_path, size=None, setup=WAYLAND_MONITOR) as window:
        window.wait_for(lambda state: state["size"] == [SCREEN[0] / 2, SCREEN[1] / 2], "the monitor's logical size")


def test_no_pixel_lets_the_desktop_through(tmp_path):
    with Window(tmp_path, size=None, setup=LEAST_ALPHA) as window:
        window.wait_until_idle()
        assert set(window.output.split()) == {"255"}


@pytest.mark.skipif(not shutil.which("setxkbmap"), reason="needs setxkbmap")
@pytest.mark.parametrize("layout", [("us", "dvorak"), ("fr",)])
def test_keys_go_by_what_is_printed_on_them(tmp_path, layout):
    with Window(tmp_path, arm().write(tmp_path / "arm.glb")) as window:
        window.key("space")
        window.use_layout(*layout)
        assert window.key("m")["display"]["mesh"] is False
        state = window.key("comma")
        assert (state["last_release"], state["display"]["mesh"]) == (",", False)
