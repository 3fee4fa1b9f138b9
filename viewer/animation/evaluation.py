"""Pose evaluation, the one way to a pose: sample, blend, then each modifier in order."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from viewer.animation.blending import Blend
from viewer.animation.pose import Pose
from viewer.maths import Floats
from viewer.model import Clip, RenderModel

_CHUNK = 20_000  # nodes times instants that are posed at once, which takes about 10 MB

# Given the steps before it, which it may evaluate at any times, and the times that are wanted.
Modifier = Callable[["PoseSource", Floats], Pose]


@dataclass(frozen=True)
class PoseSource:
    """All that decides a model's pose but the time."""

    model: RenderModel
    blend: Blend
    modifiers: tuple[Modifier, ...] = ()

    def pose(self, times: Floats) -> Pose:
        """At times of any shape, in seconds, clamped to each clip. It depends on nothing else."""
        if self.modifiers:
            return self.modifiers[-1](self._upstream, times)
        return self.blend.pose(self.model, times)

    @cached_property
    def _upstream(self) -> "PoseSource":
        return PoseSource(self.model, self.blend, self.modifiers[:-1])


def pose_at(model: RenderModel, clip: Clip | None, times: Floats) -> Pose:
    """The pose of one clip as its file has it."""
    return PoseSource(model, Blend.of(clip)).pose(times)


def time_chunks(times: Floats, *models: RenderModel, longer: int = 1) -> Iterator[Floats]:
    """(n,) times in runs short enough to pose each model at once, so that memory does not grow with a clip's length.

    Work that loops over bones wants runs that are some times `longer`.
    """
    size = max(_CHUNK * longer // max(1, *(len(model.nodes) for model in models)), 1)
    return (times[start : start + size] for start in range(0, len(times), size))


def pose_chunks(model: RenderModel, clip: Clip | None, times: Floats) -> Iterator[Pose]:
    """`pose_at` for each of the `time_chunks`."""
    return (pose_at(model, clip, chunk) for chunk in time_chunks(times, model))
