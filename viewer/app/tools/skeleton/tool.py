"""The bone tree, and the names of the selected and hovered bones in the viewport."""

import math

import numpy as np
from imgui_bundle import imgui

from viewer.app.shell.menus import draw_context_menu
from viewer.app.shell.tool import Tool
from viewer.app.state.document import Document
from viewer.app.state.per_document import per_document
from viewer.app.state.requests import CameraRequest
from viewer.app.state.state import State
from viewer.app.tools.posing.state import Posing, held_bones
from viewer.app.tools.skeleton.folding import folded_at_first
from viewer.app.tools.skeleton.tree import Indentation, Row, Tree, guides
from viewer.app.ui import draw_cache, lists, theme, widgets
from viewer.app.ui.draw_cache import point
from viewer.app.ui.theme import Icon
from viewer.app.viewport.annotations import draw_axes, draw_label
from viewer.app.viewport.context import Projection, ViewportContext
from viewer.model import RenderModel

_ARROW = 16.0  # the width of a row's fold arrow
_LABEL_ROOM = 120.0  # what indentation leaves of a row
_MENU = "bone menu"
_MENU_ROWS = ("hide_branch", "isolate_branch", "show_branches", "reset_bone", "copy_path", "copy_transform")
_GUIDE = theme.faded(theme.FAINT, 0.4)


@per_document
def _bone_tree(model: RenderModel) -> Tree:
    return Tree(model.hierarchy, [node.name for node in model.nodes], model.bones, folded_at_first(model))


@per_document
def _node_tree(model: RenderModel) -> Tree:
    members = np.flatnonzero([not node.synthetic for node in model.nodes])
    return Tree(model.hierarchy, [node.name for node in model.nodes], members, folded_at_first(model))


def rows_wanted(document: Document) -> int:
    """As the tree starts, so that no fold or filter moves the panels."""
    return _bone_tree(document).first_row_count


class SkeletonPanel:
    def __init__(self) -> None:
        self._all_nodes = False
        self._guides = draw_cache.Recording()
        self._rows = draw_cache.Recording()

    def draw(self, state: State) -> None:
        document, selection = state.document, state.selection
        if document is None:
            return
        if selection.reveal and selection.node is not None and selection.node not in _bone_tree(document):
            self._all_nodes = True
        self._header(state, document)
        tree = self._tree(document)
        revealed = None
        if selection.reveal and selection.node is not None and selection.node in tree:
            revealed = tree.reveal(selection.node)
        selection.reveal = False
        with lists.Scrolling("skeleton:list", tree.row_count, (document, tree, tree.query)) as numbers:
            lists.keep_in_view(lambda: tree.row_of(selection.node))
            if revealed is not None:
                lists.scroll_to(revealed)
                state.redraw = True
            if tree.row_count:
                self._draw_list(state, document, tree, numbers)
                draw_context_menu(state, _MENU, _MENU_ROWS)
            else:
                widgets.text("Nothing matches" if tree.size else "No bones", theme.DIM)

    def _draw_list(self, state: State, document: Document, tree: Tree, numbers: range) -> None:
        rows, origin = tree.rows(numbers), imgui.get_cursor_screen_pos()
        depths = [row.depth for row in rows]
        indentation = Indentation.fitting(depths, imgui.get_content_region_avail().x - _LABEL_ROOM)
        corner = origin.x + _ARROW / 2, origin.y + numbers.start * theme.ROW
        self._guides.play((depths, indentation, corner), lambda: _paint_guides(depths, indentation, *corner))

        held = set(held_bones(state))

        def draw(number: int) -> None:
            row = rows[number - numbers.start]
            _draw_row(state, document, tree, row, number, indentation, posed=row.node in held)

        marked = state.selection.nodes, state.selection.hovered, document.instance.hidden_bones, held
        lists.draw_rows(self._rows, numbers, (rows, marked), draw)

    def _tree(self, document: Document) -> Tree:
        return (_node_tree if self._all_nodes else _bone_tree)(document)

    def _header(self, state: State, document: Document) -> None:
        tree = self._tree(document)
        right = imgui.get_cursor_pos_x() + imgui.get_content_region_avail().x
        title = "Nodes" if self._all_nodes else "Skeleton"
        query = lists.filter_header("skeleton:filter", title, f"{tree.match_count:,}", tree.query, theme.ROW + 4)
        if query != tree.query:
            tree.filter(query)
            state.selection.reveal = not query  # back to where the search led
        imgui.same_line()
        imgui.set_cursor_pos_x(right - theme.ROW)
        tip = "Show bones only" if self._all_nodes else "Show every node"
        if widgets.icon_button("skeleton:all", Icon.MESH, tip, on=self._all_nodes, size=theme.ROW):
            self._all_nodes = not self._all_nodes
            self._tree(document).filter(query)
            state.selection.reveal = not query


def _paint_guides(depths: list[int], indentation: Indentation, left: float, top: float) -> None:
    if indentation.step < 6:  # lines closer together than this would only be a smear
        return
    for level, first, end in guides(depths, indentation.skipped):
        x = left + indentation.offset(level)
        draw_cache.box(x, top + first * theme.ROW, x + 1, top + end * theme.ROW, _GUIDE)


def _draw_row(
    state: State, document: Document, tree: Tree, row: Row, number: int, indentation: Indentation, *, posed: bool
) -> None:
    place, clicked = lists.row(f"bone:{row.node}", number)
    left, top, right, bottom = place
    left += indentation.offset(row.depth)
    hovered, selected = imgui.is_item_hovered(), row.node in state.selection.nodes
    on_arrow = hovered and row.descendants > 0 and -2 <= imgui.get_mouse_pos().x - left < _ARROW
    if selected:
        lists.highlight(place, theme.faded(theme.SELECTION, 0.18))
    elif hovered or row.node == state.selection.hovered:
        lists.highlight(place, theme.HOVER)

    x, y = left + _ARROW / 2 + 0.5, (top + bottom) / 2
    if row.descendants:
        widgets.mark(f"fold:{row.node}", (left, top, left + _ARROW, bottom))
        lists.paint_arrow(x, y, row.folded, theme.TEXT if on_arrow else theme.DIM)
    else:
        draw_cache.canvas().add_circle_filled(point(x, y), 1.75, theme.FAINT)
    colour = theme.SELECTION if selected else theme.faded(theme.DIM, 0.7) if row.dimmed else theme.TEXT
    label_place = (left + _ARROW + 2 - lists.INSET, top, right, bottom)
    folded_away = f"+{row.descendants:,}" if row.folded and row.descendants else ""
    if row.node in document.instance.hidden_bones:
        colour, folded_away = colour if selected else theme.FAINT, f"{folded_away}  {Icon.HIDDEN}"
    if posed:
        colour, folded_away = colour if selected else theme.ACCENT, f"{folded_away}  {Icon.ROTATE}"
    cut = lists.paint_row(label_place, row.label, colour, folded_away)
    if hovered and imgui.is_mouse_released(imgui.MouseButton_.right):
        if row.node not in state.selection.nodes:
            state.select(row.node, reveal=False)
        imgui.open_popup(_MENU)

    if on_arrow:
        widgets.tooltip("Unfold" if row.folded else "Fold", "Shift: the whole branch")
        if clicked:
            tree.toggle(row.node, whole_branch=imgui.get_io().key_shift)
    elif hovered:
        state.selection.hover(row.node)
        if cut or tree.prefix or indentation.skipped:
            widgets.tooltip(document.model.nodes[row.node].name or row.label, f"depth {row.depth:,}")
        if clicked:
            state.select(row.node, reveal=False, extend=widgets.extending())
        if selected and imgui.is_mouse_double_clicked(0):
            state.camera_requests.append(CameraRequest.FRAME_SELECTION)


def _bone_names(context: ViewportContext, projection: Projection) -> None:
    if not context.alone:  # a crowd shows no skeleton for them to stand on
        return
    selected, hovered = context.state.selection.node, context.state.selection.hovered
    nodes, world = context.document.model.nodes, context.document.instance.pose.world
    plain = context.state.of(Posing).tool is None  # a gizmo takes the place of axes and name
    if plain and selected is not None and math.isfinite((place := projection.joints[selected]).sum()):
        draw_axes(place, world[selected, :3, :3] @ projection.view.view[:3, :3])
        draw_label(nodes[selected].name, place, theme.SELECTION, context.area, clear_of_axes=True)
    if hovered is not None and hovered != selected:
        draw_label(nodes[hovered].name, projection.joints[hovered], theme.TEXT, context.area)


def _deselect(state: State) -> bool:
    """A bone first, and then its object."""
    if state.selection.node is not None or state.weighting.tints:
        state.select(None)
        state.weighting.tints = ()
    elif state.description.subject is not None:
        state.select_object(None)
    else:
        return False
    return True


TOOL = Tool(panels={"skeleton": SkeletonPanel}, annotations=(_bone_names,), escape=_deselect)
