"""The folder, the models and the process for a run of `random_user`.

Random keys save screenshots, export, and edit paths, so the run is fenced into its working directory: it is also
its home, a typed path that leads out is brought back in, and a write anywhere else is refused and counts as a fault.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support import archives, gltf, lending, project
from tests.support.window import ROOT, x_display

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_PATHS_CHANGED = {"os.rename": 2, "os.link": 2, "os.symlink": 2, "os.remove": 1, "os.mkdir": 1, "os.chmod": 1}


def run(folder, seed, steps):
    """Returns the finished process."""
    _write_models(folder / "models")
    with x_display() as display:
        kept = {name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH", "LANG") if name in os.environ}
        # Without the XDG variables, caches follow HOME.
        places = dict.fromkeys(("HOME", "TMPDIR", "NWN_HOME", "NWN_ROOT", "RIGSCOPE_CONFIG_DIR"), str(folder))
        environment = {**kept, **places, "DISPLAY": display, "PYTHONPATH": str(ROOT)}
        command = [sys.executable, "-B", "-X", "faulthandler", "-m", "tests.support.random_user", str(seed), str(steps)]
        return subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, text=True, timeout=120 + steps, check=False
        )


def _write_models(folder):
    project.write_project(folder)
    arm = gltf.arm().write(folder / "arm.glb")
    shutil.copy(ROOT / "assets" / "sample.glb", folder)
    lending.arm_clip(folder / "wave.glb")
    gltf.triangle().write(folder / "still é.gltf")
    odd = gltf.arm()
    odd.json["nodes"][1]["scale"] = [0, 0, 0]
    odd.json["meshes"][0]["primitives"][0]["targets"] = [{"POSITION": odd.accessor(gltf.TRIANGLE)}]
    odd.add("cameras", type="perspective", perspective={"yfov": 1, "znear": 0.1})
    odd.json["scenes"][0]["nodes"].append(odd.add("nodes", camera=0, translation=[0, 0, 5]))
    odd.add("scenes", name="bones only", nodes=[0])
    odd.clip("", 0, "translation", [0], [[0, 1, 0]])
    odd.write(folder / "odd.glb")
    members = {f"{name}.mdl": archives.marked_model(name, clip="walk") for name in ("one", "two")}
    archives.write_erf(folder / "two.hak", members)
    (folder / "cut.glb").write_bytes(arm.read_bytes()[:99])
    (folder / "blue.hdr").write_bytes(
        b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n" + bytes([4, 4, 128, 129]) * 8
    )


def _inside(path, folder):
    return Path(os.path.realpath(os.fsdecode(path))).is_relative_to(folder)


def kept_inside(path, folder):
    """The folder itself will not do: an export adds a suffix to its name."""
    inside = _inside(path, folder) and _inside(f"{path}.glb", folder) and _inside(path.parent, folder)
    return path if inside else folder / "elsewhere"


def refuse_writes_outside(folder, faults):
    def audit(event, arguments):
        count = bool(arguments[2] & _WRITING) if event == "open" else _PATHS_CHANGED.get(event, 0)
        for path in arguments[:count]:
            if not isinstance(path, int) and path != os.devnull and not _inside(path, folder):
                faults.append(f"{event} outside the run's folder: {path}")
                raise PermissionError(faults[-1])

    sys.addaudithook(audit)
