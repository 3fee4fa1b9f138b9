"""Places that hold files, and the files in them."""

import os
from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import field
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, Protocol

from viewer.model import ModelError, limits
from viewer.model.lean_dataclass import dataclass
from viewer.resources.dependencies import Wanted, note_file, note_read, note_search
from viewer.resources.listings import Listing, listing_of
from viewer.resources.listings import fold as fold
from viewer.resources.naming import shown

_LFS_POINTER = b"version https://git-lfs"


@dataclass(frozen=True)
class Resource:
    """A file that exists and has not been read yet."""

    name: str
    where: str = field(compare=False)  # for people to read
    location: str  # absolute, to tell files apart; never shown
    size: int
    open: Callable[[], BinaryIO] = field(compare=False, repr=False)
    path: Path | None = None  # on disk; None for a member of an archive

    def identity(self) -> str:
        """The same for a file by whatever path or link it is reached."""
        return os.path.realpath(self.path) if self.path else self.location

    def read(self, most: int | None = None) -> bytes:
        """The whole content, or its first `most` bytes. Raises `ModelError`."""
        note_read(self.path)
        if most is None:
            limits.check("file_bytes", self.size, self.name)
        try:
            with self.open() as file:
                data = file.read(-1 if most is None else most)
        except OSError as error:
            raise unreadable(self.where, error) from error
        if data.startswith(_LFS_POINTER):
            raise ModelError("is a Git LFS pointer, not the file itself; run `git lfs pull`", file=self.where)
        return data

    def blocks(self, size: int) -> Generator[bytes, None, None]:
        """The whole content, `size` bytes at a time. Raises `ModelError`."""
        note_read(self.path)
        limits.check("file_bytes", self.size, self.name)
        try:
            with self.open() as file:
                while block := file.read(size):
                    yield block
        except OSError as error:
            raise unreadable(self.where, error) from error


def unreadable(where: str, error: OSError) -> ModelError:
    cause = error.strerror or str(error)
    return ModelError(f"cannot be read ({cause}); check its path and permissions", file=where)


def file_at(path: Path, where: str = "") -> Resource | None:
    """The regular file at `path`. Devices and pipes do not count: reading one may never end."""
    note_file(path)
    try:
        if not path.is_file():
            return None
        return Resource(
            path.name, where or shown(path), str(path.absolute()), path.stat().st_size, lambda: path.open("rb"), path
        )
    except OSError:
        return None


def split_member(path: Path) -> tuple[Path, str | None]:
    """The archive and the entry of a path such as `moves.zip/walk.bvh`. Any other path has no entry."""
    archive = next(filter(os.path.isfile, path.parents), None)
    return (archive, path.relative_to(archive).as_posix()) if archive else (path, None)


class Location(Protocol):
    """Somewhere to look for files. A path is given as its parts, from the top of the place."""

    @property
    def where(self) -> str:
        """For people to read."""

    @property
    def location(self) -> str:
        """Absolute, to tell places apart; never shown."""

    def exact(self, parts: Sequence[str]) -> Resource | None:
        """The file with exactly this path."""

    def any_case(self, parts: Sequence[str]) -> Resource | None:
        """The file with this path in any letter case."""

    def holds(self, resource: Resource) -> bool:
        """Whether a file lies inside this place."""

    def names(self, start: str = "", end: str = "") -> Iterable[str]:
        """What it holds with this start and end, in any letter case: at a folder's top, or anywhere in an archive."""

    def below(self, folder: str, end: str) -> Iterable[str]:
        """The paths with this end at any depth under a folder at its top. Letter case does not count."""


def folders_above(path: Path) -> list[Path]:
    """Those that could be the root of a game or a pack, nearest first: never the home folder or the top of a disk."""
    parents = Path(os.path.abspath(path)).parents[:-1]  # noqa: PTH100 (links stay)
    home = Path(os.path.expanduser("~"))  # noqa: PTH111 (Path.home raises for a user who has none)
    return [folder for folder in parents if not home.is_relative_to(folder)]


class Folder:
    """A folder on disk. Each directory is looked at once at most, and only when an exact path fails."""

    def __init__(self, path: Path) -> None:
        self._path = path.absolute()
        self.where, self.location = shown(path), str(self._path)
        self._listings: dict[Path, Listing] = {}
        self._children: dict[tuple[Path, str], Path] = {}  # a search walks the same folders hundreds of times

    def exact(self, parts: Sequence[str]) -> Resource | None:
        return self._file(self._path.joinpath(*parts))

    def any_case(self, parts: Sequence[str]) -> Resource | None:
        path = self.spelled(parts)
        return self._file(path) if path else None

    def names(self, start: str = "", end: str = "") -> Iterable[str]:
        return self._matching(self._path, Wanted(start=start, end=end))

    def below(self, folder: str, end: str) -> Iterable[str]:
        top = self.spelled([folder])
        for directory, _, _ in os.walk(top) if top else ():
            inside = Path(directory).relative_to(self._path)
            yield from ((inside / name).as_posix() for name in self._matching(Path(directory), Wanted(end=end)))

    def spelled(self, parts: Sequence[str]) -> Path | None:
        """The true path of a file or folder that is named in any letter case."""
        path = self._path
        for part in parts:
            listing = self._listing(path)
            spelled = part if part == ".." else listing.spelled(part)
            if spelled is None:
                if part:
                    note_search(path, listing, Wanted(part))
                return None
            path = self._child(path, spelled)
        return path

    def holds(self, resource: Resource) -> bool:
        if resource.path is None:
            return False
        return Path(os.path.realpath(resource.path)).is_relative_to(self._real_path)

    @cached_property
    def _real_path(self) -> str:
        return os.path.realpath(self._path)

    def _child(self, directory: Path, name: str) -> Path:
        if (key := (directory, name)) not in self._children:
            self._children[key] = directory / name
        return self._children[key]

    def _file(self, path: Path) -> Resource | None:
        if not path.is_relative_to(self._path):  # on Windows a part such as "D:" starts afresh
            return None
        return file_at(path, str(self.where / path.relative_to(self._path)))

    def _matching(self, directory: Path, wanted: Wanted) -> list[str]:
        listing = self._listing(directory)
        if any(wanted):
            note_search(directory, listing, wanted)
        return wanted.among(listing)

    def _listing(self, directory: Path) -> Listing:
        if directory not in self._listings:
            self._listings[directory] = listing_of(directory)
        return self._listings[directory]
