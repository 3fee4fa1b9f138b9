"""Analytic two-bone inverse kinematics, batched over poses."""

import numpy as np

from viewer.maths import Floats, quaternions
from viewer.maths.surfaces import unit

_POLE_PULL = 0.02  # of the limb's length: a limb that is bent by much more than this keeps its own plane


def two_bone_ik(root: Floats, middle: Floats, end: Floats, goal: Floats, pole: Floats) -> tuple[Floats, Floats]:
    """The further rotations of the upper and the lower bone that bring `end` to `goal`, or as near as it reaches.

    All are (..., 3) in one space, and so are the rotations. `pole` is the unit direction in which a straight limb
    bends: forward, for a knee.
    """
    upper, lower, reach = middle - root, end - middle, goal - root
    a, b, distance = (np.linalg.norm(vector, axis=-1, keepdims=True) for vector in (upper, lower, reach))
    distance = np.maximum(np.clip(distance, np.abs(a - b), a + b), 1e-30)
    axis = unit(end - root)

    def across(vector: Floats) -> Floats:
        return np.asarray(vector - axis * np.vecdot(vector, axis)[..., None])

    along = (a * a - b * b + distance * distance) / (2 * distance)
    height = np.sqrt(np.maximum(a * a - along * along, 0))
    # The pole only has a say in the bend that is added, so a goal that is already met changes nothing.
    added = np.maximum(height - np.linalg.norm(across(upper), axis=-1, keepdims=True), 0)
    bend = unit(across(upper) + across(pole) * np.minimum(added, _POLE_PULL * (a + b)))
    bent = axis * along + bend * height
    aim = quaternions.between(axis, reach)
    return (
        quaternions.multiply(aim, quaternions.between(upper, bent)),
        quaternions.multiply(aim, quaternions.between(lower, axis * distance - bent)),
    )
