import numpy as np
import pytest

from viewer import shapes
from viewer.compose.levels import level_at, stages_of
from viewer.compose.scatter import Scatter
from viewer.model import Geometry, ModelBuilder, Primitive, Space
from viewer.model.scene_graph import DetailLevel


def levelled(*levels):
    """Z is up. Each level is a distance and a number of triangles."""
    builder = ModelBuilder("prop", space=Space("+z", "+x"))
    root, geometry = builder.add_node("root"), Geometry(np.eye(3))
    for distance, triangles in levels:
        level = builder.add_level(DetailLevel(f"from {distance}", distance))
        if triangles:
            mesh = builder.add_mesh("mesh", [Primitive(geometry, np.tile([0, 1, 2], triangles))])
            builder.add_node(f"level {level}", root, mesh=mesh, level=level)
    return builder.build()


def test_a_level_starts_beyond_its_distance():
    model = levelled((0, 3), (10, 2), (20, 0))
    assert [level_at(model, distance) for distance in (0, 10, 10.1, 20, 21)] == [0, 0, 1, 1, 2]
    assert [model.level_triangles(level) for level in range(3)] == [3, 2, 0]
    assert level_at(shapes.box(), 1e9) == 0


def test_a_field_shows_what_the_single_model_would():
    model = levelled((0, 5), (10, 4), (10, 3), (20, 2), (30, 0))
    field = Scatter(1).combined(stages_of(model))
    for distance, triangles in [(10, 5), (11, 3), (21, 2), (30, 2), (31, 0)]:
        field.update((distance, 0, 0))
        assert len(field.triangles()) == triangles == model.level_triangles(level_at(model, distance))


def test_a_grid_is_centred_on_the_models_own_ground():
    offsets, rotations = Scatter(4, 6).placements(levelled((0, 1)))
    assert sorted(offsets.tolist()) == [[-3, -3, 0], [-3, 3, 0], [3, -3, 0], [3, 3, 0]]
    assert (rotations == [0, 0, 0, 1]).all()


def test_random_copies_stay_upright_in_their_cells_and_follow_the_seed():
    model = levelled((0, 1))
    grid, _ = Scatter(50, 2).placements(model)
    offsets, rotations = Scatter(50, 2, True, 7).placements(model)
    assert 0.3 < np.abs(offsets - grid).max() < 1
    assert not offsets[:, 2].any()
    assert not rotations[:, :2].any()
    assert (offsets == Scatter(50, 2, True, 7).placements(model)[0]).all()
    assert (offsets != Scatter(50, 2, True, 8).placements(model)[0]).any()


@pytest.mark.parametrize("wrong", [{"count": 0}, {"count": 10**12}, {"spacing": 0}, {"seed": -1}])
def test_bad_numbers_are_named(wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        Scatter(**wrong)
