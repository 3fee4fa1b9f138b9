"""The selected bone's family and transforms, or with no selection the model's summary."""

from collections.abc import Sequence
from functools import lru_cache
from typing import get_args

import numpy as np
from imgui_bundle import imgui

from viewer.animation import bind_matrices
from viewer.app import theme, widgets
from viewer.app.document import Document
from viewer.app.painting import point
from viewer.app.panels import facts, lists, wording
from viewer.app.panels.bone_views import draw_bone_views
from viewer.app.panels.caption import draw_caption
from viewer.app.panels.facts import Transform
from viewer.app.panels.per_document import per_document
from viewer.app.panels.pose_fields import Typing, draw_tools
from viewer.app.posing import Channel
from viewer.app.state import State
from viewer.app.theme import Icon
from viewer.app.widgets import Rectangle
from viewer.maths import Floats, quaternions
from viewer.model import Authoring, Node, RenderModel

SPACES = {
    "Local": "Relative to the parent, at the playhead",
    "World": "In the model's space, at the playhead",
    "Bind": "In the model's space, where the skin was bound",
}
_LABELS = 66.0  # the width of the left column

_summary = per_document(facts.summary)
_binds = per_document(bind_matrices)


def transform_of(document: Document, node: Node, space: str) -> Transform:
    pose, index = document.instance.pose, node.index
    if space != "Local":
        return Transform.of((pose.world if space == "World" else _binds(document))[index])
    if node.parent is not None and node.parent.synthetic:
        return Transform.of(pose.local[index] @ pose.local[node.parent.index])
    # The animated values themselves: taking the matrix apart would move a mirror or flip a quaternion.
    translation, rotation, scale = pose.translations[index], pose.rotations[index], pose.scales[index]
    if node.authoring:
        translation = node.authoring.artist_translation(translation, rotation, scale)
    return Transform(translation, rotation, scale, pose.local[index], node.authoring)


class InspectPanel:
    def __init__(self) -> None:
        self.space = "Local"
        self.expanded = False  # quaternion and matrix
        self._typing: Typing | None = None
        self._children = per_document(lambda model: dict[int, list[Node]]())

    def title(self, state: State) -> str:
        return "Inspect"

    def visible(self, state: State) -> bool:
        return True

    def draw(self, state: State) -> None:
        document = state.document
        if document is None:
            widgets.wrapped("Drop a model on the window, or open one from the File menu.", theme.DIM)
        elif state.selection.node is None:
            _draw_summary(state, document)
        else:
            node = document.model.nodes[state.selection.node]
            _draw_name(node)
            self._draw_spaces()
            self._draw_transform(state, document, node)
            draw_tools(state)
            draw_bone_views(state)
            draw_caption(state, document, _LABELS + 20)
            self._draw_family(state, document, node)

    def _draw_spaces(self) -> None:
        origin, width = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x
        lists.highlight((origin.x, origin.y, origin.x + width, origin.y + 26), theme.BAR)
        for number, (space, meaning) in enumerate(SPACES.items()):
            if number:
                imgui.same_line(0, 0)
            (left, top, right, bottom), clicked = lists.item(f"inspect:{space.lower()}", 26, width / len(SPACES))
            if clicked:
                self.space = space
            if space == self.space:
                lists.highlight((left + 2, top + 2, right - 2, bottom - 2), theme.HOVER)
            lit = space == self.space or imgui.is_item_hovered()
            widgets.paint_centred((left, top, right, bottom), space, theme.TEXT if lit else theme.DIM)
            if space != self.space:  # once chosen, it would cover the numbers
                widgets.tooltip(meaning)

    def _draw_channel(self, state: State, document: Document, node: Node, shown: Transform, channel: Channel) -> None:
        """In local space a click on a number types it, and a held row is blue."""
        name, values, note = _channel_row(shown, channel)
        local = self.space == "Local"
        colour = theme.ACCENT if local and channel in state.posing.edits.get(node.index, ()) else theme.TEXT
        axis = _draw_numbers(name, values.tolist(), name.capitalize(), note, colour=colour, typed=local)
        if axis is not None:
            self._typing = Typing(node.index, channel, axis, f"{round(values[axis], 6) + 0.0:g}")
        if self._typing is not None and (self._typing.node != node.index or not local):
            self._typing = None
        if (typing := self._typing) is not None and typing.channel == channel:
            entered = typing.draw(_cells(widgets.rectangles[f"inspect:{name}"], 3, _LABELS)[typing.axis])
            if entered:
                typing.enter(state, document, shown)
            self._typing, state.redraw = typing if entered is None else None, state.redraw or typing.frames < 3

    def _draw_transform(self, state: State, document: Document, node: Node) -> None:
        transform = transform_of(document, node, self.space)
        imgui.push_style_var(imgui.StyleVar_.item_spacing, point(8, 2))
        _draw_axes("XYZ", _LABELS)
        for channel in get_args(Channel):
            self._draw_channel(state, document, node, transform, channel)
        if transform.authoring:
            _draw_authoring(transform.authoring)
        imgui.dummy(point(0, 2))
        self.expanded ^= lists.disclosure("inspect:more", "Quaternion and matrix", self.expanded)
        if self.expanded:
            _draw_axes("XYZW", 0)
            _draw_numbers("quaternion", transform.quaternion.tolist(), note="Quaternion: x, y, z, w")
            imgui.dummy(point(0, 6))
            for number, row in enumerate(transform.matrix.tolist()):
                note = "Matrix for row vectors: the last row is the translation"
                _draw_numbers(f"matrix{number}", row, note=note, copied=transform.matrix.ravel().tolist())
        imgui.dummy(point(0, 4))
        imgui.pop_style_var()

    def _draw_family(self, state: State, document: Document, node: Node) -> None:
        known = self._children(document)
        if node.index not in known:
            known[node.index] = facts.children_of(document.model, node)
        parent, children = facts.parent_of(node), known[node.index]
        imgui.separator()
        widgets.section_header("Parent")
        _draw_links(state, document.model, "inspect:parent", [] if parent is None else [parent], theme.ROW)
        widgets.section_header("Children", f"{len(children):,}" if children else "")
        room = max(imgui.get_content_region_avail().y, min(max(len(children), 1), 3) * theme.ROW)
        _draw_links(state, document.model, "inspect:child", children, room)


def _channel_row(shown: Transform, channel: Channel) -> tuple[str, Floats, str]:
    """Its name, its numbers and a note on them."""
    if channel == "rotation":
        order = (shown.authoring.order if shown.authoring else "xyz").upper()
        return "rotate", shown.degrees, f"Degrees about {', then '.join(order)}"
    return ("translate", shown.translation, "") if channel == "translation" else ("scale", shown.scale, "")


def _draw_summary(state: State, document: Document) -> None:
    with widgets.font(theme.fonts.bold, 16):
        widgets.text(document.title)
    imgui.dummy(point(0, 0))
    for label, value in _summary(document):
        start = imgui.get_cursor_pos_x()
        widgets.text(label, theme.DIM)
        imgui.same_line(start + _LABELS + 20)
        widgets.text(value)
    imgui.dummy(point(0, 0))
    draw_caption(state, document, _LABELS + 20)
    imgui.separator()
    widgets.wrapped("Click a bone, in the view or in the tree, to follow its transforms.", theme.DIM)


def _draw_authoring(authoring: Authoring) -> None:
    """The rotation order, and whatever else of the artist's set-up is in use."""
    (left, top, _, _), _ = lists.item("inspect:order")
    widgets.paint_text(left, top + lists.TEXT_DROP, "Order", theme.DIM)
    widgets.paint_text(left + _LABELS + 4, top + lists.TEXT_DROP, authoring.order.upper(), theme.TEXT)
    turns = np.degrees(quaternions.to_euler(np.array([authoring.pre_rotation, authoring.post_rotation]))).tolist()
    for name, label, values, note in (
        ("orient", "Orient", turns[0], "Joint orient, or pre-rotation: degrees about X, then Y, then Z"),
        ("axis", "Axis", turns[1], "Rotate axis, the inverse of post-rotation: degrees about X, then Y, then Z"),
        ("rotate-pivot", "R pivot", authoring.rotation_pivot, "Rotate pivot"),
        ("rotate-offset", "R offset", authoring.rotation_offset, "Rotate pivot offset"),
        ("scale-pivot", "S pivot", authoring.scale_pivot, "Scale pivot"),
        ("scale-offset", "S offset", authoring.scale_offset, "Scale pivot offset"),
    ):
        if max(map(abs, values)) > 1e-6:
            _draw_numbers(name, values, label, note)


def _node_label(node: Node) -> str:
    return wording.name_or_number(node.name, "node", node.index)


def _draw_name(node: Node) -> None:
    left, width = imgui.get_cursor_pos_x(), imgui.get_content_region_avail().x
    imgui.align_text_to_frame_padding()
    with widgets.font(theme.fonts.bold, 16):
        widgets.text(_node_label(node), theme.SELECTION, width - theme.ROW - 8)
    imgui.same_line(left + width - theme.ROW)
    if widgets.icon_button("inspect:copy", Icon.COPY, "Copy the name", size=theme.ROW):
        imgui.set_clipboard_text(widgets.printable(node.name))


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


def _draw_numbers(
    name: str,
    values: Sequence[float],
    label: str = "",
    note: str = "",
    copied: Sequence[float] = (),
    *,
    colour: int = theme.TEXT,
    typed: bool = False,
) -> int | None:
    """A row of right-aligned numbers. Hovering shows them in full, and a click copies them, or `copied`.

    If they can be `typed`, only a click on the label copies, and the place of a clicked number is returned.
    """
    imgui.set_next_item_allow_overlap()
    place, clicked = lists.item(f"inspect:{name}")
    hovered = imgui.is_item_hovered()
    widgets.paint_text(place[0], place[1] + lists.TEXT_DROP, label, theme.DIM)
    draw_list, cells = imgui.get_window_draw_list(), _cells(place, len(values), _LABELS if label else 0)
    passed = sum(imgui.get_mouse_pos().x >= cell[0] for cell in cells) if hovered or clicked else 0
    aimed = passed - 1 if typed and passed else None
    with widgets.font(theme.fonts.mono):
        digit = widgets.text_width("0")
        for number, (cell, value) in enumerate(zip(cells, values, strict=True)):
            left, top, right, _ = cell
            lists.highlight(cell, theme.HOVER if hovered and aimed in (None, number) else theme.FIELD)
            shown = wording.fixed(value, int((right - left - 5) / digit))
            draw_list.add_text(point(round(right - 4 - digit * len(shown)), top + lists.TEXT_DROP), colour, shown)
    if hovered:
        hint = "Click to copy" if aimed is None else "Click to type; the label copies"
        widgets.tooltip("\n".join(filter(None, (wording.precise(values), note))), hint)
    if clicked and aimed is None:
        imgui.set_clipboard_text(wording.precise(copied or values))
    return aimed if clicked else None


def _draw_links(state: State, model: RenderModel, name: str, nodes: Sequence[Node], height: float) -> None:
    with lists.scrolling(name, len(nodes), state.selection.node, height) as numbers:
        if not nodes:
            imgui.set_cursor_pos(point(lists.INSET, lists.TEXT_DROP))
            widgets.text("None", theme.DIM)
        for number in numbers:
            node = nodes[number]
            place, clicked = lists.row(f"{name}:{node.index}", number)
            if imgui.is_item_hovered():
                lists.highlight(place, theme.HOVER)
                state.selection.hover(node.index)
            icon = Icon.BONE if node.index in model.bones else Icon.MESH
            if lists.paint_row(place, _node_label(node), theme.TEXT, icon=icon):
                widgets.tooltip(node.name)
            if clicked:
                state.select(node.index)
