"""A figure of bones alone, 2 units tall, whose joints' places can be worked out by hand."""

import numpy as np

from viewer.model import ModelBuilder, Space, Track

HIPS, CHEST, HEAD, LEFT_FOOT, RIGHT_FOOT = range(5)


def stick_figure(*, scale=1.0, offset=(0, 0, 0), space=None, walk=20.0):
    """Its clips are "stand" and "walk", which goes `walk` units in a second. Arguments are upright."""
    space = space or Space()
    builder = ModelBuilder("stick", space=space)

    def placed(*point):
        return np.array(point, float) @ space.upright()[:3, :3].T * scale

    hips = placed(0, 1, 0) + placed(*offset)
    builder.add_node("hips", translation=hips)
    builder.add_node("chest", HIPS, translation=placed(0, 0.6, 0))
    builder.add_node("head", CHEST, translation=placed(0, 0.4, 0))
    builder.add_node("left foot", HIPS, translation=placed(0.3, -1, 0))
    builder.add_node("right foot", HIPS, translation=placed(-0.3, -1, 0))
    builder.add_skin("skin", range(5))
    builder.add_clip("stand", [Track(HIPS, "translation", [0, 1], [hips, hips])])
    builder.add_clip("walk", [Track(HIPS, "translation", [0, 1], [hips, hips + placed(0, 0, walk)])])
    return builder.build()
