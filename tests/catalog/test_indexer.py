import multiprocessing
import os
import shutil
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest

import viewer
from tests.support.makers import by_name
from viewer.batch.jobs import Job, find_jobs
from viewer.catalog.cache import Cache
from viewer.catalog.indexer import Indexer

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
TAKE = """HIERARCHY
ROOT Hips { OFFSET 0 0 0 CHANNELS 3 Zrotation Xrotation Yrotation
JOINT Spine { OFFSET 0 1 0 CHANNELS 3 Zrotation Xrotation Yrotation End Site { OFFSET 0 1 0 } } }
MOTION
Frames: 2
Frame Time: 0.5
0 0 0 0 0 0
40 0 0 40 0 0
"""


def until(condition):
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return value


@pytest.fixture
def start(tmp_path):
    started = []

    def begin(jobs, **options):
        started.append(Indexer(jobs, cache=Cache(tmp_path / "cache"), **options))
        return started[-1]

    yield begin
    for indexer in started:
        indexer.close(wait=True)


def test_a_listing_takes_subfolders_and_archives_once_despite_link_loops(tmp_path):
    (tmp_path / "sub").mkdir()
    for name in ("a10.obj", "a2.obj", "sub/b.obj", ".hidden.obj", "notes.txt"):
        (tmp_path / name).write_text(TRIANGLE)
    (tmp_path / "sub/up").symlink_to(tmp_path)
    (tmp_path / "self.obj").symlink_to(tmp_path / "self.obj")
    with zipfile.ZipFile(tmp_path / "z.zip", "w") as archive:
        archive.writestr("in/c.obj", TRIANGLE)
    assert [job.name for job in find_jobs([tmp_path])] == ["a2.obj", "a10.obj", "sub/b.obj", "z/in/c.obj"]


def test_cards_and_pictures_are_made_and_then_come_from_the_cache(tmp_path, start):
    (tmp_path / "bad.glb").write_bytes(b"glTF")
    (tmp_path / "flat.obj").write_text("mtllib gone.mtl\n" + TRIANGLE)
    (tmp_path / "take.bvh").write_text(TAKE)
    shutil.copy(Path(viewer.__file__).parents[1] / "assets/sample.glb", tmp_path)
    bad, flat, sample, take = jobs = find_jobs([tmp_path])
    first = start(jobs)
    first.show(jobs)
    until(lambda: not first.busy)
    assert first.card(bad).error and first.thumbnail(bad) is None
    card = first.card(flat)
    assert (card.triangles, card.bones, card.clips, card.severity) == (1, 0, 0, "warning")
    assert first.card(take).bone_names[:2] == ("Hips", "Spine")
    assert first.card(sample).clips
    for job in (flat, sample, take):
        assert first.thumbnail(job)[0, 0, 3] == 0 < first.thumbnail(job)[..., 3].max()
    assert until(lambda: first.strip(flat)).frames == ()
    strip = until(lambda: first.strip(take))
    assert strip.seconds == 0.5 and (strip.frames[0] != strip.frames[12]).any()

    second = start(jobs[1:], maker=None)  # any order would kill its worker
    second.show([sample])
    until(lambda: not second.busy)
    assert second.cards == {job: first.card(job) for job in jobs[1:]}
    assert (second.thumbnail(sample) == first.thumbnail(sample)).all()
    assert len(until(lambda: second.strip(take)).frames) == len(strip.frames)


def test_those_in_view_go_first_in_a_process_of_low_priority(tmp_path, start):
    gate, *jobs = (Job(tmp_path / name) for name in ("gate", *"abcde"))
    indexer = start([gate, *jobs], maker=by_name)
    until((tmp_path / "waiting").exists)
    indexer.show([jobs[4], jobs[2]])
    gate.path.touch()
    until(lambda: not indexer.busy)
    assert "".join(job.path.name for job in sorted(jobs, key=lambda job: indexer.card(job).triangles)) == "ecabd"
    if hasattr(os, "nice"):
        assert indexer.card(gate).findings == min(os.nice(0) + 10, 19)


def test_a_crash_costs_only_its_file(tmp_path, start):
    crash, after = jobs = [Job(tmp_path / name) for name in ("crash", "after")]
    indexer = start(jobs, maker=by_name)
    until(lambda: not indexer.busy)
    assert "died" in indexer.card(crash).error and not indexer.card(after).error


def test_a_hang_costs_only_its_file(tmp_path, start):
    hang, after = jobs = [Job(tmp_path / name) for name in ("hang", "after")]
    indexer = start(jobs, maker=by_name, patience=2)
    until(lambda: not indexer.busy)
    assert "over 2 seconds" in indexer.card(hang).error and not indexer.card(after).error


def test_closing_ends_a_busy_worker(tmp_path, start):
    indexer = start([first := Job(tmp_path / "a"), Job(tmp_path / "hang")], maker=by_name)
    process = until(lambda: indexer.card(first)).bones
    assert process in [child.pid for child in multiprocessing.active_children()]
    indexer.close(wait=True)
    assert process not in [child.pid for child in multiprocessing.active_children()]


QUITS_DURING_A_START = """
import threading, time
from multiprocessing import util
from pathlib import Path
from viewer.batch.jobs import Job
from viewer.catalog.cache import Cache
from viewer.catalog.indexer import Indexer

spawned, spawn = threading.Event(), util.spawnv_passfds
def slowly(path, arguments, descriptors):
    process = spawn(path, arguments, descriptors)
    if "--multiprocessing-fork" in arguments:
        spawned.set()
        time.sleep(0.3)
    return process
util.spawnv_passfds = slowly
Indexer([Job(Path("a.obj"), None, "a.obj")], cache=Cache(Path("cache")))
assert spawned.wait(60)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="the start is slowed by POSIX's means")
def test_quitting_while_the_worker_starts_prints_nothing(tmp_path):
    (tmp_path / "a.obj").write_text(TRIANGLE)
    environment = {**os.environ, "PYTHONPATH": str(Path(__file__).parents[2])}
    command = [sys.executable, "-c", QUITS_DURING_A_START]
    ended = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)
    assert (ended.returncode, ended.stderr) == (0, "")
