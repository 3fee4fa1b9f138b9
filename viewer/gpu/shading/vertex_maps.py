"""A value or a colour for each vertex: the weight maps, and tints. `shaders/mapping.glsl` reads them."""

import colorsys
import math
import weakref
from collections.abc import Iterator, Sequence

import moderngl
import numpy as np

from viewer.analysis import weights
from viewer.animation import ModelInstance
from viewer.gpu.look import WEIGHT_MODES, Look, Tint
from viewer.gpu.passes.draw_list import DrawList
from viewer.gpu.resources.data_textures import DataTexture
from viewer.gpu.shading.weight_colormap import COLD, COUNTS
from viewer.maths import Floats
from viewer.model import Placement, RenderModel

_COUNT_LIMITS = (1, 2, 3, 4, 8)
_HOTTEST = 0.01  # of the model's size
_GOLDEN = (math.sqrt(5) - 1) / 2
_sizes: weakref.WeakKeyDictionary[RenderModel, float] = weakref.WeakKeyDictionary()
_distances: weakref.WeakKeyDictionary[ModelInstance, tuple[object, dict[int, Floats]]] = weakref.WeakKeyDictionary()


def bone_colours(model: RenderModel) -> Floats:
    """(nodes + 1, 3); the last row is for no bone. Neighbours in the tree get far-apart hues."""
    colours = np.tile(COLD, (len(model.nodes) + 1, 1))
    for rank, bone in enumerate(model.bones.tolist()):
        colours[bone] = colorsys.hsv_to_rgb(rank * _GOLDEN % 1, (0.75, 0.5, 0.9)[rank % 3], (1.0, 0.82)[rank % 2])
    return colours


def hottest_distance(model: RenderModel) -> float:
    """What the cap's map shows as red. It is the same in every pose, so that frames can be compared."""
    if model not in _sizes:
        _sizes[model] = float(np.ptp(ModelInstance(model).bounds(), axis=0).max()) or 1.0
    return _sizes[model] * _HOTTEST


def cap_distances(instance: ModelInstance) -> dict[int, Floats]:
    """By node, how far the instance's own cap moves the vertices of each skinned mesh on show."""
    if (cap := instance.influence_cap) is None:
        return {}
    if instance not in _distances or _distances[instance][0] is not instance.pose:
        shown = [one.node for one in instance.model.placements if one.skin and instance.pose.visible[one.node]]
        _distances[instance] = instance.pose, {node: weights.cap_displacement(instance, node, cap) for node in shown}
    return _distances[instance][1]


class VertexMaps:
    """One texture for a picture's maps and tints, filled again only when they change."""

    def __init__(self, ctx: moderngl.Context) -> None:
        self.texture = DataTexture(ctx, np.float32)
        self._key: object = None
        self._texels: list[dict[tuple[str, int, int], int]] = []

    def load(self, posed: Sequence[DrawList], look: Look) -> None:
        if look.mode not in WEIGHT_MODES and not look.tints:
            return
        subjects = [one.instance.pose if look.mode == "cap-distance" else one.instance.model for one in posed]
        key = (look.mode, look.bones, look.tints, [weakref.ref(subject) for subject in subjects])
        if key != self._key:
            self._fill(posed, look)
            self._key = key
        for one, texels in zip(posed, self._texels, strict=True):
            one.map_texels = texels

    def _fill(self, posed: Sequence[DrawList], look: Look) -> None:
        runs: list[Floats] = []
        texels: list[dict[tuple[str, int, int], int]] = [{} for _ in posed]
        total = 0
        for number, one in enumerate(posed):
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
    """(vertices, 4) for each mesh that has a map or a tint. A map's colour comes first, and its heat last."""
    model = instance.model
    palette = bone_colours(model) if look.mode == "bone-colors" else np.empty((0, 3))
    for placement in model.placements:
        node = placement.node
        if look.mode in WEIGHT_MODES:
            values = np.zeros((placement.mesh.vertex_count, 4))
            if look.mode == "weights":
                values[:, 3] = weights.bone_weights(model, node, look.bones if first else ())
            elif look.mode == "bone-colors":
                found = weights.influences(model, node)
                values[:, :3] = np.einsum("nk,nkc->nc", found.weights, palette[found.bones])
            elif look.mode == "influences":
                values[:, :3] = np.array(COUNTS)[np.searchsorted(_COUNT_LIMITS, weights.influence_counts(model, node))]
            elif node in (distances := cap_distances(instance)):
                values[:, 3] = distances[node] / hottest_distance(model)
            yield "map", placement, values
        if first and (tints := [tint for tint in look.tints if tint.node == node]):
            yield "tint", placement, _tinted(placement, tints)


def _tinted(placement: Placement, tints: Sequence[Tint]) -> Floats:
    """Premultiplied."""
    values = np.zeros((placement.mesh.vertex_count, 4))
    for tint in tints:
        values[np.asarray(tint.vertices, np.intp)] = (*tint.color, 1.0)
    return values
