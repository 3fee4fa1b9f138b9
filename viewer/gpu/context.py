"""The process's one headless OpenGL context."""

import ctypes
import os
import sys
import threading
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import moderngl

_LINUX = sys.platform.startswith("linux")


class GraphicsError(RuntimeError):
    """OpenGL cannot draw the picture. The message is one line, with the cause and the remedy."""


class HeadlessContext:
    """`with` makes it current, on any thread, and afterwards gives the thread back the context it had."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._depth = 0
        self._restore: Callable[[], object] | None = None
        self._ctx: moderngl.Context | None = None

    def __enter__(self) -> moderngl.Context:
        self._lock.acquire()
        self._depth += 1
        try:
            if self._depth == 1:
                self._restore = _set_aside_current() if _LINUX else None
            if self._ctx is None:
                self._ctx = _create()
                # A new context is current; leaving it shows the driver that it is free for any thread.
                self._ctx.__exit__(None, None, None)
            if self._depth == 1:
                self._ctx.__enter__()
        except BaseException:
            self.__exit__()
            raise
        return self._ctx

    def __exit__(self, *exception: object) -> None:
        self._depth -= 1
        try:
            if self._depth == 0:
                if self._ctx is not None:
                    self._ctx.__exit__(None, None, None)
                if self._restore is not None:
                    self._restore()
        finally:
            self._lock.release()


# With two contexts, one would silently read the other's buffers.
headless = HeadlessContext()


def _create() -> moderngl.Context:
    # libEGL can look up every GL function, so libGL and the X libraries behind it are not needed.
    egl: dict[str, Any] = {"backend": "egl", "libgl": "libEGL.so.1", "libegl": "libEGL.so.1"}
    failures = []
    for settings in (egl, {}) if _LINUX else ({},):
        try:
            return moderngl.create_context(require=330, standalone=True, **settings)
        except Exception as error:  # glcontext raises nothing more exact
            failures.append(" ".join(str(error).split()))
    remedy = (
        "install Mesa (on Debian or Ubuntu: sudo apt install libegl1 libgl1-mesa-dri libgl1)"
        if _LINUX
        else "install or update the graphics driver"
    )
    raise GraphicsError(f"no OpenGL 3.3 driver could be started ({failures[0]}); {remedy}")


def _set_aside_current() -> Callable[[], object] | None:
    """Release a window's context, and return what makes it current again.

    On Linux the driver refuses an EGL context while a GLX one is current, and glcontext neither notices
    that nor restores what it replaces.
    """
    for library, prefix in (("libEGL.so.1", "egl"), ("libGLX.so.0", "glX")):
        api = _loaded(library, prefix)
        context = api and api["GetCurrentContext"]()
        if not api or not context:
            continue
        display = api["GetCurrentDisplay"]()
        if prefix == "egl":
            make_current = api["MakeCurrent"]
            draw, read = (api["GetCurrentSurface"](which) for which in (0x3059, 0x305A))
        else:
            make_current = api["MakeContextCurrent"]
            draw, read = api["GetCurrentDrawable"](), api["GetCurrentReadDrawable"]()
        make_current(display, None, None, None)
        return partial(make_current, display, draw, read, context)
    return None


class _Functions(dict[str, Any]):
    """A library's functions, all of whose arguments and results are handles."""

    def __init__(self, library: ctypes.CDLL, prefix: str) -> None:
        super().__init__(library=library)
        self._prefix = prefix

    def __missing__(self, name: str) -> Any:
        function = self[name] = self["library"][self._prefix + name]
        function.restype = ctypes.c_void_p
        if name.startswith("Make"):
            function.argtypes = [ctypes.c_void_p] * 4
        return function


@cache
def _loaded(library: str, prefix: str) -> _Functions | None:
    try:
        return _Functions(ctypes.CDLL(library, os.RTLD_LAZY), prefix)
    except OSError:
        return None
