"""Backgrounds: a gradient, or the environment as a skybox."""

import math
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from viewer.gpu.camera import DEFAULT_FOV, View
from viewer.gpu.device.render_device import RenderDevice
from viewer.gpu.look import Look
from viewer.gpu.overlays.shapes import TRIANGLES, draw_shape, rgb
from viewer.gpu.passes.lighting import eye_to_environment
from viewer.gpu.passes.overlay import Layer
from viewer.gpu.shading.environment import Environment, EnvironmentTexture
from viewer.model import Space


@dataclass(frozen=True)
class Backdrop:
    """An opaque, dithered gradient between two 0xRRGGBB colours. List it before other overlays."""

    top: int = 0x3A3F48
    bottom: int = 0x24272D
    layer: ClassVar[Layer] = "under"
    opaque: ClassVar[bool] = True

    def draw(self, device: RenderDevice, view: View) -> None:
        device.ctx.disable(device.ctx.BLEND)  # on software GL, blending a whole picture is costly
        draw_shape(device, "backdrop", TRIANGLES, 3, {"top": rgb(self.top), "bottom": rgb(self.bottom)})


BACKGROUNDS = {
    "gradient": Backdrop(),
    "black": Backdrop(0x000000, 0x000000),
    "grey": Backdrop(0x505050, 0x505050),
    "white": Backdrop(0xFFFFFF, 0xFFFFFF),
}


@dataclass(frozen=True)
class Sky:
    """An environment, out of focus, turned and exposed as `look` says. Use it in place of a `Backdrop`."""

    environment: Environment | None = None  # None is the look's own
    look: Look = field(default_factory=Look)
    space: Space = field(default_factory=Space)  # the model's, in which a panorama stands upright
    layer: ClassVar[Layer] = "under"
    opaque: ClassVar[bool] = True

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
