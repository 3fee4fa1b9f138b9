"""Stock and custom effects, and the materials that stand for them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from viewer.formats.xna.objects import External
from viewer.formats.xna.stream import Reader, Stream, TypeName
from viewer.maths.colors import srgb_to_linear
from viewer.model import Image, Material, Report, Texture
from viewer.model.materials import AlphaMode, Slot, phong_roughness

# A stock effect's fields in file order, named as a custom effect's parameters are.
_LIT = "DiffuseColor EmissiveColor SpecularColor SpecularPower Alpha"
_STOCK = {
    "BasicEffect": f"Texture {_LIT} VertexColorEnabled",
    "SkinnedEffect": f"Texture WeightsPerVertex {_LIT}",
    "DualTextureEffect": "Texture Texture2 DiffuseColor Alpha VertexColorEnabled",
    "EnvironmentMapEffect": "Texture EnvironmentMap Amount SpecularColor Fresnel DiffuseColor EmissiveColor Alpha",
    "AlphaTestEffect": "Texture Comparison Reference DiffuseColor Alpha VertexColorEnabled",
}
_LAYOUTS = {
    "DiffuseColor": "3f", "EmissiveColor": "3f", "SpecularColor": "3f", "SpecularPower": "f", "Alpha": "f",
    "Amount": "f", "Fresnel": "f", "WeightsPerVertex": "i", "Comparison": "i", "Reference": "I",
    "VertexColorEnabled": "?",
}  # fmt: skip
# What shaders commonly call their textures, in lower case.
_TEXTURE_NAMES: dict[Slot, tuple[str, ...]] = {
    "base_color": ("texture", "diffusetexture", "diffusemap", "basictexture", "colormap", "texture0"),
    "normal": ("normalmap", "normaltexture", "normalmaptexture"),
}
_ALWAYS, _AT_LEAST, _GREATER, _UNEQUAL = 0, 5, 6, 7
_APPROXIMATIONS = {
    "DualTextureEffect": "its second texture shades the surroundings' light, and does not tint or brighten",
    "EnvironmentMapEffect": "it reflects the viewer's surroundings in place of its own cube map",
    "EffectMaterial": "its shader is not run; it is drawn from its textures and colours",
}


@dataclass(frozen=True, eq=False)
class Effect:
    kind: str
    parameters: dict[str, Any]

    def numbers(self, name: str, *default: float) -> tuple[float, ...]:
        """As many as `default` has. A custom effect's parameter may be of any type."""
        given = self.parameters.get(name)
        values = tuple(given) if isinstance(given, tuple | np.ndarray) else (given,)
        usable = len(values) >= len(default) and all(isinstance(value, int | float | np.number) for value in values)
        return tuple(map(float, values[: len(default)])) if usable else default

    def color(self, name: str, default: float) -> tuple[float, float, float]:
        red, green, blue = srgb_to_linear(np.clip(self.numbers(name, default, default, default), 0, 1)).tolist()
        return red, green, blue


def _stock(stream: Stream, reader: TypeName) -> Effect:
    fields = _STOCK[reader.kind].split()
    read = {name: stream.values(_LAYOUTS[name]) if name in _LAYOUTS else [External(stream.string())] for name in fields}
    return Effect(reader.kind, {name: values if len(values) > 1 else values[0] for name, values in read.items()})


def _custom(stream: Stream, reader: TypeName) -> Effect:
    stream.string()  # the compiled shader
    return Effect(reader.kind, stream.object(dict, "an effect's parameters") or {})


def _textures(effect: Effect, find: Callable[[str], Image]) -> dict[Slot, Texture]:
    given = {
        key.lower(): value
        for key, value in effect.parameters.items()
        if isinstance(value, External | Image) and value.name
    }
    names = dict(_TEXTURE_NAMES)
    if effect.kind == "DualTextureEffect":
        names["occlusion"] = ("texture2",)
    textures = {}
    for slot, keys in names.items():
        if value := next((given[key] for key in keys if key in given), None):
            image = value if isinstance(value, Image) else find(value.name)
            textures[slot] = Texture(image, uv_set=int(slot == "occlusion"))
    return textures


def _transparency(effect: Effect, alpha: float, name: str, report: Report) -> tuple[AlphaMode, float]:
    comparison, reference = effect.numbers("Comparison", _ALWAYS)[0], effect.numbers("Reference", 0)[0]
    if effect.kind == "AlphaTestEffect" and comparison != _ALWAYS:
        if comparison in (_AT_LEAST, _GREATER) or (comparison, reference) == (_UNEQUAL, 0):
            return "mask", max(reference + (-0.5 if comparison == _AT_LEAST else 0.5), 0) / 255
        report.add("effect-approximated", name, "its alpha test keeps faint texels, and is not applied")
    return "blend" if alpha < 1 else "opaque", 0.5


def material(effect: Effect, name: str, find: Callable[[str], Image], report: Report) -> Material:
    """`find` gives the image of an external texture."""
    if effect.kind in _APPROXIMATIONS:
        report.add("effect-approximated", name, _APPROXIMATIONS[effect.kind])
    textures = _textures(effect, find)
    emissive = effect.color("EmissiveColor", 0)
    if any(emissive) and "base_color" in textures:
        textures["emissive"] = textures["base_color"]  # XNA multiplies the glow by the texture too
    (alpha,), (power,) = effect.numbers("Alpha", 1), effect.numbers("SpecularPower", 16)
    mode, cutoff = _transparency(effect, alpha, name, report)
    mirror = float(np.clip(effect.numbers("Amount", 0)[0], 0, 1)) if effect.kind == "EnvironmentMapEffect" else 0.0
    return Material(
        name=name,
        base_color=(*effect.color("DiffuseColor", 1), min(max(alpha, 0.0), 1.0)),
        emissive=emissive,
        metallic=mirror / 2,
        roughness=0.2 if mirror else phong_roughness(max(power, 0)),
        specular_color=(1.0, 1.0, 1.0) if mirror else effect.color("SpecularColor", 0),
        alpha_mode=mode,
        alpha_cutoff=cutoff,
        double_sided=True,  # culling is the game's choice, and many files are wound against their normals
        vertex_colors=effect.parameters.get("VertexColorEnabled") is True,
        textures=textures,
    )


READERS: dict[str, Reader] = {**dict.fromkeys(_STOCK, _stock), "EffectMaterial": _custom}
