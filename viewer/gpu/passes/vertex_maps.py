"""Weight maps and tints as a texel for each vertex, which `shaders/mapping.glsl` reads."""

import weakref
from collections.abc import Iterator, Sequence

import moderngl
import numpy as np

from viewer.analysis import weights
from viewer.animation import ModelInstance
from viewer.gpu.look import WEIGHT_MODES, Look, Tint
from viewer.gpu.resources.data_textures import DataTexture
from viewer.gpu.resources.draw_list import DrawList
from viewer.gpu.shading.vertex_maps import bone_colours, weight_map
from viewer.maths import Floats
from viewer.model import Placement


class VertexMaps:
    """One texture for a picture's maps and tints, filled again only when they change."""

    def __init__(self, ctx: moderngl.Context) -> None:
        self.texture = DataTexture(ctx, np.float32)
        self._key: object = None
        self._texels: list[dict[tuple[str, int, int], int]] = []

    def load(self, draw_lists: Sequence[DrawList], look: Look) -> None:
        if look.mode not in WEIGHT_MODES and not look.tints:
            return
        subjects = [
            one.instance.revision if look.mode == "cap-distance" else weakref.ref(one.instance.model)
            for one in draw_lists
        ]
        key = (look.mode, look.bones, look.tints, subjects)
        if key != self._key:
            self._fill(draw_lists, look)
            self._key = key
        for one, texels in zip(draw_lists, self._texels, strict=True):
            one.map_texels = texels

    def _fill(self, draw_lists: Sequence[DrawList], look: Look) -> None:
        runs: list[Floats] = []
        texels: list[dict[tuple[str, int, int], int]] = [{} for _ in draw_lists]
        total = 0
        for number, one in enumerate(draw_lists):
            for kind, placement, values in _layers(one.instance, look, first=number == 0):
                for block, rows in weights.block_rows(placement):
                    runs += [values[rows], values[rows][block.copied]]
                    texels[number][kind, placement.node, block.index] = total
                    total += block.count
        self.texture.fill(runs)
        self._texels = texels

    def release(self) -> None:
        self.texture.release()


def _layers(instance: ModelInstance, look: Look, *, first: bool) -> Iterator[tuple[str, Placement, Floats]]:
    """(vertices, 4) for each mesh that has a map or a tint."""
    model = instance.model
    palette = bone_colours(model) if look.mode == "bone-colors" else np.empty((0, 3))
    for placement in model.placements:
        node = placement.node
        if look.mode in WEIGHT_MODES:
            yield "map", placement, weight_map(instance, placement, look.mode, look.bones if first else (), palette)
        if first and (tints := [tint for tint in look.tints if tint.node == node]):
            yield "tint", placement, _tinted(placement, tints)


def _tinted(placement: Placement, tints: Sequence[Tint]) -> Floats:
    """Premultiplied."""
    values = np.zeros((placement.mesh.vertex_count, 4))
    for tint in tints:
        values[np.asarray(tint.vertices, np.intp)] = (*tint.color, 1.0)
    return values
