"""Runs the rig check beside the window, and leads to the places that it finds."""

from concurrent.futures import Future
from functools import partial

from viewer.analysis.checks import check_as_read
from viewer.app.files.background import in_background
from viewer.app.state.document import Document
from viewer.app.state.state import State
from viewer.gpu.look import Tint
from viewer.model import Finding
from viewer.model.report import Place


class Checking:
    """One check runs at a time, so stepping quickly through files leaves no queue behind."""

    def __init__(self) -> None:
        self._running: Future[None] | None = None

    def before_input(self, state: State, seconds: float) -> None:
        if self._running is not None and self._running.done():
            finished, self._running, state.redraw = self._running, None, True
            finished.result()

    def after_panels(self, state: State) -> None:
        if self._running is None and state.checking and state.document is not None and state.loading is None:
            self._running = in_background("check", partial(_check, state.document))


def _check(document: Document) -> None:
    """A check that fails counts as done, or it would be started again."""
    findings: list[Finding] = []
    try:
        findings = check_as_read(document.model)
    finally:
        document.checked.set_result(findings)


def leads_somewhere(place: Place) -> bool:
    return place.node is not None or place.clip is not None


def go_to(state: State, place: Place) -> None:
    """Select its bone, pause on its frame and tint its vertices."""
    state.select(place.node)
    if place.clip is not None:
        state.mix.start_over()
        if place.clip != state.playback.clip:
            state.choose_clip(place.clip)
        state.playback.playing = False
        state.playback.seek(place.time or 0.0)
        state.playback.reveal_playhead()
    state.weighting.tints = (Tint(place.node, place.vertices),) if place.node is not None and place.vertices else ()
