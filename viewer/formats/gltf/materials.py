"""Materials."""

from dataclasses import replace
from functools import partial

import numpy as np

from viewer.formats.fields import Fields
from viewer.formats.gltf import extensions, mtoon, vrm
from viewer.formats.gltf.document import Document
from viewer.formats.gltf.textures import Textures
from viewer.maths import Pixels
from viewer.model import Image, Material, ModelBuilder, ModelError, Texture
from viewer.model.material_parameters import PARAMETERS, TEXTURE_SLOTS, Value
from viewer.model.materials import AlphaMode, Slot

_ALPHA_MODES: dict[str, AlphaMode] = {"OPAQUE": "opaque", "MASK": "mask", "BLEND": "blend"}

_GLOSSY = f"extensions/{extensions.SPECULAR_GLOSSINESS}"

# By the JSON pointers that animations use too: the field of `Material` for each number, and the format's default.
_Factors = dict[str, tuple[str, Value]]
_METALLIC_FACTORS: _Factors = {row.pointer: (row.name, row.gltf_default) for row in PARAMETERS.values() if row.key}
_METALLIC_SLOTS: dict[str, Slot] = {row.pointer: row.name for row in TEXTURE_SLOTS.values() if row.key}

# Specular-glossiness stands in for these.
_REPLACED = ("base_color", "metallic", "roughness", "metallic_roughness", "specular", "specular_color", "ior")
_GLOSSY_FACTORS: _Factors = {
    **{path: factor for path, factor in _METALLIC_FACTORS.items() if factor[0] not in _REPLACED},
    f"{_GLOSSY}/diffuseFactor": ("base_color", (1.0, 1.0, 1.0, 1.0)),
    f"{_GLOSSY}/specularFactor": ("specular_color", (1.0, 1.0, 1.0)),
}
_GLOSSY_SLOTS: dict[str, Slot] = {
    f"{_GLOSSY}/diffuseTexture": "base_color",
    f"{_GLOSSY}/specularGlossinessTexture": "specular_color",
    **{path: slot for path, slot in _METALLIC_SLOTS.items() if slot not in _REPLACED},
}


def layout(material: Fields) -> tuple[_Factors, dict[str, Slot]]:
    """The numbers and textures that count for this material, by their pointers within it."""
    if material.extension(extensions.SPECULAR_GLOSSINESS):
        return _GLOSSY_FACTORS, _GLOSSY_SLOTS
    return _METALLIC_FACTORS, _METALLIC_SLOTS


class Materials:
    def __init__(self, document: Document, textures: Textures, builder: ModelBuilder) -> None:
        self.added: dict[int, int] = {}  # the builder's index for each
        self._document = document
        self._textures = textures
        self._builder = builder
        self._old_toons = mtoon.OldMaterials(document)
        self._roughness: dict[tuple[Image, float], Image] = {}

    def add(self, indices: list[int]) -> None:
        for index in indices:
            source = self._document.table("materials")[index]
            material = self._material(source, source.name(f"material {index}"))
            material = self._with_toon(index, source, material)
            if vrm.ignores_vertex_colors(self._document, index):
                material = replace(material, vertex_colors=False)
            self.added[index] = self._builder.add_material(material)

    def _material(self, source: Fields, name: str) -> Material:
        factors, slots = layout(source)
        textures = {slots[path]: self._textures.read(use, name) for path, use in texture_uses(source)}
        material = Material(
            name=name,
            unlit=source.extension(extensions.UNLIT) is not None,
            alpha_mode=source.choice("alphaMode", _ALPHA_MODES, "OPAQUE"),
            double_sided=source.flag("doubleSided"),
            textures={slot: texture for slot, texture in textures.items() if texture},
            **{field: _factor(source, path, default) for path, (field, default) in factors.items()},  # type: ignore[arg-type]
        )
        glossy = source.extension(extensions.SPECULAR_GLOSSINESS)
        return self._from_glossiness(material, glossy.number("glossinessFactor", 1.0)) if glossy else material

    def _with_toon(self, index: int, source: Fields, fallback: Material) -> Material:
        try:
            if toon := source.extension(extensions.VRM_MTOON):
                return mtoon.with_settings(fallback, toon)
            if index in self._old_toons:
                return self._old_toons.convert(index, fallback, partial(self._textures.read, material=fallback.name))
        except ModelError as error:
            self._builder.report.add("material-repaired", fallback.name, f"is drawn without MToon: {error}")
        return fallback

    def _from_glossiness(self, material: Material, glossiness: float) -> Material:
        material = replace(material, metallic=0.0, ior=0.0, roughness=1 - glossiness)
        texture = material.textures.get("specular_color")
        if texture is None:
            return material
        rough = self._roughness_texture(texture, glossiness)
        return replace(material, roughness=1.0, textures={**material.textures, "metallic_roughness": rough})

    def _roughness_texture(self, glossy: Texture, glossiness: float) -> Texture:
        image = glossy.image
        if (image, glossiness) not in self._roughness:
            derive = partial(_roughness_pixels, image, glossiness)
            self._roughness[image, glossiness] = Image(f"{image.name} (roughness)", derive, origin=image.origin)
        return replace(glossy, image=self._roughness[image, glossiness])


def texture_uses(material: Fields) -> list[tuple[str, Fields]]:
    """The textures that it names, each with its pointer."""
    return [(path, use) for path in layout(material)[1] if (use := _inside(material, path))]


def _inside(owner: Fields, path: str) -> Fields | None:
    for key in path.split("/") if path else ():
        if key not in owner:
            return None
        owner = owner.child(key)
    return owner


def _factor(material: Fields, path: str, default: Value) -> Value:
    holder, _, key = path.rpartition("/")
    if (owner := _inside(material, holder)) is None:
        return default
    return owner.numbers(key, default) if isinstance(default, tuple) else owner.number(key, default)


def _roughness_pixels(glossy: Image, glossiness: float) -> Pixels:
    """Glossiness is in alpha; roughness is wanted in green."""
    pixels = glossy.pixels()
    if pixels is None:
        raise ModelError(f"it is worked out from {glossy.name}, which could not be read")
    levels = np.round(255 - np.arange(256) * np.clip(np.nan_to_num(glossiness), 0, 1)).astype(np.uint8)
    rough = np.full_like(pixels, 255)
    rough[..., 1] = levels[pixels[..., 3]]
    return rough
