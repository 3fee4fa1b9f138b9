"""The field or crowd that takes the open model's place, kept up with the camera and the playhead."""

import math
import time

import numpy as np

from viewer.animation import Crowd, ModelInstance
from viewer.app.state.document import Document
from viewer.app.state.state import State
from viewer.app.tools.instancing.state import Kind, Many
from viewer.compose.combiner import Combiner
from viewer.compose.levels import stages_of
from viewer.compose.scatter import Scatter
from viewer.gpu.orbit import Orbit
from viewer.maths import Floats
from viewer.maths.arrays import box_corners
from viewer.model import ModelError

_LAP_SECONDS = 40.0
_FLIGHT_PITCH = 14.0
_GOLDEN = (math.sqrt(5) - 1) / 2  # its multiples spread evenly, so neighbours are never in step


class InstancingPreview:
    def __init__(self) -> None:
        self.thing: Combiner | Crowd | None = None
        self.revision = 0  # changes whenever the picture of `thing` would
        self._built_for: tuple[Document, Kind, Scatter] | None = None
        self._updated_for: object = None

    def belongs_to(self, document: Document) -> bool:
        return self._built_for is not None and self._built_for[0] is document

    def build(self, many: Many, document: Document) -> bool:
        """Returns whether `thing` was replaced."""
        wanted = None if many.kind == "one" else (document, many.kind, many.scatter)
        if wanted == self._built_for:
            return False
        self._built_for, self._updated_for, self.thing, many.problem = wanted, None, None, ""
        many.stages = None
        try:
            if many.kind == "scatter":
                many.stages = many.given if many.given and document.up is None else stages_of(document.model)
                self.thing = many.scatter.combined(many.stages)
            elif many.kind == "crowd":
                self.thing = many.scatter.crowd(document.model)
                many.triangles = many.scatter.count * document.model.triangle_count
        except (ModelError, ValueError) as error:
            many.problem = str(error)
        return True

    def update(self, state: State, instance: ModelInstance, eye: Floats) -> None:
        many, thing = state.of(Many), self.thing
        cause = (instance.clip, instance.time) if isinstance(thing, Crowd) else (eye.tolist(), many.tint)
        if thing is None or cause == self._updated_for:
            return
        start = time.perf_counter()
        if isinstance(thing, Crowd):
            _pose(thing, instance)
        else:
            thing.tint = many.tint
            thing.update(eye)
        many.update_seconds = time.perf_counter() - start
        self._updated_for, self.revision = cause, self.revision + 1
        if isinstance(thing, Combiner):
            shown = thing.stages[thing.stages >= 0]
            many.per_stage = np.bincount(shown, minlength=thing.stage_count).tolist()
            many.triangles = thing.triangle_count

    def outline(self) -> "Floats | None":
        """(8, 3) points of upright space that enclose it."""
        if self.thing is None:
            return None
        corners: Floats = box_corners(self.thing.bounds()) @ self.thing.space.upright()[:3, :3]
        return corners


def flown(orbit: Orbit, outline: Floats, seconds: float) -> Orbit:
    """A little further round a low circuit of the field, looking the way it goes."""
    low, high = outline.min(axis=0), outline.max(axis=0)
    width, height, depth = high - low
    yaw = (orbit.yaw + 360 * seconds / _LAP_SECONDS) % 360
    target = (low + high) / 2 + Orbit(yaw=yaw).axes[0] * max(width, depth) / 4
    return Orbit(tuple(target.tolist()), float(max(5 * height, max(width, depth) / 10)) or 1.0, yaw, _FLIGHT_PITCH)


def _pose(crowd: Crowd, leader: ModelInstance) -> None:
    """All play the leader's clip, each from a start of its own."""
    duration = leader.clip.duration if leader.clip else 0.0
    times = (leader.time + np.arange(crowd.count) * _GOLDEN * duration) % (duration or 1.0)
    crowd.seek(leader.clip.index if leader.clip else None, times)
    crowd.palettes()  # a seek only notes the times, and the work should be timed
