"""Reads files off the UI thread, one opening at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from queue import SimpleQueue
from threading import Event, Thread

from viewer.animation import ModelInstance
from viewer.animation.retarget.bone_map import BoneMap
from viewer.app.files.catalogue import Catalogue
from viewer.app.files.listing import Listing
from viewer.app.files.playlist import Playlist
from viewer.app.shell.errors import describe
from viewer.app.state.document import Document, EnvironmentMap
from viewer.app.state.state import State
from viewer.gpu.shading.environment import Environment
from viewer.loading import ARCHIVE_EXTENSIONS, EntryNeeded, is_container, models_in
from viewer.model import Clip, ModelError, RenderModel, Report
from viewer.resources.archives.neverwinter import blueprint_kind
from viewer.resources.dependencies import FileDependencies
from viewer.scene.description import ObjectDescription, Source
from viewer.scene.evaluation import read_source

THREAD_NAME = "model loader"
_SAMPLED = 4  # files of a drop that are tried for clips, besides the first, evenly spread


@dataclass(frozen=True)
class LoadOptions:
    """Those of the command line."""

    entry: str | None = None
    search_paths: tuple[Path, ...] = ()
    parts: tuple[Path, ...] = ()
    clips_from: tuple[Path, ...] = ()
    own_translations: bool = False
    encoding: str | None = None
    bone_map: BoneMap | None = None


@dataclass(frozen=True)
class Opening:
    """The files and folders that the user last opened. Its options hold for those that are stepped to."""

    paths: tuple[Path, ...] = ()
    options: LoadOptions = LoadOptions()


@dataclass(frozen=True)
class Places:
    """Where a model may find its files, besides its own folder."""

    search_paths: tuple[Path, ...] = ()
    allowed_folders: tuple[Path, ...] = ()

    @staticmethod
    def of(state: State, opening: Opening | None = None) -> "Places":
        """A saved search path may be on a drive that is not there today."""
        searched = (*state.given_search_paths, *filter(is_there, state.search_paths))
        return Places(searched, tuple(filter(_is_folder, (opening or state.of(Opening)).paths)))


@dataclass(frozen=True)
class Failure:
    message: str
    source: Source | None = None  # what failed, if it was a model
    mendable: bool = False  # by another search path
    folder: Path | None = None  # that would mend it, if it were allowed
    dependencies: FileDependencies = field(default_factory=FileDependencies, compare=False)


@dataclass(frozen=True)
class Offer:
    """A drop on the open model, which waits for the user to say what it is for."""

    paths: tuple[Path, ...]  # as dropped
    opened: tuple["Outcome", ...]  # what opening them gave
    clip_files: int  # how many files they come to, if they have clips for the open rig; else 0
    document: Document | None  # if it is one model with a mesh


Outcome = Document | Catalogue | Listing | Playlist | EnvironmentMap | Offer | Failure
Wanted = Callable[[RenderModel], Iterable[Clip]]  # the added clips to retarget before a model is shown


class Opener:
    """Starting anything cancels what went before, whose outcomes are then never seen."""

    def __init__(self, wake: Callable[[], None]) -> None:
        self.reading: Path | None = None  # until what it holds is taken from `outcomes`
        self._wake = wake
        self._outcomes: SimpleQueue[Outcome] = SimpleQueue()
        self._cancelled = Event()

    def open(self, paths: Sequence[Path], first: Source, places: Places, onto: Document | None = None) -> None:
        """Load the first of some files and folders as `first` says, and list the files to step through.

        If they were dropped `onto` a model that could take them, the one outcome is an offer.
        """
        steps = _opening(paths, first, places)
        self._start(paths[0], steps if onto is None else _offering(paths, onto, first, places, steps))

    def load(
        self,
        source: Source,
        places: Places,
        wanted: Wanted = lambda model: (),
        described: ObjectDescription | None = None,
    ) -> None:
        """The document comes stood up and edited as `described`."""
        self._start(source.path, _reading(source, places, wanted, described))

    def remap(self, document: Document, source: Source, wanted: Wanted, described: ObjectDescription) -> None:
        """For a source that differs from the document's in its bone map alone."""
        self._start(source.path, _remapping(document, source, wanted, described))

    def load_environment(self, path: Path) -> None:
        self._start(path, _lighting(path.absolute()))

    def cancel(self) -> None:
        self._cancelled.set()
        self._cancelled, self._outcomes, self.reading = Event(), SimpleQueue(), None

    def outcomes(self) -> Iterator[Outcome]:
        while not self._outcomes.empty():
            if not isinstance(outcome := self._outcomes.get(), Playlist):
                self.reading = None
            yield outcome

    def _start(self, path: Path, steps: Iterator[Outcome | None]) -> None:
        self.cancel()
        self.reading = path
        # A daemon, so that quitting never waits for a large file.
        arguments = (steps, self._outcomes, self._cancelled)
        Thread(target=self._work, args=arguments, name=THREAD_NAME, daemon=True).start()

    def _work(self, steps: Iterator[Outcome | None], outcomes: SimpleQueue[Outcome], cancelled: Event) -> None:
        """A step of None is only a chance to stop."""
        for outcome in steps:
            if cancelled.is_set():
                return
            if outcome is not None:
                outcomes.put(outcome)
                self._wake()


def _opening(paths: Sequence[Path], first: Source, places: Places) -> Iterator[Outcome | None]:
    if len(paths) == 1 and (not _is_folder(paths[0]) or is_container(paths[0])):
        for outcome in _reading(first, places):
            yield outcome
            if isinstance(outcome, Document):  # after a failure the old playlist stays, like the old model
                yield _among_neighbours(paths[0]) if is_there(paths[0]) and not _is_folder(paths[0]) else Playlist()
            elif isinstance(outcome, Catalogue):
                yield Playlist()
                yield _listing_of(outcome)
    elif any(map(_is_folder, paths)):
        yield _listing(paths, places, first.encoding)
    else:
        yield Playlist(tuple(dict.fromkeys(paths)))
        yield from _reading(first, places)


def _listing(paths: Sequence[Path], places: Places, encoding: str | None) -> Listing | Failure:
    from viewer.batch.jobs import find_jobs

    if jobs := find_jobs(paths, search_paths=places.search_paths, encoding=encoding):
        return Listing(tuple(paths), tuple(jobs))
    return Failure(f"{paths[0]}: no models found in this folder or its subfolders; open one that holds model files")


def _listing_of(archive: Catalogue) -> Listing:
    from viewer.batch.jobs import Job

    return Listing((archive.path,), tuple(Job(archive.path, entry, entry) for entry in archive.entries), archive.titles)


def _reading(
    source: Source, places: Places, wanted: Wanted = lambda model: (), described: ObjectDescription | None = None
) -> Iterator[Outcome | None]:
    dependencies = FileDependencies()
    try:
        with dependencies.recording():
            model = read_source(source, **vars(places))
        yield None
        with dependencies.recording():
            model.decode_images()
            prepare_clips(clip for clip in model.clips if clip.origin is None)
            prepare_clips(wanted(model))
        document = Document(source, ModelInstance(model), dependencies, titles=_titles(source, places, model.entries))
        yield (document.following(described) if described else document).measured()
    except EntryNeeded as needed:
        yield Catalogue(source.path, tuple(needed.entries), titles=_titles(source, places, needed.entries))
    except ModelError as error:
        mendable = error.remedy is not None or not source.path.is_absolute()
        yield Failure(str(error), source, mendable, error.folder, dependencies)
    except Exception as error:
        yield replace(_failure(source.path, error), source=source, dependencies=dependencies)


def _titles(source: Source, places: Places, entries: Sequence[str]) -> dict[str, str]:
    """The display names of the blueprints among a file's entries."""
    if any(map(blueprint_kind, entries)):
        with suppress(ModelError, OSError):
            modified = source.path.stat().st_mtime_ns
            return _read_titles(source.path, places.search_paths, source.encoding, tuple(entries), modified)
    return {}


@lru_cache(maxsize=1)
def _read_titles(path: Path, searched: tuple[Path, ...], encoding: str | None, *_version: object) -> dict[str, str]:
    """An install has thousands, and browsing opens one entry after another."""
    from viewer.loading.titles import entry_titles

    return {entry: title.name for entry, title in entry_titles(path, searched, encoding).items()}


def _remapping(
    document: Document, source: Source, wanted: Wanted, described: ObjectDescription
) -> Iterator[Outcome | None]:
    from viewer.loading.external_clips import with_bone_map

    try:
        model = with_bone_map(document.as_read, source.bone_map)
        yield None
        prepare_clips(wanted(model))
        remapped = Document(source, ModelInstance(model), document.dependencies, titles=document.titles)
        yield remapped.following(described).measured()
    except Exception as error:
        yield replace(_failure(source.path, error), source=source, dependencies=document.dependencies)


def prepare_clips(clips: Iterable[Clip]) -> None:
    """Read or retarget those that loading put off. It may be slow, on any thread."""
    for clip in clips:
        _ = clip.tracks, clip.fps


def _offering(
    paths: Sequence[Path], onto: Document, first: Source, places: Places, opening: Iterator[Outcome | None]
) -> Iterator[Outcome | None]:
    """The outcomes of `opening` are kept, so that a model is read once whatever the answer."""
    from viewer.loading.external_clips import lending_files

    held: list[Outcome] = []
    for outcome in opening:
        held += [outcome] if outcome else []
        yield None
    read = {outcome.path: outcome for outcome in held if isinstance(outcome, Document)}
    browsed = any(isinstance(outcome, Catalogue) for outcome in held)
    files, lends = [] if browsed else lending_files(paths, onto.path, Report()), False
    for file in files[:: len(files) // (_SAMPLED + 1) or 1][: _SAMPLED + 1]:
        if lends := _lends(read.get(file) or Source(file, encoding=first.encoding), onto.model, places):
            break
        yield None
    single = read.get(paths[0]) if len(paths) == 1 else None
    document = single if single and single.model.placements and not is_container(single.path) else None
    yield from [Offer(tuple(paths), tuple(held), len(files) * lends, document)] if lends or document else held


def _lends(donor: Document | Source, model: RenderModel, places: Places) -> bool:
    from viewer.loading.external_clips import suits

    try:
        return suits(donor.model if isinstance(donor, Document) else read_source(donor, **vars(places)), model)
    except Exception:  # opening the file will name the cause
        return False


def one_model(outcome: Outcome) -> Document | Failure:
    """For a reader that has no list to offer a choice from."""
    if isinstance(outcome, Catalogue):
        return Failure(f"{outcome.path.name} holds many models; choose a file of one")
    assert isinstance(outcome, Document | Failure)
    return outcome


def catalogue_of(document: Document, current: Catalogue | None) -> Catalogue | None:
    """The list to show beside a document. That of the same file stays, with its filter."""
    model = document.model
    names = tuple(model.entries)
    chosen = names.index(model.entry) if model.entry in names else None
    if current is not None and (current.path, current.entries) == (document.path, names):
        current.chosen, current.titles = chosen, document.titles
        return current
    if len(names) < 2:
        return None
    return Catalogue(document.path, names, chosen, not is_container(document.path), model.entry_kind, document.titles)


def search_place(path: Path) -> Path:
    """What to search, given a folder, an archive, or one of the files that are sought."""
    return path if _is_folder(path) or path.suffix.lower() in ARCHIVE_EXTENSIONS else path.parent


def is_panorama(path: Path) -> bool:
    return path.suffix.lower() == ".hdr" and not _is_folder(path)


def _lighting(path: Path) -> Iterator[Outcome]:
    try:
        yield EnvironmentMap(path, Environment.from_hdr(path))
    except Exception as error:
        yield _failure(path, error)


def _failure(path: Path, error: Exception) -> Failure:
    return Failure(str(error) if isinstance(error, ModelError) else f"{path.name} could not be read. {describe(error)}")


def anchored(path: Path) -> Path:
    """Absolute, unless nothing is there: then it is a name, which is for the loader to seek."""
    return path.absolute() if is_there(path) else path


def is_there(path: Path) -> bool:
    try:
        return path.exists()
    except OSError:
        return False


def _is_folder(path: Path) -> bool:
    try:
        return path.is_dir()
    except OSError:  # loading it will name the cause
        return False


def _among_neighbours(path: Path) -> Playlist:
    try:
        files = models_in(path.parent)
    except ModelError:  # a file can be readable in a folder that cannot be listed
        files = []
    if path not in files:
        files.insert(0, path)
    return Playlist(tuple(files), files.index(path))
