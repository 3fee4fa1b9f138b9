"""Standard output and error. All printing goes through here, so that a name out of a model is only ever text."""

import errno
import io
import json
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TextIO

from viewer.words import UNPRINTABLE, printable


def configure() -> None:
    """Pipes and files get UTF-8 whatever the locale; a terminal gets escapes for what it cannot show."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")


def can_show(text: str) -> bool:
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return text.encode(encoding, "replace").decode(encoding) == text


def write(lines: Iterable[str]) -> None:
    with _writing():
        for line in lines:
            print(printable(line))


def write_json(document: dict[str, Any]) -> None:
    text = json.dumps(document, indent=2, ensure_ascii=False)
    with _writing():
        # The encoder has escaped the line breaks within strings, so those left are its own.
        print(UNPRINTABLE.sub(lambda match: "\n" if match[0] == "\n" else f"\\u{ord(match[0]):04x}", text))


def note(message: str) -> None:
    """One line on standard error, after whatever has been printed so far."""
    flush()
    if sys.stderr is not None:
        try:
            print(f"rigscope: {printable(message)}", file=sys.stderr)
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
    """Indented plain lines with the cells in columns. `align` holds a `<` or a `>` for each column."""
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    columns = (Column(justify="left" if side == "<" else "right", no_wrap=True) for side in align)
    grid = Table.grid(*columns, padding=(0, 2, 0, 0))
    for row in rows:
        grid.add_row(*(Text(printable(cell)) for cell in row))  # a Text is never read as markup
    console = Console(file=io.StringIO(), width=sys.maxsize)  # a row stays one line, for grep
    lines = console.render_lines(grid, pad=False)
    return [("  " + "".join(segment.text for segment in line)).rstrip() for line in lines]
