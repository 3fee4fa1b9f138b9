"""Writes FBX files, binary or text. A numpy array among a record's values is written as an FBX array."""

import base64
import struct
import zlib
from typing import NamedTuple

import numpy as np

TICKS_PER_SECOND = 46_186_158_000


class Rec(NamedTuple):
    name: str
    values: tuple
    children: tuple


def rec(name, *items):
    """The items that are records become children, and the others values."""
    return Rec(name, tuple(i for i in items if not isinstance(i, Rec)), tuple(i for i in items if isinstance(i, Rec)))


def properties(values, version=7400):
    entry, block, head = ("P", "Properties70", 3) if version >= 7000 else ("Property", "Properties60", 2)
    rows = (rec(entry, name, *[""] * head, *(v if isinstance(v, tuple | list) else [v])) for name, v in values.items())
    return rec(block, *rows)


class Scene:
    """Objects and connections. Version 6 has names for ids, and flat values for arrays."""

    def __init__(self, version=7400, creator="tests"):
        self.version, self.creator = version, creator
        self.root = 0 if version >= 7000 else "Model::Scene"
        self.settings, self.templates = {}, []
        self.objects, self.connections, self.sections = [], [], []

    def add(self, type, name, kind="", *children, values=None, to=None, on=None):
        """Returns the object's id. `to` connects it to another, and `on` to a property of that one."""
        label = f"{type}::{name}"
        head = (1000 + len(self.objects), label) if self.version >= 7000 else (label,)
        self.objects.append(rec(type, *head, kind, properties(values or {}, self.version), *children))
        if to is not None:
            self.connect(head[0], to, on)
        return head[0]

    def connect(self, source, destination, on=None):
        values = ("OP", source, destination, on) if on else ("OO", source, destination)
        self.connections.append(rec("C" if self.version >= 7000 else "Connect", *values))

    def template(self, type, name, values):
        self.templates.append(rec("ObjectType", type, rec("PropertyTemplate", name, properties(values))))

    def quad(self, name="quad", *layers, values=None):
        """A unit square in the XY plane, with UVs equal to its positions. Returns the model's id."""
        corners = np.array([[0.0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
        mapping = rec("MappingInformationType", "ByPolygonVertex"), rec("ReferenceInformationType", "Direct")
        uvs = rec("LayerElementUV", 0, rec("Name", "map1"), *mapping, rec("UV", corners[:, :2]))
        data = rec("Vertices", corners), rec("PolygonVertexIndex", np.int32([0, 1, 2, ~3])), uvs, *layers
        if self.version < 7000:
            return self.add("Model", name, "Mesh", *data, values=values, to=self.root)
        model = self.add("Model", name, "Mesh", values=values, to=self.root)
        self.add("Geometry", name, "Mesh", *data, to=model)
        return model

    def records(self):
        return [
            rec("FBXHeaderExtension", rec("FBXVersion", self.version), rec("Creator", self.creator)),
            rec("GlobalSettings", properties(self.settings, self.version)),
            rec("Definitions", *self.templates),
            rec("Objects", *self.objects),
            rec("Connections", *self.connections),
            *self.sections,
        ]

    def binary(self, order="<", deflate=True):
        return binary(self.records(), self.version, order, deflate)

    def text(self):
        return text(self.records(), self.version)


def binary(records, version=7400, order="<", deflate=True):
    head = struct.Struct(order + ("QQQB" if version >= 7500 else "IIIB"))
    out = bytearray(b"Kaydara FBX Binary  \0\x1a" + bytes([order == ">"]) + struct.pack(order + "I", version))

    def write(siblings):
        for record in siblings:
            values, start = _values(record, version), len(out)
            body = b"".join(_binary_value(value, order, deflate) for value in values)
            out.extend(bytes(head.size) + record.name.encode() + body)
            if record.children:
                write(record.children)
            head.pack_into(out, start, len(out), len(values), len(body), len(record.name))
        out.extend(bytes(head.size))

    write(records)
    return bytes(out)


def text(records, version=7400):
    def lines(siblings, indent):
        for record in siblings:
            line = f"{indent}{record.name}: " + ", ".join(map(_text_value, _values(record, version)))
            if record.children:
                yield from (line + " {", *lines(record.children, indent + "\t"), indent + "}")
            else:
                yield line

    heading = f"; FBX {version // 1000}.{version // 100 % 10}.0 project file"
    return "\n".join([heading, *lines(records, ""), ""]).encode()


def _values(record, version):
    if version >= 7000:
        return record.values
    return [one for v in record.values for one in (v.ravel().tolist() if isinstance(v, np.ndarray) else [v])]


def _binary_value(value, order, deflate):
    if isinstance(value, np.ndarray):
        code = {"f4": b"f", "f8": b"d", "i4": b"i", "i8": b"l", "b1": b"b"}[value.dtype.str[1:]]
        raw = value.astype(value.dtype.newbyteorder(order)).tobytes()
        stored = zlib.compress(raw) if deflate else raw
        return code + struct.pack(order + "III", value.size, deflate, len(stored)) + stored
    if isinstance(value, str):
        raw = "\0\1".join(reversed(value.split("::", 1))).encode()
        return b"S" + struct.pack(order + "I", len(raw)) + raw
    if isinstance(value, bytes):
        return b"R" + struct.pack(order + "I", len(value)) + value
    code, layout = (b"D", "d") if isinstance(value, float) else (b"I", "i") if abs(value) < 2**31 else (b"L", "q")
    return code + struct.pack(order + layout, value)


def _text_value(value):
    if isinstance(value, np.ndarray):
        return f"*{value.size} {{\n\ta: {','.join(map(str, (value * 1).ravel().tolist()))}\n}}"
    if isinstance(value, bytes):
        return f',\n "{base64.b64encode(value).decode()}"'
    return '"' + value.replace('"', "&quot;") + '"' if isinstance(value, str) else str(value)
