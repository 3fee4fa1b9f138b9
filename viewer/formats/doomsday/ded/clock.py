"""Animation on world time rather than on a state's: skin cycles, spin, and the period in which they repeat."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

import numpy as np

from viewer.formats.doomsday.ded.runtime import Figure
from viewer.formats.doomsday.ded.slots import Key
from viewer.formats.doomsday.ded.states import State
from viewer.formats.doomsday.ded.timeline import LONGEST_STATE, TICS_PER_SECOND, Timed, Timeline
from viewer.maths import quaternions
from viewer.model import Track

_SPIN_SECONDS = 360 / 70
_MOST_TURNS = 100  # of one clip


def whole_cycles(run: list[State], timeline: Timeline, figures_of: Callable[[State], list[Figure]]) -> Iterator[Timed]:
    """The run, and then the state that it stays in, each timed to show a whole cycle if its own time is too short."""
    stays = len(run) > 1 and run[-1].tics < 0
    for states in (run, run[-1:]) if stays else (run,):
        timed = timeline.timed(states)
        own, period = sum(seconds for _, seconds in timed), timeline.period(states[0])
        shown = states[:1] if period or not own else [state for state, seconds in timed if seconds]
        figures = [figure for state in shown for figure in figures_of(state)]
        cycle = max(period or 0, *map(_skin_seconds, figures))
        spins = any(figure.spins for figure in figures)
        if not spins and cycle <= own + 1e-9:
            continue
        cycle = min(max(cycle, _SPIN_SECONDS if spins else 0), LONGEST_STATE)
        if period or not own:
            yield [(states[0], period * math.ceil(cycle / period - 1e-9) if period else cycle)]
        else:
            yield timed * math.ceil(cycle / own - 1e-9)


def _skin_seconds(figure: Figure) -> float:
    """Of its longest round of skins."""
    skins = max((len(draw.looks) for draw in figure.draws.values()), default=1)
    return skins * figure.skin_tics / TICS_PER_SECOND if skins > 1 else 0


def spin_track(node: int, keys: Sequence[Key]) -> Track:
    """Whole turns, at as near the engine's speed as lets the clip loop. A figure that does not spin faces ahead."""
    seconds = keys[-1].time
    turns = min(max(round(seconds / _SPIN_SECONDS), 1), _MOST_TURNS)
    quarters = np.linspace(0, seconds, 4 * turns + 1)
    times, angles = [], []
    for spins, stretch in groupby(keys, lambda key: key.figure.spins):
        start, *_, end = (key.time for key in stretch)
        times.append(np.r_[start, quarters[(quarters > start) & (quarters < end)], end])
        angles.append(spins * times[-1] * (2 * np.pi * turns / seconds))
    turned = quaternions.from_axis_angle(np.array([0.0, 0.0, 1.0]), np.concatenate(angles))
    return Track(node, "rotation", np.concatenate(times), turned)
