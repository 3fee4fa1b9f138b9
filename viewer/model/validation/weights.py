"""Checking skin weights."""

import numpy as np

from viewer.maths import Floats, Ints
from viewer.maths.arrays import frozen
from viewer.model.geometry import Geometry
from viewer.model.meshes import MAX_INFLUENCES, GivenWeights
from viewer.model.report import Report
from viewer.model.validation.arrays import LARGEST, floats, integers

# Wider than the rounding of four 8-bit weights.
SUM_TOLERANCE = 0.01


def check_weights(
    geometry: Geometry, count: int, joint_count: int, where: str, report: Report
) -> tuple[Ints, Floats, GivenWeights]:
    """Joints and weights in lanes of four, strongest first. An unused lane repeats the first lane's joint."""
    weights = floats(geometry.weights, (count, None), "weights")
    joints = integers(geometry.joints, weights.shape, "joints")
    if padding := -weights.shape[1] % 4 if weights.size else 4:
        joints, weights = np.pad(joints, ((0, 0), (0, padding))), np.pad(weights, ((0, 0), (0, padding)))

    known = (joints >= 0) & (joints < joint_count)
    broken = ~(np.abs(weights) < LARGEST) | ((weights > 0) & ~known)
    if broken.any():
        message = f"{broken.sum()} weights are not finite or name no joint of the skin, and are ignored"
        report.add("weights-invalid", where, message)
    weights[broken | (weights < 0)] = 0
    joints[~known] = 0
    sums = np.einsum("ij->i", weights)
    given = GivenWeights(frozen(sums), frozen(np.einsum("ij->i", (weights > 0).astype(np.uint16))))

    if (weights[:, 1:] > weights[:, :-1]).any():
        order = np.argsort(-weights, axis=1, kind="stable")
        joints, weights = np.take_along_axis(joints, order, axis=1), np.take_along_axis(weights, order, axis=1)
    width = 4 * max(1, int(weights[:, ::4].any(axis=0).sum()))
    if width > MAX_INFLUENCES:
        crowded = np.count_nonzero(weights[:, MAX_INFLUENCES])
        message = f"{crowded} vertices have over {MAX_INFLUENCES} influences; the strongest stay"
        report.add("influences-dropped", where, message)
        width = MAX_INFLUENCES
    joints, weights = joints[:, :width], np.ascontiguousarray(weights[:, :width])

    if geometry.normalize_weights:
        _normalize(weights, sums, where, report)
    return np.where(weights > 0, joints, joints[:, :1]).astype(np.int32), weights, given


def _normalize(weights: Floats, given_sums: Floats, where: str, report: Report) -> None:
    unweighted = given_sums == 0
    if unweighted.any():
        message = f"{unweighted.sum()} vertices have no weight; each follows the first joint it names"
        report.add("vertex-unweighted", where, message)
        weights[unweighted, 0] = 1
    error = np.where(unweighted, 0, np.abs(given_sums - 1))
    if off := np.count_nonzero(error > SUM_TOLERANCE):
        message = f"the weights of {off} vertices do not sum to 1 (worst: {given_sums[error.argmax()]:.4g}); rescaled"
        report.add("weights-not-normalized", where, message)
    weights /= np.einsum("ij->i", weights)[:, None]
