"""The Retarget tab, with the real reader and frame tasks behind it."""

import threading
import time
from dataclasses import replace

import numpy as np
import pytest

from tests.support.humanoids import humanoid
from tests.support.mocap import bvh
from tests.support.window import Window
from viewer import export_glb
from viewer.animation import ModelInstance
from viewer.animation.retarget.bone_map import BoneMap
from viewer.animation.retarget.retargeter import Retargeter
from viewer.app.files.adding import add_clips
from viewer.app.files.scene_reader import SceneReader
from viewer.app.shell.commands import issue
from viewer.app.state.document import Document
from viewer.app.tools.findings.tool import Checking
from viewer.app.tools.retarget.state import Retargeting, playing
from viewer.app.tools.retarget.tool import TOOL
from viewer.app.ui import widgets
from viewer.loading import external_clips, opening
from viewer.model.humanoid import BONES, REQUIRED
from viewer.model.rebuilding import reopened
from viewer.scene.description import Source
from viewer.scene.evaluation import read_source


def hero(folder, **options):
    export_glb(humanoid(**{"names": "mixamo", **options}).model, folder / "hero.glb")
    return folder / "hero.glb"


class Tab:
    def __init__(self, panels, path):
        self.panels, self.state = panels, panels.state
        panels.io.display_size = (1440, 900)
        self.state.show(Document(Source(path), ModelInstance(read_source(Source(path)))))
        self.state.display.tab, self.state.display.auto_reload = "retarget", False
        self.reader = SceneReader(self.state, lambda: None, lambda document: None)
        self._tasks = [Checking(), *(task() for task in TOOL.tasks.values())]
        self.settle()

    def settle(self):
        state, deadline = self.state, time.monotonic() + 30
        while time.monotonic() < deadline:
            self.reader.follow(may_start=True)
            state.redraw = False
            for task in self._tasks:
                task.before_input(state, 0)
                task.after_panels(state)
            if not (self.reader.opener.reading or state.redraw or state.checking):
                return self.panels.draw()
            time.sleep(0.002)
        pytest.fail("the window never came to rest")

    def add(self, *paths):
        add_clips(self.state, paths)
        self.settle()

    def click(self, *names):
        for name in names:
            self.panels.click(name)
            self.settle()

    def answer(self, path):
        self.state.window_requests.pop().then(self.state, [path])
        self.settle()

    @property
    def origin(self):
        return playing(self.state)[2]

    @property
    def bone_map(self):
        return self.state.performing.source.bone_map

    @property
    def banners(self):
        return [(banner.severity, banner.text) for banner in self.state.banners]

    def node(self, name):
        return next(node.index for node in self.state.performer.model.nodes if node.name.endswith(name))

    def height(self, name):
        return self.state.performer.instance.pose.world[self.node(name), 3, 1]


@pytest.fixture
def open_tab(panels):
    tabs = []
    yield lambda path: tabs.append(Tab(panels, path)) or tabs[-1]
    for tab in tabs:
        tab.reader.forget()


@pytest.fixture
def tab(open_tab, tmp_path):
    tab = open_tab(hero(tmp_path))
    assert "retarget" not in tab.panels.shown("tab:")
    tab.add(bvh(tmp_path / "wave.bvh"))
    return tab


def test_it_shows_both_skeletons_and_every_slot(tab):
    assert tab.banners == [("info", "Added wave from wave.bvh")]
    assert sorted(tab.panels.shown("retarget:slot:")) == sorted(BONES)
    assert tab.panels.shown("retarget:doubt:") == []
    tab.click("retarget:slot:leftHand")
    assert tab.state.selection.node == tab.node("LeftHand")
    before = {side: widgets.rectangles[f"retarget:joint:{side}"][1] for side in ("source", "character")}
    tab.state.playback.seek(0.99)
    tab.panels.draw()
    assert all(widgets.rectangles[f"retarget:joint:{side}"][1] < top - 10 for side, top in before.items())


def test_a_slot_takes_a_bone_from_the_tree_and_undoes(tab):
    found, other = tab.origin.bones["neck"], tab.origin.bones["upperChest"]
    tab.state.playback.pause()
    tab.state.playback.seek(0.5)
    tab.click("retarget:slot:neck", f"bone:{other}")
    assert (tab.origin.bones["neck"], "upperChest" in tab.origin.bones) == (other, False)
    assert (tab.state.display.tab, tab.state.playback.time, tab.state.playback.playing) == ("retarget", 0.5, False)
    tab.state.select(found)  # the slot has its bone, so this one is only selected
    tab.settle()
    assert tab.origin.bones["neck"] == other
    issue(tab.state, "undo")
    tab.settle()
    assert tab.origin.bones["neck"] == found


def test_the_source_s_slots_are_filled_from_its_skeleton_or_its_list(tab):
    toes = tab.origin.source_bones["leftToes"]
    tab.click("retarget:slot:leftToes", "retarget:clear:source")
    assert "leftToes" not in tab.origin.source_bones
    assert tab.state.of(Retargeting).side == "source"
    tab.click("retarget:bone:source")
    tab.panels.io.add_input_characters_utf8("LeftToes")
    tab.panels.draw()
    tab.click(f"retarget:node:{toes}")
    assert tab.origin.source_bones["leftToes"] == toes
    tab.click("retarget:slot:leftHand", "retarget:joint:source")
    assert tab.bone_map.slots(tab.origin.rig) == {"leftToes": "LeftToes", "leftHand": "LeftHand"}


def test_switches_change_the_motion(tab):
    tab.state.playback.pause()
    tab.state.playback.seek(0.99)
    tab.panels.draw()
    left, right = tab.height("LeftHand"), tab.height("RightHand")
    assert left > right + 0.5
    tab.click("retarget:mirror", "retarget:plant")
    assert np.allclose([tab.height("RightHand"), tab.height("LeftHand")], [left, right], atol=0.02)
    tab.panels.click("retarget:spread", 0.65)
    tab.settle()
    assert tab.height("LeftHand") > right + 0.05
    assert replace(tab.bone_map, arm_spread=0.0) == BoneMap(plant_feet=False, mirror=True)


def test_a_map_is_saved_and_loaded_and_a_bad_one_changes_nothing(tab, tmp_path):
    tab.click("retarget:slot:neck", "retarget:clear:character", "command:save_bone_map")
    tab.answer(tmp_path / "map.json")
    tab.click("command:reset_bone_map")
    assert "neck" in tab.origin.bones
    tab.click("command:load_bone_map")
    tab.answer(tmp_path / "map.json")
    assert "neck" not in tab.origin.bones
    BoneMap({"head": "Skull"}).save(tmp_path / "other.json")
    tab.click("command:load_bone_map")
    tab.answer(tmp_path / "other.json")
    assert tab.bone_map == BoneMap({"neck": None})
    assert tab.banners[-1][0] == "error"
    assert "Skull" in tab.banners[-1][1]


def test_a_folder_is_retargeted_clip_by_clip_off_the_ui_thread_and_never_read_again(open_tab, tmp_path, monkeypatch):
    tab, baked, read = open_tab(hero(tmp_path)), [], []
    (tmp_path / "mocap").mkdir()
    for number in range(30):
        bvh(tmp_path / "mocap" / f"take {number:02}.bvh")
    tracks, reader = Retargeter.tracks, opening._read
    monkeypatch.setattr(Retargeter, "tracks", lambda *a: baked.append(threading.current_thread()) or tracks(*a))
    monkeypatch.setattr(opening, "_read", lambda path, *a, **k: read.append(path) or reader(path, *a, **k))
    tab.add(tmp_path / "mocap")
    assert tab.banners == [("info", "Added 30 clips from 30 files")]
    tab.state.choose_clip(20)
    tab.state.step_clip(1)
    tab.panels.draw()
    assert (tab.state.playback.clip, "progress" in widgets.rectangles) == (0, True)
    tab.settle()
    assert (tab.state.playback.clip, "progress" in widgets.rectangles) == (21, False)
    assert sum(clip.ready for clip in tab.state.performer.model.clips) <= 5
    read.clear()
    tab.click("retarget:mirror")
    assert (tab.state.playback.clip, tab.state.unread) == (21, [])
    assert len(read) <= 6
    assert baked
    assert threading.main_thread() not in baked


def test_banners_name_the_file_that_was_just_added(tab, tmp_path):
    for name in ("first.bvh", "second.bvh"):
        (tmp_path / name).write_text("HIERARCHY\n")
        tab.add(tmp_path / name)
    assert [("second.bvh" in text, "first.bvh" in text) for _, text in tab.banners] == [(True, False)]
    tab.add(bvh(tmp_path / "good.bvh"))
    assert tab.banners == [("info", "Added good from good.bvh")]


def test_a_character_that_is_no_humanoid_is_mapped_by_hand(open_tab, tmp_path, monkeypatch):
    find, rig = external_clips.find_humanoid, humanoid(names="scrambled")
    monkeypatch.setattr(external_clips, "find_humanoid", lambda model: None if model.placements else find(model))
    for node in (builder := reopened(rig.model)).nodes:
        node.name = f"joint {builder.nodes.index(node)}"
    model = builder.build()
    export_glb(model, tmp_path / "hero.glb")
    tab = open_tab(tmp_path / "hero.glb")
    tab.add(bvh(tmp_path / "wave.bvh"))
    tab.click("retarget:by_hand")
    assert sorted(tab.panels.shown("retarget:doubt:")) == sorted(REQUIRED)
    for slot in REQUIRED:
        tab.click(f"retarget:slot:{slot}")
        tab.state.select(tab.node(model.nodes[rig.bones[slot]].name))
        tab.settle()
    assert tab.panels.shown("retarget:doubt:") == []
    tab.state.playback.seek(0.99)
    tab.panels.draw()
    left, right = (tab.height(model.nodes[rig.bones[slot]].name) for slot in ("leftHand", "rightHand"))
    assert left > right + 0.5


def test_escape_ends_the_wait_for_a_bone(tab):
    tab.click("retarget:slot:neck")
    issue(tab.state, "dismiss")
    tab.state.select(tab.node("Head"))
    assert tab.bone_map is None


def test_a_slot_takes_a_bone_from_the_viewport_of_the_real_window(tmp_path):
    with Window(tmp_path, hero(tmp_path), size=(1200, 800)) as window:
        window.drop(bvh(tmp_path / "wave.bvh"))
        window.choose("offer:add")
        window.wait_for(lambda state: state["clip"] == "wave", "the clip")
        window.key("space", "Home")
        window.choose("tab:retarget", "retarget:slot:leftHand")
        joints = window.wait_until_idle()["joints"]
        forearm = next(name for name in joints if name.endswith("LeftForeArm"))
        window.click(joints[forearm])
        window.rectangle("retarget:doubt:leftLowerArm")  # which has lost its bone
        window.key("ctrl+z")
        window.rectangle("retarget:sure:leftLowerArm")
