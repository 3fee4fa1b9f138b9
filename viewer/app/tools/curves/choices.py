"""The row beneath the plot: what to plot, and its values at the playhead."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from imgui_bundle import imgui

from viewer.analysis.curves import Curve
from viewer.app.tools.curves.state import Graph, Plotted
from viewer.app.tools.timeline.panel import begin_menu
from viewer.app.ui import lists, theme, widgets, wording
from viewer.app.ui.widgets import Rectangle
from viewer.words import counted

COLOURS = (*theme.AXES, theme.TEXT)  # of components
_CHANNELS: dict[Plotted, tuple[str, str]] = {
    "translation": ("Translate", ""),
    "rotation": ("Rotate", ""),
    "scale": ("Scale", ""),
    "position": ("Position", "In model space"),
    "speed": ("Speed", "In model space, in units a second"),
    "morphs": ("Morphs", "The weights that this clip changes"),
}
_GROUP_GAP = 14.0
_CHIP_PADDING = 14.0
_MOST_ROWS = 14  # of the menu of morphs


class Series(NamedTuple):
    """What is plotted: a curve, and a name for each component."""

    curve: Curve
    names: Sequence[str]
    from_zero: bool = False  # whether the value axis always takes in 0
    digits: int = 9  # characters kept for a value, with the space before it

    def number(self, value: float) -> str:
        return wording.fixed(value).rjust(self.digits)


def _chip(name: str, width: float, *, on: bool, tip: str = "") -> tuple[Rectangle, bool]:
    place, clicked = lists.item(f"curves:{name}", theme.ROW, width + _CHIP_PADDING)
    if on or imgui.is_item_hovered():
        lists.highlight(place, theme.HOVER if on else theme.FIELD)
    if tip:
        widgets.tooltip(tip)
    imgui.same_line(0, 2)
    return place, clicked


def _choice(name: str, label: str, colour: int, *, on: bool, tip: str = "") -> bool:
    place, clicked = _chip(name, widgets.text_width(label), on=on, tip=tip)
    widgets.paint_centred(place, label, colour)
    return clicked


def choose_channel(graph: Graph, shown: Plotted, moving: Mapping[Plotted, bool]) -> None:
    """Among those of `moving`. One that does not move is faint, which saves looking at it."""
    for channel, moves in moving.items():
        (label, tip), on = _CHANNELS[channel], channel == shown
        colour = theme.TEXT if on else theme.DIM if moves else theme.FAINT
        if _choice(channel, label, colour, on=on, tip=tip if moves else "It does not change in this clip"):
            graph.channel, graph.solo = channel, None
    imgui.same_line(0, _GROUP_GAP)


def choose_rotation(graph: Graph, order: str) -> None:
    for name, label in (("euler", f"Euler {order.upper()}"), ("quaternion", "Quaternion")):
        on = graph.quaternion == (name == "quaternion")
        if _choice(name, label, theme.TEXT if on else theme.DIM, on=on):
            graph.quaternion, graph.solo = name == "quaternion", None
    imgui.same_line(0, _GROUP_GAP)


def choose_morph(graph: Graph, labels: Sequence[str]) -> None:
    """A menu of them all, where there are more than are plotted at once."""
    if len(labels) <= len(COLOURS):
        return
    name, label = "curves:morph", f"{1 if graph.morph in labels else len(COLOURS)} of {len(labels):,}"
    (left, top, right, bottom), clicked = _chip("morph", widgets.text_width(label) + 14, on=False, tip="Choose a morph")
    widgets.paint_text(left + _CHIP_PADDING / 2, top + lists.TEXT_DROP, label)
    lists.paint_arrow(right - 11, (top + bottom) / 2, False, theme.DIM)
    if clicked:
        imgui.open_popup(name)
    rows = [None, *labels]
    if begin_menu(name, (280, min(len(rows), _MOST_ROWS) * theme.ROW + 2 * theme.PADDING)):
        try:
            with lists.Scrolling("curves:morph:list", len(rows), len(rows)) as numbers:
                for number in numbers:
                    _draw_morph_row(graph, number, rows[number])
        finally:
            imgui.end_popup()
    imgui.set_cursor_screen_pos((right + _GROUP_GAP, top))


def _draw_morph_row(graph: Graph, number: int, label: str | None) -> None:
    place, clicked = lists.row(f"curves:morph:{number}", number)
    if imgui.is_item_hovered():
        lists.highlight(place, theme.HOVER)
    colour = theme.SELECTION if label == graph.morph else theme.TEXT
    if lists.paint_row(place, label or "Those that move most", colour):
        widgets.tooltip(label or "")
    if clicked:
        graph.morph, graph.solo = label, None
        imgui.close_current_popup()


def choose_component(graph: Graph, series: Series, values: Sequence[float], right: float) -> None:
    """A chip for each, with its value. Names share the room that is left."""
    with widgets.font(theme.fonts.mono):
        digits = widgets.text_width("0" * series.digits)
    spare = (right - imgui.get_cursor_screen_pos().x) / len(values) - _CHIP_PADDING - 2 - digits
    for index, (name, value) in enumerate(zip(series.names, values, strict=True)):
        label, alone = widgets.ellipsised(name, max(spare, 16)), graph.solo == index
        width, mark = widgets.text_width(label), name if len(name) == 1 else f"part:{index}"
        (left, top, _, _), clicked = _chip(
            mark, width + digits, on=alone, tip="Show all" if alone else f"Show {name} alone"
        )
        x, y = round(left + _CHIP_PADDING / 2), top + lists.TEXT_DROP
        colour = COLOURS[index] if graph.solo in (None, index) else theme.FAINT
        widgets.paint_text(x, y, label, colour)
        with widgets.font(theme.fonts.mono):
            widgets.paint_text(round(x + width), y, series.number(value), colour)
        if clicked:
            graph.solo = None if alone else index


def paint_subject(name: str, keys: int | None, right: float) -> None:
    """At the row's end, if there is room. `keys` is None for a curve that is derived."""
    corner = imgui.get_cursor_screen_pos()
    detail = "" if keys is None else f"  {counted(keys, 'key')}" if keys else "  no keys"
    right -= widgets.text_width(detail)
    if (room := right - corner.x - 8) > 24:
        name, y = widgets.ellipsised(name, room), corner.y + lists.TEXT_DROP
        widgets.paint_text(right - widgets.text_width(name), y, name, theme.SELECTION)
        widgets.paint_text(right, y, detail, theme.DIM)
