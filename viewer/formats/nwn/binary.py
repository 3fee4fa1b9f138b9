"""The parser of compiled models. Offsets count from the start of a header or a node."""

import struct
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from viewer.formats.nwn import controllers
from viewer.formats.nwn.records import (
    MESH_KINDS,
    Animation,
    Controller,
    Integers,
    Mesh,
    Model,
    Node,
    Numbers,
    SkinRows,
    named,
)
from viewer.model import ModelError, limits
from viewer.resources.text import decode_text

_START = 12  # of the model block, which pointers count from
_NO_RAW = 0xFFFFFFFF
_BEZIER = 0x10
_TRIANGLES = 3
_LONG_SKIN = 816  # the size of a skin node that has 64 slots
_MOST_REREADS = 16  # of the whole file; a compiler stores each block for one owner
_SKIN_POINTERS = (72, 84, 96, 120, 516, 528, 644, 652, 664, 676)

_KINDS = {
    0x003: "light", 0x005: "emitter", 0x009: "camera", 0x011: "reference", 0x021: "trimesh", 0x061: "skin",
    0x0A1: "animmesh", 0x121: "danglymesh", 0x221: "aabb",
}  # fmt: skip
_RENDER_HINTS = {1: "None", 2: "NormalAndSpecMapped", 3: "NormalTangents"}
_EMITTER_FLAGS = (
    "p2p", "p2p_sel", "affectedbywind", "m_istinted", "bounce", "random", "inherit", "inheritvel", "inherit_local",
    "splat", "inherit_part",
)  # fmt: skip

# Each statement's offset and `struct` layout.
_MESH_FIELDS = {
    "diffuse": (172, "3f"), "ambient": (184, "3f"), "specular": (196, "3f"), "shininess": (208, "f"),
    "shadow": (212, "I"), "beaming": (216, "I"), "render": (220, "I"), "transparencyhint": (224, "I"),
    "bitmap": (232, "64s"), "texture1": (296, "64s"), "texture2": (360, "64s"), "materialname": (424, "64s"),
    "tilefade": (488, "I"), "rotatetexture": (613, "B"),
}  # fmt: skip
_FIELDS = dict.fromkeys(MESH_KINDS, _MESH_FIELDS) | {
    "danglymesh": _MESH_FIELDS | {"displacement": (636, "f"), "tightness": (640, "f"), "period": (644, "f")},
    "animmesh": _MESH_FIELDS | {"sampleperiod": (624, "f")},
    "reference": {"refmodel": (112, "64s"), "reattachable": (176, "I")},
    "light": {
        "flareradius": (112, "f"), "lightpriority": (176, "I"), "ambientonly": (180, "I"), "ndynamictype": (184, "I"),
        "affectdynamic": (188, "I"), "shadow": (192, "I"), "generateflare": (196, "I"), "fadinglight": (200, "I"),
    },
    "emitter": {
        "deadspace": (112, "f"), "blastradius": (116, "f"), "blastlength": (120, "f"), "xgrid": (124, "I"),
        "ygrid": (128, "I"), "spawntype": (132, "I"), "update": (136, "32s"), "render": (168, "32s"),
        "blend": (200, "32s"), "texture": (232, "64s"), "chunkname": (296, "16s"), "twosidedtex": (312, "I"),
        "loop": (316, "I"), "renderorder": (320, "H"),
    },
}  # fmt: skip


def parse(data: bytes) -> Model:
    """Raises `ModelError` with the position of a pointer or a count that leaves the file."""
    return _File(data).model()


def _text(field: bytes) -> str:
    return decode_text(field.partition(b"\0")[0])


def _error(position: int, message: str) -> ModelError:
    return ModelError(message, where=f"byte {position}")


class _File:
    """Every position here counts from the start of the file."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._bytes_followed = 0
        model_size, raw_size = self._read(4, "II")
        self._raw_start: int = _START + model_size
        if (size := self._raw_start + raw_size) > len(data):
            raise _error(len(data), f"the file ends here, but its header promises {size:,} bytes; copy it again")

    def model(self) -> Model:
        if not self._read(_START + 72, "I")[0]:
            raise _error(_START + 72, "the model has no root node")
        scale, supermodel = self._read(_START + 164, "f64s")
        nodes = [self._node(*found) for found in self._walk(_START + 72)]
        clips = [self._animation(self._follow(field, 196)) for field in self._entries(_START + 120, 4)]
        return Model(named(_text(supermodel)), scale, nodes, clips)

    def _animation(self, at: int) -> Animation:
        name = _text(self._read(at + 8, "64s")[0])
        (length,) = self._read(at + 112, "f")
        rows = (self._read(entry, "f32s") for entry in self._entries(at + 184, 36))
        events = [(time, _text(event)) for time, event in rows]
        nodes, may_shade = partial(self._clip_nodes, at + 72), partial(self._may_shade, at + 72)
        return Animation(name, length, events, nodes, may_shade)

    def _clip_nodes(self, root_field: int) -> list[Node]:
        nodes = []
        for at, kind, name, parent in self._walk(root_field):
            node = Node(kind, _text(name), parent, {}, self._controllers(at, kind))
            if kind == "animmesh":
                node.statements["sampleperiod"] = self._read(at + 624, "f")
                node.mesh = self._samples(at)
            nodes.append(node)
        return nodes

    def _may_shade(self, root_field: int) -> bool:
        meshes = (at for at, kind, _, _ in self._walk(root_field) if kind in MESH_KINDS)
        ids = (self._read(entry, "I")[0] for at in meshes for entry in self._entries(at + 84, 12))
        return not controllers.SHADING.keys().isdisjoint(ids)

    def _walk(self, root_field: int) -> Iterator[tuple[int, str, bytes, int | None]]:
        """Each node's position, kind, name and parent, depth first."""
        seen: set[int] = set()
        waiting: list[tuple[int, int | None]] = [(root_field, None)]
        while waiting:
            field, parent = waiting.pop()
            at = self._follow(field, 112)
            if at == _START:
                continue
            if at in seen:
                raise _error(field, f"the node at byte {at} is reached twice")
            name, children, kind = self._read(at + 32, "32s12xI28xI")
            if children:
                waiting += [(entry, len(seen)) for entry in reversed(self._entries(at + 72, 4))]
            seen.add(at)
            yield at, _KINDS.get(kind, "dummy"), name, parent

    def _node(self, at: int, kind: str, name: bytes, parent: int | None) -> Node:
        node = Node(kind, _text(name), parent, {}, self._controllers(at, kind))
        for key, (offset, layout) in _FIELDS.get(kind, {}).items():
            values = self._read(at + offset, layout)
            node.statements[key] = (_text(values[0]),) if layout.endswith("s") else values
        if kind == "emitter":
            (flags,) = self._read(at + 324, "I")
            node.statements |= {key: (flags >> bit & 1,) for bit, key in enumerate(_EMITTER_FLAGS)}
        if kind in MESH_KINDS:
            node.mesh = self._mesh(at, kind)
            if hint := _RENDER_HINTS.get(self._read(at + 228, "I")[0]):
                node.statements["renderhint"] = (hint,)
        return node

    def _controllers(self, at: int, kind: str) -> dict[str, Controller]:
        rows = [self._read(entry, "IHHHB") for entry in self._entries(at + 84, 12)]
        if not rows:
            return {}
        pool = self._array(at + 96, "<f4", 1)[:, 0]
        names = controllers.names_by_id(kind, {row[0]: row[4] & 0xF for row in rows})
        found: dict[str, Controller] = {}
        for number, count, first_time, first_value, columns in rows:
            if not count or (name := names.get(number)) is None:
                continue
            width = controllers.WIDTHS[name]
            parts = 3 if columns & _BEZIER else 1
            times, values = pool[first_time:][:count], pool[first_value:][: count * parts * width]
            if len(times) == count and len(values) == count * parts * width and (parts == 3 or columns >= width):
                keys = values.reshape(count, parts, width)
                curved = parts == 3 and name not in ("orientation", "detonate")
                found[name] = Controller(times, keys[:, 0], keys[:, 1:] if curved else None)
        return found

    def _mesh(self, at: int, kind: str) -> Mesh:
        count, uv_sets = self._read(at + 560, "HH")
        positions = self._raw(at + 556, "<f4", count, 3)
        mesh = Mesh(np.empty((0, 3)) if positions is None else positions, self._array(at + 120, "<u2", 16)[:, 13:])
        mesh.index_list = self._index_list(at)
        mesh.uvs = self._raw(at + 564, "<f4", count, 2) if uv_sets else None
        mesh.normals = self._raw(at + 580, "<f4", count, 3)
        mesh.tangents = self._tangents(at, count)
        if (colors := self._raw(at + 584, "u1", count, 4)) is not None:
            mesh.colors = colors / np.float32(255)
        if kind == "danglymesh":
            mesh.constraints = self._array(at + 624, "<f4", 1)[:, 0]
        if kind == "skin":
            mesh.skin = self._skin(at, count)
        return mesh

    def _index_list(self, at: int) -> "Integers | None":
        if self._read(at + 548, "B")[0] != _TRIANGLES:
            return None
        counts = self._array(at + 516, "<u4", 1)[:, 0].tolist()
        starts = self._entries(at + 528, 4)
        lists = [self._raw(field, "<u2", count // 3, 3) for count, field in zip(counts, starts, strict=False)]
        found = [triangles for triangles in lists if triangles is not None]
        limits.check("indices", sum(triangles.size for triangles in found), f"byte {at + 516}")
        return np.concatenate(found) if found else None

    def _tangents(self, at: int, count: int) -> "Numbers | None":
        """Older compilers keep other things in these fields, so only unit vectors are believed."""
        try:
            vectors, signs = self._raw(at + 600, "<f4", count, 3), self._raw(at + 608, "<f4", count, 1)
        except ModelError:
            return None
        if vectors is None or signs is None or not np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=0.01):
            return None
        return np.hstack([vectors, signs])

    def _skin(self, at: int, count: int) -> SkinRows | None:
        weights, slots = self._raw(at + 636, "<f4", count, 4), self._raw(at + 640, "<u2", count, 4)
        if weights is None or slots is None:
            return None
        # Nothing gives the table's length. It is the short one if a block of this node lies where the long one would.
        blocks = (self._read(at + offset, "II") for offset in _SKIN_POINTERS)
        short = any(size and at < _START + pointer < at + _LONG_SKIN for pointer, size in blocks)
        table = [*self._read(at + 688, "17h"), *[-1] * 47] if short else list(self._read(at + 688, "64h"))
        return SkinRows(weights, np.where(slots == 0xFFFF, -1, slots.astype(np.int32)), table)

    def _samples(self, at: int) -> Mesh:
        (count,) = self._read(at + 560, "H")

        def sets(field: int, width: int) -> "Numbers | None":
            pointer, set_count = self._read(field, "I4xI")
            if not (pointer and set_count and count):
                return None
            start = self._follow(field, 4 * count * set_count * width)
            return self._numbers(start, "<f4", count, set_count * width).reshape(count, -1, width).swapaxes(0, 1)

        no_faces = np.empty((0, 3), int)
        return Mesh(np.empty((0, 3)), no_faces, position_sets=sets(at + 664, 3), uv_sets=sets(at + 668, 2))

    def _read(self, at: int, layout: str) -> tuple[Any, ...]:
        try:
            return struct.unpack_from("<" + layout, self._data, at)
        except struct.error:
            raise _error(at, f"a field runs past the end of the file at byte {len(self._data)}") from None

    def _follow(self, field: int, size: int, base: int = _START) -> int:
        """Where the pointer at `field` leads, if `size` bytes fit there."""
        start: int = base + self._read(field, "I")[0]
        if start + size > len(self._data):
            message = f"an offset asks for {size:,} bytes at byte {start}, but the file ends at byte {len(self._data)}"
            raise _error(field, message)
        self._bytes_followed += size
        if self._bytes_followed > _MOST_REREADS * len(self._data):
            raise _error(field, "its offsets lead to the same bytes again and again; compile it again")
        return start

    def _entries(self, field: int, size: int) -> range:
        """The position of each entry of an array."""
        pointer, count = self._read(field, "II")
        if not count:
            return range(0)
        if not pointer:
            raise _error(field, f"a list of {count:,} entries has no offset")
        start = self._follow(field, count * size)
        return range(start, start + count * size, size)

    def _array(self, field: int, dtype: str, width: int) -> NDArray[Any]:
        entries = self._entries(field, np.dtype(dtype).itemsize * width)
        return self._numbers(entries.start, dtype, len(entries), width)

    def _raw(self, field: int, dtype: str, count: int, width: int) -> "NDArray[Any] | None":
        if not count or self._read(field, "I")[0] == _NO_RAW:
            return None
        start = self._follow(field, np.dtype(dtype).itemsize * count * width, self._raw_start)
        return self._numbers(start, dtype, count, width)

    def _numbers(self, start: int, dtype: str, count: int, width: int) -> NDArray[Any]:
        return np.frombuffer(self._data, dtype, count * width, start).reshape(count, width)
