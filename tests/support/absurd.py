"""Small files that declare absurd sizes or nest without end, loaded by a process that has 1 GiB."""

import io
import json
import os
import struct
import subprocess
import sys
import zipfile

from tests.support import collada, fbx, gltf, md5, mdl, props, quake
from tests.support.xnb import Xnb, pack, string, varint

HUGE = 2_000_000_000  # past the limits
LARGE = 40_000_000  # within them, but far more than the file holds
DEEP = 100_000

LOAD_ALL = """
import json, pathlib, resource, sys, time, viewer
resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
outcomes = {}
for path in pathlib.Path(sys.argv[1]).glob("*/*"):
    start = time.process_time()
    try:
        kind, said = "loaded", " ".join(finding.code for finding in viewer.load(path).report.findings)
    except Exception as error:
        kind, said = "ModelError" if isinstance(error, viewer.ModelError) else type(error).__name__, str(error)
    outcomes[path.name] = kind, said, time.process_time() - start
print(json.dumps(outcomes))
"""


def patched(data, at, value):
    return data[:at] + struct.pack("<I", value) + data[at + 4 :]


def accessor(**fields):
    model = gltf.triangle()
    model.json["accessors"][0].update(fields)
    return model.glb()


def meshopt(count):
    model = gltf.triangle()
    packing = {"buffer": 0, "byteLength": 36, "byteStride": 12, "count": count, "mode": "ATTRIBUTES"}
    model.json["bufferViews"][0]["extensions"] = {"EXT_meshopt_compression": packing}
    return model.glb()


def fbx_array(count):
    scene = fbx.Scene()
    scene.quad()
    return scene.binary().replace(b"d" + pack("II", 12, 1), b"d" + pack("II", count, 1))


def fbx_nest(depth):
    end = 27 + 14 * depth
    return fbx.binary([])[:27] + (pack("IIIB", end, 0, 0, 1) + b"A") * depth + bytes(13)


def xnb_packed(flags, stream, size):
    return b"XNBw\5" + pack("BII", flags, 14 + len(stream), size) + stream


def xnb_bones(count):
    xnb = Xnb()
    return xnb.file(xnb.obj("Model", pack("I", count)))


def xnb_nest(depth):
    body = varint(1) + string("ListReader`1[[" * depth + "A" + "]]" * depth) + bytes(4) + b"\0\1"
    return b"XNBw\5" + pack("BI", 0, 10 + len(body)) + body


def xnb_lists(depth):
    """A model whose tag is a list that holds a list, and so on."""
    xnb = Xnb()
    return xnb.model(tag=xnb.obj("List", pack("I", 1), "System.Object") * depth + b"\0")


def instancing(levels):
    """Each node holds the next one twice."""
    twice = '<node id="n{0}"><instance_node url="#n{1}"/><instance_node url="#n{1}"/></node>'
    nodes = "".join(twice.format(level, level + 1) for level in range(levels)) + f'<node id="n{levels}"/>'
    return collada.document('<node><instance_node url="#n0"/></node>', f"<library_nodes>{nodes}</library_nodes>")


def entities(levels):
    growing = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(levels))
    return f'<!DOCTYPE COLLADA [<!ENTITY e0 "ha">{growing}]><COLLADA><asset>&e{levels};</asset></COLLADA>'


def pk3(size):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.md2", quake.md2())
    data = file.getvalue()
    return patched(data, data.index(b"PK\1\2") + 24, size)


def ply(encoding, count):
    columns = "".join(f"property double {axis}\n" for axis in "xyz")
    return f"ply\nformat {encoding} 1.0\nelement vertex {count}\n{columns}end_header\n0 0 0\n"


def sized(count):
    box = mdl.Model("m", [mdl.mesh("box")])
    skinned = {"cnjVersion": 2, "type": "Model", "meshes": [{"vertices": "v", "indices": "i", "vertexStride": count}]}
    return {
        "accessor.glb": accessor(count=count),
        "meshopt.glb": meshopt(count),
        "array.fbx": fbx_array(count),
        "bones.xnb": xnb_bones(count),
        "lzx.xnb": xnb_packed(0x80, b"\0\1\0", count),
        "lz4.xnb": xnb_packed(0x40, b"\0", count),
        "brotli.xnb": xnb_packed(0xC0, b"\0\3\6", count),
        "stride.cnj": json.dumps(skinned),
        "vertices.md2": patched(quake.md2(), 24, count),
        "frames.md2": patched(quake.md2(), 40, count),
        "frames.dmd": patched(quake.dmd(), 56, count),
        "frames.md3": patched(quake.md3(), 76, count),
        "tags.md3": patched(quake.md3(), 80, count),
        "chunk.lwo": props.lwo(b"PNTS" + struct.pack(">I", count)),
        "text.ply": ply("ascii", count),
        "binary.ply": ply("binary_little_endian", count),
        "facets.stl": bytes(range(1, 81)) + pack("I12fH", count, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0),
        "frames.bvh": f"HIERARCHY ROOT a {{ OFFSET 0 0 0 CHANNELS 1 Xposition }}\nMOTION\nFrames: {count}\n"
        "Frame Time: 1\n0\n",
        "vertex.ase": props.ase().replace("*MESH_VERTEX 3", f"*MESH_VERTEX {count}"),
        "vertices.md5mesh": md5.ARM.replace("numverts 3", f"numverts {count}"),
        "weights.md5mesh": md5.ARM.replace(") 2 2", f") 2 {count}"),
        "frames.md5anim": md5.LIFT.replace("numFrames 3", f"numFrames {count}"),
        "accessor.dae": collada.document().replace('count="3"', f'count="{count}"'),
        "polygon.dae": collada.document(
            shapes=collada.geometry(kind="polylist", body=f"<vcount>{count}</vcount><p>0 1 2</p>")
        ),
        "index.obj": f"v 0 0 0\nv 1 0 0\nf 1 2 {count}\n",
        "text.mdl": mdl.as_ascii(box).replace(b"verts 3", b"verts %d" % count),
        "binary.mdl": patched(mdl.as_binary(box), 4, count),
        "members.hak": b"HAK V1.0" + pack("6I", 0, 0, count, 160, 160, 160) + bytes(128),
        "members.key": b"KEY V1  " + pack("4I", count, count, 64, 64) + bytes(40),
    }


PAST_A_LIMIT = {
    "unstored.glb": (accessor(bufferView=None, count=HUGE), "VERTICES"),
    "unpacked.pk3": (pk3(4_000_000_000), "UNPACKED_BYTES"),
    "instances.dae": (instancing(60), "NODES"),
    "nest.dae": (collada.document("<node>" * DEEP + "</node>" * DEEP), "NESTING"),
    "nest-text.fbx": ("; FBX 7.4.0 project file\n" + "Objects: {\n" * DEEP, "NESTING"),
    "nest-binary.fbx": (fbx_nest(DEEP), "NESTING"),
    "nest.xnb": (xnb_nest(1000), "NESTING"),
    "lists.xnb": (xnb_lists(1000), "NESTING"),
    "nest.ase": ("*3DSMAX_ASCIIEXPORT 200\n" + "*GROUP {\n" * DEEP, "NESTING"),
}
REFUSED = {
    "unstored-within-the-limits.glb": accessor(bufferView=None, count=LARGE),
    "entities.dae": entities(12),
    "nest.gltf": '{"asset": {"version": "2.0"}, "extras": ' + "[" * DEEP + "]" * DEEP + "}",
    "nest.cnj": '{"cnjVersion": 2, "type": "Model", "bones": ' + "[" * DEEP + "]" * DEEP + "}",
    "nest.def": "model a {" + "{" * DEEP,
    "nest.ded": "Model {" + " Md {" * DEEP,
    "nest.md5mesh": "MD5Version 10 mesh " + "{" * DEEP,
    "nest.bvh": "HIERARCHY ROOT a {" + " OFFSET 0 0 0 JOINT a {" * 1000,
    "itself.ded": 'Include "itself.ded";',
}
SIZED = {f"{count}-{name}": data for count in (LARGE, HUGE) for name, data in sized(count).items()}


def load_all(folder):
    """By file: the kind of error or "loaded", the message or the findings' codes, and the CPU seconds."""
    files = SIZED | REFUSED | {name: data for name, (data, _) in PAST_A_LIMIT.items()}
    quake.write(folder, {f"{number}/{name}": data for number, (name, data) in enumerate(files.items())})
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # each thread reserves address space
    command = [sys.executable, "-c", LOAD_ALL, folder]
    return json.loads(subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True, timeout=120).stdout)
