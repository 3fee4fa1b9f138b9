"""Draw docs/images/retargeting.webp: generated motion capture, and the sample character playing it."""

# The motion capture's writer is test code, which has no annotations.
# mypy: allow-untyped-calls

import sys
import tempfile
from pathlib import Path

from PIL import Image

from viewer.cli import main as rigscope

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from tests.support.mocap import bvh  # noqa: E402

WIDTH, HEIGHT = 230, 300
TIMES = (0.25, 1.75)  # seconds


def main() -> None:
    sheet = Image.new("RGB", (2 * len(TIMES) * WIDTH, HEIGHT))
    with tempfile.TemporaryDirectory() as folder:
        take = bvh(Path(folder, "take.bvh"), frames=41, fps=20, raised=25.0, fingers=True)
        subjects = ([take, "--bones"], [ROOT / "assets/sample.glb", "--clips-from", take])
        look = ["--clip", "take", "--view", "20,8", "--background", "2b2f36", "--resolution", f"{WIDTH},{HEIGHT}"]
        for column, (time, subject) in enumerate((time, subject) for time in TIMES for subject in subjects):
            cell = Path(folder, f"{column}.png")
            if status := rigscope([*map(str, ["render", *subject, *look, "--time", time, "-o", cell])]):
                sys.exit(status)
            with Image.open(cell) as picture:
                sheet.paste(picture, (column * WIDTH, 0))
    sheet.save(ROOT / "docs/images/retargeting.webp", quality=85)


if __name__ == "__main__":
    main()
