"""A rig with nothing wrong with it. Change a field to plant a fault, then `build()`."""

import numpy as np

from viewer import Geometry, ModelBuilder, Primitive, Track

ROOT, LOWER, UPPER, TIP, BODY = range(5)
RINGS = 5


class CleanRig:
    """A square column 2 tall, in rings of 4 vertices, on the chain root > lower > upper > tip. It sways in a loop."""

    def __init__(self):
        self.nodes = [
            {"name": "root"},
            {"name": "lower", "parent": ROOT},
            {"name": "upper", "parent": LOWER, "translation": (0, 1, 0)},
            {"name": "tip", "parent": UPPER, "translation": (0, 1, 0)},
            {"name": "body", "parent": ROOT, "mesh": 0, "skin": 0},
        ]
        self.skin = [LOWER, UPPER, TIP]
        self.inverse_binds = np.tile(np.eye(4), (3, 1, 1))
        self.inverse_binds[:, 3, 1] = 0, -1, -2
        corners = [(0.2, 0.2), (0.2, -0.2), (-0.2, -0.2), (-0.2, 0.2)]
        self.positions = np.array([(x, ring / 2, z) for ring in range(RINGS) for x, z in corners])
        sides = [(4 * ring + k, 4 * ring + (k + 1) % 4) for ring in range(RINGS - 1) for k in range(4)]
        self.triangles = np.array([face for a, b in sides for face in ((a, b, b + 4), (a, b + 4, a + 4))])
        self.joints = np.tile([0, 1, 2], (4 * RINGS, 1))
        self.weights = np.repeat([(1, 0, 0), (0.75, 0.25, 0), (0.5, 0.5, 0), (0, 0.75, 0.25), (0, 0, 1)], 4, axis=0)
        self.normalize_weights = True
        self.times = np.arange(31) / 30
        half = 0.2 * np.sin(2 * np.pi * self.times)
        self.rotations = np.column_stack([0 * half, 0 * half, np.sin(half), np.cos(half)])  # of `upper`

    def builder(self):
        builder = ModelBuilder("column")
        for node in self.nodes:
            builder.add_node(**node)
        geometry = Geometry(
            self.positions, joints=self.joints, weights=self.weights, normalize_weights=self.normalize_weights
        )
        builder.add_mesh("column", [Primitive(geometry, self.triangles)])
        builder.add_skin("spine", self.skin, self.inverse_binds)
        builder.add_clip("sway", [Track(UPPER, "rotation", self.times, self.rotations)])
        return builder

    def build(self):
        return self.builder().build()
