"""BioWare's Generic File Format, as far as a module's description needs: texts and lists of structures."""

import struct
from typing import Any, NamedTuple

from viewer.model import ModelError
from viewer.resources.text import decode_text

_STRING, _LIST = 10, 15


class _Sections(NamedTuple):
    structures: int
    fields: int
    labels: int
    field_data: int
    field_indices: int
    list_indices: int


class Gff:
    """Structures go by their number, and the top one is 0. Damage raises `ModelError`."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        if data[4:8] != b"V3.2":
            raise ModelError(f"not a GFF V3.2 file (it starts {data[:8]!r})")
        self._at = _Sections(*self._unpack("<12I", 8)[::2])

    def text(self, structure: int, label: str) -> str:
        """Empty if there is no such field."""
        offset = self._field(structure, label, _STRING)
        if offset is None:
            return ""
        (length,) = self._unpack("<I", self._at.field_data + offset)
        return decode_text(self._unpack(f"{length}s", self._at.field_data + offset + 4)[0])

    def structures(self, structure: int, label: str) -> tuple[int, ...]:
        """The members of a list. Empty if there is no such field."""
        offset = self._field(structure, label, _LIST)
        if offset is None:
            return ()
        (count,) = self._unpack("<I", self._at.list_indices + offset)
        return self._unpack(f"<{count}I", self._at.list_indices + offset + 4)

    def _field(self, structure: int, label: str, kind: int) -> int | None:
        # A structure with one field holds that field's number in place of an offset.
        first, count = self._unpack("<4xII", self._at.structures + 12 * structure)
        numbers = (first,) if count == 1 else self._unpack(f"<{count}I", self._at.field_indices + first * bool(count))
        for number in numbers:
            its_kind, its_label, value = self._unpack("<3I", self._at.fields + 12 * number)
            (spelled,) = self._unpack("16s", self._at.labels + 16 * its_label)
            if its_kind == kind and spelled.partition(b"\0")[0] == label.encode():
                return int(value)
        return None

    def _unpack(self, layout: str, at: int) -> tuple[Any, ...]:
        try:
            return struct.unpack_from(layout, self._data, at)
        except struct.error:
            raise ModelError("a GFF table runs past the end of the file", where=f"byte {at:,}") from None
