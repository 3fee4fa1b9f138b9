"""The window's benchmark reaches into the application, so a change there can break it unseen."""

import os
import subprocess
import sys

from tests.support.gltf import arm
from tests.support.window import ROOT, needs_display, x_display

_MEASURE = "import sys, pathlib, window; print(*window.measure(pathlib.Path(sys.argv[1]), seconds=0).values())"


@needs_display
def test_the_benchmark_opens_a_model_and_gives_its_five_figures(tmp_path):
    with x_display() as display:
        environment = {"DISPLAY": display, "PYTHONPATH": str(ROOT), "RIGSCOPE_CONFIG_DIR": str(tmp_path)}
        run = subprocess.run(
            [sys.executable, "-c", _MEASURE, arm().write(tmp_path / "arm.glb")],
            cwd=ROOT / "benchmarks",
            env={**os.environ, **environment, "PYGLFW_LIBRARY_VARIANT": "x11"},
            capture_output=True,
            text=True,
        )
    assert run.returncode == 0, run.stderr
    assert [float(figure) > 0 for figure in run.stdout.split()] == [True] * 5
