"""Node constraints: roll, aim and rotation, by the formulas of VRMC_node_constraint."""

from collections.abc import Sequence

import numpy as np

from viewer.animation.evaluation import PoseSource
from viewer.animation.pose import Pose
from viewer.maths import Floats, quaternions
from viewer.maths.quaternions import between, conjugate, multiply, rotate
from viewer.model import RenderModel
from viewer.model.dynamics import Constraint
from viewer.model.validation.dynamics import constraint_batches


class Constrain:
    """Applies a model's constraints in dependency order, but for those of the `held` nodes."""

    def __init__(self, model: RenderModel, held: frozenset[int]) -> None:
        free = [each for each in model.dynamics.constraints if each.node not in held]
        self._batches = [
            _Batch(model, alike)
            for batch in constraint_batches(free, model.hierarchy)
            for kind in ("rotation", "roll", "aim")
            if (alike := [each for each in batch if each.kind == kind])
        ]

    def __call__(self, source: PoseSource, times: Floats) -> Pose:
        pose = source.pose(times)
        for batch in self._batches:
            pose = batch.applied(pose)
        return pose


class _Batch:
    """Constraints of one kind, none of which depends on another."""

    def __init__(self, model: RenderModel, constraints: Sequence[Constraint]) -> None:
        self._target = {"rotation": self._copied, "roll": self._rolled, "aim": self._aimed}[constraints[0].kind]
        self._nodes = np.array([each.node for each in constraints])
        self._sources = np.array([each.source for each in constraints])
        self._axes = np.array([each.axis for each in constraints])
        self._weights = np.array([[each.weight] for each in constraints])
        self._parents = model.hierarchy.parents[self._nodes]
        self._rest, self._source_rest = model.rest.rotations[self._nodes], model.rest.rotations[self._sources]

    def applied(self, pose: Pose) -> Pose:
        return pose.with_rotations(self._nodes, quaternions.slerp(self._rest, self._target(pose), self._weights))

    def _copied(self, pose: Pose) -> Floats:
        return multiply(self._rest, multiply(conjugate(self._source_rest), pose.rotations[..., self._sources, :]))

    def _rolled(self, pose: Pose) -> Floats:
        in_parent = multiply(pose.rotations[..., self._sources, :], conjugate(self._source_rest))
        turn = multiply(conjugate(self._rest), multiply(in_parent, self._rest))
        swing = between(self._axes, rotate(turn, self._axes))
        return multiply(self._rest, multiply(conjugate(swing), turn))

    def _aimed(self, pose: Pose) -> Floats:
        world = pose.world
        axes = np.where(self._parents[:, None, None] < 0, np.eye(3), world[..., self._parents, :3, :3])
        towards = world[..., self._sources, 3, :3] - world[..., self._nodes, 3, :3]
        in_parent = np.vecdot(axes, towards[..., None, :]) / np.maximum(np.linalg.norm(axes, axis=-1), 1e-30)
        return multiply(between(rotate(self._rest, self._axes), in_parent), self._rest)
