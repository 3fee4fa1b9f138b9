"""Keeps the background and the grid as pixels. On software GL they take a fifth of a frame, and seldom change."""

from collections.abc import Sequence
from itertools import takewhile
from typing import ClassVar

import numpy as np

from viewer.gpu.camera import View
from viewer.gpu.device.blit import Blitter, ColourBuffer
from viewer.gpu.device.render_device import RenderDevice
from viewer.gpu.overlays import Backdrop, Grid, Sky
from viewer.gpu.overlays.shapes import draw_copy
from viewer.gpu.passes.overlay import Layer, Overlay, draw_overlays, has_background

_SIDEWAYS = [0, 1, 3]  # a projection's columns but that of depth, which follows the model and moves no scenery


class SceneryCache:
    """An overlay that stands in for a picture's first ones. It keeps the pixels as they were after each of them."""

    layer: ClassVar[Layer] = "under"

    def __init__(self, blitter: Blitter) -> None:
        self._blitter = blitter
        self._scenery: list[Overlay] = []
        self._keys: list[object] = []  # of what each buffer holds
        self._buffers: list[ColourBuffer] = []

    @property
    def opaque(self) -> bool:
        return has_background(self._scenery)

    def within(self, overlays: Sequence[Overlay]) -> list[Overlay]:
        """The same overlays, with this in place of those that it keeps."""
        self._scenery = [*takewhile(lambda overlay: isinstance(overlay, (Backdrop, Sky, Grid)), overlays)]
        return [self, *overlays[len(self._scenery) :]] if self._scenery else [*overlays]

    def draw(self, device: RenderDevice, view: View) -> None:
        lens = view.projection.take(_SIDEWAYS, 1).astype(np.float32)  # its last digits follow the model too
        picture, camera = device.ctx.fbo, (view.view.tobytes(), lens.tobytes())
        if self._buffers and self._buffers[0].size != view.size:
            self.release()
        keys = [overlay if isinstance(overlay, Backdrop) else (overlay, camera) for overlay in self._scenery]
        kept = 0
        while kept < min(len(keys), len(self._keys)) and keys[kept] == self._keys[kept]:
            kept += 1
        del self._keys[kept:]
        if kept and picture.samples:
            draw_copy(device, self._buffers[kept - 1].texture)
        elif kept:
            self._blitter.blit(self._buffers[kept - 1].framebuffer)
        for index in range(kept, len(keys)):
            draw_overlays(device, picture, self._scenery[index : index + 1], "under", view)
            if index == len(self._buffers):
                self._buffers.append(ColourBuffer(device.ctx, self._blitter, view.size))
            self._buffers[index].framebuffer.use()
            self._blitter.blit(picture)
            picture.use()
            self._keys.append(keys[index])

    def release(self) -> None:
        for buffer in self._buffers:
            buffer.release()
        self._keys, self._buffers = [], []
