"""The angles of one rotation, in plain floats. For one at a time, numpy's overhead is a sixth of a frame's budget."""

import math
from collections.abc import Sequence

from viewer.model import Authoring

_HALF_TURN = 179.9995  # degrees; what rounds to a half turn is always +180, so that its sign does not flicker


def plain_degrees(quaternion: Sequence[float]) -> list[float]:
    """As `quaternions.to_euler` gives them."""
    return [180.0 if angle < -_HALF_TURN else angle for angle in _euler(*quaternion)]


def artist_degrees(quaternion: Sequence[float], authoring: Authoring) -> list[float]:
    """As `Authoring.artist_degrees` gives them, which explains the steps."""
    own = _product(_product(_inverse(authoring.pre_rotation), quaternion), _inverse(authoring.post_rotation))
    axes, sign = ["xyz".index(letter) for letter in authoring.order], 1 if authoring.order in "xyzxy" else -1
    rest = [authoring.degrees[axis] for axis in axes]
    x, y, z = (sign * own[axis] for axis in axes)
    first, middle, last = (sign * angle for angle in _euler(x, y, z, own[3]))
    if abs(middle) > 89.9999:
        first, last = first + math.copysign(1, sign * middle) * (rest[2] - last), rest[2]
    steps = (
        [(angle - start + _HALF_TURN) % 360 - _HALF_TURN for angle, start in zip(choice, rest, strict=True)]
        for choice in ((first, middle, last), (first + 180, 180 - middle, last + 180))
    )
    nearest = min(steps, key=lambda step: math.hypot(*step))
    return [authoring.degrees[axis] + nearest[axes.index(axis)] for axis in range(3)]


def _euler(x: float, y: float, z: float, w: float) -> list[float]:
    ahead, across = w * w + x * x - y * y - z * z, 2 * (x * y + z * w)
    cosine = math.hypot(ahead, across)
    middle = math.atan2(2 * (y * w - x * z), cosine)
    if cosine < 1e-6:
        first, last = math.atan2(2 * (x * w - y * z), w * w - x * x + y * y - z * z), 0.0
    else:
        first, last = math.atan2(2 * (x * w + y * z), w * w - x * x - y * y + z * z), math.atan2(across, ahead)
    return [math.degrees(first), math.degrees(middle), math.degrees(last)]


def _inverse(quaternion: Sequence[float]) -> Sequence[float]:
    x, y, z, w = quaternion
    return -x, -y, -z, w


def _product(a: Sequence[float], b: Sequence[float]) -> Sequence[float]:
    (ax, ay, az, aw), (bx, by, bz, bw) = a, b
    return (
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by + ay * bw + az * bx - ax * bz,
        aw * bz + az * bw + ax * by - ay * bx,
        aw * bw - ax * bx - ay * by - az * bz,
    )
