"""Clips dropped on the window, and files exported under it."""

import os

from tests.support.gltf import arm
from tests.support.lending import arm_clip
from tests.support.window import Window, needs_display

pytestmark = needs_display


def says(text):
    return lambda state: any(text in banner["text"] for banner in state["banners"])


def place(state):
    return state["orbit"], state["selected"]


def test_forty_clips_go_on_in_one_drop_and_outlast_exports(tmp_path):
    model = arm().write(tmp_path / "arm.glb")
    files = [arm_clip(tmp_path / "clips" / f"move {number}.glb", number + 1) for number in range(40)]
    with Window(tmp_path, model) as window:
        window.key("space", "Home", "3")
        window.click(window.wait_until_idle()["joints"]["elbow"])
        before = place(window.wait_until_idle())
        assert before[1] == "elbow"
        window.drop(*files, model)
        window.choose("offer:add")
        state = window.wait_for(says("Added 40 clips"))
        assert state["clips"] == ["bend", *(file.stem for file in files)]
        assert (state["clip"], state["file"], state["previous"]) == ("move 0", "arm.glb", None)
        window.key("space")
        for file in files[1:]:
            state = window.key("Down")
            assert (state["clip"], place(state)) == (file.stem, before)

        time = window.key("Home", "Right")["playback"]["time"]
        longer = arm()
        longer.clip("wave", 0, "translation", [0, 1], [[0, 0, 0], [0, 1, 0]])
        model.write_bytes(longer.glb()[:200])
        assert len(window.wait_for(says("Still showing the last good arm.glb"))["clips"]) == 41
        longer.write(model)
        state = window.wait_for(lambda state: "wave" in state["clips"], "the reload")
        assert (state["clip"], state["playback"]["time"], place(state)) == ("move 39", time, before)
        assert (len(state["clips"]), state["previous"]) == (42, "arm.glb")
        assert not says("Still showing")(state)


def test_a_misfit_is_explained_and_a_drop_can_be_opened_instead(tmp_path):
    model = arm().write(tmp_path / "arm.glb")
    clip = arm_clip(tmp_path / "clips" / "reach.glb", length=2, extra_bone="Thumb")
    stranger = arm()
    stranger.json["nodes"][0]["name"], stranger.json["nodes"][1]["name"] = "hip", "knee"
    with Window(tmp_path, model) as window:
        window.key("space")
        window.drop(clip.parent)
        window.choose("offer:add")
        state = window.wait_for(says("Added reach from reach.glb"))
        assert says("reach.glb may look wrong: no such bones: Thumb")(state)
        window.key("space")
        window.choose("menu:File", "item:own_translations")
        window.wait_for(lambda state: state["own_translations"], "the switch")
        window.choose("menu:File", "item:remove_clips")
        window.wait_for(lambda state: state["clips"] == ["bend"], "the clips to go")
        window.key("ctrl+z")
        window.wait_for(lambda state: state["clips"] == ["bend", "reach"] and state["own_translations"], "the undo")
        window.key("space")
        window.drop(clip)
        window.choose("offer:open")
        window.wait_for(lambda state: state["file"] == "reach.glb", "the clip's own file")
        del stranger.json["nodes"][2]["mesh"], stranger.json["nodes"][2]["skin"]
        window.drop(stranger.write(tmp_path / "leg.glb"))
        window.wait_for(lambda state: state["file"] == "leg.glb", "another rig with no mesh to open unasked")


def test_dropped_names_may_hold_any_bytes(tmp_path):
    names = ["a 100% é.glb", os.fsdecode(b"latin \xe9.glb")]
    with Window(tmp_path) as window:
        window.drop(*(arm().write(tmp_path / name) for name in names))
        assert window.wait_for(lambda state: state["file"], "the first file")["playlist"] == names
        window.key("bracketright")
        assert window.wait_for(lambda state: state["file"] == names[1], "the second file")["banners"] == []
