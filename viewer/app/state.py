"""Everything the window shows, as plain data. Panels read it; commands and its own methods change it."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from viewer.app.playback import Playback
from viewer.app.playlist import Playlist

if TYPE_CHECKING:
    from viewer.animation import ModelInstance
    from viewer.model import RenderModel

MAX_BANNERS = 3


@dataclass(frozen=True, eq=False)
class Document:
    """One opened file. Each opening makes a new one, so a panel can key its caches on identity."""

    path: Path
    model: RenderModel
    instance: ModelInstance  # already posed at the playhead when panels draw


@dataclass
class Selection:
    """The one selection that viewport, tree, inspector and timeline share. Values are node indices."""

    node: int | None = None
    reveal: bool = False  # the tree should unfold and scroll to `node`, and then clear this
    hovered: int | None = None
    _hovered_now: int | None = None

    def hover(self, node: int) -> None:
        """Call on every frame that the pointer is over a bone; `hovered` follows for all panels alike."""
        self._hovered_now = node

    def end_frame(self) -> None:
        self.hovered, self._hovered_now = self._hovered_now, None


@dataclass
class Display:
    mesh: bool = True
    bones: bool = True
    grid: bool = True
    orthographic: bool = False
    follow: bool = False  # the camera travels with the figure; the viewport sets it when a model opens
    side_columns: bool = True
    key_sheet: bool = False
    tab: str = "inspect"  # the right column's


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
    CANCEL_LOAD = auto()
    SCREENSHOT = auto()
    QUIT = auto()


@dataclass(frozen=True)
class Banner:
    severity: Literal["info", "warning", "error"]
    text: str


@dataclass
class State:
    document: Document | None = None
    playback: Playback = field(default_factory=Playback)
    selection: Selection = field(default_factory=Selection)
    display: Display = field(default_factory=Display)
    playlist: Playlist = field(default_factory=Playlist)
    banners: list[Banner] = field(default_factory=list)
    loading: Path | None = None  # the file being read
    camera_requests: list[CameraRequest] = field(default_factory=list)  # the viewport empties this
    # The application empties this. A path asks for that file to be loaded.
    window_requests: list[WindowRequest | Path] = field(default_factory=list)
    # Frames are drawn after input and during playback only. Whatever else moves, such as a gliding
    # camera, sets this on each frame that it wants another.
    redraw: bool = False

    def show(self, document: Document) -> None:
        """Replace the document, and play its default clip."""
        self.document = document
        self.selection = Selection()
        clip = document.model.default_clip
        self.choose_clip(None if clip is None else clip.index)
        self.playback.playing = clip is not None

    def choose_clip(self, index: int | None) -> None:
        """None is the rest pose."""
        if index is None or self.document is None:
            self.playback.start(None)
        else:
            clip = self.document.model.clips[index]
            self.playback.start(index, clip.duration, clip.fps, clip.first_frame)

    def step_clip(self, steps: int) -> None:
        """Move round the clip list. The rest pose is its first row."""
        if self.document is not None:
            rows = [None, *range(len(self.document.model.clips))]
            self.choose_clip(rows[(rows.index(self.playback.clip) + steps) % len(rows)])

    def select(self, node: int | None, *, reveal: bool = True) -> None:
        self.selection.node = node
        self.selection.reveal = reveal and node is not None

    def pose(self) -> None:
        """Bring the instance to the playhead."""
        if self.document is not None:
            self.document.instance.seek(self.playback.clip, self.playback.time)

    def announce(self, banner: Banner) -> None:
        if banner not in self.banners:
            self.banners = [*self.banners, banner][-MAX_BANNERS:]
