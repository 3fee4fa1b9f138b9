"""The viewport's picture, painted again only when what it shows has changed."""

import math
from collections.abc import Iterator

import moderngl

from viewer.app.viewport.picture import Picture
from viewer.gpu.camera import View
from viewer.gpu.device.render_device import RenderDevice
from viewer.gpu.device.target import RenderTarget
from viewer.gpu.passes.overlay import draw_overlays
from viewer.gpu.passes.render_passes import RenderPasses

_SAMPLES = 4
_SETTLING_SECONDS = 0.15  # stillness before the slower, finer picture; longer than a pause within a drag
_STEP_INDICES = 300_000  # of a fine picture in one frame, on software GL: about as long as a sketch takes


class Canvas:
    """A moving picture is painted quickly, and once more, finely, when it has come to rest.

    On software GL the fine one is spread over frames, and a heavy model is sketched until it is done.
    """

    def __init__(self, ctx: moderngl.Context) -> None:
        self.device = RenderDevice(ctx, interactive=True)
        self.paint_count = 0
        self.draw_calls = 0
        self.settled = False
        self.sketched = False  # whether the picture on show leaves detail out
        self._fine = RenderTarget(ctx, (1, 1), _SAMPLES)
        self._quick = RenderTarget(ctx, (1, 1)) if self.device.software else self._fine
        self._on_show = self._fine
        self._picture: Picture | None = None
        self._changed_at = 0.0
        self._fine_steps: Iterator[bool] = iter(())  # those left to do, each saying whether it was the last
        self._kept_unmarked = False  # whether `_quick`, not being on show, holds the fine picture without its marks

    def show(self, picture: Picture, view: View, now: float) -> moderngl.Texture:
        """Call on every frame until `settled`."""
        before, self._picture = self._picture, picture
        was_settled, self.settled = self.settled, True  # a picture that fails is not tried over and over
        if picture == before:
            self.settled = was_settled or (now - self._changed_at >= _SETTLING_SECONDS and next(self._fine_steps))
        elif was_settled and before is not None and before.unmarked() == picture.unmarked():
            # A highlight alone keeps the finish, or edges would flicker as the pointer passes over bones.
            self._fine_steps = self._paint_finely(picture, view)
            self.settled = next(self._fine_steps)
        else:
            self._changed_at, self._fine_steps, self._kept_unmarked = now, self._paint_finely(picture, view), False
            self._paint_quickly(picture, view)
            self.settled = False
        return self._on_show.texture

    def release(self) -> None:
        for owned in (self._fine, self._quick, self.device):
            owned.release()

    def _paint_quickly(self, picture: Picture, view: View) -> None:
        as_lines = self.device.proxy_lod and picture.has_many_bones
        lighter = picture.with_bones(as_lines=as_lines)
        passes = self._passes(self._quick, lighter, view, moving=True)
        self.draw_calls, self.sketched = passes.render().draw_calls, passes.simplified or as_lines
        self._put_on_show(self._quick, picture, view)

    def _paint_finely(self, picture: Picture, view: View) -> Iterator[bool]:
        ctx, software = self.device.ctx, self.device.software
        if self._kept_unmarked:
            ctx.copy_framebuffer(self._fine.framebuffer, self._quick.framebuffer)
        else:
            passes = self._passes(self._fine, picture, view, moving=False)
            for _ in passes.steps(_STEP_INDICES if software else math.inf):
                yield False
            self.draw_calls, self.sketched = passes.stats.draw_calls, False
            if software:
                ctx.copy_framebuffer(self._quick.framebuffer, self._fine.framebuffer)
                self._kept_unmarked = True
        self._put_on_show(self._fine, picture, view)
        yield True

    def _passes(self, target: RenderTarget, picture: Picture, view: View, *, moving: bool) -> RenderPasses:
        target.resize(picture.size)
        shown = picture.unmarked().shown
        drawables, overlays = shown.drawables, shown.overlays
        return RenderPasses(self.device, target.framebuffer, drawables, view, overlays, look=shown.look, moving=moving)

    def _put_on_show(self, target: RenderTarget, picture: Picture, view: View) -> None:
        target.framebuffer.use()
        draw_overlays(self.device, target.framebuffer, picture.marks, "over", view)
        target.resolve()
        self._on_show = target
        self.paint_count += 1
