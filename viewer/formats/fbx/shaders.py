"""The property names of each authoring tool's PBR shader."""

from typing import NamedTuple


class Input(NamedTuple):
    """The names of properties, after the shader's prefix."""

    value: str = ""
    map: str = ""  # the one a texture is connected to, where that is not `value`


class Shader(NamedTuple):
    prefix: str
    color: Input
    metallic: Input
    roughness: Input
    normal: Input
    emissive: Input
    occlusion: Input = Input()
    opacity: Input = Input()
    color_weight: str = ""
    emissive_weight: str = ""
    transmission: str = ""
    glossy: tuple[str, int] = ("", 1)  # the property and value that turn roughness into its opposite
    coat: Input = Input()
    coat_roughness: Input = Input()
    coat_glossy: str = ""  # the property that turns the coat's roughness into its opposite
    coat_normal: Input = Input()
    sheen: Input = Input()
    sheen_color: Input = Input()
    sheen_roughness: Input = Input()


# Stingray's own lighting, which every one of its materials carries.
ENVIRONMENT = ("TEX_global_diffuse_cube", "TEX_global_specular_cube", "TEX_brdf_lut")
UNDRAWN_LOBES = {  # by the input that turns it on: the finding's code and what is lost
    "specularAnisotropy": ("anisotropy-ignored", "anisotropy"),
    "thinFilmThickness": ("iridescence-ignored", "thin film"),
    "thin_film": ("iridescence-ignored", "thin film"),
    "subsurface": ("material-approximated", "subsurface scattering"),
    "scattering": ("material-approximated", "subsurface scattering"),
}


def switch_of(map: str) -> str:
    """A map counts unless this property is off. Stingray has the first spelling and 3ds Max the second."""
    return map.replace("TEX_", "use_", 1) if map.startswith("TEX_") else f"{map}_on"


def _stingray(value: str, stem: str) -> Input:
    return Input(value, f"TEX_{stem}_map")


def _max(value: str, stem: str = "") -> Input:
    return Input(value, f"{stem or value}_map")


SHADERS = (
    Shader(  # Stingray PBS
        "Maya|",
        color=_stingray("base_color", "color"),
        metallic=_stingray("metallic", "metallic"),
        roughness=_stingray("roughness", "roughness"),
        normal=_stingray("", "normal"),
        emissive=_stingray("emissive", "emissive"),
        occlusion=_stingray("", "ao"),
        opacity=Input("opacity"),
        emissive_weight="emissive_intensity",
    ),
    Shader(  # Arnold's and Autodesk's standard surface
        "Maya|",
        color=Input("baseColor"),
        metallic=Input("metalness"),
        roughness=Input("specularRoughness"),
        normal=Input("normalCamera"),
        emissive=Input("emissionColor"),
        opacity=Input("opacity"),
        color_weight="base",
        emissive_weight="emission",
        transmission="transmission",
        coat=Input("coat"),
        coat_roughness=Input("coatRoughness"),
        coat_normal=Input("coatNormal"),
        sheen=Input("sheen"),
        sheen_color=Input("sheenColor"),
        sheen_roughness=Input("sheenRoughness"),
    ),
    Shader(  # 3ds Max's physical material
        "3dsMax|Parameters|",
        color=_max("base_color"),
        metallic=_max("metalness"),
        roughness=_max("roughness"),
        normal=_max("", "bump"),
        emissive=_max("emit_color"),
        opacity=_max("", "cutout"),
        color_weight="base_weight",
        emissive_weight="emission",
        transmission="transparency",
        glossy=("roughness_inv", 1),
        coat=_max("coating", "coat"),
        coat_roughness=_max("coat_roughness", "coat_rough"),
        coat_glossy="coat_roughness_inv",
        coat_normal=_max("", "coat_bump"),
        sheen=_max("sheen"),
        sheen_color=_max("sheen_color"),
        sheen_roughness=_max("sheen_roughness", "sheen_rough"),
    ),
    Shader(  # 3ds Max's metal/rough material
        "3dsMax|main|",
        color=_max("basecolor", "base_color"),
        metallic=_max("metalness"),
        roughness=_max("roughness"),
        normal=_max("", "norm"),
        emissive=_max("emit_color"),
        occlusion=_max("", "ao"),
        opacity=_max("", "opacity"),
        glossy=("useGlossiness", 1),
    ),
)
