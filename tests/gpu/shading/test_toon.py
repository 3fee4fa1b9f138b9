"""MToon against the formulas of VRMC_materials_mtoon 1.0."""

import math
from dataclasses import replace

import numpy as np
import pytest

from tests.support.scenes import CORNERS, FRONT, INDICES, NORMALS, middle, square, srgb
from viewer import (
    Camera,
    Geometry,
    Image,
    Material,
    ModelBuilder,
    ModelInstance,
    MorphTarget,
    Primitive,
    Texture,
    Track,
)
from viewer.gpu.shading.environment import KEY_DIRECTION

LIT, SHADE = np.array([0.9, 0.6, 0.4]), np.array([0.3, 0.1, 0.2])
KEY = 0.75  # the key light's share of the studio
RED, GREEN, BLUE, WHITE = (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255), (255, 255, 255, 255)
QUARTERS = np.array([[RED, GREEN], [BLUE, WHITE]])


def toon(**fields):
    plain = {"base_color": (*LIT, 1.0), "shade_color": tuple(SHADE), "gi_equalization": 1.0}
    return Material(toon=True, **plain | fields)


def black(**fields):
    return toon(**{"base_color": (0, 0, 0, 1), "shade_color": (0, 0, 0)} | fields)


def texture(pixels, **fields):
    return Texture(Image("image", np.array(pixels, np.uint8)), smooth=False, **fields)


def shown(renderer, material, normal):
    return middle(renderer.render(square(material, normals=np.tile(normal, (4, 1))), replace(FRONT, fov=2)))[:3]


def normal_at(cosine):
    """A normal whose dot product with the direction to the key light is this."""
    across = np.cross(KEY_DIRECTION, (0, 1, 0))
    return cosine * KEY_DIRECTION + math.sqrt(1 - cosine**2) * across / np.linalg.norm(across)


@pytest.mark.parametrize(
    ("cosine", "shift", "toony", "share"),
    [(1, 0, 0.9, 1), (-0.5, 0, 0.9, 0), (0.05, 0, 0.9, 0.75), (0.5, -0.7, 0, 0.4), (0.01, 0, 1, 1), (-0.01, 0, 1, 0)],
)
def test_the_ramp_runs_from_the_shade_colour_to_the_lit_one_without_tone_mapping(renderer, cosine, shift, toony, share):
    color = shown(renderer, toon(shading_shift=shift, shading_toony=toony), normal_at(cosine))
    np.testing.assert_allclose(color, srgb(KEY * (SHADE + share * (LIT - SHADE)) + (1 - KEY) * LIT), atol=1)


def test_textures_tint_the_shade_and_shift_the_ramp(renderer):
    textures = {"shade": texture([[BLUE]]), "shading_shift": texture([[(51, 0, 0, 255)]])}
    color = shown(renderer, toon(textures=textures, shading_toony=0, shading_shift_scale=-2), normal_at(0))
    np.testing.assert_allclose(color, srgb(KEY * (0.7 * SHADE * (0, 0, 1) + 0.3 * LIT) + (1 - KEY) * LIT), atol=1)


def test_the_rim_grows_towards_the_edge_and_its_texture_masks_it(renderer):
    mask = {"rim": texture([[(255, 255, 0, 255)]])}
    material = black(rim_color=(1, 0.5, 1), rim_power=2, rim_lift=0.1, emissive=(0, 0, 0.2), textures=mask)
    np.testing.assert_allclose(shown(renderer, material, (0.8, 0, 0.6)), srgb([0.25, 0.125, 0.2]), atol=1)


@pytest.mark.parametrize(
    ("normal", "quarter"), [((-0.6, 0.6, 0.5), RED), ((0.6, 0.6, 0.5), GREEN), ((-0.6, -0.6, 0.5), BLUE)]
)
def test_the_matcap_is_upright(renderer, normal, quarter):
    material = black(matcap_color=(0.5, 0.5, 0.5), textures={"matcap": texture(QUARTERS)})
    np.testing.assert_allclose(shown(renderer, material, normal), srgb(np.array(quarter[:3]) / 510), atol=1)


def built(*primitives, **node):
    """Each is (material, geometry's fields, indices). The model has a clip of 4 seconds that moves nothing."""
    builder = ModelBuilder()
    parts = [Primitive(Geometry(**fields), indices, builder.add_material(one)) for one, fields, indices in primitives]
    index = builder.add_node("shape", mesh=builder.add_mesh("shape", parts), **node)
    builder.add_clip("wait", [Track(index, "translation", np.array([0.0, 4.0]), np.zeros((2, 3)))])
    return ModelInstance(builder.build())


def pillow(material, weights=(), **fields):
    """Both sides of the square, with normals that point away from its middle."""
    streams = {"positions": CORNERS, "normals": CORNERS / math.sqrt(2), "uvs": [np.zeros((4, 2))], **fields}
    return built((material, streams, np.r_[INDICES, INDICES[::-1]]), **({"weights": weights} if weights else {}))


def margin(picture):
    """How many pixels of the middle row are red, on each side."""
    return (picture[48] == RED).all(axis=-1).sum() / 2


OUTLINED = {"outline_color": (1, 0, 0), "outline_lighting": 0.0}
FAR = Camera((0, 0, 4), (0, 0, 0), fov=90)


@pytest.mark.parametrize("alpha", [{}, {"alpha_mode": "blend", "blends_with_depth": True}])
@pytest.mark.parametrize(
    ("mode", "width", "near", "far"), [("world", 0.5, 12, 6), ("screen", 0.125, 12, 12), ("none", 0.5, 0, 0)]
)
def test_an_outline_is_as_wide_as_its_mode_says(renderer, mode, width, near, far, alpha):
    instance = pillow(toon(outline_mode=mode, outline_width=width * math.sqrt(2), **OUTLINED, **alpha))
    assert [margin(renderer.render(instance, camera)) for camera in (FRONT, FAR)] == [near, far]


def test_green_scales_the_width_of_an_outline_that_follows_a_morph(renderer):
    textures = {"outline_width": texture([[(0, 85, 255, 255)]])}
    material = toon(outline_mode="world", outline_width=0.5 * math.sqrt(2), textures=textures, **OUTLINED)
    picture = renderer.render(pillow(material, [1.0], morphs=[MorphTarget(positions=-CORNERS / 2)]), FRONT)
    assert (margin(picture), np.count_nonzero(picture[48, :, 3])) == (4, 32)


def test_lighting_multiplies_an_outline(renderer):
    material = black(outline_mode="world", outline_width=0.5, outline_color=(1, 0.5, 0), outline_lighting=0.5)
    picture = renderer.render(pillow(replace(material, emissive=(0.2, 0.6, 1))), FRONT)
    np.testing.assert_allclose(picture[48, 20, :3], srgb([0.6, 0.4, 0]), atol=1)


@pytest.mark.parametrize(
    ("fields", "mask", "expected"),
    [
        ({"scroll_u": 0.25}, WHITE, QUARTERS[:, ::-1]),
        ({"scroll_v": 0.25}, WHITE, QUARTERS[::-1]),
        ({"scroll_u": 0.25}, (255, 255, 0, 255), QUARTERS),
        ({"uv_spin": math.pi / 4}, BLUE, np.rot90(QUARTERS, -1)),  # the UVs turn one way, so the picture the other
    ],
)
def test_uvs_move_with_the_time(renderer, fields, mask, expected):
    textures = {"emissive": texture(QUARTERS), "uv_animation_mask": texture([[mask]])}
    streams = {"positions": CORNERS, "normals": NORMALS, "uvs": [CORNERS[:, :2] * (0.5, -0.5) + 0.5]}
    instance = built((black(emissive=(1, 1, 1), textures=textures, **fields), streams, INDICES))
    instance.seek("wait", 2.0)
    np.testing.assert_allclose(renderer.render(instance, FRONT)[36:61:24, 36:61:24], expected, atol=1)


@pytest.mark.parametrize(
    ("near", "far", "expected"),
    [
        ({}, {}, (128, 0, 64)),
        ({"render_queue": -1}, {}, (64, 0, 128)),
        ({"blends_with_depth": True, "render_queue": 9}, {"render_queue": -9}, (128, 0, 0)),
        ({"base_color": (0, 0, 0, 1), "render_queue": -1}, {}, (128, 0, 128)),
    ],
)
def test_queues_order_blended_parts_and_only_some_write_depth(renderer, near, far, expected):
    def layer(depth, color, fields):
        material = black(**{"alpha_mode": "blend", "base_color": (0, 0, 0, 0.5), "emissive": color} | fields)
        return material, {"positions": CORNERS + np.array([0, 0, depth]), "normals": NORMALS}, INDICES

    color = middle(renderer.render(built(layer(0.1, (1, 0, 0), near), layer(0, (0, 0, 1), far)), FRONT))
    np.testing.assert_allclose(color[:3] * color[3] / 255, expected, atol=2)


def test_an_outline_follows_a_skin(renderer):
    builder = ModelBuilder()
    bone = builder.add_node("bone", translation=(0.5, 0, 0))
    material = builder.add_material(toon(outline_mode="world", outline_width=0.25 * math.sqrt(2), **OUTLINED))
    geometry = Geometry(CORNERS, normals=CORNERS / math.sqrt(2), joints=np.zeros((4, 1), int), weights=np.ones((4, 1)))
    mesh = builder.add_mesh("shape", [Primitive(geometry, np.r_[INDICES, INDICES[::-1]], material)])
    builder.add_node("shape", mesh=mesh, skin=builder.add_skin("skin", [bone], np.eye(4)[None]))
    row = renderer.render(ModelInstance(builder.build()), FRONT)[48]
    assert np.flatnonzero((row == RED).all(axis=-1)).tolist() == [*range(30, 36), *range(84, 90)]
