from typing import get_args

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.support.effects import effect
from tests.support.scenes import CORNERS, FRONT, INDICES, middle, square, srgb, unlit
from viewer import Camera, Geometry, Image, Material, ModelBuilder, ModelInstance, Primitive, Texture
from viewer.gpu.overlays import Backdrop, Grid
from viewer.gpu.overlays.shadow import GroundShadow
from viewer.model.materials import Blend

COLOR, ALPHA = (0.8, 0.2, 0.02), 0.6
S, D = srgb(COLOR) / 255, np.array([0x60, 0x90, 0xC0]) / 255
BEHIND = [Backdrop(0x6090C0, 0x6090C0)]
FORMULAS = {
    "normal": lambda d, a: S * a + d * (1 - a),
    "add": lambda d, a: S * a + d,
    "darken": lambda d, a: S * d + d * (1 - a),
    "subtract": lambda d, a: S - d * a,
    "reverse_subtract": lambda d, a: d - S * a,
    "multiply": lambda d, a: d * S,
    "exclusion": lambda d, a: S * (1 - d) + d * (1 - S),
    "inverse_multiply": lambda d, a: d * (1 - S),
}


def flat(*texel):
    return Texture(Image("flat", np.array([[texel]], np.uint8)))


def layers(*materials, **node):
    """Squares from the farthest to the nearest."""
    builder = ModelBuilder()
    for number, material in enumerate(materials):
        primitive = Primitive(Geometry(np.add(CORNERS, (0, 0, number / 10))), INDICES, builder.add_material(material))
        builder.add_node("layer", mesh=builder.add_mesh("layer", [primitive]), **node)
    return ModelInstance(builder.build())


@pytest.mark.parametrize("alpha", [0, ALPHA, 1])
@pytest.mark.parametrize("blend", get_args(Blend))
def test_a_part_blends_by_the_formula(renderer, blend, alpha):
    part = square(unlit(*COLOR, alpha, alpha_mode="blend", blend=blend))
    expected = [*(255 * FORMULAS[blend](D, alpha).clip(0, 1)), 255]
    assert_allclose(middle(renderer.render(part, FRONT, overlays=BEHIND)), expected, atol=3)


@pytest.mark.parametrize("blend", get_args(Blend))
def test_a_particle_blends_by_the_formula(renderer, blend):
    white = flat(255, 255, 255, 255)
    puff = effect(0, release="single", texture=white, color_start=COLOR, alpha_start=ALPHA, blend=blend)
    picture = renderer.render(puff, Camera((0, 0, 3), (0, 0, 0)), overlays=BEHIND)
    assert_allclose(middle(picture)[:3], 255 * FORMULAS[blend](D, ALPHA).clip(0, 1), atol=3)


@pytest.mark.parametrize("blend", get_args(Blend))
def test_on_a_transparent_background_it_shows_as_it_would_on_black_or_white(renderer, blend):
    pixel = middle(renderer.render(square(unlit(*COLOR, ALPHA, alpha_mode="blend", blend=blend)), FRONT)) / 255
    on_black = FORMULAS[blend](np.zeros(3), ALPHA).clip(0, 1)
    assert_allclose(pixel[:3] * pixel[3], on_black, atol=0.015)
    if not on_black.any():
        assert 1 - pixel[3] == pytest.approx(FORMULAS[blend](np.ones(3), ALPHA).mean(), abs=0.01)


def test_a_blend_mode_needs_the_alpha_mode_and_touches_no_other_part(renderer):
    back, front = (
        unlit(1, 1, 1, alpha_mode="blend", blend="reverse_subtract"),
        unlit(*COLOR, blend="multiply", writes_depth=False),
    )
    assert_allclose(middle(renderer.render(layers(back, front), FRONT, overlays=BEHIND))[:3], 255 * S, atol=1)


@pytest.mark.parametrize("writes_depth", [True, False])
def test_a_part_without_depth_writes_hides_no_particle(renderer, writes_depth):
    puff = effect(0, release="single", texture=flat(0, 255, 0, 255))
    wall = square(unlit(1, 0, 0, writes_depth=writes_depth), node={"translation": (0, 0, 0.5)})
    picture = renderer.render([wall, puff], Camera((0, 0, 3), (0, 0, 0)))
    assert_allclose(middle(picture)[:3], (255, 0, 0) if writes_depth else (0, 255, 0), atol=1)


@pytest.mark.parametrize("added", [False, True])
@pytest.mark.parametrize("skin_alpha", [255, 102])
def test_shine_is_tinted_weighted_and_masked_by_the_skin(renderer, added, skin_alpha):
    textures = {"base_color": flat(40, 80, 120, skin_alpha), "shine": flat(255, 255, 0, 255)}
    material = unlit(1, 1, 1, textures=textures, shine_strength=0.5, shine_color=COLOR, shine_added=added)
    weight = 0.5 * skin_alpha / 255
    expected = np.array([40, 80, 120]) * (1 if added else 1 - weight) + 255 * S * (1, 1, 0) * weight
    assert_allclose(middle(renderer.render(square(material), FRONT))[:3], expected, atol=2)


@pytest.mark.parametrize("is_unlit", [False, True])
def test_the_normal_picks_the_texel_of_an_upright_sphere_map(renderer, is_unlit):
    texels = np.array([[(255, 0, 0, 255), (0, 255, 0, 255)], [(0, 0, 255, 255), (255, 255, 0, 255)]], np.uint8)
    material = Material(unlit=is_unlit, textures={"shine": Texture(Image("sphere", texels), smooth=False)})
    for (x, y), texel in zip([(-1, 1), (1, 1), (-1, -1), (1, -1)], texels.reshape(4, 4), strict=True):
        normals = np.tile((x, y, 1), (4, 1)) / np.sqrt(3)
        assert_allclose(middle(renderer.render(square(material, normals=normals), FRONT)), texel, atol=1)


def test_a_missing_shine_image_has_no_effect(renderer):
    material = unlit(*COLOR, textures={"shine": Texture(Image("gone", None))})
    assert_allclose(middle(renderer.render(square(material), FRONT))[:3], 255 * S, atol=1)


@pytest.mark.parametrize(
    ("material", "node", "casts"),
    [
        (Material(), {}, True),
        (Material(casts_shadow=False), {}, False),
        (Material(), {"visible": False, "role": "collision"}, False),
        (Material(), {"visible": False, "role": "shadow"}, True),
    ],
)
def test_what_casts_the_ground_shadow(renderer, material, node, casts):
    builder = ModelBuilder()
    roof = Geometry(np.array([(-1, 0, -1), (-1, 0, 1), (1, 0, 1), (1, 0, -1)]))
    for look, fields in ((material, node), (Material(casts_shadow=False), {})):
        mesh = builder.add_mesh("roof", [Primitive(roof, INDICES, builder.add_material(look))])
        builder.add_node("roof", mesh=mesh, **fields)
    instance = ModelInstance(builder.build())
    shadow = GroundShadow([instance], Grid(instance.model.space, (0, -0.1, 0), 2))
    assert renderer.render([], Camera((0, 4, 4), (0, 0, 0)), overlays=[shadow])[..., 3].any() == casts
