from dataclasses import replace

import numpy as np
import pytest

from tests.support.scenes import CORNERS, INDICES, square, unlit
from viewer import Camera, Geometry, Material, ModelBuilder, ModelInstance, Primitive, Track, shapes
from viewer.gpu.device.context import headless
from viewer.gpu.device.render_device import RenderDevice
from viewer.gpu.device.target import RenderTarget
from viewer.gpu.look import Look, Tint
from viewer.gpu.passes.render_passes import RenderPasses
from viewer.gpu.resources import static_batching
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
def test_many_rigid_parts_take_one_draw_though_their_colours_differ(renderer, shared):
    assert (tiles(renderer.render(tiled(shared=shared), ABOVE)) == all_tiles()).all()
    assert renderer.stats.draw_calls == 1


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
    assert renderer.stats.draw_calls == 1


def test_mirrored_ones_show_their_front_and_no_back(renderer):
    instance = tiled(shared=True, mirrored=range(0, 500, 7))
    instance.override(100, scale=(1, -1, 1))
    assert (tiles(renderer.render(instance, ABOVE)) == all_tiles()).all()
    assert renderer.stats.draw_calls == 1
    assert not renderer.render(instance, Camera((0, 0, -SIDE), (0, 0, 0), fov=90)).any()


def test_instances_that_hide_other_ones_share_a_picture(renderer):
    first, expected = tiled(shared=True), all_tiles()
    second = ModelInstance(first.model)
    for instance, nodes in (first, (1, 2)), (second, (2, 3)):
        for node in nodes:
            instance.set_visible(node, False)
    expected[2] = 0
    assert (tiles(renderer.render([first, second], ABOVE)) == expected).all()


def test_a_weight_map_tells_them_apart(renderer):
    instance = tiled(shared=True)
    cold, hot = (tiles(renderer.render(instance, ABOVE, look=Look("weights", bones=bones))) for bones in ((1,), (301,)))
    assert np.flatnonzero((cold != hot).any(axis=1)).tolist() == [1, 301]
    assert renderer.stats.draw_calls == 1


@pytest.mark.parametrize("shared", [False, True])
def test_a_tint_colours_only_its_own(renderer, shared):
    expected, look = all_tiles(), Look(tints=(Tint(5, range(4), (1, 1, 0)), Tint(400, range(4), (0, 1, 1))))
    expected[5], expected[400] = (255, 255, 0, 255), (0, 255, 255, 255)
    assert (tiles(renderer.render(tiled(shared=shared), ABOVE, look=look)) == expected).all()
    assert renderer.stats.draw_calls == 1


def test_ones_that_an_instance_makes_see_through_stay_batched(renderer):
    instance = tiled(shared=True)
    instance.set_alpha_mode(1, "blend")
    assert (tiles(renderer.render(instance, ABOVE)) == all_tiles()).all()
    assert (renderer.stats.blended_parts, renderer.stats.draw_calls) == (SIDE**2 // 3, 3)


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
        assert renderer.stats.draw_calls == 1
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


@pytest.mark.parametrize("unlike", [False, True])
def test_a_stack_of_layers_blends_back_to_front(renderer, unlike):
    """Four layers on each of 144 places, each place in an order of its own. `unlike` materials cannot share a draw."""
    random, builder = np.random.default_rng(1), ModelBuilder()
    layers = np.array([(1, 0, 0, 0.5), (0, 1, 0, 0.25), (0, 0, 1, 0.75), (1, 1, 1, 0.4)])
    meshes = []
    for number, layer in enumerate(layers.tolist()):
        material = Material(unlit=True, alpha_mode="blend", base_color=tuple(layer), double_sided=unlike and number > 1)
        meshes.append(builder.add_mesh("tile", [Primitive(Geometry(CORNERS), INDICES, builder.add_material(material))]))
    places = np.arange(SIDE**2).reshape(SIDE, SIDE)[::2, ::2].ravel()
    expected = np.zeros((len(places), 4))
    for number, colour in zip(places, expected, strict=True):
        heights = random.random(4) / 100
        for mesh, height in zip(meshes, heights, strict=True):
            builder.add_node("tile", translation=(*place(number)[:2], height), mesh=mesh)
        for *rgb, alpha in layers[heights.argsort()]:
            colour += alpha * ((*rgb, 1) - colour)
    expected[:, :3] /= expected[:, 3:]
    picture = renderer.render(ModelInstance(builder.build()), ABOVE)
    assert np.abs(tiles(picture)[places] - expected * 255).max() <= 2.5
    assert renderer.stats.blended_parts == 4 * len(places)
    assert renderer.stats.draw_calls <= (5 if unlike else 1)


VEIL = Material(alpha_mode="blend", base_color=(1, 0.2, 0.1, 0.5), double_sided=True)
BLUE = replace(VEIL, base_color=(0.1, 0.2, 1, 0.3), roughness=0.9)
METAL = replace(BLUE, metallic=1.0, roughness=0.2, emissive=(0, 0.3, 0), double_sided=False)
TOON = replace(VEIL, toon=True, outline_mode="world", outline_width=0.05)
HEAPS = {
    "colours": ([VEIL, BLUE], Look(), 7),
    "finishes": ([METAL, replace(METAL, metallic=0.4, roughness=0.4, emissive=(0.3, 0, 0))], Look(), 7),
    "programs": ([VEIL, METAL, replace(BLUE, blend="add"), Material()], Look(self_shadows=True), 50),
    "glass": ([Material(transmission=1.0, roughness=0.1, base_color=(0.7, 1, 0.7, 1)), VEIL], Look(), 50),
    "volumes": (
        [Material(transmission=1.0, thickness=1.0, attenuation_distance=1.0, attenuation_color=(1, 0.5, 0))],
        Look(),
        130,
    ),
    "toons": ([TOON, replace(BLUE, toon=True, render_queue=-1), BLUE], Look(), 130),
    "bones": ([VEIL], Look("bone-colors", tints=(Tint(7, [0, 5, 9]), Tint(120, [0, 1]))), 4),
}


def heap(materials):
    """120 turned boxes, of which some are mirrored, flat or hidden, round two spheres that are too large to batch."""
    random, builder = np.random.default_rng(2), ModelBuilder()
    indices = [builder.add_material(one) for one in materials]

    def mesh(shape, material):
        geometry = Geometry(shape.vertices.positions, normals=shape.vertices.normals)
        return builder.add_mesh("shape", [Primitive(geometry, shape.indices, material)])

    box = shapes.box()
    boxes = [mesh(box, index) for index in indices]
    for number in range(120):
        turn, scale = random.normal(size=4), [(1, 1, 1), (-1, 2, 1), (2, 2, 2)][random.integers(3)]
        placed = {"translation": random.uniform(-5, 5, 3), "rotation": turn / np.linalg.norm(turn), "scale": scale}
        builder.add_node("box", mesh=boxes[number % len(boxes)], **placed)
    for side in (-2, 2):
        builder.add_node("ball", translation=(side, 0, side), scale=(3, 3, 3), mesh=mesh(shapes.sphere(), indices[0]))
    instance = ModelInstance(builder.build())
    instance.set_visible(3, False)
    instance.override(4, rotation=(0, 0, 0, 1), scale=(3, 3, 0))
    return instance


@pytest.mark.parametrize("case", HEAPS)
def test_the_picture_is_that_of_drawing_them_one_by_one(renderer, monkeypatch, case):
    materials, look, most_draws = HEAPS[case]
    camera = Camera((3, 4, 14), (0, 0, 0), fov=60)
    one_by_one = renderer.render(heap(materials), camera, look=look).astype(int)
    assert renderer.stats.draw_calls > 120
    monkeypatch.setattr(static_batching, "_FEWEST_DRAWS", 100)
    monkeypatch.setattr(static_batching, "_LARGEST_PART", 36)
    batched = renderer.render(heap(materials), camera, look=look)
    assert np.count_nonzero(np.abs(batched - one_by_one).max(axis=2) > 2) <= 2
    assert renderer.stats.draw_calls <= most_draws


def test_two_instances_of_a_model_are_sorted_into_each_other(renderer, monkeypatch):
    def picture():
        first = heap([VEIL, BLUE])
        second = ModelInstance(first.model)
        second.world = np.diag([-1.0, 1, -1, 1])
        return renderer.render([first, second], Camera((3, 4, 14), (0, 0, 0), fov=60)).astype(int)

    one_by_one = picture()
    monkeypatch.setattr(static_batching, "_FEWEST_DRAWS", 100)
    assert np.count_nonzero(np.abs(picture() - one_by_one).max(axis=2) > 2) <= 2
    assert renderer.stats.draw_calls < 80


def test_the_copies_of_see_through_meshes_are_pieces_too(renderer):
    builder, veil = ModelBuilder(), Material(unlit=True, alpha_mode="blend", base_color=(0, 1, 0, 0.6))
    mesh = builder.add_mesh("tile", [Primitive(Geometry(CORNERS), INDICES, builder.add_material(veil))])
    copies = np.tile(np.diag([-0.5, 0.5, 1, 1]), (SIDE - 1, 1, 1))  # each row lacks its last tile
    copies[:, 3, 0] = np.arange(SIDE - 1)
    for row in range(SIDE):
        builder.add_node("row", translation=place(row * SIDE), scale=(2, 2, 1), mesh=mesh, copies=copies)
    alphas = renderer.render(ModelInstance(builder.build()), ABOVE)[..., 3]
    assert (alphas == np.where(np.arange(96) < 92, 153, 0)).all()
    assert renderer.stats.draw_calls == 1


def test_a_clip_recolours_one_material_of_a_run(renderer):
    builder, expected = ModelBuilder(), all_tiles()
    materials = [builder.add_material(unlit(*colour)) for colour in COLOURS]
    meshes = [builder.add_mesh("tile", [Primitive(Geometry(CORNERS), INDICES, material)]) for material in materials]
    for number in range(SIDE**2):
        builder.add_node("tile", translation=place(number), mesh=meshes[number % 3])
    builder.add_clip(
        "glow", [Track(materials[1], "base_color", [0, 1], [[0, 1, 0, 1], [1, 1, 1, 1]], owner="material")]
    )
    instance = ModelInstance(builder.build())
    assert (tiles(renderer.render(instance, ABOVE)) == expected).all()
    instance.seek("glow", 0.9999)
    expected[1::3] = 255
    assert (tiles(renderer.render(instance, ABOVE)) == expected).all()
    assert renderer.stats.draw_calls == 1


def test_runs_can_be_drawn_over_several_time_slices(renderer, monkeypatch):
    monkeypatch.setattr(static_batching, "_FEWEST_DRAWS", 100)
    instance, pictures = heap([VEIL, BLUE, Material()]), []
    with headless as ctx:
        device, target = RenderDevice(ctx), RenderTarget(ctx, (64, 64))
        view = ABOVE.resolve(target.size, instance.space, instance.bounds())
        for indices in (np.inf, 500):
            pauses = list(RenderPasses(device, target.framebuffer, instance, view, look=Look("unlit")).steps(indices))
            pictures.append(target.read())
        device.release()
        target.release()
    assert len(pauses) > 8
    assert pictures[0].any() and np.array_equal(*pictures)
