"""What rigscope does not interpret still reaches an export, with its indices remapped, or is a declared loss."""

import json
import struct
from dataclasses import replace

import numpy as np
import pytest

import viewer
from tests.support import collada, fbx
from tests.support.gltf import TRIANGLE, Gltf, arm, encoded, triangle
from viewer.model.clip_list import with_clips_added
from viewer.model.drafts import ClipDraft

_TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
UVS = [[0, 0], [0.5, 0], [0, 0.25]]


class Export:
    """A model's export, read without rigscope."""

    def __init__(self, model, folder):
        self.path = folder / "out.glb"
        findings = viewer.export_glb(model, self.path)
        self.lost = " ".join(p.message for f in findings if f.code == "export-data-lost" for p in f.places)
        self.codes = {finding.code for finding in findings}
        data = self.path.read_bytes()
        (length,) = struct.unpack_from("<I", data, 12)
        self.json, self._binary = json.loads(data[20 : 20 + length]), data[28 + length :]

    def named(self, table, name):
        return next(item for item in self.json[table] if item.get("name") == name)

    def name(self, table, index):
        return self.json[table][index]["name"]

    def view(self, index):
        view = self.json["bufferViews"][index]
        return self._binary[view["byteOffset"] :][: view["byteLength"]]

    def values(self, index):
        accessor = self.json["accessors"][index]
        kind, width = np.dtype(_TYPES[accessor["componentType"]]), _WIDTHS[accessor["type"]]
        stride = self.json["bufferViews"][accessor["bufferView"]].get("byteStride", width * kind.itemsize)
        data = self.view(accessor["bufferView"])
        return np.ndarray((accessor["count"], width), kind, data, 0, (stride, kind.itemsize)).tolist()

    def picture(self, texture):
        return self.view(self.json["images"][self.json["textures"][texture]["source"]]["bufferView"])


@pytest.fixture
def export(tmp_path):
    return lambda gltf, **options: Export(viewer.load(gltf.write(tmp_path / "in.glb"), **options), tmp_path)


def picture(level):
    return encoded(np.full((2, 2, 3), level))


def add_texture(gltf, level, **fields):
    return gltf.add("textures", source=gltf.add("images", bufferView=gltf.view(picture(level))), **fields)


def shuffled():
    """No record keeps its index: a child comes before its parent, and the first mesh and material are unused."""
    gltf = Gltf()
    add_texture(gltf, 1)
    gltf.add("materials", name="spare")
    gltf.add("materials", name="skin")
    gltf.add("meshes", name="unused", primitives=[gltf.primitive()])
    targets = [{"POSITION": gltf.accessor(TRIANGLE)}]
    face = gltf.primitive(attributes={"TEXCOORD_0": gltf.accessor(UVS)}, material=1, targets=targets)
    gltf.add("meshes", name="face", primitives=[face])
    gltf.add("nodes", name="hair")
    gltf.add("nodes", name="head", mesh=1, children=[0])
    gltf.add("nodes", name="hips", children=[1])
    gltf.add("scenes", nodes=[2])
    return gltf


def test_the_copyright_and_licence_stay(export):
    gltf = triangle()
    packets = {"packets": [{"dc:rights": "CC BY 4.0"}]}
    gltf.json["asset"] |= {"copyright": "A Studio", "generator": "Other", "extras": {"license": "CC BY 4.0"}}
    gltf.json["asset"]["extensions"] = {"KHR_xmp_json_ld": {"packet": 0}}
    gltf.json["extensions"] = {"KHR_xmp_json_ld": packets}
    out = export(gltf)
    assert out.json["asset"].pop("generator").startswith("rigscope")
    assert out.json["asset"] == {key: value for key, value in gltf.json["asset"].items() if key != "generator"}
    assert out.json["extensions"] == {"KHR_xmp_json_ld": packets}
    assert out.json["extensionsUsed"] == ["KHR_xmp_json_ld"]


def test_extras_stay_on_every_kind_of_object(export):
    gltf = arm()
    primitive = gltf.json["meshes"][0]["primitives"][0]
    use = {"index": add_texture(gltf, 9, sampler=gltf.add("samplers")), "extras": {"on": "use"}}
    primitive |= {"material": gltf.add("materials", pbrMetallicRoughness={"baseColorTexture": use}), "extras": [1, 2]}
    gltf.json["nodes"][0] |= {"camera": gltf.add("cameras", type="perspective", perspective={"yfov": 1, "znear": 1})}
    gltf.json["nodes"][0]["extensions"] = {"KHR_lights_punctual": {"light": 0}}
    gltf.json["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "point", "extras": {"on": "light"}}]}}
    gltf.json["extras"] = "the document's"
    tables = ["scenes", "nodes", "meshes", "skins", "materials", "textures", "images", "samplers", "cameras"]
    tables += ["animations"]
    for table in tables:
        gltf.json[table][0]["extras"] = {"on": table}
    out = export(gltf)
    assert [out.json[table][0]["extras"]["on"] for table in tables] == tables
    assert out.json["extras"] == "the document's"
    assert out.json["meshes"][0]["primitives"][0]["extras"] == [1, 2]
    assert out.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extras"] == {"on": "use"}
    assert out.json["extensions"]["KHR_lights_punctual"]["lights"][0]["extras"] == {"on": "light"}
    assert not out.codes


def test_extras_follow_their_node_and_join_the_targets_names(export):
    gltf = shuffled()
    gltf.json["nodes"][0]["extras"] = {"index": 0, "extensions": {"any": 1}}
    gltf.json["meshes"][1]["extras"] = {"targetNames": ["smile"], "tag": 3}
    out = export(gltf)
    assert out.named("nodes", "hair")["extras"] == {"index": 0, "extensions": {"any": 1}}
    assert out.named("meshes", "face")["extras"] == {"targetNames": ["smile"], "tag": 3}


def test_material_extensions_keep_their_textures_and_animation(export):
    gltf = shuffled()
    moved = {"texCoord": 0, "extensions": {"KHR_texture_transform": {"rotation": 1}}}
    coat = {"clearcoatFactor": 0.5, "clearcoatNormalTexture": {"index": add_texture(gltf, 7), "scale": 2, **moved}}
    sheen = {"sheenColorFactor": [1, 0, 0], "sheenColorTexture": {"index": add_texture(gltf, 8)}}
    gltf.json["materials"][1]["extensions"] = {"KHR_materials_clearcoat": coat, "KHR_materials_sheen": sheen}
    path = "extensions/KHR_materials_clearcoat/clearcoatFactor"
    gltf.clip("polish", 0, "pointer", [0, 2], [0.25, 1])
    pointer = {"KHR_animation_pointer": {"pointer": f"/materials/1/{path}"}}
    gltf.json["animations"][0]["channels"][0]["target"] = {"path": "pointer", "extensions": pointer}
    out = export(gltf)
    kept = out.named("materials", "skin")["extensions"]
    assert out.picture(kept["KHR_materials_clearcoat"]["clearcoatNormalTexture"].pop("index")) == picture(7)
    assert out.picture(kept["KHR_materials_sheen"]["sheenColorTexture"]["index"]) == picture(8)
    assert kept["KHR_materials_clearcoat"] == {"clearcoatFactor": 0.5, "clearcoatNormalTexture": {"scale": 2, **moved}}
    assert {*kept, "KHR_texture_transform", "KHR_animation_pointer"} == set(out.json["extensionsUsed"])
    channel = out.json["animations"][0]["channels"][-1]
    assert out.name("materials", 0) == "skin"
    assert channel["target"]["extensions"]["KHR_animation_pointer"]["pointer"] == f"/materials/0/{path}"
    assert out.values(out.json["animations"][0]["samplers"][channel["sampler"]]["output"]) == [[0.25], [1]]


def test_a_missing_texture_costs_its_extension_nothing_else(export):
    gltf = shuffled()
    gone = gltf.add("textures", source=gltf.add("images", uri="gone.png"))
    coat = {"clearcoatFactor": 1, "clearcoatTexture": {"index": gone}, "clearcoatNormalTexture": {"index": 99}}
    gltf.json["materials"][1]["extensions"] = {"KHR_materials_clearcoat": coat}
    out = export(gltf)
    assert out.named("materials", "skin")["extensions"] == {"KHR_materials_clearcoat": {"clearcoatFactor": 1}}
    assert "export-texture-absent" in out.codes
    assert "textures[99]" in out.lost


def test_further_uv_sets_stay_with_the_texture_that_wants_one(export):
    gltf = Gltf()
    sets = {f"TEXCOORD_{n}": gltf.accessor(np.add(UVS, n)) for n in range(4)}
    material = gltf.add("materials", occlusionTexture={"index": add_texture(gltf, 3), "texCoord": 3})
    gltf.add("nodes", mesh=gltf.mesh(attributes=sets, material=material))
    out = export(gltf)
    attributes = out.json["meshes"][0]["primitives"][0]["attributes"]
    assert [out.values(attributes[name]) for name in sets] == [np.add(UVS, n).tolist() for n in range(4)]
    assert out.json["materials"][0]["occlusionTexture"]["texCoord"] == 3


def test_custom_attributes_and_colour_sets_keep_their_types(export):
    gltf = Gltf()
    tints = [[1, 2, 3], [4, 5, 6], [7, 8, 9]]
    attributes = {
        "COLOR_0": gltf.accessor(TRIANGLE),
        "COLOR_1": gltf.accessor(tints, "u1", normalized=True),
        "_ID": gltf.accessor([-5, 6, 7], "i2"),
        "_SHORT": gltf.accessor([1, 2]),
    }
    gltf.add("meshes", primitives=[{"attributes": {}}])
    targets = [{"POSITION": gltf.accessor(TRIANGLE), "COLOR_0": gltf.accessor(np.eye(3))}]
    gltf.json["meshes"][0]["primitives"].append(gltf.primitive(attributes=attributes, targets=targets))
    gltf.add("nodes", mesh=0)
    out = export(gltf)
    (primitive,) = out.json["meshes"][0]["primitives"]
    assert out.values(primitive["attributes"]["COLOR_1"]) == tints
    assert out.values(primitive["attributes"]["_ID"]) == [[-5], [6], [7]]
    assert out.values(primitive["targets"][0]["COLOR_0"]) == np.eye(3).tolist()
    accessor = out.json["accessors"][primitive["attributes"]["COLOR_1"]]
    assert accessor["normalized"]
    assert out.json["bufferViews"][accessor["bufferView"]]["byteStride"] == 4
    assert "_SHORT" not in primitive["attributes"]
    assert "_SHORT" in out.lost


def test_the_custom_attributes_of_instances_stay(export):
    gltf = triangle()
    attributes = {"TRANSLATION": gltf.accessor(TRIANGLE[:2]), "_ID": gltf.accessor([4, 5])}
    gltf.json["nodes"][0]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
    out = export(gltf)
    assert out.values(out.json["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]["_ID"]) == [[4], [5]]


def test_further_sets_stay_from_any_format(tmp_path):
    builder = viewer.ModelBuilder()
    geometry = viewer.Geometry(TRIANGLE, uvs=[UVS, UVS, np.add(UVS, 2)], colors=TRIANGLE, further_colors=[np.eye(3)])
    builder.add_node("n", mesh=builder.add_mesh("m", [viewer.Primitive(geometry)]))
    out = Export(builder.build(), tmp_path)
    attributes = out.json["meshes"][0]["primitives"][0]["attributes"]
    assert out.values(attributes["TEXCOORD_2"]) == np.add(UVS, 2).tolist()
    assert out.values(attributes["COLOR_1"]) == np.eye(3).tolist()


def test_a_property_that_loading_left_out_is_a_declared_loss(tmp_path):
    properties = "".join(f"property float {name}\n" for name in ("x", "y", "z", "heat"))
    (tmp_path / "a.ply").write_text(f"ply\nformat ascii 1.0\nelement vertex 1\n{properties}end_header\n0 0 0 5\n")
    assert "heat" in Export(viewer.load(tmp_path / "a.ply"), tmp_path).lost


def two_scenes():
    gltf = shuffled()
    gltf.json["meshes"][0]["primitives"][0]["material"] = 0
    gltf.add("nodes", name="twin", mesh=1)
    gltf.add("nodes", name="prop", mesh=0, children=[3], translation=[1, 2, 3])
    gltf.json["scenes"] = [{"name": "store", "nodes": [4, 2]}, {"name": "stage", "nodes": [2]}]
    gltf.json["scene"] = 1
    gltf.clip("slide", 4, "translation", [0, 1], [[0, 0, 0], [4, 0, 0]])
    return gltf


def test_other_scenes_stay_and_share_what_they_shared(export):
    out = export(two_scenes())
    assert out.name("scenes", out.json["scene"]) == "stage"
    assert [out.name("nodes", node) for node in out.named("scenes", "store")["nodes"]] == ["prop", "hips"]
    assert out.named("nodes", "twin")["mesh"] == out.named("nodes", "head")["mesh"]
    assert not out.codes
    store = viewer.load(out.path, entry="store")
    assert [part.material for part in store.nodes["prop"].mesh.parts] == [
        [m.name for m in store.materials].index("spare")
    ]
    assert store.nodes["twin"].parent.name == "prop"
    (slide,) = (track for track in store.clips["slide"].tracks if track.item == store.nodes["prop"].index)
    assert slide.values.tolist() == [[0, 0, 0], [4, 0, 0]]


def test_a_picked_scene_goes_alone_and_says_so(export):
    out = export(two_scenes(), entry="stage")
    assert {node["name"] for node in out.json["nodes"]} == {"hips", "head", "hair"}
    assert "scene" in out.lost


@pytest.mark.parametrize(
    ("kind", "view"),
    [
        ("perspective", {"yfov": 0.5, "znear": 0.1, "zfar": 50, "aspectRatio": 1.5}),
        ("perspective", {"yfov": 0.5, "znear": 2}),
        ("orthographic", {"xmag": 3, "ymag": 2, "znear": 0.5, "zfar": 9}),
    ],
)
def test_a_camera_keeps_its_planes_and_shape(export, kind, view):
    gltf = triangle()
    gltf.add("nodes", camera=gltf.add("cameras", type=kind, **{kind: view}))
    assert export(gltf).json["cameras"][0][kind] == view


def test_planes_in_centimetres_become_metres(tmp_path):
    view = "<perspective><yfov>40</yfov><znear>10</znear><zfar>500</zfar></perspective>"
    library = f'<library_cameras><camera id="c"><optics><technique_common>{view}</technique_common></optics></camera>'
    nodes = '<node id="n"><instance_geometry url="#g"/><instance_camera url="#c"/></node>'
    text = collada.document(nodes, library + "</library_cameras>", asset='<unit meter="0.01"/>')
    (tmp_path / "a.dae").write_bytes(text if isinstance(text, bytes) else text.encode())
    written = Export(viewer.load(tmp_path / "a.dae"), tmp_path).json["cameras"][0]["perspective"]
    assert (written["znear"], written["zfar"]) == pytest.approx((0.1, 5))


def test_a_vrm_1_avatar_names_the_same_things(export):
    gltf = shuffled()
    happy = {"morphTargetBinds": [{"node": 1, "index": 0}], "materialColorBinds": [{"material": 1, "type": "color"}]}
    springs = [{"center": 2, "joints": [{"node": 0}], "colliderGroups": [0]}]
    gltf.json["extensions"] = {
        "VRMC_vrm": {
            "meta": {"licenseUrl": "https://vrm.dev/licenses/1.0/", "thumbnailImage": 0},
            "humanoid": {"humanBones": {"hips": {"node": 2}}},
            "expressions": {"preset": {"happy": happy}},
        },
        "VRMC_springBone": {"colliders": [{"node": 2}], "colliderGroups": [{"colliders": [0]}], "springs": springs},
    }
    gltf.json["nodes"][0]["extensions"] = {"VRMC_node_constraint": {"constraint": {"roll": {"source": 2}}}}
    toon = {"shadeMultiplyTexture": {"index": add_texture(gltf, 5)}}
    gltf.json["materials"][1]["extensions"] = {"VRMC_materials_mtoon": toon}
    out = export(gltf)
    hips, head, hair = ([node["name"] for node in out.json["nodes"]].index(name) for name in ("hips", "head", "hair"))
    avatar, bones = out.json["extensions"]["VRMC_vrm"], out.json["extensions"]["VRMC_springBone"]
    assert avatar["humanoid"]["humanBones"]["hips"] == {"node": hips} != {"node": 2}
    assert avatar["expressions"]["preset"]["happy"]["morphTargetBinds"] == [{"node": head, "index": 0}]
    assert (
        out.name("materials", avatar["expressions"]["preset"]["happy"]["materialColorBinds"][0]["material"]) == "skin"
    )
    assert out.view(out.json["images"][avatar["meta"]["thumbnailImage"]]["bufferView"]) == picture(1)
    assert bones["springs"] == [{"center": hips, "joints": [{"node": hair}], "colliderGroups": [0]}]
    assert bones["colliders"] == [{"node": hips}]
    assert out.json["nodes"][hair]["extensions"]["VRMC_node_constraint"]["constraint"]["roll"]["source"] == hips
    toon = out.named("materials", "skin")["extensions"]["VRMC_materials_mtoon"]
    assert out.picture(toon["shadeMultiplyTexture"]["index"]) == picture(5)
    assert len(out.json["extensionsUsed"]) == 4


def test_a_vrm_0_avatar_names_the_same_things_and_is_not_turned(export):
    gltf = shuffled()
    properties = [{"name": "spare"}, {"name": "skin", "textureProperties": {"_ShadeTexture": add_texture(gltf, 5)}}]
    gltf.json["nodes"][2]["mesh"] = gltf.mesh()  # has no material, so the export adds one
    gltf.json["extensions"] = {
        "VRM": {
            "meta": {"texture": 0},
            "humanoid": {"humanBones": [{"bone": "hips", "node": 2}]},
            "blendShapeMaster": {"blendShapeGroups": [{"name": "joy", "binds": [{"mesh": 1, "index": 0}]}]},
            "secondaryAnimation": {"boneGroups": [{"center": -1, "bones": [0]}]},
            "materialProperties": properties,
        }
    }
    out = export(gltf)
    avatar = out.json["extensions"]["VRM"]
    assert [(node["name"], "rotation" in node) for node in out.json["nodes"]] == [
        (n, False) for n in ("hips", "head", "hair")
    ]
    assert avatar["humanoid"]["humanBones"] == [{"bone": "hips", "node": 0}]
    assert avatar["secondaryAnimation"]["boneGroups"] == [{"center": -1, "bones": [2]}]
    assert out.name("meshes", avatar["blendShapeMaster"]["blendShapeGroups"][0]["binds"][0]["mesh"]) == "face"
    assert [each["name"] for each in avatar["materialProperties"]] == [each["name"] for each in out.json["materials"]]
    assert out.picture(avatar["materialProperties"][0]["textureProperties"]["_ShadeTexture"]) == picture(5)
    assert out.picture(avatar["meta"]["texture"]) == picture(1)


def test_what_cannot_be_kept_is_declared(export):
    gltf = shuffled()
    gltf.json["nodes"][0] |= {"extensions": {"ACME_link": {"to": 2}}, "extras": {"mass": float("nan")}}
    gltf.json["nodes"][1]["extras"] = json.loads("[" * 600 + "]" * 600)
    gltf.json["materials"][1]["extensions"] = {"KHR_materials_sheen": {"extensions": {"ACME_fur": {"map": 0}}}}
    gltf.json["accessors"][0]["extras"] = {"a": 1}
    out = export(gltf)
    assert "ACME" not in json.dumps(out.json)
    for words in ("ACME_link", "ACME_fur", "not finite", "written anew"):
        assert words in out.lost


def test_it_survives_borrowed_clips_and_another_up_axis(tmp_path):
    gltf = shuffled()
    gltf.json["nodes"][0]["extras"] = {"tag": 1}
    model = with_clips_added(
        viewer.load(gltf.write(tmp_path / "a.glb")), [ClipDraft("lent", [], 1, None, 0, (), "b", ())]
    )
    out = Export(replace(model, space=model.space.with_up("+z")), tmp_path)
    assert out.named("nodes", "hair")["extras"] == {"tag": 1}


def test_an_fbx_mesh_keeps_its_third_uv_set(tmp_path):
    def layer(number):
        mapping = fbx.rec("MappingInformationType", "ByPolygonVertex"), fbx.rec("ReferenceInformationType", "Direct")
        return fbx.rec("LayerElementUV", number, *mapping, fbx.rec("UV", np.add(UVS, number).ravel().astype(float)))

    shape = fbx.rec("Vertices", np.ravel(TRIANGLE).astype(float)), fbx.rec("PolygonVertexIndex", np.int32([0, 1, -3]))
    geometry = fbx.rec("Geometry", 2, "g\0\1Geometry", "Mesh", *shape, *map(layer, range(3)))
    links = fbx.rec("Connections", fbx.rec("C", "OO", 1, 0), fbx.rec("C", "OO", 2, 1))
    objects = fbx.rec("Objects", fbx.rec("Model", 1, "m\0\1Model", "Mesh"), geometry)
    (tmp_path / "a.fbx").write_bytes(fbx.binary([objects, links]))
    out = Export(viewer.load(tmp_path / "a.fbx"), tmp_path)
    attributes = out.json["meshes"][0]["primitives"][0]["attributes"]
    assert out.values(attributes["TEXCOORD_2"]) == [[u + 2, 1 - (v + 2)] for u, v in UVS]


def test_combined_copies_keep_the_copyright_and_declare_the_rest(tmp_path):
    gltf = triangle()
    gltf.json["asset"]["copyright"] = "A Studio"
    gltf.json["nodes"][0]["extras"] = {"tag": 1}
    out = Export(viewer.Combiner([viewer.load(gltf.write(tmp_path / "a.glb"))], [], TRIANGLE), tmp_path)
    assert out.json["asset"]["copyright"] == "A Studio"
    assert "extras" in out.lost


@pytest.mark.parametrize(("owner", "name"), [("light", "intensity"), ("material", "emissive_strength")])
def test_a_colour_past_1_stays_as_bright_when_its_strength_is_animated(tmp_path, owner, name):
    builder = viewer.ModelBuilder()
    material = builder.add_material(viewer.Material(emissive=(2, 1, 1)))
    mesh = builder.add_mesh("m", [viewer.Primitive(viewer.Geometry(TRIANGLE), material=material)])
    builder.add_node("n", mesh=mesh, light=builder.add_light(viewer.Light(color=(2, 1, 1))))
    builder.add_clip("c", [viewer.Track(0, name, [0, 1], [[1], [3]], owner=owner)])
    out = Export(builder.build(), tmp_path)
    assert out.values(out.json["animations"][0]["samplers"][0]["output"]) == [[2], [6]]
