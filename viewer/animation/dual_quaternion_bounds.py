"""Bounds of dual-quaternion skins, which bulge past the places where their joints would each put a vertex."""

from typing import Any

import numpy as np

from viewer.animation.deform import Skinning, posed_vertices
from viewer.animation.pose import Pose
from viewer.maths import Floats
from viewer.maths.arrays import box_around
from viewer.maths.dual_quaternions import polar_parts
from viewer.model import Placement, RenderModel, VertexBlock
from viewer.model.meshes import MAX_INFLUENCES

_MOST_POSED = 2048  # vertices in one pose


class Bulges:
    """A box for the vertices that each pair of joints shares, the first of the pair being their strongest.

    With weights w, and distances d from where the strongest joint puts a vertex to where the others do, the vertex lies
    within sqrt(sum(w d²)) tan(a) of its linear blend. cos(a) is the length of its blended quaternion.
    That is generous, so the vertices of the boxes that stand out furthest are skinned instead.
    """

    def __init__(
        self, model: RenderModel, skinned: list[tuple[Placement, VertexBlock]], skinning: Skinning | None
    ) -> None:
        self._skinned, self._skinning = skinned, skinning
        found = [_pairs(model, *one) for one in skinned]
        columns = map(np.concatenate, zip(*found, strict=True))
        self._nodes, joints, low, high, self._weights, self._sums, counts = columns
        self._centres, self._halves = (low + high) / 2, (high - low) / 2
        self._joints, places = np.unique(joints.ravel(), return_inverse=True)
        self._pairs = places.reshape(-1, 2)
        # A group is the blended vertices of one block that have the same strongest joint.
        blocks = np.arange(len(skinned)).repeat([len(pairs[0]) for pairs in found])
        keys = np.column_stack([blocks, joints[:, 0]])
        self._keys, self._starts, self._groups = np.unique(keys, return_index=True, return_inverse=True, axis=0)
        self._groups, self._counts = self._groups.ravel(), counts[self._starts]

    def widened(self, box: Floats, model: RenderModel, pose: Pose, morphed: "Floats | None", cap: int | None) -> Floats:
        """`box` holds the linear blend. `morphed` is how morphs shift and grow the boxes of each node."""
        if not len(self._nodes):
            return box
        low, high = self._pair_boxes(pose, *(np.zeros((2, len(pose.visible), 3)) if morphed is None else morphed))
        low = np.minimum.reduceat(np.minimum(low * self._sums[:, :1], low * self._sums[:, 1:]), self._starts)
        high = np.maximum.reduceat(np.maximum(high * self._sums[:, :1], high * self._sums[:, 1:]), self._starts)
        excess = np.maximum(box[0] - low, high - box[1]).max(axis=1) * pose.visible[self._nodes[self._starts]]
        outside = np.argsort(-excess)[: np.count_nonzero(excess > 0)]
        fits = self._counts[outside].cumsum() <= _MOST_POSED
        points, chosen = [box, low[outside[~fits]], high[outside[~fits]]], self._keys[outside[fits]]
        for number in np.unique(chosen[:, 0]):
            placed, block = self._skinned[number]
            assert model.vertices.joints is not None and model.vertices.weights is not None and placed.skin is not None
            wanted = chosen[chosen[:, 0] == number, 1] - placed.skin.first_joint
            only = np.flatnonzero(
                np.isin(model.vertices.joints[block.rows, 0], wanted) & (model.vertices.weights[block.rows, 1] > 0)
            )
            points.append(posed_vertices(model, pose, placed, block, cap, only, self._skinning)[0])
        return box_around(np.concatenate(points))

    def _pair_boxes(self, pose: Pose, shift: Floats, growth: Floats) -> tuple[Floats, Floats]:
        centres, halves = self._centres + shift[self._nodes], self._halves + growth[self._nodes]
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


def _pairs(model: RenderModel, placed: Placement, block: VertexBlock) -> tuple[Any, ...]:
    """By pair: node, palette rows, box, the second joint's greatest weight, weight sums, and the size of its group."""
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
    both = np.column_stack(np.divmod(keys, len(skin.joints)))
    ranges, counts = (
        np.tile([sums.min(), sums.max()], (len(keys), 1)),
        np.bincount(joints[weights[:, 1] > 0, 0])[both[:, 0]],
    )
    return np.full(len(keys), placed.node), skin.first_joint + both, low, high, most, ranges, counts
