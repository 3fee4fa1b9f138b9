"""For a long run, set RIGSCOPE_RANDOM_STEPS to some thousands, and RIGSCOPE_RANDOM_SEED for another one."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import random_run
from tests.support.window import ROOT, needs_display


@needs_display
def test_random_input_raises_nothing_and_loses_no_work(tmp_path):
    seed, steps = os.environ.get("RIGSCOPE_RANDOM_SEED", "1"), os.environ.get("RIGSCOPE_RANDOM_STEPS", "40")
    finished = random_run.run(tmp_path, int(seed), int(steps))
    print(finished.stdout)
    assert finished.returncode == 0, finished.stderr
    assert "Traceback" not in finished.stderr, finished.stderr
    # The run starts in a workspace that has all of these.
    for feature in ("worn objects", "objects on bones", "retargeted clips", "bone maps", "SmoothJumps", "notes"):
        assert f"'{feature}'" in finished.stdout


@pytest.mark.parametrize("typed", ["/", "..", "../beside.glb", "models/../..", "{folder}", "{folder}2/a.glb"])
def test_a_typed_path_cannot_lead_out_of_the_run(tmp_path, monkeypatch, typed):
    monkeypatch.chdir(tmp_path)
    assert random_run.kept_inside(Path(typed.format(folder=tmp_path)), tmp_path) == tmp_path / "elsewhere"
    assert random_run.kept_inside(Path("models/a.glb"), tmp_path) == Path("models/a.glb")


def test_the_run_cannot_write_outside_its_folder(tmp_path):
    (folder := tmp_path / "run").mkdir()
    script = (
        "from tests.support.random_run import *; refuse_writes_outside(Path.cwd().resolve(), []);"
        "Path('inside').touch(); Path('../outside').touch()"
    )
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    finished = subprocess.run([sys.executable, "-c", script], cwd=folder, env=environment, capture_output=True)
    assert b"outside the run's folder" in finished.stderr
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["inside", "run"]
