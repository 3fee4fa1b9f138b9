"""All that pictures need in one context: programs, uploads, and the way into each kind of pass."""

import weakref
from collections.abc import Callable, Hashable, Sequence
from typing import Any, Protocol, TypeVar

import moderngl
import numpy as np

from viewer.animation import Crowd, ModelInstance
from viewer.gpu.camera import View
from viewer.gpu.device.context import is_software
from viewer.gpu.device.programs import Programs
from viewer.gpu.passes.blending import BLEND_MODES
from viewer.gpu.passes.draw_list import DrawList
from viewer.gpu.passes.drawable import Drawable
from viewer.gpu.passes.frame import Frame
from viewer.gpu.passes.overlay import Layer, Overlay
from viewer.gpu.passes.particles import ParticlePass
from viewer.gpu.passes.render_passes import FAINTEST
from viewer.gpu.resources.crowds import CrowdDrawList, GpuCrowd
from viewer.gpu.resources.gpu_model import GpuModel
from viewer.gpu.shading.features import Style
from viewer.gpu.shading.lighting import Lighting
from viewer.maths import Floats
from viewer.model import RenderModel

_BLOCKS_LIGHT = 0.75  # from this alpha up, a blended texel casts a shadow
_POINT_PIXELS = 3.0


class Releasable(Protocol):
    def release(self) -> None: ...


Kept = TypeVar("Kept", bound=Releasable)


class RenderDevice:
    """One for each context, which must be current for every call."""

    def __init__(self, ctx: moderngl.Context, *, interactive: bool = False) -> None:
        self.ctx = ctx
        self.software = is_software(ctx)
        self.sketching = interactive and self.software  # whether heavy models may be sketched
        self.programs = Programs(ctx)
        self.frame = Frame(ctx)
        self.lighting = Lighting(ctx)
        self._particles: ParticlePass | None = None
        self._kept: dict[Hashable, Any] = {}
        self._attached: dict[weakref.ref[Any], Any] = {}

    def keep(self, key: Hashable, make: Callable[[], Kept]) -> Kept:
        """What `make` returned the first time `key` was asked for. It is released with the device."""
        if key not in self._kept:
            self._kept[key] = make()
        kept: Kept = self._kept[key]
        return kept

    def attached(self, owner: object, make: Callable[[], Kept]) -> Kept:
        """As `keep`, but released once `owner` has gone; so it must hold no reference to its owner."""
        key = weakref.ref(owner)
        if key not in self._attached:
            self.collect()
            self._attached[key] = make()
        kept: Kept = self._attached[key]
        return kept

    def upload(self, model: RenderModel) -> GpuModel:
        """The model's one copy in this context, made now if need be. Raises `GraphicsError`."""
        return self.attached(model, lambda: GpuModel(self.ctx, self.programs, model))

    def pose(
        self, thing: Drawable, to_eye: Floats, *, casting: bool = False, sketching: bool = False, bundling: bool = False
    ) -> DrawList:
        """Bring a thing's copy in this context up to date, and list its draws; with `casting`, its shadow's."""
        if isinstance(thing, ModelInstance):
            gpu_model = self.upload(thing.model)
            plan = gpu_model.plan(thing, sketching=sketching, bundling=bundling)
            return DrawList(gpu_model, thing, to_eye, plan, casting=casting)
        if isinstance(thing, Crowd):
            gpu_crowd = self.attached(thing, lambda: GpuCrowd(self.ctx))
            return CrowdDrawList(self.upload(thing.model), gpu_crowd, thing, to_eye, casting=casting)
        from viewer.compose import Combiner
        from viewer.gpu.resources.combined import CombinerDrawList, GpuCombiner

        if isinstance(thing, Combiner):
            uploaded = self.attached(thing, lambda: GpuCombiner(self.ctx, thing))
            return CombinerDrawList(self.upload(thing.model), uploaded, thing, to_eye, casting=casting)
        raise TypeError(f"a {type(thing).__name__} cannot be drawn")

    def collect(self) -> None:
        """Release the copies of models that have gone, which may have been on a thread without GL."""
        for key in [key for key in self._attached if key() is None]:
            self._attached.pop(key).release()
        if self._particles is not None:
            self._particles.collect()

    def paint_depth(
        self,
        framebuffer: moderngl.Framebuffer,
        placed: Sequence[tuple[Drawable, Floats]],
        projection: Floats,
        *,
        casting: bool = True,
    ) -> int:
        """Draw what blocks light, or else all that shows, each thing through its matrix, and count the draws."""
        self.set_state(framebuffer, moderngl.DEPTH_TEST, write_depth=True)
        framebuffer.use()
        framebuffer.clear()
        frame = self.keep("depth frame", lambda: Frame(self.ctx, cull=False))
        frame.style = Style("unlit")  # the cheapest mode that still has the alpha of blended parts
        posed = [self.pose(*pair, casting=casting, sketching=self.sketching, bundling=True) for pair in placed]
        frame.load(posed, projection)
        for one in posed:
            for draw in one.draws:
                frame.draw(one, draw, (_BLOCKS_LIGHT if casting else FAINTEST, 2.0))
        frame.forget_state()
        return frame.draw_calls

    def triangles(self, framebuffer: moderngl.Framebuffer, instance: ModelInstance) -> Floats:
        """The (n, 3, 3) triangles that the vertex shader makes of an instance, in model space."""
        framebuffer.use()  # with none bound, transform feedback silently writes nothing
        centered = np.eye(4)
        centered[3, :3] = -instance.bounds().mean(axis=0)
        posed = self.pose(instance, centered)
        self.frame.load([posed], np.eye(4), sway=False)
        draws = [(posed, draw) for draw in posed.draws if draw.gpu_part.mode == moderngl.TRIANGLES]
        triangles: Floats = np.concatenate([np.empty((0, 3, 3)), *self.frame.capture(draws)]) - centered[3, :3]
        return triangles

    def particles(self) -> ParticlePass:
        self._particles = self.keep("particles", lambda: ParticlePass(self.ctx, self.programs))
        return self._particles

    def paint_overlays(
        self, framebuffer: moderngl.Framebuffer, overlays: Sequence[Overlay], layer: Layer, view: View
    ) -> None:
        flags = moderngl.BLEND | (moderngl.DEPTH_TEST if layer == "between" else 0)
        for overlay in overlays:
            if overlay.layer == layer:
                self.set_state(framebuffer, flags, write_depth=False)
                overlay.draw(self, view)

    def set_state(self, framebuffer: moderngl.Framebuffer, flags: int, *, write_depth: bool) -> None:
        """Make ready for a pass, whatever has used the context."""
        ctx = self.ctx
        ctx.enable_only(flags)
        BLEND_MODES["normal"].use(ctx)
        ctx.depth_func, ctx.cull_face, ctx.front_face, ctx.point_size = "<=", "back", "ccw", _POINT_PIXELS
        framebuffer.depth_mask = write_depth
        self.frame.forget_state()
        self.lighting.bind()

    def release(self) -> None:
        for owned in (*self._attached.values(), *self._kept.values(), self.frame, self.lighting, self.programs):
            owned.release()
        self._attached.clear()
        self._kept.clear()
