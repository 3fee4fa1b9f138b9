"""Dual-quaternion skinning with scale (Kavan et al. 2008), as `shaders/dual_quaternions.glsl` does it.

Each joint is split into a stretch, which applies first and is blended linearly, and a rigid motion.
"""

from typing import NamedTuple

import numpy as np

from viewer.maths import Bools, Floats, Ints, quaternions

_FLAT = 1e-6  # the determinant of a matrix of unit norm, below which it has no rotation


class PolarParts(NamedTuple):
    stretches: Floats  # (n, 3, 3); a mirror is a negative stretch
    rotations: Floats  # (n, 4)
    flat: Bools  # scaled to nothing along some axis


def polar_parts(matrices: Floats) -> PolarParts:
    """The polar decomposition of (n, 4, 3 or 4) matrices."""
    linear = np.nan_to_num(matrices[:, :3, :3], posinf=0, neginf=0).astype(np.float64)
    before, scales, after = np.linalg.svd(linear)
    turns = before @ after
    turns *= np.sign(np.linalg.det(turns))[:, None, None]
    flat = scales.prod(axis=1) <= _FLAT * np.linalg.norm(scales, axis=1) ** 3
    return PolarParts(linear @ turns.swapaxes(1, 2), quaternions.from_matrices(turns), flat)


def blend(matrices: Floats, joints: Ints, weights: Floats) -> Floats:
    """A (4, 3) matrix for each row of `joints` and `weights`, whose lanes are strongest first.

    It scales with the sum of the weights, as a linear blend does. A flat joint's share is blended linearly.
    """
    stretches, rotations, flat = polar_parts(matrices)
    duals = quaternions.multiply(np.pad(matrices[:, 3, :3], ((0, 0), (0, 1))), rotations) / 2
    turning = weights * ~flat[joints]
    # q and -q are one rotation. Those on the side of the strongest joint's take the shorter arc.
    pivots = rotations[joints[np.arange(len(joints)), turning.argmax(axis=1)]]
    signed = np.where(np.vecdot(rotations[joints], pivots[:, None]) < 0, -turning, turning)
    real, dual = weighted_sum(rotations, joints, signed), weighted_sum(duals, joints, signed)
    length = np.linalg.norm(real, axis=1, keepdims=True).clip(min=1e-30)
    real, dual = real / length, dual / length

    blended = weighted_sum(matrices[:, :, :3], joints, weights - turning)
    blended[:, :3] += weighted_sum(stretches, joints, turning) @ quaternions.to_matrices(real)
    blended[:, 3] += 2 * quaternions.multiply(dual, quaternions.conjugate(real))[:, :3] * turning.sum(axis=1)[:, None]
    return blended


def weighted_sum(values: Floats, joints: Ints, weights: Floats) -> Floats:
    """The linear blend of each joint's value. A lane at a time, to spare memory."""
    rows = values.reshape(len(values), -1)
    total = np.zeros((len(joints), rows.shape[1]))
    for lane in np.flatnonzero(weights.any(axis=0)):
        taken = rows.take(joints[:, lane], axis=0, mode="clip")
        taken *= weights[:, lane, None]
        total += taken
    return total.reshape(len(joints), *values.shape[1:])
