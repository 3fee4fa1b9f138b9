"""From nothing to a running window."""

import os
import sys
from pathlib import Path

from viewer.app.errors import NoDisplayError
from viewer.app.many import Many
from viewer.app.opener import LoadOptions
from viewer.app.preferences import Preferences
from viewer.app.state import State
from viewer.settings import Settings


def start(paths: list[Path], options: LoadOptions, many: Many | None = None) -> int:
    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        raise NoDisplayError("there is no display: neither DISPLAY nor WAYLAND_DISPLAY is set")
    try:
        # Before imgui_bundle, which would otherwise supply its own GLFW, one without Wayland.
        import glfw  # noqa: F401
        import imgui_bundle  # noqa: F401
    except ImportError as error:
        raise NoDisplayError(f"the window's libraries cannot be loaded: {error}") from error

    from viewer.app.application import Application
    from viewer.app.host import Host

    state = State()
    preferences = Preferences(Settings(), state)
    if many is not None:
        state.many, state.display.tab = many, "many"
    with Host(state.window) as host:
        return Application(host, state, preferences).run(paths, options)
