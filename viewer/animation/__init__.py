"""Posing a model: sampling clips, composing the hierarchy, and deforming on the CPU."""

from viewer.animation.crowd import Crowd
from viewer.animation.instance import ModelInstance
from viewer.animation.player import AnimationPlayer
from viewer.animation.pose import Pose
from viewer.animation.queries import bind_matrices, clip_bounds, sample, telling_time
from viewer.animation.vertex_springs import VertexSpringSolver

__all__ = [
    "AnimationPlayer",
    "Crowd",
    "ModelInstance",
    "Pose",
    "VertexSpringSolver",
    "bind_matrices",
    "clip_bounds",
    "sample",
    "telling_time",
]
