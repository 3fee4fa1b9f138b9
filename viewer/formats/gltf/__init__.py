"""glTF 2.0, as JSON or GLB, and VRM."""

from viewer.formats.contract import Request
from viewer.formats.gltf import extensions, vrm
from viewer.formats.gltf.accessors import Accessors
from viewer.formats.gltf.animations import add_clips
from viewer.formats.gltf.buffers import Buffers
from viewer.formats.gltf.carried import Gatherer
from viewer.formats.gltf.document import Document
from viewer.formats.gltf.materials import Materials
from viewer.formats.gltf.meshes import Meshes
from viewer.formats.gltf.optics import Optics
from viewer.formats.gltf.scene import add_scene, scene_names
from viewer.formats.gltf.targets import Targets
from viewer.formats.gltf.textures import Textures
from viewer.formats.gltf.vrm_avatar import AvatarReader
from viewer.formats.gltf.vrm_dynamics import read_dynamics
from viewer.model import Space

__all__ = ["entries", "load"]


def load(request: Request) -> None:
    builder = request.builder
    document = Document(request.data)
    builder.space = Space(front=vrm.front(document), metres_per_unit=1.0)
    extensions.check(document, builder.report)
    scene = request.chosen(scene_names(document), "scene")
    buffers = Buffers(document, request.resolver)
    accessors = Accessors(document, buffers)
    textures = Textures(document, buffers, request.resolver, builder.report)
    materials = Materials(document, textures, builder)
    meshes = Meshes(document, buffers, accessors, materials, builder)
    optics = Optics(document, builder)
    shown = add_scene(document, scene, accessors, meshes, optics, builder)
    builder.humanoid = vrm.humanoid(document, shown.nodes)
    builder.avatar = AvatarReader(document, builder, shown.nodes, materials.added).read()
    builder.dynamics = read_dynamics(document, shown.nodes, builder)
    targets = Targets(
        document, {"node": shown.nodes, "material": materials.added, "camera": optics.cameras, "light": optics.lights}
    )
    unplayed = add_clips(document, accessors, targets, builder)
    held = {
        "nodes": shown.nodes,
        "skins": shown.skins,
        "meshes": meshes.added,
        "materials": materials.added,
        "cameras": optics.cameras,
        "lights": optics.lights,
        "variants": {index: index for index in range(len(meshes.variants))},
        "animations": {index: index for index in range(len(document.table("animations")))},
    }
    gatherer = Gatherer(document, accessors, meshes, textures, held)
    builder.carried = gatherer.gather(shown, unplayed, whole_file=scene is None)


def entries(request: Request) -> list[str]:
    return scene_names(Document(request.data))
