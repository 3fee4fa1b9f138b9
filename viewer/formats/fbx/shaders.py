"""Where each authoring tool's physically based shader keeps its inputs."""

from typing import NamedTuple


class Input(NamedTuple):
    """The names of properties, after the shader's prefix."""

    value: str = ""
    map: str = ""  # the one a texture is connected to, where that is not `value`
    switch: str = ""  # the map counts unless this is off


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


def _stingray(value: str, stem: str) -> Input:
    return Input(value, f"TEX_{stem}_map", f"use_{stem}_map")


def _max(value: str, stem: str = "") -> Input:
    return Input(value, f"{stem or value}_map", f"{stem or value}_map_on")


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
