"""The three ways of looking into a bone, named where a newcomer who has just selected one will see them."""

from imgui_bundle import imgui

from viewer.app import theme, widgets
from viewer.app.commands import COMMANDS, issue
from viewer.app.state import State

_VIEWS = {"bone_weights": "Weights", "curves": "Curves", "trails": "Trail"}
_GAP = 4.0


def draw_bone_views(state: State) -> None:
    width = (imgui.get_content_region_avail().x + _GAP) / len(_VIEWS) - _GAP
    for number, (name, label) in enumerate(_VIEWS.items()):
        command = COMMANDS[name]
        if number:
            imgui.same_line(0, _GAP)
        on = command.checked is not None and command.checked(state)
        imgui.push_style_color(imgui.Col_.text, theme.ACCENT if on else theme.TEXT)
        if imgui.button(f"{label}##view", (width, 0)):
            issue(state, name)
        imgui.pop_style_color()
        widgets.mark(f"inspect:{name}")
        widgets.tooltip(command.label, command.shortcut)
