"""Sampling many tracks at once."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from viewer.maths import Floats, Ints, quaternions
from viewer.model import Track

# Keys are mostly stored in 32 bits, so the key of frame 3 can lie a hair after 3 / 30.
_KEY_ROUNDING = 1 + 2e-7


class Curves:
    """Tracks of one width and interpolation, laid end to end so that one search finds every track's key."""

    def __init__(self, tracks: Sequence[Track], *, rotations: bool) -> None:
        self._interpolation = tracks[0].interpolation
        self._rotations = rotations
        self._on_arcs = rotations and self._interpolation == "linear"
        self._times = np.concatenate([track.times for track in tracks])
        self._values = np.concatenate([track.values for track in tracks])

        lengths = np.array([len(track.times) for track in tracks])
        self._firsts = np.cumsum(lengths) - lengths
        self._nexts = np.arange(1, len(self._times) + 1)
        self._nexts[self._firsts + lengths - 1] -= 1
        self._spans = self._times[self._nexts] - self._times
        self._rates = np.divide(1, self._spans, out=np.zeros_like(self._spans), where=self._spans > 1e-30)

        # A key's code is its track, then its time's rank among all times: sorted, and exact at any length.
        ordered = np.sort(self._times)
        self._distinct = ordered[np.diff(ordered, prepend=-np.inf) > 0]
        self._track_codes = np.arange(len(tracks)) * (len(self._distinct) + 1)
        self._codes = np.repeat(self._track_codes, lengths) + self._distinct.searchsorted(self._times, "right")

    def sample(self, times: Floats) -> Floats:
        """(..., tracks, width) for times of any shape."""
        times = times[..., None]
        keys = self._keys(self._ranks(times))
        before: Floats = self._values.take(keys, axis=0)
        if self._interpolation == "step":
            return before

        after = self._values.take(self._nexts[keys], axis=0)
        fraction = np.maximum((times - self._times[keys]) * self._rates[keys], 0)[..., None]
        if self._interpolation == "cubic":
            values = _hermite(before, after, fraction, self._spans[keys][..., None])
            return quaternions.normalize(values) if self._rotations else values
        return quaternions.slerp(before, after, fraction) if self._rotations else before + (after - before) * fraction

    def sample_columns(self, times: Floats) -> Floats:
        """`sample` for many (n,) times, as (width, tracks, n) float32. Times between the same keys share a search."""
        ranks, which = np.unique(self._ranks(times), return_inverse=True)
        keys = self._keys(ranks[:, None]).T
        terms: Floats = self._terms.take(keys, axis=-1).take(which, axis=-1, mode="clip")
        values: Floats = terms[0]
        if self._interpolation == "step":
            return values

        # Measured from a nearby key, so that float32 is enough however long the clip is.
        near = self._distinct[np.maximum(ranks - 1, 0)]
        rates = self._rates[keys] * self._sweeps[keys]
        along = rates.astype(np.float32).take(which, axis=-1, mode="clip")
        along *= (times - near[which]).astype(np.float32)
        along += ((near - self._times[keys]) * rates).astype(np.float32).take(which, axis=-1, mode="clip")
        np.maximum(along, 0, out=along)
        if self._on_arcs:
            values *= np.cos(along)
            terms[1] *= np.sin(along)
            values += terms[1]
            return values
        for power in range(len(terms) - 1, 0, -1):
            terms[power] *= along
            terms[power - 1] += terms[power]
        return quaternions.normalize(values.T).T if self._rotations else values

    def _ranks(self, times: Floats) -> Ints:
        return self._distinct.searchsorted(times * _KEY_ROUNDING, "right")

    def _keys(self, ranks: Ints) -> Ints:
        """(..., tracks) for (..., 1) ranks: the key at or before each, else the first."""
        keys: Ints = np.maximum(self._codes.searchsorted(self._track_codes + ranks, "right") - 1, self._firsts)
        return keys

    @cached_property
    def _sweeps(self) -> Floats:
        """How far the variable of `_terms` runs from each key to the next: an angle on an arc, else 1."""
        if not self._on_arcs:
            return np.ones(len(self._times))
        ends = self._values.astype(np.float64)
        angles: Floats = np.arccos(np.minimum(np.abs(np.vecdot(ends, ends[self._nexts])), 1.0)).clip(1e-4)
        return angles

    @cached_property
    def _terms(self) -> Floats:
        """(terms, width, keys): the factors of cosine and sine on an arc, else of rising powers of the fraction."""
        before = self._values.astype(np.float64)
        after = before[self._nexts]
        if self._interpolation == "step":
            terms = [before]
        elif self._interpolation == "cubic":
            leaving, arriving = before[:, 2] * self._spans[:, None], after[:, 0] * self._spans[:, None]
            change = after[:, 1] - before[:, 1]
            terms = [before[:, 1], leaving, 3 * change - 2 * leaving - arriving, leaving + arriving - 2 * change]
        elif self._on_arcs:
            angles = self._sweeps[:, None]
            nearer = after * np.copysign(1.0, np.vecdot(before, after))[:, None]
            terms = [before, (nearer - before * np.cos(angles)) / np.sin(angles)]
        else:
            terms = [before, after - before]
        return np.ascontiguousarray(np.transpose(terms, (0, 2, 1)), np.float32)


def _hermite(before: Floats, after: Floats, s: Floats, span: Floats) -> Floats:
    """Keys are (..., 3, width): in-tangent, value, out-tangent."""
    start, end = before[..., 1, :], after[..., 1, :]
    tangents = (s - 1) * before[..., 2, :] + s * after[..., 0, :]
    return start + (end - start) * (s * s * (3 - 2 * s)) + tangents * (span * s * (s - 1))
