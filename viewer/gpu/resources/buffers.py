"""Vertex and index buffers, and the pipelines that bind them to the model programs."""

from collections.abc import Sequence
from itertools import accumulate

import moderngl
import numpy as np

from viewer.gpu.device.programs import Programs
from viewer.gpu.resources.data_textures import row_length
from viewer.gpu.shading import features
from viewer.gpu.shading.blending import BLEND_DEFINES
from viewer.gpu.shading.environment import studio_defines
from viewer.gpu.shading.features import Features
from viewer.gpu.shading.material_layout import material_defines
from viewer.gpu.shading.weight_colormap import RAMP_DEFINES
from viewer.maths import Ints
from viewer.model import Vertices

STREAMS = ("positions", "normals", "tangents", "uv0", "uv1", "colors", "weights", "lanes", "dq_weights")
_UNITS = {
    "morph_offsets": features.MORPH_OFFSETS_UNIT,
    "morph_targets": features.MORPH_TARGETS_UNIT,
    "sway_offsets": features.SWAY_UNIT,
    "vertex_maps": features.VERTEX_MAPS_UNIT,
    "pieces": features.PIECES_UNIT,
    "copies": features.COPIES_UNIT,
    "crowd_matrices": features.CROWD_MATRICES_UNIT,
    "crowd_rosters": features.CROWD_ROSTERS_UNIT,
    "environment_map": features.ENVIRONMENT_UNIT,
    "behind": features.BEHIND_UNIT,
    "shadow_mask": features.SHADOW_MASK_UNIT,
}
_BINDINGS = {
    "Frame": features.FRAME_BINDING,
    "Palette": features.PALETTE_BINDING,
    "Lighting": features.LIGHTING_BINDING,
}


class Pipeline:
    """A program joined to a model's buffers, with the uniforms that draws set; None where it has none."""

    def __init__(self, program: moderngl.Program, vertex_array: moderngl.VertexArray) -> None:
        self.vertex_array = vertex_array
        uniforms = {name: member for name in program if isinstance(member := program[name], moderngl.Uniform)}
        for name in uniforms.keys() & _UNITS.keys():
            uniforms[name].value = _UNITS[name]
        sampled = [slot for slot in features.SLOTS if f"{slot}_map" in uniforms]
        self.map_units = {slot: unit for unit, slot in enumerate(sampled)}
        for slot, unit in self.map_units.items():
            uniforms[f"{slot}_map"].value = unit
        for name, binding in _BINDINGS.items():
            if isinstance(block := program.get(name, None), moderngl.UniformBlock):
                block.binding = binding
        self.material = uniforms.get("material")
        self.transmits = "behind" in uniforms
        self.volume_scale = uniforms.get("volume_scale")
        self.irradiance = uniforms.get("environment_sh")
        self.alpha_range = uniforms.get("alpha_range")
        self.seconds = uniforms.get("seconds")
        self.metre = uniforms.get("metre")
        self.model_origin = uniforms.get("model_origin")
        self.morph_span = uniforms.get("morph_span")
        self.sway_span = uniforms.get("sway_span")
        self.map_span = uniforms.get("map_span")
        self.first_piece = uniforms.get("first_piece")
        self.copy_span = uniforms.get("copy_span")
        self.crowd_span = uniforms.get("crowd_span")


class Buffers:
    """`upload` comes before any pipeline. A model without indices has neither."""

    def __init__(self, ctx: moderngl.Context, programs: Programs, vertices: Vertices) -> None:
        self._ctx, self._programs = ctx, programs
        self.vertices = vertices
        self._streams: dict[str, moderngl.Buffer] = {}
        self._owned: list[moderngl.Buffer | Buffers] = []
        self._pipelines: dict[tuple[object, ...], Pipeline] = {}

    def upload(self, indices: Ints) -> None:
        self._indices = self._buffer(indices.data)
        if not self._streams:
            streams = {name: getattr(self.vertices, name) for name in STREAMS}
            self._streams = {name: self._buffer(array.data) for name, array in streams.items() if array is not None}

    def derive(self, runs: Sequence[Ints], vertices: Vertices | None = None) -> tuple["Buffers", list[int]]:
        """Other runs of indices, into these vertices or others, and where each starts. They are released with this."""
        derived = Buffers(self._ctx, self._programs, vertices or self.vertices)
        self._owned.append(derived)
        if vertices is None:
            derived._streams = self._streams
        derived.upload(np.concatenate(runs, dtype=np.uint32))
        return derived, [0, *accumulate(map(len, runs[:-1]))]

    def write(self, first: int, indices: Ints) -> None:
        self._indices.write(indices.data, first * indices.itemsize)

    def program(self, used: Features, *, capture: bool = False) -> moderngl.Program:
        defines: dict[str, int | str] = {**used, **features.MODE_NUMBERS, **BLEND_DEFINES, **studio_defines()}
        defines |= RAMP_DEFINES | material_defines(used)
        defines["DATA_ROW"] = row_length(self._ctx)
        if capture:
            return self._programs.get("model.vert", None, defines, ("eye_position",))
        return self._programs.get("model.vert", "model.frag", defines)

    def pipeline(self, used: Features, *, capture: bool = False) -> Pipeline:
        """With `capture`, it writes each vertex's `eye_position` to a buffer, and takes no indices."""
        key = (capture, *used.items())
        if key not in self._pipelines:
            program = self.program(used, capture=capture)
            indices = None if capture else self._indices
            vertex_array = self._ctx.vertex_array(program, self._attributes(program), indices, skip_errors=True)
            self._pipelines[key] = Pipeline(program, vertex_array)
        return self._pipelines[key]

    def release(self) -> None:
        for pipeline in self._pipelines.values():
            pipeline.vertex_array.release()
        for owned in self._owned:
            owned.release()

    def _buffer(self, data: memoryview) -> moderngl.Buffer:
        self._owned.append(buffer := self._ctx.buffer(data))
        return buffer

    def _attributes(self, program: moderngl.Program) -> list[tuple[object, ...]]:
        content: list[tuple[object, ...]] = []
        for name, buffer in self._streams.items():
            width = getattr(self.vertices, name).shape[1]
            if name in ("weights", "lanes"):
                inputs = [f"in_{name}{group}" for group in range(width // 4)]
                layout = " ".join(["4f" if name == "weights" else "4u1"] * len(inputs))
            else:
                inputs, layout = [f"in_{name}"], f"{width}f"
            if program.get(inputs[0], None) is not None:
                content.append((buffer, layout, *inputs))
        return content
