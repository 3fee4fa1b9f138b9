"""Placing many copies of a model on the ground, as a field of props or as a crowd."""

import math
from dataclasses import dataclass

import numpy as np

from viewer.animation import Crowd, ModelInstance
from viewer.compose.combiner import Combiner
from viewer.compose.levels import Stages
from viewer.maths import Floats
from viewer.model import RenderModel
from viewer.model.scene_graph import axis_vector

MOST_COPIES = 1_000_000
_ELBOW_ROOM = 1.5  # the default spacing, in footprints
_JITTER = 0.35  # of the spacing, each way; under a half, so that neighbours stay apart


@dataclass(frozen=True)
class Scatter:
    """A square of copies, centred on the model's origin."""

    count: int = 100
    spacing: float | None = None  # in the model's units; None suits its size
    random: bool = False  # each is nudged within its cell and turned about the up axis
    seed: int = 0

    def __post_init__(self) -> None:
        if not 1 <= self.count <= MOST_COPIES:
            raise ValueError(f"the count must lie between 1 and {MOST_COPIES:,}, not {self.count:,}")
        if self.spacing is not None and not 0 < self.spacing < math.inf:
            raise ValueError(f"the spacing must be above 0, not {self.spacing:g}")
        if self.seed < 0:
            raise ValueError(f"the seed must be 0 or more, not {self.seed}")

    def placements(self, model: RenderModel) -> tuple[Floats, Floats]:
        """(n, 3) offsets and (n, 4) rotations, in the model's axes."""
        rows, columns = np.divmod(np.arange(self.count), math.ceil(math.sqrt(self.count)))
        cells = np.stack([columns - columns.max() / 2, rows - rows.max() / 2], axis=1)
        turns = np.zeros((self.count, 1))
        if self.random:
            generator = np.random.default_rng(self.seed)
            cells += generator.uniform(-_JITTER, _JITTER, cells.shape)
            turns = generator.uniform(0, 2 * math.pi, turns.shape)
        ground = model.space.upright()[:3, [0, 2]].T
        offsets = cells @ ground * (self.spacing or fitting_spacing(model))
        return offsets, np.hstack([np.sin(turns / 2) * axis_vector(model.space.up), np.cos(turns / 2)])

    def combined(self, stages: Stages) -> Combiner:
        offsets, rotations = self.placements(stages.instances[0].model)
        return Combiner(
            stages.instances, stages.distances, offsets, rotations=rotations, hide_distance=stages.hide_distance
        )

    def crowd(self, model: RenderModel) -> Crowd:
        offsets, rotations = self.placements(model)
        return Crowd(model, self.count, offsets=offsets, rotations=rotations)


def fitting_spacing(model: RenderModel) -> float:
    low, high = ModelInstance(model).bounds()
    width, height, depth = np.abs((high - low) @ model.space.upright()[:3, :3])
    return float(f"{_ELBOW_ROOM * max(width, depth, height / 2):.2g}") or 1.0
