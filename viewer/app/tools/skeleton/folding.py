"""Which bones start folded in the tree: those that hold fingers, toes or a face."""

import numpy as np

from viewer.animation import sample
from viewer.model import RenderModel
from viewer.model.humanoid import REQUIRED

_ENDS = ("leftHand", "rightHand", "head")
_FEWEST = 3  # bones that are worth a fold, and the branches that make a hand
_SMALL = 0.25  # of the skeleton's size: an arm or a leg is longer


def folded_at_first(model: RenderModel) -> list[int]:
    """A humanoid's hands and head, and in any rig a joint from which several short chains fan out."""
    hierarchy, is_bone = model.hierarchy, np.zeros(len(model.nodes), bool)
    is_bone[model.bones] = True
    parents = hierarchy.nearest_ancestors(is_bone)
    linked = np.flatnonzero(is_bone & (parents >= 0))  # a root may lie far from the body, as under a bird
    if len(linked) < _FEWEST or not (len(model.skins) or len(model.clips) or model.humanoid):
        return []
    rest = sample(model, None, 0)[0, :, 3, :3]
    lengths = np.linalg.norm(rest[linked] - rest[parents[linked]], axis=1)
    links = [*zip(linked.tolist(), parents[linked].tolist(), lengths.tolist(), strict=True)]
    reaches, descendants = [0.0] * len(rest), [0] * len(rest)  # a reach is the length of the longest chain below
    for node, parent, length in reversed(links):
        reaches[parent] = max(reaches[parent], reaches[node] + length)
        descendants[parent] += descendants[node] + 1

    fans = np.bincount(parents[linked], minlength=len(rest)) >= _FEWEST
    folded = fans & (parents >= 0) & (np.array(reaches) < _SMALL * np.ptp(rest[linked], axis=0).max())
    if body := model.humanoid:
        folded[[body[end] for end in _ENDS if descendants[body[end]] >= _FEWEST]] = True
        above = np.isin(np.arange(len(rest)), hierarchy.parents[[body[name] for name in REQUIRED]])
        folded &= ~hierarchy.with_ancestors(above)  # the body itself always shows
    inner = hierarchy.nearest_ancestors(folded) >= 0  # one click opens a hand whole
    return [int(node) for node in np.flatnonzero(folded & ~inner)]
