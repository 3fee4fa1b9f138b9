import numpy as np
import pytest

from viewer import Camera, Geometry, ModelBuilder, ModelInstance, MorphTarget, Primitive, load
from viewer.model import MorphChannel


def skinned(joint_count, influences, *, normalize=True, targets=()):
    """An instance, and its triangles worked out from the skinning formula."""
    random = np.random.default_rng(joint_count)
    count = 3 * joint_count
    positions = random.normal(size=(count, 3))
    joints = (np.arange(count)[:, None] + 5 * np.arange(influences)) % joint_count
    weights = random.uniform(0.1, 1, joints.shape)
    weights[::3, 1:] = 0
    offsets, scales = random.normal(size=(joint_count, 3)), random.uniform(0.5, 2, (joint_count, 3))

    builder = ModelBuilder()
    nodes = [builder.add_node(f"j{j}", translation=offsets[j], scale=scales[j]) for j in range(joint_count)]
    skin = builder.add_skin("skin", nodes, np.tile(np.eye(4), (joint_count, 1, 1)))
    morphs = [MorphTarget(random.normal(size=(count, 3))) for _ in targets]
    geometry = Geometry(positions, joints=joints, weights=weights, normalize_weights=normalize, morphs=morphs)
    mesh = builder.add_mesh("mesh", [Primitive(geometry)])
    builder.add_node("body", mesh=mesh, skin=skin, translation=(9, 9, 9), weights=targets or None)

    morphed = positions + sum(weight * morph.positions for weight, morph in zip(targets, morphs, strict=True))
    shares = weights / weights.sum(axis=1, keepdims=True) if normalize else weights
    moved = (shares[..., None] * (morphed[:, None] * scales[joints] + offsets[joints])).sum(axis=1)
    return ModelInstance(builder.build()), moved.reshape(-1, 3, 3)


def assert_deforms(renderer, instance, expected):
    captured = renderer.triangles(instance)
    np.testing.assert_allclose(captured, instance.triangles(), atol=1e-4)
    # Splitting a mesh to fit the palette reorders its triangles.
    np.testing.assert_allclose(np.sort(captured, axis=0), np.sort(expected, axis=0), atol=1e-4)


@pytest.mark.parametrize(
    ("joints", "influences"), [(3, 1), (64, 4), (65, 4), (257, 4), (366, 4), (70, 7), (70, 12), (90, 16)]
)
def test_skinning_follows_the_formula(renderer, joints, influences):
    assert_deforms(renderer, *skinned(joints, influences))


def test_weights_that_do_not_sum_to_one_are_not_rescaled(renderer):
    assert_deforms(renderer, *skinned(20, 4, normalize=False))


def test_morphs_apply_before_a_split_skin(renderer):
    assert_deforms(renderer, *skinned(100, 4, targets=[0.5, 0.0, -1.25]))


@pytest.mark.parametrize("active", [0, 3, 1500])
def test_any_number_of_sparse_targets(renderer, active):
    random = np.random.default_rng(1)
    positions = random.normal(size=(60, 3))
    targets = [
        MorphTarget(*random.normal(size=(2, 4, 3)), vertices=np.sort(random.choice(60, 4, replace=False)))
        for _ in range(1500)
    ]
    weights = np.zeros(1500)
    weights[1500 - active :] = random.uniform(-0.5, 0.5, active)
    geometry = Geometry(positions, normals=np.tile((0, 0, 1.0), (60, 1)), morphs=targets)
    builder = ModelBuilder()
    builder.add_node("first", mesh=builder.add_mesh("first", [Primitive(Geometry(positions[:3]))]))
    channels = [MorphChannel(str(index), weight) for index, weight in enumerate(weights)]
    builder.add_node("face", mesh=builder.add_mesh("face", [Primitive(geometry)], channels))

    expected = positions.copy()
    for target, weight in zip(targets, weights, strict=True):
        expected[target.vertices] += weight * target.positions
    captured = renderer.triangles(ModelInstance(builder.build()))
    np.testing.assert_allclose(captured[1:].reshape(-1, 3), expected, atol=1e-4)


def test_a_split_skin_draws_as_its_posed_triangles_do(renderer):
    instance, triangles = skinned(130, 4, normalize=False)
    builder = ModelBuilder()
    builder.add_node("baked", mesh=builder.add_mesh("baked", [Primitive(Geometry(triangles.reshape(-1, 3)))]))
    camera = Camera((3, 2, 20), (0, 0, 0))
    drawn, baked = (renderer.render(one, camera) for one in (instance, ModelInstance(builder.build())))
    assert (drawn[..., 3] > 0).mean() > 0.1
    assert (np.abs(drawn.astype(int) - baked).max(axis=-1) > 2).mean() < 0.005


@pytest.mark.parametrize("name", ["Fox", "RobotExpressive", "RecursiveSkeletons"])
def test_corpus_models_deform_as_on_the_cpu(renderer, corpus, name):
    instance = ModelInstance(load(next((corpus / "gltf").rglob(f"{name}.glb"))))
    instance.seek(0, 0.4)
    expected = instance.triangles()
    np.testing.assert_allclose(renderer.triangles(instance), expected, atol=1e-5 * np.ptp(expected))
