"""Files that bend the specification, or hold what is not drawn."""

import pytest

import viewer
from tests.support.gltf import arm, triangle


def codes(model):
    return {finding.code for finding in model.report.findings}


def test_a_node_with_two_parents_stays_with_the_first(load):
    gltf = triangle()
    gltf.add("nodes", name="first", children=[0])
    gltf.add("nodes", name="second", children=[0])
    model = load(gltf)
    assert model.nodes["triangle"].parent.name == "first"
    assert "node-shared" in codes(model)


def test_an_empty_default_scene_gives_way(load):
    gltf = triangle()
    gltf.json.update(scene=0, scenes=[{}, {"nodes": [0]}])
    assert len(viewer.ModelInstance(load(gltf)).triangles()) == 1


@pytest.mark.parametrize(
    ("counts", "code"), [({"_ID": 2}, "attribute-ignored"), ({"TRANSLATION": 2, "SCALE": 3}, "copies-dropped")]
)
def test_unusable_instances_leave_one_copy(load, counts, code):
    gltf = triangle()
    attributes = {name: gltf.accessor([[1, 1, 1]] * count) for name, count in counts.items()}
    gltf.json["nodes"][0]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
    model = load(gltf)
    assert code in codes(model)
    assert len(viewer.ModelInstance(model).triangles()) == 1


@pytest.mark.parametrize("pointer", ["/nodes/9/scale", "/nodes/0/extras/mood", "/materials/0/sheen"])
def test_a_pointer_to_nothing_costs_only_its_channel(load, pointer):
    gltf = arm()
    gltf.add("materials")
    target = {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}}
    gltf.json["animations"][0]["channels"].append({"sampler": 0, "target": target})
    model = load(gltf)
    assert [track.name for track in model.clips["bend"].tracks] == ["rotation"]
    assert codes(model) > codes(load(arm()))


def test_joints_stored_as_floats_must_be_whole(load):
    gltf = arm()
    attributes = gltf.json["meshes"][0]["primitives"][0]["attributes"]
    attributes["JOINTS_0"] = gltf.accessor([[0, 0, 0, 0], [1, 0, 0, 0], [0, 0, 0, 0]])
    instance = viewer.ModelInstance(load(gltf))
    instance.seek("bend", 1)
    assert instance.triangles()[0, 1] == pytest.approx([1, 1, 0], abs=1e-6)
    attributes["JOINTS_0"] = gltf.accessor([[0.5, 0, 0, 0]] * 3)
    with pytest.raises(viewer.ModelError, match="expected whole numbers"):
        load(gltf)


def test_damage_to_what_vrm_adds_is_named(load):
    gltf = triangle()
    gltf.add("nodes", extensions={"VRMC_node_constraint": {"constraint": {}}})
    gltf.add("nodes")
    gltf.json.update(extensionsUsed=["VRMC_node_constraint"], extensions={"VRMC_springBone": {"springs": [1]}})
    assert codes(load(gltf)) >= {"spring-bone-invalid", "constraint-ignored"}
