"""2DA tables, whose rows lead from a blueprint's numbers to the names of models."""

import re

from viewer.model import ModelError, limits
from viewer.resources.resolver import Resolver
from viewer.resources.text import decode_text

_CELL = re.compile(r'"([^"]*)"?|([^\s"]\S*)')


class Table:
    """A row is told by its position, and is split into cells on first use. `name` is the file's, for errors."""

    def __init__(self, data: bytes, name: str) -> None:
        self.name = name
        text = decode_text(data)
        limits.check("records", max(text.count("\n"), text.count("\r")), f"the lines of {name}")
        lines = [line for line in re.split(r"[\r\n]+", text) if line.strip(" \t\xa0\0\x1a")]
        if not lines or lines[0].upper().split(None, 2)[:2] != ["2DA", "V2.0"]:
            raise ModelError(f"not a 2DA V2.0 table (it starts {data[:12]!r}); copy it again", where=name)
        default = re.match(r"(?i)\s*DEFAULT\s*:(.*)", lines[1]) if len(lines) > 1 else None
        self._default = "".join(_cells(default[1], name)[:1]) if default else ""
        start = 2 if default else 1
        if len(lines) <= start:
            raise ModelError("the table ends before its column names; copy it again", where=name)
        self._columns: dict[str, int] = {}
        for position, column in enumerate(_cells(lines[start], name)):
            self._columns.setdefault(column.lower(), position)
        self._lines = lines[start + 1 :]
        self._rows: dict[int, list[str]] = {}

    def __len__(self) -> int:
        return len(self._lines)

    def has_row(self, row: int) -> bool:
        return 0 <= row < len(self)

    def text(self, row: int, column: str) -> str:
        """Empty for `****`. The table's default stands for a missing row or column; without one such a row raises."""
        if not self.has_row(row):
            if self._default:
                return self._default
            rows = f"its rows are 0 to {len(self) - 1}" if len(self) else "it is empty"
            raise ModelError(
                f"{self.name} has no row {row} ({rows}); name the hak or module that has it with --search or --module",
                remedy="locate",
            )
        position = self._columns.get(column.lower())
        if position is None:
            return self._default
        if row not in self._rows:
            self._rows[row] = _cells(self._lines[row], self.name)[1:]
        cells = self._rows[row]
        return cells[position] if position < len(cells) else ""

    def number(self, row: int, column: str) -> float | None:
        """None for an empty cell, or one that holds no number. As in the game, `1.5f` is 1.5 and `0x10` is 16."""
        text = self.text(row, column).strip()
        if digits := re.match(r"0[xX]([0-9a-fA-F]{1,8})", text):
            return int(digits[1], 16)
        digits = re.match(r"[-+]?([0-9]{1,20}(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,2})?", text)
        return float(digits[0]) if digits else None


def _cells(line: str, name: str) -> list[str]:
    limits.check("records", len(line), f"the characters in a line of {name}")
    return ["" if (cell := quoted or bare) == "****" else cell for quoted, bare in _CELL.findall(line)]


def find_table(resolver: Resolver, stem: str) -> Table:
    """The first table of this name, such as `appearance`. Raises `ModelError` if there is none."""
    resource = resolver.find(stem, (".2da",))
    if resource is None:
        raise ModelError(
            f"the table {stem}.2da was not found; name the game's folder, or a hak that has it, with --search",
            remedy="locate",
        )
    return Table(resource.read(), f"{stem}.2da")
