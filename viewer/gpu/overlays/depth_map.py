"""A target that keeps depths alone, for a shader to read."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import moderngl


class DepthMap:
    def __init__(self, ctx: "moderngl.Context", size: tuple[int, int]) -> None:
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
