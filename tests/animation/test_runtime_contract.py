"""The rules of XNA's model runtime, in our terms and for every format. docs/xna.md numbers them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import viewer
from tests.support.rigs import TRIANGLE, codes, one_mesh, turn
from viewer import AnimationPlayer, Geometry, ModelError, ModelInstance, Primitive, Track
from viewer.animation.instance import overrides_of


def tank():
    """A hull at x = 1 that carries a turret 2 higher, with a clip that drives the hull to x = 3."""
    builder = viewer.ModelBuilder()
    turret = builder.add_mesh("turret", [Primitive(Geometry(TRIANGLE))])
    hull = builder.add_node("hull", translation=(1, 0, 0))
    builder.add_node("turret", hull, translation=(0, 2, 0), mesh=turret)
    builder.add_clip("drive", [Track(hull, "translation", [0, 1], [[1, 0, 0], [3, 0, 0]])])
    return builder


def test_structure():
    model = tank().build()
    hull, turret = model.nodes
    assert (turret.name, turret.index, turret.parent, hull.child_indices) == ("turret", 1, hull, (1,))
    assert turret.mesh is model.meshes["turret"]
    assert_allclose([*turret.mesh.center, turret.mesh.radius], [0.5, 0.5, 0, 0.5**0.5])
    assert [(part.first, part.count) for part in turret.mesh.parts] == [(0, 3)]


def test_the_root_may_be_any_node_but_must_exist():
    builder = tank()
    assert builder.build().root.name == "hull"
    builder.root = 1
    assert builder.build().root.name == "turret"
    for builder.root in (2, -1):
        with pytest.raises(ModelError, match="the root is node"):
            builder.build()


def test_a_mesh_with_no_parent_is_on_the_root():
    builder = tank()
    builder.add_mesh("flag", [Primitive(Geometry(TRIANGLE))])
    builder.root = 1
    assert_allclose(ModelInstance(builder.build()).vertices("flag"), TRIANGLE + np.array([1, 2, 0]))


def test_local_transforms_are_written_exactly_and_absolute_ones_follow():
    instance = ModelInstance(tank().build())
    local = np.tile(np.eye(4), (3, 1, 1))
    local[0, :3, :3] = [[0, 2, 0], [-2, 0, 0], [0, 0, 2]]
    local[1, 1, 0], local[1, 3, 0] = 0.5, 7
    instance.set_local_matrices(local)
    assert_allclose(instance.local_matrices(), local[:2], atol=1e-12)
    assert_allclose(instance.world_matrices()[1], local[1] @ local[0], atol=1e-12)
    with pytest.raises(ValueError, match="expected 2"):
        instance.set_local_matrices(local[:1])
    instance.clear_overrides()
    assert_allclose(instance.node_positions(), [[1, 0, 0], [1, 2, 0]])


def test_an_override_holds_only_what_it_names_and_outlasts_a_seek():
    instance = ModelInstance(tank().build())
    instance.override("hull", rotation=3 * turn([0, 0, 1], 90))
    instance.override("turret", translation=(0, 5, 0))
    instance.seek("drive", 1)
    assert_allclose(instance.node_positions(), [[3, 0, 0], [-2, 0, 0]], atol=1e-12)
    instance.clear_overrides("hull")
    assert overrides_of(instance).moved_nodes() == [1]
    assert_allclose(instance.node_positions()[1], [3, 5, 0])
    with pytest.raises(ValueError, match="3 finite numbers"):
        instance.override("hull", scale=(1, np.nan, 1))


def test_posing_one_holder_never_moves_another():
    model = tank().build()
    posed, other = ModelInstance(model), ModelInstance(model)
    posed.set_local_matrices(np.tile(np.eye(4), (2, 1, 1)))
    assert_allclose(other.node_positions()[1], [1, 2, 0])


def test_drawing_applies_the_bone_and_then_the_world_matrix(renderer):
    instance = ModelInstance(tank().build())
    instance.world = np.array([[0.0, 1, 0, 0], [-1, 0, 0, 0], [0, 0, 1, 0], [10, 0, 0, 1]])
    by_hand = ModelInstance(one_mesh(Primitive(Geometry([[8, 1, 0], [8, 2, 0], [7, 1, 0]]))).build())
    camera = viewer.Camera(position=(7.7, 1.3, 3), target=(7.7, 1.3, 0))
    drawn, expected = (renderer.render(one, camera)[..., 3] > 127 for one in (instance, by_hand))
    assert expected.sum() > 50
    assert (drawn != expected).sum() <= 2


@pytest.mark.parametrize("empty", [{"indices": []}, {"draw_range": (0, 0)}, {"draw_range": (9, -3)}])
def test_an_empty_part_is_skipped(empty):
    model = one_mesh(Primitive(Geometry(TRIANGLE), **empty), Primitive(Geometry(TRIANGLE))).build()
    assert (len(model.meshes[0].parts), codes(model)) == (1, set())


def test_a_draw_range_picks_indices_and_a_bad_one_fails_in_build():
    def drawing(*draw_range):
        return one_mesh(Primitive(Geometry(TRIANGLE), [0, 1, 2, 2, 1, 0], draw_range=draw_range)).build()

    assert_allclose(ModelInstance(drawing(3, 3)).triangles(), [TRIANGLE[::-1]])
    for first, count in ((4, 3), (-1, 3)):
        with pytest.raises(ModelError, match="there are 6"):
            drawing(first, count)


def test_morphs_are_independent_of_the_player_and_come_before_skinning():
    geometry = Geometry(TRIANGLE, joints=[[0]] * 3, weights=[[1]] * 3, morphs=[viewer.MorphTarget([[1, 0, 0]] * 3)])
    builder = one_mesh(Primitive(geometry), skin=0)
    builder.add_skin("skin", [builder.add_node("joint")])
    builder.add_clip("grow", [Track(1, "scale", [0, 1], [[1, 1, 1], [3, 3, 3]])])
    player = AnimationPlayer(builder.build())
    player.instance.set_morph("node", 0, 2.5)
    player.start("grow")
    player.advance(0.5)
    assert_allclose(player.instance.vertices("node")[0], [5, 0, 0])


def test_a_mesh_can_belong_to_some_variants_only():
    builder = one_mesh(only_in=[None])
    builder.add_node("damaged", mesh=0, translation=(5, 0, 0), only_in=[builder.add_variant("damaged")])
    instance = ModelInstance(builder.build())
    assert instance.model.triangle_count == 1
    assert_allclose(instance.triangles(), [TRIANGLE])
    instance.variant = "damaged"
    assert_allclose(instance.triangles(), [TRIANGLE + np.array([5, 0, 0])])
