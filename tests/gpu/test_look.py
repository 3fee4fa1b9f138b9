"""Lighting and display modes, against the glTF specification's formulas."""

import math

import numpy as np
import pytest

from tests.gpu.shading.test_materials import QUARTERS, quarters, texture
from tests.support.scenes import BACK, CORNERS, FRONT, INDICES, NORMALS, middle, square, srgb, unlit
from viewer import (
    Camera,
    Geometry,
    Image,
    Light,
    Look,
    Material,
    ModelBuilder,
    ModelInstance,
    Primitive,
    Texture,
    Track,
)
from viewer.gpu.shading.environment import Environment

MATT = Material(base_color=(0.5, 0.5, 0.5, 1), specular=0)


def glow(radiance, rightward=0.0):
    """The same radiance all round; a matt face gets `rightward` more if it looks along +X."""
    harmonics = np.zeros((9, 3), np.float32)
    harmonics[0], harmonics[3] = radiance / 0.282095, rightward / 0.488603
    return Environment("glow", harmonics, np.full_like(Environment.studio().texels, radiance))


def shown(linear):
    """Khronos PBR Neutral below its shoulder, then sRGB."""
    linear = np.broadcast_to(linear, 3)
    darkest = linear.min()
    return srgb(linear - (darkest - 6.25 * darkest**2 if darkest < 0.08 else 0.04))


def expect(renderer, instance, levels, camera=FRONT, **look):
    np.testing.assert_allclose(middle(renderer.render(instance, camera, look=Look(**look)))[:3], levels, atol=1.5)


def scene(material, *lights, **node):
    builder = ModelBuilder()
    primitive = Primitive(Geometry(CORNERS, NORMALS, uvs=[CORNERS[:, :2]]), INDICES, builder.add_material(material))
    builder.add_node("square", mesh=builder.add_mesh("square", [primitive]), **node)
    for light in lights:
        builder.add_node("lamp", light=builder.add_light(light), translation=(0, 0, 2))
    return builder


@pytest.mark.parametrize(
    ("fields", "linear"),
    [
        ({}, 0.96 * 0.5 + 0.04),
        ({"specular": 0}, 0.5),
        ({"metallic": 1, "roughness": 0}, 0.5),
        ({"base_color": (0, 0, 0, 1), "ior": 3}, 0.25),
        ({"base_color": (0, 0, 0, 1), "ior": 0, "specular_color": (0.6, 0.3, 0.1)}, (0.6, 0.3, 0.1)),
        ({"base_color": (0, 0, 0, 1), "ior": 0, "textures": {"specular": texture([[(0, 0, 0, 51)]])}}, 0.2),
        ({"base_color": (0, 0, 0, 1), "ior": 0, "textures": {"specular_color": texture([[(124,) * 4]])}}, 0.2),
        ({"specular": 0, "emissive": (0.05, 0, 0), "emissive_strength": 4}, (0.7, 0.5, 0.5)),
    ],
)
def test_a_surface_in_even_light(renderer, fields, linear):
    expect(
        renderer, square(Material(**{"base_color": (0.5, 0.5, 0.5, 1), **fields})), shown(linear), environment=glow(1)
    )


def test_exposure_is_in_stops(renderer):
    expect(renderer, square(MATT), shown(0.125), environment=glow(1), exposure=-2)


def test_a_dropped_environment_is_fixed_to_the_world_and_turns(renderer):
    sideways = square(MATT, normals=np.tile((1.0, 0, 0), (4, 1)))
    for camera in (FRONT, Camera((2, 0, 1), (0, 0, 0))):
        expect(renderer, sideways, shown(0.7), camera, environment=glow(1, 0.4))
    expect(renderer, square(MATT), shown(0.3), environment=glow(1, 0.4), light_turn=90)


def test_the_studio_turns(renderer):
    left, right = (square(MATT, normals=np.add(NORMALS, (lean, 0, 0))) for lean in (-1, 1))
    turned = Look(light_turn=90)
    assert (
        middle(renderer.render(right, FRONT, look=turned))[0]
        > middle(renderer.render(left, FRONT, look=turned))[0] + 20
    )


@pytest.mark.parametrize(
    ("light", "lux"),
    [
        (Light(kind="directional", intensity=2), 2),
        (Light(intensity=8), 2),
        (Light(intensity=8, range=2.5), 2 * (1 - 0.8**4)),
        (Light(kind="spot", intensity=8, inner_cone=0.1, outer_cone=0.2), 2),
        (Light(kind="directional", intensity=5000), 4),
    ],
)
def test_a_lamp(renderer, light, lux):
    instance = ModelInstance(scene(MATT, light).build())
    expect(renderer, instance, shown(0.5 * lux / math.pi), environment=glow(0))
    expect(renderer, instance, 0, environment=glow(0), scene_lights=False)
    edge = renderer.render(instance, FRONT, look=Look(environment=glow(0)))[48, 28, 0]
    assert (edge == 0) == (light.kind == "spot")


@pytest.mark.parametrize("faint", [0, 8])
def test_lamps_past_the_cap_are_reported_and_dim_nothing(renderer, faint):
    lamps = [Light(kind="directional", intensity=0.1)] * faint + [Light(kind="directional", intensity=0.125)] * 32
    instance = ModelInstance(scene(MATT, *lamps).build())
    expect(renderer, instance, shown(0.5 * 4 / math.pi), environment=glow(0))
    assert ("lights-left-out" in [finding.code for finding in instance.model.report.findings]) == bool(faint)


def test_an_animated_lamp(renderer):
    builder = scene(MATT, Light(intensity=8))
    builder.add_clip("fade", [Track(0, "intensity", [0, 1], [[8], [0]], owner="light")])
    instance = ModelInstance(builder.build())
    instance.seek("fade", 0.5)
    expect(renderer, instance, shown(0.5 / math.pi), environment=glow(0))


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"offset": (0.5, 0)}, QUARTERS[:, ::-1]),
        ({"scale": (1, 0.5)}, QUARTERS[[0, 0]]),
        ({"rotation": math.pi / 2}, np.rot90(QUARTERS, -1)),  # (u, v) reads (v, -u)
    ],
)
def test_a_texture_transform(renderer, fields, expected):
    material = unlit(1, 1, 1, textures={"base_color": texture(QUARTERS, **fields)})
    np.testing.assert_allclose(quarters(renderer.render(square(material), FRONT)), expected, atol=1)


def test_an_animated_texture_transform(renderer):
    builder = scene(unlit(1, 1, 1, textures={"base_color": texture(QUARTERS)}))
    builder.add_clip("slide", [Track(0, "base_color.offset", [0, 1], [(0, 0), (1, 0)], owner="material")])
    instance = ModelInstance(builder.build())
    for time, column in ((0, 0), (0.5, 1)):
        instance.seek("slide", time)
        np.testing.assert_allclose(renderer.render(instance, FRONT)[42, 54], QUARTERS[0, column], atol=1)


def test_glass_shows_what_is_behind_it(renderer):
    behind = square(unlit(1, 0, 0), node={"translation": (0, 0, -1)})
    for red, levels in ((255, (255, 0, 0)), (0, (0, 0, 0))):
        glass = Material(
            transmission=1, roughness=0, specular=0, textures={"transmission": texture([[(red, 0, 0, 0)]])}
        )
        expect(renderer, [square(glass), behind], levels, environment=glow(0))


def test_a_variant(renderer):
    builder = ModelBuilder()
    red, green = builder.add_material(unlit(1, 0, 0)), builder.add_material(unlit(0, 1, 0))
    primitive = Primitive(Geometry(CORNERS), INDICES, red, variants={builder.add_variant("green"): green})
    builder.add_node("square", mesh=builder.add_mesh("square", [primitive]))
    instance = ModelInstance(builder.build())
    for variant, levels in (("green", (0, 255, 0)), (None, (255, 0, 0))):
        instance.variant = variant
        expect(renderer, instance, levels)


def test_mirrored_copies_and_placements_match_plain_ones(renderer):
    copies = np.array([np.diag([side * 0.5, 0.5, 1, 1]) for side in (1, -1, 1)])
    copies[:, 3, 0] = (-1.25, 0, 1.25)
    builder = scene(MATT, copies=copies, translation=(0, 1, 0))
    for side in (1, -1):
        builder.add_node("single", mesh=0, translation=(side, -1, 0), scale=(side * 0.5, 0.5, 1))
    instance = ModelInstance(builder.build())
    picture = renderer.render(instance, FRONT, look=Look(environment=glow(1)))
    np.testing.assert_allclose(picture[[24, 24, 24, 72, 72], [18, 48, 78, 24, 72], :3], [shown(0.5)] * 5, atol=1)
    assert renderer.stats.draw_calls == 4
    assert not renderer.render(instance, BACK).any()
    np.testing.assert_allclose(renderer.triangles(instance), instance.triangles(), atol=1e-5)


def test_a_value_in_each_channel(renderer):
    textures = {"normal": texture([[(64, 191, 218, 255)]]), "occlusion": texture([[(51, 0, 0, 255)]])}
    fields = {"metallic": 0.4, "roughness": 0.8, "emissive": (0, 0.2, 0), "textures": textures}
    material = Material(base_color=(0.5, 0.2, 0.1, 0.6), **fields)
    instance = square(material, normals=NORMALS, colors=np.tile((1, 0.5, 0.25), (4, 1)))
    for mode, levels in {
        "unlit": srgb([0.5, 0.1, 0.025]),
        "base-color": srgb([0.5, 0.2, 0.1]),
        "vertex-colors": srgb([1, 0.5, 0.25]),
        "normals": (127.5, 127.5, 255),
        "alpha": 153,
        "metallic": 102,
        "roughness": 204,
        "normal-map": (64, 191, 218),
        "occlusion": 51,
        "emissive": srgb([0, 0.2, 0]),
    }.items():
        expect(renderer, instance, levels, Camera((1, 0, 2), (0, 0, 0)), mode=mode)


def test_clay_and_the_checker_ignore_the_material(renderer):
    for mode, least in (("clay", 1), ("uv-checker", 64)):
        red, metal = (
            renderer.render(square(m), FRONT, look=Look(mode)) for m in (unlit(1, 0, 0), Material(metallic=1))
        )
        assert (red == metal).all()
        assert len(np.unique(red[27:72:6, 27:72:6].reshape(-1, 4), axis=0)) >= least


def test_wires_follow_the_edges_and_hide_behind_faces(renderer):
    instances = [square(unlit(1, 1, 1)), square(unlit(1, 1, 1), node={"translation": (0, 0, -1)})]
    rows, columns = np.nonzero(renderer.render(instances, FRONT, look=Look("wireframe"))[26:70, 26:70, 0] < 200)
    assert len(rows) >= 40
    assert (abs(rows + columns - 43) <= 1).all()
    assert (renderer.render(instances, FRONT)[26:70, 26:70] == 255).all()


def test_an_uploaded_image_is_let_go_and_decoded_again_only_if_asked(renderer):
    decoded = []
    image = Image("lazy", lambda: decoded.append(1) or QUARTERS.copy())
    instance = square(Material(textures={"base_color": Texture(image), "occlusion": Texture(image)}))
    for mode in ("lit", "occlusion"):
        renderer.render(instance, FRONT, look=Look(mode))
    assert len(decoded) == 1
    assert (image.pixels() == QUARTERS).all()
    assert len(decoded) == 2
