"""Body plan matching: two legs, a trunk, two arms and a head, which stand upright."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from viewer.maths import Floats
from viewer.maths.surfaces import unit
from viewer.model.humanoid.bones import ARM, LEG, SIDES
from viewer.model.humanoid.extremities import face, fingers, toes
from viewer.model.humanoid.limbs import Pair, Tree, limb_pairs, with_feet_attached
from viewer.model.humanoid.skeleton import Skeleton
from viewer.model.scene_graph import axis_vector

_ARM_PAIRS = 200  # that are tried, best first
_BODIES = 12
_CLOSE = 0.15  # a lead in score below which a choice is doubtful
_UPRIGHT = 0.7  # the cosine between the legs and the trunk, from which a body stands


@dataclass(frozen=True)
class Body:
    score: float
    tree: Tree
    arms: Pair
    legs: Pair
    trunk: list[int]  # from where the legs branch off to where the arms do

    def up(self, points: Floats) -> Floats:
        return unit(self.arms.middle(points, 0) - self.legs.middle(points, 0))

    def uprightness(self, pose: Floats) -> float:
        """1 if the legs carry on the line of the trunk, 0 on all fours."""
        points = pose[:, 3, :3]
        return float(self.up(points) @ unit(self.legs.middle(points, 0) - self.legs.middle(points, 2)))


def match_body(skeleton: Skeleton) -> tuple[dict[str, int], set[str]] | None:
    """The bones by name, and the names of the doubtful ones."""
    found = _best_match(skeleton)
    if found and _names_lie(skeleton, found[0]):
        skeleton.hints = [frozenset()] * len(skeleton.hints)
        return _best_match(skeleton)
    return found


def _names_lie(skeleton: Skeleton, bones: dict[str, int]) -> bool:
    """Whether several limb bones are named as other parts of the body."""
    arm, leg, trunk = {"arm", "hand", "clavicle", "thumb"}, {"leg", "foot", "toe", "hips"}, {"head", "neck"}
    lies = 0
    for parts, own, other in ((ARM, arm, leg | trunk), (LEG, leg, arm | trunk)):
        named = (skeleton.hints[bones[side + part]] for side in SIDES for part in parts)
        lies += sum(bool(hints & other) and not hints & own for hints in named)
    return lies > 1


def _best_match(skeleton: Skeleton) -> tuple[dict[str, int], set[str]] | None:
    bodies = [body for tree in _trees(skeleton) for body in _bodies(skeleton, tree)]
    bodies.sort(key=lambda body: -body.score)
    for body in bodies[:_BODIES]:
        if body.score < bodies[0].score - 2:  # a beast's lesser branches make no humanoid
            break
        if (pose := _standing_pose(skeleton, body)) is not None and (found := _bones(skeleton, body, pose)):
            return found
    return None


def _trees(skeleton: Skeleton) -> Iterator[Tree]:
    parents = np.where(skeleton.is_prop, -1, skeleton.parents)
    tree = Tree(parents, skeleton.rest[:, 3, :3])
    if np.count_nonzero(tree.lengths) < 12:  # a file of clips may leave every offset to its keys
        tree = Tree(parents, next(skeleton.played(0), skeleton.rest)[:, 3, :3])
    yield tree
    if attached := with_feet_attached(skeleton, tree):
        yield attached


def _bodies(skeleton: Skeleton, tree: Tree) -> Iterator[Body]:
    legs_below: dict[int, list[Pair]] = {}
    for legs in limb_pairs(skeleton, tree, "leg"):
        for node in tree.lineage(legs.junction, 3):  # the hips may carry only the legs
            legs_below.setdefault(node, []).append(legs)
    for arms in limb_pairs(skeleton, tree, "arm")[:_ARM_PAIRS]:
        spine = tree.lineage(arms.junction)
        for steps, fork in enumerate(spine[1:], 1):
            for legs in legs_below.get(fork, [])[:6]:
                branches = {limb.branch for limb in legs.limbs}
                taken = {*spine[:steps], *(limb.branch for limb in arms.limbs)}
                if taken & (branches | {*tree.lineage(legs.junction, 3)}):
                    continue
                trunk = np.linalg.norm(arms.middle(tree.points, 0) - legs.middle(tree.points, 0)) / legs.length
                reach = arms.length / legs.length
                if 0.2 < trunk < 4 and 0.25 < reach < 3.5:
                    odd = np.log(reach / 0.7) ** 2 + 0.5 * np.log(trunk / 0.6) ** 2
                    yield Body(arms.score + legs.score - odd, tree, arms, legs, spine[steps::-1])


def _standing_pose(skeleton: Skeleton, body: Body) -> "Floats | None":
    """A mesh is modelled as its owner stands, so one modelled on all fours is a beast, even if a clip rears it up."""
    if any(all("other" in skeleton.hints[node] for node in pair.limbs[0].joints) for pair in (body.arms, body.legs)):
        return None  # wings, say
    bound = skeleton.bind[:, 3, :3]
    if skeleton.mass.any() and abs(body.up(bound) @ axis_vector(skeleton.space.up)) < 0.7:
        # Either the up axis is wrong or this is a spider or a bird in flight, which lacks straight legs with feet.
        legs = unit(np.array([bound[leg.joints[0]] - bound[leg.joints[2]] for leg in body.legs.limbs]))
        straight = np.abs(legs @ body.up(bound)).min() > 0.9
        apart = np.linalg.norm(body.legs.across(bound)) > 0.1 * body.legs.length
        if not (straight and apart and abs(_leftness(skeleton, body, skeleton.bind)) > 1.5):
            return None
    still = [skeleton.rest, skeleton.bind]
    beast = skeleton.mass.any() and body.uprightness(skeleton.bind) > -0.8
    for pose in chain(still, () if beast else chain(skeleton.played(0), skeleton.played(0.5))):
        points = pose[:, 3, :3]
        square = abs(unit(body.arms.across(points)) @ unit(body.legs.across(points)))
        level = max(abs(unit(pair.across(points)) @ body.up(points)) for pair in (body.arms, body.legs))
        if body.uprightness(pose) > _UPRIGHT and square > 0.6 and level < 0.5:
            return pose
    return None


def _bones(skeleton: Skeleton, body: Body, pose: Floats) -> tuple[dict[str, int], set[str]] | None:
    tree, points = body.tree, pose[:, 3, :3]
    heads = _heads(skeleton, body, pose)
    if not heads:
        return None
    hips = _hips(skeleton, body, points)
    bones = {"hips": hips[0][1], "head": heads[0][1]}
    rankings = {"hips": hips, "head": heads}
    doubtful = {name for name, ranked in rankings.items() if ranked[1:] and ranked[0][0] - ranked[1][0] < _CLOSE}
    bones |= _spine(skeleton, body, bones["hips"], bones["head"])

    leftness = _leftness(skeleton, body, pose)
    left = unit(body.legs.across(points)) * (1 if leftness >= 0 else -1)
    for pair, parts in ((body.arms, ARM), (body.legs, LEG)):
        for side, limb in zip(SIDES, pair.limbs[:: 1 if pair.across(points) @ left > 0 else -1], strict=True):
            names = [side + part for part in parts]
            bones |= zip(names, limb.joints, strict=True)
            odd = not skeleton.is_bone[limb.joints].all() or skeleton.hints[limb.joints[2]] & {"thumb", "toe"}
            if odd or pair.margin < _CLOSE or abs(leftness) < 0.5:
                doubtful.update(names)
            if parts is LEG:
                bones |= toes(skeleton, tree, side, limb)
                continue
            bones |= fingers(skeleton, tree, side, limb)
            line = tree.lineage(limb.joints[0])
            lead = [n for n in line[1 : line.index(pair.junction)] if tree.distance(n, line[0]) > 0.03 * pair.length]
            if lead:
                bones[side + "Shoulder"] = max(lead[::-1], key=lambda node: _substance(skeleton, node))
    return face(skeleton, tree, bones["head"], points @ left) | bones, doubtful


def _substance(skeleton: Skeleton, node: int) -> float:
    """How much a node looks like a bone of the body, as against a helper."""
    passive = skeleton.hints[node] & {"helper", "twist", "other"}
    return 0.4 * float(skeleton.mass[node] > 1e-7) + float(skeleton.is_bone[node]) - bool(passive)


def _hips(skeleton: Skeleton, body: Body, points: Floats) -> list[tuple[float, int]]:
    """Where legs and spine part, or a node above that lies nearer the thighs, as in a Biped. Best first."""
    tree = body.tree
    ranked = []
    for steps, node in enumerate(tree.lineage(body.trunk[0], 4)):
        away = float(np.linalg.norm(points[node] - body.legs.middle(points, 0))) / body.legs.length
        named = 0.9 if "hips" in skeleton.hints[node] else 0.3 * ("pelvis" in skeleton.hints[node])
        if not steps or away < 0.3:
            ranked.append((named + _substance(skeleton, node) - 4 * away + 0.02 * steps, node))
    return sorted(ranked, reverse=True)


def _heads(skeleton: Skeleton, body: Body, pose: Floats) -> list[tuple[float, int]]:
    """The nodes above the shoulders and midway between them, best first."""
    tree, points = body.tree, pose[:, 3, :3]
    up, across, shoulders = body.up(points), body.arms.across(points), body.arms.middle(points, 0)
    trunk = float(np.linalg.norm(shoulders - body.legs.middle(points, 0)))
    limbs = {limb.branch for pair in (body.arms, body.legs) for limb in pair.limbs}
    taken = {*limbs, *body.trunk, body.legs.junction}
    nodes = tree.below(*(child for node in body.trunk[-3:] for child in tree.children[node] if child not in taken))
    offsets = (points - shoulders) / trunk
    height, aside = offsets @ up, np.abs(offsets @ unit(across))
    ahead = np.abs(offsets @ unit(np.cross(up, across)))
    central = (height > -0.1) & (height < 1.5) & (aside < 0.12 + 0.3 * height) & (ahead < 0.45 + 0.5 * height)
    heaviest = max((skeleton.mass[node] for node in nodes if central[node]), default=0) or 1
    steps: dict[int, int] = {}
    ranked = []
    for node in nodes:
        parent, hints = int(tree.parents[node]), skeleton.hints[node]
        steps[node] = steps.get(parent, -1) + 1
        if not central[node] or steps[node] > 7:
            continue
        below = [child for child in tree.children[node] if skeleton.is_bone[child]]
        score = _substance(skeleton, node) + skeleton.is_bone[node] + ("head" in hints) - 0.6 * ("neck" in hints)
        score += 0.6 * skeleton.mass[node] / heaviest + 0.8 * (len(below) > 1) + 0.3 * bool(tree.children[node])
        score += 0.8 * min(steps[node], 1) + 0.05 * steps[node] - 2 * aside[node] - ahead[node]
        if parent in steps:
            score -= 0.4 * (len(tree.children[parent]) > 1) + 0.5 * (height[node] < height[parent])
        if parent in steps and not tree.children[node]:
            # A last bone marks the crown if its parent could be the head, unless it has by far the more flesh.
            crown = steps[node] > 1 or (height[parent] > 0.22 and not skeleton.mass[node])
            score -= crown and skeleton.mass[node] <= 5 * skeleton.mass[parent]
        ranked.append((float(score), node))
    return sorted(ranked, reverse=True)


def _spine(skeleton: Skeleton, body: Body, hips: int, head: int) -> dict[str, int]:
    """Of a long spine: its first bone, the one that carries the arms, and the one nearest halfway."""
    tree = body.tree
    line = tree.lineage(head, 64)[::-1]
    line = line[line.index(hips) + 1 : -1]
    below_neck = [node for node in line if node in body.trunk or node in tree.lineage(body.trunk[0], 4)]
    necks = line[len(below_neck) :]
    if not necks and len(below_neck) > 1:  # a Biped's clavicles hang on its neck
        last, shoulders = below_neck[-1], body.arms.middle(tree.points, 0)
        if (
            "neck" in skeleton.hints[last]
            or (tree.points[last] - shoulders) @ body.up(tree.points) > 0.01 * body.arms.length
        ):
            necks = [below_neck.pop()]
    spine = [node for node in below_neck if tree.distance(node, hips) > 0.01 * body.legs.length]
    spine = [node for node in spine if "helper" not in skeleton.hints[node]] or spine or below_neck[-1:]
    if len(spine) > 3:
        ends = spine[0], spine[-1]
        halfway = min(spine[1:-1], key=lambda node: max(tree.distance(node, end) for end in ends))
        spine = [ends[0], halfway, ends[1]]
    bones = dict(zip(("spine", "chest", "upperChest"), spine, strict=False))
    return bones | ({"neck": max(necks, key=lambda node: _substance(skeleton, node))} if necks else {})


def _leftness(skeleton: Skeleton, body: Body, pose: Floats) -> float:
    """Positive if the first leg is the left one. Feet point forwards, and so do bent knees."""
    tree = body.tree
    hand = -1 if skeleton.space.left_handed else 1

    def forward(points: Floats) -> Floats:
        return unit(np.cross(body.legs.across(points), body.up(points))) * hand

    def knees(points: Floats) -> float:
        hinges = [np.cross(*unit(np.diff(points[leg.joints], axis=0))) for leg in body.legs.limbs]
        return float(np.mean(hinges, axis=0) @ unit(body.legs.across(points))) * hand

    points = pose[:, 3, :3]
    ahead, evidence = forward(points), 2 * knees(points)
    for leg, sign in zip(body.legs.limbs, (1, -1), strict=True):
        ankle = leg.joints[2]
        foot = tree.below(ankle)[:16]
        if (mass := skeleton.mass[foot]).sum() > 1e-7:
            centres = points[foot] + np.einsum("ni,nij->nj", skeleton.centres[foot], pose[foot, :3, :3])
            tip = mass @ centres / mass.sum()
        else:
            tip = points[foot[1:] or foot].mean(axis=0)
        evidence += float(np.clip(20 * (tip - points[ankle]) @ ahead / body.legs.length, -1.5, 1.5))
        evidence += (
            0.3 * sign * (("left" in skeleton.hints[leg.joints[0]]) - ("right" in skeleton.hints[leg.joints[0]]))
        )
    if abs(evidence) < 2:
        bends = [knees(played[:, 3, :3]) for at in (0.1, 0.3, 0.5, 0.7, 0.9) for played in skeleton.played(at)]
        evidence += 5 * sum(bends) / max(len(bends), 1)
    return evidence + 0.2 * float(ahead @ axis_vector(skeleton.space.front))
