"""Reads the other version and compares it with the open one, both off the UI thread."""

from concurrent.futures import Future
from functools import partial
from typing import TYPE_CHECKING

from viewer.app.files.background import SecondModel, in_background
from viewer.app.state.document import Document
from viewer.app.state.state import State

if TYPE_CHECKING:
    from viewer.analysis.diff import Diff


class Comparing:
    def __init__(self) -> None:
        self._other = SecondModel()
        self._pair: tuple[Document, Document] | None = None
        self._pending: Future[Diff] | None = None

    def before_input(self, state: State, seconds: float) -> None:
        self._read(state)
        comparison = state.comparison
        other = state.previous if comparison.with_previous else comparison.file
        pair = (other, state.document) if other and state.document else None
        if pair != self._pair:
            self._pair, comparison.other, comparison.result = pair, other, None
            self._pending = in_background("comparison", partial(_compare, *pair)) if pair else None
        if self._pending is not None and self._pending.done():
            done, self._pending = self._pending, None
            comparison.result = done.result()

    def after_panels(self, state: State) -> None:
        state.redraw |= self._other.reading or self._pending is not None

    def _read(self, state: State) -> None:
        comparison = state.comparison
        if (path := comparison.wanted) is not None:
            comparison.wanted = None
            self._other.read(state, path)
        for document in self._other.arrived(state):
            comparison.file, comparison.with_previous, comparison.ghost = document, False, True
            state.display.tab, state.display.side_columns = "compare", True


def _compare(old: Document, new: Document) -> "Diff":
    from viewer.analysis.diff import diff

    return diff(old.model, new.model)
