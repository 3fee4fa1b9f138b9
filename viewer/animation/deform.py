"""Morphing and skinning on the CPU: the same sums as the vertex shader, but from whole skins."""

import numpy as np

from viewer.animation.pose import Pose
from viewer.maths import Floats, transforms
from viewer.model import Placement, RenderModel, VertexBlock


def posed_vertices(model: RenderModel, pose: Pose, placement: Placement, block: VertexBlock) -> Floats:
    """(copies, block.count, 3) in model space."""
    stored = model.vertices
    positions = stored.positions[block.rows].astype(np.float64)
    weights = placement.mesh.target_weights(pose.weights[placement.weight_rows])[: len(block.morphs)]
    for index in np.flatnonzero(weights):
        target = block.morphs[index]
        if target.positions is not None:
            positions[target.vertices] += weights[index] * target.positions

    if placement.skin is None or not block.influences:
        world = pose.world[placement.node]
        return transforms.transform_points(
            positions, world[None] if placement.copies is None else placement.copies @ world
        )
    assert stored.joints is not None and stored.weights is not None
    palette = pose.palette[placement.skin.rows, :, :3]
    points = np.column_stack([positions, np.ones(block.count)])
    skinned = np.zeros_like(positions)
    for lane in range(block.influences):
        matrices = palette.take(stored.joints[block.rows, lane], axis=0, mode="clip")
        skinned += stored.weights[block.rows, lane, None] * np.einsum("ni,nij->nj", points, matrices)
    return skinned[None]


def posed_triangles(model: RenderModel, pose: Pose) -> Floats:
    """(n, 3, 3): the triangles of every visible placement, part by part."""
    pieces: list[Floats] = [np.empty((0, 3))]
    for placement in model.placements:
        if pose.visible[placement.node]:
            parts = [part for part in placement.mesh.parts if part.mode == "triangles"]
            posed = {block: posed_vertices(model, pose, placement, block) for block in {p.block for p in parts}}
            pieces += [posed[part.block].take(model.indices[part.rows] - part.block.start, axis=1) for part in parts]
    return np.concatenate([piece.reshape(-1, 3, 3) for piece in pieces])
