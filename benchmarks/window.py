"""What a frame of the real window costs, on given models or on six generated extremes.

    python benchmarks/window.py [MODEL ...] [--only CASE,...] [--profile]

Needs a display; `xvfb-run -s "-noreset -screen 0 1600x1000x24"` will do. Fails if the panels take over 3 ms.
"""

import argparse
import cProfile
import math
import os
import pstats
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import glfw  # noqa: F401 (before imgui_bundle, as in the product)
import numpy as np

import viewer
from viewer.app.files.opener import LoadOptions
from viewer.app.shell.application import Application
from viewer.app.shell.host import Host
from viewer.app.shell.preferences import Preferences
from viewer.app.state.state import State
from viewer.app.tools.curves.state import Graph
from viewer.settings import FOLDER_VARIABLE, Settings

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.support.gltf import Gltf, arm
from tests.support.sheets import sheet

BUDGET_MS = 3.0
SECONDS = 1.0  # for each view, and three frames at least


def _swing(keys: int) -> tuple[Any, Any]:
    times = np.arange(keys) / 30
    half = 0.2 * np.sin(times * 3)
    return times, np.stack([0 * half, 0 * half, np.sin(half), np.cos(half)], axis=1)


def triangles(count: int) -> Gltf:
    gltf, (positions, indices) = Gltf(), sheet(math.isqrt(count // 2) + 1)
    positions[:, 2] = np.sin(10 * positions[:, 0]) / 15
    normals = {"NORMAL": gltf.accessor(np.broadcast_to([0, 0, 1], positions.shape))}
    gltf.add("nodes", mesh=gltf.mesh(positions, normals, indices=gltf.accessor(indices, "u4")))
    gltf.clip("swing", 0, "rotation", *_swing(60))
    return gltf


def nodes(count: int, branches: int) -> Gltf:
    """Every node is an animated bone."""
    gltf = Gltf()
    for node in range(count):
        children = [*range(node * branches + 1, min((node + 1) * branches + 1, count))]
        offset = [(node % branches - (branches - 1) / 2) / 10, 0.1, 0]
        gltf.add("nodes", name=f"bone {node}", translation=offset, **({"children": children} if children else {}))
    gltf.json["nodes"][0]["mesh"] = gltf.mesh()
    gltf.clip("swing", 0, "rotation", *_swing(60))
    channels = [{"sampler": 0, "target": {"node": node, "path": "rotation"}} for node in range(count)]
    gltf.json["animations"][0]["channels"] = channels
    return gltf


def parts(count: int) -> Gltf:
    """Every node has a box of its own, in one of eight materials."""
    gltf, box = Gltf(), viewer.shapes.box()
    gltf.add("nodes", name="assembly", children=[*range(1, count + 1)])
    for shade in np.linspace(0, 1, 8).tolist():
        gltf.add("materials", pbrMetallicRoughness={"baseColorFactor": [shade, 0.5, 1 - shade, 1], "metallicFactor": 0})
    for node in range(count):
        normals, indices = {"NORMAL": gltf.accessor(box.vertices.normals)}, gltf.accessor(box.indices, "u2")
        mesh = gltf.mesh(box.vertices.positions * 0.6, normals, indices=indices, material=node % 8)
        gltf.add("nodes", name=f"part {node}", mesh=mesh, translation=[node % 25, node // 25 % 16, node // 400])
    gltf.clip("swing", 0, "rotation", *_swing(60))
    return gltf


def clips(count: int, keys: int) -> Gltf:
    gltf = arm()
    gltf.json["animations"] = []
    for number in range(count):
        gltf.clip(f"swing {number}", 1, "rotation", *_swing(keys))
    return gltf


CASES: dict[str, Callable[[], Gltf]] = {
    "triangles": partial(triangles, 5_000_000),
    "nodes": partial(nodes, 10_000, 4),
    "parts": partial(parts, 10_000),
    "chain": partial(nodes, 2_000, 1),
    "clips": partial(clips, 1_000, 30),
    "keys": partial(clips, 1, 100_000),
}


class Stopwatch:
    """Adds up this thread's processor time in some `draw` methods."""

    def __init__(self, *parts: Any) -> None:
        self.seconds = 0.0
        for part in parts:
            part.draw = partial(self._timed, part.draw)

    def _timed(self, draw: Callable[[State], None], state: State) -> None:
        start = time.thread_time()
        draw(state)
        self.seconds += time.thread_time() - start


def measure(path: Path, profile: cProfile.Profile | None) -> dict[str, float]:
    """Milliseconds: the medians of the dearest view during playback, and the longest frame after a pause."""
    state = State()
    with Host(state.window) as host:
        app = Application(host, state, Preferences(Settings(), state))
        layout, viewport = Stopwatch(app.layout), Stopwatch(app.viewport)
        start = time.perf_counter()
        app._files.start([path], LoadOptions())
        while state.loading:
            time.sleep(0.01)
            app._files.collect()
        if state.document is None:
            raise SystemExit(f"{path} did not open")
        app.draw_frame(time.perf_counter())
        opened = time.perf_counter() - start
        state.document.checked.result()

        def frame() -> float:
            start = time.perf_counter()
            app.draw_frame(time.perf_counter())
            return time.perf_counter() - start

        def view() -> tuple[float, float]:
            panels, frames, end = [], [], time.process_time() + SECONDS
            while len(frames) < 3 or time.process_time() < end:
                layout.seconds = viewport.seconds = 0.0
                frames.append(frame())
                panels.append(layout.seconds - viewport.seconds)
            return statistics.median(panels), statistics.median(frames)

        if profile:
            profile.enable()
        views = {"as opened": view()}
        model = state.document.model
        state.select(int(model.bones[-1]))
        for tab in ("inspect", "scene", "findings"):
            state.display.tab = tab
            views[tab] = view()
        state.display.tab, state.of(Graph).curves = "inspect", True
        views["curves"] = view()
        if profile:
            profile.disable()
            print({name: round(1000 * panels, 1) for name, (panels, _) in views.items()})
        state.playback.playing, resting = False, []
        while len(resting) < 2 or not app.viewport.canvas.settled:
            resting.append(frame())
            time.sleep(0.2 if len(resting) == 1 else 0)
        app._files.close()
        app.viewport.close()
    if failures := [banner.text for banner in state.banners if banner.severity == "error"]:
        raise SystemExit(failures[0])
    panels, playing = (1000 * max(column) for column in zip(*views.values(), strict=True))
    return {"open": 1000 * opened, "panels": panels, "frame": playing, "stall": 1000 * max(resting)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", nargs="*", type=Path)
    parser.add_argument("--only", help=f"some of {','.join(CASES)}")
    parser.add_argument("--profile", action="store_true", help="print where the time goes, which slows it")
    args = parser.parse_args()
    names = args.only.split(",") if args.only else [] if args.models else [*CASES]
    dearest = 0.0
    with tempfile.TemporaryDirectory() as folder:
        os.environ[FOLDER_VARIABLE] = folder
        print(f"{'ms':24}{'open':>8}{'panels':>8}{'frame':>8}{'stall':>8}")
        for path in [*args.models, *(CASES[name]().write(Path(folder, f"{name}.glb")) for name in names)]:
            profile = cProfile.Profile() if args.profile else None
            figures = measure(path, profile)
            print("{:24}{open:8.0f}{panels:8.1f}{frame:8.0f}{stall:8.0f}".format(path.stem, **figures), flush=True)
            if profile:
                pstats.Stats(profile).sort_stats("cumulative").print_stats(60)
            dearest = max(dearest, figures["panels"])
    return int(dearest > BUDGET_MS)


if __name__ == "__main__":
    sys.exit(main())
