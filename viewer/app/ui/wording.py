"""Numbers and names as the panels show them."""

import math
from collections.abc import Sequence

from viewer.resources.locations import fold

_SEPARATORS = ":_ .|-/"
_LONGEST_PREFIX = 100
_NEARLY_ALL = 0.85
_UNITS = {1.0: "metres", 0.01: "centimetres", 0.001: "millimetres", 0.0254: "inches", 0.3048: "feet"}


def fixed(value: float, width: int = 9) -> str:
    """Three decimals and no "-0.000"; a number too long for `width` characters gives up decimals."""
    for form in ("z.3f", "z.2f", "z.1f", "z.0f", ".2e", ".1e"):
        if len(shown := format(value, form)) <= width:
            return shown
    return f"{value:.0e}"


def precise(values: Sequence[float]) -> str:
    """To the precision that files store, for pasting into code."""
    return ", ".join(f"{round(value, 12):z.7g}" for value in values)


def unit_name(metres_per_unit: float | None) -> str:
    if metres_per_unit is None:
        return "not stated"
    known = (name for size, name in _UNITS.items() if math.isclose(size, metres_per_unit, rel_tol=1e-4))
    return next(known, f"{metres_per_unit:g} m")


def length(units: float, metres_per_unit: float | None) -> str:
    """In the file's units, and in metres too where those are known."""
    if metres_per_unit == 1:
        return f"{_rounded(units)} m"
    in_metres = "" if metres_per_unit is None else f" ({_rounded(units * metres_per_unit)} m)"
    return f"{_rounded(units)} units{in_metres}"


def _rounded(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= value < 1e9 else f"{value:.4g}"


def name_or_number(name: str, kind: str, index: int) -> str:
    return name if name.strip() else f"{kind} {index}"


def shared_prefix(names: Sequence[str]) -> str:
    """The longest run of whole words that starts nearly every name, and leaves each a word of its own.

    Nearly, because a rig often has a root or a few helpers outside its namespace.
    """
    if len(names) < 2:
        return ""
    typical = sorted(names)[len(names) // 2][:_LONGEST_PREFIX]  # a majority's prefix must start the median
    for end in range(len(typical) - 1, 0, -1):
        prefix, separated = typical[:end], typical[end - 1] in _SEPARATORS
        starts_word = str.isalpha if separated else str.isupper
        if (separated or (end > 2 and prefix[-1].islower())) and starts_word(typical[end]):
            following = [name[end : end + 1] for name in names if name.startswith(prefix)]
            if len(following) >= _NEARLY_ALL * len(names) and all(map(starts_word, following)):
                return prefix
    return ""


def matches(names: Sequence[str], query: str) -> list[bool]:
    """Which names hold every word of the query, in any letter case and order."""
    words = fold(query).split()
    return [all(word in name for word in words) for name in map(fold, names)]
