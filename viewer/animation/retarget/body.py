"""A humanoid's T pose and standing axes, worked out from wherever its joints are."""

from collections.abc import Mapping
from functools import cached_property
from itertools import pairwise

import numpy as np

from viewer.animation.bind_pose import bind_pose
from viewer.animation.evaluation import pose_at
from viewer.animation.pose import Pose
from viewer.animation.retarget.skeleton import NO_TURN, Motion, Skeleton
from viewer.maths import Floats, quaternions
from viewer.maths.surfaces import unit
from viewer.model import RenderModel
from viewer.model.humanoid.bones import ARM, FINGERS, LEG, REQUIRED

LEFT, UP, FRONT = np.eye(3)
SIDES = {"left": 1.0, "right": -1.0}  # along X

_THUMB = np.array([1.0, -0.4, 0.8])  # the left one's direction in the T pose
_AT_ATTENTION = 0.1  # the most `_slouch` of a pose that needs no better one
_IN_ACTION = 0.4  # the least of one that was caught in the middle of a move
_UPRIGHT = 0.8  # cosine
_ON_AXIS = np.cos(np.radians(20))
_BENT = np.sin(np.radians(25))  # a joint that is bent more shows its hinge
_FLAT_FOOTED = np.cos(np.radians(16))  # a leg that leans more has taken its foot along
_POSSIBLE_ROLL = np.cos(np.radians(140) / 2)  # no hand rests rolled further: what says so is not its knuckles
_COLLAPSED = 1e-6  # of the legs' length at rest: a pose with less, as under a scale of 0, is no reference
_SAMPLES = 60  # poses tried from a clip


class Body:
    """A humanoid in a right-handed space where it stands along +Y and faces +Z, with its left at +X."""

    def __init__(self, model: RenderModel, bones: Mapping[str, int]) -> None:
        self.model, self.bones = model, bones
        self.declared_axes = model.space.upright()[:3, :3]
        declared = Skeleton(model, self.declared_axes)
        rest = {bone: declared.rest[node] for bone, node in bones.items()}
        self.stands = _stands(rest)  # at rest; some mocap files have every bone along one axis
        axes = _standing_axes(rest) if self.stands else np.eye(3)
        self.skeleton = declared if (axes == np.eye(3)).all() else Skeleton(model, self.declared_axes @ axes)

    @cached_property
    def reference(self) -> dict[int, Floats]:
        """Each bone's turn in the reference pose, from which the T pose is worked out."""
        _, frame, motion = self._reference_pose
        return {node: turns[frame] for node, turns in motion.turns.items()}

    @cached_property
    def _joints(self) -> dict[int, Floats]:
        _, frame, motion = self._reference_pose
        return {node: positions[frame] for node, positions in motion.positions.items()}

    @cached_property
    def leg_length(self) -> float:
        return sum(self.length(side + a, side + b) for side in SIDES for a, b in pairwise(LEG)) / 2

    @cached_property
    def t_pose(self) -> Floats:
        """(nodes, 4): each node's turn in the T pose."""
        slouch, _, motion = self._reference_pose
        turns = self._straightened()
        if slouch > _IN_ACTION:
            self._square_trunk(turns)
            self._flatten_feet(turns, motion)
        return turns

    def length(self, start: str, end: str) -> float:
        return float(np.linalg.norm(self._offset(start, end)))

    def pair(self, positions: "Mapping[int, Floats] | Floats", bone: str) -> Floats:
        """(2, ...): where the left and the right one of a bone are."""
        return np.stack([positions[self.bones[side + bone]] for side in SIDES])

    def knuckles(self, side: str) -> list[str]:
        """From the index finger's to the little one's."""
        return [bone for finger in list(FINGERS)[1:] if (bone := f"{side}{finger}Proximal") in self.bones]

    def axes_in(self, motion: Motion) -> Floats:
        """(3, 3) from the skeleton's space to the one in which a clip is upright: mocap seldom says which way is up."""
        joints = {bone: motion.positions[self.bones[bone]] for bone in REQUIRED}
        heights = unit(_height(joints))
        for expected in (UP, UP @ self.declared_axes.T @ self.skeleton.axes):
            if (heights @ expected > _UPRIGHT).mean() > 0.02:
                return _tipped(expected)
        # It never stands along either. Is it lying, swimming or flying, or standing on another floor?
        up = _nearest_axis(heights.mean(axis=0))
        hips = joints["hips"] @ UP / self.leg_length
        lies = (
            hips.min() > 0
            and hips.max() < 0.5
            and min(at[:, 1].min() for at in joints.values()) > -0.1 * self.leg_length
        )
        floor = np.median((self.pair(motion.positions, "Foot") @ up).min(axis=0)) / self.leg_length
        return _tipped(up) if not lies and abs(floor) < 0.35 and up @ UP > -0.5 else np.eye(3)

    def _offset(self, start: str, end: str) -> Floats:
        return np.asarray(self._joints[self.bones[end]] - self._joints[self.bones[start]])

    @cached_property
    def _reference_pose(self) -> tuple[float, int, Motion]:
        """The slouch, frame and motion of the rest pose if it stands at attention, else of what comes nearest."""
        nodes = self.skeleton.with_ancestors([*self.model.bones.tolist(), *self.bones.values()])
        shortest = _COLLAPSED * _legs({bone: self.skeleton.rest[node] for bone, node in self.bones.items()})

        def best_in(motion: Motion) -> tuple[float, int, Motion]:
            joints = {bone: motion.positions[self.bones[bone]] for bone in REQUIRED}
            slouch = np.where(_legs(joints) < shortest, np.inf, _slouch(joints))
            return float(slouch.min()), int(slouch.argmin()), motion

        def best_of(pose: Pose) -> tuple[float, int, Motion]:
            return best_in(self.skeleton.motion(pose, nodes))

        places = {node: self.skeleton.rest[node, None] for node in (-1, *nodes)}
        found = [best_in(Motion(dict.fromkeys(places, NO_TURN[None]), places))]
        if found[0][0] > _AT_ATTENTION and self.model.skins:
            found.append(best_of(bind_pose(self.model)))
        if min(slouch for slouch, _, _ in found) > _IN_ACTION:
            for clip in [clip for clip in self.model.clips if not clip.lender][:4]:
                found.append(best_of(pose_at(self.model, clip, np.linspace(0, clip.duration, _SAMPLES))))
        return min(found, key=lambda candidate: candidate[0])

    def _straightened(self) -> Floats:
        """Straightens the limbs. The spine, the shoulders and the head keep their own curves."""
        joints = {bone: self._joints[node] for bone, node in self.bones.items()}
        up = unit(_height(joints))
        up = axis if (axis := _nearest_axis(up)) @ up > _ON_AXIS else up
        trunk = _aimed(NO_TURN, up, UP, _width(joints), LEFT)
        fixes: dict[str, Floats] = {}
        for side in SIDES:
            fixes |= self._straight_arm(side, trunk) | self._straight_leg(side, trunk)
        by_node = {self.bones[bone]: fix for bone, fix in fixes.items()}
        inherited, turns = (np.tile(start, (len(self.model.nodes) + 1, 1)) for start in (trunk, NO_TURN))
        for node, parent in enumerate(self.skeleton.parents):
            inherited[node] = by_node.get(node, inherited[parent])
            turns[node] = self.reference.get(node, turns[parent])
        return quaternions.multiply(inherited, turns)

    def _square_trunk(self, t_pose: Floats) -> None:
        """Takes the move out of the trunk and the head, in a rig whose bones lie along their own axes."""
        limbs = [self.bones[side + bone] for side in SIDES for bone in (*ARM[1:], *LEG[1:])]
        if np.abs(unit(self.model.rest.translations[limbs])).max(axis=1).min() < 0.99:
            return
        ends = [self.bones[bone] for bone in ("head", "leftShoulder", "rightShoulder") if bone in self.bones]
        for node in set(self.skeleton.with_ancestors(ends)) & self.model.hierarchy.branches([self.bones["hips"]]):
            axes = self.skeleton.bone_axes[node] @ quaternions.to_matrices(t_pose[node])
            if np.abs(axes).max(axis=1).min() > 0.8:
                square = np.array([_nearest_axis(axis) for axis in axes])
                t_pose[node] = quaternions.multiply(quaternions.from_matrices(axes.T @ square), t_pose[node])

    def _flatten_feet(self, t_pose: Floats, motion: Motion) -> None:
        """A foot is flat in the frames where its ankle is lowest."""
        joints = {bone: motion.positions[self.bones[bone]] for bone in REQUIRED}
        up = _nearest_axis(_height(joints).mean(axis=0))
        for side in SIDES if len(joints["hips"]) > 1 else ():
            foot, toes = self.bones[side + "Foot"], self.bones.get(side + "Toes")
            if toes is not None:
                frame = np.argsort(motion.positions[foot] @ up)[_SAMPLES // 6]
                along = motion.positions[toes][frame] - motion.positions[foot][frame]
                fix = _aimed(NO_TURN, up, UP, along, FRONT)
                for node in (foot, toes):
                    t_pose[node] = quaternions.multiply(fix, motion.turns[node][frame])

    def _straight_arm(self, side: str, trunk: Floats) -> dict[str, Floats]:
        """Out to the side, with the elbow bending forward and the palm down."""
        upper, lower, hand = (side + bone for bone in ARM)
        out, knuckles = LEFT * SIDES[side], self.knuckles(side)
        fixes = self._straight_limb(upper, lower, hand, trunk, out, FRONT)
        fixes[hand] = fixes[lower]
        if len(knuckles) > 1:
            along = np.mean([self._offset(hand, knuckle) for knuckle in knuckles], axis=0)
            palm_down = _aimed(fixes[lower], along, out, self._offset(knuckles[-1], knuckles[0]), FRONT)
            if abs(palm_down @ fixes[lower]) > _POSSIBLE_ROLL:
                fixes[hand] = palm_down
                fixes[lower] = _aimed(palm_down, self._offset(lower, hand), out)  # it is the forearm that rolls a palm
        for finger, parts in FINGERS.items():
            fix, direction = fixes[hand], _THUMB * (SIDES[side], 1, 1) if finger == "Thumb" else out
            chain = [bone for part in parts if (bone := side + finger + part) in self.bones]
            for bone, after in zip(chain, [*chain[1:], None], strict=False):
                node = self.bones[bone]
                tips = [self.bones[after]] if after else self.model.nodes[node].child_indices
                if len(tips) == 1 and tips[0] in self._joints:
                    fix = _aimed(fix, self._joints[tips[0]] - self._joints[node], direction)
                fixes[bone] = fix
        return fixes

    def _straight_leg(self, side: str, trunk: Floats) -> dict[str, Floats]:
        """Down, with the knee bending backward and the foot flat and pointing ahead."""
        upper, lower, foot = (side + bone for bone in LEG)
        fixes = self._straight_limb(upper, lower, foot, trunk, -UP, -FRONT)
        flat = quaternions.rotate(trunk, unit(self._offset(upper, foot))) @ -UP > _FLAT_FOOTED
        fixes[foot] = trunk if flat else fixes[lower]
        if side + "Toes" in self.bones:
            toes = quaternions.rotate(fixes[foot], unit(self._offset(foot, side + "Toes")))
            if toes @ FRONT > 0.3:
                fixes[foot] = quaternions.multiply(quaternions.between(toes * (1, 0, 1), FRONT), fixes[foot])
        return fixes

    def _straight_limb(
        self, upper: str, lower: str, end: str, trunk: Floats, direction: Floats, bend: Floats
    ) -> dict[str, Floats]:
        first, second = unit(self._offset(upper, lower)), unit(self._offset(lower, end))
        bent = np.linalg.norm(np.cross(first, second)) > _BENT
        fix = _aimed(trunk, first, direction, second, bend) if bent else _aimed(trunk, first, direction)
        return {upper: fix, lower: _aimed(fix, second, direction)}


def _aimed(
    turn: Floats, bone: Floats, direction: Floats, side: "Floats | None" = None, towards: Floats = FRONT
) -> Floats:
    """`turn`, swung on until `bone` points in `direction`, then rolled about that until `side` faces `towards`."""
    turn = quaternions.multiply(quaternions.between(quaternions.rotate(turn, bone), direction), turn)
    if side is None:
        return turn
    side = quaternions.rotate(turn, side)
    roll = np.arctan2(np.cross(side, towards) @ direction, side @ towards)
    return quaternions.multiply(quaternions.from_axis_angle(direction, roll), turn)


def _middle(joints: Mapping[str, Floats], bone: str) -> Floats:
    return (joints["left" + bone] + joints["right" + bone]) / 2


def _height(joints: Mapping[str, Floats]) -> Floats:
    return joints["head"] - _middle(joints, "Foot")


def _legs(joints: Mapping[str, Floats]) -> Floats:
    """Their two lengths together."""
    bones = [joints[side + a] - joints[side + b] for side in SIDES for a, b in pairwise(LEG)]
    return np.asarray(np.linalg.norm(bones, axis=-1).sum(axis=0))


def _width(joints: Mapping[str, Floats]) -> Floats:
    """Towards the body's left."""
    return joints["leftUpperLeg"] - joints["rightUpperLeg"] + joints["leftUpperArm"] - joints["rightUpperArm"]


def _stands(joints: Mapping[str, Floats]) -> bool:
    trunk = unit(joints["head"] - _middle(joints, "UpperLeg"))
    legs = [unit(joints[side + "UpperLeg"] - joints[side + "Foot"]) for side in SIDES]
    arms = unit(joints["leftUpperArm"] - joints["rightUpperArm"])
    return bool(min(trunk @ leg for leg in legs) > 0.6 and abs(trunk @ arms) < 0.4)


def _slouch(joints: Mapping[str, Floats]) -> Floats:
    """For each frame, how far the pose is from upright and symmetric. The arms count for little."""
    left, up = unit(_width(joints)), unit(_height(joints))

    def lopsided(start: str, end: str) -> Floats:
        ours, theirs = (unit(joints[side + end] - joints[side + start]) for side in SIDES)
        gap: Floats = np.linalg.norm(ours - 2 * left * np.vecdot(ours, left)[:, None] - theirs, axis=-1)
        return gap

    heights = [_middle(joints, bone) for bone in reversed(LEG)] + [joints["head"]]
    crooked = sum(1 - np.vecdot(unit(above - below), up) for below, above in pairwise(heights))
    legs, arms = (sum(lopsided(*bones) for bones in pairwise(limb)) for limb in (LEG, ARM))
    return np.asarray(crooked + np.abs(np.vecdot(left, up)) + legs / 2 + arms / 8)


def _nearest_axis(vector: Floats) -> Floats:
    index = np.abs(vector).argmax()
    axis: Floats = np.eye(3)[index] * np.copysign(1.0, vector[index])
    return axis


def _standing_axes(joints: Mapping[str, Floats]) -> Floats:
    up, width = _nearest_axis(_height(joints)), _width(joints)
    left = _nearest_axis(width - up * (width @ up) + 1e-30 * np.roll(up, 1))
    return np.stack([left, up, np.cross(left, up)], axis=1)


def _tipped(up: Floats) -> Floats:
    return quaternions.to_matrices(quaternions.between(up, UP)).round()
