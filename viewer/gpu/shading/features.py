"""Shader variants: the `#define`s that a part needs of the model shaders. Each combination is its own program."""

import math
import struct
from typing import Literal, NamedTuple, get_args

import numpy as np

from viewer.gpu.shading.blending import BLEND_NUMBERS
from viewer.model import Material, Part, Texture, VertexBlock, Vertices
from viewer.model.materials import Blend, Slot

Mode = Literal[
    "lit",
    "unlit",
    "clay",
    "wireframe",  # over the lit model
    "normals",
    "uv-checker",
    "vertex-colors",
    "weights",  # of `Look.bones`
    "bone-colors",
    "influences",  # how many bones move each vertex
    "cap-distance",  # how far `ModelInstance.influence_cap` moves each vertex
    "base-color",
    "alpha",
    "metallic",
    "roughness",
    "normal-map",
    "occlusion",
    "emissive",
]
MODES: tuple[Mode, ...] = get_args(Mode)
WEIGHT_MODES: tuple[Mode, ...] = ("weights", "bone-colors", "influences", "cap-distance")
SLOTS: tuple[Slot, ...] = get_args(Slot)

# Texture units; a slot's is its position in SLOTS.
MORPH_OFFSETS_UNIT, MORPH_TARGETS_UNIT, COPIES_UNIT, ENVIRONMENT_UNIT, SWAY_UNIT = range(len(SLOTS), len(SLOTS) + 5)
CROWD_MATRICES_UNIT, CROWD_ROSTERS_UNIT = SWAY_UNIT + 1, SWAY_UNIT + 2
VERTEX_MAPS_UNIT = SWAY_UNIT + 3
FRAME_BINDING, PALETTE_BINDING, LIGHTING_BINDING = 0, 1, 2

Features = dict[str, int]

NO_STREAMS: Features = dict.fromkeys(("NORMALS", "TANGENTS", "UV0", "UV1", "COLORS", "WEIGHT_VIEW", "TINTED"), 0)
MODE_NUMBERS: Features = {f"SHOW_{mode.upper().replace('-', '_')}": number for number, mode in enumerate(MODES)}

_MATT = 0.5  # from this roughness up, a plain dielectric's reflection is too faint and blurred to look up
_AS_AUTHORED: tuple[Mode, ...] = ("lit", "wireframe", "unlit")
_SLOTS_SHOWN: dict[Mode, tuple[Slot, ...]] = {
    "lit": SLOTS,
    "wireframe": SLOTS,
    "unlit": ("base_color",),
    "base-color": ("base_color",),
    "alpha": ("base_color",),
    "metallic": ("metallic_roughness",),
    "roughness": ("metallic_roughness",),
    "normal-map": ("normal",),
    "occlusion": ("occlusion",),
    "emissive": ("emissive",),
}


class ShaderOptions(NamedTuple):
    """What one pass asks of every part."""

    mode: Mode = "lit"  # "wireframe" is the pass that draws the wires
    punctual: bool = False  # whether any of the models' own lights shine
    studio: bool = True  # whether the environment is the default one
    crowd: bool = False  # whether the instances drawn are members of a crowd
    tinted: bool = False
    cap: int | None = None  # the most influences that a vertex may use
    adjusted: bool = True  # whether the light may be turned, or the exposure changed


def deformation_features(vertices: Vertices, block: VertexBlock, skinned: bool) -> Features:
    """The vertex stage's defines: skinning, morphing and sway."""
    influences, loose = 0, False
    if skinned and vertices.weights is not None:
        weights = vertices.weights[block.rows, : block.influences]
        influences = block.influences
        loose = bool((np.abs(np.einsum("ij->i", weights) - 1) > 1e-5).any())
    return {
        "INFLUENCES": influences,
        "LOOSE_WEIGHTS": loose,
        "MORPH_TEXELS": texels_per_vertex(block),
        "SWAYS": block.sway is not None,
    }


def texels_per_vertex(block: VertexBlock) -> int:
    if not block.morphs:
        return 0
    if any(target.tangents is not None for target in block.morphs):
        return 3
    return 2 if any(target.normals is not None or target.uvs is not None for target in block.morphs) else 1


def used_textures(part: Part, material: Material) -> dict[Slot, Texture]:
    """The material's textures that any display mode may show."""
    slots: list[Slot] = ["base_color"]
    if _has_normal(part):
        slots += ["shine"] if material.unlit else SLOTS[1:]
    if "normal" in slots and not _has_tangent(part, material):
        slots.remove("normal")
    return {slot: material.textures[slot] for slot in slots if slot in material.textures}


def is_blended(material: Material, mode: Mode) -> bool:
    """Whether it is drawn after the solid parts, farthest first."""
    return mode in _AS_AUTHORED and (
        material.alpha_mode == "blend" or material.transmission > 0 or not material.writes_depth
    )


def blend_of(material: Material) -> Blend:
    return material.blend if material.alpha_mode == "blend" else "normal"


def surface_features(part: Part, material: Material, options: ShaderOptions) -> Features:
    """The fragment stage's defines."""
    streams, mode = part.block.streams, options.mode
    mask = material.alpha_mode == "mask" and mode != "alpha"
    shown = (*_SLOTS_SHOWN.get(mode, ()), *SLOTS[:mask])
    textures = {slot: texture for slot, texture in used_textures(part, material).items() if slot in shown}
    uv_sets = {texture.uv_set for slot, texture in textures.items() if slot != "shine"}
    uv_sets |= {0} if mode == "uv-checker" else set()
    physical = mode in ("lit", "wireframe") and not material.unlit and _has_normal(part)
    lit = physical or (mode in ("clay", "uv-checker", *WEIGHT_MODES) and _has_normal(part))
    normals = (lit or mode == "normals" or "shine" in textures) and "normals" in streams
    return {
        "SHOW": MODES.index(mode),
        "WEIGHT_VIEW": mode in WEIGHT_MODES,
        "TINTED": options.tinted,
        "LIT": lit,
        "PHYSICAL": physical,
        "GLOSSY": physical and _is_glossy(material),
        "STUDIO": lit and options.studio,
        "PLAIN_STUDIO": lit and options.studio and not options.adjusted,
        "EMITS": (physical or mode == "emissive") and any(material.emissive),
        "OWN_SPECULAR": physical and (material.ior, material.specular, *material.specular_color) != (1.5, 1, 1, 1, 1),
        "PUNCTUAL": physical and options.punctual,
        "TRANSMISSIVE": physical and material.transmission > 0,
        "MASK": mask,
        "BLEND": is_blended(material, mode),
        "BLENDING": BLEND_NUMBERS[blend_of(material) if mode in ("lit", "unlit") else "normal"],
        "SHINE_ADDED": "shine" in textures and material.shine_added,
        "SHINE_MIRRORS": material.shine_mirrors,
        "HAS_ALPHA": material.alpha_mode == "blend",
        "TWO_SIDED": normals and material.double_sided and part.mode == "triangles",
        "NORMALS": normals,
        "TANGENTS": normals and "normal" in textures,
        "UV0": 0 in uv_sets and "uv0" in streams,
        "UV1": 1 in uv_sets and "uv1" in streams,
        "COLORS": "colors" in streams and (material.vertex_colors or mode == "vertex-colors"),
        **{f"{slot.upper()}_MAP": _map_flags(textures.get(slot)) for slot in SLOTS},
    }


def material_uniform(material: Material) -> bytes:
    """The value of `material` in `shaders/material.glsl`."""
    reflectance = ((material.ior - 1) / (abs(material.ior) + 1)) ** 2
    values = [
        *material.base_color,
        *(channel * material.emissive_strength for channel in material.emissive),
        material.alpha_cutoff,
        _fraction(material.metallic),
        _fraction(material.roughness),
        material.normal_scale,
        material.occlusion_strength,
        *(channel * reflectance for channel in material.specular_color),
        _fraction(material.specular),
        *[_fraction(material.transmission), 0, 0, 0],
        *material.shine_color,
        _fraction(material.shine_strength),
    ]
    for slot in SLOTS:
        values += _uv_rows(material.textures[slot]) if slot in material.textures else [0] * 8
    return struct.pack(f"{len(values)}f", *(min(max(value, -1e30), 1e30) for value in values))


def _uv_rows(texture: Texture) -> list[float]:
    cos, sin = math.cos(texture.rotation), math.sin(texture.rotation)
    (across, down), (left, top) = texture.scale, texture.offset
    return [cos * across, sin * down, left, 0, -sin * across, cos * down, top, 0]


def _fraction(value: float) -> float:
    return min(max(value, 0.0), 1.0)


def _has_normal(part: Part) -> bool:
    # Lines and points have no face to take a normal from.
    return part.mode == "triangles" or "normals" in part.block.streams


def _has_tangent(part: Part, material: Material) -> bool:
    """A flat face's tangent comes from the normal map's UVs."""
    streams, texture = part.block.streams, material.textures.get("normal")
    return texture is not None and ("tangents" if "normals" in streams else f"uv{texture.uv_set}") in streams


def _is_glossy(material: Material) -> bool:
    plain = material.metallic <= 0 and 1 <= material.ior <= 2 and "metallic_roughness" not in material.textures
    return not plain or material.roughness < _MATT


def _map_flags(texture: Texture | None) -> int:
    if texture is None:
        return 0
    moved = (texture.offset, texture.rotation, texture.scale) != ((0, 0), 0, (1, 1))
    flags = (True, texture.uv_set == 1, texture.wrap[0] == "mirror", texture.wrap[1] == "mirror", moved)
    return sum(flag << bit for bit, flag in enumerate(flags))
