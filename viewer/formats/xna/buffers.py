"""Vertex and index buffers, and the declarations that give vertices their meaning."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from viewer.formats.xna.stream import Reader, Stream, TypeName
from viewer.maths import Floats, Ints
from viewer.maths.colors import srgb_to_linear
from viewer.model import Geometry, ModelError, limits


class Encoding(NamedTuple):
    component: str
    width: int
    unit: int = 1  # the stored number that means 1
    order: tuple[int, ...] | None = None

    @property
    def size(self) -> int:
        return np.dtype(self.component).itemsize * self.width


_COMMON = {
    **{width - 1: Encoding("f4", width) for width in (1, 2, 3, 4)},
    5: Encoding("u1", 4), 6: Encoding("i2", 2), 7: Encoding("i2", 4),
}  # fmt: skip
_ENCODINGS_4 = _COMMON | {
    4: Encoding("u1", 4, 255), 8: Encoding("i2", 2, 32767), 9: Encoding("i2", 4, 32767),
    10: Encoding("f2", 2), 11: Encoding("f2", 4),
}  # fmt: skip
# XNA 3.1 numbers them as Direct3D 9 does.
_ENCODINGS_3 = _COMMON | {
    4: Encoding("u1", 4, 255, (2, 1, 0, 3)), 8: Encoding("u1", 4, 255), 9: Encoding("i2", 2, 32767),
    10: Encoding("i2", 4, 32767), 11: Encoding("u2", 2, 65535), 12: Encoding("u2", 4, 65535),
    15: Encoding("f2", 2), 16: Encoding("f2", 4),
}  # fmt: skip
_USAGES_4 = {0: "position", 1: "color", 2: "uv", 3: "normal", 6: "joints", 7: "weights"}
_USAGES_3 = {0: "position", 1: "weights", 2: "joints", 3: "normal", 5: "uv", 10: "color"}


class Element(NamedTuple):
    offset: int
    encoding: Encoding
    usage: str  # empty for one that is not kept
    usage_index: int


class Declaration(NamedTuple):
    stride: int
    elements: tuple[Element, ...]


@dataclass(frozen=True, eq=False)
class VertexBuffer:
    data: memoryview
    declaration: Declaration | None  # XNA 3.1 leaves it to each part
    big_endian: bool


class IndexBuffer(NamedTuple):
    indices: Ints


class VertexSource(NamedTuple):
    """One way of reading a buffer. Parts with equal sources share their vertices."""

    buffer: VertexBuffer
    declaration: Declaration
    offset: int = 0  # bytes

    @property
    def capacity(self) -> int:
        return max(len(self.buffer.data) - self.offset, 0) // self.declaration.stride


def _declaration(stream: Stream, _: TypeName) -> Declaration:
    if stream.version == 4:
        stride, encodings, usages = 0, _ENCODINGS_3, _USAGES_3
        rows = [stream.values("2xHBxBB") for _ in range(stream.count())]
    else:
        stride, encodings, usages = stream.value("I"), _ENCODINGS_4, _USAGES_4
        rows = [stream.values("4I") for _ in range(stream.count())]
    elements = []
    for offset, encoding, usage, usage_index in rows:
        if encoding not in encodings:
            raise stream.error(f"vertex element format {encoding} is not known")
        elements.append(Element(offset, encodings[encoding], usages.get(usage, ""), usage_index))
    if not elements:
        raise stream.error("a vertex declaration has no elements")
    end = max(element.offset + element.encoding.size for element in elements)
    if stream.version != 4 and end > stride:
        raise stream.error(f"a vertex's elements take {end} bytes, but its stride is {stride}")
    return Declaration(stride or end, tuple(sorted(elements, key=lambda element: element.usage_index)))


def _vertex_buffer(stream: Stream, reader: TypeName) -> VertexBuffer:
    if stream.version == 4:
        return VertexBuffer(stream.take(stream.count()), None, stream.xbox)
    declaration = _declaration(stream, reader)
    return VertexBuffer(stream.take(stream.count() * declaration.stride), declaration, stream.xbox)


def _animated_vertex_buffer(stream: Stream, reader: TypeName) -> VertexBuffer:
    buffer = _vertex_buffer(stream, reader)
    stream.take(1)  # whether it is write-only
    return buffer


def _index_buffer(stream: Stream, _: TypeName) -> IndexBuffer:
    width = 2 if stream.value("?") else 4
    data = stream.take(stream.count())
    return IndexBuffer(np.frombuffer(data, f"{'>' if stream.xbox else '<'}u{width}", len(data) // width))


def _column(source: VertexSource, count: int, element: Element) -> Floats:
    encoding, big_endian = element.encoding, source.buffer.big_endian
    dtype = np.dtype((">" if big_endian else "<") + encoding.component)
    start, strides = source.offset + element.offset, (source.declaration.stride, dtype.itemsize)
    stored: Any = np.ndarray((count, encoding.width), dtype, source.buffer.data, start, strides)
    if big_endian and dtype.itemsize == 1:
        stored = stored[:, ::-1]  # the four bytes are one word
    values: Floats = stored[:, encoding.order or slice(None)].astype(np.float32) / np.float32(encoding.unit)
    return values


def geometry(source: VertexSource, count: int) -> Geometry:
    """The first `count` vertices, of which there must be one at least."""
    limits.check("vertices", count)

    def columns(usage: str, most: int = 1) -> list[Floats]:
        elements = [element for element in source.declaration.elements if element.usage == usage]
        return [_column(source, count, element) for element in elements[:most]]

    positions, normals, joints, weights = (columns(usage) for usage in ("position", "normal", "joints", "weights"))
    if not positions:
        raise ModelError("its vertices have no positions")
    colors = next(iter(columns("color")), None)
    if colors is not None:
        colors[:, :3] = srgb_to_linear(colors[:, :3])
    lanes = min(joints[0].shape[1], weights[0].shape[1]) if joints and weights else 0
    return Geometry(
        positions[0][:, :3],
        normals[0][:, :3] if normals else None,
        uvs=[uvs[:, :2] for uvs in columns("uv", 2)],
        colors=colors,
        joints=joints[0][:, :lanes].astype(np.int32) if lanes else None,
        weights=weights[0][:, :lanes] if lanes else None,
    )


READERS: dict[str, Reader] = {
    "VertexDeclaration": _declaration,
    "VertexBuffer": _vertex_buffer,
    "CpuAnimatedVertexBuffer": _animated_vertex_buffer,
    "IndexBuffer": _index_buffer,
}
