from types import SimpleNamespace

import pytest

from viewer.animation import ModelInstance
from viewer.app.panels.inspect import transform_of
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
