"""Parsing a PLY body, ASCII or binary, into a column for each property.

An ASCII row ends with its line, but runs on to the next while it lacks values.
"""

import struct
from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from viewer.formats.contract import REMEDY
from viewer.formats.ply.header import Element, Header, Property
from viewer.maths import Floats, Ints
from viewer.maths.arrays import concatenated_ranges
from viewer.model import ModelError, Report
from viewer.resources.number_text import parse_numbers
from viewer.words import counted

_CHUNK = 1 << 17  # bytes searched at once, which stay in the cache

# For each property, its values and the size of each row's list.
Values: TypeAlias = list[tuple[NDArray[Any], "Ints | None"]]


class TextRows:
    """Reads one element after another. Places count numbers; `ValueError` means that they ran out."""

    def __init__(self, body: bytes) -> None:
        self._numbers = parse_numbers(body, "the data after the header")
        self._line_ends = _line_ends(body)
        self.place = 0
        self.skipped = 0  # values that no property declares

    @property
    def left(self) -> int:
        return len(self._numbers) - self.place

    def ignore_lines(self) -> None:
        """Start again, with each row straight after the last."""
        self._line_ends = np.arange(1, len(self._numbers) + 1)
        self.place = self.skipped = 0

    def read(self, element: Element) -> Values:
        if element.rows * len(element.properties) > self.left:
            raise ValueError
        first = np.searchsorted(self._line_ends, self.place, "right")
        ends = self._line_ends[first : first + element.rows]
        if len(ends) < element.rows or (values := self._columns(element.properties, ends)) is None:
            ends = self._row_ends(element)
            if (values := self._columns(element.properties, ends)) is None:
                raise ValueError
        return values

    def _columns(self, properties: Sequence[Property], ends: Ints) -> Values | None:
        """Of the rows that end at these places; None if one of them needs more."""
        places = np.append(self.place, ends[:-1])
        values: Values = []
        for declared in properties:
            if (places >= ends).any():
                return None
            column, places = self._numbers.take(places), places + 1
            if not declared.size_code:
                values.append((column, None))
                continue
            if not ((column >= 0) & (column <= ends - places)).all():
                return None
            sizes = column.astype(np.int64)
            values.append((self._lists(places, sizes), sizes))
            places += sizes
        self.place = int(ends[-1])
        self.skipped += int((ends - places).sum())
        return values

    def _lists(self, places: Ints, sizes: Ints) -> Floats:
        """End to end."""
        if (sizes == sizes[0]).all():
            even: Floats = sliding_window_view(self._numbers, int(sizes[0]))[places]
            return even.ravel()
        ragged: Floats = self._numbers[concatenated_ranges(places, sizes)]
        return ragged

    def _row_ends(self, element: Element) -> Ints:
        """One by one, for rows that are split over lines."""
        numbers, line_ends = self._numbers.data, self._line_ends.data
        lists = [bool(declared.size_code) for declared in element.properties]
        place, ends = self.place, []
        try:
            for _ in range(element.rows):
                for is_list in lists:
                    place += 1 + max(int(numbers[place]), 0) if is_list else 1
                ends.append(place := line_ends[bisect_left(line_ends, place)])
        except (IndexError, OverflowError):
            raise ValueError from None
        return np.array(ends)


def _line_ends(body: bytes) -> Ints:
    """For each line that has words, how many there are up to its end."""
    pieces, words = [np.zeros(1, np.intp)], 0
    for start in range(0, len(body), _CHUNK):
        # One byte more, to see whether the last word ends here.
        codes = np.frombuffer(body[start : start + _CHUNK + 1] + b"\n", np.uint8)[: _CHUNK + 1]
        gaps = codes <= ord(" ")
        word_ends = np.flatnonzero(gaps[1:] > gaps[:-1])
        breaks = np.flatnonzero((codes == ord("\n")) | (codes == ord("\r")))
        pieces.append(words + np.searchsorted(word_ends, breaks))
        words += len(word_ends)
    counts = np.concatenate(pieces)
    ends: Ints = counts[1:][counts[1:] > counts[:-1]]
    return ends


class Column(NamedTuple):
    values: NDArray[Any]  # lists lie end to end
    sizes: "Ints | None"  # of each row's list
    code: str  # the declared type, which gives a colour its scale


Table: TypeAlias = dict[str, Column]
_Read: TypeAlias = tuple[Values, int]  # and the bytes they took


def read_elements(header: Header, body: memoryview, report: Report) -> dict[str, Table]:
    """By name. Elements with no rows are left out."""
    return _text_tables(header, body, report) if header.order is None else _binary_tables(header, body)


def _tables(header: Header, read: Callable[[Element], Values]) -> dict[str, Table]:
    tables: dict[str, Table] = {}
    for element in header.elements:
        if not element.rows or not element.properties:
            continue
        try:
            pairs = zip(element.properties, read(element), strict=True)
        except (struct.error, ValueError, OverflowError):
            raise _cut_short(element) from None
        tables.setdefault(element.name, {declared.name: Column(*column, declared.code) for declared, column in pairs})
    return tables


def _text_tables(header: Header, body: memoryview, report: Report) -> dict[str, Table]:
    rows = TextRows(bytes(body))
    try:
        tables = _tables(header, rows.read)
    except ModelError:
        # Too few lines: several rows may share one, but then every number must have its place.
        rows.ignore_lines()
        tables = _tables(header, rows.read)
        if rows.left:
            raise
    if rows.skipped:
        report.add("data-ignored", "the file", f"its rows hold {counted(rows.skipped, 'value')} beyond those declared")
    return tables


def _binary_tables(header: Header, body: memoryview) -> dict[str, Table]:
    order = header.order or ""

    def read(element: Element) -> Values:
        nonlocal body
        stored = [Property(name, order + code, size and order + size) for name, code, size in element.properties]
        columns, size = _read_even(body, stored, element.rows) or _read_ragged(body, stored, element.rows)
        body = body[size:]
        return columns

    return _tables(header, read)


def _cut_short(element: Element) -> ModelError:
    message = f"its {element.rows:,} rows do not fit in the file, which is cut short or damaged; {REMEDY}"
    return ModelError(message, where=f"element {element.name!r}")


def _read_even(body: memoryview, properties: Sequence[Property], rows: int) -> "_Read | None":
    """Strided views, if every row's lists are as long as the first row's."""
    starts, stride = _walk(body, properties, 1)
    if stride * rows > len(body):
        return None
    columns: list[tuple[NDArray[Any], Ints | None]] = []
    for (_, code, size_code), start in zip(properties, starts, strict=True):
        if not size_code:
            columns.append((np.ndarray(rows, code, body, start, (stride,)), None))
            continue
        sizes: NDArray[Any] = np.ndarray(rows, size_code, body, start, (stride,))
        if (sizes != sizes[0]).any():
            return None
        first, strides = start + sizes.itemsize, (stride, struct.calcsize(code))
        values: NDArray[Any] = np.ndarray((rows, int(sizes[0])), code, body, first, strides)
        columns.append((values.ravel(), np.broadcast_to(int(sizes[0]), rows)))
    return columns, stride * rows


def _read_ragged(body: memoryview, properties: Sequence[Property], rows: int) -> _Read:
    """Only the lists' lengths are read one by one, since each says where the next is."""
    if rows * sum(struct.calcsize(size_code or code) for _, code, size_code in properties) > len(body):
        raise ValueError
    starts, end = _walk(body, properties, rows)
    columns: list[tuple[NDArray[Any], Ints | None]] = []
    for (_, code, size_code), places in zip(properties, np.reshape(starts, (rows, -1)).T, strict=True):
        if not size_code:
            columns.append((_gather(body, code, places), None))
            continue
        sizes = _gather(body, size_code, places).astype(np.int64)
        width = struct.calcsize(code)
        origins = places + struct.calcsize(size_code) - (sizes.cumsum() - sizes) * width
        columns.append((_gather(body, code, origins.repeat(sizes) + np.arange(sizes.sum()) * width), sizes))
    return columns, end


def _walk(body: memoryview, properties: Sequence[Property], rows: int) -> tuple[list[int], int]:
    """Where each property of each row starts, and where the last ends."""
    steps = [(struct.calcsize(code), struct.Struct(size) if size else None) for _, code, size in properties]
    starts, position = [], 0
    for _ in range(rows):
        for width, length in steps:
            starts.append(position)
            if length is None:
                position += width
            elif (size := length.unpack_from(body, position)[0]) >= 0:
                position += length.size + int(size) * width
            else:
                raise ValueError
    if position > len(body):
        raise ValueError
    return starts, position


def _gather(body: memoryview, code: str, places: Ints) -> NDArray[Any]:
    at_every_byte: NDArray[Any] = np.ndarray(max(len(body) - struct.calcsize(code) + 1, 0), code, body, 0, (1,))
    return at_every_byte[places]
