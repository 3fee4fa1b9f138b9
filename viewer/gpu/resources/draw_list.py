"""The draw list: a drawable's visible draws in one picture, with its pose's matrices."""

import moderngl
import numpy as np

from viewer.animation import ModelInstance
from viewer.animation.instance import changes_materials
from viewer.gpu.resources.buffers import Pipeline
from viewer.gpu.resources.draws import Draw, DrawPlan
from viewer.gpu.resources.gpu_model import GpuModel
from viewer.gpu.resources.static_batching import PosedBatch
from viewer.gpu.shading import features
from viewer.gpu.shading.blending import BLEND_MODES
from viewer.gpu.shading.features import ShaderOptions
from viewer.maths import Bools, Floats
from viewer.model import Material

BATCH_KEY = (-1, -1)  # stands for a node and a block, where texels are those of a batch's vertices


class DrawList:
    """An instance's; crowds and combiners subclass it. With `casting`, it lists shadow casters."""

    def __init__(
        self,
        gpu_model: GpuModel,
        instance: ModelInstance,
        to_eye: Floats,
        plan: DrawPlan | None = None,
        *,
        casting: bool = False,
    ) -> None:
        plan = plan or gpu_model.plan(instance)
        self.palettes = plan.palettes
        self.gpu_model = gpu_model
        self.instance = instance
        self.to_eye = to_eye
        self.origin = tuple(to_eye[3, :3].tolist())
        self.matrices = self.palettes.matrices(instance.pose, to_eye)
        self._windings: list[int] | None = None
        self._materials: dict[int, Material] | None = {} if changes_materials(instance) else None
        visible = self._shown_nodes()
        if casting and gpu_model.shadow_nodes:
            visible = visible.copy()
            visible[list(gpu_model.shadow_nodes)] = True
        self.batch = PosedBatch(plan.batch, instance.pose, to_eye, self.material) if plan.batch else None
        self.draws = self._shown_draws(plan, visible)
        if casting:
            casts = not len(instance.model.levels) or instance.model.levels[instance.level].casts_shadow
            self.draws = [draw for draw in self.draws if casts and blocks_light(self.material(draw))]
        self.offset = 0  # of its palettes in the encoder's uniform buffer
        self.first_piece = 0  # of its batch in the encoder's texture
        self.morph_spans: dict[Draw, tuple[int, int]] = {}
        self.sway_texels: dict[tuple[int, int], int] = {}  # the first of each, by node and block
        self.map_texels: dict[tuple[str, int, int], int] = {}  # likewise, for "map" and "tint"
        self.dyes = instance.dyes
        self.lamps = gpu_model.lamps

    def _shown_nodes(self) -> Bools:
        return self.instance.pose.visible

    def _shown_draws(self, plan: DrawPlan, visible: Bools) -> list[Draw]:
        rigid = visible  # a hidden bone takes its rigid parts along, but only some triangles of a skinned one
        if hidden := list(self.instance.hidden_bones):
            rigid = visible.copy()
            rigid[hidden] = False
        draws = [draw for draw in plan.draws if (visible if draw.gpu_part.skinned else rigid)[draw.placement.node]]
        # Of two coplanar surfaces the later shows, and small parts lie on large ones.
        return draws + self.batch.listed(rigid) if self.batch else draws

    def map_span(self, draw: Draw) -> tuple[int, int, int]:
        """The first texel of a draw's map and of its tint, or -1, and the vertex that they belong to."""
        block = draw.gpu_part.part.block
        key, start = (BATCH_KEY, 0) if draw.run else ((draw.placement.node, block.index), block.start)
        return self.map_texels.get(("map", *key), -1), self.map_texels.get(("tint", *key), -1), start

    def morph_weights(self, draw: Draw) -> Floats:
        """One row; a crowd has one for each member."""
        return self.instance.pose.weights[None, draw.placement.weight_rows]

    def material(self, draw: Draw) -> Material:
        if self._materials is None:
            return draw.gpu_part.material
        if (index := draw.gpu_part.material_index) not in self._materials:
            self._materials[index] = self.instance.material(index)
        return self._materials[index]

    def pipeline(self, draw: Draw, material: Material, options: ShaderOptions) -> Pipeline:
        if cap := self.instance.influence_cap:
            options = options._replace(cap=cap)
        return draw.gpu_part.pipeline(material, options, self.instance.skinning)

    def winding(self, draw: Draw) -> int:
        """1, or -1 if the draw is mirrored, or 0 if only some of it is."""
        if draw.run:
            return draw.run.winding
        if self._windings is None:
            self._windings = self.palettes.windings(self.matrices)
        return self._windings[draw.palette]

    def repeats(self, draw: Draw) -> int:
        """How often the draw goes through its indices; 0 if it must be drawn whole."""
        return draw.instances

    def render(self, draw: Draw, pipeline: Pipeline, first: int, count: int) -> None:
        """The GL call itself, for some of the draw's indices, once the encoder has set the state."""
        if draw.run and self.batch:
            self.batch.shared.write(draw.run.indices)
        pipeline.vertex_array.render(draw.gpu_part.mode, count, first, draw.instances)

    def can_be_sorted(self, draw: Draw) -> bool:
        """Whether its triangles can be put in order of depth."""
        return draw.gpu_part.mode == moderngl.TRIANGLES and draw.instances == 1 and not self.instance.hidden_bones

    def depth(self, draw: Draw) -> float:
        """The eye-space Z of a part's middle, which rises towards the eye."""
        joints = self.matrices[self.palettes.spans[draw.palette]]
        center = draw.gpu_part.center if draw.copy is None else draw.gpu_part.center @ draw.copy
        return float(np.vdot(center, joints[:, :, 2]))

    def scales(self, draw: Draw) -> tuple[float, float]:
        """The eye-space length of the mesh's unit and of the model's. An uneven scale counts as its mean."""
        to_eye: Floats
        if draw.run and self.batch:
            to_eye = self.batch.matrices[draw.run.pieces[0], :3]
        else:
            to_eye = self.matrices[self.palettes.spans[draw.palette]][0, :3]
        mesh_to_eye = to_eye if draw.copy is None else draw.copy[:3, :3] @ to_eye
        mesh, model = np.cbrt(np.abs(np.linalg.det([mesh_to_eye, self.to_eye[:3, :3]]))).tolist()
        return mesh, model


def blocks_light(material: Material) -> bool:
    return material.casts_shadow and not material.transmission and BLEND_MODES[features.blend_of(material)].hides
