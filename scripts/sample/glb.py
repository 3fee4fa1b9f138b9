"""Write the character as a binary glTF 2.0 file."""

import io
import json
import struct
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from .clips import FPS
from .maths import Array, inverse, rotate
from .mesh import merge
from .paint import atlas
from .shapes import Part
from .skeleton import JOINTS, MORPHS, REST, Pose

Json = dict[str, Any]
COMPONENTS = {"uint8": 5121, "uint16": 5123, "float32": 5126}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
VERTICES, INDICES = 34962, 34963
NORMALISED = ("TEXCOORD_0", "WEIGHTS_0")


class Document:
    def __init__(self) -> None:
        self.tables: defaultdict[str, list[Json]] = defaultdict(list)
        self.binary = bytearray()
        self.accessors: dict[tuple[object, ...], int] = {}  # by content: many tracks are alike

    def add(self, table: str, **entry: Any) -> int:
        self.tables[table].append({key: value for key, value in entry.items() if value is not None})
        return len(self.tables[table]) - 1

    def view(self, data: bytes, target: int | None = None) -> int:
        offset = len(self.binary)
        self.binary += data + bytes(-len(data) % 4)
        return self.add("bufferViews", buffer=0, byteOffset=offset, byteLength=len(data), target=target)

    def accessor(
        self, values: NDArray[Any], target: int | None = None, bounds: bool = False, normalised: bool = False
    ) -> int:
        rows = values.astype("<f4" if values.dtype.kind == "f" else values.dtype).reshape(len(values), -1)
        key = (rows.tobytes(), rows.shape, target, bounds)
        if key in self.accessors:
            return self.accessors[key]
        self.accessors[key] = self.add(
            "accessors",
            bufferView=self.view(rows.tobytes(), target),
            componentType=COMPONENTS[rows.dtype.name],
            type=TYPES[rows.shape[1]],
            count=len(rows),
            normalized=normalised or None,
            min=rows.min(axis=0).tolist() if bounds else None,
            max=rows.max(axis=0).tolist() if bounds else None,
        )
        return self.accessors[key]

    def pack(self) -> bytes:
        asset = {"version": "2.0", "generator": "rigscope scripts/make_sample.py"}
        root = {"asset": asset, "scene": 0, **self.tables, "buffers": [{"byteLength": len(self.binary)}]}
        text = json.dumps(root, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(self.binary), b"BIN") + self.binary
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def _inverse_bind(name: str) -> Array:
    """Row vectors in memory, which is glTF's column-major order."""
    position, rotation = REST.world(name)
    matrix = np.eye(4)
    matrix[:, :3] = rotate(inverse(rotation), np.vstack([np.eye(3), -position]))
    return matrix


def _add_skeleton(document: Document) -> None:
    """The joints are the first nodes, so a joint's index is its node's."""
    for name, joint in JOINTS.items():
        document.add(
            "nodes",
            name=name,
            translation=(joint.offset.round(8) + 0.0).tolist(),
            rotation=(joint.rotation.round(8) + 0.0).tolist(),
            children=[i for i, child in enumerate(JOINTS.values()) if child.parent == name] or None,
        )
    binds = document.accessor(np.array([_inverse_bind(name) for name in JOINTS]))
    document.add("skins", name="fox", skeleton=0, joints=list(range(len(JOINTS))), inverseBindMatrices=binds)


def _add_texture(document: Document, picture: Image.Image) -> None:
    encoded = io.BytesIO()
    picture.save(encoded, "JPEG", quality=82, optimize=True)
    image = document.add("images", name="fox", mimeType="image/jpeg", bufferView=document.view(encoded.getvalue()))
    sampler = document.add("samplers", magFilter=9729, minFilter=9987, wrapS=33071, wrapT=33071)
    document.add("textures", source=image, sampler=sampler)


def _add_mesh(
    document: Document, name: str, parts: Sequence[Part], coordinates: Sequence[Array], roughness: float
) -> int:
    arrays, indices = merge(parts, coordinates)
    morphs = {morph: arrays.pop(morph) for morph in MORPHS}
    surface = {"baseColorTexture": {"index": 0}, "metallicFactor": 0, "roughnessFactor": roughness}
    primitive: Json = {
        "attributes": {
            key: document.accessor(values, VERTICES, key == "POSITION", key in NORMALISED)
            for key, values in arrays.items()
        },
        "indices": document.accessor(indices, INDICES),
        "material": document.add("materials", name=name, pbrMetallicRoughness=surface),
    }
    morphing: Json = {}
    if any(part.morphs for part in parts):
        primitive["targets"] = [{"POSITION": document.accessor(m, VERTICES, True)} for m in morphs.values()]
        morphing = {"weights": [0] * len(MORPHS), "extras": {"targetNames": MORPHS}}
    mesh = document.add("meshes", name=name, primitives=[primitive], **morphing)
    return document.add("nodes", name=name, mesh=mesh, skin=0)


def _add_clip(document: Document, name: str, poses: Sequence[Pose], face: int) -> None:
    times = document.accessor(np.arange(len(poses)) / FPS, bounds=True)
    ends = document.accessor(np.array([0, len(poses) - 1]) / FPS, bounds=True)
    tracks = [(face, "weights", np.array([list(pose.morphs.values()) for pose in poses]))]
    for node, (joint, rest) in enumerate(JOINTS.items()):
        offsets = np.array([pose.offsets[joint] for pose in poses])
        rotations = np.array([pose.rotations[joint] for pose in poses])
        if not np.allclose(offsets, rest.offset):
            tracks.append((node, "translation", offsets))
        if not np.allclose(rotations, rest.rotation):
            tracks.append((node, "rotation", rotations))
    samplers, channels = [], []
    for index, (node, path, values) in enumerate(tracks):
        constant = np.allclose(values, values[0])
        keys = values[[0, -1]] if constant else values
        output = document.accessor(keys.ravel() if path == "weights" else keys)
        samplers.append({"input": ends if constant else times, "output": output})
        channels.append({"sampler": index, "target": {"node": node, "path": path}})
    document.add("animations", name=name, samplers=samplers, channels=channels)


def encode(body: Sequence[Part], face: Sequence[Part], clips: dict[str, list[Pose]]) -> bytes:
    document = Document()
    picture, coordinates = atlas([*body, *face])
    _add_skeleton(document)
    _add_texture(document, picture)
    body_node = _add_mesh(document, "body", body, coordinates[: len(body)], roughness=0.85)
    face_node = _add_mesh(document, "face", face, coordinates[len(body) :], roughness=0.45)
    document.add("scenes", name="fox", nodes=[0, body_node, face_node])
    for name, poses in clips.items():
        _add_clip(document, name, poses, face_node)
    return document.pack()
