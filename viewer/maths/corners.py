"""Attributes given per face corner: making their normals, and welding them into vertices."""

from collections.abc import Iterator, Sequence

import numpy as np

from viewer.maths import Floats, Ints
from viewer.maths.surfaces import face_normals, unit


def weld(*streams: "Floats | Ints") -> tuple[Ints, Ints]:
    """A corner to stand for each set that agrees in every stream, and the set that each corner is in.

    Each stream is (corners,) or (corners, k). The sets are sorted by the first stream.
    """
    if by_index := _weld_by_index(streams[0], streams[1:]):
        return by_index
    keys = [key for stream in reversed(streams) for key in np.atleast_2d(stream.T)]
    order = np.lexsort(keys)
    fresh = np.arange(len(order)) == 0
    for key in keys:
        ordered = key[order]
        fresh[1:] |= ordered[1:] != ordered[:-1]
    inverse = np.empty_like(order)
    inverse[order] = fresh.cumsum() - 1
    return order[fresh], inverse


def _weld_by_index(index: "Floats | Ints", others: "Sequence[Floats | Ints]") -> tuple[Ints, Ints] | None:
    """`weld` without a sort, if `index` is whole numbers close together that settle the other streams."""
    if index.ndim != 1 or index.dtype.kind not in "iu" or not len(index):
        return None
    low, high = int(index.min()), int(index.max())
    if high - low > 4 * len(index):
        return None
    slots = np.subtract(index, low, dtype=np.intp)
    earliest = np.full(high - low + 1, len(index))
    np.minimum.at(earliest, slots, np.arange(len(index)))
    used = earliest < len(index)
    first, inverse = earliest[used], slots if used.all() else (used.cumsum() - 1)[slots]
    settled = all(np.array_equal(stream[first].take(inverse, axis=0), stream) for stream in others)
    return (first, inverse) if settled else None


def normals_by_groups(positions: Floats, triangles: Ints, masks: Ints) -> Floats:
    """For each corner, the unit sum of the triangles at its position that share a bit of its smoothing mask."""
    own = np.nan_to_num(face_normals(positions, triangles), posinf=0, neginf=0).repeat(3, axis=0)
    corners, corner_masks = triangles.ravel(), masks.repeat(3)
    first, group = weld(corners, corner_masks)
    mask = corner_masks[first]
    sums = np.stack([np.bincount(group, axis) for axis in own.T], axis=1)
    totals = sums * (mask != 0)[:, None]
    for left, right in _pairs(corners[first]):
        sharing = mask[left] & mask[right] != 0
        totals[left[sharing]] += sums[right[sharing]]
        totals[right[sharing]] += sums[left[sharing]]
    return unit(np.where(totals[group].any(axis=1, keepdims=True), totals[group], own))


def normals_by_angle(corners: Ints, normals: Floats, angles: Floats) -> Floats:
    """For each corner, the unit mean of the faces at its position that lie within its angle, in radians.

    `corners` names each corner's position, and `normals` is that of its face. An angle of 0 leaves a corner flat.
    """
    own = unit(np.nan_to_num(normals, posinf=0, neginf=0), (0.0, 0.0, 0.0))
    first, group = weld(corners, own, angles)
    facing = own[first]
    least = np.where(angles[first] > 0, np.cos(np.minimum(angles[first], np.pi)), 2)
    totals = facing.copy()
    for left, right in _pairs(corners[first]):
        cosines = np.vecdot(facing[left], facing[right])
        for this, other in ((left, right), (right, left)):
            near = cosines >= least[this]
            totals[this[near]] += facing[other[near]]
    return unit(totals, unit(facing))[group]


def _pairs(keys: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Every two rows of the sorted `keys` that are equal. Each round gives those one step further apart."""
    left, step = np.arange(len(keys)), 1
    while len(left := left[left + step < len(keys)]):
        left = left[keys[left] == keys[left + step]]
        yield left, left + step
        step += 1
