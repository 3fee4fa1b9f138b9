"""Drawing particles: one instanced quad for each, and one call for each emitter."""

from collections.abc import Sequence
from functools import partial

import moderngl
import numpy as np

from viewer.animation import ModelInstance
from viewer.animation.particles import Particles
from viewer.gpu.device.render_device import RenderDevice
from viewer.gpu.resources.textures import Textures
from viewer.gpu.shading.blending import BLEND_DEFINES, BLEND_MODES, BLEND_NUMBERS
from viewer.maths import Floats
from viewer.model import RenderModel
from viewer.model.materials import Blend

_LAYOUT = ("3f 3f 3f 4f 4f/i", "in_center", "in_across", "in_along", "in_color", "in_cell")
_BACK = np.array([0.0, 0.0, 1.0])


class _Sprites(Textures):
    """The textures of a model's emitters, less those that could not be read."""

    def __init__(self, ctx: moderngl.Context, model: RenderModel) -> None:
        super().__init__(ctx, model.report)
        wanted = {
            e: e.texture for e in model.emitters if e.texture and e.texture.image.pixels(model.report) is not None
        }
        self.upload(("base_color", texture) for texture in wanted.values())
        self.by_emitter = {emitter: self.get("base_color", texture) for emitter, texture in wanted.items()}


class ParticlePass:
    """The caller sets depth testing, blending and the `Frame` block."""

    def __init__(self, device: RenderDevice) -> None:
        self._device, self._ctx = device, device.ctx
        self._buffer = self._ctx.buffer(reserve=4096, dynamic=True)
        self._vertex_arrays: dict[Blend, moderngl.VertexArray] = {}

    def draw(self, placed: Sequence[tuple[ModelInstance, Floats]], perspective: bool) -> int:
        """Draw each instance's particles through its matrix to eye space, and count the calls."""
        batches = [
            (batch.emitter, instance.model, quads(batch, to_eye, instance.model.space.upright(), perspective))
            for instance, to_eye in placed
            for batch in instance.particles
        ]
        batches = [batch for batch in batches if len(batch[2])]
        batches.sort(key=lambda batch: (batch[0].order, batch[2][:, 2].mean()))
        for emitter, model, rows in batches:
            sprites = self._device.attached(model, _Sprites, partial(_Sprites, self._ctx, model))
            mode, texture = BLEND_MODES[emitter.blend], sprites.by_emitter.get(emitter)
            if mode.hides:
                rows = rows[rows[:, 2].argsort(kind="stable")]
            if texture is not None:
                texture.use(0)
            vertex_array = self._vertex_array(emitter.blend)
            vertex_array.program["textured"], vertex_array.program["cutout"] = texture is not None, emitter.cutout
            mode.use(self._ctx)
            self._buffer.orphan(rows.nbytes)
            self._buffer.write(rows.data)
            vertex_array.render(moderngl.TRIANGLE_STRIP, 4, instances=len(rows))
        return len(batches)

    def _vertex_array(self, blend: Blend) -> moderngl.VertexArray:
        if blend not in self._vertex_arrays:
            defines = {"BLENDING": BLEND_NUMBERS[blend], **BLEND_DEFINES}
            program = self._device.programs.get("particles.vert", "particles.frag", defines)
            self._vertex_arrays[blend] = self._ctx.vertex_array(program, [(self._buffer, *_LAYOUT)])
        return self._vertex_arrays[blend]

    def release(self) -> None:
        for vertex_array in self._vertex_arrays.values():
            vertex_array.release()
        self._buffer.release()


def quads(batch: Particles, to_eye: Floats, upright: Floats, perspective: bool) -> Floats:
    """(n, 17) float32 in eye space: centre, whole width and height as vectors, colour, and flip-book cell."""
    linear = to_eye[:3, :3]
    centers = batch.positions @ linear + to_eye[3, :3]
    sizes = batch.sizes * np.linalg.norm(linear[0])
    sight = -centers if perspective else np.broadcast_to(_BACK, centers.shape)
    facing, turns = batch.emitter.facing, batch.turns[:, None]

    if facing == "camera":
        across, along = np.eye(3)[:2]
    elif facing in ("emitter", "ground"):
        across, along = (batch.axes @ linear).swapaxes(0, 1)
    else:
        along = upright[:3, 1] @ linear if facing == "upright" else batch.velocities @ linear
        if facing == "ribbon":
            along = np.diff(centers, axis=0, append=centers[-1:])
            centers, sizes[:, 1] = centers + along / 2, np.linalg.norm(along, axis=1)
        along = _unit(along, 1)
        across, turns = np.cross(along, sight), turns * (facing == "upright")
    across, along = _unit(across, 0), _unit(along, 1)
    cos, sin = np.cos(turns), np.sin(turns)
    across, along = (across * cos + along * sin) * sizes[:, :1], (along * cos - across * sin) * sizes[:, 1:]

    grid = np.array(batch.emitter.grid)
    corners = np.stack([batch.frames % grid[0], batch.frames // grid[0]], axis=1) / grid
    rows = np.hstack([centers, across, along, batch.colors, corners, np.broadcast_to(1 / grid, corners.shape)])
    return np.asarray(rows[batch.colors[:, 3] > 0].clip(-1e30, 1e30), np.float32)


def _unit(vectors: Floats, fallback_axis: int) -> Floats:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(np.where(lengths > 0, vectors / np.maximum(lengths, 1e-300), np.eye(3)[fallback_axis]))
