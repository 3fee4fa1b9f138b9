"""The bones' names, each beside its joint, as many as fit without covering one another."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import ClassVar, NamedTuple

import numpy as np
from PIL.ImageFont import FreeTypeFont, ImageFont

from viewer.animation import ModelInstance
from viewer.gpu.camera import View, world_in
from viewer.gpu.device.render_device import RenderDevice
from viewer.gpu.overlays.shapes import TRIANGLE_STRIP, draw_shape
from viewer.gpu.overlays.skeleton import Skeleton
from viewer.gpu.passes.overlay import Layer
from viewer.maths import Floats, Pixels

# In logical pixels.
FONT_SIZE = 12
HEIGHT = 16
MARGIN = 4
_GAP = 7
_LONGEST = 32  # characters
_MOST_TRIED = 400


class Label(NamedTuple):
    text: str
    box: tuple[int, int, int, int]  # left, top, right, bottom


def place_names(
    instance: ModelInstance, places: Floats, area: tuple[float, float, float, float], width: Callable[[str], float]
) -> Iterator[Label]:
    """`places` is (nodes, 2). Bones nearer the root come first, so limbs are named before fingers."""
    joints = Skeleton.shown(instance).joints
    joints = joints[((places[joints] >= area[:2]) & (places[joints] <= area[2:])).all(axis=1)][:_MOST_TRIED]
    middle = float(places[joints, 0].mean()) if len(joints) else 0.0
    taken = np.zeros((int(area[3] - area[1]) + 3 * HEIGHT, int(area[2] - area[0]) + 1), bool)
    for node in joints.tolist():
        text = instance.model.nodes[node].name.rpartition(":")[2][-_LONGEST:] or str(node)
        (x, y), size = places[node].tolist(), round(width(text)) + 2 * MARGIN
        left, top = round(x - _GAP - size if x < middle else x + _GAP), round(y - HEIGHT / 2)
        left = max(min(left, int(area[2]) - size), int(area[0]))
        row, column = top - int(area[1]) + HEIGHT, left - int(area[0])
        cells = taken[row : row + HEIGHT, column : column + size]
        if not cells.any():
            cells[:] = True
            yield Label(text, (left, top, left + size, top + HEIGHT))


@dataclass(frozen=True)
class BoneNames:
    instance: ModelInstance
    layer: ClassVar[Layer] = "over"

    def draw(self, device: RenderDevice, view: View) -> None:
        seen = view.project((self.instance.pose.world @ world_in(view.space, self.instance))[:, 3, :3])
        places = np.where((seen[:, 2:] > 0) | view.orthographic, seen[:, :2], np.nan)
        if not (labels := list(place_names(self.instance, places, (0, 0, *view.size), _width))):
            return
        boxes = np.array([label.box for label in labels])
        (x, y), (right, bottom) = boxes[:, :2].min(axis=0).tolist(), boxes[:, 2:].max(axis=0).tolist()
        sheet = np.zeros((bottom - y, right - x, 4), np.uint8)
        for text, box in labels:
            sheet[box[1] - y : box[3] - y, box[0] - x : box[2] - x] = _plate(text)
        texture = device.ctx.texture((right - x, bottom - y), 4, sheet)
        try:
            texture.use(0)
            uniforms: dict[str, object] = {"lettering": 0, "box": (x, y, right, bottom), "size": view.size}
            draw_shape(device, "lettering", TRIANGLE_STRIP, 4, uniforms)
        finally:
            texture.release()


@cache
def _font() -> "FreeTypeFont | ImageFont":
    from PIL.ImageFont import load_default

    return load_default(FONT_SIZE)


@lru_cache(_MOST_TRIED)
def _width(text: str) -> float:
    return _font().getlength(text)


@lru_cache(_MOST_TRIED)
def _plate(text: str) -> Pixels:
    """A label, as large as its box."""
    from PIL import Image, ImageDraw

    plate = Image.new("RGBA", (round(_width(text)) + 2 * MARGIN, HEIGHT))
    pen = ImageDraw.Draw(plate)
    pen.rounded_rectangle((0, 0, plate.width - 1, HEIGHT - 2), 3, (25, 27, 32, 210))
    pen.text((MARGIN, 0), text, (227, 230, 235, 255), _font())
    return np.asarray(plate)
