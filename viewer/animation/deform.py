"""Morphing and skinning on the CPU: the same sums as the vertex shader, but from whole skins."""

from typing import Literal, get_args

import numpy as np

from viewer.animation.pose import Pose
from viewer.maths import Floats, Ints, dual_quaternions, transforms
from viewer.model import Placement, RenderModel, VertexBlock

Skinning = Literal["linear", "dual-quaternion"]
SKINNINGS: tuple[Skinning, ...] = get_args(Skinning)


def checked_cap(cap: int) -> int:
    if cap not in (1, 2, 3, 4):
        raise ValueError(f"influences can be capped at 1, 2, 3 or 4, not {cap!r}")
    return int(cap)


def uses_dual_quaternions(block: VertexBlock, skinning: Skinning | None) -> bool:
    """Whether any of its vertices does. A `skinning` of None is the file's own."""
    return "dq_weights" in block.streams if skinning is None else skinning != "linear" and block.influences > 0


def posed_vertices(
    model: RenderModel,
    pose: Pose,
    placement: Placement,
    block: VertexBlock,
    cap: int | None = None,
    only: "Ints | None" = None,
    skinning: Skinning | None = None,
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
    matrices = vertex_matrices(model, pose, placement, block, rows, cap, skinning)
    return np.asarray(np.einsum("ni,nij->nj", positions, matrices[:, :3]) + matrices[:, 3])[None]


def vertex_matrices(
    model: RenderModel,
    pose: Pose,
    placement: Placement,
    block: VertexBlock,
    rows: "Ints | slice",
    cap: int | None = None,
    skinning: Skinning | None = None,
) -> Floats:
    """(n, 4, 3): the blended joints of some of a skinned block's vertices. `rows` count from the model's first."""
    stored = model.vertices
    assert stored.joints is not None and stored.weights is not None and placement.skin is not None
    palette = pose.palette[placement.skin.rows, :, :3]
    shares = stored.weights[rows, : block.influences]
    if cap is not None:
        kept = shares[:, :cap]
        shares = kept * (shares.sum(axis=1) / kept.sum(axis=1).clip(min=1e-30))[:, None]
    joints = stored.joints[rows, : shares.shape[1]].clip(0, len(palette) - 1)
    matrices = dual_quaternions.weighted_sum(palette, joints, shares)
    if uses_dual_quaternions(block, skinning):
        mix = 1.0 if skinning or stored.dq_weights is None else stored.dq_weights[rows][..., None]
        matrices += mix * (dual_quaternions.blend(palette, joints, shares.astype(np.float64)) - matrices)
    return matrices


def posed_triangles(model: RenderModel, pose: Pose, cap: int | None = None, skinning: Skinning | None = None) -> Floats:
    """(n, 3, 3): the triangles of every visible placement, part by part."""
    pieces: list[Floats] = [np.empty((0, 3))]
    for placement in model.placements:
        if pose.visible[placement.node]:
            parts = [part for part in placement.mesh.parts if part.mode == "triangles"]
            blocks = {part.block for part in parts}
            posed = {block: posed_vertices(model, pose, placement, block, cap, skinning=skinning) for block in blocks}
            pieces += [posed[part.block].take(model.indices[part.rows] - part.block.start, axis=1) for part in parts]
    return np.concatenate([piece.reshape(-1, 3, 3) for piece in pieces])
