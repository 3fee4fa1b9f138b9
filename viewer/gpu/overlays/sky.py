"""The environment as a background."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from viewer.gpu.camera import DEFAULT_FOV, View
from viewer.gpu.environment import Environment, EnvironmentTexture
from viewer.gpu.lighting import eye_to_environment
from viewer.gpu.look import Look
from viewer.gpu.overlay import Layer
from viewer.gpu.overlays.shapes import TRIANGLES, draw_shape
from viewer.model import Space

if TYPE_CHECKING:
    from viewer.gpu.painter import Painter


@dataclass(frozen=True)
class Sky:
    """An environment, out of focus, turned and exposed as `look` says. Use it in place of a `Backdrop`."""

    environment: Environment | None = None  # None is the look's own
    look: Look = field(default_factory=Look)
    space: Space = field(default_factory=Space)  # the model's, in which a panorama stands upright

    @property
    def layer(self) -> Layer:
        return "under"

    def draw(self, painter: "Painter", view: View) -> None:
        environment = self.environment or self.look.environment or Environment.studio()
        painter.keep(Sky, lambda: EnvironmentTexture(painter.ctx)).of(environment).use(0)
        width, height = view.size
        rise = math.tan(math.radians(DEFAULT_FOV) / 2) if view.orthographic else 1 / abs(view.projection[1, 1])
        turn = eye_to_environment(environment, self.look, view, self.space)
        uniforms = {
            "to_direction": np.diag([rise * width / height, -rise, -1]) @ turn,
            "brightness": 2.0**self.look.exposure,
        }
        painter.ctx.disable(painter.ctx.BLEND)
        draw_shape(painter, "sky", TRIANGLES, 3, uniforms)
