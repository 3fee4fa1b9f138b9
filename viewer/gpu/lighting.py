"""One picture's lights, as `shaders/lighting.glsl` reads them."""

import math
from collections.abc import Sequence

import moderngl
import numpy as np

from viewer.gpu import features
from viewer.gpu.camera import SURROUNDINGS, View
from viewer.gpu.environment import Environment
from viewer.gpu.frame import Posed
from viewer.gpu.look import Look
from viewer.maths import Floats
from viewer.model import Light

MAX_LAMPS = 32
KEY_DIRECTION = np.array([-0.50, 0.62, 0.60]) / math.hypot(0.50, 0.62, 0.60)  # towards the light, in the studio
_KEY_COLOR = (0.70, 0.67, 0.63)  # what it makes of a white matt face
_STUDIO_STRENGTH = 0.65  # which leaves room for the key light
# Files give their lights in real units, thousands of lux at times. Past this much, they are dimmed together.
_MOST_LUX = 4.0
_HEAD_ROWS = 9


class Lighting:
    def __init__(self, ctx: moderngl.Context) -> None:
        self._ctx = ctx
        self._rows = np.zeros((_HEAD_ROWS + 4 * MAX_LAMPS, 4), np.float32)
        self._uniforms = ctx.buffer(reserve=self._rows.nbytes, dynamic=True)
        self._environment: Environment | None = None
        self._texture: moderngl.Texture | None = None
        self.irradiance = b""

    def load(self, look: Look, view: View, posed: Sequence[Posed]) -> bool:
        """Send the lights, and say whether any are the models' own."""
        self._take(look.environment or Environment.studio())
        to_model, turn = view.view[:3, :3].T, _turn(-look.light_turn)
        rows = self._rows
        rows[3:6, :3] = to_model
        if self._environment is Environment.studio():
            rows[:3, :3], rows[6, :3], rows[7] = turn, turn @ KEY_DIRECTION, (*_KEY_COLOR, _STUDIO_STRENGTH)
        else:
            upright = posed[0].instance.model.space.upright()[:3, :3] if posed else np.eye(3)
            rows[:3, :3], rows[6, :3], rows[7] = to_model @ upright @ turn, KEY_DIRECTION, (0, 0, 0, 1)
        lamps = [lamp for one in posed if look.scene_lights for lamp in _lamps(one, view.far / SURROUNDINGS)]
        lamps = lamps[:MAX_LAMPS]
        rows[8, :2] = 2 ** min(max(look.exposure, -40), 40), len(lamps)
        rows[_HEAD_ROWS : _HEAD_ROWS + 4 * len(lamps)] = np.reshape(lamps, (-1, 4)).clip(-1e30, 1e30)
        self._uniforms.orphan()
        self._uniforms.write(rows.data)
        return bool(lamps)

    def _take(self, environment: Environment) -> None:
        if environment is self._environment:
            return
        if self._texture is not None:
            self._texture.release()
        height, width, channels = environment.texels.shape
        self._texture = self._ctx.texture((width, height), channels, environment.texels.tobytes(), dtype="f2")
        self._texture.repeat_x = self._texture.repeat_y = False
        self._environment, self.irradiance = environment, environment.irradiance.astype(np.float32).tobytes()

    def bind(self) -> None:
        """Call after anything else has used the context."""
        self._uniforms.bind_to_uniform_block(features.LIGHTING_BINDING)
        if self._texture is not None:
            self._texture.use(features.ENVIRONMENT_UNIT)

    def release(self) -> None:
        self._uniforms.release()
        if self._texture is not None:
            self._texture.release()


def _turn(degrees: float) -> Floats:
    """Counter-clockwise about +Y, for row vectors."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]])


def _lamps(posed: Posed, unit: float) -> list[Floats]:
    """An instance's lights, those that do most for it first. `unit` is eye space's, in the model's."""
    instance = posed.instance
    placed = [(node, light) for node, light in posed.gpu_model.lamps if instance.pose.visible[node]]
    if not placed:
        return []
    bounds, lamps, lux = instance.bounds(), [], []
    for node, index in placed:
        light, world = instance.light(index), instance.pose.world[node]
        lamps.append(_lamp(light, world @ posed.to_eye, unit))
        # With the rest value too, so that dimming never undoes a fade.
        lux.append(max(_lux(one, world[3, :3], bounds) for one in (light, instance.model.lights[index])))
    dimming = _MOST_LUX / max(sum(lux), _MOST_LUX)
    for lamp in lamps:
        lamp[2, :3] *= dimming
    return [lamps[index] for index in np.argsort(lux)[::-1]]


def _lux(light: Light, position: Floats, bounds: Floats) -> float:
    """About how brightly a light falls on a box."""
    if light.kind == "directional":
        return light.intensity * max(light.color)
    distance = max(math.dist(position, bounds.mean(axis=0)), math.dist(*bounds) / 2, 1e-12)
    return light.intensity * max(light.color) / (distance**2 + light.core**2)


def _lamp(light: Light, to_eye: Floats, unit: float) -> Floats:
    lamp = np.zeros((4, 4))
    back = to_eye[2, :3] / (np.linalg.norm(to_eye[2, :3]) or 1.0)
    lamp[1, :3], lamp[2, :3], lamp[3, 1] = back, np.multiply(light.color, max(light.intensity, 0) / math.pi), 1
    if light.kind == "directional":
        lamp[0, :3] = back
        return lamp
    lamp[0] = (*to_eye[3, :3], 1)
    lamp[1, 3] = (unit / max(light.range, 1e-12)) ** 2 if light.range > 0 else 0
    lamp[2] /= unit**2
    lamp[3, 2] = (light.core / unit) ** 2
    if light.kind == "spot":
        scale = 1 / max(math.cos(light.inner_cone) - math.cos(light.outer_cone), 1e-3)
        lamp[3, :2] = scale, -math.cos(light.outer_cone) * scale
    return lamp
