"""Steps the vertex springs while playback runs undisturbed, and rests them otherwise."""

from viewer.animation import VertexSpringSolver
from viewer.app.shell.tool import Setting, Tool
from viewer.app.state.state import State


class Swaying:
    def __init__(self) -> None:
        self._playhead: tuple[int | None, float] | None = None  # where playing left it; None at rest

    def before_input(self, state: State, seconds: float) -> None:
        playback = state.playback
        if state.display.sway and playback.moving:
            for solver in _solvers(state):
                solver.advance(seconds * playback.speed)
                self._playhead = (playback.clip, playback.time)

    def after_panels(self, state: State) -> None:
        playback = state.playback
        undisturbed = state.display.sway and playback.moving and self._playhead == (playback.clip, playback.time)
        if self._playhead is not None and not undisturbed:
            for solver in _solvers(state):
                solver.rest()
            self._playhead, state.redraw = None, True


def _solvers(state: State) -> list[VertexSpringSolver]:
    return [one.springs for one in state.scene.objects if one.springs is not None]


TOOL = Tool(tasks={"sway": Swaying}, settings=(Setting("display.sway", "display", "sway"),))
