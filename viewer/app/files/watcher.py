"""Noticing an export. It polls, which works alike on every system and on network drives."""

import time
from collections.abc import Callable
from threading import Event, Thread

from viewer.resources.dependencies import FileDependencies

INTERVAL = 0.3  # seconds
_REST = 200  # times as long as a look took, so that a model of many files costs no more of a core than one of few


class Changes:
    """A change counts once two looks in a row agree, so a file that is still growing is left alone."""

    def __init__(self, dependencies: FileDependencies) -> None:
        self._footprint = dependencies
        self._known = self._last = dependencies.then()

    def look(self) -> bool:
        before, self._last = self._last, self._footprint.now()
        if self._last != before or self._last == self._known:
            return False
        self._known = self._last
        return True


class Watcher:
    """Looks from a thread of its own, since a drive that has gone away can keep one waiting."""

    def __init__(self, wake: Callable[[], None]) -> None:
        self._wake = wake
        self._stopped, self._changed = Event(), Event()

    def watch(self, dependencies: FileDependencies) -> None:
        """In place of what it watched before."""
        self.stop()
        arguments = (Changes(dependencies), self._stopped, self._changed)
        Thread(target=self._poll, args=arguments, name="file watcher", daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()
        self._stopped, self._changed = Event(), Event()

    def take_change(self) -> bool:
        if changed := self._changed.is_set():
            self._changed.clear()
        return changed

    def _poll(self, changes: Changes, stopped: Event, changed: Event) -> None:
        cost = 0.0
        while not stopped.wait(max(INTERVAL, cost * _REST)):
            start = time.thread_time()
            if changes.look() and not stopped.is_set():
                changed.set()
                self._wake()
            cost = time.thread_time() - start
