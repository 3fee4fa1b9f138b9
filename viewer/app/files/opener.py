"""Reads files off the UI thread, one opening at a time."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from queue import SimpleQueue
from threading import Event, Thread
from typing import Any

from viewer.animation import ModelInstance
from viewer.app.files.catalogue import Catalogue
from viewer.app.files.external_clips import Borrowed, Offer
from viewer.app.files.playlist import Playlist
from viewer.app.shell.errors import describe
from viewer.app.state.document import Document, EnvironmentMap
from viewer.app.state.requests import Reopen
from viewer.gpu.shading.environment import Environment
from viewer.loading import ARCHIVE_EXTENSIONS, EntryNeeded, is_container, load, models_in
from viewer.model import ModelError, RenderModel, Report
from viewer.resources.dependencies import FileDependencies

THREAD_NAME = "model loader"
_SAMPLED = 4  # files of a drop that are tried for clips, besides the first, evenly spread


@dataclass(frozen=True)
class LoadOptions:
    entry: str | None = None
    search_paths: tuple[Path, ...] = ()
    parts: tuple[Path, ...] = ()
    clips_from: tuple[Path, ...] = ()
    own_translations: bool = False
    allowed_folders: tuple[Path, ...] = ()  # those that were opened
    encoding: str | None = None

    def given(self) -> dict[str, Any]:
        """Those that were set, as keyword arguments for `load`."""
        return {name: value for name, value in vars(self).items() if value not in (None, ())}


@dataclass(frozen=True)
class Failure:
    message: str
    retry: Reopen | None = None  # if another search path might mend it
    request: Reopen | None = field(default=None, compare=False)  # what failed, if it was a model
    dependencies: FileDependencies = field(default_factory=FileDependencies, compare=False)
    folder: Path | None = None  # that would mend it, if it were allowed


Outcome = Document | Catalogue | Playlist | EnvironmentMap | Offer | Failure


class Opener:
    """Starting anything cancels what went before, whose outcomes are then never seen."""

    def __init__(self, wake: Callable[[], None]) -> None:
        self._wake = wake
        self._options = LoadOptions()
        self._named: Sequence[Path] = ()
        self._outcomes: SimpleQueue[Outcome] = SimpleQueue()
        self._cancelled = Event()

    def open(self, paths: Sequence[Path], options: LoadOptions, onto: Document | None = None) -> None:
        """Load the first of some files and folders, and list the files to step through.

        If they were dropped `onto` a model that they have clips for, the one outcome is an offer.
        """
        self._named = [_anchored(path) for path in paths]
        self._options = replace(options, allowed_folders=tuple(filter(_is_folder, self._named)))
        opening = self._opening(self._named)
        self._start(opening if onto is None else _offering(self._named, onto, options, opening))

    def read_with(self, search_paths: tuple[Path, ...], encoding: str | None) -> None:
        """For the loads that follow."""
        self._options = replace(self._options, search_paths=search_paths, encoding=encoding)

    def load(self, path: Path) -> None:
        """Load one file of the playlist."""
        self._start(self._loading(path))

    def reopen(self, request: Reopen) -> None:
        options = replace(self._options, entry=request.entry, parts=request.parts)
        if (borrowed := request.borrowed) is not None:
            options = replace(options, clips_from=borrowed.paths, own_translations=borrowed.own_translations)
        self._start(_reading(request.path, options))

    def load_environment(self, path: Path) -> None:
        self._start(_lighting(path.absolute()))

    def cancel(self) -> None:
        self._cancelled.set()
        self._cancelled, self._outcomes = Event(), SimpleQueue()

    def outcomes(self) -> Iterator[Outcome]:
        while not self._outcomes.empty():
            yield self._outcomes.get()

    def _start(self, steps: Iterator[Outcome | None]) -> None:
        self.cancel()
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

    def _opening(self, paths: Sequence[Path]) -> Iterator[Outcome | None]:
        if len(paths) == 1 and (not _is_folder(paths[0]) or is_container(paths[0])):
            for outcome in self._loading(paths[0]):
                yield outcome
                if isinstance(outcome, Document):  # after a failure the old playlist stays, like the old model
                    yield (
                        _among_neighbours(paths[0]) if is_there(paths[0]) and not _is_folder(paths[0]) else Playlist()
                    )
                elif isinstance(outcome, Catalogue):
                    yield Playlist()
            return
        try:
            files = [file for path in paths for file in (models_in(path) if _is_folder(path) else [path])]
        except ModelError as error:
            yield Failure(str(error))
            return
        if files:
            yield Playlist(tuple(dict.fromkeys(files)))
            yield from self._loading(files[0])
        else:
            yield Failure(f"{paths[0]}: no models found in this folder; open one that holds model files")

    def _loading(self, path: Path) -> Iterator[Outcome | None]:
        # An entry's name, or a part, means something only to the file it was given for.
        return _reading(path, self._options if path in self._named else replace(self._options, entry=None, parts=()))


def catalogue_of(document: Document, current: Catalogue | None) -> Catalogue | None:
    """The list to show beside a document. That of the same file stays, with its filter."""
    model = document.model
    names = tuple(model.entries)
    chosen = names.index(model.entry) if model.entry in names else None
    if current is not None and (current.path, current.entries) == (document.path, names):
        current.chosen = chosen
        return current
    if len(names) < 2:
        return None
    return Catalogue(document.path, names, chosen, has_default=not is_container(document.path), kind=model.entry_kind)


def search_place(path: Path) -> Path:
    """What to search, given a folder, an archive, or one of the files that are sought."""
    return path if _is_folder(path) or path.suffix.lower() in ARCHIVE_EXTENSIONS else path.parent


def is_panorama(path: Path) -> bool:
    return path.suffix.lower() == ".hdr" and not _is_folder(path)


def _reading(path: Path, options: LoadOptions) -> Iterator[Outcome | None]:
    dependencies, borrowed = FileDependencies(), Borrowed(options.clips_from, options.own_translations)
    request = Reopen(path, options.entry, options.parts, borrowed)
    try:
        with dependencies.recording():
            model = load(path, dress=True, **options.given())
        yield None
        with dependencies.recording():
            model.prepare()
        yield Document(
            path, model, ModelInstance(model), options.entry, options.parts, borrowed, dependencies
        ).measured()
    except EntryNeeded as needed:
        yield Catalogue(path, tuple(needed.entries))
    except ModelError as error:
        mendable = error.remedy is not None or not path.is_absolute()
        yield Failure(str(error), request if mendable else None, request, dependencies, error.folder)
    except Exception as error:
        yield replace(_failure(path, error), request=request, dependencies=dependencies)


def _offering(
    paths: Sequence[Path], onto: Document, options: LoadOptions, opening: Iterator[Outcome | None]
) -> Iterator[Outcome | None]:
    """The outcomes of `opening` are held back meanwhile, so that a model of another rig is read only once."""
    from viewer.loading.external_clips import lending_files

    held = []
    for outcome in opening:
        held.append(outcome)
        yield None
    read = {outcome.path: outcome.model for outcome in held if isinstance(outcome, Document)}
    browsed = any(isinstance(outcome, Catalogue) for outcome in held)
    files = [] if browsed else lending_files(paths, onto.path, Report())
    for file in files[:: len(files) // (_SAMPLED + 1) or 1][: _SAMPLED + 1]:
        if _lends(file, read.get(file), onto.model, options):
            yield Offer(tuple(paths), len(files))
            return
        yield None
    yield from held


def _lends(path: Path, donor: RenderModel | None, model: RenderModel, options: LoadOptions) -> bool:
    from viewer.loading.external_clips import suits

    with suppress(Exception):  # opening the file will name the cause
        return suits(donor or load(path, search_paths=options.search_paths, encoding=options.encoding), model)
    return False


def _lighting(path: Path) -> Iterator[Outcome]:
    try:
        yield EnvironmentMap(path, Environment.from_hdr(path))
    except Exception as error:
        yield _failure(path, error)


def _failure(path: Path, error: Exception) -> Failure:
    return Failure(str(error) if isinstance(error, ModelError) else f"{path.name} could not be read. {describe(error)}")


def _anchored(path: Path) -> Path:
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
