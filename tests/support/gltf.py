"""Small glTF and GLB files, built byte by byte."""

import base64
import io
import json
import struct

import numpy as np
from PIL import Image

TRIANGLE = [[0, 0, 0], [1, 0, 0], [0, 1, 0]]
QUARTER_TURN_Z = [0, 0, 0.5**0.5, 0.5**0.5]

_COMPONENTS = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}
_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


class Gltf:
    """`json` is the document, free to be edited; `binary` is its one buffer. Adding returns the new index."""

    def __init__(self):
        self.json = {"asset": {"version": "2.0"}}
        self.binary = b""

    def add(self, table, **fields):
        self.json.setdefault(table, []).append(fields)
        return len(self.json[table]) - 1

    def view(self, data, **fields):
        offset = len(self.binary)
        self.binary += data + bytes(-len(data) % 4)
        return self.add("bufferViews", buffer=0, byteOffset=offset, byteLength=len(data), **fields)

    def accessor(self, values, dtype="f4", **fields):
        array = np.asarray(values, "<" + dtype)
        return self.add(
            "accessors",
            bufferView=self.view(array.tobytes()),
            componentType=_COMPONENTS[dtype],
            count=len(array),
            type=_TYPES[array[0].size],
            **fields,
        )

    def primitive(self, positions=TRIANGLE, attributes=None, **fields):
        return {"attributes": {"POSITION": self.accessor(positions), **(attributes or {})}, **fields}

    def mesh(self, positions=TRIANGLE, attributes=None, **primitive_fields):
        return self.add("meshes", primitives=[self.primitive(positions, attributes, **primitive_fields)])

    def clip(self, name, node, path, times, values, interpolation="LINEAR"):
        sampler = {
            "input": self.accessor(times),
            "output": self.accessor(values),
            "interpolation": interpolation,
        }
        channel = {"sampler": 0, "target": {"node": node, "path": path}}
        return self.add("animations", name=name, samplers=[sampler], channels=[channel])

    def text(self, uri=None):
        """The JSON, with the buffer at `uri` or else inline."""
        return self._encode({"uri": uri or data_uri(self.binary)})

    def glb(self):
        text = self._encode({})
        chunks = [(b"JSON", text + b" " * (-len(text) % 4)), (b"BIN\0", self.binary)]
        body = b"".join(struct.pack("<I4s", len(data), kind) + data for kind, data in chunks if data)
        return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body

    def write(self, path, *, external=False):
        """GLB or JSON by the extension. With `external`, the buffer goes in a .bin file beside it."""
        path.parent.mkdir(parents=True, exist_ok=True)
        if external:
            path.with_suffix(".bin").write_bytes(self.binary)
            path.write_bytes(self.text(path.with_suffix(".bin").name))
        else:
            path.write_bytes(self.glb() if path.suffix.lower() == ".glb" else self.text())
        return path

    def _encode(self, buffer):
        buffers = {"buffers": [{"byteLength": len(self.binary), **buffer}]} if self.binary else {}
        return json.dumps({**buffers, **self.json}).encode()


def data_uri(data):
    return "data:application/octet-stream;base64," + base64.b64encode(data).decode()


def encoded(pixels, kind="PNG"):
    file = io.BytesIO()
    Image.fromarray(np.asarray(pixels, np.uint8)).save(file, kind)
    return file.getvalue()


def triangle():
    gltf = Gltf()
    gltf.add("nodes", name="triangle", mesh=gltf.mesh())
    return gltf


def arm():
    """The corner (2, 0, 0) of a triangle follows `elbow`, at (1, 0, 0). `bend` takes it to (1, 1, 0)."""
    gltf = Gltf()
    influences = {
        "JOINTS_0": gltf.accessor([[0, 0, 0, 0], [1, 0, 0, 0], [0, 0, 0, 0]], "u1"),
        "WEIGHTS_0": gltf.accessor([[1, 0, 0, 0]] * 3),
    }
    binds = np.stack([np.eye(4), np.eye(4)])
    binds[1, 3, 0] = -1
    gltf.add("nodes", name="shoulder", children=[1])
    gltf.add("nodes", name="elbow", translation=[1, 0, 0])
    gltf.add("nodes", name="sleeve", mesh=gltf.mesh([[0, 0, 0], [2, 0, 0], [0, 1, 0]], influences), skin=0)
    gltf.add("skins", joints=[0, 1], inverseBindMatrices=gltf.accessor(binds))
    gltf.add("scenes", nodes=[0, 2])
    gltf.clip("bend", 1, "rotation", [0, 1], [[0, 0, 0, 1], QUARTER_TURN_Z])
    return gltf
