"""Stepping round a window's OpenGL context, which glcontext would replace without a word.

On Linux it is worse: the driver refuses an EGL context while a GLX one is current, and nothing reports that.
"""

import ctypes
import sys
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple


class _Api(NamedTuple):
    library: str
    make_current: str
    # For each argument of `make_current`, the call that gives its present value. The context comes last.
    arguments: tuple[tuple[Any, ...], ...]
    has_display: bool = False  # as its first argument, which releasing needs too


_EGL_SURFACES = (("eglGetCurrentSurface", 0x3059), ("eglGetCurrentSurface", 0x305A))
_GLX_DRAWABLES = (("glXGetCurrentDrawable",), ("glXGetCurrentReadDrawable",))
_EGL = _Api(
    "libEGL.so.1", "eglMakeCurrent", (("eglGetCurrentDisplay",), *_EGL_SURFACES, ("eglGetCurrentContext",)), True
)
_GLX = _Api(
    "libGLX.so.0",
    "glXMakeContextCurrent",
    (("glXGetCurrentDisplay",), *_GLX_DRAWABLES, ("glXGetCurrentContext",)),
    True,
)
_WGL = _Api("opengl32", "wglMakeCurrent", (("wglGetCurrentDC",), ("wglGetCurrentContext",)))
_CGL = _Api("/System/Library/Frameworks/OpenGL.framework/OpenGL", "CGLSetCurrentContext", (("CGLGetCurrentContext",),))
_APIS = {"win32": (_WGL,), "darwin": (_CGL,)}.get(sys.platform, (_EGL, _GLX))


def set_aside() -> Callable[[], object] | None:
    """Release this thread's context, if it has one, and return what makes it current again."""
    for api in _APIS:
        library = _load(api.library)
        if library is not None and _getter(library, *api.arguments[-1])():
            current = [ctypes.c_void_p(_getter(library, *call)()) for call in api.arguments]
            kept = current[: api.has_display]
            make_current = getattr(library, api.make_current)
            make_current(*kept, *[None] * (len(current) - len(kept)))
            return partial(make_current, *current)
    return None


@cache
def _getter(library: ctypes.CDLL, name: str, *arguments: int) -> Callable[[], int | None]:
    function = getattr(library, name)
    function.restype = ctypes.c_void_p
    return partial(function, *arguments)


@cache
def _load(library: str) -> ctypes.CDLL | None:
    try:
        return ctypes.CDLL(library)
    except OSError:
        return None
