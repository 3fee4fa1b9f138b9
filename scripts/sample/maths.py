"""Quaternions (x, y, z, w) and easing curves."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
TAU = 2 * np.pi


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


def ramp(value: ArrayLike, start: float, end: float) -> Array:
    """Ease from 0 at `start` to 1 at `end`, which may be the smaller of the two."""
    t = np.clip((np.asarray(value) - start) / (end - start), 0, 1)
    return np.asarray(t * t * (3 - 2 * t))


def spline(controls: ArrayLike, at: Array) -> Array:
    """Evaluate a Catmull-Rom curve through the rows of `controls`; `at` runs from 0 to 1."""
    rows = np.asarray(controls, float)
    slopes = np.gradient(rows, axis=0)
    position = at * (len(rows) - 1)
    i = np.minimum(position.astype(int), len(rows) - 2)
    t = (position - i)[:, None]
    eased = rows[i] + (rows[i + 1] - rows[i]) * ramp(t, 0, 1)
    return np.asarray(eased + t * (1 - t) * ((1 - t) * slopes[i] - t * slopes[i + 1]))


def multiply(a: Array, b: Array) -> Array:
    """The rotation `b` followed by `a`."""
    return np.append(a[3] * b[:3] + b[3] * a[:3] + np.cross(a[:3], b[:3]), a[3] * b[3] - a[:3] @ b[:3])


def inverse(rotation: Array) -> Array:
    return rotation * np.array([-1.0, -1, -1, 1])


def euler(x: float = 0, y: float = 0, z: float = 0) -> Array:
    """Turn about X, then Y, then Z, in degrees."""
    halves = np.radians([x, y, z]) / 2
    about_x, about_y, about_z = np.column_stack([np.diag(np.sin(halves)), np.cos(halves)])
    return multiply(about_z, multiply(about_y, about_x))


def rotate(rotation: Array, points: ArrayLike) -> Array:
    vectors = np.asarray(points, float)
    twice = 2 * np.cross(rotation[:3], vectors)
    return np.asarray(vectors + rotation[3] * twice + np.cross(rotation[:3], twice))


def between(start: Array, end: Array) -> Array:
    """The shortest turn from one direction to another."""
    a, b = unit(start), unit(end)
    return unit(np.append(np.cross(a, b), 1 + a @ b))
