"""What ImGui draws over the picture, where it stays sharp: notes, and a bone's name and axes."""

import math

from imgui_bundle import ImVec2, imgui

from viewer.app.ui import theme, widgets
from viewer.app.ui.widgets import Rectangle
from viewer.maths import Floats

_AXIS_LENGTH = 42.0
_LABEL_OFFSET = 16.0
_WIDEST_LABEL = 280.0
_MARGIN = 10.0
_GAP = 4.0  # between plates
_ZEROS = str.maketrans("123456789", "0" * 9)
NOTE_PADDING = 7  # on each side of its text
PLATE = theme.faded(theme.BAR, 0.82)


class Foot:
    """Shares out the foot of the picture among notes and cards, so that they keep off the head and off each other."""

    def __init__(self, area: Rectangle) -> None:
        self._area = area
        self._taken: list[Rectangle] = []
        self._notes: list[tuple[str, str, int]] = []

    def take(self, place: Rectangle) -> None:
        self._taken.append(place)

    def place(self, width: float, height: float, across: float) -> Rectangle:
        """The lowest free place. `across` goes from 0 at the left to 1 at the right."""
        left, _, right, bottom = self._area
        x, bottom = round(left + _MARGIN + across * (right - left - 2 * _MARGIN - width)), bottom - _MARGIN
        for other in sorted(self._taken, key=lambda other: -other[3]):
            if other[0] < x + width + _GAP and x < other[2] + _GAP and bottom - height < other[3] + _GAP:
                bottom = min(bottom, other[1] - _GAP)
        self.take(place := (x, bottom - height, x + width, bottom))
        return place

    def note(self, name: str, text: str, colour: int) -> None:
        """Ask for a line of text in the middle, marked as `name`."""
        self._notes.append((name, text, colour))

    def draw_notes(self) -> None:
        """Above the cards. In a low picture, the last are left out rather than reach its upper half."""
        left, top, right, bottom = self._area
        room = right - left - 2 * (_MARGIN + NOTE_PADDING)
        for name, text, colour in self._notes:
            # Digits are measured as zeros, so that the plate keeps still while a number changes.
            width = min(widgets.text_width(text.translate(_ZEROS)) + 2, room)
            x, y, _, _ = self.place(width + 2 * NOTE_PADDING, theme.ROW, across=0.5)
            if y > (top + bottom) / 2:
                widgets.mark(name, draw_note(x, y, width, text, colour, room))


def draw_ground_line(height: float, area: Rectangle) -> None:
    """Stands in for a grid that is seen exactly edge on."""
    y = round(height)
    imgui.get_window_draw_list().add_rect_filled((area[0], y), (area[2], y + 1), theme.faded(theme.TEXT, 0.16))


def draw_note(x: float, y: float, width: float, text: str, colour: int, room: float | None = None) -> Rectangle:
    """A line of text, cut to `room`, on a plate that is `width` wide inside its padding. Returns the plate."""
    plate = (x, y, x + width + 2 * NOTE_PADDING, y + theme.ROW)
    imgui.get_window_draw_list().add_rect_filled(ImVec2(*plate[:2]), ImVec2(*plate[2:]), PLATE, theme.RADIUS)
    widgets.paint_text(x + NOTE_PADDING, y + (theme.ROW - theme.FONT_SIZE) / 2, text, colour, room)
    return plate


def draw_axes(place: Floats, axes: Floats) -> None:
    """`axes` are a node's three, as rows in eye space. One that is scaled to nothing is left out."""
    shapes = imgui.get_window_draw_list()
    x, y = place.tolist()
    for axis, (right, up, near) in sorted(enumerate(axes.tolist()), key=lambda pair: pair[1][2]):
        if (length := math.hypot(right, up, near)) > 0:
            start, end = (ImVec2(x + right / length * far, y - up / length * far) for far in (5.0, _AXIS_LENGTH))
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
    y = round(max(y - _LABEL_OFFSET - theme.ROW / 2, top + _GAP))
    draw_note(x, y, inner, name, colour, _WIDEST_LABEL)
