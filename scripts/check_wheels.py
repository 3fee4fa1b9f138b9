"""Check that rigscope and its extras install from wheels alone, on each system and Python that it serves. Needs uv.

python scripts/check_wheels.py
"""

import itertools
import os
import shutil
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).parents[1] / "pyproject.toml"
PLATFORMS = ("x86_64-pc-windows-msvc", "aarch64-apple-darwin", "x86_64-manylinux_2_28")
PYTHONS = ("3.11", "3.12", "3.13", "3.14")
EXTRAS = ("dask", "ktx2", "mp4")
OLDEST_MACOS = "14.0"


def resolve(uv: str, platform: str, python: str, *options: str) -> set[str]:
    """The packages that would be installed, as `name==version`."""
    command = [uv, "pip", "compile", str(PROJECT), "--no-header", "--no-annotate", "--no-python-downloads", *options]
    command += [f"--python-platform={platform}", f"--python-version={python}", *(f"--extra={name}" for name in EXTRAS)]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS}
    return set(subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout.split())


def obstacle(uv: str, platform: str, python: str) -> str:
    """Empty if all is well. pip prefers a newer source to an older wheel, so the newest versions must have wheels."""
    try:
        built = resolve(uv, platform, python) - resolve(uv, platform, python, "--only-binary=:all:")
    except subprocess.CalledProcessError as error:
        return error.stderr.strip() or str(error)
    return f"no wheel for {', '.join(sorted(built))}" if built else ""


def main() -> int:
    uv = shutil.which("uv")
    if uv is None:
        sys.exit("uv is not on the path; install it with: pip install uv")
    failed = False
    for platform, python in itertools.product(PLATFORMS, PYTHONS):
        reason = obstacle(uv, platform, python)
        print(f"{platform:24} {python}  {reason or 'ok'}")
        failed |= bool(reason)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
