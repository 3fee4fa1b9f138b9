"""Blits between framebuffers. moderngl's own copies colour and depth together, and only from corner to corner."""

import ctypes
from collections.abc import Callable

import moderngl

from viewer.gpu.device.context import GraphicsError, gl_function

Box = tuple[int, int, int, int]  # real pixels: left, top, right, bottom

COLOUR, DEPTH = 0x4000, 0x0100  # the buffers that a blit copies, which may be joined
_READ_FRAMEBUFFER = 0x8CA8
_TEXTURE_2D, _RGBA, _BGRA, _UNSIGNED_BYTE = 0x0DE1, 0x1908, 0x80E1, 0x1401


class Blitter:
    """On llvmpipe a blit between two buffers of one layout is a copy of memory, fifty times quicker than a draw."""

    def __init__(self, ctx: moderngl.Context) -> None:
        self._ctx, self._llvmpipe = ctx, "llvmpipe" in ctx.info["GL_RENDERER"]
        self._bind = _required(ctx, "glBindFramebuffer", *[ctypes.c_int] * 2)
        self._blit = _required(ctx, "glBlitFramebuffer", *[ctypes.c_int] * 10)
        self._allocate = _required(ctx, "glTexImage2D", *[ctypes.c_int] * 8, ctypes.c_void_p)

    def blit(
        self, source: moderngl.Framebuffer, part: Box | None = None, to: Box | None = None, buffers: int = COLOUR
    ) -> None:
        """Into the bound framebuffer, within its scissor box. By default, all of `source` goes to the same place."""
        part = part or (0, 0, *source.size)
        self._bind(_READ_FRAMEBUFFER, source.glo)
        self._blit(*part, *(to or part), buffers, moderngl.NEAREST)
        self._bind(_READ_FRAMEBUFFER, self._ctx.fbo.glo)

    def match_window(self, texture: moderngl.Texture) -> None:
        """Have llvmpipe store a new RGBA texture blue first, as it does a window. Shaders and reads see no change."""
        if self._llvmpipe:
            texture.use(0)
            self._allocate(_TEXTURE_2D, 0, _RGBA, *texture.size, 0, _BGRA, _UNSIGNED_BYTE, None)


class ColourBuffer:
    """Pixels that are kept between frames, top row first, in the window's layout."""

    def __init__(self, ctx: moderngl.Context, blitter: Blitter, size: tuple[int, int]) -> None:
        self.size, self.texture = size, ctx.texture(size, 4)
        blitter.match_window(self.texture)
        self.framebuffer = ctx.framebuffer(self.texture)

    def release(self) -> None:
        self.framebuffer.release()
        self.texture.release()


def _required(ctx: moderngl.Context, name: str, *arguments: object) -> Callable[..., None]:
    if (function := gl_function(ctx, name, *arguments)) is None:
        raise GraphicsError(f"this OpenGL driver has no {name}; install or update the graphics driver")
    return function
