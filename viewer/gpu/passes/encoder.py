"""The draw encoder: uploads a picture's poses, binds state, and makes the GL calls that draw or capture a part."""

from collections.abc import Sequence

import moderngl
import numpy as np

from viewer.animation import ModelInstance
from viewer.gpu.device.render_device import RenderDevice
from viewer.gpu.passes.drawable import draw_list_of
from viewer.gpu.passes.lighting import Lighting
from viewer.gpu.passes.vertex_maps import VertexMaps
from viewer.gpu.resources.buffers import Pipeline
from viewer.gpu.resources.data_textures import DataTexture
from viewer.gpu.resources.draw_list import DrawList
from viewer.gpu.resources.draws import Draw, GpuPart
from viewer.gpu.resources.palettes import ALIGNMENT, PALETTE_BYTES
from viewer.gpu.shading import features
from viewer.gpu.shading.blending import BLEND_MODES
from viewer.gpu.shading.features import ShaderOptions
from viewer.gpu.shading.material_layout import material_uniform
from viewer.gpu.software.tuning import EarlyFlush
from viewer.maths import Floats, Ints
from viewer.model import Material

_FRAME_BYTES = 80  # the block in shaders/frame.glsl
_CAPTURED_BYTES = 12
_POINT_PIXELS = 3.0
FAINTEST = 0.5 / 255  # the least alpha that shows

AlphaRange = tuple[float, float]  # a blended part draws only the texels within it


class DrawEncoder:
    """`load` the poses, then `draw` or `capture` their parts in any order."""

    def __init__(self, ctx: moderngl.Context, *, cull: bool = True) -> None:
        self._ctx = ctx
        self._cull = cull
        self._uniforms = ctx.buffer(reserve=ALIGNMENT + PALETTE_BYTES, dynamic=True)
        self._morph_targets = DataTexture(ctx, np.int32)
        self._sway_offsets = DataTexture(ctx, np.float32)
        self._pieces = DataTexture(ctx, np.float32)
        self.flush = EarlyFlush(ctx)
        self.maps = VertexMaps(ctx)
        self.draw_calls = 0
        self.options = ShaderOptions()  # of the draws that follow
        self.irradiance: Floats = np.zeros((9, 3))  # and their `environment_sh`
        self.behind: moderngl.Texture | None = None  # and what their glass shows
        self.forget_state()

    @staticmethod
    def of(device: RenderDevice) -> "DrawEncoder":
        return device.keep(DrawEncoder, lambda: DrawEncoder(device.ctx))

    def forget_state(self) -> None:
        """Call after anything else has used the context, and after the last draw, to let go of what it showed."""
        self._palette = -1
        self._surface: tuple[object, ...] = ()  # what the last draw set up, which the next often shares
        self._faces: tuple[int, bool] | None = None
        self._uniforms.bind_to_uniform_block(features.FRAME_BINDING, size=_FRAME_BYTES)

    def load(self, draw_lists: Sequence[DrawList], projection: Floats, *, sway: bool = True) -> None:
        """Send every palette in one write, every active morph weight in another, and any sway in a third."""
        size = ALIGNMENT
        for one in draw_lists:
            one.offset = size
            size += one.palettes.size
        rows = np.zeros(((size + PALETTE_BYTES) // 16, 4), np.float32)
        rows[:4], rows[4, 0] = projection, projection[3, 3] == 0
        for one in draw_lists:
            one.palettes.pack(one.matrices, rows[one.offset // 16 :])
        self._uniforms.orphan(rows.nbytes)
        self._uniforms.write(rows.data)
        self._load_morph_targets(draw_lists)
        self._load_pieces(draw_lists)
        if sway:
            self._load_sway(draw_lists)
        self.draw_calls = 0
        self.forget_state()

    def _load_morph_targets(self, draw_lists: Sequence[DrawList]) -> None:
        lists: list[Ints] = []
        total = 0
        for one in draw_lists:
            if one.gpu_model.morphs is None:
                continue
            for draw in one.draws:
                if (block := draw.gpu_part.part.block).morphs:
                    weights = draw.placement.mesh.target_weights(one.morph_weights(draw))
                    active = one.gpu_model.morphs.active(block, weights)
                    one.morph_spans[draw] = (total, total + active.shape[1])
                    lists.append(active.reshape(-1, 4))
                    total += len(lists[-1])
        self._morph_targets.fill(lists)

    def _load_pieces(self, draw_lists: Sequence[DrawList]) -> None:
        runs: list[Floats] = []
        total = 0
        for one in draw_lists:
            if one.batch:
                runs.append(one.batch.texels())
                one.first_piece = total
                total += len(one.batch.matrices)
        self._pieces.fill(runs)

    def _load_sway(self, draw_lists: Sequence[DrawList]) -> None:
        runs: list[Floats] = []
        total = 0
        for one in draw_lists:
            for key, offsets in one.instance.sway_offsets.items():
                runs.append(offsets)
                one.sway_texels[key] = total
                total += len(offsets)
        self._sway_offsets.fill(runs)

    def draw(
        self,
        draw_list: DrawList,
        draw: Draw,
        alpha_range: AlphaRange | None = None,
        share: range | None = None,
        *,
        outline: bool = False,
        front_only: bool = False,
    ) -> None:
        """`share` is some of the draw's indices, counted from its first. An `outline` shows only its back faces."""
        gpu_part = draw.gpu_part
        first, count = (share.start, len(share)) if share else (0, draw.count)
        material = draw_list.material(draw)
        pipeline = draw_list.pipeline(draw, material, self.options._replace(outline=True) if outline else self.options)
        if gpu_part.part.block.influences:
            draw_list.gpu_model.hide(draw, draw_list.instance.hidden_bones)
        self._bind_pose(draw_list, draw, pipeline)
        if (surface := (draw_list, pipeline, material, alpha_range)) != self._surface:
            self._surface = surface
            self._bind_surface(draw_list, gpu_part, material, pipeline, alpha_range)

        double_sided = material.double_sided and not front_only
        # Mirrored copies show their other side, so they take a call of their own.
        for winding in draw.copies.windings if draw.copies else (1,):
            facing = winding * draw_list.winding(draw) if self._cull else 0
            if (faces := (-facing, False) if outline else (facing, double_sided)) != self._faces:
                self._set_faces(*faces)
            if draw.copies and pipeline.copy_span is not None:
                pipeline.copy_span.value = (draw.copies.first, winding)
            draw_list.render(draw, pipeline, draw.first + first, count)
            self.flush.add(count * draw.instances)
            self.draw_calls += first == 0

    def _bind_surface(
        self,
        draw_list: DrawList,
        gpu_part: GpuPart,
        material: Material,
        pipeline: Pipeline,
        alpha_range: AlphaRange | None,
    ) -> None:
        if pipeline.material is not None:
            still = material is gpu_part.material
            values = gpu_part.material_uniform if still else material_uniform(material)
            # A driver may drop the unused end of the array.
            pipeline.material.write(values[: 16 * pipeline.material.array_length])
        if pipeline.seconds is not None:
            pipeline.seconds.value = draw_list.instance.time
        if pipeline.metre is not None:
            scale = abs(np.linalg.det(draw_list.to_eye[:3, :3])) ** (1 / 3)
            pipeline.metre.value = scale / (draw_list.instance.model.space.metres_per_unit or 1.0)
        if pipeline.irradiance is not None:
            pipeline.irradiance.write(self.irradiance.astype(np.float32).tobytes())
        if alpha_range is not None and pipeline.alpha_range is not None:
            pipeline.alpha_range.value = alpha_range
        if pipeline.transmits and self.behind is not None:
            self.behind.use(features.BEHIND_UNIT)
        for slot, texture in (
            draw_list.gpu_model.dyed(gpu_part, draw_list.dyes) if draw_list.dyes else gpu_part.textures
        ):
            if slot in pipeline.map_units:
                texture.use(pipeline.map_units[slot])

    def _set_faces(self, winding: int, double_sided: bool) -> None:
        self._faces = (winding, double_sided)
        self._ctx.front_face = "ccw" if winding < 0 else "cw"  # the projection is itself a mirror
        if double_sided or not winding:
            self._ctx.disable(moderngl.CULL_FACE)
        else:
            self._ctx.enable(moderngl.CULL_FACE)

    def _bind_pose(self, draw_list: DrawList, draw: Draw, pipeline: Pipeline) -> None:
        if (palette := draw_list.offset + draw_list.palettes.offsets[draw.palette]) != self._palette:
            self._palette = palette
            self._uniforms.bind_to_uniform_block(features.PALETTE_BINDING, offset=palette, size=PALETTE_BYTES)
        if pipeline.model_origin is not None and (draw_list, pipeline) != self._surface[:2]:
            pipeline.model_origin.value = draw_list.origin
        if pipeline.volume_scale is not None:
            pipeline.volume_scale.value = draw_list.scales(draw)
        if pipeline.copy_span is not None and draw.copies:
            pipeline.copy_span.value = (draw.copies.first, 0)
            draw_list.gpu_model.copies.texture.use(features.COPIES_UNIT)
        if pipeline.morph_span is not None and draw_list.gpu_model.morphs:
            pipeline.morph_span.value = draw_list.morph_spans[draw]
            draw_list.gpu_model.morphs.texture.use(features.MORPH_OFFSETS_UNIT)
            self._morph_targets.use(features.MORPH_TARGETS_UNIT)
        if pipeline.first_piece is not None:
            pipeline.first_piece.value = draw_list.first_piece
            self._pieces.use(features.PIECES_UNIT)
        if pipeline.map_span is not None:
            pipeline.map_span.value = draw_list.map_span(draw)
            self.maps.texture.use(features.VERTEX_MAPS_UNIT)
        if pipeline.sway_span is not None:
            block = draw.gpu_part.part.block
            pipeline.sway_span.value = (draw_list.sway_texels.get((draw.placement.node, block.index), -1), block.start)
            self._sway_offsets.use(features.SWAY_UNIT)

    def capture(self, draws: Sequence[tuple[DrawList, Draw]]) -> list[Floats]:
        """Each draw's (n, 3, 3) triangles as the vertex shader places them. Needs a bound framebuffer."""
        counts = [len(draw.gpu_part.vertex_range) * draw.instances for _, draw in draws]
        if not counts:
            return []
        points = np.empty((sum(counts), 3), np.float32)
        starts = np.cumsum([0, *counts[:-1]]).tolist()
        buffer = self._ctx.buffer(reserve=points.nbytes)
        try:
            for (draw_list, draw), start in zip(draws, starts, strict=True):
                pipeline = draw.gpu_part.capture_pipeline(draw_list.instance.influence_cap, draw_list.instance.skinning)
                self._bind_pose(draw_list, draw, pipeline)
                used = draw.gpu_part.vertex_range
                pipeline.vertex_array.transform(
                    buffer,
                    moderngl.POINTS,
                    len(used),
                    used.start,
                    draw.instances,
                    buffer_offset=start * _CAPTURED_BYTES,
                )
            buffer.read_into(points)
        finally:
            buffer.release()
        return [
            points[start : start + count]
            .reshape(draw.instances, -1, 3)
            .take(draw.gpu_part.indices - draw.gpu_part.vertex_range.start, 1)
            .reshape(-1, 3, 3)
            for (_, draw), start, count in zip(draws, starts, counts, strict=True)
        ]

    def release(self) -> None:
        for owned in (self._uniforms, self._morph_targets, self.maps, self._sway_offsets, self._pieces):
            owned.release()


def begin_pass(device: RenderDevice, framebuffer: moderngl.Framebuffer, flags: int, *, write_depth: bool) -> None:
    """Set all the GL state that a pass relies on, whatever has used the context."""
    ctx = device.ctx
    ctx.enable_only(flags)
    BLEND_MODES["normal"].use(ctx)
    ctx.depth_func, ctx.cull_face, ctx.front_face, ctx.point_size = "<=", "back", "ccw", _POINT_PIXELS
    framebuffer.depth_mask = write_depth
    DrawEncoder.of(device).forget_state()
    Lighting.of(device).bind()


def capture_triangles(device: RenderDevice, framebuffer: moderngl.Framebuffer, instance: ModelInstance) -> Floats:
    """The (n, 3, 3) triangles that the vertex shader makes of an instance, in model space, by transform feedback."""
    framebuffer.use()  # with none bound, transform feedback silently writes nothing
    centered = np.eye(4)
    centered[3, :3] = -instance.bounds().mean(axis=0)
    draw_list, encoder = draw_list_of(device, instance, centered), DrawEncoder.of(device)
    encoder.load([draw_list], np.eye(4), sway=False)
    draws = [(draw_list, draw) for draw in draw_list.draws if draw.gpu_part.mode == moderngl.TRIANGLES]
    triangles: Floats = np.concatenate([np.empty((0, 3, 3)), *encoder.capture(draws)]) - centered[3, :3]
    return triangles
