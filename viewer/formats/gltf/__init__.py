"""glTF 2.0, as JSON or GLB."""

from viewer.formats.contract import Request
from viewer.formats.gltf import extensions
from viewer.formats.gltf.accessors import Accessors
from viewer.formats.gltf.animations import add_clips
from viewer.formats.gltf.buffers import Buffers
from viewer.formats.gltf.document import Document
from viewer.formats.gltf.materials import Materials
from viewer.formats.gltf.meshes import Meshes
from viewer.formats.gltf.scene import add_scene, scene_names
from viewer.model import Space

__all__ = ["entries", "load"]


def load(request: Request) -> None:
    builder = request.builder
    builder.space = Space(metres_per_unit=1.0)
    document = Document(request.data)
    extensions.check(document, builder.report)
    scene = request.chosen(scene_names(document), "scene")
    buffers = Buffers(document, request.resolver)
    accessors = Accessors(document, buffers)
    materials = Materials(document, buffers, request.resolver, builder)
    meshes = Meshes(document, accessors, materials, builder)
    nodes = add_scene(document, scene, accessors, meshes, builder)
    add_clips(document, accessors, nodes, builder)


def entries(request: Request) -> list[str]:
    return scene_names(Document(request.data))
