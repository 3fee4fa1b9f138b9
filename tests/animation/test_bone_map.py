import pickle

import pytest

import viewer
from tests.support import mocap
from tests.support.gltf import Gltf
from viewer import ModelError
from viewer.animation.retarget.bone_map import BoneMap, corrected, rig_key

# As version 1 wrote it. Every later release must read it.
VERSION_1 = """{
  "version": 1,
  "character": {
    "leftHand": "手.L",
    "leftToes": null
  },
  "sources": {
    "Hips 0badf00d": {
      "chest": "Spine#2"
    }
  },
  "plant_feet": false,
  "mirror": true,
  "arm_spread": 7.5
}
"""
MAP = BoneMap({"leftHand": "手.L", "leftToes": None}, {"Hips 0badf00d": {"chest": "Spine#2"}}, False, True, 7.5)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_version_1_is_read_as_editors_save_it(tmp_path, encoding):
    (tmp_path / "map.json").write_text(VERSION_1, encoding, newline="\r\n")
    assert BoneMap.read(tmp_path / "map.json") == MAP


def test_it_is_saved_readably_and_is_a_value(tmp_path):
    MAP.save(tmp_path / "map.json")
    assert (tmp_path / "map.json").read_text("utf-8") == VERSION_1
    assert len({MAP, pickle.loads(pickle.dumps(MAP)), BoneMap.from_json(MAP.to_json())}) == 1
    assert BoneMap.from_json('{"version": 1}') == BoneMap() == BoneMap().with_slots("rig", {})


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"version": 1', '"version": 2', "of version 2; update"),
        ('"version": 1,', "", "not a bone map"),
        ('"手.L",', '"手.L"', "line 5"),
        ("leftHand", "leftHnad", "character: no slot is named 'leftHnad'; nearest: 'leftHand'"),
        ("leftToes", "leftHand", "leftHand: the bone map gives this twice"),
        ('"Spine#2"', "3", "Hips 0badf00d, chest: expected a bone's name"),
        ("true", '"yes"', "mirror: expected true or false"),
        ("7.5", "NaN", "arm_spread: expected degrees"),
        ("mirror", "miror", "nearest: 'mirror'"),
    ],
)
def test_a_bad_map_names_its_line_or_entry(tmp_path, old, new, said):
    (tmp_path / "map.json").write_text(VERSION_1.replace(old, new), "utf-8")
    with pytest.raises(ModelError, match=rf"map\.json: .*{said}"):
        BoneMap.read(tmp_path / "map.json")


def test_a_chosen_bone_leaves_its_found_slot_and_cannot_fill_two(tmp_path):
    model = viewer.load(mocap.bvh(tmp_path / "take.bvh"))
    assert corrected({"hips": 0, "spine": 1, "neck": 3}, {"chest": "Spine", "neck": None}, model) == {
        "hips": 0,
        "chest": 1,
    }
    with pytest.raises(ModelError, match="'Spine' is the spine already"):
        corrected({}, {"spine": "Spine", "chest": "Spine"}, model)


def test_files_of_one_rig_share_a_key_whatever_they_move_and_hang_from(tmp_path):
    def key(top, moved, skeleton):
        gltf = Gltf()
        for name, _, _ in skeleton:
            children = [index for index, joint in enumerate(skeleton) if joint[1] == name]
            gltf.add("nodes", name=name, **({"children": children} if children else {}))
        gltf.add("nodes", name=top, children=[0])
        gltf.clip("take", moved, "translation", [0, 1], [[0, 0, 0], [0, 0, 1]])
        return rig_key(viewer.load(gltf.write(tmp_path / "take.glb")))

    plain = mocap.joints()
    assert key("Armature", 0, plain) == key("Take 7", len(plain), plain) != key("Armature", 0, mocap.joints(True))
    assert key("Armature", 0, plain).startswith("Hips ")
