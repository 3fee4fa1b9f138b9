"""Two bones along X, each with a triangle of its own. The elbow was bound straight, and rests bent about Z."""

import numpy as np

import viewer
from tests.support.rigs import TRIANGLE, turn

ROOT, SHOULDER, ELBOW, TIP, SLEEVE = range(5)
POSITIONS = np.concatenate([TRIANGLE, TRIANGLE + np.array([2, 0, 0])])


def arm(**root):
    builder = viewer.ModelBuilder("arm")
    builder.add_node("root", **root)
    builder.add_node("shoulder", ROOT)
    builder.add_node("elbow", SHOULDER, translation=(2, 0, 0), rotation=turn((0, 0, 1), 40))
    builder.add_node("tip", ELBOW, translation=(1, 0, 0))
    inverse_binds = np.array([np.eye(4), np.eye(4)])
    inverse_binds[1, 3, 0] = -2
    geometry = viewer.Geometry(POSITIONS, joints=[[0]] * 3 + [[1]] * 3, weights=[[1.0]] * 6)
    mesh = builder.add_mesh("sleeve", [viewer.Primitive(geometry)])
    builder.add_node("sleeve", mesh=mesh, skin=builder.add_skin("skin", [SHOULDER, ELBOW], inverse_binds))
    builder.add_clip("lift", [viewer.Track(SHOULDER, "translation", [0, 1], [[0, 0, 0], [0, 1, 0]])])
    return builder.build()
