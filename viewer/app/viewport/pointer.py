"""Turns what the mouse does over the viewport into camera moves and clicks."""

import math

from imgui_bundle import imgui

from viewer.app.state.display import Display
from viewer.app.ui.widgets import Rectangle
from viewer.app.viewport.navigator import Navigator
from viewer.app.viewport.picking import CLICK_TRAVEL

_LEFT, _RIGHT, _MIDDLE = range(3)
_ANY_BUTTON = (
    imgui.ButtonFlags_.mouse_button_left
    | imgui.ButtonFlags_.mouse_button_right
    | imgui.ButtonFlags_.mouse_button_middle
)
_DEGREES_PER_PIXEL = 0.4
_ZOOM_PER_PIXEL = 0.005  # natural logarithms of the distance
_ZOOM_PER_NOTCH = 0.14
_MOST_NOTCHES = 20.0  # in one frame
_PAN_PER_NOTCH = 0.05  # view heights


class Pointer:
    """Alt changes nothing, so Maya's habits work as they are."""

    def __init__(self) -> None:
        self.pointing = False  # over the viewport, and not moving the camera
        self.clicked = False
        self._button: int | None = None
        self._dragging = False
        self._last = (0.0, 0.0)  # where the press was, then where the drag has been obeyed up to

    def update(self, navigator: Navigator, display: Display, area: Rectangle) -> None:
        """Lays an item over `area`. Items that come later lie on top of it."""
        left, top, right, bottom = area
        width, height = right - left, bottom - top
        imgui.set_cursor_screen_pos((left, top))
        imgui.set_next_item_allow_overlap()
        imgui.invisible_button("scene", (width, height), _ANY_BUTTON)
        mouse = imgui.get_mouse_pos()
        place = (mouse.x - left, mouse.y - top)
        hovered = imgui.is_item_hovered()

        self.clicked = False
        if imgui.is_item_activated():
            self._button = next((button for button in range(3) if imgui.is_mouse_down(button)), None)
            self._last = place
        elif self._button == _LEFT and imgui.is_mouse_down(_LEFT) and not imgui.is_item_active():
            self._button, self._dragging = None, False  # a handle took the press over
        elif self._button is not None:
            if imgui.is_mouse_pos_valid():
                self._drag(navigator, display, place, height)
            if not imgui.is_item_active():
                self.clicked = self._button == _LEFT and not self._dragging
                self._button, self._dragging = None, False
        if hovered:
            _scroll(navigator, ((place[0] - width / 2) / height, 0.5 - place[1] / height))
        self.pointing = (hovered or self.clicked) and not self._dragging

    def _drag(self, navigator: Navigator, display: Display, place: tuple[float, float], height: float) -> None:
        self._dragging |= math.dist(place, self._last) >= CLICK_TRAVEL
        if not self._dragging or place == self._last:
            return
        right, down = place[0] - self._last[0], place[1] - self._last[1]
        self._last = place
        if imgui.get_io().key_ctrl:
            display.turn_light(right * _DEGREES_PER_PIXEL)
        elif self._button == _RIGHT:
            navigator.zoom(math.exp(-(right + down) * _ZOOM_PER_PIXEL))
        elif self._button == _MIDDLE or imgui.get_io().key_shift:
            navigator.pan(right / height, -down / height)
        else:
            navigator.turn(-right * _DEGREES_PER_PIXEL, down * _DEGREES_PER_PIXEL)


def _scroll(navigator: Navigator, towards: tuple[float, float]) -> None:
    io = imgui.get_io()
    if io.key_shift and (io.mouse_wheel or io.mouse_wheel_h):
        navigator.pan(io.mouse_wheel_h * _PAN_PER_NOTCH, -io.mouse_wheel * _PAN_PER_NOTCH)
    elif io.mouse_wheel:
        notches = min(max(io.mouse_wheel, -_MOST_NOTCHES), _MOST_NOTCHES)
        navigator.zoom(math.exp(-notches * _ZOOM_PER_NOTCH), towards)
