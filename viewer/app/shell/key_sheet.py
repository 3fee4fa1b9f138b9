"""Every key and mouse gesture on one card. The keys come from the command table."""

from collections.abc import Sequence

from imgui_bundle import imgui

from viewer.app.shell.commands import chord_label, commands_in
from viewer.app.state.state import State
from viewer.app.ui import theme, widgets
from viewer.app.ui.sheet import sheet

Row = tuple[str, Sequence[str]]  # what happens, and the keys that do it

MOUSE: tuple[Row, ...] = (
    ("Orbit", ("Drag",)),
    ("Pan", ("Middle drag", "Shift+drag")),
    ("Zoom", ("Scroll", "Right drag")),
    ("Turn the light", ("Ctrl+drag",)),
    ("Pick a bone", ("Click",)),
    ("Scrub between frames", ("Shift+drag",)),
    ("Zoom the ruler", ("Scroll",)),
    ("Loop range, on the ruler", ("Right drag",)),
)

# The sections of each column, by the number of columns that the window has room for.
_LAYOUTS = {
    1: (("Mouse", "Playback", "View", "Tools", "Pose", "File", "Help"),),
    2: (("Playback", "Tools", "File"), ("Mouse", "View", "Pose", "Help")),
    3: (("Playback", "Help"), ("View", "File"), ("Mouse", "Tools", "Pose")),
    4: (("Playback",), ("View", "Tools"), ("Pose", "Help"), ("File", "Mouse")),
}
_COLUMN_WIDTH = 264.0
_GAP = 24.0
_ROW_HEIGHT = 20.0
_AROUND = (60.0, 100.0)  # what the card's edges, title and margins take of the window


def draw_key_sheet(state: State) -> None:
    """It scrolls where the window is too low for it."""
    window, scrollbar = imgui.get_main_viewport().size, imgui.get_style().scrollbar_size
    fitting = int((window.x - _AROUND[0] - scrollbar + _GAP) // (_COLUMN_WIDTH + _GAP))
    columns = _LAYOUTS[min(max(fitting, 1), max(_LAYOUTS))]
    width = len(columns) * (_COLUMN_WIDTH + _GAP) - _GAP + scrollbar + 4
    with sheet("key_sheet", "Keys", width) as state.display.key_sheet:
        imgui.set_next_window_size_constraints((width, 0), (width, window.y - _AROUND[1]))
        imgui.begin_child("keys", (width, 0), imgui.ChildFlags_.auto_resize_y, imgui.WindowFlags_.no_background)
        for index, titles in enumerate(columns):
            if index:
                imgui.same_line(0, _GAP)
            imgui.begin_group()
            for title in titles:
                _draw_section(title)
            imgui.end_group()
        imgui.end_child()


def _draw_section(title: str) -> None:
    rows = MOUSE if title == "Mouse" else [(row.label, row.keys) for row in commands_in(title) if row.keys]
    imgui.dummy((0, 2))
    with widgets.font(theme.fonts.bold):
        widgets.text(title, theme.ACCENT, _COLUMN_WIDTH)
    for label, keys in rows:
        _draw_row(label, keys)
    widgets.mark(f"key_sheet:end:{title}")


def _draw_row(label: str, keys: Sequence[str]) -> None:
    corner = imgui.get_cursor_screen_pos()
    imgui.dummy((_COLUMN_WIDTH, _ROW_HEIGHT))
    right = corner.x + _COLUMN_WIDTH
    with widgets.font(size=theme.FONT_SIZE - 1):
        for key in map(chord_label, reversed(keys)):
            left = right - max(widgets.text_width(key) + 12, _ROW_HEIGHT + 2)
            cap = (left, corner.y, right, corner.y + _ROW_HEIGHT)
            imgui.get_window_draw_list().add_rect_filled(cap[:2], cap[2:], theme.FIELD, theme.RADIUS)
            widgets.paint_centred(cap, key)
            right = left - 4
    widgets.paint_text(corner.x, corner.y + (_ROW_HEIGHT - theme.FONT_SIZE) / 2, label, theme.DIM, right - corner.x)
