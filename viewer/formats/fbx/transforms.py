"""A model's chain of pivots, offsets and rotations, folded into one translation, rotation and scale."""

from collections.abc import Mapping
from functools import cached_property
from typing import cast, get_args

import numpy as np

from viewer.formats.fbx.document import Properties
from viewer.maths import Floats, quaternions, transforms
from viewer.maths.inheritance import ScaleInheritance
from viewer.model.authoring import Authoring, Quaternion, RotationOrder, Vector

TRANSLATION, ROTATION, SCALING = "Lcl Translation", "Lcl Rotation", "Lcl Scaling"
_PIVOTS = ("RotationPivot", "RotationOffset", "ScalingPivot", "ScalingOffset")
_TURNS = ("PreRotation", "PostRotation")
PROPERTIES = (TRANSLATION, ROTATION, SCALING, *_PIVOTS, *_TURNS)

_ORDERS: Mapping[int, RotationOrder] = dict(enumerate(get_args(RotationOrder)))
_INHERITANCES: Mapping[int, ScaleInheritance] = {0: "aligned", 1: "full", 2: "compensated"}


class Chain:
    def __init__(self, properties: Properties) -> None:
        self.rest = {name: properties.vector(name, (float(name == SCALING),) * 3) for name in PROPERTIES}
        self.inherits_scale = _INHERITANCES.get(properties.integer("InheritType", 1), "full")
        self.order = _ORDERS.get(properties.integer("RotationOrder"), "xyz")
        if not properties.flag("RotationActive", True) or properties.flag("RotationSpaceForLimitOnly"):
            self.order = "xyz"
            self.rest |= dict.fromkeys(_TURNS, np.zeros(3))

    @cached_property
    def at_rest(self) -> tuple[Floats, Floats, Floats]:
        return self.fold({})

    def fold(self, animated: Mapping[str, Floats]) -> tuple[Floats, Floats, Floats]:
        """Translation, rotation and scale. `animated` has (samples, 3) values; what none affects is a single row."""
        values = {**self.rest, **animated}
        rotation, scale = from_degrees(values[ROTATION], self.order), values[SCALING]
        pre, post = (values[name] for name in _TURNS)
        if pre.any():
            rotation = quaternions.multiply(from_degrees(pre), rotation)
        if post.any():
            rotation = quaternions.multiply(rotation, quaternions.conjugate(from_degrees(post)))

        pivot, offset, scale_pivot, scale_offset = pivots = [values[name] for name in _PIVOTS]
        translation = values[TRANSLATION]
        if any(part.any() for part in pivots):
            translation = translation + offset + pivot
            if (arm := (1 - scale) * scale_pivot + scale_offset - pivot).any():
                translation = translation + (arm[..., None, :] @ quaternions.to_matrices(rotation))[..., 0, :]
        return translation, rotation, scale

    def authoring(self) -> Authoring:
        pre, post = (from_degrees(self.rest[name]) for name in _TURNS)
        turns = (cast(Quaternion, tuple(turn.tolist())) for turn in (pre, quaternions.conjugate(post)))
        degrees, *pivots = (cast(Vector, tuple(self.rest[name].tolist())) for name in (ROTATION, *_PIVOTS))
        return Authoring(self.order, degrees, next(turns), next(turns), *pivots)


def geometric_matrix(properties: Properties) -> Floats:
    """What moves a model's geometry but not its children."""
    rotation = from_degrees(properties.vector("GeometricRotation"))
    scale = properties.vector("GeometricScaling", (1, 1, 1))
    return transforms.compose(properties.vector("GeometricTranslation"), rotation, scale)


def from_degrees(degrees: Floats, order: RotationOrder = "xyz") -> Floats:
    """Quaternions from (..., 3) angles about fixed X, Y and Z, taken in `order`."""
    axes = ["xyz".index(letter) for letter in order]
    halves = np.radians(degrees[..., axes]).T / 2
    (s1, s2, s3), (c1, c2, c3) = np.sin(halves), np.cos(halves)
    parity = 1 if order in "xyzxy" else -1
    rotation = np.empty((*degrees.shape[:-1], 4))
    rotation[..., axes[0]] = s1 * c2 * c3 - parity * c1 * s2 * s3
    rotation[..., axes[1]] = c1 * s2 * c3 + parity * s1 * c2 * s3
    rotation[..., axes[2]] = c1 * c2 * s3 - parity * s1 * s2 * c3
    rotation[..., 3] = c1 * c2 * c3 + parity * s1 * s2 * s3
    return rotation


def to_degrees(rotation: Floats, order: RotationOrder) -> Floats:
    """Angles that `from_degrees` turns back into `rotation`."""
    axes = ["xyz".index(letter) for letter in order]
    parity = 1 if order in "xyzxy" else -1
    renamed = rotation[..., [*axes, 3]] * (parity, parity, parity, 1)
    degrees: Floats = parity * np.degrees(quaternions.to_euler(renamed))[..., np.argsort(axes)]
    return degrees
