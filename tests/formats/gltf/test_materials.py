import pytest

from tests.support.gltf import Gltf, data_uri, encoded

PIXELS = [[[255, 0, 0, 255]], [[0, 0, 255, 128]]]


def with_material(gltf, **fields):
    uvs = gltf.accessor([[0, 0], [1, 0], [0, 1]])
    gltf.mesh(attributes={"TEXCOORD_0": uvs, "TEXCOORD_1": uvs}, material=gltf.add("materials", **fields))
    return gltf


def test_the_formats_defaults(load):
    material = load(with_material(Gltf())).materials[0]
    assert (material.base_color, material.metallic, material.roughness) == ((1, 1, 1, 1), 1, 1)
    assert (material.alpha_mode, material.unlit, material.double_sided) == ("opaque", False, False)


def test_every_factor(load):
    gltf = with_material(
        Gltf(),
        name="fur",
        pbrMetallicRoughness={
            "baseColorFactor": [1, 0.5, 0, 0.25],
            "metallicFactor": 0,
            "roughnessFactor": 0.5,
        },
        emissiveFactor=[0, 1, 0],
        alphaMode="MASK",
        alphaCutoff=0.75,
        doubleSided=True,
        extensions={"KHR_materials_unlit": {}},
    )
    gltf.json["extensionsRequired"] = ["KHR_materials_unlit"]
    fur = load(gltf).materials["fur"]
    assert (fur.base_color, fur.metallic, fur.roughness, fur.emissive) == (
        (1, 0.5, 0, 0.25),
        0,
        0.5,
        (0, 1, 0),
    )
    assert (fur.alpha_mode, fur.alpha_cutoff, fur.double_sided, fur.unlit) == ("mask", 0.75, True, True)


@pytest.mark.parametrize("kept", ["embedded", "inline", "beside"])
def test_images_and_samplers(load, tmp_path, kept):
    gltf, png = Gltf(), encoded(PIXELS)
    (tmp_path / "red fur.png").write_bytes(png)
    sources = {"embedded": {"bufferView": gltf.view(png)}, "inline": {"uri": data_uri(png)}}
    gltf.add("images", **sources.get(kept, {"uri": "red%20fur.png"}))
    gltf.add("textures", source=0, sampler=gltf.add("samplers", wrapS=33071, magFilter=9728, minFilter=9729))
    with_material(gltf, normalTexture={"index": 0, "scale": 2}, occlusionTexture={"index": 0, "texCoord": 1})
    model = load(gltf)
    texture = model.materials[0].textures["occlusion"]
    assert (texture.uv_set, texture.wrap, texture.smooth, texture.mipmaps) == (
        1,
        ("clamp", "repeat"),
        False,
        False,
    )
    assert model.materials[0].normal_scale == 2
    assert [image.pixels().tolist() for image in model.images] == [PIXELS]


@pytest.mark.parametrize(
    ("image", "code"),
    [
        ({"uri": "absent.png"}, "texture-missing"),
        ({"uri": data_uri(encoded(PIXELS)[:45])}, "texture-unreadable"),
        ({"bufferView": 99}, "texture-unreadable"),
    ],
)
def test_a_bad_image_costs_a_finding_not_the_model(load, image, code):
    gltf = Gltf()
    gltf.add("textures", source=gltf.add("images", **image))
    model = load(with_material(gltf, emissiveTexture={"index": 0}))
    model.decode_images()
    assert model.triangle_count == 1
    assert [finding.code for finding in model.report.findings if finding.severity != "info"] == [code]
