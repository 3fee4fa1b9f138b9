"""From nothing to a running window."""

from pathlib import Path

from viewer.app.files.opener import LoadOptions
from viewer.app.shell.libraries import load_libraries
from viewer.app.shell.preferences import Preferences
from viewer.app.state.state import State
from viewer.app.tools.instancing.state import Many
from viewer.settings import Settings


def start(paths: list[Path], options: LoadOptions, many: Many | None = None) -> int:
    load_libraries()

    from viewer.app.shell.application import Application
    from viewer.app.shell.host import Host

    state = State()
    preferences = Preferences(Settings(), state)
    if many is not None:
        state.put(many)
        state.display.tab = "many"
    with Host(state.window) as host:
        return Application(host, state, preferences).run(paths, options)
