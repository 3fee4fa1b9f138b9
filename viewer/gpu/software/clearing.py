"""Clearing a large framebuffer on llvmpipe, whose `glClear` stores one pixel at a time while its blits copy memory."""

import ctypes

import moderngl

from viewer.gpu.device.context import gl_function
from viewer.gpu.device.render_device import RenderDevice

_STRIP_PIXELS = 150_000  # samples, if there are several to a pixel: few enough to stay in the CPU's cache
_READ_FRAMEBUFFER, _COLOR_AND_DEPTH, _NEAREST = 0x8CA8, 0x4100, 0x2600


def clear(device: RenderDevice, framebuffer: moderngl.Framebuffer) -> None:
    """Bind a `RenderTarget`'s framebuffer, and clear its colour and depth."""
    framebuffer.use()
    framebuffer.depth_mask = True
    width, height = framebuffer.size
    if device.software and width * height > 2 * _STRIP_PIXELS:
        device.attached(framebuffer, _BlankStrip, lambda: _BlankStrip(framebuffer)).cover(framebuffer)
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
        # moderngl blits only from corner to corner.
        self._bind = gl_function(ctx, "glBindFramebuffer", *[ctypes.c_int] * 2)
        self._blit = gl_function(ctx, "glBlitFramebuffer", *[ctypes.c_int] * 10)

    def cover(self, bound: moderngl.Framebuffer) -> None:
        if self._bind is None or self._blit is None:
            bound.clear()
            return
        (width, height), step = bound.size, self._strip.height
        self._bind(_READ_FRAMEBUFFER, self._strip.glo)
        for top in range(0, height, step):
            rows = min(step, height - top)
            self._blit(0, 0, width, rows, 0, top, width, top + rows, _COLOR_AND_DEPTH, _NEAREST)
        bound.use()

    def release(self) -> None:
        for owned in (self._strip, *self._buffers):
            owned.release()
