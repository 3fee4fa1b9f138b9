"""The strip of tabs at the top of the right column."""

from collections.abc import Mapping

from imgui_bundle import imgui

from viewer.app.state.state import State
from viewer.app.ui import draw_cache, theme, widgets
from viewer.app.ui.draw_cache import point

_MARGINS = (6.0, 12.0)  # to either side of a title, the least and the most


def tab_rows(titles: Mapping[str, str], width: float) -> list[dict[str, str]]:
    """The tabs wrap, so that no title is cut."""
    rows: list[dict[str, str]] = []
    free = 0.0
    for name, title in titles.items():
        if (needed := widgets.text_width(title) + 2 * _MARGINS[0]) > free:
            rows.append({})
            free = width
        rows[-1][name] = title
        free -= needed
    return rows


class TabStrip:
    """Fills the region "tabs". Each tab is marked as "tab:NAME"."""

    def __init__(self) -> None:
        self._at_rest = draw_cache.Recording()

    def draw(self, state: State, rows: list[dict[str, str]], current: str) -> None:
        if imgui.is_window_hovered() or draw_cache.in_use():
            _draw_rows(state, rows, current)
        else:
            self._at_rest.play((rows, current, widgets.rectangles["tabs"]), lambda: _draw_rows(state, rows, current))


def _draw_rows(state: State, rows: list[dict[str, str]], current: str) -> None:
    left, top, right, bottom = widgets.rectangles["tabs"]
    height = (bottom - top) / len(rows)
    for number, row in enumerate(rows):
        widths = [widgets.text_width(title) for title in row.values()]
        margin = min((right - left - sum(widths)) / (2 * len(row)), _MARGINS[1])
        x = left
        for (name, title), width in zip(row.items(), widths, strict=True):
            imgui.set_cursor_screen_pos(point(x, top + number * height))
            if imgui.invisible_button(name, point(width + 2 * margin, height)):
                state.display.tab = name
            widgets.mark(f"tab:{name}")
            place = widgets.rectangles[f"tab:{name}"]
            if name == current:
                draw_cache.box(
                    round(x + margin / 2), place[3] - 2, round(place[2] - margin / 2), place[3], theme.ACCENT
                )
            widgets.paint_centred(place, title, theme.TEXT if name == current or imgui.is_item_hovered() else theme.DIM)
            x += width + 2 * margin
