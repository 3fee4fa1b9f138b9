"""What the ruler and the curves share: one scale, and the gestures that scrub, zoom, pan and set the loop range."""

from imgui_bundle import imgui

from viewer.app.state.playback import Playback
from viewer.app.state.state import State
from viewer.app.tools.timeline.ticks import Scale
from viewer.app.ui import draw_cache, theme
from viewer.app.ui.draw_cache import point
from viewer.app.ui.widgets import Rectangle

_MARGIN = 14.0  # room for the playhead's label at either end
_ZOOM_PER_NOTCH = 1.25
_PAN_PER_NOTCH = 0.1  # of the width
_LEFT, _RIGHT, _MIDDLE = range(3)
_ANY_BUTTON = int(
    imgui.ButtonFlags_.mouse_button_left
    | imgui.ButtonFlags_.mouse_button_right
    | imgui.ButtonFlags_.mouse_button_middle
)


def _scale_of(playback: Playback, place: Rectangle) -> Scale:
    left, _, right, _ = place
    start, end = playback.shown
    return Scale(left + _MARGIN, max(right - left - 2 * _MARGIN, 1), end - start, start)


class TimeGestures:
    """Makes a rectangle take the pointer. It is ImGui's last item afterwards."""

    def __init__(self) -> None:
        self._anchor: int | None = None  # the frame where the drag of a loop range began
        self._scrubbing = False

    def take(self, state: State, place: Rectangle) -> Scale:
        """Returns the scale as the gestures leave it."""
        left, top, right, bottom = place
        playback = state.playback
        imgui.set_cursor_screen_pos(point(left, top))
        imgui.invisible_button("time", point(max(right - left, 1), max(bottom - top, 1)), _ANY_BUTTON)
        scale = _scale_of(playback, place)
        if not (imgui.is_item_hovered() or imgui.is_item_active() or self._scrubbing or self._anchor is not None):
            return scale
        before = (playback.time, playback.zoom, playback.loop_range, playback.scrubbing)
        if imgui.is_item_active() and playback.duration > 0:
            self._drag(playback, scale)
        else:
            if self._scrubbing:
                playback.end_scrub()
            self._anchor, self._scrubbing = None, False
        if imgui.is_item_hovered():
            _scroll(playback, scale)
        state.redraw |= before != (playback.time, playback.zoom, playback.loop_range, playback.scrubbing)
        return _scale_of(playback, place)

    def _drag(self, playback: Playback, scale: Scale) -> None:
        io = imgui.get_io()
        time = scale.time(io.mouse_pos.x)
        if imgui.is_item_activated() and (imgui.is_mouse_down(_RIGHT) or io.key_ctrl):
            self._anchor = playback.nearest_frame(time)
        if self._anchor is not None:
            playback.set_loop_range(*sorted((self._anchor, playback.nearest_frame(time))))
        elif imgui.is_mouse_down(_MIDDLE):
            playback.pan(-io.mouse_delta.x / scale.width * scale.duration)
        elif imgui.is_mouse_down(_LEFT):
            self._scrubbing = True
            playback.scrub(time, snap=not io.key_shift)


def _scroll(playback: Playback, scale: Scale) -> None:
    io = imgui.get_io()
    if across := io.mouse_wheel_h + (io.mouse_wheel if io.key_shift else 0):
        playback.pan(-across * _PAN_PER_NOTCH * scale.duration)
    if io.mouse_wheel and not io.key_shift:
        playback.zoom_by(_ZOOM_PER_NOTCH**io.mouse_wheel, scale.time(io.mouse_pos.x))


def paint_loop_range(playback: Playback, scale: Scale, place: Rectangle) -> None:
    """Dims what playback leaves out."""
    if playback.loop_range is None:
        return
    left, top, right, bottom = place
    start, end = (min(max(round(scale.x(time)), left), right) for time in playback.played)
    for low, high in ((left, start), (end, right)):
        draw_cache.box(low, top, high, bottom, theme.faded(theme.PANEL, 0.65))
    draw_cache.box(start, top, end, top + 2, theme.faded(theme.ACCENT, 0.7))
    for x in (start, end):
        if left < x < right:
            draw_cache.box(x, top, x + 1, bottom, theme.faded(theme.ACCENT, 0.5))
