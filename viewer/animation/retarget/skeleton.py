"""A normalised skeleton: every bone has the same axes at rest, so motion reads the same whatever the rig's own."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from viewer.animation.evaluation import pose_at, time_chunks
from viewer.animation.pose import Pose
from viewer.animation.rig import rest_pose
from viewer.maths import Floats, quaternions, transforms
from viewer.maths.arrays import frozen
from viewer.model import Clip, RenderModel, Track
from viewer.model.clips import LONG_TRACK, key_dtype, timelines

NO_TURN = np.array(quaternions.IDENTITY)
_STILL = 1e-7
_MOST_FRAMES = 36_000  # that are added between a clip's own keys

Keys = dict[int, Floats]  # by node, over frames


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
        world = np.concatenate([rest_pose(model).world, np.eye(4)[None]])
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
        found: list[int] = np.flatnonzero(self.model.hierarchy.lineages(nodes)).tolist()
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

    def tracks(self, times: Floats, chunks: Iterable[tuple[Keys, Keys]]) -> list[Track]:
        """The tracks, in the rig's own axes, that play what `posed` gives for each chunk's turns and shifts.

        Every chunk turns the same nodes. One that has no shift for a node leaves it in its place.
        """
        rest, start = self.model.rest, 0
        rotations: Keys = defaultdict(lambda: np.empty((len(times), 4), key_dtype("rotation", len(times))))
        translations: Keys = {}
        for turns, shifts in chunks:
            rows = slice(start, start + len(next(iter(turns.values()), ())))
            for node, turn in turns.items():
                above = next((turns[other] for other in self.lineage(node)[1:] if other in turns), NO_TURN)
                local = quaternions.multiply(quaternions.conjugate(above), turn)
                keys = quaternions.normalize(local @ (self._parent_frames[node].T @ _times(rest.rotations[node])))
                before = np.concatenate([rotations[node][start - 1 : start] if start else keys[:1], keys[:-1]])
                rotations[node][rows] = keys * np.cumprod(np.copysign(1.0, np.vecdot(keys, before)))[:, None]
            for node, shift in shifts.items():
                if node not in translations:
                    translations[node] = np.full((len(times), 3), rest.translations[node], np.float64)
                matrix = np.eye(4)
                matrix[:3, :3] = self._parent_matrices[node]
                translations[node][rows] += shift @ transforms.invert(matrix)[:3, :3]
            start = rows.stop
        baked = {"rotation": rotations, "translation": translations}
        return [_track(node, name, times, keys) for name, by_node in baked.items() for node, keys in by_node.items()]


class ClipMotion:
    """The motion of some nodes at a clip's `bake_times`. A long take's comes in chunks, worked out anew each time."""

    def __init__(self, skeleton: Skeleton, clip: Clip, nodes: Iterable[int]) -> None:
        self._skeleton, self._clip, self._nodes = skeleton, clip, list(nodes)
        self.times = times = bake_times(clip)
        self._chunks = list(time_chunks(times, skeleton.model, longer=8)) if len(times) > LONG_TRACK else [times]
        self._whole = self._at(times) if len(self._chunks) == 1 else None

    def __iter__(self) -> Iterator[tuple[slice, Motion]]:
        """Each chunk's rows among `times`, and its motion."""
        start = 0
        for times in self._chunks:
            yield slice(start, start := start + len(times)), self._whole or self._at(times)

    def paths(self, nodes: list[int]) -> Motion:
        """Only the positions of some of the nodes, at all the times."""
        if self._whole:
            return self._whole
        positions: Keys = {node: np.empty((len(self.times), 3)) for node in nodes}
        for rows, motion in ClipMotion(self._skeleton, self._clip, nodes):
            for node, path in positions.items():
                path[rows] = motion.positions[node]
        return Motion({}, positions)

    def _at(self, times: Floats) -> Motion:
        return self._skeleton.motion(pose_at(self._skeleton.model, self._clip, times), self._nodes)


def bake_times(clip: Clip) -> Floats:
    """The keys, and each frame that has none. A step gets a key just before it, so that it stays sharp."""
    moving = [track for track in clip.tracks if track.moves_node and len(track.times) > 1]
    stepped = (track for track in moving if track.interpolation == "step" and not track.constant)
    keyed, steps = timelines(moving), [times - 1e-4 for times in timelines(stepped)]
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
    return Track(node, name, times[:1], keys[:1]) if still else Track(node, name, times, frozen(keys))
