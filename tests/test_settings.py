import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from viewer.settings import Settings, config_folder


def anything(value):
    return True


def saved(folder, value=1):
    settings = Settings(folder)
    settings.set("display", "exposure", value)
    return settings, settings.save()


@pytest.fixture
def file(tmp_path):
    return tmp_path / "settings.json"


def test_the_variable_names_the_folder_and_otherwise_the_system_does(tmp_path, monkeypatch):
    monkeypatch.setenv("RIGSCOPE_CONFIG_DIR", str(tmp_path))
    assert config_folder() == tmp_path
    monkeypatch.delenv("RIGSCOPE_CONFIG_DIR")
    assert config_folder().name == "rigscope"


def test_reading_makes_nothing_and_saving_makes_one_versioned_file(tmp_path):
    folder = tmp_path / "new" / "réglages"
    assert Settings(folder).save()
    assert not folder.exists()
    saved(folder, "é\udcff")
    assert [path.name for path in folder.iterdir()] == ["settings.json"]
    assert json.loads((folder / "settings.json").read_text()) == {"version": 1, "display": {"exposure": "é\udcff"}}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_a_windows_editor_reads_the_same(file, encoding):
    file.write_bytes('{"version": 1,\r\n"a": {"b": "é"}}\r\n'.encode(encoding))
    assert Settings(file.parent).get("a", "b", "", anything) == "é"


@pytest.mark.parametrize(
    "damage", [b"", b'{"version": 1, "a', b"\xff\x00\x81", b"[]", b'{"version": "1"}', b"[" * 99999]
)
def test_each_damaged_file_is_kept_under_a_name_of_its_own(file, damage):
    for number in (1, 2):
        file.write_bytes(damage)
        settings, worked = saved(file.parent)
        assert worked
        assert f"settings.damaged-{number}.json" in settings.notice
    assert [path.read_bytes() for path in file.parent.glob("*damaged*")] == [damage, damage]
    assert Settings(file.parent).notice is None


def test_unknown_keys_and_what_another_window_saved_meanwhile_stay(file):
    file.write_text('{"version": 1, "plugins": [1], "display": {"fog": true}}')
    first = Settings(file.parent)
    saved(file.parent)
    first.set("display", "grid", False)
    first.save()
    display = {"fog": True, "exposure": 1, "grid": False}
    assert json.loads(file.read_text()) == {"version": 1, "plugins": [1], "display": display}


def test_a_newer_file_is_read_and_never_written(file):
    file.write_text(text := '{"version": 2, "display": {"grid": false}}')
    settings, worked = saved(file.parent)
    assert (worked, file.read_text()) == (False, text)
    assert settings.get("display", "grid", True, anything) is False
    assert "newer" in settings.notice


def test_a_write_that_fails_leaves_the_old_file_and_no_litter(file, monkeypatch):
    saved(file.parent, 1)

    def full(descriptor):
        raise OSError("no space left")

    monkeypatch.setattr(os, "fsync", full)
    assert not saved(file.parent, 2)[1]
    assert list(file.parent.iterdir()) == [file]
    assert Settings(file.parent).get("display", "exposure", 0, anything) == 1


def test_a_read_only_folder_is_no_error(file, monkeypatch):
    file.write_text("damaged")

    def refuse(*arguments):
        raise PermissionError("read-only")  # permission bits would not stop an administrator

    monkeypatch.setattr(Path, "rename", refuse)
    assert (saved(file.parent)[1], file.read_text()) == (False, "damaged")
    settings, worked = saved(file / "not a folder")
    assert (worked, settings.notice, settings.get("display", "exposure", 0, anything)) == (False, None, 1)


def test_no_window_library_is_needed():
    code = "import sys, viewer.settings; sys.exit(bool({'glfw', 'imgui_bundle'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[1])
