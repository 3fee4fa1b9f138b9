"""Dual-quaternion and blended skinning, against formulas and OpenUSD, on the CPU and the GPU."""

import numpy as np
import pytest

import viewer
from viewer import Crowd, Geometry, Look, ModelBuilder, ModelInstance, MorphTarget, Primitive
from viewer.analysis.weights import cap_displacement
from viewer.model.rebuilding import reopened

RINGS, SIDES = 9, 16
ALONG = np.linspace(0, 1, RINGS).repeat(SIDES)  # each vertex's height, and its weight on the second joint
AROUND = np.tile(np.arange(SIDES) * 2 * np.pi / SIDES, RINGS)


def turned(angles):
    """The tube's vertices, each turned about +Y."""
    return np.column_stack([np.sin(AROUND + angles), 4 * ALONG, np.cos(AROUND + angles)])


def screw(angle):
    """How far a normalised blend of no turn and this one turns each vertex."""
    return 2 * np.arctan2(ALONG * np.sin(angle / 2), 1 - ALONG + ALONG * np.cos(angle / 2))


def tube(share, degrees=160.0, scale=(1, 1, 1), angles=0.0, mirror=1):
    """A tube whose top is twisted. `angles` turns the stored vertices and their normals."""
    here = np.arange((RINGS - 1) * SIDES)
    beside = here - here % SIDES + (here + 1) % SIDES
    faces = np.column_stack([here, beside, beside + SIDES, here, beside + SIDES, here + SIDES]).ravel()
    builder, half = ModelBuilder(), np.radians(degrees) / 2
    root = builder.add_node("root", scale=(mirror, 1, 1))
    top = builder.add_node("top", root, rotation=(0, np.sin(half), 0, np.cos(half)), scale=scale)
    geometry = Geometry(
        turned(angles),
        turned(angles) * (1, 0, 1),
        joints=np.tile([0, 1], (len(ALONG), 1)),
        weights=np.column_stack([1 - ALONG, ALONG]),
        dq_weights=None if share is None else np.broadcast_to(share, ALONG.shape),
    )
    skin = builder.add_skin("skin", [root, top], np.tile(np.eye(4), (2, 1, 1)))
    builder.add_node("tube", mesh=builder.add_mesh("tube", [Primitive(geometry, faces)]), skin=skin)
    return ModelInstance(builder.build())


def assert_posed(renderer, instance, expected):
    np.testing.assert_allclose(instance.vertices("tube"), expected, atol=1e-5)
    np.testing.assert_allclose(renderer.triangles(instance), instance.triangles(), atol=1e-4)


@pytest.mark.parametrize(("degrees", "shorter"), [(160, 160), (200, -160)])
@pytest.mark.parametrize("mirror", [1, -1])
def test_a_twist_keeps_its_radius_and_takes_the_shorter_arc(renderer, degrees, shorter, mirror):
    assert_posed(renderer, tube(1, degrees, mirror=mirror), turned(screw(np.radians(shorter))) * (mirror, 1, 1))


def test_each_vertex_has_its_own_share_of_the_two_methods(renderer):
    share, angle = np.linspace(0, 1, len(ALONG))[:, None], np.radians(160)
    linear = (1 - ALONG[:, None]) * turned(0) + ALONG[:, None] * turned(angle)
    assert_posed(renderer, tube(share[:, 0]), share * turned(screw(angle)) + (1 - share) * linear)


def test_a_joint_scaled_to_nothing_draws_its_share_to_itself(renderer):
    assert_posed(renderer, tube(1, scale=(0, 0, 0)), turned(0) * (1 - ALONG[:, None]))


def test_normals_turn_with_the_surface_alone_and_in_a_crowd(renderer):
    twisted, baked = tube(1), tube(None, 0, angles=screw(np.radians(160)))
    for drawable in (lambda one: one, lambda one: Crowd(one.model, 1)):
        camera = viewer.Camera.framing(baked.bounds(), baked.space, 1.0)
        pictures = [
            renderer.render(drawable(one), camera, look=Look("normals")).astype(int) for one in (twisted, baked)
        ]
        assert pictures[1][..., 3].any()
        assert (np.abs(pictures[0] - pictures[1]) > 3).mean() < 1e-3


def test_the_preview_switches_either_way_and_measures_the_difference(renderer):
    dual, linear = tube(1), tube(None)
    wide, thin = dual.vertices("tube"), linear.vertices("tube")
    dual.skinning, linear.skinning = "linear", "dual-quaternion"
    assert_posed(renderer, dual, thin)
    assert_posed(renderer, linear, wide)
    assert cap_displacement(dual, "tube", None).max() == pytest.approx(1 - np.cos(np.radians(80)))
    with pytest.raises(ValueError, match="linear or dual-quaternion"):
        dual.skinning = "spherical"


def tangle(seed, joint_count, influences, uneven):
    """Joints that are moved, turned and sheared at random; and the stored points, with their joints and weights."""
    random, builder = np.random.default_rng(seed), ModelBuilder()
    count = 3 * joint_count
    points, offsets = random.normal(size=(2, count, 3)) * np.array([0.1, 0.05])[:, None, None] + 1
    joints = (np.arange(count)[:, None] + np.arange(influences)) % joint_count
    weights = random.dirichlet(np.full(influences, 4), count)
    turns = random.normal(size=(joint_count, 4))
    nodes = [
        builder.add_node(f"j{j}", translation=random.normal(size=3) / 9, rotation=turn / np.linalg.norm(turn))
        for j, turn in enumerate(turns)
    ]
    binds = np.tile(np.eye(4), (joint_count, 1, 1))
    binds[:, :3, :3] += uneven * random.uniform(-1, 1, (joint_count, 3, 3))
    geometry = Geometry(
        points, joints=joints, weights=weights, dq_weights=np.ones(count), morphs=[MorphTarget(offsets)]
    )
    mesh = builder.add_mesh("tube", [Primitive(geometry)])
    builder.add_node("tube", mesh=mesh, skin=builder.add_skin("skin", nodes, binds), weights=[0.5])
    return ModelInstance(builder.build()), points + offsets / 2, joints, weights


@pytest.mark.parametrize(("joint_count", "influences"), [(5, 2), (130, 4), (70, 16)])
def test_scale_and_shear_blend_as_in_openusd(renderer, joint_count, influences):
    pytest.importorskip("pxr")
    from pxr import Gf, UsdSkel, Vt

    instance, points, joints, weights = tangle(1, joint_count, influences, 0.3)
    expected = Vt.Vec3fArray.FromNumpy(points)
    matrices = Vt.Matrix4dArray.FromNumpy(instance.skin_matrices())
    lanes = Vt.IntArray.FromNumpy(joints.ravel()), Vt.FloatArray.FromNumpy(weights.ravel())
    assert UsdSkel.SkinPoints("dualQuaternion", Gf.Matrix4d(1), matrices, *lanes, influences, expected)
    assert_posed(renderer, instance, np.array(expected))


@pytest.mark.parametrize("cap", [None, 2])
@pytest.mark.parametrize("posed", [0, 4096])
def test_bounds_hold_what_bulges(monkeypatch, cap, posed):
    monkeypatch.setattr("viewer.animation.dual_quaternion_bounds._MOST_POSED", posed)
    for seed in range(30):
        instance = tangle(seed, 2 + seed % 3, 2 + seed % 3, 0.3 * (seed % 2))[0]
        instance.influence_cap = cap
        (low, high), points = instance.bounds(), instance.vertices("tube")
        assert ((low - 1e-6 <= points) & (points <= high + 1e-6)).all(), seed


@pytest.mark.parametrize("degrees", [0, 180])
def test_bounds_are_tight(degrees):
    np.testing.assert_allclose(tube(1, degrees).bounds(), [(-1, 0, -1), (1, 4, 1)], atol=1e-6)


def test_it_survives_rebuilding_and_an_export_declares_the_loss(tmp_path):
    model = tube(ALONG).model
    np.testing.assert_array_equal(reopened(model).build().vertices.dq_weights[:, 0], ALONG)
    assert "export-skinning-linear" in {finding.code for finding in viewer.export_glb(model, tmp_path / "a.glb")}
    changes = viewer.diff(model, viewer.load(tmp_path / "a.glb"))
    assert "blended skinning, now linear" in str(changes.changes)
