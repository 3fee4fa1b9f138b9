"""Work off the UI thread that quitting never waits for. A frame task starts it, and asks after it on each frame."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from pathlib import Path
from threading import Thread
from typing import TypeVar

from viewer.app.files.opener import Failure, Opener, Places, anchored, one_model
from viewer.app.state.banner import Banner
from viewer.app.state.document import Document
from viewer.app.state.state import State
from viewer.scene.description import Source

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
