"""The environment as a background."""

import math
from dataclasses import dataclass, field

import numpy as np

from viewer.gpu.camera import DEFAULT_FOV, View
from viewer.gpu.device.render_device import RenderDevice
from viewer.gpu.look import Look
from viewer.gpu.overlays.shapes import TRIANGLES, draw_shape
from viewer.gpu.passes.lighting import eye_to_environment
from viewer.gpu.passes.overlay import Layer
from viewer.gpu.shading.environment import Environment, EnvironmentTexture
from viewer.model import Space


@dataclass(frozen=True)
class Sky:
    """An environment, out of focus, turned and exposed as `look` says. Use it in place of a `Backdrop`."""

    environment: Environment | None = None  # None is the look's own
    look: Look = field(default_factory=Look)
    space: Space = field(default_factory=Space)  # the model's, in which a panorama stands upright

    @property
    def layer(self) -> Layer:
        return "under"

    def draw(self, device: RenderDevice, view: View) -> None:
        environment = self.environment or self.look.environment or Environment.studio()
        device.keep(Sky, lambda: EnvironmentTexture(device.ctx)).of(environment).use(0)
        width, height = view.size
        rise = math.tan(math.radians(DEFAULT_FOV) / 2) if view.orthographic else 1 / abs(view.projection[1, 1])
        turn = eye_to_environment(environment, self.look, view, self.space)
        uniforms = {
            "to_direction": np.diag([rise * width / height, -rise, -1]) @ turn,
            "brightness": 2.0**self.look.exposure,
        }
        device.ctx.disable(device.ctx.BLEND)
        draw_shape(device, "sky", TRIANGLES, 3, uniforms)
