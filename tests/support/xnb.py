"""XNB models, built byte by byte."""

import struct

import numpy as np

TRIANGLE = [(0, 0, 0), (0, 1, 0), (1, 0, 0)]  # clockwise, seen from +Z
KEYFRAME, CLIP = "Game.Keyframe, Game", "Game.AnimationClip, Game"
MATRIX = "Microsoft.Xna.Framework.Matrix, Microsoft.Xna.Framework, Version=4.0.0.0"


def pack(layout, *values):
    return struct.pack("<" + layout, *values)


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def string(text):
    return varint(len(text.encode())) + text.encode()


def moved(x=0, y=0, z=0):
    return pack("16f", 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, y, z, 1)


UNMOVED = moved()


class Xnb:
    def __init__(self, version=5, platform="w"):
        self.version, self.platform = version, platform
        self.order = ">" if platform == "x" else "<"
        self.readers, self.shared = [], []

    def obj(self, kind, data, *arguments):
        name = f"Microsoft.Xna.Framework.Content.{kind}Reader"
        if arguments:
            name += f"`{len(arguments)}[{','.join(f'[{argument}]' for argument in arguments)}]"
        if name not in self.readers:
            self.readers.append(name)
        return varint(self.readers.index(name) + 1) + data

    def text(self, text):
        return b"\0" if text is None else self.obj("String", string(text))

    def items(self, items, *types):
        return self.obj("List" if len(types) == 1 else "Dictionary", pack("I", len(items)) + b"".join(items), *types)

    def share(self, data):
        if data not in self.shared:
            self.shared.append(data)
        return varint(self.shared.index(data) + 1)

    def basic_effect(self, texture="", diffuse=(1, 1, 1), alpha=1, colored=False):
        return self.obj("BasicEffect", string(texture) + pack("11f?", *diffuse, *[0] * 6, 16, alpha, colored))

    def skinning(self, keys, *, boxed=False, names_first=False, numbered=False):
        """Joints "hip" and "knee", the second 1 above the first, and a clip of (joint, seconds, matrix) keys."""

        def member(kind, data):
            return self.obj(kind, data) if boxed else data

        def record(kind, data):
            return self.obj(kind, data) if boxed else self.obj("Reflective", data, f"Game.{kind}, Game")

        frames = [
            member("Int32", pack("i", joint))
            + member("TimeSpan", pack("q", int(time * 1e7)))
            + member("Matrix", matrix)
            for joint, time, matrix in keys
        ]
        listed = self.items([record("Keyframe", frame) for frame in frames], KEYFRAME)
        clip = record("AnimationClip", member("TimeSpan", pack("q", 2 * 10**7)) + listed)
        members = (
            self.items([self.text("kick") + clip], "System.String", CLIP)
            + self.items([moved(), moved(y=1)], MATRIX)
            + self.items([moved(), moved(y=-1)], MATRIX)
            + self.items([pack("i", -1), pack("i", 0)], "System.Int32")
        )
        names = self.items([self.text("hip"), self.text("knee")], "System.String")
        if numbered:
            pairs = [self.text("knee") + pack("i", 1), self.text("hip") + pack("i", 0)]
            names = self.items(pairs, "System.String", "System.Int32")
        return record("SkinningData", names + members if names_first else members + names)

    def model(
        self,
        bones=(("root", None, UNMOVED),),
        meshes=(0,),
        *,
        root=0,
        tag=b"\0",
        effect=None,
        triangles=1,
        mesh_tag=b"\0",
        part_tag=b"\0",
    ):
        """Mesh n is under bone `meshes[n]`: `TRIANGLE` at z = n, weighted to joint 1, from one shared buffer."""

        def bone(index):
            return pack("B" if len(bones) < 255 else "I", 0 if index is None else index + 1)

        old = self.version == 4
        lanes = bytes([0, 0, 0, 1] if self.platform == "x" else [1, 0, 0, 0])
        data = b"".join(
            struct.pack(self.order + "7f", x, y, z, 1, 0, 0, 0) + lanes
            for z in range(len(meshes))
            for x, y, _ in TRIANGLE
        )
        declaration = pack("14I", 32, 3, 0, 2, 0, 0, 12, 3, 7, 0, 28, 5, 6, 0)
        vertices = self.obj(
            "VertexBuffer", (pack("I", len(data)) if old else declaration + pack("I", len(data) // 32)) + data
        )
        indices = self.obj("IndexBuffer", pack("?I", True, 6) + np.arange(3).astype(self.order + "u2").tobytes())

        body = pack("I", len(bones)) + b"".join(self.text(name) + matrix for name, _, matrix in bones)
        body += b"".join(bone(parent) + pack("I", 0) for _, parent, _ in bones)
        if old:
            elements = [pack("HH4B", 0, at, kind, 0, use, 0) for at, kind, use in ((0, 2, 0), (12, 3, 1), (28, 5, 2))]
            body += pack("I", 1) + self.obj("VertexDeclaration", pack("I", 3) + b"".join(elements))
        body += pack("I", len(meshes))
        for number, parent in enumerate(meshes):
            body += self.text(f"mesh{number}") + bone(parent) + bytes(16)
            if old:
                body += vertices + indices + mesh_tag + pack("I6i", 1, 0, 3 * number, 3, 0, triangles, 0) + part_tag
            else:
                body += mesh_tag + pack("I4i", 1, 3 * number, 3, 0, triangles) + part_tag
                body += self.share(vertices) + self.share(indices)
            body += self.share(effect or self.basic_effect())
        return self.file(self.obj("Model", body + bone(root) + tag))

    def parts(self, elements, rows, indices, effects, index_type="u2", bones=(("root", None, UNMOVED),), tag=b"\0"):
        """XNA 4: a mesh with a part for each effect. `elements` are (offset, format, usage), `rows` each vertex."""
        declaration = b"".join(pack("4I", *element, 0) for element in elements)
        data = pack("2I", len(rows[0]), len(elements)) + declaration + pack("I", len(rows)) + b"".join(rows)
        stored = np.array(indices, self.order + index_type).tobytes()
        buffers = self.share(self.obj("VertexBuffer", data))
        buffers += self.share(self.obj("IndexBuffer", pack("?I", index_type == "u2", len(stored)) + stored))
        body = pack("I", len(bones)) + b"".join(self.text(name) + matrix for name, _, matrix in bones)
        body += b"".join(pack("BI", 0 if parent is None else parent + 1, 0) for _, parent, _ in bones) + pack("I", 1)
        body += self.text("mesh") + b"\1" + bytes(17) + pack("I", len(effects))
        for number, effect in enumerate(effects):
            body += pack("4iB", 0, len(rows), 3 * number, 1, 0) + buffers + self.share(effect)
        return self.file(self.obj("Model", body + b"\1" + tag))

    def file(self, root):
        body = varint(len(self.readers)) + b"".join(string(name) + bytes(4) for name in self.readers)
        body += varint(len(self.shared)) + root + b"".join(self.shared)
        return b"XNB" + self.platform.encode() + pack("BBI", self.version, 0, 10 + len(body)) + body
