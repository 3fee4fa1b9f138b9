"""Time a frame with overlays beside a plain one, and fail if they cost too much. See docs/performance.md."""

import argparse
import sys
from collections.abc import Sequence

import numpy as np
from peers import FULL, median_ms

import viewer
from viewer.gpu.overlays import Backdrop, Bones, Grid, GroundShadow, OnionSkins, RootPath, Trails
from viewer.gpu.overlays.names import BoneNames
from viewer.gpu.passes.overlay import Overlay

MOST_FOR_ALL, MOST_FOR_A_SKIN = 2.0, 1.5  # in plain frames
SKINS = 4


def frame_ms(renderer: viewer.Renderer, instance: viewer.ModelInstance, overlays: Sequence[Overlay]) -> float:
    clip = instance.clip

    def step(moment: float) -> None:
        instance.seek(clip, moment)
        renderer.render(instance, overlays=[Backdrop(), *overlays])

    return median_ms(step, 0.4)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--clip", help="the default is the model's own choice")
    args = parser.parse_args()
    model = viewer.load(args.model)
    instance, ground = viewer.ModelInstance(model), Grid.under(model)
    instance.seek(args.clip or model.default_clip)
    trailed = tuple(model.bones[-4:].tolist())
    everything: list[Overlay] = [
        ground,
        GroundShadow([instance], ground),
        RootPath(instance, ground.centre[1]),
        Trails(instance, trailed),
        Bones(instance, selected=trailed[-1], axes=True),
        BoneNames(instance),
    ]
    cases = [], everything, [OnionSkins(instance, SKINS // 2, wrap=True)]
    with viewer.Renderer(FULL, samples=1) as renderer:
        plain, full, onion = np.min([[frame_ms(renderer, instance, case) for case in cases] for _ in range(3)], axis=0)
    together, each = full / plain, (onion - plain) / SKINS / plain
    print(f"plain frame: {plain:.1f} ms")
    print(f"grid, shadow, root path, trails, bones, axes and names: {together:.2f} frames (at most {MOST_FOR_ALL})")
    print(f"each onion skin: {each:.2f} frames more (at most {MOST_FOR_A_SKIN})")
    return int(together > MOST_FOR_ALL or each > MOST_FOR_A_SKIN)


if __name__ == "__main__":
    sys.exit(main())
