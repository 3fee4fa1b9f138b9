"""Materials."""

import math
from typing import Any

import numpy as np

from viewer.export.document import Document, Json
from viewer.export.textures import Textures
from viewer.model import Image, Material, RenderModel, Texture

_PBR = "pbrMetallicRoughness"
_SPECULAR = "extensions/KHR_materials_specular"
_TRANSMISSION = "extensions/KHR_materials_transmission"
_TRANSFORM = "extensions/KHR_texture_transform"

# For each field of `Material`: its JSON pointer, glTF's default, and the most that glTF allows.
_FACTORS: dict[str, tuple[str, float, float]] = {
    "base_color": (f"{_PBR}/baseColorFactor", 1, 1),
    "metallic": (f"{_PBR}/metallicFactor", 1, 1),
    "roughness": (f"{_PBR}/roughnessFactor", 1, 1),
    "emissive": ("emissiveFactor", 0, 1),
    "emissive_strength": ("extensions/KHR_materials_emissive_strength/emissiveStrength", 1, math.inf),
    "specular": (f"{_SPECULAR}/specularFactor", 1, 1),
    "specular_color": (f"{_SPECULAR}/specularColorFactor", 1, math.inf),
    "ior": ("extensions/KHR_materials_ior/ior", 1.5, math.inf),
    "transmission": (f"{_TRANSMISSION}/transmissionFactor", 0, 1),
    "normal_scale": ("normalTexture/scale", 1, math.inf),
    "occlusion_strength": ("occlusionTexture/strength", 1, 1),
    "alpha_cutoff": ("alphaCutoff", 0.5, math.inf),
}
_SLOTS = {
    "base_color": f"{_PBR}/baseColorTexture",
    "metallic_roughness": f"{_PBR}/metallicRoughnessTexture",
    "normal": "normalTexture",
    "occlusion": "occlusionTexture",
    "emissive": "emissiveTexture",
    "specular": f"{_SPECULAR}/specularTexture",
    "specular_color": f"{_SPECULAR}/specularColorTexture",
    "transmission": f"{_TRANSMISSION}/transmissionTexture",
}
_NEEDS = {"normal_scale": "normal", "occlusion_strength": "occlusion"}


class Materials:
    """Writes each material when it is first asked for."""

    def __init__(self, document: Document, model: RenderModel) -> None:
        self._document, self._model = document, model
        self._written: dict[int, int] = {}
        self._slots: dict[int, set[str]] = {}
        self.textures = Textures(document, model)

    def index(self, material: int) -> int:
        if material not in self._written:
            self._written[material] = self._document.add("materials", self._material(material))
        return self._written[material]

    def pointer(self, material: int, name: str) -> str | None:
        """Where a track finds a property of a material in use; None if the file has no place for it."""
        path = self._path(material, name)
        if path is None:
            return None
        written = self._document.json["materials"][self._written[material]]
        self._holder(written, path.rpartition("/")[0])
        return f"/materials/{self._written[material]}/{path}"

    def factor(self, material: int, name: str) -> float:
        """What a track's values are multiplied by, as the property's own value was."""
        peak = _peak(self._model.materials[material])
        return {"emissive": 1 / peak, "emissive_strength": peak}.get(name, 1.0)

    def __contains__(self, material: int) -> bool:
        return material in self._written

    def _path(self, material: int, name: str) -> str | None:
        slot, _, field = name.rpartition(".")
        if (needed := slot or _NEEDS.get(name)) and needed not in self._slots[material]:
            return None
        if name == "alpha_cutoff" and self._model.materials[material].alpha_mode != "mask":
            return None
        if slot:
            return f"{_SLOTS[slot]}/{_TRANSFORM}/{field}"
        return _FACTORS[name][0] if name in _FACTORS else None

    def _material(self, index: int) -> Json:
        material = self._model.materials[index]
        written: Json = {"name": material.name, "alphaMode": material.alpha_mode.upper()}
        written["doubleSided"] = bool(material.double_sided)
        if material.unlit:
            self._document.extension(written, "KHR_materials_unlit")
        self._slots[index] = set()
        for slot, texture in material.textures.items():
            glows = slot == "base_color" and (material.alpha_mode, material.blend) == ("blend", "add")
            shown = self.textures.normal_map(texture) if slot == "normal" else texture
            if material.shine_mirrors and texture.image is _color_image(material):
                shown = self.textures.solid(texture)
            if slot in _SLOTS and (use := self._texture(shown, glows)):
                self._put(written, _SLOTS[slot], use)
                self._slots[index].add(slot)
        for name, value in _factors(material).items():
            if (path := self._path(index, name)) and np.any(np.not_equal(value, _FACTORS[name][1])):
                self._put(written, path, value)
        self._report_losses(material)
        return written

    def _report_losses(self, material: Material) -> None:
        report = self._document.report
        if material.alpha_mode == "blend" and material.blend != "normal":
            report.add("export-material-changed", material.name, f"blends normally, not by {material.blend!r}")
        if "shine" in material.textures:
            report.add("export-material-changed", material.name, "has lost its sphere-mapped shine")
        if not material.writes_depth:
            report.add("export-material-changed", material.name, "now hides what is behind it")
        if not material.casts_shadow:
            report.add("export-material-changed", material.name, "now casts a shadow")
        for name, value in _factors(material).items():
            # Emission past the range moves into its strength, and loses nothing.
            if not name.startswith("emissive") and not np.allclose(value, getattr(material, name), rtol=0, atol=1e-6):
                report.add("export-material-changed", material.name, f"its {name} is now within glTF's range")

    def _holder(self, owner: Json, path: str) -> Json:
        keys = filter(None, path.split("/"))
        for key in keys:
            owner = self._document.extension(owner, next(keys)) if key == "extensions" else owner.setdefault(key, {})
        return owner

    def _put(self, owner: Json, path: str, value: Any) -> None:
        holder, _, key = path.rpartition("/")
        self._holder(owner, holder)[key] = value

    def _texture(self, texture: Texture, glows: bool) -> Json | None:
        if (index := self.textures.index(texture, glows)) is None:
            return None
        use = {"index": index, "texCoord": int(texture.uv_set)}
        for field in ("offset", "rotation", "scale"):
            if not np.array_equal(value := getattr(texture, field), getattr(Texture, field)):
                self._put(use, f"{_TRANSFORM}/{field}", np.asarray(value, float).tolist())
        return use


def _color_image(material: Material) -> Image | None:
    return material.textures["base_color"].image if "base_color" in material.textures else None


def _peak(material: Material) -> float:
    """glTF's emissive colour stops at 1, so this much of a brighter one moves into its strength."""
    return float(max(*material.emissive, 1.0))


def _factors(material: Material) -> Json:
    """Each within glTF's range."""
    values = {name: np.asarray(getattr(material, name), float) for name in _FACTORS}
    peak = _peak(material)
    values["emissive"] = values["emissive"] / peak
    values["emissive_strength"] = values["emissive_strength"] * peak
    values["ior"] = np.maximum(values["ior"], 1.0 if material.ior else 0.0)
    least = {"normal_scale": -math.inf}
    return {name: np.clip(value, least.get(name, 0), _FACTORS[name][2]).tolist() for name, value in values.items()}
