"""Long runs of numbers written as text."""

import re

import numpy as np

from viewer.maths import Floats
from viewer.model import ModelError

_CHUNK = 1 << 16  # bytes parsed at once, which keeps numpy's table of words in the cache
# No format that comes here groups digits, so a comma is an exporter's decimal mark.
_PLAIN = bytes.maketrans(b"\r\n\t\v\f\0\x1a,", b"       .")


def parse_numbers(text: bytes, where: str) -> Floats:
    """Every word of `text`, as float64. Raises `ModelError` naming the first that is no number."""
    text = text.translate(_PLAIN)
    pieces: list[Floats] = [np.empty(0)]
    start = 0
    while start < len(text):
        end = text.find(b" ", start + _CHUNK) + 1 or len(text)
        if chunk := text[start:end].decode("latin-1").strip():
            pieces.append(_parse_chunk(chunk, where))
        start = end
    return np.concatenate(pieces)


def _parse_chunk(chunk: str, where: str) -> Floats:
    try:
        return np.loadtxt([chunk], comments=None, ndmin=1)
    except ValueError:
        return np.array([_parse_word(word, where) for word in chunk.split()])


def _parse_word(word: str, where: str) -> float:
    if re.fullmatch(r"(?i)[-+]?(1\.#\w+|nan\(\w*\))", word):  # as Microsoft's C library prints them
        return np.nan
    try:
        return float(word)
    except ValueError:
        raise ModelError(f"expected a number, found {word[:24]!r}; export the file again", where=where) from None
