import numpy as np
import pytest

from tests.support.scenes import BACK, CORNERS, FRONT, INDICES, NORMALS, UVS, middle, square, srgb, unlit
from viewer import Geometry, Image, Material, ModelBuilder, ModelInstance, MorphTarget, Primitive, Texture, Track
from viewer.gpu.device.context import headless

QUARTERS = np.array([[(200, 0, 0, 255), (0, 90, 0, 255)], [(0, 0, 30, 255), (128, 128, 128, 255)]], np.uint8)


def texture(pixels, **fields):
    return Texture(Image("image", np.array(pixels, np.uint8)), **{"smooth": False, **fields})


def quarters(picture):
    return picture[36:61:24, 36:61:24]


def test_an_unlit_colour_is_encoded_as_srgb_and_fills_its_square_alone(renderer):
    picture = renderer.render(square(unlit(0.5, 0.2, 0.002)), FRONT)
    np.testing.assert_allclose(middle(picture), [*srgb([0.5, 0.2, 0.002]), 255], atol=0.8)
    assert (picture[24:72, 24:72] == middle(picture)).all()
    assert np.count_nonzero(picture.any(axis=-1)) == 48 * 48


def test_every_srgb_level_survives(renderer):
    ramp = np.arange(48 * 48).reshape(48, 48, 1).repeat(4, axis=-1) % 256
    picture = renderer.render(square(unlit(1, 1, 1, textures={"base_color": texture(ramp)})), FRONT)
    np.testing.assert_allclose(picture[24:72, 24:72, :3], ramp[..., :3], atol=1)


def test_a_texture_is_upright(renderer):
    picture = renderer.render(square(unlit(1, 1, 1, textures={"base_color": texture(QUARTERS)})), FRONT)
    np.testing.assert_allclose(quarters(picture), QUARTERS, atol=1)


def test_the_second_uv_set(renderer):
    material = unlit(1, 1, 1, textures={"base_color": texture(QUARTERS, uv_set=1)})
    picture = renderer.render(square(material, uvs=[UVS, 1 - UVS]), FRONT)
    np.testing.assert_allclose(quarters(picture), QUARTERS[::-1, ::-1], atol=1)


@pytest.mark.parametrize(("wrap", "columns"), [("repeat", [0, 1]), ("clamp", [1, 1]), ("mirror", [1, 0])])
def test_wrapping(renderer, wrap, columns):
    material = unlit(1, 1, 1, textures={"base_color": texture(QUARTERS, wrap=(wrap, "repeat"))})
    picture = renderer.render(square(material, uvs=[UVS + 1]), FRONT)
    np.testing.assert_allclose(quarters(picture), QUARTERS[:, columns], atol=1)


def test_a_morph_moves_uvs(renderer):
    material = unlit(1, 1, 1, textures={"base_color": texture(QUARTERS)})
    slide = MorphTarget(uvs=np.tile((0.0, 1.0), (4, 1)))
    picture = renderer.render(square(material, morphs=[slide], node={"weights": [0.5]}), FRONT)
    np.testing.assert_allclose(quarters(picture), QUARTERS[::-1], atol=1)


@pytest.mark.parametrize("side", [512, 500])
def test_mipmaps_average_light_not_levels(renderer, side):
    checks = np.full((side, side, 4), 255, np.uint8)
    checks[::2, ::2, :3] = checks[1::2, 1::2, :3] = 0
    material = unlit(1, 1, 1, textures={"base_color": texture(checks, smooth=True)})
    np.testing.assert_allclose(middle(renderer.render(square(material), FRONT))[:3], srgb(0.5), atol=2)


def test_vertex_colours_multiply_the_base_colour(renderer):
    instance = square(unlit(0.5, 1, 1), colors=np.tile((0.5, 0.25, 1.0), (4, 1)))
    np.testing.assert_allclose(middle(renderer.render(instance, FRONT))[:3], srgb([0.25, 0.25, 1]), atol=1)


def test_a_missing_texture_is_grey(renderer):
    material = unlit(1, 1, 1, textures={"base_color": Texture(Image("gone.png", None))})
    red, green, blue, alpha = middle(renderer.render(square(material), FRONT))
    assert 100 < red == green == blue < 200
    assert alpha == 255


def test_an_oversized_texture_is_scaled_down_with_a_finding(renderer):
    with headless as ctx:
        wide = QUARTERS.repeat(ctx.info["GL_MAX_TEXTURE_SIZE"] // 2 + 8, axis=1)
    instance = square(unlit(1, 1, 1, textures={"base_color": texture(wide, mipmaps=False)}))
    np.testing.assert_allclose(quarters(renderer.render(instance, FRONT)), QUARTERS, atol=1)
    assert [finding.code for finding in instance.model.report.findings] == ["texture-oversized"]


def lit(renderer, camera=FRONT, normals=NORMALS, **fields):
    material = Material(**{"base_color": (0.4, 0.4, 0.4, 1), **fields})
    return middle(renderer.render(square(material, normals=normals), camera))


def test_the_light_comes_from_the_upper_left(renderer):
    leans = [(-1, 0, 0), (1, 0, 0), (0, 1, 0), (0, -1, 0)]
    left, right, up, down = (lit(renderer, normals=NORMALS + lean)[0] for lean in leans)
    assert left > right + 20
    assert up > down + 20


def test_a_face_without_normals_is_lit_as_with_true_ones(renderer):
    turned = {"rotation": (0.3, -0.3, 0, 0.9), "scale": (1, 0.5, 3)}
    tilted = CORNERS + CORNERS[:, :1] * (0, 0, 0.1)
    normals = NORMALS - (0.1, 0, 0)
    flat, smooth = (square(positions=tilted, normals=given, node=turned) for given in (None, normals))
    np.testing.assert_allclose(*(middle(renderer.render(one, FRONT)) for one in (flat, smooth)), atol=1)


def test_a_back_face_is_culled_or_lit_as_a_front(renderer):
    assert lit(renderer, BACK)[3] == 0
    np.testing.assert_allclose(lit(renderer, BACK, double_sided=True), lit(renderer), atol=1)


def test_a_normal_map_turns_the_normal(renderer):
    # In glTF red points right and green points up the image.
    mapped = lit(renderer, textures={"normal": texture([[(64, 191, 218, 255)]])})
    np.testing.assert_allclose(mapped, lit(renderer, normals=np.tile((-0.5, 0.5, 0.707), (4, 1))), atol=1)


def test_metal_is_in_blue_and_roughness_in_green(renderer):
    mapped = lit(renderer, metallic=1, roughness=1, textures={"metallic_roughness": texture([[(0, 102, 204, 255)]])})
    np.testing.assert_allclose(mapped, lit(renderer, metallic=0.8, roughness=0.4), atol=1)
    assert abs(mapped[0] - lit(renderer, metallic=0.4, roughness=0.8)[0]) > 5


def test_emission_and_occlusion(renderer):
    glowing = lit(renderer, emissive=(1, 1, 1), textures={"emissive": texture([[(124, 0, 0, 255)]])})
    np.testing.assert_allclose(glowing, lit(renderer, emissive=(0.2, 0, 0)), atol=1)
    assert glowing[0] > lit(renderer)[0] + 20
    closed = {"occlusion": texture([[(0, 255, 255, 255)]])}
    assert lit(renderer, textures=closed)[0] < lit(renderer)[0] - 15
    np.testing.assert_allclose(lit(renderer, textures=closed, occlusion_strength=0), lit(renderer), atol=1)


def test_an_animated_colour(renderer):
    builder = ModelBuilder()
    primitive = Primitive(Geometry(CORNERS), INDICES, builder.add_material(unlit(1, 0, 0)))
    builder.add_node("square", mesh=builder.add_mesh("square", [primitive]))
    builder.add_clip("fade", [Track(0, "base_color", [0, 1], [(1, 0, 0, 1), (0, 0, 1, 1)], owner="material")])
    instance = ModelInstance(builder.build())
    instance.seek("fade", 0.25)
    np.testing.assert_allclose(middle(renderer.render(instance, FRONT))[:3], srgb([0.75, 0, 0.25]), atol=1)


@pytest.mark.parametrize(("mode", "least", "most"), [("lines", 90, 100), ("points", 4, 64)])
def test_lines_and_points(renderer, mode, least, most):
    builder = ModelBuilder()
    material = builder.add_material(Material(base_color=(0, 1, 0, 1)))
    builder.add_node("marks", mesh=builder.add_mesh("marks", [Primitive(Geometry(CORNERS), None, material, mode)]))
    instance = ModelInstance(builder.build())
    picture = renderer.render(instance, FRONT)
    assert least <= (picture == (0, 255, 0, 255)).all(axis=-1).sum() <= most
    assert renderer.triangles(instance).shape == (0, 3, 3)
