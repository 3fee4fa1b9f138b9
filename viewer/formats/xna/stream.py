"""The body of an XNB file: plain values, and objects that name their type reader by number."""

import re
import struct
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from viewer.formats.xna.container import Container
from viewer.maths import Floats
from viewer.model import ModelError, limits


class TypeName(NamedTuple):
    """A .NET type without its namespace, assembly or `Reader` ending."""

    name: str
    arguments: tuple["TypeName", ...] = ()

    @property
    def kind(self) -> str:
        """What a reader of this name reads."""
        return self.arguments[0].name if self.name == "Reflective" and self.arguments else self.name


def type_name(text: str, depth: int = 0) -> TypeName:
    limits.check("nesting", depth, "the type readers")
    qualified = re.split(r"[`\[,]", text, maxsplit=1)[0]
    arguments, level, start = [], 0, 0
    for bracket in re.finditer(r"[\[\]]", text):
        level += 1 if bracket[0] == "[" else -1
        if (bracket[0], level) == ("[", 2):
            start = bracket.end()
        elif (bracket[0], level) == ("]", 1):
            arguments.append(type_name(text[start : bracket.start()], depth + 1))
    if text.startswith("[]", len(qualified)):
        return TypeName("Array")
    return TypeName(re.split(r"[.+]", qualified)[-1].strip().removesuffix("Reader"), tuple(arguments))


class Stream:
    """Reads forwards, starting with the table of type readers. Objects have no length, so none can be skipped."""

    def __init__(self, container: Container, readers: Mapping[str, "Reader"]) -> None:
        self.container = container
        self.body = memoryview(container.body)
        self.version = container.version
        self.xbox = container.xbox
        self.position = 0
        self._readers = readers
        self._depth = 0
        self._types = []
        for _ in range(self.varint()):
            self._types.append(type_name(self.string()))
            self.take(4)  # the reader's version
        self.shared_count = self.varint()

    def error(self, message: str) -> ModelError:
        return ModelError(message, where=f"byte {self.position:,} of the content")

    def take(self, size: int) -> memoryview:
        left = len(self.body) - self.position
        if not 0 <= size <= left:
            raise self.error(f"{size:,} bytes are needed, but {left:,} are left; the file is cut short or damaged")
        self.position += size
        return self.body[self.position - size : self.position]

    def values(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack("<" + layout, self.take(struct.calcsize("<" + layout)))

    def value(self, layout: str) -> Any:
        return self.values(layout)[0]

    def count(self) -> int:
        """How many things follow. Each takes a byte at least."""
        count: int = self.value("I")
        if count > len(self.body) - self.position:
            raise self.error(f"{count:,} items cannot fit in what is left; the file is cut short or damaged")
        return count

    def array(self, layout: Any, count: int) -> Any:
        dtype = np.dtype(layout)
        return np.frombuffer(self.take(count * dtype.itemsize), dtype)

    def matrices(self, count: int) -> Floats:
        matrices: Floats = self.array("<f4", 16 * count).reshape(count, 4, 4)
        return matrices

    def varint(self) -> int:
        number = 0
        for shift in range(0, 35, 7):
            byte = self.take(1)[0]
            number |= (byte & 127) << shift
            if byte < 128:
                return number
        raise self.error("a number runs past 32 bits; the file is damaged")

    def string(self) -> str:
        return str(self.take(self.varint()), "utf-8", "replace")

    def type(self) -> TypeName | None:
        """The reader of the object that follows, or None for a null."""
        number = self.varint()
        if number > len(self._types):
            raise self.error(f"an object names type reader {number}, but there are {len(self._types)}")
        return self._types[number - 1] if number else None

    def peek_type(self) -> TypeName | None:
        start = self.position
        found = self.type()
        self.position = start
        return found

    def object(self, expected: Any = None, what: str = "") -> Any:
        """The next object, or None. Anything but an `expected` is an error that calls it `what`."""
        reader = self.type()
        if reader is None:
            return None
        found = self.bare(reader)
        if expected and not isinstance(found, expected):
            raise self.error(f"expected {what}, but found {reader.kind}")
        return found

    def bare(self, reader: TypeName) -> Any:
        """An object's data, with no reader number before it."""
        if reader.kind not in self._readers:
            raise self.error(
                f"it holds a {reader.kind!r}, whose layout only its game knows; "
                "build it with a stock processor, or open the source model"
            )
        self._depth += 1
        limits.check("nesting", self._depth, "the content")
        found = self._readers[reader.kind](self, reader)
        self._depth -= 1
        return found


Reader = Callable[[Stream, TypeName], Any]
