"""The camera: view and projection matrices, framing, and picking rays."""

import math
from collections.abc import Sequence
from dataclasses import field
from functools import cached_property, lru_cache
from typing import Protocol, TypeAlias

import numpy as np
import pyrr

from viewer.animation import ModelInstance
from viewer.maths import Floats
from viewer.maths.arrays import box_corners
from viewer.model.lean_dataclass import dataclass
from viewer.model.scene_graph import Node, Space, axis_vector

Vector: TypeAlias = "Sequence[float] | Floats"

DEFAULT_FOV = 35.0
DEFAULT_YAW = 30.0  # degrees round from the front, towards the model's left hand
DEFAULT_PITCH = 12.0  # degrees above the horizon
DEFAULT_FILL = 0.75  # of the picture's height, or of its width if that is tighter

# The depth range reaches this many model radii past the model, which leaves room for a ground grid.
_SURROUNDINGS = 100.0


class Placed(Protocol):
    world: Floats  # places it in a picture

    @property
    def space(self) -> Space: ...


def world_in(space: Space, placed: Placed) -> Floats:
    """From a drawable's model space to a picture's: stood upright in its axes, then put by `world`."""
    own = placed.space
    return placed.world if own is space or own == space else own.axes_to(space) @ placed.world


@dataclass(frozen=True, eq=False)
class View:
    """A camera resolved for one picture. Matrices are float64, for row vectors.

    Eye space is right-handed, with +Y up and the camera looking along -Z. `projection` turns Y over, so
    that a framebuffer's first row is the top of the picture and `gl_FragCoord` counts as the mouse does.
    Multiply by `view` before casting to float32: that is what keeps far-off models steady.
    """

    view: Floats  # model space to eye space; a mirror if the model's space is left-handed
    projection: Floats  # eye space to clip space
    size: tuple[int, int]
    eye: Floats
    near: float
    far: float
    orthographic: bool
    space: Space = field(default_factory=Space)  # the picture's axes

    @cached_property
    def view_projection(self) -> Floats:
        return self.view @ self.projection

    @property
    def unit(self) -> float:
        """About the scene's size. Model shaders measure eye space in it, to keep their numbers in range."""
        return self.far / _SURROUNDINGS

    def to_eye(self, placed: Placed) -> Floats:
        """From a drawable's model space to eye space in `unit`s."""
        matrix: Floats = np.dot(world_in(self.space, placed), self.view) / self.unit
        matrix[3, 3] = 1
        return matrix

    @property
    def unit_projection(self) -> Floats:
        """`projection`, from eye space in `unit`s."""
        matrix: Floats = self.projection * self.unit
        matrix[3] = self.projection[3]
        return matrix

    def project(self, points: Floats) -> Floats:
        """(n, 3) points as pixels from the top left and depth in front of the eye."""
        seen = points @ self.view[:3] + self.view[3]
        clip = seen @ self.projection
        w = np.where(clip[..., 3:] == 0, 1e-30, clip[..., 3:])
        return np.concatenate([(clip[..., :2] / w + 1) / 2 * self.size, -seen[..., 2:3]], axis=-1)

    def ray(self, pixel: Vector) -> tuple[Floats, Floats]:
        """The picking ray through (x, y) pixels from the top left: origin and unit direction, in the picture's space.

        It starts at the eye; or on the near plane if orthographic, since that view also shows what is behind the eye.
        """
        x, y = (2 * np.divide(pixel, self.size) - 1) / self.projection.diagonal()[:2]
        start, ahead = ((x, y, -self.near), (0, 0, -1)) if self.orthographic else ((0, 0, 0), (x, y, -1))
        axes = self.view[:3, :3].T  # orthonormal, so this is the inverse
        origin, direction = pyrr.ray.create(self.eye + np.array(start) @ axes, np.array(ahead) @ axes)
        return origin, direction


@dataclass
class Camera:
    """In model space. `fov` is vertical, in degrees, and `up=None` takes the model's up axis.

    An orthographic camera shows as much at its target as a perspective one would.
    """

    position: Vector = (0.0, 1.0, 4.0)
    target: Vector = (0.0, 1.0, 0.0)
    fov: float = 45.0
    up: "Vector | None" = None
    orthographic: bool = False

    @classmethod
    def framing(
        cls,
        bounds: Floats,
        space: Space,
        aspect: float,
        *,
        yaw: float = DEFAULT_YAW,
        pitch: float = DEFAULT_PITCH,
        fov: float = DEFAULT_FOV,
        fill: float = DEFAULT_FILL,
    ) -> "Camera":
        """A camera that shows all of a (2, 3) box in a picture `aspect` times as wide as high."""
        turn, tilt = math.radians(yaw), math.radians(pitch)
        back = np.array([math.sin(turn) * math.cos(tilt), math.sin(tilt), math.cos(turn) * math.cos(tilt)])
        right = np.array([math.cos(turn), 0.0, -math.sin(turn)])
        axes = np.stack([right, np.cross(back, right), back]) @ space.upright()[:3, :3].T
        box = np.asarray(bounds, np.float64)
        center = box.mean(axis=0)
        x, y, z = ((box_corners(box) - center) @ axes.T).T
        spread = np.maximum(np.abs(x) / aspect, np.abs(y)) / math.tan(math.radians(fov) / 2)
        # The box's middle gets the wanted fill, unless that would push a near corner out of the picture.
        distance = max(spread.max() / fill, (spread / max(fill, 0.95) + z).max(), 1.2 * z.max()) or 1.0
        return cls(tuple((center + axes[2] * distance).tolist()), tuple(center.tolist()), fov)

    @classmethod
    def from_node(cls, instance: ModelInstance, node: Node | str | int) -> "Camera":
        """The view through a node that carries a camera, as posed now. Scale neither zooms nor mirrors it."""
        found = instance.model.nodes[instance.model.nodes.index(node)]
        if found.camera is None:
            raise ValueError(f"node {found.name!r} carries no camera")
        lens = instance.camera(found.camera)
        frame = instance.pose.world[found.index] @ instance.world
        position, up = frame[3, :3], frame[1, :3]
        ahead = axis_vector(lens.forward)
        behind, right = np.stack([-ahead, np.cross(ahead, (0, 1, 0))]) @ frame[:3, :3]
        # A node that is scaled flat has lost that axis, and one scaled to nothing has lost them all.
        back = next(axis for axis in (behind, np.cross(right, up), np.eye(3)[2]) if axis.any())
        if lens.orthographic:
            fov = DEFAULT_FOV
            distance = (abs(lens.half_height) or 1.0) / math.tan(math.radians(fov) / 2)
        else:
            fov = min(max(math.degrees(lens.fov), 0.01), 179.0)  # a clip can drive it anywhere
            corners = box_corners(instance.bounds()) @ instance.world[:3, :3] + instance.world[3, :3]
            # The target is about as far off as the model, which makes it a good point to orbit.
            distance = max(math.dist(position, corners.mean(axis=0)), math.dist(corners[0], corners[-1]) / 20) or 1.0
        target = position - back * (distance / math.hypot(*back))
        return cls(tuple(position.tolist()), tuple(target.tolist()), fov, tuple(up.tolist()), lens.orthographic)

    def resolve(self, size: tuple[int, int], space: Space, bounds: Floats) -> View:
        """The view of a picture of `size` pixels, deep enough for the (2, 3) box and its surroundings."""
        if not 0 < self.fov < 180:
            raise ValueError(f"a camera's fov must lie between 0 and 180 degrees, not {self.fov}")
        position, target = _point(self.position, "position"), _point(self.target, "target")
        view = _look_at(position, target, None if self.up is None else _point(self.up, "up"), space)
        distance = math.dist(position, target)
        low, high = bounds.tolist()
        radius = math.dist(low, high) / 2 or distance
        to_center = math.dist(position, [(a + b) / 2 for a, b in zip(low, high, strict=True)])
        far = to_center + radius * _SURROUNDINGS
        aspect = size[0] / size[1]
        if self.orthographic:
            near, top = -far, distance * math.tan(math.radians(self.fov) / 2)
            projection = pyrr.matrix44.create_orthogonal_projection(-top * aspect, top * aspect, -top, top, near, far)
        else:
            # Depth precision hangs on the near plane, so it comes in only as the eye closes on the model.
            reach = to_center + radius
            near = max((to_center - radius) / 20, min(distance / 50, reach / 1e3), reach / 1e5)
            projection = pyrr.matrix44.create_perspective_projection(self.fov, aspect, near, far)
        projection[1, 1] *= -1
        return View(view, projection, size, np.array(position), near, far, self.orthographic, space)


_Point = tuple[float, ...]


def _point(vector: Vector, name: str) -> _Point:
    point = tuple(map(float, vector))
    if len(point) != 3 or not all(map(math.isfinite, point)):
        raise ValueError(f"a camera's {name} must be three finite numbers, not {vector!r}")
    return point


@lru_cache(maxsize=1)
def _look_at(position: _Point, target: _Point, up: _Point | None, space: Space) -> Floats:
    """pyrr's view matrix, guarded where it would give NaN: with no line of sight, or one along `up`."""
    back = np.subtract(position, target)
    if not back.any():
        raise ValueError("a camera's position and target must differ")
    back /= np.linalg.norm(back)
    model_up, front = space.upright()[:3, 1:3].T
    # Looking straight down, the model's front goes to the bottom of the picture.
    for hint in (model_up if up is None else np.array(up), model_up, -front * np.sign(back @ model_up)):
        if math.hypot(*(hint - (hint @ back) * back)) > 1e-9 * math.hypot(*hint):
            break
    view: Floats = pyrr.matrix44.create_look_at(position, target, hint)
    if space.left_handed:
        view[:, 0] *= -1
    view.flags.writeable = False
    return view
