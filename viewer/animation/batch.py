"""Questions about a model that need no instance."""

import numpy as np

from viewer.animation.rig import ClipKey, bounds_of, find_clip, pose_at
from viewer.maths import Floats, transforms
from viewer.model import IDENTITY_JOINT, RenderModel
from viewer.model.geometry import ArrayLike

BOUNDS_SAMPLES = 25


def sample(model: RenderModel, clip: ClipKey, times: ArrayLike) -> Floats:
    """(times, nodes, 4, 4) model-space matrices in one batch. Times are seconds, clamped to the clip."""
    seconds = np.atleast_1d(np.asarray(times, np.float64))
    if np.isnan(seconds).any():
        raise ValueError("a time is not a number")
    return pose_at(model, find_clip(model, clip), seconds).world.copy()


def clip_bounds(model: RenderModel, clip: ClipKey) -> Floats:
    """(n, 2, 3): the posed bounds at evenly spaced times from the clip's start to its end."""
    found = find_clip(model, clip)
    times = np.linspace(0, found.duration, BOUNDS_SAMPLES) if found and found.duration else np.zeros(1)
    return np.array([bounds_of(model, pose_at(model, found, time)) for time in times])


def bind_matrices(model: RenderModel) -> Floats:
    """(nodes, 4, 4) in model space: where its first skin was bound to each joint, and the rest pose elsewhere."""
    matrices: Floats = sample(model, None, 0)[0]
    for skin in reversed(model.skins):
        tied = skin.joints != IDENTITY_JOINT
        matrices[skin.joints[tied]] = transforms.invert(skin.inverse_binds[tied])
    return matrices
