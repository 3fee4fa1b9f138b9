"""The DED tokenizer, and readers of its numbers, strings and vectors."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from viewer.formats.doomsday.ded.records import Source
from viewer.model import ModelError

_TOKEN = re.compile(
    r"""(?P<comment>\#>.*?(?:<\#|\Z)|\#[^\n]*)
      | "(?P<string>[^"\\]*(?:\\.[^"\\]*)*)"
      | (?P<mark>[;{}=*|])
      | (?P<word>[^\s\0\x1a;{}=*|\#"]+)
      | (?P<line>\n)
      | (?P<unclosed>")""",
    re.DOTALL | re.VERBOSE | re.ASCII,
)
_IN_STRING = re.compile(r'\\(["\\])|\n\s*')
_INTEGER = re.compile(r"([-+]?)(?:0x(?P<hex>[\da-f]+)|(?P<octal>0[0-7]*)|(\d{1,20}))", re.IGNORECASE | re.ASCII)
_FLOAT = re.compile(r"[-+]?(?:0x(?P<hex>[\da-f]{1,64})|(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)", re.IGNORECASE | re.ASCII)
_DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+", re.ASCII)
_LARGEST_FLOAT = 3.4e38  # the engine's are single precision


class Token(NamedTuple):
    kind: str  # "word", "string", "end", or the mark itself, such as "{"
    text: str
    line: int

    @property
    def keyword(self) -> str:
        """A word in lower case. Empty for other tokens, so that no string is taken for one."""
        return self.text.lower() if self.kind == "word" else ""

    def __str__(self) -> str:
        return "the end of the file" if self.kind == "end" else repr(self.text[:60])


class Tokens:
    """A cursor over one file. Text is split as it is asked for, since `SkipIf` leaves the rest unread."""

    def __init__(self, text: str, file: str) -> None:
        self._file = file
        self._stream = self._split(re.sub(r"\r\r?\n|\r", "\n", text))
        self._ahead: Token | None = None

    def peek(self) -> Token:
        if self._ahead is None:
            self._ahead = next(self._stream)
        return self._ahead

    def take(self) -> Token:
        token, self._ahead = self.peek(), None
        return token

    def accept(self, wanted: str) -> bool:
        """Take the next token if it is this mark, or this word in any case."""
        token = self.peek()
        if found := (token.keyword or token.kind) == wanted:
            self.take()
        return found

    def expect(self, kind: str, what: str) -> Token:
        token = self.take()
        if token.kind != kind:
            raise self.error(token, f"expected {what}, not {token}")
        return token

    def source(self, token: Token) -> Source:
        return Source(self._file, token.line)

    def error(self, token: Token, message: str) -> ModelError:
        return ModelError(message, where=str(self.source(token)))

    def string(self) -> str:
        return self.expect("string", 'text in "quotes"').text

    def integer(self) -> int:
        """As C reads one into 32 bits: what follows the digits is ignored, and no digits give 0."""
        match = _INTEGER.match(self.expect("word", "a whole number").text)
        if match is None:
            return 0
        value = int(match[0], 16 if match["hex"] else 8 if match["octal"] else 10)
        return (value + 2**31) % 2**32 - 2**31

    def number(self) -> float:
        token = self.expect("word", "a number")
        if _DECIMAL_COMMA.fullmatch(token.text):  # the engine would drop the fraction without a word
            raise self.error(token, f"{token} has a decimal comma; write {token.text[:60].replace(',', '.')}")
        match = _FLOAT.match(token.text)
        if match is None:
            return 0.0
        value = float.fromhex(match[0]) if match["hex"] else float(match[0])
        if math.fabs(value) > _LARGEST_FLOAT:
            raise self.error(token, f"the number {token} is too large")
        return value

    def vector(self, length: int) -> tuple[float, ...]:
        self.expect("{", f"{length} numbers in braces")
        values = tuple(self.number() for _ in range(length))
        self.expect("}", f"'}}' after {length} numbers")
        return values

    def skip_block(self, opening: Token) -> None:
        depth = 1
        while depth:
            kind = self.take().kind
            if kind == "end":
                raise self.unclosed(opening)
            depth += (kind == "{") - (kind == "}")

    def unclosed(self, opening: Token) -> ModelError:
        return self.error(opening, "this block is never closed; add a '}'")

    def _split(self, text: str) -> Iterator[Token]:
        line = 1
        for match in _TOKEN.finditer(text):
            kind, whole = match.lastgroup, match[0]
            if kind == "word":
                yield Token("word", whole, line)
            elif kind == "mark":
                yield Token(whole, whole, line)
            elif kind == "unclosed":
                raise self.error(Token("string", whole, line), "this string is never closed; add a '\"'")
            else:
                if kind == "string":
                    yield Token("string", _IN_STRING.sub(r"\1", match["string"]), line)
                line += whole.count("\n")
        while True:
            yield Token("end", "", line)
