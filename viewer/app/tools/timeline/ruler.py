"""The timeline's ruler: frames above, keys and foot contacts between, seconds and events below, and the playhead."""

from typing import NamedTuple

from imgui_bundle import imgui

from viewer.app.state.document import Document
from viewer.app.state.per_document import per_document
from viewer.app.state.playback import Playback
from viewer.app.state.state import State
from viewer.app.tools.review.flags import draw_flags
from viewer.app.tools.timeline import contacts, ticks, time_axis
from viewer.app.tools.timeline.ticks import Scale
from viewer.app.ui import draw_cache, lists, theme, widgets
from viewer.app.ui.draw_cache import point
from viewer.app.ui.widgets import Rectangle
from viewer.model import Clip, Event

_SMALL = 12.0  # the labels' font size
_BAND = 16.0  # the height of each row of labels
_DIAMOND = 4.0  # from its centre to a corner
_KEY_TICK = theme.faded(theme.DIM, 0.45)
_KEY_RUN = theme.faded(theme.DIM, 0.2)
_SECONDS = theme.faded(theme.DIM, 0.7)
_EVENT = theme.rgb(0x8BD05A)


class _Label(NamedTuple):
    left: float
    right: float
    text: str

    @classmethod
    def centred(cls, x: float, text: str) -> "_Label":
        half = widgets.text_width(text) / 2
        return cls(x - half, x + half, text)

    def paint(self, y: float, colour: int) -> None:
        draw_cache.canvas().add_text(point(round(self.left), y), colour, self.text)


class _Flag(NamedTuple):
    x: int
    label: str
    events: list[Event]


class TimeRuler:
    def __init__(self) -> None:
        self._gestures = time_axis.TimeGestures()
        self._time = 0.0  # the playhead, as last drawn
        self._contacts = draw_cache.Recording()
        self._rulers = per_document(lambda model: _Ruler())

    def draw(self, state: State, document: Document, place: Rectangle) -> None:
        left, top, right, bottom = place
        playback, clips = state.playback, document.model.clips
        if playback.time != self._time and not playback.moving and not playback.scrubbing:
            playback.reveal_playhead()
        scale = self._gestures.take(state, place)
        self._time = playback.time
        widgets.mark("timeline:ruler", (scale.left, top, scale.left + scale.width, bottom))
        lane = (left, top + _BAND, right, bottom - _BAND)
        lists.highlight(lane, theme.BAR)
        feet = contacts.shown_feet(state)
        self._contacts.play((feet, scale, lane), lambda: contacts.paint_contacts(feet, scale, lane))
        contacts.explain_contact(state, document.model, feet, scale, lane)
        with widgets.font(size=_SMALL):
            if playback.clip is None:
                why = "Choose a clip to play it" if len(clips) else "This model has no animation"
                widgets.paint_centred(lane, why, theme.DIM)
                return
            x, frame = round(scale.x(playback.time)), str(playback.frame)
            badge = _badge(x, frame, place) if scale.shows(playback.time) else None
            self._rulers(document).paint(clips[playback.clip], state.keyed_node, playback, scale, lane, badge)
            draw_flags(state, scale, lane)
        if badge:
            _paint_playhead(x, frame, badge, lane[3] + 2)


class _Ruler:
    """All of the track but the playhead."""

    def __init__(self) -> None:
        self._recording = draw_cache.Recording()
        self._frames: list[_Label] = []
        self._flags: list[_Flag] = []

    def paint(
        self, clip: Clip, node: int | None, playback: Playback, scale: Scale, lane: Rectangle, badge: Rectangle | None
    ) -> None:
        """A frame's number that the playhead's badge would half cover is left out."""
        inputs = (clip.index, node, playback.loop_range, scale, lane)
        self._recording.play(inputs, lambda: self._lay_out(clip, node, playback, scale, lane))
        for label in self._frames:
            if badge is None or label.right < badge[0] - 2 or label.left > badge[2] + 2:
                label.paint(lane[1] - _BAND + 1, theme.DIM)
        if self._flags and (pointer := imgui.get_mouse_pos()).y >= lane[3]:
            for x, text, events in self._flags:
                if -2 <= pointer.x - x < 8 + widgets.text_width(text):
                    widgets.tooltip("\n".join(f"{event.name} · {event.time:.3f} s" for event in events[:12]))

    def _lay_out(self, clip: Clip, node: int | None, playback: Playback, scale: Scale, lane: Rectangle) -> None:
        _, top, right, bottom = lane
        self._frames, self._flags = [], _flags(clip, scale, right)
        for time, text in ticks.frame_ticks(scale, clip.fps, clip.first_frame):
            x = round(scale.x(time))
            draw_cache.box(x, top, x + 1, bottom if text else top + 3, theme.HOVER)
            if text:
                self._frames.append(_Label.centred(x + 0.5, text))
        _paint_keys(clip, node, scale, (top + bottom) / 2 + 1)
        _paint_seconds(scale, self._flags, bottom)
        time_axis.paint_loop_range(playback, scale, lane)
        for flag in self._flags:
            _paint_flag(flag, top, bottom)


def _paint_seconds(scale: Scale, flags: list[_Flag], top: float) -> None:
    taken = [(flag.x - 24, flag.x + widgets.text_width(flag.label) + 34) for flag in flags]
    for time, text in ticks.second_ticks(scale):
        x = round(scale.x(time))
        if not any(start < x < end for start, end in taken):
            draw_cache.box(x, top, x + 1, top + 2, theme.FAINT)
            _Label.centred(x + 0.5, text).paint(top + 3, _SECONDS)


def _paint_keys(clip: Clip, node: int | None, scale: Scale, y: float) -> None:
    """Keys too close to tell apart become a bar."""
    if node is None:
        for first, last in ticks.key_spans(scale, clip.key_times(), gap=4):
            draw_cache.box(first, y - 3, last + 1, y + 3, _KEY_TICK if last - first < 2 else _KEY_RUN)
        return
    spans = ticks.key_spans(scale, clip.key_times(node), gap=1.5 * _DIAMOND)
    if not spans:
        note = _Label.centred(scale.left + scale.width / 2, "The selection has no keys here")
        draw_cache.box(note.left - 8, y - 7, note.right + 8, y + 7, theme.BAR)
        note.paint(y - _SMALL / 2 - 1, theme.DIM)
    for first, last in spans:
        if last > first:
            draw_cache.box(first, y - 2, last, y + 2, theme.faded(theme.SELECTION, 0.55))
            _paint_diamond(last + 0.5, y)
        _paint_diamond(first + 0.5, y)


def _paint_diamond(x: float, y: float) -> None:
    corners = point(x - _DIAMOND, y), point(x, y - _DIAMOND), point(x + _DIAMOND, y), point(x, y + _DIAMOND)
    draw_cache.canvas().add_quad_filled(*corners, theme.SELECTION)


def _flags(clip: Clip, scale: Scale, right: float) -> list[_Flag]:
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
    flags = []
    for (x, events), end in zip(groups, [*(x for x, _ in groups[1:]), right], strict=False):
        label = events[0].name + (f" +{len(events) - 1}" if len(events) > 1 else "")
        room = end - x - 14
        flags.append(_Flag(x, widgets.ellipsised(label, room) if room > 16 else "", events))
    return flags


def _paint_flag(flag: _Flag, top: float, bottom: float) -> None:
    x, canvas = flag.x, draw_cache.canvas()
    draw_cache.box(x, top, x + 1, bottom + 13, _EVENT)
    canvas.add_triangle_filled(point(x + 1, bottom + 4), point(x + 8, bottom + 8.5), point(x + 1, bottom + 13), _EVENT)
    canvas.add_text(point(x + 11, bottom + 3), _EVENT, flag.label)


def _badge(x: float, frame: str, place: Rectangle) -> Rectangle:
    left, top, right, _ = place
    half = max(widgets.text_width(frame) / 2 + 5, 10)
    centre = min(max(x + 0.5, left + half), right - half)
    return round(centre - half), top, round(centre + half), top + _BAND - 2


def _paint_playhead(x: float, frame: str, badge: Rectangle, bottom: float) -> None:
    line = (x - 1, badge[1] + 2, x + 2, bottom)
    draw_cache.box(*line, theme.faded(theme.ACCENT, 0.4))
    draw_cache.box(x, line[1], x + 1, bottom, theme.ACCENT)
    draw_cache.box(*badge, theme.ACCENT, 3)
    with widgets.font(theme.fonts.bold, _SMALL):
        widgets.paint_centred(badge, frame, theme.DIVIDER)
    widgets.mark("timeline:playhead", line)
