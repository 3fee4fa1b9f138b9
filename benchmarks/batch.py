"""Time `rigscope check` on a folder with one worker and with two. See docs/performance.md."""

import argparse
import json
import subprocess
import sys
import time

WANTED = 1.6


def timed_check(folder: str, workers: int) -> tuple[float, list[object]]:
    command = [sys.executable, "-m", "viewer", "check", folder, "--json", "--jobs", str(workers)]
    start = time.perf_counter()
    result = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    seconds = time.perf_counter() - start
    if result.returncode not in (0, 1):
        sys.exit(result.stderr)
    return seconds, json.loads(result.stdout)["files"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    folder = parser.parse_args().folder
    # Two go first, so that a cold disk cache counts against the ratio.
    two, files = timed_check(folder, 2)
    one, same_files = timed_check(folder, 1)
    print(f"{len(files)} files: one core {one:.1f} s, two cores {two:.1f} s, {one / two:.2f} times faster")
    if files != same_files:
        sys.exit("the two runs found different things")
    if one / two < WANTED:
        sys.exit(f"expected at least {WANTED}")


if __name__ == "__main__":
    main()
