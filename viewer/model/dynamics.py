"""Rig dynamics: the node constraints and spring bones that move a skeleton beyond its clips."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from viewer.maths import Floats
from viewer.model.lean_dataclass import dataclass

Vector = tuple[float, ...]


class Constraint(NamedTuple):
    """Turns `node` from its rest rotation: as `source` turns, as it rolls about `axis`, or to aim `axis` at it."""

    kind: Literal["rotation", "roll", "aim"]
    node: int
    source: int
    axis: Vector = (1.0, 0.0, 0.0)  # in the node's space
    weight: float = 1.0


class Collider(NamedTuple):
    """A capsule in its node's space. A sphere's ends are one point, and a plane passes through `head`."""

    node: int
    head: Vector
    tail: Vector
    radius: float = 0.0  # in the model's unit, whatever the node's scale
    inside: bool = False  # it keeps joints in, not out
    normal: Vector | None = None  # makes it a plane


class SpringJoint(NamedTuple):
    """A bone that swings. Its tip is at `tip` in the space of `tip_node`, which is itself or a node below it."""

    node: int
    tip_node: int
    tip: Vector = (0.0, 0.0, 0.0)
    stiffness: float = 1.0  # units a second, towards its rest direction
    drag: float = 0.5  # the share of its speed that it loses in a step
    gravity: Vector = (0.0, 0.0, 0.0)  # units a second, in model space
    radius: float = 0.0  # of its tip
    center: int | None = None  # the node whose motion it does not feel
    colliders: tuple[int, ...] = ()  # in the order in which they push


@dataclass(frozen=True)
class Dynamics:
    constraints: tuple[Constraint, ...] = ()
    joints: tuple[SpringJoint, ...] = ()
    colliders: tuple[Collider, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.constraints or self.joints)

    def renumbered(self, nodes: Mapping[int, int]) -> "Dynamics":
        """Without whatever needs a node that has no new number."""
        kept = {row: each for row, each in enumerate(self.colliders) if each.node in nodes}
        rows = {old: new for new, old in enumerate(kept)}
        constraints = (
            each._replace(node=nodes[each.node], source=nodes[each.source])
            for each in self.constraints
            if each.node in nodes and each.source in nodes
        )
        joints = (
            each._replace(
                node=nodes[each.node],
                tip_node=nodes[each.tip_node],
                center=None if each.center is None else nodes.get(each.center),
                colliders=tuple(rows[row] for row in each.colliders if row in rows),
            )
            for each in self.joints
            if each.node in nodes and each.tip_node in nodes
        )
        colliders = (each._replace(node=nodes[each.node]) for each in kept.values())
        return Dynamics(tuple(constraints), tuple(joints), tuple(colliders))

    def converted(self, linear: Floats) -> "Dynamics":
        """In other axes and another unit, by a (3, 3) matrix. What is in a node's space needs no change."""
        ratio = float(np.cbrt(abs(np.linalg.det(linear))))
        joints = (
            each._replace(
                stiffness=each.stiffness * ratio,
                radius=each.radius * ratio,
                gravity=tuple((np.array(each.gravity) @ linear).tolist()),
            )
            for each in self.joints
        )
        colliders = (each._replace(radius=each.radius * ratio) for each in self.colliders)
        return replace(self, joints=tuple(joints), colliders=tuple(colliders))

    def joined(self, guest: "Dynamics") -> "Dynamics":
        """With those of another model, whose nodes are already in this one's numbering."""
        first = len(self.colliders)
        joints = (each._replace(colliders=tuple(first + row for row in each.colliders)) for each in guest.joints)
        return Dynamics(self.constraints + guest.constraints, (*self.joints, *joints), self.colliders + guest.colliders)
