"""The save dialog of macOS, against a stand-in for `osascript`."""

import os
import sys
import time
from types import SimpleNamespace

import pytest

from viewer.app.files import chooser
from viewer.app.state.requests import FileDialog

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a shell script")


@pytest.fixture
def save(tmp_path, monkeypatch):
    """Opens the dialog; `answer` is shell code, in which $2 is the script and $3 to $5 are its arguments."""
    monkeypatch.setattr(chooser, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    def ask(folder, name, answer):
        (tmp_path / "osascript").write_text(f"#!/bin/sh\n{answer}\n")
        (tmp_path / "osascript").chmod(0o755)
        asking = chooser.Chooser()
        asking.ask(folder, FileDialog("Export", print, "save", ("Binary glTF", "*.glb"), name=name))
        return asking

    return ask


def choice(asking):
    while not (paths := asking.take_choice()) and asking.waiting:
        time.sleep(0.005)
    return paths


@pytest.mark.parametrize("name", ["hero.glb", '-é "$(x)" \\.glb'])
def test_the_name_field_gets_the_name_and_the_dialog_starts_in_the_folder(save, tmp_path, name):
    assert choice(save(tmp_path, name, 'printf "%s/%s\\n" "$5" "$4"')) == [tmp_path / name]


def test_a_folder_that_has_gone_gives_way_to_its_parent(save, tmp_path):
    assert choice(save(tmp_path / "gone", "a.glb", 'echo "$5/$4"')) == [tmp_path / "a.glb"]


def test_cancel_chooses_nothing_and_prints_nothing(save, tmp_path, capfd):
    assert choice(save(tmp_path, "a.glb", "echo 'User canceled. (-128)' >&2; exit 1")) == []
    assert capfd.readouterr().err == ""


def test_the_window_carries_on_under_the_dialog_and_closes_it(save, tmp_path):
    asking = save(tmp_path, "a.glb", "exec sleep 600")
    assert (asking.take_choice(), asking.waiting) == ([], True)
    asking.close()
    assert asking._dialog.ready(0)
