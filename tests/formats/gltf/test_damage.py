import math
import struct
from contextlib import suppress

import numpy as np
import pytest

import viewer
from tests.support.gltf import arm, encoded, triangle

ODD_VALUES = [None, -1, 0, 1, 2**40, 10**400, 0.5, 1e99, math.nan, True, "x", [], [0], [[]], {}]


def test_a_required_extension_is_refused_and_an_optional_one_reported(load):
    gltf = triangle()
    gltf.json["extensionsUsed"] = ["ACME_fur", "KHR_materials_unlit"]
    [finding] = [finding for finding in load(gltf).report.findings if finding.code == "extension-ignored"]
    assert (finding.where, finding.count) == ("ACME_fur", 1)
    gltf.json["extensionsRequired"] = ["ACME_fur"]
    with pytest.raises(viewer.ModelError, match="ACME_fur"):
        load(gltf)


@pytest.mark.parametrize(
    ("table", "key", "value", "said"),
    [
        ("nodes", "mesh", 3, "nodes[0].mesh: refers to meshes[3], but the file has 1"),
        ("nodes", "scale", [1, 1], "nodes[0].scale: expected 3 numbers, found a list of 2"),
        ("accessors", "count", None, "accessors[0].count: expected a whole number"),
        ("accessors", "count", 4, "accessors[0]: needs 48 bytes, but bufferViews[0] has 36"),
        ("accessors", "count", 2**40, "RIGSCOPE_MAX_VERTICES"),
        ("accessors", "type", "VEC2", "meshes[0].primitives[0].attributes.POSITION: expected VEC3"),
        ("bufferViews", "byteStride", 4, "has elements of 12 bytes"),
        ("bufferViews", "byteOffset", 4, "bufferViews[0]: ends at byte 40"),
    ],
)
def test_an_error_says_where_and_what_was_expected(load, table, key, value, said):
    gltf = triangle()
    gltf.json[table][0][key] = value
    with pytest.raises(viewer.ModelError) as caught:
        load(gltf)
    assert said in str(caught.value)


def test_accessors_without_data_count_against_the_unpacked_limit(load, monkeypatch):
    monkeypatch.setenv("RIGSCOPE_MAX_UNPACKED_BYTES", "1000")
    gltf = triangle()
    gltf.json["accessors"][0].update(bufferView=None, count=300)
    with pytest.raises(viewer.ModelError, match="RIGSCOPE_MAX_UNPACKED_BYTES"):
        load(gltf)


def test_a_hierarchy_with_a_loop_is_refused(load):
    gltf = arm()
    gltf.json["nodes"][1]["children"] = [0]
    with pytest.raises(viewer.ModelError):
        load(gltf)


def test_a_miscounted_total_and_trailing_bytes_do_no_harm(tmp_path):
    whole = arm().glb()
    for data in (whole + b"trailing bytes", whole[:8] + struct.pack("<I", len(whole) + 8) + whole[12:]):
        (tmp_path / "arm.glb").write_bytes(data)
        assert viewer.load(tmp_path / "arm.glb").triangle_count == 1


def every_feature():
    gltf = arm()
    gltf.add("images", bufferView=gltf.view(encoded([[[1, 2, 3]]])))
    gltf.add("textures", source=0, sampler=gltf.add("samplers", wrapS=33071))
    gltf.add("materials", alphaMode="BLEND", pbrMetallicRoughness={"baseColorTexture": {"index": 0}})
    indices = {"bufferView": gltf.view(b"\x01"), "componentType": 5121}
    sparse = {
        "count": 1,
        "indices": indices,
        "values": {"bufferView": gltf.view(struct.pack("<3f", 0, 0, 1))},
    }
    target = {"POSITION": gltf.add("accessors", componentType=5126, type="VEC3", count=3, sparse=sparse)}
    mesh = gltf.json["meshes"][0]
    mesh["primitives"][0].update(material=0, mode=5, indices=gltf.accessor([0, 1, 2], "u1"), targets=[target])
    mesh.update(weights=[0.5], extras={"targetNames": ["bulge"]})
    gltf.clip("flex", 2, "weights", [0, 1], [0, 0, 0, 0, 1, 0], "CUBICSPLINE")
    return gltf


def slots(value):
    """Every (container, key) of a JSON value."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


def test_any_value_in_any_field_gives_a_finite_pose_or_a_model_error(load):
    gltf, rng, loaded = every_feature(), np.random.default_rng(0), 0
    for container, key in list(slots(gltf.json)):
        sound = container[key]
        for choice in rng.permutation(len(ODD_VALUES))[:5]:
            container[key] = ODD_VALUES[choice]
            with suppress(viewer.ModelError):
                model = load(gltf)
                model.prepare()
                instance = viewer.ModelInstance(model)
                for clip in (None, *model.clips):
                    instance.seek(clip, 0.5)
                    assert np.isfinite(instance.triangles()).all(), (key, container[key])
                loaded += 1
        container[key] = sound
    assert loaded > 50
