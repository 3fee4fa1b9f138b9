"""Which joints a model has, and which pairs of them are drawn as bones. No GL."""

from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np

from viewer.animation import ModelInstance, sample
from viewer.maths import Bools, Floats, Ints
from viewer.model import RenderModel

_MOST_LIMBS = 16  # a node with more children is a group, whose links as solid bones would hide the model
_FAN = 6  # so many small children are a face, hair or a skirt
_INNER_FAN = 3  # the same for a joint that is itself one of those, as a jaw is
_SMALL = 0.3  # of the skeleton's size: an arm or a leg is longer
_FINGERS = 3  # the fewest that make a hand
_ONWARD, _STRAIGHT = 0.5, 0.95  # cosines of the angle to the link that leads to a joint


@dataclass(frozen=True, eq=False)
class Skeleton:
    """A link runs from a joint to one of its children, and belongs to the former, which swings it."""

    joints: Ints  # node indices
    heads: Ints  # for each link, the node it starts at
    tails: Ints  # and the node it ends at
    tethers: Bools  # links that are no part of the body: from a root on the ground up to the hips, or from a group
    details: Ints = field(default_factory=lambda: np.empty(0, int))  # joints in a fan, with no link from their parent

    @staticmethod
    def of(model: RenderModel) -> "Skeleton":
        if model not in _skeletons:
            is_bone = np.zeros(len(model.nodes), bool)
            is_bone[model.bones] = True
            parents = model.hierarchy.nearest_ancestors(is_bone)[model.bones]
            heads, tails = parents[parents >= 0], model.bones[parents >= 0]
            rest = sample(model, None, 0)[0, :, 3, :3] @ model.space.upright()[:3, :3]
            details = _details(rest, model.bones, parents)
            linked = ~np.isin(tails, details)
            heads, tails = heads[linked], tails[linked]
            tethers = _tethers(model, rest, heads, tails) | (np.bincount(heads)[heads] > _MOST_LIMBS)
            _skeletons[model] = Skeleton(model.bones, heads, tails, tethers, details)
        return _skeletons[model]

    @staticmethod
    def shown(instance: ModelInstance) -> "Skeleton":
        """Less the bones that the instance hides, and their links."""
        whole = Skeleton.of(instance.model)
        if not (hidden := list(instance.hidden_bones)):
            return whole
        kept, joints = ~np.isin(whole.heads, hidden), whole.joints[~np.isin(whole.joints, hidden)]
        return Skeleton(joints, whole.heads[kept], whole.tails[kept], whole.tethers[kept], whole.details)

    def only(self, node: int) -> "Skeleton":
        """One node, which need not be a bone, and the links it owns."""
        owned = self.heads == node
        return Skeleton(np.array([node]), self.heads[owned], self.tails[owned], self.tethers[owned])


def is_static(model: RenderModel) -> bool:
    """Whether it has a mesh and no rig, so that its `bones` are only the nodes that place its parts."""
    return bool(model.placements) and not model.skins and not any(clip.moved_nodes for clip in model.clips)


def _details(rest: Floats, joints: Ints, parents: Ints) -> Ints:
    """The many small children of a joint, whose links would fan across a face. `rest` is each node's place."""
    if np.bincount(parents + 1)[1:].max(initial=0) < _FAN:
        return np.empty(0, int)
    parent_of = dict(zip(joints.tolist(), parents.tolist(), strict=True))
    children: dict[int, list[int]] = {node: [] for node in (-1, *parent_of)}
    for node, parent in parent_of.items():
        children[parent].append(node)
    order = list(children[-1])
    for node in order:  # grows as it goes, so that parents come first
        order.extend(children[node])

    # The longest chain that hangs from each joint: its length, and its last joint.
    lengths, reaches, ends = np.zeros(len(rest)), np.zeros(len(rest)), np.arange(len(rest))
    lengths[joints] = np.linalg.norm(rest[joints] - rest[parents], axis=1)
    for node in reversed(order):
        if (parent := parent_of[node]) >= 0 and reaches[node] + lengths[node] > reaches[parent]:
            reaches[parent], ends[parent] = reaches[node] + lengths[node], ends[node]
    is_small = np.maximum(lengths, reaches) < _SMALL * np.ptp(rest[joints], axis=0).max()

    details: set[int] = set()
    for node in order:
        small = np.array([child for child in children[node] if is_small[child]], int)
        if len(small) < (_INNER_FAN if node in details else _FAN):
            continue
        if (parent := parent_of[node]) >= 0 and node not in details:
            leading, chains = rest[node] - rest[parent], reaches[small] > 0
            onward = _cosines(rest[ends[small]] - rest[small], leading)
            if (onward > _ONWARD).sum() >= max(_FINGERS, len(small) / 2):  # a hand
                small = small[~chains]
            elif len(small) < len(children[node]):  # a chest, whose neck is small beside its arms
                small = small[onward < _STRAIGHT]
        details.update(small.tolist())
    return np.array(sorted(details), int)


def _cosines(vectors: Floats, direction: Floats) -> Floats:
    """Zero for a vector with no length."""
    sizes = np.linalg.norm(vectors, axis=1) * np.linalg.norm(direction)
    cosines: Floats = vectors @ direction / np.where(sizes > 0, sizes, 1)
    return cosines


def _tethers(model: RenderModel, rest: Floats, heads: Ints, tails: Ints) -> Bools:
    """Links from the origin, if the figure has feet to stand on. A tentacle that grows there has none."""
    distances = np.linalg.norm(rest, axis=1)
    reach = np.full(len(rest), 0.05)  # of the figure's; a root may be a little off the ground
    reach[tails] = 0.03
    at_origin = distances <= reach * distances[model.bones].max(initial=0)
    rooted: Bools = at_origin[heads]
    top = rest[tails[rooted], 1].max(initial=0)
    lowest = rest[model.bones[~at_origin[model.bones]], 1].min(initial=np.inf)
    return rooted & bool(abs(lowest) < top / 4)


_skeletons: WeakKeyDictionary[RenderModel, Skeleton] = WeakKeyDictionary()
