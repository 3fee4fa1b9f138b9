"""A file that holds other files, whatever its layout."""

import io
import os
import posixpath
import struct
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any, TypeAlias

from viewer.model import ModelError, Report, limits
from viewer.resources.dependencies import note_file
from viewer.resources.listings import Listing
from viewer.resources.locations import Location, Resource, fold, unreadable
from viewer.resources.naming import shown
from viewer.resources.text import chosen_encoding, text_encoding

# Given the archive's path, an index says how to fetch each member, under its folded path with forward slashes.
Member: TypeAlias = Callable[[], tuple[int, Callable[[], bytes]]]  # gives the size, and what reads the content
Index: TypeAlias = Callable[[Path], Mapping[str, Member]]
_Contents: TypeAlias = tuple[Mapping[str, Member], Listing]


class Archive:
    """A place whose index is read at the first look-up, and whose members are read one at a time.

    With a `report`, damage is a warning and the search goes on elsewhere. Without one it raises `ModelError`.
    """

    def __init__(self, path: Path, index: Index, report: Report | None = None) -> None:
        self._path = path.absolute()
        self.where, self.location = shown(path), str(self._path)
        self._index = index
        self._report = report
        self._encoding = chosen_encoding()  # its names may be read after the load is over

    def exact(self, parts: Sequence[str]) -> Resource | None:
        """Games ignore letter case inside their archives, so any spelling is exact."""
        name = fold("/".join(parts))
        if name not in self._members:
            return None
        try:
            size, content = self._members[name]()
        except ModelError as error:
            self._damaged(error)
            return None
        where, location = f"{self.where}/{name}", f"{self.location}/{name}"
        return Resource(name.rpartition("/")[2], where, location, size, lambda: io.BytesIO(content()))

    any_case = exact

    def holds(self, resource: Resource) -> bool:
        return resource.path is None and resource.location.startswith(f"{self.location}/")

    def names(self, start: str = "", end: str = "") -> Iterable[str]:
        return self.listing.matching(start, end)

    def below(self, folder: str, end: str) -> Iterable[str]:
        return self.names(f"{folder}/", end)

    @property
    def listing(self) -> Listing:
        """The same object for as long as the archive is unchanged."""
        return self._contents[1]

    @property
    def _members(self) -> Mapping[str, Member]:
        return self._contents[0]

    @cached_property
    def _contents(self) -> _Contents:
        note_file(self._path)
        try:
            status = self._path.stat()
            return _remembered(self._index, self._path, status.st_mtime_ns, status.st_size, self._encoding)
        except OSError as error:
            self._damaged(unreadable(shown(self._path), error))
        except ModelError as error:
            self._damaged(error)
        return {}, Listing()

    def _damaged(self, error: ModelError) -> None:
        if self._report is None:
            raise error
        self._report.add("archive-unreadable", self.where, str(error).removeprefix(f"{shown(self._path)}: "))


class Inside:
    """A folder in an archive, for the companions that a member names from where it lies."""

    def __init__(self, archive: Location, folder: str) -> None:
        self._archive = archive
        self._start = f"{fold(folder)}/"
        self.where, self.location = f"{archive.where}/{fold(folder)}", f"{archive.location}/{fold(folder)}"

    def exact(self, parts: Sequence[str]) -> Resource | None:
        return self._archive.exact(posixpath.normpath(self._start + "/".join(parts)).split("/"))

    any_case = exact

    def holds(self, resource: Resource) -> bool:
        return resource.path is None and resource.location.startswith(f"{self.location}/")

    def names(self, start: str = "", end: str = "") -> Iterable[str]:
        return (name.removeprefix(self._start) for name in self._archive.names(self._start + start, end))

    def below(self, folder: str, end: str) -> Iterable[str]:
        return self.names(f"{folder}/", end)


@lru_cache(maxsize=64)
def _remembered(index: Index, path: Path, _modified: int, _size: int, encoding: str | None) -> _Contents:
    """A game's index has some 100,000 names, and browsing opens one model after another."""
    with text_encoding(encoding):
        members = index(path)
    return members, Listing(members)


def read_span(path: Path, start: int, size: int, what: str) -> bytes:
    """`size` bytes from `start`, checked against the file's length before anything is allocated."""
    try:
        with path.open("rb") as file:
            length = os.fstat(file.fileno()).st_size
            if size and start + size > length:
                message = f"{what} needs {size:,} bytes, but the file ends at byte {length:,}; copy it again"
                raise ModelError(message, file=shown(path), where=f"byte {start:,}")
            limits.check("file_bytes", size, what)
            file.seek(start)
            return file.read(size)
    except OSError as error:
        raise unreadable(shown(path), error) from error


def read_rows(path: Path, start: int, count: int, layout: str, what: str) -> Iterator[tuple[Any, ...]]:
    """A table of `count` rows, each with a `struct` layout."""
    return struct.iter_unpack(layout, read_span(path, start, count * struct.calcsize(layout), what))


def stored(path: Path, start: int, size: int, name: str) -> tuple[int, Callable[[], bytes]]:
    """A member that is not compressed."""
    return size, partial(read_span, path, start, size, name)
