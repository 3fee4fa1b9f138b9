"""Which extensions are understood. Each is read in the module of the thing it extends."""

from viewer.formats.gltf.document import Document
from viewer.model import ModelError, Report

BASIS = "KHR_texture_basisu"
DRACO = "KHR_draco_mesh_compression"
EMISSIVE_STRENGTH = "KHR_materials_emissive_strength"
INSTANCING = "EXT_mesh_gpu_instancing"
IOR = "KHR_materials_ior"
LIGHTS = "KHR_lights_punctual"
MESHOPT = ("KHR_meshopt_compression", "EXT_meshopt_compression")
PICTURES = ("EXT_texture_webp", "MSFT_texture_dds")
POINTER = "KHR_animation_pointer"
SPECULAR = "KHR_materials_specular"
SPECULAR_GLOSSINESS = "KHR_materials_pbrSpecularGlossiness"
TEXTURE_TRANSFORM = "KHR_texture_transform"
TRANSMISSION = "KHR_materials_transmission"
UNLIT = "KHR_materials_unlit"
VARIANTS = "KHR_materials_variants"
VISIBILITY = "KHR_node_visibility"
VRM_0, VRM_1, VRM_ANIMATION = "VRM", "VRMC_vrm", "VRMC_vrm_animation"
VRM_CONSTRAINT, VRM_MTOON, VRM_SPRINGS = "VRMC_node_constraint", "VRMC_materials_mtoon", "VRMC_springBone"

# What a material is drawn without, and the finding that says so. None is a reason to refuse a file.
UNDRAWN = {
    "KHR_materials_anisotropy": "anisotropy-ignored",
    "KHR_materials_clearcoat": "clearcoat-ignored",
    "KHR_materials_diffuse_transmission": "diffuse-transmission-ignored",
    "KHR_materials_dispersion": "dispersion-ignored",
    "KHR_materials_iridescence": "iridescence-ignored",
    "KHR_materials_sheen": "sheen-ignored",
    "KHR_materials_volume": "volume-ignored",
}

_GEOMETRY = (DRACO, *MESHOPT, "KHR_mesh_quantization", INSTANCING)
_TEXTURES = (BASIS, *PICTURES, TEXTURE_TRANSFORM)
MATERIALS = (EMISSIVE_STRENGTH, IOR, SPECULAR, SPECULAR_GLOSSINESS, TRANSMISSION, UNLIT, VARIANTS, *UNDRAWN)
AVATARS = (VRM_0, VRM_1, VRM_ANIMATION, VRM_CONSTRAINT, VRM_MTOON, VRM_SPRINGS)
KNOWN = frozenset({*_GEOMETRY, *_TEXTURES, *MATERIALS, *AVATARS, LIGHTS, POINTER, VISIBILITY})


def check(document: Document, report: Report) -> None:
    """Refuse a file that requires an unknown extension, and report those it only uses."""
    required = [name for name in document.root.texts("extensionsRequired") if name not in KNOWN]
    if required:
        names, them = ", ".join(map(repr, required)), "them" if len(required) > 1 else "it"
        raise ModelError(f"needs {names}, which rigscope cannot read; export the model without {them}")
    for name in document.root.texts("extensionsUsed"):
        if name not in KNOWN:
            report.add("extension-ignored", name, f"{name} is not supported; the model is shown without it")
