"""The syntax of LWO2: big-endian chunks, padded strings and indices of two sizes."""

from collections.abc import Iterator

import numpy as np

from viewer.formats.contract import REMEDY
from viewer.formats.cursor import Cursor
from viewer.maths import Floats, Ints
from viewer.model import ModelError
from viewer.resources.text import decode_text

_LONG_INDEX = 0xFF00  # a first word this high makes an index two words long
_CORNER_BITS = 0x3FF


class Chunk(Cursor):
    order = ">"

    def __init__(self, kind: str, data: bytes | memoryview) -> None:
        self.kind, self._bytes = kind, bytes(data)
        super().__init__(self._bytes, f"chunk {kind!r}")

    def tag(self) -> str:
        return str(self.take(4), "latin-1")

    def integer(self, size: int = 2) -> int:
        return int.from_bytes(self.take(size), "big")

    def index(self) -> int:
        word = self.integer()
        return word if word < _LONG_INDEX else (word & 0xFF) << 16 | self.integer()

    def floats(self, count: int) -> tuple[float, ...]:
        return self.values(f"{count}f")

    def string(self) -> str:
        end = self._bytes.find(0, self.position)
        text = self.take(self.left if end < 0 else end - self.position)
        self._pad(2 - len(text) % 2)
        return decode_text(text)

    def chunks(self, size_bytes: int = 2) -> Iterator["Chunk"]:
        while self.left >= 4 + size_bytes:
            kind, size = self.tag(), self.integer(size_bytes)
            if size > self.left:
                raise Chunk(kind, b"")._cut_short()
            yield Chunk(kind, self.take(size))
            self._pad(size % 2)

    def points(self) -> Floats:
        return np.array(self.rest((">f4", 3), "points"), np.float64)

    def polygons(self) -> tuple[Ints, Ints]:
        """The rest, as every polygon's points end to end and the size of each."""
        words = self._words()
        # A count's flags never reach the mark of a long index in practice, so both can be read as indices.
        values = _indices(words, _index_starts(words))
        steps, heads, at = ((values & _CORNER_BITS) + 1).tolist(), [], 0
        while at < len(steps):
            heads.append(at)
            at += steps[at]
        if at > len(steps):
            raise self._cut_short()
        return np.delete(values, heads), values[heads] & _CORNER_BITS

    def records(self, index_count: int, word_count: int) -> tuple[Ints, Ints]:
        """The rest, as rows of indices followed by 16-bit words: (n, index_count) and (n, word_count)."""
        words = self._words()
        width = index_count + word_count
        at: Ints = np.arange(0, len(words), width)
        if len(words) % width or (words.reshape(-1, width)[:, :index_count] >= _LONG_INDEX).any():
            at = self._record_starts(words, index_count, word_count)
        columns = []
        for _ in range(index_count):
            columns.append(_indices(words, at))
            at = at + 1 + (words[at] >= _LONG_INDEX)
        return np.stack(columns, axis=1), words[at[:, None] + np.arange(word_count)].astype(">u2")

    def _record_starts(self, words: Ints, index_count: int, word_count: int) -> Ints:
        lengths = np.append(1 + (words >= _LONG_INDEX), np.ones(2 * index_count, int))
        ends = np.arange(len(words))
        for _ in range(index_count):
            ends += lengths[ends]
        following, starts, at = (ends + word_count).data, [], 0
        while at < len(words):
            starts.append(at)
            at = following[at]
        if at > len(words):
            raise self._cut_short()
        return np.array(starts, np.int64)

    def _pad(self, size: int) -> None:
        """Some writers leave out the padding at the very end."""
        self.take(min(size, self.left))

    def _words(self) -> Ints:
        return np.frombuffer(self.take(self.left & ~1), ">u2").astype(np.int64)

    def _cut_short(self) -> ModelError:
        return ModelError(f"its data is cut short; {REMEDY}", where=f"chunk {self.kind!r}")


def _index_starts(words: Ints) -> Ints:
    """Where each index starts in a run of them. In a row of high words, every other one is a long index's tail."""
    at = np.arange(len(words))
    high = words >= _LONG_INDEX
    opens_long = high & ((at - np.maximum.accumulate(np.where(high, -1, at))) % 2 == 1)
    return np.flatnonzero(~np.append(False, opens_long)[:-1])


def _indices(words: Ints, at: Ints) -> Ints:
    first, second = words[at], np.append(words, 0)[at + 1]
    return np.where(first < _LONG_INDEX, first, (first & 0xFF) << 16 | second)
