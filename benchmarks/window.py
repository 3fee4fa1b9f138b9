"""What a frame of the real window costs, on given models or on eight generated extremes.

    python benchmarks/window.py [MODEL ...] [--only CASE,...] [--views] [--profile]

    open       from asking for the file to the end of its first frame
    panels     CPU time of all but the viewport
    python     CPU time of a whole frame on a null driver, which uploads, draws, clears, copies and swaps nothing
    frame      one frame of playback
    stall      the longest frame after a pause
    headless   for a named model: `frame_ms` of peers.py, and then the frame and the stall over it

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
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import glfw  # before imgui_bundle, as in the product
import moderngl
import numpy as np
import peers

import viewer
from viewer.app.files.opener import LoadOptions
from viewer.app.shell.application import Application
from viewer.app.shell.host import Host
from viewer.app.shell.preferences import Preferences
from viewer.app.state.state import State
from viewer.app.tools.curves.state import Graph
from viewer.gpu.device.blit import Blitter
from viewer.scene.modes import Mode
from viewer.settings import FOLDER_VARIABLE, Settings

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.support.gltf import Gltf, arm
from tests.support.sheets import sheet

BUDGET_MS = 3.0
SECONDS = 1.0  # for each view, and three frames at least
REFRESH = 1 / 60  # seconds of playback between frames, at least, as on a display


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


def parts(count: int, alpha: float = 1.0) -> Gltf:
    """Every node has a box of its own, in one of eight materials."""
    gltf, box = Gltf(), viewer.shapes.box()
    gltf.binary = bytearray()  # bytes would be copied for each accessor
    gltf.add("nodes", name="assembly", children=[*range(1, count + 1)])
    for shade in np.linspace(0, 1, 8).tolist():
        finish = {"baseColorFactor": [shade, 0.5, 1 - shade, alpha], "metallicFactor": 0}
        gltf.add("materials", pbrMetallicRoughness=finish, alphaMode="BLEND" if alpha < 1 else "OPAQUE")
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
    "see-through": partial(parts, 10_000, alpha=0.3),
    "weight-map": partial(parts, 10_000),
    "chain": partial(nodes, 2_000, 1),
    "clips": partial(clips, 1_000, 30),
    "keys": partial(clips, 1, 100_000),
}
MODES: dict[str, Mode] = {"weight-map": "weights"}  # the cases that are not shown lit


class Stopwatch:
    """Adds up this thread's processor time in a part's `draw` method."""

    def __init__(self, part: Any) -> None:
        self.seconds, self._part = 0.0, part
        part.draw = partial(self._timed, part.draw)

    def remove(self) -> None:
        del self._part.draw

    def _timed(self, draw: Callable[..., None], state: State, **options: object) -> None:
        start = time.thread_time()
        draw(state, **options)
        self.seconds += time.thread_time() - start


@contextmanager
def null_driver() -> Iterator[None]:
    """The calls in which a driver does its work do nothing. Those that only set state are still made."""

    def nothing(*_arguments: object, **_options: object) -> None:
        pass

    with (
        patch.object(moderngl.VertexArray, "render", nothing),
        patch.object(moderngl.Buffer, "orphan", nothing),
        patch.object(moderngl.Buffer, "write", nothing),
        patch.object(moderngl.Framebuffer, "clear", nothing),
        patch.object(moderngl.Context, "copy_framebuffer", nothing),
        patch.object(Blitter, "blit", nothing),
        patch.object(glfw, "swap_buffers", nothing),
    ):
        yield


class Cost(NamedTuple):
    """Of a frame, in milliseconds."""

    wall: float
    cpu: float  # this thread's
    panels: float


class Player:
    """Draws the window's frames one straight after another."""

    def __init__(self, app: Application, seconds: float) -> None:
        self._app, self._state, self._seconds = app, app.state, seconds
        self._layout, self._viewport = Stopwatch(app.layout), Stopwatch(app.viewport)
        self._now = 0.0

    def open(self, path: Path) -> float:
        start, files = time.perf_counter(), self._app._files
        files.start([path], LoadOptions())
        files.collect()
        while self._state.loading:
            time.sleep(0.01)
            files.collect()
        if self._state.document is None:
            raise SystemExit(f"{path} did not open")
        self.frame()
        opened = time.perf_counter() - start
        self._state.document.checked.result()
        return 1000 * opened

    def frame(self) -> Cost:
        self._layout.seconds = self._viewport.seconds = 0.0
        start, used = time.perf_counter(), time.thread_time()
        self._now = max(start, self._now + REFRESH)
        self._app.draw_frame(self._now)
        seconds = time.perf_counter() - start, time.thread_time() - used, self._layout.seconds - self._viewport.seconds
        return Cost(*(1000 * one for one in seconds))

    def views(self) -> dict[str, Cost]:
        """The medians during playback: as opened, on three tabs with a bone selected, and with the curves."""
        state = self._state
        assert state.document is not None
        state.select(None)
        state.playback.playing, state.display.tab, state.of(Graph).curves = True, "inspect", False
        views = {"as opened": self._medians()}
        state.select(int(state.document.model.bones[-1]))
        for tab in ("inspect", "scene", "findings"):
            state.display.tab = tab
            views[tab] = self._medians()
        state.display.tab, state.of(Graph).curves = "inspect", True
        return views | {"curves": self._medians()}

    def stop_timing_panels(self) -> None:
        """Reading the processor's clock takes time too."""
        self._layout.remove()
        self._viewport.remove()

    def pause(self) -> list[float]:
        """Each frame's milliseconds, until the fine picture is on show."""
        self._state.playback.playing = False
        frames = [self.frame().wall]
        time.sleep(0.2)
        while len(frames) < 2 or not self._app.viewport.canvas.settled:
            frames.append(self.frame().wall)
        return frames

    def _medians(self) -> Cost:
        frames: list[Cost] = []
        end = time.process_time() + self._seconds
        while len(frames) < 3 or time.process_time() < end:
            frames.append(self.frame())
        return Cost(*map(statistics.median, zip(*frames, strict=True)))


def measure(
    path: Path, seconds: float = SECONDS, profile: cProfile.Profile | None = None, *, detailed: bool = False
) -> dict[str, float]:
    """Milliseconds. Those of playback are the dearest view's."""
    state = State()
    with Host(state.window) as host:
        app = Application(host, state, Preferences(Settings(), state))
        player = Player(app, seconds)
        state.display.mode = MODES.get(path.stem, "lit")
        opened, real, resting = player.open(path), player.views(), player.pause()
        player.stop_timing_panels()
        with null_driver(), profile or nullcontext():
            null = player.views()
        app._files.close()
        app.viewport.close()
    if failures := [banner.text for banner in state.banners if banner.severity == "error"]:
        raise SystemExit(failures[0])
    if detailed:
        for name, cost in real.items():
            print(f"  {name:30}{cost.panels:9.1f}{null[name].cpu:9.1f}{cost.wall:9.1f}")
        print("  after a pause:", *(f"{frame:.0f}" for frame in resting))
    return {
        "open": opened,
        "panels": max(cost.panels for cost in real.values()),
        "python": max(cost.cpu for cost in null.values()),
        "frame": max(cost.wall for cost in real.values()),
        "stall": max(resting),
    }


def against_headless(path: Path, figures: dict[str, float]) -> dict[str, float]:
    job = {"viewer": peers.OURS, "path": str(path), "view": peers.spawn(task="view", path=str(path))}
    headless = peers.spawn(**job, task="frames", size=peers.FULL)["ms"]
    return {"headless": headless, "frame/h": figures["frame"] / headless, "stall/h": figures["stall"] / headless}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", nargs="*", type=Path)
    parser.add_argument("--only", help=f"some of {','.join(CASES)}")
    parser.add_argument("--seconds", type=float, default=SECONDS, help="of CPU time, for each view")
    parser.add_argument("--views", action="store_true", help="print each view, and each frame after the pause")
    parser.add_argument("--profile", action="store_true", help="print where Python's time goes, which slows it")
    args = parser.parse_args()
    names = args.only.split(",") if args.only else [] if args.models else [*CASES]
    columns = ["open", "panels", "python", "frame", "stall"] + ["headless", "frame/h", "stall/h"] * bool(args.models)
    dearest = 0.0
    with tempfile.TemporaryDirectory() as folder:
        print(f"{'ms':23}", *(f"{column:>8}" for column in columns))
        for path in [*args.models, *(CASES[name]().write(Path(folder, f"{name}.glb")) for name in names)]:
            os.environ[FOLDER_VARIABLE] = tempfile.mkdtemp(dir=folder)
            profile = cProfile.Profile() if args.profile else None
            figures = measure(path, args.seconds, profile, detailed=args.views)
            if path in args.models:
                figures |= against_headless(path, figures)
            cells = (f"{figure:8.{0 if figure >= 100 else 1 if figure >= 5 else 2}f}" for figure in figures.values())
            print(f"{path.stem:23}", *cells, flush=True)
            if profile:
                pstats.Stats(profile).sort_stats("cumulative").print_stats(60)
            dearest = max(dearest, figures["panels"])
    return int(dearest > BUDGET_MS)


if __name__ == "__main__":
    sys.exit(main())
