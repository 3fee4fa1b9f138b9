"""The overlay pass: what the caller draws beside the model, such as a background, a grid or bones."""

from collections.abc import Sequence
from typing import Literal, Protocol

import moderngl

from viewer.gpu.camera import View
from viewer.gpu.device.render_device import RenderDevice
from viewer.gpu.passes.encoder import begin_pass

# under: before the model. between: after its opaque parts, before its blended ones. over: last.
Layer = Literal["under", "between", "over"]


class Overlay(Protocol):
    @property
    def layer(self) -> Layer: ...

    def draw(self, device: RenderDevice, view: View) -> None:
        """Write premultiplied sRGB to the bound framebuffer, `device.ctx.fbo`.

        Blending is on; culling and depth writes are off; the depth test is on in `between` alone. Any of
        these may be left changed. `device.programs` compiles shaders, and `device.keep` holds buffers.
        """


def has_background(overlays: Sequence[Overlay]) -> bool:
    """Whether one says that it is `opaque`: that it replaces every pixel of the picture."""
    return any(getattr(overlay, "opaque", False) for overlay in overlays)


def draw_overlays(
    device: RenderDevice, framebuffer: moderngl.Framebuffer, overlays: Sequence[Overlay], layer: Layer, view: View
) -> None:
    """Draw those of one layer, in order."""
    flags = moderngl.BLEND | (moderngl.DEPTH_TEST if layer == "between" else 0)
    for overlay in overlays:
        if overlay.layer == layer:
            begin_pass(device, framebuffer, flags, write_depth=False)
            overlay.draw(device, view)
