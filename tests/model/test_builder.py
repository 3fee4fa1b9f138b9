import numpy as np
import pytest
from numpy.testing import assert_allclose

import viewer
from tests.support.rigs import TRIANGLE, codes, one_mesh, scattered_rig
from viewer import Geometry, Material, ModelBuilder, ModelError, ModelInstance, MorphTarget, Primitive, Track

NAN = float("nan")


def triangles(builder):
    return ModelInstance(builder.build()).triangles()


def weighted(joints, weights, **options):
    """A triangle under three joints that stand at x = 10, 20 and 30, all with identity binds."""
    geometry = Geometry(TRIANGLE, joints=[joints] * 3, weights=[weights] * 3, **options)
    builder = one_mesh(Primitive(geometry), skin=0)
    nodes = [builder.add_node(f"joint {x}", translation=(x, 0, 0)) for x in (10, 20, 30)]
    builder.add_skin("skin", [*nodes, -1], [np.eye(4)] * 4)
    return builder


def test_children_added_first_end_up_after_their_parents():
    builder = ModelBuilder()
    builder.add_node("child", 1, translation=(1, 0, 0))
    builder.add_node("parent", translation=(0, 2, 0))
    builder.add_node("other root")
    builder.add_clip("rise", [Track(0, "translation", [0], [[5, 0, 0]])])
    model = builder.build()
    assert [(node.name, node.source_index) for node in model.nodes] == [("parent", 1), ("child", 0), ("other root", 2)]
    assert model.nodes["child"].parent is model.nodes["parent"]
    assert len(model.roots) == 2
    assert_allclose(viewer.sample(model, "rise", 0)[0, 1, 3], [5, 2, 0, 1])


@pytest.mark.parametrize(("parents", "cause"), [([1, 0], "cycle"), ([0], "cycle"), ([7], "node 7"), ([], "no nodes")])
def test_a_hierarchy_that_is_no_forest_is_refused(parents, cause):
    builder = ModelBuilder()
    for parent in parents:
        builder.add_node("node", parent)
    with pytest.raises(ModelError, match=cause):
        builder.build()


def test_shear_is_kept_exactly_by_a_synthetic_node():
    matrix = np.array([[1, 0.5, 0, 0], [0, 2, 0, 0], [0.3, 0, -1, 0], [4, 5, 6, 1]])
    builder = one_mesh(matrix=matrix)
    assert [node.synthetic for node in builder.build().nodes] == [True, False]
    assert_allclose(triangles(builder)[0], TRIANGLE @ matrix[:3, :3] + matrix[3, :3])


def test_collections_check_indices_and_find_the_first_name():
    builder = ModelBuilder()
    for name in ("Arm", "Leg", "Arm"):
        builder.add_node(name)
    nodes = builder.build().nodes
    assert nodes["Arm"].index == 0
    assert "Leg" in nodes and "leg" not in nodes and nodes.get("Tail") is None
    assert nodes.index(nodes[2]) == 2
    for index in (-1, 3):
        with pytest.raises(IndexError):
            nodes[index]
    with pytest.raises(KeyError, match="nearest: 'Leg'"):
        nodes["leg"]


def test_shared_geometry_is_stored_once_and_bounds_cover_what_each_mesh_uses():
    geometry = Geometry(np.concatenate([TRIANGLE, TRIANGLE + 10]))
    builder = one_mesh(Primitive(geometry, [0, 1, 2]))
    far = builder.add_mesh("far", [Primitive(geometry, [3, 4, 5])])
    builder.add_node("once", mesh=far)
    builder.add_node("twice", mesh=far)
    model = builder.build()
    assert (len(model.vertices.positions), model.triangle_count) == (6, 3)
    assert_allclose(model.meshes["far"].box, [[10, 10, 10], [11, 11, 10]])
    assert model.meshes["far"].radius == pytest.approx(0.5**0.5)


def test_a_model_is_read_only_and_owns_its_arrays():
    positions = TRIANGLE.astype(np.float32)
    model = one_mesh(Primitive(Geometry(positions))).build()
    positions[:] = 7
    assert_allclose(model.vertices.positions, TRIANGLE)
    for array in (model.vertices.positions, model.indices, model.rest.translations, model.hierarchy.parents):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0


@pytest.mark.parametrize(
    ("bad", "code"),
    [
        (Primitive(Geometry(TRIANGLE), [0, 1, 3]), "faces-dropped"),
        (Primitive(Geometry(TRIANGLE), [0, 1, -1]), "faces-dropped"),
        (Primitive(Geometry(TRIANGLE), [0, 1]), "faces-dropped"),
        (Primitive(Geometry(TRIANGLE * [1, NAN, 1])), "faces-dropped"),
        (Primitive(Geometry(TRIANGLE), [0, 1, 1.5]), "part-dropped"),
        (Primitive(Geometry(TRIANGLE[:, :2])), "part-dropped"),
        (Primitive(Geometry(TRIANGLE), mode="quads"), "part-dropped"),
    ],
)
def test_a_bad_part_spares_its_sibling_and_alone_is_refused(bad, code):
    builder = one_mesh(bad, Primitive(Geometry(TRIANGLE + 1)))
    assert codes(builder.build()) == {code}
    assert_allclose(triangles(builder), [TRIANGLE + 1])
    with pytest.raises(ModelError, match="mesh"):
        one_mesh(bad).build()


@pytest.mark.parametrize(
    ("geometry", "node", "code"),
    [
        ({"uvs": [np.zeros((2, 2))]}, {}, "attribute-dropped"),
        ({"colors": np.full((3, 3), NAN)}, {}, "attribute-repaired"),
        ({"morphs": [MorphTarget(np.full((3, 3), NAN))]}, {"weights": [1]}, "morph-dropped"),
        ({"morphs": [MorphTarget([[1, 1, 1]], vertices=[3])]}, {"weights": [1]}, "morph-dropped"),
        ({"morphs": [MorphTarget(TRIANGLE)]}, {"weights": [1, 1]}, "morph-weights-ignored"),
        ({}, {"translation": (NAN, 0, 0)}, "transform-not-finite"),
        ({}, {"skin": 3}, "skin-skipped"),
    ],
)
def test_a_bad_detail_costs_a_finding_and_not_the_mesh(geometry, node, code):
    builder = one_mesh(Primitive(Geometry(TRIANGLE, **geometry)), **node)
    assert codes(builder.build()) == {code}
    assert_allclose(triangles(builder), [TRIANGLE])


def test_a_zero_scale_is_reported():
    assert codes(one_mesh(scale=(1, 0, 1)).build()) == {"scale-zero"}


def test_only_unusable_normals_are_rebuilt():
    model = one_mesh(Primitive(Geometry(TRIANGLE, normals=[[0, 0, 0], [NAN, 0, 0], [0, 5, 0]]))).build()
    assert_allclose(model.vertices.normals, [[0, 0, 1], [0, 0, 1], [0, 1, 0]])
    assert model.report.counters["normal_repair_count"] == 1


def test_tangents_are_generated_only_for_a_normal_map():
    builder = one_mesh(Primitive(Geometry(TRIANGLE, [[0, 0, 1]] * 3, uvs=[[[0, 1], [1, 1], [0, 0]]]), material=0))
    assert builder.build().vertices.tangents is None
    assert codes(builder.build()) == {"material-missing"}
    builder.add_material(Material(textures={"normal": viewer.Texture(viewer.Image("bumps", None))}))
    assert_allclose(builder.build().vertices.tangents, [[1, 0, 0, 1]] * 3)


def test_a_material_with_unusable_numbers_gets_the_defaults():
    builder = one_mesh(Primitive(Geometry(TRIANGLE), material=0))
    builder.add_material(Material(base_color=(1, 2), metallic=NAN, roughness=0.25))
    material = builder.build().materials[0]
    assert (material.base_color, material.metallic, material.roughness) == ((1, 1, 1, 1), 0, 0.25)


@pytest.mark.parametrize(
    ("joints", "weights", "x", "found"),
    [
        ([0, 2], [0.5, 0.5], 20, set()),
        ([0, 2], [1, 3], 25, {"weights-not-normalized"}),
        ([999, 1, -1], [0, 1, -2], 20, set()),
        ([999, 1], [1, 1], 20, {"weights-invalid"}),
        ([1, 2], [0, 0], 20, {"vertex-unweighted"}),
        ([3, 0], [0.5, 0.5], 5, set()),
        ([2] + [0] * 16, [0.04] + [0.06] * 16, 10, {"influences-dropped"}),
    ],
)
def test_weights(joints, weights, x, found):
    builder = weighted(joints, weights)
    assert codes(builder.build()) == found
    assert_allclose(triangles(builder)[0], TRIANGLE + np.array([x, 0, 0]), atol=1e-5)


def test_weights_can_be_kept_as_they_are_and_the_bounds_follow():
    instance = ModelInstance(weighted([0], [0.5], normalize_weights=False).build())
    assert_allclose(instance.triangles()[0], 0.5 * (TRIANGLE + np.array([10, 0, 0])))
    assert_allclose(instance.bounds(), [[5, 0, 0], [5.5, 0.5, 0]])


def test_empty_lanes_are_not_paid_for():
    assert weighted([0] * 12, [0] * 11 + [1]).build().blocks[0].influences == 4


@pytest.mark.parametrize(("joint_count", "influences"), [(64, 4), (65, 4), (257, 4), (366, 12), (80, 16)])
def test_any_number_of_joints_fits_palettes_of_64(joint_count, influences):
    model, expected, faces = scattered_rig(joint_count, influences)
    parts, stored = model.meshes[0].parts, model.vertices
    assert (len(parts) == 1) == (joint_count == 64)
    for part in parts:
        vertices = model.indices[part.rows]
        assert len(part.joints) <= 64
        assert (part.joints[stored.lanes[vertices]] == stored.joints[vertices]).all()

    instance = ModelInstance(model)
    instance.seek(0, 1)
    assert_allclose(instance.vertices("cloud"), expected, atol=1e-5)
    assert_allclose(np.sort(instance.triangles(), axis=0), np.sort(expected[faces], axis=0), atol=1e-5)
    low, high = instance.bounds()
    assert (expected[faces] >= low).all() and (expected[faces] <= high).all()


def test_limits_say_how_to_raise_them(monkeypatch):
    monkeypatch.setenv("RIGSCOPE_MAX_VERTICES", "2")
    with pytest.raises(ModelError, match="set RIGSCOPE_MAX_VERTICES"):
        one_mesh().build()


def test_findings_are_grouped_by_code_with_the_worst_first():
    builder = one_mesh()
    for name in ("a", "b"):
        builder.add_node(name, scale=(0, 0, 0))
    builder.add_node("c", mesh=9)
    missing, flat = builder.build().report.findings
    assert (missing.code, missing.severity, missing.where) == ("mesh-missing", "error", "c")
    assert (flat.count, [place.where for place in flat.places]) == (2, ["a", "b"])


def test_an_image_is_decoded_once_and_a_failure_is_a_finding():
    calls = []

    def decode():
        calls.append(1)
        raise ModelError("cut short")

    builder = one_mesh()
    builder.add_material(Material(textures={"base_color": viewer.Texture(viewer.Image("skin.png", decode))}))
    model = builder.build()
    assert not calls
    model.prepare()
    model.prepare()
    assert calls == [1]
    assert [(f.code, f.message, f.count) for f in model.report.findings] == [("texture-unreadable", "cut short", 1)]


def test_bones_are_joints_animated_nodes_and_what_lies_between():
    builder = ModelBuilder()
    for index, name in enumerate(["scene", "hips", "between", "hand", "prop"]):
        builder.add_node(name, index - 1 if index else None)
    assert len(builder.build().bones) == 5
    builder.add_skin("skin", [1])
    builder.add_clip("wave", [Track(3, "scale", [0], [[1, 1, 1]])])
    assert builder.build().bones.tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("space", "expected"),
    [
        (viewer.Space("+z", "+y"), [-1, 3, 2]),
        (viewer.Space("+z", "+x"), [2, 3, 1]),
        (viewer.Space("+y", "-z", left_handed=True), [1, 2, -3]),
    ],
)
def test_standing_a_space_upright(space, expected):
    assert_allclose(np.array([1, 2, 3]) @ space.upright()[:3, :3], expected)
