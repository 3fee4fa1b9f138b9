"""The model's own axes in a corner of the viewport. A click looks along one."""

import math

import numpy as np
from imgui_bundle import ImVec2, imgui

from viewer.app.ui import draw_cache, theme, widgets
from viewer.app.ui.widgets import Rectangle
from viewer.app.viewport.navigator import Navigator
from viewer.maths import Floats

_ARMS = (22.0, 29.0)  # in a small picture, and in a large one
_KNOB = 8.5  # radius
_MARGIN = 8.0


class Compass:
    def __init__(self) -> None:
        self._at_rest = draw_cache.Recording()

    def draw(self, navigator: Navigator, area: Rectangle, *, between: bool = False) -> None:
        """At the top right, or `between` two sides, where it keeps off the heads of both."""
        left, top, right, bottom = area
        arm = min(max(min(right - left, bottom - top) // 20, _ARMS[0]), _ARMS[1])
        reach = arm + _KNOB
        x, y = (left + right) // 2 if between else right - _MARGIN - reach, top + _MARGIN + reach
        mouse, orbit = imgui.get_mouse_pos(), navigator.orbit
        if math.dist((x, y), (mouse.x, mouse.y)) <= reach + 1:
            _draw(navigator, x, y, arm)
        else:
            inputs = navigator.figure.upright.tobytes(), orbit.yaw, orbit.pitch, x, y, arm, area
            self._at_rest.play(inputs, lambda: _draw(navigator, x, y, arm))


def _draw(navigator: Navigator, x: float, y: float, arm: float) -> None:
    reach = arm + _KNOB
    directions = np.concatenate([navigator.figure.upright, -navigator.figure.upright])
    seen = directions @ navigator.orbit.axes.T
    knobs = (x, y) + seen[:, :2] * (arm, -arm)
    far_to_near = np.argsort(seen[:, 2]).tolist()

    mouse = imgui.get_mouse_pos()
    under = [end for end in far_to_near if math.dist(knobs[end], (mouse.x, mouse.y)) <= _KNOB + 1]
    hovered = None
    if under:
        imgui.set_cursor_screen_pos((x - reach - 1, y - reach - 1))
        if imgui.invisible_button("gizmo", (2 * reach + 2, 2 * reach + 2)):
            # The end that already faces the eye hides its opposite, so a second click goes there.
            navigator.look_from(*_angles(directions[under[-1]] * (-1 if seen[under[-1], 2] > 0.999 else 1)))
        if imgui.is_item_hovered():
            hovered = under[-1]
            widgets.tooltip(f"Look from {_name(hovered)}")

    for end in far_to_near:
        _draw_end(end, (x, y), knobs[end], float(seen[end, 2]), hovered=end == hovered)


def _name(end: int) -> str:
    return "+-"[end // 3] + "XYZ"[end % 3]


def _angles(direction: Floats) -> tuple[float, float]:
    x, y, z = direction.round() + 0.0  # no negative zeros, which would turn the top view round
    return math.degrees(math.atan2(x, z)) % 360, math.degrees(math.asin(y))


def _draw_end(end: int, centre: tuple[float, float], knob: Floats, nearness: float, *, hovered: bool) -> None:
    shapes = draw_cache.canvas()
    x, y = knob.tolist()
    place = ImVec2(x, y)
    box = (x - _KNOB, y - _KNOB, x + _KNOB, y + _KNOB)
    widgets.mark(f"gizmo:{_name(end)}", box)
    colour = theme.AXES[end % 3]
    if end < 3:
        shapes.add_line(ImVec2(*centre), place, theme.faded(colour, 0.8), thickness=2.0)
        shapes.add_circle_filled(place, _KNOB, theme.PANEL)
        shapes.add_circle_filled(place, _KNOB, theme.faded(colour, min(1.0, 1 + 0.3 * nearness)))
        with widgets.font(theme.fonts.bold, 12):
            widgets.paint_centred(box, "XYZ"[end], theme.DIVIDER)
    else:
        shapes.add_circle_filled(place, _KNOB - 2.5, theme.faded(colour, 0.22))
        shapes.add_circle(place, _KNOB - 2.5, theme.faded(colour, 0.6 + 0.2 * nearness), thickness=1.2)
    if hovered:
        shapes.add_circle(place, _KNOB + 0.5, theme.TEXT, thickness=1.5)
