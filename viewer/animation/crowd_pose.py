"""Many poses of one model at once.

Members lie along the last axis, in float32, so that every step is arithmetic on long contiguous rows. A matrix is
(4, 3): the constant last column is left out.
"""

import numpy as np

from viewer.animation.pose import Pose, PoseLayout
from viewer.maths import Floats
from viewer.model import IDENTITY_JOINT


class CrowdPose:
    """Buffers that are filled again for each frame: fresh ones would cost more in page faults than the sums do."""

    def __init__(self, layout: PoseLayout, count: int) -> None:
        self._layout = layout
        self._inverse_binds = layout.inverse_binds.astype(np.float32)
        self.values = np.empty((len(layout.rest), count), np.float32)  # a column is one `Pose.values`
        self.world = np.empty((layout.node_count, 4, 3, count), np.float32)
        self.palette = np.empty((len(layout.joints), 4, 3, count), np.float32)
        self.palette[layout.identity_joints] = self._inverse_binds[layout.identity_joints, :, :3, None]
        self._scratch = np.empty((4, 3, count), np.float32)

    def per_node(self, name: str) -> Floats:
        """A (nodes, width, members) view of one property."""
        return self._layout.per_node(self.values.T, name).transpose(1, 2, 0)

    def solve(self) -> None:
        """Bring `world` and `palette` up to date with `values`."""
        world, scratch = self.world, self._scratch
        scales, inheritance = self.per_node("scale"), self._layout.inheritance
        _compose(self.per_node("translation"), self.per_node("rotation"), world)
        if inheritance:
            scales = inheritance.pass_down(world.transpose(3, 0, 1, 2), scales.transpose(2, 0, 1)).transpose(1, 2, 0)
        else:
            world[:, :3] *= scales[:, :, None]
        for node, parent in enumerate(self._layout.hierarchy.parents.tolist()):
            if parent >= 0:
                np.einsum("ikm,kjm->ijm", world[node], world[parent, :3], out=scratch)
                scratch[3] += world[parent, 3]
                world[node] = scratch
        if inheritance:
            world[:, :3] *= scales[:, :, None]
        for row, node in enumerate(self._layout.joints.tolist()):
            if node != IDENTITY_JOINT:
                np.dot(self._inverse_binds[row], world[node].reshape(4, -1), out=self.palette[row].reshape(4, -1))

    def of(self, member: int) -> Pose:
        pose = Pose(self._layout, self.values[:, member].astype(np.float64))
        pose.world, pose.palette = _squared(self.world[..., member]), _squared(self.palette[..., member])
        return pose


def _compose(translations: Floats, rotations: Floats, out: Floats) -> None:
    """`transforms.compose` for (nodes, width, members) arrays, without scale."""
    w = rotations[:, 3]
    doubled = rotations[:, :3] * 2
    squares = doubled * rotations[:, :3]
    for a in range(3):
        b, c = (a + 1) % 3, (a + 2) % 3
        np.subtract(1 - squares[:, b], squares[:, c], out=out[:, a, a])
        even, odd = doubled[:, a] * rotations[:, b], doubled[:, c] * w
        np.add(even, odd, out=out[:, a, b])
        np.subtract(even, odd, out=out[:, b, a])
    out[:, 3] = translations


def _squared(matrices: Floats) -> Floats:
    square = np.zeros((len(matrices), 4, 4))
    square[..., :3], square[:, 3, 3] = matrices, 1
    return square
