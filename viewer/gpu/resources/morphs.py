"""Morph targets as the textures that `shaders/morphing.glsl` reads."""

from collections.abc import Sequence

import moderngl
import numpy as np

from viewer.gpu.resources.data_textures import data_texture, wrapped_shape
from viewer.gpu.shading.features import texels_per_vertex
from viewer.maths import Floats, Ints
from viewer.model import VertexBlock


class MorphOffsets:
    """Every target of a model in one texture. Each stores the run from its first vertex to its last."""

    def __init__(self, ctx: moderngl.Context, blocks: Sequence[VertexBlock]) -> None:
        self._targets: dict[int, Ints] = {}  # by block; a row is: first texel, first vertex, vertex count, 0
        total = 0
        for block in blocks:
            rows, stride = [], texels_per_vertex(block)
            for target in block.morphs:
                moved = np.asarray(target.vertices)
                first, count = (int(moved.min()), int(np.ptp(moved)) + 1) if len(moved) else (0, 0)
                rows.append((total, block.start + first, count, 0))
                total += count * stride
            self._targets[block.index] = np.array(rows, np.int64).reshape(-1, 4)
        texels = np.zeros(wrapped_shape(ctx, total), np.float32)
        for block in blocks:
            self._fill(texels.reshape(-1, 4), block)
        self.texture = data_texture(ctx, texels)

    def _fill(self, texels: Floats, block: VertexBlock) -> None:
        stride = texels_per_vertex(block)
        for target, (texel, vertex, _, _) in zip(block.morphs, self._targets[block.index], strict=True):
            rows = texel + (np.asarray(target.vertices, np.int64) + block.start - vertex) * stride
            if target.positions is not None:
                texels[rows, :3] = target.positions
            if target.normals is not None:
                texels[rows + 1, :3] = target.normals
            if target.tangents is not None:
                texels[rows + 2, :3] = target.tangents
            if target.uvs is not None:
                texels[rows, 3], texels[rows + 1, 3] = target.uvs.T

    def active(self, block: VertexBlock, weights: Floats) -> Ints:
        """From a row of weights for each member, (members, n, 4) int32 texels: the targets that affect any of them."""
        targets = self._targets[block.index]
        chosen = np.flatnonzero(weights[:, : len(targets)].any(axis=0) * targets[:, 2])
        listed = np.tile(targets[chosen].astype(np.int32), (len(weights), 1, 1))
        listed[..., 3] = weights[:, chosen].astype(np.float32).view(np.int32)
        return listed

    def release(self) -> None:
        self.texture.release()
