"""The process that fills orders, one at a time, so that a file which crashes or hangs it costs only itself."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import connection, get_context, parent_process
from typing import TYPE_CHECKING, Any

from viewer.catalog.cache import Cache
from viewer.catalog.cards import Card, Order, Result

if TYPE_CHECKING:
    from multiprocessing.process import BaseProcess

Maker = Callable[[Order, Cache], Result]
PATIENCE_SECONDS = 60.0
_WINDOWS_BELOW_NORMAL = 0x4000


def make(order: Order, cache: Cache) -> Result:
    from viewer.catalog import making  # only the worker pays for this import

    return making.make(order, cache)


class Worker:
    """Starts its process at the first order, and again after losing it. `maker` must pickle."""

    def __init__(self, cache: Cache, maker: Maker = make, patience: float = PATIENCE_SECONDS) -> None:
        self._cache, self._maker, self._patience = cache, maker, patience
        self._process: BaseProcess | None = None
        self._pipe: Any = None  # its class differs on Windows
        self._deadline = 0.0

    def begin(self, order: Order) -> None:
        self._deadline = time.monotonic() + self._patience
        if self._process is not None and not self._process.is_alive():
            self.stop()
        with suppress(OSError):  # `result` tells of it
            if self._process is None:
                context = get_context("spawn")
                self._pipe, theirs = context.Pipe()
                with theirs:
                    process = context.Process(target=_serve, args=(theirs, self._cache, self._maker), daemon=True)
                    process.start()
                self._process = process
            self._pipe.send(order)

    def result(self, wait: float) -> Result | None:
        """That of the order in hand, or None if it takes over `wait` seconds more."""
        if self._process is None:
            return Result(Card(error="no process could be started to read it; close other programs"))
        try:
            if self._pipe.poll(wait):
                result: Result = self._pipe.recv()
                return result
            if time.monotonic() < self._deadline:
                return None
            reason = f"took over {self._patience:g} seconds to read; open it by itself"
        except (EOFError, OSError):
            reason = "the process reading it died, by a crash or for lack of memory"
        self.stop()
        return Result(Card(error=reason))

    def stop(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.join()
            self._pipe.close()
            self._process = None


def _serve(pipe: Any, cache: Cache, maker: Maker) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the window
    _lower_priority()
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            pipe.send(maker(pipe.recv(), cache))


def _lower_priority() -> None:
    if sys.platform == "win32":
        from ctypes import c_void_p, windll

        windll.kernel32.SetPriorityClass(c_void_p(-1), _WINDOWS_BELOW_NORMAL)  # -1 is this process
    else:
        with suppress(OSError):
            os.nice(10)


def _end_with_parent() -> None:
    if parent := parent_process():
        connection.wait([parent.sentinel])
        os._exit(1)
