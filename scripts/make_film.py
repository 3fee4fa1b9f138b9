"""Make the README's opening film: python scripts/make_film.py

It is the real window, with the sample character being scrubbed. It needs Xvfb and xdotool.
"""

# The window driver is test code, which has no annotations.
# mypy: allow-untyped-calls

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from tests.support.window import Window  # noqa: E402
from viewer.maths import Pixels  # noqa: E402
from viewer.resources.films import write_gif  # noqa: E402

OUTPUT = ROOT / "docs" / "images" / "window.gif"
SIZE = (1100, 680)
FPS = 16
STEPS = 26  # for each sweep along the timeline
MAX_BYTES = 1_500_000
ARROW = np.array([(0, 0), (0, 16), (4, 12), (7, 18), (9, 17), (7, 11), (12, 11)])


def picture(window: Window) -> Pixels:
    """A screenshot leaves the pointer out, so it is drawn in."""
    shown: Image.Image = window.screenshot().convert("RGBA")
    ImageDraw.Draw(shown).polygon((ARROW + window.state["pointer"]).ravel().tolist(), "white", "black")
    return np.asarray(shown)


def scrub(window: Window, start: float, end: float) -> Iterator[Pixels]:
    with window.holding(window.point("timeline:ruler", across=start)):
        for across in np.linspace(start, end, STEPS):
            window.move(window.point("timeline:ruler", across=across))
            yield picture(window)


def scenes(window: Window) -> Iterator[Pixels]:
    window.key("space", "Down", "Down", "Down")  # paused, on the wave
    yield from scrub(window, 0.02, 0.6)
    yield from [picture(window)] * 4
    window.click(window.state["joints"]["forearm_R"][:2])
    yield from [picture(window)] * 12
    window.choose("inspect:bone_weights")
    yield from [picture(window)] * 12
    yield from scrub(window, 0.6, 0.02)
    yield from [picture(window)] * 10


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Window(folder, ROOT / "assets" / "sample.glb", size=SIZE) as window:
        write_gif(OUTPUT, scenes(window), FPS)
    size = OUTPUT.stat().st_size
    print(f"Wrote {OUTPUT} ({size // 1000} kB)")
    if size > MAX_BYTES:
        sys.exit(f"That is over {MAX_BYTES // 1000} kB; use fewer steps or a smaller window.")


if __name__ == "__main__":
    main()
