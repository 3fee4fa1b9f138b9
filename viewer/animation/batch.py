"""Questions about a model that need no instance."""

import numpy as np

from viewer.animation.instance import ModelInstance
from viewer.animation.rig import ClipKey, find_clip, pose_at
from viewer.maths import Floats, transforms
from viewer.model import IDENTITY_JOINT, RenderModel
from viewer.model.geometry import ArrayLike

BOUNDS_SAMPLES = 25
_NEARLY = 0.95


def sample(model: RenderModel, clip: ClipKey, times: ArrayLike) -> Floats:
    """(times, nodes, 4, 4) model-space matrices in one batch. Times are seconds, clamped to the clip."""
    seconds = np.atleast_1d(np.asarray(times, np.float64))
    if np.isnan(seconds).any():
        raise ValueError("a time is not a number")
    return pose_at(model, find_clip(model, clip), seconds).world.copy()


def clip_bounds(model: RenderModel, clip: ClipKey, samples: int = BOUNDS_SAMPLES) -> Floats:
    """(n, 2, 3): the posed bounds at evenly spaced times from the clip's start to its end."""
    found = find_clip(model, clip)
    times = np.linspace(0, found.duration, samples) if found and found.duration else np.zeros(1)
    probe, boxes = ModelInstance(model), []
    for time in times:
        probe.seek(found, time)
        boxes.append(probe.bounds())
    return np.array(boxes)


def bind_matrices(model: RenderModel) -> Floats:
    """(nodes, 4, 4) in model space: where its first skin was bound to each joint, and the rest pose elsewhere."""
    matrices: Floats = sample(model, None, 0)[0]
    for skin in reversed(model.skins):
        tied = skin.joints != IDENTITY_JOINT
        matrices[skin.joints[tied]] = transforms.invert(skin.inverse_binds[tied])
    return matrices


def telling_time(model: RenderModel, clip: ClipKey) -> float:
    """The moment that stands for a clip in one picture: its start, or for an effect the first at nearly its fullest."""
    found, probe = find_clip(model, clip), ModelInstance(model)
    if found is None:
        return 0.0
    probe.seek(found, 0)
    if not model.emitters and (not probe.pose.properties or _fullness(probe) > 0):
        return 0.0
    times, scores = np.linspace(0, found.duration, BOUNDS_SAMPLES), []
    for time in times:
        probe.seek(found, time)
        scores.append(_fullness(probe))
    return float(times[np.argmax(np.array(scores) >= _NEARLY * max(*scores, 0))])


def _fullness(instance: ModelInstance) -> float:
    """How much there is to see. Fourth roots, so that many emitters at work outweigh one great flash."""
    drawn = (placed for placed in instance.model.placements if instance.pose.visible[placed.node])
    materials = map(instance.material, {part.material for placed in drawn for part in placed.mesh.parts})
    opacity = max((1.0 if m.alpha_mode == "opaque" else m.base_color[3] for m in materials), default=0.0)
    return opacity + sum(float(batch.colors[:, 3] @ batch.sizes.prod(axis=1)) ** 0.25 for batch in instance.particles)
