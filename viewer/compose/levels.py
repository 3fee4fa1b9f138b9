"""A model's own detail levels: which one a distance calls for, and each as a stage for a `Combiner`."""

import math
from dataclasses import dataclass

from viewer.animation import ModelInstance
from viewer.model import RenderModel


@dataclass(frozen=True)
class Stages:
    """Fullest first. Stage k + 1 starts beyond `distances[k]`."""

    instances: tuple[ModelInstance, ...]
    distances: tuple[float, ...] = ()
    hide_distance: float | None = None

    @property
    def viewing_distance(self) -> float:
        """From further off than this, a large field would show only its last stage, or nothing."""
        changes = [distance for distance in (*self.distances, self.hide_distance or 0) if distance > 0]
        return max(0.7 * max(changes, default=math.inf), 6 * math.dist(*self.instances[0].bounds()))


def level_at(model: RenderModel, distance: float) -> int:
    """The last level that starts nearer than `distance`, measured from the model's origin."""
    return sum(level.distance < distance for level in list(model.levels)[1:])


def stages_of(model: RenderModel) -> Stages:
    """A stage for each level that some distance calls for. An empty last level becomes the hide distance."""
    starts = {level.distance: index for index, level in enumerate(model.levels) if index}  # of equals, the last
    last = len(model.levels) - 1
    hide_distance = starts.popitem()[0] if starts and not model.level_triangles(last) else None
    return Stages(tuple(_at_level(model, level) for level in (0, *starts.values())), tuple(starts), hide_distance)


def _at_level(model: RenderModel, level: int) -> ModelInstance:
    instance = ModelInstance(model)
    instance.level = level
    return instance
