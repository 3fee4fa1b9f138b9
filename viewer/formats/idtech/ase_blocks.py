"""The syntax of ASE: `*KEY values`, nested in braces."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from viewer.formats.contract import REMEDY
from viewer.maths import Floats
from viewer.model import ModelError, limits
from viewer.resources.text import decode_text

# The long lists are taken whole, to be split by numpy.
_TOKEN = re.compile(
    r'\*(?P<list>MESH_\w*LIST|MESH_NORMALS)\s*\{(?P<rows>[^{}]*)\}|\*(?P<key>\w+)|"(?P<string>[^"\r\n]*)"?'
    r'|(?P<brace>[{}])|(?P<word>[^\s{}"*]+)',
    re.IGNORECASE,
)
_KEY = re.compile(r"\*\w+")
_NOT_FINITE = re.compile(r"-?1\.#\w+")  # 3ds Max prints 1.#QNB and -1.#IND


@dataclass
class Block:
    key: str
    values: list[str] = field(default_factory=list)
    children: list["Block"] = field(default_factory=list)
    rows: str = ""  # the text of a long list, in upper case

    def all(self, key: str) -> Iterator["Block"]:
        return (child for child in self.children if child.key == key)

    def __getitem__(self, key: str) -> "Block":
        """The first child of that key, or an empty one."""
        return next(self.all(key), None) or Block(key)

    def text(self) -> str:
        return " ".join(self.values)

    def numbers(self, *defaults: float) -> list[float]:
        """As many as there are `defaults`, which stand in for absent ones."""
        given = _numbers(" ".join(self.values[: len(defaults)]), self.key).tolist()
        return [*given, *defaults[len(given) :]][: len(defaults)]

    def table(self) -> Floats:
        """(rows, 4), of a list whose rows are a key, an index and three numbers."""
        numbers = _numbers(_KEY.sub(" ", self.rows), self.key)
        if len(numbers) != 4 * self.rows.count("*"):
            raise ModelError("each row should hold an index and three numbers", where=f"*{self.key}")
        return numbers.reshape(-1, 4)


def read_blocks(data: bytes) -> Block:
    text = decode_text(data)
    last = Block("")
    opened = [(last, 0)]
    for token in _TOKEN.finditer(text):
        if key := token["key"] or token["list"]:
            last = Block(key.upper(), rows=(token["rows"] or "").upper())
            opened[-1][0].children.append(last)
        elif token["brace"] == "{":
            opened.append((last, token.start()))
            limits.check("nesting", len(opened), f"*{last.key}")
            last = Block("")
        elif token["brace"]:
            if len(opened) > 1:
                opened.pop()
            last = Block("")
        else:
            last.values.append(token["word"] or token["string"])
    if len(opened) > 1:
        block, start = opened[-1]
        line = len(text[: start + 1].splitlines())
        raise ModelError(f"the file ends before *{block.key} is closed; {REMEDY}", where=f"line {line}")
    return opened[0][0]


def _numbers(text: str, key: str) -> Floats:
    text = text.replace(",", ".")  # the exporter follows the system's decimal mark
    try:
        return np.array((_NOT_FINITE.sub("nan", text) if "#" in text else text).split(), np.float64)
    except ValueError as error:
        raise ModelError(f"expected numbers ({error})", where=f"*{key}") from None
