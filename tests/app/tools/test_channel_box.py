from types import SimpleNamespace

import numpy as np
import pytest

import viewer
from viewer.animation import ModelInstance
from viewer.app.tools.inspect.facts import plain_degrees
from viewer.app.tools.inspect.transform_table import transform_of
from viewer.app.tools.posing.state import from_degrees
from viewer.model import Authoring, ModelBuilder, Space, Track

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


@pytest.mark.parametrize("space", [Space(metres_per_unit=1), Space(up="+z", front="-y", metres_per_unit=0.01)])
def test_local_takes_in_a_shear_parent_but_not_the_root_of_an_export(tmp_path, space):
    builder, leaning = ModelBuilder(), np.array([[1, 0, 0, 0], [0.5, 1, 0, 0], [0, 0, 1, 0], [4, 5, 6, 1]])
    builder.space = space
    builder.add_node("plain", translation=(1, 2, 3))
    builder.add_node("leaning", matrix=leaning)
    model = builder.build()
    viewer.export_glb(model, tmp_path / "a.glb")
    for one in (model, viewer.load(tmp_path / "a.glb")):
        document = SimpleNamespace(instance=ModelInstance(one))
        plain, sheared = (transform_of(document, one.nodes[name], "Local") for name in ("plain", "leaning"))
        assert [*plain.translation, *plain.degrees, *plain.scale] == pytest.approx([1, 2, 3, 0, 0, 0, 1, 1, 1])
        assert sheared.matrix == pytest.approx(leaning, abs=1e-6)


@pytest.mark.parametrize(
    ("typed", "shown"), [((10, -20, 30), (10, -20, 30)), ((-180, 0, 0), (180, 0, 0)), ((50, 90, 20), (30, 90, 0))]
)
def test_plain_angles_have_one_spelling(typed, shown):
    assert plain_degrees(from_degrees(np.array(typed), Authoring())) == pytest.approx(shown, abs=1e-4)
