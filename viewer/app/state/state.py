"""Everything the window shows, as plain data. Panels read it; commands and its own methods change it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from viewer.animation.instance import preview_springs
from viewer.app.files.catalogue import Catalogue
from viewer.app.files.playlist import Playlist
from viewer.app.state.banner import Banner
from viewer.app.state.display import Display, PanelSizes, WindowSize
from viewer.app.state.document import Document, EnvironmentMap
from viewer.app.state.history import History, Snapshot
from viewer.app.state.playback import Playback
from viewer.app.state.requests import CameraRequest, Request, Show, WindowRequest
from viewer.app.state.selection import Selection
from viewer.app.state.weighting import Weighting
from viewer.model.name_matching import labels
from viewer.model.report import SEVERITIES
from viewer.scene.description import CameraDescription, ObjectDescription, SceneDescription, Source
from viewer.scene.evaluation import apply
from viewer.scene.notes import Review
from viewer.scene.scene import Scene
from viewer.scene.workspace_files import readable_source

if TYPE_CHECKING:
    from viewer.animation.blending import Blend
    from viewer.editing.edits import Edit
    from viewer.model import Clip, Finding, ModelError

MAX_BANNERS = 3
MAX_RECENT = 12

Part = str | type  # a field of `State`, or the class of a tool's own state
Own = TypeVar("Own")


@dataclass(frozen=True)
class Baking:
    """An added clip of the performer that is retargeted off the UI thread, and what to do with it then."""

    performer: Document
    clip: Clip
    then: Callable[[], None]


@dataclass(frozen=True)
class _Awaited:
    """What to do once an object is shown with these edits."""

    edits: tuple[Edit, ...]
    then: Callable[[], None]


@dataclass(frozen=True)
class _Visit:
    """How a file's scene was left."""

    description: SceneDescription
    history: History
    playback: Playback
    camera: CameraDescription
    review: Review


@dataclass
class State:
    """The scene changes only by `edit`, `undo` and the like, which replace `description`. `scene` then follows it.

    The description holds the objects and the subject. The playhead, the camera and the look change on every frame
    and are no steps to undo, so they are kept apart, and `viewport.picture.describe` joins them.
    """

    description: SceneDescription = field(default_factory=SceneDescription)
    review: Review = field(default_factory=Review)  # notes and verdicts; they change by `annotate`
    history: History = field(default_factory=History)
    documents: dict[str, Document] = field(default_factory=dict)  # by object; one may lag behind its description
    # The files that a workspace names and cannot have. They stay in the description, and are never read.
    blocked: Mapping[Path, ModelError] = field(default_factory=dict)
    blocked_findings: list[Finding] = field(default_factory=list)
    scene: Scene = field(default_factory=Scene, compare=False)
    opened: int = 0  # counts the times that another file took the scene's place
    previous: Document | None = None  # the reading of the first object's file that the last reload replaced
    ghost: Document | None = None  # another version of the first object, to show over it
    reblend: Callable[[Blend], Blend] | None = None  # what the performer plays in passing, such as a cross-fade
    playback: Playback = field(default_factory=Playback)
    selection: Selection = field(default_factory=Selection)
    display: Display = field(default_factory=Display)
    window: WindowSize = field(default_factory=WindowSize)
    panels: PanelSizes = field(default_factory=PanelSizes)
    weighting: Weighting = field(default_factory=Weighting)
    camera: CameraDescription = field(default_factory=CameraDescription)  # the viewport keeps it true
    viewport_size: tuple[int, int] = (1280, 720)  # likewise; real pixels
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
    remapping: bool = False  # a changed bone map is being applied
    baking: Baking | None = None  # a frame task sees to it
    on_select: Callable[[State, int], None] | None = None  # a tool that waits for the user to pick a bone
    camera_requests: list[CameraRequest | CameraDescription] = field(default_factory=list)  # the viewport empties this
    window_requests: list[Request] = field(default_factory=list)  # the application empties this
    # Frames are drawn after input and during playback only. Whatever else moves, such as a gliding
    # camera, sets this on each frame that it wants another.
    redraw: bool = False
    working: bool = False  # like `redraw`, for work off the UI thread: asks for a frame in a little while
    _own: dict[type, Any] = field(default_factory=dict, compare=False)
    _visits: dict[tuple[Path, str | None], _Visit] = field(default_factory=dict, compare=False)
    _awaited: dict[str, _Awaited] = field(default_factory=dict, compare=False)  # by object
    _is_visit: bool = True  # opening the first object's file again brings this scene back
    _selected_in: tuple[str, Document] | None = None
    _playing: tuple[str, str | None, Clip | None] | None = None  # the performer, and the clip that `playback` is for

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
    def subject(self) -> ObjectDescription:
        """The object that the panels show: the selected one, else the first. There must be a `document`."""
        live = self.scene.get(self.description.subject) or self.scene.objects[0]
        return self.description[live.name]

    @property
    def document(self) -> Document | None:
        """The subject's."""
        scene = self.scene
        return self.documents[(scene.get(self.description.subject) or scene.objects[0]).name] if scene.objects else None

    @property
    def main(self) -> Document | None:
        """The first object's: the file that was opened."""
        return self.documents[self.scene.objects[0].name] if self.scene.objects else None

    @property
    def performer(self) -> Document | None:
        """That of the object whose clips the timeline plays. `playback.clip` counts among them."""
        return self.documents[self.scene.performer.name] if self.scene.performer else None

    @property
    def performing(self) -> ObjectDescription:
        """The performer's description. There must be a `document`."""
        return self.description[(self.scene.performer or self.scene.objects[0]).name]

    @property
    def keyed_node(self) -> int | None:
        """The selected node, if it is the performer's, so that the timeline can show its keys."""
        return self.selection.node if self.document is self.performer else None

    @property
    def unread(self) -> list[ObjectDescription]:
        """The objects whose files have yet to be read as they are described."""
        read = {name: document.source for name, document in self.documents.items()}
        return [one for one in self.description.objects if read.get(one.name) != self.readable(one.source)]

    @property
    def editing(self) -> list[ObjectDescription]:
        """The objects whose edits have yet to be applied. A frame task sees to them."""
        read = self.documents
        return [one for one in self.description.objects if one.name in read and read[one.name].edits != one.edits]

    def readable(self, source: Source) -> Source | None:
        """Without its blocked parts and clips. None if the model itself is blocked."""
        return readable_source(source, self.blocked) if self.blocked else source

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
        if (document := self.document) is None:
            return []
        reported, checked = (*self.blocked_findings, *document.model.report.findings), document.checked
        found = {finding.code: finding for finding in (*reported, *(checked.result() if checked.done() else ()))}
        return sorted(found.values(), key=lambda finding: SEVERITIES.index(finding.severity))

    @property
    def stepped_catalogue(self) -> Catalogue | None:
        """The catalogue, if previous and next go through it. An archive met among files is stepped past.

        Entries that the browser put in the playlist go first, until the catalogue is filtered or chosen from.
        """
        catalogue = self.catalogue
        if catalogue is None or catalogue.has_default or (self.playlist.entries and not catalogue.query):
            return None
        return catalogue if catalogue.chosen is not None or catalogue.path not in self.playlist.paths else None

    def choose_entry(self, index: int) -> None:
        if (catalogue := self.catalogue) is not None:
            catalogue.chosen = index
            if self.playlist.entries and not catalogue.has_default:
                self.playlist = Playlist()
            self.window_requests.append(Show(Source(catalogue.path, catalogue.entries[index])))

    def search_in(self, paths: Iterable[Path]) -> None:
        """Replace the saved search paths, and read again what is shown, and what failed for want of one."""
        self.search_paths = tuple(dict.fromkeys(paths))
        retries = [banner.retry for banner in self.banners if banner.retry not in (None, WindowRequest.RELOAD)]
        self.window_requests += [WindowRequest.RELOAD, *filter(None, retries[-1:])]

    def remember(self, path: Path) -> None:
        self.recent = list(dict.fromkeys([path, *self.recent]))[:MAX_RECENT]

    # Opening and reloading.

    def source_for(self, path: Path, entry: str | None) -> Source | None:
        """How a file was last set up to be read, if it has been shown before."""
        self._note_visit()
        visit = self._visits.get((path, entry))
        return visit.description.objects[0].source if visit else None

    def show(self, document: Document) -> None:
        """Replace the scene by a file's. One that was shown before comes back as it was left."""
        self._note_visit()
        visit = self._visits.get((document.path, document.source.entry))
        up = self.main.up if self.main and self.main.path == document.path else None  # a file's entries stand alike
        description = visit.description if visit else SceneDescription().added(document.source, up=up)
        name = description.objects[0].name
        self.description = replace(description.changed(name, source=document.source), subject=None)
        self.history, self.camera = (visit.history, visit.camera) if visit else (History(), CameraDescription())
        self.review = visit.review if visit else Review()
        self._begin_scene({name: document}, as_visit=True)
        if visit and visit.playback.clip == self.playback.clip:
            self.playback.resume(visit.playback)
        self.playback.playing = self.playback.clip is not None and (visit is None or visit.playback.playing)
        self.pose()

    def show_workspace(self, description: SceneDescription, review: Review, *, as_visit: bool) -> None:
        """Replace the scene by one whose files have yet to be read. It starts paused."""
        self._note_visit()
        self.description, self.review, self.history, self.camera = description, review, History(), description.camera
        self.playback.start(None)
        self.playback.playing, self.selection = False, Selection()
        self._begin_scene({}, as_visit=as_visit)

    def _begin_scene(self, documents: dict[str, Document], *, as_visit: bool) -> None:
        self.documents, self.scene, self.opened = documents, Scene(), self.opened + 1
        self.blocked, self.blocked_findings, self._is_visit, self._awaited = {}, [], as_visit, {}
        self.display.level_by_distance = False
        self.previous = self._selected_in = self._playing = None
        self._follow()

    def put_document(self, name: str, document: Document) -> None:
        """An object's file has been read, read again or edited. Everything that was done to it stays."""
        self._follow({**self.documents, name: document})

    def _note_visit(self) -> None:
        if (main := self.main) is not None and self._is_visit and not self.blocked:
            visit = _Visit(self.description, self.history, replace(self.playback), self.camera, self.review)
            self._visits[main.path, main.source.entry] = visit

    # Changing the scene.

    def edit(self, description: SceneDescription, documents: Mapping[str, Document] | None = None) -> None:
        """A step that can be undone. `documents` are those of new objects, if they have been read already."""
        if description.objects != self.description.objects:
            self.history.record(self._snapshot)
        self.navigate(description, documents)

    def navigate(self, description: SceneDescription, documents: Mapping[str, Document] | None = None) -> None:
        """As `edit`, for what only chooses where to look: no step to undo."""
        if description != self.description or documents:
            self.description = description
            self._follow({**self.documents, **(documents or {})})

    def change(self, **fields: Any) -> None:
        """Edit some fields of the subject."""
        self.edit(self.description.changed(self.subject.name, **fields))

    def hold(self, mapping: str, values: Mapping[str, Any]) -> None:
        """Edit some entries of one of the subject's mappings, such as "morphs". None hands one back to the file."""
        merged = {**getattr(self.subject, mapping), **values}
        self.change(**{mapping: {label: value for label, value in merged.items() if value is not None}})

    def add_edits(self, *edits: Edit, to: str | None = None, then: Callable[[], None] = lambda: None) -> None:
        """To an object, by default the subject, as one step to undo. `then` is called once the result is shown."""
        one = self.subject if to is None else self.description[to]
        self._awaited[one.name] = _Awaited((*one.edits, *edits), then)
        self.edit(self.description.changed(one.name, edits=(*one.edits, *edits)))

    def annotate(self, review: Review) -> None:
        """Other notes or verdicts, as a step that can be undone."""
        if review != self.review:
            self.history.record(self._snapshot)
            self.review, self.redraw = review, True

    @property
    def _snapshot(self) -> Snapshot:
        return Snapshot(self.description.objects, self.review)

    def undo(self) -> None:
        self._restore(self.history.undo(self._snapshot))

    def redo(self) -> None:
        self._restore(self.history.redo(self._snapshot))

    def _restore(self, snapshot: Snapshot) -> None:
        """Each object goes on playing the clip that it plays now."""
        objects, self.review = snapshot.objects, snapshot.review
        now = {one.name: {"clip": one.clip, "pose": one.pose} for one in self.description.objects}
        kept = tuple(replace(one, **now.get(one.name, {})) for one in objects)  # type: ignore[arg-type]
        subject = self.description.subject
        self.navigate(
            replace(self.description, objects=kept, subject=subject if subject in {one.name for one in kept} else None)
        )

    def _follow(self, documents: Mapping[str, Document] | None = None) -> None:
        """Bring the live scene, the selection and the playhead into line with the description."""
        before, documents = self.documents, self.documents if documents is None else documents
        self.documents = {
            one.name: document.following(one, quickly=True)
            for one in self.description.objects
            if (document := documents.get(one.name)) is not None
        }
        for name, document in self.documents.items():
            if (old := before.get(name)) and old is not document and old.as_read is document.as_read:
                self._follow_renaming(name, old, document)
        instances = {name: document.instance for name, document in self.documents.items()}
        apply(self.scene, replace(self.description, time=self.playback.time), instances)
        self._follow_subject()
        self._follow_clip()
        if self.baking is not None and self.baking.performer is not self.performer:
            self.baking = None
        self.pose()
        self.redraw = True
        for name in self._awaited.keys() - {one.name for one in self.editing}:
            awaited = self._awaited.pop(name, None)
            if awaited and name in self.documents and self.documents[name].edits == awaited.edits:
                awaited.then()

    def _follow_renaming(self, name: str, old: Document, new: Document) -> None:
        """A clip plays on under a new name. If it has gone, as a copy does on undo, the one before it plays."""
        clip, now = self.description[name].clip, labels(new.model.clips)
        if clip is not None and now.find(clip) is None and (index := labels(old.model.clips).find(clip)) is not None:
            count = len(new.model.clips)
            index = min(max(index - (count < len(old.model.clips)), 0), count - 1)
            self.description = self.description.changed(name, clip=now[index] if count else None)

    def _follow_subject(self) -> None:
        """The selection outlasts a reload of its object, and the inspected vertex an edit."""
        before, document = self._selected_in, self.document
        self._selected_in = (self.subject.name, document) if document else None
        if self._selected_in != before:
            vertex = self.weighting.vertex
            self.weighting.forget_vertices()
            if before and document and before[1].as_read is document.as_read:
                self.weighting.vertex = vertex
            if before and document and before[0] == self.subject.name:
                self.selection = self.selection.carried(before[1].model, document.model)
            else:
                self.selection = Selection()

    def _follow_clip(self) -> None:
        """The same clip, read again, keeps its place, its loop range and its zoom."""
        if (performer := self.scene.performer) is None or performer.looping is None:
            return
        clip, before = performer.looping.clip, self._playing
        label = labels(performer.model.clips)[clip.index] if clip else None
        self._playing = performer.name, label, clip
        if self._playing != before:
            left = replace(self.playback)
            self.playback.start(clip)
            if before is not None and (before[0] != performer.name or before[1] == label):
                self.playback.resume(left, ranges=before[0] == performer.name)

    # Playing and selecting.

    def choose_clip(self, index: int | None, *, bind: bool = False) -> None:
        """Among the performer's, from its start. None is the rest pose, or with `bind` the bind pose."""
        if (performer := self.performer) is None:
            return
        clips, self.baking = performer.model.clips, None
        if index is not None and self.put_off(clips[index], lambda: self.choose_clip(index)):
            return
        chosen = (
            {"pose": "bind" if bind else "rest"} if index is None else {"pose": "clip", "clip": labels(clips)[index]}
        )
        self.navigate(self.description.changed(self.performing.name, **chosen))
        self.playback.start(None if index is None else clips[index])

    def put_off(self, clip: Clip, use: Callable[[], None]) -> bool:
        """Whether the performer's clip has yet to be retargeted. If so, `use` is called once it has been."""
        if clip.origin is None or clip.ready or self.performer is None:
            return False
        self.baking, self.redraw = Baking(self.performer, clip, use), True
        return True

    def step_clip(self, steps: int) -> None:
        """Move round the clip list. The rest pose is its first row."""
        if self.performer is not None:
            rows = [None, *range(len(self.performer.model.clips))]
            current = self.baking.clip.index if self.baking else self.playback.clip
            self.choose_clip(rows[(rows.index(current) + steps) % len(rows)])

    def select(self, node: int | None, *, reveal: bool = True, extend: bool = False) -> None:
        """A node of the subject. With `extend` it joins the selection, or leaves it if it was in it."""
        before = self.selection.nodes if extend else ()
        nodes = [kept for kept in before if kept != node] + ([] if node is None or node in before else [node])
        self.selection.node, self.selection.others = nodes[-1] if nodes else None, tuple(nodes[:-1])
        self.selection.reveal, self.selection.whole = reveal and node is not None, False
        if node is not None and self.on_select is not None:
            self.on_select(self, node)

    def select_object(self, name: str | None) -> None:
        """Make it the subject, selected as a whole. None selects nothing, and the first object is the subject."""
        self.navigate(replace(self.description, subject=name))
        self.select(None)
        self.selection.whole = name is not None

    def pose(self) -> None:
        """Bring the scene to the playhead."""
        for one in self.scene.objects:
            if one.model.dynamics:
                one.instance.springs = self.display.sway
                preview_springs(one.instance, playing=self.playback.moving and not self.playback.reverse)
        if (performer := self.scene.performer) is not None and (blend := performer.looping) is not None:
            performer.instance.play(self.reblend(blend) if self.reblend else blend, self.playback.time)
        self.scene.update()

    def announce(self, banner: Banner) -> None:
        if banner not in self.banners:
            self.banners = [*self.banners, banner][-MAX_BANNERS:]
