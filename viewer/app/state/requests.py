"""What commands and panels ask of the camera, the files and the window."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import TYPE_CHECKING

from viewer.app.files.external_clips import Borrowed

if TYPE_CHECKING:
    from viewer.model.scene_graph import Axis


class CameraRequest(Enum):
    FRAME_SELECTION = auto()  # the whole model when nothing is selected
    RESET = auto()
    FRONT = auto()
    RIGHT = auto()
    TOP = auto()


class WindowRequest(Enum):
    """What a command wants of the world outside the state."""

    CHOOSE_FILE = auto()
    CHOOSE_FOLDER = auto()
    CHOOSE_ENVIRONMENT = auto()
    CHOOSE_PROP = auto()
    CHOOSE_COMPARED = auto()
    CHOOSE_CLIPS = auto()
    CHOOSE_CLIP_FOLDER = auto()
    EXPORT = auto()
    OPEN_BY_NAME = auto()
    ADD_OFFERED = auto()
    OPEN_OFFERED = auto()
    ADD_SEARCH_FOLDER = auto()
    ADD_SEARCH_FILE = auto()  # an archive, or a file whose folder is meant
    CANCEL_LOAD = auto()
    SCREENSHOT = auto()
    QUIT = auto()


@dataclass(frozen=True)
class Open:
    """Open a file as if it had been dropped."""

    path: Path


@dataclass(frozen=True)
class Reopen:
    """Read a file again, and show one of its entries."""

    path: Path
    entry: str | None
    parts: tuple[Path, ...] = ()
    borrowed: Borrowed | None = None  # None is what the command line gave


@dataclass(frozen=True)
class StandUp:
    up: Axis | None


Request = WindowRequest | Open | Reopen | StandUp | Path  # a path is a step to that file of the playlist
