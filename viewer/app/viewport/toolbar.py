"""The bar above the viewport: how to shade, the daily commands, and what the file offers to choose from."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from imgui_bundle import imgui

from viewer.app.shell import menus
from viewer.app.shell.commands import lit
from viewer.app.shell.tool import all_tools
from viewer.app.state.state import State
from viewer.app.ui import draw_cache, theme, widgets
from viewer.app.ui.draw_cache import point
from viewer.app.ui.theme import Icon

_MARGIN = 5.0
_BUTTON = 26.0
_STEP = _BUTTON + 1
_RULE = 8.0  # the room for the line before a tool's buttons
_ARROW = 12.0
_LABEL_GAP = 6.0  # between a label and its arrow
_LABEL_WIDTHS = (64.0, 220.0)  # a label that must be cut to less than the first is left out
# In a narrow bar these move into a menu first, in this order, and then the rest from the left.
_SPARE = ("record", "add_note", "orthographic", "grid", "follow", "frame_selection")

Group = Mapping[str, str]  # one tool's commands, and their icons


class _Dropdown(NamedTuple):
    name: str
    icon: str
    current: str
    draw: Callable[[], None]
    key: str = ""


class Toolbar:
    def __init__(self) -> None:
        groups = [tool.toolbar for tool in all_tools() if tool.toolbar]
        self._groups = sorted(groups, key=lambda group: group.keys() <= set(_SPARE))  # the rarely used go last
        self._commands = [name for group in self._groups for name in group]
        self._at_rest = draw_cache.Recording()

    def draw(self, state: State) -> None:
        choices = menus.choices(state)
        if imgui.is_window_hovered() or draw_cache.in_use():
            self._draw(state, choices)
            return
        chosen = [(choice.name, choice.current) for choice in choices]
        inputs = widgets.rectangles["toolbar"], state.display.mode, chosen, lit(state, self._commands)
        self._at_rest.play(inputs, lambda: self._draw(state, choices))

    def _draw(self, state: State, choices: Sequence[menus.Choice]) -> None:
        left, top, right, bottom = widgets.rectangles["toolbar"]
        mode = menus.mode_label(state.display.mode)
        shading = _Dropdown("shading", Icon.SHADING, mode, partial(menus.draw_shading, state), "V")
        pickers = [_Dropdown(c.name, c.icon, c.current, partial(menus.draw_choice, state, c)) for c in choices]
        room = right - left - 2 * _MARGIN - (len(pickers) + 1) * _dropdown_width("") - _STEP
        groups, left_out = _fitting(self._groups, room)
        mode, *labels = _labels([one.current for one in (shading, *pickers)], room - _width(groups, left_out))

        imgui.set_cursor_screen_pos(point(left + _MARGIN, (top + bottom - _BUTTON) // 2))
        _draw_dropdown(shading, mode)
        _menu_button("lighting", Icon.LIGHT, "Lighting and background", partial(menus.draw_lighting, state))
        for group in groups:
            _draw_rule()
            for name, icon in group.items():
                widgets.command_button(state, name, icon, size=_BUTTON)
                imgui.same_line(0, _STEP - _BUTTON)
        if left_out:
            _menu_button("more", Icon.MORE, "More tools", partial(_draw_rows, state, left_out))
        imgui.set_cursor_pos_x(right - left - _MARGIN - sum(map(_dropdown_width, labels)))
        for picker, label in zip(pickers, labels, strict=True):
            _draw_dropdown(picker, label)
        imgui.dummy(point(0, 0))


def _fitting(groups: Sequence[Group], room: float) -> tuple[Sequence[Group], list[str]]:
    """The groups of buttons that fit, and the commands that had to give way."""
    names = [name for group in groups for name in group]
    left_out: list[str] = []
    for name in dict.fromkeys([*_SPARE, *names]):
        if _width(groups, left_out) <= room:
            break
        left_out.append(name)
        groups = [rest for group in groups if (rest := {key: icon for key, icon in group.items() if key != name})]
    return groups, [name for name in names if name in left_out]


def _width(groups: Sequence[Group], left_out: Sequence[str]) -> float:
    return sum(_RULE + len(group) * _STEP for group in groups) + _STEP * bool(left_out)


def _labels(texts: Sequence[str], room: float) -> list[str]:
    """Each cut to its share of the room. What a short one leaves goes to the longer ones."""
    labels, (narrowest, widest) = [""] * len(texts), _LABEL_WIDTHS
    for done, index in enumerate(sorted(range(len(texts)), key=lambda index: widgets.text_width(texts[index]))):
        share = min(room / (len(texts) - done) - _LABEL_GAP - 1, widest)
        if share >= min(narrowest, widgets.text_width(texts[index])):
            labels[index] = widgets.ellipsised(texts[index], share)
            room -= _dropdown_width(labels[index]) - _dropdown_width("")
    return labels


def _draw_rule() -> None:
    corner = imgui.get_cursor_screen_pos()
    x = corner.x + _RULE / 2 - 1
    draw_cache.box(x, corner.y + 5, x + 1, corner.y + _BUTTON - 5, theme.HOVER)
    imgui.dummy(point(_RULE, _BUTTON))
    imgui.same_line(0, 0)


def _draw_rows(state: State, names: Sequence[str]) -> None:
    for name in names:
        menus.command_item(state, name)


def _dropdown_width(label: str) -> float:
    return round(_BUTTON + (widgets.text_width(label) + _LABEL_GAP if label else 0) + _ARROW)


def _draw_dropdown(dropdown: _Dropdown, label: str) -> None:
    name = f"toolbar:{dropdown.name}"
    clicked = imgui.invisible_button(name, point(_dropdown_width(label), _BUTTON))
    widgets.mark(name)
    left, top, right, bottom = widgets.rectangles[name]
    if imgui.is_item_hovered() or imgui.is_popup_open(f"popup:{dropdown.name}"):
        draw_cache.box(left, top, right, bottom, theme.HOVER, theme.RADIUS)
    widgets.paint_centred((left, top, left + _BUTTON, bottom), dropdown.icon, theme.DIM)
    widgets.paint_text(left + _BUTTON, (top + bottom - theme.FONT_SIZE) / 2, label)
    with widgets.font(size=9):
        widgets.paint_centred((right - _ARROW - 6, top, right, bottom), Icon.DROPDOWN, theme.DIM)
    widgets.tooltip(f"{dropdown.name.capitalize()}: {dropdown.current}", dropdown.key)
    _popup(dropdown.name, clicked, dropdown.draw)
    imgui.same_line(0, 0)


def _menu_button(name: str, icon: str, tip: str, draw: Callable[[], None]) -> None:
    _popup(name, widgets.icon_button(f"toolbar:{name}", icon, tip, size=_BUTTON), draw)
    imgui.same_line(0, _STEP - _BUTTON)


def _popup(name: str, clicked: bool, draw: Callable[[], None]) -> None:
    if clicked:
        imgui.open_popup(f"popup:{name}")
    left, _, right, bottom = widgets.rectangles[f"toolbar:{name}"]
    leftwards = left > imgui.get_io().display_size.x / 2  # or it might leave the window
    imgui.set_next_window_pos(point(right if leftwards else left, bottom + _MARGIN), pivot=point(leftwards, 0))
    if imgui.begin_popup(f"popup:{name}", imgui.WindowFlags_.no_move):
        imgui.push_style_var(imgui.StyleVar_.item_spacing, menus.SPACING)
        draw()
        imgui.pop_style_var()
        imgui.end_popup()
