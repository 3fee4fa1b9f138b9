"""Time rigscope beside the viewers that a Python user would pick instead. See docs/performance.md.

    first_s    process start to the first 1280x720 picture in memory
    frame_ms   seek the first clip, draw at 1280x720, read the pixels back
    scrub_ms   the same at 64x64: what a frame costs apart from filling pixels
    peak_mb    peak resident memory of the 1280x720 process
    crowd_ms   with --crowd: pose that many members, each at its own time, without drawing

A viewer that is not installed, or fails on a file, shows why.
"""

import argparse
import json
import math
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from viewers import CROWDS, VIEWERS, View

OURS = "rigscope"
FULL, TINY = (1280, 720), (64, 64)
FIRST_TIME = 0.2  # seconds into the clip
COLUMNS = ("first_s", "frame_ms", "scrub_ms", "peak_mb", "crowd_ms")

Figures = dict[str, float]


def median_ms(step: Callable[[float], object], seconds: float = 1.5) -> float:
    samples: list[float] = []
    deadline = time.perf_counter() + seconds
    while len(samples) < 5 or time.perf_counter() < deadline:
        moment = 0.05 + (len(samples) * 0.037) % 0.3  # never the same pose twice running
        start = time.perf_counter()
        step(moment)
        samples.append(time.perf_counter() - start)
    return statistics.median(samples) * 1000


def work(job: dict[str, Any]) -> Any:
    """What each fresh process does."""
    if job["task"] == "view":
        return view_of(job["path"])
    if job["task"] == "crowd":
        return median_ms(CROWDS[job["viewer"]](job["path"], job["count"]))
    width, height = job["size"]
    opened = VIEWERS[job["viewer"]](job["path"], (width, height), View(*job["view"]))
    pixels = opened.frame(FIRST_TIME)
    result = {"first_s": time.time() - job["started"]}
    if job["task"] == "frames":
        result["ms"] = median_ms(opened.frame)
        per_mb = 1024**2 if sys.platform == "darwin" else 1024
        result["peak_mb"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / per_mb
    if job.get("picture"):
        import numpy as np
        from PIL import Image

        rows = np.frombuffer(bytes(pixels), np.uint8).reshape(height, width, -1)[..., :3]
        Image.fromarray(rows[::-1] if opened.bottom_row_first else rows).save(job["picture"])
    return result


def view_of(path: str) -> View:
    """Run in a process of its own too: a child's peak memory starts from its parent's."""
    import viewer

    instance = viewer.ModelInstance(viewer.load(path))
    if instance.model.clips:
        instance.seek(0, FIRST_TIME)
    points = instance.triangles().reshape(-1, 3)
    low, high = (points.min(axis=0), points.max(axis=0)) if len(points) else instance.bounds()
    x, y, z = ((low + high) / 2).tolist()
    return View(x, y, z, math.dist(low, high) / 2 or 1.0)


def spawn(**job: Any) -> Any:
    command = [sys.executable, __file__, "--job", json.dumps({**job, "started": time.time()})]
    try:
        run = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=300)
    except subprocess.TimeoutExpired as error:
        raise RuntimeError(f"no result after {error.timeout:g} s") from error
    for line in run.stdout.splitlines():
        if line.startswith("result "):
            return json.loads(line.removeprefix("result "))
    raise RuntimeError((run.stderr.strip().splitlines() or [f"exit {run.returncode}"])[-1])


def measure(name: str, path: Path, view: View, pictures: Path | None, crowd: int) -> Figures:
    job = {"viewer": name, "path": str(path), "view": view}
    picture = pictures and str(pictures / f"{path.stem}-{name}.png")
    full = spawn(**job, task="frames", size=FULL, picture=picture)
    figures = {
        "first_s": statistics.median(spawn(**job, task="first", size=FULL)["first_s"] for _ in range(3)),
        "frame_ms": full["ms"],
        "scrub_ms": spawn(**job, task="frames", size=TINY)["ms"],
        "peak_mb": full["peak_mb"],
    }
    if crowd and name in CROWDS:
        figures["crowd_ms"] = spawn(**job, task="crowd", count=crowd)
    return figures


def ratios(figures: dict[str, Figures]) -> Figures:
    """Ours over the best peer's, column by column; below 1 is a lead."""
    peers = [row for name, row in figures.items() if name != OURS]
    if OURS not in figures or not peers:
        return {}
    theirs = {column: [row[column] for row in peers if column in row] for column in figures[OURS]}
    return {column: figures[OURS][column] / min(found) for column, found in theirs.items() if found}


def compare(path: Path, names: list[str], pictures: Path | None, crowd: int = 0) -> dict[str, Any]:
    figures: dict[str, Figures] = {}
    errors: dict[str, str] = {}
    try:
        view = View(*spawn(task="view", path=str(path)))
    except RuntimeError as error:
        return {"figures": {}, "ratios": {}, "errors": {OURS: str(error)}}
    for name in names:
        try:
            figures[name] = measure(name, path, view, pictures, crowd)
        except RuntimeError as error:
            errors[name] = str(error)
    return {"figures": figures, "ratios": ratios(figures), "errors": errors}


def show(path: Path, result: dict[str, Any]) -> None:
    print(f"{path.name:24}", *(f"{column:>9}" for column in COLUMNS))
    for name, row in [*result["figures"].items(), ("ours / best peer", result["ratios"])]:
        if row:
            print(f"  {name:22}", *(f"{row[column]:9.2f}" if column in row else f"{'-':>9}" for column in COLUMNS))
    for name, error in result["errors"].items():
        print(f"  {name:22} {error}")
    print(flush=True)


def main() -> int:
    if sys.argv[1:2] == ["--job"]:
        print("result", json.dumps(work(json.loads(sys.argv[2]))), flush=True)
        return 0
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", metavar="MODEL", nargs="+", type=Path)
    parser.add_argument("--only", metavar="NAMES", default=",".join(VIEWERS), help="the default is %(default)s")
    parser.add_argument("--pictures", metavar="DIR", type=Path, help="save what each viewer drew")
    parser.add_argument("--crowd", metavar="COUNT", type=int, default=0, help="also time posing a crowd")
    parser.add_argument("--json", action="store_true", help="print JSON instead of tables")
    args = parser.parse_args()
    names = args.only.split(",")
    if unknown := set(names) - set(VIEWERS):
        parser.error(f"no viewer is named {min(unknown)!r}; choose from {', '.join(VIEWERS)}")
    if args.pictures:
        args.pictures.mkdir(parents=True, exist_ok=True)
    results = {}
    for path in args.models:
        results[str(path)] = result = compare(path.resolve(), names, args.pictures, args.crowd)
        if not args.json:
            show(path, result)
    if args.json:
        print(json.dumps(results, indent=2))
    return int(any(OURS in result["errors"] for result in results.values()))


if __name__ == "__main__":
    sys.exit(main())
