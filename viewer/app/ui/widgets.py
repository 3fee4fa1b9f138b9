"""Small pieces that every panel uses.

Text from a model never becomes an ImGui label or format, where `##` and `%` mean something:
it is painted by `paint_text`, or laid out by `text` and `wrapped`.
"""

from collections.abc import Iterable
from pathlib import Path

from imgui_bundle import ImVec2, imgui

from viewer.app.files.search_paths import ask_for_search_path
from viewer.app.shell.commands import all_commands, issue
from viewer.app.state.state import State
from viewer.app.ui import draw_cache, theme
from viewer.app.ui.draw_cache import Rectangle as Rectangle
from viewer.app.ui.draw_cache import one_line as one_line
from viewer.app.ui.draw_cache import point
from viewer.app.ui.draw_cache import printable as printable
from viewer.app.ui.draw_cache import rectangles as rectangles
from viewer.app.ui.theme import Icon

_TOOLTIP_WIDTH = 480.0
_RESTING = int(imgui.HoveredFlags_.for_tooltip)

font = draw_cache.Font


def mark(name: str, rectangle: Rectangle | None = None) -> None:
    """Name a rectangle, by default that of the last item."""
    if rectangle is None:
        low, high = imgui.get_item_rect_min(), imgui.get_item_rect_max()
        rectangle = (low.x, low.y, high.x, high.y)
    rectangles[name] = rectangle


def mark_window(name: str) -> None:
    corner, size = imgui.get_window_pos(), imgui.get_window_size()
    mark(name, (corner.x, corner.y, corner.x + size.x, corner.y + size.y))


def extending() -> bool:
    """Whether a click adds to the selection rather than replacing it."""
    return imgui.get_io().key_ctrl or imgui.get_io().key_shift


def text_width(value: str) -> float:
    return draw_cache.lines[value][1]


def ellipsised(value: str, width: float) -> str:
    """`value` on one line, ending in "…" if it had to be cut to fit."""
    value, needed = draw_cache.lines[value]
    if needed <= width:
        return value
    fits, too_long = 0, len(value)
    while too_long - fits > 1:
        middle = (fits + too_long) // 2
        if text_width(value[:middle] + "…") <= width:
            fits = middle
        else:
            too_long = middle
    return value[:fits] + "…"


def paint_text(x: float, y: float, value: str, colour: int = theme.TEXT, width: float | None = None) -> bool:
    """Draw a line at a screen position without making an item. Returns whether it was cut."""
    whole, needed = draw_cache.lines[value]
    shown = whole if width is None or needed <= width else ellipsised(whole, width)
    draw_cache.canvas().add_text(point((x + 0.5) // 1, (y + 0.5) // 1), colour, shown)
    return shown != whole


def paint_centred(rectangle: Rectangle, value: str, colour: int = theme.TEXT) -> None:
    left, top, right, bottom = rectangle
    line, width = draw_cache.lines[value]
    x, y = (left + right - width) / 2, (top + bottom - imgui.get_font_size()) / 2
    draw_cache.canvas().add_text(point((x + 0.5) // 1, (y + 0.5) // 1), colour, line)


def paint_hints(hints: Iterable[tuple[str, str]], x: float, y: float) -> None:
    """A line of gestures, each with its effect."""
    for gesture, effect in hints:
        paint_text(x, y, gesture, theme.faded(theme.TEXT, 0.85))
        x += text_width(gesture) + 5
        paint_text(x, y, effect, theme.DIM)
        x += text_width(effect) + 18


def text(value: str, colour: int = theme.TEXT, width: float | None = None) -> None:
    """One line, cut to `width` or to the room left, and shown whole on hover."""
    shown = ellipsised(value, imgui.get_content_region_avail().x if width is None else width)
    imgui.push_style_color(imgui.Col_.text, colour)
    imgui.text_unformatted(shown)
    imgui.pop_style_color()
    if shown != draw_cache.lines[value][0]:
        tooltip(value)


def wrapped(value: str, colour: int = theme.TEXT, width: float | None = None) -> None:
    imgui.push_style_color(imgui.Col_.text, colour)
    imgui.push_text_wrap_pos(0.0 if width is None else imgui.get_cursor_pos_x() + width)
    imgui.text_unformatted(printable(value))
    imgui.pop_text_wrap_pos()
    imgui.pop_style_color()


def tooltip(value: str, key: str = "") -> None:
    """Explain the last item when the pointer rests on it."""
    if not imgui.is_item_hovered(_RESTING):
        return
    imgui.push_style_var(imgui.StyleVar_.window_padding, ImVec2(8, 6))
    imgui.push_style_var(imgui.StyleVar_.item_spacing, ImVec2(10, 4))
    if imgui.begin_tooltip():
        with font(theme.fonts.text, theme.FONT_SIZE):
            wrapped(value, width=_TOOLTIP_WIDTH)
            if key:
                imgui.same_line()
                text(key, theme.DIM, _TOOLTIP_WIDTH)
        imgui.end_tooltip()
    imgui.pop_style_var(2)


def icon_button(
    name: str,
    icon: str,
    tip: str,
    key: str = "",
    *,
    on: bool = False,
    enabled: bool = True,
    size: float = 26.0,
) -> bool:
    """A flat square button, marked as `name`. `on` lights it, for switches."""
    clicked = imgui.invisible_button(name, point(size, size))
    mark(name)
    left, top, right, bottom = rectangles[name]
    hovered = enabled and imgui.is_item_hovered()
    if on or hovered:
        fill = theme.faded(theme.ACCENT, 0.3 if hovered else 0.18) if on else theme.HOVER
        draw_cache.box(left, top, right, bottom, fill, theme.RADIUS)
    colour = theme.FAINT if not enabled else theme.ACCENT if on else theme.TEXT if hovered else theme.DIM
    paint_centred(rectangles[name], icon, colour)
    tooltip(tip, key)
    return clicked and enabled


def command_button(state: State, name: str, icon: str, *, size: float = 26.0) -> None:
    """A button for a row of the command table, marked as "command:NAME"."""
    command = all_commands()[name]
    on, enabled = command.is_checked(state), command.enabled(state)
    if icon_button(f"command:{name}", icon, command.label, command.shortcut, on=on, enabled=enabled, size=size):
        issue(state, name)


def main_button(label: str, size: tuple[float, float] = (0, 0)) -> bool:
    """The button that does what a card or a sheet is for."""
    for part, alpha in ((imgui.Col_.button, 0.55), (imgui.Col_.button_hovered, 0.7), (imgui.Col_.button_active, 0.8)):
        imgui.push_style_color(part, theme.faded(theme.ACCENT, alpha))
    clicked = imgui.button(label, size)
    imgui.pop_style_color(3)
    return clicked


def locate_button(state: State, name: str) -> None:
    if imgui.button(f"Locate…##{name}"):
        ask_for_search_path(state)
    mark(name)
    tooltip("Show where the file is, or the archive that holds it. That place joins the search paths.")


def allow_button(state: State, name: str, folder: Path) -> None:
    if imgui.button(f"Allow##{name}"):
        state.search_in([*state.search_paths, folder])
    mark(name)
    tooltip(f"Add {folder} to the search paths. From then on, any model may read what it holds.")


def filter_field(name: str, value: str, width: float | None = None, hint: str = "Filter") -> str:
    """A search box with a button that clears it, marked as `name`. Returns its text."""
    imgui.set_next_item_width(imgui.get_content_region_avail().x if width is None else width)
    imgui.set_next_item_allow_overlap()
    flags = imgui.InputTextFlags_.escape_clears_all
    _, value = imgui.input_text_with_hint(f"##{name}", f"{Icon.SEARCH}  {hint}", value, flags)
    mark(name)
    if value:
        imgui.same_line(0, 0)
        imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() - theme.ROW)
        if icon_button(f"{name}:clear", Icon.CLOSE, "Clear the filter", "Esc", size=theme.ROW):
            return ""
    return value


def section_header(title: str, detail: str = "") -> None:
    """A bold title and a dim detail such as a count, as high as a field so that one can follow it."""
    imgui.align_text_to_frame_padding()
    with font(theme.fonts.bold):
        text(title)
    if detail:
        imgui.same_line(0, 6)
        text(detail, theme.DIM)
