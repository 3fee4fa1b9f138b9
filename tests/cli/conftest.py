import base64
import json
import os
import struct
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from viewer.cli import main

ROOT = Path(__file__).parents[2]


class Result(NamedTuple):
    status: int
    out: str
    err: str

    def error(self):
        """The message of a command that failed properly: status 1 and a single line."""
        assert self.status == 1
        (line,) = self.err.splitlines()
        assert line.startswith("rigscope: ")
        assert "unexpected" not in line
        return line


@pytest.fixture(autouse=True)
def _no_display(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for variable in ("DISPLAY", "WAYLAND_DISPLAY", "RIGSCOPE_DEBUG"):
        monkeypatch.delenv(variable, raising=False)


@pytest.fixture
def rigscope(capsys):
    def run(*words):
        try:
            status = main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
        return Result(status, *capsys.readouterr())

    return run


@pytest.fixture
def spawn():
    """Starts the command as a process of its own, for what concerns streams, imports and drivers."""

    def start(*words, stdout=subprocess.PIPE, python=("-m", "viewer"), **variables):
        return subprocess.Popen(
            [sys.executable, *python, *map(str, words)],
            env=os.environ | {"PYTHONPATH": str(ROOT)} | variables,
            stdout=stdout,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            start_new_session=True,  # so that a signal to its process group reaches nothing else
        )

    return start


@pytest.fixture
def finish():
    def wait(process):
        out, err = process.communicate(timeout=120)
        return Result(process.returncode, out, err)

    return wait


@pytest.fixture
def gltf(tmp_path):
    """Writes a small rig; keyword arguments replace its top-level fields, and None removes one.

    An unlit red triangle, pointing up, is skinned to `Spine`. The clip `Tip` lasts two seconds at 10 frames a
    second and turns it half round about Z; `Hold` keeps it upside down.
    """
    quarter = 0.5**0.5
    arrays = [
        ("VEC3", "f", [-1, -1, 0, 1, -1, 0, 0, 1, 0]),
        ("VEC4", "H", [1, 0, 0, 0] * 3),
        ("VEC4", "f", [1, 0, 0, 0] * 3),
        ("SCALAR", "f", [0, 0.1, 0.2, 0.3, 1, 2]),
        ("VEC4", "f", [0, 0, 0, 1] * 4 + [0, 0, quarter, quarter, 0, 0, 1, 0]),
        ("VEC4", "f", [0, 0, 1, 0] * 6),
    ]
    data, views, accessors = b"", [], []
    for kind, code, values in arrays:
        packed = struct.pack(f"<{len(values)}{code}", *values)
        count = len(values) // {"SCALAR": 1, "VEC3": 3, "VEC4": 4}[kind]
        component = {"f": 5126, "H": 5123}[code]
        accessors.append({"bufferView": len(views), "componentType": component, "count": count, "type": kind})
        views.append({"buffer": 0, "byteOffset": len(data), "byteLength": len(packed)})
        data += packed
    turn_spine = [{"sampler": 0, "target": {"node": 2, "path": "rotation"}}]
    rig = {
        "asset": {"version": "2.0"},
        "buffers": [{"byteLength": len(data), "uri": "data:;base64," + base64.b64encode(data).decode()}],
        "bufferViews": views,
        "accessors": accessors,
        "nodes": [
            {"name": "Armature", "children": [1, 4]},
            {"name": "Hips", "children": [2, 3]},
            {"name": "Spine"},
            {"name": "Tail", "translation": [0, -1, 0]},
            {"name": "Body", "mesh": 0, "skin": 0},
        ],
        "skins": [{"name": "Rig", "joints": [1, 2, 3]}],
        "meshes": [
            {
                "name": "Wedge",
                "primitives": [{"attributes": {"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2}, "material": 0}],
            }
        ],
        "materials": [
            {
                "name": "Red",
                "pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]},
                "extensions": {"KHR_materials_unlit": {}},
            }
        ],
        "animations": [
            {"name": "Tip", "samplers": [{"input": 3, "output": 4}], "channels": turn_spine},
            {"name": "Hold", "samplers": [{"input": 3, "output": 5}], "channels": turn_spine},
        ],
    }

    def write(name="rig.gltf", **fields):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({key: value for key, value in (rig | fields).items() if value is not None}))
        return path

    return write


@pytest.fixture
def skeleton(gltf):
    """Writes a file of nodes alone."""
    return lambda nodes: gltf(nodes=nodes, skins=None, meshes=None, animations=None, materials=None)


@pytest.fixture
def textured(gltf):
    """Writes the rig with a texture, `skin.png`, which is left for the test to supply."""
    material = {"name": "Fur", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}
    return gltf("model/rig.gltf", materials=[material], textures=[{"source": 0}], images=[{"uri": "skin.png"}])


@pytest.fixture
def no_driver():
    """Variables under which Linux's GL dispatcher finds no driver."""
    if sys.platform != "linux":
        pytest.skip("only Linux's driver can be hidden")
    # The second keeps glcontext from its last resort, which is whatever X server has display 0.
    return {"__EGL_VENDOR_LIBRARY_FILENAMES": os.devnull, "GLCONTEXT_LINUX_LIBX11": os.devnull}
