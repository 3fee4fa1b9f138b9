"""Turning whatever was given into arrays of a known shape."""

from typing import Any

import numpy as np

from viewer.maths import Bools, Floats, Ints
from viewer.model.geometry import ArrayLike

# Anything larger is damage, and its square would overflow the shader's 32-bit floats.
LARGEST = 1e18


class MalformedError(Exception):
    """A piece cannot be used. Whoever catches it leaves that piece out, or refuses the model."""


def floats(values: ArrayLike, shape: tuple[int | None, ...], what: str, dtype: Any = np.float32) -> Floats:
    """A private copy. None in `shape` stands for any length."""
    try:
        array = np.array(values, dtype)
    except (TypeError, ValueError, OverflowError):
        raise MalformedError(f"{what} must be an array of numbers") from None
    _check_shape(array, shape, what)
    return array


def unchangeable(values: ArrayLike) -> bool:
    """Whether they are floats that nobody can write to, such as a view of a file's bytes, so that no copy is needed."""
    if not isinstance(values, np.ndarray) or values.dtype not in (np.float32, np.float64):
        return False
    holder: Any = values
    while isinstance(holder, np.ndarray) and not holder.flags.writeable:
        holder = holder.base
    return holder is None or isinstance(holder.obj if isinstance(holder, memoryview) else holder, bytes)


def integers(values: ArrayLike, shape: tuple[int | None, ...] | None, what: str) -> Ints:
    """A private copy, flattened if `shape` is None."""
    try:
        array = np.asarray(values)
    except (TypeError, ValueError):
        raise MalformedError(f"{what} must be an array of whole numbers") from None
    if array.size and array.dtype.kind not in "iu" and (array.dtype.kind != "f" or (array % 1 != 0).any()):
        raise MalformedError(f"{what} must be whole numbers")
    if shape is None:
        return array.astype(np.int64).ravel()
    _check_shape(array, shape, what)
    return array.astype(np.int64)


def _check_shape(array: "Floats | Ints", shape: tuple[int | None, ...], what: str) -> None:
    if array.ndim != len(shape) or any(want not in (None, got) for got, want in zip(array.shape, shape, strict=True)):
        wanted = ", ".join("n" if length is None else str(length) for length in shape)
        raise MalformedError(f"expected {what} of shape ({wanted}), found {array.shape}")


def sound(array: Floats) -> bool:
    """Whether every number is finite and of a believable size."""
    return bool(np.abs(array).max(initial=0) < LARGEST)


def unsound_rows(array: Floats) -> Bools:
    return np.asarray(~(np.abs(array) < LARGEST).all(axis=tuple(range(1, array.ndim))))


def is_index(value: Any, count: int) -> bool:
    return isinstance(value, int | np.integer) and bool(0 <= value < count)
