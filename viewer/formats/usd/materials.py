"""UsdPreviewSurface, as our one material."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from pxr import Usd, UsdShade

from viewer.formats.packing import ALPHA, METALLIC, ROUGHNESS, Channel, found, packed
from viewer.formats.usd.stage import Stage
from viewer.formats.usd.textures import APPROXIMATED, Map, Shader, Textures
from viewer.maths import Floats
from viewer.model import Material, Texture
from viewer.model.materials import AlphaMode, Slot


@dataclass(frozen=True)
class Binding:
    index: int | None = None  # of the builder's material; None if there is none that can be drawn
    uv_names: tuple[str, ...] = ()  # the primvar of each UV set
    color_name: str = ""  # the primvar that gives the diffuse colour


class Materials:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._textures = Textures(stage)
        self._bindings: dict[tuple[Any, bool], Binding] = {}

    def bind(self, prim: Usd.Prim, double_sided: bool) -> Binding:
        """The material of a gprim or a GeomSubset."""
        material, _ = UsdShade.MaterialBindingAPI(prim).ComputeBoundMaterial(UsdShade.Tokens.preview)
        if not material:
            material, _ = UsdShade.MaterialBindingAPI(prim).ComputeBoundMaterial(UsdShade.Tokens.full)
        if not material:
            return Binding()
        source = material.GetPrim()
        shared = source.GetPrimInPrototype() if source.IsInstanceProxy() else source
        key = (shared.GetPath(), double_sided)
        if key not in self._bindings:
            self._bindings[key] = self._read(material, double_sided)
        return self._bindings[key]

    def _read(self, material: Any, double_sided: bool) -> Binding:
        stage, where = self._stage, str(material.GetPath())
        source = material.ComputeSurfaceSource()[0]
        shader = Shader(source.GetPrim(), stage.time) if source else None
        if shader is None or shader.id != "UsdPreviewSurface":
            stage.report.add(APPROXIMATED, where, "it has no UsdPreviewSurface, so the display colour is drawn")
            return Binding()
        for prim in Usd.PrimRange(material.GetPrim(), Usd.TraverseInstanceProxies()):
            if any(attribute.ValueMightBeTimeVarying() for attribute in prim.GetAuthoredAttributes()):
                stage.report.add("channel-ignored", str(prim.GetPath()), "animated inputs hold their first value")
        surface = _Surface(shader, stage, self._textures, where)
        lowered = replace(surface.lowered(), name=material.GetPrim().GetName(), double_sided=double_sided)
        return Binding(stage.builder.add_material(lowered), tuple(surface.uv_names), surface.color_name)


class _Surface:
    """Reads one UsdPreviewSurface. A map that is not found gives way to its fallback, or to the input's own value."""

    def __init__(self, shader: Shader, stage: Stage, textures: Textures, where: str) -> None:
        self._shader, self._report, self._textures, self._where = shader, stage.report, textures, where
        self._slots: dict[Slot, Texture | None] = {}
        self.uv_names: list[str] = []
        self.color_name = ""

    def lowered(self) -> Material:
        shader = self._shader
        color, opacity, alpha_mode = self._base_color()
        specular_workflow = bool(shader.number("useSpecularWorkflow", 0))
        channels: dict[int, Channel] = {}

        def scalar(index: int, name: str, default: float) -> float:
            source = self._map(name)
            if source and found(source.texture):
                channels[index] = Channel(self._textures.grey(source))
                return 1.0
            return float(self._constant(name, default).clip(0, 1)[0])

        roughness = scalar(ROUGHNESS, "roughness", 0.5)
        metallic = 0.0 if specular_workflow else scalar(METALLIC, "metallic", 0.0)
        self._slots["metallic_roughness"] = packed(None, channels, self._report, self._where)
        emissive = self._color("emissive", "emissiveColor", 0.0)
        strength = max(float(emissive.max()), 1.0)
        specular = self._color("specular_color", "specularColor", 0.0) if specular_workflow else np.ones(3)
        if source := self._map("normal"):
            self._slots["normal"] = self._textures.normals(source)
        if source := self._map("occlusion"):
            self._slots["occlusion"] = self._textures.grey(source)
        coat = self._fraction("clearcoat", "clearcoat", 0.0)
        coat_roughness = self._fraction("clearcoat_roughness", "clearcoatRoughness", 0.01) if coat else 0.0
        if coat:  # the preview surface has one normal for both layers
            self._slots["clearcoat_normal"] = self._slots.get("normal")
        self._report_undrawn()
        return Material(
            base_color=(*_rgb(color), opacity),
            metallic=metallic,
            roughness=roughness,
            emissive=_rgb(emissive / strength),
            emissive_strength=strength,
            specular_color=_rgb(specular),
            ior=0.0 if specular_workflow else max(shader.number("ior", 1.5), 1.0),
            clearcoat=coat,
            clearcoat_roughness=coat_roughness,
            alpha_mode=alpha_mode,
            alpha_cutoff=shader.number("opacityThreshold", 0.0) if alpha_mode == "mask" else 0.5,
            vertex_colors=bool(self.color_name),
            textures={slot: texture for slot, texture in self._slots.items() if texture},
        )

    def _base_color(self) -> tuple[Floats, float, AlphaMode]:
        cutout = self._map("opacity")
        cutout = cutout if cutout and found(cutout.texture) else None
        opacity = 1.0 if cutout else float(self._constant("opacity", 1.0).clip(0, 1)[0])
        masked = self._shader.number("opacityThreshold", 0.0) > 0
        mode: AlphaMode = "opaque" if not cutout and opacity == 1 else "mask" if masked else "blend"
        reader = self._shader.source("diffuseColor")
        color: Floats
        if reader and reader.id.startswith("UsdPrimvarReader"):
            self.color_name, color = str(reader.value("varname") or ""), np.ones(3)
        else:
            color = self._color("base_color", "diffuseColor", 0.18, opaque=opacity < 1)
        base = self._slots.get("base_color")
        if cutout and (cutout.texture, cutout.channels[0], cutout.scale[0], cutout.bias[0]) != (base, ALPHA, 1, 0):
            channels = {ALPHA: Channel(self._textures.grey(cutout))}
            self._slots["base_color"] = packed(base, channels, self._report, self._where)
        return color, opacity, mode

    def _color(self, slot: Slot, name: str, default: float, *, opaque: bool = False) -> Floats:
        if source := self._map(name):
            self._slots[slot], factor = self._textures.color(source, opaque=opaque)
            if found(source.texture):
                return factor
        return self._constant(name, default)

    def _fraction(self, slot: Slot, name: str, default: float) -> float:
        source = self._map(name)
        if source and found(source.texture):
            self._slots[slot] = self._textures.grey(source)
            return 1.0
        return float(self._constant(name, default).clip(0, 1)[0])

    def _constant(self, name: str, default: float) -> Floats:
        own, source = self._shader.numbers(name, default, default, default), self._shader.source(name)
        if source is None or source.value("fallback") is None:
            return own
        if source.id != "UsdUVTexture":
            return source.numbers("fallback", *own)
        fallback = source.numbers("fallback", *own, 1.0)
        return fallback[["rgba".index(source.output)] * 3] if source.output in ("r", "g", "b", "a") else fallback[:3]

    def _map(self, name: str) -> Map | None:
        source = self._shader.source(name)
        if source and source.id == "UsdUVTexture":
            return self._textures.read(source, self.uv_names, self._where)
        if source:
            self._report.add(APPROXIMATED, self._where, f"its {name} comes from a {source.id}, which is not drawn")
        return None

    def _report_undrawn(self) -> None:
        shader = self._shader
        if shader.source("displacement") or shader.number("displacement", 0.0):
            self._report.add(APPROXIMATED, self._where, "its displacement is not drawn")


def _rgb(color: Floats) -> tuple[float, float, float]:
    red, green, blue = color.clip(0, 1).tolist()
    return red, green, blue
