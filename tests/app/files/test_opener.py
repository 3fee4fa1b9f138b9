import shutil
import threading

import pytest

from viewer.app.files import opener as opener_module
from viewer.app.files.opener import Failure, Opener, Places
from viewer.app.files.playlist import Playlist
from viewer.app.state.document import Document
from viewer.resources.bundled import bundled
from viewer.scene.description import Source


@pytest.fixture
def folder(tmp_path):
    for name in ("a.glb", "b é.glb"):
        shutil.copy(bundled("assets") / "sample.glb", tmp_path / name)
    (tmp_path / "notes.txt").write_text("not a model")
    return tmp_path


def finished(opener):
    for thread in threading.enumerate():
        if thread.name == opener_module.THREAD_NAME:
            thread.join(60)
    return list(opener.outcomes())


def opened(*paths):
    opener = Opener(wake=lambda: None)
    opener.open(paths, Source(paths[0]), Places())
    return finished(opener)


def test_a_file_is_shown_before_its_neighbours_are_listed(folder):
    document, playlist = opened(folder / "b é.glb")
    assert document.path == folder / "b é.glb"
    assert playlist == Playlist((folder / "a.glb", folder / "b é.glb"), 1)


def test_a_folder_is_listed_with_its_subfolders(folder):
    (folder / "props").mkdir()
    (folder / "props" / "c.obj").touch()
    (listing,) = opened(folder)
    assert [job.name for job in listing.jobs] == ["a.glb", "b é.glb", "props/c.obj"]


def test_named_files_keep_their_order(folder):
    assert opened(folder / "b é.glb", folder / "a.glb")[0].paths == (folder / "b é.glb", folder / "a.glb")


@pytest.mark.parametrize("name", ["missing.glb", "notes.txt", "empty"])
def test_what_cannot_be_opened_is_one_failure_that_names_it(folder, name):
    (folder / "empty").mkdir()
    (failure,) = opened(folder / name)
    assert isinstance(failure, Failure)
    assert name in failure.message


def test_a_fault_in_a_loader_is_a_failure_too(folder, monkeypatch):
    monkeypatch.setattr(opener_module, "read_source", lambda source, **options: 1 / 0)
    assert "ZeroDivisionError" in opened(folder / "a.glb")[0].message


def test_a_slow_load_that_was_overtaken_is_never_seen(folder, monkeypatch):
    load, overtaken = opener_module.read_source, threading.Event()

    def slow_for_a(source, **options):
        if source.path.name == "a.glb":
            overtaken.wait(60)
        return load(source, **options)

    monkeypatch.setattr(opener_module, "read_source", slow_for_a)
    opener = Opener(wake=overtaken.set)
    opener.load(Source(folder / "a.glb"), Places())
    opener.load(Source(folder / "b é.glb"), Places())
    (document,) = finished(opener)
    assert isinstance(document, Document)
    assert document.path.name == "b é.glb"
