"""VRM's node constraints and spring bones, 0.x and 1.0."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import pairwise

import numpy as np

from viewer.formats.fields import Fields
from viewer.formats.gltf import extensions
from viewer.formats.gltf.document import Document
from viewer.model import ModelBuilder, ModelError
from viewer.model.dynamics import Collider, Constraint, Dynamics, SpringJoint, Vector

_ZERO, _DOWN = (0.0, 0.0, 0.0), (0.0, -1.0, 0.0)
_LEAF_LENGTH = 0.07  # of the bone that VRM 0.x imagines at the end of a chain
_ROLL_AXES = {"X": (1.0, 0.0, 0.0), "Y": (0.0, 1.0, 0.0), "Z": (0.0, 0.0, 1.0)}
_AIM_AXES = {
    f"{word}{name}": tuple(sign * part for part in axis)
    for word, sign in (("Positive", 1), ("Negative", -1))
    for name, axis in _ROLL_AXES.items()
}


def read_dynamics(document: Document, nodes: Mapping[int, int], builder: ModelBuilder) -> Dynamics:
    """`nodes` has the builder's index for each of the file's. Damage costs only the chain or constraint it is in."""
    reader = _Reader(document, nodes, builder)
    with reader.guard("spring-bone-invalid"):
        if (springs := document.root.extension(extensions.VRM_SPRINGS)) is not None:
            reader.springs(springs)
        elif (avatar := document.root.extension(extensions.VRM_0)) is not None:
            reader.bone_groups(avatar.child("secondaryAnimation"))
    if extensions.VRM_CONSTRAINT in document.root.texts("extensionsUsed"):
        for index, node in enumerate(document.table("nodes")):
            with reader.guard("constraint-ignored"):
                if (found := node.extension(extensions.VRM_CONSTRAINT)) is not None:
                    reader.constraint(index, found.child("constraint"))
    return Dynamics(tuple(reader.constraints), tuple(reader.joints), tuple(reader.colliders)).renumbered(nodes)


class _Reader:
    """Collects records in the file's numbering."""

    def __init__(self, document: Document, nodes: Mapping[int, int], builder: ModelBuilder) -> None:
        self._sources, self._nodes, self._builder = document.table("nodes"), nodes, builder
        self.constraints: list[Constraint] = []
        self.joints: list[SpringJoint] = []
        self.colliders: list[Collider] = []

    @contextmanager
    def guard(self, code: str) -> Iterator[None]:
        try:
            yield
        except ModelError as error:
            self._builder.report.add(code, error.where, error.message)

    def constraint(self, node: int, kinds: Fields) -> None:
        if "roll" in kinds:
            found = kinds.child("roll")
            made = Constraint("roll", node, self._node(found, "source"), found.choice("rollAxis", _ROLL_AXES))
        elif "aim" in kinds:
            found = kinds.child("aim")
            made = Constraint("aim", node, self._node(found, "source"), found.choice("aimAxis", _AIM_AXES))
        elif "rotation" in kinds:
            found = kinds.child("rotation")
            made = Constraint("rotation", node, self._node(found, "source"))
        else:
            raise kinds.error("expected a roll, aim or rotation constraint")
        self.constraints.append(made._replace(weight=found.number("weight", 1.0)))

    def springs(self, block: Fields) -> None:
        """VRM 1.0: a chain lists its joints, and the last is only a tip."""
        rows: list[list[int]] = []
        for collider in block.children("colliders"):
            rows.append([])
            with self.guard("spring-bone-invalid"):
                rows[-1].append(self._add(self._collider(collider)))
        groups: list[list[int]] = []
        for group in block.children("colliderGroups"):
            groups.append([])
            with self.guard("spring-bone-invalid"):
                groups[-1] += _gathered(group, "colliders", rows)
        for spring in block.children("springs"):
            with self.guard("spring-bone-invalid"):
                center = self._node(spring, "center") if "center" in spring else None
                colliders = _gathered(spring, "colliderGroups", groups)
                self.joints += [
                    SpringJoint(
                        self._node(joint, "node"),
                        self._node(tip, "node"),
                        stiffness=joint.number("stiffness", 1.0),
                        drag=joint.number("dragForce", 0.5),
                        gravity=_scaled(joint.numbers("gravityDir", _DOWN), joint.number("gravityPower", 0.0)),
                        radius=joint.number("hitRadius", 0.0),
                        center=center,
                        colliders=colliders,
                    )
                    for joint, tip in pairwise(spring.children("joints"))
                ]

    def _collider(self, collider: Fields) -> Collider:
        node, shapes = (
            self._node(collider, "node"),
            (collider.extension(extensions.VRM_COLLIDER) or collider).child("shape"),
        )
        kind = next((kind for kind in ("sphere", "capsule", "plane") if kind in shapes), None)
        if kind is None:
            raise shapes.error("expected a sphere, a capsule or a plane")
        shape = shapes.child(kind)
        head = shape.numbers("offset", _ZERO)
        if kind == "plane":
            return Collider(node, head, head, normal=shape.numbers("normal", (0.0, 0.0, 1.0)))
        tail = shape.numbers("tail", _ZERO) if kind == "capsule" else head
        return Collider(node, head, tail, shape.number("radius", 0.0), shape.flag("inside"))

    def bone_groups(self, block: Fields) -> None:
        """VRM 0.x: a group names the tops of subtrees, in which every node swings."""
        groups: list[list[int]] = []
        for group in block.children("colliderGroups"):
            groups.append([])
            with self.guard("spring-bone-invalid"):
                for sphere in group.children("colliders") if group.raw("node") != -1 else ():
                    x, y, z = _xyz(sphere, "offset", _ZERO)
                    made = Collider(self._node(group, "node"), (x, y, -z), (x, y, -z), sphere.number("radius", 0.0))
                    groups[-1].append(self._add(made))
        seen: set[int] = set()
        for group in block.children("boneGroups"):
            with self.guard("spring-bone-invalid"):
                settings = SpringJoint(
                    0,
                    0,
                    stiffness=group.number("stiffiness", 1.0),  # the specification's spelling
                    drag=group.number("dragForce", 0.4),
                    gravity=_scaled(_xyz(group, "gravityDir", _DOWN), group.number("gravityPower", 0.0)),
                    radius=group.number("hitRadius", 0.0),
                    center=None if group.raw("center") in (None, -1) else self._node(group, "center"),
                    colliders=_gathered(group, "colliderGroups", groups),
                )
                waiting = _indices(group, "bones", len(self._sources))
                while waiting:
                    if (node := waiting.pop()) in self._nodes and node not in seen:
                        seen.add(node)
                        waiting += (children := self._sources[node].integers("children"))
                        tip_node, tip = (children[0], _ZERO) if children else (node, self._leaf_tip(node))
                        self.joints.append(settings._replace(node=node, tip_node=tip_node, tip=tip))

    def _leaf_tip(self, node: int) -> Vector:
        draft = self._builder.nodes[self._nodes[node]]
        offset = np.asarray(draft.translation if draft.matrix is None else np.reshape(draft.matrix, (4, 4))[3, :3])
        return _scaled(tuple(offset.tolist()), _LEAF_LENGTH / (math.hypot(*offset) or 1.0))

    def _add(self, collider: Collider) -> int:
        self.colliders.append(collider)
        return len(self.colliders) - 1

    def _node(self, owner: Fields, key: str) -> int:
        if (index := owner.integer(key)) >= len(self._sources):
            raise owner.error(f"there is no node {index}", key)
        return index


def _indices(owner: Fields, key: str, count: int) -> list[int]:
    """Without -1, which VRM 0.x's exporters write for what has been deleted."""
    listed = owner.raw(key)
    if isinstance(listed, list):
        owner = Fields({key: [each for each in listed if each != -1]}, owner.where)
    indices = owner.integers(key)
    if max(indices, default=-1) >= count:
        raise owner.error(f"there is no item {max(indices)}", key)
    return indices


def _gathered(owner: Fields, key: str, lists: Sequence[Sequence[int]]) -> tuple[int, ...]:
    """The members of the lists that a field names, each once."""
    named = dict.fromkeys(_indices(owner, key, len(lists)))
    return tuple(dict.fromkeys(row for index in named for row in lists[index]))


def _xyz(owner: Fields, key: str, default: Vector) -> Vector:
    return tuple(owner.child(key).number(axis, 0.0) for axis in "xyz") if key in owner else default


def _scaled(vector: Vector, factor: float) -> Vector:
    return tuple(part * factor for part in vector)
