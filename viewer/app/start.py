"""From nothing to a running window."""

from pathlib import Path

from viewer.app.libraries import load_libraries
from viewer.app.many import Many
from viewer.app.opener import LoadOptions
from viewer.app.preferences import Preferences
from viewer.app.state import State
from viewer.settings import Settings


def start(paths: list[Path], options: LoadOptions, many: Many | None = None) -> int:
    load_libraries()

    from viewer.app.application import Application
    from viewer.app.host import Host

    state = State()
    preferences = Preferences(Settings(), state)
    if many is not None:
        state.many, state.display.tab = many, "many"
    with Host(state.window) as host:
        return Application(host, state, preferences).run(paths, options)
