"""A model's buffers and textures in one context, and the plans by which it is drawn."""

from collections.abc import Callable, Hashable, Mapping
from functools import cache, partial
from weakref import WeakSet, ref

import moderngl

from viewer.animation import ModelInstance
from viewer.gpu.device.context import GraphicsError, is_software
from viewer.gpu.device.render_device import RenderDevice
from viewer.gpu.resources.bone_masking import BoneMask
from viewer.gpu.resources.buffers import Buffers
from viewer.gpu.resources.draws import CopyTexture, Draw, DrawPlan, GpuPart
from viewer.gpu.resources.morphs import MorphOffsets
from viewer.gpu.resources.palettes import PaletteLayout, is_skinned, sources_of
from viewer.gpu.resources.static_batching import static_batches
from viewer.gpu.resources.textures import TexturePool
from viewer.gpu.shading import features
from viewer.gpu.shading.features import Features
from viewer.gpu.shading.material_layout import material_uniform
from viewer.gpu.software.proxy_lod import caster_indices
from viewer.gpu.software.tuning import keep_freed_memory, sorted_parts
from viewer.maths import Ints
from viewer.model import Part, Placement, RenderModel, Report
from viewer.model.material_parameters import TEXTURE_SLOTS
from viewer.model.materials import Slot
from viewer.model.scene_graph import SHADOW_ROLE

_MODES = {"triangles": moderngl.TRIANGLES, "lines": moderngl.LINES, "points": moderngl.POINTS}
_SORTED_COPIES = 256  # up to this many copies of a see-through part are drawn one by one, farthest first


class GpuModel:
    """Shared by every instance, and by models that differ only in their clips or axes.

    It holds no reference to a model or its list of meshes, so that they can go.
    """

    def __init__(self, device: RenderDevice, model: RenderModel) -> None:
        self._ctx = ctx = device.ctx
        self._buffers = Buffers(ctx, device.programs, model.vertices)
        self._pool, self._images = device.keep(TexturePool, lambda: TexturePool(ctx)), model.images
        self._textures = self._pool.take(self._images)
        self._report = Report()
        self._told: WeakSet[Report] = WeakSet()  # those that have what uploading found
        self._bone_mask = BoneMask()
        self._variants: dict[int | None, DrawPlan] = {}  # each with every node's draws
        self._plans: dict[Hashable, DrawPlan] = {}  # those made of them
        self.morphs: MorphOffsets | None = None
        self.copies = CopyTexture(ctx)
        self.shadow_nodes = {node.index for node in model.nodes if node.role == SHADOW_ROLE}
        self.lamps = [(node.index, node.light) for node in model.nodes if node.light is not None]
        try:
            _ = ctx.error  # reading clears what is not ours
            if len(model.indices):
                self._upload(model)
            self._plan_draws(model)
            self.copies.upload()
            if (error := ctx.error) != "GL_NO_ERROR":
                raise GraphicsError(
                    f"the OpenGL driver could not take {model.name} ({error}); try smaller textures or meshes"
                )
        except BaseException:
            self.release()
            raise

    @staticmethod
    def of(device: RenderDevice, model: RenderModel) -> "GpuModel":
        """The model's one copy in a context, uploaded now if need be. Raises `GraphicsError`."""
        drawn = (model.vertices, model.nodes, model.materials, model.variants)
        shared = device.attached(model.meshes, (GpuModel, *map(ref, drawn)), lambda: GpuModel(device, model))
        if model.report not in shared._told:
            shared._told.add(model.report)
            for finding in (*shared._textures.report.findings, *shared._report.findings):
                model.report.include(finding)
        return shared

    def plan(
        self, instance: ModelInstance, *, proxy_lod: bool = False, coarse: bool = False, batching: bool = False
    ) -> DrawPlan:
        """The draws of an instance's variant and detail level. An option changes only a model that needs it."""
        model, variant, level = instance.model, instance.variant, instance.level
        plan = self._once((variant, level), lambda: self._variants[variant].without(model.absent_nodes(variant, level)))
        if proxy_lod:
            plan = self._once(("proxy", plan), partial(plan.proxy, self._buffers))
        if coarse:  # fit only to cast a blurred shadow
            simplify = partial(caster_indices, model.materials)
            plan = self._once(("coarse", plan), partial(plan.proxy, self._buffers, simplify))
        if batching:
            plan = self._once(("batched", plan), partial(static_batches, plan, self._buffers))
        return plan

    def _once(self, key: Hashable, make: Callable[[], DrawPlan]) -> DrawPlan:
        if key not in self._plans:
            self._plans[key] = make()
        return self._plans[key]

    def _upload(self, model: RenderModel) -> None:
        self._buffers.upload(model.indices)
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
        if is_software(self._ctx):
            for part, indices in sorted_parts(model):
                self._buffers.write(part.first, indices)
            keep_freed_memory()

    def _plan_draws(self, model: RenderModel) -> None:
        deformation = cache(partial(features.deformation_features, model.vertices))
        uniform = cache(lambda material: material_uniform(model.materials[material]))
        placed = [(placement, part) for placement in model.placements for part in placement.mesh.parts]
        sources = [sources_of(len(model.nodes), *pair) for pair in placed]
        palettes = PaletteLayout(sources)

        @cache
        def gpu_part(part: Part, material: int, skinned: bool, instanced: bool) -> GpuPart:
            used = deformation(part.block, skinned) | {"INSTANCED": instanced}
            return self._gpu_part(model, part, material, skinned, used, uniform(material))

        @cache
        def draws(placement: Placement, part: Part, material: int, palette: int) -> list[Draw]:
            skinned = is_skinned(placement, part)
            if skinned or (copies := placement.copies) is None:
                return [Draw(gpu_part(part, material, skinned, False), placement, palette)]
            shared = gpu_part(part, material, False, True)
            if features.is_blended(shared.material, "lit") and len(copies) <= _SORTED_COPIES:
                return [Draw(shared, placement, palette, self.copies.add(one[None]), one) for one in copies]
            return [Draw(shared, placement, palette, self.copies.add(copies))] if len(copies) else []

        for variant in (None, *range(len(model.variants))):
            listed = [
                draw
                for (placement, part), rows in zip(placed, sources, strict=True)
                for draw in draws(placement, part, part.material_in(variant), palettes.index(rows))
            ]
            self._variants[variant] = DrawPlan(listed, palettes)

    def _gpu_part(
        self, model: RenderModel, part: Part, index: int, skinned: bool, deformation: Features, uniform: bytes
    ) -> GpuPart:
        material = model.materials[index]
        textures = features.used_textures(part, material)
        if len(textures) > features.MOST_MAPS and (slots := features.left_out_maps(part, material)):
            names = ", ".join(TEXTURE_SLOTS[slot].label.lower() for slot in slots)
            told = f"a material is drawn with at most {features.MOST_MAPS} maps, so these are left out: {names}"
            self._report.add("maps-left-out", material.name or f"material {index}", told)
        return GpuPart(
            part=part,
            buffers=self._buffers,
            indices=model.indices[part.rows],
            skinned=skinned,
            deformation=deformation,
            mode=_MODES[part.mode],
            textures=[(slot, self._textures.get(slot, t)) for slot, t in textures.items()],
            material=material,
            material_index=index,
            material_uniform=uniform,
            alpha_varies="base_color" in textures or "colors" in part.block.streams,
        )

    def dyed(self, gpu_part: GpuPart, choices: Mapping[str, int]) -> list[tuple[Slot, moderngl.Texture]]:
        """The part's `textures`, in an instance's own colours."""
        textures = features.used_textures(gpu_part.part, gpu_part.material)
        return [(slot, self._textures.dyed(slot, t, choices)) for slot, t in textures.items()]

    def hide(self, draw: Draw, bones: frozenset[int]) -> None:
        """Call before each draw of a part with weights, with the bones whose triangles it should leave out."""
        self._bone_mask.prepare(draw, bones)

    def reorder(self, gpu_part: GpuPart, order: Ints) -> None:
        """Have a part's triangles drawn in this order from now on."""
        self._bone_mask.forget(gpu_part)
        gpu_part.buffers.write(gpu_part.part.first, gpu_part.indices.reshape(-1, 3).take(order, 0))

    def release(self) -> None:
        self._pool.give_back(self._images)
        for owned in (self._buffers, self.copies.texture):
            owned.release()
        if self.morphs is not None:
            self.morphs.release()
