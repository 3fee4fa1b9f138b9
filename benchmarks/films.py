"""Peak memory and scratch of a short film and of one ten times as long. On Linux. See docs/performance.md."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

SAMPLE = Path(__file__).parents[1] / "assets" / "sample.glb"
RATES = (5, 50)  # of one turn of four seconds
MOST_GROWTH = 1.25


def disk_held(pid: int, folder: str) -> int:
    """Bytes in the folder, and in the files that the process has open there but has deleted."""
    sizes = {}
    with suppress(OSError):
        opened = [link for link in Path(f"/proc/{pid}/fd").iterdir() if str(link.readlink()).startswith(folder)]
        for file in [*opened, *Path(folder).rglob("*.*")]:
            sizes[file.stat().st_ino] = file.stat().st_size
    return sum(sizes.values())


def measure(name: str, fps: int, resolution: str) -> tuple[float, float]:
    """Megabytes of memory, and of disk beyond the output's own."""
    folder, disk = tempfile.mkdtemp(), 0
    command = [sys.executable, "-m", "viewer", "render", str(SAMPLE), "-o", f"{folder}/{name}", "--turntable"]
    command += ["--frame", "0", "--fps", str(fps), "--resolution", resolution]
    process = subprocess.Popen(command, env=os.environ | {"TMPDIR": folder})
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        disk = max(disk, disk_held(process.pid, folder))
        time.sleep(0.05)
    output = sum(file.stat().st_size for file in Path(folder).iterdir())
    shutil.rmtree(folder)
    if ended[1]:
        sys.exit(f"{name} failed")
    return ended[2].ru_maxrss / 1e3, max(disk - output, 0) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--resolution", default="640,360")
    resolution, grown = parser.parse_args().resolution, []
    for name in ("a.gif", "a.webp", "a.mp4", "a####.png"):
        (short, _), (long, scratch) = (measure(name, fps, resolution) for fps in RATES)
        print(f"{name}: {short:.0f} MB, then {long:.0f} MB ({long / short:.2f}); scratch {scratch:.1f} MB", flush=True)
        if long / short > MOST_GROWTH or scratch > 1:
            grown.append(name)
    if grown:
        sys.exit(f"not flat: {', '.join(grown)}")


if __name__ == "__main__":
    main()
