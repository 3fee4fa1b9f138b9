"""The header, which declares the elements that follow and their properties."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from viewer.formats.contract import REMEDY
from viewer.model import ModelError
from viewer.resources.text import decode_text

_ORDERS = {"ascii": None, "binary_little_endian": "<", "binary_big_endian": ">"}
_CODES = (
    {"char": "b", "uchar": "B", "short": "h", "ushort": "H", "int": "i", "uint": "I", "float": "f", "double": "d"}
    | {"int8": "b", "uint8": "B", "int16": "h", "uint16": "H", "int32": "i", "uint32": "I"}
    | {"int64": "q", "uint64": "Q", "float16": "e", "float32": "f", "float64": "d"}
)


class Property(NamedTuple):
    name: str
    code: str  # its type, as both `struct` and numpy write it
    size_code: str = ""  # for a list, the type of its length


class Element(NamedTuple):
    name: str
    rows: int
    properties: list[Property]


@dataclass
class Header:
    order: str | None = None  # of the bytes; None for ASCII
    elements: list[Element] = field(default_factory=list)
    textures: list[str] = field(default_factory=list)


def read_header(data: bytes) -> tuple[Header, memoryview]:
    """The header, and all that follows it."""
    if b"\0" in data[:4]:  # saved as UTF-16 or UTF-32
        data = decode_text(data).encode()
    # A binary body may start with a line feed, so the header's last line must end as its first does.
    ending = re.search(rb"\r*\n|\r", data)
    end = re.search(rb"(?i)[\r\n][ \t]*end_header[ \t]*(\r*\n|\r|\Z)", data)
    if not ending or not end:
        raise ModelError("the header has no end_header; the file is cut short or damaged")
    header = Header()
    for number, line in enumerate(decode_text(data[: end.start()]).splitlines(), 1):
        try:
            _read_line(header, line)
        except (KeyError, IndexError, ValueError):
            message = f"{line.strip()[:60]!r} is not a valid declaration; {REMEDY}"
            raise ModelError(message, where=f"line {number}") from None
    return header, memoryview(data)[end.start(1) + 1 if ending[0] == b"\r" else end.end() :]


def _read_line(header: Header, line: str) -> None:
    match line.lower().split():
        case ["format", encoding, *_]:
            header.order = _ORDERS[encoding]
        case ["element", name, rows] if rows.isdecimal():
            header.elements.append(Element(name, int(rows), []))
        case ["property", "list", size, kind, name]:
            header.elements[-1].properties.append(Property(name, _CODES[kind], _CODES[size]))
        case ["property", kind, name]:
            header.elements[-1].properties.append(Property(name, _CODES[kind]))
        case ["comment", "texturefile", _, *_]:
            header.textures.append(line.split(None, 2)[2].strip())
        case ["format" | "element" | "property", *_]:
            raise ValueError(line)
