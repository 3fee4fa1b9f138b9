"""Everything the window shows, as plain data. Panels read it; commands and its own methods change it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from viewer.analysis.motion import in_place
from viewer.app.files.catalogue import Catalogue
from viewer.app.files.external_clips import Offer
from viewer.app.files.playlist import Playlist
from viewer.app.state.banner import Banner
from viewer.app.state.display import Display, PanelSizes, WindowSize
from viewer.app.state.document import Document, EnvironmentMap
from viewer.app.state.playback import Playback
from viewer.app.state.requests import CameraRequest, Reopen, Request
from viewer.app.state.selection import Selection
from viewer.app.tools.mixing.state import Mix
from viewer.app.tools.objects.state import Props
from viewer.app.tools.posing.state import Posing
from viewer.app.tools.weights.state import Weighting
from viewer.gpu.look import Look
from viewer.model.report import SEVERITIES

if TYPE_CHECKING:
    from viewer.model import Finding

MAX_BANNERS = 3
MAX_RECENT = 12

Part = str | type  # a field of `State`, or the class of a tool's own state
Own = TypeVar("Own")


@dataclass
class State:
    document: Document | None = None
    previous: Document | None = None  # the reading of the same file that the last reload replaced
    offer: Offer | None = None
    playback: Playback = field(default_factory=Playback)
    selection: Selection = field(default_factory=Selection)
    display: Display = field(default_factory=Display)
    window: WindowSize = field(default_factory=WindowSize)
    panels: PanelSizes = field(default_factory=PanelSizes)
    weighting: Weighting = field(default_factory=Weighting)
    posing: Posing = field(default_factory=Posing)
    mix: Mix = field(default_factory=Mix)
    props: Props = field(default_factory=Props)
    level: int | None = 0  # the pinned detail level; None goes by distance
    camera: int | None = None  # the node that the viewport looks through; it clears this when the user moves away
    environment: EnvironmentMap | None = None
    recent: list[Path] = field(default_factory=list)  # the latest first
    menu_filter: str = ""  # of the long menu that is open
    playlist: Playlist = field(default_factory=Playlist)
    catalogue: Catalogue | None = None
    encoding: str | None = None  # of text that states none; for this run only
    given_search_paths: tuple[Path, ...] = ()  # for this run only, and searched first
    search_paths: tuple[Path, ...] = ()
    banners: list[Banner] = field(default_factory=list)
    loading: Path | None = None  # the file being read
    loading_environment: Path | None = None
    camera_requests: list[CameraRequest] = field(default_factory=list)  # the viewport empties this
    window_requests: list[Request] = field(default_factory=list)  # the application empties this
    # Frames are drawn after input and during playback only. Whatever else moves, such as a gliding
    # camera, sets this on each frame that it wants another.
    redraw: bool = False
    working: bool = False  # like `redraw`, for work off the UI thread: asks for a frame in a little while
    _own: dict[type, Any] = field(default_factory=dict, compare=False)

    def of(self, kind: type[Own]) -> Own:
        """A tool's own state, made on first use."""
        if kind not in self._own:
            self._own[kind] = kind()
        return cast(Own, self._own[kind])

    def put(self, own: object) -> None:
        """Replace a tool's own state."""
        self._own[type(own)] = own

    def part(self, part: Part) -> object:
        return getattr(self, part) if isinstance(part, str) else self.of(part)

    @property
    def awaited(self) -> Path | None:
        """A file that is being read, of whatever kind."""
        return self.loading or self.loading_environment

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
        display, environment = self.display, self.environment.environment if self.environment else None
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
            self.document.instance.adjustment = in_place if self.playback.in_place else None
            self.mix.pose(self.document.instance, self.playback)

    def announce(self, banner: Banner) -> None:
        if banner not in self.banners:
            self.banners = [*self.banners, banner][-MAX_BANNERS:]
