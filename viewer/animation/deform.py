"""Morphing and skinning on the CPU: the same sums as the vertex shader, but from whole skins."""

import numpy as np

from viewer.animation.pose import Pose
from viewer.maths import Floats, Ints, transforms
from viewer.model import Placement, RenderModel, VertexBlock


def checked_cap(cap: int) -> int:
    if cap not in (1, 2, 3, 4):
        raise ValueError(f"influences can be capped at 1, 2, 3 or 4, not {cap!r}")
    return int(cap)


def posed_vertices(
    model: RenderModel,
    pose: Pose,
    placement: Placement,
    block: VertexBlock,
    cap: int | None = None,
    only: "Ints | None" = None,
) -> Floats:
    """(copies, block.count, 3) in model space, or `only` those rows. `cap` keeps so many of the strongest weights."""
    stored = model.vertices
    positions = stored.positions[block.rows].astype(np.float64)
    weights = placement.mesh.target_weights(pose.weights[placement.weight_rows])[: len(block.morphs)]
    for index in np.flatnonzero(weights):
        target = block.morphs[index]
        if target.positions is not None:
            positions[target.vertices] += weights[index] * target.positions
    rows = block.rows if only is None else block.start + only
    positions = positions if only is None else positions[only]

    if placement.skin is None or not block.influences:
        world = pose.world[placement.node]
        return transforms.transform_points(
            positions, world[None] if placement.copies is None else placement.copies @ world
        )
    assert stored.joints is not None and stored.weights is not None
    palette = pose.palette[placement.skin.rows, :, :3]
    points = np.column_stack([positions, np.ones(len(positions))])
    shares = stored.weights[rows, : block.influences]
    if cap is not None:
        kept = shares[:, :cap]
        shares = kept * (shares.sum(axis=1) / kept.sum(axis=1).clip(min=1e-30))[:, None]
    skinned = np.zeros_like(positions)
    for lane in range(shares.shape[1]):
        matrices = palette.take(stored.joints[rows, lane], axis=0, mode="clip")
        skinned += shares[:, lane, None] * np.einsum("ni,nij->nj", points, matrices)
    return skinned[None]


def posed_triangles(model: RenderModel, pose: Pose, cap: int | None = None) -> Floats:
    """(n, 3, 3): the triangles of every visible placement, part by part."""
    pieces: list[Floats] = [np.empty((0, 3))]
    for placement in model.placements:
        if pose.visible[placement.node]:
            parts = [part for part in placement.mesh.parts if part.mode == "triangles"]
            posed = {block: posed_vertices(model, pose, placement, block, cap) for block in {p.block for p in parts}}
            pieces += [posed[part.block].take(model.indices[part.rows] - part.block.start, axis=1) for part in parts]
    return np.concatenate([piece.reshape(-1, 3, 3) for piece in pieces])
