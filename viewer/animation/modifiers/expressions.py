"""VRM expressions and look-at: from weights and a gaze to morphs, material values and the eyes' rotations."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from viewer.animation.evaluation import PoseSource
from viewer.animation.pose import Pose
from viewer.animation.rig import layout_of, rest_pose
from viewer.maths import Floats, quaternions, transforms
from viewer.model import RenderModel, Target
from viewer.model.avatar import GAZE_EXPRESSIONS, PROCEDURAL

_X, _Y = np.eye(3)[:2]
_HALF_TURN = np.array([0.0, 1.0, 0.0, 0.0])  # about Y


class Face:
    """An avatar's binds as tables. Weights are (..., expressions), and angles are degrees to the left and down."""

    def __init__(self, model: RenderModel) -> None:
        expressions, layout = model.expressions, layout_of(model)
        self._names = [each.name for each in expressions]
        self._binary = np.array([each.binary for each in expressions], bool)
        shape = (len(expressions), len(PROCEDURAL))
        self._members = np.reshape([[name in group for group in PROCEDURAL.values()] for name in self._names], shape)
        how = np.reshape([[each.overrides.get(group, "") for group in PROCEDURAL] for each in expressions], shape)
        # An expression does not override its own group.
        self._blocks, self._blends = ((how == kind) * (1.0 - self._members) for kind in ("block", "blend"))

        # For each thing that is bound, what each expression adds to it at full weight.
        self.morphs: dict[tuple[int, int], Floats] = {}  # by node and channel
        self._materials: dict[Target, tuple[Floats, Floats]] = {}  # with its value at rest
        self._bound: list[set[object]] = [set(each.materials) for each in expressions]
        for row, each in enumerate(expressions):
            for node, channel, weight in each.morphs:
                if (holder := model.mesh_holder(node)).mesh and channel < len(holder.mesh.channels):
                    self.morphs.setdefault((holder.index, channel), np.zeros(len(expressions)))[row] += weight
                    self._bound[row].add((holder.index, channel))
            for target, value in each.materials.items():
                slot, _, name = target.name.rpartition(".")
                material: Any = model.materials[target.item]
                base = np.array(getattr(material.textures[slot] if slot else material, name), float)
                _, deltas = self._materials.setdefault(target, (base, np.zeros((len(expressions), len(base)))))
                deltas[row] = value - base
        self._shares = np.reshape([*self.morphs.values()], (len(self.morphs), len(expressions))).T
        self.columns = np.array([layout.column(node, "weights") + channel for node, channel in self.morphs], np.intp)

        self._look = look = model.avatar and model.avatar.look_at
        if look:
            world = np.concatenate([rest_pose(model).world, np.eye(4)[None]])
            turns, front = transforms.decompose(world)[1], _HALF_TURN if look.backward else np.eye(4)[3]

            def from_look_space(node: int) -> Floats:
                return quaternions.multiply(quaternions.conjugate(turns[node]), front)

            self._space = transforms.compose(np.array(look.offset), from_look_space(look.head), np.ones(3))
            self._eyes = {
                name: (node, from_look_space(model.hierarchy.parents[node]), model.rest.rotations[node])
                for name, node in look.eyes.items()
            }

    def outputs(self, weights: Floats) -> Floats:
        """The weights that show: clamped, snapped if binary, and overridden."""
        weights = np.where(self._binary, weights > 0.5, np.clip(weights, 0, 1))
        by_group = np.minimum((weights > 0) @ self._blocks + weights @ self._blends, 1)
        effect = by_group @ self._members.T
        return np.asarray(weights * (1 - np.where(self._binary, effect > 0, effect)))

    def bound_by(self, expressions: Iterable[int]) -> set[object]:
        """The keys of `morphs`, and the material targets, that these expressions drive."""
        return {key for row in expressions for key in self._bound[row]}

    def morph_weights(self, outputs: Floats) -> Floats:
        """(..., morphs)"""
        return outputs @ self._shares

    def material_values(self, outputs: Floats, bound: set[object]) -> dict[Target, Floats]:
        return {key: base + outputs @ deltas for key, (base, deltas) in self._materials.items() if key in bound}

    def angles_to(self, pose: Pose, target: Floats) -> tuple[Floats, Floats]:
        """Yaw and pitch of a point of model space, seen from between the eyes."""
        assert self._look
        space = self._space @ pose.world[..., self._look.head, :, :]
        local = np.append(target, 1) @ transforms.invert(space.reshape(-1, 4, 4))
        return angles_of(local[:, :3].reshape(*space.shape[:-2], 3))

    def gaze(self, yaw: Floats, pitch: Floats) -> tuple[dict[int, Floats], dict[int, Floats]]:
        """Local rotations by eye node, and weights by expression. The avatar's type of look-at gives one of the two."""
        look = self._look
        assert look
        if look.kind == "expression":
            weights = (look.outer.of(yaw), look.outer.of(-yaw), look.down.of(pitch), look.up.of(-pitch))
            named = zip(GAZE_EXPRESSIONS, np.clip(weights, 0, 1), strict=True)
            return {}, {self._names.index(name): weight for name, weight in named if name in self._names}
        rotations, nod = {}, _about(_X, look.down.of(pitch) - look.up.of(-pitch))
        for name, (node, to_parent, rest) in self._eyes.items():
            left, right = (look.outer, look.inner) if name == "leftEye" else (look.inner, look.outer)
            turn = quaternions.multiply(_about(_Y, left.of(yaw) - right.of(-yaw)), nod)
            in_parent = quaternions.multiply(quaternions.multiply(to_parent, turn), quaternions.conjugate(to_parent))
            rotations[node] = quaternions.multiply(in_parent, rest)
        return rotations, {}


_faces: WeakKeyDictionary[RenderModel, Face] = WeakKeyDictionary()


def face_of(model: RenderModel) -> Face:
    if (face := _faces.get(model)) is None:
        face = _faces[model] = Face(model)
    return face


def angles_of(direction: Floats) -> tuple[Floats, Floats]:
    """Yaw and pitch, where +Z is ahead and +X to the left."""
    x, y, z = np.moveaxis(direction, -1, 0)
    return np.degrees(np.arctan2(x, z)), np.degrees(np.arctan2(-y, np.hypot(x, z)))


def _about(axis: Floats, degrees: Floats) -> Floats:
    half = np.radians(degrees)[..., None] / 2
    return np.concatenate([axis * np.sin(half), np.cos(half)], axis=-1)


def weights_in(pose: Pose) -> dict[int, Floats]:
    """By expression, for those that a clip drives or an instance holds."""
    return {target.item: value[..., 0] for target, value in pose.properties.items() if target.owner == "expression"}


@dataclass(frozen=True, eq=False)
class Express:
    """Looks at a point and holds expressions, over the clip's. What none of them is bound to is left alone."""

    held: Mapping[int, float]  # by expression
    target: tuple[float, ...] | None  # in model space
    kept: Mapping[int, float]  # columns of the pose that are held in their own right

    def __call__(self, source: PoseSource, times: Floats) -> Pose:
        pose, face, layout = source.pose(times), face_of(source.model), layout_of(source.model)
        values, given = pose.values.copy(), weights_in(pose)
        if self.target is not None:
            rotations, gaze = face.gaze(*face.angles_to(pose, np.array(self.target)))
            given |= gaze
            for node, rotation in rotations.items():
                layout.per_node(values, "rotation")[..., node, :] = rotation
        weights = np.zeros((*times.shape, len(source.model.expressions)))
        active = {**given, **self.held}
        weights[..., list(given)] = np.stack(list(given.values()), axis=-1) if given else 0
        weights[..., list(self.held)] = list(self.held.values())
        outputs, bound = face.outputs(weights), face.bound_by(active)
        driven = np.array([key in bound for key in face.morphs], bool)
        values[..., face.columns[driven]] = face.morph_weights(outputs)[..., driven]
        values[..., list(self.kept)] = list(self.kept.values())
        properties = {Target("expression", row, "weight"): weights[..., row, None] for row in active}
        return pose.with_properties(values, {**pose.properties, **properties, **face.material_values(outputs, bound)})
