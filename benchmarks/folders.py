"""The cost of one model among 500 files and among 5,000, and of listing them. Fails if the first is not flat."""

import shutil
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).parents[1]))  # for the tests' writers

from sized_meshes import md2, md3
from sized_rigs import Size

import viewer
from viewer.batch import find_jobs
from viewer.resources.dependencies import FileDependencies

COUNTS = (500, 5000)
LOADS = 200
MOST_GROWTH = 1.5
OBJ = b"mtllib gone.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl m\nf 1 2 3\n"


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def load(job: viewer.batch.Job) -> None:
    with FileDependencies().recording():  # as the window and batches do
        viewer.load(job.path, entry=job.entry)


def measure(top: Path, suffix: str, data: bytes, count: int, *, packed: bool) -> tuple[float, float]:
    """Seconds to list them all, and to load one."""
    with zipfile.ZipFile(pack := top / f"{count}.zip", "w") as archive:
        for number in range(count):
            archive.writestr(f"model{number}{suffix}", data)
        archive.extractall(folder := top / str(count))
    named = [pack if packed else folder]
    figures = seconds(find_jobs, named), median(seconds(load, job) for job in find_jobs(named)[:LOADS])
    shutil.rmtree(folder)
    return figures


def main() -> int:
    size = Size(vertices=100, keys=2, clips=1)
    cases = [("OBJ", ".obj", OBJ), ("MD2", ".md2", md2(size)), ("MD3", ".md3", md3(size)), ("ZIP", ".obj", OBJ)]
    worst = 0.0
    with tempfile.TemporaryDirectory() as top:
        for name, suffix, data in cases:
            (_, few), (listing, many) = (measure(Path(top), suffix, data, n, packed=name == "ZIP") for n in COUNTS)
            print(f"{name}: {few * 1e3:.1f} ms, then {many * 1e3:.1f} ({many / few:.2f}); listed in {listing:.2f} s")
            worst = max(worst, many / few)
    return int(worst > MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
