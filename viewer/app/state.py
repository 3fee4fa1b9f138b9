"""Everything the window shows, as plain data. Panels read it; commands and its own methods change it."""

from __future__ import annotations

from collections.abc import Iterable
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from viewer.analysis.motion import in_place
from viewer.animation import ModelInstance
from viewer.app.catalogue import Catalogue
from viewer.app.comparison import Comparison
from viewer.app.graph import Graph
from viewer.app.lending import Borrowed, Offer
from viewer.app.many import Many
from viewer.app.mix import Mix
from viewer.app.motion import Motion
from viewer.app.playback import Playback
from viewer.app.playlist import Playlist
from viewer.app.posing import Posing
from viewer.app.props import Props
from viewer.app.viewport.figure import Figure
from viewer.app.weighting import Weighting
from viewer.gpu.look import Look, Mode
from viewer.gpu.overlays import BACKGROUNDS, Grid
from viewer.model.report import SEVERITIES
from viewer.resources.footprint import Footprint

if TYPE_CHECKING:
    from viewer.gpu.environment import Environment
    from viewer.model import Finding, RenderModel, Space
    from viewer.model.scene import Axis

MAX_BANNERS = 3
MAX_RECENT = 12
EXPOSURE_RANGE = (-5.0, 5.0)  # stops
LIGHT_TURN_RANGE = (-180.0, 180.0)  # degrees
SKY = "environment"  # the background that shows the surroundings
BACKGROUND_NAMES = (*BACKGROUNDS, SKY)


@dataclass(frozen=True, eq=False)
class Document:
    """One opened file. Each opening makes a new one, so a panel can key its caches on identity."""

    path: Path
    model: RenderModel
    instance: ModelInstance  # already posed at the playhead when panels draw
    entry: str | None = None  # the one asked for; None is the file's default
    parts: tuple[Path, ...] = ()  # files dropped on it, to be worn
    borrowed: Borrowed = field(default_factory=Borrowed)
    footprint: Footprint = field(default_factory=Footprint)
    reloaded: bool = False  # it replaces an earlier reading of itself, so the view stays
    up: Axis | None = None  # the user's, in place of the file's
    _own_space: Space | None = None
    checked: Future[list[Finding]] = field(default_factory=Future, init=False)  # by the rig check, once shown

    @property
    def own_space(self) -> Space:
        return self._own_space or self.model.space

    @property
    def title(self) -> str:
        return self.path.name if self.entry is None else f"{self.model.entry or self.entry} · {self.path.name}"

    @property
    def request(self) -> Reopen:
        """What reads it again."""
        return Reopen(self.path, self.entry, self.parts, self.borrowed)

    @cached_property
    def figure(self) -> Figure:
        return Figure(self.instance)

    @cached_property
    def ground(self) -> Grid:
        return Grid.under(self.model)

    def measured(self) -> Document:
        """Itself, with the slow part of framing done, which any thread may do before it is shown."""
        self.figure.measure(self.model.default_clip)
        _ = self.ground
        return self

    @cached_property
    def hidden_meshes(self) -> list[int]:
        """The nodes whose mesh the file hides at rest."""
        return [placed.node for placed in self.model.placements if not self.model.rest.visible[placed.node]]

    @cached_property
    def cameras(self) -> list[int]:
        """The nodes that carry one."""
        return [node.index for node in self.model.nodes if node.camera is not None]

    def stood_up(self, up: Axis | None) -> Document:
        """The same file with another axis pointing up, or with its own again."""
        model = replace(self.model, space=self.own_space if up is None else self.own_space.with_up(up))
        instance = ModelInstance(model)
        instance.variant = self.instance.variant
        return replace(self, model=model, instance=instance, up=up, reloaded=False, _own_space=self.own_space)


@dataclass(frozen=True)
class Surroundings:
    """A panorama that lights the model in place of the studio."""

    path: Path
    environment: Environment


@dataclass
class Selection:
    """The one selection that viewport, tree, inspector and timeline share. Values are node indices."""

    node: int | None = None  # the active one
    reveal: bool = False  # the tree should unfold and scroll to `node`, and then clear this
    hovered: int | None = None
    others: tuple[int, ...] = ()  # selected besides the active one, the earliest first
    _hovered_now: int | None = None

    @property
    def nodes(self) -> tuple[int, ...]:
        """All that are selected, the active one last."""
        return () if self.node is None else (*self.others, self.node)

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
    search_sheet: bool = False
    sway: bool = True
    auto_reload: bool = True
    tab: str = "inspect"  # the right column's
    mode: Mode = "lit"
    exposure: float = 0.0
    light_turn: float = 0.0
    scene_lights: bool = True
    shadow: bool = True
    background: str = BACKGROUND_NAMES[0]

    def turn_light(self, degrees: float) -> None:
        self.light_turn = round((self.light_turn + degrees + 180) % 360 - 180, 2)


@dataclass
class WindowSize:
    """In logical pixels, when not maximised. None until there is a window, unless one was remembered."""

    width: int | None = None
    height: int | None = None


@dataclass
class PanelSizes:
    left: float = 280.0
    right: float = 300.0
    clips: float | None = None  # fits the list until its splitter is dragged
    entries: float | None = None  # likewise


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


@dataclass(frozen=True)
class Banner:
    severity: Literal["info", "warning", "error"]
    text: str
    about_model: bool = True  # and so outdated by the next one
    retry: Reopen | None = None  # a load that another search path might mend


@dataclass
class State:
    document: Document | None = None
    previous: Document | None = None  # the reading of the same file that the last reload replaced
    comparison: Comparison = field(default_factory=Comparison)
    offer: Offer | None = None
    playback: Playback = field(default_factory=Playback)
    graph: Graph = field(default_factory=Graph)
    selection: Selection = field(default_factory=Selection)
    display: Display = field(default_factory=Display)
    window: WindowSize = field(default_factory=WindowSize)
    panels: PanelSizes = field(default_factory=PanelSizes)
    weighting: Weighting = field(default_factory=Weighting)
    posing: Posing = field(default_factory=Posing)
    many: Many = field(default_factory=Many)
    motion: Motion = field(default_factory=Motion)
    mix: Mix = field(default_factory=Mix)
    props: Props = field(default_factory=Props)
    level: int | None = 0  # the pinned detail level; None goes by distance
    camera: int | None = None  # the node that the viewport looks through; it clears this when the user moves away
    surroundings: Surroundings | None = None
    recent: list[Path] = field(default_factory=list)  # the latest first
    menu_filter: str = ""  # of the long menu that is open
    playlist: Playlist = field(default_factory=Playlist)
    catalogue: Catalogue | None = None
    given_search_paths: tuple[Path, ...] = ()  # for this run only, and searched first
    search_paths: tuple[Path, ...] = ()
    banners: list[Banner] = field(default_factory=list)
    loading: Path | None = None  # the file being read
    loading_surroundings: Path | None = None
    camera_requests: list[CameraRequest] = field(default_factory=list)  # the viewport empties this
    window_requests: list[Request] = field(default_factory=list)  # the application empties this
    # Frames are drawn after input and during playback only. Whatever else moves, such as a gliding
    # camera, sets this on each frame that it wants another.
    redraw: bool = False

    @property
    def awaited(self) -> Path | None:
        """A file that is being read, of whatever kind."""
        return self.loading or self.loading_surroundings

    @property
    def checking(self) -> bool:
        return self.document is not None and not self.document.checked.done()

    @property
    def findings(self) -> list[Finding]:
        """The rig check's, and any that the document's report has gained since. Most severe first."""
        if self.document is None:
            return []
        reported, checked = self.document.model.report.findings, self.document.checked
        found = {finding.code: finding for finding in (*reported, *(checked.result() if checked.done() else ()))}
        return sorted(found.values(), key=lambda finding: SEVERITIES.index(finding.severity))

    @property
    def look(self) -> Look:
        display, environment = self.display, self.surroundings.environment if self.surroundings else None
        lighting = display.exposure, display.light_turn, environment, display.scene_lights
        bones = self.selection.nodes if display.mode == "weights" else ()
        return Look(display.mode, *lighting, bones, self.weighting.tints)

    @property
    def stepped_catalogue(self) -> Catalogue | None:
        """The catalogue, if previous and next go through it. An archive met among files is stepped past."""
        catalogue = self.catalogue
        if catalogue is None or catalogue.has_default:
            return None
        return catalogue if catalogue.chosen is not None or catalogue.path not in self.playlist.paths else None

    def choose_entry(self, index: int) -> None:
        if (catalogue := self.catalogue) is not None:
            catalogue.chosen = index
            self.window_requests.append(Reopen(catalogue.path, catalogue.entries[index]))

    def search_in(self, paths: Iterable[Path]) -> None:
        """Replace the saved search paths, and read again what failed for want of one, or else what is shown."""
        self.search_paths = tuple(dict.fromkeys(paths))
        if retries := [banner.retry for banner in self.banners if banner.retry]:
            self.window_requests.append(retries[-1])
        elif self.document is not None:
            self.window_requests.append(self.document.request)

    def remember(self, path: Path) -> None:
        self.recent = list(dict.fromkeys([path, *self.recent]))[:MAX_RECENT]

    def show(self, document: Document) -> None:
        """Replace the document, and play its default clip."""
        if self.document is not None:
            self.many.start_over()
        self.mix.start_over()
        self.props = Props()
        self.document, self.level = document, 0
        self.selection = Selection()
        self.weighting.forget_vertices()
        self.camera = self.previous = self.offer = None
        self.play_default()

    def play_default(self) -> None:
        clip = self.document.model.default_clip if self.document else None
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

    def select(self, node: int | None, *, reveal: bool = True, extend: bool = False) -> None:
        """With `extend`, the node joins the selection, or leaves it if it was in it."""
        before = self.selection.nodes if extend else ()
        nodes = [kept for kept in before if kept != node] + ([] if node is None or node in before else [node])
        self.selection.node, self.selection.others = nodes[-1] if nodes else None, tuple(nodes[:-1])
        self.selection.reveal = reveal and node is not None

    def pose(self) -> None:
        """Bring the instance to the playhead."""
        if self.document is not None:
            self.document.instance.adjustment = in_place if self.motion.in_place else None
            self.mix.pose(self.document.instance, self.playback)

    def announce(self, banner: Banner) -> None:
        if banner not in self.banners:
            self.banners = [*self.banners, banner][-MAX_BANNERS:]
