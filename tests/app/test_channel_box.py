from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest

from viewer.animation import ModelInstance
from viewer.app.panels.angles import artist_degrees, plain_degrees
from viewer.app.panels.transform_table import transform_of
from viewer.app.posing import from_degrees
from viewer.maths import quaternions
from viewer.model import Authoring, ModelBuilder

HALF = 0.5**0.5


def test_local_gives_the_artists_numbers_and_world_the_whole_transform():
    """Oriented 90 degrees about Z, and keyed 90 more, about a pivot at X = 1."""
    builder = ModelBuilder()
    authoring = Authoring("zxy", pre_rotation=(0, 0, HALF, HALF), rotation_pivot=(1, 0, 0))
    builder.add_node("joint", translation=(2, 5, 0), rotation=(0, 0, 1, 0), authoring=authoring)
    model = builder.build()
    document = SimpleNamespace(instance=ModelInstance(model))
    local, world = (transform_of(document, model.nodes[0], space) for space in ("Local", "World"))
    assert [*local.translation, *local.degrees] == pytest.approx([0, 5, 0, 0, 0, 90], abs=1e-6)
    assert [*world.translation, *world.degrees] == pytest.approx([2, 5, 0, 0, 0, 180], abs=1e-6)


@pytest.mark.parametrize("order", ["xyz", "xzy", "yzx", "yxz", "zxy", "zyx"])
def test_typed_angles_come_back_and_agree_with_the_library_even_in_gimbal_lock(order):
    pre, post = quaternions.normalize(np.random.default_rng(1).normal(size=(2, 4))).tolist()
    authoring = Authoring(order, (200, -30, 10), tuple(pre), tuple(post))
    for typed in ([215, -10, 40], [170, -60, -20]):
        assert artist_degrees(from_degrees(np.array(typed), authoring), authoring) == pytest.approx(typed)
    for typed in product((-90, 25, 90, 143), repeat=3):
        rotation = from_degrees(np.array(typed), authoring)
        assert artist_degrees(rotation, authoring) == pytest.approx(authoring.artist_degrees(rotation), abs=1e-4)


@pytest.mark.parametrize(
    ("typed", "shown"), [((10, -20, 30), (10, -20, 30)), ((-180, 0, 0), (180, 0, 0)), ((50, 90, 20), (30, 90, 0))]
)
def test_plain_angles_have_one_spelling(typed, shown):
    assert plain_degrees(from_degrees(np.array(typed), Authoring())) == pytest.approx(shown, abs=1e-4)
