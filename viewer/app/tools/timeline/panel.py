"""The transport, and the ruler beneath it."""

from functools import partial

from imgui_bundle import ImVec2, imgui

from viewer.app.shell.commands import lit
from viewer.app.state.per_document import per_document
from viewer.app.state.playback import SPEEDS, Playback
from viewer.app.state.state import State
from viewer.app.tools.clips.tool import ClipsPanel, clip_label
from viewer.app.tools.timeline import ticks
from viewer.app.tools.timeline.ruler import TimeRuler
from viewer.app.ui import draw_cache, lists, theme, widgets
from viewer.app.ui.draw_cache import point
from viewer.app.ui.theme import Icon
from viewer.model import RenderModel

_BUTTON = 26.0
_GROUP_GAP = 12.0
_FRAME_FLAGS = int(imgui.InputTextFlags_.chars_decimal | imgui.InputTextFlags_.auto_select_all)
_TEXT_DROP = (_BUTTON - theme.FONT_SIZE) / 2
_TRANSPORT = {
    "start": Icon.START,
    "previous_frame": Icon.PREVIOUS_FRAME,
    "play": Icon.PLAY,
    "next_frame": Icon.NEXT_FRAME,
    "end": Icon.END,
    "loop": Icon.LOOP,
    "reverse": Icon.REVERSE,
    "curves": Icon.CURVES,
}


class TimelinePanel:
    """Fills the region called "timeline", whatever its padding."""

    def __init__(self) -> None:
        self._track = TimeRuler()
        self._clips = ClipsPanel("timeline:clip")
        self._controls = per_document(lambda model: draw_cache.Controls())
        self._typed = ""
        self._editing = False

    def draw(self, state: State) -> None:
        if (document := state.performer) is None:
            return
        left, top, right, bottom = widgets.rectangles["timeline"]
        left, top, right, playback = left + theme.PADDING, top + 4, right - theme.PADDING, state.playback
        imgui.set_cursor_screen_pos(point(left, top))
        shown = playback.playing, playback.speed, playback.zoom is None, playback.loop_range, state.performing.pose
        timing = playback.clip, playback.duration, playback.fps, playback.first_frame, playback.last_frame
        draw_controls = partial(self._draw_controls, state, document.model, top, right)
        self._controls(document).draw((lit(state, _TRANSPORT), shown, timing, right), draw_controls)
        if playback.clip is not None:
            self._fill_readout(playback)
        self._track.draw(state, document, (left, top + _BUTTON + 3, right, bottom - 1))

    def _draw_controls(self, state: State, model: RenderModel, top: float, right: float) -> None:
        _transport(state)
        _speed(state.playback)
        imgui.set_cursor_screen_pos(point(widgets.rectangles["timeline:speed"][2] + 2, top))
        start = _range_and_zoom(state) + _GROUP_GAP
        end = right if state.playback.clip is None else _lay_out_readout(state.playback, right, top)
        if len(model.clips):
            imgui.set_cursor_screen_pos(point(start, top))
            self._clip_choice(state, model, end - start - _GROUP_GAP)

    def _clip_choice(self, state: State, model: RenderModel, room: float) -> None:
        with widgets.font(theme.fonts.bold):
            label = "Bind pose" if state.performing.pose == "bind" else clip_label(model, state.playback.clip)
            _menu_button("timeline:clip", label, min(widgets.text_width(label) + 31, max(room, 48)))
        widgets.tooltip(label, "Up, Down")
        left, top, right, _ = widgets.rectangles["timeline:clip"]
        lender = "" if state.playback.clip is None else model.clips[state.playback.clip].lender
        if lender and (spare := room - (right - left) - 6) > 48:
            widgets.paint_text(right + 6, top + _TEXT_DROP, f"from {lender}", theme.DIM, spare)
        rows = min(len(model.clips) + 1, 16)
        if begin_menu("timeline:clip", (300, (rows + 1) * theme.ROW + 2 * theme.PADDING + 6)):
            try:
                self._clips.draw(state)
            finally:
                imgui.end_popup()

    def _fill_readout(self, playback: Playback) -> None:
        _, top, right, _ = widgets.rectangles["timeline:time"]
        seconds = f"{playback.time:.2f}"
        with widgets.font(theme.fonts.mono):
            widgets.paint_text(right - widgets.text_width("0") * len(seconds), top + _TEXT_DROP, seconds)
            self._frame_field(playback)

    def _frame_field(self, playback: Playback) -> None:
        left, top, right, _ = widgets.rectangles["timeline:frame"]
        width = right - left
        imgui.set_cursor_screen_pos(point(left, top))
        imgui.set_next_item_width(width)
        shown = str(playback.frame)
        # A field cannot align its text, but its padding can push the number to the right.
        indent = 6 if self._editing else max(width - 8 - widgets.text_width(shown), 6)
        imgui.push_style_var_x(imgui.StyleVar_.frame_padding, indent)
        edited, text = imgui.input_text("##frame", shown, _FRAME_FLAGS)
        imgui.pop_style_var()
        self._editing = imgui.is_item_active()
        if imgui.is_item_activated():
            playback.pause()
        if edited:
            self._typed = text
        if imgui.is_item_deactivated_after_edit() and (frame := ticks.typed_frame(self._typed)) is not None:
            playback.seek_frame(frame)
        widgets.tooltip("Type a frame to go to")


def _lay_out_readout(playback: Playback, right: float, top: float) -> float:
    """The clip's length, and places of fixed width for the frame and the time. Returns their left edge."""
    seconds = f"{playback.duration:.2f}"
    before, after = f" / {playback.last_frame}   ", f" / {seconds} s   {playback.fps:.4g} fps"
    digits = max(len(str(playback.first_frame)), len(str(playback.last_frame)), 3)
    with widgets.font(theme.fonts.mono):
        time_right = right - widgets.text_width(after)
        time_left = time_right - widgets.text_width(seconds)
        field_right = round(time_left - widgets.text_width(before))
        field_left = field_right - round(widgets.text_width("0" * digits)) - 18
        widgets.paint_text(time_right, top + _TEXT_DROP, after, theme.DIM)
        widgets.paint_text(field_right, top + _TEXT_DROP, before, theme.DIM)
    margin = (_BUTTON - theme.ROW) / 2
    widgets.mark("timeline:time", (time_left, top, time_right, top + _BUTTON))
    widgets.mark("timeline:frame", (field_left, top + margin, field_right, top + _BUTTON - margin))
    return field_left


def _transport(state: State) -> None:
    playing = state.playback.playing and state.playback.duration > 0
    for name, icon in _TRANSPORT.items():
        if name == "play":
            corner = imgui.get_cursor_screen_pos()
            lists.highlight((corner.x, corner.y, corner.x + _BUTTON, corner.y + _BUTTON), theme.FIELD)
        widgets.command_button(state, name, Icon.PAUSE if name == "play" and playing else icon, size=_BUTTON)
        imgui.same_line(0, 2 + _GROUP_GAP if name == "end" else 2)


def _range_and_zoom(state: State) -> float:
    """A way back from each, shown only while it is in force. Returns their right edge."""
    if state.playback.zoom is not None:
        widgets.command_button(state, "whole_clip", Icon.ZOOM_OUT, size=_BUTTON)
        imgui.same_line(0, 2)
    if state.playback.loop_range is not None:
        first, last = state.playback.loop_range
        label = f"{first} to {last}  {Icon.CLOSE}"
        place, clicked = lists.item("timeline:range", _BUTTON, widgets.text_width(label) + 16)
        lists.highlight(place, theme.faded(theme.ACCENT, 0.3 if imgui.is_item_hovered() else 0.18))
        widgets.paint_centred(place, label, theme.ACCENT)
        widgets.tooltip("Clear the loop range", "Shift+L")
        if clicked:
            state.playback.clear_loop_range()
        imgui.same_line(0, 2)
    right = imgui.get_cursor_screen_pos().x
    imgui.dummy(point(0, 0))
    return right


def _speed(playback: Playback) -> None:
    colour = theme.DIM if playback.speed == 1 else theme.ACCENT
    _menu_button("timeline:speed", f"{playback.speed:g}×", 62, colour)
    widgets.tooltip("Speed", "-  =")
    if begin_menu("timeline:speed"):
        for speed in reversed(SPEEDS):
            if imgui.menu_item_simple(f"{speed:g}×", selected=speed == playback.speed):
                playback.speed = speed
            widgets.mark(f"timeline:speed:{speed:g}")
        imgui.end_popup()


def _menu_button(name: str, label: str, width: float, colour: int = theme.TEXT) -> None:
    """A flat button that opens the popup of the same name."""
    place, clicked = lists.item(name, _BUTTON, width)
    left, top, right, bottom = place
    if clicked:
        imgui.open_popup(name)
    if imgui.is_item_hovered() or imgui.is_popup_open(name):
        lists.highlight(place, theme.HOVER)
    start = max(left + 8, right - 23 - widgets.text_width(label))
    widgets.paint_text(start, top + _TEXT_DROP, label, colour, width - 28)
    lists.paint_arrow(right - 13, (top + bottom) / 2, False, theme.DIM)


def begin_menu(name: str, size: tuple[float, float] | None = None) -> bool:
    """The popup stands on its button, since the timeline is at the foot of the window."""
    if not imgui.is_popup_open(name):
        return False
    left, top, _, _ = widgets.rectangles[name]
    if size is not None:
        imgui.set_next_window_size(size)
    imgui.set_next_window_pos(point(left, top - 4), pivot=ImVec2(0, 1))
    imgui.push_style_var(imgui.StyleVar_.window_padding, ImVec2(theme.PADDING, theme.PADDING))
    imgui.push_style_color(imgui.Col_.popup_bg, theme.PANEL)
    opened = imgui.begin_popup(name)
    imgui.pop_style_color()
    imgui.pop_style_var()
    return opened
