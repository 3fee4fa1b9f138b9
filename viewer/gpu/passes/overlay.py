"""What the caller may draw beside the model: a background, a grid, bones."""

from typing import TYPE_CHECKING, Literal, Protocol

from viewer.gpu.camera import View

if TYPE_CHECKING:
    from viewer.gpu.device.render_device import RenderDevice

# under: before the model. between: after its opaque parts, before its blended ones. over: last.
Layer = Literal["under", "between", "over"]


class Overlay(Protocol):
    @property
    def layer(self) -> Layer: ...

    def draw(self, device: "RenderDevice", view: View) -> None:
        """Write premultiplied sRGB to the bound framebuffer, `device.ctx.fbo`.

        Blending is on; culling and depth writes are off; the depth test is on in `between` alone. Any of
        these may be left changed. `device.programs` compiles shaders, and `device.keep` holds buffers.
        """
