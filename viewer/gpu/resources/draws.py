"""Draw calls: a part on the GPU, its instanced copies, and the plan that lists a model's draws."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import moderngl
import numpy as np

from viewer.animation.deform import Skinning, uses_dual_quaternions
from viewer.gpu.resources.buffers import Buffers, Pipeline
from viewer.gpu.resources.data_textures import DataTexture
from viewer.gpu.resources.palettes import PaletteLayout
from viewer.gpu.shading import features
from viewer.gpu.shading.features import Features, ShaderOptions
from viewer.gpu.software.proxy_lod import Simplifier, proxy_indices
from viewer.maths import Floats, Ints
from viewer.model import Material, Part, Placement
from viewer.model.materials import Slot

if TYPE_CHECKING:
    from viewer.gpu.resources.static_batching import Batch


@dataclass(eq=False)
class GpuPart:
    """All that the placements of a part have in common."""

    part: Part
    buffers: Buffers
    indices: Ints
    skinned: bool
    deformation: Features
    mode: int
    textures: list[tuple[Slot, moderngl.Texture]]
    material: Material
    material_index: int
    material_uniform: bytes
    alpha_varies: bool
    simplified: bool = False  # whether some of its triangles, lines or points were left out
    pipelines: dict[tuple[ShaderOptions, Skinning | None], Pipeline] = field(default_factory=dict, init=False)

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

    @cached_property
    def radius(self) -> float:
        """Half the diagonal of its box, in the mesh's space."""
        return float(np.linalg.norm(np.ptp(self.buffers.vertices.positions[self.indices], axis=0))) / 2

    @cached_property
    def closed(self) -> bool:
        """Whether its front faces hide its back faces from any eye outside it."""
        from viewer.gpu.software.closed_meshes import stays_closed

        return not self.simplified and stays_closed(self.buffers.vertices, self.part, self.indices)

    def pipeline(self, material: Material, options: ShaderOptions, skinning: Skinning | None = None) -> Pipeline:
        """The pipeline that draws it with `material`, which is its own or that as a clip has changed it."""
        still = material is self.material
        if still and (known := self.pipelines.get((options, skinning))):
            return known
        used = self._deformation(skinning) | features.surface_features(self.part, material, options)
        if options.crowd:
            used["CROWD"] = 1
        if options.cap:
            used["CAP"] = options.cap
        pipeline = self.buffers.pipeline(used)
        if still:
            self.pipelines[options, skinning] = pipeline
        return pipeline

    def capture_pipeline(self, cap: int | None, skinning: Skinning | None = None) -> Pipeline:
        used = self._deformation(skinning) | features.NO_STREAMS | ({"CAP": cap} if cap else {})
        return self.buffers.pipeline(used, capture=True)

    def _deformation(self, skinning: Skinning | None) -> Features:
        if self.skinned and uses_dual_quaternions(self.part.block, skinning):
            return self.deformation | {"DUAL_QUATERNION": 1, "DQ_WEIGHTS": skinning is None}
        return self.deformation

    def moved(self, buffers: Buffers, first: int, indices: Ints, *, simplified: bool) -> "GpuPart":
        """The same surface, drawn from other indices, which lie in `buffers` from `first` on."""
        part = replace(self.part, first=first, count=len(indices))
        return replace(self, part=part, buffers=buffers, indices=indices, simplified=simplified)


class Copies(NamedTuple):
    """The rigid copies that an instanced draw repeats a part for: a range of a `CopyTexture`."""

    first: int  # in matrices
    number: int
    windings: tuple[int, ...]  # those among them: 1, and -1 for mirrored ones


class CopyTexture:
    """`add` every set of copies, then `upload` them. `shaders/data.glsl` reads three texels to a matrix."""

    def __init__(self, ctx: moderngl.Context) -> None:
        self._matrices: list[Floats] = []
        self._total = 0
        self.texture = DataTexture(ctx, np.float32)

    def add(self, matrices: Floats) -> Copies:
        """Take (copies, 4, 4) matrices."""
        windings = set(np.where(np.linalg.det(matrices[:, :3, :3]) < 0, -1, 1).tolist())
        added = Copies(self._total, len(matrices), tuple(windings))
        self._matrices.append(matrices)
        self._total += len(matrices)
        return added

    def upload(self) -> None:
        if self._total:
            self.texture.fill([np.concatenate(self._matrices)[:, :, :3].transpose(0, 2, 1).reshape(-1, 4)])
        self._matrices = []


class IndexList(NamedTuple):
    """Indices for a static batch's buffer."""

    first: int  # where they go in it
    values: Ints


class Run(NamedTuple):
    """Pieces of a static batch that one call draws."""

    pieces: Ints
    rows: range  # of the batch's index buffer, once `indices` are written to it
    indices: IndexList
    winding: int  # 1, or 0 if they are flat


@dataclass(eq=False, slots=True)
class Draw:
    gpu_part: GpuPart
    placement: Placement
    palette: int  # an index into its plan's `PaletteLayout`
    copies: Copies | None = None  # what an instanced draw repeats the part for
    copy: "Floats | None" = None  # the (4, 4) matrix of its only copy, if it has just one
    run: Run | None = None  # if set, `gpu_part` gives only its surface, and `placement` and `palette` say nothing

    @property
    def first(self) -> int:
        """Its first index in the buffer."""
        return self.run.rows.start if self.run else self.gpu_part.part.first

    @property
    def count(self) -> int:
        """Of its indices."""
        return len(self.run.rows) if self.run else self.gpu_part.part.count

    @property
    def instances(self) -> int:
        return self.copies.number if self.copies else 1


@dataclass(frozen=True, eq=False)
class DrawPlan:
    """The draws of one variant and detail level of a model. No pose changes it."""

    draws: list[Draw]
    palettes: PaletteLayout
    batch: "Batch | None" = None  # the small rigid parts, which are then not among `draws`

    def without(self, nodes: Iterable[int]) -> "DrawPlan":
        gone = set(nodes)
        return DrawPlan([draw for draw in self.draws if draw.placement.node not in gone], self.palettes)

    def proxy(self, buffers: Buffers, simplify: Simplifier = proxy_indices) -> "DrawPlan":
        """Its proxy LOD, or itself if it is light."""
        repeats: Counter[Part] = Counter()
        for draw in self.draws:
            repeats[draw.gpu_part.part] += draw.instances
        gpu_parts = dict.fromkeys(draw.gpu_part for draw in self.draws)
        indices = {one.part: one.indices for one in gpu_parts}
        if not (lighter := simplify(buffers.vertices, indices, repeats)):
            return self
        derived, firsts = buffers.derive(list(lighter.values()))
        first_of = dict(zip(lighter, firsts, strict=True))
        proxies = {
            one: one.moved(derived, first_of[one.part], lighter[one.part], simplified=True)
            for one in gpu_parts
            if one.part in lighter
        }
        draws = [replace(draw, gpu_part=proxies.get(draw.gpu_part, draw.gpu_part)) for draw in self.draws]
        return DrawPlan(draws, self.palettes)
