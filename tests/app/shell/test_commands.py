from pathlib import Path

import pytest

import viewer
from viewer.app.files.playlist import Playlist
from viewer.app.shell.commands import MENUS, all_commands, by_chord, commands_in, issue
from viewer.app.shell.screenshot import save_screenshot, screenshot_stem
from viewer.app.state.banner import Banner
from viewer.app.state.document import Document
from viewer.app.state.requests import WindowRequest
from viewer.app.state.state import State
from viewer.scene.description import Source


@pytest.fixture
def state():
    builder = viewer.ModelBuilder()
    root = builder.add_node("root")
    builder.add_clip("still", [viewer.Track(root, "translation", [0], [[0, 0, 0]])])
    builder.add_clip("../rig|run", [viewer.Track(root, "translation", [0, 1], [[0, 0, 0], [4, 0, 0]])], fps=4)
    model = builder.build()
    state = State()
    state.show(Document(Source(Path("héro one.glb")), viewer.ModelInstance(model)))
    return state


def test_no_key_has_two_commands_and_every_command_is_in_a_menu():
    assert len(by_chord()) == sum(len(command.keys) for command in all_commands().values())
    assert sum(len(commands_in(menu)) for menu in MENUS) == len(all_commands())


def test_the_manual_lists_every_key():
    manual = (Path(__file__).parents[3] / "docs" / "window.md").read_text(encoding="utf-8")
    assert [chord for chord in by_chord() if f"`{chord}`" not in manual] == []


def test_with_nothing_open_no_command_moves_playhead_or_camera():
    state = State()
    for name in all_commands():
        issue(state, name)
    assert (state.playback.playing, state.playback.time, state.camera_requests) == (False, 0, [])


def test_the_first_clip_that_moves_plays_and_a_step_poses_the_model(state):
    assert (state.playback.clip, state.playback.playing) == (1, True)
    issue(state, "next_frame")
    state.pose()
    assert state.document.instance.node_positions()[0] == pytest.approx([1, 0, 0])


def test_clips_are_stepped_round_by_way_of_the_rest_pose(state):
    seen = []
    for _ in range(3):
        issue(state, "next_clip")
        seen.append(state.playback.clip)
    assert (seen, state.playback.playing) == ([None, 0, 1], True)


def test_files_are_stepped_round():
    state = State(playlist=Playlist((Path("a"), Path("b"), Path("c"))))
    for name in ("previous_file", "previous_file", "next_file"):
        issue(state, name)
    assert state.window_requests == [Path("c"), Path("b"), Path("c")]


def test_escape_undoes_one_thing_at_a_time(state):
    state.display.key_sheet, state.loading, state.banners = True, Path("a"), [Banner("error", "no")]
    state.select(0)
    issue(state, "dismiss")
    assert (state.display.key_sheet, state.window_requests) == (False, [])
    issue(state, "dismiss")
    assert (state.window_requests, state.selection.node) == ([WindowRequest.CANCEL_LOAD], 0)
    state.loading = None
    issue(state, "dismiss")
    assert (state.selection.node, len(state.banners)) == (None, 1)
    issue(state, "dismiss")
    assert state.banners == []


def test_screenshots_have_safe_names_and_replace_nothing(state, tmp_path):
    paths = [save_screenshot(bytes(3), (1, 1), tmp_path, screenshot_stem(state)) for _ in range(2)]
    assert paths == [tmp_path / "héro-one-rig-run-000.png", tmp_path / "héro-one-rig-run-000-2.png"]
    assert set(tmp_path.iterdir()) == set(paths)
