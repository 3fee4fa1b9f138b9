"""Picking: which bone, object and vertex are under the pointer. Distances are logical pixels."""

import math
from typing import NamedTuple

import numpy as np

from viewer.analysis.weights import block_rows
from viewer.animation import ModelInstance
from viewer.animation.deform import posed_vertices
from viewer.app.state.weighting import Vertex
from viewer.gpu.overlays.skeleton import Skeleton
from viewer.gpu.resources.bone_masking import follow_hidden
from viewer.maths import Floats, Ints
from viewer.maths.transforms import transform_points
from viewer.model import Placement, VertexBlock
from viewer.scene.scene import Scene

REACH = 10.0
CLOSE_REACH = 3.0  # where a click beside a bone means the mesh
CLICK_TRAVEL = 4.0  # a press that moves this far is a drag
_JOINT_RADIUS = 4.0  # within it a joint beats the parent's bone, which ends at the same place


def bones_near(skeleton: Skeleton, places: Floats, pointer: tuple[float, float], reach: float = REACH) -> list[int]:
    """The nodes within reach, nearest first. `places` is (nodes, 2), with NaN for what is behind the eye."""
    offsets = places - pointer
    to_joints = np.hypot(*offsets.take(skeleton.joints, 0).T)
    heads = offsets.take(skeleton.heads, 0)
    spans = offsets.take(skeleton.tails, 0) - heads
    along = -np.vecdot(heads, spans) / np.maximum(np.vecdot(spans, spans), 1e-9)
    to_links = np.hypot(*(heads + spans * np.minimum(np.maximum(along, 0), 1)[:, None]).T)

    nodes = np.concatenate([skeleton.joints, skeleton.heads])
    near = np.concatenate([to_joints, to_links]) <= reach
    ranks = np.concatenate([to_joints - _JOINT_RADIUS, to_links])
    return list(dict.fromkeys(nodes[near][np.argsort(ranks[near], kind="stable")].tolist()))


class Picker:
    """Clicking again in the same place goes on to the next of the bones that overlap there."""

    def __init__(self) -> None:
        self._last_click = (math.inf, math.inf)

    def rests_at(self, pointer: tuple[float, float]) -> bool:
        return math.dist(pointer, self._last_click) < CLICK_TRAVEL

    def click(self, near: list[int], pointer: tuple[float, float], selected: int | None) -> int | None:
        again = self.rests_at(pointer)
        self._last_click = pointer
        if again and selected is not None and selected in near:
            return near[(near.index(selected) + 1) % len(near)]
        return near[0] if near else None


class Hit(NamedTuple):
    distance: float  # along the ray
    object: str
    vertex: Vertex  # the triangle's nearest corner


def mesh_hit(scene: Scene, origin: Floats, direction: Floats) -> Hit | None:
    """The first triangle that a ray in the scene's space meets."""
    hits = []
    for one in filter(lambda one: one.shown, scene.objects):
        instance = one.instance
        for placement in instance.model.placements:
            for block, rows in block_rows(placement) if instance.pose.visible[placement.node] else ():
                triangles = _shown_triangles(instance, placement, block) - block.start
                cap, skinning = instance.influence_cap, instance.skinning
                copies = posed_vertices(instance.model, instance.pose, placement, block, cap, skinning=skinning)
                for copy, points in enumerate(transform_points(copies, one.matrix) - origin):
                    if (met := _first_met(points, triangles, direction)) is not None:
                        number = rows.start + int(block.source_rows()[met[1]])
                        hits.append(Hit(met[0], one.name, Vertex(placement.node, number, copy)))
    return min(hits, default=None)


def _shown_triangles(instance: ModelInstance, placement: Placement, block: VertexBlock) -> Ints:
    model, hidden = instance.model, instance.hidden_bones
    parts = [part for part in placement.mesh.parts if part.block is block and part.mode == "triangles"]
    triangles: Ints = np.concatenate([np.empty(0, int), *(model.indices[part.rows] for part in parts)]).reshape(-1, 3)
    if hidden and placement.skin is not None and block.influences:
        return triangles[~follow_hidden(model.vertices, triangles, placement.skin, hidden)]
    return triangles[:0] if placement.node in hidden else triangles


def _first_met(points: Floats, triangles: Ints, direction: Floats) -> tuple[float, int] | None:
    """How far a ray from the origin goes to the first triangle, and that one's corner nearest to the ray."""
    across = np.linalg.svd(direction[None])[2][1:]
    corners = (points @ across.T)[triangles]  # as seen along the ray, which passes through (0, 0)
    after, before = corners[:, [1, 2, 0]], corners[:, [2, 0, 1]]
    areas = after[..., 0] * before[..., 1] - after[..., 1] * before[..., 0]
    with np.errstate(divide="ignore", invalid="ignore"):
        shares = areas / areas.sum(axis=1, keepdims=True)
        distances = (shares * (points @ direction)[triangles]).sum(axis=1)
    met = np.flatnonzero((shares >= 0).all(axis=1) & (distances > 0))
    if not len(met):
        return None
    first = met[distances[met].argmin()]
    return float(distances[first]), int(triangles[first, np.linalg.norm(corners[first], axis=1).argmin()])
