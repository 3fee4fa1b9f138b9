import struct

import DracoPy
import meshopt
import numpy as np
import pytest

import viewer
from tests.support.gltf import QUARTER_TURN_Z, TRIANGLE, Gltf, arm, encoded, triangle
from viewer.resources import images

RED = [[[255, 0, 0, 255]]]


def found(model):
    return {finding.code: finding for finding in model.report.findings}


def corners(model):
    return sorted(viewer.ModelInstance(model).triangles().reshape(-1, 3).round(3).tolist())


def part(gltf):
    return gltf.json["meshes"][0]["primitives"][0]


def dressed(**material):
    gltf = triangle()
    part(gltf)["material"] = gltf.add("materials", **material)
    return gltf


def image(gltf, data):
    return gltf.add("images", bufferView=gltf.view(data))


def point(gltf, pointer, values):
    gltf.clip("play", None, "pointer", [0, 1], values)
    gltf.json["animations"][-1]["channels"][0]["target"]["extensions"] = {"KHR_animation_pointer": {"pointer": pointer}}


def draco(data):
    gltf = triangle()
    gltf.json["accessors"][0]["bufferView"] = None
    packing = {"bufferView": gltf.view(data), "attributes": {"POSITION": 0}}
    part(gltf)["extensions"] = {"KHR_draco_mesh_compression": packing}
    return gltf


def test_draco(load):
    data = DracoPy.encode(np.array(TRIANGLE, "f4"), np.array([[0, 1, 2]]))
    assert corners(load(draco(data))) == sorted(TRIANGLE)
    with pytest.raises(viewer.ModelError, match="Draco data is damaged"):
        load(draco(data[:20]))


def test_draco_counts_are_checked_before_decoding(load):
    with pytest.raises(viewer.ModelError, match="RIGSCOPE_MAX_VERTICES"):
        load(draco(b"DRACO\2\2\1\1\0\0" + b"\0" + b"\xff\xff\xff\x7f" + b"\1"))


@pytest.mark.parametrize("name", ["EXT_meshopt_compression", "KHR_meshopt_compression"])
def test_meshopt_with_quantised_positions(load, name):
    gltf = triangle()
    data = meshopt.encode_vertex_buffer(np.pad(TRIANGLE, [(0, 0), (0, 1)]).astype("u2") * 65535)
    packing = {**gltf.json["bufferViews"][gltf.view(data)], "count": 3, "byteStride": 8, "mode": "ATTRIBUTES"}
    gltf.json["bufferViews"][0].update(byteStride=8, extensions={name: packing})
    gltf.json["accessors"][0].update(componentType=5123, normalized=True)
    gltf.json["extensionsRequired"] = [name, "KHR_mesh_quantization"]
    assert corners(load(gltf)) == sorted(TRIANGLE)
    packing["count"] = 2**40
    with pytest.raises(viewer.ModelError, match="RIGSCOPE_MAX_UNPACKED_BYTES"):
        load(gltf)


def test_instances_are_in_their_nodes_space(load):
    gltf = triangle()
    attributes = {"TRANSLATION": gltf.accessor([[5, 0, 0]]), "ROTATION": gltf.accessor([QUARTER_TURN_Z])}
    gltf.json["nodes"][0].update(scale=[2, 2, 2], extensions={"EXT_mesh_gpu_instancing": {"attributes": attributes}})
    assert corners(load(gltf)) == [[8, 0, 0], [10, 0, 0], [10, 2, 0]]


def test_webp_with_an_animated_transform(load):
    transform = {"KHR_texture_transform": {"offset": [0.5, 0], "rotation": 1, "scale": [2, 3]}}
    gltf = dressed(emissiveTexture={"index": 0, "extensions": transform})
    gltf.add("textures", extensions={"EXT_texture_webp": {"source": image(gltf, encoded(RED, "WEBP"))}})
    point(gltf, "/materials/0/emissiveTexture/extensions/KHR_texture_transform/offset", [[0, 0], [1, 1]])
    model = load(gltf)
    texture = model.materials[0].textures["emissive"]
    assert (texture.offset, texture.rotation, texture.scale) == ((0.5, 0), 1, (2, 3))
    assert texture.image.pixels()[0, 0].tolist() == pytest.approx(RED[0][0], abs=8)
    assert model.clips[0].tracks[0].target == ("material", 0, "emissive.offset")


def test_without_the_ktx2_extra_the_fallback_is_used(load, monkeypatch):
    monkeypatch.setattr(images, "reads_ktx2", lambda: False)
    gltf = dressed(emissiveTexture={"index": 0})
    basis = {"KHR_texture_basisu": {"source": image(gltf, b"\xabKTX 20\xbb")}}
    gltf.add("textures", source=image(gltf, encoded(RED)), extensions=basis)
    model = load(gltf)
    assert model.materials[0].textures["emissive"].image.pixels().tolist() == RED
    assert 'pip install "rigscope[ktx2]"' in found(model)["ktx2-unavailable"].message


def test_ktx2(load):
    pytest.importorskip("opengl_basisu")
    block = (0x17 | 0xFF0000FF << 5).to_bytes(16, "little")  # UASTC's mode 8: one colour
    descriptor = struct.pack(
        "<IIHH4B4B8BHBB4BII", 44, 0, 2, 40, 166, 1, 2, 0, 3, 3, 0, 0, 16, *[0] * 7, 0, 127, 3, *[0] * 5, 2**32 - 1
    )
    header = struct.pack("<13I5Q", 0, 1, 4, 4, 0, 0, 1, 1, 0, 104, 44, 0, 0, 0, 0, 160, 16, 16)
    gltf = dressed(emissiveTexture={"index": 0})
    data = b"\xabKTX 20\xbb\r\n\x1a\n" + header + descriptor + bytes(12) + block
    gltf.add("textures", extensions={"KHR_texture_basisu": {"source": image(gltf, data)}})
    assert load(gltf).materials[0].textures["emissive"].image.pixels().tolist() == [RED[0] * 4] * 4


def test_material_extensions_are_read(load):
    given = {
        "emissive_strength": {"emissiveStrength": 4},
        "specular": {"specularFactor": 0.5, "specularColorFactor": [1, 0, 0]},
        "ior": {"ior": 2},
        "transmission": {"transmissionFactor": 0.25},
    }
    model = load(dressed(extensions={f"KHR_materials_{name}": values for name, values in given.items()}))
    m = model.materials[0]
    assert (m.emissive_strength, m.specular, m.specular_color, m.ior, m.transmission) == (4, 0.5, (1, 0, 0), 2, 0.25)


def test_specular_glossiness(load):
    glossy = {"specularFactor": [0, 1, 0], "glossinessFactor": 0.5, "specularGlossinessTexture": {"index": 0}}
    gltf = dressed(extensions={"KHR_materials_pbrSpecularGlossiness": glossy})
    gltf.add("textures", source=image(gltf, encoded([[[9, 9, 9, 200]]])))
    m = load(gltf).materials[0]
    assert (m.metallic, m.ior, m.roughness, m.specular_color) == (0, 0, 1, (0, 1, 0))
    assert m.textures["metallic_roughness"].image.pixels()[0, 0, 1] == 155


def test_variants(load):
    gltf = dressed(name="plain")
    gltf.add("materials", name="unused")
    mapping = {"material": gltf.add("materials", name="gold"), "variants": [0]}
    part(gltf)["extensions"] = {"KHR_materials_variants": {"mappings": [mapping]}}
    gltf.json["extensions"] = {"KHR_materials_variants": {"variants": [{"name": "Royal"}]}}
    model = load(gltf)
    assert model.variants[0].name == "Royal"
    assert model.materials[model.meshes[0].parts[0].variants[0]].name == "gold"


def test_lights_and_cameras_and_pointers_to_them(load):
    gltf = triangle()
    gltf.json["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "spot", "intensity": 7}]}}
    camera = gltf.add("cameras", type="perspective", perspective={"yfov": 0.5})
    gltf.add("nodes", camera=camera, extensions={"KHR_lights_punctual": {"light": 0}})
    for pointer in ("extensions/KHR_lights_punctual/lights/0/range", "cameras/0/perspective/yfov", "asset"):
        point(gltf, "/" + pointer, [1, 2])
    model = load(gltf)
    assert (model.lights[0].kind, model.lights[0].intensity, model.cameras[0].fov) == ("spot", 7, 0.5)
    assert [t.target for clip in model.clips for t in clip.tracks] == [("light", 0, "range"), ("camera", 0, "fov")]
    assert found(model)["channel-ignored"].count == 1


def test_visibility_reaches_children(posed):
    gltf = triangle()
    gltf.add("nodes", children=[0], extensions={"KHR_node_visibility": {"visible": False}})
    point(gltf, "/nodes/1/extensions/KHR_node_visibility/visible", [1, 1])
    assert [len(posed(gltf, clip).triangles()) for clip in (None, 0)] == [0, 1]


def test_vrm(load):
    gltf = triangle()
    part(gltf)["targets"] = [{"POSITION": 0}]
    old = {"blendShapeMaster": {"blendShapeGroups": [{"name": "Joy", "binds": [{"mesh": 0, "index": 0}]}]}}
    new = {"expressions": {"preset": {"happy": {"morphTargetBinds": [{"node": 0, "index": 0}]}}}}
    for extensions, expected in (({"VRM": old}, ("-z", "Joy")), ({"VRMC_vrm": new}, ("+z", "happy"))):
        gltf.json["extensions"] = extensions
        model = load(gltf)
        assert (model.space.front, model.meshes[0].channels[0].name) == expected


def test_a_damaged_primitive_leaves_its_sibling(load):
    gltf = Gltf()
    gltf.add("meshes", primitives=[gltf.primitive(indices=99), gltf.primitive()])
    model = load(gltf)
    assert (model.triangle_count, found(model)["part-dropped"].severity) == (1, "error")


@pytest.mark.parametrize("key", ["input", "output"])
@pytest.mark.parametrize("copies", [1, 300])  # so many channels are read on first use
def test_a_damaged_channel_leaves_its_sibling(load, key, copies):
    gltf = arm()
    [clip] = gltf.json["animations"]
    clip["samplers"].append({**clip["samplers"][0], key: 99})
    clip["channels"] += [{"sampler": 1, "target": {"node": 0, "path": "rotation"}}] * copies
    model = load(gltf)
    assert len(model.clips[0].tracks) == 1
    assert "accessors[99]" in found(model)["track-dropped"].message


@pytest.mark.parametrize(
    ("pointer", "values", "corner"),
    [
        ("/nodes/0/weights", [0, 0, 2, 4], [1, 0, 2]),
        ("/nodes/0/weights/1", [0, 4], [0, 0, 2]),
        ("/meshes/0/weights", [0, 0, 2, 4], [0, 0, 0]),
    ],
)
def test_pointers_drive_the_weights_of_a_node_and_not_of_a_mesh(load, pointer, values, corner):
    gltf = Gltf()
    targets = [{"POSITION": gltf.accessor([offset] * 3)} for offset in ([1, 0, 0], [0, 0, 1])]
    gltf.add("nodes", mesh=gltf.mesh(targets=targets))
    point(gltf, pointer, values)
    instance = viewer.ModelInstance(load(gltf))
    instance.seek("play", 0.5)
    assert instance.triangles()[0, 0].tolist() == corner
    assert ("channel-ignored" in found(instance.model)) == pointer.startswith("/meshes")
