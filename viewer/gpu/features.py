"""What a part needs of the model shaders. Each combination is a program of its own."""

import struct

import numpy as np

from viewer.gpu.morphs import texels_per_vertex
from viewer.model import Material, Part, Texture, VertexBlock, Vertices
from viewer.model.materials import Slot

SLOTS: tuple[Slot, ...] = ("base_color", "metallic_roughness", "normal", "occlusion", "emissive")

# Texture units; a slot's is its position in SLOTS.
MORPH_OFFSETS_UNIT, MORPH_TARGETS_UNIT = len(SLOTS), len(SLOTS) + 1
FRAME_BINDING, PALETTE_BINDING = 0, 1

Features = dict[str, int]

NO_STREAMS: Features = dict.fromkeys(("NORMALS", "TANGENTS", "UV0", "UV1", "COLORS"), 0)


def deformation_features(vertices: Vertices, block: VertexBlock, skinned: bool) -> Features:
    """Those that decide where a vertex goes."""
    influences, loose = 0, False
    if skinned and vertices.weights is not None:
        weights = vertices.weights[block.rows, : block.influences]
        influences = block.influences
        loose = bool((np.abs(np.einsum("ij->i", weights) - 1) > 1e-5).any())
    return {"INFLUENCES": influences, "LOOSE_WEIGHTS": loose, "MORPH_TEXELS": texels_per_vertex(block)}


def used_textures(part: Part, material: Material) -> dict[Slot, Texture]:
    slots = list(SLOTS if _is_lit(part, material) else SLOTS[:1])
    if "normal" in slots and not {"normals", "tangents"} <= part.block.streams:
        slots.remove("normal")
    return {slot: material.textures[slot] for slot in slots if slot in material.textures}


def surface_features(part: Part, material: Material) -> Features:
    """Those that decide a pixel's colour."""
    streams, lit, textures = part.block.streams, _is_lit(part, material), used_textures(part, material)
    uv_sets = {texture.uv_set for texture in textures.values()}
    normals = lit and "normals" in streams
    return {
        "LIT": lit,
        "MASK": material.alpha_mode == "mask",
        "BLEND": material.alpha_mode == "blend",
        "TWO_SIDED": normals and material.double_sided and part.mode == "triangles",
        "NORMALS": normals,
        "TANGENTS": "normal" in textures,
        "UV0": 0 in uv_sets and "uv0" in streams,
        "UV1": 1 in uv_sets and "uv1" in streams,
        "COLORS": "colors" in streams,
        **{f"{slot.upper()}_MAP": _map_flags(textures.get(slot)) for slot in SLOTS},
    }


def material_uniform(material: Material) -> bytes:
    """The value of `material` in `shaders/model.frag`."""
    return struct.pack(
        "12f",
        *material.base_color,
        *material.emissive,
        material.alpha_cutoff,
        min(max(material.metallic, 0.0), 1.0),
        min(max(material.roughness, 0.0), 1.0),
        material.normal_scale,
        material.occlusion_strength,
    )


def _is_lit(part: Part, material: Material) -> bool:
    # Lines and points have no face to take a normal from.
    return not material.unlit and (part.mode == "triangles" or "normals" in part.block.streams)


def _map_flags(texture: Texture | None) -> int:
    if texture is None:
        return 0
    return 1 + 2 * (texture.uv_set == 1) + 4 * (texture.wrap[0] == "mirror") + 8 * (texture.wrap[1] == "mirror")
