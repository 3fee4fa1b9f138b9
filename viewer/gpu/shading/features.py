"""Shader variants: the `#define`s that a part needs of the model shaders. Each combination is its own program."""

from typing import NamedTuple, get_args

import numpy as np

from viewer.gpu.shading.blending import BLEND_NUMBERS
from viewer.gpu.shading.toon import OUTLINE_NUMBERS, animates_uvs
from viewer.model import Material, Part, Texture, VertexBlock, Vertices
from viewer.model.material_parameters import FEATURES, TEXTURE_SLOTS, active_features
from viewer.model.materials import Blend, Slot
from viewer.scene.modes import Mode as Mode

MODES: tuple[Mode, ...] = get_args(Mode)
WEIGHT_MODES: tuple[Mode, ...] = ("weights", "bone-colors", "influences", "cap-distance")
SLOTS: tuple[Slot, ...] = tuple(TEXTURE_SLOTS)
# The features that each have a switch in the shader, and code of their own under `shaders/lobes`.
LOBES = tuple(name for name, one in FEATURES.items() if one.extension and one.switch and "pbr" in one.shadings)

# Texture units. OpenGL 3.3 has 48, of which one stage may read 16. Each program numbers its material's maps from 0.
# Units 15 and 31 stay free: moderngl binds there whatever texture it is writing.
MOST_MAPS = 13
ENVIRONMENT_UNIT, BEHIND_UNIT, SHADOW_MASK_UNIT = 13, 14, 16
MORPH_OFFSETS_UNIT, MORPH_TARGETS_UNIT, COPIES_UNIT, SWAY_UNIT = range(17, 21)
CROWD_MATRICES_UNIT, CROWD_ROSTERS_UNIT, VERTEX_MAPS_UNIT, PIECES_UNIT = range(21, 25)
FRAME_BINDING, PALETTE_BINDING, LIGHTING_BINDING = 0, 1, 2

Features = dict[str, int]

NO_STREAMS: Features = dict.fromkeys(
    ("NORMALS", "TANGENTS", "UV0", "UV1", "COLORS", "WEIGHT_VIEW", "TINTED", "OUTLINE"), 0
)
MODE_NUMBERS: Features = {f"SHOW_{mode.upper().replace('-', '_')}": number for number, mode in enumerate(MODES)}

NEARLY_OPAQUE = 0.99  # from this alpha up, a blended texel hides what is behind it
_MATT = 0.5  # from this roughness up, a plain dielectric's reflection is too faint and blurred to look up
# Past MOST_MAPS, maps are left out in this order, and their factors stand alone.
_EXPENDABLE: tuple[Slot, ...] = (
    "occlusion",
    "specular_color",
    "specular",
    "sheen_roughness",
    "clearcoat_roughness",
    "clearcoat_normal",
    "thickness",
)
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
    shadowed: bool = False  # whether the picture has a shadow mask
    outline: bool = False  # whether a toon material's outline is drawn, in place of its surface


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
    return {
        slot: texture
        for slot, texture in material.textures.items()
        if material.shading in FEATURES[TEXTURE_SLOTS[slot].feature].shadings
        and (slot == "base_color" or _has_normal(part))
        and (not TEXTURE_SLOTS[slot].normals or _has_tangent(part, texture))
    }


def is_glass(material: Material, mode: Mode) -> bool:
    """Whether it shows what lies behind by looking that up in the picture."""
    transmits = material.transmission > 0 and material.shading == "pbr"
    return transmits and mode in ("lit", "wireframe") and blend_of(material) == "normal"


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
    animated = animates_uvs(material) and bool(shown)
    shown += ("uv_animation_mask",) if animated else ()
    shaded = mode in ("lit", "wireframe") and material.shading != "unlit" and _has_normal(part)
    physical = shaded and not material.toon
    lobes = active_features(material).intersection(LOBES) if physical else set()
    if not is_glass(material, mode):
        lobes -= {"transmission", "dispersion"}
    textures = _sampled(used_textures(part, material), shown, lobes)
    if not options.outline:
        textures.pop("outline_width", None)
    uv_sets = {texture.uv_set for slot, texture in textures.items() if slot not in ("shine", "matcap")}
    framed = "anisotropy" in lobes or "normal" in textures or "clearcoat_normal" in textures
    uv_sets |= {0} if mode == "uv-checker" or ("anisotropy" in lobes and "tangents" not in streams) else set()
    lit = shaded or (mode in ("clay", "uv-checker", *WEIGHT_MODES) and _has_normal(part))
    normals = (lit or mode == "normals" or "shine" in textures) and "normals" in streams
    return {
        "SHOW": MODES.index(mode),
        "WEIGHT_VIEW": mode in WEIGHT_MODES,
        "TINTED": options.tinted,
        "LIT": lit,
        "PHYSICAL": physical,
        "TOON": shaded and material.toon,
        "OUTLINE": OUTLINE_NUMBERS[material.outline_mode] if options.outline else 0,
        "UV_ANIMATED": animated,
        "GLOSSY": physical and (bool(lobes) or is_glossy(material)),
        "STUDIO": lit and options.studio,
        "PLAIN_STUDIO": lit and options.studio and not options.adjusted,
        "EMITS": (shaded or mode == "emissive") and any(material.emissive),
        "OWN_SPECULAR": physical and (material.ior, material.specular, *material.specular_color) != (1.5, 1, 1, 1, 1),
        "PUNCTUAL": shaded and options.punctual,
        "SHADOWED": lit and options.shadowed,
        **{lobe.upper(): lobe in lobes for lobe in LOBES},
        "MASK": mask,
        "BLEND": is_blended(material, mode),
        "BLENDING": BLEND_NUMBERS[blend_of(material) if mode in ("lit", "unlit") else "normal"],
        "SHINE_ADDED": "shine" in textures and material.shine_added,
        "SHINE_MIRRORS": material.shine_mirrors,
        "HAS_ALPHA": material.alpha_mode == "blend",
        "TWO_SIDED": normals and material.double_sided and part.mode == "triangles",
        "NORMALS": normals,
        "TANGENTS": normals and framed and "tangents" in streams,
        "UV0": 0 in uv_sets and "uv0" in streams,
        "UV1": 1 in uv_sets and "uv1" in streams,
        "COLORS": "colors" in streams and (material.vertex_colors or mode == "vertex-colors"),
        **{f"{slot.upper()}_MAP": _map_flags(textures.get(slot)) for slot in SLOTS},
    }


def left_out_maps(part: Part, material: Material) -> list[Slot]:
    """Those that its lit picture should read, and has no texture unit for."""
    textures, on = used_textures(part, material), active_features(material)
    return _surplus(_switched_on(textures, SLOTS, on))


def _sampled(textures: dict[Slot, Texture], shown: tuple[Slot, ...], lobes: set[str]) -> dict[Slot, Texture]:
    """Those of the `shown` textures that one program reads."""
    wanted = _switched_on(textures, shown, lobes)
    surplus = _surplus(wanted)
    return {slot: textures[slot] for slot in wanted if slot not in surplus}


def _switched_on(textures: dict[Slot, Texture], shown: tuple[Slot, ...], lobes: set[str]) -> list[Slot]:
    off = set(LOBES) - lobes
    return [slot for slot in textures if slot in shown and TEXTURE_SLOTS[slot].feature not in off]


def _surplus(slots: list[Slot]) -> list[Slot]:
    return [slot for slot in _EXPENDABLE if slot in slots][: max(len(slots) - MOST_MAPS, 0)]


def _has_normal(part: Part) -> bool:
    # Lines and points have no face to take a normal from.
    return part.mode == "triangles" or "normals" in part.block.streams


def _has_tangent(part: Part, normal_map: Texture) -> bool:
    """A flat face's tangent comes from the normal map's UVs."""
    streams = part.block.streams
    return ("tangents" if "normals" in streams else f"uv{normal_map.uv_set}") in streams


def is_glossy(material: Material) -> bool:
    plain = material.metallic <= 0 and 1 <= material.ior <= 2 and "metallic_roughness" not in material.textures
    return not plain or material.roughness < _MATT


def _map_flags(texture: Texture | None) -> int:
    if texture is None:
        return 0
    moved = (texture.offset, texture.rotation, texture.scale) != ((0, 0), 0, (1, 1))
    flags = (True, texture.uv_set == 1, texture.wrap[0] == "mirror", texture.wrap[1] == "mirror", moved)
    return sum(flag << bit for bit, flag in enumerate(flags))
