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


class _Turn:
    """Which of a device's canvases is midway through a fine picture: any other picture spoils that one."""

    def __init__(self) -> None:
        self.holder: Canvas | None = None

    def release(self) -> None:
        self.holder = None


class Canvas:
    """A moving picture is painted quickly, and once more, finely, when it has come to rest.

    On software GL the fine one is spread over frames, and a heavy model is sketched until it is done.
    """

    def __init__(self, device: RenderDevice) -> None:
        self.device, ctx = device, device.ctx
        self._turn = device.keep(_Turn, _Turn)
        self.paint_count = 0
        self.draw_calls = 0
        self.settled = False
        self.sketched = False  # whether the picture on show leaves detail out
        self._fine = RenderTarget(ctx, (1, 1), _SAMPLES)
        self._quick = RenderTarget(ctx, (1, 1)) if self.device.software else self._fine
        self._on_show = self._fine
        self._picture: Picture | None = None
        self._view: View | None = None
        self._changed_at = 0.0
        self._fine_steps: Iterator[bool] = iter(())  # those left to do, each saying whether it was the last
        self._kept_unmarked = False  # whether `_quick`, not being on show, holds the fine picture without its marks

    @property
    def texture(self) -> moderngl.Texture:
        return self._on_show.texture

    def show(self, picture: Picture, view: View, now: float) -> moderngl.Texture:
        """Call on every frame until `settled`."""
        before, self._picture, self._view = self._picture, picture, view
        was_settled, self.settled = self.settled, True  # a picture that fails is not tried over and over
        if picture == before:
            due = now - self._changed_at >= _SETTLING_SECONDS and self._turn.holder in (None, self)
            self.settled = was_settled or (due and self._step())
        elif was_settled and before is not None and before.unmarked() == picture.unmarked():
            # A highlight alone keeps the finish, or edges would flicker as the pointer passes over bones.
            self._fine_steps = self._paint_finely(picture, view)
            self.settled = self._step()
        else:
            self._take_turn()
            self._changed_at, self._fine_steps, self._kept_unmarked = now, self._paint_finely(picture, view), False
            self._paint_quickly(picture, view)
            self.settled = False
        return self.texture

    def release(self) -> None:
        if self._turn.holder is self:
            self._turn.release()
        self._fine.release()
        self._quick.release()

    def _take_turn(self) -> None:
        """Another canvas that is midway will begin again."""
        other, self._turn.holder = self._turn.holder, None
        if other is not None and other is not self and other._picture and other._view:
            other._fine_steps = other._paint_finely(other._picture, other._view)

    def _step(self) -> bool:
        self._take_turn()
        done = next(self._fine_steps)
        self._turn.holder = None if done else self
        return done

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
