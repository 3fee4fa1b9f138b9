"""Foot-contact detection: the frames in which each foot is planted."""

import numpy as np

from viewer.maths import Bools, Floats
from viewer.maths.arrays import runs

_LOW = 0.12  # leg lengths above the floor
_SLOW = 0.4  # leg lengths a second
_SLOW_SHARE = 0.25  # of the ground's speed, in a clip that plays in place
_WINDOW = 0.02  # seconds either side over which speed is measured, so that mocap's jitter is not motion


def foot_contacts(times: Floats, ankles: Floats, floor: float, leg_length: float) -> Bools:
    """(feet, frames), from (feet, frames, 3) positions with Y up. `floor` is the height of a standing ankle.

    A foot is planted while it is low and keeps pace with the ground, which runs backwards under a clip in place.
    """
    low: Bools = ankles[..., 1] < floor + _LOW * leg_length
    if len(times) < 2 or not low.any():
        return low
    frames = np.arange(len(times))
    before = np.minimum(times.searchsorted(times - _WINDOW), frames - 1).clip(0)
    after = np.maximum(times.searchsorted(times + _WINDOW) - 1, frames + 1).clip(max=frames[-1])
    velocities = (ankles[:, after] - ankles[:, before]) / (times[after] - times[before])[:, None] / leg_length
    lowest = ankles[..., 1] == ankles[..., 1].min(axis=0)
    ground = np.median(velocities[low & lowest], axis=0) * (1, 0, 1)
    slow: Bools = np.linalg.norm(velocities - ground, axis=-1) < _SLOW + _SLOW_SHARE * np.linalg.norm(ground)
    return low & slow


def contact_spans(planted: Bools) -> list[tuple[int, int]]:
    """The first and last frame of each of one foot's contacts."""
    return [(start, stop - 1) for start, stop in runs(planted)]
