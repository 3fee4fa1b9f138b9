"""A Dask cluster as an executor that breaks when its scheduler is lost."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, InvalidStateError
from contextlib import contextmanager, suppress
from queue import SimpleQueue
from typing import Any, TypeVar

from viewer.cli.output import terminal
from viewer.cli.output.failures import CommandError

Value = TypeVar("Value")

CONNECT_SECONDS = 10
WATCH_SECONDS = 0.2


class _Cluster(Executor):
    """Dask may never answer for a result that it was fetching when the scheduler went.

    So one thread fetches, and may be left waiting, while another watches the connection.
    """

    def __init__(self, client: Any) -> None:
        self.lost = False
        self._client = client
        self._unanswered: set[Future[Any]] = set()
        self._ready: SimpleQueue[tuple[Future[Any], Any] | None] = SimpleQueue()
        self._closed = threading.Event()
        for duty in (self._fetch, self._watch):
            threading.Thread(target=duty, daemon=True).start()

    def submit(self, fn: Callable[..., Value], /, *args: Any, **kwargs: Any) -> Future[Value]:
        if self.lost:
            raise BrokenExecutor
        task, answer = self._client.submit(fn, *args, pure=False, **kwargs), Future[Value]()
        self._unanswered.add(answer)
        answer.add_done_callback(self._unanswered.discard)
        task.add_done_callback(lambda done: self._ready.put((answer, done)))
        return answer

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """It is closing the client that cancels what is left."""
        self._closed.set()
        self._ready.put(None)

    def _fetch(self) -> None:
        for answer, task in iter(self._ready.get, None):
            try:
                if task.status == "error":  # such as a model that killed its workers
                    answer.set_exception(task.exception())
                else:
                    answer.set_result(task.result())
            except BaseException:
                self.lost = True

    def _watch(self) -> None:
        while not self._closed.wait(WATCH_SECONDS):
            if self._client.status != "running":
                self.lost = True
            for answer in self._unanswered.copy() if self.lost else ():
                with suppress(InvalidStateError):
                    answer.set_exception(BrokenExecutor())


@contextmanager
def connected(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError as error:
        raise CommandError("--scheduler needs Dask; install it with: pip install 'rigscope[dask]'") from error
    # Any of Dask's loggers may tell of a loss in tracebacks. The client's has a level of its own.
    for name in ("distributed", "distributed.client"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise CommandError(f"no Dask scheduler answers at {address} ({error}); check the address") from error
    with client, _Cluster(client) as cluster:
        yield cluster
    if cluster.lost:
        terminal.note(f"the scheduler at {address} was lost, so the remaining models were done on this computer")
