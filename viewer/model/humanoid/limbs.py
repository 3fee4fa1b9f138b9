"""Limb detection: the runs of three joints that could be an arm or a leg, and the pairs that mirror each other.

Only lengths along the hierarchy count here, so the pose and the bones' axes do not matter. Scores are sums of
log-odds set by hand: 1 is a clear preference.
"""

from itertools import combinations, groupby, product
from math import dist, inf
from typing import Literal, NamedTuple

import numpy as np

from viewer.maths import Floats, Ints
from viewer.model.humanoid.skeleton import Skeleton

Kind = Literal["arm", "leg"]

_LONGEST_RUN = 8  # bones from a limb's top joint to its end, twist bones included
_LONGEST_LEAD = 4  # bones between the trunk and a limb, such as a clavicle
_READINGS = 3  # of one branch that are kept
_BRANCHES = 8  # of one node that are tried against each other


class Tree:
    """A hierarchy with its joints' places. It may hang a node on another parent than the model does."""

    def __init__(self, parents: Ints, points: Floats) -> None:
        self.parents, self.points = parents, points
        self._places = points.tolist()
        self.lengths = np.where(parents < 0, 0, np.linalg.norm(points - points[parents], axis=1))
        self.children: list[list[int]] = [[] for _ in parents]
        for node, parent in enumerate(parents.tolist()):
            if parent >= 0:
                self.children[parent].append(node)
        self.height = np.zeros(len(parents), int)  # in bones, to the furthest tip
        self.reach = np.zeros(len(parents))  # to the tip of its middling branch, which a prop does not lengthen
        for node in reversed(self.below(*np.flatnonzero(parents < 0).tolist())):
            if children := self.children[node]:
                self.height[node] = 1 + max(self.height[child] for child in children)
                reaches = sorted(self.lengths[child] + self.reach[child] for child in children)
                self.reach[node] = reaches[len(reaches) // 2]

    def below(self, *nodes: int) -> list[int]:
        """The nodes and their descendants, breadth first."""
        found = list(nodes)
        for node in found:
            found.extend(self.children[node])
        return found

    def lineage(self, node: int, count: int = 32) -> list[int]:
        """The node and its nearest ancestors."""
        found: list[int] = []
        while node >= 0 and len(found) < count:
            found.append(node)
            node = int(self.parents[node])
        return found

    def distance(self, a: int, b: int) -> float:
        return dist(self._places[a], self._places[b])


class Limb(NamedTuple):
    score: float
    branch: int  # the trunk's child that leads to it
    joints: list[int]  # top, middle and end
    lengths: list[float]  # between them


class Pair(NamedTuple):
    score: float
    margin: float  # over the next best reading of the same branches
    junction: int
    limbs: tuple[Limb, Limb]

    @property
    def length(self) -> float:
        return sum(self.limbs[0].lengths)

    def middle(self, points: Floats, joint: int) -> Floats:
        middle: Floats = (points[self.limbs[0].joints[joint]] + points[self.limbs[1].joints[joint]]) / 2
        return middle

    def across(self, points: Floats) -> Floats:
        """From the second limb's top joint to the first's."""
        across: Floats = points[self.limbs[0].joints[0]] - points[self.limbs[1].joints[0]]
        return across


def limb_pairs(skeleton: Skeleton, tree: Tree, kind: Kind) -> list[Pair]:
    """The best reading of each two sibling branches that mirror each other, best first."""
    by_junction: dict[int, list[list[Limb]]] = {}
    for branch, limbs in groupby(_best_limbs(skeleton, tree, kind), key=lambda limb: limb.branch):
        by_junction.setdefault(int(tree.parents[branch]), []).append(list(limbs))
    pairs = []
    for junction, branches in by_junction.items():
        for first, second in combinations(sorted(branches, reverse=True)[:_BRANCHES], 2):
            readings = ((_pair_score(tree, junction, a, b, kind), (a, b)) for a, b in product(first, second))
            if ranked := sorted((reading for reading in readings if reading[0] > -inf), reverse=True):
                margin = ranked[0][0] - ranked[1][0] if ranked[1:] else inf
                pairs.append(Pair(ranked[0][0], margin, junction, ranked[0][1]))
    return sorted(pairs, reverse=True)


def _pair_score(tree: Tree, junction: int, a: Limb, b: Limb, kind: Kind) -> float:
    length = max(sum(a.lengths), sum(b.lengths))
    offset = abs(tree.distance(junction, a.joints[0]) - tree.distance(junction, b.joints[0]))
    unlike = (abs(a.lengths[0] - b.lengths[0]) + abs(a.lengths[1] - b.lengths[1]) + offset / 2) / length
    apart = tree.distance(a.joints[0], b.joints[0]) / length
    if unlike > 0.25 or apart < 0.02:
        return -inf
    narrow = max(0, 1 - apart / (0.45 if kind == "arm" else 0.12))  # clavicles start close together; arms do not
    return (a.score + b.score) / 2 - 8 * unlike - 2 * narrow


def _best_limbs(skeleton: Skeleton, tree: Tree, kind: Kind) -> list[Limb]:
    """For each child of a node, the best limbs that start at it or a little below, best first."""
    parents = np.append(tree.parents, -1)  # so that -1 is its own parent
    scores, joints, lengths = _runs(skeleton, tree, kind)
    branches, candidates, runs = joints[:, 0], [], np.arange(len(scores))
    for _ in range(_LONGEST_LEAD + 1):
        lead = np.linalg.norm(tree.points[joints[:, 0]] - tree.points[branches], axis=1) / lengths.sum(axis=1)
        scored = scores - 4 * (lead - (0.45 if kind == "arm" else 0.15)).clip(0) - 0.3 * lead
        kept = (parents[branches] >= 0) & (lead < 1)
        candidates.append((branches[kept], scored[kept], runs[kept]))
        branches = parents[branches]
    branches, scored, runs = map(np.concatenate, zip(*candidates, strict=True))
    order = np.lexsort((-scored, branches))
    branches, scored, runs = branches[order], scored[order], runs[order]
    rows = np.flatnonzero(np.arange(len(branches)) - np.searchsorted(branches, branches) < _READINGS)
    columns = (scored[rows], branches[rows], joints[runs[rows]], lengths[runs[rows]])
    return [Limb(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]


def _runs(skeleton: Skeleton, tree: Tree, kind: Kind) -> tuple[Floats, Ints, Floats]:
    """Every likely run down the hierarchy: its score, its three joints, and the two lengths between them."""
    points, named = tree.points, skeleton.hinted
    jointed = np.isin(np.arange(len(points)), tree.parents[skeleton.is_bone]) & (tree.parents >= 0)
    forks = np.bincount(tree.parents[jointed], minlength=len(points))  # children with bones of their own below
    passive = np.maximum(named("twist"), named("helper"))
    joint = -0.5 * named("twist") - 0.7 * (named("helper") + named("other")) - 1.2 * ~skeleton.is_bone
    joint -= 0.5 * (skeleton.skinned & (skeleton.mass < 1e-7))
    own, other = ("arm", "leg") if kind == "arm" else ("leg", "arm")
    inner = joint + 0.25 * (named(own) - named(other) - 2 * named("clavicle") - named("foot")) - 0.8 * (forks > 2)
    outer = joint + 0.5 * named("hand" if kind == "arm" else "foot") + 0.3 * (tree.height > 0) - 0.5 * named("toe")
    if kind == "arm":
        outer += 0.6 * (forks > 1)  # fingers
    skipping = 0.5 - 0.3 * passive + 1.0 * (forks > 2)

    ancestors, parents = [np.arange(len(points))], np.append(tree.parents, -1)
    walked, skipped = [np.zeros(len(points))], [np.zeros(len(points))]
    for _ in range(_LONGEST_RUN):
        walked.append(walked[-1] + tree.lengths[ancestors[-1]])
        ancestors.append(parents[ancestors[-1]])
        skipped.append(skipped[-1] + skipping[ancestors[-1]])
    found = []
    for near, far in combinations(range(1, _LONGEST_RUN + 1), 2):
        top, middle, end = ancestors[far], ancestors[near], ancestors[0]
        upper, lower = (np.linalg.norm(points[a] - points[b], axis=1) for a, b in ((top, middle), (middle, end)))
        length, ratio = upper + lower, np.log(upper / lower)
        shape = -2.5 * (ratio - 0.05) ** 2 - 12 * (walked[far] / length - 1)  # twist bones lie along their limb
        shape -= (3 * (tree.reach / length - 0.5)).clip(0, 1 + jointed) + skipped[far - 1] - skipping[middle]
        if near > 1:  # a long lower half with a joint in it is more likely both halves
            shape -= 2.5 * ratio.clip(None, 0) ** 2
        if kind == "leg":  # a rig is built with its knees straighter than its ankles
            shape -= 2 * (1 - np.linalg.norm(points[top] - points[end], axis=1) / length)
        score = 1.5 * np.log(length) + shape + inner[top] + inner[middle] + outer
        kept = (top >= 0) & (np.abs(ratio) < 1.1) & (shape > -4)
        found.append((score[kept], np.stack([top, middle, end], 1)[kept], np.stack([upper, lower], 1)[kept]))
    scores, joints, lengths = map(np.concatenate, zip(*found, strict=True))
    return scores, joints, lengths


def with_feet_attached(skeleton: Skeleton, tree: Tree) -> Tree | None:
    """For a rig whose feet are IK targets under its root: the tree with each hung on the shin that ends at it."""
    parents, points = tree.parents.copy(), tree.points
    fleshy = skeleton.mass > 1e-7 if skeleton.mass.any() else skeleton.is_bone
    shins = np.flatnonzero(fleshy & (tree.height <= 2) & (tree.lengths > 0))
    shins = shins[[not fleshy[tree.children[shin]].any() or tree.height[shin] == 1 for shin in shins]]
    loose = [node for node in np.flatnonzero(fleshy & (tree.height <= 3)).tolist() if not tree.children[node][3:]]
    trunks = {int(node) for node in tree.parents[tree.height >= 4]} | {-1}
    feet = [node for node in loose if tree.parents[node] in trunks or not fleshy[tree.parents[node]]]
    for foot in feet[:64]:
        thighs = tree.parents[shins]
        upper, lower = points[shins] - points[thighs], points[foot] - points[shins]
        ratio = np.linalg.norm(lower, axis=1) / tree.lengths[shins]
        cosine = (upper * lower).sum(axis=1) / (ratio * tree.lengths[shins] ** 2)
        misfit = np.where(
            (ratio > 0.5) & (ratio < 2) & (cosine > 0.2), np.abs(np.log(ratio)) + 4 * (1 - cosine), np.inf
        )
        for row in np.argsort(misfit)[:3]:
            line = tree.lineage(int(shins[row]))
            top = [node for node in tree.lineage(foot) if fleshy[node] and node not in line]
            if misfit[row] < np.inf and top == [foot] and tree.parents[foot] not in line[:3]:
                if all(parents[node] == tree.parents[node] for node in line):  # so that no cycle forms
                    parents[foot] = shins[row]
                break
    return Tree(parents, points) if (parents != tree.parents).any() else None
