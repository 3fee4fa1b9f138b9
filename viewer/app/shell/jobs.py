"""Background jobs: slow work in a process of its own, with progress and Cancel.

A job that draws needs one, since a process has a single headless context and the window's would be in its way.
"""

from __future__ import annotations

import atexit
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from viewer.app.shell.errors import describe
from viewer.app.state.banner import Banner
from viewer.app.state.state import State

if TYPE_CHECKING:
    from multiprocessing.process import BaseProcess

Progress = Callable[[float], None]  # takes the share that is done, and unwinds the work once it is cancelled
Work = Callable[[Progress], object]


class _Cancelled(BaseException):
    pass


@dataclass(eq=False)
class Job:
    label: str
    done: Banner
    failed: str
    process: BaseProcess
    pipe: Any  # its class differs on Windows
    share: float | None = None  # until the work first tells


class Jobs:
    """Quitting cancels those that still run."""

    def __init__(self) -> None:
        self.running: list[Job] = []

    def start(self, work: Work, *, label: str, done: Banner, failed: str) -> None:
        """`work` must pickle. `label` is on its progress card, and `failed` comes before the cause of a failure."""
        from multiprocessing import get_context

        context = get_context("spawn")
        ours, theirs = context.Pipe(duplex=False)
        process = context.Process(target=_run, args=(work, theirs))
        with theirs:
            process.start()
        atexit.register(ours.close)  # runs before multiprocessing waits for its children
        self.running.append(Job(label, done, failed, process, ours))

    def cancel(self, job: Job) -> None:
        """Its next word of progress fails, so it removes its drafts and ends, with no need of a signal."""
        self.running.remove(job)
        atexit.unregister(job.pipe.close)
        job.pipe.close()

    def collect(self, state: State) -> None:
        """Takes in progress, and announces the jobs that have ended."""
        for job in list(self.running):
            if (outcome := _outcome(job)) is not None:
                self.cancel(job)
                state.announce(outcome)
                state.redraw = True
        state.working |= bool(self.running)


class Collecting:
    def before_input(self, state: State, seconds: float) -> None:
        pass

    def after_panels(self, state: State) -> None:
        state.of(Jobs).collect(state)


def _outcome(job: Job) -> Banner | None:
    """The process sends shares, and last of all None or the cause of its failure."""
    try:
        while job.pipe.poll():
            if not isinstance(word := job.pipe.recv(), float):
                return job.done if word is None else Banner("error", f"{job.failed}: {word}")
            job.share = word
    except (EOFError, OSError):
        return Banner("error", f"{job.failed}: its process died, by a crash or for lack of memory")
    return None


def _run(work: Work, pipe: Any) -> None:
    from viewer.resources.signals import unwinding

    def tell(word: float | str | None) -> None:
        try:
            pipe.send(word)
        except OSError:
            raise _Cancelled from None

    with suppress(_Cancelled, KeyboardInterrupt), unwinding():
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
