import json
import struct

import numpy as np
import pytest

import viewer

CORNERS = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]], float)
# By stride: the offsets of the first UV set and of the weights.
OFFSETS = {16: (0, 0), 20: (12, 0), 24: (16, 0), 32: (24, 0), 48: (40, 0), 52: (24, 32), 56: (24, 32)}
OFFSETS |= {60: (40, 0), 68: (40, 48), 76: (40, 48), 80: (40, 48)}


def moved(x=0, y=0, z=0):
    return [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, y, z, 1]


def part(folder, stride=32, lift=0, **members):
    uv, weights = OFFSETS[stride]
    data = bytearray(3 * stride)
    for row, (x, y, _) in enumerate(CORNERS):
        struct.pack_into("<3f", data, row * stride, x, y, lift)
        if uv:
            struct.pack_into("<2f", data, row * stride + uv, 0.25, 0.75)
        if weights:
            struct.pack_into("<f", data, row * stride + weights, 1)
    (folder / f"v{lift}.bin").write_bytes(data)
    (folder / "i.bin").write_bytes(struct.pack("<3H", 0, 1, 2))
    return {"vertices": f"v{lift}.bin", "indices": "i.bin", "vertexStride": stride, **members}


def rig(folder, prefix=()):
    floats = [*moved(x=1), *moved(x=-1), *prefix]
    (folder / "s.bin").write_bytes(struct.pack(f"<2i{len(floats)}f", 1, -1, *floats))
    keys = b"".join(struct.pack("<d10f", t, 1, 0, t, 0, 0, 0, 1, 1, 1, 1) for t in (0, 2))
    (folder / "c.bin").write_bytes(struct.pack("<d3i", 2, 1, 0, 2) + keys)
    return {"skeleton": "s.bin", "animations": [{"name": "rise", "clip": "c.bin"}]}


def load(folder, **members):
    (folder / "m.cnj").write_text(json.dumps({"cnjVersion": 2, "type": "Model", **members}, sort_keys=True))
    return viewer.load(folder / "m.cnj")


def assert_moved(model, clip, time, by):
    instance = viewer.ModelInstance(model)
    instance.seek(clip, time)
    np.testing.assert_allclose(instance.triangles(), [CORNERS + by], atol=1e-6)


@pytest.mark.parametrize("stride", OFFSETS)
def test_every_stride(tmp_path, stride):
    model = load(tmp_path, meshes=[part(tmp_path, stride)], **rig(tmp_path))
    assert_moved(model, "rise", 1, (0, 0, 1 if OFFSETS[stride][1] else 0))
    assert stride == 16 or model.vertices.uv0[0].tolist() == [0.25, 0.75]


@pytest.mark.parametrize(("home", "by"), [(0, (0, 5, 1)), (1, (1, 5, 1))])
def test_a_skin_goes_through_its_prefix_and_its_bone(tmp_path, home, by):
    bones = [{"transform": moved(9)}, {"name": "hip", "transform": moved(1)}]
    model = load(tmp_path, bones=bones, meshes=[part(tmp_path, 52, parentBone=home)], **rig(tmp_path, moved(y=5)))
    assert_moved(model, "rise", 1, by)


def test_a_written_clip_resets_the_channels_it_omits(tmp_path):
    tracks = [{"boneIndex": 1, "keys": [{"time": 0, "scale": [1, 1, 1]}]}]
    clip = {"cnjVersion": 1, "type": "AnimationClip", "targetSpace": "SceneNode", "duration": 1, "tracks": tracks}
    (tmp_path / "c.cnj").write_text(json.dumps(clip))
    bones = [{}, {"transform": moved(3)}]
    model = load(tmp_path, bones=bones, meshes=[part(tmp_path, parentBone=1)], animations=[{"clip": "c.cnj"}])
    assert_moved(model, None, 0, (3, 0, 0))
    assert_moved(model, 0, 0, (0, 0, 0))


def test_morphs_have_rest_weights_and_a_clip(tmp_path):
    (tmp_path / "t.bin").write_bytes(struct.pack("<2i9fi", 1, 3, *[0, 0, 2] * 3, 0))
    track = {"keys": [{"time": 0, "weights": [0]}, {"time": 2, "weights": [1]}]}
    model = load(tmp_path, meshes=[part(tmp_path, morphTargets="t.bin", morphWeights=[0.25], morphWeightTrack=track)])
    assert_moved(model, None, 0, (0, 0, 0.5))
    assert_moved(model, "Morph weights", 1, (0, 0, 1))


def test_a_variant_replaces_its_part(tmp_path):
    meshes = [part(tmp_path), part(tmp_path, lift=1, variantOf=0, materialVariant=1)]
    model = load(tmp_path, meshes=meshes, materialVariantNames=["a", "b"])
    assert [node.only_in for node in model.nodes if node.mesh] == [{None, 0}, {1}]
    assert_moved(model, None, 0, (0, 0, 0))


def test_parts_lights_and_the_import_report(tmp_path):
    model = load(
        tmp_path,
        meshes=[part(tmp_path, partOfMesh=0, effect="PbrEffect", diffuseColor=[1, 0, 0]), part(tmp_path, partOfMesh=0)],
        lights=[{"direction": [0, -1, 0]}] * 4,
        gltfImportReport={"diagnostics": [{"code": "normal-dropped", "severity": "Warning"}]},
    )
    assert (len(model.meshes), model.meshes[0].triangle_count, len(model.lights)) == (1, 2, 3)
    assert model.materials[0].base_color == (1, 0, 0, 1)
    assert "conversion-loss" in [finding.code for finding in model.report.findings]


def test_a_skinned_model(tmp_path):
    path = tmp_path / "a.skinnedmodel.json"
    path.write_text(json.dumps({**rig(tmp_path), "parts": [part(tmp_path, 52)]}), "utf-8-sig")
    assert_moved(viewer.load(path), "rise", 1, (0, 0, 1))


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"cnjVersion": 3}, "version 3"),
        ({"cnjVersion": 1.5}, "whole number"),
        ({"type": "SpriteFont"}, "SpriteFont"),
        ({"sourceFile": "a.glb"}, "a.glb"),
        ({"bones": [{}, {"parent": 1}]}, "parents must come first"),
    ],
)
def test_refusals(tmp_path, members, cause):
    with pytest.raises(viewer.ModelError, match=cause):
        load(tmp_path, meshes=[part(tmp_path)], **members)


@pytest.mark.parametrize("stride", [28, float("nan")])
def test_an_unknown_stride_is_refused(tmp_path, stride):
    with pytest.raises(viewer.ModelError, match="vertexStride"):
        load(tmp_path, meshes=[part(tmp_path, vertexStride=stride)])


def test_a_named_effect(tmp_path):
    effect = {"type": "BasicEffect", "texture": "skin", "diffuseColor": [1, 0.5, 0], "alpha": 0.25}
    (tmp_path / "paint.cnj").write_text(json.dumps({"cnjVersion": 1, "emissiveColor": [0, 0, 1], **effect}))
    model = load(tmp_path, meshes=[part(tmp_path, effect="paint"), part(tmp_path, effect="lost")])
    paint, lost = model.materials
    assert paint.base_color == pytest.approx((1, 0.214, 0, 0.25), abs=1e-3)
    assert paint.emissive == pytest.approx((0, 0, 1))
    assert (paint.alpha_mode, paint.double_sided, lost.base_color) == ("blend", False, (1, 1, 1, 1))
    assert "skin" in paint.textures["base_color"].image.name
    assert "material-missing" in [finding.code for finding in model.report.findings]


def test_a_dual_texture_has_both_layers(tmp_path):
    dual = part(tmp_path, 20, effect="DualTextureEffect", texture="wall", texture2="shade", unlit=True)
    (material,) = load(tmp_path, meshes=[dual]).materials
    assert "wall" in material.textures["base_color"].image.name
    assert "shade" in material.textures["occlusion"].image.name
    assert (material.unlit, material.textures["occlusion"].uv_set) == (False, 0)


def test_vertices_are_stored_once_whether_or_not_their_colours_are_used(tmp_path):
    model = load(tmp_path, meshes=[part(tmp_path, 24, vertexColorEnabled=True), part(tmp_path, 24)])
    assert (len(model.vertices.colors), [material.vertex_colors for material in model.materials]) == (3, [True, False])


@pytest.mark.parametrize(("count", "letter"), [(65535, "H"), (65536, "I")])
def test_the_vertex_count_gives_the_index_width(tmp_path, count, letter):
    entry = part(tmp_path)
    (tmp_path / "v0.bin").write_bytes(bytes(32 * (count - 3)) + (tmp_path / "v0.bin").read_bytes())
    (tmp_path / "i.bin").write_bytes(struct.pack(f"<3{letter}", *range(count - 3, count)))
    assert_moved(load(tmp_path, meshes=[entry]), None, 0, (0, 0, 0))


@pytest.mark.parametrize(
    ("topology", "mode", "expected"),
    [
        ("POINTS", "points", [[0], [1], [2], [3]]),
        ("LINES", "lines", [[0, 1], [2, 3]]),
        ("LINE_STRIP", "lines", [[0, 1], [1, 2], [2, 3]]),
        ("LINE_LOOP", "lines", [[0, 1], [1, 2], [2, 3], [0, 3]]),
        ("TRIANGLE_STRIP", "triangles", [[0, 1, 2], [1, 3, 2]]),
        ("TRIANGLE_FAN", "triangles", [[0, 1, 2], [0, 2, 3]]),
    ],
)
def test_topologies(tmp_path, topology, mode, expected):
    entry = part(tmp_path, primitiveTopology=topology)
    (tmp_path / "v0.bin").write_bytes(b"".join(struct.pack("<8f", n, n * n, 0, 0, 0, 1, 0, 0) for n in range(4)))
    (tmp_path / "i.bin").write_bytes(struct.pack("<4H", 0, 1, 2, 3))
    model = load(tmp_path, meshes=[entry])
    lowest_first = [np.roll(row, -row.argmin()).tolist() for row in model.indices.reshape(len(expected), -1)]
    assert (model.meshes[0].parts[0].mode, lowest_first) == (mode, expected)


def test_samplers_and_uv_transforms_go_by_slot(tmp_path):
    plain = [0, 0, 1, 1, 0]
    members = {"sampler1Filter": 1, "sampler1AddressU": 1, "sampler1AddressV": 2, "sampler6Filter": 3}
    members |= {"textureCoordinateSets": [0, 1, 0, 0, 0], "textureTransforms": [*plain, 1, 2, 3, 4, 5, *plain * 3]}
    members |= {"specularTextureCoordinateSets": [0, 1], "specularTextureTransforms": [*plain, 6, 7, 8, 9, 1]}
    entry = part(tmp_path, 60, effect="PbrEffect", texture="a", normalMap="b", specularColorMap="c", **members)
    (material,) = load(tmp_path, meshes=[entry]).materials
    assert {
        slot: (t.uv_set, t.wrap, t.smooth, *t.offset, *t.scale, t.rotation) for slot, t in material.textures.items()
    } == {
        "base_color": (0, ("repeat", "repeat"), True, *plain),
        "normal": (1, ("clamp", "mirror"), False, 1, 2, 3, 4, 5),
        "specular_color": (1, ("repeat", "repeat"), True, 6, 7, 8, 9, 1),
    }


@pytest.mark.parametrize(
    ("kind", "tangents", "weight"),
    [
        ("stepInterpolation", True, 0),
        ("cubicSpline", True, 0.5 + 2 * 0.125 * 3 - 2 * 0.125 * 1),  # Hermite, halfway through 2 seconds
        ("cubicSpline", False, 0.5),
    ],
)
def test_step_and_cubic_weight_tracks(tmp_path, kind, tangents, weight):
    (tmp_path / "t.bin").write_bytes(struct.pack("<2i9fi", 1, 3, *[0, 0, 2] * 3, 0))
    slopes = {"inTangent": [1], "outTangent": [3]} if tangents else {}
    track = {kind: True, "keys": [{"time": 2 * n, "weights": [n], **slopes} for n in (0, 1)]}
    model = load(tmp_path, meshes=[part(tmp_path, morphTargets="t.bin", morphWeightTrack=track)])
    assert_moved(model, "Morph weights", 1, (0, 0, 2 * weight))
