"""Every text format, and each file that goes with one, reads the same however an editor saved it."""

import json
import re
import struct

import pytest

import viewer
from tests.support import collada, fbx, gltf, md5, mdl, props, quake
from viewer.export import export_glb

RED, BLUE = (200, 0, 0), (0, 0, 200)
BVH = (
    "HIERARCHY\nROOT hips\n{\nOFFSET 0 0 0\nCHANNELS 3 Xposition Yposition Zrotation\nEnd Site\n{\nOFFSET 0 1 0\n}\n}\n"
    "MOTION\nFrames: 2\nFrame Time: 0.1\n0 1 0\n2 1 30\n"
)
PLY = (
    "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
    "element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n"
)
STL = (
    "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\nendsolid a\n"
)
DED = (
    'State { ID = "a"; Tics = 9; Next state = "b" }\nState { ID = "b"; Tics = 9; Next state = "a" }\n'
    'Model { State = "a"; Sub { File = "m.md2"; Frame = "f0" } }\n'
    'Model { State = "b"; Sub { File = "m.md2"; Frame = "f1" } }\n'
)


def fbx_text():
    scene = fbx.Scene()
    scene.quad()
    return scene.text().decode()


def indented(document):
    return json.dumps(document, indent=2) + "\n"


# The first file is the one opened. Then come the words whose letter case the format leaves free.
SAMPLES = {
    "bvh": ({"m.bvh": BVH}, r"HIERARCHY|ROOT|OFFSET|CHANNELS|[XYZ]\w+|End Site|MOTION|Frames?|Time"),
    "ply": ({"m.ply": PLY}, r"ply|format|ascii|element|property|end_header"),
    "stl": ({"m.stl": STL}, r"[a-z]{4,}"),
    "collada": ({"m.dae": collada.document()}, None),
    "fbx": ({"m.fbx": fbx_text()}, None),
    "gltf": ({"m.gltf": indented(json.loads(gltf.arm().text()))}, None),
    "ase": ({"m.ase": props.ase()}, r"\*[A-Z3]\w+"),
    "cnj": (
        {
            "m.cnj": indented(
                {"cnjVersion": 2, "type": "Model"}
                | {"meshes": [{"vertices": "v.bin", "indices": "i.bin", "vertexStride": 20}]}
            ),
            "v.bin": struct.pack("<15f", 0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1),
            "i.bin": struct.pack("<3H", 0, 1, 2),
        },
        None,
    ),
    "obj, mtl": (
        {
            "m.obj": "mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\n",
            "m.mtl": "newmtl a\nKd 1 0.5 0\nmap_Kd -s 2 2 1 red.png\n",
            "red.png": RED,
        },
        r"newmtl|map_Kd|Kd|red\.png|m\.mtl",
    ),
    "md5, anim, mtr": (
        {
            "m.md5mesh": md5.ARM,
            "m.md5anim": md5.LIFT,
            "materials/m.mtr": "textures/arm\n{\ntwoSided\ndiffusemap textures/red\n}\n",
            "textures/red.tga": RED,
        },
        r"twoSided|diffusemap|textures/red",
    ),
    "def, skin": (
        {
            "def/m.def": "model guard {\nmesh m.md5mesh\nskin blue\noffset ( 1 0 0 )\nanim lift a/l.md5anim\n}\n",
            "m.md5mesh": md5.ARM,
            "a/l.md5anim": md5.LIFT,
            "skins/m.skin": "skin blue {\ntextures/arm textures/blue\n}\n",
            "textures/arm.tga": RED,
            "textures/blue.tga": BLUE,
        },
        r"^model|^skin|^offset|^anim|m\.md5mesh",
    ),
    "md3 skin, cfg, shader": (
        {
            "lower.md3": quake.md3(4, ["tag_torso"]),
            "upper.md3": quake.md3(4, ["tag_torso", "tag_head"]),
            "head.md3": quake.md3(1, ["tag_head"]),
            "animation.cfg": "0 2 0 10\n" * 6 + "2 2 0 10 // torso\n" * 7 + "4 2 2 20\n" * 12,
            "lower_default.skin": "body,textures/leaf\ntag_torso,\n",
            "scripts/m.shader": "textures/leaf\n{\ncull none\n{\nmap textures/red.tga\n}\n}\n",
            "textures/red.tga": RED,
        },
        r"body|tag_torso|cull none|map",
    ),
    "mdl, mtr, txi": (
        {
            "m.mdl": mdl.as_ascii(
                mdl.Model("m", [mdl.mesh("a", bitmap="red"), mdl.mesh("b", bitmap="red", materialname="fine")])
            ).decode(),
            "fine.mtr": "texture0 blue\n",
            "red.txi": "blending additive\nclamp 1\n",
            "red.tga": RED,
            "blue.tga": BLUE,
        },
        r"newmodel|\bnode|trimesh|endnode|bitmap|\bverts|faces|parent|texture0|blending additive|clamp",
    ),
    "ded": (
        {"m.ded": DED, "m.md2": quake.md2(["f0", "f1"], ["red.pcx"]), "red.pcx": RED},
        r"State|Model|Sub|File|Frame|Tics",
    ),
}


def tabbed(text, _):
    return re.sub(r'("[^"\n]*")| +', lambda match: match[1] or "\t", text)


SPELLINGS = {
    "crlf": lambda text, _: text.replace("\n", "\r\n"),
    "bom": lambda text, _: "\ufeff" + text,
    "tabs": tabbed,
    "trailing blanks": lambda text, _: text.replace("\n", " \t\n"),
    "no last newline": lambda text, _: text.rstrip(),
    "letter case": lambda text, free: re.sub(f"(?m){free}", lambda word: word[0].swapcase(), text) if free else text,
}


def essence(root, files, folder="plain"):
    """The model as a GLB, which holds its nodes, meshes, materials, pictures and clips, and its findings."""
    folder = root / folder
    model = viewer.load(quake.write(folder, files), search_paths=[folder])
    export_glb(model, root / "out.glb")
    codes = {finding.code for finding in model.report.findings} - {"file-substituted"}  # a name in another case
    return codes, (root / "out.glb").read_bytes().lower()


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("sample", SAMPLES)
def test_another_spelling_in_an_odd_folder_gives_the_same_model(tmp_path, sample, spelling):
    files, free = SAMPLES[sample]
    respelt = {name: SPELLINGS[spelling](text, free) for name, text in files.items() if isinstance(text, str)}
    assert essence(tmp_path, files | respelt, "Mes modèles [1]/été 100%") == essence(tmp_path, files)


@pytest.mark.parametrize(
    ("sample", "companion"),
    [
        (sample, name)
        for sample, (files, _) in SAMPLES.items()
        for name in list(files)[1:]
        if isinstance(files[name], str) and (sample, name) != ("def, skin", "m.md5mesh")
    ],
)
def test_each_companion_has_a_say(tmp_path, sample, companion):
    files, _ = SAMPLES[sample]
    without = {name: content for name, content in files.items() if name != companion}
    assert essence(tmp_path, without, "without")[1] != essence(tmp_path, files)[1]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_file_may_name_others_with_accents_and_spaces(tmp_path, encoding):
    files = {
        "mon modèle.OBJ": SAMPLES["obj, mtl"][0]["m.obj"].replace("m.mtl", "mon modèle.mtl").encode(encoding),
        "mon modèle.mtl": "newmtl a\nmap_Kd Mes images\\bleu été.png\n".encode(encoding),
        "mes images/bleu été.png": BLUE,
    }
    assert quake.colour(viewer.load(quake.write(tmp_path, files)).materials[0]) == BLUE
