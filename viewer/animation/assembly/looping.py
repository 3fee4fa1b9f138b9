"""Playing one clip over and over within another, as keys."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from viewer.animation.curves import Curves
from viewer.model import Track

_RESAMPLED_FPS = 120


def looped(tracks: Sequence[Track], length: float, duration: float) -> list[Track]:
    """Tracks that give, at any time up to `duration`, what these give at that time modulo `length`."""
    starts, result = np.arange(_rounds(length, duration)) * length, []
    for track in tracks:
        if _holds(track):
            result.append(track)
            continue
        once = track if track.name == "trigger" else _one_round(track, length)
        times = np.maximum.accumulate(np.add.outer(starts, once.times).ravel())  # a sum may round past the next start
        values = np.concatenate([once.values] * len(starts))
        result.append(replace(once, times=times, values=values, authored_times=None, authored_degrees=None))
    return result


def key_count(tracks: Sequence[Track], length: float, duration: float) -> int:
    """The most that `looped` makes."""
    return sum(len(track.times) + 2 for track in tracks if not _holds(track)) * _rounds(length, duration)


def _holds(track: Track) -> bool:
    return track.constant and track.name != "trigger"  # each key of a trigger counts, whatever its value


def _rounds(length: float, duration: float) -> int:
    return max(math.ceil(duration / length), 1) if length else 1


def _one_round(track: Track, length: float) -> Track:
    """With a key at 0, one at `length`, and none outside."""
    times, values = track.times, track.values
    if track.interpolation == "cubic" and times[0] >= 0 and times[-1] <= length:
        values = np.concatenate([values[:1], values, values[-1:]])
        values[0, ::2] = values[-1, ::2] = values[1, 0] = values[-2, 2] = 0  # the end keys hold
        return replace(track, times=np.concatenate([[0.0], times, [length]]), values=values)
    curves = Curves([track], rotations=track.turns_node)
    if track.interpolation == "cubic":
        times = np.linspace(0, length, math.ceil(length * _RESAMPLED_FPS) + 1)
        return replace(track, times=times, values=curves.sample(times)[:, 0], interpolation="linear")
    first, last = curves.sample(np.array([0.0, length]))[:, 0]
    inside = (times > 0) & (times <= length)
    return replace(
        track, times=np.concatenate([[0.0], times[inside], [length]]), values=np.vstack([first, values[inside], last])
    )
