"""Where a curve's lines, keys and value ticks fall on the screen."""

import math
from bisect import bisect_right
from typing import NamedTuple

import numpy as np

from viewer.analysis.curves import Curve
from viewer.app.tools.timeline.ticks import Scale, round_step
from viewer.maths import Bools, Floats

_TICK_GAP = 26.0
_KEY_GAP = 6.0  # keys that are mostly closer than this would only thicken the line
_LEAST_RANGE = 1e-2  # so that rounding errors are not blown up into motion


class Plot(NamedTuple):
    """`low` lies at the pixel row `bottom`, and `high` at `top`."""

    scale: Scale
    top: float
    bottom: float
    low: float
    high: float

    @classmethod
    def fitting(cls, values: Floats, scale: Scale, top: float, bottom: float, *, from_zero: bool = False) -> "Plot":
        low, high = float(values.min()), float(values.max())
        if from_zero:
            low, high = min(low, 0.0), max(high, 0.0)
        spare = max(_LEAST_RANGE + 1e-5 * abs(high) - (high - low), 0) / 2
        return cls(scale, top, max(bottom, top + 1), low - spare, high + spare)

    def points(self, times: Floats, values: Floats) -> Floats:
        """(n, 2) pixels."""
        ys = self.bottom + (values - self.low) / (self.high - self.low) * (self.top - self.bottom)
        return np.column_stack([self.scale.xs(times), ys])

    def line(self, times: Floats, values: Floats) -> Floats:
        """At most two points to a pixel column. They are its extremes, so that a spike of one key still shows."""
        points = self.points(times, values)
        if len(points) > 2 * self.scale.width:
            columns = points[:, 0].astype(int)
            order = np.lexsort((points[:, 1], columns))
            firsts = np.flatnonzero(np.diff(columns, prepend=columns[0] - 1))
            points = points[np.unique(order[np.r_[firsts, firsts - 1]])]
        sloped = np.diff(points[:, 1].round(2)) != 0
        needed: Bools = np.r_[True, sloped] | np.r_[sloped, True]  # of a level stretch, only its ends
        return points[needed]

    def ticks(self) -> list[tuple[float, str]]:
        """Round values, as a pixel row and a label."""
        per_unit = (self.bottom - self.top) / (self.high - self.low)
        step = round_step(_TICK_GAP / per_unit)
        decimals = max(0, -math.floor(math.log10(step) + 1e-9))
        values = (index * step for index in range(math.ceil(self.low / step), math.floor(self.high / step) + 1))
        return [(self.bottom - (value - self.low) * per_unit, f"{value:.{decimals}f}") for value in values]


def in_view(curve: Curve, scale: Scale) -> Curve:
    """The stretch that the scale shows, with its keys if they can be told apart."""
    start, end = scale.start, scale.start + scale.duration
    times = np.r_[start, curve.times[(curve.times > start) & (curve.times < end)], end]
    keys = curve.key_times[scale.shows(curve.key_times)]
    return Curve(times, curve.at(times), keys if len(keys) * _KEY_GAP <= scale.width else keys[:0])


def values_at(curve: Curve, time: float) -> list[float]:
    """`curve.at(time)` without numpy's overhead, which is most of the cost for one time on every frame."""
    times = curve.times.data
    after = min(bisect_right(times, time), len(times) - 1)
    before = max(after - 1, 0)
    span = times[after] - times[before]
    share = min(max((time - times[before]) / span, 0.0), 1.0) if span else 0.0
    pairs = zip(curve.values[before].tolist(), curve.values[after].tolist(), strict=True)
    return [first + share * (second - first) for first, second in pairs]
