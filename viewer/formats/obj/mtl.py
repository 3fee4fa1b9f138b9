"""The text of an MTL library."""

import re
from dataclasses import dataclass, field

from viewer.formats.obj.statements import uncommented
from viewer.resources.text import decode_text

_NUMBER = r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?"
_OPTION = re.compile(
    rf"-(?:(o|s|t|mm|bm|boost|texres)((?:\s+{_NUMBER}(?=\s)){{1,3}})|(blendu|blendv|cc|clamp|imfchan|type|colorspace)\s+(\S+))\s+"
)


@dataclass(frozen=True)
class Map:
    path: str
    options: dict[str, str]

    def numbers(self, option: str, default: tuple[float, ...]) -> tuple[float, ...]:
        given = _numbers(self.options.get(option, ""))
        return (*given, *default[len(given) :])[: len(default)]


@dataclass
class Definition:
    """One `newmtl` block."""

    name: str
    linear: bool  # Blender writes linear colours; other tools write what their colour pickers show
    statements: dict[str, str] = field(default_factory=dict)  # by keyword, in lower case

    def number(self, keyword: str, default: float) -> float:
        return (*_numbers(self.statements.get(keyword, "")), default)[0]

    def color(self, keyword: str, default: float) -> tuple[float, ...]:
        """One number is a grey."""
        given = _numbers(self.statements.get(keyword, "")) or (default,)
        return given[:3] if len(given) >= 3 else given[:1] * 3

    def map(self, *keywords: str) -> Map | None:
        """The first that is given. Its options come before its path, which may have spaces."""
        text = next(filter(None, map(self.statements.get, keywords)), "")
        options = {}
        while option := _OPTION.match(text):
            options[option[1] or option[3]] = option[2] or option[4]
            text = text[option.end() :]
        path = text.strip('"')
        return Map(path, options) if path.strip(".") else None


def read_library(data: bytes) -> list[Definition]:
    text = decode_text(data)
    linear = re.match(r"\s*#\s*Blender", text) is not None
    definitions: list[Definition] = []
    for line in text.splitlines():
        keyword, rest, *_ = *line.split(maxsplit=1), "", ""
        if keyword.lower() == "newmtl":
            definitions.append(Definition(uncommented(" " + rest.replace("\t", " ")), linear))
        elif definitions:
            definitions[-1].statements[keyword.lower()] = uncommented(rest)
    return definitions


def _numbers(text: str) -> tuple[float, ...]:
    words = text.partition("#")[0].split()
    return tuple(float(word.replace(",", ".")) for word in words if re.fullmatch(_NUMBER, word))
