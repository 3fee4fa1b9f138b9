"""Drives the real window on an X display of the tests' own, with real keys and a real pointer.

    with Window(folder, model, size=(1280, 720)) as window:
        window.key("space")
        window.click("tab:scene")  # a name given to `widgets.mark`, or a point
        assert window.state["display"]["tab"] == "scene"
        window.screenshot(folder / "scene.png")

Each action returns once the window has dealt with it. Positions and sizes are logical pixels.
`state` is the dictionary that `window_launcher.snapshot` makes.
"""

import atexit
import ctypes
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from PIL import ImageGrab

ROOT = Path(__file__).parents[2]
PATIENCE = 90  # seconds; only a failing test waits this long
SCREEN = (1600, 1000)

needs_display = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="Xvfb and xdotool are not installed"
)


def _stop(process):
    process.terminate()
    try:
        process.wait(10)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


@contextmanager
def x_display(scale=1):
    """The name of a new display, whose desktop asks for `scale` real pixels to a logical one."""
    screen = f"{round(SCREEN[0] * scale)}x{round(SCREEN[1] * scale)}x24"
    # -r: no key repeat, which would otherwise fire when a busy machine is slow to release a key.
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", screen, "-nolisten", "tcp", "-noreset", "-r"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            number = server.stdout.readline().strip()
            assert number, "Xvfb did not start"
            _set_resources(f":{number}", f"Xft.dpi: {round(96 * scale)}\n")
            yield f":{number}"
        finally:
            _stop(server)


class _Displays:
    """The displays that a process's tests share. A window has one to itself while it is open."""

    def __init__(self):
        self._servers, self._free = ExitStack(), defaultdict(list)
        atexit.register(self._servers.close)

    def take(self, scale):
        return self._free[scale].pop() if self._free[scale] else self._servers.enter_context(x_display(scale))

    def give_back(self, scale, display):
        self._free[scale].append(display)


_displays = _Displays()


def _set_resources(display, text):
    """What `xrdb` does, without needing it installed."""
    x11 = ctypes.CDLL("libX11.so.6")
    x11.XOpenDisplay.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(x11.XOpenDisplay(display.encode()))
    assert connection, f"cannot connect to {display}"
    root, resource_manager, string = (ctypes.c_ulong(n) for n in (x11.XDefaultRootWindow(connection), 23, 31))
    x11.XChangeProperty(connection, root, resource_manager, string, 8, 0, text.encode(), len(text))
    x11.XCloseDisplay(connection)


class Window:
    """`folder` is its working directory. `setup` is Python source that its process runs first.

    `config` is the folder of its settings, by default a new one. A `size` of None leaves it as it opens.
    """

    def __init__(self, folder, *models, size=(1100, 680), scale=1, setup="", config=None, wait_for_load=True):
        self.folder = Path(folder)
        self._report, self._log = self.folder / ".window.json", self.folder / ".window.log"
        if size is not None:  # or the first camera would depend on whether the resize or the model came first
            setup = f"from viewer.app.shell import host; host.SIZE = {size}\n{setup}"
        self._arguments = [str(self._report), setup, *(str(Path(model).absolute()) for model in models)]
        self._size, self._scale, self._wait_for_load = size, scale, wait_for_load
        self._config, self._display_changed = config, False

    def __enter__(self):
        with ExitStack() as stack:
            self.display = _displays.take(self._scale)
            self._environment = {**os.environ, "DISPLAY": self.display, "PYTHONPATH": str(ROOT)}
            self._environment.pop("WAYLAND_DISPLAY", None)
            self._environment["XDG_SESSION_TYPE"] = "x11"
            config = self._config or stack.enter_context(tempfile.TemporaryDirectory())
            self._environment["RIGSCOPE_CONFIG_DIR"] = str(config)
            self._report.unlink(missing_ok=True)
            log = stack.enter_context(self._log.open("w"))
            command = [sys.executable, "-m", "tests.support.window_launcher", *self._arguments]
            self.process = subprocess.Popen(command, cwd=self.folder, env=self._environment, stdout=log, stderr=log)
            stack.callback(_stop, self.process)
            self.wait_for(lambda state: True, "a first frame")
            self._id = self.xdotool("search", "--onlyvisible", "--name", "rigscope").split()[0]
            self.xdotool("windowmove", self._id, 0, 0, "windowfocus", "--sync", self._id)
            if self._size is not None:
                self.resize(self._size)
            if self._wait_for_load:
                self.wait_for(lambda state: state["loading"] is None, "the end of loading")
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, failure, *_):
        self._cleanup.close()
        if failure is None and not self._display_changed:  # after a failure, a key may still be down
            self.xdotool("mousemove", *(round(side * self._scale / 2) for side in SCREEN))
            _displays.give_back(self._scale, self.display)

    @property
    def state(self):
        """As of the latest frame."""
        return json.loads(self._report.read_text())

    @property
    def output(self):
        return self._log.read_text()

    @property
    def title(self):
        return self.xdotool("getwindowname", self._id).strip()

    @property
    def clipboard(self):
        """What another program would paste."""
        return self._x_client("paste").decode()

    def wait_for(self, condition, what="a condition"):
        """Returns the first state that `condition` accepts."""
        deadline, state = time.monotonic() + PATIENCE, {}
        while time.monotonic() < deadline and self.process.poll() is None:
            if self._report.exists() and condition(state := self.state):
                return state
            time.sleep(0.008)
        state = {key: value for key, value in state.items() if key not in ("rectangles", "joints")}
        raise AssertionError(f"waited in vain for {what}\n{state}\n{self.output}")

    def wait_until_idle(self):
        """A tooltip may still be to come, and a notice to go."""
        return self.wait_for(lambda state: state["idle"], "the window to come to rest")

    def wait_until_asleep(self):
        return self.wait_for(lambda state: state["asleep"], "the window's last frame")

    def xdotool(self, *arguments):
        command = ["xdotool", *map(str, arguments)]
        return subprocess.check_output(command, env=self._environment, text=True, timeout=PATIENCE)

    def use_layout(self, *names):
        """A keyboard layout, and perhaps its variant, as `setxkbmap` names them."""
        self._display_changed = True
        subprocess.run(["setxkbmap", *names], env=self._environment, check=True, timeout=PATIENCE)

    def resize(self, size):
        self.xdotool("windowsize", self._id, *(round(side * self._scale) for side in size))
        self.wait_for(lambda state: [round(side) for side in state["size"]] == list(size), f"a size of {size}")

    def rectangle(self, name):
        return self.wait_for(lambda state: name in state["rectangles"], f"{name!r} to show")["rectangles"][name]

    def point(self, name, across=0.5, down=0.5):
        left, top, right, bottom = self.rectangle(name)
        return left + (right - left) * across, top + (bottom - top) * down

    def move(self, target):
        x, y = (round(value * self._scale) for value in (self.point(target) if isinstance(target, str) else target))
        self.xdotool("mousemove", x, y)
        wanted = [x // self._scale, y // self._scale]
        return self.wait_for(lambda state: state["pointer"] == wanted, f"the pointer to reach {wanted}")

    def key(self, *chords):
        """Chords as xdotool names them: "space", "Right", "ctrl+o"."""
        return self._released(len(chords), "key", "--delay", 4, *chords)

    def type(self, text):
        """Into the field that has the keyboard, and then Enter."""
        self.wait_for(lambda state: state["typing"], "a field to take the keyboard")
        self.xdotool("type", "--delay", 2, "--", text)
        self.xdotool("key", "Return")
        return self.wait_for(lambda state: state["last_release"] == "Enter" and not state["typing"], "Enter")

    def click(self, target, button=1):
        self.move(target)
        return self._released(1, "mousedown", button, "mouseup", button)  # "click" sleeps for 0.1 s

    @contextmanager
    def holding(self, target, button=1):
        """Keeps a button down from `target` on, while the block moves the pointer."""
        self.move(target)
        self.xdotool("mousedown", button)
        yield
        self._released(1, "mouseup", button)

    def drag(self, start, end, button=1):
        with self.holding(start, button):
            self.move(end)
        return self.state

    def drop(self, *paths):
        """Drags files onto the window from another program."""
        self._x_client("drop", self._id, *(self.folder / path for path in paths))

    def choose(self, *names):
        """Clicks through a menu, one marked row after another."""
        for name in names:
            self.rectangle(name)
            self.wait_until_idle()  # a menu takes a frame to find its size and place
            self.click(name)
        return self.state

    def quit(self):
        """Returns the exit status."""
        self.xdotool("key", "ctrl+q")
        return self.process.wait(PATIENCE)

    def screenshot(self, path=None):
        """What the display shows of the window, as a Pillow image."""
        state = self.state if self.state["playback"]["playing"] or self.state["loading"] else self.wait_until_asleep()
        corner = [round(side * self._scale) for side in state["size"]]
        picture = ImageGrab.grab((0, 0, *corner), xdisplay=self.display)
        if path is not None:
            picture.save(path)
        return picture

    def _x_client(self, *arguments):
        command = [sys.executable, "-I", Path(__file__).with_name("x_client.py"), *arguments]
        return subprocess.check_output(command, env=self._environment, timeout=PATIENCE)

    def _released(self, count, *arguments):
        """Sends input, and waits for its releases and for one frame more, in which all panels agree."""
        wanted = self.state["releases"] + count
        self.xdotool(*arguments)
        frames = self.wait_for(lambda state: state["releases"] >= wanted, f"xdotool {arguments}")["frames"]
        return self.wait_for(lambda state: state["frames"] > frames or state["idle"], "one more frame")
