"""Running jobs side by side, so that one which fails or kills its process costs only itself."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    ProcessPoolExecutor,
    wait,
)
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing import connection, get_context
from queue import SimpleQueue
from typing import Generic, TypeVar

Item = TypeVar("Item")
Value = TypeVar("Value")

SUBMITTED_AT_ONCE = 1024  # to a caller's executor, whose size is unknown
MAX_WORKERS = 60  # Windows waits on no more handles at once
TIDYING_SECONDS = 5  # that a worker has to remove its drafts, once the run is over
_THREAD_LIMITS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


class WorkerDied(Exception):
    def __str__(self) -> str:
        return "the process working on it died, by a crash or for lack of memory; try this file by itself"


@dataclass(frozen=True)
class Outcome(Generic[Item, Value]):
    """What `work(job)` returned, or else what it raised."""

    job: Item
    value: Value | None = None
    error: BaseException | None = None


def run(
    work: Callable[[Item], Value], jobs: Iterable[Item], *, workers: int | None = None, executor: Executor | None = None
) -> Generator[Outcome[Item, Value], None, None]:
    """An outcome for each job, as each finishes. `work`, the jobs and the results must pickle.

    The work is done by `executor`, which is left open, or else in `workers` new processes: one a core by default.
    If the executor breaks or cancels, such processes do what it left undone. They end with the run, however it ends.
    """
    if workers is not None and workers < 1:
        raise ValueError(f"workers must be at least 1, not {workers}")
    waiting = deque(jobs)
    if executor is not None:
        yield from _on_executor(work, waiting, executor)
    yield from _in_processes(work, waiting, workers or min(cores(), MAX_WORKERS))


def cores() -> int:
    """Those that this process may use."""
    allowed = getattr(os, "sched_getaffinity", None)
    return len(allowed(0)) if allowed else os.cpu_count() or 1


def _on_executor(
    work: Callable[[Item], Value], waiting: deque[Item], executor: Executor
) -> Iterator[Outcome[Item, Value]]:
    """Leaves in `waiting` the jobs that a broken executor lost."""
    running: dict[Future[Value], Item] = {}
    finished: SimpleQueue[Future[Value]] = SimpleQueue()  # `wait` can miss one that is cancelled
    broken = cancelled = False
    try:
        while running or (waiting and not broken):
            try:
                while waiting and not broken and len(running) < SUBMITTED_AT_ONCE:
                    future = executor.submit(work, waiting[0])
                    running[future] = waiting.popleft()
                    future.add_done_callback(finished.put)
            except Exception:  # Dask's closed client raises no `BrokenExecutor`
                broken = True
                continue
            future = finished.get()
            outcome = _outcome(running.pop(future), future)
            if not isinstance(outcome.error, WorkerDied | CancelledError):
                yield outcome
                continue
            broken = True
            waiting.append(outcome.job)
            if isinstance(outcome.error, CancelledError) and not cancelled:
                # So Dask tells of a lost scheduler, and results that it was fetching then never come.
                cancelled = True
                for other in running:
                    other.cancel()
    finally:
        for future in running:
            future.cancel()


def _in_processes(work: Callable[[Item], Value], waiting: deque[Item], workers: int) -> Iterator[Outcome[Item, Value]]:
    # A death breaks a whole pool and does not say whose it was, so each process is a pool of its own.
    running: dict[Future[Value], tuple[Item, Executor]] = {}
    pools: list[Executor] = []
    context = get_context("spawn")
    lifeline, held_end = context.Pipe(duplex=False)  # the system closes it too, should this process be killed

    def feed(pool: Executor | None) -> None:
        if pool is None:
            with _interrupts(held=True):  # the first also starts multiprocessing's resource tracker
                pools.append(pool := ProcessPoolExecutor(1, context, _end_with, (lifeline,)))
        try:
            with _one_thread_each(), _interrupts(held=True):
                running[pool.submit(_interruptible, work, waiting[0])] = waiting[0], pool
        except BrokenExecutor:  # it died between two jobs
            pool.shutdown()
            feed(None)
        else:
            waiting.popleft()

    try:
        for _ in range(min(workers, len(waiting))):
            feed(None)
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                job, pool = running.pop(future)
                if waiting:
                    feed(pool)
                else:
                    pool.shutdown()
                yield _outcome(job, future)
    finally:
        held_end.close()
        for pool in pools:
            pool.shutdown(cancel_futures=True)
        lifeline.close()


def _end_with(lifeline: connection.Connection) -> None:
    """Ends this worker once the other end is closed, as SIGTERM would, so that work in hand can tidy up."""

    def watch() -> None:
        connection.wait([lifeline])
        signal.raise_signal(signal.SIGTERM)
        time.sleep(TIDYING_SECONDS)
        os._exit(1)

    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=watch, daemon=True).start()


def _outcome(job: Item, future: Future[Value]) -> Outcome[Item, Value]:
    try:
        return Outcome(job, future.result())
    except BrokenExecutor:
        return Outcome(job, error=WorkerDied())
    except (Exception, SystemExit) as error:
        return Outcome(job, error=error)


def _interruptible(work: Callable[[Item], Value], job: Item) -> Value:
    with _interrupts(held=False):
        return work(job)


@contextmanager
def _interrupts(*, held: bool) -> Iterator[None]:
    """Ctrl+C reaches the workers too, and one that is starting or idle would answer with a traceback.

    So where the system can, they are started with it held back, and let it in only while they work.
    So is a hang-up, which would kill the resource tracker before the run has tidied up.
    """
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [])
    try:
        signal.pthread_sigmask(signal.SIG_BLOCK if held else signal.SIG_UNBLOCK, [signal.SIGINT, signal.SIGHUP])
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def _one_thread_each() -> Iterator[None]:
    """For processes started meanwhile. numpy reads these as it is imported, before any code of ours runs there."""
    added = [name for name in _THREAD_LIMITS if name not in os.environ]
    os.environ.update(dict.fromkeys(added, "1"))
    try:
        yield
    finally:
        for name in added:
            os.environ.pop(name, None)
