"""Text FBX. Arrays are skipped over, and handed to numpy when they are wanted."""

import re
from functools import partial
from typing import Any

from numpy.typing import NDArray

from viewer.formats.contract import DAMAGED
from viewer.formats.fbx.records import Record, Value
from viewer.model import ModelError, limits
from viewer.resources.number_text import parse_integers, parse_numbers, parse_word

_TOKEN = re.compile(
    r"""(?:[\s,\0\x1a]+|;[^\r\n]*)*+(?:
      (?P<name>[A-Za-z_][\w|.-]*)[ \t]*:
    | "(?P<string>[^"]*)"
    | (?P<run>[-+.\d][-+.\deE]*+(?:\s*+,\s*+[-+.\d][-+.\deE]*+(?![\w\#])){15,}+)
    | \*(?P<array>\d{1,18})\s*\{(?:\s|;[^\r\n]*)*+(?:a\s*:)?
    | (?P<word>[^\s,{}";*]+)
    | (?P<open>\{) | (?P<close>\}) | (?P<end>\Z) | (?P<stray>.)
    )""",
    re.VERBOSE | re.DOTALL,
)
_INTEGER = re.compile(r"[-+]?\d{1,19}")
_COMMENT = re.compile(r";[^\r\n]*")
_ESCAPES = {"&quot;": '"', "&cr;": "\r", "&lf;": "\n"}
_VERSION = re.compile(r"; FBX (\d)\.(\d)\.(\d)")
_USUAL_VERSION = 7400


def parse(text: str) -> tuple[Record, int]:
    """The file's root record and its version, such as 7400."""
    root = _tree(text)
    header, comment = root.find("FBXHeaderExtension"), _VERSION.search(text, 0, 256)
    announced = int("".join(comment.groups())) * 10 if comment else _USUAL_VERSION
    return root, int(header.number("FBXVersion", announced)) if header else announced


def _tree(text: str) -> Record:
    open_records, position, deepest = [Record("")], 0, limits.value("nesting")
    record: Record | None = None
    values: list[Value] = []
    while (token := _TOKEN.match(text, position)) and (kind := token.lastgroup) and kind != "end":
        position = token.end()
        if kind == "name":
            values = []
            record = Record(token[kind], values)
            open_records[-1].children.append(record)
        elif kind == "close" and len(open_records) > 1:
            open_records.pop()
            record = None
        elif record is None or kind in ("close", "stray"):
            raise _error(text, position, f"{token[kind][:20]!r} stands where a record's name should")
        elif kind == "string":
            values.append(_unescaped(token[kind]))
        elif kind == "word":
            values.append(_word(token[kind]))
        elif kind == "run":
            values += _numbers(text, token.start(kind), position).tolist()
        elif kind == "array":
            end = text.find("}", position)
            if end < 0:
                raise _error(text, position, f"the array {record.name!r} is never closed")
            record.packed = partial(_array, text, position, end, int(token[kind]))
            record, position = None, end + 1
        else:
            open_records.append(record)
            record = None
            if len(open_records) > deepest:
                limits.check("nesting", len(open_records), _line(text, position))
    if len(open_records) > 1:
        raise _error(text, len(text), f"{open_records[-1].name!r} is never closed")
    return open_records[0]


def _unescaped(string: str) -> str:
    if "&" in string:
        for escape, character in _ESCAPES.items():
            string = string.replace(escape, character)
    return string


def _word(word: str) -> Value:
    if _INTEGER.fullmatch(word):
        return int(word)
    try:
        return parse_word(word)
    except ValueError:
        return word


def _array(text: str, start: int, end: int, count: int) -> NDArray[Any]:
    numbers = _numbers(text, start, end)
    if len(numbers) != count:
        raise _error(text, start, f"an array announces {count:,} numbers and holds {len(numbers):,}")
    return numbers


def _numbers(text: str, start: int, end: int) -> NDArray[Any]:
    """Whole numbers stay int64, since times do not fit a float."""
    body = text[start:end]
    if ";" in body:
        body = _COMMENT.sub("", body)
    words = body.replace(",", " ").encode(errors="replace")
    if b"." not in words and (integers := parse_integers(words)) is not None:
        return integers
    try:
        return parse_numbers(words, "")
    except ModelError:
        raise _error(text, start, "an array holds something that is not a number") from None


def _line(text: str, position: int) -> str:
    breaks = text.count("\n", 0, position) or text.count("\r", 0, position)
    return f"line {breaks + 1:,}"


def _error(text: str, position: int, message: str) -> ModelError:
    return ModelError(f"{message}; {DAMAGED}", where=_line(text, position))
