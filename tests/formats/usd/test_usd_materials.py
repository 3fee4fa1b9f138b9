"""UsdPreviewSurface, cameras and lights, against formulas."""

import math

import pytest
from PIL import Image

import viewer

pytest.importorskip("pxr")

STAGE = """#usda 1.0
def Mesh "M" (prepend apiSchemas = ["MaterialBindingAPI"]) {
    int[] faceVertexCounts = [3]
    int[] faceVertexIndices = [0, 1, 2]
    point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
    texCoord2f[] primvars:st = [(0, 0), (1, 0), (0, 1)] (interpolation = "vertex")
    rel material:binding = </L>
}
def Material "L" {
    token outputs:surface.connect = </L/S.outputs:surface>
    def Shader "S" {
        uniform token info:id = "UsdPreviewSurface"
        color3f inputs:diffuseColor.connect = </L/T.outputs:rgb>
        float inputs:roughness.connect = </L/T.outputs:b>
        float inputs:opacity.connect = </L/T.outputs:r>
        float inputs:opacityThreshold = 0.25
        int inputs:useSpecularWorkflow = 1
        color3f inputs:specularColor = (0.5, 0.25, 0)
        token outputs:surface
    }
    def Shader "T" {
        uniform token info:id = "UsdUVTexture"
        asset inputs:file = @t.png@
        float4 inputs:scale = (1, 1, -1, 1)
        float4 inputs:bias = (0, 0, 1, 0)
        token inputs:wrapT = "mirror"
        float2 inputs:st.connect = </L/X.outputs:result>
        float3 outputs:rgb
        float outputs:r
        float outputs:b
    }
    def Shader "X" {
        uniform token info:id = "UsdTransform2d"
        float2 inputs:scale = (2, 3)
        float2 inputs:translation = (0.5, 0.25)
        float2 outputs:result
    }
}
def Camera "C" {
    float focalLength = 20
    float verticalAperture = 40
}
def SphereLight "B" {
    float inputs:intensity = 3
    float inputs:exposure = 2
    float inputs:radius = 2
    float inputs:shaping:cone:angle = 30
}
"""


@pytest.fixture
def model(tmp_path):
    Image.new("RGB", (2, 2), (10, 20, 55)).save(tmp_path / "t.png")
    (tmp_path / "stage.usda").write_text(STAGE)
    return viewer.load(tmp_path / "stage.usda")


def test_channels_scale_bias_and_placement(model):
    material = model.materials["L"]
    base, finish = material.textures["base_color"], material.textures["metallic_roughness"]
    assert base.image.pixels()[0, 0, [0, 1, 3]].tolist() == [10, 20, 10]
    assert finish.image.pixels()[0, 0, 1] == 255 - 55
    assert (material.alpha_mode, material.alpha_cutoff) == ("mask", 0.25)
    assert (material.ior, material.specular_color) == (0, (0.5, 0.25, 0))
    assert (base.wrap, base.scale, base.offset) == (("repeat", "mirror"), (2, 3), (0.5, 1 - 0.25 - 3))


def test_camera_and_light(model):
    assert model.cameras[0].fov == pytest.approx(math.pi / 2)
    light = model.lights[0]
    assert light.kind == "spot"
    assert (light.intensity, light.outer_cone) == pytest.approx((3 * 2**2 * math.pi * 2**2, math.pi / 6))


def test_a_normal_map_whose_green_points_down(tmp_path):
    Image.new("RGB", (2, 2), (100, 60, 230)).save(tmp_path / "t.png")
    text = STAGE.replace("color3f inputs:diffuseColor", "normal3f inputs:normal")
    text = text.replace("(1, 1, -1, 1)", "(2, -2, 2, 1)").replace("(0, 0, 1, 0)", "(-1, 1, -1, 0)")
    (tmp_path / "stage.usda").write_text(text)
    normals = viewer.load(tmp_path / "stage.usda").materials["L"].textures["normal"]
    assert normals.image.pixels()[0, 0, :3].tolist() == [100, 255 - 60, 230]


def test_clearcoat(tmp_path):
    Image.new("RGB", (1, 1), (10, 20, 55)).save(tmp_path / "t.png")
    coat = "float inputs:clearcoat = 0.5\nfloat inputs:clearcoatRoughness.connect = </L/T.outputs:b>\n"
    (tmp_path / "coat.usda").write_text(STAGE.replace("int inputs:useSpec", coat + "int inputs:useSpec"))
    material = viewer.load(tmp_path / "coat.usda").materials["L"]
    assert (material.clearcoat, material.clearcoat_roughness) == (0.5, 1)
    assert material.textures["clearcoat_roughness"].image.pixels()[0, 0, 1] == 255 - 55
