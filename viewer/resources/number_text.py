"""Long runs of numbers written as text."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from viewer.maths import Floats
from viewer.model import ModelError

_CHUNK = 1 << 16  # bytes parsed at once, which keeps numpy's table of words in the cache
_SHORT = 200  # bytes that Python parses before numpy has started
_LONG = 4096  # bytes from which reading decimals as integers pays
_POWERS_OF_TEN = np.array([float(10**power) for power in range(23)])  # all that a float holds exactly
_INT64 = np.iinfo(np.int64)
_MICROSOFT = re.compile(r"(?i)(?P<sign>[-+]?)(1\.#(?P<infinite>INF)?\w*|nan\(\w*\))")
# No format that comes here groups digits, so a comma is an exporter's decimal mark.
_PLAIN = bytes.maketrans(b"\r\n\t\v\f\0\x1a,", b"       .")


def parse_numbers(text: bytes, where: str) -> Floats:
    """Every word of `text`, as float64. Raises `ModelError` naming the first that is no number."""
    return np.concatenate([np.empty(0), *(_parse_chunk(chunk, where) for chunk in _chunks(text))])


def parse_integers(text: bytes) -> NDArray[np.int64] | None:
    """Every word of `text`, exactly; None unless all are whole numbers that fit."""
    text = text.translate(_PLAIN).strip()
    # numpy reads a lone sign as a number, and the largest integer for one that is too large.
    if text.translate(None, b"0123456789+- ") or any(
        sign + b" " in text + b" " for sign in (b"-", b"+") if sign in text
    ):
        return None
    return _integers(text)


def _integers(text: bytes) -> NDArray[np.int64] | None:
    try:
        values: NDArray[np.int64] = np.fromstring(text, np.int64, sep=" ")
    except (ValueError, DeprecationWarning):
        return None
    return values if _INT64.min < values.min(initial=0) and values.max(initial=0) < _INT64.max else None


def parse_word(word: str) -> float:
    """As `float`, but also infinity and NaN as Microsoft's C library prints them."""
    try:
        return float(word)
    except ValueError:
        if not (special := _MICROSOFT.fullmatch(word)):
            raise
    return float(special["sign"] + "inf") if special["infinite"] else np.nan


def finite_or(word: str, default: float) -> float:
    """One number, or `default` if the word is no finite one."""
    try:
        value = float(word)
    except ValueError:
        return default
    return value if math.isfinite(value) else default


def _chunks(text: bytes) -> Iterator[str]:
    text, start = text.translate(_PLAIN), 0
    while start < len(text):
        end = text.find(b" ", start + _CHUNK) + 1 or len(text)
        if chunk := text[start:end].decode("latin-1").strip():
            yield chunk
        start = end


def _parse_chunk(chunk: str, where: str) -> Floats:
    if len(chunk) > _LONG and (decimals := parse_decimals(chunk.encode("latin-1"))) is not None:
        return decimals
    if len(chunk) > _SHORT:
        with suppress(ValueError):
            return np.loadtxt([chunk], comments=None, ndmin=1)
    numbers = []
    for word in chunk.split():
        try:
            numbers.append(parse_word(word))
        except ValueError:
            raise ModelError(f"expected a number, found {word[:24]!r}; export the file again", where=where) from None
    return np.array(numbers)


def parse_decimals(text: bytes) -> "Floats | None":
    """Words such as -12.345, by Clinger's fast path: three times as quick, and as exact. None if any is otherwise."""
    if text.translate(None, b"0123456789.+- \n") or (digits := _integers(text.replace(b".", b""))) is None:
        return None
    codes = np.frombuffer(b" " + text + b" ", np.uint8)
    in_word = codes > ord(" ")
    starts, ends = (np.flatnonzero(in_word[1:] != in_word[:-1]) + 1).reshape(-1, 2).T
    if np.abs(digits).max(initial=0) >= 1 << 53 or (codes[ends - 1] < ord(".")).any():  # the second is a lone sign
        return None
    points = np.flatnonzero(codes == ord("."))
    words = np.arange(len(ends)) if len(points) == len(ends) else ends.searchsorted(points)
    if len(digits) != len(ends) or (codes[points - 1] < ord("0")).any() or not np.diff(words).all():
        return None
    places = ends[words] - points - 1
    if (points < starts[words]).any() or not ((places >= 0) & (places < len(_POWERS_OF_TEN))).all():
        return None
    numbers = digits.astype(np.float64)
    numbers[words] /= _POWERS_OF_TEN[places]
    numbers[(digits == 0) & (codes[starts] == ord("-"))] = -0.0
    return numbers
