"""The model's meshes, skins and materials."""

from viewer.app import theme, widgets
from viewer.app.panels import facts, lists
from viewer.app.panels.per_document import per_document
from viewer.app.state import State
from viewer.app.theme import Icon

_ICONS = {"mesh": Icon.MESH, "skin": Icon.BONE, "material": Icon.PALETTE}

_rows = per_document(facts.scene_rows)


class ScenePanel:
    def title(self, state: State) -> str:
        return "Scene"

    def visible(self, state: State) -> bool:
        if state.document is None:
            return False
        return len(state.document.model.meshes) + len(state.document.model.skins) > 0

    def draw(self, state: State) -> None:
        rows = [] if state.document is None else _rows(state.document)
        with lists.scrolling("scene:list", len(rows), state.document) as numbers:
            for number in numbers:
                _draw_row(rows[number], number)


def _draw_row(row: facts.SceneRow, number: int) -> None:
    place, _ = lists.row(f"scene:{number}", number)
    if row.kind == "heading":
        left, top = place[0], place[1] + lists.TEXT_DROP
        with widgets.font(theme.fonts.bold):
            widgets.paint_text(left, top, row.label)
            left += widgets.text_width(row.label) + 6
        widgets.paint_text(left, top, row.detail, theme.DIM)
    elif row.kind != "gap":
        cut = lists.paint_row(place, row.label, theme.TEXT, row.detail, icon=_ICONS[row.kind])
        if cut or row.more:
            widgets.tooltip(row.label, row.more)
