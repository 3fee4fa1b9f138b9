"""Rows, and scrolling lists that draw only the rows in view."""

import math
from collections.abc import Callable, Hashable

from imgui_bundle import imgui

from viewer.app.ui import draw_cache, theme, widgets
from viewer.app.ui.draw_cache import point
from viewer.app.ui.widgets import Rectangle

TEXT_DROP = (theme.ROW - theme.FONT_SIZE) / 2  # from a row's top to its text's
INSET = 6.0  # from a row's sides to its text


class Scrolling:
    """A list, marked as `name`, that by default fills the room left. `with` gives the numbers of the rows in view.

    It goes back to its top whenever `subject` changes.
    """

    def __init__(self, name: str, count: int, subject: Hashable, height: float = 0.0) -> None:
        self._name, self._count, self._height = name, count, height
        self._digest = hash(subject) & 0x7FFFFFFF

    def __enter__(self) -> range:
        storage, key, count = imgui.get_state_storage(), imgui.get_id(self._name), self._count
        if storage.get_int(key) != self._digest:
            storage.set_int(key, self._digest)
            imgui.set_next_window_scroll(point(0, 0))
        imgui.set_next_window_content_size(point(0, count * theme.ROW))
        imgui.begin_child(self._name, point(0, self._height))
        top = imgui.get_scroll_y()
        end = math.ceil((top + imgui.get_window_height()) / theme.ROW)
        return range(min(int(top / theme.ROW), count), min(end, count))

    def __exit__(self, *_: object) -> None:
        imgui.end_child()
        widgets.mark(self._name)


def draw_rows(at_rest: draw_cache.Recording, numbers: range, inputs: object, draw: Callable[[int], None]) -> None:
    """The rows of the current list. All but the one under the pointer are replayed until `inputs` change."""
    origin, width = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x
    pointed = int((imgui.get_mouse_pos().y - origin.y) // theme.ROW) if imgui.is_window_hovered() else -1

    def draw_others() -> None:
        for number in numbers:
            if number != pointed:
                draw(number)

    if draw_cache.in_use():
        draw_others()
    else:
        at_rest.play((inputs, numbers, pointed, origin.x, origin.y, width), draw_others)
    if pointed in numbers:
        draw(pointed)


def scroll_to(number: int) -> None:
    """Centre a row of the current list on the next frame, unless it is in view already."""
    top, height = number * theme.ROW, imgui.get_window_height()
    if not 0 <= top - imgui.get_scroll_y() <= height - theme.ROW:
        imgui.set_scroll_y(max(0, round((top - height / 2) / theme.ROW + 0.5)) * theme.ROW)


def keep_in_view(chosen: Callable[[], int | None]) -> None:
    """When the current list gets lower, scroll so that the row that `chosen` names is not cut off its end."""
    storage, key, height = imgui.get_state_storage(), imgui.get_id("height"), imgui.get_window_height()
    before = storage.get_float(key)
    storage.set_float(key, height)
    if height < before and (number := chosen()) is not None:
        bottom = (number + 1) * theme.ROW
        if height < bottom - imgui.get_scroll_y() < before + theme.ROW:
            imgui.set_scroll_y(bottom - height)


def item(name: str, height: float = theme.ROW, width: float = 0.0) -> tuple[Rectangle, bool]:
    """A blank item to paint on, marked as `name`. Returns its place and whether it was clicked."""
    clicked = imgui.invisible_button(name, point(max(width or imgui.get_content_region_avail().x, 1), height))
    widgets.mark(name)
    return widgets.rectangles[name], clicked


def row(name: str, number: int) -> tuple[Rectangle, bool]:
    """An `item` for a row of the current list."""
    imgui.set_cursor_pos(point(0, number * theme.ROW))
    return item(name)


def highlight(place: Rectangle, colour: int) -> None:
    draw_cache.box(*place, colour, theme.RADIUS)


def paint_row(place: Rectangle, label: str, colour: int, detail: str = "", *, icon: str = "") -> bool:
    """A label on the left and a dim detail on the right. Returns whether the label was cut."""
    left, top, right, bottom = place
    left, right = left + INSET, right - INSET
    if icon:
        widgets.paint_centred((left, top, left + 14, bottom), icon, theme.DIM if colour == theme.TEXT else colour)
        left += 22
    if detail:
        right -= widgets.text_width(detail)
        widgets.paint_text(right, top + TEXT_DROP, detail, theme.DIM)
        right -= 8
    return widgets.paint_text(left, top + TEXT_DROP, label, colour, right - left)


def paint_arrow(x: float, y: float, folded: bool, colour: int) -> None:
    """Centred on a point, it points right when folded and otherwise down."""
    draw_list = draw_cache.canvas()
    if folded:
        draw_list.add_triangle_filled(point(x - 2, y - 4), point(x + 2.5, y), point(x - 2, y + 4), colour)
    else:
        draw_list.add_triangle_filled(point(x - 4, y - 2), point(x + 4, y - 2), point(x, y + 2.5), colour)


def disclosure(name: str, label: str, unfolded: bool) -> bool:
    """A line that shows or hides what follows it, marked as `name`. Returns whether it was clicked."""
    (left, top, _, bottom), clicked = item(name)
    colour = theme.TEXT if imgui.is_item_hovered() else theme.DIM
    paint_arrow(left + 4, (top + bottom) / 2, not unfolded, colour)
    widgets.paint_text(left + 16, top + TEXT_DROP, label, colour)
    return clicked


def filter_header(name: str, title: str, detail: str, query: str, reserved: float = 0.0) -> str:
    """A title, and a filter that ends `reserved` short of the right edge. Returns the filter's text."""
    left, width = imgui.get_cursor_pos_x(), imgui.get_content_region_avail().x
    widgets.section_header(title, detail)
    imgui.same_line()
    start = max(imgui.get_cursor_pos_x(), left + 104)
    imgui.set_cursor_pos_x(start)
    return widgets.filter_field(name, query, max(left + width - reserved - start, 2 * theme.ROW))


def paint_heading(place: Rectangle, title: str, detail: str) -> None:
    """A bold title, a dim detail, and a rule to the row's end."""
    left, top, right, bottom = place
    left += INSET
    with widgets.font(theme.fonts.bold):
        widgets.paint_text(left, top + TEXT_DROP, title)
        left += widgets.text_width(title) + 6
    widgets.paint_text(left, top + TEXT_DROP, detail, theme.DIM)
    left, middle = left + widgets.text_width(detail) + 8, (top + bottom) // 2
    draw_cache.box(left, middle, right, middle + 1, theme.FIELD)
