"""Saving a workspace, continuing unsaved work, and locating missing files."""

from viewer.app.shell.commands import Command
from viewer.app.shell.tool import Sheet, Tool
from viewer.app.state.state import State
from viewer.app.tools.workspace import keeping
from viewer.app.tools.workspace.keeping import Keeping
from viewer.app.tools.workspace.start import draw_drafts_sheet


def _has_scene(state: State) -> bool:
    return bool(state.description.objects)


def _show_drafts(state: State) -> None:
    state.of(Keeping).drafts_sheet = True


_MENU = "File/workspace"

# fmt: off
_COMMANDS = (
    Command("save", "Save workspace", _MENU, ("Ctrl+S",), keeping.save, _has_scene),
    Command("save_as", "Save workspace as…", _MENU, ("Ctrl+Shift+S",), keeping.save_as, _has_scene),
    Command("continue_work", "Continue unsaved work…", _MENU, (), _show_drafts, lambda s: bool(s.of(Keeping).drafts)),
    Command("locate_missing", "Locate missing file…", _MENU, (), keeping.locate, lambda s: bool(keeping.missing(s))),
)
# fmt: on


TOOL = Tool(
    commands=_COMMANDS,
    sheets=(Sheet(Keeping, "drafts_sheet", draw_drafts_sheet),),
    tasks={"workspace": keeping.Arriving},
)
