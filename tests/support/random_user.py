"""Runs the real window under seeded random input, and fails if anything raises. `random_run.run` starts it."""

import random
import sys
import threading
import time
from collections import Counter
from pathlib import Path

import glfw  # before imgui_bundle, as in the product
from imgui_bundle import imgui

import viewer.app
from tests.support.random_run import kept_inside, refuse_writes_outside
from viewer.app.files import chooser
from viewer.app.shell import application, guard
from viewer.app.shell.application import Application
from viewer.app.shell.commands import MENUS, by_chord
from viewer.app.shell.host import Host
from viewer.app.shell.input_feed import _Button, _Character, _Key, _Move, _Scroll
from viewer.app.ui import widgets

RASTERIZER_DISCARD = 0x8C89
SIZES = [(960, 600), (960, 600), (1100, 680), (1000, 900), (640, 400), (300, 600), (960, 130), (40, 40), (1, 1)]
TEXTS = [
    "",
    "0",
    "-1",
    "7",
    "1e30",
    "-1e39",
    "nan",
    "inf",
    "99999999999",
    "e",
    "%s##%n",
    "é骨",
    "..",
    "/",
    "~",
    "x" * 300,
]


class RandomUser:
    """Each gesture is a generator, which yields whenever the window should deal with what it has sent."""

    def __init__(self, app, seed, folder):
        self.app, self.random, self.feed = app, random.Random(seed), app.host.input
        self.files = [*sorted((folder / "models").iterdir()), folder / "models", folder / "absent.glb"]
        self.done = Counter()
        self.minimised = False

    def play(self, steps):
        gestures = {self.click: 36, self.drag: 14, self.key: 26, self.menu: 14, self.scroll: 5, self.drop: 3}
        gestures |= {self.resize: 2, self.minimise: 1}
        for _ in range(steps):
            while self.app.state.awaited and self.random.random() < 0.98:
                time.sleep(0.005)
                yield
            gesture = self.random.choices([*gestures], [*gestures.values()])[0]
            if imgui.get_io().want_text_input and self.random.random() < 0.8:
                gesture = self.type
            self.done[gesture.__name__] += 1
            yield from gesture()

    def _move(self, name=None):
        """Rows of a list would crowd out the buttons, so a kind of thing is chosen first."""
        size, marked = imgui.get_io().display_size, widgets.rectangles
        if name is None and marked and self.random.random() < 0.85:
            kind = self.random.choice(sorted({name.partition(":")[0] for name in marked}))
            name = self.random.choice([name for name in marked if name.partition(":")[0] == kind])
        left, top, right, bottom = marked.get(name, (-20, -20, size.x + 20, size.y + 20))
        self.feed._events.append(_Move((self.random.uniform(left, right), self.random.uniform(top, bottom))))

    def _modifiers(self):
        return self.random.choice([0] * 7 + [glfw.MOD_SHIFT, glfw.MOD_CONTROL, glfw.MOD_ALT])

    def _press(self, chord):
        *held, name = chord.split("+")
        bits = {"Ctrl": glfw.MOD_CONTROL, "Shift": glfw.MOD_SHIFT, "Alt": glfw.MOD_ALT}
        self.feed._events.extend([_Key(name, glfw.PRESS, sum(map(bits.get, held))), _Key(name, glfw.RELEASE, 0)])

    def click(self, name=None):
        self._move(name)
        button, modifiers = (0, 0) if name else (self.random.choice([0] * 8 + [1, 2]), self._modifiers())
        for _ in range(1 if name else self.random.choice([1] * 7 + [2])):
            self.feed._events.extend([_Button(button, True, modifiers), _Button(button, False, 0)])
        yield

    def drag(self):
        self._move()
        button = self.random.choice([0, 0, 0, 1, 2])
        self.feed._events.append(_Button(button, True, self._modifiers()))
        for _ in range(2):
            self._move()
            yield from self.random.choice([self.key, self.drop])() if self.random.random() < 0.1 else [None]
        self.feed._events.append(_Button(button, False, 0))
        yield

    def key(self):
        self._press(self.random.choice(sorted(by_chord())))
        yield

    def menu(self):
        """Goes on down through whatever rows each click brings up."""
        name = f"menu:{self.random.choice(MENUS)}"
        for _ in range(3):
            before = set(widgets.rectangles)
            yield from self.click(name)
            yield
            if not (rows := sorted(set(widgets.rectangles) - before)):
                return
            name = self.random.choice(rows)

    def type(self):
        if self.random.random() < 0.7:
            self.feed._events.extend([_Key("Home", glfw.PRESS, 0), _Key("Home", glfw.RELEASE, 0)])
            self._press("Shift+End")
        text = self.random.choice(self.random.choice([TEXTS, [f"models/{file.name}" for file in self.files]]))
        self.feed._events.extend(_Character(ord(character)) for character in text)
        yield
        self._press(self.random.choice(["Enter"] * 4 + ["Esc", "Tab"]))
        yield

    def scroll(self):
        self._move()
        self.feed._events.append(_Scroll(self.random.choice([0, 0, -3, 3]), self.random.choice([-90, -1, 0.1, 1, 90])))
        yield

    def drop(self):
        self.feed._on_drop(None, self.random.sample(self.files, self.random.choice([1, 1, 1, 3])))
        yield

    def resize(self):
        """With no window manager, nothing keeps it above its smallest size."""
        for size in self.random.choice(SIZES), SIZES[0]:
            glfw.set_window_size(self.app.host._handle, *size)
            yield
            for _ in range(3):
                yield from self.random.choice([self.click, self.drag, self.key])()

    def minimise(self):
        """As on Windows, where a minimised window has no pixels."""
        self.minimised = True
        yield from self.drop()
        self.minimised = False
        yield


def main(seed, steps):
    folder, faults = Path.cwd().resolve(), []
    refuse_writes_outside(folder, faults)
    typed_path, turn, pixel_size = chooser.typed_path, Application._turn, Host.pixel_size.fget
    chooser._has_system_dialog = lambda: False
    chooser.typed_path = lambda text: kept_inside(typed_path(text), folder)
    guard.describe = lambda error: faults.append(repr(error)) or repr(error)
    threading.excepthook = lambda raised: faults.append(repr(raised.exc_value)) or threading.__excepthook__(raised)
    application.LONGEST_SLEEP = 0.01
    close, Host.close = Host.close, lambda host: None

    def take_over(app):
        user = RandomUser(app, seed, folder)
        Host.pixel_size = property(lambda host: (0, 0) if user.minimised else pixel_size(host))
        glfw.set_window_size(app.host._handle, *SIZES[0])
        app.pacer._interval = 0
        app.host.ctx.enable_direct(RASTERIZER_DISCARD)  # filling pixels would take most of the time
        app.host.present = glfw.poll_events
        for _ in user.play(steps):
            app.pacer.changed()
            turn(app)
            while user.feed.pending and not app.host.hidden:
                turn(app)
        print(dict(user.done), f"{app.viewport.canvas.paint_count} pictures")
        close(app.host)

    Application._turn = take_over
    viewer.app.run([folder / "models" / "sample.glb"])
    return "\n".join(faults) or 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
