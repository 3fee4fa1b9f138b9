"""What commands and panels ask of the camera, the files and the window."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from viewer.app.state.state import State
    from viewer.scene.description import Source


class CameraRequest(Enum):
    FRAME_SELECTION = auto()  # the whole model when nothing is selected
    RESET = auto()
    FRONT = auto()
    RIGHT = auto()
    TOP = auto()


class WindowRequest(Enum):
    """What a command wants of the world outside the state."""

    RELOAD = auto()  # every file of the scene
    CANCEL_LOAD = auto()
    SCREENSHOT = auto()
    QUIT = auto()


@dataclass(frozen=True)
class Open:
    """Open a file as if it had been dropped."""

    path: Path
    others: tuple[Path, ...] = ()  # dropped along with it


@dataclass(frozen=True)
class Show:
    """Open one entry of a file, or try again what failed to open, in place of the scene."""

    source: Source


@dataclass(frozen=True)
class Addition:
    """Read a model and add it to the scene. `host` and `bone` are what was selected when it was asked for."""

    path: Path
    how: Literal["beside", "attach", "wear"]
    host: str
    bone: str | None


@dataclass(frozen=True)
class FileDialog:
    """Ask the user for paths. `then` gets at least one, and is not called if they cancel."""

    title: str
    then: Callable[[State, Sequence[Path]], None]
    kind: Literal["file", "files", "folder", "save", "name"] = "file"  # a name is typed, never browsed for
    filter: tuple[str, str] = ("All files", "*")  # a label and patterns; a file to save has one, such as "*.glb"
    folder: Path | None = None  # where to start; by default beside the open model
    name: str = ""  # to suggest for a file to save


# A path is a step to that file of the playlist.
Request = WindowRequest | Open | Show | Addition | FileDialog | Path


def open_chosen(state: State, paths: Sequence[Path]) -> None:
    state.window_requests.append(Open(paths[0]))
