import os
import sys
import time
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest

import viewer
from viewer.resources import listings
from viewer.resources.dependencies import FileDependencies
from viewer.resources.listings import TICK_SECONDS, Listing, listing_of

OBJ = "mtllib gone.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl m\nf 1 2 3\n"


def settle(load):
    load()
    time.sleep(TICK_SECONDS * 1.5)
    load()


def calls(load):
    """How many functions one load calls, and how many of those list a folder."""
    settle(load)
    called = []
    sys.setprofile(lambda frame, event, function: called.append(function if event == "c_call" else None))
    try:
        with FileDependencies().recording():
            load()
    finally:
        sys.setprofile(None)
    return len(called), sum(function is os.listdir or function is os.scandir for function in called)


@pytest.mark.parametrize("packed", [False, True])
def test_a_load_does_no_more_work_among_more_files(tmp_path, packed):
    def work(count):
        (folder := tmp_path / f"{count:03}").mkdir()
        with zipfile.ZipFile(pack := tmp_path / f"{count:03}.zip", "w") as archive:
            for number in range(count):
                archive.writestr(f"{number}.obj", OBJ)
            archive.extractall(folder)
        path, entry = (pack, "0.obj") if packed else (folder / "0.obj", None)
        return calls(lambda: viewer.load(path, entry=entry, search_paths=[folder]))

    (few, _), (many, listed) = work(3), work(600)
    assert many < few + 200 and listed == 0


def test_a_file_added_a_moment_ago_is_found(tmp_path):
    settle(lambda: listing_of(tmp_path))
    for number in range(200):
        (tmp_path / f"File{number}").touch()
        assert listing_of(tmp_path).spelled(f"file{number}") == f"File{number}"


@pytest.mark.parametrize(("stamp", "later"), [(123_456_789, 0.01), (2_000_000_000, 100)], ids=["one tick", "FAT"])
def test_a_change_that_leaves_the_folders_time_is_found(tmp_path, monkeypatch, stamp, later):
    status = SimpleNamespace(st_mtime_ns=stamp, st_ctime_ns=stamp, st_ino=1, st_dev=1)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "stat", lambda _: status)
        patch.setattr(listings, "time", SimpleNamespace(monotonic=iter([0, later, 200]).__next__))
        listing_of(tmp_path)
        listing_of(tmp_path)
        (tmp_path / "new").touch()
        names = listing_of(tmp_path).names
    assert names == {"new"}


def test_names_match_by_start_and_end_in_any_case():
    listing = Listing(["Head_b.SKIN", "head_a.skin", "head.md3", "heae.skin", "legs.skin"])
    assert listing.matching("HEAD", ".skin") == ["head_a.skin", "Head_b.SKIN"]
