"""Ranks names against the words that were typed."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

_ACCENTS = re.compile("[\u0300-\u036f]")
# A word needs no separator before it: "LeftArm", "IKTarget" and "Spine2" have two each.
_WORD = re.compile(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+(?![a-z])|\d+")
_WHOLE_WORD, _WORD_START, _INSIDE, _IN_PLACE = range(4)  # the cost of a typed word, by where it is found

Rank = tuple[bool, int]  # the lowest is best: whether it is not the very name, and the words' cost


class Name(NamedTuple):
    """Prepared for matching."""

    text: str
    words: str  # each with a space on both sides
    place: str  # what else may be typed, such as its kind or its menu

    @classmethod
    def of(cls, text: str, place: str = "") -> "Name":
        plain = _plain(text)
        words = " ".join(_WORD.findall(plain))
        return cls(plain.casefold(), f" {words.casefold()} ", _plain(place).casefold())


menu_name = lru_cache(maxsize=4096)(Name.of)  # the menus are listed afresh on each frame


def _plain(text: str) -> str:
    """Without accents, and the same in every Unicode form: full-width digits are digits, and "…" is gone."""
    return text if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text.removesuffix("…")))


def words_of(query: str) -> tuple[str, ...]:
    return tuple(_plain(query).casefold().split())


def rank(name: Name, words: Sequence[str]) -> Rank | None:
    """None unless the name or its place holds every word, in any order."""
    cost = 0
    for word in words:
        if word in name.text:
            cost += _WHOLE_WORD if f" {word} " in name.words else _WORD_START if f" {word}" in name.words else _INSIDE
        elif word in name.place:
            cost += _IN_PLACE
        else:
            return None
    return " ".join(words) != name.text, cost
