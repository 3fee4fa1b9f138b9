"""Several models at once: the commands that add and remove them, and their tab."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from viewer.app.files.adding import add_object
from viewer.app.shell.commands import Command, has_model
from viewer.app.shell.tool import Tool
from viewer.app.state.banner import Banner
from viewer.app.state.requests import FileDialog
from viewer.app.state.state import State
from viewer.app.tools.objects import edits
from viewer.app.tools.objects.panel import ObjectsPanel

_MENU = "Tools/objects"


def _adding(how: Literal["beside", "attach", "wear"], label: str) -> Command:
    def chosen(state: State, paths: Sequence[Path]) -> None:
        add_object(state, paths[0], how)

    def ask(state: State) -> None:
        if how == "attach" and state.selection.node is None:
            state.announce(Banner("warning", "Select the bone that is to carry the model, then hang it there"))
        else:
            state.window_requests.append(FileDialog(label, chosen))

    return Command(how, f"{label}…", _MENU, (), ask, has_model)


def _is_removable(state: State) -> bool:
    return (one := edits.selected_object(state)) is not None and not edits.is_first(state, one.name)


def _remove(state: State) -> None:
    edits.remove(state, state.subject.name)


TOOL = Tool(
    commands=(
        _adding("beside", "Add a model beside"),
        _adding("attach", "Hang a model on the bone"),
        _adding("wear", "Wear a model"),
        Command("remove_object", "Remove the object", _MENU, ("Delete", "Backspace"), _remove, _is_removable),
    ),
    tabs={"objects": ObjectsPanel},
)
