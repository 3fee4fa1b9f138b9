"""The interface of a format: what its package is given, what it must offer, and what it may offer."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol, runtime_checkable

from viewer.model import ModelBuilder, ModelError, RenderModel
from viewer.model.errors import unknown_name
from viewer.model.lean_dataclass import dataclass
from viewer.resources.locations import Location, Resource
from viewer.resources.resolver import Resolver
from viewer.words import spelled_as

# The endings that every format gives its errors.
DAMAGED = "the file is cut short or damaged"
REMEDY = "export or copy the file again"


@dataclass(frozen=True)
class Request:
    resource: Resource
    data: bytes  # the whole of `resource`; empty for a format that streams it
    entry: str | int | None
    resolver: Resolver
    builder: ModelBuilder
    parts: tuple[Resource, ...] = ()  # models of the same family for this one to wear
    dress: bool = False  # whether a bare skeleton also wears the parts that can be found
    read_alone: "Callable[[Request, Resource], RenderModel] | None" = None  # reads a file of another family
    listing: bool = False  # only its skeleton and the names and lengths of its clips are wanted, so keys may wait

    def chosen(self, entries: Sequence[str], kind: str) -> int | None:
        """The position of the entry asked for, or None for the file's default. Notes the choice in the model."""
        position = self._position(entries, kind)
        self.builder.entries, self.builder.entry_kind = tuple(entries), kind
        self.builder.entry = None if position is None else entries[position]
        return position

    def _position(self, entries: Sequence[str], kind: str) -> int | None:
        if self.entry is None:
            return None
        if isinstance(self.entry, str) and (name := spelled_as(self.entry, entries)) in entries:
            return entries.index(name)
        if str(self.entry) in map(str, range(len(entries))):
            return int(self.entry)
        raise ModelError(unknown_name(kind, self.entry, entries))


class Loader(Protocol):
    """A format's package. A bad file raises `ModelError` saying where; the caller adds which file."""

    def load(self, request: Request) -> None:
        """Fill `request.builder`."""


@runtime_checkable
class EntryLister(Protocol):
    """Optional, in a `Loader` whose files may hold several models. Any other is never given a `Request.entry`."""

    def entries(self, request: Request) -> list[str]:
        """The distinct names that `request.entry` can pick from."""


class Found(NamedTuple):
    resource: Resource
    entry: str | None = None  # the declaration that the name means, if it does not mean the whole file


class NameLookup(Protocol):
    """Optional: finds a model by the name that its game gives it."""

    def find_named(self, name: Path, search_paths: Sequence[Path], places: Sequence[Location]) -> Found | None:
        """`places` are the folders and archives that `search_paths` stand for."""


class BodyParts(Protocol):
    """Optional: the format's own way to put parts on a model, which its loader applies to `Request.parts`."""

    def takes_part(self, model: RenderModel, file_name: str) -> bool:
        """Whether a file of this name is a part for a model that the format loaded."""


class Dialect(Protocol):
    """Optional: a game's own reading of another family's format."""

    def loader_for(self, request: Request) -> Loader | None:
        """The game's loader, if the file is the game's. Every file of the format is asked, so this must be quick."""
