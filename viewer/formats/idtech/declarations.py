"""The `[type] name { ... }` blocks in a game's materials, skins and def folders, or beside a model."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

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


class Declarations:
    """Every declaration within a model's reach. A folder is read when one of its types is first asked for.

    Making one adds the model's game root, and the packs in it, to the places that `request.resolver` searches.
    The first declaration of a name wins: the opened file's, those beside it, then by the order of the places.
    """

    def __init__(self, request: Request) -> None:
        self._request = request
        self._indexes: dict[str, dict[tuple[str, str], Declaration]] = {}
        request.resolver.widen(game_places(request.resource, request.builder.report))

    def find(self, type: str, name: str) -> Declaration | None:
        return self._index(type).get((type.lower(), canonical(name)))

    def all(self, type: str) -> list[Declaration]:
        return [found for found in self._index(type).values() if found.type == type.lower()]

    def _index(self, type: str) -> dict[tuple[str, str], Declaration]:
        folder, extension, default_type = _HOMES.get(type.lower(), _DEFS)
        if folder not in self._indexes:
            index = self._indexes[folder] = {}
            own = self._request.resource
            opened = [own] if own.name.lower().endswith(extension) else []
            resolver = self._request.resolver
            beside, elsewhere = (
                self._loose(places, extension) for places in (resolver.places[:1], resolver.places[1:])
            )
            for resource in dict.fromkeys([*opened, *beside, *resolver.files(folder, extension), *elsewhere]):
                for found in self._read(resource, default_type):
                    index.setdefault((found.type, canonical(found.name)), found)
        return self._indexes[folder]

    def _loose(self, places: Sequence[Location], extension: str) -> list[Resource]:
        """The files at the top of places: a model is often shared as one flat folder."""
        found = []
        for place in places:
            names = [name for name in place.names(end=extension) if "/" not in name]
            found += [self._request.resolver.first_allowed([place.exact([name])]) for name in sorted(names, key=fold)]
        return list(filter(None, found))

    def _read(self, resource: Resource, default_type: str) -> Iterator[Declaration]:
        try:
            yield from parse_declarations(decode_text(resource.read()), resource.where, default_type)
        except ModelError as error:
            where = ", ".join(filter(None, [resource.where, error.where]))
            self._request.builder.report.add("declaration-unreadable", where, error.message)
