"""The timeline's ruler: frames above, keys in the middle, seconds and events below, and the playhead."""

from dataclasses import dataclass, field

from imgui_bundle import ImVec2, imgui

from viewer.app import theme, widgets
from viewer.app.painting import point
from viewer.app.panels import ruler, time_axis
from viewer.app.panels.per_document import per_document
from viewer.app.panels.ruler import Scale
from viewer.app.state import State
from viewer.app.widgets import Rectangle
from viewer.model import Clip, Event

_SMALL = 12.0  # the labels' font size
_BAND = 16.0  # the height of each row of labels
_DIAMOND = 4.0  # from its centre to a corner
_KEY_TICK = theme.faded(theme.DIM, 0.45)
_KEY_RUN = theme.faded(theme.DIM, 0.2)
_SECONDS = theme.faded(theme.DIM, 0.7)
_EVENT = theme.rgb(0x8BD05A)


@dataclass
class _Drawing:
    """All of the ruler that stays put during playback, ready for the draw list."""

    made_for: object = None
    boxes: list[tuple[ImVec2, ImVec2, int]] = field(default_factory=list)
    diamonds: list[tuple[ImVec2, ImVec2, ImVec2, ImVec2]] = field(default_factory=list)
    labels: list[tuple[float, float, ImVec2, int, str]] = field(default_factory=list)  # left, right, ...
    flags: list[tuple[int, str, list[Event]]] = field(default_factory=list)  # x, label, the events there

    def box(self, left: float, top: float, right: float, bottom: float, colour: int) -> None:
        self.boxes.append((ImVec2(left, top), ImVec2(right, bottom), colour))

    def diamond(self, x: float, y: float) -> None:
        corners = (x - _DIAMOND, y), (x, y - _DIAMOND), (x + _DIAMOND, y), (x, y + _DIAMOND)
        left, top, right, bottom = (ImVec2(*corner) for corner in corners)
        self.diamonds.append((left, top, right, bottom))

    def label(self, x: float, y: float, text: str, colour: int) -> None:
        half = widgets.text_width(text) / 2
        self.labels.append((x - half, x + half, ImVec2(round(x - half), y), colour, text))

    def paint(self, badge: Rectangle) -> None:
        """A label that the playhead's badge would half cover is left out."""
        draw_list = imgui.get_window_draw_list()
        for box in self.boxes:
            draw_list.add_rect_filled(*box)
        for corners in self.diamonds:
            draw_list.add_quad_filled(*corners, theme.SELECTION)
        left, _, right, bottom = badge
        for start, end, corner, colour, text in self.labels:
            if corner.y >= bottom or end < left - 2 or start > right + 2:
                draw_list.add_text(corner, colour, text)


class Track:
    def __init__(self) -> None:
        self._drawing = _Drawing()
        self._gestures = time_axis.TimeGestures()
        self._time = 0.0  # the playhead, as last drawn
        self._identity = per_document(lambda model: object())  # stands for a document without holding it

    def draw(self, state: State, place: Rectangle) -> None:
        left, top, right, bottom = place
        playback = state.playback
        self._gestures.take(state, place)
        if playback.time != self._time and not playback.moving and not playback.scrubbing:
            playback.reveal_playhead()
        self._time = playback.time
        scale = time_axis.scale_of(playback, place)
        widgets.mark("timeline:ruler", (scale.left, top, scale.left + scale.width, bottom))
        lane = (left, top + _BAND, right, bottom - _BAND)
        imgui.get_window_draw_list().add_rect_filled(point(*lane[:2]), point(*lane[2:]), theme.BAR, theme.RADIUS)
        with widgets.font(size=_SMALL):
            if state.document is None or playback.clip is None:
                widgets.paint_centred(lane, _why_empty(state), theme.DIM)
                return
            wanted = (self._identity(state.document), playback.clip, state.selection.node, scale, place)
            if self._drawing.made_for != wanted:
                self._drawing = _Drawing(wanted)
                clip = state.document.model.clips[playback.clip]
                _lay_out(self._drawing, clip, state.selection.node, scale, lane)
            x, frame = round(scale.x(playback.time)), str(playback.frame)
            in_view = scale.shows(playback.time)
            badge = _badge(x, frame, place)
            self._drawing.paint(badge if in_view else (0, 0, 0, 0))
            time_axis.paint_loop_range(playback, scale, lane)
            _paint_flags(self._drawing, lane)
            if in_view:
                _paint_playhead(x, frame, badge, lane[3] + 2)


def _why_empty(state: State) -> str:
    if state.document is None:
        return ""
    return "Choose a clip to play it" if len(state.document.model.clips) else "This model has no animation"


def _lay_out(drawing: _Drawing, clip: Clip, node: int | None, scale: Scale, lane: Rectangle) -> None:
    _, top, _, bottom = lane
    for time, label in ruler.frame_ticks(scale, clip.fps, clip.first_frame):
        x = round(scale.x(time))
        drawing.box(x, top, x + 1, bottom if label else top + 3, theme.HOVER)
        if label:
            drawing.label(x + 0.5, top - _BAND + 1, label, theme.DIM)
    _lay_out_keys(drawing, clip, node, scale, (top + bottom) / 2 + 1)
    _lay_out_flags(drawing, clip, scale, lane[2])
    taken = [(x - 24, x + widgets.text_width(label) + 34) for x, label, _ in drawing.flags]
    for time, label in ruler.second_ticks(scale):
        x = round(scale.x(time))
        if not any(start < x < end for start, end in taken):
            drawing.box(x, bottom, x + 1, bottom + 2, theme.FAINT)
            drawing.label(x + 0.5, bottom + 3, label, _SECONDS)


def _lay_out_keys(drawing: _Drawing, clip: Clip, node: int | None, scale: Scale, y: float) -> None:
    """Keys too close to tell apart become a bar."""
    if node is None:
        for first, last in ruler.key_spans(scale, clip.key_times(), gap=4):
            drawing.box(first, y - 3, last + 1, y + 3, _KEY_TICK if last - first < 2 else _KEY_RUN)
        return
    spans = ruler.key_spans(scale, clip.key_times(node), gap=1.5 * _DIAMOND)
    if not spans:
        x, note = scale.left + scale.width / 2, "The selection has no keys here"
        half = widgets.text_width(note) / 2 + 8
        drawing.box(x - half, y - 7, x + half, y + 7, theme.BAR)
        drawing.label(x, y - _SMALL / 2 - 1, note, theme.DIM)
    for first, last in spans:
        drawing.diamond(first + 0.5, y)
        if last > first:
            drawing.box(first, y - 2, last, y + 2, theme.faded(theme.SELECTION, 0.55))
            drawing.diamond(last + 0.5, y)


def _lay_out_flags(drawing: _Drawing, clip: Clip, scale: Scale, right: float) -> None:
    """Events within a flag's width of each other share it, and a label stops short of the next flag."""
    groups: list[tuple[int, list[Event]]] = []
    for event in sorted(clip.events):
        time = min(max(event.time, 0.0), clip.duration)
        if not scale.shows(time):
            continue
        x = round(scale.x(time))
        if groups and x - groups[-1][0] < 10:
            groups[-1][1].append(event)
        else:
            groups.append((x, [event]))
    for (x, events), end in zip(groups, [*(x for x, _ in groups[1:]), right], strict=False):
        label = events[0].name + (f" +{len(events) - 1}" if len(events) > 1 else "")
        room = end - x - 14
        drawing.flags.append((x, widgets.ellipsised(label, room) if room > 16 else "", events))


def _paint_flags(drawing: _Drawing, lane: Rectangle) -> None:
    _, top, _, bottom = lane
    draw_list, pointer = imgui.get_window_draw_list(), imgui.get_mouse_pos()
    for x, label, events in drawing.flags:
        draw_list.add_rect_filled(point(x, top), point(x + 1, bottom + 13), _EVENT)
        draw_list.add_triangle_filled(
            point(x + 1, bottom + 4), point(x + 8, bottom + 8.5), point(x + 1, bottom + 13), _EVENT
        )
        draw_list.add_text(point(x + 11, bottom + 3), _EVENT, label)
        if pointer.y >= bottom and -2 <= pointer.x - x < 8 + widgets.text_width(label):
            widgets.tooltip("\n".join(f"{event.name} · {event.time:.3f} s" for event in events[:12]))


def _badge(x: float, frame: str, place: Rectangle) -> Rectangle:
    left, top, right, _ = place
    half = max(widgets.text_width(frame) / 2 + 5, 10)
    centre = min(max(x + 0.5, left + half), right - half)
    return round(centre - half), top, round(centre + half), top + _BAND - 2


def _paint_playhead(x: float, frame: str, badge: Rectangle, bottom: float) -> None:
    line = (x - 1, badge[1] + 2, x + 2, bottom)
    draw_list = imgui.get_window_draw_list()
    draw_list.add_rect_filled(point(*line[:2]), point(*line[2:]), theme.faded(theme.ACCENT, 0.4))
    draw_list.add_rect_filled(point(x, line[1]), point(x + 1, bottom), theme.ACCENT)
    draw_list.add_rect_filled(point(*badge[:2]), point(*badge[2:]), theme.ACCENT, 3)
    with widgets.font(theme.fonts.bold, _SMALL):
        widgets.paint_centred(badge, frame, theme.DIVIDER)
    widgets.mark("timeline:playhead", line)
