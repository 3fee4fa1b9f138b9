import numpy as np
import pytest

import viewer
from tests.support.banner import WEIGHTS, banner
from tests.support.rigs import TRIANGLE, scattered_rig
from viewer.analysis import weights


@pytest.fixture
def model(tmp_path):
    return viewer.load(banner(tmp_path))


def test_weights_are_those_of_the_file(model):
    np.testing.assert_allclose(weights.bone_weights(model, "cloth", "b"), WEIGHTS[:, 1], atol=1e-6)
    np.testing.assert_allclose(weights.bone_weights(model, "cloth", ["a", "c"]), 1 - WEIGHTS[:, 1], atol=1e-6)
    assert weights.influence_counts(model, "cloth").tolist() == [1, 2, 1, 3]
    bones, shares = weights.vertex_influences(model, "cloth", 3)
    assert [model.nodes[bone].name for bone in bones.tolist()] == ["a", "b", "c"]
    np.testing.assert_allclose(shares, [0.5, 0.3, 0.2], atol=1e-6)


@pytest.mark.parametrize(("cap", "lifted"), [(4, [0, 0.25, 1, 0.3]), (2, [0, 0.25, 1, 0.375]), (1, [0, 0, 1, 0])])
def test_a_cap_rescales_the_strongest_weights(model, cap, lifted):
    instance = viewer.ModelInstance(model)
    instance.seek("lift")
    instance.influence_cap = cap
    np.testing.assert_allclose(instance.vertices("cloth")[:, 2], 0.4 * np.array(lifted), atol=1e-6)
    moved = 0.4 * np.abs(lifted - WEIGHTS[:, 1])
    np.testing.assert_allclose(weights.cap_displacement(instance, "cloth", cap), moved, atol=1e-6)


def test_copies_made_for_the_palette_are_not_counted():
    model, expected, _ = scattered_rig(150, 6)
    assert len(model.blocks[0].copied)
    np.testing.assert_allclose(weights.bone_weights(model, "cloud", range(150)), np.ones(len(expected)), atol=1e-5)


def test_a_rigid_mesh_follows_the_bone_above_it():
    builder = viewer.ModelBuilder()
    hand = builder.add_node("hand")
    builder.add_node("sword", hand, mesh=builder.add_mesh("sword", [viewer.Primitive(viewer.Geometry(TRIANGLE))]))
    builder.add_clip("swing", [viewer.Track(hand, "translation", [0, 1], [[0, 0, 0], [1, 0, 0]])])
    assert weights.bone_weights(builder.build(), "sword", "hand").tolist() == [1, 1, 1]


def test_bad_arguments_are_named(model):
    with pytest.raises(ValueError, match="'a' has no mesh"):
        weights.influences(model, "a")
    with pytest.raises(IndexError, match="4 vertices"):
        weights.vertex_influences(model, "cloth", 4)
    with pytest.raises(ValueError, match="not 0"):
        viewer.ModelInstance(model).influence_cap = 0
