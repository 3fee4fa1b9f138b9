"""The spring bone overlay: chains, the radius of each tip, and colliders."""

from dataclasses import dataclass

import numpy as np

from viewer.animation import ModelInstance
from viewer.gpu.camera import View
from viewer.gpu.device.render_device import RenderDevice
from viewer.gpu.overlays.shapes import rgb
from viewer.gpu.overlays.trails import Strokes
from viewer.gpu.passes.overlay import Layer
from viewer.maths import Floats, Ints, quaternions

CHAIN, COLLIDER = 0xFFD23F, 0x3FE0D0
_BONE, _JOINT, _WIRE = 1.1, 2.4, 0.55  # radii, in logical pixels
_PLANE_SIZE = 0.25  # metres: the radius of the disc that stands for a plane

_ANGLES = np.linspace(0, 2 * np.pi, 25)
_CIRCLE = np.stack([np.cos(_ANGLES), np.sin(_ANGLES), np.zeros_like(_ANGLES)], axis=-1)
_SPHERE = np.array([np.roll(_CIRCLE, shift, axis=-1) for shift in range(3)])  # three great circles
_UP = np.array([0.0, 0.0, 1.0])


@dataclass(frozen=True)
class SpringBones:
    instance: ModelInstance
    scale: float = 1.0  # real pixels to a logical one

    @property
    def layer(self) -> Layer:
        return "over"

    def bones(self) -> tuple[Floats, Floats]:
        """(joints, 3) heads and tips in model space."""
        joints = self.instance.model.dynamics.joints
        heads = self.instance.pose.world[[each.node for each in joints], 3, :3]
        return heads, self._placed(np.array([each.tip_node for each in joints]), np.array([e.tip for e in joints]))

    def wires(self) -> Floats:
        """(lines, points, 3) in model space: the colliders' outlines."""
        colliders = self.instance.model.dynamics.colliders
        if not colliders:
            return np.empty((0, 2, 3))
        nodes = np.array([each.node for each in colliders])
        heads = self._placed(nodes, np.array([each.head for each in colliders]))
        spans = self._placed(nodes, np.array([each.tail for each in colliders])) - heads
        normals = np.array([each.normal or (0.0, 0.0, 0.0) for each in colliders])
        axes = spans + (normals[:, None] @ self.instance.pose.world[nodes, :3, :3])[:, 0]
        sizes = np.array([[_PLANE_SIZE] * 2 + [0] if each.normal else [each.radius] * 3 for each in colliders])
        turns = quaternions.to_matrices(quaternions.between(_UP, axes))
        shapes = (_SPHERE * sizes[:, None, None]) @ turns[:, None] + heads[:, None, None]
        # A capsule is a sphere cut at its equator, with the upper half moved to the tail.
        stretched = shapes + spans[:, None, None] * (_SPHERE[..., 2:] > 1e-9)
        return np.concatenate([stretched.reshape(-1, len(_CIRCLE), 3), shapes[:, 0] + spans[:, None]])

    def draw(self, device: RenderDevice, view: View) -> None:
        joints = self.instance.model.dynamics.joints
        if not joints:
            return
        strokes, (heads, tips), wires = Strokes(view, self.instance, self.scale), self.bones(), self.wires()
        strokes.add(wires[:, :-1], wires[:, 1:], _WIRE, np.array([*rgb(COLLIDER), 0.6]))
        radii = np.array([each.radius for each in joints])
        balls = (tips[:, None, None] + _SPHERE[:, ::2] * radii[:, None, None, None])[radii > 0]
        strokes.add(balls[:, :, :-1], balls[:, :, 1:], _WIRE, np.array([*rgb(CHAIN), 0.35]))
        colour, ends = np.array([*rgb(CHAIN), 1.0]), np.concatenate([heads, tips])
        strokes.add(heads, tips, _BONE, colour)
        strokes.add(ends, ends, _JOINT, colour)
        strokes.draw(device)

    def _placed(self, nodes: Ints, points: Floats) -> Floats:
        frames = self.instance.pose.world[nodes]
        placed: Floats = (points[:, None] @ frames[:, :3, :3])[:, 0] + frames[:, 3, :3]
        return placed
