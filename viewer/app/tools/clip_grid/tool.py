"""Opening and closing the clip grid, and its clock."""

from dataclasses import dataclass

from viewer.app.shell.commands import Command, has_clips
from viewer.app.shell.tool import Tool
from viewer.app.state.state import State


@dataclass
class GridState:
    open: bool = False
    first: int = 0  # a clip on the page that is shown
    scrolled: float = 0.0  # the part of a wheel's notch that has turned no page yet
    seconds: float = 0.0  # since all clips started together; each loops at its own length


def is_open(state: State) -> bool:
    return state.of(GridState).open and has_clips(state)


class Clock:
    """Runs while the timeline plays, and goes where the playhead is put by hand."""

    def __init__(self) -> None:
        self._playhead = 0.0

    def before_input(self, state: State, seconds: float) -> None:
        playback = state.playback
        if is_open(state) and playback.playing and not playback.scrubbing:
            state.of(GridState).seconds += seconds * playback.speed * (-1 if playback.reverse else 1)
            state.redraw = True
        self._playhead = playback.time

    def after_panels(self, state: State) -> None:
        playback = state.playback
        if playback.scrubbing or abs(playback.time - self._playhead) * playback.fps > 0.99:  # not a pause's rounding
            state.of(GridState).seconds = playback.time


def _flip(state: State) -> None:
    if not _close(state):
        state.put(GridState(open=True, first=state.playback.clip or 0))
        state.playback.play()


def _close(state: State) -> bool:
    was_open, state.of(GridState).open = is_open(state), False
    return was_open


TOOL = Tool(
    commands=(Command("clip_grid", "All clips at once", "Tools/compare", (), _flip, has_clips, is_open),),
    tasks={"clip grid": Clock},
    escape=_close,
    file_changed=lambda state: state.put(GridState()),
)
