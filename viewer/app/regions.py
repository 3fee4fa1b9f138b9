"""Fixed rectangles of the window, and the splitters between them."""

from collections.abc import Iterator
from contextlib import contextmanager

from imgui_bundle import imgui

from viewer.app import theme, widgets
from viewer.app.painting import point
from viewer.app.widgets import Rectangle

DIVIDER = 1.0  # the width of the line between two regions
_GRIP = 3.0  # how far to either side of a divider it can be grabbed
_PADDED = int(imgui.ChildFlags_.always_use_window_padding)
_FIXED = int(imgui.WindowFlags_.no_scrollbar | imgui.WindowFlags_.no_scroll_with_mouse)


@contextmanager
def region(
    name: str,
    rectangle: Rectangle,
    colour: int = theme.CLEAR,
    padding: tuple[float, float] = (theme.PADDING, theme.PADDING),
    *,
    scrolls: bool = False,
) -> Iterator[None]:
    """A child window, marked as `name`. Later regions lie on top of earlier ones."""
    left, top, right, bottom = rectangle
    flags = 0 if scrolls else _FIXED
    imgui.set_next_window_pos(point(left, top))
    imgui.push_style_color(imgui.Col_.child_bg, colour)
    imgui.push_style_var(imgui.StyleVar_.window_padding, point(*padding))
    size = point(max(right - left, 1), max(bottom - top, 1))
    imgui.begin_child(name, size, _PADDED, flags)
    imgui.pop_style_var()
    imgui.pop_style_color()
    widgets.mark(name, rectangle)
    yield
    imgui.end_child()


def draw_dividers(rectangle: Rectangle) -> None:
    """The lines just above a region and just to its left; its neighbours draw the other two."""
    left, top, right, bottom = rectangle
    canvas = imgui.get_window_draw_list()
    canvas.add_rect_filled(point(left - DIVIDER, top - DIVIDER), point(right, top), theme.DIVIDER)
    canvas.add_rect_filled(point(left - DIVIDER, top), point(left, bottom), theme.DIVIDER)


def splitter(name: str, divider: Rectangle) -> float | None:
    """Makes a divider draggable. While it is dragged, returns the pointer's coordinate across it."""
    left, top, right, bottom = divider
    upright = right - left < bottom - top
    grip = (left - _GRIP, top, right + _GRIP, bottom) if upright else (left, top - _GRIP, right, bottom + _GRIP)
    with region(f"splitter:{name}", grip, padding=(0, 0)):
        imgui.invisible_button("grip", imgui.get_window_size())
        dragged = imgui.is_item_active()
        if dragged or imgui.is_item_hovered():
            imgui.set_mouse_cursor(imgui.MouseCursor_.resize_ew if upright else imgui.MouseCursor_.resize_ns)
            imgui.get_window_draw_list().add_rect_filled(point(left, top), point(right, bottom), theme.ACCENT)
    if not (dragged and imgui.is_mouse_pos_valid()):
        return None
    return imgui.get_mouse_pos().x if upright else imgui.get_mouse_pos().y
