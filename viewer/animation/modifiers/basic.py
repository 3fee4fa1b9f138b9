"""The modifiers that replace a pose, or a part of it, outright."""

from collections.abc import Callable, Mapping

import numpy as np

from viewer.animation.evaluation import PoseSource
from viewer.animation.pose import Pose
from viewer.animation.rig import layout_of
from viewer.maths import Floats, Ints
from viewer.maths.hierarchy import Hierarchy
from viewer.model import Clip, RenderModel
from viewer.model.lean_dataclass import dataclass

Adjustment = Callable[[RenderModel, Clip | None, Pose], Pose]


@dataclass(frozen=True)
class Adjust:
    """Runs a function on each sampled pose, such as `analysis.motion.in_place`."""

    adjustment: Adjustment

    def __call__(self, source: PoseSource, times: Floats) -> Pose:
        return self.adjustment(source.model, source.blend.lead.clip, source.pose(times))


@dataclass(frozen=True, eq=False)
class Still:
    """One pose at all times, such as the bind pose."""

    pose: Pose

    def __call__(self, source: PoseSource, times: Floats) -> Pose:
        values = self.pose.values
        return Pose(layout_of(source.model), np.broadcast_to(values, (*times.shape, len(values))))


@dataclass(frozen=True, eq=False)
class Override:
    """Holds some values, as `Overrides` has them."""

    columns: Mapping[int, float]
    sheared: Mapping[int, Floats]

    def __call__(self, source: PoseSource, times: Floats) -> Pose:
        return source.pose(times).overridden(self.columns, self.sheared)


@dataclass(frozen=True, eq=False)
class Pin:
    """Puts some nodes at given model-space matrices, as a worn part's follow its wearer's. The others ride on them."""

    nodes: Ints
    matrices: Floats
    hierarchy: Hierarchy  # the model's, with those nodes as roots

    def __call__(self, source: PoseSource, times: Floats) -> Pose:
        pose = source.pose(times)
        local = pose.local.copy()
        local[..., self.nodes, :, :] = self.matrices
        return pose.with_world(self.hierarchy.accumulate(local))
