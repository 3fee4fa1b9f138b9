import json
import shutil
import time
from dataclasses import replace

import pytest

from tests.app.driver import Panels
from tests.support.window import Window, needs_display
from viewer import load
from viewer.animation import ModelInstance
from viewer.app.files.scene_reader import SceneReader
from viewer.app.shell.commands import issue
from viewer.app.shell.preferences import Preferences
from viewer.app.state.document import Document
from viewer.app.state.requests import Open
from viewer.app.state.state import State
from viewer.app.tools.motion.tool import Motion
from viewer.app.tools.workspace import keeping
from viewer.app.tools.workspace.drafts import all_drafts
from viewer.cli import main
from viewer.resources.bundled import bundled
from viewer.scene.description import CameraDescription, Source
from viewer.scene.notes import Note, Review
from viewer.scene.workspace import read_workspace
from viewer.settings import Settings

REVIEW = Review((Note("1", "hero", None, 0, "Knee pops"),))


@pytest.fixture(autouse=True)
def own_settings(tmp_path, monkeypatch):
    monkeypatch.setenv("RIGSCOPE_CONFIG_DIR", str(tmp_path / "config"))


def model_at(path):
    path.parent.mkdir(exist_ok=True)
    return shutil.copy(bundled("assets") / "sample.glb", path)


def document_at(path):
    return Document(Source(model_at(path)), ModelInstance(load(path)))


def shown(path, state=None):
    state = state or State()
    keeping.autosave(state)
    state.show(document_at(path))
    keeping.autosave(state)
    return state


def answer(state, command, path):
    issue(state, command)
    state.window_requests.pop().then(state, [path])


def settle(state):
    """What the window's loop does, until all is read."""
    reader, task = SceneReader(state, lambda: None, lambda document: None), keeping.Arriving()
    task.after_panels(state)
    while reader.follow(may_start=True) or reader.reading:
        time.sleep(0.001)  # spinning would starve the reading thread of the interpreter
    task.before_input(state, 0)
    reader.forget()
    return state


def opened(path):
    state = State()
    keeping.show(state, path, read_workspace(path))
    return settle(state)


def with_prop(folder):
    state, prop = shown(folder / "hero.glb"), document_at(folder / "prop.glb")
    state.edit(state.description.added(prop.source, in_place=True), {"prop": prop})
    state.choose_clip(1)
    state.playback.seek(0.25)
    state.annotate(REVIEW)
    return state


def test_a_moved_folder_comes_back_whole(tmp_path):
    state = with_prop(tmp_path / "a")
    state.camera = CameraDescription(80, 5, (0, 1, 0), 3)
    state.display.mode, state.display.grid, state.display.exposure = "clay", False, 1.5
    state.put(Motion(trails=True, onion_skins=True, onion_count=3))
    state.select(2)
    assert keeping.window_title(state) == "*hero.glb"
    answer(state, "save", tmp_path / "a/shot.rigscope")
    assert keeping.window_title(state) == "shot.rigscope"

    again = opened((tmp_path / "a").rename(tmp_path / "b") / "shot.rigscope")
    assert [one.name for one in again.scene.objects] == ["hero", "prop"]
    assert (again.playback.clip, again.playback.time, again.review, again.selection.node) == (1, 0.25, REVIEW, 2)
    assert (again.camera, again.display, again.of(Motion)) == (state.camera, state.display, state.of(Motion))
    assert keeping.window_title(again) == "shot.rigscope"


@pytest.mark.parametrize("names", [["hero.glb"], ["prop.glb"], ["hero.glb", "prop.glb"]])
def test_a_missing_file_loses_nothing_and_can_be_located(tmp_path, names):
    file = tmp_path / "a/shot.rigscope"
    answer(with_prop(file.parent), "save", file)
    before = json.loads(file.read_text())
    (tmp_path / "moved").mkdir()
    for name in names:
        (file.parent / name).rename(tmp_path / "moved" / name)

    state = opened(file)
    assert [banner.command for banner in state.banners] == ["locate_missing"]
    assert state.document is None or "workspace-file-missing" in [finding.code for finding in state.findings]
    issue(state, "save")
    assert state.banners[-1].text.startswith("Saved")
    assert json.loads(file.read_text()) == before

    answer(state, "locate_missing", tmp_path / "moved" / names[0])
    settle(state)
    assert [one.name for one in state.scene.objects] == ["hero", "prop"]
    assert (state.playback.clip, state.playback.time, state.blocked) == (1, 0.25, {})
    issue(state, "save")
    assert len(opened(file).scene.objects) == 2


def test_a_missing_clip_file_leaves_the_model_on_show(tmp_path):
    state, clips = shown(tmp_path / "hero.glb"), model_at(tmp_path / "clips.glb")
    state.change(source=replace(state.subject.source, clips_from=(clips,)))
    answer(state, "save", tmp_path / "shot.rigscope")
    clips.unlink()
    again = opened(tmp_path / "shot.rigscope")
    assert (again.document.source.clips_from, again.subject.source.clips_from, again.unread) == ((), (clips,), [])


def test_saving_a_strangers_workspace_does_not_widen_what_it_reads(tmp_path):
    file = tmp_path / "sent/shot.rigscope"
    file.parent.mkdir()
    answer(shown(tmp_path / "private/hero.glb"), "save", file)
    shutil.rmtree(tmp_path / "config")
    state = opened(file)
    state.annotate(REVIEW)
    keeping.autosave(state)
    assert opened(all_drafts()[0].path).document is None
    issue(state, "save")
    assert (state.document, opened(file).document) == (None, None)
    state.search_in([state.banners[0].folder])
    assert settle(state).document.path.name == "hero.glb"


def test_a_later_version_is_not_overwritten(tmp_path):
    state, file = with_prop(tmp_path), tmp_path / "later.rigscope"
    file.write_text(later := '{"format": "rigscope-workspace", "version": 2}')
    answer(state, "save_as", file)
    assert (file.read_text(), state.banners[-1].severity, keeping.is_unsaved(state)) == (later, "error", True)


def test_what_another_window_saved_is_not_replaced_unasked(tmp_path):
    state, file = shown(tmp_path / "hero.glb"), tmp_path / "shot.rigscope"
    answer(state, "save", file)
    other = opened(file)
    other.annotate(REVIEW)
    issue(other, "save")
    issue(state, "save")
    assert (read_workspace(file).review, state.window_requests[-1].kind) == (REVIEW, "save")


def test_each_file_and_each_window_has_its_own_draft(tmp_path):
    first, second = shown(tmp_path / "hero.glb"), shown(tmp_path / "hero.glb")
    first.choose_clip(1)
    keeping.autosave(first)
    assert all_drafts() == []
    first.annotate(REVIEW)
    shown(tmp_path / "other.glb", first).change(in_place=True)
    second.change(visible=False)
    for state in (first, second):
        keeping.autosave(state)
    assert sorted(draft.about.name for draft in all_drafts()) == ["hero.glb", "hero.glb", "other.glb"]

    third = opened(keeping._work(second).draft)
    assert (third.subject.visible, keeping.window_title(third)) == (False, "*hero.glb")
    answer(third, "save", tmp_path / "third.rigscope")
    first.undo()
    for state in (first, second):
        keeping.autosave(state)
    kept = [read_workspace(draft.path) for draft in all_drafts()]
    assert {(one.review, one.description.objects[0].visible) for one in kept} == {(REVIEW, True), (Review(), False)}


def test_the_start_screen_offers_drafts_recent_files_and_the_sample(tmp_path):
    keeping.autosave(with_prop(tmp_path))
    with Panels() as panels:
        panels.state.remember(tmp_path / "hero.glb")
        keeping.autosave(panels.state)
        panels.draw()
        for name in ("draft:0:continue", "start:recent:0", "start:sample", "draft:0:discard"):
            panels.click(name)
        wanted = all_drafts()[0].path, tmp_path / "hero.glb", bundled("assets") / "sample.glb"
        assert panels.state.window_requests == [*map(Open, wanted)]
        panels.click("draft:0:discard")
        assert all_drafts() == []


def test_no_arguments_open_the_sample_unless_there_is_work_to_continue(tmp_path, monkeypatch):
    calls = []
    monkeypatch.setattr("viewer.app.run", lambda paths, **options: calls.append(paths) or 0)
    main([])
    keeping.autosave(with_prop(tmp_path))
    main([])
    assert calls == [[bundled("assets") / "sample.glb"], []]


@pytest.mark.parametrize(("mode", "next_time"), [("clay", "clay"), ("wireframe", "lit"), ("weights", "lit")])
def test_a_debug_shading_does_not_outlast_a_restart(tmp_path, mode, next_time):
    state, later = State(), State()
    preferences = Preferences(Settings(tmp_path), state)
    state.display.mode = mode
    preferences.save()
    Preferences(Settings(tmp_path), later)
    assert later.display.mode == next_time


@needs_display
def test_work_survives_a_kill_and_is_then_saved_and_dropped(tmp_path):
    config, file = tmp_path / "config", tmp_path / "shot.rigscope"
    often = "from viewer.app.shell import application; application.SAVE_INTERVAL = 0.2"
    with Window(tmp_path, model_at(tmp_path / "hero.glb"), config=config, setup=often) as window:
        window.key("space", "Down", "Right", "Right", "3")
        window.wait_until_idle()
        left = window.key("i")
        assert window.title == "*hero.glb - rigscope"
        window.wait_for(lambda state: all_drafts(), "an autosave")
        window.process.kill()

    def is_as_left(state):
        same = all(state[key] == left[key] for key in ("clip", "objects", "orbit"))
        return same and state["playback"]["frame"] == left["playback"]["frame"] > 0

    with Window(tmp_path, config=config) as window:
        window.choose("draft:0:continue")
        window.wait_for(is_as_left, "the scene as it was left")
        window.key("ctrl+s")
        window.type(str(file))
        window.wait_for(lambda state: state["recent"][:1] == [file.name], "the save")
        assert (window.title, all_drafts()) == ("shot.rigscope - rigscope", [])
        window.key("i", "1", "Up")
        window.drop(file)
        window.wait_for(is_as_left, "the scene as it was saved")
        assert [draft.about for draft in all_drafts()] == [file]
