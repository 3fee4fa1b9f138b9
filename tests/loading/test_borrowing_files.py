"""Borrowing between real files."""

import json
import struct
import zipfile

import pytest
from numpy.testing import assert_allclose

import viewer
from tests.formats.fbx.test_fbx_scene import animate, take
from tests.support.fbx import Scene
from tests.support.gltf import Gltf, arm
from tests.support.lending import arm_clip
from tests.support.rigs import codes, turn
from tests.test_corpus import assert_shape, poses
from viewer.scene.description import SceneDescription, Source
from viewer.scene.workspace import Workspace, write_workspace
from viewer.scene.workspace_files import relocated


def test_a_character_lends_itself_nothing_and_a_file_lends_once(tmp_path, monkeypatch):
    arm().write(tmp_path / "arm.glb")
    arm_clip(tmp_path / "wave.glb")
    monkeypatch.chdir(tmp_path)
    model = viewer.load("arm.glb", clips_from=[tmp_path, "wave.glb"])
    assert [clip.name for clip in model.clips] == ["bend", "wave"]
    assert not codes(model)


def test_clips_in_an_archive_are_held_to_a_workspace_s_rule_and_follow_the_archive(tmp_path):
    with zipfile.ZipFile(pack := tmp_path / "mocap.zip", "w") as archive:
        for name in ("wave", "reach"):
            archive.write(arm_clip(tmp_path / "clip.glb"), f"day/{name}.glb")
    lenders = pack / "day/wave.glb", pack / "day/reach.glb"
    scene = SceneDescription().added(Source(arm().write(tmp_path / "work/arm.glb"), clips_from=lenders))

    def opened(scene, **options):
        write_workspace(Workspace(scene), path := tmp_path / "work/a.rigscope")
        model = viewer.load_workspace(path, **options).objects[0].model
        return [clip.name for clip in model.clips], codes(model)

    assert opened(scene) == (["bend"], {"file-outside"})
    assert opened(scene, allowed_folders=[pack]) == (["bend", "wave", "reach"], set())
    moved = pack.rename(tmp_path / "work/mocap.zip")
    assert opened(scene) == (["bend"], {"workspace-file-missing"})
    assert opened(relocated(scene, lenders[0], moved)) == (["bend", "wave", "reach"], set())


def test_a_mixamo_style_fbx_plays_on_a_gltf_character(tmp_path):
    """The character is as Blender exports one: centimetres and Z up, under an armature that undoes both."""
    gltf = Gltf()
    gltf.add("nodes", name="Armature", children=[1], rotation=turn([1, 0, 0], 90).tolist(), scale=[0.01] * 3)
    gltf.add("nodes", name="Hips", children=[2], translation=[0, 0, -100], rotation=turn([1, 0, 0], -90).tolist())
    gltf.add("nodes", name="Spine", children=[3], translation=[0, 20, 0])
    gltf.add("nodes", name="Head", translation=[0, 50, 0])
    gltf.add("skins", joints=[1, 2, 3])
    scene, bones = Scene(), []
    scene.settings["UnitScaleFactor"] = 1.0
    for name, height in {"Hips": 100.0, "Spine": 20.0, "Head": 50.0}.items():
        values, parent = {"Lcl Translation": (0.0, height, 0.0)}, bones[-1] if bones else scene.root
        bones.append(scene.add("Model", f"mixamorig:{name}", "LimbNode", values=values, to=parent))
    take(scene, "Take 001")
    _, layer = take(scene, "mixamo.com")
    animate(scene, layer, bones[0], "Lcl Translation", {0: 0, 2: 300}, axis="Z")
    animate(scene, layer, bones[0], "Lcl Rotation", {0: 0, 2: 90}, axis="Y")
    animate(scene, layer, bones[1], "Lcl Rotation", {0: 0, 2: 90})
    (tmp_path / "Bow.fbx").write_bytes(scene.binary())

    model = viewer.load(gltf.write(tmp_path / "hero.glb"), clips_from=[tmp_path / "Bow.fbx"])
    assert ([clip.name for clip in model.clips], codes(model)) == (["Bow"], set())
    instance = viewer.ModelInstance(model)
    instance.seek("Bow", 0)
    assert_allclose(instance.node_positions()[1:], [[0, 1, 0], [0, 1.2, 0], [0, 1.7, 0]], atol=1e-5)
    instance.seek("Bow", 2)
    assert_allclose(instance.node_positions()[1:], [[0, 1, 3], [0, 1.2, 3], [0.5, 1.2, 3]], atol=1e-5)


@pytest.mark.parametrize("own_translations", [False, True])
def test_fox_without_clips_takes_its_poses_from_a_prefixed_copy_without_a_mesh(corpus, tmp_path, own_translations):
    data = (corpus / "gltf/Fox/Fox.glb").read_bytes()
    end = 20 + struct.unpack_from("<I", data, 12)[0]
    character, clips = Gltf(), Gltf()
    for gltf in (character, clips):
        gltf.json, gltf.binary = json.loads(data[20:end]), data[end + 8 :]
    del character.json["animations"], clips.json["meshes"], clips.json["skins"]
    for node in clips.json["nodes"]:
        node["name"] = "mixamorig:" + node["name"].upper()
        node.pop("mesh", None)
        node.pop("skin", None)
    lenders = [clips.write(tmp_path / "clips.glb")]
    model = viewer.load(character.write(tmp_path / "fox.glb"), clips_from=lenders, own_translations=own_translations)
    assert not {code for code in codes(model) if code.startswith("clip-")}
    cases = json.loads((corpus / "gltf/expected.json").read_text("utf-8"))["cases"]
    [case] = [case for case in cases if case["file"] == "Fox/Fox.glb"]
    assert any(pose.get("clip") for pose in case["poses"])
    instance = viewer.ModelInstance(model)
    for pose, tolerance in poses(instance, case):
        assert_shape(instance.triangles(), pose, tolerance)


@pytest.mark.parametrize("name", ["idtech/md5/blaster/blaster_view.md5mesh", "xna/cnj2/Fox/Fox.cnj"])
def test_clip_files_that_a_model_reads_by_itself_are_not_lent_again(corpus, name):
    alone, model = viewer.load(corpus / name), viewer.load(corpus / name, clips_from=[(corpus / name).parent])
    assert [clip.name for clip in model.clips] == [clip.name for clip in alone.clips]
    assert codes(model) == codes(alone)
