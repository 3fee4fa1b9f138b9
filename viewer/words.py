"""Wording that findings, commands and the window share."""

import re
import unicodedata
from collections.abc import Collection

# A drive, a share, a file: URI or a home folder; or a way from the top of a disk, or up to it, to people's files.
_ABSOLUTE = re.compile(r"[A-Za-z]:[\\/]|[\\/]|file:|~[\\/]|(\.\.[\\/]+)+(Users|home|Documents and Settings)[\\/]", re.I)
# Control characters, line separators, the marks that reorder text, and surrogates, which have no UTF-8.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """With backslash escapes for the characters that a terminal or a page would act on."""
    return UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def counted(count: int, one: str, many: str = "") -> str:
    """Such as "1 joint" or "1,200 joints". `many` is for a plural that takes more than an s."""
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def length_in_words(units: float, metres_per_unit: float | None) -> str:
    """To three digits: in millimetres, centimetres or metres if the unit is known, and else in "units"."""
    if not metres_per_unit:
        return f"{units:.3g} units"
    metres = float(f"{units * metres_per_unit:.3g}")  # first, or 0.9999 would read as 100 cm
    factor, unit = (1000, "mm") if metres < 0.01 else (100, "cm") if metres < 1 else (1, "m")
    return f"{metres * factor:,g} {unit}"


def composed(name: str) -> str:
    """A name in Unicode's normal form C. macOS and its programs store accents apart from their letters."""
    return unicodedata.normalize("NFC", name)


def spelled_as(name: str, known: Collection[str]) -> str:
    """The one of `known` that is `name`, in its own normal form or else in another. Failing that, `name`."""
    if name in known or name.isascii():
        return name
    wanted = composed(name)
    return next((other for other in known if composed(other) == wanted), name)


def without_root(path: str) -> str:
    """A path that a model names, or only its last part if it is absolute: the rest describes somebody's computer."""
    return re.split(r"[\\/]", path.rstrip("\\/"))[-1] if _ABSOLUTE.match(path) else path
