import numpy as np
import pytest
from numpy.testing import assert_allclose

import viewer
from tests.support.rigs import turn
from viewer import Track


@pytest.fixture
def arm():
    """A shoulder, an elbow and a hand, 1 apart along X. Each clip turns both joints about Z, and lifts the arm."""
    builder = viewer.ModelBuilder()
    builder.add_node("shoulder")
    builder.add_node("elbow", 0, translation=(1, 0, 0))
    builder.add_node("hand", 1, translation=(1, 0, 0))
    for degrees, sign in ((40, 1), (120, -1)):
        turns = [
            Track(node, "rotation", [0, 1], [turn([0, 0, 1], 0), sign * turn([0, 0, 1], degrees)]) for node in (0, 1)
        ]
        builder.add_clip(str(degrees), [*turns, Track(0, "translation", [0, 1], [[0, 0, 0], [0, 0, degrees]])])
    return viewer.ModelInstance(builder.build())


def hand(shoulder, elbow, lift):
    first, second = np.radians([shoulder, shoulder + elbow])
    return [np.cos(first) + np.cos(second), np.sin(first) + np.sin(second), lift]


@pytest.mark.parametrize(
    ("layers", "angle"),
    [
        ([("40", 1, 3), ("120", 1, 1)], 60),
        ([("40", 0.5, 0), ("120", 0.5, 7)], 60),
        ([(None, 0, 2), ("40", 1, 1), ("120", 9, 1)], 40),
    ],
)
def test_weights_are_normalised_and_angles_mix_evenly(arm, layers, angle):
    arm.blend(layers)
    assert_allclose(arm.node_positions()[2], hand(angle, angle, angle), atol=1e-9)


@pytest.mark.parametrize("mask", ["elbow", 1, ["elbow"], np.array([False, True, False])])
def test_outside_a_mask_the_first_layer_applies(arm, mask):
    arm.blend([("40", 1, 1), ("120", 1, 1)], mask)
    assert_allclose(arm.node_positions()[2], hand(40, 80, 40), atol=1e-9)


def test_an_override_wins_and_a_seek_ends_the_blend(arm):
    arm.override("elbow", rotation=turn([0, 0, 1], 10))
    arm.blend([("40", 1, 3), ("120", 1, 1)])
    assert arm.clip.name == "40"
    assert_allclose(arm.node_positions()[2], hand(60, 10, 60), atol=1e-9)
    arm.seek("40", 1)
    assert_allclose(arm.node_positions()[2], hand(40, 10, 40), atol=1e-9)


@pytest.mark.parametrize("layers", [[], [(0, 0, 0)], [(0, 0, -1), (1, 0, 2)], [(0, np.nan, 1)]])
def test_unusable_layers_are_refused(arm, layers):
    with pytest.raises(ValueError, match="layer"):
        arm.blend(layers)
