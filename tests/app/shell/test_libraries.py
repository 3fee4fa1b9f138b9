"""Each case takes a process, as a library loads only once."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.window import ROOT

SCRIPT = """
from viewer.app.shell.libraries import load_libraries
load_libraries()
import glfw
print(glfw.get_version_string().decode())
"""


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere there is one kind of display")
@pytest.mark.parametrize(("display", "expected"), [("unopened", "X11"), ("", "Wayland")])
def test_the_libraries_load_on_a_wayland_desktop(display, expected):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYGLFW")}
    environment |= {"XDG_SESSION_TYPE": "wayland", "WAYLAND_DISPLAY": "unopened", "DISPLAY": display}
    assert expected in subprocess.check_output([sys.executable, "-c", SCRIPT], env=environment, cwd=ROOT, text=True)


AS_ON_MACOS = """
import types
from viewer.app.shell import libraries, start
libraries.sys = types.SimpleNamespace(platform="darwin")
start.load_libraries()
import glfw
print(glfw.library.glfw._name)
"""


def test_macos_uses_the_one_glfw_that_imgui_bundle_links_to():
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYGLFW")}
    library = subprocess.check_output([sys.executable, "-c", AS_ON_MACOS], env=environment, cwd=ROOT, text=True)
    assert Path(library.strip()).parent.name == "imgui_bundle"
