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


# Stingray's own lighting, which every one of its materials carries.
ENVIRONMENT = ("TEX_global_diffuse_cube", "TEX_global_specular_cube", "TEX_brdf_lut")
UNDRAWN_LOBES = {  # by the input that turns it on: the finding's code and what is lost
    "coat": ("clearcoat-ignored", "clear coat"),
    "coating": ("clearcoat-ignored", "clear coat"),
    "sheen": ("sheen-ignored", "sheen"),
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
