"""Bounds of dual-quaternion skins, which bulge past the places where their joints would each put a vertex."""

import numpy as np

from viewer.animation.pose import Pose
from viewer.maths import Floats
from viewer.maths.dual_quaternions import polar_parts
from viewer.model import Placement, RenderModel, VertexBlock
from viewer.model.meshes import MAX_INFLUENCES


class Bulges:
    """A box for the vertices that each pair of joints shares, the first of the pair being their strongest.

    With weights w, and distances d from where the strongest joint puts a vertex to where the others do, the vertex lies
    within sqrt(sum(w d²)) tan(a) of its linear blend. cos(a) is the length of its blended quaternion.
    """

    def __init__(self, model: RenderModel, skinned: list[tuple[Placement, VertexBlock]]) -> None:
        columns = zip(*(_pairs(model, *one) for one in skinned), strict=True)
        self.nodes, joints, low, high, self._weights, self.sums = map(np.concatenate, columns)
        self._centres, self._halves = (low + high) / 2, (high - low) / 2
        self._joints, places = np.unique(joints.ravel(), return_inverse=True)
        self._pairs = places.reshape(-1, 2)
        self._groups = np.unique(self.nodes * len(self._joints) + self._pairs[:, 0], return_inverse=True)[1]

    def of(self, pose: Pose, shift: Floats, growth: Floats) -> tuple[Floats, Floats]:
        """The low and high corner for each pair. Morphs `shift` and grow the boxes of each node."""
        centres, halves = self._centres + shift[self.nodes], self._halves + growth[self.nodes]
        palette, (first, second) = pose.palette[self._joints, :, :3], self._pairs.T
        stretches, rotations, _ = polar_parts(palette)

        def placed(linear: Floats, offsets: "Floats | float") -> tuple[Floats, Floats]:
            return np.einsum("ni,nij->nj", centres, linear) + offsets, np.einsum("ni,nij->nj", halves, np.abs(linear))

        def longest(linear: Floats, offsets: "Floats | float") -> Floats:
            middles, reaches = placed(linear, offsets)
            return np.asarray(np.linalg.norm(np.abs(middles) + reaches, axis=1))

        def mean(values: Floats) -> Floats:
            """At least the weighted mean, over the joints of any vertex that has the same strongest joint."""
            most = np.zeros(self._groups.max() + 1)
            np.maximum.at(most, self._groups, values)
            return np.asarray(np.minimum(np.bincount(self._groups, self._weights * values), most)[self._groups])

        # Each joint moves the vertex as the blend has stretched it, not as it would itself.
        strains = longest(stretches[second] - stretches[first], 0.0)
        strain, apart = mean(strains), palette[second] - palette[first]
        distances = longest(apart[:, :3], apart[:, 3]) + strains + 2 * strain
        cosines = (1 - mean(1 - np.abs(np.vecdot(rotations[first], rotations[second])))).clip(1 / MAX_INFLUENCES, 1)
        margins = (np.sqrt(mean(distances**2) * (1 - cosines**2)) / cosines + 2 * strain)[:, None]
        (one, one_reach), (other, other_reach) = (placed(palette[j, :3], palette[j, 3]) for j in (first, second))
        low, high = np.minimum(one - one_reach, other - other_reach), np.maximum(one + one_reach, other + other_reach)
        return low - margins, high + margins


def _pairs(model: RenderModel, placed: Placement, block: VertexBlock) -> tuple[Floats, ...]:
    """For each pair: its node, its rows of the palette, its box, the second's greatest weight, and the weight sums."""
    stored, skin = model.vertices, placed.skin
    assert stored.weights is not None and stored.joints is not None and skin is not None
    weights, joints = stored.weights[block.rows], stored.joints[block.rows].clip(0, len(skin.joints) - 1)
    rows, lanes = weights[:, 1:].nonzero()
    lanes += 1
    keys, pairs = np.unique(
        joints[rows, 0].astype(np.intp) * len(skin.joints) + joints[rows, lanes], return_inverse=True
    )
    low, high, most = np.full((len(keys), 3), np.inf), np.full((len(keys), 3), -np.inf), np.zeros(len(keys))
    points = stored.positions[block.start + rows].astype(np.float64)
    np.minimum.at(low, pairs, points)
    np.maximum.at(high, pairs, points)
    np.maximum.at(most, pairs, weights[rows, lanes] / weights.cumsum(axis=1)[rows, lanes])  # under any influence cap
    sums = weights.sum(axis=1)
    both = skin.first_joint + np.column_stack(np.divmod(keys, len(skin.joints)))
    return np.full(len(keys), placed.node), both, low, high, most, np.tile([sums.min(), sums.max()], (len(keys), 1))
