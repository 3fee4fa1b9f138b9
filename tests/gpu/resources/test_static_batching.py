import numpy as np
import pytest

from tests.support.scenes import CORNERS, INDICES, square, unlit
from viewer import Camera, Geometry, Material, ModelBuilder, ModelInstance, Primitive
from viewer.gpu.look import Look
from viewer.model.scene_graph import DetailLevel

SIDE = 24  # tiles of 4 pixels
COLOURS = np.array([(1, 0, 0), (0, 1, 0), (0, 0, 1)])
ABOVE = Camera((0, 0, SIDE), (0, 0, 0), fov=90)


def place(number):
    row, column = divmod(number, SIDE)
    return 2 * column + 1 - SIDE, SIDE - 2 * row - 1, 0


def tiled(*, shared, mirrored=(), materials=None):
    """Tile `n` is node `n`, counted from the top left, and has colour `n % 3`."""
    builder = ModelBuilder()
    materials = [builder.add_material(one) for one in materials or (unlit(*colour) for colour in COLOURS)]
    meshes = [
        builder.add_mesh("tile", [Primitive(Geometry(CORNERS), INDICES, materials[number % 3])])
        for number in range(3 if shared else SIDE**2)
    ]
    for number in range(SIDE**2):
        scale = (-1 if number in mirrored else 1, 1, 1)
        builder.add_node(f"tile {number}", translation=place(number), scale=scale, mesh=meshes[number % len(meshes)])
    return ModelInstance(builder.build())


def tiles(picture):
    return picture[2::4, 2::4].reshape(-1, 4)


def all_tiles():
    return np.column_stack([COLOURS[np.arange(SIDE**2) % 3], np.ones(SIDE**2)]) * 255


@pytest.mark.parametrize("shared", [False, True])
def test_many_rigid_parts_take_a_draw_for_each_64_that_look_alike(renderer, shared):
    assert (tiles(renderer.render(tiled(shared=shared), ABOVE)) == all_tiles()).all()
    assert renderer.stats.draw_calls == 9


def test_each_follows_its_own_node(renderer):
    instance, expected = tiled(shared=True), all_tiles()
    instance.override(200, translation=(1 - SIDE, SIDE - 1, 0.01))
    expected[0], expected[200] = expected[200], 0
    assert (tiles(renderer.render(instance, ABOVE)) == expected).all()


@pytest.mark.parametrize("node", [0, 301])
@pytest.mark.parametrize("as_bone", [False, True])
def test_one_can_be_hidden_alone(renderer, node, as_bone):
    instance, expected = tiled(shared=True), all_tiles()
    if as_bone:
        instance.hidden_bones = [node]
    else:
        instance.set_visible(node, False)
    expected[node] = 0
    assert (tiles(renderer.render(instance, ABOVE)) == expected).all()


def test_mirrored_ones_show_their_front_and_no_back(renderer):
    instance = tiled(shared=True, mirrored=range(0, 500, 7))
    instance.override(100, scale=(1, -1, 1))
    assert (tiles(renderer.render(instance, ABOVE)) == all_tiles()).all()
    assert renderer.stats.draw_calls < 100
    assert not renderer.render(instance, Camera((0, 0, -SIDE), (0, 0, 0), fov=90)).any()


def test_see_through_ones_stay_apart(renderer):
    renderer.render(tiled(shared=True, materials=[Material(alpha_mode="blend", base_color=(1, 1, 1, 0.5))] * 3))
    assert renderer.stats.draw_calls == SIDE**2


def test_a_weight_map_tells_them_apart(renderer):
    instance = tiled(shared=True)
    cold, hot = (tiles(renderer.render(instance, ABOVE, look=Look("weights", bones=bones))) for bones in ((1,), (301,)))
    assert np.flatnonzero((cold != hot).any(axis=1)).tolist() == [1, 301]


def test_ones_that_an_instance_makes_see_through_come_apart(renderer):
    instance = tiled(shared=True)
    instance.set_alpha_mode(1, "blend")
    assert (tiles(renderer.render(instance, ABOVE)) == all_tiles()).all()
    assert (renderer.stats.blended_parts, renderer.stats.draw_calls) == (SIDE**2 // 3, SIDE**2 // 3 + 6)


def test_each_detail_level_and_variant_has_its_own(renderer):
    builder = ModelBuilder()
    near, far = (builder.add_level(DetailLevel(name)) for name in ("near", "far"))
    blue = builder.add_variant("blue")
    red, other = builder.add_material(unlit(1, 0, 0)), builder.add_material(unlit(0, 0, 1))
    mesh = builder.add_mesh("tile", [Primitive(Geometry(CORNERS), INDICES, red, variants={blue: other})])
    for number in range(SIDE**2):
        builder.add_node("near", translation=place(number), mesh=mesh, level=near)
        builder.add_node("far", translation=place(number), scale=(0.5, 0.5, 1), mesh=mesh, level=far)
    instance = ModelInstance(builder.build())
    for instance.level, instance.variant in (near, None), (far, None), (far, blue):
        picture = renderer.render(instance, ABOVE)
        assert renderer.stats.draw_calls == 9
        assert (tiles(picture) == ((255, 0, 0, 255) if instance.variant is None else (0, 0, 255, 255))).all()
        assert np.count_nonzero(picture[..., 3]) == SIDE**2 * (16 if instance.level == near else 4)


def test_a_layer_that_lies_flat_on_some_still_shows(renderer):
    builder, expected = ModelBuilder(), np.full((SIDE**2, 4), 255)
    floor, stain = (
        builder.add_mesh("tile", [Primitive(Geometry(CORNERS), INDICES, builder.add_material(unlit(1, level, level)))])
        for level in (1, 0)
    )
    for number in range(SIDE**2):
        for mesh in (floor,) if number % 5 else (floor, stain):
            builder.add_node("tile", translation=place(number), mesh=mesh)
    expected[::5, 1:3] = 0
    assert (tiles(renderer.render(ModelInstance(builder.build()), ABOVE)) == expected).all()


@pytest.mark.parametrize(("height", "white"), [(0.05, 4), (-0.05, 0)])
def test_they_lie_at_their_own_depth(renderer, height, white):
    card = square(unlit(1, 1, 1), node={"translation": (0, 0, height), "scale": (2, 2, 2)})
    assert (tiles(renderer.render([tiled(shared=True), card], ABOVE)) == 255).all(axis=1).sum() == white
