"""Binary FBX, in either byte order, with 32-bit offsets or the 64-bit ones of version 7.5."""

import struct
import zlib
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from viewer.formats.contract import DAMAGED
from viewer.formats.fbx.records import Record, Value
from viewer.model import ModelError, limits
from viewer.resources.text import decode_text

MAGIC = b"Kaydara FBX Binary  \0\x1a"
_CURVE_RECORDS = ("AnimationCurve", "AnimationCurveNode")
_HEADER_BYTES = len(MAGIC) + 5
_WIDE_VERSION = 7500
_SCALARS = {"Y": "h", "I": "i", "L": "q", "F": "f", "D": "d", "B": "B", "Z": "b"}
_ARRAYS = {ord("f"): "f4", ord("d"): "f8", ord("i"): "i4", ord("l"): "i8", ord("b"): "u1", ord("c"): "u1"}
_STRING, _RAW, _CHARACTER = b"SRC"
_LONG_RUN = 16  # values
_SHORT_RECORD = 128  # bytes


def parse(data: bytes) -> tuple[Record, int]:
    """The file's root record and its version, such as 7400."""
    if len(data) < _HEADER_BYTES:
        raise _error(len(data), "the header is incomplete")
    order = ">" if data[len(MAGIC)] else "<"
    (version,) = struct.unpack_from(order + "I", data, len(MAGIC) + 1)
    return _Reader(data, order, wide=version >= _WIDE_VERSION).root(), version


class _Reader:
    def __init__(self, data: bytes, order: str, *, wide: bool) -> None:
        self._data = data
        self._order = order
        self._head = struct.Struct(order + ("QQQB" if wide else "IIIB"))
        self._length = struct.Struct(order + "I")
        self._array_head = struct.Struct(order + "III")
        self._scalars = {ord(code): struct.Struct(order + layout) for code, layout in _SCALARS.items()}
        self._strings: dict[bytes, str] = {}
        self._seen: dict[bytes, Record] = {}
        self._unpacked = 0
        self._deepest = limits.value("nesting")

    def root(self) -> Record:
        return Record("", (), self._records(_HEADER_BYTES, len(self._data), whole_file=True))

    def _records(self, position: int, last: int, *, whole_file: bool = False) -> list[Record]:
        data, unpack_head, head_size, seen = self._data, self._head.unpack_from, self._head.size, self._seen
        top: list[Record] = []
        siblings, parent_end = top, last
        outer: list[tuple[list[Record], int]] = []
        while True:
            fits = position + head_size <= parent_end
            if not fits and not outer and whole_file:
                raise _error(position, "the closing record is missing")
            end, count, size, name_size = unpack_head(data, position) if fits else (0, 0, 0, 0)
            if end == 0:
                if not outer:
                    break
                position = parent_end
                siblings, parent_end = outer.pop()
                continue
            start = position + head_size + name_size
            if not start + size <= end <= parent_end:
                raise _error(position, f"a record ends at byte {end:,}, outside the space it has")
            children: list[Record] = []
            # Properties repeat from object to object: all that follows the record's end offset is the same.
            spelling = data[position + head_size // 3 : end] if start + size == end and size <= _SHORT_RECORD else b""
            if twin := seen.get(spelling):
                record = Record(twin.name, twin.values, children)
            else:
                record = Record(self._string(data[start - name_size : start]), (), children)
                self._fill(record, start, start + size, count)
                if spelling and record.packed is None:
                    seen[spelling] = record
            siblings.append(record)
            position = start + size
            # Curves are most of an animated file, and only one take's are wanted.
            if position < end and whole_file and record.name in _CURVE_RECORDS:
                record.unread, position = partial(self._records, position, end), end
            elif position < end:
                outer.append((siblings, parent_end))
                siblings, parent_end = children, end
                if len(outer) >= self._deepest:
                    limits.check("nesting", len(outer) + 1, f"byte {position:,}")
        limits.check("unpacked_bytes", self._unpacked)
        return top

    def _fill(self, record: Record, position: int, end: int, count: int) -> None:
        if count >= _LONG_RUN and (run := self._run(position, end, count)) is not None:
            record.values = run
            return
        data, scalars = self._data, self._scalars
        values: list[Value] = []
        try:
            for _ in range(count):
                code = data[position]
                position += 1
                if code in (_STRING, _RAW):
                    start = position + 4
                    position = start + self._length.unpack_from(data, position)[0]
                    # Version 6 may store an embedded file as a string.
                    is_text = code == _STRING and record.name != "Content"
                    values.append(self._string(data[start:position]) if is_text else data[start:position])
                elif scalar := scalars.get(code):
                    values.append(scalar.unpack_from(data, position)[0])
                    position += scalar.size
                elif code == _CHARACTER:
                    values.append(chr(data[position]) if data[position] >= ord("A") else data[position])
                    position += 1
                elif code in _ARRAYS:
                    position = self._pack(record, _ARRAYS[code], position)
                else:
                    raise _error(position - 1, f"{record.name!r} has a value of unknown type {chr(code)!r}")
                if position > end:
                    raise IndexError
        except (IndexError, struct.error):
            raise _error(end, f"the values of {record.name!r} run past its end") from None
        record.values = values

    def _run(self, position: int, end: int, count: int) -> list[Value] | None:
        """Values that are all numbers of one type, as version 6 stores its arrays."""
        scalar = self._scalars.get(self._data[position]) if position < end else None
        if scalar is None or count * (1 + scalar.size) != end - position:
            return None
        run = np.frombuffer(self._data, np.dtype([("code", "u1"), ("value", scalar.format)]), count, position)
        return run["value"].tolist() if (run["code"] == run["code"][0]).all() else None

    def _pack(self, record: Record, layout: str, position: int) -> int:
        count, deflated, size = self._array_head.unpack_from(self._data, position)
        start, dtype = position + self._array_head.size, np.dtype(self._order + layout)
        self._unpacked += count * dtype.itemsize
        stored = memoryview(self._data)[start : start + size]
        record.packed = partial(_unpack, stored, dtype, count, bool(deflated), position)
        return int(start + size)

    def _string(self, raw: bytes) -> str:
        text = self._strings.get(raw)
        if text is None:
            # "Name\0\1Class" is what the text encoding spells "Class::Name".
            self._strings[raw] = text = "::".join(reversed(decode_text(raw).split("\0\1")))
        return text


def _unpack(stored: memoryview, dtype: np.dtype[Any], count: int, deflated: bool, position: int) -> NDArray[Any]:
    size = count * dtype.itemsize
    try:
        raw = zlib.decompressobj().decompress(stored, size + 1) if deflated else stored
    except zlib.error as error:
        raise _error(position, f"an array cannot be inflated ({error})") from error
    if len(raw) != size:
        raise _error(position, f"an array does not hold the {count:,} numbers it announces")
    return np.frombuffer(raw, dtype).astype(dtype.newbyteorder("="))


def _error(position: int, message: str) -> ModelError:
    return ModelError(f"{message}; {DAMAGED}", where=f"byte {position:,}")
