"""Typing a bone's local values."""

import math
from dataclasses import dataclass

import numpy as np
from imgui_bundle import imgui

from viewer.app.state.banner import Banner
from viewer.app.state.document import Document
from viewer.app.state.state import State
from viewer.app.tools.inspect.facts import Transform, carrier_of
from viewer.app.tools.posing.state import Channel, about_pivots, from_degrees, hold_bone, local_values
from viewer.app.ui import theme, widgets
from viewer.maths import Floats, transforms
from viewer.model import Authoring, Node

_LARGEST = 1e9


@dataclass
class Typing:
    """One number that is being typed."""

    node: int
    channel: Channel
    axis: int
    text: str
    frames: int = 0

    def draw(self, cell: widgets.Rectangle) -> bool | None:
        """True once a changed text is entered, False if it is given up, and None until then."""
        imgui.set_cursor_screen_pos(cell[:2])
        imgui.set_next_item_width(cell[2] - cell[0])
        if not self.frames:
            imgui.set_keyboard_focus_here()
        self.frames += 1
        with widgets.font(theme.fonts.mono):
            _, self.text = imgui.input_text("##pose", self.text, imgui.InputTextFlags_.auto_select_all)
        ended = self.frames > 2 and not imgui.is_item_active()
        entered = imgui.is_item_deactivated_after_edit() and not imgui.is_key_down(imgui.Key.escape)
        return entered if ended else None

    def enter(self, state: State, document: Document, shown: Transform) -> None:
        try:
            number = float(self.text.replace(",", "."))
        except ValueError:
            number = math.nan
        if not abs(number) <= _LARGEST:
            state.announce(Banner("warning", f"{self.text!r} is not a number that a bone can take."))
            return
        numbers = shown.numbers[self.channel]
        typed = np.where(np.arange(3) == self.axis, number, numbers)
        node, before = document.model.nodes[self.node], local_values(document.instance, self.node)
        if carrier := carrier_of(document.model, node):
            changes = _under_shear(document, carrier, shown, self.channel, typed)
        elif self.channel == "translation":
            changes = {"translation": before["translation"] + typed - numbers}
        else:
            value = from_degrees(typed, node.authoring or Authoring()) if self.channel == "rotation" else typed
            changes = about_pivots(before, self.channel, value, node.authoring)
        hold_bone(state, self.node, changes)


def _under_shear(
    document: Document, carrier: Node, shown: Transform, channel: Channel, typed: Floats
) -> dict[Channel, Floats]:
    """The numbers shown include the parent that carries the node's shear, so it is divided out again."""
    values: dict[Channel, Floats] = {
        "translation": shown.translation,
        "rotation": shown.quaternion,
        "scale": shown.scale,
    }
    values[channel] = from_degrees(typed, Authoring()) if channel == "rotation" else typed
    own = transforms.compose(*values.values()) @ transforms.invert(document.instance.pose.local[carrier.index])
    return {channel: dict(zip(values, transforms.decompose(own), strict=True))[channel]}
