"""Background jobs: slow work, with progress and Cancel.

A job that draws needs its own process: one has a single headless context, and the window's would be in its way.
"""

from __future__ import annotations

import atexit
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from viewer.app.shell.errors import describe
from viewer.app.state.banner import Banner
from viewer.app.state.state import State

Progress = Callable[[float], None]  # takes the share that is done, and unwinds the work once it is cancelled
Work = Callable[[Progress], object]


class Cancelled(BaseException):
    pass


@dataclass(eq=False)
class Job:
    label: str  # on its progress card
    outcome: Callable[[], Banner | None]  # None while it runs
    cancel: Callable[[], None]
    share: float | None = None  # until the work first tells


class Jobs:
    def __init__(self) -> None:
        self.running: list[Job] = []

    def start(self, work: Work, *, label: str, done: Banner, failed: str) -> None:
        """`work` must pickle. `failed` comes before the cause of a failure. Quitting cancels it."""
        from multiprocessing import get_context

        context = get_context("spawn")
        ours, theirs = context.Pipe(duplex=False)
        process = context.Process(target=_run, args=(work, theirs))
        with theirs:
            process.start()
        atexit.register(ours.close)  # runs before multiprocessing waits for its children

        def cancel() -> None:
            self.running.remove(job)
            _hang_up(ours)

        job: Job = Job(label, lambda: _outcome(job, ours, done, failed), cancel)
        self.running.append(job)

    def collect(self, state: State) -> None:
        """Takes in progress, and announces the jobs that have ended."""
        for job in list(self.running):
            if (outcome := job.outcome()) is not None:
                self.running.remove(job)
                state.announce(outcome)
                state.redraw = True
        state.working |= bool(self.running)


class Collecting:
    def before_input(self, state: State, seconds: float) -> None:
        pass

    def after_panels(self, state: State) -> None:
        state.of(Jobs).collect(state)


def _outcome(job: Job, pipe: Any, done: Banner, failed: str) -> Banner | None:
    """The process sends shares, and last of all None or the cause of its failure."""
    try:
        while pipe.poll():
            if not isinstance(word := pipe.recv(), float):
                break
            job.share = word
        else:
            return None
    except (EOFError, OSError):
        word = "its process died, by a crash or for lack of memory"
    _hang_up(pipe)
    return done if word is None else Banner("error", f"{failed}: {word}")


def _hang_up(pipe: Any) -> None:
    """The process's next word of progress fails, so it removes its drafts and ends, with no need of a signal."""
    atexit.unregister(pipe.close)
    pipe.close()


def _run(work: Work, pipe: Any) -> None:
    from viewer.resources.signals import unwinding

    def tell(word: float | str | None) -> None:
        try:
            pipe.send(word)
        except OSError:
            raise Cancelled from None

    with suppress(Cancelled, KeyboardInterrupt), unwinding():
        try:
            work(lambda share: tell(float(share)))
        except Exception as error:
            tell(_cause(error))
        else:
            tell(None)


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    is_ours = type(error).__module__.startswith("viewer.")  # and so was worded for the user
    return str(error) if is_ours else describe(error)
