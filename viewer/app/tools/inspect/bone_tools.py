"""Inspect's buttons for the selected bone: the posing tools, and the three ways of looking into it."""

from imgui_bundle import imgui

from viewer.app.shell.commands import all_commands, issue
from viewer.app.state.state import State
from viewer.app.ui import lists, theme, widgets
from viewer.app.ui.theme import Icon

_TOOLS = {
    "move_bone": Icon.MOVE,
    "rotate_bone": Icon.ROTATE,
    "scale_bone": Icon.SCALE,
    "reset_bone": Icon.RESET,
    "hide_branch": Icon.HIDDEN,
    "isolate_branch": Icon.ISOLATE,
}
_VIEWS = {"bone_weights": "Weights", "curves": "Curves", "trails": "Trail"}
BONE_COMMANDS = (*_TOOLS, *_VIEWS)
_GAP = 4.0


def draw_bone_tools(state: State) -> None:
    for number, (name, icon) in enumerate(_TOOLS.items()):
        if number:
            imgui.same_line(0, 2 if number % 4 else 14)
        widgets.command_button(state, name, icon)
    width = (imgui.get_content_region_avail().x + _GAP) / len(_VIEWS) - _GAP
    for number, (name, label) in enumerate(_VIEWS.items()):
        if number:
            imgui.same_line(0, _GAP)
        _draw_view(state, name, label, width)


def _draw_view(state: State, name: str, label: str, width: float) -> None:
    command = all_commands()[name]
    place, clicked = lists.item(f"inspect:{name}", width=width)
    lists.highlight(place, theme.HOVER if imgui.is_item_hovered() else theme.FIELD)
    widgets.paint_centred(place, label, theme.ACCENT if command.is_checked(state) else theme.TEXT)
    widgets.tooltip(command.label, command.shortcut)
    if clicked:
        issue(state, name)
