"""The one search for a model's companion files, and the one rule for which of them it may read."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from viewer.maths import Pixels
from viewer.model import Image, ModelError, Report
from viewer.resources import images
from viewer.resources.locations import Location, Resource, file_at, fold
from viewer.resources.naming import shown
from viewer.resources.shared_reads import read_once
from viewer.words import without_root

# A root, a drive, a network share or a URL's scheme.
_ANCHORED = re.compile(r"[\\/]|[A-Za-z][A-Za-z0-9+.-]*:")
_LOCAL_ROOT = re.compile(r"/(?![\\/])|[A-Za-z]:[\\/]")
_DEEPEST = 16  # parts of a path tried as its ending
_TEXTURE_FOLDERS = ("textures", "texture", "images", "maps")
_SIBLING_FOLDERS = ("textures", "sourceimages")  # where projects keep pictures, beside the folder of their models

Value = TypeVar("Value")
_Match = tuple[Resource, bool]  # with whether it is at the very path that was named
_Guess = tuple[list[str], Sequence[Location]]  # the parts of a path, and where to try it


class Resolver:
    """Finds files by the names a model gives them, in `places`: the model's own first, then the search paths.

    It tries the exact path, then any letter case and either slash, then ever shorter endings of the path down
    to the bare name, then for a picture the usual folders and other extensions.
    Whatever stood in for the exact path is reported. It never uses the network: of a URL or a network
    share, only the endings are tried.

    A file's bytes can end up in an export or a report, so it gives out none that `allows` refuses. Where only
    such a file would do, every look-up reports `file-outside`, even one that is otherwise silent.

    Every file that it gives out joins `report.resources`, and so does every one that is missed. A guess that finds
    nothing does not. `owner`, the model's file, is the asker where a look-up names none.
    """

    def __init__(self, places: Sequence[Location], report: Report, owner: str = "") -> None:
        self._owner = owner
        self._places: list[Location] = []
        self._allowed: list[Location] = []
        self._rules: list[Callable[[Path], bool]] = []  # each allows some files, by their real paths
        self.report = report
        self._images: dict[str, Image] = {}
        self._found: dict[tuple[str, ...], Resource | None] = {}
        self.widen(places)

    def widen(self, places: Sequence[Location]) -> None:
        """Look in these too, after the others."""
        self._look_in(places)
        self._allowed += places

    def allow(self, folders: Iterable[Path], extension: str = "") -> None:
        """Read what a model names in these folders too, or only files with an `extension`. They are not searched."""
        tops = [os.path.realpath(folder) for folder in folders]
        self._rules.append(lambda file: fold(file.name).endswith(extension) and any(map(file.is_relative_to, tops)))

    def allow_beside(self, folder: Path, names: Sequence[str] = _SIBLING_FOLDERS) -> None:
        """Likewise for the folders with these names beside `folder`, unless they are links to somewhere else."""
        top = Path(os.path.realpath(folder)).parent
        self._rules.append(lambda file: any(one.parent == top and fold(one.name) in names for one in file.parents))

    def guessing(self, places: Sequence[Location], report: Report) -> "Resolver":
        """A resolver that also looks in `places`, and is allowed no more than this one."""
        return self._twin([*self._places, *places], report)

    def starting_in(self, places: Sequence[Location]) -> "Resolver":
        """A resolver that looks in `places` first, for the names that a companion file gives. It is allowed no more."""
        return self._twin([*places, *self._places], self.report)

    def _twin(self, places: Sequence[Location], report: Report) -> "Resolver":
        twin = Resolver([], report, self._owner)
        twin._look_in(places)
        twin._allowed, twin._rules = [*self._allowed], [*self._rules]
        return twin

    def allows(self, resource: Resource) -> bool:
        """Whether a file lies in one of the places or of the allowed folders, once links are resolved."""
        if resource.path is None:  # archives are reached only as places, and hold no links
            return True
        if any(place.holds(resource) for place in self._allowed):
            return True
        real = Path(os.path.realpath(resource.path))
        return any(rule(real) for rule in self._rules)

    def first_allowed(self, candidates: Iterable[Resource | None], asked_by: str = "") -> Resource | None:
        """The first of these files that may be read. For a loader that searches `places` in a way of its own."""
        match = self._choose(((resource, True) for resource in candidates if resource), asked_by)
        if not isinstance(match, tuple):
            return None
        self._list(match[0].name, match[0], asked_by)
        return match[0]

    @property
    def places(self) -> tuple[Location, ...]:
        return tuple(self._places)

    @property
    def sought(self) -> tuple[str, ...]:
        """Where it looks, in order."""
        return tuple(place.where for place in self._places)

    def find(self, stem: str, extensions: Sequence[str], asked_by: str = "") -> Resource | None:
        """A file that a game names without folder or extension, in any letter case. Reports nothing.

        The first place with any of the `extensions` wins, and within it the first extension.
        With `asked_by` it is no mere guess, so one that is not there is listed as missing, by the first extension.
        """
        names = tuple(fold(stem) + _dotted(extension) for extension in extensions)
        if names not in self._found:
            matches = (place.any_case([name]) for place in self._places for name in names)
            self._found[names] = self.first_allowed(matches, asked_by)
        resource = self._found[names]
        if resource or asked_by:
            self._list(resource.name if resource else names[0], resource, asked_by)
        return resource

    def at(self, path: str) -> Resource | None:
        """The file at this whole path in one of the places, in any letter case. Reports nothing."""
        parts = _parts(path)
        if not parts or ".." in parts:
            return None
        return self.first_allowed(place.any_case(parts) for place in self._places)

    def files(self, folder: str, extension: str) -> list[Resource]:
        """The files with an extension at any depth under a folder. Of two with one path, the first place's counts."""
        found: dict[str, Resource | None] = {}
        for place in self._places:
            for path in sorted(place.below(folder, _dotted(extension)), key=fold):
                if fold(path) not in found:
                    found[fold(path)] = self.first_allowed([place.exact(path.split("/"))])
        return list(filter(None, found.values()))

    def read_together(
        self,
        place: Location,
        purpose: str,
        paths: Callable[[], Iterable[str]],
        read: Callable[[dict[str, Resource]], Value],
    ) -> Value:
        """What `read` makes of the allowed files at some `paths` in a place, `read_once` for a `purpose`.

        They do not join `report.resources`: pass those that the model uses through `first_allowed`.
        """

        def find() -> tuple[dict[str, Resource], list[Resource]]:
            files = {path: file for path in sorted(paths(), key=fold) if (file := place.exact(path.split("/")))}
            return files, [file for file in files.values() if not place.holds(file)]

        place.any_case([""])  # opens an archive: each model must hear of its damage, and depend on it
        files, links = read_once(key := (purpose, place.location, place.where), find)
        refused = frozenset(link for link in links if not self.first_allowed([link]))
        return read_once(
            (key, refused), lambda: read({path: file for path, file in files.items() if file not in refused})
        )

    def miss(self, code: str, name: str, asked_by: str, extension: str = "") -> None:
        """Warn of a file that is not there. `extension` is its usual one, where a game names files without."""
        self._list(name if fold(name).endswith(extension) else name + extension, None, asked_by)
        self.warn_absent(code, name, asked_by)

    def warn_absent(self, code: str, name: str, asked_by: str) -> None:
        """Say who asked for something that no place holds, such as a declaration, and where it was sought."""
        message = f"{self._miss(name)}; name its folder with --search"
        self.report.add(code, asked_by, message, missing=without_root(name))

    def names(self, prefix: str, extension: str) -> list[str]:
        """The stems, in lower case and in order, of the files in any place that start with `prefix`."""
        end = _dotted(extension)
        return sorted({fold(name).removesuffix(end) for place in self._places for name in place.names(prefix, end)})

    def read(self, name: str, asked_by: str, *, literal: str = "") -> bytes:
        """A file the model cannot do without, such as a buffer or an include. Raises `ModelError`.

        `literal` is the name before its escapes were undone, for writers that never meant them as escapes.
        """
        match self._choose(self._matches(name, literal), asked_by):
            case resource, exact:
                self._note(name, resource, exact, asked_by)
                return resource.read()
            case Path() as refused:
                message, folder = outside(refused)
                raise ModelError(message, where=asked_by, remedy="allow", folder=folder)
        self._list(name, None, asked_by)
        advice = "put it beside the model, or name its folder with --search"
        raise ModelError(f"{self._miss(name)}; {advice}", where=asked_by, remedy="locate")

    def file(self, name: str, asked_by: str, code: str) -> Resource | None:
        """A file that the model can do without. One that is missing is reported under `code`."""
        match = self._choose(self._matches(name, ""), asked_by)
        if isinstance(match, tuple):
            self._note(name, *match, asked_by)
            return match[0]
        if match is None:
            self.miss(code, name, asked_by)
        return None

    def image(self, name: str, asked_by: str, *, literal: str = "", folder: str = "", extension: str = "") -> Image:
        """A picture that is read and decoded when first wanted. One that is missing is a warning.

        `folder` is where the model's format keeps pictures, tried before the usual ones. `extension` is as for `miss`.
        """
        if name not in self._images:
            folders = [*filter(None, [folder]), *_TEXTURE_FOLDERS]
            matches = self._matches(name, literal, folders, _SIBLING_FOLDERS, images.EXTENSIONS)
            match = self._choose(matches, asked_by)
            self._images[name] = self._image(name, asked_by, match, decode_file, extension)
        return self._images[name]

    def asset(self, name: str, suffixes: Sequence[str], asked_by: str = "") -> Resource | None:
        """A file that a game names by its path, in any letter case, less one of `suffixes`. Reports nothing."""
        return self.first_allowed((resource for resource, _ in self._assets(name, suffixes)), asked_by)

    def asset_image(
        self, name: str, asked_by: str, suffixes: Sequence[str], decode: Callable[[Resource], Pixels]
    ) -> Image:
        """As `image`, for a picture that is named as an `asset` is and may be in a game's own format."""
        if name not in self._images and (match := self._choose(self._assets(name, suffixes), asked_by)):
            self._images[name] = self._image(name, asked_by, match, decode)
        return self.image(name, asked_by, extension=next(filter(None, suffixes), ""))

    def _assets(self, name: str, suffixes: Sequence[str]) -> Iterator[_Match]:
        """Every file that an asset name may mean, best first, each with whether it is at the whole path."""
        for tried, parts in enumerate(_paths(name)):
            for place in self._places:
                found = (place.any_case([*parts[:-1], parts[-1] + suffix]) for suffix in suffixes)
                yield from ((resource, tried == 0 and not _ANCHORED.match(name)) for resource in found if resource)

    def _look_in(self, places: Sequence[Location]) -> None:
        for place in places:
            if all(place.location != known.location for known in self._places):
                self._places.append(place)
        self._found.clear()

    def _choose(self, matches: Iterable[_Match], asked_by: str) -> _Match | Path | None:
        """The first match that may be read. Failing that, the first that may not, which is reported."""
        refused: Path | None = None
        for resource, exact in matches:
            if self.allows(resource):
                return resource, exact
            refused = refused or resource.path
        if refused:
            message, folder = outside(refused)
            self._list(refused.name, None, asked_by)
            self.report.add("file-outside", asked_by, message, folder=folder)
        return refused

    def _image(
        self,
        name: str,
        asked_by: str,
        match: _Match | Path | None,
        decode: Callable[[Resource], Pixels],
        extension: str = "",
    ) -> Image:
        if isinstance(match, tuple):
            resource, exact = match
            self._note(name, resource, exact, asked_by)
            return file_image(without_root(name), resource, decode)
        if match is None:
            self.miss("texture-missing", name, asked_by, "" if Path(name).suffix else extension)
        return Image(without_root(name), None, sought=self.sought)

    def _matches(
        self,
        name: str,
        literal: str,
        folders: Sequence[str] = (),
        siblings: Sequence[str] = (),
        extensions: Sequence[str] = (),
    ) -> Iterator[_Match]:
        """Every file that `name` may mean, best first, each with whether it is the exact path.

        `folders` are tried in every place, and `siblings` beside the model's own.
        """
        spellings = list(dict.fromkeys(filter(None, (name, literal))))
        for spelling in spellings:
            yield from ((resource, True) for resource in self._exact(spelling))
        for spelling in spellings:
            paths = _paths(spelling)
            guesses = [(path, self._places) for path in paths]
            guesses += [([folder, *path], self._places) for folder in folders for path in paths[-1:]]
            endings = [path for path in paths if ".." not in path]
            guesses += [(["..", sibling, *path], self._places[:1]) for sibling in siblings for path in endings]
            for parts, places in _with_extensions(guesses, extensions):
                found = (place.any_case(parts) for place in places)
                yield from ((resource, False) for resource in found if resource)

    def _exact(self, name: str) -> Iterator[Resource]:
        if _LOCAL_ROOT.match(name):
            yield from filter(None, [file_at(Path(name))])
        elif not _ANCHORED.match(name) and "\\" not in name:
            yield from filter(None, (place.exact(name.split("/")) for place in self._places))

    def _list(self, name: str, resource: Resource | None, asked_by: str) -> None:
        origin = resource.where if resource else None
        stand_in = self._owner if asked_by else None
        self.report.note_resource(without_root(name), origin, asked_by or self._owner, instead_of=stand_in)

    def _note(self, name: str, resource: Resource, exact: bool, asked_by: str) -> None:
        self._list(name if Path(name).suffix else name + Path(resource.name).suffix, resource, asked_by)
        if not exact:
            self.report.add("file-substituted", asked_by, f"used {resource.where} for {without_root(name)!r}")

    def _miss(self, name: str) -> str:
        looked = ", ".join(self.sought)
        remote = " (nothing is downloaded)" if "://" in without_root(name) else ""
        return f"{without_root(name)!r} was not found in {looked}{remote}"


def outside(path: Path) -> tuple[str, Path]:
    """What to say of a file that may not be read, and the folder that would allow it."""
    folder = Path(os.path.realpath(path)).parent
    advice = f"to allow it, give --search the folder {shown(folder)}"
    return f"{path.name!r} lies outside the model's folder; {advice}", folder


def _dotted(extension: str) -> str:
    return "." + fold(extension).removeprefix(".")


def _parts(path: str) -> list[str]:
    return [part for part in re.split(r"[\\/]", path) if part not in ("", ".")]


def _paths(name: str) -> list[list[str]]:
    """The parts of a relative path, then of its ever shorter endings."""
    parts = _parts(name)
    endings = (parts[-length:] for length in range(min(len(parts), _DEEPEST), 0, -1))
    whole = [parts] if parts and not _ANCHORED.match(name) else []
    return whole + [ending for ending in endings if ".." not in ending and ending not in whole]


def _with_extensions(guesses: Sequence[_Guess], extensions: Sequence[str]) -> Iterator[_Guess]:
    """All as they are, then each with the other extensions."""
    yield from guesses
    for (*folders, name), places in guesses:
        stem = name.rpartition(".")[0] or name
        yield from (([*folders, stem + extension], places) for extension in extensions)


def decode_file(resource: Resource) -> Pixels:
    """The picture in a file of an ordinary image format."""
    return images.decode_image(resource.read())


def file_image(name: str, resource: Resource, decode: Callable[[Resource], Pixels] = decode_file) -> Image:
    """The image in a file that has been found. It is read and decoded when first wanted."""
    return Image(name, partial(decode, resource), origin=resource.where, original=resource.read)
