"""The selected bone's curves, under the ruler and on its time axis."""

from dataclasses import dataclass, field
from functools import lru_cache, partial
from weakref import WeakKeyDictionary

import numpy as np
from imgui_bundle import ImVec2, imgui

from viewer.analysis.curves import Curve, NodeCurves, node_curves
from viewer.app import painting, theme, widgets
from viewer.app.graph import Channel, Graph
from viewer.app.painting import point
from viewer.app.panels import lists, ruler, time_axis
from viewer.app.panels.per_document import per_document
from viewer.app.panels.plot import Plot, in_view
from viewer.app.panels.ruler import Scale
from viewer.app.playback import Playback
from viewer.app.state import State
from viewer.app.widgets import Rectangle

_CHANNELS: dict[Channel, str] = {"translation": "Translate", "rotation": "Rotate", "scale": "Scale"}
_COMPONENTS = "XYZW"
_COLOURS = (*theme.AXES, theme.TEXT)
_SMALL = 12.0
_INSET = 12.0  # above the highest value and below the lowest
_KEY = 2.0  # half the width of a key's square
_GRID = theme.faded(theme.HOVER, 0.55)

_moving: WeakKeyDictionary[Curve, bool] = WeakKeyDictionary()


@dataclass
class _Drawing:
    """All of the plot that stays put during playback, ready for the draw list."""

    made_for: object = None
    grid: list[tuple[ImVec2, ImVec2]] = field(default_factory=list)
    lines: list[tuple[list[ImVec2], int]] = field(default_factory=list)
    keys: list[tuple[ImVec2, ImVec2, int]] = field(default_factory=list)
    labels: list[tuple[ImVec2, int, str]] = field(default_factory=list)

    def paint(self) -> None:
        draw_list = imgui.get_window_draw_list()
        for low, high in self.grid:
            draw_list.add_rect_filled(low, high, _GRID)
        for points, colour in self.lines:
            draw_list.add_polyline(points, colour, flags=0, thickness=1.5)  # type: ignore[arg-type]
        for key in self.keys:
            draw_list.add_rect_filled(*key)
        for label in self.labels:
            draw_list.add_text(*label)


class CurvesPanel:
    """Fills its window: the plot, and a row of choices and values beneath it."""

    def __init__(self) -> None:
        self._curves = per_document(lambda model: lru_cache(32)(partial(node_curves, model)))
        self._gestures = time_axis.TimeGestures()
        self._drawing = _Drawing()
        self._choices_at_rest = painting.Recording()

    def draw(self, state: State) -> None:
        origin, size = imgui.get_window_pos(), imgui.get_window_size()
        left, right, foot = origin.x + theme.PADDING, origin.x + size.x - theme.PADDING, origin.y + size.y
        place = (left, origin.y + 5, right, foot - theme.ROW - 8)
        playback, node = state.playback, state.selection.node
        self._gestures.take(state, place)
        scale, hovered = time_axis.scale_of(playback, place), imgui.is_item_hovered() and not imgui.is_item_active()
        widgets.mark("curves:plot", (scale.left, place[1], scale.left + scale.width, place[3]))
        imgui.get_window_draw_list().add_rect_filled(point(*place[:2]), point(*place[2:]), theme.BAR, theme.RADIUS)
        if state.document is None or playback.clip is None or node is None:
            wanted = "Choose a clip" if playback.clip is None else "Select a bone"
            widgets.paint_centred(place, f"{wanted} to see its curves", theme.DIM)
            return
        curves = self._curves(state.document)(playback.clip, node)
        imgui.set_cursor_screen_pos(point(left, place[3] + 4))
        self._draw_choices(state.graph, curves)
        curve = _chosen(state.graph, curves, state.graph.channel)
        _legend(state.graph, curve, playback.time)
        _name(state.document.model.nodes[node].name, curve, right)
        components = list(range(curve.values.shape[1]))
        if state.graph.solo in components:
            components = [state.graph.solo]
        with widgets.font(size=_SMALL):
            if self._drawing.made_for != (made_for := (curve, components, scale, place)):
                self._drawing = _Drawing(made_for)
                _lay_out(self._drawing, curve, components, playback, place)
            self._drawing.paint()
            time_axis.paint_loop_range(playback, scale, place)
            if scale.shows(playback.time):
                _paint_upright(scale.x(playback.time), place, theme.ACCENT)
        if hovered:
            _paint_pointed(curve, components, playback, scale, place)

    def _draw_choices(self, graph: Graph, curves: NodeCurves) -> None:
        if not painting.out_of_reach():
            _choices(graph, curves)
            return
        start, moving = imgui.get_cursor_screen_pos(), [_moves(_chosen(graph, curves, name)) for name in _CHANNELS]
        inputs = (start.x, start.y, moving, graph.channel, graph.quaternion, curves.order)
        self._choices_at_rest.play(inputs, lambda: _choices(graph, curves))
        right = widgets.rectangles["curves:quaternion" if graph.channel == "rotation" else "curves:scale"][2]
        imgui.set_cursor_screen_pos(start)
        imgui.dummy(point(right - start.x, theme.ROW))
        imgui.same_line(0, 18)


def _chosen(graph: Graph, curves: NodeCurves, channel: Channel) -> Curve:
    rotation = curves.quaternion if graph.quaternion else curves.euler
    return {"translation": curves.translation, "rotation": rotation, "scale": curves.scale}[channel]


def _moves(curve: Curve) -> bool:
    if curve not in _moving:
        _moving[curve] = bool(np.ptp(curve.values, axis=0).max() > 1e-4)
    return _moving[curve]


def _chip(name: str, label: str, colour: int, *, on: bool = False, tip: str = "") -> bool:
    place, clicked = lists.item(f"curves:{name}", theme.ROW, widgets.text_width(label) + 16)
    if on or imgui.is_item_hovered():
        lists.highlight(place, theme.HOVER if on else theme.FIELD)
    widgets.paint_centred(place, label, colour)
    if tip:
        widgets.tooltip(tip)
    imgui.same_line(0, 2)
    return clicked


def _choices(graph: Graph, curves: NodeCurves) -> None:
    """A property that does not move is faint, which saves looking at it."""
    for channel, label in _CHANNELS.items():
        moves, on = _moves(_chosen(graph, curves, channel)), graph.channel == channel
        colour = theme.TEXT if on else theme.DIM if moves else theme.FAINT
        if _chip(channel, label, colour, on=on, tip="" if moves else "It does not change in this clip"):
            graph.channel, graph.solo = channel, None
    imgui.same_line(0, 18)
    if graph.channel == "rotation":
        for name, label in (("euler", f"Euler {curves.order.upper()}"), ("quaternion", "Quaternion")):
            on = graph.quaternion == (name == "quaternion")
            if _chip(name, label, theme.TEXT if on else theme.DIM, on=on):
                graph.quaternion, graph.solo = name == "quaternion", None
        imgui.same_line(0, 18)


def _number(value: float) -> str:
    return f"{round(value, 3) + 0.0:9.3f}"  # the sum turns -0.0 into 0.0


def _legend(graph: Graph, curve: Curve, time: float) -> None:
    with widgets.font(theme.fonts.mono):
        for index, value in enumerate(curve.at(time).tolist()):
            letter, alone = _COMPONENTS[index], graph.solo == index
            colour = _COLOURS[index] if alone or graph.solo is None else theme.FAINT
            if _chip(letter, letter + _number(value), colour, on=alone, tip="Show all" if alone else "Show it alone"):
                graph.solo = None if alone else index


def _name(name: str, curve: Curve, right: float) -> None:
    corner, count = imgui.get_cursor_screen_pos(), len(curve.key_times)
    keys = f"  {count:,} {'key' if count == 1 else 'keys'}" if count else "  no keys"
    right -= widgets.text_width(keys)
    if (room := right - corner.x - 8) > 24:
        name, y = widgets.ellipsised(name, room), corner.y + lists.TEXT_DROP
        widgets.paint_text(right - widgets.text_width(name), y, name, theme.SELECTION)
        widgets.paint_text(right, y, keys, theme.DIM)
    imgui.new_line()


def _lay_out(drawing: _Drawing, curve: Curve, components: list[int], playback: Playback, place: Rectangle) -> None:
    left, top, right, bottom = place
    scale = time_axis.scale_of(playback, place)
    seen = in_view(curve, scale)
    plot = Plot.fitting(seen.values[:, components], scale, top + _INSET + 2, bottom - _INSET)
    for time, label in ruler.frame_ticks(scale, playback.fps, playback.first_frame):
        if label:
            x = round(scale.x(time))
            drawing.grid.append((ImVec2(x, top), ImVec2(x + 1, bottom)))
    for y, label in plot.ticks():
        drawing.grid.append((ImVec2(left, round(y)), ImVec2(right, round(y) + 1)))
        drawing.labels.append((ImVec2(scale.left + 6, round(y) - _SMALL - 1), theme.DIM, label))
    at_keys = curve.at(seen.key_times)
    for index in components:
        line = plot.line(seen.times, seen.values[:, index])
        drawing.lines.append(([ImVec2(x, y) for x, y in line.tolist()], _COLOURS[index]))
        for x, y in plot.points(seen.key_times, at_keys[:, index]).round().tolist():
            drawing.keys.append((ImVec2(x - _KEY, y - _KEY), ImVec2(x + _KEY + 1, y + _KEY + 1), _COLOURS[index]))


def _paint_upright(x: float, place: Rectangle, colour: int) -> None:
    imgui.get_window_draw_list().add_rect_filled(point(round(x), place[1]), point(round(x) + 1, place[3]), colour)


def _paint_pointed(curve: Curve, components: list[int], playback: Playback, scale: Scale, place: Rectangle) -> None:
    """The values at the frame under the pointer, in a card beside it."""
    frame = playback.nearest_frame(scale.time(imgui.get_mouse_pos().x))
    time = playback.time_of(frame)
    x, values = scale.x(time), curve.at(time).tolist()
    rows = [(f"Frame {frame}", theme.DIM), *((_COMPONENTS[i] + _number(values[i]), _COLOURS[i]) for i in components)]
    _paint_upright(x, place, theme.FAINT)
    with widgets.font(theme.fonts.mono, _SMALL):
        width, top = max(widgets.text_width(text) for text, _ in rows) + 16, place[1] + 4
        left = x + 10 if x + 10 + width < place[2] else x - 10 - width
        card = (left, top, left + width, top + 15 * len(rows) + 8)
        lists.highlight(card, theme.faded(theme.FIELD, 0.92))
        widgets.mark(f"curves:pointed:{frame}", card)
        for row, (text, colour) in enumerate(rows):
            widgets.paint_text(left + 8, top + 5 + 15 * row, text, colour)
