"""Take the manual's pictures: python scripts/make_walkthrough.py [tour] [elbow] [loop] [foot]

Each is the real window, driven through the sample character or a copy with one fault planted in it.
A fault is then fixed, which gives a second picture.
It needs Xvfb and xdotool.
"""

# The window driver is test code, which has no annotations.
# mypy: allow-untyped-calls

import argparse
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image
from sample import body, clips, glb, head
from sample.shapes import Part
from sample.skeleton import REST, Pose

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from tests.support.window import Window  # noqa: E402

SIZE = (1200, 750)


def character(parts: list[Part], clip: str, poses: list[Pose]) -> bytes:
    return glb.encode(body=head.fur() + parts, face=head.features(), clips={clip: poses})


def with_stray_weights(part: Part) -> Part:
    """The few points under the right elbow, if the part has them, mostly follow the thigh."""
    if "forearm_R" not in part.weights:
        return part
    distances = np.linalg.norm(part.points - REST.place("forearm_R", (0, -0.04, 0)), axis=-1)
    stray = 0.8 * (distances <= np.sort(distances, axis=None)[2])
    weights = {name: weight * (1 - stray) for name, weight in part.weights.items()}
    return replace(part, weights=weights | {"thigh_R": stray})


def spiked_elbow() -> bytes:
    return character([with_stray_weights(part) for part in body.parts()], "wave", clips.bake_all()["wave"])


def popping_loop() -> bytes:
    """A stray key throws the head aside just before the walk starts again."""
    poses = clips.bake_all()["walk"]
    poses[27].turn("head", y=30)
    return character(body.parts(), "walk", poses)


def sliding_foot() -> bytes:
    """A walk that travels, at a speed that only the right foot's stride matches."""
    gait, poses = clips.WALK, []
    for cycles in np.arange(2 * clips.FPS + 1) / clips.FPS:
        pose = clips.travel(gait, cycles % 1)
        clips.stride(pose, "L", replace(gait, front=0.02, back=-0.07), cycles % 1)
        pose.move("hips", z=cycles * (gait.front - gait.back) / gait.stance)
        poses.append(pose)
    return character(body.parts(), "walk", poses)


def go_to_frame(window: Window, frame: int) -> None:
    window.click("timeline:frame")
    window.type(str(frame))


def pick(window: Window, bone: str) -> None:
    window.wait_until_idle()
    assert window.click(window.state["joints"][bone][:2])["selected"] == bone


def show_the_panels(window: Window) -> None:
    go_to_frame(window, 20)
    pick(window, "forearm_R")
    window.move(window.point("tab:inspect"))  # off the bones


def find_the_spike(window: Window) -> None:
    go_to_frame(window, 30)
    window.key("1")
    pick(window, "forearm_R")
    window.choose("inspect:bone_weights")
    window.key("b")
    x, y = window.state["joints"]["forearm_R"][:2]
    state = window.click((x + 6, y + 33))  # the spike's tip
    assert state["vertex"] is not None


def find_the_pop(window: Window) -> None:
    go_to_frame(window, 27)
    pick(window, "head")
    window.choose("inspect:curves")
    window.wait_until_idle()
    window.move(window.point("curves:plot", across=0.9))


def find_the_slide(window: Window) -> None:
    go_to_frame(window, 40)
    pick(window, "toe_L")
    window.choose("inspect:trails")
    window.key("3", "5")
    window.wait_until_idle()
    x, y = window.state["joints"]["toe_L"][:2]
    window.move((x + 60, y + 30))
    for _ in range(3):
        window.xdotool("click", 4)  # the wheel
    window.move((x, y + 110))  # off the bones


def fix(window: Window, code: str) -> None:
    window.wait_for(lambda state: code in state["findings"], f"the rig check to find {code}")
    window.choose("tab:findings", f"finding:{code}:fix")
    window.wait_for(lambda state: state["idle"] and code not in state["findings"], f"{code} to go")
    window.move("tab:findings")


WALKTHROUGHS = {
    "tour": ((ROOT / "assets" / "sample.glb").read_bytes, show_the_panels, None),
    "elbow": (spiked_elbow, find_the_spike, "weights-stray"),
    "loop": (popping_loop, find_the_pop, "rotation-jump"),
    "foot": (sliding_foot, find_the_slide, "foot-slide"),
}


def take_pictures(name: str, folder: Path) -> dict[str, Image.Image]:
    build, work_through, code = WALKTHROUGHS[name]
    model = folder / f"{name}.glb"
    model.write_bytes(build())
    with Window(folder, model, size=SIZE) as window:
        window.key("space")
        work_through(window)
        pictures = {name: window.screenshot()}
        if code is not None:
            fix(window, code)
            pictures[f"{name}-fixed"] = window.screenshot()
    return pictures


def main() -> None:
    parser = argparse.ArgumentParser(description="Take the pictures of the manual's tour and walk-throughs.")
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(WALKTHROUGHS)}; all by default")
    parser.add_argument("--models", type=Path, help="a folder in which to keep the faulty models")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(WALKTHROUGHS):
        parser.error(f"no such walk-through: {', '.join(sorted(unknown))}")
    for name in arguments.names or WALKTHROUGHS:
        with tempfile.TemporaryDirectory() as scratch:
            for stem, picture in take_pictures(name, Path(scratch)).items():
                picture.save(output := ROOT / "docs" / "images" / f"{stem}.webp", quality=92)
                print(f"Wrote {output} ({output.stat().st_size // 1000} kB)")
            if arguments.models:
                arguments.models.mkdir(parents=True, exist_ok=True)
                (arguments.models / f"{name}.glb").write_bytes((Path(scratch) / f"{name}.glb").read_bytes())


if __name__ == "__main__":
    main()
