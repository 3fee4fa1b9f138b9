"""Bounds of a posed model, from boxes that follow its nodes and joints."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from viewer.animation.deform import Skinning, uses_dual_quaternions
from viewer.animation.dual_quaternion_bounds import Bulges
from viewer.animation.pose import Pose
from viewer.maths import Floats, Ints
from viewer.maths.arrays import box_around
from viewer.maths.topology import vertices_used
from viewer.maths.transforms import box_around_copies
from viewer.model import Mesh, Part, Placement, RenderModel, VertexBlock


class _Boxes(NamedTuple):
    corners: Floats  # (n, 2, 3) in stored coordinates
    joints: Ints  # positions in the skin, or -1 for the node that places the mesh
    sums: Floats  # (n, 2): the least and greatest weight sum, which scale a vertex about the origin


class BoundsTable:
    """A linearly skinned vertex lies between the places where its joints would each put it, so these boxes hold it."""

    def __init__(self, model: RenderModel, skinning: Skinning | None = None) -> None:
        placements = [placed for placed in model.placements if placed.mesh.parts]
        kinds = dict.fromkeys((placed.mesh, placed.skin is not None) for placed in placements)
        by_kind = {kind: _mesh_boxes(model, *kind) for kind in kinds}
        boxes = [
            by_kind[p.mesh, p.skin is not None] if p.copies is None else _rigid(box_around_copies(p.mesh.box, p.copies))
            for p in placements
        ]
        counts = np.array([len(found.joints) for found in boxes], np.intp)

        corners = np.concatenate([np.empty((0, 2, 3)), *(found.corners for found in boxes)])
        joints = np.concatenate([np.empty(0, np.intp), *(found.joints for found in boxes)])
        sums = np.concatenate([np.empty((0, 2)), *(found.sums for found in boxes)])
        first_joints = np.array([placed.skin.first_joint if placed.skin else 0 for placed in placements], np.intp)
        # Each is (boxes, 1, 4): a homogeneous point, and a direction.
        self._centres = np.insert(corners.mean(axis=1, keepdims=True), 3, 1.0, axis=2)
        self._halves = np.insert(np.diff(corners, axis=1) / 2, 3, 0.0, axis=2)
        self._nodes = np.array([placed.node for placed in placements], np.intp).repeat(counts)
        self._matrices = np.where(joints < 0, self._nodes, len(model.nodes) + first_joints.repeat(counts) + joints)

        dual = [(p, b) for p in placements if p.skin for b in p.mesh.blocks if uses_dual_quaternions(b, skinning)]
        self._bulges = Bulges(model, dual, skinning) if dual else None
        self._sums = None if np.abs(sums - 1).max(initial=0) < 1e-5 else sums

        # For each morph target, its node and the box of its offsets.
        self._morphing = [placed for placed in model.placements if placed.mesh.channels]
        self._has_stops = any(placed.mesh.channels_with_stops for placed in self._morphing)
        by_mesh = {mesh: _morph_reach(mesh) for mesh in {placed.mesh for placed in self._morphing}}
        reaches = [_placed_reach(model, placed, by_mesh[placed.mesh]) for placed in self._morphing]
        self._morph_nodes = np.array([p.node for p in self._morphing for _ in p.mesh.target_channels], np.intp)
        reach = np.concatenate([np.empty((0, 2, 3)), *reaches])
        self._morph_centres, self._morph_halves = reach.mean(axis=1), (reach[:, 1] - reach[:, 0]) / 2

    def of(self, model: RenderModel, pose: Pose, cap: int | None = None) -> "Floats | None":
        """(2, 3) minimum and maximum in model space, or None if no mesh is drawn."""
        centres, halves = self._centres, self._halves
        if (morphed := self._morphed(pose) if self._morphing else None) is not None:
            centres, halves = centres.copy(), halves.copy()
            centres[:, 0, :3] += morphed[0, self._nodes]
            halves[:, 0, :3] += morphed[1, self._nodes]
        matrices = pose.matrices.take(self._matrices, axis=0)
        centres, halves = centres @ matrices, halves @ np.abs(matrices)
        low, high = (centres - halves)[:, 0, :3], (centres + halves)[:, 0, :3]
        if self._sums is not None:
            low = np.minimum(low * self._sums[:, :1], low * self._sums[:, 1:])
            high = np.maximum(high * self._sums[:, :1], high * self._sums[:, 1:])
        if not all(pose.visible.tolist()):
            drawn = pose.visible[self._nodes]
            low, high = low[drawn], high[drawn]
        if not len(low):
            return None
        box = np.array([np.minimum.reduce(low), np.maximum.reduce(high)])
        return box if self._bulges is None else self._bulges.widened(box, model, pose, morphed, cap)

    def _morphed(self, pose: Pose) -> "Floats | None":
        """(2, nodes, 3): how the active morphs, if there are any, shift and grow each node's boxes."""
        weights = pose.weights
        if self._has_stops:
            weights = np.concatenate([p.mesh.target_weights(weights[p.weight_rows]) for p in self._morphing])
        if not len(active := weights.nonzero()[0]):
            return None
        weights, nodes = weights[active, None], self._morph_nodes[active]
        shift, growth = np.zeros((2, len(pose.visible), 3))
        np.add.at(shift, nodes, weights * self._morph_centres[active])
        np.add.at(growth, nodes, np.abs(weights) * self._morph_halves[active])
        return np.stack([shift, growth])


def _mesh_boxes(model: RenderModel, mesh: Mesh, skinned: bool) -> _Boxes:
    if not skinned:
        return _rigid(mesh.box)
    found = []
    if weighted := [part for part in mesh.parts if part.block.influences]:
        found.append(_joint_boxes(model, _vertices(model, weighted)))
    if rigid := [part for part in mesh.parts if not part.block.influences]:
        positions = model.vertices.positions[_vertices(model, rigid)]
        found.append(_rigid(box_around(positions)))
    return _Boxes(*(np.concatenate(pieces) for pieces in zip(*found, strict=True)))


def _vertices(model: RenderModel, parts: list[Part]) -> Ints:
    return vertices_used([model.indices[part.rows] for part in parts])


def _rigid(box: Floats) -> _Boxes:
    return _Boxes(box[None], np.array([-1]), np.ones((1, 2)))


def _joint_boxes(model: RenderModel, vertices: Ints) -> _Boxes:
    stored = model.vertices
    assert stored.weights is not None and stored.joints is not None
    weights = stored.weights.take(vertices, axis=0)
    pulling = weights > 0
    pulling[:, 0] = True  # so that a mesh with no weight at all still has a box
    rows, lanes = pulling.nonzero()
    joints = stored.joints[vertices[rows], lanes].astype(np.intp)
    points = stored.positions.take(vertices[rows], axis=0).T.copy()

    low, high = np.full((2, 3, joints.max() + 1), np.inf, np.float32)
    high *= -1
    for axis in range(3):
        np.minimum.at(low[axis], joints, points[axis])
        np.maximum.at(high[axis], joints, points[axis])
    used = np.flatnonzero(low[0] <= high[0])
    sums = np.einsum("ij->i", weights)
    return _Boxes(np.stack([low.T, high.T], axis=1)[used], used, np.tile([sums.min(), sums.max()], (len(used), 1)))


def _morph_reach(mesh: Mesh) -> Floats:
    """(targets, 2, 3): the least and greatest offset of each target, zero included."""
    reach = np.zeros((len(mesh.target_channels), 2, 3))
    for block in mesh.blocks:
        for index, target in enumerate(block.morphs):
            if target.positions is not None and len(target.positions):
                axes = target.positions.T.copy()
                reach[index, 0] = np.minimum(reach[index, 0], axes.min(axis=1))
                reach[index, 1] = np.maximum(reach[index, 1], axes.max(axis=1))
    return reach


def _placed_reach(model: RenderModel, placed: Placement, reach: Floats) -> Floats:
    if placed.copies is not None:  # each copy turns the offsets its own way
        longest = np.abs(reach).max(axis=1) @ np.abs(placed.copies[:, :3, :3]).max(axis=0)
        return np.stack([-longest, longest], axis=1)
    if placed.skin is None and placed.mesh.parts:
        reach = reach.copy()
        for index, change in _frame_changes(model, placed.mesh):
            reach[index] = change
    return reach


def _frame_changes(model: RenderModel, mesh: Mesh) -> Iterator[tuple[int, Floats]]:
    """How far each frame of a vertex animation moves the corners of the mesh's box.

    A blend of frames lies inside the same blend of their boxes, which is far tighter than what its offsets could reach.
    """
    for index, channel in enumerate(mesh.target_channels):
        if channel.frame:
            points = np.concatenate([_at_target(model, block, index) for block in mesh.blocks]).T.copy()
            yield index, np.array([points.min(axis=1), points.max(axis=1)]) - mesh.box


def _at_target(model: RenderModel, block: VertexBlock, index: int) -> Floats:
    positions: Floats = model.vertices.positions[block.rows].copy()
    if index < len(block.morphs) and (target := block.morphs[index]).positions is not None:
        positions[target.vertices] += target.positions
    return positions
