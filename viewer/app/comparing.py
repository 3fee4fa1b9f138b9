"""Reads the other version and compares it with the open one, both off the UI thread."""

from concurrent.futures import Future
from threading import Thread
from typing import TYPE_CHECKING

from viewer.app.banner import Banner
from viewer.app.catalogue import Catalogue
from viewer.app.document import Document
from viewer.app.opener import Failure, Opener, is_there
from viewer.app.state import State
from viewer.model import RenderModel

if TYPE_CHECKING:
    from viewer.analysis.diff import Diff


class Comparing:
    def __init__(self) -> None:
        self._opener = Opener(wake=lambda: None)  # frames keep coming while it reads
        self._reading = False
        self._pair: tuple[Document, Document] | None = None
        self._pending: Future[Diff] | None = None

    def before_input(self, state: State, seconds: float) -> None:
        self._read(state)
        comparison = state.comparison
        other = state.previous if comparison.with_previous else comparison.file
        pair = (other, state.document) if other and state.document else None
        if pair != self._pair:
            self._pair, comparison.other, comparison.result = pair, other, None
            self._pending = _start(pair[0].model, pair[1].model) if pair else None
        if self._pending is not None and self._pending.done():
            done, self._pending = self._pending, None
            comparison.result = done.result()

    def after_panels(self, state: State) -> None:
        state.redraw |= self._reading or self._pending is not None

    def _read(self, state: State) -> None:
        comparison = state.comparison
        if comparison.wanted is not None:
            self._opener.search_in((*state.given_search_paths, *filter(is_there, state.search_paths)))
            self._opener.load(comparison.wanted)
            self._reading, comparison.wanted = True, None
        for outcome in self._opener.outcomes():
            self._reading = False
            match outcome:
                case Document():
                    comparison.file, comparison.with_previous, comparison.ghost = outcome, False, True
                    state.display.tab, state.display.side_columns = "compare", True
                case Catalogue():
                    state.announce(Banner("error", f"{outcome.path.name} holds many models; choose a file of one"))
                case Failure():
                    state.announce(Banner("error", outcome.message))


def _start(old: RenderModel, new: RenderModel) -> "Future[Diff]":
    future: Future[Diff] = Future()

    def work() -> None:
        try:
            from viewer.analysis.diff import diff

            future.set_result(diff(old, new))
        except Exception as error:
            future.set_exception(error)

    Thread(target=work, name="comparison", daemon=True).start()  # quitting never waits for it
    return future
