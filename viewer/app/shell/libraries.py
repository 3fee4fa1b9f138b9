"""Loading the window's two native libraries, each of which brings a GLFW of its own."""

import ctypes
import importlib.util
import os
import sys
from pathlib import Path

from viewer.app.shell.errors import NoDisplayError


def load_libraries() -> None:
    """Call before anything imports either."""
    try:
        if sys.platform == "linux":
            _choose_display()
            importlib.import_module("glfw")  # first, as imgui_bundle's GLFW has no Wayland
        # Elsewhere imgui_bundle goes first, and points the glfw package at its own. macOS links by path, so it would
        # otherwise load both, and their Objective-C classes would clash.
        importlib.import_module("imgui_bundle")
        importlib.import_module("glfw")
    except (ImportError, OSError) as error:
        raise NoDisplayError(f"the window's libraries cannot be loaded: {error}") from error


def _choose_display() -> None:
    """X11 if there is one, as XWayland is on most Wayland desktops: there the window always gets a title bar."""
    if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        raise NoDisplayError("there is no display: neither DISPLAY nor WAYLAND_DISPLAY is set")
    variant = os.environ.setdefault("PYGLFW_LIBRARY_VARIANT", "x11" if os.environ.get("DISPLAY") else "wayland")
    if variant == "wayland" and (bundle := importlib.util.find_spec("imgui_bundle")) and bundle.origin:
        # imgui_bundle links to whichever GLFW was loaded first, and needs X11 functions that Wayland's lacks.
        for library in Path(bundle.origin).parent.glob("libglfw.so.3"):
            ctypes.CDLL(str(library))
