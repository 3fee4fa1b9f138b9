"""The joints, and a pose of them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .maths import Array, between, euler, inverse, multiply, rotate, unit

SIDES = {"L": 1, "R": -1}
MORPHS = ("smile", "blink")
TAIL = [f"tail_{i}" for i in range(1, 6)]
SCARF = [f"scarf_{i}" for i in range(1, 4)]
# Knuckle and direction in the left hand's space, where the arm lies along +X, palm down.
FINGERS = {
    "thumb": ((0.022, -0.006, 0.026), (0.5, -0.2, 0.85)),
    "index": ((0.054, 0, 0.022), (1, 0, 0.25)),
    "middle": ((0.060, 0, 0), (1, 0, 0)),
    "pinky": ((0.054, 0, -0.022), (1, 0, -0.25)),
}
PHALANX = 0.016


@dataclass(frozen=True)
class Joint:
    parent: str | None
    offset: Array
    rotation: Array


def _joints() -> dict[str, Joint]:
    joints = {"root": Joint(None, np.zeros(3), euler())}

    def chain(parent: str, names: list[str], offsets: ArrayLike, side: int = 1, roll: float = 0) -> None:
        for name, offset in zip(names, np.asarray(offsets) * (side, 1, 1), strict=True):
            joints[name] = Joint(parent, offset, euler(z=roll * side))
            parent, roll = name, 0

    spine = [(0, 0.35, 0), (0, 0.07, 0), (0, 0.08, 0), (0, 0.1, 0), (0, 0.06, 0)]
    chain("root", ["hips", "spine", "chest", "neck", "head"], spine)
    tail = [(0, -0.01, -0.09), (0, -0.01, -0.09), (0, 0.025, -0.09), (0, 0.065, -0.07), (0, 0.09, -0.035)]
    chain("hips", TAIL, tail)
    chain("chest", SCARF, [(0.05, 0.085, 0.115), (0.008, -0.055, 0.018), (0.006, -0.055, 0.012)])
    for s, side in SIDES.items():
        chain("head", [f"ear_{s}", f"ear_tip_{s}"], [(0.105, 0.225, -0.015), (0, 0.11, 0)], side, roll=-22)
        chain("chest", [f"shoulder_{s}"], [(0.03, 0.05, 0)], side)
        arm = [(0.062, -0.005, 0), (0.105, 0, 0), (0.095, 0, 0)]
        chain(f"shoulder_{s}", [f"upper_arm_{s}", f"forearm_{s}", f"hand_{s}"], arm, side, roll=-42)
        for finger, (knuckle, direction) in FINGERS.items():
            bones = np.array([knuckle, unit(np.array(direction)) * PHALANX])
            chain(f"hand_{s}", [f"{finger}_1_{s}", f"{finger}_2_{s}"], bones, side)
        leg = [(0.072, -0.025, 0), (0, -0.135, 0.012), (0, -0.13, -0.012), (0, -0.04, 0.065)]
        chain("hips", [f"thigh_{s}", f"shin_{s}", f"foot_{s}", f"toe_{s}"], leg, side)
    return joints


JOINTS = _joints()  # parents first


class Pose:
    """Local joint transforms and morph weights, starting at rest."""

    def __init__(self) -> None:
        self.offsets = {name: joint.offset for name, joint in JOINTS.items()}
        self.rotations = {name: joint.rotation for name, joint in JOINTS.items()}
        self.morphs = dict.fromkeys(MORPHS, 0.0)

    def move(self, name: str, x: float = 0, y: float = 0, z: float = 0) -> None:
        self.offsets[name] = self.offsets[name] + np.array([x, y, z])

    def turn(self, name: str, x: float = 0, y: float = 0, z: float = 0) -> None:
        """Add a turn in the parent's axes, in degrees. Right-side joints mirror it."""
        side = -1 if name.endswith("_R") else 1
        self.rotations[name] = multiply(euler(x, y * side, z * side), self.rotations[name])

    def world(self, name: str | None) -> tuple[Array, Array]:
        """A joint's position and rotation in model space."""
        if name is None:
            return np.zeros(3), euler()
        position, rotation = self.world(JOINTS[name].parent)
        return position + rotate(rotation, self.offsets[name]), multiply(rotation, self.rotations[name])

    def position(self, name: str) -> Array:
        return self.world(name)[0]

    def place(self, name: str, points: ArrayLike) -> Array:
        """Take points from a joint's space to model space."""
        position, rotation = self.world(name)
        return position + rotate(rotation, points)

    def orient(self, name: str, rotation: Array) -> None:
        """Set a joint's rotation in model space."""
        self.rotations[name] = multiply(inverse(self.world(JOINTS[name].parent)[1]), rotation)

    def reach(self, s: str, ankle: Array) -> None:
        """Two-bone IK: put an ankle on a point, knee forwards."""
        thigh, shin = JOINTS[f"shin_{s}"].offset, JOINTS[f"foot_{s}"].offset
        span = ankle - self.position(f"thigh_{s}")
        distance = np.linalg.norm(span)
        if distance >= np.linalg.norm(thigh) + np.linalg.norm(shin):
            raise ValueError(f"Leg {s} cannot reach {ankle}: lower the hips or shorten the stride.")
        along = (thigh @ thigh - shin @ shin + distance**2) / (2 * distance)
        forwards = unit(np.cross(span, [1, 0, 0]))
        knee = unit(span) * along + forwards * np.sqrt(thigh @ thigh - along**2)
        self.orient(f"thigh_{s}", between(thigh, knee))
        self.orient(f"shin_{s}", between(shin, span - knee))


REST = Pose()
