"""All that the commands print goes through here, so that a name out of a model is only ever text."""

import errno
import io
import json
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TextIO

# Control characters, line separators, the marks that reorder text, and surrogates, which have no UTF-8.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def configure() -> None:
    """Pipes and files get UTF-8 whatever the locale; a terminal gets escapes for what it cannot show."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")


def escape(text: str) -> str:
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def can_show(text: str) -> bool:
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return text.encode(encoding, "replace").decode(encoding) == text


def write(lines: Iterable[str]) -> None:
    with _writing():
        for line in lines:
            print(escape(line))


def write_json(document: dict[str, Any]) -> None:
    text = json.dumps(document, indent=2, ensure_ascii=False)
    with _writing():
        # The encoder has escaped the line breaks within strings, so those left are its own.
        print(_UNSAFE.sub(lambda match: "\n" if match[0] == "\n" else f"\\u{ord(match[0]):04x}", text))


def note(message: str) -> None:
    """One line on standard error, after whatever has been printed so far."""
    flush()
    if sys.stderr is not None:
        try:
            print(f"rigscope: {escape(message)}", file=sys.stderr)
        except OSError:  # there is nowhere left to say so, and the exit status still tells how the work went
            _discard(sys.stderr)


def flush() -> None:
    if sys.stdout is not None:
        with _writing():
            sys.stdout.flush()


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        _discard(sys.stdout)
        closed = os.name == "nt" and error.errno == errno.EINVAL  # Windows' word for a closed pipe
        cause = errno.EPIPE if closed else error.errno
        raise OSError(cause, error.strerror, "cannot write to standard output") from error


def _discard(stream: TextIO) -> None:
    """Python flushes again as it exits, and would report the same failure with a traceback."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def table(rows: Sequence[Sequence[str]], align: str) -> list[str]:
    """Indented lines with the cells in columns. `align` holds a `<` or a `>` for each column."""
    escaped = [[escape(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*escaped, strict=True)]
    return [("  " + "  ".join(map(_pad, row, widths, align))).rstrip() for row in escaped]


def _pad(cell: str, width: int, side: str) -> str:
    padding = " " * (width - _width(cell))
    return cell + padding if side == "<" else padding + cell


def _width(text: str) -> int:
    from unicodedata import combining, east_asian_width

    return sum(2 if east_asian_width(letter) in "WF" else not combining(letter) for letter in text)
