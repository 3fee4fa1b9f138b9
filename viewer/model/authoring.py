"""How the authoring tool builds a node's transform, so that the artist's own numbers can be shown."""

from typing import Literal

import numpy as np

from viewer.maths import Floats, quaternions
from viewer.model.lean_dataclass import dataclass

RotationOrder = Literal["xyz", "xzy", "yzx", "yxz", "zxy", "zyx"]  # about fixed axes, the first letter first
Vector = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]

_ZERO = (0.0, 0.0, 0.0)


@dataclass(frozen=True)
class Authoring:
    """A node's translation and rotation already include all this; it plays no part in posing.

    A point is scaled about `scale_pivot`, moved by `scale_offset`, turned about `rotation_pivot` by `post_rotation`,
    the artist's angles and `pre_rotation` in that order, and moved by `rotation_offset` and the artist's translation.
    """

    order: RotationOrder = "xyz"
    degrees: Vector = _ZERO  # the artist's angles about X, Y and Z at rest
    pre_rotation: Quaternion = quaternions.IDENTITY  # Maya's joint orient
    post_rotation: Quaternion = quaternions.IDENTITY  # Maya's rotate axis: the inverse of FBX's PostRotation
    rotation_pivot: Vector = _ZERO
    rotation_offset: Vector = _ZERO
    scale_pivot: Vector = _ZERO
    scale_offset: Vector = _ZERO

    def artist_translation(self, translation: Floats, rotation: Floats, scale: Floats) -> Floats:
        """From the node's values in a pose."""
        arm = (1 - scale) * self.scale_pivot + self.scale_offset - self.rotation_pivot
        turned = (arm[..., None, :] @ quaternions.to_matrices(rotation))[..., 0, :]
        own: Floats = translation - self.rotation_offset - self.rotation_pivot - turned
        return own

    def artist_degrees(self, rotation: Floats, near: "Floats | None" = None) -> Floats:
        """About X, Y and Z, from (..., 4) rotations. Of the angles that give each, those nearest `near` or the rest."""
        own = quaternions.multiply(quaternions.conjugate(self.pre_rotation), rotation)
        own = quaternions.multiply(own, quaternions.conjugate(self.post_rotation))
        axes, rest = ["xyz".index(letter) for letter in self.order], np.array(self.degrees if near is None else near)
        # Renaming the axes makes any order XYZ. An odd renaming is a mirror, which reverses every turn.
        sign = 1 if self.order in "xyzxy" else -1
        renamed = np.concatenate([sign * own[..., axes], own[..., 3:]], axis=-1)
        first, middle, last = np.moveaxis(sign * np.degrees(quaternions.to_euler(renamed)), -1, 0)
        # In gimbal lock the outer two turn about one axis.
        shift = np.where(np.abs(middle) > 89.9999, rest[..., axes[2]] - last, 0)
        first, last = first + sign * np.sign(middle) * shift, last + shift
        choices = np.empty((2, *own.shape[:-1], 3))
        choices[..., axes] = np.stack([(first, first + 180), (middle, 180 - middle), (last, last + 180)], axis=-1)
        # Half a turn away is always +180, so that its sign does not flicker.
        one, other = (choices - rest + 179.9995) % 360 - 179.9995
        nearest: Floats = rest + np.where((np.vecdot(one, one) <= np.vecdot(other, other))[..., None], one, other)
        return nearest
