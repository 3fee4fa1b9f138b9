"""The passes that make a picture, in any context."""

import weakref
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

import moderngl
import numpy as np

from viewer.animation import Crowd, ModelInstance
from viewer.gpu.blending import BLEND_MODES
from viewer.gpu.camera import SURROUNDINGS, View, world_in
from viewer.gpu.context import is_software
from viewer.gpu.crowds import GpuCrowd, PosedCrowd
from viewer.gpu.environment import Environment
from viewer.gpu.features import Style, blend_of, is_blended
from viewer.gpu.frame import Frame
from viewer.gpu.gpu_model import Draw, GpuModel
from viewer.gpu.lighting import Lighting
from viewer.gpu.look import DEFAULT_LOOK, Look
from viewer.gpu.overlay import Layer, Overlay
from viewer.gpu.particles import ParticlePass
from viewer.gpu.posed import Posed
from viewer.gpu.programs import Programs
from viewer.gpu.things import Thing, listed
from viewer.maths import Floats
from viewer.model import RenderModel

NEARLY_OPAQUE = 0.99  # from this alpha up, a blended texel hides what is behind it
_FAINTEST = 0.5 / 255
_BLOCKS_LIGHT = 0.75  # from this alpha up, a blended texel casts a shadow
_POINT_PIXELS = 3.0


class Releasable(Protocol):
    def release(self) -> None: ...


Kept = TypeVar("Kept", bound=Releasable)


@dataclass(frozen=True)
class Stats:
    """What the models in one picture took; overlays are not counted."""

    draw_calls: int = 0
    blended_parts: int = 0


class Painter:
    """One for each context, which must be current for every call."""

    def __init__(self, ctx: moderngl.Context) -> None:
        self.ctx = ctx
        self.software = is_software(ctx)
        self.programs = Programs(ctx)
        self._frame = Frame(ctx)
        self._lighting = Lighting(ctx)
        self._particles: ParticlePass | None = None
        self._kept: dict[Hashable, Any] = {}
        self._attached: dict[weakref.ref[Any], Any] = {}

    def keep(self, key: Hashable, make: Callable[[], Kept]) -> Kept:
        """What `make` returned the first time `key` was asked for. It is released with the painter."""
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

    def pose(self, thing: Thing, to_eye: Floats, *, casting: bool = False) -> Posed:
        """Bring a thing's copy in this context up to date, and list its draws; with `casting`, its shadow's."""
        if isinstance(thing, ModelInstance):
            return Posed(self.upload(thing.model), thing, to_eye, casting=casting)
        if isinstance(thing, Crowd):
            gpu_crowd = self.attached(thing, lambda: GpuCrowd(self.ctx))
            return PosedCrowd(self.upload(thing.model), gpu_crowd, thing, to_eye, casting=casting)
        from viewer.compose import Combiner
        from viewer.gpu.combined import GpuCombiner, PosedCombiner

        if isinstance(thing, Combiner):
            uploaded = self.attached(thing, lambda: GpuCombiner(self.ctx, thing))
            return PosedCombiner(self.upload(thing.model), uploaded, thing, to_eye, casting=casting)
        raise TypeError(f"a {type(thing).__name__} cannot be drawn")

    def collect(self) -> None:
        """Release the copies of models that have gone, which may have been on a thread without GL."""
        for key in [key for key in self._attached if key() is None]:
            self._attached.pop(key).release()
        if self._particles is not None:
            self._particles.collect()

    def paint(
        self,
        framebuffer: moderngl.Framebuffer,
        things: Thing | Sequence[Thing],
        view: View,
        overlays: Sequence[Overlay] = (),
        *,
        look: Look = DEFAULT_LOOK,
        sort_triangles: bool = True,
    ) -> Stats:
        """Clear `framebuffer` and draw. Pass `sort_triangles=False` while the view or the pose is moving."""
        self.collect()
        framebuffer.use()
        framebuffer.depth_mask = True
        framebuffer.clear()

        # Shaders work in units of about the scene's size, whatever the model's are.
        unit = view.far / SURROUNDINGS
        to_eye = view.view * (1 / unit, 1 / unit, 1 / unit, 1)
        projection = view.projection * np.array([[unit], [unit], [unit], [1]])
        placed = [(thing, world_in(view.space, thing) @ to_eye) for thing in listed(things)]
        posed = self._pose(placed, projection)
        punctual = self._lighting.load(look, view, posed)
        environment = self._lighting.environment
        self._frame.irradiance = environment.irradiance.astype(np.float32).tobytes()
        mode = "lit" if look.mode == "wireframe" else look.mode
        studio, adjusted = environment is Environment.studio(), bool(look.light_turn or look.exposure)
        self._frame.style = Style(mode, punctual, studio, tinted=bool(look.tints), adjusted=adjusted)
        self._frame.maps.load(posed, look)
        opaque: list[tuple[Posed, Draw]] = []
        blended: list[tuple[Posed, Draw]] = []
        for one in posed:
            for draw in one.draws:
                (blended if is_blended(one.material(draw), look.mode) else opaque).append((one, draw))

        self._draw_overlays(framebuffer, overlays, "under", view)
        self._set_state(framebuffer, moderngl.DEPTH_TEST, write_depth=True)
        for one, draw in opaque:
            self._frame.draw(one, draw)
        see_through = self._draw_solid_texels(framebuffer, blended)
        self._draw_overlays(framebuffer, overlays, "between", view)
        self._draw_see_through(framebuffer, see_through, sort_triangles)
        emitting = [(one, matrix) for one, matrix in placed if isinstance(one, ModelInstance) and one.model.emitters]
        batches = self._draw_particles(framebuffer, emitting, view)
        if look.mode == "wireframe":
            self._draw_wires(framebuffer, opaque + blended)
        self._draw_overlays(framebuffer, overlays, "over", view)
        self._set_state(framebuffer, moderngl.NOTHING, write_depth=True)
        return Stats(self._frame.draw_calls + batches, len(blended) + batches)

    def paint_depth(
        self,
        framebuffer: moderngl.Framebuffer,
        placed: Sequence[tuple[Thing, Floats]],
        projection: Floats,
        *,
        casting: bool = True,
    ) -> int:
        """Draw what blocks light, or else all that shows, each thing through its matrix, and count the draws."""
        self._set_state(framebuffer, moderngl.DEPTH_TEST, write_depth=True)
        framebuffer.use()
        framebuffer.clear()
        frame = self.keep("depth frame", lambda: Frame(self.ctx, cull=False))
        frame.style = Style("unlit")  # the cheapest mode that still has the alpha of blended parts
        posed = [one for thing, to_eye in placed if (one := self.pose(thing, to_eye, casting=casting)).draws]
        frame.load(posed, projection)
        for one in posed:
            for draw in one.draws:
                frame.draw(one, draw, (_BLOCKS_LIGHT if casting else _FAINTEST, 2.0))
        return frame.draw_calls

    def triangles(self, framebuffer: moderngl.Framebuffer, instance: ModelInstance) -> Floats:
        """The (n, 3, 3) triangles that the vertex shader makes of an instance, in model space."""
        framebuffer.use()  # with none bound, transform feedback silently writes nothing
        centered = np.eye(4)
        centered[3, :3] = -instance.bounds().mean(axis=0)
        posed = self._pose([(instance, centered)], np.eye(4), sway=False)
        draws = [(one, draw) for one in posed for draw in one.draws if draw.gpu_part.mode == moderngl.TRIANGLES]
        triangles: Floats = np.concatenate([np.empty((0, 3, 3)), *self._frame.capture(draws)]) - centered[3, :3]
        return triangles

    def _pose(self, placed: Sequence[tuple[Thing, Floats]], projection: Floats, *, sway: bool = True) -> list[Posed]:
        posed = [self.pose(thing, to_eye) for thing, to_eye in placed]
        posed = [one for one in posed if any(one.gpu_model.draws.values())]
        self._frame.load(posed, projection, sway=sway)
        return posed

    def _draw_solid_texels(
        self, framebuffer: moderngl.Framebuffer, blended: list[tuple[Posed, Draw]]
    ) -> list[tuple[Posed, Draw]]:
        """Draw what is nearly opaque in blended parts, and return those that may have more to show."""
        if blended:
            self._set_state(framebuffer, moderngl.DEPTH_TEST | moderngl.BLEND, write_depth=True)
        remaining = []
        for posed, draw in blended:
            if solid := _may_be_solid(posed, draw):
                self._frame.draw(posed, draw, (NEARLY_OPAQUE, 2.0))
            if draw.gpu_part.alpha_varies or not solid or posed.material(draw).transmission > 0:
                remaining.append((posed, draw))
        return remaining

    def _draw_see_through(
        self, framebuffer: moderngl.Framebuffer, draws: list[tuple[Posed, Draw]], sort_triangles: bool
    ) -> None:
        if not draws:
            return
        self._set_state(framebuffer, moderngl.DEPTH_TEST | moderngl.BLEND, write_depth=False)
        draws.sort(key=lambda pair: pair[0].depth(pair[1]))
        to_sort = [pair for pair in draws if sort_triangles and pair[0].can_be_sorted(pair[1])]
        captured = dict(zip(to_sort, self._frame.capture(to_sort), strict=True))
        for posed, draw in draws:
            if (corners := captured.get((posed, draw))) is not None:
                depths = corners[:, 0, 2] + corners[:, 1, 2] + corners[:, 2, 2]
                posed.gpu_model.reorder(draw.gpu_part, depths.argsort(kind="stable"))
            BLEND_MODES[blend_of(posed.material(draw))].use(self.ctx)
            self._frame.draw(posed, draw, (_FAINTEST, NEARLY_OPAQUE if _may_be_solid(posed, draw) else 2.0))

    def _draw_particles(
        self, framebuffer: moderngl.Framebuffer, placed: list[tuple[ModelInstance, Floats]], view: View
    ) -> int:
        if not placed:
            return 0
        self._particles = self.keep("particles", lambda: ParticlePass(self.ctx, self.programs))
        self._set_state(framebuffer, moderngl.DEPTH_TEST | moderngl.BLEND, write_depth=False)
        return self._particles.draw(placed, not view.orthographic)

    def _draw_wires(self, framebuffer: moderngl.Framebuffer, draws: list[tuple[Posed, Draw]]) -> None:
        self._set_state(framebuffer, moderngl.DEPTH_TEST | moderngl.BLEND, write_depth=False)
        self._frame.style = self._frame.style._replace(mode="wireframe")
        self.ctx.wireframe, self.ctx.polygon_offset = True, (-1.0, -2.0)
        try:
            for posed, draw in draws:
                if draw.gpu_part.mode == moderngl.TRIANGLES:
                    self._frame.draw(posed, draw, (0.0, 2.0))
        finally:
            self.ctx.wireframe, self.ctx.polygon_offset = False, (0.0, 0.0)

    def _draw_overlays(
        self, framebuffer: moderngl.Framebuffer, overlays: Sequence[Overlay], layer: Layer, view: View
    ) -> None:
        flags = moderngl.BLEND | (moderngl.DEPTH_TEST if layer == "between" else 0)
        for overlay in overlays:
            if overlay.layer == layer:
                self._set_state(framebuffer, flags, write_depth=False)
                overlay.draw(self, view)

    def _set_state(self, framebuffer: moderngl.Framebuffer, flags: int, *, write_depth: bool) -> None:
        ctx = self.ctx
        ctx.enable_only(flags)
        BLEND_MODES["normal"].use(ctx)
        ctx.depth_func, ctx.cull_face, ctx.front_face, ctx.point_size = "<=", "back", "ccw", _POINT_PIXELS
        framebuffer.depth_mask = write_depth
        self._frame.forget_state()
        self._lighting.bind()

    def release(self) -> None:
        for owned in (*self._attached.values(), *self._kept.values(), self._frame, self._lighting, self.programs):
            owned.release()
        self._attached.clear()
        self._kept.clear()


def _may_be_solid(posed: Posed, draw: Draw) -> bool:
    material = posed.material(draw)
    hides = BLEND_MODES[material.blend].hides
    opaque = material.alpha_mode != "blend" or (hides and material.base_color[3] >= NEARLY_OPAQUE)
    return opaque and material.writes_depth
