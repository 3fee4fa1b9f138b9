"""What ImGui draws over the picture, where it stays sharp: notes, and a bone's name and axes."""

import numpy as np
from imgui_bundle import imgui

from viewer.app.ui import theme, widgets
from viewer.app.ui.widgets import Rectangle
from viewer.maths import Floats

_AXIS_LENGTH = 42.0
_LABEL_OFFSET = 16.0
_WIDEST_LABEL = 280.0
_TOOLBAR_ROOM = 48.0
NOTE_PADDING = 7  # on each side of its text
PLATE = theme.faded(theme.BAR, 0.82)


def draw_ground_line(height: float, area: Rectangle) -> None:
    """Stands in for a grid that is seen exactly edge on."""
    y = round(height)
    imgui.get_window_draw_list().add_rect_filled((area[0], y), (area[2], y + 1), theme.faded(theme.TEXT, 0.16))


def draw_note(x: float, y: float, width: float, text: str, colour: int, room: float | None = None) -> Rectangle:
    """A line of text, cut to `room`, on a plate that is `width` wide inside its padding. Returns the plate."""
    plate = (x, y, x + width + 2 * NOTE_PADDING, y + theme.ROW)
    imgui.get_window_draw_list().add_rect_filled(plate[:2], plate[2:], PLATE, theme.RADIUS)
    widgets.paint_text(x + NOTE_PADDING, y + (theme.ROW - theme.FONT_SIZE) / 2, text, colour, room)
    return plate


def draw_axes(place: Floats, axes: Floats) -> None:
    """`axes` are a node's three, as rows in eye space. One that is scaled to nothing is left out."""
    shapes = imgui.get_window_draw_list()
    lengths = np.linalg.norm(axes, axis=1)
    for axis in np.argsort(axes[:, 2]):
        if lengths[axis] > 0:
            reach = axes[axis, :2] / lengths[axis] * (1, -1)
            start, end = (tuple(place + reach * length) for length in (5.0, _AXIS_LENGTH))
            shapes.add_line(start, end, theme.faded(theme.DIVIDER, 0.35), thickness=3.0)
            shapes.add_line(start, end, theme.AXES[axis], thickness=1.5)
            shapes.add_circle_filled(end, 4.0, theme.faded(theme.DIVIDER, 0.6))
            shapes.add_circle_filled(end, 3.0, theme.AXES[axis])


def draw_label(name: str, place: Floats, colour: int, area: Rectangle, *, clear_of_axes: bool = False) -> None:
    """Beside a joint that is in view, on the side away from the middle, where the figure usually is."""
    left, top, right, bottom = area
    x, y = place.tolist()
    if not (left <= x <= right and top <= y <= bottom):
        return
    inner = min(widgets.text_width(name), _WIDEST_LABEL)
    width = inner + 2 * NOTE_PADDING
    offset = _AXIS_LENGTH + 8 if clear_of_axes else _LABEL_OFFSET
    x = x - offset - width if x < (left + right) / 2 - _LABEL_OFFSET else x + offset
    x = round(max(min(x, right - width - 4), left + 4))
    y = round(max(y - _LABEL_OFFSET - theme.ROW / 2, top + _TOOLBAR_ROOM))
    draw_note(x, y, inner, name, colour, _WIDEST_LABEL)
