"""Paints colours and texture thumbnails."""

from collections.abc import Sequence

from imgui_bundle import imgui

from viewer.app.tools.outliner.thumbnails import Thumbnail
from viewer.app.ui import draw_cache, theme, widgets
from viewer.app.ui.widgets import Rectangle

_PREVIEW = 320.0
_SQUARES = 8  # along a side of the chequer that shows through alpha


def paint_colour(left: float, middle: float, linear: Sequence[float]) -> None:
    """A swatch 14 wide."""
    canvas, low, high = draw_cache.canvas(), (left, middle - 7), (left + 14, middle + 7)
    canvas.add_rect_filled(low, high, theme.from_linear(linear), 3)
    canvas.add_rect(low, high, theme.faded(theme.TEXT, 0.25), 3)


def paint_thumbnail(square: Rectangle, thumbnail: Thumbnail) -> None:
    """Centred, in its own proportions."""
    left, top, right, bottom = square
    across, down = ((right - left) * (1 - side / max(thumbnail.size)) / 2 for side in thumbnail.size)
    low, high = (left + across, top + down), (right - across, bottom - down)
    draw_cache.canvas().add_image(imgui.ImTextureRef(thumbnail.id), low, high)


def preview(thumbnail: Thumbnail, name: str) -> None:
    """A larger picture while the pointer is on the last item."""
    if not (imgui.is_item_hovered() and imgui.begin_tooltip()):
        return
    imgui.dummy((_PREVIEW, _PREVIEW))
    widgets.mark("scene:preview")
    square, side = widgets.rectangles["scene:preview"], _PREVIEW / _SQUARES
    for row in range(_SQUARES):
        for column in range(row % 2, _SQUARES, 2):
            x, y = square[0] + column * side, square[1] + row * side
            draw_cache.canvas().add_rect_filled((x, y), (x + side, y + side), theme.HOVER)
    paint_thumbnail(square, thumbnail)
    widgets.text(name, width=_PREVIEW)
    widgets.text(size_of(thumbnail), theme.DIM)
    imgui.end_tooltip()


def size_of(thumbnail: Thumbnail) -> str:
    return "\N{MULTIPLICATION SIGN}".join(map(str, thumbnail.full_size))
