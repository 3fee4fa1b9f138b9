"""Posing a model: sampling clips, composing the hierarchy, and deforming on the CPU."""

from viewer.animation.batch import bind_matrices, clip_bounds, sample, telling_time
from viewer.animation.crowd import Crowd
from viewer.animation.instance import ModelInstance
from viewer.animation.player import AnimationPlayer
from viewer.animation.pose import Pose
from viewer.animation.sway import Swayer

__all__ = [
    "AnimationPlayer",
    "Crowd",
    "ModelInstance",
    "Pose",
    "Swayer",
    "bind_matrices",
    "clip_bounds",
    "sample",
    "telling_time",
]
