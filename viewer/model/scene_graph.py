"""Nodes, skins and the space they live in."""

from dataclasses import field, replace
from functools import cache
from typing import Literal, get_args

import numpy as np

from viewer.maths import Bools, Floats, Ints
from viewer.model.authoring import Authoring
from viewer.model.lean_dataclass import dataclass
from viewer.model.meshes import Mesh

IDENTITY_JOINT = -1  # in a skin's joints: tied to no node, so its share of a vertex stays put
SHADOW_ROLE = "shadow"  # a node with this role casts a shadow even while it is hidden
PIECE_ROLE = "piece"  # a node with this role holds something that people show and hide as one, such as a helmet
WORN_ROLE = "part of {}"  # a mesh of the piece so named, which may hang on the wearer's bones

Axis = Literal["+x", "-x", "+y", "-y", "+z", "-z"]


def axis_vector(axis: Axis) -> Floats:
    vector = np.zeros(3)
    vector["xyz".index(axis[1])] = 1.0 if axis[0] == "+" else -1.0
    return vector


@cache
def _upright(up_axis: Axis, front_axis: Axis, left_handed: bool) -> Floats:
    up, front = axis_vector(up_axis), axis_vector(front_axis)
    side = np.cross(up, front) * (-1 if left_handed else 1)
    matrix = np.eye(4)
    matrix[:3, :3] = np.stack([side, up, front], axis=1)
    return matrix


@dataclass(frozen=True)
class Space:
    """What the file's numbers mean. They are never converted; display and export stand the model upright."""

    up: Axis = "+y"
    front: Axis = "+z"  # the way the model faces
    left_handed: bool = False
    metres_per_unit: float | None = None

    def upright(self) -> Floats:
        """The (4, 4) matrix from these axes to right-handed ones with +Y up and the model facing +Z."""
        return _upright(self.up, self.front, self.left_handed).copy()

    def axes_to(self, other: "Space") -> Floats:
        """The (4, 4) matrix from these axes to another's."""
        matrix: Floats = self.upright() @ other.upright().T
        return matrix

    def conversion_to(self, other: "Space") -> Floats:
        """As `axes_to`, and to the other's unit if both units are known."""
        matrix = self.axes_to(other)
        if self.metres_per_unit and other.metres_per_unit:
            matrix[:3, :3] *= self.metres_per_unit / other.metres_per_unit
        return matrix

    def with_up(self, up: Axis) -> "Space":
        """Tipped over by the shortest turn: from +Y up and facing +Z, +Z up faces -Y."""
        if up[1] != self.front[1]:
            return replace(self, up=up)
        front = axis_vector(self.up) * (-1 if up == self.front else 1)
        return replace(self, up=up, front=next(axis for axis in get_args(Axis) if axis_vector(axis) @ front > 0))


@dataclass(frozen=True, eq=False)
class Skin:
    name: str
    index: int
    joints: Ints  # node indices in the file's order, or IDENTITY_JOINT
    inverse_binds: Floats  # (joints, 4, 4)
    root: int | None  # a node index
    first_joint: int  # where its matrices start in `Pose.palette`
    origin: tuple[float, ...]  # the local origin of its meshes, which the inverse binds start from; usually zero

    @property
    def rows(self) -> slice:
        return slice(self.first_joint, self.first_joint + len(self.joints))


@dataclass(frozen=True, eq=False)
class Node:
    name: str
    index: int
    parent: "Node | None" = field(repr=False)
    source_index: int | None  # in the file; None if the builder added the node
    mesh: Mesh | None = field(repr=False)
    skin: Skin | None = field(repr=False)
    camera: int | None  # in `RenderModel.cameras`
    light: int | None  # in `RenderModel.lights`
    emitter: int | None  # in `RenderModel.emitters`
    role: str  # for people: what a mesh that is hidden at rest is for, such as "walkmesh", or a role above
    only_in: frozenset[int | None] | None  # the variants that have its mesh (None: the default set), or None for all
    level: int | None  # the detail level that has its mesh, or None for all
    child_indices: tuple[int, ...] = field(repr=False)
    synthetic: bool = False  # added for a shear or a local origin, or by an export; trees fold it away
    authoring: Authoring | None = field(default=None, repr=False)


@dataclass(frozen=True, eq=False)
class Placement:
    """A mesh at a node. Parts with weights follow `skin` alone; the others follow the node."""

    node: int
    mesh: Mesh
    skin: Skin | None
    first_weight: int  # where the mesh's channels start in `Pose.weights`
    copies: "Floats | None"  # (n, 4, 4): a rigid mesh is drawn once through each, then through the node

    @property
    def copy_count(self) -> int:
        return 1 if self.copies is None else len(self.copies)

    @property
    def weight_rows(self) -> slice:
        return slice(self.first_weight, self.first_weight + len(self.mesh.channels))


@dataclass(frozen=True)
class Variant:
    """One of the model's other sets of materials."""

    name: str


@dataclass(frozen=True)
class DetailLevel:
    """Level 0 is the fullest. A level that no node belongs to hides the model."""

    name: str
    distance: float = 0.0  # it takes over beyond this far from the model's origin, in the model's units
    casts_shadow: bool = True


@dataclass(frozen=True, eq=False)
class RestPose:
    """Each node's own values, relative to its parent, where no clip says otherwise."""

    translations: Floats  # (nodes, 3)
    rotations: Floats  # (nodes, 4) xyzw
    scales: Floats  # (nodes, 3)
    visible: Bools  # (nodes,): whether the node's own mesh is drawn; children are not affected
    weights: Floats  # the morph channels of every placement, end to end
