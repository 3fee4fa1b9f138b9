"""Work off the UI thread that quitting never waits for. A frame task starts it, and asks after it on each frame."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from pathlib import Path
from threading import Thread
from typing import Generic, TypeVar

from viewer.app.files.opener import Failure, Opener, Places, anchored, one_model
from viewer.app.state.banner import Banner
from viewer.app.state.document import Document
from viewer.app.state.state import State
from viewer.scene.description import Source

Key = TypeVar("Key")
Result = TypeVar("Result")


def in_background(name: str, work: Callable[[], Result]) -> Future[Result]:
    """What `work` raises is raised again by `result()`, on the thread that can report it."""
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    Thread(target=run, name=name, daemon=True).start()
    return future


class OnDemand(Generic[Key, Result]):
    """Results of `work`, the latest few of which are kept. One runs at a time, so quick changes leave no queue."""

    _KEPT = 32

    def __init__(self, name: str, work: Callable[[Key], Result]) -> None:
        self._name, self._work = name, work
        self._known: dict[Key, Result | None] = {}
        self._running: tuple[Key, Future[Result]] | None = None

    def get(self, key: Key) -> Result | None:
        return self._known.get(key)

    def ask(self, state: State, key: Key) -> Result | None:
        """Call on each frame that wants it. A failure is raised once, and the work is not tried again."""
        if self._running is not None and self._running[1].done():
            (asked, finished), self._running, state.redraw = self._running, None, True
            if len(self._known) >= self._KEPT:
                del self._known[next(iter(self._known))]
            self._known[asked] = None
            self._known[asked] = finished.result()
        if key not in self._known:
            state.working = True
            if self._running is None:
                self._running = key, in_background(self._name, lambda: self._work(key))
        return self.get(key)


class SecondModel:
    """Reads a model beside the open one. Nothing wakes the window for it, so keep frames coming while `reading`."""

    def __init__(self) -> None:
        self._opener = Opener(wake=lambda: None)

    @property
    def reading(self) -> bool:
        return self._opener.reading is not None

    def read(self, state: State, path: Path) -> None:
        self._opener.load(Source(anchored(path), encoding=state.encoding), Places.of(state))

    def arrived(self, state: State) -> Iterator[Document]:
        """The model, once it is read. A failure is announced."""
        for outcome in map(one_model, self._opener.outcomes()):
            if isinstance(outcome, Failure):
                state.announce(Banner("error", outcome.message))
            else:
                yield outcome
