"""Many animated copies of one model."""

import operator
from collections.abc import Sequence

import numpy as np

from viewer.animation.crowd_pose import CrowdPose
from viewer.animation.deform import posed_triangles
from viewer.animation.instance import ModelInstance, unsprung
from viewer.animation.pose import revisions
from viewer.animation.queries import BOUNDS_SAMPLES, clip_bounds
from viewer.animation.rig import ClipKey, find_clip, layout_of, sampler_of
from viewer.maths import Bools, Floats, Ints, transforms
from viewer.maths.arrays import frozen
from viewer.maths.placements import placement_matrices
from viewer.model import Clip, RenderModel, Space, limits
from viewer.model.geometry import ArrayLike

_REST = -1  # in place of a clip's index
_MARGIN = 0.05  # of a clip's box, for what happens between its samples
_SAMPLES_PER_SECOND, _MOST_SAMPLES = 15, 500


class Crowd:
    """Members share a model, and each has its own placement, clip and time. They are posed in one batch.

    A row per member: `offsets` (n, 3), `rotations` (n, 4) xyzw, and `scales` (n,) or (n, 3).
    """

    def __init__(
        self,
        model: RenderModel,
        count: int,
        *,
        offsets: ArrayLike | None = None,
        rotations: ArrayLike | None = None,
        scales: ArrayLike | None = None,
    ) -> None:
        count, layout = operator.index(count), layout_of(model)
        if count < 1:
            raise ValueError(f"a crowd needs at least one member, not {count}")
        # Each number of a pose counts as a key.
        limits.check("keys", count * (len(layout.rest) + 12 * len(layout.joints)), f"a crowd of {count:,}")
        self.model, self.count = model, count
        self.world: Floats = np.eye(4)  # places the whole crowd in a picture; no other result includes it
        self.placements = frozen(placement_matrices(count, offsets, rotations, scales))
        self.revision = next(revisions)
        self._clips: Ints = np.full(count, _REST)
        self._times: Floats = np.zeros(count)
        self._pose, self._stale = CrowdPose(layout, count), True
        self._absent = [layout.column(node, "visible") for node in model.absent_nodes(None)]
        self._boxes: dict[int, Floats] = {}  # by clip
        self._bounds: Floats | None = None

    @property
    def space(self) -> Space:
        return self.model.space

    def seek(self, clips: "ClipKey | Sequence[ClipKey] | Ints", times: "ArrayLike | float" = 0.0) -> None:
        """Each is one for all, or one per member. None is the rest pose. Times are seconds: clamped, not looped."""
        indices, seconds = self._indices(clips), np.array(times, np.float64)
        if seconds.shape not in ((), (self.count,)):
            raise ValueError(f"expected one time, or {self.count}: one for each member; found shape {seconds.shape}")
        if np.isnan(seconds).any():
            raise ValueError("a time is not a number")
        if not np.array_equal(indices, self._clips):
            self._clips, self._bounds = indices, None
        elif (seconds == self._times).all():
            return
        self._times = np.broadcast_to(seconds, self.count)
        self.revision, self._stale = next(revisions), True

    def palettes(self) -> Floats:
        """Every member's skin matrices. The layout is not public."""
        return self._posed().palette.copy()

    def matrices(self) -> tuple[Floats, Floats]:
        """For the device: every member's node and skin matrices, which the next pose overwrites."""
        posed = self._posed()
        return posed.world, posed.palette

    def weights(self) -> Floats:
        """Every member's morph weights, on the same terms as `matrices`."""
        values = self._posed().values
        return values[len(values) - len(self.model.rest.weights) :]

    def visible(self) -> Bools:
        """(nodes, members): whether a node's own mesh is drawn."""
        return self._posed().per_node("visible")[:, 0] > 0.5

    def triangles(self, member: int) -> Floats:
        """(n, 3, 3): one member, posed, before its placement."""
        return posed_triangles(self.model, self._posed().of(self._member(member)))

    def member(self, member: int) -> ModelInstance:
        """A new, separate instance that is posed and placed as a member is now."""
        index, instance = self._member(member), unsprung(self.model)
        instance.seek(self._clip(self._clips[index]), self._times[index])
        instance.world = self.placements[index] @ self.world
        return instance

    def bounds(self) -> Floats:
        """(2, 3) around the placed members, from samples of their whole clips, so it holds still while they play."""
        if self._bounds is None:
            used, which = np.unique(self._clips, return_inverse=True)
            boxes = np.array([self._box(clip) for clip in used.tolist()])[which]
            self._bounds = transforms.box_around_copies(boxes, self.placements)
        return self._bounds.copy()

    def _box(self, clip: int) -> Floats:
        if clip not in self._boxes:
            found = self._clip(clip)
            wanted = int(min(found.duration * _SAMPLES_PER_SECOND, _MOST_SAMPLES)) if found else 0
            samples = clip_bounds(self.model, found, max(wanted, BOUNDS_SAMPLES))
            low, high = samples[:, 0].min(axis=0), samples[:, 1].max(axis=0)
            margin = _MARGIN * (high - low) * (len(samples) > 1)
            self._boxes[clip] = np.array([low - margin, high + margin])
        return self._boxes[clip]

    def _posed(self) -> CrowdPose:
        if self._stale:
            values, used = self._pose.values, np.flatnonzero(np.bincount(self._clips - _REST)) + _REST
            if len(used) == 1:
                self._sample(int(used[0]), self._times, values)
            else:
                for clip in used.tolist():
                    members = np.flatnonzero(self._clips == clip)
                    theirs = np.empty((len(values), len(members)), np.float32)
                    self._sample(clip, self._times[members], theirs)
                    values[:, members] = theirs
            values[self._absent] = 0
            self._pose.solve()
            self._stale = False
        return self._pose

    def _sample(self, index: int, times: Floats, out: Floats) -> None:
        if (clip := self._clip(index)) is None:
            out[...] = layout_of(self.model).rest[:, None]
        else:
            sampler_of(self.model, clip).fill_columns(times, out)

    def _clip(self, index: int) -> Clip | None:
        return None if index == _REST else self.model.clips[index]

    def _indices(self, clips: "ClipKey | Sequence[ClipKey] | Ints") -> Ints:
        if isinstance(clips, np.ndarray):
            clips = clips.tolist()
        if isinstance(clips, str) or not isinstance(clips, Sequence):
            return np.full(self.count, self._index(clips))
        if len(clips) != self.count:
            raise ValueError(f"expected one clip, or {self.count}: one for each member; found {len(clips)}")
        known = {key: self._index(key) for key in set(clips)}
        return np.array([known[key] for key in clips])

    def _index(self, key: ClipKey) -> int:
        clip = find_clip(self.model, key)
        return _REST if clip is None else clip.index

    def _member(self, member: int) -> int:
        if not 0 <= operator.index(member) < self.count:
            raise IndexError(f"there is no member {member}: the crowd has {self.count}")
        return member
