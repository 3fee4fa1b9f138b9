"""Which extensions are understood. Each is read in the module of the thing it extends."""

from viewer.formats.gltf.document import Document
from viewer.model import ModelError, Report
from viewer.model.material_parameters import FEATURES, PARAMETERS

BASIS = "KHR_texture_basisu"
DRACO = "KHR_draco_mesh_compression"
INSTANCING = "EXT_mesh_gpu_instancing"
LIGHTS = "KHR_lights_punctual"
MESHOPT = ("KHR_meshopt_compression", "EXT_meshopt_compression")
PICTURES = ("EXT_texture_webp", "MSFT_texture_dds")
POINTER = "KHR_animation_pointer"
SPECULAR_GLOSSINESS = "KHR_materials_pbrSpecularGlossiness"
TEXTURE_TRANSFORM = "KHR_texture_transform"
UNLIT = "KHR_materials_unlit"
VARIANTS = "KHR_materials_variants"
VISIBILITY = "KHR_node_visibility"
VRM_0, VRM_1, VRM_ANIMATION = "VRM", "VRMC_vrm", "VRMC_vrm_animation"
VRM_COLLIDER = "VRMC_springBone_extended_collider"
VRM_CONSTRAINT, VRM_MTOON, VRM_SPRINGS = "VRMC_node_constraint", "VRMC_materials_mtoon", "VRMC_springBone"

_GEOMETRY = (DRACO, *MESHOPT, "KHR_mesh_quantization", INSTANCING)
_TEXTURES = (BASIS, *PICTURES, TEXTURE_TRANSFORM)
_PARAMETERS = {row.extension or FEATURES[row.feature].extension for row in PARAMETERS.values()} - {""}
MATERIALS = (*sorted(_PARAMETERS), SPECULAR_GLOSSINESS, UNLIT, VARIANTS)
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
