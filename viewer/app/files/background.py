"""Work off the UI thread that quitting never waits for. A frame task starts it, and asks after it on each frame."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from pathlib import Path
from threading import Thread
from typing import TypeVar

from viewer.app.files.catalogue import Catalogue
from viewer.app.files.opener import Failure, Opener, is_there
from viewer.app.state.banner import Banner
from viewer.app.state.document import Document
from viewer.app.state.state import State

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
        self.reading = False
        self._opener = Opener(wake=lambda: None)

    def read(self, state: State, path: Path) -> None:
        self._opener.read_with((*state.given_search_paths, *filter(is_there, state.search_paths)), state.encoding)
        self._opener.load(path)
        self.reading = True

    def arrived(self, state: State) -> Iterator[Document]:
        """The model, once it is read. A failure is announced."""
        for outcome in self._opener.outcomes():
            self.reading = False
            match outcome:
                case Document():
                    yield outcome
                case Catalogue():
                    state.announce(Banner("error", f"{outcome.path.name} holds many models; choose a file of one"))
                case Failure():
                    state.announce(Banner("error", outcome.message))
