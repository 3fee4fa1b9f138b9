"""The transport, and the ruler beneath it."""

from collections.abc import Iterable

from imgui_bundle import ImVec2, imgui

from viewer.app import painting, theme, widgets
from viewer.app.painting import point
from viewer.app.panels import lists, ruler
from viewer.app.panels.clips import ClipsPanel, clip_label
from viewer.app.panels.track import Track
from viewer.app.playback import SPEEDS, Playback
from viewer.app.state import State
from viewer.app.theme import Icon

_BUTTON = 26.0
_GROUP_GAP = 12.0
_FRAME_FLAGS = int(imgui.InputTextFlags_.chars_decimal | imgui.InputTextFlags_.auto_select_all)
_CURVES_ICON = "\uf201"
_WHOLE_CLIP_ICON = "\uf010"


class TimelinePanel:
    """Fills its window, whatever that window's padding."""

    def __init__(self) -> None:
        self._track = Track()
        self._clips = ClipsPanel("timeline:clip")
        self._buttons = painting.Recording()
        self._typed = ""
        self._editing = False

    def draw(self, state: State) -> None:
        origin, size = imgui.get_window_pos(), imgui.get_window_size()
        left, right, top = origin.x + theme.PADDING, origin.x + size.x - theme.PADDING, origin.y + 4
        imgui.set_cursor_screen_pos(point(left, top))
        _transport(state, self._buttons)
        _speed(state.playback)
        imgui.set_cursor_screen_pos(point(widgets.rectangles["timeline:speed"][2] + 2, top))
        start = _range_and_zoom(state) + _GROUP_GAP
        end = right if state.playback.clip is None else self._readout(state.playback, right, top)
        imgui.set_cursor_screen_pos(point(start, top))
        self._clip_choice(state, end - start - _GROUP_GAP)
        self._track.draw(state, (left, top + _BUTTON + 3, right, origin.y + size.y - 1))

    def _clip_choice(self, state: State, room: float) -> None:
        if state.document is None or not len(state.document.model.clips):
            return
        model = state.document.model
        with widgets.font(theme.fonts.bold):
            label = "Bind pose" if state.posing.bind else clip_label(model, state.playback.clip)
            _menu_button("timeline:clip", label, min(widgets.text_width(label) + 31, max(room, 48)))
        widgets.tooltip(label, "Up, Down")
        left, top, right, _ = widgets.rectangles["timeline:clip"]
        lender = "" if state.playback.clip is None else model.clips[state.playback.clip].lender
        if lender and (spare := room - (right - left) - 6) > 48:
            widgets.paint_text(right + 6, top + (_BUTTON - theme.FONT_SIZE) / 2, f"from {lender}", theme.DIM, spare)
        rows = min(len(model.clips) + 1, 16)
        if _begin_menu("timeline:clip", (300, (rows + 1) * theme.ROW + 2 * theme.PADDING + 6)):
            try:
                self._clips.draw(state)
            finally:
                imgui.end_popup()

    def _readout(self, playback: Playback, right: float, top: float) -> float:
        """The frame, which can be typed, and the time, at fixed widths. Returns their left edge."""
        seconds = f"{playback.duration:.2f}"
        pieces = (
            (f" / {playback.last_frame}   ", theme.DIM),
            (f"{playback.time:{len(seconds)}.2f}", theme.TEXT),
            (f" / {seconds} s   {playback.fps:.4g} fps", theme.DIM),
        )
        with widgets.font(theme.fonts.mono):
            for text, colour in reversed(pieces):
                right -= widgets.text_width(text)
                widgets.paint_text(right, top + (_BUTTON - theme.FONT_SIZE) / 2, text, colour)
            digits = max(len(str(playback.first_frame)), len(str(playback.last_frame)), 3)
            width = widgets.text_width("0" * digits) + 18
            imgui.set_cursor_screen_pos(point(round(right - width), top + (_BUTTON - theme.ROW) / 2))
            self._frame_field(playback, width)
        return right - width

    def _frame_field(self, playback: Playback, width: float) -> None:
        imgui.set_next_item_width(width)
        shown = str(playback.frame)
        # A field cannot align its text, but its padding can push the number to the right.
        indent = 6 if self._editing else max(width - 8 - widgets.text_width(shown), 6)
        imgui.push_style_var_x(imgui.StyleVar_.frame_padding, indent)
        edited, text = imgui.input_text("##frame", shown, _FRAME_FLAGS)
        imgui.pop_style_var()
        self._editing = imgui.is_item_active()
        widgets.mark("timeline:frame")
        if imgui.is_item_activated():
            playback.pause()
        if edited:
            self._typed = text
        if imgui.is_item_deactivated_after_edit() and (frame := ruler.typed_frame(self._typed)) is not None:
            playback.seek_frame(frame)
        widgets.tooltip("Type a frame to go to")


def _transport(state: State, at_rest: painting.Recording) -> None:
    playing = state.playback.playing and state.playback.duration > 0
    buttons = (
        ("start", Icon.START, 0),
        ("previous_frame", Icon.PREVIOUS_FRAME, 0),
        ("play", Icon.PAUSE if playing else Icon.PLAY, 0),
        ("next_frame", Icon.NEXT_FRAME, 0),
        ("end", Icon.END, _GROUP_GAP),
        ("loop", Icon.LOOP, 0),
        ("reverse", Icon.REVERSE, 0),
        ("curves", _CURVES_ICON, 0),
    )
    widgets.command_row(state, [name for name, _, _ in buttons], at_rest, lambda: _lay_out(state, buttons), playing)
    imgui.same_line(0, 2)


def _lay_out(state: State, buttons: Iterable[tuple[str, str, float]]) -> None:
    for name, icon, gap in buttons:
        if name == "play":
            corner = imgui.get_cursor_screen_pos()
            lists.highlight((corner.x, corner.y, corner.x + _BUTTON, corner.y + _BUTTON), theme.FIELD)
        widgets.command_button(state, name, icon, size=_BUTTON)
        imgui.same_line(0, 2 + gap)


def _range_and_zoom(state: State) -> float:
    """A way back from each, shown only while it is in force. Returns their right edge."""
    if state.playback.zoom is not None:
        widgets.command_button(state, "whole_clip", _WHOLE_CLIP_ICON, size=_BUTTON)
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
    if _begin_menu("timeline:speed"):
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
    widgets.paint_text(start, top + (_BUTTON - theme.FONT_SIZE) / 2, label, colour, width - 28)
    lists.paint_arrow(right - 13, (top + bottom) / 2, False, theme.DIM)


def _begin_menu(name: str, size: tuple[float, float] | None = None) -> bool:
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
