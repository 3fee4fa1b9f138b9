"""Parsing the model in an XNB file."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from viewer.formats.xna import buffers, container, effects, objects, skinning, textures
from viewer.formats.xna.buffers import Declaration, IndexBuffer, VertexBuffer, VertexSource
from viewer.formats.xna.effects import Effect
from viewer.formats.xna.skinning import Skinning
from viewer.formats.xna.stream import Reader, Stream
from viewer.maths import Floats
from viewer.model import ModelError, limits


@dataclass
class Bone:
    name: str
    matrix: Floats
    parent: int | None = None


@dataclass
class MeshPart:
    base_vertex: int
    vertex_count: int
    first_index: int
    triangle_count: int
    shared: tuple[int, ...]  # from 1, or 0 for null: the vertex and index buffers (not in XNA 3.1), then the effect
    vertices: VertexSource | None = None
    indices: IndexBuffer | None = None
    effect: Effect | None = None


class ModelMesh(NamedTuple):
    name: str
    bone: int | None
    parts: list[MeshPart]


class Model(NamedTuple):
    bones: list[Bone]
    meshes: list[ModelMesh]
    root: int
    skinning: Skinning | None


_READERS: dict[str, Reader] = {
    **objects.READERS, **buffers.READERS, **effects.READERS, **skinning.READERS, "Texture2D": textures.embedded,
}  # fmt: skip


def parse(data: bytes) -> Model:
    stream = Stream(container.unpack(data), _READERS)
    stream.root("Model", "open the model that uses it")
    bones = _bones(stream)
    declarations = []
    if stream.version == 4:
        declarations = [stream.object(Declaration, "a vertex declaration") for _ in range(stream.count())]
    meshes = [_mesh(stream, len(bones), declarations) for _ in range(stream.count())]
    root = _bone_reference(stream, len(bones)) or 0
    tag = stream.object()
    shared = [None, *(stream.object() for _ in range(stream.shared_count))]
    for mesh in meshes:
        for part in mesh.parts:
            _link(part, shared, f"mesh {mesh.name}")
    tagged = tag.values() if isinstance(tag, dict) else [tag]
    return Model(bones, meshes, root, next((item for item in tagged if isinstance(item, Skinning)), None))


def _name(stream: Stream) -> str:
    return stream.object(str, "a name") or ""


def _bone_reference(stream: Stream, count: int) -> int | None:
    number: int = stream.value("B" if count < 255 else "I")
    if number > count:
        raise stream.error(f"bone {number - 1} is named, but there are {count}")
    return number - 1 if number else None


def _bones(stream: Stream) -> list[Bone]:
    count = stream.count()
    limits.check("nodes", count)
    bones = [Bone(_name(stream), stream.matrices(1)[0]) for _ in range(count)]
    for bone in bones:
        bone.parent = _bone_reference(stream, count)
        for _ in range(stream.count()):
            _bone_reference(stream, count)  # children only repeat what parents say
    return bones


def _mesh(stream: Stream, bone_count: int, declarations: list[Declaration | None]) -> ModelMesh:
    name, bone = _name(stream), _bone_reference(stream, bone_count)
    stream.take(16)  # the bounding sphere; the builder measures its own
    if stream.version == 4:
        return ModelMesh(name, bone, _old_parts(stream, declarations))
    stream.object()  # the tag
    parts = []
    for _ in range(stream.count()):
        base, vertex_count, first, triangles = stream.values("4i")
        stream.object()  # the tag
        parts.append(MeshPart(base, vertex_count, first, triangles, tuple(stream.varint() for _ in range(3))))
    return ModelMesh(name, bone, parts)


def _old_parts(stream: Stream, declarations: list[Declaration | None]) -> list[MeshPart]:
    """In XNA 3.1 a mesh holds its own buffers."""
    buffer, indices = stream.object(VertexBuffer, "a vertex buffer"), stream.object(IndexBuffer, "an index buffer")
    stream.object()  # the tag
    parts = []
    for _ in range(stream.count()):
        offset, base, vertex_count, first, triangles, layout = stream.values("I4iI")
        if layout >= len(declarations):
            raise stream.error(f"a part names vertex declaration {layout}, but there are {len(declarations)}")
        declaration = declarations[layout]
        source = VertexSource(buffer, declaration, offset) if buffer and declaration else None
        stream.object()  # the tag
        parts.append(MeshPart(base, vertex_count, first, triangles, (stream.varint(),), source, indices))
    return parts


def _link(part: MeshPart, shared: list[Any], where: str) -> None:
    def resource(position: int, expected: type, what: str) -> Any:
        number = part.shared[position]
        if number >= len(shared) or not isinstance(shared[number], expected | None):
            raise ModelError(f"shared resource {number} of {len(shared) - 1} should be {what}, but is not", where=where)
        return shared[number]

    part.effect = resource(-1, Effect, "an effect")
    if len(part.shared) > 1:
        buffer = resource(0, VertexBuffer, "a vertex buffer")
        part.vertices = buffer and VertexSource(buffer, buffer.declaration)
        part.indices = resource(1, IndexBuffer, "an index buffer")
