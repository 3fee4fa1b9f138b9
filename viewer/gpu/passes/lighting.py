"""One picture's lights, as `shaders/lighting.glsl` reads them."""

import math
from collections.abc import Sequence

import moderngl
import numpy as np

from viewer.gpu.camera import View
from viewer.gpu.device.render_device import RenderDevice
from viewer.gpu.look import Look
from viewer.gpu.resources.draw_list import DrawList
from viewer.gpu.shading import features
from viewer.gpu.shading.environment import KEY_DIRECTION, Environment, EnvironmentTexture
from viewer.maths import Floats
from viewer.model import Light, Space
from viewer.model.scene_graph import axis_vector

MAX_LAMPS = 32
# Files give their lights in real units, thousands of lux at times. Past this much, they are dimmed together.
_MOST_LUX = 4.0
_HEAD_ROWS = 8


class Lighting:
    def __init__(self, ctx: moderngl.Context) -> None:
        self._ctx = ctx
        self._rows = np.zeros((_HEAD_ROWS + 4 * MAX_LAMPS, 4), np.float32)
        self._uniforms = ctx.buffer(reserve=self._rows.nbytes, dynamic=True)
        self._texture = EnvironmentTexture(ctx)
        self._sent: tuple[object, ...] = ()  # what the buffer was filled from
        self.environment = Environment.studio()

    @staticmethod
    def of(device: RenderDevice) -> "Lighting":
        return device.keep(Lighting, lambda: Lighting(device.ctx))

    def load(self, look: Look, view: View, draw_lists: Sequence[DrawList]) -> bool:
        """Send the lights, and say whether any are the models' own."""
        self.environment = look.environment or Environment.studio()
        lamps: list[Floats] = []
        for one in draw_lists if look.scene_lights else ():
            if one.lamps:
                lamps += _lamps(one, view.unit, MAX_LAMPS - len(lamps))
        inputs = (self.environment, look.light_turn, look.exposure, view.space, view.view.tobytes(), len(lamps))
        if lamps or inputs != self._sent:
            self._sent = inputs
            self._send(look, view, lamps)
        return bool(lamps)

    def _send(self, look: Look, view: View, lamps: list[Floats]) -> None:
        rows, turn = self._rows, eye_to_environment(self.environment, look, view, view.space)
        rows[:3, :3], rows[3:6, :3] = turn, view.view[:3, :3].T
        rows[6] = *turn @ KEY_DIRECTION, 2 ** min(max(look.exposure, -40), 40)
        rows[7, 0] = len(lamps)
        if lamps:
            rows[_HEAD_ROWS : _HEAD_ROWS + 4 * len(lamps)] = np.concatenate(lamps).clip(-1e30, 1e30)
        self._uniforms.orphan()
        self._uniforms.write(rows.data)

    def bind(self) -> None:
        """Call after anything else has used the context."""
        self._uniforms.bind_to_uniform_block(features.LIGHTING_BINDING)
        self._texture.of(self.environment).use(features.ENVIRONMENT_UNIT)

    def release(self) -> None:
        self._uniforms.release()
        self._texture.release()


def eye_to_environment(environment: Environment, look: Look, view: View, space: Space) -> Floats:
    """(3, 3). The studio travels with the camera; any other environment stands upright in `space`."""
    turn = _turn(-look.light_turn)
    return turn if environment is Environment.studio() else view.view[:3, :3].T @ space.upright()[:3, :3] @ turn


def _turn(degrees: float) -> Floats:
    """Counter-clockwise about +Y, for row vectors."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]])


def _lamps(draw_list: DrawList, unit: float, room: int) -> list[Floats]:
    """Up to `room` of an instance's lights, those that do most for it. `unit` is eye space's, in the model's."""
    instance, model = draw_list.instance, draw_list.instance.model
    placed = [(node, light) for node, light in draw_list.lamps if instance.pose.visible[node]]
    if not placed:
        return []
    if len(placed) > room:
        model.report.add(
            "lights-left-out",
            model.name,
            f"it has {len(draw_list.lamps)} lights and a picture takes {MAX_LAMPS}, so the faintest do not shine",
        )
    bounds, world = instance.bounds(), instance.pose.world
    # With the rest value too, so that dimming never undoes a fade.
    lux = [
        max(_lux(one, world[node, 3, :3], bounds) for one in (instance.light(light), model.lights[light]))
        for node, light in placed
    ]
    kept = sorted(zip(lux, placed, strict=True), reverse=True)[:room]
    dimming = _MOST_LUX / max(sum(share for share, _ in kept), _MOST_LUX)
    lamps = [_lamp(instance.light(light), world[node] @ draw_list.to_eye, unit) for _, (node, light) in kept]
    for lamp in lamps:
        lamp[2, :3] *= dimming
    return lamps


def _lux(light: Light, position: Floats, bounds: Floats) -> float:
    """About how brightly a light falls on a box."""
    if light.kind == "directional":
        return light.intensity * max(light.color)
    distance = max(math.dist(position, bounds.mean(axis=0)), math.dist(*bounds) / 2, 1e-12)
    return light.intensity * max(light.color) / (distance**2 + light.core**2)


def _lamp(light: Light, to_eye: Floats, unit: float) -> Floats:
    lamp = np.zeros((4, 4))
    back = -axis_vector(light.forward) @ to_eye[:3, :3]
    back /= np.linalg.norm(back) or 1.0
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
