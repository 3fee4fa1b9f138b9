"""Every command ends cleanly on Ctrl+C, SIGTERM, SIGHUP, a closed pipe, a full disk and a read-only folder."""

import errno
import os
import signal
import sys
from pathlib import Path

import pytest

from viewer.cli import COMMANDS

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the mishaps are staged by Linux's means")

ONE = "models/a.gltf"
PRINTERS = [
    "--help",
    "formats",
    f"tree {ONE}",
    f"report {ONE} --json",
    f"entries {ONE} --json",
    f"check {ONE}",
    f"diff {ONE} models/b.gltf",
    f"export {ONE} -o out/a.glb",
    f"combine {ONE} --count 2 -o out/a.glb",
    f"fix {ONE} -o out/a.glb",
]
SMALL = "--resolution 32,32"
EXPORT = f"export {ONE} -o out/a.glb"
SERIES = f"render {ONE} {SMALL} --fps 1 -o out/a_##.png"
BATCH = "export models --jobs 1 -o out --overwrite"
WRITERS = [
    EXPORT,
    f"render {ONE} {SMALL} -o out/a.png",
    f"render {ONE} {SMALL} --fps 1 -o out/a.gif",
    SERIES,
    f"check {ONE} --html out/a.html",
    f"fix {ONE} -o out/a.glb",
    f"review {ONE} {SMALL} -o out/a.html",
    BATCH,
]
# Python runs a `sitecustomize` in every process, so these reach a batch's workers too.
FULL_DISK = """
import resource
def hook(event, args):
    if event == "open" and "/out/" in os.path.abspath(str(args[0])):
        resource.setrlimit(resource.RLIMIT_FSIZE, (40, 40))
"""
READ_ONLY = """
def hook(event, args):
    writes = event == "os.mkdir" or (event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR))
    if writes and "/out/" in os.path.abspath(str(args[0])):
        raise OSError(errno.EROFS, os.strerror(errno.EROFS), str(args[0]))
"""
# As a terminal does, to the whole process group, which is the command's own.
CTRL_C = """
worker = "--multiprocessing-fork" in sys.orig_argv
if "viewer" in sys.orig_argv:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs inherit it ignored
def hook(event, args):
    if {when}:
        try:
            os.mkdir("pressed")
        except FileExistsError:  # the other worker was first
            return
        os.killpg(0, signal.SIGINT)
"""
# Once a draft is on disk. Whoever wrote it then stalls, and keeps the command's pipes open unless it is ended.
SIGNAL = """
import time
if "viewer" in sys.orig_argv:
    signal.signal(signal.SIGHUP, signal.{hangup})
def hook(event, args):
    if event == "os.rename" and ".rigscope-" in str(args[0]):
        if not os.path.exists("sent"):
            os.makedirs("sent", exist_ok=True)
            os.kill({sign}os.getpgrp(), {number})  # the command leads a process group of its own
        for _ in range({stall}):
            time.sleep(0.1)
"""
READING = "event == 'open' and str(args[0]).endswith('.gltf')"
WRITING = "event == 'os.rename' and '.rigscope-' in str(args[0])"
STARTING = "worker and event == 'import' and args[0] == 'multiprocessing'"


@pytest.fixture(autouse=True)
def _files(gltf, tmp_path):
    gltf(ONE), gltf("models/b.gltf")
    (tmp_path / "out").mkdir()
    (tmp_path / "out/a.glb").write_text("old")


@pytest.fixture
def suffer(spawn, finish, tmp_path):
    def run(line, mishap):
        (tmp_path / "sitecustomize.py").write_text(f"import errno, os, signal, sys\n{mishap}\nsys.addaudithook(hook)")
        paths = os.pathsep.join(map(str, (tmp_path, Path(__file__).parents[2])))
        # A cache written to a full disk would be left cut short.
        quiet = {"PYTHONDONTWRITEBYTECODE": "1", "MESA_SHADER_CACHE_DISABLE": "true"}
        result = finish(spawn(*line.split(), PYTHONPATH=paths, **quiet))
        assert {path.name: path.read_bytes() for path in Path("out").iterdir()} == {"a.glb": b"old"}
        return result

    return run


def test_every_command_is_tried():
    assert {line.split()[0] for line in PRINTERS + WRITERS} >= set(COMMANDS)


@pytest.mark.parametrize("line", [*PRINTERS, "check models --jobs 1"])
def test_a_closed_pipe(rigscope, monkeypatch, line):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as pipe, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", pipe)
        status, _, notes = rigscope(*line.split())
    assert status == 141
    assert "pipe" not in notes.lower()


@pytest.mark.parametrize("line", PRINTERS)
def test_printing_to_a_full_disk(rigscope, monkeypatch, line):
    with Path("/dev/full").open("w") as full, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", full)
        status, _, message = rigscope(*line.split())
    assert status == (2 if line.startswith(("check", "diff")) else 1)
    assert message.endswith(f"rigscope: cannot write to standard output: {os.strerror(errno.ENOSPC)}\n")


def test_a_lost_message_keeps_its_status(rigscope, monkeypatch):
    with Path("/dev/full").open("w", buffering=1) as full, monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", full)
        assert rigscope("check", "absent.glb").status == 2


@pytest.mark.parametrize("line", WRITERS)
@pytest.mark.parametrize(
    ("mishap", "cause"), [(FULL_DISK, errno.EFBIG), (READ_ONLY, errno.EROFS)], ids=["full", "read-only"]
)
def test_a_file_that_cannot_be_written_is_named_and_nothing_is_lost(suffer, line, mishap, cause):
    status, _, messages = suffer(line, mishap)
    assert status == (2 if line.startswith("check") else 1)
    failures = [message for message in messages.splitlines() if "cannot write out/" in message]
    assert len(failures) == (2 if "--jobs" in line else 1)
    assert all(os.strerror(cause).lower() in message for message in failures)
    assert "Traceback" not in messages


@pytest.mark.parametrize(
    ("line", "when"),
    [
        *((line, READING) for line in (ONE, f"diff {ONE} {ONE}")),
        *((line, WRITING) for line in (EXPORT, SERIES, BATCH)),
        ("check models --jobs 2", STARTING),
        ("render models --jobs 2 -o out", f"worker and {READING}"),
    ],
)
def test_ctrl_c(suffer, line, when):
    assert suffer(line, CTRL_C.format(when=when)) == (130, "", "")


@pytest.mark.parametrize(
    ("line", "name", "to_group"),
    [
        (EXPORT, "SIGTERM", False),
        (SERIES, "SIGHUP", False),
        (BATCH, "SIGHUP", False),
        (BATCH, "SIGHUP", True),
        (BATCH, "SIGTERM", True),
        (f"render models {SMALL} --fps 1 --jobs 2 -o out/{{name}}_##.png", "SIGTERM", False),
    ],
)
def test_a_signal_ends_the_workers_and_leaves_no_draft(suffer, line, name, to_group):
    number = int(getattr(signal, name))
    mishap = SIGNAL.format(sign="-" * to_group, number=number, stall=1500, hangup="SIG_DFL")
    assert suffer(line, mishap) == (-number, "", "")


def test_workers_tidy_up_and_end_when_their_parent_is_killed(suffer):
    assert suffer(BATCH, SIGNAL.format(sign="", number=9, stall=1500, hangup="SIG_DFL")).status == -9


def test_a_hang_up_is_ignored_under_nohup(spawn, finish, tmp_path):
    mishap = SIGNAL.format(sign="", number=1, stall=1, hangup="SIG_IGN")
    (tmp_path / "sitecustomize.py").write_text(f"import os, signal, sys\n{mishap}\nsys.addaudithook(hook)")
    paths = os.pathsep.join(map(str, (tmp_path, Path(__file__).parents[2])))
    assert finish(spawn(*EXPORT.split(), PYTHONPATH=paths)).status == 0
    assert Path("sent").exists()
