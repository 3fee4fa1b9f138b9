"""Commands: the actions that keys, menus, buttons and the key sheet are all made from."""

import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache

from viewer.app import tools
from viewer.app.shell.tool import all_tools, open_sheets
from viewer.app.state.requests import Request
from viewer.app.state.state import Part, State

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

    def is_checked(self, state: State) -> bool:
        return self.checked is not None and self.checked(state)


def chord_label(chord: str) -> str:
    return chord.replace("Ctrl", "Cmd") if sys.platform == "darwin" else chord


def has_model(state: State) -> bool:
    return state.document is not None


def has_clips(state: State) -> bool:
    return state.performer is not None and len(state.performer.model.clips) > 0


def has_added_clips(state: State) -> bool:
    return state.performer is not None and bool(state.performer.source.clips_from)


def has_motion(state: State) -> bool:
    return state.playback.duration > 0


def show_tab(state: State, name: str) -> None:
    state.display.tab, state.display.side_columns = name, True


def close_sheets(state: State) -> bool:
    """Returns whether any was open."""
    shown = list(open_sheets(state))
    for sheet in shown:
        setattr(state.part(sheet.part), sheet.attribute, False)
    return bool(shown)


def asking(request: Request) -> Action:
    return lambda state: state.window_requests.append(request)


def switch(name: str, label: str, menu: str, *keys: str, part: Part = "display") -> Command:
    """A command that flips the flag of its own name in one part of the state."""

    def is_on(state: State) -> bool:
        return bool(getattr(state.part(part), name))

    def flip(state: State) -> None:
        setattr(state.part(part), name, not is_on(state))

    return Command(name, label, menu, keys, flip, checked=is_on)


def all_commands() -> dict[str, Command]:
    return _by_name(tools.TOOLS)


@cache
def _by_name(_table: tuple[str, ...]) -> dict[str, Command]:
    return {command.name: command for tool in all_tools() for command in tool.commands}


def by_chord() -> dict[str, Command]:
    return {chord: command for command in all_commands().values() for chord in command.keys}


def commands_in(menu: str) -> list[Command]:
    return [command for command in all_commands().values() if command.menu.partition("/")[0] == menu]


def lit(state: State, names: Iterable[str]) -> list[object]:
    """Whether each command is enabled and checked: all that can change on its button."""
    commands = map(all_commands().__getitem__, names)
    return [(command.enabled(state), command.is_checked(state)) for command in commands]


def issue(state: State, name: str) -> None:
    """Run a command, unless it is disabled."""
    command = all_commands()[name]
    if command.enabled(state):
        state.history.end_step()
        command.action(state)
        state.redraw = True
