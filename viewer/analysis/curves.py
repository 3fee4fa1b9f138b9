"""A node's transform, its motion in model space and morph weights over a clip, as a graph editor shows them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from viewer.analysis.motion import frame_times, paths
from viewer.animation.curves import Curves
from viewer.maths import Floats, quaternions
from viewer.model import Authoring, Clip, RenderModel, Track
from viewer.model.name_matching import morph_channels

_SAMPLES_PER_FRAME = 4
_FEWEST_SAMPLES, _MOST_SAMPLES = 240, 20_000  # between the keys, which are always sampled
_JUST_BEFORE = 1 - 1e-6  # of a key's time, and earlier than its rounding to 32 bits


@dataclass(frozen=True, eq=False)
class Curve:
    """One property over a clip. Straight lines between the samples follow it closely, jumps included."""

    times: Floats  # (samples,) seconds, rising
    values: Floats  # (samples, components)
    key_times: Floats  # where the artist set keys; empty if the clip leaves it at rest, or it is derived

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


@dataclass(frozen=True, eq=False)
class ModelSpaceCurves:
    """In the file's axes and units, sampled at each frame."""

    position: Curve
    speed: Curve  # units a second: over the ground, and upwards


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
        return _curve(played, times, values, tracks[name].key_times if name in tracks else None)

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


def model_space_curves(model: RenderModel, clip: int | str, node: int | str) -> ModelSpaceCurves:
    """Where a clip takes a node, with all that its parents add, and how fast."""
    times, positions = frame_times(model, clip), paths(model, clip, [node])[0]
    velocities = np.gradient(positions, times, axis=0) if len(times) > 1 else np.zeros((1, 3))
    x, up, z = (velocities @ model.space.upright()[:3, :3]).T
    played, speeds = model.clips[clip], np.column_stack([np.hypot(x, z), up])
    return ModelSpaceCurves(_curve(played, times, positions), _curve(played, times, speeds))


def morph_tracks(model: RenderModel, clip: int | str) -> dict[str, tuple[Track, int]]:
    """The track and its column for each morph that a clip keys, by label. A vertex animation's frames are left out."""
    driven = {
        (track.item, track.first_channel + column): (track, column)
        for track in model.clips[clip].tracks
        if track.owner == "node" and track.name == "weights"
        for column in range(track.values.shape[-1])
    }
    meshes = {placed.node: placed.mesh for placed in model.placements}
    return {
        label: driven[node, channel]
        for label, channels in morph_channels(model).items()
        for node, channel in reversed(channels)  # where meshes share a morph, the first speaks for it
        if (node, channel) in driven and not meshes[node].channels[channel].frame
    }


def morph_curve(model: RenderModel, clip: int | str, labels: Sequence[str]) -> Curve:
    """The weights of some of the morphs of `morph_tracks`, a component for each."""
    played, keyed = model.clips[clip], morph_tracks(model, clip)
    columns = [keyed[label] for label in labels]
    tracks = [replace(track, values=track.values[..., column, None]) for track, column in columns]
    times = _sample_times(played, tracks)
    weights = np.hstack([Curves([track], rotations=False).sample(times)[:, 0] for track in tracks]).astype(float)
    # Keys are drawn on every component, so only those that all share are given.
    return _curve(played, times, weights, reduce(np.intersect1d, (track.key_times for track in tracks)))


def _curve(clip: Clip, times: Floats, values: Floats, key_times: "Floats | None" = None) -> Curve:
    keys = np.empty(0) if key_times is None else np.unique(key_times).astype(float)
    values = np.asfortranarray(values)  # or `at` would copy each column on every call
    return Curve(times, values, keys[(keys >= 0) & (keys * _JUST_BEFORE <= clip.duration)])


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
