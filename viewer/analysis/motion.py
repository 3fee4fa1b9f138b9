"""Where a clip takes bones, and how far and how fast it takes the whole figure."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from viewer.animation import Pose
from viewer.animation.blending import Blend
from viewer.animation.evaluation import PoseSource, pose_at, time_chunks
from viewer.animation.rig import ClipKey, bounds_of, find_clip, layout_of
from viewer.maths import Floats
from viewer.maths.arrays import frozen
from viewer.model import Clip, Node, RenderModel

__all__ = ["RootMotion", "frame_times", "in_place", "paths", "root_motion"]

_MOST_FRAMES = 10_000
_PROBES = 49  # poses that decide which node is the root
_TRAVEL = 0.25  # of the figure's size; less ground than this is a sway
_STRAIGHT = 0.15  # of the figure's size: how far a straight path may wander to the side


@dataclass(frozen=True, eq=False)
class RootMotion:
    """The path of the node that carries the figure. Arrays are read-only, in model space and units."""

    node: int
    times: Floats  # (frames,) seconds
    positions: Floats  # (frames, 3)
    speeds: Floats  # (frames,) over the ground, in units a second
    distance: float  # over the ground, along the path
    travels: bool  # False for a clip that only sways or bobs
    _travel: Floats  # (3, 3): the part of a displacement that is travel

    def speed_at(self, time: float) -> float:
        return float(np.interp(time, self.times, self.speeds))

    def travelled(self, positions: Floats) -> Floats:
        """What playing in place takes away when the root is at these (..., 3) positions."""
        offsets: Floats = (positions - self.positions[0]) @ self._travel
        return offsets


def frame_times(model: RenderModel, clip: ClipKey) -> Floats:
    """The seconds of each frame, the clip's end among them. Past 10,000 frames, every second one, and so on."""
    found = find_clip(model, clip)
    if found is None or not found.duration:
        return np.zeros(1)
    steps = max(found.frame_count, 1)
    return np.append(np.arange(0.0, steps, math.ceil(steps / _MOST_FRAMES)) / found.fps, found.duration)


def paths(model: RenderModel, clip: ClipKey, nodes: Sequence[Node | str | int]) -> Floats:
    """(nodes, frames, 3): where each node is in model space at `frame_times`."""
    return paths_of(PoseSource(model, Blend.of(find_clip(model, clip))), [model.nodes.index(node) for node in nodes])


def paths_of(source: PoseSource, nodes: Sequence[int]) -> Floats:
    """As `paths`, with whatever is mixed in or held."""
    times = frame_times(source.model, source.blend.clip)
    chunks = [source.pose(chunk).world[:, :, 3, :3][:, list(nodes)] for chunk in time_chunks(times, source.model)]
    return np.concatenate(chunks).swapaxes(0, 1)


def root_motion(model: RenderModel, clip: ClipKey) -> RootMotion | None:
    """None for the rest pose, and for a model with no nodes."""
    found = find_clip(model, clip)
    if found is None or not len(model.bones):
        return None
    known = _motions.setdefault(model, {})
    if found.index not in known:
        known[found.index] = _measure(model, found)
    return known[found.index]


def in_place(model: RenderModel, clip: Clip | None, pose: Pose) -> Pose:
    """A pose of the clip, moved back by the ground it has covered. Assign it to `ModelInstance.adjustment`.

    Jumps and turns stay, and so does the sway from side to side along a straight path.
    """
    motion = root_motion(model, clip)
    if motion is None or not motion.travels:
        return pose
    layout, values = layout_of(model), pose.values.copy()
    offset = motion.travelled(pose.world[..., motion.node, 3, :3])
    layout.per_node(values, "translation")[..., model.hierarchy.parents < 0, :] -= offset[..., None, :]
    return Pose(layout, values, pose.properties)


def _measure(model: RenderModel, clip: Clip) -> RootMotion:
    node, times = _root(model, clip), frame_times(model, clip)
    positions = paths(model, clip, [node])[0]
    up = model.space.upright()[:3, 1]
    level = np.eye(3) - np.outer(up, up)
    ground = (positions - positions[0]) @ level
    steps = np.linalg.norm(np.diff(ground, axis=0), axis=1)
    speeds = np.linalg.norm(np.gradient(ground, times, axis=0), axis=1) if len(steps) else np.zeros(1)

    size = math.dist(*bounds_of(model, pose_at(model, clip, np.array(0.0))))
    reaches = np.linalg.norm(ground, axis=1)
    travel = np.zeros((3, 3))
    if travels := bool(reaches.max() > _TRAVEL * size):
        heading = ground[reaches.argmax()] / reaches.max()
        along = np.outer(heading, heading)
        travel = along if np.linalg.norm(ground - ground @ along, axis=1).max() <= _STRAIGHT * size else level
    return RootMotion(node, frozen(times), frozen(positions), frozen(speeds), float(steps.sum()), travels, travel)


def _root(model: RenderModel, clip: Clip) -> int:
    """Of the bones that carry most of a skeleton, the highest whose own translation takes it far."""
    carried = model.hierarchy.branch_counts(model.hierarchy.mask(model.bones))
    trunk = model.bones[carried[model.bones] * 2 > carried[model.bones].max()]
    poses = pose_at(model, clip, np.linspace(0, clip.duration, _PROBES))
    sliding = trunk[np.ptp(poses.translations[:, trunk], axis=0).any(axis=1)]
    if not len(sliding):
        return int(trunk[0])
    reaches = np.linalg.norm(np.ptp(poses.world[:, :, 3, :3][:, sliding], axis=0), axis=1)
    return int(sliding[(reaches >= reaches.max() / 2).argmax()])


_motions: WeakKeyDictionary[RenderModel, dict[int, RootMotion]] = WeakKeyDictionary()
