"""How far a batch has come: one line that is redrawn in a terminal, and a line now and then in a log."""

import shutil
import time
from typing import Self, TextIO

from viewer.cli.output import terminal

LOG_SECONDS = 5


class Progress:
    def __init__(self, total: int, stream: TextIO | None) -> None:
        self._total, self._done = total, 0
        self._screen = stream if stream is not None and stream.isatty() else None
        self._logged = time.monotonic()

    def __enter__(self) -> Self:
        self._redraw(f"0/{self._total:,}")
        return self

    def __exit__(self, *_: object) -> None:
        self._redraw("")

    def advance(self, name: str) -> None:
        self._done += 1
        line = f"{self._done:,}/{self._total:,}  {name}"
        self._redraw(line)
        if self._screen is None and time.monotonic() - self._logged >= LOG_SECONDS:
            self._logged = time.monotonic()
            terminal.note(line)

    def _redraw(self, line: str) -> None:
        if self._screen is not None:
            width = max(shutil.get_terminal_size().columns - 1, 1)
            self._screen.write(f"\r{terminal.escape(line)[:width]:{width}}\r")
            self._screen.flush()
