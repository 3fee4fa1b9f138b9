"""What `pyproject.toml` asks for. `scripts/check_wheels.py` asks the package index about the wheels themselves."""

import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))["project"]
REQUIRED = {requirement.name: requirement.specifier for requirement in map(Requirement, PROJECT["dependencies"])}


@pytest.mark.parametrize(
    ("name", "version"),
    [
        pytest.param("glfw", "2.7.0", id="glfw without get_platform"),
        pytest.param("imgui-bundle", "1.92.5", id="imgui-bundle without imguizmo"),
        pytest.param("moderngl", "5.8.2", id="moderngl without a positional offset"),
    ],
)
def test_versions_that_fail_are_ruled_out(name, version):
    assert version not in REQUIRED[name]


def test_lzx_needs_no_package_that_lacks_a_wheel_for_python_3_14():
    assert "pylibmspack" not in REQUIRED
