"""The scene's models as animation and LOD targets, with their sizes at rest."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from viewer.formats.fbx.document import Object
from viewer.formats.fbx.layers import rows
from viewer.formats.fbx.takes import Slot
from viewer.formats.fbx.transforms import Chain, geometric_matrix
from viewer.maths import Floats, transforms
from viewer.maths.arrays import box_around
from viewer.model import ModelError

VISIBILITY = "Visibility"


class Morph(NamedTuple):
    """A morph channel, and the property that drives it in per cent."""

    slot: Slot
    percent: float  # at rest


@dataclass(eq=False)
class Target:
    """A model and its node."""

    model: Object
    node: int
    chain: Chain
    parent: "Target | None"
    morphs: list[Morph] = field(default_factory=list)  # one for each channel of its mesh

    @property
    def hidden_with(self) -> "Target | None":
        """The parent, if hiding that hides this."""
        return self.parent if self.model.properties.flag("Visibility Inheritance", True) else None

    @property
    def is_level(self) -> bool:
        """Whether an LOD group switches it, whichever of its children was showing when the file was saved."""
        return self.parent is not None and self.parent.model.kind == "LodGroup"

    @property
    def shown(self) -> bool:
        """By its own switch, at rest."""
        return self.is_level or self.model.properties.number(VISIBILITY, 1) > 0


class Extent:
    """Rough sizes of the scene at rest, measured on first use."""

    def __init__(self, targets: Sequence[Target]) -> None:
        """`targets` has parents first."""
        self._targets = targets

    @cached_property
    def size(self) -> float:
        """The diagonal of the bounding box."""
        return float(np.linalg.norm(np.ptp(self._box, axis=0))) or 1.0

    def reach(self, target: Target) -> float:
        """The longest lever that turning or scaling `target` can have, in the scene's units."""
        return math.dist(self._worlds[target][3, :3], (self._box[0] + self._box[1]) / 2) + self.size / 2

    def unit(self, target: Target | None) -> float:
        """The length of a unit of `target`'s space, in the scene's units."""
        return float(np.linalg.norm(self._worlds[target][:3, :3], axis=1).max())

    @cached_property
    def _worlds(self) -> dict[Target | None, Floats]:
        worlds: dict[Target | None, Floats] = {None: np.eye(4)}
        parts = zip(*(target.chain.at_rest for target in self._targets), strict=True)
        for target, local in zip(self._targets, transforms.compose(*map(np.array, parts)), strict=True):
            worlds[target] = local @ worlds[target.parent]
        return worlds

    @cached_property
    def _box(self) -> Floats:
        """(2, 3): around the meshes, or without any, around the nodes."""
        boxes: dict[Object, Floats] = {}
        corners: list[Floats] = [np.empty((0, 3))]
        for target in self._targets:
            for geometry in target.model.sources("Geometry", "Mesh"):
                if geometry not in boxes:
                    boxes[geometry] = _corners(geometry)
                matrix = geometric_matrix(target.model.properties) @ self._worlds[target]
                corners.append(transforms.transform_points(boxes[geometry], matrix))
        points = np.concatenate(corners)
        if not len(points := points[np.isfinite(points).all(axis=1)]):
            points = np.array([world[3, :3] for world in self._worlds.values()])
        return box_around(points)


def _corners(geometry: Object) -> Floats:
    """Of its bounding box. A damaged mesh has none, and is reported where it is placed."""
    with suppress(ModelError):
        if len(points := rows(geometry.record, "Vertices", 3)):
            return np.array(list(product(*((axis.min(), axis.max()) for axis in points.T))))
    return np.empty((0, 3))
