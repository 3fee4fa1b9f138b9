"""Which bones move which vertices.

`mesh` is the node that places a mesh, and results follow the file's vertex order, as `ModelInstance.vertices` does.
A mesh without a skin follows one bone wholly: its own node, or the nearest bone above that.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from viewer.animation import ModelInstance
from viewer.animation.blending import NodeKey
from viewer.animation.deform import checked_cap, posed_vertices
from viewer.maths import Floats, Ints
from viewer.model import Node, Placement, RenderModel, VertexBlock

__all__ = ["Influences", "bone_weights", "cap_displacement", "influence_counts", "influences", "vertex_influences"]


class Influences(NamedTuple):
    """Strongest first along the last axis."""

    bones: Ints  # node indices; -1 in an unused place, or for a joint that the file lacks
    weights: Floats


def influences(model: RenderModel, mesh: NodeKey) -> Influences:
    """Two (vertices, places) arrays."""
    placement = placement_at(model, mesh)
    width = max([1, *(block.influences for block in placement.mesh.blocks)])
    bones = np.full((placement.mesh.vertex_count, width), -1)
    weights = np.zeros(bones.shape)
    for block, rows in block_rows(placement):
        found = _block_influences(model, placement, block, slice(block.start, block.start + block.source_count))
        bones[rows, : found.bones.shape[1]], weights[rows, : found.bones.shape[1]] = found
    return Influences(bones, weights)


def vertex_influences(model: RenderModel, mesh: NodeKey, vertex: int) -> Influences:
    """Those of one vertex, without the unused places."""
    placement = placement_at(model, mesh)
    block, row = locate(placement, vertex)
    bones, weights = _block_influences(model, placement, block, slice(block.start + row, block.start + row + 1))
    return Influences(bones[weights > 0], weights[weights > 0].astype(np.float64))


def bone_weights(model: RenderModel, mesh: NodeKey, bones: NodeKey | Iterable[NodeKey]) -> Floats:
    """(vertices,): the weight of a bone, or the sum for several."""
    keys = [bones] if isinstance(bones, Node | str | int | np.integer) else bones
    wanted = [model.nodes.index(key) for key in keys]
    found = influences(model, mesh)
    weights: Floats = (found.weights * np.isin(found.bones, wanted)).sum(axis=1)
    return weights


def influence_counts(model: RenderModel, mesh: NodeKey) -> Ints:
    """(vertices,): how many weights each has."""
    counts: Ints = np.count_nonzero(influences(model, mesh).weights, axis=1)
    return counts


def cap_displacement(instance: ModelInstance, mesh: NodeKey, cap: int | None) -> Floats:
    """(vertices,): how far each moves from where the file has it, in this pose and the model's units.

    Only its `cap` strongest weights stay, or all with None, and they are blended by `instance.skinning`.
    """
    model, pose, skinning = instance.model, instance.pose, instance.skinning
    cap = None if cap is None else checked_cap(cap)
    untouched = 1 if skinning else cap  # a vertex with no more weights than this stays where it is
    placement = placement_at(model, mesh)
    distances = np.zeros(placement.mesh.vertex_count)
    for block, rows in block_rows(placement):
        if untouched and placement.skin and model.vertices.weights is not None and block.influences > untouched:
            over = np.flatnonzero(model.vertices.weights[block.rows][: block.source_count, untouched])
            own = posed_vertices(model, pose, placement, block, only=over)
            previewed = posed_vertices(model, pose, placement, block, cap, over, skinning)
            distances[rows.start + over] = np.linalg.norm(previewed[0] - own[0], axis=1)
    return distances


def placement_at(model: RenderModel, mesh: NodeKey) -> Placement:
    index = model.nodes.index(mesh)
    for placement in model.placements:
        if placement.node == index:
            return placement
    raise ValueError(f"the node {model.nodes[index].name!r} has no mesh")


def block_rows(placement: Placement) -> list[tuple[VertexBlock, slice]]:
    """Each block of a mesh, and where its vertices lie among the mesh's."""
    pairs, start = [], 0
    for block in placement.mesh.blocks:
        pairs.append((block, slice(start, start + block.source_count)))
        start += block.source_count
    return pairs


def locate(placement: Placement, vertex: int) -> tuple[VertexBlock, int]:
    """The block that holds a vertex of a mesh, and its row there."""
    for block, rows in block_rows(placement):
        if rows.start <= vertex < rows.stop:
            return block, vertex - rows.start
    raise IndexError(f"{placement.mesh.name!r} has {placement.mesh.vertex_count} vertices, and no number {vertex}")


def _block_influences(model: RenderModel, placement: Placement, block: VertexBlock, rows: slice) -> Influences:
    joints, weights = model.vertices.joints, model.vertices.weights
    if placement.skin is None or not block.influences or joints is None or weights is None:
        shape = (rows.stop - rows.start, 1)
        return Influences(np.full(shape, carrier(model, placement.node)), np.ones(shape))
    weights = weights[rows, : block.influences]
    bones = placement.skin.joints.take(joints[rows, : block.influences], mode="clip")
    return Influences(np.where((weights > 0) & (bones >= 0), bones, -1), weights)


def carrier(model: RenderModel, index: int) -> int:
    """The bone that a mesh without a skin follows."""
    node: Node | None = model.nodes[index]
    while node is not None and node.index not in model.bones:
        node = node.parent
    return index if node is None else node.index
