"""Sampling a take's layered curves: at every frame, at every key, and on both sides of every step."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from viewer.formats.fbx.curves import TICKS_PER_SECOND, Curve
from viewer.formats.fbx.takes import Channel, Layer, Slot, Take
from viewer.formats.fbx.transforms import ROTATION, SCALING, from_degrees, to_degrees
from viewer.maths import Floats, quaternions
from viewer.model import ModelError, limits
from viewer.model.authoring import RotationOrder

_ON_FRAME = 1e-3  # of a frame: a key this near stands for it
_MOST_FRAMES = 200_000  # of one track; a longer one is sampled more coarsely between its keys


class Timeline(NamedTuple):
    ticks: Floats  # to sample at
    times: Floats  # the same, in the clip's seconds
    authored: Floats  # seconds


class Baker:
    def __init__(self, take: Take, fps: float) -> None:
        self._layers = take.layers
        self._frame = TICKS_PER_SECOND / fps
        self._timelines: dict[tuple[frozenset[bytes], ...], Timeline] = {}
        self._sampled = 0
        self.slots = {slot for layer in take.layers for slot in layer.channels}
        self.start, self.stop = take.span or self._keyed_span()

    def read_ahead(self) -> None:
        Channel.read_ahead(channel for layer in self._layers for channel in layer.channels.values())

    def timeline(self, slots: Iterable[Slot]) -> Timeline:
        """One that suits all of `slots`. Most of a baked rig shares a few."""
        curves = self._curves(slots)
        moving = [curve for curve in curves if curve.moves]
        jumps = [curve.jumps for curve in moving]
        groups = ([curve.ticks for curve in curves], [curve.ticks for curve in moving], jumps)
        key = tuple(frozenset(ticks.tobytes() for ticks in group) for group in groups)
        if key not in self._timelines:
            self._timelines[key] = self._timeline(*(_merged(map(np.frombuffer, group)) for group in key))
        self._sampled += len(self._timelines[key].ticks)
        limits.check("keys", self._sampled)
        return self._timelines[key]

    def sample(self, slot: Slot, rest: Floats, ticks: Floats, order: RotationOrder = "xyz") -> Floats:
        """(ticks, width) values of a property, through every layer."""
        values = np.tile(rest, (len(ticks), 1))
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

    def _keyed_span(self) -> tuple[float, float]:
        self.read_ahead()
        ends: list[float] = []
        for slot in self.slots:
            try:
                ends += [float(curve.ticks[end]) for curve in self._curves([slot]) for end in (0, -1)]
            except ModelError:
                continue  # reported when the property is baked
        return min(ends, default=0), max(ends, default=0)

    def _timeline(self, keys: Floats, moving_keys: Floats, jumps: Floats) -> Timeline:
        ticks: Floats = np.array([self.start], np.float64)
        if len(moving_keys):
            ticks = _merged([moving_keys, jumps, self._frames(moving_keys)]).clip(self.start, self.stop)
            ticks = _merged([ticks])
        slack = _ON_FRAME * self._frame
        authored = keys[(keys >= self.start - slack) & (keys <= self.stop + slack)].clip(self.start, self.stop)
        return Timeline(ticks, (ticks - self.start) / TICKS_PER_SECOND, (authored - self.start) / TICKS_PER_SECOND)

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
