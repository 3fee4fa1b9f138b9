"""The process's one headless OpenGL context."""

import ctypes
import os
import sys
import threading
from collections.abc import Callable
from typing import Any

import moderngl

from viewer.gpu.device import window_context

_SOFTWARE_DRIVERS = ("llvmpipe", "softpipe", "swiftshader", "software", "basic render")
_MOST_DEVICES = 32


class GraphicsError(RuntimeError):
    """OpenGL cannot draw the picture. The message is one line, with the cause and the remedy."""


def is_software(ctx: moderngl.Context) -> bool:
    """Whether the CPU does the drawing."""
    return any(name in ctx.info["GL_RENDERER"].lower() for name in _SOFTWARE_DRIVERS)


def gl_function(ctx: moderngl.Context, name: str, *arguments: Any) -> Callable[..., None] | None:
    """A call that moderngl does not wrap, given its ctypes argument types; None if it cannot be looked up."""
    loader = getattr(getattr(ctx.mglo, "_context", None), "load_opengl_function", None)
    address = loader(name) if loader else None
    return ctypes.CFUNCTYPE(None, *arguments)(address) if address else None


class HeadlessContext:
    """`with` makes it current, on any thread, and afterwards gives the thread back the context it had."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._depth = 0
        self._restore: Callable[[], object] | None = None
        self._ctx: moderngl.Context | None = None
        self._process: int | None = None  # the one that started the driver

    def __enter__(self) -> moderngl.Context:
        # The driver's threads do not survive a fork, and the child would wait for them, or for the lock, for ever.
        if self._process not in (None, os.getpid()):
            raise GraphicsError(
                "a forked process cannot draw once its parent has used OpenGL; "
                'start it with multiprocessing.get_context("spawn")'
            )
        self._lock.acquire()
        self._depth += 1
        try:
            if self._depth == 1:
                self._restore = window_context.set_aside()
            if self._ctx is None:
                self._process = os.getpid()
                self._ctx = _create()
                window_context.set_aside()  # it is born current, and would be restored on leaving
            if self._depth == 1:
                self._ctx.mglo.__enter__()
        except BaseException:
            self.__exit__()
            raise
        return self._ctx

    def __exit__(self, *exception: object) -> None:
        self._depth -= 1
        try:
            if self._depth == 0:
                if self._ctx is not None:
                    self._ctx.mglo.__exit__(None, None, None)
                if self._restore is not None:
                    self._restore()
        finally:
            self._lock.release()


# With two contexts, one would silently read the other's buffers.
headless = HeadlessContext()


def _create() -> moderngl.Context:
    attempts: list[dict[str, Any]] = [{}]
    remedy = "install or update the graphics driver"
    if sys.platform.startswith("linux"):
        # libEGL can look up every GL function, so libGL and the X libraries behind it are not needed.
        egl = {"backend": "egl", "libgl": "libEGL.so.1", "libegl": "libEGL.so.1"}
        # A card may lack its driver, or be closed to this user. Mesa lists its software driver after the cards.
        attempts = [{**egl, "device_index": index} for index in range(_MOST_DEVICES)]
        remedy = "install Mesa (on Debian or Ubuntu: sudo apt install libegl1 libgl1-mesa-dri libgl1)"
        os.environ.setdefault("EGL_LOG_LEVEL", "fatal")  # Mesa would print a warning for each driver it tries
    errors = []
    for settings in attempts:
        try:
            return moderngl.create_context(require=330, standalone=True, **settings)
        except Exception as error:  # glcontext raises nothing more exact
            errors.append(error)
    cause = " ".join(str(errors[0]).split())
    raise GraphicsError(f"no OpenGL 3.3 driver could be started ({cause}); {remedy}") from errors[0]
