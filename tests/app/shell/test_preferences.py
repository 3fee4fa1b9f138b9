import json
import shutil
from pathlib import Path

import pytest

from viewer.app.shell.preferences import Preferences
from viewer.app.state.display import Display, PanelSizes, WindowSize
from viewer.app.state.state import MAX_RECENT, State
from viewer.app.tools.curves.state import Graph
from viewer.app.tools.motion.tool import Motion
from viewer.settings import Settings


def restored(folder):
    state = State()
    return state, Preferences(Settings(folder), state)


def test_a_version_1_file_still_opens(tmp_path):
    """Users have such files: never edit this one to suit a later release."""
    shutil.copy(Path(__file__).with_name("settings-version-1.json"), tmp_path / "settings.json")
    state, preferences = restored(tmp_path)
    assert (state.window, state.panels) == (WindowSize(1200, 700), PanelSizes(250, 330, 140))
    off = dict.fromkeys(("bones", "grid", "shadow", "side_columns", "scene_lights"), False)
    look = {"mode": "clay", "background": "environment", "exposure": 1.5, "light_turn": -40}
    assert state.display == Display(orthographic=True, **off, **look)
    assert state.recent == [Path("/models/héro.glb"), Path("/skies/dusk.hdr")]
    assert preferences.take_notice() is None


@pytest.mark.parametrize("bad", [None, "x", [[]], {}, float("nan"), 1e999, -(10**400)])
def test_a_bad_value_falls_back_alone_and_stays_in_the_file(tmp_path, bad):
    display = {**dict.fromkeys(("mode", "background", "exposure", "shadow"), bad), "grid": False}
    stored = {"version": 1, "display": display, "window": bad, "panels": {"left": bad}, "files": {"recent": bad}}
    (tmp_path / "settings.json").write_text(json.dumps(stored))
    state, preferences = restored(tmp_path)
    assert state == State(display=Display(grid=False))
    assert (state.of(Graph), state.of(Motion)) == (Graph(), Motion())
    state.window.width = 1000
    preferences.save()
    assert (tmp_path / "settings.json").read_text() == json.dumps(
        {**stored, "window": {"width": 1000}}, indent=2
    ) + "\n"


def test_recent_files_are_the_latest_few_each_once(tmp_path):
    state, preferences = restored(tmp_path)
    for name in [*range(20), 15]:
        state.remember(Path(str(name)))
    preferences.save()
    recent = [path.name for path in restored(tmp_path)[0].recent]
    assert (recent[:6], len(recent)) == (["15", "19", "18", "17", "16", "14"], MAX_RECENT)


def test_two_windows_keep_each_others_recent_files_and_search_paths(tmp_path):
    files = {"recent": ["old"], "search_paths": ["kept", "dropped"]}
    (tmp_path / "settings.json").write_text(json.dumps({"version": 1, "files": files}))
    (first, first_preferences), (second, second_preferences) = restored(tmp_path), restored(tmp_path)
    first.remember(Path("a"))
    first.search_paths = (Path("kept"), Path("first"))
    first_preferences.save()
    second.remember(Path("b"))
    second.search_paths += (Path("second"),)
    second_preferences.save()
    first.remember(Path("c"))
    first_preferences.save()
    state, _ = restored(tmp_path)
    assert [path.name for path in state.recent] == ["c", "b", "a", "old"]
    assert [path.name for path in state.search_paths] == ["kept", "second", "first"]


def test_a_file_opened_again_stays_recent_though_another_window_had_crowded_it_out(tmp_path):
    (tmp_path / "settings.json").write_text(json.dumps({"version": 1, "files": {"recent": ["x", "y", "z"]}}))
    (busy, busy_preferences), (quiet, quiet_preferences) = restored(tmp_path), restored(tmp_path)
    for name in range(MAX_RECENT):
        busy.remember(Path(str(name)))
    busy_preferences.save()
    quiet.remember(Path("z"))
    quiet_preferences.save()
    recent = json.loads((tmp_path / "settings.json").read_text())["files"]["recent"]
    assert recent == ["z", *map(str, range(MAX_RECENT - 1, 0, -1))]
