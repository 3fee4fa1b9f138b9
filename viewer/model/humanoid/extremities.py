"""The optional bones at a body's ends: fingers, toes, eyes and jaw."""

import numpy as np

from viewer.maths import Floats
from viewer.maths.surfaces import unit
from viewer.model.humanoid.bones import FINGERS
from viewer.model.humanoid.limbs import Limb, Tree
from viewer.model.humanoid.skeleton import Skeleton

_MOST_DIGITS = 12
_LONGEST_PHALANX = 0.5  # of the arm


def toes(skeleton: Skeleton, tree: Tree, side: str, leg: Limb) -> dict[str, int]:
    """The ball of the foot: the branch with most flesh and most bones, at its first joint clear of the ankle."""
    ankle, length = leg.joints[2], sum(leg.lengths)
    nodes = [node for node in tree.below(ankle)[:32] if _is_part(skeleton, node)]
    nodes = [node for node in nodes if 0.04 < tree.distance(ankle, node) / length < 0.8]
    if not nodes:
        return {}
    return {side + "Toes": max(nodes, key=lambda node: (skeleton.mass[node] > 0, tree.height[node]))}


def face(skeleton: Skeleton, tree: Tree, head: int, leftwards: Floats) -> dict[str, int]:
    """A face has too many bones for shape to tell them apart, so these go by name; the side is still the body's."""
    nodes = [node for node in tree.below(head)[1:] if _is_part(skeleton, node)]
    jaws = [node for node in nodes if "jaw" in skeleton.hints[node]]
    bones = {"jaw": jaws[0]} if jaws else {}
    eyes = sorted((node for node in nodes if "eye" in skeleton.hints[node]), key=lambda node: leftwards[node])
    return bones | ({"rightEye": eyes[0], "leftEye": eyes[1]} if len(eyes) == 2 else {})


def fingers(skeleton: Skeleton, tree: Tree, side: str, arm: Limb) -> dict[str, int]:
    """The thumb starts nearest the wrist and points away from the rest, which follow it across the palm."""
    wrist, points = arm.joints[2], tree.points
    digits = [digit for digit in _digits(skeleton, tree, arm) if tree.distance(wrist, digit[0]) < sum(arm.lengths)]
    digits = sorted(digits, key=len, reverse=True)[:_MOST_DIGITS]
    if not digits or (len(digits) == 1 and "thumb" not in skeleton.hints[digits[0][0]]):
        return {}  # a lone chain is more of the hand, or a socket
    if len(digits[0]) > 1:  # beside real fingers, a lone bone is a socket
        digits = [digit for digit in digits if len(digit) > 1 or "thumb" in skeleton.hints[digit[0]]]
    tips = {digit[0]: points[tree.below(digit[-1])[-1]] - points[wrist] for digit in digits}
    along = unit(np.sum(list(tips.values()), axis=0))
    longest = max(float(np.linalg.norm(tip)) for tip in tips.values()) or 1.0

    def thumbness(digit: list[int]) -> float:
        knuckle = points[digit[-3:][0]] - points[wrist]
        aside = np.linalg.norm(np.cross(tips[digit[0]], along))
        return float(aside - (knuckle + tips[digit[0]]) @ along) / longest + 2 * ("thumb" in skeleton.hints[digit[0]])

    thumb = max(digits, key=thumbness)
    named = {"Thumb": thumb[:3]} if len(digits) > 1 or "thumb" in skeleton.hints[thumb[0]] else {}
    others = [_phalanges(tree, digit) for digit in digits if digit is not thumb or not named][:4]
    if named and len(others) > 1:
        knuckles = points[[digit[0] for digit in others]]
        outer = knuckles[np.linalg.norm(knuckles - points[thumb[:2][-1]], axis=1).argmax()]
        others.sort(key=lambda digit: -float(np.linalg.norm(points[digit[0]] - outer)))
    named |= zip(list(FINGERS)[1:], others, strict=False)
    return {
        side + finger + part: node
        for finger, nodes in named.items()
        for part, node in zip(FINGERS[finger][finger == "Thumb" and len(nodes) < 3 :], nodes, strict=False)
    }


def _digits(skeleton: Skeleton, tree: Tree, arm: Limb) -> list[list[int]]:
    """The unbranched runs of bones that end the hand."""
    nodes = [node for node in tree.below(arm.joints[2])[1:256] if _is_part(skeleton, node)]
    nodes = [node for node in nodes if not _is_held(skeleton, tree, node, arm)]
    below = {node: [child for child in tree.children[node] if child in nodes] for node in nodes}
    digits = []
    for tip in (node for node in nodes if not below[node]):
        digit = [tip]
        while len(below.get(parent := int(tree.parents[digit[0]]), ())) == 1:
            digit.insert(0, parent)
        if len(digit) > 2 and skeleton.skinned and not skeleton.mass[tip]:
            digit.pop()  # it only marks the fingertip
        digits.append(digit)
    return digits


def _is_held(skeleton: Skeleton, tree: Tree, node: int, arm: Limb) -> bool:
    """A prop's bone ends its branch, and its flesh lies further from its parent than any phalanx's could."""
    flesh = np.linalg.norm(skeleton.centres[node] @ skeleton.rest[node, :3, :3])
    return not tree.children[node] and tree.lengths[node] + flesh > _LONGEST_PHALANX * sum(arm.lengths)


def _phalanges(tree: Tree, digit: list[int]) -> list[int]:
    """Without a metacarpal, which starts nearer the wrist than its own length."""
    if len(digit) > 3 and (len(digit) > 4 or tree.lengths[digit[1]] > tree.lengths[digit[0]]):
        return digit[1:4]
    return digit[:3]


def _is_part(skeleton: Skeleton, node: int) -> bool:
    return bool(skeleton.is_bone[node]) and not skeleton.hints[node] & {"helper", "other"}
