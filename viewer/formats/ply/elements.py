"""The body, as a column for each property. ASCII is first parsed to doubles, and then read as binary is."""

import struct
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from viewer.formats.contract import REMEDY
from viewer.formats.ply.header import Element, Header, Property
from viewer.maths import Ints
from viewer.model import ModelError
from viewer.resources.number_text import parse_numbers


class Column(NamedTuple):
    values: NDArray[Any]  # lists lie end to end
    sizes: "Ints | None"  # of each row's list
    code: str  # the declared type, which gives a colour its scale


Table: TypeAlias = dict[str, Column]
_Read: TypeAlias = "tuple[list[tuple[NDArray[Any], Ints | None]], int]"  # values and sizes, and the bytes they took


def read_elements(header: Header, body: memoryview) -> dict[str, Table]:
    """By name. Elements with no rows are left out."""
    if header.order is None:
        body = parse_numbers(bytes(body), "the data after the header").view(np.uint8).data
    tables: dict[str, Table] = {}
    for element in header.elements:
        if not element.rows or not element.properties:
            continue
        stored = [_as_stored(declared, header.order) for declared in element.properties]
        try:
            columns, size = _read_even(body, stored, element.rows) or _read_ragged(body, stored, element.rows)
        except (struct.error, ValueError, OverflowError):
            raise _cut_short(element) from None
        pairs = zip(element.properties, columns, strict=True)
        tables.setdefault(element.name, {declared.name: Column(*column, declared.code) for declared, column in pairs})
        body = body[size:]
    return tables


def _as_stored(declared: Property, order: str | None) -> Property:
    code, size_code = ("=d", "=d") if order is None else (order + declared.code, order + declared.size_code)
    return Property(declared.name, code, size_code if declared.size_code else "")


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
