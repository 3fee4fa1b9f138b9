"""Parsing the model in an XNB file."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from viewer.formats.xna import better_skinned, buffers, container, effects, objects, skinning, textures
from viewer.formats.xna.better_skinned import ModelExtra
from viewer.formats.xna.buffers import Declaration, IndexBuffer, VertexBuffer, VertexSource
from viewer.formats.xna.effects import Effect
from viewer.formats.xna.skinning import Skinning
from viewer.formats.xna.stream import Reader, Stream
from viewer.maths import Floats
from viewer.model import ModelError, Report, limits
from viewer.model.errors import PastLimit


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
    skinning: Skinning | ModelExtra | None


_READERS: dict[str, Reader] = {
    **objects.READERS, **buffers.READERS, **effects.READERS, **skinning.READERS, "Texture2D": textures.embedded,
    **better_skinned.READERS,
}  # fmt: skip

# What can follow a tag, as patterns of bytes.
_PARTS = rb"(?!\0\0)..\0\0(?:...\0){4}"  # a count, and a part's numbers
_DECLARATION = rb"[^\0]\0{3}[\x01-\x20]\0{3}"  # a stride, and a count of elements
_REFERENCES = rb"[^\0]{3}"


def parse(data: bytes, report: Report) -> Model:
    return _Parser(Stream(container.unpack(data), _READERS), report).model()


class _Parser:
    """A tag is any object that the game likes. One that cannot be read is passed over by finding what must follow."""

    def __init__(self, stream: Stream, report: Report) -> None:
        self._stream, self._report = stream, report
        self._old = stream.version == 4
        self._bone_count = 0
        self._parts_are_tagged = False
        self._declarations: list[Declaration | None] = []
        self._highest = 0  # of the shared resources named so far; they are numbered as they are first named

    def model(self) -> Model:
        stream = self._stream
        stream.root("Model", "open the model that uses it")
        bones = _bones(stream)
        self._bone_count = len(bones)
        if self._old:
            self._declarations = [stream.object(Declaration, "a vertex declaration") for _ in range(stream.count())]
        meshes = [self._mesh(following) for following in reversed(range(stream.count()))]
        root = _bone_reference(stream, len(bones)) or 0
        tag = self._model_tag(meshes)
        tagged = tag.values() if isinstance(tag, dict) else [tag]
        return Model(bones, meshes, root, next((one for one in tagged if isinstance(one, Skinning | ModelExtra)), None))

    def _mesh(self, meshes_left: int) -> ModelMesh:
        stream = self._stream
        name, bone = self._mesh_heading()
        buffer = indices = None
        if self._old:  # in XNA 3.1 a mesh holds its own buffers
            buffer = stream.object(VertexBuffer, "a vertex buffer")
            indices = stream.object(IndexBuffer, "an index buffer")
        tests = [self._parts_follow, self._tagged_parts_follow]
        self._inner_tag(f"mesh {name}", _PARTS, *(tests[::-1] if self._parts_are_tagged else tests))
        parts = []
        for parts_left in reversed(range(stream.count())):
            offset, *drawn, layout = self._part_heading()
            self._inner_tag(f"mesh {name}", _REFERENCES, partial(self._part_ends, parts_left, meshes_left))
            part = MeshPart(drawn[0], drawn[1], drawn[2], drawn[3], self._references(), indices=indices)
            if buffer and (declaration := self._declarations[layout]):
                part.vertices = VertexSource(buffer, declaration, offset)
            self._highest = max(self._highest, *part.shared)
            parts.append(part)
        return ModelMesh(name, bone, parts)

    def _mesh_heading(self) -> tuple[str, int | None]:
        heading = _name(self._stream), _bone_reference(self._stream, self._bone_count)
        self._stream.take(16)  # the bounding sphere; the builder measures its own
        return heading

    def _part_heading(self) -> tuple[int, ...]:
        """The offset in bytes, base vertex, vertex count, first index, triangle count and declaration."""
        if not self._old:
            return 0, *self._stream.values("4i"), 0
        heading = self._stream.values("I4iI")
        if heading[-1] >= (count := len(self._declarations)):
            raise self._stream.error(f"a part names vertex declaration {heading[-1]}, but there are {count}")
        return heading

    def _references(self) -> tuple[int, ...]:
        return tuple(self._stream.varint() for _ in range(1 if self._old else 3))

    def _inner_tag(self, where: str, pattern: bytes, *follows: Callable[[], bool]) -> None:
        start = self._stream.position
        try:
            self._stream.object()
        except ModelError as error:
            self._pass_over(error, where, start + 1, pattern, *follows)

    def _model_tag(self, meshes: list[ModelMesh]) -> Any:
        """Reads the shared resources too, which follow it."""
        stream, start, tag = self._stream, self._stream.position + 1, None

        def ends_file() -> bool:
            self._link(meshes, self._highest)
            return bool(stream.left) == (self._highest < stream.shared_count)  # a tag may share objects too

        try:
            tag = stream.object()
            start = stream.position  # a game may have added fields to a tag that we know
            self._link(meshes, self._highest)
        except ModelError as error:
            first = stream.numbers_of(effects.READERS if self._old else ("VertexBuffer", "CpuAnimatedVertexBuffer"))
            self._pass_over(error, "the model", start, first + (b"" if self._old else _DECLARATION), ends_file)
            self._link(meshes, self._highest)
        return tag

    def _pass_over(self, error: ModelError, where: str, start: int, pattern: bytes, *fits: Callable[[], bool]) -> None:
        """Each of `fits` is a test of what follows the tag, the surest first."""
        if isinstance(error, PastLimit) or not any(self._stream.resync(start, pattern, test) for test in fits):
            raise error
        cause = error.message.partition(";")[0]
        self._report.add("tag-dropped", where, f"its tag was passed over, with any animation in it: {cause}")

    def _link(self, meshes: list[ModelMesh], count: int) -> None:
        shared = [None, *(self._stream.object() for _ in range(min(count, self._stream.shared_count)))]
        for mesh in meshes:
            for part in mesh.parts:
                _link(part, shared, f"mesh {mesh.name}")

    def _parts_follow(self) -> bool:
        self._stream.count(20)
        if not self._is_part():
            return False
        self._stream.object()
        return self._are_references()

    def _tagged_parts_follow(self) -> bool:
        """Their own tags are unknown too."""
        self._stream.count(20)
        reader = self._stream.peek_type() if self._is_part() else None
        self._parts_are_tagged = reader is not None and reader.kind not in _READERS
        return self._parts_are_tagged

    def _part_ends(self, parts_left: int, meshes_left: int) -> bool:
        """XNA 3.1 has one reference here, which is too little to tell from a tag's own bytes."""
        if self._old or not self._are_references():
            return False
        if parts_left:
            return self._is_part()
        if meshes_left:
            return self._mesh_heading()[1] is not None
        return _bone_reference(self._stream, self._bone_count) is not None

    def _is_part(self) -> bool:
        _, base, vertex_count, first, triangles, _ = self._part_heading()
        in_range = all(0 <= number < 1 << 24 for number in (base, first, triangles))
        return in_range and first % 3 == 0 and 3 <= vertex_count <= 3 * triangles

    def _are_references(self) -> bool:
        highest, numbers = self._highest, self._references()
        for number in numbers:
            if not 0 < number <= highest + 1:
                return False
            highest = max(highest, number)
        return highest <= self._stream.shared_count and len(set(numbers)) == len(numbers)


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
