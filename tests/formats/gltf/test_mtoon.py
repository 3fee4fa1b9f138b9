"""Reading MToon, with VRM 0.x's numbers converted as UniVRM's migration does, and exporting it."""

import json
import math
import struct

import numpy as np
import pytest

import viewer
from tests.support.gltf import Gltf, encoded
from viewer.analysis.diff.values import differing, effective_values

NEW = {
    "specVersion": "1.0",
    "shadeColorFactor": [0.25, 0.5, 0.75],
    "shadingShiftTexture": {"index": 0, "texCoord": 0, "scale": 0.5},
    "outlineWidthMode": "screenCoordinates",
    "outlineWidthFactor": 0.125,
    "transparentWithZWrite": True,
    "renderQueueOffsetNumber": 3,
    "uvAnimationScrollYSpeedFactor": -2.0,
}
OLD = {
    "shader": "VRM/MToon",
    "floatProperties": {
        "_ShadeShift": -0.2,
        "_ShadeToony": 0.5,
        "_IndirectLightIntensity": 0.25,
        "_BlendMode": 1,
        "_CullMode": 0,
        "_OutlineWidthMode": 1,
        "_OutlineWidth": 0.5,
        "_UvAnimScrollY": 2,
        "_UvAnimRotation": 0.5,
    },
    "vectorProperties": {"_Color": [0.5, 1, 0, 0.5], "_ShadeColor": [0, 0.5, 1, 1], "_MainTex": [0.1, 0.2, 2, 0.5]},
    "textureProperties": {"_MainTex": 0, "_SphereAdd": 0},
}


def avatar(*entries, new=None):
    gltf = Gltf()
    gltf.add("textures", source=gltf.add("images", bufferView=gltf.view(encoded(np.full((2, 2, 3), 9)))))
    uvs = {"TEXCOORD_0": gltf.accessor([[0, 0], [1, 0], [0, 1]])}
    for index in range(len(entries) or 1):
        fields = {"alphaMode": "BLEND", "extensions": {"VRMC_materials_mtoon": new}} if new else {}
        gltf.add("nodes", mesh=gltf.mesh(attributes=uvs, material=gltf.add("materials", name=f"m{index}", **fields)))
    if entries:
        gltf.json["extensions"] = {"VRM": {"materialProperties": list(entries)}}
    return gltf


def test_version_1_is_read_as_it_stands(load):
    material = load(avatar(new=NEW)).materials["m0"]
    assert (material.shading, material.shade_color, material.shading_shift_scale) == ("toon", (0.25, 0.5, 0.75), 0.5)
    assert (material.outline_mode, material.outline_width, material.scroll_v) == ("screen", 0.125, -2)
    assert (material.blends_with_depth, material.render_queue, material.shading_toony) == (True, 3, 0.9)


def test_version_0_is_converted(load):
    material = load(avatar(OLD)).materials["m0"]
    assert (material.shading, material.alpha_mode, material.double_sided) == ("toon", "mask", True)
    assert material.base_color + material.shade_color == pytest.approx((0.214, 1, 0, 0.5, 0, 0.214, 1), abs=1e-3)
    # The old ramp runs from -0.2 to 0.4.
    assert (material.shading_shift, material.shading_toony, material.gi_equalization) == pytest.approx(
        (-0.1, 0.7, 0.75)
    )
    assert (material.outline_mode, material.outline_width, material.outline_lighting) == ("world", 0.005, 0)
    assert (material.scroll_v, material.uv_spin) == (-2, math.pi)
    shade, matcap = material.textures["shade"], material.textures["matcap"]
    assert shade == material.textures["base_color"]
    assert shade.offset + shade.scale + matcap.scale == pytest.approx((0.1, 0.3, 2, 0.5, 1, 1))


def test_version_0_keeps_the_order_of_its_queues(load):
    queues = [(2, 3000), (2, 2950), (3, 2550), (3, -1), (2, 3100)]
    entries = [OLD | {"floatProperties": {"_BlendMode": mode}, "renderQueue": queue} for mode, queue in queues]
    materials = load(avatar(*entries)).materials
    found = [(materials[f"m{n}"].blends_with_depth, materials[f"m{n}"].render_queue) for n in range(5)]
    assert found == [(False, -1), (False, -2), (True, 1), (True, 0), (False, 0)]


@pytest.mark.parametrize(
    "gltf", [avatar(OLD | {"vectorProperties": {"_Color": "red"}}), avatar(new=NEW | {"outlineWidthMode": "thick"})]
)
def test_damage_leaves_the_fallback_and_a_finding(load, gltf):
    model = load(gltf)
    assert not model.materials["m0"].toon
    assert "material-repaired" in {finding.code for finding in model.report.findings}


@pytest.mark.parametrize(("gltf", "written"), [(avatar(new=NEW), NEW), (avatar(OLD), None)])
def test_an_export_holds_it_once_in_its_own_version(load, tmp_path, gltf, written):
    model = load(gltf)
    viewer.export_glb(model, path := tmp_path / "out.glb")
    data = path.read_bytes()
    document = json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])
    assert document["materials"][0].get("extensions", {}).get("VRMC_materials_mtoon") == written
    old, new = (effective_values(one.materials["m0"]) for one in (model, viewer.load(path)))
    assert (new["toon"], differing(old, new)) == (True, [])


def test_diff_sees_only_what_shows(load):
    def changed(**fields):
        pair = (load(avatar(new=one)).materials["m0"] for one in (NEW, NEW | fields))
        return differing(*map(effective_values, pair))

    assert changed(shadeColorFactor=[0, 0, 0], renderQueueOffsetNumber=4) == ["shade_color", "render_queue"]
    assert changed(matcapFactor=[0, 0, 0]) == []
