"""Do the same work again and again, and count what stays behind. Linux only. See docs/performance.md.

models      Open, draw and drop 200 in turn. They are generated in every format, unless files are given.
workspace   Open one with worn and carried objects, retargeted clips, a bone map, edits and notes; work in it; save it.
scene       Keep that scene open, and do the work and take it back.

The exit status is 1 on a leak.
`--window` needs a display; `xvfb-run -s "-noreset -screen 0 1600x1000x24"` will do.
"""

import argparse
import ctypes
import gc
import math
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import moderngl
from scaling import FORMATS, Size, opened, quake

import viewer
from tests.support.project import write_project
from viewer.animation.retarget.bone_map import BoneMap
from viewer.editing.applying import apply_edits
from viewer.editing.edits import CloseLoop, MirrorClip, ReweightStrays
from viewer.gpu.device.context import headless
from viewer.loading.external_clips import with_bone_map
from viewer.scene import notes
from viewer.scene.workspace import read_workspace, write_workspace
from viewer.settings import FOLDER_VARIABLE, Settings

GL_KINDS = ("Buffer", "Texture", "VertexArray", "Framebuffer", "Renderbuffer", "Sampler", "Program", "Shader")
HIGHEST_GL_NAME = 20_000
M_ARENA_MAX = -8
RASTERIZER_DISCARD = 0x8C89
WARM_UP = 40  # models; by then the allocator has taken what it will keep
WARM_ROUNDS = 8  # likewise, of work
PARTS = ("models", "workspace", "scene")
SLACK = {"resident kB": 8000, "Python objects": 200, "small blocks": 500}  # allocators and caches settle slowly


class Subject(NamedTuple):
    show: Callable[[Path], object]
    open_workspace: Callable[[Path], object]
    work: Callable[[Path], object]  # in the open workspace, with the files of this folder, and leaves it as it was
    gl_objects: Callable[[], int]  # counted once it has let go of all that it can


def gl_objects(ctx: moderngl.Context) -> int:
    """Asks the driver, so an object that Python forgot without releasing it still counts."""
    find = ctx.mglo._context.load_opengl_function
    tests = [ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.c_uint)(find(f"glIs{kind}")) for kind in GL_KINDS]
    return sum(exists(name) for exists in tests for name in range(1, HIGHEST_GL_NAME))


@contextmanager
def renderer() -> Iterator[Subject]:
    def count() -> int:
        viewer.Renderer((1, 1)).close()  # releases the copies of models that have gone
        with headless as ctx:
            return gl_objects(ctx)

    def open_workspace(path: Path) -> None:
        scenes[:] = [viewer.load_workspace(path)]
        write_workspace(read_workspace(path), path)

    def work(folder: Path) -> None:
        scene = scenes[0]
        remapped = with_bone_map(scene.objects[0].model, BoneMap.read(folder / "hero.bonemap.json"))
        added = scene.add(viewer.fix(apply_edits(remapped, [MirrorClip("take")]).model)[0])
        added.instance.seek("take mirrored", 0.5)
        kept.render(scene)
        viewer.export_glb(scene.to_model(), folder / "out.glb")
        scene.remove(added)
        notes.Review().merged(notes.read(folder / "hero.rigscope-notes"))

    scenes: list[viewer.Scene] = []
    with viewer.Renderer((128, 128)) as kept:
        yield Subject(lambda path: kept.render(viewer.ModelInstance(opened(path))), open_workspace, work, count)


@contextmanager
def window() -> Iterator[Subject]:
    """Each model is opened as from the File menu, played under every tab with a bone selected, and left to rest."""
    import glfw  # noqa: F401 (before imgui_bundle, as in the product)

    from viewer.app.files.adding import add_object
    from viewer.app.shell.application import Application
    from viewer.app.shell.commands import issue
    from viewer.app.shell.host import SMALLEST_SIZE, Host
    from viewer.app.shell.preferences import Preferences
    from viewer.app.state.display import WindowSize
    from viewer.app.state.requests import Open
    from viewer.app.state.state import State
    from viewer.app.tools.edits.state import repair
    from viewer.app.tools.retarget.state import set_bone_map
    from viewer.app.tools.review.state import take_in
    from viewer.app.ui import draw_cache

    def settle() -> None:
        app.pacer.changed()
        busy = True
        while busy or state.window_requests:
            app._turn()
            app._files.collect()  # which tells the state of a reading that has just begun
            busy = state.loading or state.unread or state.editing or state.baking or state.checking

    def look_and_rest() -> None:
        state.select(len(state.document.model.nodes) - 1)
        for state.display.tab in app.layout.tabs:
            app.draw_frame(time.perf_counter())
        state.playback.playing, state.banners = False, []
        app.pacer.set_alarm("notice", 0)
        while not math.isinf(app.pacer.due):
            app._turn()

    def show(path: Path) -> None:
        state.window_requests.append(Open(path))
        settle()
        if state.document is None or state.document.path != path.absolute():
            raise SystemExit(f"{path} did not open")
        look_and_rest()

    def open_workspace(path: Path) -> None:
        state.window_requests.append(Open(path))
        settle()
        issue(state, "save")

    def work(folder: Path) -> None:
        steps = (
            lambda: add_object(state, folder / "prop.glb", "beside"),
            lambda: set_bone_map(state, BoneMap(arm_spread=10)),
            lambda: state.add_edits(MirrorClip("take")),
            lambda: repair(state, [ReweightStrays(), CloseLoop("walk")]),
            lambda: state.annotate(notes.Review()),
            lambda: take_in(state, folder / "hero.rigscope-notes"),
        )
        for step in steps:
            step()
            settle()
            state.history.end_step()
        if len(state.history.past) != len(steps):
            raise SystemExit(f"the work was not done: {state.banners}")
        look_and_rest()
        while state.history.past:
            issue(state, "undo")
        settle()
        look_and_rest()

    def count() -> int:
        draw_cache.point.cache_clear()  # these two caches are bounded, but take hundreds of models to fill
        draw_cache.fonts_changed()
        app.viewport.canvas.device.collect()
        return gl_objects(host.ctx)

    state = State()
    with Host(WindowSize(*SMALLEST_SIZE)) as host:
        app = Application(host, state, Preferences(Settings(), state))
        host.ctx.enable_direct(RASTERIZER_DISCARD)  # filling pixels would take most of the time
        yield Subject(show, open_workspace, work, count)
        app._files.close()
        app.viewport.close()


def census(subject: Subject) -> dict[str, int]:
    gc.collect()
    objects = subject.gl_objects()
    gc.collect()
    sys._clear_type_cache()
    ctypes.CDLL(None).malloc_trim(0)  # glibc keeps up to 40 MB that has been freed, which is no leak
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return {
        "GL objects": objects,
        "open files": len(list(Path("/proc/self/fd").iterdir())),
        "threads": len(list(Path("/proc/self/task").iterdir())),
        "Python objects": len(gc.get_objects()),
        "small blocks": sys.getallocatedblocks(),  # these include what extensions lose, which the collector cannot see
        "resident kB": pages * os.sysconf("SC_PAGE_SIZE") // 1000,
    }


def generated(folder: Path) -> Iterator[Path]:
    size = Size(vertices=1000, joints=10, keys=10, clips=2)
    for name, (_, files) in FORMATS.items():
        yield quake.write(folder / name / "models", files(size))


def leaks(subject: Subject, title: str, one_round: Callable[[], object], warm_up: int, rounds: int) -> bool:
    """Imports and shaders are meant to stay, so it warms up first."""
    counts = []
    for repeats in (warm_up, rounds):
        for _ in range(repeats):
            one_round()
        counts.append(census(subject))
    before, after = counts
    grown = [name for name in before if after[name] - before[name] > SLACK.get(name, 0)]
    print(title)
    for name in before:
        print(f"  {name:15}{before[name]:8} before {after[name]:8} after{'   LEAK' * (name in grown)}", flush=True)
    return bool(grown)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", nargs="*", type=Path)
    parser.add_argument("--count", type=int, default=200, help="rounded up to whole rounds of the models")
    parser.add_argument("--rounds", type=int, default=30, help="of the work in a workspace, and in a scene")
    parser.add_argument("--only", choices=PARTS)
    parser.add_argument("--window", action="store_true", help="measure the real window, and not a Renderer")
    arguments = parser.parse_args()
    ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)  # `malloc_trim` leaves what is free atop other threads' heaps
    with tempfile.TemporaryDirectory() as folder:
        os.environ[FOLDER_VARIABLE] = folder
        paths, workspace = arguments.models or list(generated(Path(folder))), write_project(Path(folder, "project"))
        with window() if arguments.window else renderer() as subject:
            work, reopen = partial(subject.work, workspace.parent), partial(subject.open_workspace, workspace)
            model_rounds = [math.ceil(count / len(paths)) for count in (WARM_UP, arguments.count)]
            parts = {
                "models": (lambda: [subject.show(path) for path in paths], *model_rounds),
                "workspace": (lambda: (reopen(), work()), WARM_ROUNDS, arguments.rounds),
                "scene": (work, WARM_ROUNDS, arguments.rounds),
            }
            found = []
            for name in [arguments.only] if arguments.only else PARTS:
                if name == "scene":
                    reopen()
                found.append(leaks(subject, name, *parts[name]))
    return int(any(found))


if __name__ == "__main__":
    sys.exit(main())
