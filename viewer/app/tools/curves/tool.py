"""The curves panel, and the commands for keys and the loop range."""

from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
from imgui_bundle import ImVec2, imgui

from viewer.analysis.curves import Curve, NodeCurves, node_curves
from viewer.app.shell.commands import Command, has_motion, switch
from viewer.app.shell.tool import LENGTH, Setting, Tool
from viewer.app.state.per_document import per_document
from viewer.app.state.playback import Playback
from viewer.app.state.state import State
from viewer.app.tools.curves.plot import Plot, in_view, values_at
from viewer.app.tools.timeline import ticks, time_axis
from viewer.app.tools.timeline.ticks import Scale
from viewer.app.ui import draw_cache, lists, theme, widgets, wording
from viewer.app.ui.draw_cache import point
from viewer.app.ui.widgets import Rectangle
from viewer.scene.description import Channel


@dataclass
class Graph:
    curves: bool = False  # whether the panel is open
    quaternion: bool = False
    height: float = 220.0
    channel: Channel = "rotation"
    solo: int | None = None  # the one component that is drawn, and fills the height


_CHANNELS: dict[Channel, str] = {"translation": "Translate", "rotation": "Rotate", "scale": "Scale"}
_COMPONENTS = "XYZW"
_COLOURS = (*theme.AXES, theme.TEXT)
_SMALL = 12.0
_INSET = 12.0  # above the highest value and below the lowest
_KEY = 2.0  # half the width of a key's square
_GRID = theme.faded(theme.HOVER, 0.55)
_BEHIND_LABELS = theme.faded(theme.BAR, 0.75)  # so that a curve does not strike them through


class CurvesPanel:
    """Fills the region called "curves": the plot, and a row of choices and values beneath it."""

    def __init__(self) -> None:
        self._curves = per_document(lambda model: lru_cache(32)(partial(node_curves, model)))
        self._gestures = time_axis.TimeGestures()
        self._plot = draw_cache.Recording()

    def draw(self, state: State) -> None:
        left, top, right, bottom = widgets.rectangles["curves"]
        place = (left + theme.PADDING, top + 5, right - theme.PADDING, bottom - theme.ROW - 8)
        playback, node, graph = state.playback, state.keyed_node, state.of(Graph)
        scale = self._gestures.take(state, place)
        hovered = imgui.is_item_hovered() and not imgui.is_item_active()
        widgets.mark("curves:plot", (scale.left, place[1], scale.left + scale.width, place[3]))
        lists.highlight(place, theme.BAR)
        if state.performer is None or playback.clip is None or node is None:
            wanted = "Choose a clip" if playback.clip is None else "Select a bone"
            if playback.clip is not None and state.document is not state.performer:
                wanted += f" of {state.performing.name}"
            widgets.paint_centred(place, f"{wanted} to see its curves", theme.DIM)
            return
        curves, name = self._curves(state.performer)(playback.clip, node), state.performer.model.nodes[node].name
        imgui.set_cursor_screen_pos(point(place[0], place[3] + 4))
        _draw_choices(graph, curves, name, place[2])
        curve = _chosen(graph, curves, graph.channel)
        _paint_values(graph, values_at(curve, playback.time))
        components = list(range(curve.values.shape[1]))
        if graph.solo in components:
            components = [graph.solo]
        paint_plot = partial(_paint_plot, curve, components, playback, scale, place)
        self._plot.play((curve, components, scale, place), paint_plot)
        time_axis.paint_loop_range(playback, scale, place)
        if scale.shows(playback.time):
            _paint_upright(scale.x(playback.time), place, theme.ACCENT)
        if hovered:
            _paint_pointed(curve, components, playback, scale, place)


def _chosen(graph: Graph, curves: NodeCurves, channel: Channel) -> Curve:
    rotation = curves.quaternion if graph.quaternion else curves.euler
    return {"translation": curves.translation, "rotation": rotation, "scale": curves.scale}[channel]


@lru_cache(maxsize=4)
def _moves(curve: Curve) -> bool:
    return bool(np.ptp(curve.values, axis=0).max() > 1e-4)


def _chip(name: str, width: float, *, on: bool, tip: str = "") -> tuple[Rectangle, bool]:
    place, clicked = lists.item(f"curves:{name}", theme.ROW, width + 16)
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


def _draw_choices(graph: Graph, curves: NodeCurves, bone: str, right: float) -> None:
    """A property that does not move is faint, which saves looking at it."""
    for channel, label in _CHANNELS.items():
        moves, on = _moves(_chosen(graph, curves, channel)), graph.channel == channel
        colour = theme.TEXT if on else theme.DIM if moves else theme.FAINT
        if _choice(channel, label, colour, on=on, tip="" if moves else "It does not change in this clip"):
            graph.channel, graph.solo = channel, None
    imgui.same_line(0, 18)
    if graph.channel == "rotation":
        for name, label in (("euler", f"Euler {curves.order.upper()}"), ("quaternion", "Quaternion")):
            on = graph.quaternion == (name == "quaternion")
            if _choice(name, label, theme.TEXT if on else theme.DIM, on=on):
                graph.quaternion, graph.solo = name == "quaternion", None
        imgui.same_line(0, 18)
    curve = _chosen(graph, curves, graph.channel)
    with widgets.font(theme.fonts.mono):
        width = widgets.text_width(_number(0, 0.0))
    for index, letter in enumerate(_COMPONENTS[: curve.values.shape[1]]):
        alone = graph.solo == index
        if _chip(letter, width, on=alone, tip="Show all" if alone else "Show it alone")[1]:
            graph.solo = None if alone else index
    _name(bone, curve, right)


def _number(component: int, value: float) -> str:
    return f"{_COMPONENTS[component]}{wording.fixed(value):>9}"


def _paint_values(graph: Graph, values: list[float]) -> None:
    """On the components' chips."""
    canvas = draw_cache.canvas()
    with widgets.font(theme.fonts.mono):
        for index, value in enumerate(values):
            left, top, _, _ = widgets.rectangles[f"curves:{_COMPONENTS[index]}"]
            colour = _COLOURS[index] if graph.solo in (None, index) else theme.FAINT
            canvas.add_text(point(round(left + 8), top + lists.TEXT_DROP), colour, _number(index, value))


def _name(name: str, curve: Curve, right: float) -> None:
    corner, count = imgui.get_cursor_screen_pos(), len(curve.key_times)
    keys = f"  {count:,} {'key' if count == 1 else 'keys'}" if count else "  no keys"
    right -= widgets.text_width(keys)
    if (room := right - corner.x - 8) > 24:
        name, y = widgets.ellipsised(name, room), corner.y + lists.TEXT_DROP
        widgets.paint_text(right - widgets.text_width(name), y, name, theme.SELECTION)
        widgets.paint_text(right, y, keys, theme.DIM)
    imgui.new_line()


def _paint_plot(curve: Curve, components: list[int], playback: Playback, scale: Scale, place: Rectangle) -> None:
    left, top, right, bottom = place
    seen = in_view(curve, scale)
    plot = Plot.fitting(seen.values[:, components], scale, top + _INSET + 2, bottom - _INSET)
    for time, label in ticks.frame_ticks(scale, playback.fps, playback.first_frame):
        if label:
            _paint_upright(scale.x(time), place, _GRID)
    levels = [(round(y), label) for y, label in plot.ticks()]
    for y, _ in levels:
        draw_cache.box(left, y, right, y + 1, _GRID)
    for index in components:
        line = [ImVec2(x, y) for x, y in plot.line(seen.times, seen.values[:, index]).tolist()]
        draw_cache.canvas().add_polyline(line, _COLOURS[index], flags=0, thickness=1.5)  # type: ignore[arg-type]
    at_keys = curve.at(seen.key_times)
    for index in components:
        for x, y in plot.points(seen.key_times, at_keys[:, index]).round().tolist():
            draw_cache.box(x - _KEY, y - _KEY, x + _KEY + 1, y + _KEY + 1, _COLOURS[index])
    with widgets.font(size=_SMALL):
        for y, label in levels:
            x = round(scale.left + 6)
            draw_cache.box(x - 2, y - _SMALL - 1, x + widgets.text_width(label) + 2, y, _BEHIND_LABELS)
            widgets.paint_text(x, y - _SMALL - 1, label, theme.DIM)


def _paint_upright(x: float, place: Rectangle, colour: int) -> None:
    draw_cache.box(round(x), place[1], round(x) + 1, place[3], colour)


def _paint_pointed(curve: Curve, components: list[int], playback: Playback, scale: Scale, place: Rectangle) -> None:
    """The values at the frame under the pointer, in a card beside it."""
    frame = playback.nearest_frame(scale.time(imgui.get_mouse_pos().x))
    time = playback.time_of(frame)
    x, values = scale.x(time), values_at(curve, time)
    rows = [(f"Frame {frame}", theme.DIM), *((_number(i, values[i]), _COLOURS[i]) for i in components)]
    _paint_upright(x, place, theme.FAINT)
    with widgets.font(theme.fonts.mono, _SMALL):
        width, top = max(widgets.text_width(text) for text, _ in rows) + 16, place[1] + 4
        left = x + 10 if x + 10 + width < place[2] else x - 10 - width
        card = (left, top, left + width, top + 15 * len(rows) + 8)
        lists.highlight(card, theme.faded(theme.FIELD, 0.92))
        widgets.mark(f"curves:pointed:{frame}", card)
        for row, (text, colour) in enumerate(rows):
            widgets.paint_text(left + 8, top + 5 + 15 * row, text, colour)


def _step_key(state: State, direction: int) -> None:
    """Among the selected bone's keys, or the whole clip's if it has none."""
    if state.performer is not None and state.playback.clip is not None:
        clip = state.performer.model.clips[state.playback.clip]
        own = clip.key_times(state.keyed_node)
        state.playback.step_key(own if len(own) else clip.key_times(), direction)


# fmt: off
_COMMANDS = (
    switch("curves", "Curves", "Playback/keys", "K", part=Graph),
    Command("previous_key", "Previous key", "Playback/keys", (",",),
            lambda s: _step_key(s, -1), has_motion, repeats=True),
    Command("next_key", "Next key", "Playback/keys", (".",), lambda s: _step_key(s, 1), has_motion, repeats=True),
    Command("whole_clip", "Zoom out to the whole clip", "Playback/keys", ("Shift+K",),
            lambda s: s.playback.zoom_out(), lambda s: s.playback.zoom is not None),
    Command("range_start", "Start the loop here", "Playback/range", ("Shift+,",),
            lambda s: s.playback.start_range_here(), has_motion),
    Command("range_end", "End the loop here", "Playback/range", ("Shift+.",),
            lambda s: s.playback.end_range_here(), has_motion),
    Command("clear_range", "Clear the loop range", "Playback/range", ("Shift+L",),
            lambda s: s.playback.clear_loop_range(), lambda s: s.playback.loop_range is not None),
)
# fmt: on


TOOL = Tool(
    commands=_COMMANDS,
    submenus={"Playback/keys": "Keys and curves", "Playback/range": "Loop range"},
    panels={"curves": CurvesPanel},
    settings=(
        Setting("graph.quaternion", Graph, "quaternion"),
        Setting("graph.height", Graph, "height", LENGTH),
    ),
)
