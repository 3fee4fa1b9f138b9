"""`export --clip`, `{clip}` and `--no-mesh`."""

import json
import struct
import zipfile
from pathlib import Path

import numpy as np
import pytest

import viewer
from tests.support.gltf import QUARTER_TURN_Z, TRIANGLE, arm, triangle
from tests.support.lending import arm_clip
from viewer.animation.retarget.retargeter import Retargeter


def hero(path="hero.glb", clips=("wave", "point")):
    """The arm, with clips after `bend` that slide the shoulder by 1, 2 and so on."""
    gltf = arm()
    for number, name in enumerate(clips, 1):
        gltf.clip(name, 0, "translation", [0, 1], [[0, 0, 0], [number, 0, 0]])
    return gltf.write(Path(path))


def document(path):
    data = Path(path).read_bytes()
    return json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])


def clips_in(path):
    return [clip["name"] for clip in document(path).get("animations", ())]


def written(folder="out"):
    return {path.relative_to(folder).as_posix(): clips_in(path) for path in Path(folder).rglob("*.glb")}


def test_chosen_clips_go_once_each_in_the_order_given(rigscope):
    result = rigscope("export", hero(), "--clip", "point", "--clip", 0, "--clip", 2, "-o", "a.glb", "--json")
    assert json.loads(result.out)["clips"] == clips_in("a.glb") == ["point", "bend"]
    assert viewer.load("a.glb").triangle_count == 1
    assert "wave" in rigscope("export", "hero.glb", "--clip", "bend", "--clip", "wav", "-o", "b.glb").error()
    assert not Path("b.glb").exists()


def test_the_pose_goes_along_and_a_props_clip_chooses_nothing(rigscope):
    rigscope("export", hero(), "--clip", "wave", "--pose-clip", "still", "-o", "a.glb")
    assert clips_in("a.glb") == ["wave", "still"]
    prop = ["--attach", f"elbow={arm().write(Path('prop.glb'))}", "--object", "prop", "--clip", "bend"]
    rigscope("export", "hero.glb", *prop, "-o", "b.glb")
    assert clips_in("b.glb") == ["bend", "wave", "point"]


def test_what_a_clip_carries_stays_with_it(rigscope):
    gltf = arm()
    gltf.clip("wave", 0, "translation", [0, 1], [[0, 0, 0], [1, 0, 0]])
    for clip in gltf.json["animations"]:
        clip["extras"] = {"take": clip["name"]}
    for words in ([], ["--no-mesh"]):
        rigscope("export", gltf.write(Path("m.glb")), "--clip", "wave", "-o", "a.glb", *words)
        assert [clip["extras"]["take"] for clip in document("a.glb")["animations"]] == ["wave"]


@pytest.mark.parametrize("words", [["-o", "a.glb"], ["-o", "{clip}"], ["--hide-mesh", "sleeve", "-o", "a.glb"]])
def test_other_clips_are_not_baked(rigscope, monkeypatch, words):
    gltf = arm()
    del gltf.json["animations"]
    for name in "abc":
        arm_clip(Path(f"takes/take_{name}.glb"), length=2)
    baked, tracks = [], Retargeter.tracks
    monkeypatch.setattr(Retargeter, "tracks", lambda self, clip: baked.append(clip) or tracks(self, clip))
    assert (
        rigscope("export", gltf.write(Path("m.glb")), "--clips-from", "takes", "--clip", "take_b", *words).status == 0
    )
    assert len(baked) == 1


def test_clip_names_stay_text_in_file_names(rigscope):
    names = {"../up": "_up", "a\\b|c": "a_b_c", "CON": "_CON", "Bend": "Bend-3", "bend-2": "bend-2", "{name}": "_name_"}
    assert rigscope("export", hero(clips=names), "-o", "out/{clip}").status == 0
    assert written() == {f"{file}.glb": [clip] for clip, file in {**names, "bend": "bend"}.items()}
    rigscope("export", "hero.glb", "--clip", "Bend", "-o", "one/{clip}.glb")
    assert written("one") == {"Bend-3.glb": ["Bend"]}


def test_only_earlier_outputs_are_replaced(rigscope):
    hero("wave.glb")
    before = Path("wave.glb").read_bytes()
    Path("bend.glb").write_bytes(b"mine")
    for _ in range(2):
        result = rigscope("export", "wave.glb", "-o", "{clip}.glb", "--json")
        assert result.status == 1
        assert [row["output"] for row in json.loads(result.out)["outputs"]] == [None, None, "point.glb"]
    assert Path("bend.glb").read_bytes() == b"mine"
    assert "among the inputs" in rigscope("export", "wave.glb", "-o", "{clip}.glb", "--overwrite").err
    assert (clips_in("bend.glb"), Path("wave.glb").read_bytes()) == (["bend"], before)


def test_in_a_batch_no_two_models_share_a_file(rigscope):
    hero("in/hero.glb", ["old_run"])
    hero("in/hero_old.glb", ["run"])
    assert rigscope("export", "in", "-o", "out/{name}_{clip}.glb", "--jobs", 1).status == 0
    names = {"hero_bend": "bend", "hero_(old_run)": "old_run", "hero_old_bend": "bend", "hero_old_run": "run"}
    assert written() == {f"{file}.glb": [clip] for file, clip in names.items()}


def test_a_batch_names_the_model_whose_file_was_kept(rigscope):
    hero("in/a.glb", ["run"])
    hero("in/b.glb", [])
    Path("out/run").mkdir(parents=True)
    Path("out/run/a.glb").write_bytes(b"mine")
    result = rigscope("export", "in", "-o", "out/{clip}/{name}", "--jobs", 1, "--json")
    assert (result.status, [bool(row["error"]) for row in json.loads(result.out)["files"]]) == (1, [True, False])
    assert sorted(path.name for path in Path("out").iterdir()) == ["bend", "run"]
    assert written("out/bend") == {"a.glb": ["bend"], "b.glb": ["bend"]}


def test_a_model_without_clips_has_no_file_for_each(rigscope):
    assert "has no clips" in rigscope("export", triangle().write(Path("m.glb")), "-o", "{clip}.glb").error()


def test_without_the_mesh_only_the_skeleton_is_left(rigscope):
    result = rigscope("export", hero(), "--no-mesh", "-o", "a.glb")
    assert (result.status, result.err) == (0, "")
    assert not document("a.glb").keys() & {"meshes", "materials", "images"}
    assert document("a.glb")["skins"][0]["joints"] == [0, 1]


def test_bones_and_morphs_go_back_on_the_character(rigscope):
    gltf = arm()
    mesh = gltf.json["meshes"][0]
    mesh["primitives"][0]["targets"] = [{"POSITION": gltf.accessor(TRIANGLE)}] * 2
    mesh["extras"] = {"targetNames": ["smile", "frown"]}
    gltf.clip("grin", 2, "weights", [0, 1], [0, 1, 0.5, 0.25])
    rigscope("export", gltf.write(Path("m.glb")), "--no-mesh", "-o", "out/{clip}.glb")
    assert viewer.load("out/grin.glb").triangle_count == 0
    del gltf.json["animations"]
    model = viewer.load(gltf.write(Path("bare.glb")), clips_from=["out"])
    (turn,), (grin,) = model.clips["bend"].tracks, model.clips["grin"].tracks
    assert [model.nodes[track.item].name for track in (turn, grin)] == ["elbow", "sleeve"]
    np.testing.assert_allclose(turn.values[-1], QUARTER_TURN_Z, atol=1e-6)
    assert grin.values.tolist() == [[0, 1], [0.5, 0.25]]


def test_bones_of_one_name_each_get_their_own_track_back(rigscope):
    gltf = arm()
    gltf.json["nodes"][0]["children"].append(gltf.add("nodes", name="tip", translation=[0, 1, 0]))
    gltf.json["nodes"][1]["children"] = [gltf.add("nodes", name="tip", translation=[1, 0, 0])]
    for name, node in (("upper", 3), ("lower", 4)):
        gltf.clip(name, node, "rotation", [0, 1], [[0, 0, 0, 1], QUARTER_TURN_Z])
    rigscope("export", gltf.write(Path("m.glb")), "--no-mesh", "-o", "a.glb")
    model = viewer.load("m.glb", clips_from=["a.glb"])
    moved = [model.nodes[model.clips[f"{name} (a)"].tracks[0].item] for name in ("upper", "lower")]
    assert [node.parent.name for node in moved] == ["shoulder", "elbow"]


def test_clips_come_from_a_file_in_an_archive(rigscope):
    with zipfile.ZipFile("mocap.zip", "w") as archive:
        for name in ("reach", "wave"):
            archive.write(arm_clip(Path("clip.glb")), f"Day 1/{name}.glb")
    lenders = "--clips-from", "mocap.zip/Day 1/wave.glb", "--clips-from", "mocap.zip/gone.glb"
    result = rigscope("export", arm().write(Path("arm.glb")), *lenders, "-o", "out.glb")
    assert clips_in("out.glb") == ["bend", "wave"]
    assert "clip-file-skipped" in result.err
