"""A figure with one arm, made in any axes, unit, proportions and bind pose, to serve as a wearer or as a worn part."""

import numpy as np

import viewer
from tests.support.rigs import turn
from viewer.maths import quaternions

PARENTS = {"hips": None, "chest": 0, "leg": 0, "head": 1, "arm": 1, "elbow": 4, "hand": 5}
HIPS, CHEST, LEG, HEAD, ARM, ELBOW, HAND = range(7)
PLACES = np.array([(0, 1, 0), (0, 1.4, 0), (0.1, 0.9, 0.1), (0, 1.7, 0), (0.2, 1.5, 0), (0.5, 1.5, 0), (0.8, 1.5, 0)])
CUFF = np.array([(0.5, 1.55, 0), (0.8, 1.55, 0), (0.8, 1.5, 0.05)])  # on the forearm
WATCH = np.array([(0.8, 1.6, 0), (0.9, 1.6, 0), (0.8, 1.6, 0.1)])  # rigid, under the hand
TASSEL = np.array([(0.8, 1.3, 0), (0.9, 1.3, 0), (0.8, 1.2, 0)])  # skinned to a bone that only the part has
SURFACE = np.stack([CUFF, TASSEL, WATCH])


def figure(name="figure", *, space=None, size=1.0, forearm=1.0, droop=0.0, axes_seed=None, prefix="", part=False):
    """Upright, in metres and with no `droop` of the arm, a `part` has the triangles of `SURFACE`."""
    space = space or viewer.Space(metres_per_unit=1.0)
    axes, unit = space.upright()[:3, :3].T, size / (space.metres_per_unit or 1)
    lowered = quaternions.to_matrices(np.array(turn((0, 0, 1), -droop)))

    def on_arm(points):
        points = np.array(points, float)
        points[..., 0] += (forearm - 1) * (points[..., 0] - 0.5).clip(0, 0.3)
        return (points - PLACES[ARM]) @ lowered + PLACES[ARM]

    world = np.tile(np.eye(4), (7, 1, 1))
    world[:, 3, :3] = np.concatenate([PLACES[:ARM], on_arm(PLACES[ARM:])]) @ axes * unit
    if axes_seed is not None:
        world[:, :3, :3] = quaternions.to_matrices(
            quaternions.normalize(np.random.default_rng(axes_seed).normal(size=(7, 4)))
        )
    builder = viewer.ModelBuilder(name, space=space)
    for bone, (label, parent) in enumerate(PARENTS.items()):
        above = np.eye(4) if parent is None else world[parent]
        builder.add_node(prefix + label, parent, matrix=world[bone] @ np.linalg.inv(above))
    cuff, tassel, watch = on_arm(SURFACE) @ axes * unit
    if part:
        own = builder.add_node("tassel", HAND, translation=(0, 0.1 * unit, 0))
        skin = builder.add_skin("skin", [*range(7), own])
        cloth = viewer.Geometry([*cuff, *tassel], joints=[[ELBOW]] * 3 + [[7]] * 3, weights=[[1.0]] * 6)
        builder.add_node("body", mesh=builder.add_mesh("body", [viewer.Primitive(cloth)]), skin=skin)
        rigid = builder.add_mesh("watch", [viewer.Primitive(viewer.Geometry(watch))])
        builder.add_node("watch", HAND, matrix=np.linalg.inv(world[HAND]), mesh=rigid)
    else:
        body = viewer.Geometry(world[[HIPS, HEAD, HAND], 3, :3], joints=[[HIPS], [HEAD], [HAND]], weights=[[1.0]] * 3)
        skin = builder.add_skin("skin", range(7))
        builder.add_node("body", mesh=builder.add_mesh("body", [viewer.Primitive(body)]), skin=skin)
        bend = viewer.Track(ELBOW, "rotation", [0, 2], [turn((0, 0, 1), 0), turn((0, 0, 1), 90)])
        builder.add_clip("wave", [bend, viewer.Track(HIPS, "translation", [0, 2], world[0, 3, :3] * [[1], [2]])])
    return builder.build()
