"""Screen-space transmission: a copy of the picture so far, in which glass looks up what lies behind it."""

import moderngl

from viewer.gpu.device.render_device import RenderDevice
from viewer.gpu.shading.features import BEHIND_UNIT


class Behind:
    """The picture in linear light, with the mipmaps that rough glass is blurred by."""

    def __init__(self, device: RenderDevice) -> None:
        self._ctx = device.ctx
        self._decoder = self._ctx.vertex_array(device.programs.get("behind.vert", "behind.frag"), [])
        self._decoder.program["picture"] = BEHIND_UNIT
        self._textures: list[moderngl.Texture] = []
        self._framebuffers: list[moderngl.Framebuffer] = []

    @staticmethod
    def of(device: RenderDevice) -> "Behind":
        return device.keep(Behind, lambda: Behind(device))

    def capture(self, framebuffer: moderngl.Framebuffer) -> moderngl.Texture:
        """Leaves `framebuffer` bound, and blending and the depth test off."""
        if not self._textures or self._textures[0].size != framebuffer.size:
            self._allocate(framebuffer.size)
        (resolved, linear), (to_resolved, to_linear) = self._textures, self._framebuffers
        self._ctx.copy_framebuffer(to_resolved, framebuffer)
        to_linear.use()
        self._ctx.enable_only(moderngl.NOTHING)
        resolved.use(BEHIND_UNIT)
        self._decoder.render(moderngl.TRIANGLES, 3)
        framebuffer.use()
        linear.build_mipmaps()
        return linear

    def _allocate(self, size: tuple[int, int]) -> None:
        self._free()
        self._textures = [self._ctx.texture(size, 4, dtype=dtype) for dtype in ("f1", "f2")]
        self._textures[1].repeat_x = self._textures[1].repeat_y = False
        self._framebuffers = [self._ctx.framebuffer(texture) for texture in self._textures]

    def _free(self) -> None:
        for framebuffer, texture in zip(self._framebuffers, self._textures, strict=False):
            framebuffer.release()
            texture.release()
        self._textures, self._framebuffers = [], []

    def release(self) -> None:
        self._free()
        self._decoder.release()
