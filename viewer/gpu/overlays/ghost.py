"""See-through copies of a model: one in any pose, or onion skins round the playhead."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import moderngl
import numpy as np

from viewer.animation import ModelInstance
from viewer.gpu.camera import View, world_in
from viewer.gpu.device.render_device import RenderDevice
from viewer.gpu.overlays.bones import Bones
from viewer.gpu.overlays.shapes import TRIANGLE_STRIP, draw_shape, rgb
from viewer.gpu.overlays.trails import FUTURE, PAST
from viewer.gpu.passes.depth_map import DepthMap, draw_depth
from viewer.gpu.passes.overlay import Layer
from viewer.maths import Floats
from viewer.maths.arrays import box_corners
from viewer.maths.transforms import transform_points

_SPACING = 0.1  # seconds between onion skins, to the nearest frame
_NEAREST_OPACITY = 0.42
_END_TOLERANCE = 0.01  # frames; key times are single precision


@dataclass(frozen=True)
class Ghost:
    """The nearest surface of an instance in one 0xRRGGBB colour, or its bones if it shows no mesh."""

    instance: ModelInstance
    colour: int = PAST
    opacity: float = 0.4
    layer: Layer = "under"  # the model hides it; "over" shows it through the model
    scale: float = 1.0  # real pixels to a logical one

    def draw(self, device: RenderDevice, view: View) -> None:
        instance, ctx, picture = self.instance, device.ctx, device.ctx.fbo
        if not any(instance.pose.visible[placed.node] for placed in instance.model.placements):
            Bones(instance, self.opacity, scale=self.scale).draw(device, view)
            return
        depths = device.keep((_Depths, "ghost"), _Depths).sized(ctx, view.size)
        placed = [(instance, view.to_eye(instance))]
        draw_depth(device, depths.framebuffer, placed, view.unit_projection, casting=False)
        picture.use()
        ctx.enable_only(ctx.BLEND)
        depths.texture.use(0)
        uniforms = {
            "box": _box(view, transform_points(box_corners(instance.bounds()), world_in(view.space, instance))),
            "colour": (*rgb(self.colour), self.opacity),
            "pixel_depth": _pixel_depth(view),
        }
        draw_shape(device, "ghost", TRIANGLE_STRIP, 4, uniforms)


@dataclass(frozen=True)
class OnionSkins:
    """Ghosts of an instance before and after its present time. List it after the background and the ground."""

    instance: ModelInstance
    count: int = 2  # on each side
    step: int | None = None  # frames between them; None is about a tenth of a second
    wrap: bool = False  # go round the clip's ends, as suits a cycle
    scale: float = 1.0
    dependents: Callable[[ModelInstance], Sequence[ModelInstance]] | None = None  # what a ghost carries and wears

    @property
    def layer(self) -> Layer:
        return "under"

    def ghosts(self) -> list[Ghost]:
        """The furthest in time first."""
        clip = self.instance.clip
        if clip is None or not clip.duration:
            return []
        spacing = (self.step or max(round(clip.fps * _SPACING), 1)) / clip.fps
        slack, ghosts = _END_TOLERANCE / clip.fps, []
        for number in range(self.count, 0, -1):
            opacity = _NEAREST_OPACITY * (1 - 0.7 * (number - 1) / self.count)
            for sign, colour in ((-1, PAST), (1, FUTURE)):
                time = self.instance.time + sign * number * spacing
                inside = -slack <= time <= clip.duration + slack
                if inside or self.wrap:
                    other = self.instance.at(time if inside else time % clip.duration)
                    shown = (other, *(self.dependents(other) if self.dependents else ()))
                    ghosts += [Ghost(one, colour, opacity, scale=self.scale) for one in shown]
        return ghosts

    def draw(self, device: RenderDevice, view: View) -> None:
        for ghost in self.ghosts():
            ghost.draw(device, view)


class _Depths:
    """A depth map the size of the picture. Shading that, a ghost takes one pass and shows no inner surfaces."""

    def __init__(self) -> None:
        self._map: DepthMap | None = None

    def sized(self, ctx: moderngl.Context, size: tuple[int, int]) -> DepthMap:
        if self._map is None or self._map.texture.size != size:
            self.release()
            self._map = DepthMap(ctx, size)
        return self._map

    def release(self) -> None:
        if self._map is not None:
            self._map.release()
            self._map = None


def _box(view: View, corners: Floats) -> Floats:
    """Two corners in clip space, round some points and a pixel more."""
    seen = view.project(corners)
    if not view.orthographic and seen[:, 2].min() <= view.near:
        return np.array([[-1.0, -1.0], [1.0, 1.0]])
    pixels = np.array([seen[:, :2].min(axis=0) - 2, seen[:, :2].max(axis=0) + 2])
    box: Floats = (pixels / view.size * 2 - 1).clip(-1, 1)
    return box


def _pixel_depth(view: View) -> tuple[float, float]:
    width = 2 / (view.size[1] * abs(view.projection[1, 1]))  # in perspective, at a distance of 1
    if view.orthographic:
        return width / (2 * view.far), 0.0
    return width * view.far / (view.far - view.near), -width
