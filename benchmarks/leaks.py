"""Open, draw and drop 200 models in turn, and count what stays behind. Linux only. See docs/performance.md.

The models are generated in every format, unless files are given. The exit status is 1 on a leak.
"""

import argparse
import ctypes
import gc
import itertools
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from scaling import FORMATS, Size, opened, quake

import viewer
from viewer.gpu.context import headless

GL_KINDS = ("Buffer", "Texture", "VertexArray", "Framebuffer", "Renderbuffer", "Sampler", "Program", "Shader")
HIGHEST_GL_NAME = 20_000
WARM_UP = 40  # models; by then the allocator has taken what it will keep
SLACK = {"resident kB": 8000, "Python objects": 200}  # allocators and bounded caches settle slowly


def gl_objects() -> int:
    """Asks the driver, so an object that Python forgot without releasing it still counts."""
    find = ctypes.CDLL("libEGL.so.1").eglGetProcAddress
    find.restype = ctypes.c_void_p
    tests = [ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.c_uint)(find(f"glIs{kind}".encode())) for kind in GL_KINDS]
    with headless:
        return sum(exists(name) for exists in tests for name in range(1, HIGHEST_GL_NAME))


def census() -> dict[str, int]:
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)  # glibc keeps up to 40 MB that has been freed, which is no leak
    viewer.Renderer((1, 1)).close()  # releases the copies of models that have gone
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return {
        "GL objects": gl_objects(),
        "open files": len(list(Path("/proc/self/fd").iterdir())),
        "Python objects": len(gc.get_objects()),
        "resident kB": pages * os.sysconf("SC_PAGE_SIZE") // 1000,
    }


def generated(folder: Path) -> Iterator[Path]:
    size = Size(vertices=1000, joints=10, keys=10, clips=2)
    for name, (_, files) in FORMATS.items():
        yield quake.write(folder / name / "models", files(size))


def show(paths: list[Path], count: int, renderer: viewer.Renderer) -> None:
    for path in itertools.islice(itertools.cycle(paths), count):
        renderer.render(viewer.ModelInstance(opened(path)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", type=Path)
    parser.add_argument("--count", type=int, default=200)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, viewer.Renderer((128, 128)) as renderer:
        paths = arguments.models or list(generated(Path(folder)))
        show(paths, max(WARM_UP, len(paths)), renderer)  # imports and shaders are meant to stay
        before = census()
        show(paths, arguments.count, renderer)
        after = census()
    for name in before:
        print(f"{name:15}{before[name]:8} before {after[name]:8} after")
    return int(any(after[name] - before[name] > SLACK.get(name, 0) for name in before))


if __name__ == "__main__":
    sys.exit(main())
