"""Lambert, Phong and the tools' physically based shaders, as our one material. Colours are taken as linear."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from viewer.formats.contract import Request
from viewer.formats.fbx.document import Document, Object, Properties
from viewer.formats.fbx.shaders import ENVIRONMENT, SHADERS, UNDRAWN_LOBES, Input, Shader, switch_of
from viewer.formats.fbx.textures import APPROXIMATED, Textures
from viewer.formats.packing import ALPHA, METALLIC, ROUGHNESS, Channel, color_under, found
from viewer.maths import Floats
from viewer.model import Material, ModelError, Report, Texture
from viewer.model.material_parameters import TEXTURE_SLOTS
from viewer.model.materials import Slot, phong_roughness

_WHITE, _GREY = (1.0, 1.0, 1.0), (0.8, 0.8, 0.8)
_MATTE = 0.8  # Lambert's roughness


@dataclass
class _Surface:
    """A map takes the place of its input's value, as a connection does in the tools; weights apply to both."""

    color: Floats
    emissive: Floats
    color_weight: float = 1.0
    emissive_weight: float = 1.0
    opacity: float = 1.0
    metallic: float = 0.0
    roughness: float = _MATTE
    specular: float = 1.0
    transmission: float = 0.0
    coat: float = 0.0
    coat_roughness: float = 0.0
    sheen: tuple[float, float, float] = (0.0, 0.0, 0.0)
    sheen_roughness: float = 0.0
    maps: dict[Slot, Texture | None] = field(default_factory=dict)
    channels: dict[int, Channel] = field(default_factory=dict)

    def take(self, index: int, texture: Texture | None, *, inverted: bool = False) -> None:
        if texture and found(texture):
            self.channels[index] = Channel(texture, inverted, alpha=index == ALPHA)


def material(document: Document, obj: Object, request: Request) -> Material:
    textures = Textures(document, obj, request, _uv_sets(obj))
    if shader := next((s for s in SHADERS if s.prefix + s.color.value in obj.properties), None):
        surface = _physical(obj.properties, shader, textures)
        undrawn = _undrawn_maps(obj.properties, shader, textures)
        _report_lobes(obj, shader, request.builder.report)
    else:
        surface = _classic(obj, textures, from_blender="Blender" in document.creator)
        undrawn = textures.unasked()
    if undrawn:
        request.builder.report.add(APPROXIMATED, obj.where, f"maps on {', '.join(undrawn)} are not drawn")
    # No FBX material says whether it uses vertex colours. Under a texture they are a mask, or a scan's second copy.
    tinted = not found(surface.maps["base_color"]) and not _unpainted(obj)
    return _lowered(obj.name, surface, textures, tinted=tinted)


def _classic(obj: Object, textures: Textures, *, from_blender: bool) -> _Surface:
    values = obj.properties
    surface = _Surface(
        color=values.vector("DiffuseColor", values.vector("Diffuse", _GREY).tolist()),
        emissive=values.vector("EmissiveColor"),
        color_weight=values.number("DiffuseFactor", 1.0),
        emissive_weight=values.number("EmissiveFactor", 1.0),
        opacity=_opacity(values),
    )
    surface.maps["base_color"] = textures.on("DiffuseColor", "") or _layer_texture(obj, textures)
    surface.maps["emissive"] = textures.on("EmissiveColor", "EmissiveFactor")
    surface.maps["normal"] = textures.on("NormalMap")
    surface.take(ALPHA, textures.on("TransparentColor", "TransparencyFactor"))
    shininess = max(values.number("ShininessExponent", values.number("Shininess", 20.0)), 0.0)
    if from_blender:  # which writes its principled shader into Phong's fields
        surface.roughness = 1 - math.sqrt(shininess) / 10
        surface.metallic = values.number("ReflectionFactor") if "ReflectionFactor" in values.own else 0.0
        surface.take(ROUGHNESS, textures.on("ShininessExponent", "Shininess"))
        surface.take(METALLIC, textures.on("ReflectionFactor"))
    elif obj.record.text("ShadingModel").lower() == "lambert":
        surface.specular = 0.0
    else:
        surface.roughness = phong_roughness(shininess)
        surface.maps["specular_color"] = textures.on("SpecularColor")
        shine = values.vector("SpecularColor", _WHITE).max() * values.number("SpecularFactor", 1.0)
        surface.specular = 1.0 if found(surface.maps["specular_color"]) else 2 * shine
    return surface


def _opacity(values: Properties) -> float:
    """Tools disagree on whether the factor or the colour means transparency, so their summary is trusted first."""
    if "Opacity" in values.own:
        return values.number("Opacity", 1.0)
    clear = values.number("TransparencyFactor") * float(values.vector("TransparentColor", _WHITE).mean())
    return 1 - clear if clear < 1 else 1.0  # both at 1 is how some writers spell "opaque"


def _physical(values: Properties, shader: Shader, textures: Textures) -> _Surface:
    def number(name: str, default: float) -> float:
        return values.number(shader.prefix + name, default)

    def texture(source: Input) -> Texture | None:
        name = source.map or source.value
        return textures.on(shader.prefix + name) if number(switch_of(name), 1) else None

    def fraction(slot: Slot, source: Input, default: float, *, inverted: bool = False) -> float:
        """The factor of an input that has a slot to itself."""
        if (grey := texture(source)) and found(grey):
            channel = "rgba".index(TEXTURE_SLOTS[slot].channels)
            surface.maps[slot] = textures.packed(None, {channel: Channel(grey, inverted)})
            return 1.0
        value = _fraction(number(source.value, default))
        return 1 - value if inverted else value

    glossy = number(shader.glossy[0], 0) == shader.glossy[1]
    roughness = number(shader.roughness.value, 0.5)
    surface = _Surface(
        color=values.vector(shader.prefix + shader.color.value, _GREY),
        emissive=values.vector(shader.prefix + shader.emissive.value),
        color_weight=number(shader.color_weight, 1.0),
        emissive_weight=number(shader.emissive_weight, 1.0),
        opacity=number(shader.opacity.value, 1.0),
        metallic=number(shader.metallic.value, 0.0),
        roughness=1 - roughness if glossy else roughness,
        transmission=number(shader.transmission, 0.0),
    )
    surface.maps["base_color"] = texture(shader.color)
    surface.maps["emissive"] = texture(shader.emissive)
    surface.maps["normal"] = texture(shader.normal)
    surface.maps["occlusion"] = texture(shader.occlusion)
    surface.take(ROUGHNESS, texture(shader.roughness), inverted=glossy)
    surface.take(METALLIC, texture(shader.metallic))
    surface.take(ALPHA, texture(shader.opacity))
    if coat := fraction("clearcoat", shader.coat, 0.0):
        inverted = bool(number(shader.coat_glossy, 0))
        surface.coat = coat
        surface.coat_roughness = fraction("clearcoat_roughness", shader.coat_roughness, 0.1, inverted=inverted)
        surface.maps["clearcoat_normal"] = texture(shader.coat_normal)
    if sheen := number(shader.sheen.value, 0.0):
        tint = surface.maps["sheen_color"] = texture(shader.sheen_color)
        surface.sheen = _color(values.vector(shader.prefix + shader.sheen_color.value, _WHITE), sheen, tint)
        surface.sheen_roughness = fraction("sheen_roughness", shader.sheen_roughness, 0.3)
    return surface


def _undrawn_maps(values: Properties, shader: Shader, textures: Textures) -> list[str]:
    """Not the Phong stand-ins that are written beside a shader's inputs, nor maps that the artist switched off."""
    names = (name.removeprefix(shader.prefix) for name in textures.unasked() if name.startswith(shader.prefix))
    return [name for name in names if name not in ENVIRONMENT and values.number(shader.prefix + switch_of(name), 1)]


def _report_lobes(obj: Object, shader: Shader, report: Report) -> None:
    for name, (code, what) in UNDRAWN_LOBES.items():
        if obj.properties.number(shader.prefix + name) > 0:
            report.add(code, obj.where, f"its {what} is not drawn")


def _lowered(name: str, surface: _Surface, textures: Textures, *, tinted: bool) -> Material:
    maps, channels = surface.maps, surface.channels
    own = color_under(maps["base_color"], _color(surface.color, 1.0, None))
    red, green, blue = (part * _fraction(surface.color_weight) for part in own)
    maps["base_color"] = textures.packed(maps["base_color"], {i: c for i, c in channels.items() if i == ALPHA})
    maps["metallic_roughness"] = textures.packed(None, {i: c for i, c in channels.items() if i != ALPHA})
    opacity = 1.0 if ALPHA in channels else _fraction(surface.opacity)
    return Material(
        name,
        base_color=(red, green, blue, opacity),
        metallic=1.0 if METALLIC in channels else _fraction(surface.metallic),
        roughness=1.0 if ROUGHNESS in channels else _fraction(surface.roughness),
        emissive=_color(surface.emissive, surface.emissive_weight, maps["emissive"]),
        emissive_strength=max(surface.emissive_weight, 1.0),
        specular=_fraction(surface.specular),
        transmission=_fraction(surface.transmission),
        clearcoat=surface.coat,
        clearcoat_roughness=surface.coat_roughness,
        sheen_color=surface.sheen,
        sheen_roughness=surface.sheen_roughness,
        alpha_mode="blend" if opacity < 1 or ALPHA in channels else "opaque",
        double_sided=True,  # as the authoring tools draw every surface
        vertex_colors=tinted,
        textures={slot: texture for slot, texture in maps.items() if texture},
    )


def _color(value: Floats, weight: float, texture: Texture | None) -> tuple[float, float, float]:
    red, green, blue = (_fraction(part * _fraction(weight)) for part in (_WHITE if found(texture) else value))
    return red, green, blue


def _fraction(value: float) -> float:
    return float(min(max(value, 0.0), 1.0))


def _wearers(obj: Object) -> Iterator[Object]:
    return (mesh for model in obj.destinations("Model") for mesh in model.sources("Geometry"))


def _unpainted(obj: Object) -> bool:
    """Whether the meshes that wear the material have vertex colours, and all are black, as a new layer's are."""
    layers = [layer for mesh in dict.fromkeys(_wearers(obj)) if (layer := mesh.record.find("LayerElementColor"))]
    try:
        colors = (layer.floats("Colors") for layer in layers)
        return bool(layers) and not any(rgba[channel::4].any() for rgba in colors for channel in range(3))
    except ModelError:  # the mesh's reader reports it
        return False


def _uv_sets(obj: Object) -> list[str]:
    """The names of those of the first mesh that wears the material."""
    mesh = next(_wearers(obj), None)
    return [layer.text("Name") for layer in mesh.record.all("LayerElementUV")] if mesh else []


def _layer_texture(obj: Object, textures: Textures) -> Texture | None:
    """Version 6 gives textures to polygons, not to materials: take the one most of the material's polygons have."""
    for model in obj.destinations("Model"):
        choices, layer = model.sources("Texture"), model.record.find("LayerElementTexture")
        if not choices or layer is None:
            continue
        ids, assigned = layer.ints("TextureId"), model.record.find("LayerElementMaterial")
        slots = assigned.ints("Materials") if assigned else ids[:0]
        if len(slots) == len(ids) > 1:
            ids = ids[slots == model.sources("Material").index(obj)]
        ids = ids[(ids >= 0) & (ids < len(choices))]
        if len(ids):
            return textures.read(choices[int(np.bincount(ids).argmax())])
    return None
