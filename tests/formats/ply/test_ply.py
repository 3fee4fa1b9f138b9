import struct

import numpy as np
import pytest
from PIL import Image

from viewer import ModelError, load

ENCODINGS = {"ascii": None, "binary_little_endian": "<", "binary_big_endian": ">"}
# An L of area 3, which a fan from its first corner would overshoot.
OUTLINE = [(2, 1, 0), (1, 1, 0), (1, 2, 0), (0, 2, 0), (0, 0, 0), (2, 0, 0)]
XYZ = ["float x", "float y", "float z"]
RGB = ["uchar red", "uchar green", "uchar blue"]
INDICES = "list uchar int vertex_indices"
VERTICES = ("vertex", XYZ, [("3f", point) for point in OUTLINE])


def ply(*elements, encoding="ascii", comment="comment none"):
    """Each element is a name, its properties, and for each row a `struct` layout and values."""
    lines, body, order = ["ply", f"format {encoding} 1.0", comment], b"", ENCODINGS[encoding]
    for name, properties, rows in elements:
        lines += [f"element {name} {len(rows)}", *(f"property {words}" for words in properties)]
        for layout, values in rows:
            body += struct.pack(order + layout, *values) if order else f"{' '.join(map(str, values))}\n".encode()
    return "\n".join([*lines, "end_header\n"]).encode() + body


@pytest.fixture
def opened(tmp_path):
    def write_and_load(data):
        (tmp_path / "scan.ply").write_bytes(data)
        return load(tmp_path / "scan.ply")

    return write_and_load


def areas(model):
    a, b, c = model.vertices.positions[model.indices.reshape(-1, 3).T]
    return np.cross(b - a, c - a)[:, 2] / 2


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_mixed_concave_polygons_with_face_colours(opened, encoding):
    rows = [("B6i3B", (6, *range(6), 255, 0, 0)), ("B3i3B", (3, 3, 4, 5, 0, 0, 255))]
    model = opened(ply(VERTICES, ("face", [INDICES, *RGB], rows), encoding=encoding))
    assert np.abs(areas(model)).sum() == areas(model).sum() == 5
    assert model.vertices.colors[model.indices, :3].tolist() == [[1, 0, 0]] * 12 + [[0, 0, 1]] * 3


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_point_cloud_has_linear_colours_and_names_what_is_not_kept(opened, encoding):
    vertices = ("vertex", [*XYZ, "double quality", *RGB], [("3fd3B", (1, 2, 3, 0.5, 255, 128, 0))])
    model = opened(ply(vertices, ("face", [INDICES], []), encoding=encoding))
    assert model.meshes[0].parts[0].mode == "points"
    assert model.vertices.positions.tolist() == [[1, 2, 3]]
    assert model.vertices.colors[0] == pytest.approx([1, 0.2159, 0, 1], abs=1e-4)
    assert [finding.message for finding in model.report.findings] == ["not kept: quality"]


def test_corner_uvs_and_a_texture(opened, tmp_path):
    Image.new("RGB", (1, 1), "red").save(tmp_path / "My Skin.png")
    faces = ("face", [INDICES, "list uchar float texcoord"], [("", (3, 3, 4, 5, 6, 0, 1, 0, 0, 1, 0.25))])
    model = opened(ply(VERTICES, faces, comment="comment TextureFile My Skin.png"))
    assert model.vertices.uv0.tolist() == [[0, 0], [0, 1], [1, 0.75]]
    assert model.materials[0].textures["base_color"].image.pixels().tolist() == [[[255, 0, 0, 255]]]


def test_strips_restart_and_keep_their_winding(opened):
    model = opened(ply(VERTICES, ("tristrips", [INDICES], [("", (8, 3, 4, 5, -1, 3, 4, 1, 5))])))
    assert areas(model).tolist() == [2, 1, 1]


def test_edges_are_lines(opened):
    model = opened(ply(VERTICES, ("edge", ["int vertex1", "int vertex2"], [("", (1, 4))])))
    assert (model.meshes[0].parts[0].mode, model.indices.tolist()) == ("lines", [1, 4])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_text_from_other_editors(opened, encoding, ending):
    model = opened(ply(VERTICES).decode().replace("\n", ending).encode(encoding))
    assert np.array_equal(model.vertices.positions, OUTLINE)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (ply(VERTICES, encoding="binary_big_endian")[:-1], "element 'vertex'.*cut short"),
        (ply(VERTICES, ("face", [INDICES], [("", (-3, 0, 1, 2))])), "element 'face'"),
        (ply(VERTICES).replace(b"float y", b"real y"), "line 6"),
        (ply(VERTICES)[:40], "end_header"),
    ],
)
def test_damage_names_its_cause(opened, data, cause):
    with pytest.raises(ModelError, match=cause):
        opened(data)


@pytest.mark.parametrize(
    ("body", "skipped"),
    [
        ("0 0 0 7 7\n2 0 0 7\n0 1 0\n3 0 1 2 255 0 0\n3 2 1 0 9", 7),
        ("0 0\n0\n2 0\n0\n\n0 1 0\n3\n0 1 2\n3 2 1\n0\n", 0),
        ("0 0\r0 7\r2 0 0\r0 1 0 7\r3 0\r1 2 7\r3 2 1 0\r", 3),
        ("0 0 0 2 0 0 0 1 0\n3 0 1 2 3 2 1 0\n", 0),
    ],
    ids=["extra values", "split rows", "both", "rows that share a line"],
)
def test_a_text_row_ends_with_its_line(opened, body, skipped):
    header = ply(("vertex", XYZ, [("", ())] * 3), ("face", [INDICES], [("", ())] * 2))
    model = opened(header + body.encode())
    assert model.vertices.positions.tolist() == [[0, 0, 0], [2, 0, 0], [0, 1, 0]]
    assert model.indices.tolist() == [0, 1, 2, 2, 1, 0]
    expected = [f"its rows hold {skipped} values beyond those declared"] if skipped else []
    assert [finding.message for finding in model.report.findings] == expected


def test_extra_values_do_not_stand_in_for_missing_rows(opened):
    with pytest.raises(ModelError, match="cut short"):
        opened(ply(("vertex", XYZ, [("", (1, 2, 3, 4, 5))] * 2 + [("", ())])))


@pytest.mark.parametrize("indent", range(4))
def test_lines_are_counted_right_through_a_long_text(opened, indent):
    points = np.random.default_rng(indent).integers(0, 99, (9000, 5)).tolist()
    data = ply(("vertex", XYZ, [("", point[: 3 + point[0] % 3]) for point in points]))
    model = opened(data.replace(b"end_header\n", b"end_header\n" + b" " * indent).rstrip())
    assert model.vertices.positions.tolist() == [point[:3] for point in points]
