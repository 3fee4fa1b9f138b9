"""An OBJ file's lines, sorted by keyword and turned into numbers in bulk."""

import math
import re
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from viewer.maths import Ints
from viewer.resources.number_text import parse_decimals
from viewer.resources.text import decode_text

_SPACE, _SLASH, _NEWLINE = b" /\n"
_BLANKS = bytes.maketrans(b"\r\t\f\v\0\x1a", b"\n     ")
_SLASHES_AS_SPACES = bytes.maketrans(b"/", b" ")
_BATCH = 1 << 19  # bytes handled at a time, so that they stay in the cache


class Numbers(NamedTuple):
    """Of some lines, end to end. A word is one number, or several with slashes between."""

    values: NDArray[Any]
    words: Ints  # how many each line has
    widths: Ints  # how many numbers each word has


class Statements:
    def __init__(self, data: bytes) -> None:
        self._text = _tidied(data)
        self._bytes = np.frombuffer(self._text, np.uint8)
        self._ends = np.flatnonzero(self._bytes == _NEWLINE)
        self._starts = np.concatenate([[0], self._ends[:-1] + 1])
        if (self._bytes[self._starts] == _SPACE).any():
            self._starts = np.array([match.end() for match in re.finditer(rb"(?m)^ *(?=.*\n)", self._text)])
        self._initials = self._bytes[self._starts]

    def lines(self, keyword: str) -> Ints:
        """The numbers, from 0, of the lines that start with a keyword."""
        lines = np.flatnonzero(self._initials == ord(keyword[0]))
        for offset, letter in enumerate(keyword[1:], 1):
            lines = lines[self._bytes[self._starts[lines] + offset] == ord(letter)]
        whole: Ints = lines[self._bytes[self._starts[lines] + len(keyword)] <= _SPACE]
        return whole

    def texts(self, keyword: str) -> dict[int, str]:
        """What follows a keyword, by line."""
        lines = self.lines(keyword)
        spans = zip(lines.tolist(), self._starts[lines] + len(keyword), self._ends[lines], strict=True)
        return {line: uncommented(self._text[start:end].decode()) for line, start, end in spans}

    def numbers(self, keyword: str, lines: Ints, kind: type[np.float64 | np.int64]) -> Numbers:
        """Of some of a keyword's lines, one at least. What is no number reads as NaN, or as the whole number 0."""
        batches = np.split(lines, np.flatnonzero(np.diff(self._starts[lines] // _BATCH)) + 1)
        parsed = [_numbers(self._arguments(keyword, batch), kind) for batch in batches]
        return Numbers(*(np.concatenate(arrays) for arrays in zip(*parsed, strict=True)))

    def _arguments(self, keyword: str, lines: Ints) -> bytes:
        """The lines, with their keyword blanked and without comments."""
        starts, ends = self._starts[lines], self._ends[lines] + 1
        span = self._bytes[starts[0] : ends[-1]].copy()
        for offset in range(len(keyword)):
            span[starts - starts[0] + offset] = _SPACE
        if (starts[1:] != ends[:-1]).any():
            lengths = np.diff(np.stack([starts, ends], axis=1).ravel())
            span = span[np.repeat(np.arange(len(lengths)) % 2 == 0, lengths)]
        text = span.tobytes()
        return re.sub(rb"#.*", b"", text) if b"#" in text else text


def uncommented(text: str) -> str:
    """Only a hash that stands alone starts a comment: 3ds Max has names like `Material #25`."""
    return re.split(r"\s#(?:\s|$)", text, maxsplit=1)[0].strip()


def _tidied(data: bytes) -> bytes:
    """UTF-8, with one kind of blank and of line end, and continued lines joined."""
    if not data.isascii():
        data = decode_text(data).encode()
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n")
    if any(blank in data for blank in b"\r\t\f\v\0\x1a"):
        data = data.translate(_BLANKS)
    if b"\\" in data:
        data = re.sub(rb"\\ *\n(?= *[-+.\d])", b" ", data)  # a comment may end in a folder's backslash
    return data if data.endswith(b"\n") else data + b"\n"


def _numbers(text: bytes, kind: type[np.float64 | np.int64]) -> Numbers:
    slashed = b"/" in text
    if slashed:
        text = text.replace(b"//", b"/0/")
    raw = np.frombuffer(text, np.uint8)
    inside = (raw > _SPACE) & (raw != _SLASH)
    before = np.flatnonzero(inside[1:] > inside[:-1])  # the byte before each number
    firsts = np.flatnonzero(raw[before] != _SLASH)
    words = np.diff(before[firsts].searchsorted(np.flatnonzero(raw == _NEWLINE)), prepend=0)
    text = text.translate(_SLASHES_AS_SPACES) if slashed else text
    values = parse_decimals(text) if kind is np.float64 else None
    if values is None:
        values = _parsed(text, len(before), kind)
    return Numbers(values[firsts[0] if len(firsts) else len(values) :], words, np.diff(firsts, append=len(before)))


def _parsed(text: bytes, count: int, kind: type[np.float64 | np.int64]) -> NDArray[Any]:
    with suppress(ValueError, DeprecationWarning):
        if len(values := np.fromstring(text, kind, sep=" ")) == count:
            return values
    values = np.array([_number(word) for word in re.findall(rb"[^\0- ]+", text)])
    return values if kind is np.float64 else np.where(np.abs(values) < 2**53, values, 0).astype(kind)


def _number(word: bytes) -> float:
    try:
        return float(word.replace(b",", b"."))  # some exporters follow the locale
    except ValueError:
        return math.nan
