"""The render passes of one picture. `PASSES` lists them in order."""

import copy
import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import NamedTuple

import moderngl

from viewer.animation import ModelInstance
from viewer.gpu.camera import View
from viewer.gpu.device.render_device import RenderDevice
from viewer.gpu.look import DEFAULT_LOOK, Look
from viewer.gpu.passes.depth_sorting import MOST_COPIES, Blended, back_to_front
from viewer.gpu.passes.drawable import Drawable, draw_list_of, listed
from viewer.gpu.passes.encoder import FAINTEST, AlphaRange, DrawEncoder, begin_pass
from viewer.gpu.passes.lighting import Lighting
from viewer.gpu.passes.overlay import Layer, Overlay, draw_overlays, has_background
from viewer.gpu.passes.particles import ParticlePass
from viewer.gpu.resources.draw_list import DrawList
from viewer.gpu.resources.draws import Draw
from viewer.gpu.shading import features, toon
from viewer.gpu.shading.blending import BLEND_MODES
from viewer.gpu.shading.environment import Environment
from viewer.gpu.shading.features import NEARLY_OPAQUE, ShaderOptions, blend_of, is_blended, is_glass
from viewer.gpu.software.clearing import clear
from viewer.gpu.software.time_slicing import TimeSlice
from viewer.maths import Ints
from viewer.maths.transforms import transform_box
from viewer.model.lean_dataclass import dataclass
from viewer.model.materials import Blend

_OVERLAY_COST = 30_000  # indices that take about as long as an overlay that fills the picture
_SHADOWED_MODES = ("lit", "clay", "wireframe")  # the others show data, which shadows would falsify


class _State(NamedTuple):
    flags: int
    write_depth: bool
    wires: bool = False


_OPAQUE = _State(moderngl.DEPTH_TEST, write_depth=True)
_SOLID = _State(moderngl.DEPTH_TEST | moderngl.BLEND, write_depth=True)  # the nearly opaque texels of blended parts
_TRANSPARENT = _SOLID._replace(write_depth=False)
_WIRES = _TRANSPARENT._replace(wires=True)


@dataclass(frozen=True)
class Stats:
    """What the models in one picture took; overlays are not counted."""

    draw_calls: int = 0
    blended_parts: int = 0


class _Call(NamedTuple):
    draw_list: DrawList
    draw: Draw
    alpha_range: AlphaRange | None = None
    blend: Blend = "normal"
    order: "Ints | None" = None  # of its triangles. Placements share indices, so it is applied just before the draw.
    share: range | None = None  # of its indices, if not all
    outline: bool = False  # it draws the part's toon outline, in place of its surface
    front_only: bool = False  # its back faces are known to be hidden


class RenderPasses:
    """Call `render`, or go through `steps`. The device may begin no other picture until this one is done or dropped.

    A `moving` picture leaves transparent triangles unsorted, and may use proxy LODs. On software GL it has no shadows
    or ambient occlusion.
    """

    def __init__(
        self,
        device: RenderDevice,
        framebuffer: moderngl.Framebuffer,
        drawables: Drawable | Sequence[Drawable],
        view: View,
        overlays: Sequence[Overlay] = (),
        *,
        look: Look = DEFAULT_LOOK,
        moving: bool = False,
    ) -> None:
        self.device, self.encoder, self.framebuffer = device, DrawEncoder.of(device), framebuffer
        self.view, self.overlays, self.look, self.moving = view, overlays, look, moving
        self.stats = Stats()
        self.particle_calls = 0
        self.shadow_mask: moderngl.Texture | None = None
        self._slice = TimeSlice()

        self.placed = [(drawable, view.to_eye(drawable)) for drawable in listed(drawables)]
        device.collect()
        proxy_lod = moving and device.proxy_lod
        lists = [draw_list_of(device, *pair, proxy_lod=proxy_lod, batching=True) for pair in self.placed]
        self.simplified = proxy_lod and any(draw.gpu_part.simplified for one in lists for draw in one.draws)
        self.opaque: list[_Call] = []
        self.blended: list[_Call] = []
        for one in lists:
            for draw in one.draws:
                (self.blended if is_blended(one.material(draw), look.mode) else self.opaque).append(_Call(one, draw))
        self.lists = lists
        self._load(lists)

    def render(self) -> Stats:
        for _ in self.steps(math.inf):
            pass
        return self.stats

    def steps(self, indices: float) -> Iterator[None]:
        """Render, pausing after about so many indices. The context is free for other work during a pause."""
        self._slice = TimeSlice(indices)
        clear(self.device, self.framebuffer, colour=not has_background(self.overlays))
        for render_pass in PASSES:
            yield from render_pass(self)
        self.encoder.flush.now()
        self._leave_idle()
        blended = sum(len(call.draw.run.pieces) if call.draw.run else 1 for call in self.blended)
        self.stats = Stats(self.encoder.draw_calls + self.particle_calls, blended + self.particle_calls)

    def set_state(self, state: _State) -> None:
        begin_pass(self.device, self.framebuffer, state.flags, write_depth=state.write_depth)
        self.encoder.forget_state()
        if self.shadow_mask is not None:
            self.shadow_mask.use(features.SHADOW_MASK_UNIT)

    def _leave_idle(self) -> None:
        """Leave the context as others expect it."""
        self.device.ctx.enable_only(moderngl.NOTHING)
        BLEND_MODES["normal"].use(self.device.ctx)
        self.framebuffer.depth_mask = True
        self.encoder.forget_state()

    @property
    def time_sliced(self) -> bool:
        return self._slice.budget < math.inf

    def spend(self, indices: int) -> None:
        """Count work that `submit` did not do."""
        self._slice.spend(indices)

    def pause_if_due(self) -> Iterator[None]:
        if self._slice.spent >= self._slice.budget:
            self._leave_idle()
            yield
            self._slice.spent = 0
            self.framebuffer.use()

    def depth_pass(
        self,
        framebuffer: moderngl.Framebuffer,
        encoder: DrawEncoder,
        wanted: Callable[[DrawList, Draw], bool],
        least_alpha: float,
    ) -> Iterator[None]:
        """Draw some of the picture's parts into another depth buffer, within the same time slices."""
        aside, options = copy.copy(self), encoder.options
        aside.framebuffer, aside.encoder = framebuffer, encoder
        encoder.options = ShaderOptions("unlit")  # the cheapest mode that still has the alpha of blended parts
        framebuffer.use()
        framebuffer.depth_mask = True
        framebuffer.clear()
        calls = [_Call(one, draw, (least_alpha, 2.0)) for one in self.lists for draw in one.draws if wanted(one, draw)]
        yield from aside.submit(_OPAQUE, calls)
        encoder.options = options
        encoder.forget_state()
        self.framebuffer.use()

    def submit(self, state: _State, calls: list[_Call]) -> Iterator[None]:
        """Make the calls in order, and yield at each pause."""
        waiting = deque(self._sliced(state, calls) if self.time_sliced else calls)
        while waiting:
            yield from self.pause_if_due()
            self.set_state(state)
            with _as_wires(self.device.ctx) if state.wires else nullcontext():
                self._draw_until_pause(state, waiting)

    def _load(self, lists: list[DrawList]) -> None:
        encoder, lighting, look = self.encoder, Lighting.of(self.device), self.look
        encoder.load(lists, self.view.unit_projection)
        punctual = lighting.load(look, self.view, lists)
        encoder.irradiance = lighting.environment.irradiance
        mode = "lit" if look.mode == "wireframe" else look.mode
        studio, adjusted = lighting.environment is Environment.studio(), bool(look.light_turn or look.exposure)
        encoder.options = ShaderOptions(mode, punctual, studio, tinted=bool(look.tints), adjusted=adjusted)
        encoder.maps.load(lists, look)

    def _sliced(self, state: _State, calls: list[_Call]) -> Iterator[_Call]:
        """The same calls, with each that outlasts a time slice split up."""
        for call in calls:
            count, repeats = call.draw.count, call.draw_list.repeats(call.draw)
            # Split calls would take turns among instances, and transparent ones must be drawn one after another.
            if count * repeats <= self._slice.budget or (repeats > 1 and state is _TRANSPARENT):
                yield call
            else:
                for share in self._slice.split(count, repeats):
                    yield call._replace(share=share, order=None if share.start else call.order)

    def _draw_until_pause(self, state: _State, waiting: deque[_Call]) -> None:
        blend: Blend = "normal"
        while waiting and self._slice.spent < self._slice.budget:
            call = waiting.popleft()
            if call.blend != blend:
                BLEND_MODES[blend := call.blend].use(self.device.ctx)
            if state is _TRANSPARENT:
                self.framebuffer.depth_mask = toon.blends_with_depth(call.draw_list.material(call.draw))
            if call.order is not None:
                call.draw_list.gpu_model.reorder(call.draw.gpu_part, call.order)
            self.encoder.draw(
                call.draw_list,
                call.draw,
                call.alpha_range,
                call.share,
                outline=call.outline,
                front_only=call.front_only,
            )
            count = len(call.share) if call.share else call.draw.count
            self._slice.spend(count * call.draw_list.repeats(call.draw))


def _overlay_pass(layer: Layer, picture: RenderPasses) -> Iterable[None]:
    for overlay in picture.overlays:
        if overlay.layer == layer:
            yield from picture.pause_if_due()
            draw_overlays(picture.device, picture.framebuffer, [overlay], layer, picture.view)
            picture.spend(_OVERLAY_COST)


def _shadow_pass(picture: RenderPasses) -> Iterator[None]:
    look, device = picture.look, picture.device
    shadows = look.self_shadows and picture.encoder.options.studio  # no other environment has a key light
    if (
        (shadows or look.ambient_occlusion)
        and look.mode in _SHADOWED_MODES
        and not (picture.moving and device.software)
    ):
        from viewer.gpu.passes.shadows import ShadowMask

        mask = device.attached(picture.framebuffer, ShadowMask, lambda: ShadowMask(device, picture.framebuffer.size))
        yield from mask.draw(picture, shadows=shadows, occlusion=look.ambient_occlusion)
        picture.encoder.options = picture.encoder.options._replace(shadowed=picture.shadow_mask is not None)


def _opaque_pass(picture: RenderPasses) -> Iterable[None]:
    calls = picture.opaque
    if picture.device.software and (closed := {call for call in calls if _is_closed(call)}):
        outside = _beyond_near_plane(picture)
        calls = [call._replace(front_only=call in closed and call.draw_list in outside) for call in calls]
    return picture.submit(_OPAQUE, calls)


def _outline_pass(picture: RenderPasses) -> Iterable[None]:
    """The toon outlines of opaque parts. Those of blended parts follow their surfaces."""
    calls = [call._replace(outline=True) for call in picture.opaque if _outlined(picture, call)]
    return picture.submit(_OPAQUE, calls) if calls else ()


def _solid_texel_pass(picture: RenderPasses) -> Iterable[None]:
    """The nearly opaque texels of blended parts, with depth writes."""
    if not picture.blended:
        return ()
    calls = [call for call in picture.blended if _may_be_solid(call) and not _is_glass(picture, call)]
    return picture.submit(_SOLID, [call._replace(alpha_range=(NEARLY_OPAQUE, 2.0)) for call in calls])


def _transparent_pass(picture: RenderPasses) -> Iterable[None]:
    """The other texels of blended parts, by render queue and then back to front."""
    if not picture.blended:
        return ()
    calls = []
    for call in picture.blended:
        material, solid = call.draw_list.material(call.draw), _may_be_solid(call)
        if _is_glass(picture, call):
            calls.append(call._replace(alpha_range=(FAINTEST if material.alpha_mode == "blend" else 0.0, 2.0)))
        elif call.draw.gpu_part.alpha_varies or not solid:
            alpha_range = (FAINTEST, NEARLY_OPAQUE if solid else 2.0)
            calls.append(_Call(call.draw_list, call.draw, alpha_range, blend_of(material)))
    still = not picture.moving
    blended = [Blended(*call[:2], _is_glass(picture, call), still and _needs_sorting(call)) for call in calls]
    ordered = back_to_front(blended, picture.view.unit_projection, picture.framebuffer.size)
    calls = [calls[index]._replace(draw=draw) for index, draw in ordered]
    if wanted := [(one.draw_list, one.draw) for one in blended if one.sorts_triangles and not one.draw.run]:
        picture.set_state(_TRANSPARENT)
        orders = {
            pair: (corners[:, 0, 2] + corners[:, 1, 2] + corners[:, 2, 2]).argsort(kind="stable")
            for pair, corners in zip(wanted, picture.encoder.capture(wanted), strict=True)
        }
        calls = [call._replace(order=orders.get((call.draw_list, call.draw))) for call in calls]
    layered = []
    for call in calls:
        layered += [call, call._replace(outline=True, order=None)] if _outlined(picture, call) else [call]
    return _submit_with_glass(picture, layered)


def _submit_with_glass(picture: RenderPasses, calls: list[_Call]) -> Iterator[None]:
    """Glass shows a copy of the picture so far. Past `MOST_COPIES`, the farthest glass shares the first."""
    glass = [index for index, call in enumerate(calls) if _is_glass(picture, call)]
    copying, done = {*glass[:1], *glass[1 - MOST_COPIES :]}, 0
    for index in glass:
        from viewer.gpu.passes.transmission import Behind

        yield from picture.submit(_TRANSPARENT, calls[done:index])
        if index in copying:
            picture.encoder.behind = Behind.of(picture.device).capture(picture.framebuffer)
        # It replaces what it covers, having that in its own colour, unless its alpha says otherwise.
        call, done = calls[index], index + 1
        state = _SOLID if call.draw_list.material(call.draw).alpha_mode == "blend" else _OPAQUE
        yield from picture.submit(state._replace(write_depth=_may_be_solid(call)), [call])
    yield from picture.submit(_TRANSPARENT, calls[done:])


def _particle_pass(picture: RenderPasses) -> Iterable[None]:
    if emitting := [(one, to) for one, to in picture.placed if isinstance(one, ModelInstance) and one.model.emitters]:
        particles = picture.device.keep(ParticlePass, lambda: ParticlePass(picture.device))
        picture.set_state(_TRANSPARENT)
        picture.particle_calls = particles.draw(emitting, not picture.view.orthographic)
    return ()


def _wireframe_pass(picture: RenderPasses) -> Iterable[None]:
    if picture.look.mode != "wireframe":
        return ()
    picture.encoder.options = picture.encoder.options._replace(mode="wireframe")
    faces = [call for call in picture.opaque + picture.blended if call.draw.gpu_part.mode == moderngl.TRIANGLES]
    return picture.submit(_WIRES, [call._replace(alpha_range=(0.0, 2.0)) for call in faces])


# A pass returns its pauses, which `submit` makes. One that draws elsewhere binds the picture's framebuffer again.
PASSES: list[Callable[[RenderPasses], Iterable[None]]] = [
    _shadow_pass,
    partial(_overlay_pass, "under"),
    _opaque_pass,
    _outline_pass,
    _solid_texel_pass,
    partial(_overlay_pass, "between"),
    _transparent_pass,
    _particle_pass,
    _wireframe_pass,
    partial(_overlay_pass, "over"),
]


@contextmanager
def _as_wires(ctx: moderngl.Context) -> Iterator[None]:
    ctx.wireframe, ctx.polygon_offset = True, (-1.0, -2.0)
    try:
        yield
    finally:
        ctx.wireframe, ctx.polygon_offset = False, (0.0, 0.0)


def _is_closed(call: _Call) -> bool:
    """Whether a double-sided part shows no back face to an eye outside it."""
    material = call.draw_list.material(call.draw)
    if not material.double_sided or material.alpha_mode == "mask" or call.draw_list.instance.hidden_bones:
        return False
    return not call.draw.run and call.draw.gpu_part.closed


def _beyond_near_plane(picture: RenderPasses) -> set[DrawList]:
    """The lists of the instances that the eye is surely outside."""
    near = picture.view.near / picture.view.unit
    return {
        one
        for (drawable, to_eye), one in zip(picture.placed, picture.lists, strict=True)
        if isinstance(drawable, ModelInstance) and -transform_box(drawable.bounds(), to_eye)[1, 2] > near
    }


def _outlined(picture: RenderPasses, call: _Call) -> bool:
    """A draw that is partly mirrored has no one side to cull, so its outline would cover it."""
    if not call.draw.gpu_part.material.toon or picture.encoder.options.mode != "lit":
        return False
    material = call.draw_list.material(call.draw)
    return toon.has_outline(call.draw.gpu_part.part, material) and call.draw_list.winding(call.draw) != 0


def _needs_sorting(call: _Call) -> bool:
    """A toon part that writes depth counts on the order that its triangles were given."""
    return call.draw_list.can_be_sorted(call.draw) and not toon.blends_with_depth(call.draw_list.material(call.draw))


def _is_glass(picture: RenderPasses, call: _Call) -> bool:
    return is_glass(call.draw_list.material(call.draw), picture.look.mode)


def _may_be_solid(call: _Call) -> bool:
    material = call.draw_list.material(call.draw)
    if material.toon:  # it says itself when it is drawn, and whether it writes depth
        return False
    hides = BLEND_MODES[material.blend].hides
    opaque = material.alpha_mode != "blend" or (hides and material.base_color[3] >= NEARLY_OPAQUE)
    return opaque and material.writes_depth
