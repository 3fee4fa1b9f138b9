"""Keeps the scene's documents true to its description and to the files on disk."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from viewer.app.files.opener import Failure, Opener, Places, catalogue_of, one_model
from viewer.app.files.watcher import Watcher
from viewer.app.shell.messages import losses, refusals
from viewer.app.state.banner import Banner
from viewer.app.state.document import Document
from viewer.app.state.requests import WindowRequest
from viewer.app.state.state import State
from viewer.model import Clip, ModelError, RenderModel
from viewer.model.name_matching import labels
from viewer.resources.dependencies import FileDependencies
from viewer.scene.description import ObjectDescription, Source
from viewer.words import counted


@dataclass
class _Followed:
    """One object's file, as it is described."""

    source: Source
    watcher: Watcher
    due: bool  # to be read. A failure clears this too, so nothing is tried in a loop
    remap: bool = False  # only its bone map has changed, so no file need be read
    unprompted: bool = False  # because it changed on disk
    seen: FileDependencies | None = None  # those of the reading whose banners were shown
    banners: list[Banner] = field(default_factory=list)


class SceneReader:
    """Reads one object at a time. Its old reading stays on screen meanwhile, and after a failure."""

    def __init__(self, state: State, wake: Callable[[], None], upload: Callable[[Document], Failure | None]) -> None:
        self.opener = Opener(wake)
        self._state, self._wake, self._upload = state, wake, upload
        self._followed: dict[str, _Followed] = {}
        self._reading: str | None = None

    @property
    def reading(self) -> Path | None:
        return None if self._reading is None or self._followed[self._reading].remap else self.opener.reading

    def reload(self) -> None:
        self.cancel()
        for followed in self._followed.values():
            followed.due, followed.unprompted, followed.remap = True, False, False

    def cancel(self) -> None:
        """What is still unread waits for a reload."""
        self.opener.cancel()
        self._reading = None
        for followed in self._followed.values():
            followed.due = False

    def forget(self) -> None:
        for name in list(self._followed):
            self._drop(name)

    def follow(self, *, may_start: bool) -> bool:
        """Returns whether a file has arrived."""
        state, arrived = self._state, False
        self._follow_description()
        for outcome in map(one_model, self.opener.outcomes()):
            assert self._reading is not None
            name, self._reading, arrived = self._reading, None, True
            self._take(name, self._followed[name], outcome)
        for name, followed in self._followed.items():
            if may_start and self._reading is None:
                if not followed.due and state.display.auto_reload and followed.watcher.take_change():
                    followed.due, followed.unprompted, followed.remap = True, True, False
                if followed.due:
                    self._start(name, followed)
        state.remapping = self._reading is not None and self._followed[self._reading].remap
        return arrived

    def _start(self, name: str, followed: _Followed) -> None:
        self._reading, followed.due, old = name, False, self._state.documents.get(name)
        described = self._state.description[name]
        wanted = partial(_first_played, described, old)
        if old is not None and followed.remap:
            self.opener.remap(old, followed.source, wanted, described)
        else:
            self.opener.load(followed.source, Places.of(self._state), wanted, described)

    def _follow_description(self) -> None:
        state = self._state
        sources = {one.name: source for one in state.description.objects if (source := state.readable(one.source))}
        for name in [name for name, followed in self._followed.items() if sources.get(name) != followed.source]:
            if name in sources and self._differs_in_bone_map(name, sources[name]):
                self._remap(name, sources[name])
            else:
                self._drop(name)
        unread = {one.name for one in state.unread} if sources.keys() - self._followed.keys() else set()
        for name, source in sources.items():
            if name not in self._followed:
                self._followed[name] = _Followed(source, Watcher(self._wake), name in unread)
            self._greet(name)

    def _differs_in_bone_map(self, name: str, source: Source) -> bool:
        """And in nothing else, while no reading of its files is awaited."""
        followed, document = self._followed[name], self._state.documents.get(name)
        if document is None or ((followed.due or name == self._reading) and not followed.remap):
            return False
        return replace(document.source, bone_map=source.bone_map) == source

    def _remap(self, name: str, source: Source) -> None:
        followed = self._followed[name]
        followed.source, followed.remap, followed.unprompted = source, True, False
        followed.due = source != self._state.documents[name].source
        self._say(followed, [])
        self._stop_reading(name)

    def _drop(self, name: str) -> None:
        followed = self._followed.pop(name)
        followed.watcher.stop()
        self._say(followed, [])
        self._stop_reading(name)

    def _stop_reading(self, name: str) -> None:
        if name == self._reading:
            self.opener.cancel()
            self._reading = None

    def _greet(self, name: str, since: Document | None = None) -> None:
        """Watch a new reading's files, and say what it lacks."""
        followed, document = self._followed[name], self._state.documents.get(name)
        if document is None or document.source != followed.source or document.dependencies is followed.seen:
            return
        followed.seen, live = document.dependencies, self._state.scene.get(name)
        followed.watcher.watch(document.dependencies)
        misfits = [each.error for each in live.unresolved if isinstance(each.error, ModelError)] if live else []
        lacks = losses(document, since) + refusals(document)
        self._say(followed, lacks + [Banner("warning", str(error)) for error in misfits])

    def _say(self, followed: _Followed, banners: list[Banner]) -> None:
        """In place of what was said of that file before."""
        self._state.banners = [banner for banner in self._state.banners if banner not in followed.banners]
        followed.banners = banners
        for banner in banners:
            self._state.announce(banner)

    def _take(self, name: str, followed: _Followed, outcome: Document | Failure) -> None:
        old = self._state.documents.get(name)
        last_good = f"Still showing the last good {old.title}" if old and followed.unprompted else None
        if isinstance(outcome, Document):
            if old and last_good and (damage := fresh_damage(old.as_read, outcome.as_read)):
                followed.watcher.watch(outcome.dependencies)
                return self._say(followed, [Banner("warning", f"{last_good}; F5 loads the new one as it is. {damage}")])
            if (failure := self._upload(outcome)) is None:
                return self._put(name, followed, old, outcome)
        else:
            failure = outcome
        followed.watcher.watch(outcome.dependencies)
        text = f"{last_good}. {failure.message}" if last_good else failure.message
        retry = WindowRequest.RELOAD if failure.mendable else None
        return self._say(followed, [Banner("warning" if last_good else "error", text, True, retry, failure.folder)])

    def _put(self, name: str, followed: _Followed, old: Document | None, document: Document) -> None:
        state = self._state
        if old is state.main:
            state.previous = old if old and old.source == document.source else state.previous
            # An archive that waits for a choice keeps its list.
            if state.catalogue is None or state.catalogue.path == document.path:
                state.catalogue = catalogue_of(document, state.catalogue)
        state.put_document(name, document)
        relisted = old is not None and old.source.clips_from != document.source.clips_from
        self._greet(name, since=old if relisted else None)
        if old and (relisted or old.source.bone_map != document.source.bone_map):
            self._say(followed, followed.banners + _play_added(state, name, old.model, document.model))
        elif followed.unprompted:
            self._say(followed, [*followed.banners, Banner("info", f"Reloaded {document.title}")])


def _added(old: RenderModel, new: RenderModel) -> list[Clip]:
    known = {clip.name for clip in old.clips}
    return [clip for clip in new.clips if clip.name not in known]


def _first_played(described: ObjectDescription, old: Document | None, new: RenderModel) -> list[Clip]:
    """The clips that will play as soon as the model is shown."""
    names = filter(None, (described.clip, *described.mix.weights, *described.mix.layers))
    playing = [new.clips[index] for index in map(labels(new.clips).find, names) if index is not None]
    return playing + (_added(old.as_read, new)[:1] if old else [])


def _play_added(state: State, name: str, old: RenderModel, new: RenderModel) -> list[Banner]:
    """Start the first clip that came, or leave one that went. Returns what there is to say of those that came."""
    if (playing := state.description[name].clip) is not None and labels(new.clips).find(playing) is None:
        state.navigate(state.description.changed(name, clip=None))
    if not (added := _added(old, new)):
        return []
    if state.performing.name == name and playing not in {labels(new.clips)[clip.index] for clip in added}:
        state.choose_clip(added[0].index)
        state.playback.playing = True
    files = list(dict.fromkeys(clip.lender for clip in added))
    what = counted(len(added), "clip") if added[1:] else added[0].name
    banners = [Banner("info", f"Added {what} from {counted(len(files), 'file') if files[1:] else files[0]}")]
    if doubted := {clip.lender: clip.origin.doubts for clip in added if clip.origin and clip.origin.doubts}:
        file, doubts = next(iter(doubted.items()))
        others = f" and {counted(len(doubted) - 1, 'other file')}" if len(doubted) > 1 else ""
        banners.append(Banner("warning", f"{file}{others} may look wrong: {doubts[0]}. See the Retarget tab."))
    return banners


def fresh_damage(old: RenderModel, new: RenderModel) -> str | None:
    """What the new reading lost and the old did not. Half of a text file often loads, less its end."""
    before = {finding.code: finding.count for finding in old.report.findings}
    for finding in new.report.findings:
        lost = finding.severity == "error" or finding.code == "texture-unreadable"
        if lost and finding.count > before.get(finding.code, 0):
            return f"{finding.where}: {finding.message}"
    return None
