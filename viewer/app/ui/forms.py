"""The pieces that the tabs' forms are made of."""

import math
from collections.abc import Mapping
from typing import TypeVar

from imgui_bundle import imgui

from viewer.app.ui import draw_cache, lists, theme, widgets

LABELS = 86.0  # the width of the left column
_SEGMENT = 26.0

Option = TypeVar("Option", bound=str)


def label(text: str, colour: int = theme.DIM, width: float = LABELS) -> None:
    """The left column of a line. Its value comes next."""
    left = imgui.get_cursor_pos_x()
    widgets.text(text, colour, width - 4)
    imgui.same_line(left + width)


def field_label(text: str, width: float = LABELS) -> None:
    """A `label` for a field that fills the rest of the line."""
    imgui.align_text_to_frame_padding()
    label(text, width=width)
    imgui.set_next_item_width(imgui.get_content_region_avail().x)


def checkbox(name: str, text: str, value: bool) -> bool:
    """Marked as `name`. Returns its new value."""
    value = imgui.checkbox(text, value)[1]
    widgets.mark(name)
    return value


def slider(
    name: str, value: float, limits: tuple[float, float], form: str, *, logarithmic: bool = False
) -> tuple[bool, float]:
    """Marked as `name`. Its handle runs below the number, which ImGui's own would cover."""
    flags = imgui.SliderFlags_.always_clamp | imgui.SliderFlags_.logarithmic * logarithmic
    changed, value = imgui.slider_float(f"##{name}", value, *limits, form, flags)
    widgets.mark(name)
    left, _, right, bottom = widgets.rectangles[name]
    low, high, now = (math.log(one) if logarithmic else one for one in (*limits, min(max(value, limits[0]), limits[1])))
    half = imgui.get_style().grab_min_size / 2
    x = round(left + 2 + half + (right - left - 4 - 2 * half) * (now - low) / (high - low))
    draw_cache.box(left + 2, bottom - 3, right - 2, bottom - 1, theme.faded(theme.ACCENT, 0.25))
    draw_cache.box(x - half, bottom - 4, x + half, bottom, theme.ACCENT, 2)
    return changed, value


def title(text: str, buttons: int, colour: int = theme.TEXT, size: float = 0.0) -> None:
    """Leaves the cursor where some buttons, each as wide as a row is high, end the line."""
    room = imgui.get_content_region_avail().x - buttons * theme.ROW
    end = imgui.get_cursor_pos_x() + room
    imgui.align_text_to_frame_padding()
    with widgets.font(theme.fonts.bold, size):
        widgets.text(text, colour, room - 8)
    imgui.same_line(end)


def segments(name: str, tips: Mapping[Option, str], chosen: Option) -> Option:
    """A bar of options, each marked as "NAME:option". Returns the one that is chosen now."""
    origin, width = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x
    lists.highlight((origin.x, origin.y, origin.x + width, origin.y + _SEGMENT), theme.BAR)
    for number, (option, tip) in enumerate(tips.items()):
        if number:
            imgui.same_line(0, 0)
        place, clicked = lists.item(f"{name}:{option.lower()}", _SEGMENT, width / len(tips))
        if clicked:
            chosen = option
        if option == chosen:
            left, top, right, bottom = place
            lists.highlight((left + 2, top + 2, right - 2, bottom - 2), theme.HOVER)
        else:  # the chosen one's would cover what it shows
            widgets.tooltip(tip)
        lit = option == chosen or imgui.is_item_hovered()
        widgets.paint_centred(place, option.capitalize(), theme.TEXT if lit else theme.DIM)
    return chosen
