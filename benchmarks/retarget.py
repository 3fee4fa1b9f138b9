"""Time retargeting: python benchmarks/retarget.py [CHARACTER]. See docs/performance.md."""

import shutil
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

import viewer  # noqa: E402
from tests.support.mocap import bvh  # noqa: E402

CLIPS = 200
ALLOWED = 1.0  # CPU seconds for the minute
LEAST_GAIN = 4.0  # of listing the folder over baking it


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def main() -> None:
    character = Path(sys.argv[1]) if sys.argv[1:] else ROOT / "assets/sample.glb"
    with tempfile.TemporaryDirectory() as scratch:
        minute = bvh(Path(scratch, "minute.bvh"), frames=7200, fps=120, fingers=True)
        short = bvh(Path(scratch, "short.bvh"), frames=600, fps=120, fingers=True)
        (folder := Path(scratch, "takes")).mkdir()
        for number in range(CLIPS):
            shutil.copyfile(short, folder / f"take {number}.bvh")
        viewer.load(character, clips_from=[short]).prepare()  # imports are not timed

        models: list[viewer.RenderModel] = []
        reading = seconds(lambda: models.append(viewer.load(character, clips_from=[minute])))
        baking = seconds(lambda: models[0].clips["minute"].tracks)
        print(f"A minute at 120 Hz: {reading:.2f} s to read both files, {baking:.2f} s to retarget")

        listing = seconds(lambda: models.append(viewer.load(character, clips_from=[folder])))
        added = [clip for clip in models[1].clips if clip.origin]
        all_of_them = seconds(lambda: [clip.tracks for clip in added])
        print(f"{len(added)} clips: {listing:.2f} s to list, {all_of_them / len(added) * 1000:.0f} ms for a first use")
        print(f"Listing is {all_of_them / listing:.1f} times faster than baking them all")

        tracemalloc.start()
        models.append(viewer.load(character, clips_from=[folder]))
        print(f"The listed model holds {tracemalloc.get_traced_memory()[0] / 1e6:.0f} MB")
    if baking >= ALLOWED or all_of_them < LEAST_GAIN * listing:
        sys.exit(f"expected the minute in under {ALLOWED:g} s, and listing at least {LEAST_GAIN:g} times faster")


if __name__ == "__main__":
    main()
