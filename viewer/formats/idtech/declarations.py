"""The `[type] name { ... }` blocks in a game's materials, skins and def folders, or beside a model."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial

from viewer.formats.contract import Request
from viewer.model import ModelError
from viewer.resources.archives.packs import game_places
from viewer.resources.locations import Location, Resource, fold
from viewer.resources.text import decode_text

# Each type's folder and extension, and the type of a block there that has no type word.
_HOMES = {"material": ("materials", ".mtr", "material"), "skin": ("skins", ".skin", "skin")}
_DEFS = ("def", ".def", "entitydef")

_COMMENT = r"//[^\n]*|/\*.*?(?:\*/|\Z)"
_TOKEN = re.compile(rf'{_COMMENT}|"([^"]*)"|([{{}}(),]|(?:[^\s{{}}(),"/]|/(?![/*]))+)', re.DOTALL)
_BRACE = re.compile(rf'{_COMMENT}|"[^"]*"|([{{}}])', re.DOTALL)


@dataclass(frozen=True)
class Declaration:
    type: str  # in lower case
    name: str
    body: str  # what stands between its braces
    file: str
    line: int  # where the body starts

    @property
    def where(self) -> str:
        return f"{self.file}, line {self.line}"

    @cached_property
    def words(self) -> list[str]:
        """The body without comments or quotes. Each of `{}(),` is a word."""
        return [match[match.lastindex] for match in _TOKEN.finditer(self.body) if match.lastindex]

    @cached_property
    def pairs(self) -> dict[str, str]:
        """An entity's own spawnargs, by key in lower case."""
        return {key.lower(): value for key, value in zip(self.words[::2], self.words[1::2], strict=False)}


def canonical(name: str) -> str:
    """A name as the game compares it: lower case, forward slashes, no extension."""
    return re.sub(r"\.[^./]*$", "", fold(name.strip()).replace("\\", "/"))


def parse_declarations(text: str, file: str, default_type: str) -> Iterator[Declaration]:
    """Raises `ModelError` at a block that never closes, after giving those before it."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    heading: list[str] = []
    at = counted = 0
    line = 1
    while token := _TOKEN.search(text, at):
        at = token.end()
        if token[2] == "{":
            line, counted = line + text.count("\n", counted, at), at
            end = _closing(text, at)
            if end is None:
                message = f"the block {' '.join(heading[-2:])!r} never closes; add the missing brace"
                raise ModelError(message, file=file, where=f"line {line}")
            if heading:
                kind = heading[-2].lower() if len(heading) > 1 else default_type
                yield Declaration(kind, heading[-1], text[at:end], file, line)
            heading, at = [], end + 1
        elif token[2] == "}":
            heading = []
        elif token.lastindex:
            heading.append(token[token.lastindex])


def _closing(text: str, start: int) -> int | None:
    depth = 1
    for match in _BRACE.finditer(text, start):
        if match[1]:
            depth += 1 if match[1] == "{" else -1
            if not depth:
                return match.start()
    return None


_Key = tuple[str, str]  # a type, and a canonical name


class _Index:
    """The declarations in some files of one place. Each comes with the folded path of its file."""

    def __init__(self, default_type: str, files: dict[str, Resource]) -> None:
        self.files = {fold(path): resource for path, resource in reversed(files.items())}
        self.by_name: dict[_Key, list[tuple[str, Declaration]]] = {}
        self.errors: list[tuple[str, ModelError]] = []
        for path, resource in files.items():
            try:
                for found in parse_declarations(decode_text(resource.read()), resource.where, default_type):
                    self.by_name.setdefault((found.type, canonical(found.name)), []).append((fold(path), found))
            except ModelError as error:
                self.errors.append((fold(path), error.with_traceback(None)))

    @cached_property
    def skins(self) -> dict[str, list[Declaration]]:
        """By the bare name of each model that they were made for."""
        skins: dict[str, list[Declaration]] = {}
        for skin in (found for named in self.by_name.values() for _, found in named if found.type == "skin"):
            for key, model in zip(skin.words[::2], skin.words[1::2], strict=False):
                if canonical(key) == "model":
                    skins.setdefault(canonical(model).rpartition("/")[2], []).append(skin)
        return skins


class Declarations:
    """Every declaration within a model's reach. A folder is read when one of its types is first asked for.

    Making one adds the model's game root, and the packs in it, to the places that `request.resolver` searches.
    The first declaration of a name wins: the opened file's, those beside it, then by the order of the places.
    """

    def __init__(self, request: Request) -> None:
        self._request = request
        self._by_folder: dict[str, list[_Index]] = {}
        request.resolver.widen(game_places(request.resource, request.builder.report))

    def find(self, type: str, name: str) -> Declaration | None:
        indexes, key = self._indexes(type), (type.lower(), canonical(name))
        for index in indexes:
            for path, found in index.by_name.get(key, ()):
                if _counts(path, index, indexes) and self._request.resolver.first_allowed([index.files[path]]):
                    return found
        return None

    def skins(self, model: str) -> list[Declaration]:
        """Those made for a model of this canonical file name, in any folder."""
        named = dict.fromkeys(skin for index in self._indexes("skin") for skin in index.skins.get(model, ()))
        return [skin for skin in named if self.find("skin", skin.name) == skin]

    def _indexes(self, type: str) -> list[_Index]:
        folder, extension, default_type = _HOMES.get(type.lower(), _DEFS)
        if folder not in self._by_folder:
            own, resolver, read = self._request.resource, self._request.resolver, partial(_Index, default_type)
            opened = read({own.name: own} if own.name.lower().endswith(extension) else {})
            loose = [
                resolver.read_together(place, extension, partial(_loose, place, extension), read)
                for place in resolver.places
            ]
            below = [
                resolver.read_together(place, folder, partial(place.below, folder, extension), read)
                for place in resolver.places
            ]
            indexes = self._by_folder[folder] = [opened, *loose[:1], *below, *loose[1:]]
            for index in indexes:
                for path, error in index.errors:
                    if _counts(path, index, indexes):
                        where = ", ".join(filter(None, [index.files[path].where, error.where]))
                        self._request.builder.report.add("declaration-unreadable", where, error.message)
        return self._by_folder[folder]


def _loose(place: Location, extension: str) -> list[str]:
    """The files at the top of a place: a model is often shared as one flat folder."""
    return [name for name in place.names(end=extension) if "/" not in name]


def _counts(path: str, index: _Index, indexes: list[_Index]) -> bool:
    """Of two files with one path in a game's folders, the first place's hides the other."""
    return "/" not in path or index is next(one for one in indexes if path in one.files)
