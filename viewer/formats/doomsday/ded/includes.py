"""Resolving Include statements, and guarding against reading a file twice."""

import os
import posixpath
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path

from viewer.formats.doomsday.ded.records import Source
from viewer.model import ModelError, Report
from viewer.resources.locations import Folder, Location, Resource, file_at, fold
from viewer.resources.resolver import Resolver
from viewer.words import without_root

DEEPEST = 30  # the engine's limit


class Includes:
    def __init__(self, resolver: Resolver, report: Report) -> None:
        self._resolver, self._report = resolver, report
        self._home = ""  # the folder of the first file
        self._seen: set[str] = set()
        self._open: dict[str, str] = {}  # the name of each file being read, outermost first

    def is_new(self, file: Resource) -> bool:
        return file.identity() not in self._seen

    @contextmanager
    def reading(self, file: Resource) -> Iterator[str]:
        """Gives the name that the file goes by in messages."""
        self._home = self._home or posixpath.dirname(_location(file))
        identity = file.identity()
        self._seen.add(identity)
        self._open[identity] = self._name(file)
        yield self._open[identity]
        del self._open[identity]

    def find(self, path: str, including: Resource, source: Source) -> list[Resource]:
        """The files to read, in order. A loop raises `ModelError`; a path that matches nothing is a warning."""
        if len(self._open) > DEEPEST:
            raise ModelError(f"including {path!r} goes more than {DEEPEST} files deep", where=str(source))
        parts = [part for part in path.replace("\\", "/").split("/") if part not in ("", ".")]
        found = self._matches(parts, including) if parts else []
        allowed = [file for file in found if self._resolver.first_allowed([file], str(source))]
        if not found:
            self._resolver.miss("ded-include-missing", path, str(source))
        elif len(allowed) < len(found):
            message = f"{without_root(path)!r} lies outside the pack's folder; allow its own with --search"
            self._report.add("ded-include-missing", str(source), message)
        # A wildcard may well match the file that it stands in, and means the others.
        if allowed and not _is_pattern(parts[-1]):
            self._refuse_loop(allowed[0], source)
        return allowed

    def _refuse_loop(self, file: Resource, source: Source) -> None:
        if (identity := file.identity()) in self._open:
            names = list(self._open.values())[list(self._open).index(identity) :]
            loop = " -> ".join([*names, names[0]])
            raise ModelError(f"the includes form a loop: {loop}; remove one of them", where=str(source))

    def _matches(self, parts: list[str], including: Resource) -> list[Resource]:
        """Beside the including file, else in the first place searched that has any."""
        attempts = [(place, parts) for place in self._resolver.places]
        if including.path:
            attempts.insert(0, (Folder(including.path.parent), parts))
        elif holders := [place for place in self._resolver.places if place.holds(including)]:
            archive = min(holders, key=lambda place: len(place.location))  # the others are folders inside it
            folder = including.location.removeprefix(f"{archive.location}/").split("/")[:-1]
            attempts.insert(0, (archive, [*folder, *parts]))
        return next(filter(None, (self._files(place, path) for place, path in attempts)), [])

    def _files(self, place: Location, parts: list[str]) -> list[Resource]:
        *folder, name = posixpath.normpath("/".join(parts)).split("/")
        if not _is_pattern(name):
            return list(filter(None, [place.any_case([*folder, name])]))
        pattern = fold(name).replace("[", "[[]")
        if isinstance(place, Folder) and not self._may_list(place.spelled(folder)):
            return []
        files = filter(None, _below(place, folder, pattern))
        return sorted(files, key=lambda file: (fold(_location(file)), file.where))

    def _may_list(self, folder: Path | None) -> bool:
        """A wildcard after "../.." would otherwise walk the whole disk."""
        roots = (os.path.realpath(place.location) for place in self._resolver.places)
        return folder is not None and any(map(Path(os.path.realpath(folder)).is_relative_to, roots))

    def _name(self, file: Resource) -> str:
        return posixpath.relpath(f"/{_location(file)}", f"/{self._home}")


def _below(place: Location, folder: list[str], pattern: str) -> Iterator[Resource | None]:
    """Old packs count on a wildcard descending into subfolders."""
    if not isinstance(place, Folder):
        prefix = fold("".join(f"{part}/" for part in folder))
        for path in place.names(prefix):
            if fnmatchcase(fold(posixpath.basename(path)), pattern):
                yield place.exact(path.split("/"))
    elif top := place.spelled(folder):
        for directory, _, names in os.walk(top):
            # macOS leaves a "._" file of metadata beside each that it copies.
            visible = (name for name in names if not name.startswith("."))
            yield from (file_at(Path(directory, name)) for name in visible if fnmatchcase(fold(name), pattern))


def _is_pattern(name: str) -> bool:
    return "*" in name or "?" in name


def _location(file: Resource) -> str:
    return posixpath.normpath(file.location.replace("\\", "/"))
