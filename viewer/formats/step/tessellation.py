"""Tessellation by cascadio, in a process of its own: OpenCASCADE prints as it reads, and can crash or hang."""

import struct
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from viewer.formats.contract import DAMAGED, REMEDY
from viewer.model import ModelError, limits

_SECONDS, _SECONDS_PER_MEGABYTE = 60, 30
_NO_LIBRARY = 30  # the program's exit status

# The deflection is relative to each edge's size, so that a watch and a ship are equally smooth.
_PROGRAM = f"""
import pathlib, sys
try:
    import cascadio
except ImportError:
    sys.exit({_NO_LIBRARY})
glb = cascadio.load(sys.stdin.buffer.read(), tol_linear=0.005, tol_angular=0.3, tol_relative=True)
pathlib.Path(sys.argv[1]).write_bytes(glb)
"""


def tessellate(step: bytes) -> bytes:
    """A GLB file, in metres and in the STEP file's axes. Raises `ModelError`."""
    seconds = _SECONDS + _SECONDS_PER_MEGABYTE * len(step) // 1_000_000
    try:
        with TemporaryDirectory(prefix="rigscope-") as folder:
            output = Path(folder, "model.glb")
            run = subprocess.run(
                [sys.executable, "-P", "-c", _PROGRAM, output],
                input=step,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                timeout=seconds,
            )
            if run.returncode == _NO_LIBRARY:
                raise ModelError(
                    "cascadio is installed but does not start; run: pip install --force-reinstall cascadio"
                )
            if b"ERR StepFile" in run.stdout:  # its parser skips what it cannot read, be that a face or the unit
                raise ModelError(f"its syntax is broken, so {DAMAGED}; {REMEDY}")
            if run.returncode or not (size := output.stat().st_size):
                raise ModelError(f"OpenCASCADE cannot read it, so it is damaged or holds no shape; {REMEDY}")
            limits.check("unpacked_bytes", size)
            glb = output.read_bytes()
    except subprocess.TimeoutExpired as error:
        raise ModelError(f"OpenCASCADE had not read it after {seconds} s; export it as glTF or STL") from error
    except OSError as error:
        raise ModelError(f"cannot be converted ({error.strerror}); check that the temporary folder has room") from error
    if b'"meshes"' not in glb[: 20 + struct.unpack_from("<I", glb, 12)[0]]:
        raise ModelError("it has no solids or surfaces; export it again with them")
    return glb
