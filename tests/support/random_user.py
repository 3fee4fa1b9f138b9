"""Runs the real window under seeded random input, and fails if anything raises. `random_run.run` starts it.

Blind input seldom gets far, so some steps are errands, which carry one feature through, or check an invariant.
"""

import random
import sys
import threading
import time
from collections import Counter
from pathlib import Path

import glfw  # before imgui_bundle, as in the product
from imgui_bundle import imgui

import viewer.app
from tests.support.random_invariants import Reach, check_scene_follows_description, work_in
from tests.support.random_run import kept_inside, refuse_writes_outside
from viewer.app.files import chooser
from viewer.app.files.adding import Pending
from viewer.app.shell import application, guard
from viewer.app.shell.application import Application
from viewer.app.shell.commands import MENUS, by_chord, issue, show_tab
from viewer.app.shell.host import Host
from viewer.app.shell.input_feed import _Button, _Character, _Key, _Move, _Scroll
from viewer.app.state.requests import Open
from viewer.app.tools.edits.state import repair
from viewer.app.tools.workspace import keeping
from viewer.app.ui import widgets
from viewer.editing.repairs import REPAIRS, repairs_for
from viewer.scene.workspace import is_workspace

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
CLIP_EDITS = ["rename_clip", "trim_clip", "split_clip", "mirror_clip", "bake_in_place", "delete_clip"]
PATIENCE = 60  # seconds, for all that is being read, edited or retargeted


class RandomUser:
    """Each gesture is a generator, which yields whenever the window should deal with what it has sent."""

    def __init__(self, app, seed, folder):
        self.app, self.random, self.feed = app, random.Random(seed), app.host.input
        self.files = [*sorted((folder / "models").iterdir()), folder / "models", folder / "absent.glb"]
        self.state, self.done, self.minimised = app.state, Counter(), False

    def gestures(self):
        """With their weights."""
        common = {self.click: 36, self.drag: 14, self.key: 26, self.menu: 14, self.scroll: 5, self.drop: 3}
        return common | {self.resize: 2, self.minimise: 1}

    def play(self, steps):
        gestures = self.gestures()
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

    def type(self, text=None):
        """Given text takes the place of what is there, and is entered."""
        if text or self.random.random() < 0.7:
            self.feed._events.extend([_Key("Home", glfw.PRESS, 0), _Key("Home", glfw.RELEASE, 0)])
            self._press("Shift+End")
        end = "Enter" if text else self.random.choice(["Enter"] * 4 + ["Esc", "Tab"])
        text = text or self.random.choice(self.random.choice([TEXTS, [f"models/{file.name}" for file in self.files]]))
        self.feed._events.extend(_Character(ord(character)) for character in text)
        yield
        self._press(end)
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


class RandomAnimator(RandomUser):
    """Also runs errands. They start by command, and go on through the window's own fields and buttons."""

    def __init__(self, app, seed, folder):
        super().__init__(app, seed, folder)
        self.folder, self.reached = folder, Reach()
        self._starts = {}  # by the id of each history: itself, so that the id stays its own, and the work before it

    def gestures(self):
        errands = [self.open_project, self.add_object, self.retarget, self.map_bone, self.bone_map_file, self.fix]
        errands += [self.edit_clip, self.edit_clip, self.annotate, self.take_notes, self.undo_some]
        errands += [self.undo_all, self.reopen, self.compare_with_fresh]
        return super().gestures() | {errand: 1.5 * count for errand, count in Counter(errands).items()}

    def play(self, steps):
        yield from self._settle()
        for part in (super().play(steps), self.undo_all(), self.compare_with_fresh(), self.reopen()):
            for _ in part:
                if not ((history := self.state.history).past or history.future):
                    self._starts[id(history)] = history, work_in(self.state)
                self.reached.note(self.state)
                yield

    def _settle(self):
        state, deadline = self.state, time.monotonic() + PATIENCE
        quiet = 0
        while quiet < 2:  # a reading shows in the state only on the turn after its request
            assert time.monotonic() < deadline, "the window never comes to rest"
            yield
            busy = state.awaited or state.editing or state.baking or state.remapping or state.window_requests
            quiet = 0 if busy else quiet + 1
            time.sleep(0.005 * bool(busy))

    def _clear(self):
        """Leaves any field, menu or sheet."""
        for _ in range(2):
            self._press("Esc")
            yield
        yield from self._settle()

    def _click_any(self, start):
        if names := sorted(name for name in widgets.rectangles if name.startswith(start)):
            yield from self.click(self.random.choice(names))
            yield

    def _command(self, name, answer=None):
        """`answer` is typed into the field that the command opens."""
        issue(self.state, name)
        for _ in range(4 if answer else 1):
            yield
            if answer and imgui.get_io().want_text_input:
                yield from self.type(answer)
                break

    def _select_any(self):
        if self.state.document and len(nodes := self.state.document.model.nodes):
            self.state.select(self.random.randrange(len(nodes)))

    def _drop(self, name, answer=""):
        self.feed._on_drop(None, [self.folder / "models" / name])
        yield from self._settle()
        if self.state.of(Pending).offer:
            yield
            yield from self._click_any(f"offer:{answer}")

    def open_project(self):
        yield from self._drop(self.random.choice(["hero.rigscope", "hero.rigscope", "hero.glb"]), "open")

    def add_object(self):
        yield from self._clear()
        self._select_any()
        name = self.random.choice(["coat.glb", "prop.glb", "hero.glb", "odd.glb"])
        yield from self._command(self.random.choice(["beside", "attach", "wear"]), f"models/{name}")

    def retarget(self):
        yield from self._drop(self.random.choice(["take.bvh", "hero.glb", "wave.glb"]), "add")

    def map_bone(self):
        yield from self._clear()
        if self.state.performer and (added := [clip for clip in self.state.performer.model.clips if clip.origin]):
            self.state.choose_clip(self.random.choice(added).index)
            yield from self._command("retarget")
            yield from self._settle()
            yield from self._click_any("retarget:slot:")
            self._select_any()
            yield from self._click_any("retarget:")

    def bone_map_file(self):
        yield from self._clear()
        saving = self.random.random() < 0.3
        path = f"map {self.done.total()}" if saving else "models/hero.bonemap.json"
        yield from self._command("save_bone_map" if saving else "load_bone_map", path)

    def fix(self):
        yield from self._clear()
        while self.state.checking:
            time.sleep(0.005)
            yield
        show_tab(self.state, "findings")
        yield from [None] * 2
        found = [finding for finding in self.state.findings if finding.code in REPAIRS]
        if not found or self.random.random() < 0.2:
            yield from self._click_any("edit:")
        elif (button := f"finding:{(finding := self.random.choice(found)).code}:fix") in widgets.rectangles:
            yield from self.click(button)
        else:  # it is scrolled out of sight
            repair(self.state, repairs_for(self.state.document.model, finding))

    def edit_clip(self):
        yield from self._clear()
        if self.state.performer and (count := len(self.state.performer.model.clips)):
            self.state.choose_clip(self.random.randrange(count))
        playback, name = self.state.playback, self.random.choice(CLIP_EDITS)
        playback.seek(self.random.random() * playback.duration)
        playback.set_loop_range(playback.frame, playback.frame + self.random.randrange(9))
        yield from self._command(name, self.random.choice(TEXTS[1:]) if name == "rename_clip" else None)

    def annotate(self):
        yield from self._clear()
        name = self.random.choice(["add_note", "add_note", "mark_approved", "mark_redo"])
        yield from self._command(name, self.random.choice(TEXTS[1:]) if name == "add_note" else None)
        yield from self._click_any("note:")

    def take_notes(self):
        yield from self._drop("hero.rigscope-notes")

    def undo_some(self):
        """Without waiting for what each step has to read or apply."""
        for _ in range(self.random.randrange(1, 6)):
            yield from self._command(self.random.choice(["undo", "undo", "redo"]))

    def undo_all(self):
        """Undo goes back to the scene as it was opened, and redo comes back to the present."""
        yield from self._clear()
        history, present = self.state.history, work_in(self.state)
        steps = len(history.past)
        for name, expected in (("undo", self._starts.get(id(history), (history, present))[1]), ("redo", present)):
            for _ in range(steps):
                issue(self.state, name)
            yield from self._settle()
            assert work_in(self.state) == expected, f"{name} gave {work_in(self.state)}, not {expected}"
        self.reached["steps undone and redone"] += steps

    def compare_with_fresh(self):
        yield from self._clear()
        self.reached["scenes compared"] += check_scene_follows_description(self.state)

    def reopen(self):
        """A saved workspace opens as it was saved."""
        yield from self._clear()
        state, path = self.state, self.folder / f"work {self.done.total()}-{self.reached.total()}.rigscope"
        yield from self._command("save_as", path.name)
        yield from self._settle()
        if path.exists():
            assert not keeping.is_unsaved(state)
            saved, opened = (work_in(state), set(state.documents)), state.opened
            state.window_requests.append(Open(path))
            yield from self._settle()
            assert state.opened > opened, state.banners
            assert work_in(state) == saved[0], f"{work_in(state)} was saved as {saved[0]}"
            assert set(state.documents) >= saved[1], state.banners
            self.reached["workspaces reopened"] += 1


def _spoilt(sources, chosen):
    """The files that have changed, though nobody chose to save over them. Ctrl+S saves an open workspace."""
    changed = (path for path, data in sources.items() if not path.is_file() or path.read_bytes() != data)
    return [f"{path.name} has changed" for path in changed if path not in chosen and not is_workspace(path)]


def main(seed, steps):
    folder, faults = Path.cwd().resolve(), []
    refuse_writes_outside(folder, faults)
    typed_path, turn, pixel_size = chooser.typed_path, Application._turn, Host.pixel_size.fget
    sources, to_save = {path: path.read_bytes() for path in (folder / "models").iterdir()}, set()
    take_choice = chooser.Chooser.take_choice

    def note_choice(self):
        paths = take_choice(self)
        to_save.update(path.resolve() for path in paths if self.request.kind == "save")
        return paths

    chooser.Chooser.take_choice = note_choice
    chooser._has_system_dialog = lambda: False
    chooser.typed_path = lambda text: kept_inside(typed_path(text), folder)
    guard.describe = lambda error: faults.append(repr(error)) or repr(error)
    threading.excepthook = lambda raised: faults.append(repr(raised.exc_value)) or threading.__excepthook__(raised)
    application.LONGEST_SLEEP = 0.01
    close, Host.close = Host.close, lambda host: None

    def take_over(app):
        user = RandomAnimator(app, seed, folder)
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
        print("reached", dict(sorted(user.reached.items())))
        close(app.host)

    Application._turn = take_over
    viewer.app.run([folder / "models" / "hero.rigscope"])
    return "\n".join(faults + _spoilt(sources, to_save)) or 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
