"""Interpolating a sampler's keys: step, linear, Bezier or Hermite."""

from dataclasses import dataclass
from xml.etree.ElementTree import Element

import numpy as np
from numpy.typing import NDArray

from viewer.formats.collada.document import Document, damaged, words
from viewer.maths import Floats

_HALVINGS = 30


@dataclass(frozen=True, eq=False)
class Curve:
    times: Floats  # (keys,) in order
    values: Floats  # (keys, width)
    stepped: NDArray[np.bool_]  # (keys,), of the span after each
    curved: NDArray[np.bool_]
    handles: Floats  # (2, keys, width, 2): Bezier's before and after each key, as time and value
    straightened: tuple[str, ...]  # the kinds of key that are played as straight lines, though they are not

    def at(self, times: Floats) -> Floats:
        """(n, width). The end keys hold."""
        left = (np.searchsorted(self.times, times, "right") - 1).clip(0)
        right = np.minimum(left + 1, len(self.times) - 1)
        start, end = self.times[left, None], self.times[right, None]
        along = ((times[:, None] - start) / np.maximum(end - start, 1e-12)).clip(0, 1) * ~self.stepped[left, None]
        result: Floats = self.values[left] + (self.values[right] - self.values[left]) * along
        rows = np.flatnonzero(self.curved[left] & (along[:, 0] > 0) & (right > left))
        if len(rows):
            leaving, arriving = self.handles[1, left[rows]], self.handles[0, right[rows]]
            start, end = start[rows], end[rows]
            clock = (start, leaving[..., 0].clip(start, end), arriving[..., 0].clip(start, end), end)
            share = np.full(leaving.shape[:2], 0.5)
            for halving in range(_HALVINGS):
                share += np.sign(times[rows, None] - _bezier(share, *clock)) * 0.25 / 2**halving
            first, last = self.values[left[rows]], self.values[right[rows]]
            result[rows] = _bezier(share, first, leaving[..., 1], arriving[..., 1], last)
        return result


def _bezier(s: Floats, a: Floats, b: Floats, c: Floats, d: Floats) -> Floats:
    point: Floats = (1 - s) ** 3 * a + 3 * s * (1 - s) * ((1 - s) * b + s * c) + s**3 * d
    return point


def read_curve(document: Document, sampler: Element) -> Curve:
    times = document.rows(document.source(sampler, "INPUT"))[:, 0]
    values = document.rows(document.source(sampler, "OUTPUT"))
    if not len(times) or not values.size or values.size % len(times):
        raise damaged(sampler, f"its {values.size:,} values do not fit its {len(times):,} times")
    if not (np.abs(times).max() < 1e9 and np.abs(values).max() < 1e30 and (np.diff(times) >= 0).all()):
        raise damaged(sampler, "its keys are out of order, or not finite")
    values = values.reshape(len(times), -1)
    given = {element.get("semantic") for element in sampler}
    named = words(document.source(sampler, "INTERPOLATION")) if "INTERPOLATION" in given else []
    kinds = np.resize(np.array([word[:16] for word in named] or ["LINEAR"]), len(times))
    curved = np.isin(kinds, ("BEZIER", "HERMITE")) & ({"IN_TANGENT", "OUT_TANGENT"} <= given)
    handles = np.zeros((2, *values.shape, 2))
    if curved.any():
        gaps = np.diff(times, prepend=times[0], append=times[-1])
        sides = (("IN_TANGENT", -1, gaps[:-1], np.roll(kinds, 1)), ("OUT_TANGENT", 1, gaps[1:], kinds))
        for handle, (semantic, sign, spans, span_kinds) in zip(handles, sides, strict=True):
            tangents = document.rows(document.source(sampler, semantic))
            if tangents.size not in (values.size, 2 * values.size) or not np.isfinite(tangents).all():
                raise damaged(sampler, f"its {semantic} does not fit its keys")
            tangents = tangents.reshape(*values.shape, -1)
            # A tangent without a time lies a third of the way along. Hermite's is a direction, not a point.
            handle[..., 0] = (times + sign * spans / 3)[:, None]
            handle[..., -tangents.shape[2] :] = tangents
            keys = np.stack(np.broadcast_arrays(times[:, None], values), axis=2)[..., -tangents.shape[2] :]
            hermite = span_kinds == "HERMITE"
            handle[hermite, :, -tangents.shape[2] :] = (keys + sign * tangents / 3)[hermite]
    straightened = set(kinds[:-1][~curved[:-1]].tolist()) - {"LINEAR", "STEP"}
    return Curve(times, values, kinds == "STEP", curved, handles, tuple(sorted(straightened)))
