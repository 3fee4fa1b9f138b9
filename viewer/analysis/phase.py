"""Keeping mixed clips in step, so that the same foot is down in each."""

import math
from collections.abc import Mapping
from weakref import WeakKeyDictionary

import numpy as np

from viewer.animation.blending import Layer
from viewer.animation.queries import sample
from viewer.animation.rig import ClipKey, find_clip
from viewer.maths import Floats
from viewer.model import Clip, RenderModel

__all__ = ["mix_layers", "phase_offset"]

_SAMPLES = 128  # to a cycle
_WIDEST_SEAM = 0.5  # of a loop, against how far its bones stray; many loops end a frame short of their start
_LEAST_LIKENESS = 0.2  # the correlation below which two clips have no step in common

_offsets: WeakKeyDictionary[Clip, WeakKeyDictionary[Clip, float]] = WeakKeyDictionary()


def phase_offset(model: RenderModel, lead: ClipKey, clip: ClipKey) -> float:
    """How far into `clip`, from 0 to 1, it moves as `lead` does at its start. Each is taken as one cycle.

    It is 0 if `clip` is no loop, or if the two do not move alike.
    """
    first, second = find_clip(model, lead), find_clip(model, clip)
    if first is None or second is None or not (first.duration and second.duration):
        return 0.0
    known = _offsets.setdefault(first, WeakKeyDictionary())
    if second not in known:
        known[second] = _best_shift(_swings(model, first), _swings(model, second))
    return known[second]


def mix_layers(
    model: RenderModel, lead: ClipKey, time: float, weights: Mapping[ClipKey, float], *, in_phase: bool = True
) -> list[tuple[Clip | None, float, float]]:
    """Layers for `ModelInstance.blend`: `lead` at `time` with what `weights` leave of 1, then the others.

    In phase, each goes round once while `lead` does. Otherwise each loops at its own pace.
    """
    layers = mixed(model, lead, weights, in_phase=in_phase)
    times = [float(layer.times(np.array(time))) if layer.clip else 0.0 for layer in layers[1:]]
    return [(layer.clip, at, layer.weight) for layer, at in zip(layers, [time, *times], strict=True)]


def mixed(
    model: RenderModel, lead: ClipKey, weights: Mapping[ClipKey, float], *, in_phase: bool = True
) -> tuple[Layer, ...]:
    """As `mix_layers`, for a `Blend` that runs by the time of `lead`."""
    first = find_clip(model, lead)
    layers = [Layer(first, max(1 - math.fsum(weights.values()), 0.0))]
    for key, weight in weights.items():
        clip, start, rate = find_clip(model, key), 0.0, 1.0
        if in_phase and clip is not None and first is not None and first.duration:
            start, rate = phase_offset(model, first, clip) * clip.duration, clip.duration / first.duration
        layers.append(Layer(clip, weight, start, rate, loops=True))
    return tuple(layers)


def _swings(model: RenderModel, clip: Clip) -> Floats:
    """(samples + 1, 3 * bones): how each bone strays from its mean place in the body, wherever the body goes."""
    places = sample(model, clip, np.linspace(0, clip.duration, _SAMPLES + 1))[..., 3, :3]
    parents = [(model.nodes[bone].parent or model.nodes[bone]).index for bone in model.bones.tolist()]
    places, above = places[:, model.bones], places[:, parents]
    # A joint counts for the length of its link, or forty finger joints would outvote two feet.
    lengths = np.linalg.norm(places - above, axis=-1).min(axis=0)
    places -= (lengths @ places)[:, None] / (lengths.sum() or 1)
    places[:, np.ptp(places, axis=0).max(axis=1) < 1e-6 * np.abs(places).max()] = 0  # rounding is no motion
    swings: Floats = ((places - places[:-1].mean(axis=0)) * np.sqrt(lengths)[:, None]).reshape(len(places), -1)
    return swings


def _best_shift(lead: Floats, other: Floats) -> float:
    if np.linalg.norm(other[-1] - other[0]) > _WIDEST_SEAM * np.linalg.norm(np.ptp(other, axis=0)):
        return 0.0
    lead, other = lead[:-1], other[:-1]
    likeness = np.fft.irfft((np.fft.rfft(lead, axis=0).conj() * np.fft.rfft(other, axis=0)).sum(axis=1))
    if likeness.max() <= _LEAST_LIKENESS * np.linalg.norm(lead) * np.linalg.norm(other):
        return 0.0
    return int(likeness.argmax()) / _SAMPLES
