"""Evaluating a node's stack of transform elements."""

from collections.abc import Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from viewer.formats.collada.document import floats
from viewer.maths import Floats, quaternions
from viewer.maths.surfaces import unit

_SIZES = {"matrix": 16, "translate": 3, "rotate": 4, "scale": 3, "lookat": 9, "skew": 7}


class Step(NamedTuple):
    kind: str
    sid: str
    values: Floats  # (n, size), where n is 1 or a count of times


def read_stack(node: Element) -> list[Step]:
    return [Step(e.tag, e.get("sid", ""), floats(e, _SIZES[e.tag])[None]) for e in node if e.tag in _SIZES]


def product(stack: Sequence[Step]) -> Floats:
    """(n, 4, 4), for row vectors. The last step acts first."""
    result: Floats = np.eye(4)[None]
    for step in stack:
        result = _matrices(step.kind, step.values) @ result
    return result


def _matrices(kind: str, values: Floats) -> Floats:
    if kind == "matrix":
        return values.reshape(-1, 4, 4).swapaxes(1, 2)
    matrices = np.tile(np.eye(4), (len(values), 1, 1))
    if kind == "translate":
        matrices[:, 3, :3] = values
    elif kind == "scale":
        matrices[:, :3, :3] *= values[:, None]
    elif kind == "rotate":
        turns = quaternions.from_axis_angle(values[:, :3], np.radians(values[:, 3]))
        matrices[:, :3, :3] = quaternions.to_matrices(turns)
    elif kind == "lookat":
        back = unit(values[:, :3] - values[:, 3:6])
        right = unit(np.cross(values[:, 6:], back))
        matrices[:, :, :3] = np.stack([right, np.cross(back, right), back, values[:, :3]], axis=1)
    else:
        matrices[:, :3, :3] += _skew(np.radians(values[:, 0]), unit(values[:, 1:4]), unit(values[:, 4:]))
    return matrices


def _skew(angles: Floats, turned: Floats, along: Floats) -> Floats:
    """RenderMan's: points slide parallel to `along`, so far that `turned` leans towards it by the angle."""
    lean = np.vecdot(turned, along).clip(-1, 1)
    across = unit(turned - lean[:, None] * along)
    amount = np.tan(np.arcsin(lean) + angles) - np.tan(np.arcsin(lean))
    shear: Floats = amount[:, None, None] * across[:, :, None] * along[:, None]
    return shear
