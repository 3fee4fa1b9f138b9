"""The bone map as a figure: a body and two hands, with a dot for each slot. It faces the user."""

import math
import re
from collections.abc import Container, Mapping

from imgui_bundle import imgui

from viewer.app.ui import lists, theme, widgets
from viewer.app.ui.draw_cache import point
from viewer.model.humanoid import BONES, PARENTS

Place = tuple[float, float]

# In a box 280 wide and 240 high, with x from its middle. Of each pair only the left one is given.
_WIDTH, _HEIGHT = 280.0, 240.0
_TRUNK = {"hips": 121, "spine": 102, "chest": 84, "upperChest": 66, "neck": 47, "head": 31, "jaw": 0}
_LIMBS = {
    "Eye": (8, 15),
    "Shoulder": (16, 56),
    "UpperArm": (34, 58),
    "LowerArm": (66, 76),
    "Hand": (96, 96),
    "UpperLeg": (16, 134),
    "LowerLeg": (19, 177),
    "Foot": (20, 219),
    "Toes": (35, 230),
}
_WRIST = (99, 134)  # of the large hand, which hangs below the small one
_FINGERS = {  # the first joint, and the step to each next
    "Thumb": ((80, 147), (-11, 12)),
    "Index": ((80, 177), (-3, 17)),
    "Middle": ((95, 180), (-1, 18)),
    "Ring": ((110, 178), (1, 17)),
    "Little": ((124, 172), (3, 15)),
}
_REACH = 11.0  # logical pixels from a dot within which the pointer is on it


def _places() -> dict[str, Place]:
    left: dict[str, Place] = dict(_LIMBS)
    for finger, ((x, y), (across, down)) in _FINGERS.items():
        joints = ("Metacarpal", "Proximal", "Distal") if finger == "Thumb" else ("Proximal", "Intermediate", "Distal")
        left |= {finger + joint: (x + across * step, y + down * step) for step, joint in enumerate(joints)}
    places: dict[str, Place] = {slot: (0, y) for slot, y in _TRUNK.items()} | {"jaw": (-21, 36)}
    for name, place in left.items():
        places[f"left{name}"], places[f"right{name}"] = place, (-place[0], place[1])
    return {slot: places[slot] for slot in BONES}


_PLACES = _places()


def slot_title(slot: str) -> str:
    """In words: "Left upper arm" for `leftUpperArm`."""
    return re.sub("(?=[A-Z])", " ", slot).capitalize()


def _is_finger(slot: str) -> bool:
    return any(finger in slot for finger in _FINGERS)


def draw_figure(
    height: float, bones: Mapping[str, str], doubtful: Container[str], chosen: str | None
) -> tuple[str | None, bool]:
    """`bones` names the bone in each filled slot. Returns the slot under the pointer, and whether it was clicked."""
    box, clicked = lists.item("retarget:figure", height)
    left, top, right, _ = box
    lists.highlight(box, theme.BAR)
    wide, tall = min((right - left) / _WIDTH, 1.4 * height / _HEIGHT), (height - 6) / _HEIGHT

    def placed(x: float, y: float) -> Place:
        return round((left + right) / 2 + x * wide), round(top + y * tall)

    places = {slot: placed(*place) for slot, place in _PLACES.items()}
    wrists = {"left": placed(*_WRIST), "right": placed(-_WRIST[0], _WRIST[1])}
    scale = min(wide, tall)
    _paint_body(places, wrists, placed(0, 21), scale)
    widgets.paint_text(left + 8, top + 5, "Right", theme.FAINT)
    widgets.paint_text(right - 8 - widgets.text_width("Left"), top + 5, "Left", theme.FAINT)

    pointer = imgui.get_mouse_pos()
    distance, nearest = min((math.dist(place, (pointer.x, pointer.y)), slot) for slot, place in places.items())
    pointed = nearest if distance <= _REACH and imgui.is_item_hovered() else None
    for slot, (x, y) in places.items():
        radius = max((4.5 if _is_finger(slot) or slot.endswith(("Eye", "jaw")) else 6) * scale, 3)
        _paint_dot(x, y, radius + (slot == pointed), slot in bones, slot in doubtful, slot == chosen)
        widgets.mark(f"retarget:{'doubt' if slot in doubtful else 'sure'}:{slot}", (x - 3, y - 3, x + 3, y + 3))
        widgets.mark(f"retarget:slot:{slot}", (x - 3, y - 3, x + 3, y + 3))
    if pointed is not None:
        widgets.tooltip(slot_title(pointed), bones.get(pointed, "empty") + " (doubtful)" * (pointed in doubtful))
    return pointed, clicked


def _paint_body(places: Mapping[str, Place], wrists: Mapping[str, Place], head: Place, scale: float) -> None:
    canvas = imgui.get_window_draw_list()
    canvas.add_circle_filled(point(*head), 18 * scale, theme.FIELD)
    for slot, end in places.items():
        if (parent := PARENTS.get(slot)) is None or parent == "head":
            continue
        start = wrists[parent.removesuffix("Hand")] if parent.endswith("Hand") else places[parent]
        trunk = slot in ("spine", "chest", "upperChest")
        thickness = (40 if trunk else 20 if parent.endswith("Hand") else 12 if _is_finger(slot) else 18) * scale
        canvas.add_line(point(*start), point(*end), theme.FIELD, thickness)
        for cap in (start, end):
            canvas.add_circle_filled(point(*cap), thickness / 2, theme.FIELD)


def _paint_dot(x: float, y: float, radius: float, filled: bool, doubtful: bool, chosen: bool) -> None:
    """A doubtful slot is a triangle, so that colour is not its only mark."""
    canvas = imgui.get_window_draw_list()
    if doubtful:
        side = radius + 1.5
        corners = point(x, y - side), point(x + side, y + 0.8 * side), point(x - side, y + 0.8 * side)
        (canvas.add_triangle_filled if filled else canvas.add_triangle)(*corners, theme.WARNING)
    elif filled:
        canvas.add_circle_filled(point(x, y), radius, theme.ACCENT)
    else:
        canvas.add_circle(point(x, y), radius - 0.5, theme.FAINT, thickness=1.5)
    if chosen:
        canvas.add_circle(point(x, y), radius + 3.5, theme.SELECTION, thickness=2)
