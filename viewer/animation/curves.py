"""Sampling many tracks at once."""

from collections.abc import Sequence

import numpy as np

from viewer.maths import Floats, quaternions
from viewer.model import Track

# Keys are mostly stored in 32 bits, so the key of frame 3 can lie a hair after 3 / 30.
_KEY_ROUNDING = 1 + 2e-7


class Curves:
    """Tracks of one width and interpolation, laid end to end so that one search finds every track's key."""

    def __init__(self, tracks: Sequence[Track], *, rotations: bool) -> None:
        self._interpolation = tracks[0].interpolation
        self._rotations = rotations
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
        codes = self._track_codes + self._distinct.searchsorted(times * _KEY_ROUNDING, "right")
        keys = np.maximum(self._codes.searchsorted(codes, "right") - 1, self._firsts)
        before: Floats = self._values.take(keys, axis=0)
        if self._interpolation == "step":
            return before

        after = self._values.take(self._nexts[keys], axis=0)
        fraction = np.maximum((times - self._times[keys]) * self._rates[keys], 0)[..., None]
        if self._interpolation == "cubic":
            values = _hermite(before, after, fraction, self._spans[keys][..., None])
            return quaternions.normalize(values) if self._rotations else values
        return quaternions.slerp(before, after, fraction) if self._rotations else before + (after - before) * fraction


def _hermite(before: Floats, after: Floats, s: Floats, span: Floats) -> Floats:
    """Keys are (..., 3, width): in-tangent, value, out-tangent."""
    start, end = before[..., 1, :], after[..., 1, :]
    tangents = (s - 1) * before[..., 2, :] + s * after[..., 0, :]
    return start + (end - start) * (s * s * (3 - 2 * s)) + tangents * (span * s * (s - 1))
