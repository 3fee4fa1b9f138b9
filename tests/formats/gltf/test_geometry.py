import struct

import numpy as np
import pytest
from numpy.testing import assert_allclose

import viewer
from tests.support.gltf import TRIANGLE, Gltf, data_uri, triangle

SQUARE = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]]


@pytest.mark.parametrize("uri", [None, "unpadded", "my%20mesh.bin", "my mesh.bin", "50%25.bin"])
def test_buffers_inline_and_in_files(tmp_path, uri):
    gltf = triangle()
    gltf.view(b"pad")
    for name in ("my mesh.bin", "50%25.bin"):
        (tmp_path / name).write_bytes(gltf.binary)
    (tmp_path / "model.gltf").write_bytes(gltf.text(data_uri(gltf.binary).rstrip("=") if uri == "unpadded" else uri))
    assert viewer.load(tmp_path / "model.gltf").vertices.positions.tolist() == TRIANGLE


def test_interleaved_and_normalised_attributes(load):
    gltf = Gltf()
    rows = b"".join(struct.pack("<3f2H4B", *corner, 65535, 13107, 255, 51, 0, 255) for corner in TRIANGLE)
    shared = {"bufferView": gltf.view(rows, byteStride=20), "count": 3}
    fraction = {**shared, "normalized": True}
    attributes = {
        "POSITION": gltf.add("accessors", **shared, componentType=5126, type="VEC3"),
        "TEXCOORD_0": gltf.add("accessors", **fraction, byteOffset=12, componentType=5123, type="VEC2"),
        "COLOR_0": gltf.add("accessors", **fraction, byteOffset=16, componentType=5121, type="VEC4"),
        "TEXCOORD_1": gltf.accessor([[-128, 127]] * 3, "i1", normalized=True),
    }
    gltf.add("meshes", primitives=[{"attributes": attributes}])
    vertices = load(gltf).vertices
    assert vertices.positions.tolist() == TRIANGLE
    assert_allclose(vertices.uv0, [[1, 0.2]] * 3)
    assert_allclose(vertices.uv1, [[-1, 1]] * 3)
    assert_allclose(vertices.colors, [[1, 0.2, 0, 1]] * 3)


@pytest.mark.parametrize(("based", "second"), [(True, [1, 0, 0]), (False, [0, 0, 0])])
def test_a_sparse_accessor_replaces_rows_of_its_base_or_of_zeros(load, based, second):
    gltf = triangle()
    accessor = gltf.json["accessors"][0]
    accessor["sparse"] = {
        "count": 1,
        "indices": {"bufferView": gltf.view(b"\x02"), "componentType": 5121},
        "values": {"bufferView": gltf.view(struct.pack("<3f", 4, 5, 6))},
    }
    if not based:
        del accessor["bufferView"]
    assert load(gltf).vertices.positions.tolist() == [[0, 0, 0], second, [4, 5, 6]]


@pytest.mark.parametrize(
    ("mode", "drawn_as", "indices"),
    [
        (0, "points", [0, 1, 2, 3]),
        (1, "lines", [0, 1, 2, 3]),
        (2, "lines", [0, 1, 1, 2, 2, 3, 3, 0]),
        (3, "lines", [0, 1, 1, 2, 2, 3]),
        (5, "triangles", [0, 1, 2, 1, 3, 2]),
        (6, "triangles", [0, 1, 2, 0, 2, 3]),
    ],
)
@pytest.mark.parametrize("indexed", [False, True])
def test_every_mode_becomes_a_plain_list(load, mode, drawn_as, indices, indexed):
    gltf = Gltf()
    order = [3, 2, 1, 0] if indexed else [0, 1, 2, 3]
    gltf.mesh(SQUARE, mode=mode, indices=gltf.accessor(order, "u2") if indexed else None)
    model = load(gltf)
    assert model.meshes[0].parts[0].mode == drawn_as
    assert model.vertices.positions[model.indices].tolist() == [SQUARE[order[index]] for index in indices]


def test_primitives_with_the_same_accessors_share_vertices(load):
    gltf = Gltf()
    first = gltf.primitive(SQUARE, indices=gltf.accessor([0, 1, 2], "u1"))
    gltf.add("meshes", primitives=[first, {**first, "indices": gltf.accessor([1, 3, 2], "u4")}, {}])
    model = load(gltf)
    assert (len(model.blocks), model.triangle_count) == (1, 2)
    assert "positions-missing" in [finding.code for finding in model.report.findings]


def test_morph_names_and_the_weights_of_mesh_node_and_clip(posed):
    gltf = Gltf()
    targets = [{"POSITION": gltf.accessor([offset] * 3)} for offset in ([1, 0, 0], [0, 0, 1])]
    primitive = gltf.primitive(targets=targets)
    mesh = gltf.add("meshes", primitives=[primitive], weights=[0.5, 0], extras={"targetNames": ["smile"]})
    gltf.add("nodes", mesh=mesh)
    gltf.add("nodes", mesh=mesh, weights=[0, 2])
    gltf.clip("talk", 0, "weights", [0, 1], [0, 0, 1, 3])
    rest = posed(gltf)
    assert [channel.name for channel in rest.model.meshes[0].channels] == ["smile", "morph 1"]
    assert_allclose(rest.triangles()[:, 0], [[0.5, 0, 0], [0, 0, 2]])
    assert_allclose(posed(gltf, "talk", 0.5).triangles()[0, 0], [0.5, 0, 1.5])


def test_three_sets_of_influences_all_count(posed):
    gltf = Gltf()
    attributes = {}
    for n in range(3):
        attributes[f"JOINTS_{n}"] = gltf.accessor([np.arange(4) + 4 * n] * 3, "u2")
        attributes[f"WEIGHTS_{n}"] = gltf.accessor([[1 / 12] * 4] * 3)
    joints = [gltf.add("nodes", translation=[joint, 0, 0]) for joint in range(12)]
    # Without inverse binds, each is the identity.
    gltf.add("nodes", mesh=gltf.mesh(attributes=attributes), skin=gltf.add("skins", joints=joints))
    assert_allclose(posed(gltf).triangles()[0], np.add(TRIANGLE, [5.5, 0, 0]), atol=1e-5)
