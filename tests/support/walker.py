"""A figure of hips, a head and two legs, whose bones' names say nothing."""

import numpy as np

from viewer import ModelBuilder, Track

HIPS, HEAD, LEFT_LEG, LEFT_FOOT, RIGHT_LEG, RIGHT_FOOT = range(6)
TIMES = np.arange(31) / 30


def turns(degrees, axis=0):
    half, rotations = np.radians(degrees) / 2, np.zeros((len(degrees), 4))
    rotations[:, axis], rotations[:, 3] = np.sin(half), np.cos(half)
    return rotations


def nod():
    return 20 * np.sin(2 * np.pi * TIMES)


def walker(
    *, speed=1.0, left=1.0, right=1.0, head=None, heading=0.0, scale=1.0, frames=31, left_rest=-0.6, twist=0 * TIMES
):
    """1.8 tall. The hips go at `speed`, and each foot pushes back at its own for half of the second."""
    builder = ModelBuilder("walker")
    places = [(None, 0, 1), (HIPS, 0, 0.8), (HIPS, 0.1, -0.4), (LEFT_LEG, 0, -0.6), (HIPS, -0.1, -0.4), (4, 0, -0.6)]
    places[LEFT_FOOT] = (LEFT_LEG, 0, left_rest)
    for index, (parent, x, y) in enumerate(places):
        builder.add_node(f"b{index}", parent=parent, translation=(x * scale, y * scale, 0))
    keys = [
        (HIPS, "translation", scale * np.column_stack([0 * TIMES, 1 + 0 * TIMES, speed * TIMES])),
        (HIPS, "rotation", turns(heading * TIMES, axis=1)),
        (LEFT_FOOT, "rotation", turns(twist, axis=1)),
        (HEAD, "rotation", turns(nod() if head is None else head)),
    ]
    for foot, phase, pace in ((LEFT_FOOT, TIMES, left), (RIGHT_FOOT, (TIMES + 0.5) % 1, right)):
        lift = 0.15 * np.maximum(-np.sin(2 * np.pi * phase), 0)
        keys.append(
            (foot, "translation", scale * np.column_stack([0 * lift, lift - 0.6, pace * (abs(phase - 0.5) - 0.25)]))
        )
    builder.add_clip("walk", [Track(node, name, TIMES[:frames], values[:frames]) for node, name, values in keys])
    return builder.build()
