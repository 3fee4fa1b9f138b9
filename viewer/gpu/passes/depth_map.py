"""The depth pass, and the depth texture that shadows and ghosts are shaded from."""

from collections.abc import Sequence

import moderngl

from viewer.gpu.device.render_device import RenderDevice
from viewer.gpu.passes.drawable import Drawable, draw_list_of
from viewer.gpu.passes.encoder import FAINTEST, DrawEncoder, begin_pass
from viewer.gpu.shading.features import ShaderOptions
from viewer.maths import Floats

BLOCKS_LIGHT = 0.75  # from this alpha up, a blended texel casts a shadow


class DepthMap:
    def __init__(self, ctx: moderngl.Context, size: tuple[int, int]) -> None:
        self.texture = ctx.depth_texture(size)
        self.texture.compare_func, self.texture.filter = "", (ctx.NEAREST, ctx.NEAREST)
        self.texture.repeat_x = self.texture.repeat_y = False
        # Plain GL 3.3 wants something for the read buffer to name, and moderngl cannot turn that off.
        strict = ctx.version_code < 410 and "GL_ARB_ES2_compatibility" not in ctx.extensions
        self._unread = [ctx.renderbuffer(size, 1)] if strict else []
        self.framebuffer = ctx.framebuffer(self._unread, self.texture)

    def release(self) -> None:
        self.framebuffer.release()
        self.texture.release()
        for buffer in self._unread:
            buffer.release()


def draw_depth(
    device: RenderDevice,
    framebuffer: moderngl.Framebuffer,
    placed: Sequence[tuple[Drawable, Floats]],
    projection: Floats,
    *,
    casting: bool = True,
    coarse: bool = False,
) -> int:
    """Draw what blocks light, or else all that shows, each drawable through its matrix, and count the draws."""
    begin_pass(device, framebuffer, moderngl.DEPTH_TEST, write_depth=True)
    framebuffer.use()
    framebuffer.clear()
    # An encoder of its own, since the picture's is in use.
    encoder = device.keep(draw_depth, lambda: DrawEncoder(device.ctx, cull=False))
    encoder.options = ShaderOptions("unlit")  # the cheapest mode that still has the alpha of blended parts
    lists = [
        draw_list_of(device, *pair, casting=casting, proxy_lod=device.proxy_lod, coarse=coarse, batching=True)
        for pair in placed
    ]
    encoder.load(lists, projection)
    for draw_list in lists:
        for draw in draw_list.draws:
            encoder.draw(draw_list, draw, (BLOCKS_LIGHT if casting else FAINTEST, 2.0))
    encoder.forget_state()
    return encoder.draw_calls
