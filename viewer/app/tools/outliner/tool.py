"""The model's pieces, meshes, materials, skins, lights and cameras, above an inspector for the chosen one."""

from functools import partial

from imgui_bundle import imgui

from viewer.animation import ModelInstance
from viewer.app.shell.tool import Tool
from viewer.app.state.document import Document
from viewer.app.state.per_document import per_document
from viewer.app.state.state import State
from viewer.app.tools.outliner import details
from viewer.app.tools.outliner.detail_list import draw_lines
from viewer.app.tools.outliner.outline import Outline, Row
from viewer.app.tools.outliner.thumbnails import Thumbnails
from viewer.app.ui import draw_cache, lists, swatches, theme, widgets
from viewer.app.ui.draw_cache import point
from viewer.app.ui.theme import Icon
from viewer.model.name_matching import labels

_ICONS = {
    "piece": Icon.MESH,
    "mesh": Icon.MESH,
    "unplaced": Icon.MESH,
    "skin": Icon.BONE,
    "light": Icon.LIGHT,
    "camera": Icon.CAMERA,
    "emitter": Icon.EMITTER,
}
_LIST_SHARE = 0.4  # of the height, at most, while a row is inspected


class ScenePanel:
    def __init__(self) -> None:
        self.outline = per_document(Outline)
        self._at_rest = per_document(lambda model: draw_cache.Recording())
        self._thumbnails = per_document(lambda model: Thumbnails())
        self._mesh_lines = per_document(lambda model: dict[tuple[Row, int | None], list[details.Line]]())

    def title(self, state: State) -> str:
        return "Scene"

    def visible(self, state: State) -> bool:
        if state.document is None:
            return False
        model = state.document.model
        return len(model.meshes) + len(model.skins) + len(model.lights) + len(model.cameras) + len(model.emitters) > 0

    def draw(self, state: State) -> None:
        if (document := state.document) is None:
            return
        outline, instance = self.outline(document), document.instance
        moved = outline.follow(state.selection.node, instance.variant)
        _draw_header(state, outline)
        focus, height = outline.focus, 0.0
        if focus is not None:
            fitting = max(int(_LIST_SHARE * imgui.get_content_region_avail().y / theme.ROW), 3)
            height = min(max(len(outline.rows), 1), fitting) * theme.ROW
        with lists.Scrolling("scene:list", len(outline.rows), (document, outline.query), height) as numbers:
            shown = (instance.variant, instance.pose.visible.tobytes(), instance.hidden_bones)
            inputs = (outline.query, focus, state.selection.node, *shown)
            lists.draw_rows(self._at_rest(document), numbers, inputs, partial(_draw_row, state, instance, outline))
            if not outline.rows:
                widgets.text("Nothing matches", theme.DIM)
            if moved and focus in outline.rows:
                lists.scroll_to(outline.rows.index(focus))
            lists.keep_in_view(lambda: outline.rows.index(focus) if focus in outline.rows else None)
        if focus is not None:
            _draw_title(state, outline, focus)
            material = draw_lines(state, self._lines(document, focus), focus, self._thumbnails(document))
            if material is not None:
                outline.focus = outline.material_row(material)
        state.redraw |= moved or outline.focus != focus

    def _lines(self, document: Document, row: Row) -> list[details.Line]:
        """A mesh's are kept, as it may have thousands of parts. The others are live."""
        if row.kind not in ("mesh", "unplaced"):
            return details.describe(document.instance, row)
        kept, key = self._mesh_lines(document), (row, document.instance.variant)
        if key not in kept:
            kept.clear()
            kept[key] = details.describe(document.instance, row)
        return kept[key]


def _draw_header(state: State, outline: Outline) -> None:
    width = imgui.get_content_region_avail().x - 2 * (theme.ROW + 4)
    left = imgui.get_cursor_pos_x()
    outline.filter(widgets.filter_field("scene:filter", outline.query, width))
    imgui.same_line(left + width + 4)
    if widgets.icon_button("scene:show-all", Icon.EYE, "Show all meshes", size=theme.ROW):
        state.change(meshes=outline.showing(None), branches=outline.without_pieces(state.subject.branches))
    imgui.same_line(0, 4)
    tip = "Show and hide meshes as the file does"
    branches = outline.without_pieces(state.subject.branches)
    changed = bool(state.subject.meshes) or branches != state.subject.branches
    if widgets.icon_button("scene:reset", Icon.RESET, tip, enabled=changed, size=theme.ROW):
        state.change(meshes={}, branches=branches)


def _draw_row(state: State, instance: ModelInstance, outline: Outline, number: int) -> None:
    row = outline.rows[number]
    imgui.set_cursor_pos(point(0, number * theme.ROW))
    if row.kind == "heading":
        lists.paint_heading(lists.item(f"scene:{row.label}")[0], row.label, row.detail)
        return
    node = row.node if row.kind in ("mesh", "piece") else None
    width = imgui.get_content_region_avail().x - (0 if node is None else theme.ROW)
    place, clicked = lists.item(f"scene:{row.kind}:{row.item}", width=width)
    colour, detail = theme.TEXT, row.detail
    is_piece = row.kind == "piece"
    shown = node is not None and (node not in instance.hidden_bones if is_piece else bool(instance.pose.visible[node]))
    if node is not None and not shown:
        at_rest = instance.model.nodes[node].role or "hidden at rest"
        colour, detail = theme.DIM, "hidden" if instance.model.rest.visible[node] else at_rest
    elif row.kind == "material" and row.item not in outline.used_materials:
        colour, detail = theme.DIM, "not in use"
    active = state.selection.node
    selected = active is not None and row.node in (active, instance.model.mesh_holder(active).index)
    if row == outline.focus or (selected and node is not None):
        colour = theme.SELECTION if selected else theme.ACCENT
        lists.highlight(place, theme.faded(colour, 0.18))
    elif imgui.is_item_hovered():
        lists.highlight(place, theme.HOVER)
    if row.kind == "material":
        material = instance.model.materials[row.item]
        swatches.paint_colour(place[0] + lists.INSET, (place[1] + place[3]) / 2, material.base_color)
        if any(texture.image.sought for texture in material.textures.values()):
            detail = f"{Icon.WARNING} {detail}"
    if lists.paint_row(place, row.label, colour, detail, icon=_ICONS.get(row.kind, " ")):
        widgets.tooltip(row.label)
    if clicked:
        outline.focus = row
        if row.node is not None:
            state.select(row.node)
    if node is not None:
        imgui.same_line(0, 0)
        icon, tip = (Icon.EYE, "Hide") if shown else (Icon.HIDDEN, "Show")
        if widgets.icon_button(f"scene:{'piece-eye' if is_piece else 'eye'}:{row.item}", icon, tip, size=theme.ROW):
            state.hold("branches" if is_piece else "meshes", {labels(instance.model.nodes)[node]: not shown})


def _draw_title(state: State, outline: Outline, row: Row) -> None:
    buttons = 2 if row.kind == "mesh" else 1
    place, _ = lists.item("scene:title", 26, imgui.get_content_region_avail().x - 26 * buttons)
    left, top, right, bottom = place
    lists.highlight((left, top, right + 26 * buttons, bottom), theme.FIELD)
    with widgets.font(theme.fonts.bold):
        if lists.paint_row((left, top + 2, right, bottom - 2), row.label, theme.TEXT):
            widgets.tooltip(row.label)
    if row.kind == "mesh" and row.node is not None:
        imgui.same_line(0, 0)
        alone = bool(state.subject.meshes) and state.subject.meshes == outline.showing(row.node)
        if widgets.icon_button("scene:isolate", Icon.ISOLATE, "Isolate: show only this mesh", on=alone):
            state.change(meshes={} if alone else outline.showing(row.node))
    imgui.same_line(0, 0)
    if widgets.icon_button("scene:close", Icon.CLOSE, "Close the inspector"):
        outline.focus = None


TOOL = Tool(tabs={"scene": ScenePanel})
