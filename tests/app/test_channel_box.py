from types import SimpleNamespace

import numpy as np
import pytest

from viewer.animation import ModelInstance
from viewer.app.panels.facts import plain_degrees
from viewer.app.panels.transform_table import transform_of
from viewer.app.posing import from_degrees
from viewer.model import Authoring, ModelBuilder, Track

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


def test_local_keeps_the_whole_turns_of_a_clip_until_the_bone_is_posed_by_hand():
    builder, typed = ModelBuilder(), np.array([(0, 0, 400.0), (0, 0, 420.0)])
    builder.add_node("joint", authoring=Authoring())
    keys = [from_degrees(angles, Authoring()) for angles in typed]
    builder.add_clip("spin", [Track(0, "rotation", [0, 1], keys, authored_degrees=typed)])
    model = builder.build()
    document = SimpleNamespace(instance=ModelInstance(model))
    document.instance.seek("spin", 0.5)
    assert transform_of(document, model.nodes[0], "Local").degrees == pytest.approx([0, 0, 410], abs=1e-4)
    document.instance.override(0, rotation=(0, 0, HALF, HALF))
    assert transform_of(document, model.nodes[0], "Local").degrees == pytest.approx([0, 0, 90], abs=1e-4)


@pytest.mark.parametrize(
    ("typed", "shown"), [((10, -20, 30), (10, -20, 30)), ((-180, 0, 0), (180, 0, 0)), ((50, 90, 20), (30, 90, 0))]
)
def test_plain_angles_have_one_spelling(typed, shown):
    assert plain_degrees(from_degrees(np.array(typed), Authoring())) == pytest.approx(shown, abs=1e-4)
