"""The ground grid."""

import math
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from viewer.animation import ModelInstance, clip_bounds
from viewer.gpu.camera import View
from viewer.gpu.device.render_device import RenderDevice
from viewer.gpu.overlays.outline import outline
from viewer.gpu.overlays.shapes import TRIANGLE_STRIP, draw_shape
from viewer.gpu.passes.overlay import Layer
from viewer.maths import Floats
from viewer.model import RenderModel, Space

_REACH = 1.5  # how far the lines show, in spans
_FEWEST_CELLS = 5.0  # to a span; at ten times as many the finest lines have faded away
_MINOR_STRENGTH = 0.6


@dataclass(frozen=True)
class Grid:
    """Lines at powers of ten of the model's unit, fading away from `centre`. Make one with `Grid.under`."""

    space: Space
    centre: tuple[float, ...]  # upright space, on the ground
    span: float  # about how much of the scene the picture's height shows
    scale: float = 1.0  # real pixels to a logical one
    layer: ClassVar[Layer] = "under"  # so that feet which sink a little are not crossed by lines

    @staticmethod
    def under(model: RenderModel) -> "Grid":
        """At the rest pose's feet."""
        points = outline(ModelInstance(model), particles=False)
        low, high = points.min(axis=0), points.max(axis=0)
        x, _, z = (low + high) / 2
        ground = low[1]
        if not model.placements and model.emitters:
            ground = 0.0  # an effect is made to be played at its origin
        elif not model.placements and model.default_clip is not None:
            # Motion capture rests with its hips at the origin; only the clip knows where the floor is.
            ground = (clip_bounds(model, model.default_clip) @ model.space.upright()[:3, 1]).min()
        return Grid(model.space, (float(x), float(ground), float(z)), math.dist(low, high) or 1.0)

    def around(self, target: tuple[float, ...], span: float) -> "Grid":
        """The same ground, for a camera that looks at a point of upright space."""
        x, y, z = target
        ground = self.centre[1]
        return replace(self, centre=(x, ground, z), span=max(span, abs(y - ground)))

    def draw(self, device: RenderDevice, view: View) -> None:
        power, crowding = divmod(math.log10(self.span / _FEWEST_CELLS), 1)
        fading = crowding**2
        cell, radius = 10**power, self.span * _REACH
        placing: Floats = np.diag([radius, radius, radius, 1.0])
        placing[3, :3] = self.centre
        to_clip = placing @ self.space.upright().T @ view.view_projection
        middle = np.array(self.centre)[::2] / cell
        uniforms = {
            "to_clip": to_clip / np.abs(to_clip[:, 3]).max(),  # w near 1, whatever the model's size
            "radius": radius / cell,
            "phase": middle % 100,
            "origin": -middle,
            "strengths": (_MINOR_STRENGTH * (1 - fading), 1 - (1 - _MINOR_STRENGTH) * fading),
            "thickness": self.scale,
        }
        draw_shape(device, "grid", TRIANGLE_STRIP, 4, uniforms)
