"""Sampling many tracks at once, and cutting one short."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from viewer.maths import Floats, Ints, quaternions
from viewer.model import Track
from viewer.model.clips import timelines

# Keys are mostly stored in 32 bits, so the key of frame 3 can lie a hair after 3 / 30.
_KEY_ROUNDING = 1 + 2e-7


class Curves:
    """Tracks of one width and interpolation, laid end to end so that one search finds every track's key."""

    def __init__(self, tracks: Sequence[Track], *, rotations: bool) -> None:
        self._interpolation = tracks[0].interpolation
        self._rotations = rotations
        self._on_arcs = rotations and self._interpolation == "linear"
        self._times = np.concatenate([track.times for track in tracks])

        lengths = np.array([len(track.times) for track in tracks])
        firsts = np.cumsum(lengths) - lengths
        nexts = np.arange(1, len(self._times) + 1)
        nexts[firsts + lengths - 1] -= 1
        spans = self._times[nexts] - self._times
        values = np.concatenate([track.values for track in tracks], dtype=np.float64)
        self._terms, sweeps = self._segments(values, values.take(nexts, axis=0), spans)
        self._rates = np.divide(sweeps, spans, out=np.zeros(len(spans)), where=spans > 1e-30)

        # A key's code is its track, then its time's rank among all times: sorted, and exact at any length.
        ordered = np.sort(self._times)
        self._distinct = ordered[np.diff(ordered, prepend=-np.inf) > 0]
        self._track_codes = np.arange(len(tracks)) * (len(self._distinct) + 1)
        codes = np.repeat(self._track_codes, lengths) + self._distinct.searchsorted(self._times, "right")
        codes[firsts] = self._track_codes  # a first key also serves the times before it
        self._codes = codes[1:]  # so that the count of those up to a code is its key

    def sample(self, times: Floats) -> Floats:
        """(..., tracks, width) for times of any shape."""
        times = times[..., None] if times.ndim else times  # a scalar spares numpy the broadcasting
        keys = self._keys(self._ranks(times))
        along = np.maximum((times - self._times.take(keys)) * self._rates.take(keys), 0.0)
        values = self._summed(self._terms.take(keys, 1), along[..., None])
        return quaternions.normalize(values) if self._rotations and self._interpolation == "cubic" else values

    def sample_columns(self, times: Floats) -> Floats:
        """`sample` for many (n,) times, as (width, tracks, n) float32. Times between the same keys share a search."""
        ranks, which = np.unique(self._ranks(times), return_inverse=True)
        keys = self._keys(ranks[:, None]).T
        terms: Floats = self._column_terms.take(keys, axis=-1).take(which, axis=-1, mode="clip")

        # Measured from a nearby key, so that float32 is enough however long the clip is.
        near, rates = self._distinct[np.maximum(ranks - 1, 0)], self._rates[keys]
        along = rates.astype(np.float32).take(which, axis=-1, mode="clip")
        along *= (times - near[which]).astype(np.float32)
        along += ((near - self._times[keys]) * rates).astype(np.float32).take(which, axis=-1, mode="clip")
        values = self._summed(terms, np.maximum(along, 0, out=along))
        return quaternions.normalize(values.T).T if self._rotations and self._interpolation == "cubic" else values

    def _ranks(self, times: Floats) -> Ints:
        return self._distinct.searchsorted(times * _KEY_ROUNDING, "right")

    def _keys(self, ranks: Ints) -> Ints:
        """(..., tracks) for (..., 1) ranks: the key at or before each, else the first."""
        return self._codes.searchsorted(self._track_codes + ranks, "right")

    def _segments(self, before: Floats, after: Floats, spans: Floats) -> "tuple[Floats, Floats | float]":
        """The curve from each key to the next: its (terms, keys, width), and how far their variable runs.

        On an arc they are the factors of an angle's cosine and sine, and otherwise of rising powers of the fraction.
        """
        if self._interpolation == "step":
            return before[None], 0.0
        if self._interpolation == "cubic":
            leaving, arriving = before[:, 2] * spans[:, None], after[:, 0] * spans[:, None]
            change = after[:, 1] - before[:, 1]
            curvature = [3 * change - 2 * leaving - arriving, leaving + arriving - 2 * change]
            return np.array([before[:, 1], leaving, *curvature]), 1.0
        if not self._on_arcs:
            return np.array([before, after - before]), 1.0
        cosines = np.einsum("ki,ki->k", before, after)[:, None]
        angles = np.maximum(np.arccos(np.minimum(np.abs(cosines), 1.0)), 1e-6)  # as in `quaternions.slerp`
        across = (after * np.copysign(1.0, cosines) - before * np.cos(angles)) / np.sin(angles)
        return np.array([before, across]), angles[:, 0]

    def _summed(self, terms: Floats, along: Floats) -> Floats:
        """The value of some segments' terms, which are overwritten."""
        values: Floats = terms[-1]
        if self._on_arcs:
            start = terms[0]
            start *= np.cos(along)
            values *= np.sin(along)
            values += start
            return values
        for power in reversed(range(len(terms) - 1)):
            values *= along
            values += terms[power]
        return values

    @cached_property
    def _column_terms(self) -> Floats:
        """(terms, width, keys), in float32."""
        return np.ascontiguousarray(self._terms.transpose(0, 2, 1), np.float32)


class LongCurves:
    """As `Curves`, for tracks so long that tables would not fit: only the keys that are asked for are copied."""

    def __init__(self, tracks: Sequence[Track], *, rotations: bool) -> None:
        self._tracks, self._interpolation, self._rotations = tracks, tracks[0].interpolation, rotations
        self._timelines = timelines(tracks)
        rows = {id(times): row for row, times in enumerate(self._timelines)}
        self._rows = [rows[id(track.times)] for track in tracks]

    def sample(self, times: Floats) -> Floats:
        """(..., tracks, width) for times of any shape."""
        flat = times.ravel()
        keys, nexts, spans, passed = zip(*(_keys_around(timeline, flat) for timeline in self._timelines), strict=True)
        values = self._gathered(keys)
        if self._interpolation == "cubic" or (self._interpolation == "linear" and np.any(passed)):
            span, since = (np.array(columns)[self._rows, :, None] for columns in (spans, passed))
            fraction = np.divide(since, span, out=np.zeros_like(span), where=span > 1e-30)
            if self._interpolation == "cubic":
                values = _cubic(values, self._gathered(nexts), fraction, span, self._rotations)
            else:
                values = _linear(values, self._gathered(nexts), fraction, self._rotations)
        return values.swapaxes(0, 1).reshape(*times.shape, len(self._tracks), values.shape[-1])

    def sample_columns(self, times: Floats) -> Floats:
        """`sample` for (n,) times, as (width, tracks, n) float32."""
        return self.sample(times).T.astype(np.float32)

    def _gathered(self, keys: Sequence[Ints]) -> Floats:
        """(tracks, times, ...) in 64 bits, from the keys of each timeline."""
        picked = [track.values[keys[row]] for track, row in zip(self._tracks, self._rows, strict=True)]
        values = np.array(picked, np.float64)
        return quaternions.normalize(values) if self._rotations and self._interpolation != "cubic" else values


def _keys_around(timeline: Floats, times: Floats) -> tuple[Ints, Ints, Floats, Floats]:
    """For each time: the key at or before it, else the first; the next; the seconds between them, and since the key."""
    keys = np.maximum(timeline.searchsorted(times * _KEY_ROUNDING, "right") - 1, 0)
    nexts = np.minimum(keys + 1, len(timeline) - 1)
    return keys, nexts, timeline[nexts] - timeline[keys], np.maximum(times - timeline[keys], 0)


def cut_track(track: Track, start: float, end: float, fps: float) -> Track:
    """The same curve between two times, counted from `start`. It gains a key where a cut falls between two."""

    def snapped(times: Floats) -> Floats:
        """Onto the frames they were meant for: at earlier times, sampling would forgive less rounding."""
        for meant in (np.rint(times * fps) / fps, start, end):
            times = np.where(np.abs(times - meant) <= meant * (_KEY_ROUNDING - 1), meant, times)
        return times

    times = snapped(track.times)
    first = max(int(times.searchsorted(start, "right")) - 1, 0)
    last = min(max(int(times.searchsorted(end, "left")), int(times.searchsorted(end, "right")) - 1), len(times) - 1)
    kept = slice(first, last + 1)
    cut_times, values = times[kept].clip(start, end), np.array(track.values[kept], np.float64)
    degrees = None if track.authored_degrees is None else np.array(track.authored_degrees[kept])
    for row, key, cut in ((0, first, start), (-1, last - 1, end)):
        if first < last and times[key] < cut < times[key + 1]:
            span = float(times[key + 1] - times[key])
            share = (cut - float(times[key])) / span
            values[row] = _key_between(track, key, share, span)
            if degrees is not None and track.authored_degrees is not None:
                degrees[row] = np.array([1 - share, share]) @ track.authored_degrees[key : key + 2]
    authored = None if track.authored_times is None else snapped(track.authored_times)
    if authored is not None:
        authored = authored[(start <= authored) & (authored <= end)] - start
    return replace(track, times=cut_times - start, values=values, authored_times=authored, authored_degrees=degrees)


def _key_between(track: Track, key: int, s: float, span: float) -> Floats:
    """A key that changes nothing, at a share `s` of the way to the next."""
    before: Floats = track.values[key].astype(np.float64)
    after: Floats = track.values[key + 1].astype(np.float64)
    if track.interpolation == "step":
        return before
    if track.interpolation == "linear":
        return _linear(before, after, np.array([s]), track.turns_node)
    slope = (after[1] - before[1]) * 6 * s * (1 - s) / span
    slope += before[2] * (1 - s) * (1 - 3 * s) + after[0] * s * (3 * s - 2)
    return np.stack([slope, _hermite(before, after, np.array(s), np.array(span)), slope])


def _linear(before: Floats, after: Floats, fraction: Floats, rotations: bool) -> Floats:
    return quaternions.slerp(before, after, fraction) if rotations else before + (after - before) * fraction


def _cubic(before: Floats, after: Floats, fraction: Floats, span: Floats, rotations: bool) -> Floats:
    values = _hermite(before, after, fraction, span)
    return quaternions.normalize(values) if rotations else values


def _hermite(before: Floats, after: Floats, s: Floats, span: Floats) -> Floats:
    """Keys are (..., 3, width): in-tangent, value, out-tangent."""
    start, end = before[..., 1, :], after[..., 1, :]
    tangents = (s - 1) * before[..., 2, :] + s * after[..., 0, :]
    return start + (end - start) * (s * s * (3 - 2 * s)) + tangents * (span * s * (s - 1))
