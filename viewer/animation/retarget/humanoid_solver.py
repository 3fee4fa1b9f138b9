"""Humanoid retargeting: each bone turns away from the character's T pose as the source's does from its own."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise

import numpy as np

from viewer.animation.foot_contacts import foot_contacts
from viewer.animation.modifiers.two_bone_ik import two_bone_ik
from viewer.animation.retarget.body import FRONT, LEFT, SIDES, UP, Body
from viewer.animation.retarget.foot_planting import planting_offsets
from viewer.animation.retarget.skeleton import ClipMotion, Keys, Motion
from viewer.maths import Floats
from viewer.maths.quaternions import conjugate, from_axis_angle, from_matrices, multiply, rotate, slerp, twist_angle
from viewer.model import Clip, Track
from viewer.model.humanoid.bones import ARM, FINGERS, LEG, PARENTS, REQUIRED, mirrored

_TWIST_NAME = re.compile("twist|roll|捩", re.IGNORECASE)
_DEEPEST_CROUCH = 0.1  # leg lengths by which the hips may sink, so that a planted foot is within reach
_AIRBORNE = 0.25  # leg lengths


class HumanoidSolver:
    def __init__(
        self,
        source: Body,
        body: Body,
        namesakes: Mapping[int, int],
        *,
        plant_feet: bool,
        mirror: bool,
        arm_spread: float,
    ) -> None:
        self._source, self._body, self._skeleton = source, body, body.skeleton
        self._plant_feet, self._mirror, self._arm_spread = plant_feet, mirror, np.radians(arm_spread)
        # For each node that follows the source's body: two nodes there, and how far it is from the first to the second.
        self._links = {body.bones[bone]: (node, node, 0.0) for bone, node in self._shared_bones()}
        for theirs, ours in zip(_spine_chains(source), _spine_chains(body), strict=True):
            for place, node in zip(np.linspace(0, len(theirs) - 1, len(ours))[1:], ours[1:], strict=True):
                self._links[node] = (theirs[int(place)], theirs[int(np.ceil(place))], place % 1)

        their_frame, our_frame = (set(b.skeleton.with_ancestors(b.bones.values())) for b in (source, body))
        self._extras = {  # our bones outside the humanoid, parents first, and their namesakes
            ours: theirs
            for theirs, ours in sorted(namesakes.items(), key=lambda pair: pair[1])
            if theirs not in their_frame and ours not in our_frame
        }
        self._twist_bones = {side + a: list(_twist_bones(body, side + a, side + b)) for side, a, b in _limb_bones()}
        self._detached = dict(_detached_bones(body))
        self._detached |= {node: body.bones["hips"] for node in _belongings(body) if node not in self._extras}
        self._riders = self._find_riders()

    @property
    def _scale(self) -> float:
        return self._body.leg_length / self._source.leg_length

    def _find_riders(self) -> dict[int, int]:
        """Bones with no lead that the rest pose would leave out of place, parents first, and what each rides on."""
        body, riders = self._body, {}
        for node in sorted(body.model.hierarchy.branches([body.bones["hips"], *self._detached]) - self._links.keys()):
            holder = self._detached.get(node, self._skeleton.parents[node])
            posed = node in body.reference and abs(body.reference[node] @ body.reference[holder]) < 1 - 1e-6
            if posed or node in self._detached:
                riders[node] = holder
        return riders

    def _ride(self, turns: Keys) -> None:
        reference = self._body.reference
        for node, holder in self._riders.items():
            above = next(
                (other for other in self._skeleton.lineage(holder) if other in turns), self._body.bones["hips"]
            )
            turns[node] = multiply(turns[above], multiply(conjugate(reference[above]), reference[node]))

    def moved_nodes(self, clip: Clip) -> tuple[int, ...]:
        twisting = (node for found in self._twist_bones.values() for node, _ in found)
        return tuple({*self._links, *self._riders, *twisting, *self._moved_extras(clip)})

    def tracks(self, clip: Clip) -> list[Track]:
        source, extras = self._source, self._moved_extras(clip)
        played = ClipMotion(source.skeleton, clip, [*source.bones.values(), *extras.values()])
        upright, hips, ankles, floor = self._guides(played.paths([source.bones[bone] for bone in REQUIRED]))

        def unplanted(rows: slice, motion: Motion, nodes: Iterable[int]) -> tuple[Keys, Keys]:
            turns = self._body_turns(motion, upright, nodes)
            self._spread_arms(turns)
            self._ride(turns)
            return turns, self._placed(turns, hips[rows])

        def solved(rows: slice, motion: Motion) -> tuple[Keys, Keys]:
            turns, shifts = unplanted(rows, motion, self._links)
            if self._plant_feet:
                shifts = self._plant(turns, shifts, goals[:, rows])
                self._ride(turns)
            self._spread_twist(turns, extras)
            self._carry_extras(motion, extras, turns, shifts)
            return turns, shifts

        if self._plant_feet:  # a contact may span chunks, so the feet go through the whole clip first
            fingers = {node for bone, node in self._body.bones.items() if any(finger in bone for finger in FINGERS)}
            nodes = [node for node in self._links if node not in fingers]
            feet = np.concatenate([self._legs(*unplanted(*chunk, nodes))[2] for chunk in played], axis=1)
            planted = foot_contacts(played.times, ankles, floor, self._body.leg_length)
            goals = feet + [planting_offsets(played.times, *foot) for foot in zip(feet, ankles, planted, strict=True)]
        return self._skeleton.tracks(played.times, (solved(*chunk) for chunk in played))

    def _moved_extras(self, clip: Clip) -> dict[int, int]:
        moved = set(clip.moved_nodes)
        return {ours: theirs for ours, theirs in self._extras.items() if theirs in moved}

    def _shared_bones(self) -> Iterator[tuple[str, int]]:
        """Each bone of the character that has a lead in the source, and that node. The spine is spread instead."""
        for bone in self._body.bones:
            lead = mirrored(bone) if self._mirror else bone
            # One stub for a whole hand, as much mocap has, says nothing about fingers.
            stub = any(finger in lead for finger in FINGERS) and not any(
                lead.startswith(side) and len(self._source.knuckles(side)) > 1 for side in SIDES
            )
            if lead in self._source.bones and not stub and bone not in ("spine", "chest", "upperChest", "neck"):
                yield bone, self._source.bones[lead]

    def _body_turns(self, motion: Motion, upright: Floats, nodes: Iterable[int]) -> Keys:
        links = {node: self._links[node] for node in nodes}
        leads = {node for link in links.values() for node in link[:2]}
        flip = (1, -1, -1, 1) if self._mirror else (1, 1, 1, 1)
        from_t_pose = {
            int(node): multiply(multiply(upright, motion.turns[int(node)]), conjugate(self._source.t_pose[int(node)]))
            * flip
            for node in leads
        }
        turns = {}
        for node, (first, second, share) in links.items():
            turn = slerp(from_t_pose[first], from_t_pose[second], np.array([share])) if share else from_t_pose[first]
            turns[node] = multiply(turn, self._body.t_pose[node])
        return turns

    def _from_t_pose(self, turns: Keys, node: int) -> Floats:
        """The rotation of a node, or of the nearest one above it that is turned, away from the T pose."""
        node = next((other for other in self._skeleton.lineage(node) if other in turns), self._body.bones["hips"])
        return multiply(turns[node], conjugate(self._body.t_pose[node]))

    def _spread_arms(self, turns: Keys) -> None:
        """Swings each arm out from the chest: fully where it hangs, and not at all from shoulder height up."""
        if not self._arm_spread:
            return
        chest = self._from_t_pose(turns, _spine_chains(self._body)[0][-1])
        for side, sign in SIDES.items():
            arm = self._body.bones[side + "UpperArm"]
            hanging = -np.vecdot(rotate(self._from_t_pose(turns, arm), LEFT * sign), rotate(chest, UP))
            swing = from_axis_angle(rotate(chest, FRONT), sign * self._arm_spread * hanging.clip(0))
            for node in self._body.model.hierarchy.branches(self._body.bones[side + b] for b in ARM) & turns.keys():
                turns[node] = multiply(swing, turns[node])

    def _guides(self, motion: Motion) -> tuple[Floats, Floats, Floats, float]:
        """The turn that stands the source upright. Then, at the character's size and place: the middle of the source's
        hip joints, its ankles, and their floor.
        """
        source, body, axes = self._source, self._body, self._source.axes_in(motion)
        hips = source.pair(motion.positions, "UpperLeg").mean(axis=0) @ axes
        ankles = source.pair(motion.positions, "Foot") @ axes
        their_origin = source.pair(source.skeleton.rest, "UpperLeg").mean(axis=0) * source.stands
        their_origin[1] = _floor(source, ankles)
        origin = body.pair(self._skeleton.rest, "UpperLeg").mean(axis=0)
        origin[1] = body.pair(self._skeleton.rest, "Foot")[:, 1].min() if body.stands else 0.0
        size = self._scale * np.array([-1.0 if self._mirror else 1.0, 1.0, 1.0])
        ankles = ankles[::-1] if self._mirror else ankles
        hips, ankles = ((points - their_origin) * size + origin for points in (hips, ankles))
        return from_matrices(axes), hips, ankles, float(origin[1])

    def _placed(self, turns: Keys, hips: Floats) -> Keys:
        """The local shifts that put the middle of the hip joints at `hips`, and keep the body in one piece."""
        skeleton, root, frames = self._skeleton, self._body.bones["hips"], len(hips)

        def shifts_for(travel: "Floats | float") -> Keys:
            shifts: Keys = {root: np.zeros((frames, 3)) + travel}
            for node, holder in self._detached.items():
                posed = skeleton.posed(frames, turns, shifts, [node, holder])
                place = posed.positions[holder] + rotate(
                    posed.turns[holder], skeleton.rest[node] - skeleton.rest[holder]
                )
                shifts[node] = rotate(conjugate(posed.turns[skeleton.parents[node]]), place - posed.positions[node])
            return shifts

        thighs = [self._body.bones[side + "UpperLeg"] for side in SIDES]
        still = skeleton.posed(frames, turns, shifts_for(0.0), [root, *thighs])
        travel = hips - self._body.pair(still.positions, "UpperLeg").mean(axis=0)
        return shifts_for(rotate(conjugate(still.turns[skeleton.parents[root]]), travel))

    def _legs(self, turns: Keys, shifts: Keys) -> list[Floats]:
        """(2, frames, 3) each: the hip joints, the knees and the ankles."""
        body = self._body
        frames = len(shifts[body.bones["hips"]])
        posed = self._skeleton.posed(frames, turns, shifts, [body.bones[s + b] for s in SIDES for b in LEG])
        return [body.pair(posed.positions, bone) for bone in LEG]

    def _plant(self, turns: Keys, shifts: Keys, goals: Floats) -> Keys:
        """Bends the legs in `turns` so that the ankles reach their goals, and returns the shifts that go with them."""
        body = self._body
        hips, knees, ankles = self._legs(turns, shifts)
        reach = np.linalg.norm(knees - hips, axis=-1) + np.linalg.norm(ankles - knees, axis=-1)
        legs = hips - goals
        highest = np.sqrt((reach**2 - legs[..., 0] ** 2 - legs[..., 2] ** 2).clip(0))
        sink = (legs[..., 1] - highest).max(axis=0).clip(0, _DEEPEST_CROUCH * body.leg_length)[:, None] * UP
        for index, side in enumerate(SIDES):
            thigh, shin = body.bones[side + "UpperLeg"], body.bones[side + "LowerLeg"]
            pole = rotate(self._from_t_pose(turns, thigh), FRONT)
            upper, lower = two_bone_ik(hips[index], knees[index], ankles[index], goals[index] + sink, pole)
            turns[thigh], turns[shin] = multiply(upper, turns[thigh]), multiply(lower, turns[shin])
        return self._placed(turns, hips.mean(axis=0) - sink)

    def _spread_twist(self, turns: Keys, extras: Mapping[int, int]) -> None:
        """A lower limb's twist bones follow the hand or foot part of the way; an upper limb's lag behind it."""
        body = self._body
        for side, start, end in _limb_bones():
            node, axis = body.bones[side + start], LEFT * SIDES[side] if start in ARM else -UP
            found = [(other, share) for other, share in self._twist_bones[side + start] if other not in extras]
            lead = mirrored(side + start) if self._mirror else side + start
            if start == "LowerArm" and not self._twist_bones[side + start]:
                # A wrist that had twist bones to help it would wring this one's skin: the forearm takes half.
                helped = any(_twist_bones(self._source, lead, lead.replace(start, end)))
                found = [(node, 0.5)] if helped else []
            if not found:
                continue
            turn, is_upper = self._from_t_pose(turns, node), start.startswith("Upper")
            neighbour = self._skeleton.parents[node] if is_upper else body.bones[side + end]
            angle = twist_angle(multiply(conjugate(turn), self._from_t_pose(turns, neighbour)), axis)
            for other, along in found:
                twist = from_axis_angle(
                    axis * np.ones((len(angle), 1)), angle * ((1 - along) / 2 if is_upper else along)
                )
                turns[other] = multiply(multiply(turn, twist), body.t_pose[other])

    def _carry_extras(self, motion: Motion, extras: Mapping[int, int], turns: Keys, shifts: Keys) -> None:
        """Tails, hair and props move on their parents as their namesakes do."""
        source, skeleton = self._source, self._skeleton
        flip = np.array([1, -1, -1, 1] if self._mirror else [1, 1, 1, 1])
        for node, lead in extras.items():
            if turns.keys().isdisjoint(skeleton.lineage(node)):  # beside the body, it goes as far as the body does
                turns[node] = motion.turns[lead] * flip
                shifts[node] = (motion.positions[lead] - source.skeleton.rest[lead]) * (flip[1], 1, 1) * self._scale
                continue
            lead_parent, parent = source.skeleton.parents[lead], skeleton.parents[node]
            theirs, ours = source.t_pose[lead_parent], self._body.t_pose[parent]
            local = multiply(multiply(theirs, source.skeleton.local_turn(motion, lead)), conjugate(source.t_pose[lead]))
            above = next((turns[other] for other in skeleton.lineage(parent) if other in turns), motion.turns[-1])
            turns[node] = multiply(multiply(multiply(above, conjugate(ours)), local * flip), self._body.t_pose[node])
            shift = rotate(theirs, source.skeleton.shift(motion, lead, lead_parent)) * (flip[1], 1, 1)
            if np.abs(shift).max() > 1e-4 * source.leg_length:
                shifts[node] = rotate(conjugate(ours), shift * self._scale)


def _limb_bones() -> list[tuple[str, str, str]]:
    return [(side, *bones) for side in SIDES for limb in (ARM, LEG) for bones in pairwise(limb)]


def _spine_chains(body: Body) -> tuple[list[int], list[int]]:
    """The nodes from the hips to the top of the chest, and from there to the head."""
    top = next(body.bones[bone] for bone in ("upperChest", "chest", "spine", "hips") if bone in body.bones)

    def chain(start: int, end: int) -> list[int]:
        below = set(body.skeleton.lineage(start))
        return [start, *(node for node in reversed(body.skeleton.lineage(end)) if node not in below)]

    return chain(body.bones["hips"], top), chain(top, body.bones["head"])


def _twist_bones(body: Body, start: str, end: str) -> Iterator[tuple[int, float]]:
    """The bones that lie along a limb's bone, and how far along each is."""
    model, rest, first, last = body.model, body.skeleton.rest, body.bones[start], body.bones[end]
    limb, chain = rest[last] - rest[first], body.skeleton.lineage(last)
    inside = model.hierarchy.branches([first]) - model.hierarchy.branches([last]) - set(body.bones.values())
    for node in sorted(inside.intersection(model.bones.tolist())) if limb.any() else ():
        along = float((rest[node] - rest[first]) @ limb / (limb @ limb))
        aside = np.linalg.norm(rest[node] - rest[first] - along * limb) / np.linalg.norm(limb)
        if aside < 0.1 and (_TWIST_NAME.search(model.nodes[node].name) or (node in chain and 0.1 < along < 0.9)):
            yield node, min(max(along, 0.0), 1.0)


def _detached_bones(body: Body) -> Iterator[tuple[int, int]]:
    """Bones that do not hang from the one before them, as a foot on an IK control does not; and that one."""
    for bone, parent in PARENTS.items():
        while parent is not None and parent not in body.bones:
            parent = PARENTS[parent]
        if bone in body.bones and parent is not None:
            lineage = body.skeleton.lineage(body.bones[bone])
            # An arm may hang from any part of the trunk.
            holders = ("spine", "chest", "upperChest") if parent in ("chest", "upperChest") else (parent,)
            if not any(body.bones.get(holder) in lineage for holder in holders):
                yield body.bones[bone], body.bones[parent]


def _belongings(body: Body) -> Iterator[int]:
    """Bones that rest on the body but hang beside it, as a scabbard on the root does."""
    skeleton, hips = body.skeleton, body.bones["hips"]
    frame, above = set(skeleton.with_ancestors(body.bones.values())), set(skeleton.lineage(hips)[1:])
    for node in sorted(set(np.flatnonzero(body.model.is_joint).tolist()) - frame):
        near = np.linalg.norm(skeleton.rest[node] - skeleton.rest[hips]) < body.leg_length / 2
        if near and skeleton.parents[node] in above and node in body.reference:
            yield node


def _floor(source: Body, ankles: Floats) -> float:
    """The height of a standing ankle. A character's rest pose shows it; bare mocap's may stand anywhere."""
    lowest = float(np.percentile(ankles[..., 1].min(axis=0), 10))
    at_rest = float(source.pair(source.skeleton.rest, "Foot")[:, 1].min())
    if source.stands and -0.05 < at_rest / source.leg_length < 0.5:
        above = (lowest - at_rest) / source.leg_length
        if above > _AIRBORNE or (source.model.placements and above > -_AIRBORNE):
            return at_rest
    return lowest
