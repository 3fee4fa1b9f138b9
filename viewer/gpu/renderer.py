"""Pictures without a window."""

import operator
import weakref
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Self, cast

import moderngl
import numpy as np

from viewer.animation import ModelInstance
from viewer.gpu.camera import Camera, world_in
from viewer.gpu.device.context import headless
from viewer.gpu.device.render_device import RenderDevice
from viewer.gpu.device.target import RenderTarget
from viewer.gpu.look import DEFAULT_LOOK, Look
from viewer.gpu.passes.drawable import Drawable, listed
from viewer.gpu.passes.encoder import capture_triangles
from viewer.gpu.passes.overlay import Overlay
from viewer.gpu.passes.render_passes import RenderPasses, Stats
from viewer.maths import Floats, Pixels
from viewer.maths.arrays import box_around
from viewer.maths.transforms import transform_box
from viewer.model import Space

if TYPE_CHECKING:
    from viewer.gpu.scene_view import SceneView
    from viewer.scene.scene import Scene

# The targets of renderers that were dropped without `close`, until the context is next current.
_abandoned: list[RenderTarget] = []


@cache
def headless_device(ctx: moderngl.Context) -> RenderDevice:
    """Shared by every `Renderer`, so that a model goes up once."""
    return RenderDevice(ctx)


class Renderer:
    """Draws models with no display. Raises `GraphicsError` if there is no OpenGL driver."""

    def __init__(self, size: tuple[int, int] = (1280, 720), samples: int = 4) -> None:
        if len(size) != 2 or min(size) < 1:
            raise ValueError(f"size must be a width and a height of at least 1, not {size!r}")
        self.stats = Stats()
        with headless as ctx:
            self._device = headless_device(ctx)
            self._collect()
            self._target = RenderTarget(ctx, (operator.index(size[0]), operator.index(size[1])), samples)
        self._size = self._target.size
        self._abandon = weakref.finalize(self, _abandoned.append, self._target)

    @property
    def size(self) -> tuple[int, int]:
        return self._size

    def render(
        self,
        subject: "Scene | Drawable | Sequence[Drawable]",
        camera: Camera | None = None,
        *,
        look: Look = DEFAULT_LOOK,
        overlays: Sequence[Overlay] = (),
    ) -> Pixels:
        """(height, width, 4) uint8: top row first, sRGB, straight alpha. No camera: the pose is framed.

        A list is drawn in its first model's axes, with the others stood upright in them. Unlike in a scene, their units
        are not converted.
        """
        if hasattr(subject, "instances"):
            scene = cast("Scene", subject)
            drawables, space = listed(scene.instances()), scene.space
        else:
            drawables = listed(subject)
            space = drawables[0].space if drawables else Space()
        return self._draw(drawables, space, bounds_in(space, drawables), camera, look, overlays)

    def render_view(self, shown: "SceneView", camera: Camera) -> Pixels:
        """As `render`, of a described scene."""
        return self._draw(shown.drawables, shown.space, shown.bounds(), camera, shown.look, shown.overlays)

    def _draw(
        self,
        drawables: Sequence[Drawable],
        space: Space,
        bounds: Floats,
        camera: Camera | None,
        look: Look,
        overlays: Sequence[Overlay],
    ) -> Pixels:
        self._check_open()
        camera = camera or Camera.framing(bounds, space, self._size[0] / self._size[1])
        view = camera.resolve(self._size, space, bounds)
        with headless:
            self.stats = RenderPasses(
                self._device, self._target.framebuffer, drawables, view, overlays, look=look
            ).render()
            see_through = self._target.samples > 1 or self.stats.blended_parts > 0 or len(overlays) > 0
            return self._target.read(straighten=see_through)

    def triangles(self, instance: ModelInstance) -> Floats:
        """As `instance.triangles()`, but read back from the vertex shader."""
        self._check_open()
        with headless:
            return capture_triangles(self._device, self._target.framebuffer, instance)

    def close(self) -> None:
        """Free the picture's memory, and that of any model that has gone."""
        self._abandon()
        with headless:
            self._collect()

    def _collect(self) -> None:
        self._device.collect()
        while _abandoned:
            _abandoned.pop().release()

    def _check_open(self) -> None:
        if not self._abandon.alive:
            raise ValueError("this Renderer is closed")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def bounds_in(space: Space, drawables: Sequence[Drawable]) -> Floats:
    """The (2, 3) box round some posed models, each where its `world` puts it."""
    boxes = [transform_box(one.bounds(), world_in(space, one)) for one in drawables] or [np.zeros((2, 3))]
    return boxes[0] if len(boxes) == 1 else box_around(np.concatenate(boxes))
