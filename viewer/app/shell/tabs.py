"""The strip of tabs at the top of the right column."""

from imgui_bundle import imgui

from viewer.app.state.state import State
from viewer.app.ui import draw_cache, theme, widgets
from viewer.app.ui.draw_cache import point

_MARGIN = 12.0  # to either side of a title


def draw_tab_strip(state: State, titles: dict[str, str], current: str) -> None:
    """Fills the current region. Each tab is marked as "tab:NAME"."""
    room = imgui.get_window_size()
    widths = {name: widgets.text_width(title) + 2 * _MARGIN for name, title in titles.items()}
    squeeze = min(1.0, room.x / sum(widths.values()))
    for name, title in titles.items():
        if imgui.invisible_button(name, point(widths[name] * squeeze, room.y)):
            state.display.tab = name
        widgets.mark(f"tab:{name}")
        left, _, right, bottom = rectangle = widgets.rectangles[f"tab:{name}"]
        if name == current:
            draw_cache.box(left + 6, bottom - 2, right - 6, bottom, theme.ACCENT)
        colour = theme.TEXT if name == current or imgui.is_item_hovered() else theme.DIM
        shown = widgets.ellipsised(title, right - left - 4)
        widgets.paint_centred(rectangle, shown, colour)
        if shown != title:
            widgets.tooltip(title)
        imgui.same_line(0, 0)
    imgui.new_line()
