"""Fixed rectangles of the window, and the splitters between them."""

from imgui_bundle import imgui

from viewer.app.ui import draw_cache, theme, widgets
from viewer.app.ui.draw_cache import point
from viewer.app.ui.widgets import Rectangle

DIVIDER = 1.0  # the width of the line between two regions
_GRIP = 3.0  # how far to either side of a divider it can be grabbed
_BACKGROUND = int(imgui.Col_.child_bg)
_WINDOW_BACKGROUND = int(imgui.Col_.window_bg)
_PADDING = int(imgui.StyleVar_.window_padding)
_PADDED = int(imgui.ChildFlags_.always_use_window_padding)
_FIXED = int(imgui.WindowFlags_.no_scrollbar | imgui.WindowFlags_.no_scroll_with_mouse)
_KEEP = int(
    imgui.internal.WindowRefreshFlags_.try_to_avoid_refresh | imgui.internal.WindowRefreshFlags_.refresh_on_hover
)
_BARE = (int(imgui.StyleVar_.window_min_size), point(1, 1)), (int(imgui.StyleVar_.window_rounding), 0.0)

# A window that is only a place to draw in. Each lies behind those that were made before it.
BACKING_WINDOW = int(
    imgui.WindowFlags_.no_decoration
    | imgui.WindowFlags_.no_move
    | imgui.WindowFlags_.no_scroll_with_mouse
    | imgui.WindowFlags_.no_focus_on_appearing
    | imgui.WindowFlags_.no_bring_to_front_on_focus
)


class Region:
    """`with Region(...):` draws in a child window, marked as `name`. Later regions lie on top of earlier ones."""

    def __init__(
        self,
        name: str,
        rectangle: Rectangle,
        colour: int = theme.CLEAR,
        padding: tuple[float, float] = (theme.PADDING, theme.PADDING),
        *,
        scrolls: bool = False,
    ) -> None:
        self._wanted = name, rectangle, colour, padding, 0 if scrolls else _FIXED

    def __enter__(self) -> None:
        name, rectangle, colour, padding, flags = self._wanted
        left, top, right, bottom = widgets.rectangles[name] = rectangle
        imgui.set_next_window_pos(point(left, top))
        imgui.push_style_color(_BACKGROUND, colour)
        imgui.push_style_var(_PADDING, point(*padding))
        imgui.begin_child(name, point(max(right - left, 1), max(bottom - top, 1)), _PADDED, flags)
        imgui.pop_style_var()
        imgui.pop_style_color()

    def __exit__(self, kind: object, *_: object) -> None:
        if kind is None:  # or else a guard ends it, after whatever was begun inside it
            imgui.end_child()


def keep_next_window() -> None:
    """Unless the pointer is over it, the next window shows what it did in the last frame, and its `begin` is False."""
    imgui.internal.set_next_window_refresh_policy(_KEEP)


def begin_still_region(
    name: str, rectangle: Rectangle, colour: int, padding: tuple[float, float], *, keep: bool
) -> bool:
    """As `Region`, for a panel that can `keep` its last picture. Returns whether to draw it; `imgui.end` must follow.

    ImGui can keep no child window, so this is a window of its own, behind the others.
    """
    left, top, right, bottom = widgets.rectangles[name] = rectangle
    imgui.set_next_window_pos(point(left, top))
    imgui.set_next_window_size(point(max(right - left, 1), max(bottom - top, 1)))
    if keep:
        keep_next_window()
    imgui.push_style_color(_WINDOW_BACKGROUND, colour)
    for variable, value in (*_BARE, (_PADDING, point(*padding))):
        imgui.push_style_var(variable, value)
    drawn, _ = imgui.begin(name, None, BACKING_WINDOW)
    imgui.pop_style_var(len(_BARE) + 1)
    imgui.pop_style_color()
    return drawn


def draw_dividers(regions: list[Rectangle]) -> None:
    """The lines just above each and just to its left; its neighbours have the other two."""
    for left, top, right, bottom in regions:
        draw_cache.box(left - DIVIDER, top - DIVIDER, right, top, theme.DIVIDER)
        draw_cache.box(left - DIVIDER, top, left, bottom, theme.DIVIDER)


def splitter(name: str, divider: Rectangle) -> float | None:
    """Makes a divider draggable. While it is dragged, returns the pointer's coordinate across it."""
    left, top, right, bottom = divider
    upright = right - left < bottom - top
    grip = (left - _GRIP, top, right + _GRIP, bottom) if upright else (left, top - _GRIP, right, bottom + _GRIP)
    widgets.rectangles[f"splitter:{name}"] = grip
    if not (imgui.is_any_item_active() or imgui.is_mouse_hovering_rect(point(*grip[:2]), point(*grip[2:]))):
        return None
    with Region(f"splitter:{name}", grip, padding=(0, 0)):
        imgui.invisible_button("grip", imgui.get_window_size())
        dragged = imgui.is_item_active()
        if dragged or imgui.is_item_hovered():
            imgui.set_mouse_cursor(imgui.MouseCursor_.resize_ew if upright else imgui.MouseCursor_.resize_ns)
            draw_cache.box(left, top, right, bottom, theme.ACCENT)
    if not (dragged and imgui.is_mouse_pos_valid()):
        return None
    return imgui.get_mouse_pos().x if upright else imgui.get_mouse_pos().y
