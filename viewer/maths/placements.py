"""Checking a caller's arrays that have a row for each placement of a model, and making their matrices."""

import numpy as np
from numpy.typing import ArrayLike

from viewer.maths import Floats, quaternions, transforms


def checked_rows(name: str, given: ArrayLike, count: int, row: tuple[int, ...]) -> Floats:
    """A float64 copy. Raises `ValueError` unless it is `count` rows of finite numbers, each of the shape `row`."""
    if np.shape(given) != (count, *row):
        raise ValueError(f"{name} must have shape {(count, *row)}, a row for each placement, not {np.shape(given)}")
    values = np.array(given, np.float64)
    if not np.isfinite(values).all():
        raise ValueError(f"{name} must be finite")
    return values


def placement_matrices(
    count: int, offsets: ArrayLike | None, rotations: ArrayLike | None, scales: ArrayLike | None
) -> Floats:
    """(n, 4, 4) from `offsets` (n, 3), `rotations` (n, 4) xyzw and `scales` (n,) or (n, 3). Raises `ValueError`."""
    moves = np.zeros((count, 3)) if offsets is None else checked_rows("offsets", offsets, count, (3,))
    turns: Floats = np.tile(quaternions.IDENTITY, (count, 1))
    if rotations is not None:
        turns = checked_rows("rotations", rotations, count, (4,))
    if not turns.any(axis=1).all():
        raise ValueError("a rotation cannot be all zeros")
    sizes: Floats = np.ones((count, 3))
    if scales is not None and np.ndim(scales) > 1:
        sizes *= checked_rows("scales", scales, count, (3,))
    elif scales is not None:
        sizes *= checked_rows("scales", scales, count, ())[:, None]
    return transforms.compose(moves, quaternions.normalize(turns), sizes)
