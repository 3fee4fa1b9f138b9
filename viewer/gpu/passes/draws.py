"""What is drawn in one GL call, and the list of them that shows a model."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import moderngl
import numpy as np

from viewer.gpu.resources.buffers import Buffers, Pipeline
from viewer.gpu.resources.instancing import Members
from viewer.gpu.resources.palettes import PaletteLayout
from viewer.gpu.shading import features
from viewer.gpu.shading.features import Features, Style
from viewer.maths import Floats, Ints
from viewer.model import Material, Part, Placement


@dataclass(eq=False)
class GpuPart:
    """All that the placements of a part have in common."""

    part: Part
    buffers: Buffers
    indices: Ints
    skinned: bool
    deformation: Features
    mode: int
    textures: list[tuple[int, moderngl.Texture]]
    material: Material
    material_index: int
    material_uniform: bytes
    alpha_varies: bool
    sketched: bool = False  # whether some of its triangles, lines or points were left out
    pipelines: dict[Style, Pipeline] = field(default_factory=dict, init=False)

    @cached_property
    def vertex_range(self) -> range:
        return range(int(self.indices.min()), int(self.indices.max()) + 1)

    @cached_property
    def center(self) -> Floats:
        """(joints, 4): each joint's share of the part's middle. Their posed sum is the posed middle."""
        vertices = self.buffers.vertices
        points = np.column_stack([vertices.positions[self.indices], np.ones(len(self.indices))])
        if not self.skinned or vertices.weights is None or vertices.lanes is None:
            return np.asarray((points.min(axis=0) + points.max(axis=0))[None] / 2)
        weights, lanes = vertices.weights[self.indices], vertices.lanes[self.indices].ravel()
        count = len(self.part.joints)
        shares = [np.bincount(lanes, (weights * axis[:, None]).ravel(), count)[:count] for axis in points.T]
        return np.stack(shares, axis=1) / len(points)

    def pipeline(self, material: Material, style: Style) -> Pipeline:
        """One that draws it with `material`, which is its own or that as a clip has changed it."""
        still = material is self.material
        if still and (known := self.pipelines.get(style)):
            return known
        used = self.deformation | features.surface_features(self.part, material, style)
        if style.crowd:
            used["CROWD"] = 1
        if style.cap:
            used["CAP"] = style.cap
        pipeline = self.buffers.pipeline(used)
        if still:
            self.pipelines[style] = pipeline
        return pipeline

    def capture_pipeline(self, cap: int | None) -> Pipeline:
        used = self.deformation | features.NO_STREAMS | ({"CAP": cap} if cap else {})
        return self.buffers.pipeline(used, capture=True)

    def moved(self, buffers: Buffers, first: int, indices: Ints, *, sketched: bool) -> "GpuPart":
        """The same surface, drawn from other indices, which lie in `buffers` from `first` on."""
        part = replace(self.part, first=first, count=len(indices))
        return replace(self, part=part, buffers=buffers, indices=indices, sketched=sketched)


@dataclass(eq=False, slots=True)
class Draw:
    gpu_part: GpuPart
    placement: Placement
    palette: int  # an index into its plan's `PaletteLayout`
    members: Members | None = None  # what an instanced draw repeats the part for
    copy: "Floats | None" = None  # the (4, 4) matrix of its only member, if it has just one
    bundled: "tuple[Draw, ...]" = ()  # those that it stands for, if it is a bundle

    @property
    def instances(self) -> int:
        return self.members.number if self.members else 1


@dataclass(frozen=True, eq=False)
class Plan:
    draws: list[Draw]
    palettes: PaletteLayout

    def without(self, nodes: Iterable[int]) -> "Plan":
        gone = set(nodes)
        return Plan([draw for draw in self.draws if draw.placement.node not in gone], self.palettes)
