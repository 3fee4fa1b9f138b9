"""The buttons over the viewport: how to shade, what to show, and below them what the file offers to choose from."""

from collections.abc import Callable
from functools import partial

from imgui_bundle import imgui

from viewer.app.shell import menus
from viewer.app.shell.tool import all_tools
from viewer.app.state.state import State
from viewer.app.ui import theme, widgets
from viewer.app.ui.theme import Icon
from viewer.app.ui.widgets import Rectangle
from viewer.app.viewport.annotations import PLATE, draw_note

_MARGIN = 10.0
_BUTTON = 28.0
_INSET = 3.0
_STEP = _BUTTON + _INSET
_GAP = 6.0  # between plates
_ARROW = 22.0
_WIDEST_LABEL = 260.0
_GIZMO_ROOM = 96.0
_SKETCH_NOTE = "Simplified while moving"


def draw_toolbar(state: State, area: Rectangle, *, sketched: bool) -> None:
    left, top = area[0] + _MARGIN, area[1] + _MARGIN
    buttons = [button for tool in all_tools() for button in tool.toolbar.items()]
    room = area[2] - _GIZMO_ROOM - left - (len(buttons) + 2) * _STEP - _ARROW - _GAP - 2 * _INSET
    mode = menus.mode_label(state.display.mode)
    label = widgets.ellipsised(mode, room) if room > 30 else ""
    width = _dropdown_width(label)
    x = _plate(left, top, width + _INSET + _BUTTON)
    _dropdown("shading", Icon.SHADING, label, f"Shading: {mode}", partial(menus.draw_shading, state), "V")
    imgui.set_cursor_screen_pos((left + width + 2 * _INSET, top + _INSET))
    clicked = widgets.icon_button("toolbar:lighting", Icon.LIGHT, "Lighting and background", size=_BUTTON)
    _popup("lighting", clicked, partial(menus.draw_lighting, state))

    # In a narrow window the last tools give way to the axis gizmo; the View menu has them all.
    tools = buttons[: max(int((area[2] - _GIZMO_ROOM - x - _INSET) // _STEP), 0)]
    if tools:
        _plate(x, top, len(tools) * _STEP - _INSET)
    for index, (command, icon) in enumerate(tools):
        imgui.set_cursor_screen_pos((x + _INSET + index * _STEP, top + _INSET))
        widgets.command_button(state, command, icon, size=_BUTTON)

    for choice in menus.choices(state):
        top += _STEP + _INSET + _GAP
        label = widgets.ellipsised(choice.current, _WIDEST_LABEL)
        _plate(left, top, _dropdown_width(label))
        tip = f"{choice.name.capitalize()}: {choice.current}"
        _dropdown(choice.name, choice.icon, label, tip, partial(menus.draw_choice, state, choice))
    if sketched:  # or someone might take the sketch for the model
        top += _STEP + _INSET + _GAP
        width = widgets.text_width(_SKETCH_NOTE)
        widgets.rectangles["sketch note"] = draw_note(left, top, width, _SKETCH_NOTE, theme.DIM)


def _plate(left: float, top: float, width: float) -> float:
    """Leaves the cursor inside it, and returns where the next may start."""
    right = left + width + 2 * _INSET
    imgui.get_window_draw_list().add_rect_filled((left, top), (right, top + _STEP + _INSET), PLATE, theme.RADIUS + 2)
    imgui.set_cursor_screen_pos((left + _INSET, top + _INSET))
    return right + _GAP


def _dropdown_width(label: str) -> float:
    return round(_BUTTON + widgets.text_width(label) + _ARROW)


def _dropdown(name: str, icon: str, label: str, tip: str, draw: Callable[[], None], key: str = "") -> None:
    clicked = imgui.invisible_button(f"toolbar:{name}", (_dropdown_width(label), _BUTTON))
    widgets.mark(f"toolbar:{name}")
    left, top, right, bottom = widgets.rectangles[f"toolbar:{name}"]
    if imgui.is_item_hovered() or imgui.is_popup_open(f"popup:{name}"):
        imgui.get_window_draw_list().add_rect_filled((left, top), (right, bottom), theme.HOVER, theme.RADIUS)
    widgets.paint_centred((left, top, left + _BUTTON, bottom), icon, theme.DIM)
    widgets.paint_text(left + _BUTTON, (top + bottom - theme.FONT_SIZE) / 2, label)
    with widgets.font(size=9):
        widgets.paint_centred((right - _ARROW, top, right, bottom), Icon.DROPDOWN, theme.DIM)
    widgets.tooltip(tip, key)
    _popup(name, clicked, draw)


def _popup(name: str, clicked: bool, draw: Callable[[], None]) -> None:
    if clicked:
        imgui.open_popup(f"popup:{name}")
    left, _, _, bottom = widgets.rectangles[f"toolbar:{name}"]
    imgui.set_next_window_pos((left - _INSET, bottom + 2 * _INSET))
    if imgui.begin_popup(f"popup:{name}", imgui.WindowFlags_.no_move):
        imgui.push_style_var(imgui.StyleVar_.item_spacing, menus.SPACING)
        draw()
        imgui.pop_style_var()
        imgui.end_popup()
