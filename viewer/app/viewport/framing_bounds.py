"""Where a model is and how much room it takes, in upright space."""

import math
from typing import NamedTuple

import numpy as np

from viewer.animation import ModelInstance
from viewer.animation.evaluation import pose_at
from viewer.animation.instance import unsprung
from viewer.animation.queries import moments
from viewer.gpu.overlays.outline import VERTEX_BUDGET, outline
from viewer.gpu.overlays.skeleton import Skeleton
from viewer.maths import Floats
from viewer.model import Clip

_PATH_SAMPLES = 24


class Reach(NamedTuple):
    """Where a clip takes the figure."""

    extremes: list[tuple[Floats, Floats]]
    path: Floats


class FramingBounds:
    def __init__(self, instance: ModelInstance) -> None:
        self.instance = instance
        model = self._model = instance.model
        self.upright: Floats = model.space.upright()[:3, :3]
        self._skeleton = Skeleton.of(model)
        rest = ModelInstance(model)
        self.size = math.dist(*rest.bounds()) or 1.0
        self._masses = self._joint_masses(rest.pose.world[:, 3, :3])
        self._measured: tuple[object, Reach] | None = None

    def measure(self, clip: Clip | None) -> Reach:
        """The latest answer is kept."""
        if self._measured is None or self._measured[0] != self._key(clip):
            self._measured = self._key(clip), Reach(self._extremes(clip), self.path(clip))
        return self._measured[1]

    def _key(self, clip: Clip | None) -> object:
        return clip, self.instance.adjustment

    def outline(self) -> Floats:
        """(n, 3) points that enclose the present pose."""
        return outline(self.instance)

    def _extremes(self, clip: Clip | None) -> list[tuple[Floats, Floats]]:
        """The outline and the centre of each pose of a clip that reaches furthest in some direction."""
        times, boxes = map(np.array, zip(*moments(self._model, clip), strict=True))
        furthest = list({*boxes[:, 0].argmin(axis=0), *boxes[:, 1].argmax(axis=0)})
        probe, poses = unsprung(self._model), []
        probe.adjustment = self.instance.adjustment
        for time in times[furthest]:
            probe.seek(clip, time)
            poses.append((outline(probe, VERTEX_BUDGET // len(furthest)), self._centre(probe.pose.world)))
        return poses

    def centre(self) -> Floats:
        """The middle of the skeleton, which moves more calmly than that of the bounds."""
        return self._centre(self.instance.pose.world)

    def path(self, clip: Clip | None) -> Floats:
        """(n, 3): where `centre` goes during a clip."""
        if self._measured is not None and self._measured[0] == self._key(clip):
            return self._measured[1].path
        times = np.linspace(0, clip.duration, _PATH_SAMPLES) if clip else np.zeros(1)
        poses, adjust = pose_at(self._model, clip, times), self.instance.adjustment
        return self._centre((adjust(self._model, clip, poses) if adjust else poses).world)

    def _centre(self, world: Floats) -> Floats:
        centre: Floats = self._masses @ world[..., 3, :3] @ self.upright
        return centre

    def _joint_masses(self, positions: Floats) -> Floats:
        """A joint weighs as much as the link that leads to it: fingers little, a root left behind nothing."""
        heads, tails = self._skeleton.heads, self._skeleton.tails
        masses = np.zeros(len(positions))
        masses[tails] = np.linalg.norm(positions[tails] - positions[heads], axis=1)
        if not masses.any():
            masses[self._skeleton.joints] = 1
        return masses / (masses.sum() or 1)
