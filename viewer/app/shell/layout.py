"""Divides the window into regions and has each panel draw its own."""

from collections.abc import Callable

from imgui_bundle import imgui

from viewer.app.shell.bars import draw_menu_bar, draw_status_bar
from viewer.app.shell.guard import Guard
from viewer.app.shell.messages import draw_messages, draw_welcome
from viewer.app.shell.tabs import TabStrip, tab_rows
from viewer.app.shell.tool import Panel, all_tools, open_sheets
from viewer.app.state.state import State
from viewer.app.tools.clip_grid.tool import is_open
from viewer.app.tools.curves.state import Graph
from viewer.app.tools.skeleton.tool import rows_wanted
from viewer.app.ui import theme, widgets
from viewer.app.ui.draw_cache import Recording, point
from viewer.app.ui.regions import (
    BACKING_WINDOW,
    DIVIDER,
    Region,
    begin_still_region,
    draw_dividers,
    keep_next_window,
    splitter,
)
from viewer.app.ui.widgets import Rectangle
from viewer.app.viewport.toolbar import Toolbar

MENU_HEIGHT = 30.0
STATUS_HEIGHT = 24.0
TIMELINE_HEIGHT = 84.0
TAB_HEIGHT = 36.0  # and the toolbar's, beside the tabs
TAB_ROW = 27.0  # the height of each, once the tabs wrap
NARROWEST_COLUMN = 220.0
WIDEST_COLUMN = 0.38  # of the window
LOWEST_PANEL = 96.0
LOWEST_CURVES = 130.0
CURVES_SHARE = 0.45  # of the window, at most
ABOVE_CURVES = 395.0  # what they leave to the menu bar, the viewport and the timeline
CLIPS_SHARES = (0.38, 0.6)  # of the left column, the least and the most, when neither list fits
ENTRIES_SHARE = 0.34  # of the left column, at most, unless its splitter is dragged

# The pointer passes through it to the still panels, which lie behind.
_ROOT_FLAGS = BACKING_WINDOW | imgui.WindowFlags_.no_background | imgui.WindowFlags_.no_mouse_inputs
_PADDED = (theme.PADDING, theme.PADDING)


class Layout:
    def __init__(self, viewport: Panel, guard: Guard) -> None:
        self._guard, self._tab_strip = guard, TabStrip()
        self.keeping = False  # whether the still panels keep their pictures in this frame
        self._kept_for: object = None
        self._divided: list[Rectangle] = []  # this frame's regions so far
        self._dividers = Recording()
        self._titles: dict[str, str] = {}
        self.tabs = {name: panel() for tool in all_tools() for name, panel in tool.tabs.items()}
        self.screens = {name: screen() for tool in all_tools() for name, screen in tool.screens.items()}
        self.screen: str | None = None  # the one that hid the model in the latest frame
        self.panels: dict[str, Panel] = {
            "viewport": viewport,
            "toolbar": Toolbar(),
            **{name: panel() for tool in all_tools() for name, panel in tool.panels.items()},
            **self.tabs,
            **self.screens,
        }

    def draw(self, state: State, *, only_playing: bool = False) -> None:
        """In a frame that is `only_playing`, the still panels (those that ignore the playhead) stay as they are."""
        theme.keep_glyph_sizes()
        before, self._kept_for = self._kept_for, _changed_by_playing(state)
        self.keeping = only_playing and before == self._kept_for
        if self.keeping:
            keep_next_window()
        else:
            widgets.rectangles.clear()
        size = imgui.get_io().display_size
        width, height = round(size.x), round(size.y)
        with self._guard("menu bar"):
            draw_menu_bar(state, MENU_HEIGHT)
        imgui.set_next_window_pos(point(0, 0))
        imgui.set_next_window_size(point(width, height))
        imgui.push_style_var(imgui.StyleVar_.window_padding, point(0, 0))
        imgui.begin("root", None, _ROOT_FLAGS)
        imgui.pop_style_var()
        body = (0, MENU_HEIGHT + DIVIDER, width, height - STATUS_HEIGHT - DIVIDER)
        self.screen = next((name for name, screen in self.screens.items() if screen.visible(state)), None)
        with self._guard("layout"):
            if self.screen is None:
                self._draw_body(state, body)
            else:
                self._draw_panel(state, self.screen, (*body[:3], height), (0, 0))
                draw_messages(state, body)
        if self.screen is None:
            status = (0, height - STATUS_HEIGHT, width, height)
            self._draw_still(state, "status", status, draw_status_bar, colour=theme.BAR)
        divided, self._divided = self._divided, []
        self._dividers.play(divided, lambda: draw_dividers(divided))
        imgui.end()
        for sheet in open_sheets(state):
            with self._guard("sheet"):
                sheet.draw(state)

    def _draw_body(self, state: State, body: Rectangle) -> None:
        left, top, right, bottom = view = body
        if state.document is None:
            if state.catalogue is not None:
                edge = _column_width(state.panels.left, right)
                self._draw_panel(state, "entries", (left, top, edge, bottom))
                view = (edge + DIVIDER, top, right, bottom)
            self._divided.append(view)
            with Region("welcome", view):
                draw_welcome(state)
        else:
            # First, so that every other panel shows the frame that a drag has just chosen.
            posed = state.playback.clip, state.playback.time
            split = self._draw_foot(state, body)
            if posed != (state.playback.clip, state.playback.time):
                with self._guard("playback"):
                    state.pose()
            view = self._draw_middle(state, (left, top, right, split - DIVIDER))
            if state.of(Graph).curves and (y := splitter("curves", (left, split - DIVIDER, right, split))) is not None:
                state.of(Graph).height = _curves_height(bottom - TIMELINE_HEIGHT - y, bottom)
        draw_messages(state, view)

    def _draw_foot(self, state: State, body: Rectangle) -> float:
        """The timeline, and the curves if they are open. Returns their top."""
        left, _, right, bottom = body
        split = bottom - _curves_height(state.of(Graph).height, bottom) if state.of(Graph).curves else bottom
        self._draw_panel(state, "timeline", (left, split - TIMELINE_HEIGHT, right, split), (10, 8))
        if split < bottom:
            self._draw_panel(state, "curves", (left, split + DIVIDER, right, bottom))
        return split - TIMELINE_HEIGHT

    def _draw_middle(self, state: State, middle: Rectangle) -> Rectangle:
        """Returns where the viewport is."""
        _, top, width, bottom = middle
        if not state.display.side_columns:
            self._draw_view(state, middle)
            return middle
        left = _column_width(state.panels.left, width)
        right = width - _column_width(state.panels.right, width)
        view = (left + DIVIDER, top, right - DIVIDER, bottom)
        selected, picking = state.selection.node, state.on_select is not None
        self._draw_view(state, view)
        self._draw_left_column(state, (0, top, left, bottom))
        if state.selection.node not in (None, selected) and not picking:
            state.display.tab = "inspect"  # a choice made within a tab leaves that tab up
        self._draw_right_column(state, (right, top, width, bottom))
        if (x := splitter("left", (left, top, left + DIVIDER, bottom))) is not None:
            state.panels.left = _column_width(x, width)
        if (x := splitter("right", (right - DIVIDER, top, right, bottom))) is not None:
            state.panels.right = _column_width(width - x, width)
        return view

    def _draw_view(self, state: State, view: Rectangle) -> None:
        """The toolbar has a strip of its own, so it never covers the model. The clip grid has its own header."""
        left, top, right, bottom = view
        if not is_open(state):
            self._draw_still(state, "toolbar", (left, top, right, top + TAB_HEIGHT), padding=(0, 0))
            top += TAB_HEIGHT + DIVIDER
        self._draw_panel(state, "viewport", (left, top, right, bottom), (0, 0))

    def _draw_left_column(self, state: State, column: Rectangle) -> None:
        left, top, right, bottom = column
        if state.catalogue is None:
            self._draw_skeleton_and_clips(state, column)
            return
        rows = len(state.catalogue.entries) + 1
        fitting = min(rows * theme.ROW + 3 * theme.PADDING, ENTRIES_SHARE * (bottom - top))
        wanted = fitting if state.panels.entries is None else state.panels.entries
        split = round(top + min(max(wanted, LOWEST_PANEL), bottom - top - 2 * LOWEST_PANEL))
        self._draw_panel(state, "entries", (left, top, right, split))
        self._draw_skeleton_and_clips(state, (left, split + DIVIDER, right, bottom))
        if (y := splitter("entries", (left, split, right, split + DIVIDER))) is not None:
            state.panels.entries = max(round(y - top), LOWEST_PANEL)

    def _draw_skeleton_and_clips(self, state: State, column: Rectangle) -> None:
        left, top, right, bottom = column
        clips = len(state.performer.model.clips) if state.performer else 0
        if not clips or state.document is None:
            self._draw_still(state, "skeleton", column)
            return
        fitting = _clips_height(clips + 1, rows_wanted(state.document), bottom - top)
        wanted = fitting if state.panels.clips is None else state.panels.clips
        split = round(bottom - min(max(wanted, LOWEST_PANEL), bottom - top - LOWEST_PANEL))
        self._draw_still(state, "skeleton", (left, top, right, split - DIVIDER))
        self._draw_still(state, "clips", (left, split, right, bottom))
        if (y := splitter("clips", (left, split - DIVIDER, right, split))) is not None:
            state.panels.clips = max(round(bottom - y), LOWEST_PANEL)

    def _draw_right_column(self, state: State, column: Rectangle) -> None:
        left, top, right, bottom = column
        if not self.keeping:
            self._titles = self._tab_titles(state)
        if not (titles := self._titles):
            return
        current = state.display.tab if state.display.tab in titles else next(iter(titles))
        rows = tab_rows(titles, right - left)
        strip = (left, top, right, top + max(TAB_HEIGHT, len(rows) * TAB_ROW))
        self._draw_still(state, "tabs", strip, lambda state: self._tab_strip.draw(state, rows, current), (0, 0))
        self._draw_panel(state, current, (left, strip[3] + DIVIDER, right, bottom))

    def _tab_titles(self, state: State) -> dict[str, str]:
        titles = {}
        for name, panel in self.tabs.items():
            with self._guard(f"{name} panel"):
                if panel.visible(state):
                    titles[name] = panel.title(state)
        return titles

    def _draw_panel(
        self,
        state: State,
        name: str,
        rectangle: Rectangle,
        padding: tuple[float, float] = _PADDED,
    ) -> None:
        self._divided.append(rectangle)
        with Region(name, rectangle, padding=padding, scrolls=name in self.tabs), self._guard(f"{name} panel"):
            self.panels[name].draw(state)

    def _draw_still(
        self,
        state: State,
        name: str,
        rectangle: Rectangle,
        draw: Callable[[State], None] | None = None,
        padding: tuple[float, float] = _PADDED,
        colour: int = theme.CLEAR,
    ) -> None:
        self._divided.append(rectangle)
        if begin_still_region(name, rectangle, colour, padding, keep=self.keeping):
            with self._guard(f"{name} panel"):
                (draw or self.panels[name].draw)(state)
        imgui.end()


def _changed_by_playing(state: State) -> object:
    """What the still panels show that may change with no input. Their glyphs move when the font atlas grows."""
    playback, selection, atlas = state.playback, state.selection, imgui.get_io().fonts.tex_data.unique_id
    shown = state.opened, state.description, state.display.tab, selection.node, selection.hovered
    return shown, playback.clip, playback.playing, atlas


def _clips_height(rows: int, tree_rows: int, room: float) -> float:
    """A list that fits leaves the rest to the other. Two long ones share the room by their lengths."""
    clips, tree = ((count + 1) * theme.ROW + 3 * theme.PADDING for count in (rows, tree_rows))
    share = min(max(clips / (clips + tree), CLIPS_SHARES[0]), CLIPS_SHARES[1])
    return min(clips, max(share * room, room - tree))


def _curves_height(wanted: float, window_height: float) -> int:
    return round(max(min(wanted, CURVES_SHARE * window_height, window_height - ABOVE_CURVES), LOWEST_CURVES))


def _column_width(wanted: float, window_width: float) -> int:
    return round(min(max(wanted, NARROWEST_COLUMN), WIDEST_COLUMN * window_width))
