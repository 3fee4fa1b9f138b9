"""The environment as a background."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from viewer.gpu.camera import DEFAULT_FOV, View
from viewer.gpu.environment import Environment
from viewer.gpu.look import Look
from viewer.gpu.overlay import Layer
from viewer.gpu.overlays.shapes import TRIANGLES, draw_shape
from viewer.model import Space

if TYPE_CHECKING:
    import moderngl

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
        painter.keep(_SkyTexture, _SkyTexture).of(painter.ctx, environment).use(0)
        width, height = view.size
        rise = math.tan(math.radians(DEFAULT_FOV) / 2) if view.orthographic else 1 / abs(view.projection[1, 1])
        turn = math.radians(self.look.light_turn)
        cos, sin = math.cos(turn), math.sin(turn)
        to_environment = np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]])
        if environment is not Environment.studio():  # which alone travels with the camera
            to_environment = view.view[:3, :3].T @ self.space.upright()[:3, :3] @ to_environment
        uniforms = {
            "to_direction": np.diag([rise * width / height, -rise, -1]) @ to_environment,
            "brightness": 2.0**self.look.exposure,
        }
        painter.ctx.disable(painter.ctx.BLEND)
        draw_shape(painter, "sky", TRIANGLES, 3, uniforms)


class _SkyTexture:
    """Holds the last environment shown, and no other."""

    def __init__(self) -> None:
        self._held: tuple[Environment, moderngl.Texture] | None = None

    def of(self, ctx: "moderngl.Context", environment: Environment) -> "moderngl.Texture":
        if self._held is None or self._held[0] is not environment:
            self.release()
            height, width, channels = environment.texels.shape
            self._held = environment, ctx.texture((width, height), channels, environment.texels.tobytes(), dtype="f2")
        return self._held[1]

    def release(self) -> None:
        if self._held is not None:
            self._held[1].release()
