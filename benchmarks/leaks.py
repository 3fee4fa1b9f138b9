"""Open, draw and drop 200 models in turn, and count what stays behind. Linux only. See docs/performance.md.

The models are generated in every format, unless files are given. The exit status is 1 on a leak.
`--window` needs a display; `xvfb-run -s "-noreset -screen 0 1600x1000x24"` will do.
"""

import argparse
import ctypes
import gc
import itertools
import math
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import moderngl
from scaling import FORMATS, Size, opened, quake

import viewer
from viewer.gpu.device.context import headless
from viewer.settings import FOLDER_VARIABLE, Settings

GL_KINDS = ("Buffer", "Texture", "VertexArray", "Framebuffer", "Renderbuffer", "Sampler", "Program", "Shader")
HIGHEST_GL_NAME = 20_000
M_ARENA_MAX = -8
WARM_UP = 40  # models; by then the allocator has taken what it will keep
SLACK = {"resident kB": 8000, "Python objects": 200, "small blocks": 500}  # allocators and caches settle slowly


class Subject(NamedTuple):
    show: Callable[[Path], object]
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

    with viewer.Renderer((128, 128)) as kept:
        yield Subject(lambda path: kept.render(viewer.ModelInstance(opened(path))), count)


@contextmanager
def window() -> Iterator[Subject]:
    """Each model is opened as from the File menu, played under every tab with a bone selected, and left to rest."""
    import glfw  # noqa: F401 (before imgui_bundle, as in the product)

    from viewer.app.shell.application import Application
    from viewer.app.shell.host import SMALLEST_SIZE, Host
    from viewer.app.shell.preferences import Preferences
    from viewer.app.state.display import WindowSize
    from viewer.app.state.requests import Open
    from viewer.app.state.state import State
    from viewer.app.ui import draw_cache

    def show(path: Path) -> None:
        state.window_requests.append(Open(path))
        app.pacer.changed()
        while state.window_requests or state.loading or state.checking:
            app._turn()
        if state.document is None or state.document.path != path.absolute():
            raise SystemExit(f"{path} did not open")
        state.select(len(state.document.model.nodes) - 1)
        for state.display.tab in app.layout.tabs:
            app.draw_frame(time.perf_counter())
        state.playback.playing = False
        while not math.isinf(app.pacer.due):
            app._turn()

    def count() -> int:
        draw_cache.point.cache_clear()  # these two caches are bounded, but take hundreds of models to fill
        draw_cache.fonts_changed()
        app.viewport.canvas.device.collect()
        return gl_objects(host.ctx)

    state = State()
    with Host(WindowSize(*SMALLEST_SIZE)) as host:
        app = Application(host, state, Preferences(Settings(), state))
        yield Subject(show, count)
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


def census_after(subject: Subject, paths: list[Path], count: int) -> dict[str, int]:
    """It ends on the last of `paths`, so that the window holds the same model at every census."""
    for path in itertools.islice(itertools.cycle(paths), math.ceil(count / len(paths)) * len(paths)):
        subject.show(path)
    return census(subject)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", nargs="*", type=Path)
    parser.add_argument("--count", type=int, default=200, help="rounded up to whole rounds of the models")
    parser.add_argument("--window", action="store_true", help="measure the real window, and not a Renderer")
    arguments = parser.parse_args()
    ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)  # `malloc_trim` leaves what is free atop other threads' heaps
    with tempfile.TemporaryDirectory() as folder:
        os.environ[FOLDER_VARIABLE] = folder
        paths = arguments.models or list(generated(Path(folder)))
        with window() if arguments.window else renderer() as subject:
            before = census_after(subject, paths, WARM_UP)  # imports and shaders are meant to stay
            after = census_after(subject, paths, arguments.count)
    for name in before:
        print(f"{name:15}{before[name]:8} before {after[name]:8} after")
    return int(any(after[name] - before[name] > SLACK.get(name, 0) for name in before))


if __name__ == "__main__":
    sys.exit(main())
