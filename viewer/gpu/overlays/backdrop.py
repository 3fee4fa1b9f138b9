"""The background."""

from dataclasses import dataclass

from viewer.gpu.camera import View
from viewer.gpu.device.render_device import RenderDevice
from viewer.gpu.overlays.shapes import TRIANGLES, draw_shape, rgb
from viewer.gpu.passes.overlay import Layer


@dataclass(frozen=True)
class Backdrop:
    """An opaque, dithered gradient between two 0xRRGGBB colours. List it before other overlays."""

    top: int = 0x3A3F48
    bottom: int = 0x24272D

    @property
    def layer(self) -> Layer:
        return "under"

    def draw(self, device: RenderDevice, view: View) -> None:
        device.ctx.disable(device.ctx.BLEND)  # on software GL, blending a whole picture is costly
        draw_shape(device, "backdrop", TRIANGLES, 3, {"top": rgb(self.top), "bottom": rgb(self.bottom)})


BACKGROUNDS = {
    "gradient": Backdrop(),
    "black": Backdrop(0x000000, 0x000000),
    "grey": Backdrop(0x505050, 0x505050),
    "white": Backdrop(0xFFFFFF, 0xFFFFFF),
}
