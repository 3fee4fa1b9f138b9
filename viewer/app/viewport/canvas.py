"""The viewport's picture, painted again only when what it shows has changed."""

import time
from collections.abc import Iterator
from dataclasses import replace

import moderngl

from viewer.app.viewport.picture import Picture
from viewer.app.viewport.scenery_cache import SceneryCache
from viewer.gpu.camera import View
from viewer.gpu.device.blit import Blitter
from viewer.gpu.device.render_device import RenderDevice
from viewer.gpu.device.target import RenderTarget
from viewer.gpu.overlays import GroundShadow
from viewer.gpu.overlays.shapes import draw_copy
from viewer.gpu.passes.overlay import draw_overlays
from viewer.gpu.passes.render_passes import RenderPasses

_SAMPLES = 4
_SETTLING_SECONDS = 0.15  # stillness before the slower, finer picture; longer than a pause within a drag
# On software GL a frame takes steps of the fine picture until its time slice is used up.
_STEP_INDICES = 12_000
_SLICE_SECONDS = 0.012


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
        self._blitter = Blitter(ctx)
        self._scenery = SceneryCache(self._blitter)
        self._fine = RenderTarget(ctx, (1, 1), _SAMPLES, sampled=device.software)
        self._quick = RenderTarget(ctx, (1, 1)) if self.device.software else self._fine
        self._on_show = self._fine
        self.opaque_framebuffer: moderngl.Framebuffer | None = None  # that of `texture`, if it has a background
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
            self._paint_quickly(picture, view, before)
            self.settled = False
        return self.texture

    def release(self) -> None:
        if self._turn.holder is self:
            self._turn.release()
        self._scenery.release()
        self._fine.release()
        self._quick.release()

    def _take_turn(self) -> None:
        """Another canvas that is midway will begin again."""
        other, self._turn.holder = self._turn.holder, None
        if other is not None and other is not self and other._picture and other._view:
            other._fine_steps = other._paint_finely(other._picture, other._view)

    def _step(self) -> bool:
        self._take_turn()
        end = time.perf_counter() + _SLICE_SECONDS
        while not (done := next(self._fine_steps)):
            self.device.ctx.finish()  # or the clock would not see the step's pixels
            if time.perf_counter() >= end:
                break
        self._turn.holder = None if done else self
        return done

    def _paint_quickly(self, picture: Picture, view: View, before: Picture | None) -> None:
        # A model's first picture casts the exact shadow, so one that never moves needs no other.
        seen = before is not None and before.shown.drawables == picture.shown.drawables
        as_lines = self.device.proxy_lod and picture.has_many_bones
        lighter = picture.with_bones(as_lines=True) if as_lines else picture
        passes = self._passes(self._quick, lighter, view, moving=True, coarse=self.device.proxy_lod and seen)
        self.draw_calls, self.sketched = passes.render().draw_calls, passes.simplified or as_lines
        self._mark(self._quick, picture, view)
        passes.encoder.flush.now()
        self._put_on_show(self._quick, picture)

    def _paint_finely(self, picture: Picture, view: View) -> Iterator[bool]:
        """One step on a graphics card, or for a new highlight on a kept picture."""
        fine = self._fine
        if self._kept_unmarked:
            fine.framebuffer.use()
            draw_copy(self.device, self._quick.texture)
            self._mark(fine, picture, view)
        elif self.device.software:
            yield from (False for _ in self._paint_in_steps(picture, view))
        else:
            self.draw_calls = self._passes(fine, picture, view, moving=False).render().draw_calls
            self._mark(fine, picture, view)
        self._put_on_show(fine, picture)
        yield True

    def _paint_in_steps(self, picture: Picture, view: View) -> Iterator[None]:
        fine = self._fine
        self._fit(fine, picture.size)
        yield
        passes = self._passes(fine, picture, view, moving=False)
        yield from passes.steps(_STEP_INDICES)
        yield
        self._resolve(fine)
        yield
        self._mark(fine, picture, view)
        yield
        self._quick.framebuffer.use()  # only now, since it has been on show
        self._blitter.blit(fine.resolved)
        self.draw_calls, self.sketched, self._kept_unmarked = passes.stats.draw_calls, False, True

    def _passes(
        self, target: RenderTarget, picture: Picture, view: View, *, moving: bool, coarse: bool = False
    ) -> RenderPasses:
        self._fit(target, picture.size)
        shown = picture.shown
        drawables, overlays = shown.drawables, picture.unmarked_overlays
        if coarse:
            overlays = [replace(one, coarse=True) if isinstance(one, GroundShadow) else one for one in overlays]
        if self.device.software:
            overlays = self._scenery.within(overlays)
        return RenderPasses(self.device, target.framebuffer, drawables, view, overlays, look=shown.look, moving=moving)

    def _fit(self, target: RenderTarget, size: tuple[int, int]) -> None:
        if target.size != size:
            target.resize(size)
            self._blitter.match_window(target.texture)

    def _mark(self, target: RenderTarget, picture: Picture, view: View) -> None:
        target.framebuffer.use()
        draw_overlays(self.device, target.framebuffer, picture.marks, "over", view)

    def _resolve(self, target: RenderTarget) -> None:
        if isinstance(target.colour, moderngl.Texture) and target.samples > 1:
            target.resolved.use()
            draw_copy(self.device, target.colour)
        else:
            target.resolve()

    def _put_on_show(self, target: RenderTarget, picture: Picture) -> None:
        self._resolve(target)
        self._on_show, self.opaque_framebuffer = target, target.resolved if picture.opaque else None
        self.paint_count += 1
