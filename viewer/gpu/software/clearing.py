"""Clearing a large framebuffer on llvmpipe, whose `glClear` stores one pixel at a time while its blits copy memory."""

import moderngl

from viewer.gpu.device.blit import COLOUR, DEPTH, Blitter
from viewer.gpu.device.render_device import RenderDevice

_STRIP_PIXELS = 150_000  # samples, if there are several to a pixel: few enough to stay in the CPU's cache


def clear(device: RenderDevice, framebuffer: moderngl.Framebuffer, *, colour: bool = True) -> None:
    """Bind a `RenderTarget`'s framebuffer and clear its depth, and its `colour` unless that will be drawn over."""
    framebuffer.use()
    framebuffer.depth_mask = True
    width, height = framebuffer.size
    if device.software and width * height > 2 * _STRIP_PIXELS:
        strip = device.attached(framebuffer, _BlankStrip, lambda: _BlankStrip(framebuffer))
        strip.cover(framebuffer, COLOUR | DEPTH if colour else DEPTH)
    else:
        framebuffer.clear()


class _BlankStrip:
    """Some cleared rows, in the formats of the framebuffer that they are copied over."""

    def __init__(self, framebuffer: moderngl.Framebuffer) -> None:
        ctx, samples = framebuffer.ctx, framebuffer.samples
        size = (framebuffer.width, _STRIP_PIXELS // (framebuffer.width * max(samples, 1)) + 1)
        self._buffers = ctx.renderbuffer(size, 4, samples=samples), ctx.depth_renderbuffer(size, samples=samples)
        self._strip = ctx.framebuffer(*self._buffers)
        self._strip.clear()
        self._blitter = Blitter(ctx)

    def cover(self, bound: moderngl.Framebuffer, buffers: int) -> None:
        (width, height), step = bound.size, self._strip.height
        for top in range(0, height, step):
            rows = min(step, height - top)
            self._blitter.blit(self._strip, (0, 0, width, rows), (0, top, width, top + rows), buffers)

    def release(self) -> None:
        for owned in (self._strip, *self._buffers):
            owned.release()
