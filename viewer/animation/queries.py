"""Questions about a model that need no instance."""

import numpy as np

from viewer.animation.evaluation import pose_at
from viewer.animation.instance import ModelInstance, is_adrift, unsprung
from viewer.animation.rig import ClipKey, find_clip
from viewer.maths import Floats, transforms
from viewer.model import IDENTITY_JOINT, Clip, RenderModel
from viewer.model.geometry import ArrayLike

BOUNDS_SAMPLES = 25
_NEARLY = 0.95
_LONG_EFFECT, _OPENING = 10.0, 2.0  # seconds


def sample(model: RenderModel, clip: ClipKey, times: ArrayLike) -> Floats:
    """(times, nodes, 4, 4) model-space matrices in one batch. Times are seconds, clamped to the clip."""
    seconds = np.atleast_1d(np.asarray(times, np.float64))
    if np.isnan(seconds).any():
        raise ValueError("a time is not a number")
    if model.dynamics:
        instance = ModelInstance(model)
        instance.seek(clip)
        return instance.source.pose(seconds).world.copy()
    return pose_at(model, find_clip(model, clip), seconds).world.copy()


def clip_bounds(model: RenderModel, clip: ClipKey, samples: int = BOUNDS_SAMPLES) -> Floats:
    """(n, 2, 3): the posed bounds at the clip's `moments`."""
    return np.array([box for _, box in moments(model, clip, samples)])


def moments(model: RenderModel, clip: ClipKey, samples: int = BOUNDS_SAMPLES) -> list[tuple[float, Floats]]:
    """Times from the clip's start to its end, each with its bounds. Those with only stray particles are passed over."""
    found, probe = find_clip(model, clip), unsprung(model)
    near: list[tuple[float, Floats]] = []
    adrift: list[tuple[float, Floats]] = []
    for time in _times(model, found, samples).tolist():
        probe.seek(found, time)
        (adrift if is_adrift(probe) else near).append((time, probe.bounds()))
    return near or adrift


def _times(model: RenderModel, clip: Clip | None, samples: int) -> Floats:
    """Evenly spaced. A long effect has as many again at its opening, or its burst would fall between two."""
    if clip is None or not clip.duration:
        return np.zeros(1)
    times = np.linspace(0, clip.duration, samples)
    if model.emitters and clip.duration > _LONG_EFFECT:
        times = np.union1d(times, np.linspace(0, _OPENING, samples))
    return times


def bind_matrices(model: RenderModel) -> Floats:
    """(nodes, 4, 4) in model space: where its first skin was bound to each joint, and the rest pose elsewhere."""
    matrices: Floats = sample(model, None, 0)[0]
    for skin in reversed(model.skins):
        tied = skin.joints != IDENTITY_JOINT
        matrices[skin.joints[tied]] = transforms.invert(skin.inverse_binds[tied])
        matrices[skin.joints[tied], 3, :3] += skin.origin
    return matrices


def telling_time(model: RenderModel, clip: ClipKey) -> float:
    """The moment that stands for a clip in one picture: its start, or for an effect the first at nearly its fullest."""
    found, probe = find_clip(model, clip), unsprung(model)
    if found is None:
        return 0.0
    probe.seek(found, 0)
    if not model.emitters and (not probe.pose.properties or _fullness(probe) > 0):
        return 0.0
    times, scores = _times(model, found, BOUNDS_SAMPLES), []
    for time in times:
        probe.seek(found, time)
        scores.append(_fullness(probe))
    return float(times[np.argmax(np.array(scores) >= _NEARLY * max(*scores, 0))])


def _fullness(instance: ModelInstance) -> float:
    """How much there is to see. Fourth roots, so that many emitters at work outweigh one great flash."""
    drawn = (placed for placed in instance.model.placements if instance.pose.visible[placed.node])
    materials = map(instance.material, {part.material for placed in drawn for part in placed.mesh.parts})
    opacity = max((1.0 if m.alpha_mode == "opaque" else m.base_color[3] for m in materials), default=0.0)
    areas = (batch.colors[:, 3] @ (batch.sizes.prod(axis=1) * ~batch.strays) for batch in instance.particles)
    return opacity + sum(float(area) ** 0.25 for area in areas)
