"""Per-vertex values of the weight views, computed on the CPU."""

import colorsys
import math
import weakref
from collections.abc import Sequence

import numpy as np

from viewer.analysis import weights
from viewer.animation import ModelInstance
from viewer.gpu.shading.features import Mode
from viewer.gpu.shading.weight_colormap import COUNTS, ZERO_COLOR
from viewer.maths import Floats, Ints
from viewer.model import Placement, RenderModel

_COUNT_LIMITS = (1, 2, 3, 4, 8)
_HOTTEST = 0.01  # of the model's size
_GOLDEN = (math.sqrt(5) - 1) / 2
_sizes: weakref.WeakKeyDictionary[RenderModel, float] = weakref.WeakKeyDictionary()
_distances: weakref.WeakKeyDictionary[ModelInstance, tuple[int, dict[int, Floats]]] = weakref.WeakKeyDictionary()


def bone_colours(model: RenderModel) -> Floats:
    """(nodes + 1, 3); the last row is for no bone. Neighbours in the tree get far-apart hues."""
    colours = np.tile(ZERO_COLOR, (len(model.nodes) + 1, 1))
    for rank, bone in enumerate(model.bones.tolist()):
        colours[bone] = colorsys.hsv_to_rgb(rank * _GOLDEN % 1, (0.75, 0.5, 0.9)[rank % 3], (1.0, 0.82)[rank % 2])
    return colours


def hottest_distance(model: RenderModel) -> float:
    """The cap distance at the top of the colour ramp. It is the same in every pose, so that frames can be compared."""
    if model not in _sizes:
        _sizes[model] = float(np.ptp(ModelInstance(model).bounds(), axis=0).max()) or 1.0
    return _sizes[model] * _HOTTEST


def cap_distances(instance: ModelInstance) -> dict[int, Floats]:
    """By node, how far the instance's own cap and skinning move the vertices of each skinned mesh on show."""
    if (cap := instance.influence_cap) is None and instance.skinning is None:
        return {}
    if instance not in _distances or _distances[instance][0] != instance.revision:
        shown = [one.node for one in instance.model.placements if one.skin and instance.pose.visible[one.node]]
        _distances[instance] = (
            instance.revision,
            {node: weights.cap_displacement(instance, node, cap) for node in shown},
        )
    return _distances[instance][1]


def weight_map(
    instance: ModelInstance, placement: Placement, mode: Mode, bones: Sequence[int], palette: Floats
) -> Floats:
    """(vertices, 4): a colour, or in the last column a place on the colour ramp. `palette` is `bone_colours`."""
    if mode != "cap-distance":
        return _influence_map(instance.model, weights.influences(instance.model, placement.node), mode, bones, palette)
    values = np.zeros((placement.mesh.vertex_count, 4))
    if placement.node in (distances := cap_distances(instance)):
        values[:, 3] = distances[placement.node] / hottest_distance(instance.model)
    return values


def rigid_weight_map(model: RenderModel, nodes: Ints, mode: Mode, bones: Sequence[int], palette: Floats) -> Floats:
    """(nodes, 4): what `weight_map` has for every vertex without weights that each of these nodes places."""
    carriers = np.array([weights.carrier(model, node) for node in nodes.tolist()])[:, None]
    return _influence_map(model, weights.Influences(carriers, np.ones(carriers.shape)), mode, bones, palette)


def _influence_map(
    model: RenderModel, found: weights.Influences, mode: Mode, bones: Sequence[int], palette: Floats
) -> Floats:
    values = np.zeros((len(found.bones), 4))
    if mode == "weights":
        values[:, 3] = (found.weights * np.isin(found.bones, [model.nodes.index(bone) for bone in bones])).sum(axis=1)
    elif mode == "bone-colors":
        values[:, :3] = np.einsum("nk,nkc->nc", found.weights, palette[found.bones])
    elif mode == "influences":
        values[:, :3] = np.array(COUNTS)[np.searchsorted(_COUNT_LIMITS, np.count_nonzero(found.weights, axis=1))]
    return values
