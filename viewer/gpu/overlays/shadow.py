"""A soft shadow on the ground."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import moderngl
import numpy as np

from viewer.gpu.camera import View, world_in
from viewer.gpu.device.render_device import RenderDevice
from viewer.gpu.overlays.grid import Grid
from viewer.gpu.overlays.shapes import TRIANGLE_STRIP, TRIANGLES, draw_shape
from viewer.gpu.passes.depth_map import DepthMap, draw_depth
from viewer.gpu.passes.drawable import Drawable
from viewer.gpu.passes.overlay import Layer
from viewer.maths import Floats
from viewer.maths.arrays import box_corners
from viewer.maths.transforms import transform_points
from viewer.model import Space

_TEXELS = 128
_BLUR = 8  # texels each way, as in shadow_blur.frag
_AZIMUTH = -35.0  # degrees from the model's front, towards its left hand
_SLANT = 0.22  # ground covered for each unit of height; a high light keeps the shadow at the feet
_SUNK = 0.02  # of the patch's width: anything deeper under the ground casts nothing


@dataclass(frozen=True)
class GroundShadow:
    """What `instances` cast on `ground`, darkest where they touch it. List it after the background and the grid.

    The light stands over the ground, not with the camera, so orbiting never casts the shadow again.
    """

    instances: Sequence[Drawable]
    ground: Grid
    light_turn: float = 0.0  # degrees about the up axis
    coarse: bool = False  # whether a proxy LOD may cast it, for a moving picture on software GL
    layer: ClassVar[Layer] = "under"

    @property
    def key(self) -> Hashable:
        """Equal for two shadows that look the same. It keeps no caster alive."""
        casters = tuple((one.revision, one.world.tobytes()) for one in self.instances)
        return casters, self.ground.centre[1], self.ground.space.upright().tobytes(), self.light_turn

    def draw(self, device: RenderDevice, view: View) -> None:
        upright = self.ground.space.upright()
        if view.orthographic:
            above = view.view[:3, 2] @ upright[:3, 1] > 0
        else:
            above = view.eye @ upright[:3, 1] > self.ground.centre[1]
        if not above or not self.instances:
            return
        shadow_map = ShadowMap.of(device)
        if (key := (self.key, view.space)) != shadow_map.key or (shadow_map.coarse and not self.coarse):
            shadow_map.cast(device, self, view.space)
            shadow_map.key, shadow_map.coarse = key, self.coarse
        if shadow_map.patch is not None:
            to_clip = shadow_map.patch @ upright.T @ view.view_projection
            shadow_map.darkness.use(0)
            draw_shape(device, "shadow", TRIANGLE_STRIP, 4, {"to_clip": to_clip / np.abs(to_clip[:, 3]).max()})


class ShadowMap:
    """A device's latest shadow."""

    def __init__(self, ctx: moderngl.Context) -> None:
        size = (_TEXELS, _TEXELS)
        self.key: Hashable = None
        self.coarse = False
        self.patch: Floats | None = None  # from a square that spans -1 to 1 in X and Z, to upright space
        self.casts = 0  # how often it was drawn
        self.draw_calls = 0  # that the casters took, the last time
        self._heights = DepthMap(ctx, size)
        self._layers, self.darkness = ctx.texture(size, 4), ctx.texture(size, 4)
        self._layers.filter = ctx.NEAREST, ctx.NEAREST
        for texture in (self._layers, self.darkness):
            texture.repeat_x = texture.repeat_y = False
        self._targets = [ctx.framebuffer(self._layers), ctx.framebuffer(self.darkness)]

    @staticmethod
    def of(device: RenderDevice) -> "ShadowMap":
        return device.keep(ShadowMap, lambda: ShadowMap(device.ctx))

    def cast(self, device: RenderDevice, shadow: GroundShadow, space: Space) -> None:
        ground = shadow.ground.centre[1]
        to_light = shadow.ground.space.upright() @ _slanted(ground, shadow.light_turn)
        casters = [(one, world_in(space, one)) for one in shadow.instances]
        corners = np.concatenate(
            [transform_points(box_corners(one.bounds()), world @ to_light) for one, world in casters]
        )
        (left, _, back), (right, top, front) = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
        reach = max(right - left, front - back) / 2 * _TEXELS / (_TEXELS - 2 * _BLUR - 2)
        self.patch, self.draw_calls = None, 0
        if not 0 < reach < math.inf:
            return
        x, z = (left + right) / 2, (back + front) / 2
        patch, to_patch = _placing(reach, x, ground, z), to_light @ _placing(1 / reach, -x / reach, 0, -z / reach)
        heights = -_SUNK, max(top / (2 * reach), 0) + _SUNK  # in widths of the patch

        ctx, picture = device.ctx, device.ctx.fbo
        placed = [(one, world @ to_patch) for one, world in casters]
        depths, projection = self._heights.framebuffer, _from_below(*heights)
        self.draw_calls = draw_depth(device, depths, placed, projection, coarse=shadow.coarse)
        ctx.enable_only(ctx.NOTHING)
        for second, source in enumerate((self._heights.texture, self._layers)):
            self._targets[second].use()
            source.use(0)
            uniforms: dict[str, object] = {} if second else {"heights": heights}
            draw_shape(device, "shadow_blur", TRIANGLES, 3, uniforms, defines={"SECOND": second})
        picture.use()
        ctx.enable_only(ctx.BLEND)
        self.patch = patch
        self.casts += 1

    def release(self) -> None:
        for target in self._targets:
            target.release()
        for owned in (self._heights, self._layers, self.darkness):
            owned.release()


def _slanted(ground: float, light_turn: float) -> Floats:
    """From upright space to where a point's shadow falls, in X and Z, and its height above the ground."""
    azimuth = math.radians(_AZIMUTH + light_turn)
    x, z = -_SLANT * math.sin(azimuth), -_SLANT * math.cos(azimuth)
    return np.array([[1, 0, 0, 0], [x, 1, z, 0], [0, 0, 1, 0], [-ground * x, -ground, -ground * z, 1]])


def _placing(scale: float, x: float, y: float, z: float) -> Floats:
    return np.array([[scale, 0, 0, 0], [0, scale, 0, 0], [0, 0, scale, 0], [x, y, z, 1]])


def _from_below(lowest: float, highest: float) -> Floats:
    """A projection of the patch, 2 wide, in which the depth test keeps what is nearest the ground."""
    depth = highest - lowest
    return np.array([[1, 0, 0, 0], [0, 0, 1 / depth, 0], [0, 1, 0, 0], [0, 0, -(highest + lowest) / depth, 1]])
