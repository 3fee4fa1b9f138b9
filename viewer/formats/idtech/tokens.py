"""The tokenizer of id Tech's text files: bare words, "strings" without escapes, brackets and commas."""

import re

from viewer.model import ModelError

# A string that is left open ends with its line, and a comment with the file.
_TOKEN = re.compile(
    r"""(?:\s+|//[^\r\n]*|/\*.*?(?:\*/|\Z))*+
    (?:"(?P<string>[^"\r\n]*)"?|(?P<word>[{}(),]|(?:[^\s{}(),"/]|/(?![/*]))++))?""",
    re.VERBOSE | re.DOTALL,
)
_BLOCK_MARK = re.compile(r'[{}]|"[^"\r\n]*"?|//[^\r\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_LINE_END = re.compile(r"\r\n?|\n")


class Tokens:
    """A cursor over `text`, which starts on `first_line` of its file. Strings come without their quotes."""

    def __init__(self, text: str, first_line: int = 1) -> None:
        self._text = text
        self._start = self._end = 0  # of the last token taken
        self._counted, self._line = 0, first_line

    def __bool__(self) -> bool:
        return self.peek() is not None

    @property
    def line(self) -> int:
        """That of the last token taken."""
        self._line += len(_LINE_END.findall(self._text, self._counted, self._start))
        self._counted = self._start
        return self._line

    def error(self, message: str) -> ModelError:
        return ModelError(message, where=f"line {self.line}")

    def peek(self) -> str | None:
        match = self._match()
        return match[match.lastgroup] if match.lastgroup else None

    def take(self, wanted: str = "more text") -> str:
        match = self._match()
        if not match.lastgroup:
            raise self.error(f"expected {wanted}, but the text ends; it may have been cut short")
        self._start, self._end = match.start(match.lastgroup), match.end()
        return match[match.lastgroup]

    def accept(self, word: str) -> bool:
        """Take the next token if it is `word`, in any letter case."""
        found = (self.peek() or "").lower() == word.lower()
        if found:
            self.take()
        return found

    def expect(self, word: str) -> None:
        if (found := self.take(repr(word))).lower() != word.lower():
            raise self.error(f"expected {word!r}, not {found[:40]!r}")

    def integer(self) -> int:
        word = self.take("a whole number")
        if not re.fullmatch(r"[-+]?[0-9]{1,9}", word):
            raise self.error(f"expected a whole number, not {word[:40]!r}")
        return int(word)

    def number(self) -> float:
        word = self.take("a number")
        try:
            return float(word)
        except ValueError:
            raise self.error(f"expected a number, not {word[:40]!r}") from None

    def vector(self) -> tuple[float, float, float]:
        """Three numbers in round brackets."""
        self.expect("(")
        vector = self.number(), self.number(), self.number()
        self.expect(")")
        return vector

    def on_same_line(self) -> bool:
        """Whether there is another token before the line ends."""
        return bool(self) and not _LINE_END.search(self._match()[0])

    def rest_of_line(self) -> list[str]:
        """The tokens up to the line's end or a closing brace."""
        words = []
        while self.on_same_line() and self.peek() != "}":
            words.append(self.take())
        return words

    def block(self) -> str:
        """The text inside the braces that come next. `line` is then that of the opening one."""
        self.expect("{")
        depth, start = 1, self._end
        for mark in _BLOCK_MARK.finditer(self._text, start):
            depth += (mark[0] == "{") - (mark[0] == "}")
            if depth == 0:
                self._end = mark.end()
                return self._text[start : mark.start()]
        raise self.error("this '{' is never closed; the text may have been cut short")

    def _match(self) -> re.Match[str]:
        match = _TOKEN.match(self._text, self._end)
        assert match  # every part of the pattern is optional
        return match
