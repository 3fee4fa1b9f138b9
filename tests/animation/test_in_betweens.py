import numpy as np
import pytest

from viewer.animation import ModelInstance
from viewer.animation.bounds import BoundsTable
from viewer.model import Geometry, ModelBuilder, MorphChannel, MorphTarget, Primitive

TRIANGLE = np.array([[0.0, 0, 0], [1, 0, 0], [0, 1, 0]])


def model(stops):
    """Channel `arc` passes through +X on its way to +Y, and `lift` goes to +Z."""
    targets = [MorphTarget(np.tile(offset, (3, 1))) for offset in np.eye(3)]
    builder = ModelBuilder()
    channels = [MorphChannel("arc", stops=stops), MorphChannel("lift")]
    builder.add_node("face", mesh=builder.add_mesh("face", [Primitive(Geometry(TRIANGLE, morphs=targets))], channels))
    return builder.build()


@pytest.mark.parametrize(
    ("stops", "weight", "x", "y"),
    [
        ((0.25, 1), 0, 0, 0),
        ((0.25, 1), 0.125, 0.5, 0),
        ((0.25, 1), 0.25, 1, 0),
        ((0.25, 1), 0.625, 0.5, 0.5),
        ((0.25, 1), 1.75, -1, 2),
        ((0.25, 1), -0.25, -1, 0),
        ((-1, 0.5), -0.5, 0.5, 0),
        ((-1, 0.5), 0.25, 0, 0.5),
    ],
)
def test_one_weight_passes_through_each_shape(stops, weight, x, y):
    instance = ModelInstance(model(stops))
    instance.set_morph("face", "arc", weight)
    instance.set_morph("face", "lift", 0.5)
    expected = TRIANGLE + np.array([x, y, 0.5])
    assert instance.triangles()[0] == pytest.approx(expected)
    low, high = BoundsTable(instance.model).of(instance.model, instance.pose)
    assert (low <= expected + 1e-6).all() and (expected <= high + 1e-6).all()


@pytest.mark.parametrize("stops", [(1, 0.5), (0, 1), (0.5, 0.5), (np.nan, 1)])
def test_unusable_stops_are_spaced_evenly(stops):
    built = model(stops)
    assert [channel.stops for channel in built.meshes[0].channels] == [(0.5, 1), (1,)]
    assert [finding.code for finding in built.report.findings] == ["in-betweens-repaired"]
