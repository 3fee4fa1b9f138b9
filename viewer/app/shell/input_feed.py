"""GLFW's events, handed to ImGui in order and at a pace at which it misses none."""

import os
import re
import string
import sys
from collections import deque
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import glfw
from imgui_bundle import imgui

from viewer.app.shell.commands import Command, by_chord

_KEY_NAMES = {
    **{getattr(glfw, f"KEY_{name}"): name for name in string.ascii_uppercase + string.digits},
    **{getattr(glfw, f"KEY_KP_{name}"): name for name in string.digits},
    **{getattr(glfw, f"KEY_F{number}"): f"F{number}" for number in range(1, 13)},
    **{
        getattr(glfw, "KEY_" + name.upper().replace(" ", "_")): name
        for name in ("Space", "Tab", "Enter", "Backspace", "Delete", "Home", "End", "Page Up", "Page Down")
    },
    **{getattr(glfw, f"KEY_{name.upper()}"): name for name in ("Left", "Right", "Up", "Down")},
    glfw.KEY_ESCAPE: "Esc",
    glfw.KEY_KP_ENTER: "Enter",
    glfw.KEY_LEFT_BRACKET: "[",
    glfw.KEY_RIGHT_BRACKET: "]",
    glfw.KEY_COMMA: ",",
    glfw.KEY_PERIOD: ".",
    glfw.KEY_MINUS: "-",
    glfw.KEY_KP_SUBTRACT: "-",
    glfw.KEY_EQUAL: "=",
    glfw.KEY_KP_ADD: "=",
}
_BY_LAYOUT = frozenset(string.ascii_uppercase + "[],.-=")

# What text fields need; every other key belongs to the command table.
_EDITING_KEYS = {
    **{name: imgui.Key[name.lower()] for name in (*"ACVXYZ", "Enter", "Backspace", "Delete", "Home", "End")},
    **{name: imgui.Key[f"{name.lower()}_arrow"] for name in ("Left", "Right", "Up", "Down")},
    "Esc": imgui.Key.escape,
    "Tab": imgui.Key.tab,
}

_MODIFIERS = {
    glfw.MOD_CONTROL: (imgui.Key.mod_ctrl, (glfw.KEY_LEFT_CONTROL, glfw.KEY_RIGHT_CONTROL)),
    glfw.MOD_SHIFT: (imgui.Key.mod_shift, (glfw.KEY_LEFT_SHIFT, glfw.KEY_RIGHT_SHIFT)),
    glfw.MOD_ALT: (imgui.Key.mod_alt, (glfw.KEY_LEFT_ALT, glfw.KEY_RIGHT_ALT)),
    glfw.MOD_SUPER: (imgui.Key.mod_super, (glfw.KEY_LEFT_SUPER, glfw.KEY_RIGHT_SUPER)),
}
_CHORD_PREFIXES = (
    (glfw.MOD_SUPER if sys.platform == "darwin" else glfw.MOD_CONTROL, "Ctrl+"),
    (glfw.MOD_ALT, "Alt+"),
    (glfw.MOD_SHIFT, "Shift+"),
)
_SHORTCUT_MODIFIERS = glfw.MOD_CONTROL | glfw.MOD_ALT | glfw.MOD_SUPER
_NEVER_TEXT = re.compile(r"Ctrl\+|F\d")  # chords that stay commands while a field has the keyboard
_NOWHERE = (-imgui.FLT_MAX, -imgui.FLT_MAX)


@dataclass(frozen=True)
class _Move:
    position: tuple[float, float] | None  # in window coordinates; None when the pointer has left


@dataclass(frozen=True)
class _Button:
    button: int
    down: bool
    modifiers: int


@dataclass(frozen=True)
class _Scroll:
    x: float
    y: float


@dataclass(frozen=True)
class _Key:
    name: str
    action: int
    modifiers: int

    @property
    def chord(self) -> str:
        return "".join(prefix for bit, prefix in _CHORD_PREFIXES if self.modifiers & bit) + self.name

    @property
    def is_plain(self) -> bool:
        """Whether all that it can do in a field is type a character."""
        return (len(self.name) <= 1 or self.name == "Space") and not self.modifiers & _SHORTCUT_MODIFIERS


@dataclass(frozen=True)
class _Character:
    code: int


@dataclass(frozen=True)
class _Change:
    """The window was resized, uncovered or the like: nothing to tell ImGui, but a reason to draw."""


class InputFeed:
    """Each frame takes at most one press or release, so that however slow frames are, order is kept.

    Plain text for a field is the exception: a frame takes all of it, or typing would lag behind slow frames.
    """

    def __init__(self, window: Any) -> None:
        self.command: Command | None = None  # what this frame's key asks for
        self._dropped: list[Path] = []
        self._events: deque[_Move | _Button | _Scroll | _Key | _Character | _Change] = deque()
        imgui.get_io().config_input_trickle_event_queue = False
        add = self._events.append
        glfw.set_cursor_pos_callback(window, lambda _, x, y: add(_Move((x, y))))
        glfw.set_cursor_enter_callback(window, self._on_enter)
        glfw.set_mouse_button_callback(window, self._on_button)
        glfw.set_scroll_callback(window, lambda _, x, y: add(_Scroll(x, y)))
        glfw.set_key_callback(window, self._on_key)
        glfw.set_char_callback(window, lambda _, code: add(_Character(code)))
        # Past the bindings, which raise on a file name that is not UTF-8. The C callback must be kept alive.
        self._drop_callback = glfw._GLFWdropfun(lambda _, count, names: self._on_drop(window, names[:count]))
        glfw._glfw.glfwSetDropCallback(window, self._drop_callback)
        for set_callback in (
            glfw.set_window_size_callback,
            glfw.set_framebuffer_size_callback,
            glfw.set_window_content_scale_callback,
            glfw.set_window_refresh_callback,
            glfw.set_window_iconify_callback,
        ):
            set_callback(window, lambda *_: add(_Change()))

    @property
    def pending(self) -> bool:
        return bool(self._events)

    def take_dropped(self) -> list[Path]:
        dropped, self._dropped = self._dropped, []
        return dropped

    def feed(self, units_per_pixel: float) -> None:
        """Give ImGui one frame's share of the events."""
        io = imgui.get_io()
        self.command = None
        moved = typed = False
        while self._events:
            event = self._events[0]
            is_text = io.want_text_input and isinstance(event, _Key) and event.is_plain
            if moved and isinstance(event, _Button):
                return  # overlapping items need a frame of hovering before they take a click
            if typed and isinstance(event, _Button | _Key) and not is_text:
                return  # a field ignores the text of a frame in which Ctrl is down
            match self._events.popleft():
                case _Move(position):
                    x, y = (value / units_per_pixel for value in position) if position else _NOWHERE
                    io.add_mouse_pos_event(x, y)
                    moved = True
                case _Scroll(x, y):
                    io.add_mouse_wheel_event(x, y)
                case _Character(code):
                    io.add_input_character(code)
                    typed = True
                case _Button(button, down, modifiers):
                    _send_modifiers(modifiers)
                    io.add_mouse_button_event(button, down)
                    return
                case _Key() as key:
                    self._send_key(key)
                    if not is_text:
                        return

    def _send_key(self, key: _Key) -> None:
        _send_modifiers(key.modifiers)
        typing = imgui.get_io().want_text_input
        down = key.action != glfw.RELEASE
        command = by_chord().get(key.chord)
        if down and command is not None and (not typing or _NEVER_TEXT.match(key.chord)):
            if key.action == glfw.PRESS or command.repeats:
                self.command = command
        elif key.name in _EDITING_KEYS:
            imgui.get_io().add_key_event(_EDITING_KEYS[key.name], down)

    def _on_key(self, _: Any, code: int, scancode: int, action: int, modifiers: int) -> None:
        if action == glfw.REPEAT and any(isinstance(event, _Key) for event in self._events):
            return  # a backlog of repeats would run on after the key is let go
        for bit, (_key, codes) in _MODIFIERS.items():
            if code in codes:  # X11 reports the modifiers as they were before the event
                modifiers = modifiers & ~bit if action == glfw.RELEASE else modifiers | bit
        self._events.append(_Key(_key_name(code, scancode), action, modifiers))

    def _on_button(self, _: Any, button: int, action: int, modifiers: int) -> None:
        if button <= glfw.MOUSE_BUTTON_MIDDLE:
            self._events.append(_Button(button, action == glfw.PRESS, modifiers))

    def _on_enter(self, window: Any, entered: int) -> None:
        if entered:
            self._events.append(_Move(glfw.get_cursor_pos(window)))
        elif not any(glfw.get_mouse_button(window, button) for button in range(3)):
            self._events.append(_Move(None))

    def _on_drop(self, _: Any, paths: list[bytes]) -> None:
        self._dropped = [Path(os.fsdecode(path)) for path in paths]
        self._events.append(_Change())


def _key_name(code: int, scancode: int) -> str:
    """Latin letters and our punctuation follow the keyboard's layout. Digits and other alphabets go by position."""
    placed, printed = _KEY_NAMES.get(code, ""), (glfw.get_key_name(code, scancode) or "").upper()
    return printed if printed in _BY_LAYOUT and not placed.isdigit() and code < glfw.KEY_KP_0 else placed


def _send_modifiers(modifiers: int) -> None:
    for bit, (key, _) in _MODIFIERS.items():
        imgui.get_io().add_key_event(key, bool(modifiers & bit))
