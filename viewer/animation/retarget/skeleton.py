"""A normalised skeleton: every bone has the same axes at rest, so motion reads the same whatever the rig's own."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from viewer.animation.evaluation import pose_at
from viewer.animation.pose import Pose
from viewer.maths import Floats, quaternions, transforms
from viewer.model import Clip, RenderModel, Track

NO_TURN = np.array(quaternions.IDENTITY)
_STILL = 1e-7
_MOST_FRAMES = 36_000  # that are added between a clip's own keys


@dataclass(frozen=True)
class Motion:
    """By node, over frames, in a skeleton's space. A turn is a rotation away from the rest pose."""

    turns: dict[int, Floats]  # (frames, 4)
    positions: dict[int, Floats]  # (frames, 3)
    growth: dict[int, Floats] = field(default_factory=dict)  # (frames, 1): scale, over that at rest


class Skeleton:
    """A model's nodes, seen through `axes`: an orthogonal (3, 3) matrix from model space. Node -1 is that space."""

    def __init__(self, model: RenderModel, axes: Floats) -> None:
        self.model, self.axes = model, axes
        self.parents: list[int] = model.hierarchy.parents.tolist()
        world = np.concatenate([pose_at(model, None, np.array(0.0)).world, np.eye(4)[None]])
        self.rest: Floats = world[:, 3, :3] @ axes
        self._parent_matrices = world[self.parents, :3, :3] @ axes
        before, _, after = np.linalg.svd(world[:, :3, :3] @ axes)
        self.bone_axes: Floats = before @ after  # (nodes, 3, 3): the rig's own, at rest
        frames = self.bone_axes[self.parents]
        # A rotation's axis changes sign in a mirror.
        self._parent_frames = np.tile(np.eye(4), (len(frames), 1, 1))
        self._parent_frames[:, :3, :3] = frames * np.linalg.det(frames)[:, None, None]

    def lineage(self, node: int) -> list[int]:
        """The node and its ancestors, upwards."""
        nodes = []
        while node >= 0:
            nodes.append(node)
            node = self.parents[node]
        return nodes

    def with_ancestors(self, nodes: Iterable[int]) -> list[int]:
        """Parents first."""
        marked = np.isin(np.arange(len(self.parents)), list(nodes))
        found: list[int] = np.flatnonzero(self.model.hierarchy.with_ancestors(marked)).tolist()
        return found

    def motion(self, pose: Pose, nodes: Iterable[int]) -> Motion:
        """Forward kinematics of some nodes and their ancestors, for a pose at one time or at (frames,)."""
        rest, count = self.model.rest, len(self.parents)
        rotations = pose.rotations.reshape(-1, count, 4)
        translations, scales = pose.translations.reshape(-1, count, 3), pose.scales.reshape(-1, count, 3)
        turns: dict[int, Floats] = {-1: np.tile(NO_TURN, (len(rotations), 1))}
        positions: dict[int, Floats] = {-1: np.zeros((len(rotations), 3))}
        growth: dict[int, Floats] = {-1: np.ones((len(rotations), 1))}
        for node in self.with_ancestors(nodes):
            parent = self.parents[node]
            local = rotations[:, node] @ (
                _times(quaternions.conjugate(rest.rotations[node])) @ self._parent_frames[node]
            )
            turns[node] = quaternions.multiply(turns[parent], local)
            shift = (translations[:, node] - rest.translations[node]) @ self._parent_matrices[node]
            offset = (self.rest[node] - self.rest[parent] + shift) * growth[parent]
            positions[node] = positions[parent] + quaternions.rotate(turns[parent], offset)
            size = rest.scales[node] @ rest.scales[node]
            growth[node] = growth[parent] * (np.abs(scales[:, node] @ rest.scales[node])[:, None] / size if size else 1)
        return Motion(turns, positions, growth)

    def local_turn(self, motion: Motion, node: int) -> Floats:
        return quaternions.multiply(quaternions.conjugate(motion.turns[self.parents[node]]), motion.turns[node])

    def shift(self, motion: Motion, node: int, parent: int) -> Floats:
        """How far the node is from its place on an ancestor, with that one turned and scaled back to rest."""
        offset = (motion.positions[node] - motion.positions[parent]) / np.maximum(motion.growth[parent], 1e-6)
        back = quaternions.rotate(quaternions.conjugate(motion.turns[parent]), offset)
        return np.where(motion.growth[parent] > 1e-6, back - (self.rest[node] - self.rest[parent]), 0.0)

    def posed(
        self, frames: int, turns: Mapping[int, Floats], shifts: Mapping[int, Floats], nodes: Iterable[int] = ()
    ) -> Motion:
        """The motion in which some nodes have these turns and local shifts, and the others ride on their parents."""
        motion = Motion({-1: np.tile(NO_TURN, (frames, 1))}, {-1: np.zeros((frames, 3))})
        for node in self.with_ancestors(nodes or [*turns, *shifts]):
            parent = self.parents[node]
            offset = self.rest[node] - self.rest[parent] + shifts.get(node, 0.0)
            motion.turns[node] = turns.get(node, motion.turns[parent])
            motion.positions[node] = motion.positions[parent] + quaternions.rotate(motion.turns[parent], offset)
        return motion

    def tracks(self, times: Floats, turns: Mapping[int, Floats], shifts: Mapping[int, Floats]) -> list[Track]:
        """The tracks, in the rig's own axes, that play what `posed` gives."""
        rest, tracks = self.model.rest, []
        for node, turn in turns.items():
            above = next((turns[other] for other in self.lineage(node)[1:] if other in turns), NO_TURN)
            local = quaternions.multiply(quaternions.conjugate(above), turn)
            keys = quaternions.normalize(local @ (self._parent_frames[node].T @ _times(rest.rotations[node])))
            keys[1:] *= np.cumprod(np.copysign(1.0, np.vecdot(keys[1:], keys[:-1])))[:, None]
            tracks.append(_track(node, "rotation", times, keys))
        for node, shift in shifts.items():
            matrix = np.eye(4)
            matrix[:3, :3] = self._parent_matrices[node]
            keys = rest.translations[node] + shift @ transforms.invert(matrix)[:3, :3]
            tracks.append(_track(node, "translation", times, keys))
        return tracks


def bake_times(clip: Clip) -> Floats:
    """The keys, and each frame that has none. A step gets a key just before it, so that it stays sharp."""
    moving = [track for track in clip.tracks if track.moves_node and len(track.times) > 1]
    steps = [track.times - 1e-4 for track in moving if track.interpolation == "step" and not track.constant]
    keyed = {id(track.times): track.times for track in moving}.values()
    keys = np.unique(np.concatenate([[0.0, clip.duration], *keyed, *steps]).clip(0, clip.duration))
    frames = np.arange(min(clip.frame_count, _MOST_FRAMES))
    frames = frames[~np.isin(frames, np.rint(keys * clip.fps))]
    times = np.sort(np.concatenate([keys, frames / clip.fps]))
    distinct: Floats = times[np.diff(times, prepend=-1) > 2e-5]
    return distinct


def _times(q: Floats) -> Floats:
    """The (4, 4) matrix that multiplies quaternions by `q` on their right."""
    return quaternions.multiply(np.eye(4), np.asarray(q, np.float64))


def _track(node: int, name: str, times: Floats, keys: Floats) -> Track:
    still = np.abs(keys - keys[0]).max() <= _STILL * np.abs(keys[0]).max()
    return Track(node, name, times[:1], keys[:1]) if still else Track(node, name, times, keys)
