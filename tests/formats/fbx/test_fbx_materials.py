import io
import math

import numpy as np
import pytest
from PIL import Image

import viewer
from tests.support.fbx import Scene, rec


def png(*rgba):
    file = io.BytesIO()
    Image.new("RGBA", (2, 2), rgba).save(file, "PNG")
    return file.getvalue()


def painted(values, shading="phong", **options):
    scene = Scene(**options)
    return scene, scene.add("Material", "paint", "", rec("ShadingModel", shading), values=values, to=scene.quad())


def texture(scene, to, on, name, content=b"", values=None):
    made = scene.add("Texture", name, "", rec("RelativeFilename", name), values=values, to=to, on=on)
    scene.add("Video", name, "Clip", rec("RelativeFilename", name), rec("Content", content), to=made)


@pytest.fixture
def load(tmp_path):
    def load(data):
        (tmp_path / "model.fbx").write_bytes(data)
        model = viewer.load(tmp_path / "model.fbx")
        return next(m for m in model.materials if m.name == "paint"), {f.code for f in model.report.findings}

    return load


def texel(material, slot):
    return material.textures[slot].image.pixels()[0, 0].tolist()


@pytest.mark.parametrize(
    ("values", "opacity"),
    [
        ({"TransparencyFactor": 1.0, "TransparentColor": (0.0, 0.0, 0.0)}, 1.0),
        ({"TransparencyFactor": 1.0, "TransparentColor": (0.25, 0.25, 0.25)}, 0.75),
        ({"TransparencyFactor": 1.0, "TransparentColor": (1.0, 1.0, 1.0)}, 1.0),
        ({"TransparencyFactor": 0.6, "Opacity": 0.4}, 0.4),
    ],
)
def test_lambert_colour_and_transparency(load, values, opacity):
    scene, _ = painted({"DiffuseColor": (1.0, 0.5, 0.0), "DiffuseFactor": 0.5, **values}, "lambert")
    material, _ = load(scene.binary())
    assert material.base_color == pytest.approx((0.5, 0.25, 0, opacity))
    assert (material.alpha_mode, material.specular) == ("blend" if opacity < 1 else "opaque", 0)


@pytest.mark.parametrize("write", [Scene.binary, Scene.text])
def test_embedded_maps_from_blender_are_packed(load, write):
    scene, paint = painted({"DiffuseColor": (0.1, 0.1, 0.1)}, creator="Blender (stable FBX IO)")
    texture(scene, paint, "DiffuseColor", "colour.png", png(10, 20, 30, 255))
    texture(scene, paint, "TransparencyFactor", "alpha.png", png(40, 40, 40, 255))
    texture(scene, paint, "ShininessExponent", "rough.png", png(50, 50, 50, 255))
    texture(scene, paint, "ReflectionFactor", "metal.png", png(60, 60, 60, 255))
    material, _ = load(write(scene))
    assert texel(material, "base_color") == [10, 20, 30, 40]
    assert texel(material, "metallic_roughness")[1:3] == [50, 60]
    assert (material.base_color, material.metallic, material.alpha_mode) == ((1, 1, 1, 1), 1, "blend")


def test_a_picture_embedded_once_serves_every_video_that_names_it(load):
    scene, paint = painted({})
    texture(scene, paint, "EmissiveColor", "a.png", png(1, 2, 3, 255))
    texture(scene, paint, "DiffuseColor", "a.png")
    assert texel(load(scene.binary())[0], "base_color") == [1, 2, 3, 255]


def test_the_authors_windows_path_is_found_beside_the_model(load, tmp_path):
    scene, paint = painted({"DiffuseColor": (0.5, 0.0, 0.0)})
    texture(scene, paint, "DiffuseColor", "C:\\Users\\art\\Maps\\Skin.png")
    material, codes = load(scene.text())
    assert "texture-missing" in codes
    assert material.base_color == (0.5, 0, 0, 1)
    (tmp_path / "skin.png").write_bytes(png(7, 8, 9, 255))
    assert texel(load(scene.text())[0], "base_color") == [7, 8, 9, 255]


@pytest.mark.parametrize(("mapped", "level"), [(True, 0.8), (False, 0)])
def test_black_under_a_missing_map_is_grey(load, mapped, level):
    scene, paint = painted({"DiffuseColor": (0.0, 0.0, 0.0)})
    if mapped:
        texture(scene, paint, "DiffuseColor", "absent.png")
    assert load(scene.text())[0].base_color == pytest.approx((level, level, level, 1))


def test_a_layered_texture_shows_its_base_and_says_so(load):
    scene, paint = painted({})
    layers = scene.add("LayeredTexture", "layers", to=paint, on="DiffuseColor")
    texture(scene, layers, None, "base.png", png(1, 1, 1, 255))
    texture(scene, layers, None, "dirt.png", png(2, 2, 2, 255))
    material, codes = load(scene.binary())
    assert texel(material, "base_color")[0] == 1
    assert "material-approximated" in codes


def test_placement_is_turned_over_with_v(load):
    scene, paint = painted({})
    values = {"Translation": (0.1, 0.2, 0.0), "Scaling": (2.0, 3.0, 1.0), "Rotation": (0.0, 0.0, 90.0), "WrapModeV": 1}
    texture(scene, paint, "DiffuseColor", "a.png", png(0, 0, 0, 255), values)
    placed = load(scene.binary())[0].textures["base_color"]
    cos, sin = math.cos(placed.rotation), math.sin(placed.rotation)
    # The file takes (0.5, 0.25) to (1, 0.75), then (-0.75, 1), then (-0.65, 1.2).
    moved = np.array([[cos, sin], [-sin, cos]]) @ (np.array([0.5, 1 - 0.25]) * placed.scale) + placed.offset
    assert moved == pytest.approx([-0.65, 1 - 1.2])
    assert placed.wrap == ("repeat", "clamp")


@pytest.mark.parametrize(
    ("prefix", "values"),
    [
        ("Maya|", {"base_color": (0.5, 0.0, 0.0), "metallic": 1.0, "roughness": 0.25}),
        ("Maya|", {"baseColor": (1.0, 0.0, 0.0), "base": 0.5, "metalness": 1.0, "specularRoughness": 0.25}),
        ("3dsMax|Parameters|", {"base_color": (0.5, 0, 0, 1), "metalness": 1, "roughness": 0.75, "roughness_inv": 1}),
        ("3dsMax|main|", {"basecolor": (0.5, 0.0, 0.0, 1.0), "metalness": 1.0, "roughness": 0.25, "useGlossiness": 2}),
    ],
)
def test_physically_based_shaders(load, prefix, values):
    scene, _ = painted({prefix + name: value for name, value in values.items()}, "unknown")
    material, _ = load(scene.binary())
    assert (material.base_color, material.metallic, material.roughness) == ((0.5, 0, 0, 1), 1, 0.25)


def test_version_6_gives_textures_to_the_model(load):
    scene = Scene(6100)
    model = scene.quad("quad", rec("LayerElementTexture", 0, rec("TextureId", 1)))
    scene.add("Material", "paint", to=model)
    texture(scene, model, None, "first.png", png(1, 1, 1, 255))
    texture(scene, model, None, "second.png", png(2, 2, 2, 255))
    assert texel(load(scene.binary())[0], "base_color")[0] == 2


@pytest.mark.parametrize(
    ("values", "mapped", "expected"),
    [
        ({"Maya|coat": 0.0}, "Maya|baseColor", set()),
        ({}, "DiffuseColor", set()),
        ({}, "Maya|TEX_brdf_lut", set()),
        ({"Maya|use_ao_map": 0}, "Maya|TEX_ao_map", set()),
        ({}, "Maya|specularColor", {"material-approximated"}),
        ({"Maya|coat": 1.0, "Maya|sheen": 0.5}, "Maya|coatRoughness", set()),
        ({"Maya|thinFilmThickness": 300.0}, "Maya|baseColor", {"iridescence-ignored"}),
    ],
)
def test_inputs_that_are_not_drawn_are_reported(load, values, mapped, expected):
    scene, paint = painted({"Maya|baseColor": (1.0, 1.0, 1.0), **values})
    texture(scene, paint, mapped, "map.png", png(1, 2, 3, 255))
    assert {code for code in load(scene.binary())[1] if code.endswith(("ignored", "approximated"))} == expected


def test_standard_surface_coat_and_sheen(load):
    values = {"baseColor": (1.0, 1.0, 1.0), "coat": 0.75, "coatRoughness": 0.25, "sheen": 0.5}
    values |= {"sheenColor": (1.0, 0.5, 0.0), "sheenRoughness": 0.125}
    scene, paint = painted({f"Maya|{name}": value for name, value in values.items()})
    m = load(scene.binary())[0]
    assert (m.clearcoat, m.clearcoat_roughness, m.sheen_color, m.sheen_roughness) == (0.75, 0.25, (0.5, 0.25, 0), 0.125)
    texture(scene, paint, "Maya|sheenRoughness", "map.png", png(51, 51, 51, 255))
    m = load(scene.binary())[0]
    assert (m.sheen_roughness, m.textures["sheen_roughness"].image.pixels()[0, 0, 3]) == (1, 51)


def test_physical_material_coat_may_be_glossy(load):
    values = {"base_color": (1.0, 1.0, 1.0), "coating": 0.5, "coat_roughness": 0.75, "coat_roughness_inv": 1}
    m = load(painted({f"3dsMax|Parameters|{name}": value for name, value in values.items()})[0].binary())[0]
    assert (m.clearcoat, m.clearcoat_roughness) == (0.5, 0.25)
