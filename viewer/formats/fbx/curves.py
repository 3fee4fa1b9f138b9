"""Evaluating animation curves. Times are in ticks of FBX's older unit, and slopes are per second."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from viewer.maths import Bools, Floats, Ints
from viewer.model import limits

TICKS_PER_SECOND = 46_186_158_000

# A key's flags. They describe the stretch from it to the next key.
CONSTANT, LINEAR, CUBIC = 0x2, 0x4, 0x8
TAKES_NEXT = 0x100  # with CONSTANT
TCB, USER = 0x200, 0x400  # with CUBIC; a tangent that is neither is automatic
CLAMPED, TIME_INDEPENDENT, NO_OVERSHOOT = 0x1000, 0x2000, 0x4000
WEIGHTED_LEAVING, WEIGHTED_ARRIVING = 0x1000000, 0x2000000

PLAIN_WEIGHT = 1 / 3  # a handle's share of its stretch
_LEAST_WEIGHT = 1e-4
_BISECTIONS = 30

# What a curve does beyond an end key, by the file's letter.
HOLD, KEEP_SLOPE, REPEAT, MIRROR, REPEAT_RELATIVE = "CKRMA"


class Extrapolation(NamedTuple):
    mode: str = HOLD
    cycles: float = np.inf  # after which a repeating curve holds


class Curve(NamedTuple):
    """At least one key, in order of time."""

    ticks: Floats
    values: Floats
    spans: Floats  # from each key to the next; the last is endless
    cubics: Floats  # (4, keys): each stretch as a polynomial from 0 to 1, lowest power first
    weights: "Floats | None"  # (2, keys) of each stretch's handles, unless all are plain
    jumps: Floats  # the tick beside each stepped key at which the curve has its other value
    moves: bool
    extrapolation: tuple[Extrapolation, Extrapolation] | None = None  # before and after the keys, unless both hold

    def at(self, ticks: Floats) -> Floats:
        if not self.moves:
            return np.full(len(ticks), self.values[0])
        values = self._interpolated(ticks)
        for side, rule in self._rules():
            beyond = side * (ticks - self.ticks[_end(side)])
            values[beyond > 0] = self._extrapolated(beyond[beyond > 0], side, rule)
        return values

    def unrolled(self, start: float, stop: float) -> tuple[Floats, Floats]:
        """The ticks of its keys and of its jumps, with those that extrapolation adds from `start` to `stop`."""
        keys, jumps = [self.ticks], [self.jumps]
        for side, rule in self._rules():
            end, period = self.ticks[_end(side)], self.ticks[-1] - self.ticks[0]
            if rule.mode == KEEP_SLOPE:
                keys.append(np.array([min(start, end) if side < 0 else max(stop, end)]))
                continue
            near, far = np.sort(side * (np.array([start, stop]) - end) / period).clip(0, rule.cycles)
            limits.check("keys", int(np.ceil(far) - np.floor(near)) * len(self.ticks))
            cycles = np.arange(np.floor(near), np.ceil(far))[:, None]
            for found, own in ((keys, self.ticks), (jumps, self.jumps)):
                inward = np.abs(own - end)
                outward = np.where((rule.mode == MIRROR) & (cycles % 2 == 0), inward, period - inward)
                found.append((end + side * (cycles * period + outward)).ravel())
            if rule.mode == REPEAT and self.values[0] != self.values[-1]:
                jumps.append((end + side * cycles * period + (-1, 1)).ravel())
                jumps.append(end + side * np.ceil([far]) * period - side)
        return np.sort(np.concatenate(keys)), np.concatenate(jumps)

    def _rules(self) -> list[tuple[int, Extrapolation]]:
        """Those that do not hold, each with its side: -1 before the keys, and 1 after."""
        if self.extrapolation is None or self.ticks[0] == self.ticks[-1]:
            return []
        rules = zip((-1, 1), self.extrapolation, strict=True)
        return [(side, rule) for side, rule in rules if rule.mode == KEEP_SLOPE or (rule.mode != HOLD and rule.cycles)]

    def _extrapolated(self, beyond: Floats, side: int, rule: Extrapolation) -> Floats:
        """`beyond` is how many ticks past the end key on that side."""
        end, period = _end(side), self.ticks[-1] - self.ticks[0]
        if rule.mode == KEEP_SLOPE:
            sloped: Floats = self.values[end] + side * beyond * self._end_slope(side)
            return sloped
        cycles = np.minimum(beyond // period, rule.cycles - 1)
        outward = np.minimum(beyond - cycles * period, period)
        inward = np.where((rule.mode == MIRROR) & (cycles % 2 == 0), outward, period - outward)
        values = self._interpolated(self.ticks[end] - side * inward)
        if rule.mode == REPEAT_RELATIVE:
            values += side * (cycles + 1) * (self.values[-1] - self.values[0])
        return values

    def _end_slope(self, side: int) -> float:
        """Per tick."""
        stretch, handle = (0, 0) if side < 0 else (-2, 1)
        _, b, c, d = self.cubics[:, stretch]
        weight = PLAIN_WEIGHT if self.weights is None else max(self.weights[handle, stretch], _LEAST_WEIGHT)
        return float((b + handle * (2 * c + 3 * d)) / (3 * weight * self.spans[stretch]))

    def _interpolated(self, ticks: Floats) -> Floats:
        keys = self.ticks[1:].searchsorted(ticks, "right")
        fraction = (ticks - self.ticks[keys]) / self.spans[keys]
        t = fraction if self.weights is None else _parameter(fraction, *self.weights[:, keys])
        a, b, c, d = self.cubics.take(keys, axis=1)
        return np.where(fraction > 0, a + t * (b + t * (c + t * d)), self.values[keys])


@dataclass(frozen=True, eq=False)
class Keys:
    """The keys of many curves, end to end: a take has hundreds of short ones, and numpy is slow to start on each."""

    sizes: Ints  # of each curve; at least 1
    ticks: Floats
    values: Floats
    flags: Ints
    # (keys, 3): the slopes leaving this key and reaching the next, which for an automatic tangent are its bias
    # in per cent; or tension, continuity and bias.
    parameters: Floats
    weights: Floats  # (keys, 2) of the same two handles

    @cached_property
    def last(self) -> Bools:
        """Whether each key ends its curve."""
        last = np.zeros(len(self.ticks), bool)
        last[self.sizes.cumsum() - 1] = True
        return last

    def curves(self) -> list[Curve]:
        bounds, cubic = np.append(0, self.sizes.cumsum()), self._has(CUBIC) & ~self.last
        spans = np.maximum(np.roll(self.ticks, -1) - self.ticks, 1)
        rises = np.where(self.last, 0, np.roll(self.values, -1) - self.values)
        cubics = self._cubics(spans / TICKS_PER_SECOND, rises, cubic)
        spans[self.last] = np.inf

        sloped = cubic & self._has(USER) & self.parameters[:, :2].any(axis=1)
        moves = np.logical_or.reduceat((rises != 0) | sloped, bounds[:-1]).tolist()
        weights = np.where(cubic, self.weights.T, PLAIN_WEIGHT)
        weighted = np.logical_or.reduceat((weights != PLAIN_WEIGHT).any(axis=0), bounds[:-1]).tolist()
        steps = np.flatnonzero(~self._has(LINEAR | CUBIC) & (rises != 0))
        jumps = np.where(self.flags[steps] & TAKES_NEXT, self.ticks[steps] + 1, self.ticks[steps + 1] - 1)
        return [
            Curve(self.ticks[k], self.values[k], spans[k], cubics[:, k], weights[:, k] if bent else None, jumps[j], on)
            for k, j, bent, on in zip(
                _slices(bounds), _slices(steps.searchsorted(bounds)), weighted, moves, strict=True
            )
        ]

    def _has(self, flag: int) -> Bools:
        has: Bools = self.flags & flag != 0
        return has

    def _cubics(self, seconds: Floats, rises: Floats, cubic: Bools) -> Floats:
        cubics = np.zeros((4, len(rises)))
        linear = self._has(LINEAR)
        cubics[0] = self.values + np.where(self._has(TAKES_NEXT) & ~linear & ~cubic, rises, 0)
        cubics[1] = np.where(linear, rises, 0)
        if cubic.any():
            out, into = self._slopes(seconds, rises) * self.weights.T * seconds
            cubics[1:] = np.where(
                cubic, (3 * out, 3 * (rises - into) - 6 * out, 3 * (out + into) - 2 * rises), cubics[1:]
            )
        return cubics

    def _slopes(self, seconds: Floats, rises: Floats) -> Floats:
        """(2, keys): at the start and at the end of each key's stretch."""
        # By key. A stored slope that reaches a key is kept with the key before it.
        leaving, arriving = self.parameters[:, 0], np.roll(self.parameters[:, 1], 1)
        if (tcb := self._has(TCB)).any():
            arriving = np.where(np.roll(tcb, 1), 0, arriving)
            arriving, leaving = np.where(tcb, self._tcb(seconds, rises), (arriving, leaving))
        if (automatic := self._has(CUBIC) & ~self._has(USER | TCB)).any():
            slopes = self._automatic(seconds, rises, np.stack([-arriving, leaving]) / 100)
            arriving, leaving = np.where(automatic, slopes, (arriving, leaving))
        return np.stack([leaving, np.roll(arriving, -1)])

    def _automatic(self, seconds: Floats, rises: Floats, bias: Floats) -> Floats:
        """Each key's slopes, from its neighbours. `bias` is (2, keys), reaching and leaving, like the result."""
        (time_before, time_after), (before, after) = self._sides(seconds), self._sides(rises / seconds)
        share = time_before / (time_before + time_after)
        slopes = np.where(self._has(TIME_INDEPENDENT), before * share + after * (1 - share), (before + after) / 2)
        if (bias := np.where(self._has(TIME_INDEPENDENT), 0, bias)).any():
            slopes = _biased(slopes, before, after, bias)
        slopes = np.where(self._has(CLAMPED) & (before * after == 0), 0, slopes)

        sign, weights = np.sign(slopes), np.maximum(self.weights, _LEAST_WEIGHT)
        steepest = np.minimum(sign * before / np.roll(weights[:, 1], 1), sign * after / weights[:, 0])
        steepest[..., self.last | np.roll(self.last, 1)] = 0
        return np.where(self._has(NO_OVERSHOOT), sign * np.minimum(np.abs(slopes), steepest.clip(0)), slopes)

    def _tcb(self, seconds: Floats, rises: Floats) -> tuple[Floats, Floats]:
        """Kochanek and Bartels's slopes, reaching and leaving each key."""
        tension, continuity, bias = self.parameters.T
        before, after = self._sides(rises / seconds)
        # An end key takes its only side whole.
        share = np.select([np.roll(self.last, 1), self.last], [0, 1], 0.5)
        before, after = before * share * (1 + bias) * (1 - tension), after * (1 - share) * (1 - bias) * (1 - tension)
        less, more = 1 - continuity, 1 + continuity
        return before * less + after * more, before * more + after * less

    def _sides(self, stretches: Floats) -> tuple[Floats, Floats]:
        """For each key, the stretch before it and the one after; an end key has its only one twice."""
        before = np.where(np.roll(self.last, 1), stretches, np.roll(stretches, 1))
        return before, np.where(self.last, before, stretches)


def _biased(slopes: Floats, before: Floats, after: Floats, bias: Floats) -> Floats:
    """MotionBuilder's bias leans a slope to the chord after its key (at 1) or before it (at -1), and on past them."""
    lean = np.where(bias > 0, after, before) - slopes
    # Past 5 it also adds a slope of its own, so that even a tangent between level keys can be tilted.
    push = 40 * (np.abs(bias) - 5).clip(0) ** 2 * np.sign(np.where(np.abs(lean) > 1e-5, lean, bias))
    biased: Floats = slopes + lean * np.abs(bias) + push
    return biased


def _end(side: int) -> int:
    """The index of the end key on that side."""
    return 0 if side < 0 else -1


def _slices(bounds: Ints) -> list[slice]:
    return [slice(start, stop) for start, stop in pairwise(bounds.tolist())]


def _parameter(fraction: Floats, leaving: Floats, arriving: Floats) -> Floats:
    """How far along the Bezier that share of the time has passed."""
    t = np.full(len(fraction), 0.5)
    for level in range(2, _BISECTIONS):
        u = 1 - t
        t += np.copysign(0.5**level, fraction - t * (3 * u * (u * leaving + t * (1 - arriving)) + t * t))
    return np.where((leaving == PLAIN_WEIGHT) & (arriving == PLAIN_WEIGHT), fraction, t)
