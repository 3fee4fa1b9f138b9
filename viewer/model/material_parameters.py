"""The one table of a material's numbers and textures.

Validation, the shaders' uniforms, glTF import and export, animation pointers, `diff`, `report` and the inspector
all read it. A new parameter is a field of `Material`, a row here, and its use in a shader.
"""

from collections.abc import Container
from math import inf

from viewer.model.lean_dataclass import dataclass
from viewer.model.materials import Material, Shading, Slot

Value = float | tuple[float, ...]


@dataclass(frozen=True)
class Feature:
    """Parameters that act together, and cost nothing while they are off."""

    extension: str = ""  # glTF's; none for its core, and for what glTF lacks
    switch: str = ""  # the parameter that turns it off at zero
    needs: str = ""  # a feature, or several parted by spaces, of which one must be on
    shadings: tuple[Shading, ...] = ("pbr",)


@dataclass(frozen=True)
class Parameter:
    """A numeric field of `Material`."""

    name: str
    label: str
    feature: str
    key: str = ""  # glTF's, within the feature's extension or else the material; none if glTF has no place for it
    range: tuple[float, float] = (0.0, 1.0)
    slot: Slot | None = None  # the texture that varies it
    channels: str = ""  # of that texture
    color: bool = False
    needs_texture: bool = False  # it has no effect without that texture
    length: bool = False  # in the scene's unit
    extension: str = ""  # where it is not its feature's
    stated_default: Value | None = None  # glTF's, where it is not `Material`'s

    @property
    def default(self) -> Value:
        value: Value = getattr(Material, self.name)
        return value

    @property
    def gltf_default(self) -> Value:
        return self.default if self.stated_default is None else self.stated_default

    @property
    def width(self) -> int:
        return len(self.default) if isinstance(self.default, tuple) else 1

    @property
    def pointer(self) -> str:
        """The JSON pointer within a glTF material, or nothing."""
        return _pointer(self.extension or FEATURES[self.feature].extension, self.key)


@dataclass(frozen=True)
class TextureSlot:
    """A key of `Material.textures`."""

    name: Slot
    label: str
    feature: str
    key: str  # as a parameter's
    channels: str  # those that are read
    color: bool = False  # sRGB, or else linear data
    normals: bool = False  # a tangent-space normal map
    stand_in: tuple[int, int, int, int] = (255, 255, 255, 255)  # for a missing image

    @property
    def pointer(self) -> str:
        return _pointer(FEATURES[self.feature].extension, self.key)


def _pointer(extension: str, key: str) -> str:
    return f"extensions/{extension}/{key}" if extension and key else key


_ANY: tuple[Shading, ...] = ("pbr", "unlit", "toon")
_LIT: tuple[Shading, ...] = ("pbr", "toon")
_KHR, _PBR = "KHR_materials_", "pbrMetallicRoughness/"
MTOON = "VRMC_materials_mtoon"
_POSITIVE, _REAL = (0.0, inf), (-inf, inf)
_FLAT = (128, 128, 255, 255)

# A feature comes after those that it needs.
FEATURES: dict[str, Feature] = {
    "base": Feature(shadings=_ANY),
    "normal": Feature(shadings=_LIT),
    "emission": Feature(switch="emissive", shadings=_LIT),
    "surface": Feature(),
    "specular": Feature(_KHR + "specular"),
    "transmission": Feature(_KHR + "transmission", "transmission"),
    "diffuse_transmission": Feature(_KHR + "diffuse_transmission", "diffuse_transmission"),
    "volume": Feature(_KHR + "volume", "thickness", needs="transmission diffuse_transmission"),
    "dispersion": Feature(_KHR + "dispersion", "dispersion", needs="volume"),
    "clearcoat": Feature(_KHR + "clearcoat", "clearcoat"),
    "sheen": Feature(_KHR + "sheen", "sheen_color"),
    "iridescence": Feature(_KHR + "iridescence", "iridescence"),
    "anisotropy": Feature(_KHR + "anisotropy", "anisotropy"),
    "toon": Feature(MTOON, shadings=("toon",)),
    "outline": Feature(MTOON, "outline_width", shadings=("toon",)),
    "shine": Feature(shadings=_ANY),
}

# fmt: off
_PARAMETERS = (
    Parameter("base_color", "Base colour", "base", _PBR + "baseColorFactor",
              slot="base_color", channels="rgba", color=True),
    Parameter("alpha_cutoff", "Alpha cutoff", "base", "alphaCutoff", _POSITIVE),
    Parameter("metallic", "Metallic", "surface", _PBR + "metallicFactor",
              slot="metallic_roughness", channels="b", stated_default=1.0),
    Parameter("roughness", "Roughness", "surface", _PBR + "roughnessFactor",
              slot="metallic_roughness", channels="g", stated_default=1.0),
    Parameter("emissive", "Emissive", "emission", "emissiveFactor", slot="emissive", channels="rgb", color=True),
    Parameter("emissive_strength", "Emit strength", "emission", "emissiveStrength", _POSITIVE,
              extension=_KHR + "emissive_strength"),
    Parameter("specular", "Specular", "specular", "specularFactor", slot="specular", channels="a"),
    Parameter("specular_color", "Specular tint", "specular", "specularColorFactor", _POSITIVE,
              "specular_color", "rgb", color=True),
    Parameter("ior", "IOR", "surface", "ior", _POSITIVE, extension=_KHR + "ior"),
    Parameter("normal_scale", "Normal scale", "normal", "normalTexture/scale", _REAL,
              "normal", "rgb", needs_texture=True),
    Parameter("occlusion_strength", "Occlusion", "surface", "occlusionTexture/strength",
              slot="occlusion", channels="r", needs_texture=True),
    Parameter("transmission", "Transmission", "transmission", "transmissionFactor", slot="transmission", channels="r"),
    Parameter("diffuse_transmission", "Translucency", "diffuse_transmission", "diffuseTransmissionFactor",
              slot="diffuse_transmission", channels="a"),
    Parameter("diffuse_transmission_color", "Through tint", "diffuse_transmission",
              "diffuseTransmissionColorFactor", slot="diffuse_transmission_color", channels="rgb", color=True),
    Parameter("thickness", "Thickness", "volume", "thicknessFactor", _POSITIVE, "thickness", "g"),
    Parameter("attenuation_distance", "Tint distance", "volume", "attenuationDistance", _POSITIVE, length=True),
    Parameter("attenuation_color", "Volume tint", "volume", "attenuationColor", color=True),
    Parameter("dispersion", "Dispersion", "dispersion", "dispersion", _POSITIVE),
    Parameter("clearcoat", "Clearcoat", "clearcoat", "clearcoatFactor", slot="clearcoat", channels="r"),
    Parameter("clearcoat_roughness", "Coat rough", "clearcoat", "clearcoatRoughnessFactor",
              slot="clearcoat_roughness", channels="g"),
    Parameter("clearcoat_normal_scale", "Coat normals", "clearcoat", "clearcoatNormalTexture/scale", _REAL,
              "clearcoat_normal", "rgb", needs_texture=True),
    Parameter("sheen_color", "Sheen", "sheen", "sheenColorFactor", slot="sheen_color", channels="rgb", color=True),
    Parameter("sheen_roughness", "Sheen rough", "sheen", "sheenRoughnessFactor",
              slot="sheen_roughness", channels="a"),
    Parameter("iridescence", "Iridescence", "iridescence", "iridescenceFactor", slot="iridescence", channels="r"),
    Parameter("iridescence_ior", "Film IOR", "iridescence", "iridescenceIor", (1.0, inf)),
    Parameter("iridescence_thickness_min", "Film min, nm", "iridescence", "iridescenceThicknessMinimum", _POSITIVE,
              "iridescence_thickness", "g", needs_texture=True),
    Parameter("iridescence_thickness_max", "Film max, nm", "iridescence", "iridescenceThicknessMaximum", _POSITIVE,
              "iridescence_thickness", "g"),
    Parameter("anisotropy", "Anisotropy", "anisotropy", "anisotropyStrength", slot="anisotropy", channels="b"),
    Parameter("anisotropy_rotation", "Aniso angle", "anisotropy", "anisotropyRotation", _REAL, "anisotropy", "rg"),
    Parameter("shade_color", "Shade colour", "toon", "shadeColorFactor", slot="shade", channels="rgb", color=True),
    Parameter("shading_shift", "Shading shift", "toon", "shadingShiftFactor", _REAL),
    Parameter("shading_shift_scale", "Shift scale", "toon", "shadingShiftTexture/scale", _REAL,
              "shading_shift", "r", needs_texture=True),
    Parameter("shading_toony", "Ramp hardness", "toon", "shadingToonyFactor"),
    Parameter("gi_equalization", "Even ambience", "toon", "giEqualizationFactor"),
    Parameter("matcap_color", "Matcap", "toon", "matcapFactor", _POSITIVE, "matcap", "rgb",
              color=True, needs_texture=True),
    Parameter("rim_color", "Rim", "toon", "parametricRimColorFactor", _POSITIVE, "rim", "rgb", color=True),
    Parameter("rim_power", "Rim power", "toon", "parametricRimFresnelPowerFactor", _POSITIVE),
    Parameter("rim_lift", "Rim lift", "toon", "parametricRimLiftFactor", _REAL),
    Parameter("rim_lighting", "Rim lighting", "toon", "rimLightingMixFactor"),
    Parameter("scroll_u", "U scroll", "toon", "uvAnimationScrollXSpeedFactor", _REAL, "uv_animation_mask", "b"),
    Parameter("scroll_v", "V scroll", "toon", "uvAnimationScrollYSpeedFactor", _REAL, "uv_animation_mask", "b"),
    Parameter("uv_spin", "UV spin", "toon", "uvAnimationRotationSpeedFactor", _REAL, "uv_animation_mask", "b"),
    Parameter("outline_width", "Outline width", "outline", "outlineWidthFactor", _POSITIVE, "outline_width", "g"),
    Parameter("outline_color", "Outline", "outline", "outlineColorFactor", color=True),
    Parameter("outline_lighting", "Outline light", "outline", "outlineLightingMixFactor"),
    Parameter("shine_strength", "Shine", "shine", slot="shine", channels="rgb", needs_texture=True),
    Parameter("shine_color", "Shine tint", "shine", "", _POSITIVE, "shine", "rgb", color=True, needs_texture=True),
)

_SLOTS = (
    TextureSlot("base_color", "Base colour", "base", _PBR + "baseColorTexture", "rgba",
                color=True, stand_in=(170, 170, 170, 255)),
    TextureSlot("metallic_roughness", "Metallic, roughness", "surface", _PBR + "metallicRoughnessTexture", "gb",
                stand_in=(255, 255, 0, 255)),
    TextureSlot("normal", "Normal", "normal", "normalTexture", "rgb", normals=True, stand_in=_FLAT),
    TextureSlot("occlusion", "Occlusion", "surface", "occlusionTexture", "r"),
    TextureSlot("emissive", "Emissive", "emission", "emissiveTexture", "rgb", color=True, stand_in=(0, 0, 0, 255)),
    TextureSlot("specular", "Specular", "specular", "specularTexture", "a"),
    TextureSlot("specular_color", "Specular tint", "specular", "specularColorTexture", "rgb", color=True),
    TextureSlot("transmission", "Transmission", "transmission", "transmissionTexture", "r"),
    TextureSlot("shine", "Shine", "shine", "", "rgb", color=True, stand_in=(0, 0, 0, 0)),
    TextureSlot("diffuse_transmission", "Translucency", "diffuse_transmission", "diffuseTransmissionTexture", "a"),
    TextureSlot("diffuse_transmission_color", "Translucent tint", "diffuse_transmission",
                "diffuseTransmissionColorTexture", "rgb", color=True),
    TextureSlot("thickness", "Thickness", "volume", "thicknessTexture", "g"),
    TextureSlot("clearcoat", "Clearcoat", "clearcoat", "clearcoatTexture", "r"),
    TextureSlot("clearcoat_roughness", "Coat roughness", "clearcoat", "clearcoatRoughnessTexture", "g"),
    TextureSlot("clearcoat_normal", "Coat normal", "clearcoat", "clearcoatNormalTexture", "rgb",
                normals=True, stand_in=_FLAT),
    TextureSlot("sheen_color", "Sheen", "sheen", "sheenColorTexture", "rgb", color=True),
    TextureSlot("sheen_roughness", "Sheen roughness", "sheen", "sheenRoughnessTexture", "a"),
    TextureSlot("iridescence", "Iridescence", "iridescence", "iridescenceTexture", "r"),
    TextureSlot("iridescence_thickness", "Film thickness", "iridescence", "iridescenceThicknessTexture", "g"),
    TextureSlot("anisotropy", "Anisotropy", "anisotropy", "anisotropyTexture", "rgb", stand_in=(255, 128, 255, 255)),
    TextureSlot("shade", "Shade colour", "toon", "shadeMultiplyTexture", "rgb",
                color=True, stand_in=(170, 170, 170, 255)),
    TextureSlot("shading_shift", "Shading shift", "toon", "shadingShiftTexture", "r", stand_in=(0, 0, 0, 255)),
    TextureSlot("matcap", "Matcap", "toon", "matcapTexture", "rgb", color=True, stand_in=(0, 0, 0, 255)),
    TextureSlot("rim", "Rim", "toon", "rimMultiplyTexture", "rgb", color=True),
    TextureSlot("outline_width", "Outline width", "outline", "outlineWidthMultiplyTexture", "g"),
    TextureSlot("uv_animation_mask", "UV speed mask", "toon", "uvAnimationMaskTexture", "b"),
)
# fmt: on

PARAMETERS: dict[str, Parameter] = {parameter.name: parameter for parameter in _PARAMETERS}
TEXTURE_SLOTS: dict[Slot, TextureSlot] = {slot.name: slot for slot in _SLOTS}


def active_features(material: Material, driven: Container[str] = ()) -> set[str]:
    """The features that affect how it looks. `driven` names parameters that clips animate, so may not stay at zero."""
    active: set[str] = set()
    shading = material.shading
    for name, feature in FEATURES.items():
        if shading not in feature.shadings or (feature.needs and active.isdisjoint(feature.needs.split())):
            continue
        value = getattr(material, feature.switch) if feature.switch else 1.0
        if (max(value) if isinstance(value, tuple) else value) > 0 or feature.switch in driven:
            active.add(name)
    if material.outline_mode == "none":
        active.discard("outline")
    return active


def active_parameters(material: Material, driven: Container[str] = ()) -> list[Parameter]:
    """The parameters that affect how it looks."""
    features = active_features(material, driven)
    return [
        parameter
        for parameter in PARAMETERS.values()
        if parameter.feature in features
        and (not parameter.needs_texture or parameter.slot in material.textures)
        and (parameter.name != "alpha_cutoff" or material.alpha_mode == "mask")
    ]


def stated_parameters(material: Material) -> list[Parameter]:
    """Those worth showing: the active ones that are not at their default, or have no default that all agree on."""
    return [
        parameter
        for parameter in active_parameters(material)
        if parameter.stated_default is not None or getattr(material, parameter.name) != parameter.default
    ]


def tangent_uv_set(material: Material) -> int | None:
    """The UV set that its tangents follow, or None if it needs none."""
    for slot in TEXTURE_SLOTS.values():
        if (slot.normals or slot.feature == "anisotropy") and slot.name in material.textures:
            return material.textures[slot.name].uv_set
    return 0 if material.anisotropy else None
