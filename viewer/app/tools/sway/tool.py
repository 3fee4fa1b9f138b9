"""Steps the vertex springs while playback runs undisturbed, and rests them otherwise."""

from viewer.animation import VertexSpringSolver
from viewer.app.shell.tool import Setting, Tool
from viewer.app.state.document import Document
from viewer.app.state.state import State


class Swaying:
    def __init__(self) -> None:
        self._document: Document | None = None
        self._swayer: VertexSpringSolver | None = None
        self._playhead: tuple[int | None, float] | None = None  # where playing left it; None at rest

    def before_input(self, state: State, seconds: float) -> None:
        if state.document is not self._document:
            self._document, self._playhead = state.document, None
            document = state.document
            self._swayer = (
                VertexSpringSolver(document.instance)
                if document and VertexSpringSolver.wanted(document.model)
                else None
            )
        playback = state.playback
        if self._swayer is not None and state.display.sway and playback.moving:
            self._swayer.advance(seconds * playback.speed)
            self._playhead = (playback.clip, playback.time)

    def after_panels(self, state: State) -> None:
        if self._swayer is None or self._playhead is None:
            return
        playback = state.playback
        if not (state.display.sway and playback.moving and self._playhead == (playback.clip, playback.time)):
            self._swayer.rest()
            self._playhead, state.redraw = None, True


TOOL = Tool(tasks={"sway": Swaying}, settings=(Setting("display.sway", "display", "sway"),))
