"""Inspect's table of the selected bone's numbers."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from imgui_bundle import imgui

from viewer.animation import bind_matrices
from viewer.animation.instance import overrides_of
from viewer.app.state.document import Document
from viewer.app.state.per_document import per_document
from viewer.app.state.state import State
from viewer.app.tools.inspect.facts import Transform, carrier_of, plain_degrees
from viewer.app.tools.inspect.pose_fields import Typing
from viewer.app.tools.posing.state import Channel, held_bones
from viewer.app.ui import draw_cache, forms, lists, theme, widgets, wording
from viewer.app.ui.draw_cache import point
from viewer.app.ui.widgets import Rectangle
from viewer.model import Authoring, Node

_SPACES = {
    "Local": "Relative to the parent, at the playhead",
    "World": "In the model's space, at the playhead",
    "Bind": "In the model's space, where the skin was bound",
}
_LABELS = 66.0  # the width of the left column
_ROW_NAMES: dict[Channel, str] = {"translation": "translate", "rotation": "rotate", "scale": "scale"}

_binds = per_document(bind_matrices)


def transform_of(document: Document, node: Node, space: str) -> Transform:
    instance, pose, index = document.instance, document.instance.pose, node.index
    if space != "Local":
        return Transform.of((pose.world if space == "World" else _binds(document))[index])
    if carrier := carrier_of(instance.model, node):
        return Transform.of(pose.local[index] @ pose.local[carrier.index])
    # The animated values themselves: taking the matrix apart would move a mirror or flip a quaternion.
    translation, rotation, scale = pose.translations[index], pose.rotations[index], pose.scales[index]
    own = node.authoring
    if own and any((*own.rotation_pivot, *own.rotation_offset, *own.scale_pivot, *own.scale_offset)):
        translation = own.artist_translation(translation, rotation, scale)
    near = None
    if own and instance.clip and index not in overrides_of(instance).moved_nodes():
        near = instance.clip.authored_degrees(index, instance.time)
    return Transform(translation, rotation, scale, pose.local[index], own, near)


class _Row(NamedTuple):
    name: str  # marked as "inspect:NAME"
    values: Sequence[float]
    label: str = ""
    note: str = ""
    copied: Sequence[float] = ()  # by a click, if not its values
    channel: Channel | None = None  # what typing one of its numbers poses, if that can be done

    @property
    def cells(self) -> Sequence[Rectangle]:
        return _cells(widgets.rectangles[f"inspect:{self.name}"], len(self.values), _LABELS if self.label else 0)


class TransformTable:
    """`draw_fields` lays out all that stays put during playback, so it can be recorded; `fill` adds the numbers."""

    def __init__(self) -> None:
        self.space = "Local"
        self.expanded = False  # quaternion and matrix
        self._typing: Typing | None = None

    def draw_fields(self, document: Document, node: Node) -> None:
        self.space = forms.segments("inspect", _SPACES, self.space)
        shown = transform_of(document, node, self.space)
        imgui.push_style_var(imgui.StyleVar_.item_spacing, point(8, 2))
        _draw_axes("XYZ", _LABELS)
        for row in self._channel_rows(shown):
            if (axis := _draw_row(row)) is not None and row.channel:
                self._typing = Typing(node.index, row.channel, axis, f"{round(row.values[axis], 6) + 0.0:g}")
        if shown.authoring:
            _draw_authoring(shown.authoring)
        imgui.dummy(point(0, 2))
        self.expanded ^= lists.disclosure("inspect:more", "Quaternion and matrix", self.expanded)
        if self.expanded:
            quaternion, *matrix = _further_rows(shown)
            _draw_axes("XYZW", 0)
            _draw_row(quaternion)
            imgui.dummy(point(0, 6))
            for row in matrix:
                _draw_row(row)
        imgui.dummy(point(0, 4))
        imgui.pop_style_var()

    def fill(self, state: State, document: Document, node: Node) -> None:
        """A row that is posed by hand is blue."""
        shown, held = transform_of(document, node, self.space), held_bones(state).get(node.index, ())
        with widgets.font(theme.fonts.mono):
            for row in self._channel_rows(shown) + (_further_rows(shown) if self.expanded else []):
                _paint_values(row, theme.ACCENT if row.channel in held else theme.TEXT)
        if self._typing is not None:
            self._typing = self._type(state, document, self._typing, shown)

    def _type(self, state: State, document: Document, typing: Typing, shown: Transform) -> Typing | None:
        """Returns it unless it has ended."""
        if typing.node != state.selection.node or self.space != "Local":
            return None
        row = widgets.rectangles[f"inspect:{_ROW_NAMES[typing.channel]}"]
        entered = typing.draw(_cells(row, 3, _LABELS)[typing.axis])
        if entered:
            typing.enter(state, document, shown)
        state.redraw |= typing.frames < 3
        return typing if entered is None else None

    def _channel_rows(self, shown: Transform) -> list[_Row]:
        order, local = (shown.authoring.order if shown.authoring else "xyz").upper(), self.space == "Local"
        rows = []
        for channel, values in shown.numbers.items():
            name, note = _ROW_NAMES[channel], f"Degrees about {', then '.join(order)}" if channel == "rotation" else ""
            rows.append(_Row(name, values, name.capitalize(), note, channel=channel if local else None))
        return rows


def _further_rows(shown: Transform) -> list[_Row]:
    note, whole = "Matrix for row vectors: the last row is the translation", shown.matrix.ravel().tolist()
    matrix = (_Row(f"matrix{number}", row, "", note, whole) for number, row in enumerate(shown.matrix.tolist()))
    return [_Row("quaternion", shown.quaternion.tolist(), note="Quaternion: x, y, z, w"), *matrix]


def _draw_authoring(authoring: Authoring) -> None:
    """The rotation order, and whatever else of the artist's set-up is in use."""
    (left, top, _, _), _ = lists.item("inspect:order")
    widgets.paint_text(left, top + lists.TEXT_DROP, "Order", theme.DIM)
    widgets.paint_text(left + _LABELS + 4, top + lists.TEXT_DROP, authoring.order.upper(), theme.TEXT)
    orient, axis = plain_degrees(authoring.pre_rotation), plain_degrees(authoring.post_rotation)
    for name, label, values, note in (
        ("orient", "Orient", orient, "Joint orient, or pre-rotation: degrees about X, then Y, then Z"),
        ("axis", "Axis", axis, "Rotate axis, the inverse of post-rotation: degrees about X, then Y, then Z"),
        ("rotate-pivot", "R pivot", authoring.rotation_pivot, "Rotate pivot"),
        ("rotate-offset", "R offset", authoring.rotation_offset, "Rotate pivot offset"),
        ("scale-pivot", "S pivot", authoring.scale_pivot, "Scale pivot"),
        ("scale-offset", "S offset", authoring.scale_offset, "Scale pivot offset"),
    ):
        if max(map(abs, values)) > 1e-6:
            row = _Row(name, values, label, note)
            _draw_row(row)
            with widgets.font(theme.fonts.mono):
                _paint_values(row, theme.TEXT)


@lru_cache(maxsize=64)
def _cells(place: Rectangle, count: int, labels: float) -> Sequence[Rectangle]:
    left, top, right, bottom = place
    pitch = (right + 3 - left - labels) / count
    edges = [round(left + labels + pitch * number) for number in range(count + 1)]
    return [(edges[number], top, edges[number + 1] - 3, bottom) for number in range(count)]


def _draw_axes(letters: str, labels: float) -> None:
    place, _ = lists.item(f"inspect:{letters}", 16)
    with widgets.font(theme.fonts.bold, 12):
        cells = _cells(place, len(letters), labels)
        for (_, top, right, _), letter, colour in zip(cells, letters, (*theme.AXES, theme.DIM), strict=False):
            widgets.paint_text(right - 5 - widgets.text_width(letter), top + 2, letter, colour)


def _draw_row(row: _Row) -> int | None:
    """Its label and empty fields. Hovering shows the numbers in full, and a click copies them.

    If they can be typed, only a click on the label copies, and the place of a clicked field is returned.
    """
    imgui.set_next_item_allow_overlap()
    place, clicked = lists.item(f"inspect:{row.name}")
    hovered = imgui.is_item_hovered()
    widgets.paint_text(place[0], place[1] + lists.TEXT_DROP, row.label, theme.DIM)
    passed = sum(imgui.get_mouse_pos().x >= cell[0] for cell in row.cells) if hovered or clicked else 0
    aimed = passed - 1 if row.channel and passed else None
    for number, cell in enumerate(row.cells):
        lists.highlight(cell, theme.HOVER if hovered and aimed in (None, number) else theme.FIELD)
    if hovered:
        hint = "Click to copy" if aimed is None else "Click to type; the label copies"
        widgets.tooltip("\n".join(filter(None, (wording.precise(row.values), row.note))), hint)
    if clicked and aimed is None:
        imgui.set_clipboard_text(wording.precise(row.copied or row.values))
    return aimed if clicked else None


def _paint_values(row: _Row, colour: int) -> None:
    """Right-aligned, in the current font, whose digits must be of one width."""
    canvas, digit = draw_cache.canvas(), widgets.text_width("0")
    for (left, top, right, _), value in zip(row.cells, row.values, strict=True):
        shown = wording.fixed(value, int((right - left - 5) / digit))
        canvas.add_text(point(round(right - 4 - digit * len(shown)), top + lists.TEXT_DROP), colour, shown)
