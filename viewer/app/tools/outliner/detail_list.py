"""Draws the lines of `details`, under the Scene tab's list."""

from imgui_bundle import imgui

from viewer.app.state.state import State
from viewer.app.tools.outliner.details import Line
from viewer.app.tools.outliner.material_choices import draw_choice
from viewer.app.tools.outliner.thumbnails import Thumbnails
from viewer.app.ui import lists, swatches, theme, widgets
from viewer.app.ui.draw_cache import point
from viewer.app.ui.theme import Icon
from viewer.app.ui.widgets import Rectangle
from viewer.model import Image

_LABELS = 94.0
_THUMBNAIL = 58.0


def draw_lines(state: State, lines: list[Line], subject: object, thumbnails: Thumbnails) -> int | None:
    """Returns the material whose line was clicked, if any."""
    chosen = None
    with lists.Scrolling("scene:details", len(lines), (state.document, subject)) as numbers:
        for number in range(max(numbers.start - 2, 0), numbers.stop):  # a thumbnail hangs from two lines above
            line = lines[number]
            if line.image is not None:
                _draw_image(state, line.image, number, thumbnails)
            imgui.set_cursor_pos(point(_THUMBNAIL + 10 if line.beside_image else 0, number * theme.ROW))
            place, clicked = lists.item(f"detail:{number}")
            if (line.path or line.choice or line.material is not None) and imgui.is_item_hovered():
                lists.highlight(place, theme.HOVER)
            _paint_line(place, line)
            if line.choice:
                draw_choice(state, line.choice, f"choice:{number}", place, clicked)
            elif clicked and line.path:
                imgui.set_clipboard_text(widgets.printable(line.value))
            elif clicked:
                chosen = line.material
    return chosen


def _paint_line(place: Rectangle, line: Line) -> None:
    left, top, right, bottom = place
    x, y, middle = left + lists.INSET, top + lists.TEXT_DROP, (top + bottom) / 2
    if line.heading:
        lists.paint_heading(place, line.label, line.value)
    elif line.material is not None:
        swatches.paint_colour(x, middle, line.colour)
        lists.paint_row((left + 22, top, right, bottom), line.label, theme.TEXT, line.value)
        widgets.tooltip(line.label, "Click to inspect this material")
    elif line.image is None:
        if not line.beside_image:
            widgets.paint_text(x, y, line.label, theme.DIM, _LABELS - 4)
            x += _LABELS
        if line.colour:
            swatches.paint_colour(x, middle, line.colour)
            x += 20
        if line.choice:
            lists.paint_arrow(right - 10, middle, False, theme.DIM)
            right -= 20
        shown = _tail(line.value, right - x) if line.path else line.value
        if widgets.paint_text(x, y, shown, theme.DIM if line.beside_image else theme.TEXT, right - x) or line.path:
            widgets.tooltip(line.value, "Click to copy" if line.path else "")
    else:
        widgets.paint_text(x, y + 2, line.label, theme.TEXT, right - x)


def _tail(path: str, width: float) -> str:
    if widgets.text_width(path) <= width:
        return path
    return widgets.ellipsised(path[::-1], width - 2)[::-1]


def _draw_image(state: State, image: Image, number: int, thumbnails: Thumbnails) -> None:
    imgui.set_cursor_pos(point(lists.INSET, number * theme.ROW + 4))
    right = imgui.get_cursor_screen_pos().x + imgui.get_content_region_avail().x
    square, _ = lists.item(f"thumbnail:{number}", _THUMBNAIL, _THUMBNAIL)
    lists.highlight(square, theme.BAR)
    note, colour = "", theme.DIM
    if not thumbnails.ready(image):
        widgets.paint_centred(square, Icon.IMAGE, theme.FAINT)
        state.redraw = True
    elif (thumbnail := thumbnails[image]) is None:
        widgets.paint_centred(square, Icon.WARNING, theme.WARNING)
        note, colour = "unreadable" if image.origin else "missing", theme.WARNING
    else:
        swatches.paint_thumbnail(square, thumbnail)
        swatches.preview(thumbnail, image.name)
        note = swatches.size_of(thumbnail)
    widgets.paint_text(right - widgets.text_width(note), square[1] + 2, note, colour)
