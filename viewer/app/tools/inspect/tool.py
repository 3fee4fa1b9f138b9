"""The selected bone's family and transforms, or with no selection the model's summary."""

from functools import cache

from imgui_bundle import imgui

from viewer.app.shell.commands import lit
from viewer.app.shell.tool import Tool
from viewer.app.state.document import Document
from viewer.app.state.per_document import per_document
from viewer.app.state.state import State
from viewer.app.tools.inspect import facts
from viewer.app.tools.inspect.bone_tools import BONE_COMMANDS, draw_bone_tools
from viewer.app.tools.inspect.summary import draw_summary
from viewer.app.tools.inspect.transform_table import TransformTable
from viewer.app.tools.timeline.caption import draw_caption
from viewer.app.ui import draw_cache, forms, lists, theme, widgets, wording
from viewer.app.ui.draw_cache import point
from viewer.app.ui.theme import Icon
from viewer.model import Node, RenderModel


class InspectPanel:
    def __init__(self) -> None:
        self._table = TransformTable()
        self._bones = per_document(_BoneView)

    def title(self, state: State) -> str:
        return "Inspect"

    def visible(self, state: State) -> bool:
        return True

    def draw(self, state: State) -> None:
        if (document := state.document) is None:
            return
        if state.selection.node is None:
            draw_summary(state, document)
        else:
            self._bones(document).draw(state, document, document.model.nodes[state.selection.node], self._table)


class _BoneView:
    def __init__(self, model: RenderModel) -> None:
        self._model = model
        self._children = cache(lambda index: facts.children_of(model, model.nodes[index]))
        self._controls, self._parent = draw_cache.Controls(), draw_cache.Controls()
        self._child_rows = draw_cache.Recording()

    def draw(self, state: State, document: Document, node: Node, table: TransformTable) -> None:
        def draw_controls() -> None:
            _draw_name(node)
            table.draw_fields(document, node)
            draw_bone_tools(state)

        self._controls.draw((node.index, table.space, table.expanded, lit(state, BONE_COMMANDS)), draw_controls)
        below = imgui.get_cursor_screen_pos()
        table.fill(state, document, node)
        imgui.set_cursor_screen_pos(below)
        draw_caption(document)
        imgui.separator()
        children = self._children(node.index)
        self._parent.draw(node.index, lambda: self._draw_parent(state, node, len(children)))
        self._draw_children(state, node, children)

    def _draw_parent(self, state: State, node: Node, child_count: int) -> None:
        """And the heading of the children."""
        widgets.section_header("Parent")
        self._draw_link(state, "parent", facts.parent_of(node))
        widgets.section_header("Children", f"{child_count:,}" if child_count else "")

    def _draw_children(self, state: State, node: Node, children: list[Node]) -> None:
        def draw(number: int) -> None:
            imgui.set_cursor_pos(point(0, number * theme.ROW))
            self._draw_link(state, "child", children[number] if children else None)

        count = max(len(children), 1)
        room = max(imgui.get_content_region_avail().y, min(count, 3) * theme.ROW)
        with lists.Scrolling("inspect:child", count, node.index, room) as numbers:
            lists.draw_rows(self._child_rows, numbers, node.index, draw)

    def _draw_link(self, state: State, relation: str, node: Node | None) -> None:
        if node is None:
            lists.paint_row(lists.item(f"inspect:no-{relation}")[0], "None", theme.DIM)
            return
        place, clicked = lists.item(f"inspect:{relation}:{node.index}")
        if imgui.is_item_hovered():
            lists.highlight(place, theme.HOVER)
            state.selection.hover(node.index)
        icon = Icon.BONE if node.index in self._model.bones else Icon.MESH
        if lists.paint_row(place, _node_label(node), theme.TEXT, icon=icon):
            widgets.tooltip(node.name)
        if clicked:
            state.select(node.index)


def _node_label(node: Node) -> str:
    return wording.name_or_number(node.name, "node", node.index)


def _draw_name(node: Node) -> None:
    forms.title(_node_label(node), 1, theme.SELECTION, 16)
    if widgets.icon_button("inspect:copy", Icon.COPY, "Copy the name", size=theme.ROW):
        imgui.set_clipboard_text(widgets.printable(node.name))


TOOL = Tool(tabs={"inspect": InspectPanel})
