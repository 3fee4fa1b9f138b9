"""File dependencies of a load, found or missing, so that a change to any can be noticed."""

import stat
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from viewer.resources.listings import Listing, listing_of

Stamp = tuple[int, int, int] | None  # None where there is nothing
Sighting = tuple[list[Stamp], list[frozenset[str]]]


class Wanted(NamedTuple):
    """One whole name, or else the visible names with a start and an end. Letter case does not count."""

    name: str = ""
    start: str = ""
    end: str = ""

    def among(self, listing: Listing) -> list[str]:
        if self.name:
            return list(filter(None, [listing.spelled(self.name)]))
        return [name for name in listing.matching(self.start, self.end) if not name.startswith(".")]


def found_among(listing: Listing, wanted: Iterable[Wanted]) -> frozenset[str]:
    return frozenset(name for one in wanted for name in one.among(listing))


@dataclass
class Search:
    """A folder in which only some names matter: a screenshot saved beside a model is no reason to read it again."""

    then: Listing
    wanted: set[Wanted] = field(default_factory=set)

    def news(self, folder: Path) -> frozenset[str]:
        now = listing_of(folder)
        return frozenset() if now is self.then else found_among(now, list(self.wanted)) - self.then.names


class FileDependencies:
    def __init__(self) -> None:
        self._files: dict[Path, Stamp] = {}
        self._searches: dict[Path, Search] = {}
        self.shared: set[FileDependencies] = set()  # of each `read_once` in a run; no method here covers them

    @contextmanager
    def recording(self) -> Iterator[None]:
        """Takes in what this thread touches meanwhile."""
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)

    def files(self) -> list[Path]:
        """Those that were there."""
        return [path for path, stamp in self._files.items() if stamp]

    def stamps(self) -> dict[Path, Stamp]:
        """Every file that was asked for, as it was before it was read."""
        return dict(self._files)

    def searches(self) -> dict[Path, Search]:
        return dict(self._searches)

    def includes(self, path: Path) -> bool:
        return is_among(path, list(self._files))

    def then(self) -> Sighting:
        """Each file as it was before it was read, so that a write during the load counts as a change."""
        return list(self._files.values()), [frozenset()] * len(self._searches)

    def now(self) -> Sighting:
        return list(map(stamp_of, self._files)), [search.news(folder) for folder, search in self._searches.items()]


_current: ContextVar[FileDependencies | None] = ContextVar("dependencies", default=None)
_read: ContextVar[set[Path] | None] = ContextVar("files read", default=None)


@contextmanager
def files_read() -> Iterator[set[Path]]:
    """Fills with the files that this thread reads meanwhile."""
    paths: set[Path] = set()
    token = _read.set(paths)
    try:
        yield paths
    finally:
        _read.reset(token)


def note_read(path: Path | None) -> None:
    if path is not None and (paths := _read.get()) is not None:
        paths.add(path)


def note_file(path: Path) -> None:
    """Call before reading a file, or asking whether it is there."""
    if (dependencies := _current.get()) and (path := path.absolute()) not in dependencies._files:
        dependencies._files[path] = stamp_of(path)


def note_search(folder: Path, listing: Listing, wanted: Wanted) -> None:
    """A name that is not in this `listing` of the folder matters if it is `wanted`."""
    if dependencies := _current.get():
        dependencies._searches.setdefault(folder.absolute(), Search(listing)).wanted.add(wanted)


def note_shared(shared: FileDependencies) -> None:
    if dependencies := _current.get():
        dependencies.shared |= {shared, *shared.shared}


def stamp_of(path: Path) -> Stamp:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return (status.st_mtime_ns, status.st_size, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def identity(path: Path) -> Hashable | None:
    """The same for every name and link of one file. None if there is no such file."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if status.st_ino else path.resolve()  # some drives number no file


def is_among(path: Path, files: Iterable[Path]) -> bool:
    """Whether `path` is one of these files, by any name or link."""
    return (found := identity(path)) is not None and found in map(identity, files)
