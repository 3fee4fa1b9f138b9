"""One animated number. Times are in FBX's ticks, and slopes are per second."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from viewer.maths import Bools, Floats, Ints

TICKS_PER_SECOND = 46_186_158_000

# A key's flags. They describe the stretch from it to the next key.
CONSTANT, LINEAR, CUBIC = 0x2, 0x4, 0x8
TAKES_NEXT = 0x100  # with CONSTANT
TCB, USER = 0x200, 0x400  # with CUBIC; a tangent that is neither is automatic
CLAMPED, TIME_INDEPENDENT, NO_OVERSHOOT = 0x1000, 0x2000, 0x4000
WEIGHTED_LEAVING, WEIGHTED_ARRIVING = 0x1000000, 0x2000000

PLAIN_WEIGHT = 1 / 3  # a handle's share of its stretch
_BISECTIONS = 30


@dataclass(frozen=True, eq=False)
class Curve:
    """At least one key, in order of time. The end keys hold."""

    ticks: Floats
    values: Floats
    flags: Ints
    parameters: Floats  # (keys, 3): the slopes leaving this key and reaching the next; or tension, continuity and bias
    weights: Floats  # (keys, 2) of the same two handles

    @cached_property
    def moves(self) -> bool:
        if (self.values != self.values[0]).any():
            return True
        return bool(self.parameters[:-1, :2][self._has(CUBIC)[:-1] & self._has(USER)[:-1]].any())

    def jumps(self) -> Floats:
        """The tick beside each stepped key at which the curve has its other value."""
        steps = np.flatnonzero(~self._has(LINEAR | CUBIC)[:-1] & (self.values[1:] != self.values[:-1]))
        return np.where(self.flags[steps] & TAKES_NEXT, self.ticks[steps] + 1, self.ticks[steps + 1] - 1)

    def at(self, ticks: Floats) -> Floats:
        if not self.moves:
            return np.full(len(ticks), self.values[0])
        before = np.maximum(self.ticks.searchsorted(ticks, "right") - 1, 0)
        values: Floats = self.values[before]
        between = np.flatnonzero((ticks > self.ticks[before]) & (before < len(self.ticks) - 1))
        if len(between):
            values[between] = self._between(before[between], ticks[between])
        return values

    def _has(self, flag: int) -> Bools:
        has: Bools = self.flags & flag != 0
        return has

    def _between(self, keys: Ints, ticks: Floats) -> Floats:
        flags, start, end = self.flags[keys], self.values[keys], self.values[keys + 1]
        span = self.ticks[keys + 1] - self.ticks[keys]
        fraction = (ticks - self.ticks[keys]) / span
        values = start + (end - start) * np.where(flags & LINEAR, fraction, flags & TAKES_NEXT != 0)
        if not (flags & CUBIC).any():
            return values
        weights = self.weights[keys].T
        rise, fall = self._slopes()[:, keys] * weights * (span / TICKS_PER_SECOND)
        curved = _bezier(start, start + rise, end - fall, end, _parameter(fraction, *weights))
        return np.where(flags & CUBIC, curved, values)

    def _slopes(self) -> Floats:
        """(2, keys - 1): at the start and at the end of each stretch."""
        seconds = np.maximum(np.diff(self.ticks), 1) / TICKS_PER_SECOND
        rises = np.diff(self.values)
        # By key. A stored slope that reaches a key is kept with the key before it.
        leaving, arriving = self.parameters[:, 0], np.append(0, self.parameters[:-1, 1])
        cubic, tcb = self._has(CUBIC), self._has(TCB)
        if tcb.any():
            arriving[1:] = np.where(tcb[:-1], rises / seconds, arriving[1:])
            arriving, leaving = np.where(tcb, self._tcb(seconds, rises), (arriving, leaving))
        if (automatic := cubic & ~self._has(USER | TCB)).any():
            arriving, leaving = np.where(automatic, self._automatic(seconds, rises), (arriving, leaving))
        return np.stack([leaving[:-1], arriving[1:]])

    def _automatic(self, seconds: Floats, rises: Floats) -> Floats:
        """The slope at each key, from its neighbours."""
        (time_before, time_after), (before, after) = _sides(seconds), _sides(rises / seconds)
        share = time_before / (time_before + time_after)
        slopes = np.where(self._has(TIME_INDEPENDENT), before * share + after * (1 - share), (before + after) / 2)
        slopes[self._has(CLAMPED) & (before * after == 0)] = 0

        sign, weights = np.sign(slopes), np.maximum(self.weights, 1e-4)
        steepest = np.minimum(sign * before / np.roll(weights[:, 1], 1), sign * after / weights[:, 0])
        steepest[[0, -1]] = 0
        return np.where(self._has(NO_OVERSHOOT), sign * np.minimum(np.abs(slopes), steepest.clip(0)), slopes)

    def _tcb(self, seconds: Floats, rises: Floats) -> tuple[Floats, Floats]:
        """Kochanek and Bartels's slopes, reaching and leaving each key."""
        tension, continuity, bias = self.parameters.T
        before, after = _sides(rises)
        scale = (1 - tension) / np.add(*_sides(seconds))
        before, after = before * (1 + bias) * scale, after * (1 - bias) * scale
        return before * (1 - continuity) + after * (1 + continuity), before * (1 + continuity) + after * (
            1 - continuity
        )


def _sides(stretches: Floats) -> tuple[Floats, Floats]:
    """For each key, the stretch before it and the one after; an end key has its only one twice."""
    return np.append(stretches[0], stretches), np.append(stretches, stretches[-1])


def _bezier(a: "Floats | float", b: Floats, c: Floats, d: "Floats | float", t: Floats) -> Floats:
    u = 1 - t
    return u * u * (u * a + 3 * t * b) + t * t * (3 * u * c + t * d)


def _parameter(fraction: Floats, leaving: Floats, arriving: Floats) -> Floats:
    """How far along the Bezier that share of the time has passed."""
    if (leaving == PLAIN_WEIGHT).all() and (arriving == PLAIN_WEIGHT).all():
        return fraction
    t = np.full(len(fraction), 0.5)
    for level in range(2, _BISECTIONS):
        t += np.copysign(0.5**level, fraction - _bezier(0.0, leaving, 1 - arriving, 1.0, t))
    return t
