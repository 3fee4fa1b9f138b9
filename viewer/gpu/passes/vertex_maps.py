"""Weight maps and tints as a texel for each vertex, which `shaders/mapping.glsl` reads."""

import weakref
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

import moderngl
import numpy as np

from viewer.analysis import weights
from viewer.gpu.look import WEIGHT_MODES, Look, Tint
from viewer.gpu.resources.data_textures import DataTexture
from viewer.gpu.resources.draw_list import BATCH_KEY, DrawList
from viewer.gpu.resources.static_batching import Batch
from viewer.gpu.shading.vertex_maps import bone_colours, rigid_weight_map, weight_map
from viewer.maths import Floats
from viewer.model import Placement, VertexBlock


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
        batches = [one.batch and weakref.ref(one.batch.shared) for one in draw_lists]
        key = (look.mode, look.bones, look.tints, subjects, batches)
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
            for key, values in _layers(one, look, first=number == 0):
                runs.append(values)
                texels[number][key] = total
                total += len(values)
        self.texture.fill(runs)
        self._texels = texels

    def release(self) -> None:
        self.texture.release()


def _layers(draw_list: DrawList, look: Look, *, first: bool) -> Iterator[tuple[tuple[str, int, int], Floats]]:
    """(vertices, 4) for each block and batch that has a map or a tint, with its key in `DrawList.map_texels`."""
    instance, model = draw_list.instance, draw_list.instance.model
    batch = draw_list.batch.shared if draw_list.batch else None
    bones, tints = (look.bones, look.tints) if first else ((), ())
    by_node: dict[int, list[Tint]] = {}
    for tint in tints:
        by_node.setdefault(tint.node, []).append(tint)
    palette = bone_colours(model) if look.mode == "bone-colors" else np.empty((0, 3))
    for placement in dict.fromkeys(draw.placement for draw in batch.loose_places) if batch else model.placements:
        node = placement.node
        if look.mode in WEIGHT_MODES:
            for block, values in _by_block(placement, weight_map(instance, placement, look.mode, bones, palette)):
                yield ("map", node, block.index), values
        if node in by_node:
            for block, values in _by_block(placement, _tinted(placement, by_node[node])):
                yield ("tint", node, block.index), values
    if batch and look.mode in WEIGHT_MODES:
        values = rigid_weight_map(model, batch.nodes, look.mode, bones, palette).astype(np.float32)
        yield ("map", *BATCH_KEY), values.repeat(batch.vertex_counts, 0)
    if batch and by_node:
        yield ("tint", *BATCH_KEY), _tinted_batch(batch, by_node)


def _by_block(placement: Placement, values: Floats) -> Iterator[tuple[VertexBlock, Floats]]:
    """A mesh's values in the order of its blocks' vertices, copies included."""
    for block, rows in weights.block_rows(placement):
        yield block, values[rows][block.source_rows()]


def _tinted_batch(batch: Batch, by_node: Mapping[int, Sequence[Tint]]) -> Floats:
    values = np.zeros((len(batch.source_rows), 4), np.float32)
    of_blocks = cache(lambda placement: dict(_by_block(placement, _tinted(placement, by_node[placement.node]))))
    for piece in np.flatnonzero(np.isin(batch.nodes, list(by_node))).tolist():
        block, first = batch.blocks[piece], batch.first_vertices[piece]
        rows = slice(first, first + batch.vertex_counts[piece])
        values[rows] = of_blocks(batch.placements[piece])[block][batch.source_rows[rows] - block.start]
    return values


def _tinted(placement: Placement, tints: Sequence[Tint]) -> Floats:
    """Premultiplied."""
    values = np.zeros((placement.mesh.vertex_count, 4))
    for tint in tints:
        values[np.asarray(tint.vertices, np.intp)] = (*tint.color, 1.0)
    return values
