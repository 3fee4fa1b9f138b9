"""File dependencies of a load, found or missing, so that a change to any can be noticed."""

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

Stamp = tuple[int, int, int] | None  # None where there is nothing
Sighting = tuple[list[Stamp], list[frozenset[str]]]


@dataclass
class _Search:
    """A folder in which only some names matter: a screenshot saved beside a model is no reason to read it again."""

    then: frozenset[str]
    now: frozenset[str]
    tests: list[Callable[[str], bool]] = field(default_factory=list)
    stamp: Stamp = None

    def news(self, folder: Path) -> frozenset[str]:
        if (stamp := _stamp(folder, stat.S_ISDIR)) != self.stamp:
            self.stamp, self.now = stamp, _names(folder)
        return frozenset(name for name in self.now - self.then if any(test(name) for test in self.tests))


class FileDependencies:
    def __init__(self) -> None:
        self._files: dict[Path, Stamp] = {}
        self._searches: dict[Path, _Search] = {}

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

    def includes(self, path: Path) -> bool:
        """Whether `path` is one of its files, by any name or link."""
        for file in list(self._files):
            with suppress(OSError, ValueError):
                if path.samefile(file):
                    return True
        return False

    def then(self) -> Sighting:
        """Each file as it was before it was read, so that a write during the load counts as a change."""
        return list(self._files.values()), [frozenset()] * len(self._searches)

    def now(self) -> Sighting:
        return list(map(_stamp, self._files)), [search.news(folder) for folder, search in self._searches.items()]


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
        dependencies._files[path] = _stamp(path)


def note_search(folder: Path, wanted: Callable[[str], bool]) -> None:
    """A new name in this folder matters if `wanted` accepts it."""
    if dependencies := _current.get():
        if (folder := folder.absolute()) not in dependencies._searches:
            names = _names(folder)
            dependencies._searches[folder] = _Search(names, names)
        dependencies._searches[folder].tests.append(wanted)


def _stamp(path: Path, is_of_kind: Callable[[int], bool] = stat.S_ISREG) -> Stamp:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return (status.st_mtime_ns, status.st_size, status.st_ino) if is_of_kind(status.st_mode) else None


def _names(folder: Path) -> frozenset[str]:
    try:
        return frozenset(os.listdir(folder))  # noqa: PTH208 (a game's folder may hold 100,000 names)
    except (OSError, ValueError):
        return frozenset()
