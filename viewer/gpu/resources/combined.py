"""A combiner in one context. Vertices and placements go up once; only indices ever change."""

import moderngl
import numpy as np

from viewer.animation import ModelInstance
from viewer.compose import Combiner
from viewer.compose.surface import Surface
from viewer.gpu.device.context import GraphicsError
from viewer.gpu.resources.buffers import Pipeline
from viewer.gpu.resources.data_textures import DataTexture
from viewer.gpu.resources.draw_list import DrawList
from viewer.gpu.resources.draws import Draw
from viewer.gpu.resources.gpu_model import GpuModel
from viewer.gpu.shading import features
from viewer.gpu.shading.features import ShaderOptions
from viewer.maths import Floats
from viewer.model import Material

# Linear: green, yellow, orange, red, violet, blue.
STAGE_TINTS = np.array(
    [(0.1, 0.8, 0.15), (0.95, 0.8, 0.05), (1, 0.3, 0.02), (0.9, 0.04, 0.06), (0.5, 0.1, 0.9), (0.05, 0.35, 1)]
)
# Where `shaders/combining.glsl` finds each stream among a vertex's 24 numbers.
_COLUMNS = {"positions": 0, "normals": 4, "tangents": 8, "uv0": 12, "uv1": 14, "colors": 16}
_TINT_COLUMN = 20
# A combined model has no morphs or copies, so their units are free.
_VERTICES_UNIT, _PLACEMENTS_UNIT = features.MORPH_OFFSETS_UNIT, features.COPIES_UNIT
_BATCH = 1 << 20  # indices made at a time


class _Indices:
    """A surface's slots as an index buffer, with room for every placement's largest stage."""

    def __init__(self, ctx: moderngl.Context, surface: Surface) -> None:
        self._per_slot = 3 * surface.chunk_size
        self.buffer = ctx.buffer(reserve=4 * self._per_slot * max(surface.capacity, 1), dynamic=True)
        self.count = 0
        self._revision = 0

    def catch_up(self, surface: Surface, combiner: Combiner) -> int:
        if self._revision == surface.revision:
            return 0
        changed = surface.changed_since(self._revision)
        step = max(_BATCH // self._per_slot, 1)
        for first in range(0, len(changed), step):
            slots = changed[first : first + step]
            indices = surface.indices(slots, combiner.mirrored)
            cuts = ((slots[1:] - slots[:-1] > 1).nonzero()[0] + 1).tolist()
            for start, end in zip([0, *cuts], [*cuts, len(slots)], strict=True):
                self.buffer.write(indices[start:end].data, 4 * self._per_slot * slots.item(start))
        self._revision, self.count = surface.revision, surface.slot_count * self._per_slot
        return 4 * self._per_slot * len(changed)


class GpuCombiner:
    """It holds no reference to the combiner, so that the combiner can go."""

    def __init__(self, ctx: moderngl.Context, combiner: Combiner) -> None:
        self._ctx = ctx
        self.center = combiner.bounds().mean(axis=0)  # placements count from here, to stay exact in float32
        self.indices: list[_Indices] = []
        self._pipelines: dict[tuple[Draw, ShaderOptions], Pipeline] = {}
        self._vertices, self._placements = DataTexture(ctx, np.float32), DataTexture(ctx, np.float32)
        try:
            _ = ctx.error  # reading clears what is not ours
            self._vertices.fill([_vertex_texels(combiner)])
            self._placements.fill([_placement_texels(combiner, self.center)])
            self.indices.extend(_Indices(ctx, surface) for surface in combiner.all_surfaces)
            if (error := ctx.error) != "GL_NO_ERROR":
                raise GraphicsError(f"the OpenGL driver could not take {combiner.count:,} placements ({error})")
        except BaseException:
            self.release()
            raise

    def catch_up(self, combiner: Combiner) -> int:
        """Upload what has changed, and count its bytes."""
        pairs = zip(self.indices, combiner.all_surfaces, strict=True)
        return sum(indices.catch_up(surface, combiner) for indices, surface in pairs)

    def pipeline(self, draw: Draw, options: ShaderOptions) -> Pipeline:
        if (draw, options) not in self._pipelines:
            gpu_part = draw.gpu_part
            used = gpu_part.deformation | features.surface_features(gpu_part.part, gpu_part.material, options)
            program = gpu_part.buffers.program(used | {"COMBINED": 1})
            vertex_array = self._ctx.vertex_array(program, [], self.indices[draw.placement.node].buffer)
            self._pipelines[draw, options] = Pipeline(program, vertex_array)
        return self._pipelines[draw, options]

    def render(self, draw: Draw, pipeline: Pipeline, color_source: int) -> None:
        block = draw.gpu_part.part.block
        values = {
            "stage_vertices": _VERTICES_UNIT,
            "placements": _PLACEMENTS_UNIT,
            "surface_span": (block.start, block.source_count),
            "color_source": color_source,
        }
        for name, value in values.items():
            if isinstance(uniform := pipeline.vertex_array.program.get(name, None), moderngl.Uniform):
                uniform.value = value
        self._vertices.use(_VERTICES_UNIT)
        self._placements.use(_PLACEMENTS_UNIT)
        pipeline.vertex_array.render(moderngl.TRIANGLES, self.indices[draw.placement.node].count)

    def release(self) -> None:
        for pipeline in self._pipelines.values():
            pipeline.vertex_array.release()
        for indices in self.indices:
            indices.buffer.release()
        self._vertices.release()
        self._placements.release()


class CombinerDrawList(DrawList):
    """The draws of `combiner.model`, which has a node for each surface, with the combiner's indices."""

    def __init__(
        self, gpu_model: GpuModel, uploaded: GpuCombiner, combiner: Combiner, to_eye: Floats, *, casting: bool
    ) -> None:
        centered = np.eye(4)
        centered[3, :3] = uploaded.center
        super().__init__(gpu_model, ModelInstance(combiner.model), centered @ to_eye, casting=casting)
        uploaded.catch_up(combiner)
        self.draws = [draw for draw in self.draws if uploaded.indices[draw.placement.node].count]
        self._uploaded = uploaded
        self._color_source = 1 if combiner.tint else 0 if combiner.colors is None else 2

    def pipeline(self, draw: Draw, material: Material, options: ShaderOptions) -> Pipeline:
        return self._uploaded.pipeline(draw, options)

    def repeats(self, draw: Draw) -> int:
        return 0

    def render(self, draw: Draw, pipeline: Pipeline, first: int, count: int) -> None:
        self._uploaded.render(draw, pipeline, self._color_source)

    def can_be_sorted(self, draw: Draw) -> bool:
        return False


def _vertex_texels(combiner: Combiner) -> Floats:
    model = combiner.model
    numbers = np.ones((len(model.vertices.positions), 24), np.float32)
    for name, column in _COLUMNS.items():
        if (stream := getattr(model.vertices, name)) is not None:
            numbers[:, column : column + stream.shape[1]] = stream
    for placement in model.placements:
        for block in placement.mesh.blocks:
            for stage, triangles in enumerate(combiner.all_surfaces[placement.node].stage_triangles):
                numbers[block.start + triangles.ravel(), _TINT_COLUMN:-1] = STAGE_TINTS[stage % len(STAGE_TINTS)]
    return numbers.reshape(-1, 4)


def _placement_texels(combiner: Combiner, center: Floats) -> Floats:
    texels = combiner.matrices.transpose(0, 2, 1).copy()
    texels[:, :3, 3] -= center
    texels[:, 3] = 1.0 if combiner.colors is None else combiner.colors
    return texels.reshape(-1, 4)
