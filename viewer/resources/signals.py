"""Tidying up before a signal ends the process."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


class _Ending(BaseException):
    pass


@contextmanager
def unwinding() -> Iterator[None]:
    """SIGTERM or SIGHUP unwinds this block, as Ctrl+C does, and only then ends the process.

    A signal that is ignored, as under nohup, or that has a handler already, is left alone.
    """
    received: list[int] = []

    def unwind(number: int, _: object) -> None:
        received.append(number)
        if isinstance(sys.exception(), Exception | None):  # or else the tidying has begun
            raise _Ending

    may_handle = threading.current_thread() is threading.main_thread()
    taken = [number for number in _ENDINGS if may_handle and signal.getsignal(number) == signal.SIG_DFL]
    try:
        for number in taken:
            signal.signal(number, unwind)
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])
            raise SystemExit(128 + received[0])  # a container's first process outlives its own signals
