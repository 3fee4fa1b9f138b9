"""Materials."""

from typing import Any, cast

import numpy as np

from viewer.export.document import Document, Json
from viewer.export.textures import Textures
from viewer.model import Image, Material, RenderModel, Texture
from viewer.model.carried import PerMaterial
from viewer.model.material_parameters import FEATURES, MTOON, PARAMETERS, TEXTURE_SLOTS, Parameter
from viewer.model.materials import Slot

_TRANSFORM = "extensions/KHR_texture_transform"
_OUTLINE_MODES = {"none": "none", "world": "worldCoordinates", "screen": "screenCoordinates"}


class Materials:
    """Writes each material when it is first asked for."""

    def __init__(self, document: Document, model: RenderModel) -> None:
        self._document, self._model = document, model
        self._metres = float(model.space.metres_per_unit or 1.0)
        self._written: dict[int, int] = {}
        self._slots: dict[int, set[str]] = {}
        self._old_toons = _old_toons(model)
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
        if name in PARAMETERS and PARAMETERS[name].length:
            return self._metres
        return {"emissive": 1 / peak, "emissive_strength": peak}.get(name, 1.0)

    def __contains__(self, material: int) -> bool:
        return material in self._written

    def _path(self, material: int, name: str) -> str | None:
        slot, _, field = name.rpartition(".")
        if slot:
            held = slot in self._slots[material]
            return f"{TEXTURE_SLOTS[cast(Slot, slot)].pointer}/{_TRANSFORM}/{field}" if held else None
        record, row = self._model.materials[material], PARAMETERS[name]
        if not self._is_written(material, row.pointer) or not _has_place(record, row):
            return None
        if name == "alpha_cutoff" and record.alpha_mode != "mask":
            return None
        # Some numbers are kept in the use of their texture, and go with it.
        if row.slot and row.slot not in self._slots[material] and row.key.startswith(f"{TEXTURE_SLOTS[row.slot].key}/"):
            return None
        return row.pointer

    def _is_written(self, material: int, pointer: str) -> bool:
        """MToon is left to VRM 0.x's own list, where that is carried."""
        toon = self._model.materials[material].toon and material not in self._old_toons
        return bool(pointer) and (toon or MTOON not in pointer)

    def _material(self, index: int) -> Json:
        material = self._model.materials[index]
        written: Json = {"name": material.name, "alphaMode": material.alpha_mode.upper()}
        written["doubleSided"] = bool(material.double_sided)
        if material.unlit:
            self._document.extension(written, "KHR_materials_unlit")
        if self._is_written(index, MTOON):
            self._document.extension(written, MTOON).update(
                specVersion="1.0",
                outlineWidthMode=_OUTLINE_MODES[material.outline_mode],
                transparentWithZWrite=bool(material.blends_with_depth),
                renderQueueOffsetNumber=int(material.render_queue),
            )
        self._slots[index] = set()
        for slot, texture in material.textures.items():
            glows = slot == "base_color" and (material.alpha_mode, material.blend) == ("blend", "add")
            shown = self.textures.normal_map(texture) if TEXTURE_SLOTS[slot].normals else texture
            if material.shine_mirrors and texture.image is _color_image(material):
                shown = self.textures.solid(texture)
            if self._is_written(index, place := TEXTURE_SLOTS[slot].pointer) and (use := self._texture(shown, glows)):
                self._put(written, place, use)
                self._slots[index].add(slot)
        for name, value in _factors(material).items():
            if (path := self._path(index, name)) and np.any(np.not_equal(value, PARAMETERS[name].gltf_default)):
                self._put(written, path, value * self._metres if PARAMETERS[name].length else value)
        self._report_losses(material)
        return written

    def _report_losses(self, material: Material) -> None:
        report = self._document.report
        if material.alpha_mode == "blend" and material.blend != "normal":
            report.add("export-material-changed", material.name, f"blends normally, not by {material.blend!r}")
        if "shine" in material.textures:
            mask = ", and the alpha that says where it mirrors" * material.shine_mirrors
            report.add("export-material-changed", material.name, f"has lost its sphere-mapped shine{mask}")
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


def _old_toons(model: RenderModel) -> set[int | None]:
    """The materials that the carried data of a VRM 0.x avatar describes as MToon."""
    values = (each.value for each in model.carried.attachments if isinstance(each.value, dict))
    return {
        model.carried.held.get(reference)
        for value in values
        if isinstance(listed := value.get("materialProperties"), PerMaterial)
        for reference, entry in listed.items.items()
        if isinstance(entry, dict) and entry.get("shader") == "VRM/MToon"
    }


def _color_image(material: Material) -> Image | None:
    return material.textures["base_color"].image if "base_color" in material.textures else None


def _peak(material: Material) -> float:
    """glTF's emissive colour stops at 1, so this much of a brighter one moves into its strength."""
    return float(max(*material.emissive, 1.0))


def _has_place(material: Material, row: Parameter) -> bool:
    """Whether glTF keeps it for this material. It keeps those of PBR for any, as the fallback."""
    return bool(row.key) and not {"pbr", material.shading}.isdisjoint(FEATURES[row.feature].shadings)


def _factors(material: Material) -> Json:
    """Each within glTF's range."""
    values = {
        name: np.asarray(getattr(material, name), float)
        for name, row in PARAMETERS.items()
        if _has_place(material, row)
    }
    peak = _peak(material)
    values["emissive"] = values["emissive"] / peak
    values["emissive_strength"] = values["emissive_strength"] * peak
    values["ior"] = np.maximum(values["ior"], 1.0 if material.ior else 0.0)
    return {name: np.clip(value, *PARAMETERS[name].range).tolist() for name, value in values.items()}
