"""The right column: which panels it holds, and the strip of tabs that chooses between them."""

from typing import Protocol

from imgui_bundle import imgui

from viewer.app.state.state import State
from viewer.app.tools.compare.panel import ComparePanel
from viewer.app.tools.findings.panel import FindingsPanel
from viewer.app.tools.inspect.panel import InspectPanel
from viewer.app.tools.instancing.panel import ManyPanel
from viewer.app.tools.mixing.panel import MixPanel
from viewer.app.tools.morphs.panel import MorphsPanel
from viewer.app.tools.objects.panel import PropsPanel
from viewer.app.tools.outliner.panel import ScenePanel
from viewer.app.ui import draw_cache, theme, widgets
from viewer.app.ui.draw_cache import point

_MARGIN = 12.0  # to either side of a title

_at_rest = draw_cache.Recording()


class TabPanel(Protocol):
    """Like every panel, asked and drawn only while there is a document."""

    def title(self, state: State) -> str: ...

    def visible(self, state: State) -> bool: ...

    def draw(self, state: State) -> None: ...


# A row per tab, under the name that `Display.tab` holds. The first is shown when the chosen one is not.
TABS: dict[str, type[TabPanel]] = {
    "inspect": InspectPanel,
    "scene": ScenePanel,
    "morphs": MorphsPanel,
    "findings": FindingsPanel,
    "compare": ComparePanel,
    "mix": MixPanel,
    "props": PropsPanel,
    "many": ManyPanel,
}


def draw_tab_strip(state: State, titles: dict[str, str], current: str) -> None:
    """Fills the current region. Each tab is marked as "tab:NAME"."""
    _at_rest.play_items((titles, current), lambda: _draw_tabs(state, titles, current))


def _draw_tabs(state: State, titles: dict[str, str], current: str) -> None:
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
