"""A part's effect as a material."""

from dataclasses import replace
from functools import partial

from viewer.formats.fields import Fields
from viewer.formats.xna import effects, textures
from viewer.formats.xna.cnj.documents import read_document
from viewer.formats.xna.objects import External
from viewer.model import Material, ModelBuilder, ModelError, Texture
from viewer.model.materials import AlphaMode, Slot, Wrap
from viewer.resources.resolver import Resolver

_PBR = ("PbrEffect", "SkinnedPbrEffect")
_STOCK = ("", "BasicEffect", "SkinnedEffect", "DualTextureEffect", *_PBR)
# In the order that the file numbers them.
_SLOTS: dict[str, Slot] = {
    "texture": "base_color",
    "normalMap": "normal",
    "metallicRoughnessMap": "metallic_roughness",
    "emissiveMap": "emissive",
    "occlusionMap": "occlusion",
    "specularMap": "specular",
    "specularColorMap": "specular_color",
}
_CORE_SLOTS = 5  # the rest keep their UV sets and transforms in lists of their own
_ALPHA_MODES: dict[str, AlphaMode] = {"OPAQUE": "opaque", "MASK": "mask", "BLEND": "blend"}
_WRAPS: dict[int, Wrap] = {0: "repeat", 1: "clamp", 2: "mirror"}
_POINT_FILTERS = (1, 4, 5, 6)
_NO_TRANSFORM = (0.0, 0.0, 1.0, 1.0, 0.0)


class Materials:
    def __init__(self, resolver: Resolver, builder: ModelBuilder) -> None:
        self._resolver = resolver
        self._builder = builder

    def add(self, part: Fields) -> int:
        effect = part.text("effect", "")
        material = Material(
            part.name("mesh"),
            unlit=part.flag("unlit"),
            alpha_mode=part.choice("alphaMode", _ALPHA_MODES, "OPAQUE"),
            alpha_cutoff=part.number("alphaCutoff", 0.5),
            double_sided=part.flag("doubleSided"),
            vertex_colors=part.flag("vertexColorEnabled"),
            textures=self._textures(part),
        )
        if effect in _PBR or part.flag("unlit"):
            material = replace(material, base_color=(*_rgb(part, "diffuseColor", 1.0), part.number("alpha", 1.0)))
        if effect in _PBR:
            material = _with_pbr(material, part)
        elif effect not in _STOCK:
            material = self._with_named_effect(material, effect, part.where)
        elif effect == "DualTextureEffect" and (second := part.text("texture2", "")):
            layers = effects.Effect(effect, {"Texture2": External(second)})
            layer = self._lowered(layers, material.name).textures["occlusion"]
            # Its vertices have one UV set. It is lit, as in XNB, since occlusion does nothing to an unlit surface.
            material = replace(
                material, unlit=False, textures={**material.textures, "occlusion": replace(layer, uv_set=0)}
            )
        return self._builder.add_material(material)

    def _with_named_effect(self, material: Material, name: str, asked_by: str) -> Material:
        try:
            effect = read_document(self._resolver, name if name.lower().endswith(".cnj") else f"{name}.cnj", asked_by)
            lowered = self._lowered(_effect(effect), material.name)
            return replace(
                lowered,
                unlit=material.unlit,
                alpha_mode="blend" if lowered.alpha_mode == "blend" else material.alpha_mode,
                alpha_cutoff=material.alpha_cutoff,
                double_sided=material.double_sided,
                vertex_colors=material.vertex_colors or effect.flag("vertexColorEnabled"),
                textures={**lowered.textures, **material.textures},
            )
        except ModelError as error:
            self._builder.report.add("material-missing", asked_by, f"effect {name!r} is unusable: {error}")
            return material

    def _lowered(self, effect: effects.Effect, name: str) -> Material:
        find = partial(textures.external, self._resolver, asked_by=name)
        return effects.material(effect, name, find, self._builder.report)

    def _textures(self, part: Fields) -> dict[Slot, Texture]:
        extra = len(_SLOTS) - _CORE_SLOTS
        sets = part.numbers("textureCoordinateSets", (0.0,) * _CORE_SLOTS)
        sets += part.numbers("specularTextureCoordinateSets", (0.0,) * extra)
        transforms = part.numbers("textureTransforms", _NO_TRANSFORM * _CORE_SLOTS)
        transforms += part.numbers("specularTextureTransforms", _NO_TRANSFORM * extra)
        found = {}
        for number, (key, slot) in enumerate(_SLOTS.items()):
            if not (name := part.text(key, "")):
                continue
            u, v, width, height, rotation = transforms[5 * number : 5 * number + 5]
            sampler = f"sampler{number}"
            found[slot] = Texture(
                textures.external(self._resolver, name, part.name("mesh")),
                uv_set=int(sets[number] == 1),
                wrap=(part.choice(f"{sampler}AddressU", _WRAPS, 0), part.choice(f"{sampler}AddressV", _WRAPS, 0)),
                smooth=part.integer(f"{sampler}Filter", 0) not in _POINT_FILTERS,
                offset=(u, v),
                rotation=rotation,
                scale=(width, height),
            )
        return found


def _effect(document: Fields) -> effects.Effect:
    """An effect document, with the parameter names of a compiled one."""
    kind = document.text("type")
    parameters = {
        "Texture": External(document.text("texture", "")),
        "DiffuseColor": _rgb(document, "diffuseColor", 1.0),
        "EmissiveColor": _rgb(document, "emissiveColor", 0.0),
        "SpecularColor": _rgb(document, "specularColor", 1.0),
        "SpecularPower": document.number("specularPower", 16.0),
        "Alpha": document.number("alpha", 1.0),
    }
    return effects.Effect(kind if kind in ("BasicEffect", "SkinnedEffect") else "EffectMaterial", parameters)


def _with_pbr(material: Material, part: Fields) -> Material:
    return replace(
        material,
        metallic=part.number("metallicFactor", 1.0),
        roughness=part.number("roughnessFactor", 1.0),
        emissive=_rgb(part, "emissiveFactor", 0.0),
        specular=part.number("specularFactor", 1.0),
        specular_color=_rgb(part, "specularColorFactor", 1.0),
        ior=part.number("ior", 1.5),
        normal_scale=part.number("normalScale", 1.0),
        occlusion_strength=part.number("occlusionStrength", 1.0),
    )


def _rgb(source: Fields, key: str, default: float) -> tuple[float, float, float]:
    red, green, blue = source.numbers(key, (default,) * 3)
    return red, green, blue
