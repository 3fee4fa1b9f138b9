"""Make the README's opening film: python scripts/make_film.py

It is the real window: a generated take is dropped on the sample character, and its one bad frame is found and fixed.
Clips are stepped through, not played, so the film is the same on a slow machine. It needs Xvfb and xdotool.
"""

# The window driver and the motion capture's writer are test code, which has no annotations.
# mypy: allow-untyped-calls

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from tests.support.mocap import joints, write_bvh  # noqa: E402
from tests.support.window import Window  # noqa: E402
from viewer.maths import Pixels  # noqa: E402
from viewer.resources.films import write_gif  # noqa: E402

OUTPUT = ROOT / "docs" / "images" / "window.gif"
SIZE = (1000, 620)
CAPTION_HEIGHT = 46
FPS = 15
MAX_BYTES = 2_500_000
ARROW = 1.4 * np.array([(0, 0), (0, 16), (4, 12), (7, 18), (9, 17), (7, 11), (12, 11)])
BLUE = "#2563c9"
PARKED = (750, 8)  # for the real pointer: a bare part of the menu bar, where no tooltip comes up

TAKE = "march.bvh"
TAKE_FRAMES = 48  # at twice the film's rate
BAD_FRAME = 20
FAULT = "rotation-jump"

Frames = Iterator[Pixels]


def write_take(path: Path) -> None:
    """A march on the spot. In one frame the right arm flies out, as it does when a marker is lost."""
    step = np.sin(np.linspace(0, 2 * np.pi, TAKE_FRAMES + 1))
    angles = {name: np.zeros((len(step), 3)) for name, _, _ in joints()}
    for side, sign in (("Left", 1), ("Right", -1)):
        lift = (sign * step).clip(0) ** 1.5
        angles[f"{side}UpperLeg"][:, 1], angles[f"{side}LowerLeg"][:, 1] = -70 * lift, 85 * lift
        angles[f"{side}UpperArm"][:, 0], angles[f"{side}UpperArm"][:, 2] = -55 * sign, 45 * step
        angles[f"{side}LowerArm"][:, 2] = -55 * sign + 20 * step
    angles["Spine"][:, 0], angles["Chest"][:, 2], angles["Head"][:, 0] = -4 * step, 12 * step, 8 * step
    angles["RightUpperArm"][BAD_FRAME] = (5, 0, -50)
    write_bvh(path, angles, 2 * FPS)


class Film:
    """Screenshots leave the pointer out, so it is drawn in, with the file that it drags and a caption."""

    def __init__(self, window: Window) -> None:
        self.window = window
        self.caption = ""
        self.pointer = np.array([60.0, SIZE[1] - 150.0])

    def draw(self, screenshot: Image.Image, dragged: str = "") -> Pixels:
        shown = Image.new("RGBA", (SIZE[0], SIZE[1] + CAPTION_HEIGHT), BLUE)
        shown.paste(screenshot)
        pen = ImageDraw.Draw(shown)
        pen.text((SIZE[0] / 2, SIZE[1] + CAPTION_HEIGHT / 2), self.caption, "white", ImageFont.load_default(24), "mm")
        if dragged:
            x, y = self.pointer + np.array([14, 24])
            pen.rounded_rectangle((x, y, x + 120, y + 34), 6, "white")
            pen.text((x + 60, y + 17), dragged, "black", ImageFont.load_default(19), "mm")
        pen.polygon((ARROW + self.pointer).ravel().tolist(), "white", "black")
        return np.asarray(shown)

    def hold(self, seconds: float) -> Frames:
        yield from [self.draw(self.window.screenshot())] * round(seconds * FPS)

    def glide(self, point: tuple[float, float], seconds: float = 0.6, dragged: str = "") -> Frames:
        screenshot, start = self.window.screenshot(), self.pointer
        for eased in (1 - np.cos(np.linspace(0, np.pi, round(seconds * FPS)))) / 2:
            self.pointer = start + eased * (point - start)
            yield self.draw(screenshot, dragged)

    def click(self, name: str, across: float = 0.5) -> Frames:
        self.window.wait_until_idle()
        yield from self.glide(point := self.window.point(name, across))
        yield from self.hold(0.3)
        self.window.click(point)
        self.window.move(PARKED)

    def play(self) -> Frames:
        """Once through the take, from its start."""
        self.window.key("Home")
        for _ in range(TAKE_FRAMES // 2):
            yield self.draw(self.window.screenshot())
            self.window.key("Right", "Right")


def story(window: Window) -> Frames:
    film = Film(window)
    window.move(PARKED)
    window.key("space", "Home", "b", "1")  # paused, without bones, from the front
    film.caption = "1. Drop motion capture on any humanoid"
    yield from film.glide((SIZE[0] * 0.36, SIZE[1] * 0.45), 1.4, dragged=TAKE)
    window.drop(TAKE)
    yield from film.click("offer:add")
    window.wait_for(lambda state: state["clip"] == "march" and FAULT in state["findings"], "the take and its fault")
    if window.state["playback"]["playing"]:
        window.key("space")

    film.caption = "2. It plays at once, retargeted. But one arm twitches"
    yield from list(film.play()) * 2

    film.caption = "3. The rig check has found the bad frame"
    yield from film.click("tab:findings")
    yield from film.click(f"finding:{FAULT}:0", across=0.85)
    yield from film.hold(1.6)

    film.caption = "4. Fix repairs it. The pink ghost shows how it was"
    yield from film.click(f"finding:{FAULT}:fix")
    window.wait_for(lambda state: state["idle"] and FAULT not in state["findings"], "the repair")
    yield from film.hold(2.2)

    film.caption = "5. The take is clean, and ready to export"
    window.key("Escape", "Escape")  # the ghost, and the selection
    yield from film.play()
    yield from film.hold(1)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Window(folder, ROOT / "assets" / "sample.glb", size=SIZE) as window:
        write_take(Path(folder, TAKE))
        write_gif(OUTPUT, story(window), FPS)
    size = OUTPUT.stat().st_size
    print(f"Wrote {OUTPUT} ({size // 1000} kB)")
    if size > MAX_BYTES:
        sys.exit(f"That is over {MAX_BYTES // 1000} kB; use fewer frames or a smaller window.")


if __name__ == "__main__":
    main()
