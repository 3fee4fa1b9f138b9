"""BioWare's Generic File Format (GFF V3.2), as a tree of plain values."""

import struct
from collections.abc import Container, Mapping
from typing import Any, NamedTuple, TypeAlias, cast

from viewer.model import ModelError, limits
from viewer.resources.text import decode_text

NO_STRREF = 0xFFFFFFFF

_INLINE = {0: "<B", 1: "<b", 2: "<H", 3: "<h", 4: "<I", 5: "<i", 8: "<f"}
_WIDE = {6: "<Q", 7: "<q", 9: "<d"}
_STRING, _RESREF, _LOCALIZED, _VOID, _STRUCT, _LIST = range(10, 16)
_BLOCKS = {"structs": 12, "fields": 12, "labels": 16, "field data": 1, "field indices": 1, "list indices": 1}
_REREADING = 16  # times the file's size that its offsets may lead to, since fields can share their data


class LocalizedText(NamedTuple):
    strref: int  # a line of the talk table, or `NO_STRREF`
    texts: Mapping[int, str]  # by language * 2 + gender


Value: TypeAlias = "int | float | str | bytes | LocalizedText | Struct | list[Struct]"


class Struct(dict[str, Value]):
    """Fields by label. The methods give 0 or nothing for an absent one, and raise `ModelError` for another type."""

    def __init__(self, fields: Mapping[str, Value] | None = None, struct_id: int = 0) -> None:
        super().__init__(fields or {})
        self.id = struct_id

    def number(self, *labels: str, default: int = 0) -> int:
        """The first of these fields that is present. Labels are cut to 16 characters, as in the file."""
        label = next((label for label in labels if label[:16] in self), labels[0])[:16]
        value = self.get(label, default)
        if not isinstance(value, int):
            raise _wrong_type(label, "a whole number")
        return value

    def text(self, label: str) -> str:
        value = self.get(label, "")
        if not isinstance(value, str):
            raise _wrong_type(label, "a text")
        return value

    def structs(self, label: str) -> "list[Struct]":
        value = self.get(label, [])
        if not isinstance(value, list):
            raise _wrong_type(label, "a list")
        return value


def _wrong_type(label: str, expected: str) -> ModelError:
    return ModelError(f"expected {expected}; save the file again", where=f"field {label}")


class Gff(NamedTuple):
    kind: str  # such as `UTC`
    root: Struct


def read_gff(data: bytes, only: Container[str] | None = None) -> Gff:
    """With `only`, the root's other fields are not read. Raises `ModelError`."""
    if data[4:8] != b"V3.2":
        raise ModelError(f"not a GFF V3.2 file (it starts {data[:8]!r})")
    return Gff(data[:4].decode("latin-1").strip(), _Reader(data).structure(0, 1, only))


def _damaged(what: str) -> ModelError:
    return ModelError(f"{what}; the file is cut short or damaged, so save or copy it again")


class _Reader:
    def __init__(self, data: bytes) -> None:
        if len(data) < 56:
            raise _damaged("the GFF header runs past the end of the file")
        self._blocks: dict[str, memoryview] = {}
        for (name, unit), (start, count) in zip(_BLOCKS.items(), struct.iter_unpack("<II", data[8:56]), strict=True):
            if count and start + count * unit > len(data):
                raise _damaged(f"the GFF block of {name} runs past the end of the file")
            self._blocks[name] = memoryview(data)[start : start + count * unit]
        for name in ("structs", "fields"):
            limits.check("records", len(self._blocks[name]) // 12, f"the GFF {name}")
        self._unread = _REREADING * len(data)
        self._fields_left = len(self._blocks["fields"]) // 12
        self._deepest = limits.value("nesting")
        self._seen: set[int] = set()
        self._labels: dict[int, str] = {}

    def structure(self, number: int, depth: int, only: Container[str] | None = None) -> Struct:
        if depth > self._deepest:
            limits.check("nesting", depth, f"GFF struct {number}")
        if number in self._seen:
            raise _damaged(f"GFF struct {number} contains itself, or is used twice")
        self._seen.add(number)
        struct_id, first, count = self._unpack("structs", 12 * number, "<3I")
        self._fields_left -= count
        if self._fields_left < 0:
            raise _damaged(f"GFF struct {number} has more fields than the file holds")
        # A struct with one field holds that field's number in place of an offset.
        numbers = self._unpack("field indices", first, f"<{count}I") if count > 1 else (first,) * count
        made = Struct(struct_id=struct_id)
        for field in numbers:
            kind, label, data = self._unpack("fields", 12 * field, "<II4s")
            if only is None or self._label(label) in only:
                made.setdefault(self._label(label), self._value(kind, data, depth))
        return made

    def _label(self, number: int) -> str:
        if number not in self._labels:
            self._labels[number] = bytes(self._span("labels", 16 * number, 16)).partition(b"\0")[0].decode("latin-1")
        return self._labels[number]

    def _value(self, kind: int, data: bytes, depth: int) -> Value:
        at = int.from_bytes(data, "little")
        if kind in _INLINE:
            return cast(float, struct.unpack_from(_INLINE[kind], data)[0])
        if kind in _WIDE:
            return cast(float, self._unpack("field data", at, _WIDE[kind])[0])
        if kind == _STRING:
            return decode_text(self._counted(at, 4))
        if kind == _RESREF:
            return decode_text(self._counted(at, 1)).partition("\0")[0]
        if kind == _VOID:
            return bytes(self._counted(at, 4))
        if kind == _LOCALIZED:
            return self._localized(at)
        if kind == _STRUCT:
            return self.structure(at, depth + 1)
        if kind == _LIST:
            (count,) = self._unpack("list indices", at, "<I")
            return [self.structure(one, depth + 1) for one in self._unpack("list indices", at + 4, f"<{count}I")]
        raise _damaged(f"a GFF field has the unknown type {kind}")

    def _localized(self, at: int) -> LocalizedText:
        strref, count = self._unpack("field data", at, "<4xII")
        if count > 256:  # the game has ten languages, each in two genders
            raise _damaged(f"a GFF text is said to be in {count:,} languages")
        at += 12
        texts = {}
        for _ in range(count):
            (language,) = self._unpack("field data", at, "<I")
            text = self._counted(at + 4, 4)
            texts[language] = decode_text(text)
            at += 8 + len(text)
        return LocalizedText(strref, texts)

    def _counted(self, at: int, width: int) -> memoryview:
        """Field data that follows its length, which is `width` bytes wide."""
        return self._span("field data", at + width, int.from_bytes(self._span("field data", at, width), "little"))

    def _unpack(self, block: str, at: int, layout: str) -> tuple[Any, ...]:
        return struct.unpack(layout, self._span(block, at, struct.calcsize(layout)))

    def _span(self, block: str, at: int, size: int) -> memoryview:
        if at + size > len(self._blocks[block]):
            raise _damaged(f"a GFF offset runs past the end of the {block}")
        self._unread -= size
        if self._unread < 0:
            raise _damaged(f"the GFF offsets lead to over {_REREADING} times the file's size")
        return self._blocks[block][at : at + size]
