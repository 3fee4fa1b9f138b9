import numpy as np
import pytest

import viewer
from tests.support.props import ase, chunk, floats, index, lwo, polygons, string, subchunk, words

# Two triangles at a right angle, sharing points 0 and 1.
HINGE = chunk("PNTS", floats(0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1)) + polygons([0, 1, 2], [1, 0, 3], [0, 1])


@pytest.fixture
def load(tmp_path):
    def load(content):
        (tmp_path / "models").mkdir(exist_ok=True)
        path = tmp_path / "models/prop"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return viewer.load(path, search_paths=[tmp_path])

    return load


def corners(model, stream):
    return getattr(model.vertices, stream)[model.indices]


def material_names(model, variant=None):
    return [model.materials[part.material_in(variant)].name for mesh in model.meshes for part in mesh.parts]


def tagged(*names):
    pairs = (words(number, number) for number in range(len(names)))
    return chunk("TAGS", *map(string, names)) + chunk("PTAG", b"SURF", *pairs)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_ase_reads_the_same_however_it_was_saved(load, encoding, line_end):
    model = load(ase().replace("\n", line_end).encode(encoding))
    assert model.meshes["carré *1"].box.tolist() == [[5, 0, 0], [6, 1, 0]]
    assert {finding.code for finding in model.report.findings} <= {"text-encoding-assumed"}


def test_ase_transform_turns_normals_but_not_points(load):
    node = "*NODE_TM { *TM_ROW0 0 2 0 *TM_ROW1 -2 0 0 *TM_ROW2 0 0 2 *TM_ROW3 9 9 9 }"
    mesh = """*MESH_NORMALS { *MESH_FACENORMAL 1 0 0 1
        *MESH_VERTEXNORMAL 3 0,6 0 0,8 *MESH_VERTEXNORMAL 0 -1.#IND 1.#QNB 0 }"""
    model = load(ase(mesh=mesh, node=node))
    assert corners(model, "positions")[5].tolist() == [5, 1, 0]
    assert corners(model, "normals") == pytest.approx(np.array([(0, 0, 1)] * 5 + [(0, 0.6, 0.8)]))


def test_ase_uvs_are_tiled_offset_and_turned(load):
    material = """*MATERIAL 0 { *MAP_DIFFUSE { *UVW_U_OFFSET 0.1 *UVW_V_OFFSET 0.2
        *UVW_U_TILING 2 *UVW_V_TILING 4 *UVW_ANGLE 1.5707963 } }"""
    mesh = "*MESH_TVERTLIST { *MESH_TVERT 7 0.5 0.25 0 } *MESH_TFACELIST { *MESH_TFACE 0 7 7 7 *MESH_TFACE 1 7 7 7 }"
    assert corners(load(ase(material, mesh)), "uv0")[0] == pytest.approx([3.2, -0.9])


def test_ase_submaterials_are_chosen_modulo_their_number(load):
    materials = '*MATERIAL 4 { *SUBMATERIAL 0 { *MATERIAL_NAME "a" } *SUBMATERIAL 1 { *MATERIAL_NAME "b" } }'
    assert material_names(load(ase(materials, node="*MATERIAL_REF 4"))) == ["a", "b"]


@pytest.mark.parametrize("bitmap", [r"\\base\textures\common\shadow", "C:/darkmod/textures/common/shadow.tga"])
def test_ase_bitmap_names_the_game_material(load, bitmap):
    model = load(ase(f'*MATERIAL 0 {{ *MAP_DIFFUSE {{ *BITMAP "{bitmap}" }} }}'))
    assert model.nodes["carré *1 shadow"].role == "shadow"


def test_ase_bad_face_leaves_its_sibling(load):
    model = load(ase().replace("C: 3", "C: 8"))
    assert model.meshes[0].triangle_count == 1
    assert [finding.code for finding in model.report.findings] == ["faces-dropped"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (ase()[:-8], "ends before"),
        (ase().replace("6 1 0", "6 x 0"), "MESH_VERTEX_LIST"),
        (lwo(HINGE)[:-2], "cut short"),
        (lwo(HINGE).replace(b"LWO2", b"LWOB"), "save it as LWO2"),
    ],
    ids=["cut ASE", "word for a number", "cut LWO2", "LWOB"],
)
def test_a_bad_file_is_refused_with_the_cause(load, content, cause):
    with pytest.raises(viewer.ModelError, match=cause):
        load(content)


@pytest.mark.parametrize(("angle", "normal"), [(1.5, (0, 0, 1)), (1.6, (0, 0.5**0.5, 0.5**0.5))])
def test_lwo_smooths_within_the_angle(load, angle, normal):
    surface = chunk("SURF", string("a"), string("COLR"), subchunk("SMAN", floats(angle)))
    model = load(lwo(HINGE, tagged("a", "a"), surface))
    assert model.space.left_handed
    assert len(model.indices) == 6
    assert corners(model, "normals")[0] == pytest.approx(normal)


def test_lwo_corner_uvs_override_those_of_points(load):
    head = b"TXUV" + words(2) + string("uv")
    maps = chunk("VMAD", head, words(0, 1), floats(1, 0.75)) + chunk("VMAP", head, words(0), floats(0.5, 0))
    assert corners(load(lwo(HINGE, maps)), "uv0")[[0, 4]].tolist() == [[0.5, 1], [1, 0.25]]


def test_lwo_long_indices(load):
    ring = [0xFF01, 3, 0x1FF00]
    points = np.zeros((0x1FF01, 3), ">f4")
    points[ring] = np.eye(3)
    uvs = chunk("VMAP", b"TXUV", words(2), string(""), *(index(at) + floats(at, 0) for at in ring))
    model = load(lwo(chunk("PNTS", points.tobytes()), polygons(ring), uvs))
    assert corners(model, "positions").tolist() == np.eye(3).tolist()
    assert corners(model, "uv0")[:, 0].tolist() == ring


def test_lwo_layers_may_precede_their_parents_and_ignore_pivots(load):
    child = chunk("LAYR", words(0, 0), floats(9, 9, 9), string("lid"), words(5))
    parent = chunk("LAYR", words(5, 0), floats(0, 0, 0), string("box"))
    model = load(lwo(child, HINGE, parent, HINGE))
    assert model.nodes["lid"].parent.name == "box"
    assert viewer.ModelInstance(model).triangles().max() == 1


def test_skins_made_for_the_model_are_variants_and_may_hide_a_surface(load, tmp_path):
    (tmp_path / "skins").mkdir()
    (tmp_path / "skins/a.skin").write_text("skin worn { model models/prop  a rust  b textures/common/nodraw }")
    model = load(lwo(HINGE, tagged("a", "b")))
    instance = viewer.ModelInstance(model)
    assert len(instance.triangles()) == 2
    instance.variant = "worn"
    assert len(instance.triangles()) == 1
    assert material_names(model, 0)[0] == "rust"


def test_an_entity_swaps_the_y_and_z_of_its_lwo(tmp_path):
    (tmp_path / "def").mkdir()
    (tmp_path / "models").mkdir()
    (tmp_path / "models/a.lwo").write_bytes(lwo(chunk("PNTS", floats(0, 0, 0, 1, 0, 0, 0, 2, 3)), polygons([0, 1, 2])))
    (tmp_path / "def/a.def").write_text('entityDef thing { "model" "models/a.lwo" }')
    model = viewer.load(tmp_path / "def/a.def", entry="thing", search_paths=[tmp_path])
    assert viewer.ModelInstance(model).triangles().max(axis=(0, 1)) == pytest.approx([1, 3, 2])


def test_lwo_names_what_it_leaves_out(load):
    header = subchunk("IMAP", string("a"))
    planar = subchunk("BLOK", header, subchunk("PROJ", words(0)), subchunk("IMAG", index(1)))
    weights = chunk("VMAP", b"WGHT", words(1), string("arm"), index(0), floats(1))
    model = load(lwo(HINGE.replace(b"FACE", b"PTCH"), weights, chunk("SURF", string("a"), string(""), planar)))
    noted = {finding.code for finding in model.report.findings if finding.severity == "info"}
    assert noted >= {"subdivision-ignored", "attribute-ignored", "image-map-ignored"}


def test_lwo_surface_values(load):
    values = {"COLR": floats(1, 0, 1), "DIFF": floats(0.5), "TRAN": floats(0.25), "SIDE": words(3), "GLOS": floats(1)}
    surface = chunk("SURF", string("a"), string(""), *(subchunk(*item) for item in values.items()))
    model = load(lwo(HINGE, tagged("a", "a"), surface))
    material = model.materials["a"]
    assert material.base_color == pytest.approx((0.5, 0, 0.5, 0.75))
    assert (material.alpha_mode, material.double_sided) == ("blend", True)


@pytest.mark.parametrize("enabled", [0, 1])
def test_lwo_asks_for_a_colour_map_only_if_it_is_enabled(load, enabled):
    header = subchunk("IMAP", string("a"), subchunk("ENAB", words(enabled)))
    blocks = subchunk("BLOK", subchunk("PROC", string("b"))), subchunk("BLOK", header, subchunk("IMAG", index(1)))
    picture = chunk("CLIP", words(0, 1), subchunk("STIL", string("rust.png")))
    model = load(lwo(HINGE, tagged("a", "a"), picture, chunk("SURF", string("a"), string(""), *blocks)))
    assert ("rust" in str(model.report.findings)) == enabled
