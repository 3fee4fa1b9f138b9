"""Small jobs on any array."""

from typing import Any, TypeVar

import numpy as np

from viewer.maths import Bools, Floats, Ints

Array = TypeVar("Array", bound="np.ndarray[Any, Any]")


def frozen(array: Array) -> Array:
    """The same array, now read-only."""
    array.setflags(write=False)
    return array


_CORNERS = np.array([[x, y, z] for x in (0, 1) for y in (0, 1) for z in (0, 1)], bool)


def box_corners(bounds: Floats) -> Floats:
    """The (8, 3) corners of a (2, 3) box."""
    corners: Floats = np.where(_CORNERS, bounds[1], bounds[0])
    return corners


def box_around(points: Floats) -> Floats:
    """(2, 3): the lowest and highest corners."""
    return np.array([points.min(axis=0), points.max(axis=0)])


def runs(flags: Bools) -> list[tuple[int, int]]:
    """The start and the stop, as of a slice, of each run of true flags."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def partition(labels: Ints) -> list[tuple[int, Ints]]:
    """Each label from the lowest up, and the rows that have it, in order."""
    order = labels.argsort(kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
    return [(int(labels[rows[0]]), rows) for rows in groups if len(rows)]


def concatenated_ranges(starts: "Ints | int", counts: Ints) -> Ints:
    """`arange(start, start + count)` for each pair, end to end."""
    rows: Ints = (starts - counts.cumsum() + counts).repeat(counts)
    rows += np.arange(len(rows))
    return rows


class RowsByLabel:
    """An inverted index: finds the rows that have some labels, at a cost that follows only what is found."""

    def __init__(self, labels: Ints) -> None:
        self._order = labels.argsort(kind="stable")
        self._sorted = labels[self._order]

    def __getitem__(self, labels: Ints) -> Ints:
        starts, ends = (self._sorted.searchsorted(labels, side) for side in ("left", "right"))
        rows: Ints = self._order[concatenated_ranges(starts, ends - starts)]
        return rows
