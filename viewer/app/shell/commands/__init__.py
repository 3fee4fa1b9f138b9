"""The one table of commands, a module to a menu. Keys, menus, buttons and the key sheet are all made from it."""

from viewer.app.shell.commands import file, tools, view
from viewer.app.shell.commands.command import MENUS, Command, chord_label
from viewer.app.state.state import State
from viewer.app.tools.compare import commands as comparing
from viewer.app.tools.curves import commands as curves
from viewer.app.tools.mixing import commands as mixing
from viewer.app.tools.motion import commands as motion
from viewer.app.tools.posing import commands as pose
from viewer.app.tools.timeline import commands as playback
from viewer.app.tools.weights import commands as weights

__all__ = ["BY_CHORD", "COMMANDS", "MENUS", "Command", "chord_label", "commands_in", "issue"]

_TABLE = (
    *file.ROWS,
    *view.ROWS,
    *playback.ROWS,
    *curves.ROWS,
    *motion.ROWS,
    *mixing.ROWS,
    *weights.ROWS,
    *pose.ROWS,
    *tools.ROWS,
    *comparing.ROWS,
)
COMMANDS = {command.name: command for command in _TABLE}
BY_CHORD = {chord: command for command in _TABLE for chord in command.keys}


def commands_in(menu: str) -> list[Command]:
    return [command for command in COMMANDS.values() if command.menu.partition("/")[0] == menu]


def issue(state: State, name: str) -> None:
    """Run a command, unless it is disabled."""
    command = COMMANDS[name]
    if command.enabled(state):
        command.action(state)
        state.redraw = True
