"""Turning a clip and a time into a pose."""

from functools import cached_property

import numpy as np

from viewer.animation.curves import Curves, LongCurves
from viewer.animation.pose import Pose, PoseLayout
from viewer.maths import Floats, Ints, quaternions
from viewer.model import Clip, Target, Track
from viewer.model.clips import LONG_TRACK


class ClipSampler:
    """A clip's tracks in a few batches. What never changes is written into the starting row once."""

    def __init__(self, clip: Clip, layout: PoseLayout) -> None:
        self._layout = layout
        self._duration = clip.duration

        # Properties of things other than nodes get columns after the layout's own.
        self._properties: dict[Target, slice] = {}
        size = len(layout.rest)
        for track in clip.tracks:
            if track.owner != "node":
                self._properties[track.target] = slice(size, size := size + track.values.shape[-1])
        self._start = np.concatenate([layout.rest, np.zeros(size - len(layout.rest))])

        batches: dict[tuple[bool, bool, str, int], list[Track]] = {}
        for track in clip.tracks:
            turns, width = track.turns_node, track.values.shape[-1]
            if track.constant:
                value, column = track.key_values[0].astype(np.float64), self._column(track)
                self._start[column : column + width] = quaternions.normalize(value) if turns else value
            else:
                long = len(track.times) > LONG_TRACK
                batches.setdefault((long, turns, track.interpolation, width), []).append(track)
        self._batches: list[tuple[Curves | LongCurves, Ints]] = [
            (
                (LongCurves if long else Curves)(tracks, rotations=turns),
                np.add.outer([self._column(t) for t in tracks], np.arange(width)),
            )
            for (long, turns, _, width), tracks in batches.items()
        ]

    @cached_property
    def changed_columns(self) -> Ints:
        """Those of the layout in which the clip ever differs from the rest pose."""
        changed = ~np.isclose(self._start[: len(self._layout.rest)], self._layout.rest, rtol=0, atol=1e-6)
        for _, columns in self._batches:
            changed[columns[columns < len(changed)]] = True
        turns = self._layout.per_node(changed, "rotation")
        turns[...] = turns.any(axis=-1, keepdims=True)  # a quaternion goes whole
        return np.flatnonzero(changed)

    def _column(self, track: Track) -> int:
        if track.owner != "node":
            return int(self._properties[track.target].start)
        return self._layout.column(track.item, track.name) + (track.first_channel if track.name == "weights" else 0)

    def pose(self, times: Floats) -> Pose:
        """Times of any shape, in seconds, clamped to the clip."""
        times = np.minimum(np.maximum(times, 0.0), self._duration)
        values = np.empty((*times.shape, len(self._start)))
        values[...] = self._start
        for curves, columns in self._batches:
            values[(..., columns) if times.ndim else columns] = curves.sample(times)  # an ellipsis is a slower index
        return Pose(self._layout, values, {target: values[..., at] for target, at in self._properties.items()})

    def fill_columns(self, times: Floats, out: Floats) -> None:
        """Write the nodes' values at each of (n,) times into a column of `out`, which is (values, n) float32."""
        times = np.clip(times, 0.0, self._duration)
        out[...] = self._start[: len(out), None].astype(np.float32)
        for curves, columns in self._batches:
            of_nodes = columns[:, 0] < len(out)
            if of_nodes.all():
                out[columns.T] = curves.sample_columns(times)
            elif of_nodes.any():
                out[columns[of_nodes].T] = curves.sample_columns(times)[:, of_nodes]
