"""A model's buffers and textures in one context, and the draws that show it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property, partial

import moderngl
import numpy as np

from viewer.gpu import features
from viewer.gpu.blending import BLEND_DEFINES
from viewer.gpu.context import GraphicsError, is_software
from viewer.gpu.data_textures import row_length
from viewer.gpu.features import Features, Style
from viewer.gpu.heat import HEAT_DEFINES
from viewer.gpu.hiding import Hiding
from viewer.gpu.members import Members, MemberTexture
from viewer.gpu.morphs import MorphOffsets
from viewer.gpu.palettes import PaletteLayout, is_skinned
from viewer.gpu.programs import Programs
from viewer.gpu.software import keep_freed_memory, sorted_parts
from viewer.gpu.studio import studio_defines
from viewer.gpu.textures import Textures
from viewer.maths import Floats, Ints
from viewer.model import Material, Part, Placement, RenderModel, Vertices
from viewer.model.scene import SHADOW_ROLE

_MODES = {"triangles": moderngl.TRIANGLES, "lines": moderngl.LINES, "points": moderngl.POINTS}
_STREAMS = ("positions", "normals", "tangents", "uv0", "uv1", "colors", "weights", "lanes")
_UNITS = {
    **{f"{slot}_map": unit for unit, slot in enumerate(features.SLOTS)},
    "morph_offsets": features.MORPH_OFFSETS_UNIT,
    "morph_targets": features.MORPH_TARGETS_UNIT,
    "sway_offsets": features.SWAY_UNIT,
    "vertex_maps": features.VERTEX_MAPS_UNIT,
    "members": features.MEMBERS_UNIT,
    "crowd_matrices": features.CROWD_MATRICES_UNIT,
    "crowd_rosters": features.CROWD_ROSTERS_UNIT,
    "environment_map": features.ENVIRONMENT_UNIT,
}
_BINDINGS = {
    "Frame": features.FRAME_BINDING,
    "Palette": features.PALETTE_BINDING,
    "Lighting": features.LIGHTING_BINDING,
}
_SORTED_COPIES = 256  # up to this many copies of a see-through part are drawn one by one, farthest first


class Pipeline:
    """A program joined to a model's buffers, with the uniforms that draws set; None where it has none."""

    def __init__(self, program: moderngl.Program, vertex_array: moderngl.VertexArray) -> None:
        self.vertex_array = vertex_array
        uniforms = {name: member for name in program if isinstance(member := program[name], moderngl.Uniform)}
        for name in uniforms.keys() & _UNITS.keys():
            uniforms[name].value = _UNITS[name]
        for name, binding in _BINDINGS.items():
            if isinstance(block := program.get(name, None), moderngl.UniformBlock):
                block.binding = binding
        self.material = uniforms.get("material")
        self.irradiance = uniforms.get("environment_sh")
        self.alpha_range = uniforms.get("alpha_range")
        self.model_origin = uniforms.get("model_origin")
        self.morph_span = uniforms.get("morph_span")
        self.sway_span = uniforms.get("sway_span")
        self.map_span = uniforms.get("map_span")
        self.member_span = uniforms.get("member_span")
        self.crowd_span = uniforms.get("crowd_span")


@dataclass(eq=False)
class GpuPart:
    """All that the placements of a part have in common."""

    part: Part
    vertices: Vertices
    indices: Ints
    skinned: bool
    deformation: Features
    mode: int
    textures: list[tuple[int, moderngl.Texture]]
    material: Material
    material_index: int
    material_uniform: bytes
    alpha_varies: bool
    pipelines: dict[Style, Pipeline] = field(default_factory=dict)

    @cached_property
    def vertex_range(self) -> range:
        return range(int(self.indices.min()), int(self.indices.max()) + 1)

    @cached_property
    def center(self) -> Floats:
        """(joints, 4): each joint's share of the part's middle. Their posed sum is the posed middle."""
        points = np.column_stack([self.vertices.positions[self.indices], np.ones(len(self.indices))])
        if not self.skinned or self.vertices.weights is None or self.vertices.lanes is None:
            return np.asarray((points.min(axis=0) + points.max(axis=0))[None] / 2)
        weights, lanes = self.vertices.weights[self.indices], self.vertices.lanes[self.indices].ravel()
        count = len(self.part.joints)
        shares = [np.bincount(lanes, (weights * axis[:, None]).ravel(), count)[:count] for axis in points.T]
        return np.stack(shares, axis=1) / len(points)


@dataclass(eq=False, slots=True)
class Draw:
    gpu_part: GpuPart
    placement: Placement
    palette: int  # an index into the model's `PaletteLayout`
    members: Members | None = None  # what an instanced draw repeats the part for
    copy: "Floats | None" = None  # the (4, 4) matrix of its only member, if it has just one

    @property
    def instances(self) -> int:
        return self.members.number if self.members else 1


class GpuModel:
    """Shared by every instance. It holds no reference to the model, so that the model can go."""

    def __init__(self, ctx: moderngl.Context, programs: Programs, model: RenderModel) -> None:
        self._ctx, self._programs = ctx, programs
        self._vertices = model.vertices
        self._buffers: dict[str, moderngl.Buffer] = {}
        self._pipelines: dict[tuple[object, ...], Pipeline] = {}
        self._textures = Textures(ctx, model.report)
        self.morphs: MorphOffsets | None = None
        self._hiding = Hiding()
        self.palettes = PaletteLayout(model)
        self.members = MemberTexture(ctx)
        self.draws: dict[int | None, list[Draw]] = {}  # by variant
        self.shadow_nodes = {node.index for node in model.nodes if node.role == SHADOW_ROLE}
        self.lamps = [(node.index, node.light) for node in model.nodes if node.light is not None]
        try:
            _ = ctx.error  # reading clears what is not ours
            self._upload(model)
            if (error := ctx.error) != "GL_NO_ERROR":
                raise GraphicsError(
                    f"the OpenGL driver could not take {model.name} ({error}); try smaller textures or meshes"
                )
        except BaseException:
            self.release()
            raise

    def _upload(self, model: RenderModel) -> None:
        if not len(model.indices):
            self.draws = {variant: [] for variant in (None, *range(len(model.variants)))}
            return
        self._buffers["indices"] = self._ctx.buffer(model.indices.data)
        for name in _STREAMS:
            if (stream := getattr(model.vertices, name)) is not None:
                self._buffers[name] = self._ctx.buffer(stream.data)
        if morphed := [block for block in model.blocks if block.morphs]:
            self.morphs = MorphOffsets(self._ctx, morphed)

        self._textures.upload(
            use
            for mesh in {placement.mesh for placement in model.placements}
            for part in mesh.parts
            for material in {part.material, *part.variants.values()}
            for use in features.used_textures(part, model.materials[material]).items()
        )
        for image in model.images:
            image.forget()
        self._plan_draws(model)
        self.members.upload()
        if is_software(self._ctx):
            for part, indices in sorted_parts(model):
                self._buffers["indices"].write(indices.data, part.first * indices.itemsize)
            keep_freed_memory()

    def _plan_draws(self, model: RenderModel) -> None:
        deformation = cache(partial(features.deformation_features, model.vertices))

        @cache
        def gpu_part(part: Part, material: int, skinned: bool, instanced: bool) -> GpuPart:
            used = deformation(part.block, skinned) | {"INSTANCED": instanced}
            return self._gpu_part(model, part, material, skinned, used)

        @cache
        def draws(placement: Placement, part: Part, material: int) -> list[Draw]:
            skinned, palette = is_skinned(placement, part), self.palettes.index(placement, part)
            if skinned or (copies := placement.copies) is None:
                return [Draw(gpu_part(part, material, skinned, False), placement, palette)]
            shared = gpu_part(part, material, False, True)
            if features.is_blended(shared.material, "lit") and len(copies) <= _SORTED_COPIES:
                return [Draw(shared, placement, palette, self.members.add(one[None]), one) for one in copies]
            return [Draw(shared, placement, palette, self.members.add(copies))] if len(copies) else []

        for variant in (None, *range(len(model.variants))):
            self.draws[variant] = [
                draw
                for placement in model.placements
                for part in placement.mesh.parts
                for draw in draws(placement, part, part.material_in(variant))
            ]

    def _gpu_part(self, model: RenderModel, part: Part, index: int, skinned: bool, deformation: Features) -> GpuPart:
        material = model.materials[index]
        textures = features.used_textures(part, material)
        return GpuPart(
            part=part,
            vertices=model.vertices,
            indices=model.indices[part.rows],
            skinned=skinned,
            deformation=deformation,
            mode=_MODES[part.mode],
            textures=[(features.SLOTS.index(slot), self._textures.get(slot, t)) for slot, t in textures.items()],
            material=material,
            material_index=index,
            material_uniform=features.material_uniform(material),
            alpha_varies="base_color" in textures or "colors" in part.block.streams,
        )

    def dyed(self, gpu_part: GpuPart, choices: Mapping[str, int]) -> list[tuple[int, moderngl.Texture]]:
        """The part's `textures`, in an instance's own colours."""
        textures = features.used_textures(gpu_part.part, gpu_part.material)
        return [(features.SLOTS.index(slot), self._textures.dyed(slot, t, choices)) for slot, t in textures.items()]

    def pipeline(self, gpu_part: GpuPart, material: Material, style: Style) -> Pipeline:
        """One that draws the part with `material`, which is its own or that as a clip has changed it."""
        still = material is gpu_part.material
        if still and (known := gpu_part.pipelines.get(style)):
            return known
        used = gpu_part.deformation | features.surface_features(gpu_part.part, material, style)
        if style.crowd:
            used["CROWD"] = 1
        if style.cap:
            used["CAP"] = style.cap
        pipeline = self._pipeline(used, capture=False)
        if still:
            gpu_part.pipelines[style] = pipeline
        return pipeline

    def capture_pipeline(self, gpu_part: GpuPart, cap: int | None = None) -> Pipeline:
        """One that writes each vertex's `eye_position` to a buffer, and takes no indices."""
        return self._pipeline(gpu_part.deformation | features.NO_STREAMS | ({"CAP": cap} if cap else {}), capture=True)

    def program(self, used: Features, *, capture: bool = False) -> moderngl.Program:
        defines: dict[str, int | str] = {**used, **features.MODE_NUMBERS, **BLEND_DEFINES, **studio_defines()}
        defines |= HEAT_DEFINES
        defines["DATA_ROW"] = row_length(self._ctx)
        if capture:
            return self._programs.get("model.vert", None, defines, ("eye_position",))
        return self._programs.get("model.vert", "model.frag", defines)

    def _pipeline(self, used: Features, *, capture: bool) -> Pipeline:
        key = (capture, *used.items())
        if key not in self._pipelines:
            program = self.program(used, capture=capture)
            indices = None if capture else self._buffers["indices"]
            vertex_array = self._ctx.vertex_array(program, self._attributes(program), indices, skip_errors=True)
            self._pipelines[key] = Pipeline(program, vertex_array)
        return self._pipelines[key]

    def _attributes(self, program: moderngl.Program) -> list[tuple[object, ...]]:
        content: list[tuple[object, ...]] = []
        for name in _STREAMS:
            if name not in self._buffers:
                continue
            width = getattr(self._vertices, name).shape[1]
            if name in ("weights", "lanes"):
                inputs = [f"in_{name}{group}" for group in range(width // 4)]
                layout = " ".join(["4f" if name == "weights" else "4u1"] * len(inputs))
            else:
                inputs, layout = [f"in_{name}"], f"{width}f"
            if program.get(inputs[0], None) is not None:
                content.append((self._buffers[name], layout, *inputs))
        return content

    def hide(self, draw: Draw, bones: frozenset[int]) -> None:
        """Call before each draw, with the bones whose triangles it should leave out."""
        self._hiding.prepare(self._buffers["indices"], draw, bones)

    def reorder(self, gpu_part: GpuPart, order: Ints) -> None:
        """Have a part's triangles drawn in this order from now on."""
        self._hiding.forget(gpu_part.part)
        triangles = gpu_part.indices.reshape(-1, 3).take(order, 0)
        self._buffers["indices"].write(triangles.data, gpu_part.part.first * triangles.itemsize)

    def release(self) -> None:
        for pipeline in self._pipelines.values():
            pipeline.vertex_array.release()
        for buffer in self._buffers.values():
            buffer.release()
        self._textures.release()
        self.members.texture.release()
        if self.morphs is not None:
            self.morphs.release()
