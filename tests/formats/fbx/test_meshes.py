import numpy as np
import pytest

from viewer.animation import ModelInstance
from viewer.formats.fbx.document import Document
from viewer.formats.fbx.meshes import Meshes
from viewer.formats.fbx.records import Record
from viewer.model import Image, Material, ModelBuilder, Texture

# Two unit quads that meet at a right angle along the edge from point 1 to point 2. They face +Z and +X.
POINTS = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [1, 0, -1], [1, 1, -1]], float)
CORNERS = [0, 1, 2, 3, 1, 4, 5, 2]
POLYGONS = [0, 1, 2, ~3, 1, 4, 5, ~2]


def record(name, values=(), *children, **arrays):
    return Record(name, values, [*children, *(Record(key, np.ravel(given).tolist()) for key, given in arrays.items())])


def layer(kind, mapping, reference="Direct", number=0, **arrays):
    how = {"MappingInformationType": mapping, "ReferenceInformationType": reference}
    return record(f"LayerElement{kind}", [number], **how, **arrays)


def build(*children, objects=(), links=(), geometric=None, polygons=POLYGONS, models=1, textures=()):
    """Geometry 1 on models 10 and up, which have two materials. Models 100 and up are bones."""
    geometry = record("Geometry", [1, "Geometry::g", "Mesh"], *children, Vertices=POINTS, PolygonVertexIndex=polygons)
    carriers = [record("Model", [10 + n, f"Model::mesh{n}", "Mesh"]) for n in range(models)]
    connections = [
        Record("C", ["OP" if link[2:] else "OO", *link]) for link in (*((1, 10 + n) for n in range(models)), *links)
    ]
    sections = record("Objects", (), geometry, *carriers, *objects), record("Connections", (), *connections)
    nodes = {model: n for n, model in enumerate(Document(record("", (), *sections), 7500).of_type("Model"))}
    builder = ModelBuilder()
    materials = [builder.add_material(Material(name, textures=dict(textures))) for name in ("first", "second")]
    meshes = Meshes(builder, nodes)
    for model in nodes:
        placed = meshes.place(model, np.eye(4) if geometric is None else geometric, materials)
        builder.add_node(model.name, mesh=placed and placed.mesh, skin=placed and placed.skin)
    return builder.build()


def codes(model):
    return [finding.code for finding in model.report.findings]


def drawn(model, stream):
    """At each corner of the four triangles."""
    return getattr(model.vertices, stream)[model.indices]


FANS = [0, 1, 2, 0, 2, 3, 4, 5, 6, 4, 6, 7]


@pytest.mark.parametrize("reference", ["Direct", "IndexToDirect"])
@pytest.mark.parametrize(
    ("mapping", "slots"),
    [("ByPolygonVertex", range(8)), ("ByVertice", CORNERS), ("ByPolygon", [0] * 4 + [1] * 4), ("AllSame", [0] * 8)],
)
def test_every_mapping_reaches_the_right_corners(mapping, slots, reference):
    uvs = np.random.default_rng(0).random((max(slots) + 1, 2))
    stored = {"UV": uvs} if reference == "Direct" else {"UV": uvs[::-1], "UVIndex": np.arange(len(uvs))[::-1]}
    model = build(layer("UV", mapping, reference, **stored))
    assert drawn(model, "uv0") == pytest.approx(np.abs(uvs - (0, 1))[list(slots)][FANS], abs=1e-6)
    assert drawn(model, "positions") == pytest.approx(POINTS[CORNERS][FANS])


def test_colours_become_linear_and_uv_sets_keep_their_numbers():
    sets = layer("UV", "AllSame", number=1, UV=[1, 1]), layer("UV", "AllSame", UV=[0, 0])
    vertices = build(layer("Color", "AllSame", Colors=[0.5, 1, 0, 0.5]), *sets).vertices
    assert vertices.colors[0] == pytest.approx([0.214, 1, 0, 0.5], abs=1e-3)
    assert (vertices.uv0[0].tolist(), vertices.uv1[0].tolist(), len(vertices.positions)) == ([0, 1], [1, 0], 6)


@pytest.mark.parametrize(
    ("mapping", "smoothing", "smooth"),
    [("ByPolygon", [1, 3], True), ("ByPolygon", [1, 2], False), ("ByEdge", [0, 1], True), ("ByEdge", [1, 0], False)],
)
def test_smoothing_makes_the_normals_that_are_missing(mapping, smoothing, smooth):
    model = build(layer("Smoothing", mapping, Smoothing=smoothing), Record("Edges", [0, 1]))
    assert drawn(model, "normals")[0] == pytest.approx([0, 0, 1])
    assert (drawn(model, "normals")[1][0] > 0.4) == smooth


def test_polygons_take_their_own_materials_and_instances_share_a_mesh():
    model = build(layer("Material", "ByPolygon", "IndexToDirect", Materials=[1, 0]), models=2)
    (mesh,) = model.meshes
    assert {part.material: model.vertices.positions[model.indices[part.rows], 2].min() for part in mesh.parts} == {
        0: -1,
        1: 0,
    }
    assert len(model.placements) == 2


def test_a_mirroring_geometric_transform_keeps_faces_outward():
    model = build(layer("Normal", "ByPolygon", Normals=[0, 0, 1, 1, 0, 0]), geometric=np.diag([-2.0, 1, 1, 1]))
    a, b, c = drawn(model, "positions")[-3:]
    assert np.cross(b - a, c - a) == pytest.approx([-1, 0, 0])
    assert (a[0], drawn(model, "normals")[-1].tolist()) == (-2, [-1, 0, 0])


def test_a_normal_map_gets_the_files_tangents():
    frame = {"Normal": [0, 0, 1], "Tangent": [0, 1, 0], "Binormal": [1, 0, 0]}
    stored = [layer(kind, "AllSame", **{f"{kind}s": vector}) for kind, vector in frame.items()]
    objects = record("Material", [2, "Material::m", ""]), record("Texture", [3, "Texture::t", ""])
    model = build(*stored, objects=objects, links=[(2, 10), (3, 2, "NormalMap")])
    assert model.vertices.tangents[0].tolist() == [0, 1, 0, -1]


def test_a_blend_shape_turns_the_files_tangents():
    frame = {"Normal": [0, 0, 1], "Tangent": [0, 1, 0], "Binormal": [1, 0, 0]}
    stored = [layer(kind, "AllSame", **{f"{kind}s": vector}) for kind, vector in frame.items()]
    uvs = layer("UV", "ByVertice", UV=POINTS[:, :2])
    quarter_turn = POINTS[:, [1, 0, 2]] * (-1, 1, 1) - POINTS
    shape = record("Shape", ["turn"], Indexes=range(6), Vertices=quarter_turn)
    objects = record("Material", [2, "Material::m", ""]), record("Texture", [3, "Texture::t", ""])
    dressed = {"links": [(2, 10), (3, 2, "NormalMap")], "textures": {"normal": Texture(Image("bumps", None))}}
    model = build(*stored, uvs, shape, objects=objects, polygons=POLYGONS[:4], **dressed)
    np.testing.assert_allclose(model.blocks[0].morphs[0].tangents, [(-1, -1, 0)] * 4, atol=1e-6)


def test_damage_costs_only_what_it_touches():
    model = build(layer("UV", "ByPolygonVertex", "IndexToDirect", UV=[0, 0], UVIndex=[5] * 8))
    assert (codes(model), model.meshes[0].triangle_count) == (["attribute-dropped"], 4)
    assert codes(build(polygons=[0, 1, ~9])) == ["part-dropped"]


def test_many_weights_blend_and_unweighted_vertices_follow_the_mesh():
    objects, links = [record("Deformer", [2, "Deformer::skin", "Skin"])], [(2, 1)]
    for n in range(10):
        bind = np.eye(4)
        bind[3, 1] = n
        pull = {"Indexes": [0], "Weights": [0.1], "Transform": bind}
        objects += [record("Model", [100 + n, f"Model::bone{n}", "LimbNode"])]
        objects += [record("Deformer", [200 + n, "SubDeformer::", "Cluster"], **pull)]
        links += [(100 + n, 200 + n), (200 + n, 2)]
    instance = ModelInstance(build(objects=objects, links=links))
    instance.override("mesh0", translation=(0, 0, 7))
    assert instance.triangles()[0] == pytest.approx(np.array([[0, 4.5, 0], [1, 0, 7], [1, 1, 7]]))
    assert codes(instance.model) == ["vertex-unweighted"]


@pytest.mark.parametrize(
    ("skin", "shares", "found"),
    [
        ({"SkinningType": "Linear", "Indexes": [1], "BlendWeights": [1]}, None, []),
        ({"SkinningType": "DualQuaternion"}, [1] * 6, []),
        ({"SkinningType": "Blend", "Indexes": [4, 1], "BlendWeights": [0.25, 7]}, [0, 1, 0, 0, 0.25, 0], []),
        ({"SkinningType": "Blend", "Indexes": [9], "BlendWeights": [1]}, None, ["weights-invalid"]),
    ],
)
def test_a_skin_gives_each_point_its_share_of_dual_quaternions(skin, shares, found):
    objects = [
        record("Deformer", [2, "Deformer::skin", "Skin"], **skin),
        record("Deformer", [3, "SubDeformer::", "Cluster"], Indexes=range(6), Weights=[1] * 6, Transform=np.eye(4)),
        record("Model", [100, "Model::bone", "LimbNode"]),
    ]
    model = build(objects=objects, links=[(2, 1), (3, 2), (100, 3)])
    assert codes(model) == found
    if shares is None:
        assert model.vertices.dq_weights is None
    else:
        assert drawn(model, "dq_weights")[:, 0] == pytest.approx(np.array(shares)[CORNERS][FANS])


def test_an_in_between_moves_every_vertex_made_from_its_point():
    objects = [
        record("Deformer", [2, "Deformer::face", "BlendShape"]),
        record(
            "Deformer", [3, "SubDeformer::face.smile", "BlendShapeChannel"], DeformPercent=60, FullWeights=[20, 100]
        ),
        record("Geometry", [4, "Geometry::half", "Shape"], Indexes=[1], Vertices=[2, 0, 0]),
        record("Geometry", [5, "Geometry::whole", "Shape"], Indexes=[1], Vertices=[0, 4, 0]),
    ]
    hard = layer("Normal", "ByPolygon", Normals=[0, 0, 1, 1, 0, 0])
    model = build(hard, objects=objects, links=[(2, 1), (3, 2), (4, 3), (5, 3)])
    expected = POINTS.copy()
    expected[1] += (1, 2, 0)
    assert [channel.name for channel in model.meshes[0].channels] == ["smile"]
    assert ModelInstance(model).triangles().reshape(-1, 3) == pytest.approx(expected[CORNERS][FANS])


def test_a_blender_vertex_group_masks_its_shape():
    objects = [
        record("Deformer", [2, "Deformer::", "BlendShape"]),
        record("Deformer", [3, "SubDeformer::key", "BlendShapeChannel"], DeformPercent=100, FullWeights=[25, 0]),
        record("Geometry", [4, "Geometry::key", "Shape"], Indexes=[1, 0], Vertices=[0, 0, 4] * 2),
    ]
    model = build(objects=objects, links=[(2, 1), (3, 2), (4, 3)])
    assert ModelInstance(model).triangles()[0, :, 2] == pytest.approx([0, 1, 0])


def test_version_6_shapes_lie_inside_the_geometry():
    instance = ModelInstance(build(record("Shape", ["blink"], Indexes=[0], Vertices=[0, 0, 3])))
    instance.set_morph("mesh0", "blink", 0.5)
    assert instance.triangles()[0, 0] == pytest.approx([0, 0, 1.5])
