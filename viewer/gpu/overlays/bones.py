"""The skeleton, drawn over everything: a ball at each joint and an octahedron to each of its children."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from viewer.animation import ModelInstance
from viewer.gpu.camera import View
from viewer.gpu.overlay import Layer
from viewer.gpu.overlays.shapes import TRIANGLE_STRIP, TRIANGLES, draw_shape, rgb
from viewer.gpu.overlays.skeleton import Skeleton
from viewer.maths import Floats, Ints

if TYPE_CHECKING:
    from viewer.gpu.painter import Painter

PLAIN, HOVERED, SELECTED = rgb(0x9FC4E8), rgb(0xF2F8FF), rgb(0xFFB454)
OVER_MESH = 0.45  # the opacity that lets a mesh show through

# Sizes are logical pixels.
_WIDTH = 0.08  # of the length: one side of the waist
_WIDTHS = (2.0, 10.0)
_JOINT_RADII = (2.0, 4.5)
_LONE_JOINT_RADIUS = 4.5
_MARKED_JOINT_RADIUS = 4.5
_SHORTEST = 0.5


@dataclass(frozen=True)
class Bones:
    instance: ModelInstance
    opacity: float = 1.0
    selected: int | None = None  # node indices; these two are opaque, and drawn last
    hovered: int | None = None
    scale: float = 1.0  # real pixels to a logical one

    @property
    def layer(self) -> Layer:
        return "over"

    def draw(self, painter: "Painter", view: View) -> None:
        if not len(self.instance.model.nodes):
            return
        skeleton = Skeleton.of(self.instance.model)
        frames = self.instance.pose.world @ (self.instance.world @ view.view)
        if self.opacity > 0:
            self._draw(painter, view, frames, skeleton, (*PLAIN, self.opacity), _JOINT_RADII[0])
        for node, colour in {self.hovered: HOVERED, self.selected: SELECTED}.items():
            if node is not None:
                self._draw(painter, view, frames, skeleton.only([node]), (*colour, 1.0), _MARKED_JOINT_RADIUS)

    def _draw(
        self,
        painter: "Painter",
        view: View,
        frames: Floats,
        skeleton: Skeleton,
        colour: tuple[float, ...],
        least_radius: float,
    ) -> None:
        """`frames` are the nodes' matrices in eye space. With no depth buffer, far things go first."""
        seen = frames[:, 3, :3]
        clip = seen @ view.projection[:3] + view.projection[3]
        in_front = clip[:, 3] > 0
        w = np.where(in_front, clip[:, 3], np.abs(clip[:, 3]) + view.far * 1e-12)
        pixel = 2 * self.scale * w / (view.size[1] * abs(view.projection[1, 1]))  # eye units, at each node

        order = np.argsort(seen[skeleton.heads, 2] + seen[skeleton.tails, 2])
        heads, tails = skeleton.heads[order], skeleton.tails[order]
        lengths = np.linalg.norm(seen[tails] - seen[heads], axis=1) / pixel[heads]
        widths = np.clip(lengths * _WIDTH, *_WIDTHS)
        long = lengths > _SHORTEST
        unit = view.far  # keeps the shader's numbers in range at any scale of model
        sides = _sides(frames, heads[long], tails[long]) * (widths * pixel[heads])[long, None] * np.sqrt(0.5)
        links = {"head": seen[heads[long]] / unit, "tail": seen[tails[long]] / unit, "side": sides / unit}
        projection = view.projection / [[1], [1], [1], [unit]] * (unit if view.orthographic else 1)
        common = {"colour": colour, "thickness": self.scale}
        draw_shape(painter, "link", TRIANGLES, 24, {"projection": projection, **common}, links)

        radii = np.zeros(len(seen))
        np.maximum.at(radii, np.concatenate([heads, tails]), np.tile(np.where(long, widths / 2, 0), 2))
        radii = np.where(radii > 0, radii.clip(least_radius, _JOINT_RADII[1]), _LONE_JOINT_RADIUS)
        joints = skeleton.joints[in_front[skeleton.joints]]
        joints = joints[np.argsort(seen[joints, 2])]
        balls = {
            "centre": (clip[joints, :2] / w[joints, None] + 1) / 2 * view.size,
            "radius": radii[joints, None] * self.scale,
        }
        draw_shape(painter, "joint", TRIANGLE_STRIP, 4, {"size": view.size, **common}, balls)


def _sides(frames: Floats, heads: Ints, tails: Ints) -> Floats:
    """Unit vectors square to each link. They turn with its joint, so that a twist shows."""
    along = frames[tails, 3, :3] - frames[heads, 3, :3]
    along /= np.linalg.norm(along, axis=1, keepdims=True)
    axes = frames[heads, :3, :3]
    sizes = np.linalg.norm(axes, axis=2, keepdims=True)
    axes = np.where(sizes > 0, axes / np.where(sizes > 0, sizes, 1), np.eye(3))
    # The first axis that is well off the link; the eye's own serve a joint that is squashed flat.
    choices = np.cross(along[:, None], np.concatenate([axes, np.broadcast_to(np.eye(3), axes.shape)], axis=1))
    spreads = np.linalg.norm(choices, axis=2)
    chosen = np.arange(len(heads)), (spreads > 0.6).argmax(axis=1)
    sides: Floats = choices[chosen] / spreads[chosen][:, None]
    return sides
