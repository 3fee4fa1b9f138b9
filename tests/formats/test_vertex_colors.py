"""Which materials vertex colours tint, in the source and in its export."""

import numpy as np
import pytest

import viewer
from tests.formats.test_picture_search import TRIANGLE, textured_fbx
from tests.support import collada, gltf, quake
from tests.support.fbx import rec
from tests.support.round_trip import exported

RED, BLACK, WHITE = (1, 0, 0), (0, 0, 0), (1, 1, 1)
PICTURE = {"skin.png": (200, 120, 60)}


def layer(colour, number=0):
    mapping = rec("MappingInformationType", "ByPolygonVertex"), rec("ReferenceInformationType", "Direct")
    return rec("LayerElementColor", number, *mapping, rec("Colors", np.array([(*colour, 1.0)] * 4)))


def scan(picture):
    text = "mtllib m.mtl\n" + TRIANGLE.replace(" 0\nv", " 0 1 0 0\nv")
    return {"m.obj": text, "m.mtl": "newmtl m\nmap_Kd skin.png"} | picture


def textured_collada():
    sources = collada.source("c", RED * 3, 3) + collada.source("uv", (0, 0) * 3, 2)
    inputs = '<input semantic="COLOR" source="#c" offset="0"/><input semantic="TEXCOORD" source="#uv" offset="0"/>'
    shapes = collada.geometry(body=inputs + "<p>0 1 2</p>").replace("<mesh>", "<mesh>" + sources)
    library = """<library_images><image id="i"><init_from>skin.png</init_from></image></library_images>
    <library_effects><effect id="e"><profile_COMMON><technique><lambert><diffuse><texture texture="i"/></diffuse>
    </lambert></technique></profile_COMMON></effect></library_effects>
    <library_materials><material id="m"><instance_effect url="#e"/></material></library_materials>"""
    return {"m.dae": collada.document(library=library, shapes=shapes.replace('"slot"', '"m"'))}


def avatar(shader=None, **material):
    file = gltf.Gltf()
    colors = {"COLOR_0": file.accessor([RED] * 3)}
    file.add("materials", name="unused")
    file.add("nodes", mesh=file.mesh(attributes=colors, material=file.add("materials", **material)))
    if shader:
        file.json["extensions"] = {"VRM": {"materialProperties": [{"shader": "VRM/MToon"}, {"shader": shader}]}}
    return {"m.vrm": file.glb()}


TINTS = {
    "textured FBX": ({"m.fbx": textured_fbx("skin.png", layer(RED))} | PICTURE, WHITE),
    "FBX without its texture": ({"m.fbx": textured_fbx("skin.png", layer(RED))}, RED),
    "painted FBX": ({"m.fbx": textured_fbx("", layer(RED))}, RED),
    "unpainted FBX": ({"m.fbx": textured_fbx("", layer(BLACK))}, WHITE),
    "textured OBJ": (scan(PICTURE), WHITE),
    "OBJ without its texture": (scan({}), RED),
    "textured COLLADA": (textured_collada() | PICTURE, WHITE),
    "COLLADA without its texture": (textured_collada(), RED),
    "MToon 1.0": (avatar(extensions={"VRMC_materials_mtoon": {"specVersion": "1.0"}}), WHITE),
    "MToon 0.x": (avatar("VRM/MToon"), WHITE),
    "unlit VRM 0.x": (avatar("VRM/UnlitTexture"), WHITE),
    "glTF's shader in VRM 0.x": (avatar("VRM_USE_GLTFSHADER"), RED),
}


def tint(model):
    (part,) = model.meshes[0].parts
    shown = "colors" in part.block.streams and model.materials[part.material].vertex_colors
    return tuple(model.vertices.colors[0, :3]) if shown else WHITE


@pytest.mark.parametrize("name", TINTS)
def test_vertex_colours_tint_only_what_the_authors_tool_tints(tmp_path, name):
    files, expected = TINTS[name]
    model = viewer.load(quake.write(tmp_path, files))
    back, _ = exported(model, tmp_path / "out.glb")
    assert (tint(model), tint(back)) == (expected, expected)
    assert "mesh-changed" not in {change.kind for change in viewer.diff(model, back).changes}


def test_an_export_keeps_colours_that_tint_nothing(tmp_path):
    files = {"m.fbx": textured_fbx("skin.png", layer(RED), layer((0, 1, 0), 1))} | PICTURE
    model = viewer.load(quake.write(tmp_path, files))
    back, losses = exported(model, tmp_path / "out.glb")
    data = (tmp_path / "out.glb").read_bytes()
    assert (tint(back), losses, viewer.diff(model, back).changes) == (WHITE, {}, ())
    assert all(name in data for name in (b'"_COLOR_0"', b'"COLOR_0"', b'"COLOR_1"'))
    assert np.float32([(*RED, 1)] * 4).tobytes() in data


POINTS = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
PAINT = "#MRGB ffff0000ff00ff00\n#MRGB 00808080\n"
PAINTED = [RED, (0, 1, 0), (0.2159,) * 3]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (POINTS + PAINT, PAINTED),
        (PAINT + POINTS, PAINTED),
        (POINTS + PAINT + POINTS + PAINT, PAINTED * 2),
        (POINTS + POINTS + PAINT, [WHITE] * 3 + PAINTED),
    ],
)
def test_polypaint_colours_the_vertices_of_its_block(tmp_path, text, expected):
    model = viewer.load(quake.write(tmp_path, {"m.obj": text}))
    np.testing.assert_allclose(model.vertices.colors[:, :3], expected, atol=1e-3)


def test_damaged_polypaint_is_reported(tmp_path):
    model = viewer.load(quake.write(tmp_path, {"m.obj": POINTS + "#MRGB ffzz\nf 1 2 3"}))
    assert [finding.code for finding in model.report.findings] == ["attribute-repaired"]
