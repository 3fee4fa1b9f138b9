"""Each of glTF's material layers against its specification's formula."""

import math
from dataclasses import replace

import numpy as np
import pytest

from tests.gpu.shading.test_materials import texture
from tests.gpu.test_look import glow, shown
from tests.support.scenes import CORNERS, INDICES, NORMALS, UVS, middle, square, srgb, unlit
from viewer import Camera, Geometry, Look, Material, ModelBuilder, ModelInstance, Primitive, Track
from viewer.gpu.shading import features
from viewer.gpu.shading.material_layout import material_defines
from viewer.model import Light

BLACK = {"base_color": (0, 0, 0, 1), "specular": 0}
CLEAR = {"transmission": 1, "roughness": 0, "specular": 0}
ALL_LOBES = dict.fromkeys(("transmission", "diffuse_transmission", "thickness", "dispersion", "clearcoat"), 0.5)
ALL_LOBES |= {"iridescence": 0.5, "anisotropy": 0.5, "sheen_color": (0.5, 0.5, 0.5)}


def towards(degrees):
    return np.array([math.sin(math.radians(degrees)), 0, math.cos(math.radians(degrees))])


def built(material, sun=None, **streams):
    """A square that faces +Z. The sun stands so many degrees towards +X, and makes a white matt face 1."""
    builder = ModelBuilder()
    geometry = Geometry(**{"positions": CORNERS, "normals": NORMALS, "uvs": [UVS], **streams})
    primitive = Primitive(geometry, INDICES, builder.add_material(material))
    builder.add_node("square", mesh=builder.add_mesh("square", [primitive]))
    if sun is not None:
        half = math.radians(sun) / 2
        light = builder.add_light(Light("sun", "directional", intensity=math.pi))
        builder.add_node("sun", light=light, rotation=(0, math.sin(half), 0, math.cos(half)))
    return builder


def picture(renderer, subject, eye=0, ambient=0.0):
    camera = Camera(2 * towards(eye), (0, 0, 0), fov=90, orthographic=True)
    return renderer.render(subject, camera, look=Look(environment=glow(ambient)))


def seen(renderer, *, sun=None, eye=0, ambient=0.0, streams=None, **fields):
    instance = ModelInstance(built(Material(**fields), sun, **streams or {}).build())
    return middle(picture(renderer, instance, eye, ambient))[:3]


def close(levels, linear, atol=2):
    np.testing.assert_allclose(levels, shown(np.ones(3) * linear), atol=atol)


def test_a_clearcoat_mirrors_by_fresnel_and_dims_even_emission(renderer):
    fresnel = 0.04 + 0.96 * (1 - math.cos(math.radians(70))) ** 5
    close(seen(renderer, eye=70, ambient=2, clearcoat=1, **BLACK), 2 * fresnel)
    close(seen(renderer, eye=70, clearcoat=1, emissive=(0.6, 0.6, 0.6), **BLACK), 0.6 * (1 - fresnel))


def test_a_clearcoat_has_a_glint_of_its_own_roughness(renderer):
    close(seen(renderer, sun=0, clearcoat=1, clearcoat_roughness=0.4, **BLACK), 0.04 / (4 * 0.4**4))


def test_only_its_own_normal_map_tilts_a_clearcoat(renderer):
    tilt = texture([[(191, 128, 238, 255)]])  # 30 degrees towards +X
    coat = {"sun": 60, "clearcoat": 1, "clearcoat_roughness": 0.4, **BLACK}
    assert seen(renderer, textures={"normal": tilt}, **coat).max() < 10
    for streams in ({}, {"normals": None}):
        assert seen(renderer, textures={"clearcoat_normal": tilt}, streams=streams, **coat).min() > 150


def sheen(light, eye, roughness):
    """The BRDF, times the cosine."""
    half, inverse = (light + eye) / np.linalg.norm(light + eye, axis=-1, keepdims=True), roughness**-2
    distribution = (2 + inverse) * (1 - half[..., 2] ** 2) ** (inverse / 2) / (2 * math.pi)
    share = (1 - roughness**2) ** 2
    rough, smooth = np.array(
        [(21.5473, 3.82987, 0.19823, -1.9776, -4.32054), (25.3245, 3.32435, 0.16801, -1.27393, -4.85967)]
    )
    a, b, c, d, e = rough + (smooth - rough) * share

    def fit(x):
        return a / (1 + b * x**c) + d * x + e

    hidden = sum(np.exp(np.where(x < 0.5, fit(x), 2 * fit(0.5) - fit(1 - x))) for x in (light[..., 2], eye[2]))
    return distribution * np.minimum(1 / ((1 + hidden) * 4 * light[..., 2] * eye[2]), 1) * light[..., 2]


def test_sheen_under_a_light(renderer):
    levels = seen(renderer, sun=50, eye=60, sheen_color=(1, 0.5, 0.5), sheen_roughness=0.7, **BLACK)
    close(levels, math.pi * sheen(towards(50), towards(60), 0.7) * np.array([1, 0.5, 0.5]))


@pytest.mark.parametrize(("eye", "roughness"), [(0, 1.0), (45, 0.6), (70, 0.35)])
def test_sheen_in_even_light_is_its_integral_and_takes_that_from_the_base(renderer, eye, roughness):
    up, round_ = np.meshgrid((np.arange(100) + 0.5) / 100, (np.arange(100) + 0.5) / 100 * 2 * math.pi)
    lights = np.stack([np.sqrt(1 - up**2) * np.cos(round_), np.sqrt(1 - up**2) * np.sin(round_), up], -1)
    albedo = 2 * math.pi * sheen(lights, towards(eye), roughness).mean()
    fields = {"eye": eye, "sheen_color": (1, 1, 1), "sheen_roughness": roughness}
    close(seen(renderer, ambient=2, **fields, **BLACK), 2 * albedo, 4)
    close(seen(renderer, ambient=0.5, specular=0, **fields), 0.5)


@pytest.mark.parametrize(("nanometres", "brightest"), [(187, 2), (225, 1), (265, 0)])
def test_a_film_reflects_the_colour_whose_waves_meet_in_step(renderer, nanometres, brightest):
    """A film denser than its base favours wavelengths of 4 n d / (2 m + 1)."""
    film = {"iridescence": 1, "iridescence_ior": 1.8, "iridescence_thickness_max": nanometres}
    levels = seen(renderer, ambient=3, base_color=(0, 0, 0, 1), **film)
    assert levels.argmax() == brightest


def test_a_thick_film_reflects_as_two_surfaces(renderer):
    top, bottom = (0.8 / 2.8) ** 2, (0.3 / 3.3) ** 2
    film = {"iridescence": 1, "iridescence_ior": 1.8, "iridescence_thickness_max": 20000}
    close(
        seen(renderer, ambient=3, base_color=(0, 0, 0, 1), **film),
        3 * (top + (1 - top) ** 2 * bottom / (1 - top * bottom)),
    )


@pytest.mark.parametrize("streams", [{}, {"normals": None}])
@pytest.mark.parametrize(("turn", "green"), [(0, None), (math.pi / 2, None), (0, 255)])
def test_anisotropy_widens_the_glint_along_its_direction(renderer, turn, green, streams):
    narrow = 0.5**2
    wide = narrow + (1 - narrow) * 0.8**2
    along = narrow if turn or green else wide  # the alpha towards the light
    (x, _, z), (light_x, _, light_z) = towards(15), towards(30)
    distribution = 1 / (math.pi * wide * narrow * ((x / along) ** 2 + z**2) ** 2)
    visibility = 0.5 / (light_z + math.hypot(along * light_x, light_z))
    fields = {"metallic": 1, "roughness": 0.5, "anisotropy": 0.8, "anisotropy_rotation": turn, "streams": streams}
    textures = {"anisotropy": texture([[(128, green, 255, 255)]])} if green else {}
    levels = seen(renderer, sun=30, base_color=(0.6, 0.6, 0.6, 1), textures=textures, **fields)
    close(levels, 0.6 * math.pi * distribution * visibility * light_z)


def test_diffuse_transmission_moves_light_to_the_other_side(renderer):
    leaf = {"specular": 0, "diffuse_transmission": 0.6, "diffuse_transmission_color": (1, 0.5, 0.25)}
    close(seen(renderer, sun=0, **leaf), 0.4)
    close(seen(renderer, sun=180, **leaf), 0.6 * np.array([1, 0.5, 0.25]))
    body = {"thickness": 1, "attenuation_distance": 1, "attenuation_color": (0.5, 1, 1)}
    close(seen(renderer, sun=180, **leaf, **body), 0.6 * np.array([0.5, 0.5, 0.25]))


def wall(material=None, z=-1):
    return square(material or unlit(1, 1, 1), node={"translation": (0, 0, z), "scale": (8, 8, 1)})


def test_glass_tints_what_is_behind_it_other_glass_and_blended_parts_included(renderer):
    near, far = (wall(Material(base_color=(0.5, 1, 0.8, 1), **CLEAR), z) for z in (0, -0.2))
    veil = wall(unlit(1, 0.5, 1, alpha_mode="blend", writes_depth=False), -0.5)
    levels = middle(picture(renderer, [near, veil, far, wall()]))
    np.testing.assert_allclose(levels, [*srgb([0.25, 0.5, 0.64]), 255], atol=1.5)


def test_clear_glass_leaves_an_empty_background_empty(renderer):
    assert middle(picture(renderer, square(Material(**CLEAR))))[3] == 0


@pytest.mark.parametrize("scale", [1, 2])
def test_a_volume_absorbs_over_its_scaled_thickness(renderer, scale):
    body = Material(thickness=0.5, attenuation_distance=0.25, attenuation_color=(0.5, 0.8, 1), **CLEAR)
    levels = middle(picture(renderer, [square(body, node={"scale": (scale,) * 3}), wall()]))
    np.testing.assert_allclose(levels[:3], srgb(np.array([0.5, 0.8, 1]) ** (2 * scale)), atol=1.5)


def through(renderer, **fields):
    """The middle row's linear light, through glass that leans by 45 degrees, of a wall that is white where x > 0."""
    glass = square(Material(**CLEAR | fields), normals=np.tile(towards(45), (4, 1)), node={"scale": (3, 3, 3)})
    half = square(
        unlit(1, 1, 1),
        node={"translation": (8, 0, -0.9), "scale": (16, 16, 1)},
        positions=CORNERS / np.ptp(CORNERS[:, 0]),
    )
    levels = picture(renderer, [glass, half, wall(unlit(0, 0, 0))])[48, :, :3] / 255
    return np.where(levels < 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)


def test_refraction_and_dispersion_follow_snell(renderer):
    def shift(ior):
        return 24 * 3 * math.sin(math.pi / 4 - math.asin(math.sin(math.pi / 4) / ior))  # 24 pixels to the unit

    np.testing.assert_allclose(through(renderer).sum(0), 48, atol=0.3)
    np.testing.assert_allclose(through(renderer, thickness=1).sum(0), 48 - shift(1.5), atol=0.5)
    fringes = [48 - shift(1.5 + side * 0.5 * 0.025 * 10) for side in (-1, 0, 1)]
    np.testing.assert_allclose(through(renderer, thickness=1, dispersion=10).sum(0), fringes, atol=0.5)


def test_roughness_blurs_what_is_behind_unless_the_index_is_that_of_air(renderer):
    def blurred(**fields):
        row = through(renderer, **fields)[:, 0]
        return np.count_nonzero((row > 0.05) & (row < 0.95))

    assert blurred() == blurred(roughness=0.5, ior=1) == 0
    assert 0 < blurred(roughness=0.25) < blurred(roughness=0.5)


@pytest.mark.parametrize(
    ("slot", "channels", "field", "full"),
    [
        ("clearcoat", [0], "clearcoat", 1),
        ("clearcoat_roughness", [1], "clearcoat_roughness", 1),
        ("sheen_roughness", [3], "sheen_roughness", 1),
        ("iridescence", [0], "iridescence", 1),
        ("iridescence_thickness", [1], "iridescence_thickness_max", 300),
        ("diffuse_transmission", [3], "diffuse_transmission", 1),
        ("thickness", [1], "thickness", 1),
    ],
)
def test_a_map_scales_its_factor_by_the_right_channel(renderer, slot, channels, field, full):
    texel = np.full(4, 255)
    texel[channels] = 102
    fields = {**ALL_LOBES, "transmission": 0, "sun": 45, "eye": -45, "ambient": 0.5, "iridescence_thickness_min": 0}
    fields |= {"base_color": (0.1, 0.1, 0.1, 1), "clearcoat_roughness": 0.6, "attenuation_distance": 1}
    fields |= {"attenuation_color": (0.2, 0.2, 0.2), field: full}
    mapped = seen(renderer, textures={slot: texture([[texel]])}, **fields)
    np.testing.assert_allclose(mapped, seen(renderer, **fields | {field: 0.4 * full}), atol=1)
    assert abs(mapped - seen(renderer, **fields)).max() > 2


def test_a_clip_turns_on_a_lobe_that_is_off_at_rest(renderer):
    builder = built(Material(clearcoat_roughness=0.4, **BLACK), sun=0)
    builder.add_clip("wax", [Track(0, "clearcoat", [0, 1], [(0,), (1,)], owner="material")])
    instance = ModelInstance(builder.build())
    for time in (0, 0.5):
        instance.seek("wax", time)
        close(middle(picture(renderer, instance))[:3], time * 0.04 / (4 * 0.4**4))


def test_a_program_reads_at_most_16_textures_and_none_of_a_lobe_that_is_off(renderer):
    plain = Material(textures={slot: texture([[(128, 128, 255, 255)]]) for slot in features.SLOTS})
    for material, count in ((plain, 8), (replace(plain, **ALL_LOBES), 16 - 3)):  # environment, shadows and glass
        model = built(material).build()
        used = features.surface_features(model.placements[0].mesh.parts[0], material, features.ShaderOptions())
        assert material_defines(used)["MATERIAL_SAMPLERS"].count("sampler2D") == count
        assert picture(renderer, ModelInstance(model), ambient=1).any()
        told = [one.places[0].message for one in model.report.findings if one.code == "maps-left-out"]
        left_out = "occlusion, specular tint, specular, sheen roughness, coat roughness, coat normal, thickness"
        assert [message.partition(": ")[2] for message in told] == [left_out] * (material is not plain)


def test_tinted_glass_keeps_its_hue_over_an_empty_background(renderer):
    amber = square(Material(base_color=(1, 0.5, 0.2, 1), **CLEAR))
    red, green, blue, alpha = middle(picture(renderer, amber, ambient=0.5))
    assert red > green + 40 > blue + 80
    assert alpha == pytest.approx(0.8 * 255, abs=2)
