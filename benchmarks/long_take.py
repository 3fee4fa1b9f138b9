"""Memory and time for a 30-minute take at 120 Hz: python benchmarks/long_take.py [CASE...]. See docs/performance.md."""

import argparse
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

FPS = 120
ALLOWED = 600  # MB of peak resident memory
# The command, and its exit status. A file named "edited" differs in three frames, and one named "other" in all.
CASES = {
    "bvh-equal": ("diff take.bvh take.bvh", 0),
    "bvh-edited": ("diff take.bvh edited.bvh", 1),
    "bvh-other": ("diff take.bvh other.bvh", 1),
    "glb-equal": ("diff take.glb take.glb", 0),
    "glb-edited": ("diff take.glb edited.glb", 1),
    "skinned-equal": ("diff skinned.glb skinned.glb", 0),
    "skinned-edited": ("diff skinned.glb skinned-edited.glb", 1),
    "check": ("check take.bvh", 0),
    "fix": ("fix take.bvh -o fixed.glb", 0),
    "export": ("export take.bvh -o exported.glb", 0),
    "retarget": ("export character.glb --clips-from take.bvh -o retargeted.glb", 0),
}


def write(path: Path, frames: int, joints: int) -> None:
    from tests.support import long_takes

    if path.stem == "character":
        path.write_bytes((ROOT / "assets/sample.glb").read_bytes())
        return
    edited = [frames // 2 + step for step in range(3)] if "edited" in path.stem else []
    take = long_takes.Take(frames, FPS, joints, edited=edited, seed=int(path.stem == "other"))
    if path.suffix == ".bvh":
        take.write_bvh(path)
    else:
        take.write_glb(path, skinned="skinned" in path.stem)


def measure(arguments: list[str], folder: Path) -> tuple[int, float, float]:
    """The exit status, CPU seconds and peak MB of a fresh process."""
    command = [sys.executable, "-m", "viewer", *arguments]
    environment = {"PYTHONPATH": str(ROOT), **os.environ}
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    per_mb = 1e6 if sys.platform == "darwin" else 1e6 / 1024
    return os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime, usage.ru_maxrss / per_mb


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of {', '.join(CASES)}; all if left out")
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--joints", type=int, default=65, help="51 or more")
    parser.add_argument("--folder", type=Path, help="keeps the generated files, 2 GB in all, for another run")
    args = parser.parse_args()
    if unknown := set(args.cases) - set(CASES):
        parser.error(f"there is no case {min(unknown)!r}")
    failed = []
    # Another process writes the files: on Linux a child's peak starts from its parent's.
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(1, get_context("spawn")) as writer:
        folder = args.folder or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for name in args.cases or CASES:
            command, expected = CASES[name]
            inputs, _, output = command.partition(" -o ")
            for path in (folder / word for word in inputs.split() if "." in word):
                if not path.exists():
                    writer.submit(write, path, round(args.minutes * 60 * FPS), args.joints).result()
            status, seconds, peak = measure(command.split(), folder)
            if output:
                (folder / output).unlink(missing_ok=True)
            print(f"{name:15} {seconds:5.1f} s {peak:6.0f} MB   rigscope {command}", flush=True)
            failed += [f"{name} exited with {status}"] * (status != expected)
            failed += [f"{name} took more than {ALLOWED} MB"] * (peak > ALLOWED)
    if failed:
        sys.exit("; ".join(failed))


if __name__ == "__main__":
    main()
