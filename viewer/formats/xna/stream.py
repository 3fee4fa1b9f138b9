"""The body of an XNB file: plain values, and objects that name their type reader by number."""

import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from viewer.formats.cursor import Cursor
from viewer.formats.xna.container import Container
from viewer.maths import Floats
from viewer.model import ModelError, limits
from viewer.model.errors import NotAModel
from viewer.resources.text import decode_text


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


class Stream(Cursor):
    """Reads forwards, starting with the table of type readers. Objects have no length, and so no known end."""

    def __init__(self, container: Container, readers: Mapping[str, "Reader"]) -> None:
        super().__init__(container.body, "the content")
        self.version = container.version
        self.xbox = container.xbox
        self._readers = readers
        self._depth = 0
        self._objects_read = 0
        self._types = []
        for _ in range(self.varint()):
            self._types.append(type_name(self.string()))
            self.take(4)  # the reader's version
        self.shared_count = self.varint()

    def matrices(self, count: int) -> Floats:
        matrices: Floats = self.array("<f4", 16 * count).reshape(count, 4, 4)
        return matrices

    def string(self) -> str:
        return decode_text(bytes(self.take(self.varint())), "utf-8")

    def type(self) -> TypeName | None:
        """The reader of the object that follows, or None for a null."""
        number = self.varint()
        if number > len(self._types):
            raise self.error(f"an object names type reader {number}, but there are {len(self._types)}")
        return self._types[number - 1] if number else None

    def root(self, kind: str, remedy: str) -> TypeName:
        """The reader of the root object, which must be of this kind."""
        reader = self.type()
        if reader is None or reader.kind != kind:
            holds = f"a {reader.kind[:80]}" if reader else "nothing"
            error = NotAModel if kind == "Model" else ModelError
            raise error(f"this XNB file holds {holds}, not a {kind}; {remedy}")
        return reader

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
        if reader.kind not in self._readers:
            raise self.error(
                f"it holds a {reader.kind!r}, whose layout only its game knows; "
                "build it with a stock processor, or open the source model"
            )
        self._depth += 1
        self._objects_read += 1
        limits.check("nesting", self._depth, "the content")
        found = self._readers[reader.kind](self, reader)
        self._depth -= 1
        if expected and not isinstance(found, expected):
            raise self.error(f"expected {what}, but found {reader.kind}")
        return found

    def numbers_of(self, kinds: Collection[str]) -> bytes:
        """A pattern for the reader number of an object of any of these kinds."""
        numbers = (number for number, reader in enumerate(self._types[: 1 << 14], 1) if reader.kind in kinds)
        spelt = (bytes([number] if number < 128 else [number & 127 | 128, number >> 7]) for number in numbers)
        return b"(?:%s)" % (b"|".join(map(re.escape, spelt)) or b"(?!)")

    def resync(self, start: int, pattern: bytes, fits: Callable[[], bool]) -> bool:
        """Move to the first match of `pattern` from `start` on at which `fits` reads something true without error.

        Call it outside any object. It gives up once the attempts have read more objects than the file could hold.
        """
        for match in re.compile(b"(?=%s)" % pattern, re.DOTALL).finditer(self._data, start):
            self._objects_read += 1
            if self._objects_read > len(self._data):
                break
            self.position, self._depth = match.start(), 0
            with suppress(ModelError):
                if fits():
                    self.position, self._depth = match.start(), 0
                    return True
        return False


Reader = Callable[[Stream, TypeName], Any]
