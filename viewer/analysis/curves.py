"""A node's translation, rotation and scale over a clip, as an animator's graph editor shows them."""

from dataclasses import dataclass

import numpy as np

from viewer.animation.curves import Curves
from viewer.maths import Floats, quaternions
from viewer.model import Authoring, Clip, RenderModel, Track

_SAMPLES_PER_FRAME = 4
_FEWEST_SAMPLES, _MOST_SAMPLES = 240, 20_000  # between the keys, which are always sampled
_JUST_BEFORE = 1 - 1e-6  # of a key's time, and earlier than its rounding to 32 bits


@dataclass(frozen=True, eq=False)
class Curve:
    """One property of a node. Straight lines between the samples follow it closely, jumps included."""

    times: Floats  # (samples,) seconds, rising
    values: Floats  # (samples, components)
    key_times: Floats  # where the artist set keys; empty if the clip leaves the property at rest

    def at(self, times: "Floats | float") -> Floats:
        """(..., components) for times of any shape. The ends hold."""
        return np.stack([np.interp(times, self.times, column) for column in self.values.T], axis=-1)


@dataclass(frozen=True, eq=False)
class NodeCurves:
    """Relative to the parent, in the file's axes and units. All four are sampled at the same times."""

    translation: Curve  # the artist's own, where the node has pivots
    euler: Curve  # degrees about X, Y and Z, applied in `order`: the artist's, or else without jumps of half a turn
    quaternion: Curve  # xyzw, without changes of sign
    scale: Curve
    order: str


def node_curves(model: RenderModel, clip: int | str, node: int | str) -> NodeCurves:
    """The curves of one node in one clip, each given by name or index."""
    played, subject = model.clips[clip], model.nodes[node]
    tracks = {track.name: track for track in played.tracks if track.moves_node and track.item == subject.index}
    times = _sample_times(played, list(tracks.values()))

    def sampled(name: str, rest: Floats) -> Floats:
        if name not in tracks:
            return np.tile(rest[subject.index].astype(float), (len(times), 1))
        return Curves([tracks[name]], rotations=name == "rotation").sample(times)[:, 0].astype(float)

    def curve(name: str, values: Floats) -> Curve:
        keys = np.unique(tracks[name].key_times).astype(float) if name in tracks else np.empty(0)
        values = np.asfortranarray(values)  # or `at` would copy each column on every call
        return Curve(times, values, keys[(keys >= 0) & (keys * _JUST_BEFORE <= played.duration)])

    translations, scales = sampled("translation", model.rest.translations), sampled("scale", model.rest.scales)
    rotations = _same_sign(quaternions.normalize(sampled("rotation", model.rest.rotations)))
    authoring = subject.authoring or Authoring()
    typed = played.authored_degrees(subject.index, times)
    degrees = (
        _continuous_degrees(rotations, subject.authoring)
        if typed is None
        else authoring.artist_degrees(rotations, typed)
    )
    return NodeCurves(
        curve("translation", authoring.artist_translation(translations, rotations, scales)),
        curve("rotation", degrees),
        curve("rotation", rotations),
        curve("scale", scales),
        authoring.order,
    )


def _sample_times(clip: Clip, tracks: list[Track]) -> Floats:
    frames = np.arange(min(clip.frame_count, _MOST_SAMPLES) + 1) / clip.fps
    steps = min(max(clip.frame_count * _SAMPLES_PER_FRAME, _FEWEST_SAMPLES), _MOST_SAMPLES)
    times = [frames, np.linspace(0, clip.duration, steps + 1)]
    for track in tracks:
        keys = np.asarray(track.times, float)
        jumps = keys if track.interpolation == "step" else keys[1:][np.diff(keys) == 0]
        times += [keys, jumps * _JUST_BEFORE]
    return np.unique(np.concatenate(times).clip(0, clip.duration))


def _same_sign(rotations: Floats) -> Floats:
    flips = np.cumsum(np.r_[False, np.vecdot(rotations[1:], rotations[:-1]) < 0]) % 2
    return np.where(flips[:, None], -rotations, rotations)


def _continuous_degrees(rotations: Floats, authored: Authoring | None) -> Floats:
    """Start from the angles that the inspector shows, then take at each sample those nearest the last."""
    authoring = authored or Authoring()
    degrees = authored.artist_degrees(rotations) if authored else np.degrees(quaternions.to_euler(rotations))
    degrees[0] = np.where((authored is None) & (degrees[0] < -179.9995), 180.0, degrees[0])
    middle = "xyz".index(authoring.order[1])

    # In gimbal lock only the outer angles' sum is known, so a neighbouring sample says how to share it.
    locked = np.abs(degrees[:, middle] % 180 - 90) < 0.01
    if len(free := np.flatnonzero(~locked)):
        neighbours = free[np.maximum(free.searchsorted(np.flatnonzero(locked)) - 1, 0)]
        degrees[locked] = authoring.artist_degrees(rotations[locked], near=degrees[neighbours])

    twins = degrees + 180  # the other angles that give each rotation
    twins[:, middle] = 180 - degrees[:, middle]
    crossed = _apart(twins[1:], degrees[:-1]) < _apart(degrees[1:], degrees[:-1])
    chosen = np.where(np.cumsum(np.r_[False, crossed])[:, None] % 2, twins, degrees)
    return np.unwrap(chosen, period=360, axis=0)


def _apart(a: Floats, b: Floats) -> Floats:
    distance: Floats = np.abs((a - b + 180) % 360 - 180).sum(axis=-1)
    return distance
