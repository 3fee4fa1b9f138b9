"""What a command is, and the pieces that rows of several menus are made of."""

import sys
from collections.abc import Callable
from dataclasses import dataclass

from viewer.app.state.requests import WindowRequest
from viewer.app.state.state import State

Action = Callable[[State], None]
Test = Callable[[State], bool]

MENUS = ("File", "View", "Playback", "Pose", "Tools", "Help")


@dataclass(frozen=True)
class Command:
    name: str
    label: str
    menu: str  # one of MENUS, then optionally "/" and a group; a rule separates groups
    keys: tuple[str, ...]  # chords such as "Ctrl+O"; the first is the one menus show
    action: Action
    enabled: Test = lambda state: True
    checked: Test | None = None
    repeats: bool = False  # again and again while its key is held

    @property
    def shortcut(self) -> str:
        return chord_label(self.keys[0]) if self.keys else ""


def chord_label(chord: str) -> str:
    return chord.replace("Ctrl", "Cmd") if sys.platform == "darwin" else chord


def has_model(state: State) -> bool:
    return state.document is not None


def has_clips(state: State) -> bool:
    return state.document is not None and len(state.document.model.clips) > 0


def has_motion(state: State) -> bool:
    return state.playback.duration > 0


def show_tab(state: State, name: str) -> None:
    state.display.tab, state.display.side_columns = name, True


def asking(request: WindowRequest) -> Action:
    return lambda state: state.window_requests.append(request)


def switch(name: str, label: str, menu: str, *keys: str, part: str = "display") -> Command:
    """A command that flips the flag of its own name in one part of the state."""

    def is_on(state: State) -> bool:
        return bool(getattr(getattr(state, part), name))

    def flip(state: State) -> None:
        setattr(getattr(state, part), name, not is_on(state))

    return Command(name, label, menu, keys, flip, checked=is_on)
