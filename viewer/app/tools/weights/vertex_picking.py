"""Which vertex is under the pointer, and where a vertex is."""

import numpy as np

from viewer.analysis.weights import block_rows, locate, placement_at
from viewer.animation import ModelInstance
from viewer.animation.deform import posed_vertices
from viewer.app.tools.weights.state import Vertex
from viewer.app.viewport.context import Projection
from viewer.gpu.resources.bone_masking import follow_hidden
from viewer.maths import Floats, Ints
from viewer.model import Placement, VertexBlock


def vertex_at(instance: ModelInstance, projection: Projection, pointer: tuple[float, float]) -> Vertex | None:
    """The nearest corner of the frontmost triangle there."""
    model, best, found = instance.model, np.inf, None
    for placement in model.placements:
        for block, rows in block_rows(placement) if instance.pose.visible[placement.node] else ():
            triangles = _shown_triangles(instance, placement, block) - block.start
            numbers = rows.start + block.source_rows()
            copies = posed_vertices(model, instance.pose, placement, block, instance.influence_cap)
            for copy, points in enumerate(copies):
                corners = (projection.places(points) - pointer)[triangles]
                depths = _depths(corners, projection.view.project(points)[triangles, 2], projection.view.orthographic)
                if depths.min(initial=np.inf) < best:
                    best, front = depths.min(), depths.argmin()
                    corner = triangles[front, np.linalg.norm(corners[front], axis=1).argmin()]
                    found = Vertex(placement.node, int(numbers[corner]), copy)
    return found


def _shown_triangles(instance: ModelInstance, placement: Placement, block: VertexBlock) -> Ints:
    model, hidden = instance.model, instance.hidden_bones
    parts = [part for part in placement.mesh.parts if part.block is block and part.mode == "triangles"]
    triangles: Ints = np.concatenate([np.empty(0, int), *(model.indices[part.rows] for part in parts)]).reshape(-1, 3)
    if hidden and placement.skin is not None and block.influences:
        return triangles[~follow_hidden(model.vertices, triangles, placement.skin, hidden)]
    return triangles[:0] if placement.node in hidden else triangles


def _depths(corners: Floats, depths: Floats, orthographic: bool) -> Floats:
    """Of (n, 3, 2) triangles at the origin; infinite for those that miss it."""
    after, before = corners[:, [1, 2, 0]], corners[:, [2, 0, 1]]
    areas = after[..., 0] * before[..., 1] - after[..., 1] * before[..., 0]
    with np.errstate(divide="ignore", invalid="ignore"):
        shares = areas / areas.sum(axis=1, keepdims=True)
        depth = (shares * depths).sum(axis=1) if orthographic else 1 / (shares / depths).sum(axis=1)
    return np.where((shares >= 0).all(axis=1) & np.isfinite(depth), depth, np.inf)


def vertex_position(instance: ModelInstance, vertex: Vertex) -> Floats:
    """(1, 3) in model space."""
    placement = placement_at(instance.model, vertex.node)
    block, row = locate(placement, vertex.number)
    copies = posed_vertices(instance.model, instance.pose, placement, block, instance.influence_cap, np.array([row]))
    position: Floats = copies[vertex.copy]
    return position
