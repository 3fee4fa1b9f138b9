"""Finding the tables, models and items that a blueprint leads to."""

from collections.abc import Sequence

from viewer.formats.nwn.blueprint_files import read_blueprint
from viewer.formats.nwn.tables import Table, find_table
from viewer.model import ModelError
from viewer.resources.archives.gff import Struct
from viewer.resources.locations import Resource
from viewer.resources.resolver import Resolver

_NO_MODEL = ("", "null", "none", "c_nulltail")


class Lookup:
    """`blueprint` is the name of the file that was opened."""

    def __init__(self, resolver: Resolver, blueprint: str) -> None:
        self._resolver, self._blueprint = resolver, blueprint
        self._tables: dict[str, Table] = {}

    def table(self, stem: str) -> Table:
        """Read on first use, so only one that is needed can be missed. Raises `ModelError`."""
        if stem not in self._tables:
            self._tables[stem] = find_table(self._resolver, stem)
        return self._tables[stem]

    def required(self, stem: str, row: int, column: str) -> str:
        """A cell without which there is nothing to show. Tables are padded with empty rows, which count as missing."""
        if text := self.table(stem).text(row, column):
            return text
        advice = "name the hak or module that fills it with --search or --module"
        raise ModelError(f"row {row} of {stem}.2da has no {column}; {advice}", remedy="locate")

    def exists(self, name: str, extension: str, piece: str = "") -> bool:
        """No warning. Without a `piece` that asks it is a mere guess, and is not listed as missing either."""
        return self._resolver.find(name, (extension,), piece and f"{self._blueprint}, {piece}") is not None

    def model(self, name: str, piece: str) -> Resource | None:
        """A missing one is a warning. None too for a name that means no model."""
        if name.lower() in _NO_MODEL:
            return None
        return self._wanted(name.lower(), (".mdl",), "model-missing", piece)

    def texture(self, name: str, piece: str) -> str:
        """The name of a PLT, or nothing if it is missing, which is a warning."""
        return name if self._wanted(name, (".plt",), "texture-missing", piece) else ""

    def item(self, equipped: Struct, slot: str) -> Struct | None:
        """A saved player holds the item itself; a creature names its blueprint."""
        if not (name := equipped.text("EquippedRes")):
            return equipped if "BaseItem" in equipped else None
        if (resource := self._wanted(name, (".uti", ".uti.json"), "item-missing", slot)) is None:
            return None
        try:
            item = read_blueprint(resource.read())
            if item.kind != "UTI":
                raise ModelError(f"holds {item.kind!r} data, not an item")
        except ModelError as error:
            self._resolver.report.add("piece-skipped", slot, f"{resource.where} cannot be read: {error}")
            return None
        return item.root

    def _wanted(self, name: str, extensions: Sequence[str], code: str, piece: str) -> Resource | None:
        asked_by = f"{self._blueprint}, {piece}"
        if (resource := self._resolver.find(name, extensions, asked_by)) is None:
            self._resolver.miss(code, name + extensions[0], asked_by)
        return resource
