"""Which joints a model has, and which pairs of them are drawn as bones. No GL."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from viewer.animation import ModelInstance, sample
from viewer.maths import Bools, Ints
from viewer.model import RenderModel

_MOST_LIMBS = 16  # a node with more children is a group, whose links as solid bones would hide the model


@dataclass(frozen=True, eq=False)
class Skeleton:
    """A link runs from a joint to one of its children, and belongs to the former, which swings it."""

    joints: Ints  # node indices
    heads: Ints  # for each link, the node it starts at
    tails: Ints  # and the node it ends at
    tethers: Bools  # links that are no part of the body: from a root on the ground up to the hips, or from a group

    @staticmethod
    def of(model: RenderModel) -> "Skeleton":
        if model not in _skeletons:
            is_bone = np.zeros(len(model.nodes), bool)
            is_bone[model.bones] = True
            parents = model.hierarchy.nearest_ancestors(is_bone)[model.bones]
            heads, tails = parents[parents >= 0], model.bones[parents >= 0]
            tethers = _tethers(model, heads, tails) | (np.bincount(heads)[heads] > _MOST_LIMBS)
            _skeletons[model] = Skeleton(model.bones, heads, tails, tethers)
        return _skeletons[model]

    @staticmethod
    def shown(instance: ModelInstance) -> "Skeleton":
        """Less the bones that the instance hides, and their links."""
        whole = Skeleton.of(instance.model)
        if not (hidden := list(instance.hidden_bones)):
            return whole
        kept, joints = ~np.isin(whole.heads, hidden), whole.joints[~np.isin(whole.joints, hidden)]
        return Skeleton(joints, whole.heads[kept], whole.tails[kept], whole.tethers[kept])

    def only(self, node: int) -> "Skeleton":
        """One node, which need not be a bone, and the links it owns."""
        owned = self.heads == node
        return Skeleton(np.array([node]), self.heads[owned], self.tails[owned], self.tethers[owned])


def _tethers(model: RenderModel, heads: Ints, tails: Ints) -> Bools:
    """Links from the origin, if the figure has feet to stand on. A tentacle that grows there has none."""
    rest = sample(model, None, 0)[0, :, 3, :3] @ model.space.upright()[:3, :3]
    distances = np.linalg.norm(rest, axis=1)
    at_origin = distances <= 0.03 * distances[model.bones].max(initial=0)
    rooted: Bools = at_origin[heads]
    top = rest[tails[rooted], 1].max(initial=0)
    lowest = rest[model.bones[~at_origin[model.bones]], 1].min(initial=np.inf)
    return rooted & bool(abs(lowest) < top / 4)


_skeletons: WeakKeyDictionary[RenderModel, Skeleton] = WeakKeyDictionary()
