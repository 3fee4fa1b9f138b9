"""A crowd as instanced draws, from the textures that `shaders/crowd.glsl` reads."""

from collections.abc import Hashable
from dataclasses import replace
from typing import NamedTuple

import moderngl
import numpy as np

from viewer.animation import Crowd, ModelInstance
from viewer.gpu.resources.buffers import Pipeline
from viewer.gpu.resources.data_textures import DataTexture
from viewer.gpu.resources.draw_list import DrawList
from viewer.gpu.resources.draws import Draw
from viewer.gpu.resources.gpu_model import GpuModel
from viewer.gpu.resources.palettes import PaletteLayout, determinant_signs
from viewer.gpu.shading import features
from viewer.gpu.shading.features import ShaderOptions
from viewer.maths import Bools, Floats, Ints
from viewer.model import Material


class GpuCrowd:
    """Every member's matrices in one context. They go up again only when the crowd has changed."""

    def __init__(self, ctx: moderngl.Context) -> None:
        self.matrices = DataTexture(ctx, np.float32)
        self.rosters = {casting: DataTexture(ctx, np.int32) for casting in (False, True)}
        self.stride = 0  # matrices to a member
        self.windings: Ints = np.empty((0, 0), np.intp)  # (palettes, members)
        self.origins: Floats = np.empty((0, 3))
        self._key: Hashable = None

    def update(self, crowd: Crowd, layout: PaletteLayout) -> None:
        if crowd.revision == self._key or not layout.spans:
            return
        matrices = _matrices(crowd, layout.sources)
        signs = determinant_signs(matrices.transpose(1, 2, 0, 3))
        self.windings = layout.shared_signs(signs[1:] * signs[0])
        self.origins, self.stride = matrices[0, 3].T.copy(), len(matrices)
        self.matrices.fill([matrices.transpose(3, 0, 2, 1).reshape(-1, 4)])
        self._key = crowd.revision

    def release(self) -> None:
        for texture in (self.matrices, *self.rosters.values()):
            texture.release()


def _matrices(crowd: Crowd, sources: Ints) -> Floats:
    """(matrices, 4, 3, members): the placement, then these rows of the world matrices followed by the palette."""
    placements = crowd.placements[:, :, :3].transpose(1, 2, 0).astype(np.float32)
    worlds, palettes = crowd.matrices()
    return np.stack(
        [placements, *(worlds[row] if row < len(worlds) else palettes[row - len(worlds)] for row in sources)]
    )


class _Roster(NamedTuple):
    """The members that one draw shows, which all have the same winding."""

    first: int
    number: int
    winding: int


class CrowdDrawList(DrawList):
    """A draw for each part, and another if some members mirror it. Materials stay as at rest, and lamps are off."""

    def __init__(
        self, gpu_model: GpuModel, gpu_crowd: GpuCrowd, crowd: Crowd, to_eye: Floats, *, casting: bool = False
    ) -> None:
        self._crowd, self._gpu_crowd, self._visible = crowd, gpu_crowd, crowd.visible()
        super().__init__(gpu_model, ModelInstance(crowd.model), to_eye, casting=casting)
        gpu_crowd.update(crowd, self.palettes)
        self.matrices = np.broadcast_to(to_eye[:, :3], self.matrices.shape)
        self.origin, self.lamps = (0.0, 0.0, 0.0), []
        self._depths = gpu_crowd.origins @ to_eye[:3, 2] + to_eye[3, 2]
        self._rosters: dict[Draw, _Roster] = {}
        self._roster_texture = gpu_crowd.rosters[casting]
        self._roster_texture.fill(self._share_out(casting))
        self.draws = list(self._rosters)

    def _shown_nodes(self) -> Bools:
        shown: Bools = np.logical_or.reduce(self._visible, axis=1)
        return shown

    def _share_out(self, casting: bool) -> list[Ints]:
        """Share the members out among draws, and return each draw's list of them."""
        nearest_first = np.argsort(-self._depths, kind="stable")
        mirror = int(np.sign(np.linalg.det(self.to_eye[:3, :3])))
        lists, total = [], 0
        for draw in self.draws:
            members = nearest_first[::-1] if features.is_blended(self.material(draw), "lit") else nearest_first
            if not (casting and draw.placement.node in self.gpu_model.shadow_nodes):
                members = members[self._visible[draw.placement.node, members]]
            windings = self._gpu_crowd.windings[draw.palette, members]
            for winding in (1, -1, 0):
                if len(alike := members[windings == winding]):
                    self._rosters[replace(draw)] = _Roster(total, len(alike), winding * mirror)
                    lists.append(alike[:, None])
                    total += len(alike)
        return lists

    def morph_weights(self, draw: Draw) -> Floats:
        return self._crowd.weights()[draw.placement.weight_rows].T

    def pipeline(self, draw: Draw, material: Material, options: ShaderOptions) -> Pipeline:
        return super().pipeline(draw, material, options._replace(crowd=True))

    def winding(self, draw: Draw) -> int:
        return self._rosters[draw].winding

    def repeats(self, draw: Draw) -> int:
        return self._rosters[draw].number * draw.instances

    def render(self, draw: Draw, pipeline: Pipeline, first: int, count: int) -> None:
        roster = self._rosters[draw]
        if pipeline.crowd_span is not None:
            first_joint = 1 + self.palettes.spans[draw.palette].start
            pipeline.crowd_span.value = (roster.first, draw.instances, self._gpu_crowd.stride, first_joint)
        self._gpu_crowd.matrices.use(features.CROWD_MATRICES_UNIT)
        self._roster_texture.use(features.CROWD_ROSTERS_UNIT)
        pipeline.vertex_array.render(draw.gpu_part.mode, count, first, self.repeats(draw))

    def can_be_sorted(self, draw: Draw) -> bool:
        return False

    def depth(self, draw: Draw) -> float:
        return float(self._depths.mean())
