"""A batch's progress: a bar in a terminal, and a line now and then in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from itertools import count
from typing import TextIO

from viewer.cli.output import terminal
from viewer.words import printable

LOG_SECONDS = 5

Advance = Callable[[str], None]  # takes the name of the model just done


def progress(total: int, stream: TextIO | None) -> AbstractContextManager[Advance]:
    return _bar(total, stream) if stream is not None and stream.isatty() else nullcontext(_log(total))


@contextmanager
def _bar(total: int, screen: TextIO) -> Iterator[Advance]:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
    from rich.table import Column

    name = TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True, ratio=1))
    with Progress(
        *(BarColumn(20), MofNCompleteColumn(), TimeRemainingColumn(), name),
        console=Console(file=screen),
        transient=True,
        expand=True,
        auto_refresh=False,  # no thread, since workers may yet be forked
        redirect_stdout=False,
        redirect_stderr=False,
    ) as bar:
        task = bar.add_task("", total=total)
        yield lambda done: bar.update(task, advance=1, description=printable(done), refresh=True)


def _log(total: int) -> Advance:
    numbers, logged = count(1), time.monotonic()

    def advance(name: str) -> None:
        nonlocal logged
        number = next(numbers)
        if time.monotonic() - logged >= LOG_SECONDS:
            logged = time.monotonic()
            terminal.note(f"{number:,}/{total:,}  {name}")

    return advance
