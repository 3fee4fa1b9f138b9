"""The `Tool` record: all that one feature adds to the window."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Protocol

from viewer.app import tools

if TYPE_CHECKING:
    from viewer.app.shell.commands import Action, Command, Test
    from viewer.app.shell.menus import Row
    from viewer.app.state.state import Part, State
    from viewer.app.viewport.context import Projection, ViewportContext
    from viewer.gpu.passes.overlay import Overlay
    from viewer.scene.description import SceneDescription
    from viewer.settings import Check


class Panel(Protocol):
    """Fills the current ImGui window. Drawn only while there is a document."""

    def draw(self, state: State) -> None: ...


class TabPanel(Panel, Protocol):
    def title(self, state: State) -> str: ...

    def visible(self, state: State) -> bool: ...


class Screen(Panel, Protocol):
    """Takes the whole window below the menu bar while it is visible, with or without a document."""

    def visible(self, state: State) -> bool: ...


class FrameTask(Protocol):
    """Work on every frame, with or without a document. To get another frame, set `state.redraw`."""

    def before_input(self, state: State, seconds: float) -> None:
        """Playback has moved on by `seconds` of real time, and the instance is posed."""

    def after_panels(self, state: State) -> None:
        """Keys and panels have had their say, and may have moved the playhead or changed the clip."""


@dataclass(frozen=True)
class Sheet:
    """A card over the whole window. It is shown while a flag of the state is set, and Escape clears that."""

    part: Part
    attribute: str
    draw: Action


@dataclass(frozen=True)
class Setting:
    """An attribute that lasts from one run to the next."""

    key: str  # "section.name" in settings.json; users' files hold it, so it never changes
    part: Part
    attribute: str
    valid: Check = lambda value: isinstance(value, bool)


def between(low: float, high: float) -> Check:
    return lambda value: type(value) in (int, float) and low <= value <= high


def one_of(names: tuple[str, ...]) -> Check:
    return lambda value: value in names


LENGTH = between(1, 100_000)


@dataclass(frozen=True)
class Tool:
    commands: Sequence[Command] = ()
    submenus: Mapping[str, str] = field(default_factory=dict)  # labels, for the groups of commands that fold away
    # More rows, below the command named. Menus draw them, and Quick find lists them.
    menu_rows: Mapping[str, Callable[[State], Sequence[Row]]] = field(default_factory=dict)
    toolbar: Mapping[str, str] = field(default_factory=dict)  # icons, for the commands that have a button
    tabs: Mapping[str, Callable[[], TabPanel]] = field(default_factory=dict)  # under the name `Display.tab` holds
    panels: Mapping[str, Callable[[], Panel]] = field(default_factory=dict)  # under the layout's name for a region
    screens: Mapping[str, Callable[[], Screen]] = field(default_factory=dict)
    sheets: Sequence[Sheet] = ()
    tasks: Mapping[str, Callable[[], FrameTask]] = field(default_factory=dict)  # under the name a failure is given
    # Its part of the look and the overlays, which the viewport draws and "Copy as command" spells out.
    describe: Callable[[State, SceneDescription], SceneDescription] = lambda state, description: description
    # What no description holds. The picture is kept while they equal the last frame's, so they compare by value.
    overlays: Sequence[Callable[[ViewportContext], Overlay | None]] = ()
    # Drawn over the picture by ImGui, cards above annotations. An item made here takes the pointer from the camera.
    annotations: Sequence[Callable[[ViewportContext, Projection], None]] = ()
    cards: Sequence[Callable[[ViewportContext, Projection], None]] = ()
    settings: Sequence[Setting] = ()
    escape: Test = lambda state: False  # dismisses one thing, and returns whether there was one
    file_changed: Action = lambda state: None  # another model has replaced the open one; a reload does not count


def all_tools() -> list[Tool]:
    """Imported on first use, since the tools themselves import the shell."""
    return _imported(tools.TOOLS)


def open_sheets(state: State) -> Iterator[Sheet]:
    return (sheet for tool in all_tools() for sheet in tool.sheets if getattr(state.part(sheet.part), sheet.attribute))


@cache
def _imported(folders: tuple[str, ...]) -> list[Tool]:
    return [import_module(f"{tools.__name__}.{folder}.tool").TOOL for folder in folders]
