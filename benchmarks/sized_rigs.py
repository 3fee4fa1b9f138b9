"""Skinned, animated files of any size. The joints are a binary tree or a chain, and each clip moves every joint."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from formats import Torus, lines, torus

from tests.support import collada, fbx, mdl, xnb
from tests.support.fbx import rec
from tests.support.gltf import Gltf


class Size(NamedTuple):
    vertices: int = 16
    joints: int = 2
    keys: int = 3
    clips: int = 1
    branches: int = 2  # of each joint; 1 makes a chain

    def mesh(self) -> Torus:
        return torus(2 * self.vertices)

    def times(self) -> Any:
        return np.arange(self.keys) / 30

    def places(self) -> Any:
        """A translation for each key."""
        return np.sin(np.outer(np.arange(self.keys), (1, 2, 3))).round(4)

    def owners(self, mesh: Torus) -> Any:
        """The joint that each vertex follows."""
        return np.arange(len(mesh.positions)) % self.joints

    def children(self, joint: int) -> list[int]:
        first = self.branches * joint + 1
        return list(range(first, min(first + self.branches, self.joints)))

    def parent(self, joint: Any) -> Any:
        return (joint - 1) // self.branches

    def nested(self, opening: Callable[[int], str], closing: str) -> str:
        """The joints as blocks of text within one another."""
        pieces, waiting = [], [0]
        while waiting:
            joint = waiting.pop()
            pieces.append(closing if joint < 0 else opening(joint))
            waiting += [] if joint < 0 else [-1, *reversed(self.children(joint))]
        return "".join(pieces)


def rows(layout: str, *columns: Any) -> str:
    return lines(layout, np.column_stack(columns)).decode()


def glb(size: Size) -> bytes:
    file, mesh = Gltf(), size.mesh()
    file.binary = bytearray()
    for joint in range(size.joints):
        file.add("nodes", name=f"j{joint}", translation=[0, 1, 0], children=size.children(joint))
    streams = {
        "JOINTS_0": file.accessor(np.outer(size.owners(mesh), (1, 0, 0, 0)), "u2"),
        "WEIGHTS_0": file.accessor(np.tile((1, 0, 0, 0), (len(mesh.positions), 1))),
    }
    shape = file.mesh(mesh.positions, streams, indices=file.accessor(mesh.triangles.ravel(), "u4"))
    file.add("nodes", mesh=shape, skin=file.add("skins", joints=list(range(size.joints))))
    for clip in range(size.clips):
        times = file.accessor(size.times())
        samplers = [{"input": times, "output": file.accessor(size.places())} for _ in range(size.joints)]
        channels = [{"sampler": n, "target": {"node": n, "path": "translation"}} for n in range(size.joints)]
        file.add("animations", name=f"c{clip}", samplers=samplers, channels=channels)
    return file.glb()


def fbx_scene(size: Size) -> fbx.Scene:
    scene, mesh = fbx.Scene(), size.mesh()
    polygons = rec("PolygonVertexIndex", np.int32(mesh.triangles ^ (0, 0, -1)))
    holder = scene.add("Model", "mesh", "Mesh", to=scene.root)
    shape = scene.add("Geometry", "mesh", "Mesh", rec("Vertices", mesh.positions), polygons, to=holder)
    skin = scene.add("Deformer", "skin", "Skin", to=shape)
    joints: list[int] = []
    for joint in range(size.joints):
        joints.append(
            scene.add("Model", f"j{joint}", "LimbNode", to=joints[size.parent(joint)] if joint else scene.root)
        )
        owned = np.arange(joint, len(mesh.positions), size.joints, dtype=np.int32)
        pull = rec("Indexes", owned), rec("Weights", np.ones(len(owned))), rec("Transform", np.eye(4))
        scene.connect(joints[-1], scene.add("Deformer", f"d{joint}", "Cluster", *pull, to=skin))
    curve = (
        rec("KeyTime", np.arange(size.keys, dtype=np.int64) * (fbx.TICKS_PER_SECOND // 30)),
        rec("KeyValueFloat", np.float32(size.places()[:, 0])),
        rec("KeyAttrFlags", np.int32([4])),  # linear
        rec("KeyAttrDataFloat", np.zeros(4, np.float32)),
        rec("KeyAttrRefCount", np.int32([size.keys])),
    )
    for clip in range(size.clips):
        layer = scene.add("AnimationLayer", "base", to=scene.add("AnimationStack", f"c{clip}"))
        for joint in joints:
            node = scene.add("AnimationCurveNode", "R", to=layer)
            scene.connect(node, joint, "Lcl Rotation")
            scene.add("AnimationCurve", "", "", *curve, to=node, on="d|X")
    return scene


def dae(size: Size) -> str:
    mesh, source, inputs = size.mesh(), collada.source, collada.inputs
    shape = collada.geometry(points=mesh.positions.ravel().round(5), body=f"<p>{rows('%d %d %d', mesh.triangles)}</p>")

    def node(joint: int) -> str:
        return f'<node id="j{joint}" sid="j{joint}" type="JOINT"><translate sid="t">0 1 0</translate>'

    def animation(name: str, joint: int) -> str:
        arrays = source(f"{name}t", size.times()) + source(f"{name}o", size.places().ravel(), 3)
        sampler = f'<sampler id="{name}s">{inputs(INPUT=f"{name}t", OUTPUT=f"{name}o")}</sampler>'
        return f'<animation>{arrays}{sampler}<channel source="#{name}s" target="j{joint}/t"/></animation>'

    skin = (
        source("names", " ".join(f"j{joint}" for joint in range(size.joints)))
        + source("binds", np.tile(np.eye(4).ravel(), size.joints), 16)
        + source("one", [1])
        + f"<joints>{inputs(JOINT='names', INV_BIND_MATRIX='binds')}</joints><vertex_weights>"
        + '<input semantic="JOINT" source="#names" offset="0"/><input semantic="WEIGHT" source="#one" offset="1"/>'
        + f"<vcount>{'1 ' * len(mesh.positions)}</vcount><v>{rows('%d 0', size.owners(mesh))}</v></vertex_weights>"
    )
    animations = clips = ""
    for clip in range(size.clips):
        moves = "".join(animation(f"a{clip}j{joint}", joint) for joint in range(size.joints))
        animations += f'<animation id="a{clip}">{moves}</animation>'
        clips += f'<animation_clip id="c{clip}"><instance_animation url="#a{clip}"/></animation_clip>'
    library = (
        f'<library_controllers><controller id="skin"><skin source="#g">{skin}</skin></controller></library_controllers>'
        f"<library_animations>{animations}</library_animations><library_animation_clips>{clips}</library_animation_clips>"
    )
    holder = '<node><instance_controller url="#skin"><skeleton>#j0</skeleton></instance_controller></node>'
    return collada.document(size.nested(node, "</node>") + holder, library, shape)


def bvh(size: Size) -> str:
    def block(joint: int) -> str:
        return f"{'JOINT' if joint else 'ROOT'} j{joint}\n{{\nOFFSET 0 1 0\nCHANNELS 3 Zrotation Xrotation Yrotation\n"

    hierarchy = size.nested(block, "}\n")
    motion = rows("%.4f " * 3 * size.joints, np.tile(size.places(), size.joints))
    return f"HIERARCHY\n{hierarchy}MOTION\nFrames: {size.keys}\nFrame Time: 0.033333\n{motion}"


def md5(size: Size) -> dict[str, str]:
    mesh, joints = size.mesh(), np.arange(size.joints)
    vertex, face = np.arange(len(mesh.positions)), np.arange(len(mesh.triangles))
    skeleton = rows('"j%d" %d ( 0 0 1 ) ( 0 0 0 )', joints, size.parent(joints))
    head = f'MD5Version 10\ncommandline ""\nnumJoints {size.joints}\n'
    text = (
        f'{head}numMeshes 1\njoints {{\n{skeleton}}}\nmesh {{\nshader ""\n'
        f"numverts {len(vertex)}\n{rows('vert %d ( %f %f ) %d 1', vertex, mesh.uvs, vertex)}"
        f"numtris {len(face)}\n{rows('tri %d %d %d %d', face, mesh.triangles)}"
        f"numweights {len(vertex)}\n{rows('weight %d %d 1 ( %f %f %f )', vertex, size.owners(mesh), mesh.positions)}}}"
    )
    hierarchy = rows('"j%d" %d 7 %d', joints, size.parent(joints), 3 * joints)
    frames = rows(
        "frame %d { " + "%.4f " * 3 * size.joints + "}", range(size.keys), np.tile(size.places(), size.joints)
    )
    clip = (
        f'MD5Version 10\ncommandline ""\nnumFrames {size.keys}\nnumJoints {size.joints}\nframeRate 30\n'
        f"numAnimatedComponents {3 * size.joints}\nhierarchy {{\n{hierarchy}}}\n"
        f"bounds {{ {'( 0 0 0 ) ( 1 1 1 ) ' * size.keys}}}\n"
        f"baseframe {{ {'( 0 0 0 ) ( 0 0 0 ) ' * size.joints}}}\n{frames}"
    )
    return {"m.md5mesh": text} | {f"c{number}.md5anim": clip for number in range(size.clips)}


def nwn_model(size: Size) -> mdl.Model:
    mesh = size.mesh()

    def tree(joint: int, **statements: Any) -> mdl.Node:
        return mdl.Node(f"j{joint}", [tree(child, **statements) for child in size.children(joint)], **statements)

    weights = [[(vertex % 2, 1.0)] for vertex in range(len(mesh.positions))]
    shape = {"verts": mesh.positions.round(5).tolist(), "faces": mesh.triangles.tolist()}
    skin = mdl.mesh("skin", kind="skin", weights=weights, bones=["j0", "j1"], **shape)
    keys = np.column_stack([size.times(), size.places()]).tolist()
    clips = [mdl.Clip(f"c{clip}", [tree(0, positionkey=keys)], size.keys / 30) for clip in range(size.clips)]
    return mdl.Model("m", [tree(0, position=(0, 0, 1)), skin], clips)


def xnb_model(size: Size) -> bytes:
    file, pack = xnb.Xnb(), xnb.pack
    if size.vertices > Size().vertices:
        mesh = size.mesh()
        vertices = [pack("3f", *position) for position in mesh.positions]
        return file.parts([(0, 2, 0)], vertices, mesh.triangles.ravel(), [file.basic_effect()], "u4")
    keys = [
        file.obj(
            "Keyframe", file.obj("Int32", pack("i", joint)) + file.obj("TimeSpan", pack("q", key * 333333)) + moved
        )
        for key, moved in enumerate(file.obj("Matrix", xnb.moved(*place)) for place in size.places())
        for joint in range(size.joints)
    ]
    clip = file.obj("TimeSpan", pack("q", size.keys * 333333)) + file.items(keys, xnb.KEYFRAME)
    clips = [file.text(f"c{number}") + file.obj("AnimationClip", clip) for number in range(size.clips)]
    matrices = file.items([xnb.moved(y=1)] * size.joints, xnb.MATRIX)
    parents = file.items([pack("i", size.parent(joint)) for joint in range(size.joints)], "System.Int32")
    tag = file.obj("SkinningData", file.items(clips, "System.String", xnb.CLIP) + 2 * matrices + parents)
    bones = [(f"j{joint}", size.parent(joint) if joint else None, xnb.moved(y=1)) for joint in range(size.joints)]
    return file.model(bones, tag=tag)


def cnj(size: Size) -> dict[str, str | bytes]:
    mesh = size.mesh()
    keys = [{"time": t, "translation": p} for t, p in zip(size.times().tolist(), size.places().tolist(), strict=True)]
    tracks = [{"boneIndex": joint, "keys": keys} for joint in range(size.joints)]
    clip = {"type": "AnimationClip", "targetSpace": "SceneNode", "duration": size.keys / 30, "tracks": tracks}
    model = {
        "type": "Model",
        "bones": [{"name": f"j{joint}", "parent": size.parent(joint)} for joint in range(size.joints)],
        "meshes": [{"vertices": "v.bin", "indices": "i.bin", "vertexStride": 32}],
        "animations": [{"name": f"c{number}", "clip": f"c{number}.cnj"} for number in range(size.clips)],
    }
    return {
        "m.cnj": json.dumps({"cnjVersion": 2, **model}),
        "v.bin": np.hstack([mesh.positions, mesh.normals, mesh.uvs]).astype("<f4").tobytes(),
        "i.bin": mesh.triangles.astype("<u2" if len(mesh.positions) < 65536 else "<u4").tobytes(),
    } | {f"c{number}.cnj": json.dumps({"cnjVersion": 1, **clip}) for number in range(size.clips)}
