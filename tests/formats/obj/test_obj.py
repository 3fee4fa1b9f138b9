import numpy as np
import pytest
from PIL import Image

import viewer

SQUARE = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"
PAINTED = SQUARE + "mtllib my paints.mtl\nusemtl Material #25\nvt 0 0\nf 1/1 2/1 3/1\n"
ROOF = "v 0 0 0\nv 0 0 1\nv 1 -1 0\nv -1 -1 0\n{}\nf 1 2 3\n{}\nf 2 1 4\n"


@pytest.fixture
def load(tmp_path):
    def load(text, library=None, encoding="utf-8"):
        if library is not None:
            (tmp_path / "my paints.mtl").write_text("newmtl Material #25\n" + library)
        (tmp_path / "thing.obj").write_bytes(text.encode(encoding))
        return viewer.load(tmp_path / "thing.obj")

    return load


def triangles(model):
    return viewer.ModelInstance(model).triangles()


def codes(model):
    return {finding.code for finding in model.report.findings}


def test_a_concave_polygon_keeps_its_area(load):
    outline = [(2, 1), (1, 1), (1, 2), (0, 2), (0, 0), (2, 0)]
    a, b, c = triangles(load("".join(f"v {x} {y} 0\n" for x, y in outline) + "f 1 2 3 4 5 6")).transpose(1, 0, 2)
    assert np.abs(np.cross(b - a, c - a)).sum() / 2 == pytest.approx(3)


@pytest.mark.parametrize(
    "respell",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace(" ", " \t"),
        lambda text: text.replace("\n", " # a/b 7\n\n  "),
        lambda text: text.replace("f 1", "f \\\n 1"),
        lambda text: text.replace(".", ","),
        lambda text: "# from C:\\café\\\n" + text,
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_any_spelling_reads_the_same(load, respell, encoding):
    model = load(respell("v 0 0 0\nv 1.5 0 0\nv 0 2e0 0\nf 1 2 3\n"), encoding=encoding)
    assert triangles(model).tolist() == [[[0, 0, 0], [1.5, 0, 0], [0, 2, 0]]]
    assert not codes(model)


def test_a_long_interleaved_file_with_relative_indices(load):
    expected = np.random.default_rng(1).integers(-999, 999, (15_000, 3, 3)) / 8
    face = "v %s %s %s\nvn 0 0 1\n" * 3 + "f -3//-3 -2//-2 -1//-1\n"
    assert np.array_equal(triangles(load(face * len(expected) % tuple(expected.ravel().tolist()))), expected)


def test_corners_of_every_form_mix(load):
    model = load(SQUARE + "vt .25 .125\nvt 1\nvn 1 0 0\nf 1/1/1 2/2 3//1\nf 1 3 4\n")
    assert model.vertices.uv0[model.indices[:2]].tolist() == [[0.25, 0.875], [1, 1]]
    assert model.vertices.normals[model.indices].tolist() == [[1, 0, 0], [0, 0, 1], [1, 0, 0], *[[0, 0, 1]] * 3]


@pytest.mark.parametrize(("second", "ridge"), [("s 1", (0, 1, 0)), ("s 2", (0.7071, 0.7071, 0))])
def test_only_faces_of_one_smoothing_group_share_normals(load, second, ridge):
    model = load(ROOF.format("s 1", second))
    assert model.vertices.normals[model.indices[0]] == pytest.approx(ridge, abs=1e-4)


def test_objects_hold_groups_and_materials_make_parts(load):
    model = load(SQUARE + "o car\ng door\nusemtl a\nf 1 2 3\nusemtl b\nf 1 2 3 4\ng roof\nf 1 2 3\ng door\nf 2 3 4\n")
    assert [node.name for node in model.nodes] == ["thing", "car", "door", "roof"]
    parts = [(model.materials[part.material].name, part.triangle_count) for part in model.meshes["door"].parts]
    assert parts == [("a", 1), ("b", 3)]


def test_lines_and_points(load):
    model = load(SQUARE + "l 1 2 3\nl 4 1\np 2 4\n")
    drawn = {part.mode: model.vertices.positions[model.indices[part.rows], :2] for part in model.meshes[0].parts}
    assert drawn["lines"].tolist() == [[0, 0], [1, 0], [1, 0], [1, 1], [0, 1], [0, 0]]
    assert drawn["points"].tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize("color", ["1 0.5 0", "255 127.5 0"])
def test_vertices_alone_are_a_coloured_cloud(load, color):
    model = load(f"v 0 0 0 {color}\nv 1 1 1\n")
    assert model.meshes[0].parts[0].mode == "points"
    assert model.vertices.colors == pytest.approx(np.array([[1, 0.214, 0, 1], [1, 1, 1, 1]]), abs=1e-3)


@pytest.mark.parametrize("face", ["f 1 2 9", "f 1 2 0", "f -9 1 2", "f 1 2", "f", "f 1 x 2", "f 1 2 " + "9" * 30])
def test_a_bad_face_is_dropped_and_located(load, face):
    model = load(f"{SQUARE}{face}\nf 1 2 3\n")
    assert len(triangles(model)) == 1
    assert [(found.code, found.where) for found in model.report.findings] == [("faces-dropped", "line 5")]
    assert model.report.findings[0].message.startswith("1 element with too few corners")
    with pytest.raises(viewer.ModelError, match="none of its faces"):
        load(SQUARE + face)


def test_what_is_left_out_is_reported(load):
    assert codes(load(PAINTED + "surf 0 1 0 1 1 2 3 4\n")) == {"freeform-dropped", "material-missing"}
    assert codes(load(PAINTED, "d 0\ndisp a.png")) == {"material-repaired", "image-map-ignored"}


def test_material_numbers(load):
    material = load(PAINTED, "Kd 1 0.5 0\nKe 1\nTr 0.25\nNs 30\nPm 0.5").materials["Material #25"]
    assert material.base_color == pytest.approx((1, 0.214, 0, 0.75), abs=1e-3)
    assert (material.emissive, material.roughness, material.metallic) == ((1, 1, 1), 0.5, 0.5)
    assert material.alpha_mode == "blend"


@pytest.mark.parametrize(("library", "level"), [("Kd 0 0 0\nmap_Kd absent.png", 0.8), ("Kd 0 0 0", 0)])
def test_black_under_a_missing_map_is_grey(load, library, level):
    assert load(PAINTED, library).materials[0].base_color == (level, level, level, 1)


def test_maps(load, tmp_path):
    Image.new("RGB", (1, 1), (10, 20, 30)).save(tmp_path / "red wood.png")
    Image.fromarray(np.array([[0, 50, 100, 150]], np.uint8)).save(tmp_path / "ramp.png")
    library = "Kd 0 0 0\nmap_Kd -s 2 3 1 -o .5 .25 -clamp on .\\red wood.png\nmap_d ramp.png\nbump -bm 2 ramp.png"
    material = load(PAINTED, library).materials[0]
    color = material.textures["base_color"]
    assert (material.base_color, material.normal_scale) == ((1, 1, 1, 1), 2)
    assert (color.scale, color.offset, color.wrap) == ((2, 3), (0.5, -2.25), ("clamp", "clamp"))
    assert color.image.pixels()[0].tolist() == [[10, 20, 30, alpha] for alpha in (0, 50, 100, 150)]
    red, green, _, _ = material.textures["normal"].image.pixels()[0, 1]
    assert red < 100  # a slope that rises to the right faces left
    assert green == 128
