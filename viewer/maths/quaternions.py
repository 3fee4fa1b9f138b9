"""Quaternions as (..., 4) arrays, xyzw."""

import numpy as np
from numpy.typing import ArrayLike

from viewer.maths import Floats

IDENTITY = (0.0, 0.0, 0.0, 1.0)


def _rotation_terms() -> Floats:
    """The (16, 9) map from the products q[i] * q[j] of a unit quaternion to its row-vector matrix."""
    terms = np.zeros((4, 4, 3, 3))
    for a in range(3):
        b, c = (a + 1) % 3, (a + 2) % 3
        terms[3, 3, a, a] = terms[a, a, a, a] = 1
        terms[b, b, a, a] = terms[c, c, a, a] = -1
        terms[a, b, a, b] = terms[a, b, b, a] = terms[c, 3, a, b] = 2
        terms[c, 3, b, a] = -2
    return terms.reshape(16, 9)


_ROTATION_TERMS = _rotation_terms()


def normalize(q: Floats) -> Floats:
    """Unit length; a zero quaternion becomes no rotation."""
    length = np.sqrt(np.vecdot(q, q))[..., None]
    unit: Floats = q / length if length.all() else np.where(length > 0, q / np.maximum(length, 1e-30), IDENTITY)
    return unit


def multiply(a: Floats, b: Floats) -> Floats:
    """The Hamilton product: the rotation `b`, then `a`."""
    a_vector, a_scalar, b_vector, b_scalar = a[..., :3], a[..., 3:], b[..., :3], b[..., 3:]
    vector = a_scalar * b_vector + b_scalar * a_vector + np.cross(a_vector, b_vector)
    return np.concatenate([vector, a_scalar * b_scalar - np.vecdot(a_vector, b_vector)[..., None]], axis=-1)


def conjugate(q: ArrayLike) -> Floats:
    """The rotation that undoes a unit quaternion."""
    return np.asarray(q, np.float64) * (-1, -1, -1, 1)


def slerp(a: Floats, b: Floats, fraction: Floats) -> Floats:
    """Between unit quaternions at constant speed, along the shorter arc. `fraction` is (..., 1)."""
    cosine = np.vecdot(a, b)[..., None]
    # A floor on the angle makes nearly equal rotations a linear blend without a branch.
    angle = np.maximum(np.arccos(np.minimum(np.abs(cosine), 1.0)), 1e-6)
    turned = angle * fraction
    blend: Floats = (a * np.sin(angle - turned) + b * (np.copysign(1.0, cosine) * np.sin(turned))) / np.sin(angle)
    return blend


def from_axis_angle(axis: Floats, radians: "Floats | float") -> Floats:
    """A zero axis is no rotation."""
    length = np.linalg.norm(axis, axis=-1, keepdims=True)
    half = np.where(length > 0, np.asarray(radians)[..., None] / 2, 0.0)
    return np.concatenate([axis / np.maximum(length, 1e-30) * np.sin(half), np.cos(half)], axis=-1)


def to_matrices(q: Floats) -> Floats:
    """(..., 3, 3) rotations from unit quaternions."""
    products = (q[..., :, None] * q[..., None, :]).reshape(-1, 16)
    matrices: Floats = products.dot(_ROTATION_TERMS).reshape(*q.shape[:-1], 3, 3)
    return matrices


def from_matrices(m: Floats) -> Floats:
    """Unit quaternions with w >= 0 from (..., 3, 3) rotations."""
    # Row i of `outer` is 4 * q[i] * q; the row with the largest diagonal is the best conditioned.
    outer = np.empty((*m.shape[:-2], 4, 4))
    trace = np.trace(m, axis1=-2, axis2=-1)
    outer[..., :3, :3] = m + np.swapaxes(m, -1, -2) + (1 - trace)[..., None, None] * np.eye(3)
    outer[..., 3, :3] = outer[..., :3, 3] = m[..., [1, 2, 0], [2, 0, 1]] - m[..., [2, 0, 1], [1, 2, 0]]
    outer[..., 3, 3] = 1 + trace
    best = np.diagonal(outer, axis1=-2, axis2=-1).argmax(axis=-1)
    q = normalize(np.take_along_axis(outer, best[..., None, None], axis=-2)[..., 0, :])
    return np.where(q[..., 3:] < 0, -q, q)


def to_euler(q: Floats) -> Floats:
    """Radians about fixed X, then Y, then Z. In gimbal lock Z is 0."""
    m = to_matrices(q)
    cosine = np.hypot(m[..., 0, 0], m[..., 0, 1])
    angles: Floats = np.empty_like(m[..., 0])
    np.arctan2(m[..., 1, 2], m[..., 2, 2], out=angles[..., 0])
    np.arctan2(-m[..., 0, 2], cosine, out=angles[..., 1])
    np.arctan2(m[..., 0, 1], m[..., 0, 0], out=angles[..., 2])
    if (locked := cosine < 1e-6).any():
        angles[locked, 0], angles[locked, 2] = np.arctan2(-m[locked, 2, 1], m[locked, 1, 1]), 0.0
    return angles


def rotate(q: Floats, vectors: Floats) -> Floats:
    """(..., 3) vectors turned by unit quaternions."""
    across = 2 * np.cross(q[..., :3], vectors)
    turned: Floats = vectors + q[..., 3:] * across + np.cross(q[..., :3], across)
    return turned


def between(start: Floats, end: Floats) -> Floats:
    """The shortest arc from one direction to another. A zero vector gives no rotation."""
    start, end = np.broadcast_arrays(start, end)
    size = np.sqrt(np.vecdot(start, start) * np.vecdot(end, end))[..., None]
    axis, scalar = np.cross(start, end), size + np.vecdot(start, end)[..., None]
    if (opposite := scalar < 1e-12 * size).any():
        axis = np.where(opposite, np.cross(start, np.eye(3)[np.abs(start).argmin(axis=-1)]), axis)
    return normalize(np.concatenate([axis, np.where(opposite, 0.0, scalar)], axis=-1))


def twist_angle(q: Floats, axis: Floats) -> Floats:
    """Swing-twist decomposition: the radians, within half a turn, by which `q` turns about a unit axis."""
    radians: Floats = 2 * np.arctan2(np.vecdot(q[..., :3], axis) * np.copysign(1.0, q[..., 3]), np.abs(q[..., 3]))
    return radians
