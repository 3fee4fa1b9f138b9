"""Sampling a take's layered curves: at every frame and key, on both sides of every step, and finer where they bend."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from viewer.formats.fbx.curves import TICKS_PER_SECOND, Curve
from viewer.formats.fbx.takes import Channel, Layer, Slot, Take
from viewer.formats.fbx.transforms import ROTATION, SCALING, from_degrees, to_degrees
from viewer.maths import Bools, Floats, Ints, quaternions
from viewer.maths.arrays import concatenated_ranges
from viewer.model import ModelError, limits
from viewer.model.authoring import RotationOrder

_ON_FRAME = 1e-3  # of a frame: a key this near stands for it
_MOST_FRAMES = 200_000  # of one track; a longer one is sampled more coarsely between its keys
_BAKED_RUN = 4  # this many stretches on end, none longer than a frame, were baked by the exporter
_PROBES = np.array([[0.25], [0.75]])  # where in a gap between samples it is compared with the curves
_MOST_PIECES = 6  # that a gap is cut into at a time; only then are the pieces probed in their turn
_FINEST = 1 / 1024  # of a frame: a gap this short is not cut

# Given (2, gaps) ticks at the gaps' ends, the ticks of the probes within them, and how far along those are:
# how far a straight blend strays from the curves in each gap, where 1 is just tolerable.
Straying = Callable[[Floats, Floats, Floats], Floats]


class Timeline(NamedTuple):
    ticks: Floats  # to sample at
    times: Floats  # the same, in the clip's seconds
    authored: Floats  # seconds
    loose: Ints  # the samples after which some curve may bend: those that the exporter did not bake


class Baker:
    def __init__(self, take: Take, fps: float) -> None:
        self.name = take.name
        self._layers = take.layers
        self._frame = TICKS_PER_SECOND / fps
        self._timelines: dict[tuple[frozenset[bytes], ...], Timeline] = {}
        self._sampled = 0
        self.slots = {slot for layer in take.layers for slot in layer.channels}
        self.start, self.stop = take.span or self._keyed_span()

    def read_ahead(self) -> None:
        Channel.read_ahead(channel for layer in self._layers for channel in layer.channels.values())

    def moves(self, slot: Slot) -> bool:
        return any(curve.moves for curve in self._curves([slot]))

    def timeline(self, slots: Iterable[Slot]) -> Timeline:
        """One that suits all of `slots`. Most of a baked rig shares a few."""
        curves = self._curves(slots)
        moving = [curve for curve in curves if curve.moves]
        paths = [c.unrolled(self.start, self.stop) if c.extrapolation else (c.ticks, c.jumps) for c in moving]
        groups = ([curve.ticks for curve in curves], [keys for keys, _ in paths], [jumps for _, jumps in paths])
        key = tuple(frozenset(ticks.tobytes() for ticks in group) for group in groups)
        if key not in self._timelines:
            distinct: list[list[Floats]] = [[np.frombuffer(ticks) for ticks in group] for group in key]
            self._timelines[key] = self._timeline(*distinct)
        self._sampled += len(self._timelines[key].ticks)
        limits.check("keys", self._sampled)
        return self._timelines[key]

    def refined(self, timeline: Timeline, straying: Straying) -> Timeline:
        """With more samples wherever a straight blend between two would stray from the curves."""
        gaps, added, room = timeline.ticks[timeline.loose + np.array([[0], [1]])], [], _MOST_FRAMES
        while (gaps := gaps[:, gaps[1] - gaps[0] > _FINEST * self._frame]).size:
            errors = np.nan_to_num(straying(gaps, gaps[0] + _PROBES * (gaps[1] - gaps[0]), _PROBES[..., None]))
            gaps, errors = gaps[:, errors > 1], errors[errors > 1]
            # The error falls with the square of a gap's length. The margin is for what the probes miss.
            pieces = np.ceil(1.2 * np.sqrt(errors)).clip(2, _MOST_PIECES).astype(np.intp)
            if not len(pieces) or (room := room - pieces.sum()) < 0:
                break
            place = concatenated_ranges(0, pieces)
            first, last = gaps.repeat(pieces, axis=1)
            gaps = (first + (last - first) * (place + np.array([[0], [1]])) / pieces.repeat(pieces)).round()
            added.append(gaps[0, place > 0])
            gaps = gaps[:, (pieces == _MOST_PIECES).repeat(pieces)]
        if not added:
            return timeline
        ticks = _merged([timeline.ticks, *added])
        self._sampled += len(ticks) - len(timeline.ticks)
        limits.check("keys", self._sampled)
        return Timeline(ticks, (ticks - self.start) / TICKS_PER_SECOND, timeline.authored, timeline.loose[:0])

    def unreached_keys(self, slots: Iterable[Slot], takes: Sequence["Baker"]) -> Floats:
        """The seconds of the keys outside this take, less those that another of `takes` has too, and plays."""
        found, seen = [], set()
        for slot in slots:
            for curve in self._readable_curves(slot):
                if not curve.moves or (self._spans(curve.ticks[0]) and self._spans(curve.ticks[-1])):
                    continue
                # One curve speaks for all that are keyed alike, so that few of the other takes' are read.
                if (keying := curve.ticks.tobytes()) in seen:
                    continue
                seen.add(keying)
                left = ~self._spans(curve.ticks)
                for other in takes:
                    if (left & other._spans(curve.ticks)).any():
                        for twin in other._readable_curves(slot):
                            left &= ~(other._spans(curve.ticks) & np.isclose(twin.at(curve.ticks), curve.values))
                found.append(curve.ticks[left])
        return _merged(found) / TICKS_PER_SECOND

    def sample(self, slot: Slot, rest: Floats, ticks: Floats, order: RotationOrder = "xyz") -> Floats:
        """(ticks, width) values of a property, through every layer."""
        values = rest[None].repeat(len(ticks), axis=0)
        if len(self._layers) == 1 and slot in self.slots:
            return _values(self._layers[0].channels[slot], values, ticks)
        for layer in self._layers:
            if channel := layer.channels.get(slot):
                neutral = np.full_like(values, slot.name == SCALING and layer.multiplies_scale)
                own = _values(channel, neutral if layer.additive else values, ticks)
                weight = _values(layer.weight, np.full((len(ticks), 1), 100.0), ticks).clip(0, 100) / 100
                values = _blended(values, own, weight, layer, slot.name, order)
        return values

    def _curves(self, slots: Iterable[Slot]) -> list[Curve]:
        return [
            curve
            for slot in slots
            for layer in self._layers
            if slot in layer.channels
            for channel in (layer.channels[slot], layer.weight)
            for curve in channel.curves.values()
        ]

    def _readable_curves(self, slot: Slot) -> list[Curve]:
        try:
            return self._curves([slot])
        except ModelError:
            return []  # reported when the property is baked

    def _keyed_span(self) -> tuple[float, float]:
        self.read_ahead()
        curves = (curve for slot in self.slots for curve in self._readable_curves(slot))
        ends = [float(curve.ticks[end]) for curve in curves for end in (0, -1)]
        return min(ends, default=0), max(ends, default=0)

    def _spans(self, ticks: Floats) -> Bools:
        slack = _ON_FRAME * self._frame
        return (ticks >= self.start - slack) & (ticks <= self.stop + slack)

    def _timeline(self, authored: list[Floats], moving: list[Floats], jumps: list[Floats]) -> Timeline:
        """Each list has the ticks of several curves."""
        ticks: Floats = np.array([self.start], np.float64)
        if moving:
            keys = _merged(moving)
            ticks = _merged([np.concatenate([keys, *jumps, self._frames(keys)]).clip(self.start, self.stop)])
        loose = np.zeros(len(ticks) - 1, bool)
        for keys in moving:
            loose |= self._unbaked(keys)[keys.searchsorted(ticks[:-1], "right")]
        keys = _merged(authored)
        keys = keys[self._spans(keys)].clip(self.start, self.stop)
        times, key_times = ((some - self.start) / TICKS_PER_SECOND for some in (ticks, keys))
        return Timeline(ticks, times, key_times, np.flatnonzero(loose))

    def _unbaked(self, keys: Floats) -> Bools:
        """For the stretch before each key, and the one after the last: whether its shape was authored.

        Between an exporter's samples a curve means nothing, and its angles may wrap there.
        """
        short, run = np.diff(keys, prepend=-np.inf) <= self._frame * (1 + _ON_FRAME), np.ones(_BAKED_RUN)
        ends_run = np.convolve(short, run)[: len(keys)] == _BAKED_RUN
        unbaked: Bools = np.append(np.convolve(ends_run, run)[_BAKED_RUN - 1 :] == 0, False)
        unbaked[0] = False
        return unbaked

    def _frames(self, keys: Floats) -> Floats:
        """The frames from the first key to the last that have no key."""
        places = (keys - self.start) / self._frame
        first, last = places[[0, -1]].clip(0, (self.stop - self.start) / self._frame)
        frames = np.arange(np.ceil(first), last, 1 + (last - first) // _MOST_FRAMES)
        keyed = places.searchsorted(frames - _ON_FRAME) < places.searchsorted(frames + _ON_FRAME)
        ticks: Floats = (self.start + frames[~keyed] * self._frame).round()
        return ticks


def _merged(arrays: Iterable[Floats]) -> Floats:
    ordered = np.sort(np.concatenate([np.empty(0), *arrays]))
    distinct: Floats = ordered[np.diff(ordered, prepend=-np.inf) > 0]
    return distinct


def _values(channel: Channel, unset: Floats, ticks: Floats) -> Floats:
    values = unset.copy()
    for component in range(values.shape[1]):
        if curve := channel.curves.get(component):
            values[:, component] = curve.at(ticks)
        elif component in channel.defaults:
            values[:, component] = channel.defaults[component]
    return values


def _blended(below: Floats, own: Floats, weight: Floats, layer: Layer, name: str, order: RotationOrder) -> Floats:
    if not layer.additive and (weight == 1).all():
        return own
    if name == ROTATION and layer.composes_rotation:
        start, turn = from_degrees(below, order), from_degrees(own, order)
        end = quaternions.multiply(start, turn) if layer.additive else turn
        return to_degrees(quaternions.slerp(start, end, weight), order)
    if not layer.additive:
        return below + (own - below) * weight
    if name == SCALING and layer.multiplies_scale:
        scaled: Floats = below * np.where((own < 0) & (weight > 0.5), -1, 1) * np.abs(own) ** weight
        return scaled
    return below + own * weight
