"""The shadow mask: how much of the key light, and of the ambient light, reaches each pixel of a picture.

It is made before the model is shaded, from a depth prepass and the key light's shadow map. `visibility.glsl` reads it.
"""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

import moderngl
import numpy as np

from viewer.gpu.device.render_device import Releasable, RenderDevice
from viewer.gpu.passes.depth_map import BLOCKS_LIGHT, DepthMap
from viewer.gpu.passes.encoder import DrawEncoder
from viewer.gpu.passes.lighting import eye_to_environment
from viewer.gpu.resources.draw_list import DrawList, blocks_light
from viewer.gpu.resources.draws import Draw
from viewer.gpu.shading import features
from viewer.gpu.shading.blending import BLEND_MODES
from viewer.gpu.shading.environment import KEY_DIRECTION, Environment
from viewer.maths import Floats
from viewer.maths.arrays import box_around, box_corners
from viewer.maths.transforms import transform_points

if TYPE_CHECKING:
    from viewer.gpu.passes.render_passes import RenderPasses

_MAP_TEXELS, _SOFTWARE_MAP_TEXELS = 2048, 1024
_MARGIN = 0.03  # of the scene's size, round the shadow map, for the filter to reach into
_NOTHING = -1e20  # the mask's Z where no surface is
_BAND_PIXELS = 50_000
_CLIP_TO_TEXTURE = np.array([[0.5, 0, 0, 0], [0, 0.5, 0, 0], [0, 0, 0.5, 0], [0.5, 0.5, 0.5, 1]])


class ShadowMask:
    """The buffers for one framebuffer's pictures, which go when it does."""

    def __init__(self, device: RenderDevice, size: tuple[int, int]) -> None:
        ctx = device.ctx
        self._device, self._size = device, size
        self._eye_depth = DepthMap(ctx, size)
        self._textures = [ctx.texture(size, 2, dtype="f4") for _ in range(2)]
        for texture in self._textures:
            texture.filter = ctx.NEAREST, ctx.NEAREST
        self._noisy, self._smooth = map(ctx.framebuffer, self._textures)

    def draw(self, picture: "RenderPasses", *, shadows: bool, occlusion: bool) -> Iterator[None]:
        """Yields at each pause, and leaves the mask in `picture.shadow_mask`."""
        boxes = [transform_points(box_corners(one.bounds()), to_eye) for one, to_eye in picture.placed]
        sizes = [math.dist(*one.instance.bounds() @ one.to_eye[:3, :3]) for one in picture.lists]
        if not 0 < max(sizes, default=0) < math.inf:
            return
        uniforms: dict[str, object] = {"eye_depth": 0, "model_size": max(sizes)}
        sources = [self._eye_depth.texture]
        if shadows:
            to_key = eye_to_environment(Environment.studio(), picture.look, picture.view, picture.view.space)
            projection, width = _light_projection(to_key @ KEY_DIRECTION, np.concatenate(boxes))
            shadow_map = self._device.keep((ShadowMask, "map"), self._new_shadow_map)
            encoder = self._device.keep((ShadowMask, "encoder"), lambda: DrawEncoder(self._device.ctx, cull=False))
            encoder.load(picture.lists, projection)
            yield from picture.depth_pass(shadow_map.framebuffer, encoder, _casts, BLOCKS_LIGHT)
            to_light = (projection @ _CLIP_TO_TEXTURE).ravel().tolist()
            uniforms |= {"light_depth": 1, "to_light": to_light, "texel_size": width / shadow_map.texture.width}
            sources.append(shadow_map.texture)
        yield from picture.depth_pass(self._eye_depth.framebuffer, picture.encoder, _hides, BLOCKS_LIGHT)

        defines = {"SHADOWS": shadows, "OCCLUSION": occlusion}
        mask = self._device.programs.get("shadows/mask.vert", "shadows/mask.frag", defines)
        for name, value in uniforms.items():
            if name in mask:
                mask[name] = value
        yield from self._filter(picture, mask, sources, self._noisy)
        blur = self._device.programs.get("shadows/blur.vert", "shadows/blur.frag")
        yield from self._filter(picture, blur, [self._textures[0]], self._smooth)
        picture.shadow_mask = self._textures[1]

    def _filter(
        self,
        picture: "RenderPasses",
        program: moderngl.Program,
        sources: list[moderngl.Texture],
        target: moderngl.Framebuffer,
    ) -> Iterator[None]:
        """Run a program over the pixels that show a surface; on software GL, a band of rows at a time."""
        ctx, (width, height) = self._device.ctx, self._size
        array = self._device.keep((program.glo, "array"), lambda: ctx.vertex_array(program, []))
        rows = max(_BAND_PIXELS // width, 1) if picture.time_sliced else height
        target.scissor = (0, 0, width, height)
        target.clear(_NOTHING)
        for top in range(0, height, rows):
            yield from picture.pause_if_due()
            target.use()
            target.scissor = (0, top, width, min(rows, height - top))
            ctx.enable_only(ctx.NOTHING)
            picture.encoder.forget_state()  # binds the Frame block
            for unit, source in enumerate(sources):
                source.use(unit)
            array.render(moderngl.TRIANGLES, vertices=3)
            picture.spend(width * rows)  # a pixel takes about as long as an index
        picture.framebuffer.use()

    def _new_shadow_map(self) -> DepthMap:
        texels = _SOFTWARE_MAP_TEXELS if self._device.software else _MAP_TEXELS
        shadow_map = DepthMap(self._device.ctx, (texels, texels))
        shadow_map.texture.compare_func, shadow_map.texture.filter = "<=", (moderngl.LINEAR, moderngl.LINEAR)
        return shadow_map

    def release(self) -> None:
        buffers: list[Releasable] = [self._noisy, self._smooth, *self._textures, self._eye_depth]
        for owned in buffers:
            owned.release()


def _hides(draw_list: DrawList, draw: Draw) -> bool:
    material = draw_list.material(draw)
    solid = material.writes_depth and not material.transmission and BLEND_MODES[features.blend_of(material)].hides
    return solid and draw.gpu_part.mode == moderngl.TRIANGLES


def _casts(draw_list: DrawList, draw: Draw) -> bool:
    """A shadow mesh is too coarse to shade the surface that it stands for, so that surface casts in its place."""
    instance = draw_list.instance
    if len(instance.model.levels) and not instance.model.levels[instance.level].casts_shadow:
        return False
    stands_in = bool(draw_list.gpu_model.shadow_nodes)
    return _hides(draw_list, draw) and (stands_in or blocks_light(draw_list.material(draw)))


def _light_projection(to_key: Floats, corners: Floats) -> tuple[Floats, float]:
    """An orthographic projection from eye space that just holds the (n, 3) corners, and its greater side."""
    right = np.cross((0, 1, 0), to_key)  # the key light is never straight overhead
    right /= np.linalg.norm(right)
    axes = np.stack([right, np.cross(to_key, right), -to_key], axis=1)
    low, high = box_around(corners @ axes)
    half = (high - low) / 2 + _MARGIN * math.dist(low, high)
    projection = np.eye(4)
    projection[:3, :3], projection[3, :3] = axes / half, -(low + high) / 2 / half
    return projection, 2 * float(half[:2].max())
