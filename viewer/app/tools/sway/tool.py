"""Steps the vertex springs during playback, lets spring bones catch up with the playhead, and shows their chains."""

from dataclasses import dataclass, replace

from viewer.animation import VertexSpringSolver
from viewer.animation.instance import catch_up_springs
from viewer.app.shell.commands import switch
from viewer.app.shell.tool import Setting, Tool
from viewer.app.state.state import State
from viewer.scene.description import SceneDescription

_CATCH_UP = 0.01  # seconds of each frame


@dataclass
class SpringDisplay:
    spring_bones: bool = False


class CatchingUp:
    def before_input(self, state: State, seconds: float) -> None:
        pass

    def after_panels(self, state: State) -> None:
        for document in filter(None, (*state.documents.values(), state.ghost)):
            state.redraw |= catch_up_springs(document.instance, _CATCH_UP)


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


def _describe(state: State, description: SceneDescription) -> SceneDescription:
    shown = description.with_overlays(spring_bones=state.of(SpringDisplay).spring_bones)
    return replace(shown, springs=state.display.sway)


TOOL = Tool(
    commands=(switch("spring_bones", "Spring chains and colliders", "Playback/motion", "Shift+D", part=SpringDisplay),),
    tasks={"sway": Swaying, "spring bones": CatchingUp},
    describe=_describe,
    settings=(Setting("display.sway", "display", "sway"),),
)
