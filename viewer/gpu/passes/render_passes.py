"""The passes that make one picture, in order."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import moderngl
import numpy as np

from viewer.animation import ModelInstance
from viewer.gpu.camera import View
from viewer.gpu.look import DEFAULT_LOOK, WEIGHT_MODES, Look
from viewer.gpu.passes.blending import BLEND_MODES
from viewer.gpu.passes.draw_list import DrawList
from viewer.gpu.passes.drawable import Drawable, listed
from viewer.gpu.passes.draws import Draw
from viewer.gpu.passes.frame import AlphaRange
from viewer.gpu.passes.overlay import Overlay
from viewer.gpu.shading.environment import Environment
from viewer.gpu.shading.features import Style, blend_of, is_blended
from viewer.maths import Ints
from viewer.model.materials import Blend

if TYPE_CHECKING:
    from viewer.gpu.device.render_device import RenderDevice

NEARLY_OPAQUE = 0.99  # from this alpha up, a blended texel hides what is behind it
FAINTEST = 0.5 / 255
_CALL_COST = 300  # indices that take as long as a GL call
_WHOLE_SHAPES = 6  # indices: a whole number of triangles, lines and points alike


class _Pass(NamedTuple):
    flags: int
    write_depth: bool
    wires: bool = False


_OPAQUE = _Pass(moderngl.DEPTH_TEST, write_depth=True)
_SOLID = _Pass(moderngl.DEPTH_TEST | moderngl.BLEND, write_depth=True)  # the nearly opaque texels of blended parts
_SEE_THROUGH = _SOLID._replace(write_depth=False)
_WIRES = _SEE_THROUGH._replace(wires=True)
_IDLE = _Pass(moderngl.NOTHING, write_depth=True)  # how the context is left for others


@dataclass(frozen=True)
class Stats:
    """What the models in one picture took; overlays are not counted."""

    draw_calls: int = 0
    blended_parts: int = 0


class _Call(NamedTuple):
    posed: DrawList
    draw: Draw
    alpha_range: AlphaRange | None = None
    blend: Blend = "normal"
    order: "Ints | None" = None  # of its triangles. Placements share indices, so it is applied just before the draw.
    share: range | None = None  # of its indices, if not all

    @property
    def work(self) -> int:
        """The indices that it goes through."""
        return (len(self.share) if self.share else self.draw.gpu_part.part.count) * self.posed.repeats(self.draw)


class RenderPasses:
    """Call `paint`, or go through `steps`. The device may begin no other picture until this one is done or dropped.

    A picture of something `moving` leaves see-through triangles unsorted, and may be sketched.
    """

    def __init__(
        self,
        device: "RenderDevice",
        framebuffer: moderngl.Framebuffer,
        things: Drawable | Sequence[Drawable],
        view: View,
        overlays: Sequence[Overlay] = (),
        *,
        look: Look = DEFAULT_LOOK,
        moving: bool = False,
    ) -> None:
        self._device, self._frame, self._framebuffer = device, device.frame, framebuffer
        self._view, self._overlays, self._look, self._moving = view, overlays, look, moving
        self._step = self._work = 0.0  # in indices: between two pauses, and since the last
        self.stats = Stats()

        self._placed = [(thing, view.to_eye(thing)) for thing in listed(things)]
        device.collect()
        sketching = moving and device.sketching
        bundling = not look.tints and look.mode not in WEIGHT_MODES  # those look a vertex up by its number
        self._posed = [device.pose(*pair, sketching=sketching, bundling=bundling) for pair in self._placed]
        self.sketched = sketching and any(draw.gpu_part.sketched for one in self._posed for draw in one.draws)
        self._load()

    def paint(self) -> Stats:
        for _ in self.steps(math.inf):
            pass
        return self.stats

    def steps(self, indices: float) -> Iterator[None]:
        """Paint, and pause after about so many indices. The context may be used for other things during a pause."""
        self._step, device, framebuffer = indices, self._device, self._framebuffer
        opaque: list[_Call] = []
        blended: list[_Call] = []
        for one in self._posed:
            for draw in one.draws:
                (blended if is_blended(one.material(draw), self._look.mode) else opaque).append(_Call(one, draw))

        framebuffer.use()
        framebuffer.depth_mask = True
        framebuffer.clear()
        device.paint_overlays(framebuffer, self._overlays, "under", self._view)
        yield from self._pass(_OPAQUE, opaque)
        solid = [call._replace(alpha_range=(NEARLY_OPAQUE, 2.0)) for call in blended if _may_be_solid(call)]
        yield from self._pass(_SOLID, solid)
        device.paint_overlays(framebuffer, self._overlays, "between", self._view)
        yield from self._pass(_SEE_THROUGH, self._see_through(blended))
        batches = self._draw_particles()
        if self._look.mode == "wireframe":
            self._frame.style = self._frame.style._replace(mode="wireframe")
            faces = [call for call in opaque + blended if call.draw.gpu_part.mode == moderngl.TRIANGLES]
            yield from self._pass(_WIRES, [call._replace(alpha_range=(0.0, 2.0)) for call in faces])
        device.paint_overlays(framebuffer, self._overlays, "over", self._view)
        self._set_state(_IDLE)
        self.stats = Stats(self._frame.draw_calls + batches, len(blended) + batches)

    def _load(self) -> None:
        frame, lighting, look = self._frame, self._device.lighting, self._look
        frame.load(self._posed, self._view.unit_projection)
        punctual = lighting.load(look, self._view, self._posed)
        frame.irradiance = lighting.environment.irradiance.astype(np.float32).tobytes()
        mode = "lit" if look.mode == "wireframe" else look.mode
        studio, adjusted = lighting.environment is Environment.studio(), bool(look.light_turn or look.exposure)
        frame.style = Style(mode, punctual, studio, tinted=bool(look.tints), adjusted=adjusted)
        frame.maps.load(self._posed, look)

    def _set_state(self, kind: _Pass) -> None:
        self._device.set_state(self._framebuffer, kind.flags, write_depth=kind.write_depth)

    def _pass(self, kind: _Pass, calls: list[_Call]) -> Iterator[None]:
        waiting = deque(calls if self._step == math.inf else self._cut_up(kind, calls))
        while waiting:
            if self._work >= self._step:
                self._set_state(_IDLE)
                yield
                self._work = 0
                self._framebuffer.use()
            self._set_state(kind)
            with _as_wires(self._device.ctx) if kind.wires else nullcontext():
                self._draw_until_pause(waiting)

    def _cut_up(self, kind: _Pass, calls: list[_Call]) -> Iterator[_Call]:
        """The same calls, with each that outlasts a step in shares."""
        for call in calls:
            count, repeats = call.draw.gpu_part.part.count, call.posed.repeats(call.draw)
            # Shares would take turns among members, and see-through ones must be drawn one after another.
            if call.work <= self._step or (repeats > 1 and kind is _SEE_THROUGH):
                yield call
                continue
            size = max(int(self._step) // repeats // _WHOLE_SHAPES, 1) * _WHOLE_SHAPES
            for first in range(0, count, size):
                yield call._replace(share=range(first, min(first + size, count)), order=None if first else call.order)

    def _draw_until_pause(self, waiting: deque[_Call]) -> None:
        blend: Blend = "normal"
        while waiting and self._work < self._step:
            call = waiting.popleft()
            if call.blend != blend:
                BLEND_MODES[blend := call.blend].use(self._device.ctx)
            if call.order is not None:
                call.posed.gpu_model.reorder(call.draw.gpu_part, call.order)
            self._frame.draw(call.posed, call.draw, call.alpha_range, call.share)
            self._work += call.work + _CALL_COST

    def _see_through(self, blended: list[_Call]) -> list[_Call]:
        """What blended parts have left to show after their solid texels, farthest first."""
        calls = []
        for call in blended:
            material, solid = call.posed.material(call.draw), _may_be_solid(call)
            if call.draw.gpu_part.alpha_varies or not solid or material.transmission > 0:
                alpha_range = (FAINTEST, NEARLY_OPAQUE if solid else 2.0)
                calls.append(_Call(call.posed, call.draw, alpha_range, blend_of(material)))
        calls.sort(key=lambda call: call.posed.depth(call.draw))
        return calls if self._moving or not calls else self._with_orders(calls)

    def _with_orders(self, calls: list[_Call]) -> list[_Call]:
        self._set_state(_SEE_THROUGH)
        wanted = [(call.posed, call.draw) for call in calls if call.posed.can_be_sorted(call.draw)]
        orders = {
            pair: (corners[:, 0, 2] + corners[:, 1, 2] + corners[:, 2, 2]).argsort(kind="stable")
            for pair, corners in zip(wanted, self._frame.capture(wanted), strict=True)
        }
        return [call._replace(order=orders.get((call.posed, call.draw))) for call in calls]

    def _draw_particles(self) -> int:
        emitting = [(one, to) for one, to in self._placed if isinstance(one, ModelInstance) and one.model.emitters]
        if not emitting:
            return 0
        particles = self._device.particles()
        self._set_state(_SEE_THROUGH)
        return particles.draw(emitting, not self._view.orthographic)


@contextmanager
def _as_wires(ctx: moderngl.Context) -> Iterator[None]:
    ctx.wireframe, ctx.polygon_offset = True, (-1.0, -2.0)
    try:
        yield
    finally:
        ctx.wireframe, ctx.polygon_offset = False, (0.0, 0.0)


def _may_be_solid(call: _Call) -> bool:
    material = call.posed.material(call.draw)
    hides = BLEND_MODES[material.blend].hides
    opaque = material.alpha_mode != "blend" or (hides and material.base_color[3] >= NEARLY_OPAQUE)
    return opaque and material.writes_depth
