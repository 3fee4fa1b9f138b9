"""Models as modders share them: flat folders, OBJ files, and definitions without a type word."""

import numpy as np
import pytest

import viewer
from tests.support.md5 import ARM
from tests.support.props import chunk, floats, lwo, polygons, string, subchunk, words
from tests.support.quake import colour, md3, write

RED, GREEN = (255, 0, 0), (0, 255, 0)
CORNERS = "v 0 0 0\nv 1 0 0\nv 0 0 2\nvt 0 0\n"
FACE = "f 1/1 2/1 3/1\n"
BLACK_CAGE = lwo(
    chunk("TAGS", string("bars")),
    chunk("PNTS", floats(0, 0, 0, 1, 0, 0, 0, 1, 0)),
    polygons((0, 1, 2)),
    chunk("PTAG", b"SURF", words(0, 0)),
    chunk("SURF", string("bars"), string(""), subchunk("COLR", floats(0, 0, 0), words(0))),
)


def codes(model):
    return {finding.code for finding in model.report.findings}


def test_a_definition_needs_no_type_word(tmp_path):
    files = {"def/a.def": '// a bust\r\ndemo:bust\r\n{\r\n\t"model"\t"models/a.md3"\r\n}', "models/a.md3": md3()}
    model = viewer.load(write(tmp_path, files))
    assert (model.entry, len(viewer.ModelInstance(model).triangles())) == ("demo:bust", 1)


def test_a_flat_folder_gives_materials_skins_and_pictures(tmp_path):
    files = {
        "cage.lwo": BLACK_CAGE,
        "Props.MTR": "bars { diffusemap textures/custom/bars_d } rust { diffusemap textures/custom/rust_d }",
        "props.skin": "skin rusty { model models/custom/cage.lwo  bars rust }",
        "bars_d.tga": RED,
        "rust_d.png": GREEN,
    }
    model = viewer.load(write(tmp_path, files))
    assert [colour(material) for material in model.materials if material.textures] == [RED, GREEN]
    assert [variant.name for variant in model.variants] == ["rusty"]


def test_a_black_prop_without_its_declaration_is_grey_and_says_so(tmp_path):
    model = viewer.load(write(tmp_path, {"cage.lwo": BLACK_CAGE}))
    assert min(model.materials["bars"].base_color) > 0.2
    assert "declaration-missing" in codes(model)


def test_a_material_that_the_game_draws_black_says_so(tmp_path):
    model = viewer.load(write(tmp_path, {"cage.lwo": BLACK_CAGE, "a.mtr": "bars { bumpmap _flat }"}))
    assert "material-approximated" in codes(model)


@pytest.mark.parametrize(
    ("obj", "mtr", "name"),
    [
        ("models/a/b.obj", "materials/a.mtr", "textures/oak"),
        ("models/b.obj", "materials/a.mtr", "oak"),
        ("b.obj", "a.mtr", "oak"),
    ],
)
def test_an_obj_gets_the_games_materials_and_axes(tmp_path, obj, mtr, name):
    text = f"mtllib gone.mtl\n{CORNERS}usemtl {name}\n{FACE}usemtl textures/common/shadow\nf 1 3 2\n"
    text = text if "/" in name else text.partition("usemtl textures/common")[0]
    model = viewer.load(write(tmp_path, {obj: text, mtr: name + " { diffusemap oak_d }", "oak_d.tga": RED}))
    assert model.space.up == "+z"
    assert colour(model.materials[name]) == RED
    assert np.allclose(viewer.ModelInstance(model).triangles(), [[(0, 0, 0), (1, 0, 0), (0, 0, 2)]])
    assert np.allclose(model.vertices.normals[0], (0, -1, 0))
    assert not codes(model)


def test_a_definition_may_name_an_obj(tmp_path):
    files = {
        "def/a.def": 'barrel { "model" "models/b.obj" }',
        "models/b.obj": f"{CORNERS}usemtl oak\n{FACE}",
        "materials/a.mtr": "oak { diffusemap oak_d }",
        "oak_d.tga": RED,
    }
    assert colour(viewer.load(write(tmp_path, files)).materials["oak"]) == RED


def test_an_ordinary_obj_under_a_game_root_stays_ordinary(tmp_path):
    files = {
        "models/b.obj": f"mtllib b.mtl\n{CORNERS}usemtl wood/pine\n{FACE}",
        "models/b.mtl": "newmtl wood/pine\nKd 0 1 0",
        "materials/a.mtr": "oak { diffusemap oak_d }",
    }
    model = viewer.load(write(tmp_path, files))
    assert (model.space.up, model.materials["wood/pine"].base_color) == ("+y", (0, 1, 0, 1))


@pytest.mark.parametrize("files", [{"tris.md3": md3()}, {"tris.md3": md3(shader="gone")}, {"arm.md5mesh": ARM}])
def test_a_cube_engines_skin_stands_in(tmp_path, files):
    model = viewer.load(write(tmp_path, {**files, "skin.png": GREEN}))
    assert colour(model.materials[model.meshes[0].parts[0].material]) == GREEN
