"""Which joints a model has, and which pairs of them are drawn as bones. No GL."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from viewer.maths import Ints
from viewer.model import RenderModel


@dataclass(frozen=True, eq=False)
class Skeleton:
    """A link runs from a joint to one of its children, and belongs to the former, which swings it."""

    joints: Ints  # node indices
    heads: Ints  # for each link, the node it starts at
    tails: Ints  # and the node it ends at

    @staticmethod
    def of(model: RenderModel) -> "Skeleton":
        if model not in _skeletons:
            is_bone = np.zeros(len(model.nodes), bool)
            is_bone[model.bones] = True
            parents = model.hierarchy.nearest_ancestors(is_bone)[model.bones]
            _skeletons[model] = Skeleton(model.bones, parents[parents >= 0], model.bones[parents >= 0])
        return _skeletons[model]

    def only(self, nodes: list[int]) -> "Skeleton":
        """These nodes, which need not be bones, and the links they own."""
        owned = np.isin(self.heads, nodes)
        return Skeleton(np.array(nodes, int), self.heads[owned], self.tails[owned])


_skeletons: WeakKeyDictionary[RenderModel, Skeleton] = WeakKeyDictionary()
