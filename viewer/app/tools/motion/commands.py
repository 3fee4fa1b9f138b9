"""The commands that show motion in space."""

from viewer.app.shell.commands.command import Command, switch
from viewer.app.state.state import State
from viewer.app.tools.motion.state import MOST_ONION_SKINS

_MENU = "Playback/motion"


def _more_onion_skins(state: State) -> None:
    state.motion.onion_count = state.motion.onion_count % MOST_ONION_SKINS + 1


ROWS = (
    switch("trails", "Trails of selected bones", _MENU, "T", part="motion"),
    switch("root_path", "Root path and speed", _MENU, "Shift+T", part="motion"),
    switch("onion_skins", "Onion skins", _MENU, "O", part="motion"),
    Command("more_skins", "More onion skins", _MENU, ("Shift+O",), _more_onion_skins, lambda s: s.motion.onion_skins),
    switch("in_place", "Play in place", _MENU, "I", part="motion"),
)
