"""An off-screen render target, with multisampling."""

import moderngl
import numpy as np

from viewer.gpu.device.context import GraphicsError
from viewer.maths import Pixels


class RenderTarget:
    """Draw into `framebuffer`, then `resolve()` or `read()`. It holds premultiplied sRGB, top row first."""

    def __init__(
        self, ctx: moderngl.Context, size: tuple[int, int], samples: int = 1, *, sampled: bool = False
    ) -> None:
        """If it is `sampled`, a shader can read its `colour` before it is resolved."""
        self._ctx, self._sampled = ctx, sampled
        self._owned: list[moderngl.Framebuffer | moderngl.Renderbuffer | moderngl.Texture] = []
        self._largest: int = min(ctx.info["GL_MAX_RENDERBUFFER_SIZE"], ctx.info["GL_MAX_TEXTURE_SIZE"])
        self.size = (0, 0)
        self.samples = 1
        self.resize(size, samples)

    def resize(self, size: tuple[int, int], samples: int | None = None) -> None:
        """Does nothing if nothing changes. `samples` goes down to a power of two that the driver has."""
        wanted = max(1, min(self.samples if samples is None else samples, self._ctx.max_samples))
        samples = 1 << (wanted.bit_length() - 1)
        size = (max(1, size[0]), max(1, size[1]))
        if (size, samples) == (self.size, self.samples):
            return
        if max(size) > self._largest:
            raise GraphicsError(
                f"this OpenGL driver cannot draw {size[0]}x{size[1]} pixels; ask for at most {self._largest} a side"
            )
        self.release()
        self.size, self.samples = size, samples
        try:
            self._allocate()
        except moderngl.Error as error:
            self.release()
            raise GraphicsError(
                f"the OpenGL driver has no room for {size[0]}x{size[1]} pixels; ask for a smaller picture"
            ) from error

    def _allocate(self) -> None:
        ctx, multisampled = self._ctx, self.samples > 1
        self.texture = ctx.texture(self.size, 4)
        self.texture.repeat_x = self.texture.repeat_y = False
        self.colour: moderngl.Texture | moderngl.Renderbuffer = self.texture
        depth = ctx.depth_renderbuffer(self.size, samples=self.samples if multisampled else 0)
        self._owned += [self.texture, depth]
        self.framebuffer = self.resolved = ctx.framebuffer(self.texture, None if multisampled else depth)
        self._owned.append(self.resolved)
        if multisampled:
            self.colour = (ctx.texture if self._sampled else ctx.renderbuffer)(self.size, 4, samples=self.samples)
            self._owned.append(self.colour)
            self.framebuffer = ctx.framebuffer(self.colour, depth)
            self._owned.append(self.framebuffer)

    def resolve(self) -> moderngl.Texture:
        """The finished picture as a plain texture."""
        if self.framebuffer is not self.resolved:
            self._ctx.copy_framebuffer(self.resolved, self.framebuffer)
        return self.texture

    def read(self, *, straighten: bool = True) -> Pixels:
        """(height, width, 4) with straight alpha. Without see-through pixels, `straighten` is not needed."""
        self.resolve()
        pixels = np.empty((self.size[1], self.size[0], 4), np.uint8)
        self.resolved.read_into(pixels, components=4)
        if straighten:
            _unpremultiply(pixels.reshape(-1, 4))
        return pixels

    def release(self) -> None:
        for owned in reversed(self._owned):
            owned.release()
        self._owned.clear()
        self.size = (0, 0)


def _unpremultiply(pixels: Pixels) -> None:
    # Alpha 0 wraps round to 255, so one comparison finds the pixels that are neither clear nor solid.
    partial = np.flatnonzero(pixels[:, 3] - np.uint8(1) < 254)
    some = pixels[partial]
    some[:, :3] = np.minimum(some[:, :3] * (np.float32(255) / some[:, 3:]) + np.float32(0.5), 255)
    pixels[partial] = some
