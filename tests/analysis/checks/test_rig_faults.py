"""Each fault is planted in a clean rig, and must be found where it was put."""

import numpy as np
import pytest

import viewer
from tests.support.faults import BODY, LOWER, ROOT, TIP, UPPER, CleanRig
from viewer import Geometry, Image, Material, ModelBuilder, MorphTarget, Primitive, Texture
from viewer.resources.bundled import bundled


@pytest.fixture
def rig():
    return CleanRig()


def only(model, code, severity="warning", **budgets):
    (finding,) = viewer.check(model, **budgets)
    assert (finding.code, finding.severity, finding.count) == (code, severity, 1)
    assert finding.advice
    return finding.places[0]


def test_the_clean_rig_and_the_sample_are_quiet(rig):
    assert viewer.check(rig.build(), max_joints=3, max_influences=2) == []
    sample = viewer.load(bundled("assets") / "sample.glb")
    assert [finding.code for finding in viewer.check(sample) if finding.severity != "info"] == []


@pytest.mark.parametrize("repaired", [True, False])
def test_weights_are_judged_as_given(rig, repaired):
    rig.normalize_weights = repaired
    rig.weights[5] *= 1.1
    rig.weights[9] *= 0.5
    place = only(rig.build(), "weights-not-normalized")
    assert (place.node, place.part, place.vertices, place.value) == (BODY, 0, (5, 9), 0.5)


@pytest.mark.parametrize("repaired", [True, False])
def test_an_unweighted_vertex(rig, repaired):
    rig.normalize_weights = repaired
    rig.weights[7] = 0
    place = only(rig.build(), "vertex-unweighted")
    assert (place.node, place.vertices, place.value) == (BODY, (7,), 1)


def test_vertices_are_counted_through_all_parts_of_the_mesh():
    builder = ModelBuilder()
    sound = Geometry(np.eye(3), joints=[[0]] * 3, weights=[[1]] * 3)
    faulty = Geometry(2 * np.eye(3), joints=[[0]] * 3, weights=[[1], [0], [1]])
    mesh = builder.add_mesh("pair", [Primitive(sound), Primitive(faulty)])
    builder.add_node("bone", mesh=mesh, skin=builder.add_skin("skin", [0]))
    model = builder.build()
    place = only(model, "vertex-unweighted")
    assert place.part == 1
    assert viewer.ModelInstance(model).vertices(place.node)[list(place.vertices)].tolist() == [[0, 2, 0]]


def test_joints_are_counted_over_a_part_that_was_split():
    builder = ModelBuilder()
    bones = [builder.add_node(f"bone {number}") for number in range(90)]
    geometry = Geometry(np.tile(np.eye(3), (30, 1)), joints=np.c_[bones], weights=np.ones((90, 1)))
    mesh = builder.add_mesh("wide", [Primitive(geometry)])
    body = builder.add_node("body", mesh=mesh, skin=builder.add_skin("skin", bones))
    place = only(builder.build(), "joints-over-budget", "error", max_joints=89)
    assert (place.node, place.value) == (body, 90)


def test_influences_over_budget(rig):
    rig.weights[6] = 0.5, 0.25, 0.25
    place = only(rig.build(), "influences-over-budget", "error", max_influences=2)
    assert (place.node, place.vertices, place.value) == (BODY, (6,), 3)


def test_influences_are_counted_before_the_weakest_are_dropped(rig):
    rig.joints, rig.weights = np.zeros((20, 20), int), np.full((20, 20), 0.05)
    assert viewer.check(rig.build(), max_influences=16)[0].places[0].value == 20


@pytest.mark.parametrize("joint", [LOWER, UPPER, TIP])
def test_a_wrong_inverse_bind_is_blamed_on_its_own_joint(rig, joint):
    rig.inverse_binds[rig.skin.index(joint), 3, 0] = 0.3
    place = only(rig.build(), "bind-pose-mismatch")
    assert (place.node, place.value) == (joint, pytest.approx(0.3))


def test_a_joint_moved_after_binding(rig):
    rig.nodes[UPPER]["translation"] = (0, 1.3, 0)
    place = only(rig.build(), "bind-pose-mismatch")
    assert (place.node, place.value) == (UPPER, pytest.approx(0.3))


def test_a_rig_that_rests_in_another_pose_is_no_warning(rig):
    rig.nodes[UPPER]["rotation"] = (0.6, 0, 0, 0.8)
    assert only(rig.build(), "bind-pose-mismatch", "info").node == UPPER


def test_a_rig_moved_as_a_whole_still_fits_its_skin(rig):
    rig.nodes[ROOT] |= {"translation": (5, 0, 0), "rotation": (0.6, 0, 0, 0.8), "scale": (100, 100, 100)}
    assert viewer.check(rig.build()) == []


def test_a_mirrored_skeleton_is_a_warning_and_a_mirrored_prop_is_not(rig):
    rig.nodes.append({"name": "prop", "scale": (1, 1, -2)})
    assert only(rig.build(), "scale-mirrored", "info").value == -2
    rig.nodes[ROOT]["scale"] = (-1, 1, 1)
    assert only(rig.build(), "scale-mirrored").node == ROOT


def test_two_negative_scales_are_a_turn(rig):
    rig.nodes[ROOT]["scale"] = (-1, -1, 1)
    assert viewer.check(rig.build()) == []


def test_a_repeated_name_is_a_warning_among_bones(rig):
    rig.nodes[BODY]["name"] = "root"
    assert viewer.check(rig.build()) == []
    rig.nodes[BODY]["name"] = "upper"
    assert only(rig.build(), "node-name-duplicate", "info").node == BODY
    rig.nodes[TIP]["name"] = "lower"
    place = only(rig.build(), "node-name-duplicate")
    assert (place.node, place.value) == (TIP, 2)


@pytest.mark.parametrize("corners", [(0, 4, 8), (0, 4, 4)])
@pytest.mark.parametrize("scale", [1e-4, 1e4])
def test_a_triangle_without_area(rig, corners, scale):
    rig.triangles[3] = corners
    rig.positions *= scale
    place = only(rig.build(), "triangles-degenerate")
    assert (place.node, place.value, set(place.vertices)) == (BODY, 1, set(corners))


def test_a_triangle_that_a_morph_opens_is_sound():
    builder = ModelBuilder()
    geometry = Geometry(np.zeros((3, 3)), morphs=[MorphTarget(np.eye(3))])
    builder.add_node("bud", mesh=builder.add_mesh("bud", [Primitive(geometry)]))
    assert viewer.check(builder.build()) == []


def test_a_missing_texture_is_traced_to_its_part(tmp_path):
    (tmp_path / "a.mtl").write_text("newmtl skin\nmap_Kd gone.png\n")
    (tmp_path / "a.obj").write_text(
        "mtllib a.mtl\no head\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl skin\nf 1/1 2/1 3/1\n"
    )
    model = viewer.load(tmp_path / "a.obj")
    place = only(model, "texture-missing")
    assert (model.nodes[place.node].name, place.part) == ("head", 0)
    assert "gone.png" in place.message


def test_a_built_model_may_lack_an_image_too():
    builder = ModelBuilder()
    material = builder.add_material(Material("skin", textures={"base_color": Texture(Image("gone.png", None))}))
    mesh = builder.add_mesh("head", [Primitive(Geometry(np.eye(3), uvs=[np.eye(3, 2)]), material=material)])
    builder.add_node("head", mesh=mesh)
    assert only(builder.build(), "texture-missing").node == 0
