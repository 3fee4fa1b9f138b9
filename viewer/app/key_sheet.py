"""Every key and mouse gesture on one card. The keys come from the command table."""

import math
from collections.abc import Sequence

from imgui_bundle import imgui

from viewer.app import theme, widgets
from viewer.app.commands import chord_label, commands_in
from viewer.app.sheet import sheet
from viewer.app.state import State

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
    with sheet("key_sheet", "Keys", _COLUMNS * (_COLUMN_WIDTH + _GAP) - _GAP) as state.display.key_sheet:
        imgui.push_style_var(imgui.StyleVar_.item_spacing, (0, 3))
        for index, column in enumerate(_columns()):
            if index:
                imgui.same_line(0, _GAP)
            imgui.begin_group()
            for title, row in column:
                if title:
                    _draw_title(title)
                _draw_row(*row)
            imgui.end_group()
        imgui.pop_style_var()


def _columns() -> list[list[tuple[str, Row]]]:
    """The rows in even columns. The first of a section, or of a column, comes with the section's title."""
    rows = [(title, row) for title in _SECTIONS for row in _rows(title)]
    length = math.ceil(len(rows) / _COLUMNS)
    titled = [("" if n % length and title == rows[n - 1][0] else title, row) for n, (title, row) in enumerate(rows)]
    return [titled[start : start + length] for start in range(0, len(rows), length)]


def _rows(title: str) -> Sequence[Row]:
    return MOUSE if title == "Mouse" else [(row.label, row.keys) for row in commands_in(title) if row.keys]


def _draw_title(title: str) -> None:
    imgui.dummy((0, 2))
    with widgets.font(theme.fonts.bold):
        widgets.text(title, theme.ACCENT, _COLUMN_WIDTH)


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
