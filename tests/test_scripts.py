"""The set-up scripts, run in a copy of the checkout against stand-ins for Python and the package manager."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from viewer.loading.registry import FORMATS

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the stand-ins are for a Linux system")

ROOT = Path(__file__).parents[1]
LIBRARIES = "libEGL.so.1 libGL.so.1 libEGL_mesa.so.0 libgallium.so"

PYTHON = """
case "$1 $2" in
    "-m venv")
        echo venv >>"$LOG"
        mkdir "$3/bin" && cp "$0" "$3/bin/python"
        printf '#!/bin/sh\\n"%s/bin/python" -c pass\\n' "$3" >"$3/bin/pip" && chmod +x "$3/bin/pip" ;;
    "-m pip") echo "pip ${*: -1}" >>"$LOG"; echo progress; exit "${PIP_STATUS:-0}" ;;
    "-c "*) ;;
    *) printf '%s\\n' "$PWD" "${RIGSCOPE_CORPUS:-}" "$@" ;;
esac
"""
STAND_INS = {
    "python3": PYTHON,
    "id": 'echo "$USER_ID"',
    "ldconfig": 'echo "$LIBRARIES"',
    "apt-get": 'echo "apt-get $*" >>"$LOG"; exit "${APT_STATUS:-0}"',
    "dpkg": 'echo "dpkg $*" >>"$LOG"',
}


class Checkout:
    def __init__(self, folder):
        self.folder = folder
        self.root = folder / "my projects" / "rigscope"
        shutil.copytree(ROOT / "scripts", self.root / "scripts")
        shutil.copy(ROOT / "pyproject.toml", self.root)
        (folder / "bin").mkdir()
        for name, body in STAND_INS.items():
            (folder / "bin" / name).write_text(f"#!/usr/bin/env bash\n{body}\n")
            (folder / "bin" / name).chmod(0o755)

    def run(self, script, *words, **variables):
        """Afterwards `steps` lists what the stand-ins were asked to do."""
        log = self.folder / "log"
        log.write_text("")
        path = f"{self.folder / 'bin'}:{os.environ['PATH']}"
        result = subprocess.run(
            [self.root / "scripts" / script, *words],
            cwd=self.folder,
            env={"PATH": path, "LOG": str(log), "USER_ID": "1000", "LIBRARIES": LIBRARIES} | variables,
            capture_output=True,
            text=True,
            timeout=60,
        )
        self.steps = log.read_text().splitlines()
        return result


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path.resolve())


def test_installs_once_and_keeps_the_caller_s_folder_and_output(checkout):
    for steps in (["venv", "pip ."], []):
        result = checkout.run("view", "my model.glb")
        assert checkout.steps == steps
        assert result.stdout.splitlines() == [str(checkout.folder), "", "-P", "-m", "viewer", "my model.glb"]
    assert result.stderr == ""


def test_testing_adds_its_tools_to_the_same_environment(checkout):
    checkout.run("view")
    result = checkout.run("test", "-k", "a or b", RIGSCOPE_CORPUS="models")
    assert checkout.steps == ["pip .[dev]"]
    corpus = str(checkout.folder / "models")
    assert result.stdout.splitlines() == [
        str(checkout.root),
        corpus,
        "-m",
        "pytest",
        *["-n", "auto", "--dist", "worksteal"],
        "-k",
        "a or b",
    ]
    checkout.run("view")
    assert checkout.steps == []


def test_a_file_s_extra_is_installed_the_first_time_it_is_named(checkout):
    checkout.run("view")
    for row in (row for row in FORMATS if row.extra):
        for extension in row.extensions:
            (checkout.root / ".venv" / f"rigscope-installed-{row.extra.name}").unlink(missing_ok=True)
            result = checkout.run("view", "report", f"my part{extension.upper()}", f"b{extension}")
            assert checkout.steps == [f"pip .[{row.extra.name}]"]
            assert "progress" not in result.stdout
        checkout.run("view", f"a{row.extensions[0]}")
        assert checkout.steps == []


def test_an_extra_that_cannot_be_installed_spoils_nothing_and_is_tried_again(checkout):
    checkout.run("view")
    assert "could not install" in checkout.run("view", "a.step", PIP_STATUS="1").stderr
    checkout.run("view", "a.step")
    assert checkout.steps == ["pip .[cad]"]


def test_changed_dependencies_are_installed(checkout):
    checkout.run("view")
    with (checkout.root / "pyproject.toml").open("a") as file:
        file.write("\n")
    checkout.run("view")
    assert checkout.steps == ["pip ."]


def test_an_interrupted_install_starts_again(checkout):
    checkout.run("view")
    result = checkout.run("test", PIP_STATUS="130")
    assert (result.returncode, result.stdout) == (1, "")
    assert checkout.run("view").returncode == 0
    assert checkout.steps == ["venv", "pip ."]


def test_a_moved_checkout_gets_a_new_environment(checkout):
    checkout.run("view")
    checkout.root = checkout.root.rename(checkout.folder / "moved")
    checkout.run("view")
    assert checkout.steps == ["venv", "pip ."]


def test_root_installs_what_is_missing(checkout):
    checkout.run("view", USER_ID="0", LIBRARIES=LIBRARIES.replace("libGL.so.1", ""))
    assert checkout.steps[0] == "dpkg --configure -a"
    assert checkout.steps[2].endswith("install -y --no-install-recommends libgl1")


def test_x_libraries_are_wanted_only_with_a_display(checkout):
    assert "libx11-6" not in checkout.run("view").stderr
    assert "libx11-6" in checkout.run("view", DISPLAY=":0").stderr


@pytest.mark.parametrize("variables", [{"USER_ID": "1000"}, {"USER_ID": "0", "APT_STATUS": "100"}])
def test_otherwise_it_says_how_and_carries_on(checkout, variables):
    result = checkout.run("view", LIBRARIES="", **variables)
    assert "sudo apt-get install -y --no-install-recommends libegl1 libgl1" in result.stderr
    assert "micromamba create" in result.stderr
    assert "viewer" in result.stdout
    assert any("apt-get" in step for step in checkout.steps) == (variables["USER_ID"] == "0")
