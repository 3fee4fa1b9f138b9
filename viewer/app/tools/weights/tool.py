"""The weight views and the engine preview: their commands, and their cards in the viewport."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from imgui_bundle import imgui

from viewer.analysis.weights import locate, placement_at, vertex_influences
from viewer.animation import ModelInstance
from viewer.animation.deform import Skinning, posed_vertices
from viewer.app.shell.commands import Command, has_model
from viewer.app.shell.tool import Tool
from viewer.app.state.per_document import per_document
from viewer.app.state.state import State
from viewer.app.state.weighting import Vertex
from viewer.app.tools.edits.state import repair
from viewer.app.ui import lists, theme, widgets
from viewer.app.ui.theme import Icon
from viewer.app.ui.widgets import Rectangle
from viewer.app.viewport.annotations import Foot
from viewer.app.viewport.context import Projection, ViewportContext
from viewer.editing.edits import RemoveWeight
from viewer.gpu.look import WEIGHT_MODES, Mode
from viewer.gpu.shading import vertex_maps, weight_colormap
from viewer.maths import Floats
from viewer.model.name_matching import labels
from viewer.scene.description import SceneDescription
from viewer.words import length_in_words

CAPS = (4, 2, 1)
_SKINNINGS: dict[Skinning | None, str] = {None: "File's", "linear": "Linear", "dual-quaternion": "Dual quat."}
_WIDTH = 252.0
_INSET = 4.0
_ROOM_TO_STACK = 440.0  # a lower picture shows one card at a time, since two would reach the model's head
_bone_colours = per_document(vertex_maps.bone_colours)


class _Cards:
    """Cards stack upwards, and the rows of each run downwards."""

    def __init__(self, foot: Foot) -> None:
        self._foot, self._left, self._y = foot, 0.0, 0.0

    def begin(self, name: str, rows: int) -> None:
        self._left, top, _, bottom = self._foot.place(_WIDTH, rows * theme.ROW + 2 * _INSET, across=0.0)
        imgui.set_cursor_screen_pos((self._left, top))
        imgui.set_next_item_allow_overlap()
        place, _ = lists.item(f"card:{name}", bottom - top, _WIDTH)  # keeps clicks from the model behind
        lists.highlight(place, theme.BAR)
        self._y = top + _INSET

    def row(self) -> Rectangle:
        self._y += theme.ROW
        return self._left + _INSET, self._y - theme.ROW, self._left + _WIDTH - _INSET, self._y


def draw_weight_cards(context: ViewportContext, projection: Projection) -> None:
    state, cards = context.state, _Cards(context.foot)
    mode, mapped = state.display.mode, state.display.mode in WEIGHT_MODES and context.shows_mesh
    vertex = state.weighting.vertex if mapped else None
    previews = _previews(state) or mode == "cap-distance"
    crowded = context.area[3] - context.area[1] < _ROOM_TO_STACK
    if previews and not (crowded and vertex):
        _preview_card(cards, state, context.document.instance)
    if mapped and mode != "cap-distance" and not (crowded and (vertex or previews)):
        _legend(cards, context)
    if vertex is not None:
        _mark(projection.places(vertex_position(context.document.instance, vertex))[0])
        _vertex_card(cards, context, vertex)


def vertex_position(instance: ModelInstance, vertex: Vertex) -> Floats:
    """(1, 3) in model space."""
    placement = placement_at(instance.model, vertex.node)
    block, row = locate(placement, vertex.number)
    cap, skinning = instance.influence_cap, instance.skinning
    copies = posed_vertices(instance.model, instance.pose, placement, block, cap, np.array([row]), skinning)
    position: Floats = copies[vertex.copy]
    return position


def _cap(state: State) -> int | None:
    return state.subject.influence_cap if state.document else None


def _previews(state: State) -> bool:
    return bool(state.document and (state.subject.influence_cap or state.subject.skinning))


def _legend(cards: _Cards, context: ViewportContext) -> None:
    state, selected = context.state, context.state.selection.nodes
    mode, hint = state.display.mode, state.weighting.vertex is None
    cards.begin("legend", 1 + (mode != "bone-colors") + hint)
    if mode == "weights":
        title = context.document.model.nodes[selected[-1]].name if selected else "Select a bone to see its weights"
        lists.paint_row(cards.row(), title, theme.TEXT, f"and {len(selected) - 1} more" if selected[1:] else "")
        _ramp(cards.row(), "0", "1")
    elif mode == "influences":
        lists.paint_row(cards.row(), "Bones for each vertex", theme.TEXT)
        cells = _cells(cards.row(), len(weight_colormap.COUNTS))
        for cell, colour, label in zip(cells, weight_colormap.COUNTS, weight_colormap.COUNT_LABELS, strict=True):
            lists.highlight(cell, _packed(colour))
            widgets.paint_centred(cell, label, theme.TEXT if label == "1" else theme.DIVIDER)
    else:
        lists.paint_row(cards.row(), "A colour for each bone", theme.TEXT)
    if hint:
        lists.paint_row(cards.row(), "Click the mesh to inspect a vertex", theme.DIM)


def _preview_card(cards: _Cards, state: State, instance: ModelInstance) -> None:
    mapped = state.display.mode == "cap-distance"
    cards.begin("preview", 5 if mapped else 3)
    lists.paint_row(cards.row(), "Engine preview", theme.TEXT, "influences, skinning")
    for cell, cap in zip(_cells(cards.row(), len(CAPS) + 1), (None, *CAPS), strict=True):
        if _choice(f"cap:{cap or 'all'}", cell, str(cap or "All"), chosen=cap == _cap(state)):
            preview(state, cap, state.subject.skinning)
    for cell, (skinning, label) in zip(_cells(cards.row(), len(_SKINNINGS)), _SKINNINGS.items(), strict=True):
        if _choice(f"skinning:{skinning or 'file'}", cell, label, chosen=skinning == state.subject.skinning):
            preview(state, _cap(state), skinning)
    if mapped:
        _ramp(cards.row(), "0", _length(instance, vertex_maps.hottest_distance(instance.model)))
        _worst_row(cards.row(), state, instance)


def _choice(name: str, cell: Rectangle, label: str, *, chosen: bool) -> bool:
    clicked = _button(name, cell)
    lists.highlight(cell, theme.faded(theme.ACCENT, 0.25 if chosen else 0.05))
    widgets.paint_centred(cell, label, theme.ACCENT if chosen else theme.DIM)
    return clicked


def _worst_row(row: Rectangle, state: State, instance: ModelInstance) -> None:
    distances = vertex_maps.cap_distances(instance)
    worst, node = max(((float(each.max(initial=0)), node) for node, each in distances.items()), default=(0.0, 0))
    if worst <= vertex_maps.hottest_distance(instance.model) * 1e-4:  # rounding
        lists.paint_row(
            row, "Nothing moves in this pose" if _previews(state) else "Choose a cap or a skinning", theme.DIM
        )
        return
    if _button("cap:worst", row):
        state.weighting.vertex = Vertex(node, int(distances[node].argmax()))
    widgets.tooltip("Inspect the vertex that moves furthest")
    lists.paint_row(row, "Furthest moved", theme.ACCENT, _length(instance, worst))


def _vertex_card(cards: _Cards, context: ViewportContext, vertex: Vertex) -> None:
    state, model = context.state, context.document.model
    bones, weights = vertex_influences(model, vertex.node, vertex.number)
    cards.begin("vertex", 1 + len(bones))
    lists.paint_row(cards.row(), model.nodes[vertex.node].name, theme.TEXT, f"vertex {vertex.number}")
    for place, (bone, weight) in enumerate(zip(bones.tolist(), weights.tolist(), strict=True)):
        left, top, right, bottom = cards.row()
        if len(bones) > 1:
            right -= theme.ROW
            imgui.set_cursor_screen_pos((right, top))
            tip, possible = "Remove this weight, and rescale the others", bone >= 0 and not state.editing
            if widgets.icon_button(f"remove-weight:{place}", Icon.CLOSE, tip, enabled=possible, size=theme.ROW):
                names = labels(model.nodes)
                repair(state, [RemoveWeight(names[vertex.node], vertex.number, names[bone])])
        if bone >= 0 and _button(f"influence:{place}", (left, top, right, bottom)):
            state.select(bone, extend=widgets.extending())
        if bone >= 0 and imgui.is_item_hovered():
            state.selection.hover(bone)
            widgets.tooltip(model.nodes[bone].name, "Click to select")
        dropped = place >= (_cap(state) or len(bones))
        bar = (
            _packed(_bone_colours(context.document)[bone].tolist())
            if state.display.mode == "bone-colors"
            else theme.ACCENT
        )
        start, reach = left + lists.INSET, (right - left - 2 * lists.INSET) * min(weight, 1)
        imgui.get_window_draw_list().add_rect_filled((start, bottom - 3), (start + max(reach, 2), bottom - 1), bar)
        colour = theme.SELECTION if bone in state.selection.nodes else theme.DIM if dropped else theme.TEXT
        name = model.nodes[bone].name if bone >= 0 else "A missing joint"
        amount = f"{weight:.3f}" if weight >= 0.0005 else f"{weight:.0e}"
        lists.paint_row((left, top - 1, right, bottom - 1), name, colour, f"cut · {amount}" if dropped else amount)


def _mark(place: Sequence[float]) -> None:
    if np.isfinite(place).all():
        x, y = map(float, place)
        shapes = imgui.get_window_draw_list()
        shapes.add_circle((x, y), 7.0, theme.DIVIDER, thickness=4.0)
        shapes.add_circle((x, y), 7.0, theme.TEXT, thickness=2.0)
        shapes.add_circle_filled((x, y), 2.0, theme.DIVIDER)
        widgets.mark("vertex", (x - 7, y - 7, x + 7, y + 7))


def _ramp(row: Rectangle, low: str, high: str) -> None:
    lists.paint_row(row, low, theme.DIM, high)
    left, right = row[0] + widgets.text_width(low) + 14, row[2] - widgets.text_width(high) - 14
    edges = np.linspace(left, right, len(weight_colormap.RAMP)).round().tolist()
    for (start, end), (cold, hot) in zip(pairwise(edges), pairwise(map(_packed, weight_colormap.RAMP)), strict=True):
        imgui.get_window_draw_list().add_rect_filled_multi_color(
            (start, row[1] + 7), (end, row[3] - 7), cold, hot, hot, cold
        )


def _cells(row: Rectangle, count: int) -> list[Rectangle]:
    edges = np.linspace(row[0] + lists.INSET, row[2] - lists.INSET + 3, count + 1).round().tolist()
    return [(left, row[1] + 2, right - 3, row[3] - 2) for left, right in pairwise(edges)]


def _button(name: str, place: Rectangle) -> bool:
    imgui.set_cursor_screen_pos(place[:2])
    _, clicked = lists.item(name, place[3] - place[1], place[2] - place[0])
    if imgui.is_item_hovered():
        lists.highlight(place, theme.HOVER)
    return clicked


def _packed(colour: Sequence[float]) -> int:
    return theme.rgb(int.from_bytes(bytes(round(channel * 255) for channel in colour), "big"))


def _length(instance: ModelInstance, distance: float) -> str:
    return length_in_words(distance, instance.space.metres_per_unit)


_ROUND: dict[Mode, Mode] = {"weights": "bone-colors", "bone-colors": "influences", "influences": "lit"}


def _next_map(state: State) -> None:
    state.display.mode = _ROUND.get(state.display.mode, "weights")


def _shows_weights(state: State) -> bool:
    return state.display.mode == "weights"


def _flip_weights(state: State) -> None:
    state.display.mode = "lit" if _shows_weights(state) else "weights"


def _next_cap(state: State) -> None:
    caps = (None, *CAPS)
    preview(state, caps[(caps.index(_cap(state)) + 1) % len(caps)], state.subject.skinning)


def preview(state: State, cap: int | None, skinning: Skinning | None) -> None:
    """The map comes and goes with the preview; in between, any shading may be chosen."""
    if (cap or skinning) and not _previews(state):
        state.display.mode = "cap-distance"
    elif not (cap or skinning) and state.display.mode == "cap-distance":
        state.display.mode = "lit"
    state.change(influence_cap=cap, skinning=skinning)


_COMMANDS = (
    Command("bone_weights", "Weights of selected bones", "Tools/weights", (), _flip_weights, has_model, _shows_weights),
    Command("weight_maps", "Next weight map", "Tools/weights", ("Shift+W",), _next_map, has_model),
    Command("engine_preview", "Engine preview: 4, 2, 1 influences", "Tools/weights", ("Shift+E",), _next_cap, has_model,
            _previews),
)  # fmt: skip


def _escape(state: State) -> bool:
    if state.weighting.vertex is None or state.display.mode not in WEIGHT_MODES:
        return False
    state.weighting.vertex = None
    return True


def _describe(state: State, description: SceneDescription) -> SceneDescription:
    if state.document is None or not _shows_weights(state):
        return description
    bones = tuple(labels(state.document.model.nodes)[node] for node in state.selection.nodes)
    return replace(description, look=replace(description.look, weights=bones))


TOOL = Tool(commands=_COMMANDS, describe=_describe, cards=(draw_weight_cards,), escape=_escape)
