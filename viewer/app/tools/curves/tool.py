"""The curves panel, and the commands for keys and the loop range."""

from collections.abc import Sequence
from functools import lru_cache, partial

import numpy as np
from imgui_bundle import ImVec2, imgui

from viewer.analysis.curves import Curve, ModelSpaceCurves, model_space_curves, morph_curve, morph_tracks, node_curves
from viewer.app.files.background import OnDemand
from viewer.app.shell.commands import Command, has_motion, switch
from viewer.app.shell.tool import LENGTH, Setting, Tool
from viewer.app.state.per_document import per_document
from viewer.app.state.playback import Playback
from viewer.app.state.state import State
from viewer.app.tools.curves import choices
from viewer.app.tools.curves.choices import COLOURS, Series
from viewer.app.tools.curves.plot import Plot, in_view, values_at
from viewer.app.tools.curves.state import Graph, Plotted
from viewer.app.tools.timeline import contacts, ticks, time_axis
from viewer.app.tools.timeline.contacts import Span
from viewer.app.tools.timeline.ticks import Scale
from viewer.app.ui import draw_cache, lists, theme, widgets
from viewer.app.ui.draw_cache import point
from viewer.app.ui.widgets import Rectangle
from viewer.model import RenderModel

_SMALL = 12.0
_INSET = 12.0  # above the highest value and below the lowest
_KEY = 2.0  # half the width of a key's square
_STILL = 1e-4  # a smaller change is rounding
_LONGEST_NAME = 160.0  # on the pointer's card
_GRID = theme.faded(theme.HOVER, 0.55)
_BEHIND_LABELS = theme.faded(theme.BAR, 0.75)  # so that a curve does not strike them through


class _ModelCurves:
    """One model's, as they are asked for. Model space poses the whole clip, so it is left to another thread."""

    def __init__(self, model: RenderModel) -> None:
        self.model = model
        self.local = lru_cache(32)(partial(node_curves, model))
        self.morph_ranges = lru_cache(32)(partial(_morph_ranges, model))
        self.morphs = lru_cache(8)(partial(morph_curve, model))
        self.spatial = OnDemand[tuple[int, int], ModelSpaceCurves](
            "curves", lambda key: model_space_curves(model, *key)
        )


def _morph_ranges(model: RenderModel, clip: int) -> dict[str, float]:
    """How far each morph's keys lie apart, for those that the clip changes."""
    keyed = morph_tracks(model, clip).items()
    ranges = {label: float(np.ptp(track.key_values[:, column])) for label, (track, column) in keyed}
    return {label: extent for label, extent in ranges.items() if extent > _STILL}


@lru_cache(maxsize=4)
def _moves(curve: Curve) -> bool:
    return bool(np.ptp(curve.values, axis=0).max() > _STILL)


class CurvesPanel:
    """Fills the region called "curves": the plot, and a row of choices and values beneath it."""

    def __init__(self) -> None:
        self._curves = per_document(_ModelCurves)
        self._gestures = time_axis.TimeGestures()
        self._channels = draw_cache.Controls()
        self._plot = draw_cache.Recording()

    def draw(self, state: State) -> None:
        left, top, right, bottom = widgets.rectangles["curves"]
        place = (left + theme.PADDING, top + 5, right - theme.PADDING, bottom - theme.ROW - 8)
        playback, node, graph = state.playback, state.keyed_node, state.of(Graph)
        scale = self._gestures.take(state, place)
        hovered = imgui.is_item_hovered() and not imgui.is_item_active()
        widgets.mark("curves:plot", (scale.left, place[1], scale.left + scale.width, place[3]))
        lists.highlight(place, theme.BAR)
        curves, clip = self._curves(state.performer) if state.performer else None, playback.clip
        if curves is None or clip is None or not (offered := _offered(curves, clip, node)):
            wanted = "Choose a clip" if clip is None else "Select a bone"
            if clip is not None and state.document is not state.performer:
                wanted += f" of {state.performing.name}"
            widgets.paint_centred(place, f"{wanted} to see its curves", theme.DIM)
            return

        imgui.set_cursor_screen_pos(point(place[0], place[3] + 4))

        def chosen() -> Plotted:
            return graph.channel if graph.channel in offered else "morphs" if node is None else "rotation"

        self._channels.draw((chosen(), offered), lambda: choices.choose_channel(graph, chosen(), offered))
        channel = chosen()
        spans: Sequence[Span] = ()
        if node is None or channel == "morphs":
            series, subject = _choose_morphs(graph, curves, clip), None
        elif bone := _choose_of_bone(state, curves, clip, node, channel):
            series, subject = bone, curves.model.nodes[node].name
            spans = _contacts_of(state, node)
        else:
            imgui.new_line()
            widgets.paint_centred(place, "Following the bone…", theme.DIM)
            return
        choices.choose_component(graph, series, values_at(series.curve, playback.time), place[2])
        if subject is not None:
            keys = None if channel in ("position", "speed") else len(series.curve.key_times)
            choices.paint_subject(subject, keys, place[2])
        imgui.new_line()

        components = list(range(len(series.names)))
        if graph.solo in components:
            components = [graph.solo]
        paint_plot = partial(_paint_plot, series, components, spans, playback, scale, place)
        self._plot.play((series, components, spans, scale, place), paint_plot)
        time_axis.paint_loop_range(playback, scale, place)
        if scale.shows(playback.time):
            _paint_upright(scale.x(playback.time), place, theme.ACCENT)
        if hovered:
            _paint_pointed(series, components, playback, scale, place)


def _offered(curves: _ModelCurves, clip: int, node: int | None) -> dict[Plotted, bool]:
    """What there is to plot, and whether each may move."""
    offered: dict[Plotted, bool] = {}
    if node is not None:
        local = curves.local(clip, node)
        offered["translation"], offered["rotation"] = _moves(local.translation), _moves(local.quaternion)
        offered["scale"], offered["position"], offered["speed"] = _moves(local.scale), True, True
    if curves.morph_ranges(clip):
        offered["morphs"] = True
    return offered


def _choose_morphs(graph: Graph, curves: _ModelCurves, clip: int) -> Series:
    ranges = curves.morph_ranges(clip)
    choices.choose_morph(graph, list(ranges))
    if graph.morph in ranges and len(ranges) > len(COLOURS):
        labels: tuple[str, ...] = (graph.morph,)
    else:
        labels = tuple(sorted(ranges, key=lambda label: -ranges[label])[: len(COLOURS)])
    return Series(curves.morphs(clip, labels), labels, from_zero=True, digits=6)


def _choose_of_bone(state: State, curves: _ModelCurves, clip: int, node: int, channel: Plotted) -> Series | None:
    """None while it is being worked out."""
    if channel in ("position", "speed"):
        if (spatial := curves.spatial.ask(state, (clip, node))) is None:
            return None
        if channel == "position":
            return Series(spatial.position, "XYZ")
        return Series(spatial.speed, ("Over the ground", "Upwards"), from_zero=True)
    graph, local = state.of(Graph), curves.local(clip, node)
    if channel != "rotation":
        return Series(local.translation if channel == "translation" else local.scale, "XYZ")
    choices.choose_rotation(graph, local.order)
    return Series(local.quaternion, "XYZW") if graph.quaternion else Series(local.euler, "XYZ")


def _contacts_of(state: State, node: int) -> Sequence[Span]:
    """Those of the foot that a node is part of. One that several feet hang on is part of none."""
    feet = [foot for foot in contacts.shown_feet(state) if any(node in span.bones for span in foot)]
    return feet[0] if len(feet) == 1 else ()


def _paint_contacts(spans: Sequence[Span], scale: Scale, place: Rectangle) -> None:
    _, top, _, bottom = place
    for span in spans:
        if edges := span.pixels(scale):
            (left, right), slides = edges, span.slide is not None
            colour = contacts.SLIDING if slides else contacts.PLANTED
            draw_cache.box(left, top, right, bottom, theme.faded(colour, 0.16 if slides else 0.09))
            widgets.mark(f"curves:{'slide' if slides else 'contact'}:{left}", (left, top, right, bottom))
            label = f"Slides {span.slide}" if slides else "Planted"
            with widgets.font(size=_SMALL):
                if (width := widgets.text_width(label)) + 12 < right - left:
                    widgets.paint_text(round(right - width - 6), top + 1, label, colour)


def _paint_plot(
    series: Series, components: list[int], spans: Sequence[Span], playback: Playback, scale: Scale, place: Rectangle
) -> None:
    left, top, right, bottom = place
    curve = series.curve
    seen = in_view(curve, scale)
    plot = Plot.fitting(
        seen.values[:, components], scale, top + _INSET + 2, bottom - _INSET, from_zero=series.from_zero
    )
    _paint_contacts(spans, scale, place)
    for time, label in ticks.frame_ticks(scale, playback.fps, playback.first_frame):
        if label:
            _paint_upright(scale.x(time), place, _GRID)
    levels = [(round(y), label) for y, label in plot.ticks()]
    for y, _ in levels:
        draw_cache.box(left, y, right, y + 1, _GRID)
    for index in components:
        line = [ImVec2(x, y) for x, y in plot.line(seen.times, seen.values[:, index]).tolist()]
        draw_cache.canvas().add_polyline(line, COLOURS[index], flags=0, thickness=1.5)  # type: ignore[arg-type]
    at_keys = curve.at(seen.key_times)
    for index in components:
        for x, y in plot.points(seen.key_times, at_keys[:, index]).round().tolist():
            draw_cache.box(x - _KEY, y - _KEY, x + _KEY + 1, y + _KEY + 1, COLOURS[index])
    with widgets.font(size=_SMALL):
        for y, label in levels:
            x = round(scale.left + 6)
            draw_cache.box(x - 2, y - _SMALL - 1, x + widgets.text_width(label) + 2, y, _BEHIND_LABELS)
            widgets.paint_text(x, y - _SMALL - 1, label, theme.DIM)


def _paint_upright(x: float, place: Rectangle, colour: int) -> None:
    draw_cache.box(round(x), place[1], round(x) + 1, place[3], colour)


def _paint_pointed(series: Series, components: list[int], playback: Playback, scale: Scale, place: Rectangle) -> None:
    """The values at the frame under the pointer, in a card beside it."""
    frame = playback.nearest_frame(scale.time(imgui.get_mouse_pos().x))
    time = playback.time_of(frame)
    x, values = scale.x(time), values_at(series.curve, time)
    _paint_upright(x, place, theme.FAINT)
    with widgets.font(theme.fonts.mono, _SMALL):
        names = {index: widgets.ellipsised(series.names[index], _LONGEST_NAME) for index in components}
        longest = max(map(len, names.values()))
        rows = [(f"Frame {frame}", theme.DIM)]
        rows += [(name.ljust(longest) + series.number(values[index]), COLOURS[index]) for index, name in names.items()]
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
