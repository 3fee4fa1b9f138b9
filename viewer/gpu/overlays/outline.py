"""Bounding points of a posed model, tighter than its bounding box. No GL."""

import numpy as np

from viewer.animation import ModelInstance
from viewer.animation.particles import framed_points
from viewer.maths import Floats
from viewer.maths.arrays import box_corners

VERTEX_BUDGET = 300_000  # posed on the CPU for one purpose; beyond it, boxes must do
_PLACEMENT_COST = 400  # what a call takes, in vertices


def outline(instance: ModelInstance, budget: int = VERTEX_BUDGET, *, particles: bool = True) -> Floats:
    """(n, 3) points in upright space that enclose what is drawn, or the bones if nothing is."""
    model, pose = instance.model, instance.pose
    drawn = [placed for placed in model.placements if pose.visible[placed.node] and placed.mesh.parts]
    if not drawn:
        points = pose.world[model.bones, 3, :3]
    elif sum(placed.mesh.vertex_count + _PLACEMENT_COST for placed in drawn) <= budget:
        points = np.concatenate([instance.vertices(placed.node) for placed in drawn])
    else:
        points = box_corners(instance.bounds())
    if particles:
        points = np.concatenate([points, *framed_points(model, pose, instance.particles)])
    upright: Floats = points @ model.space.upright()[:3, :3]
    return upright if len(upright) and np.isfinite(upright).all() else np.zeros((1, 3))
