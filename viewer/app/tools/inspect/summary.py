"""Inspect with no selection: what the model is, its findings, its budget and what to try next.

It is on show during playback, so it is a list of rows that are worked out once, and replayed.
"""

from collections.abc import Callable, Sequence
from functools import partial

from imgui_bundle import imgui

from viewer.app.shell.commands import all_commands, issue, show_tab
from viewer.app.state.document import Document
from viewer.app.state.per_document import per_document
from viewer.app.state.state import State
from viewer.app.tools.findings.state import fix, show_finding
from viewer.app.tools.findings.tool import FIX_TIP
from viewer.app.tools.inspect import facts
from viewer.app.tools.inspect.facts import Fact
from viewer.app.tools.timeline.caption import draw_caption
from viewer.app.ui import draw_cache, forms, lists, theme, widgets
from viewer.app.ui.draw_cache import Rectangle, point
from viewer.app.ui.theme import Icon
from viewer.editing.repairs import REPAIRS
from viewer.model import Finding, RenderModel
from viewer.words import counted

Row = Callable[[State, Rectangle], None]  # paints itself there

_MOST_FINDINGS = 3
_MOST_SUGGESTIONS = 4
_TWO_COLUMNS = 250.0  # the least width at which the budget has them
_FIX_WIDTH = 40.0
_LONGEST_TIP = 1000  # characters


class _Rows:
    def __init__(self) -> None:
        self._at_rest = draw_cache.Recording()
        self._made_for: object = None
        self._rows: list[Row] = []

    def draw(self, state: State, inputs: object, make: Callable[[], list[Row]]) -> None:
        """`inputs` hold all that the rows show."""
        if inputs != self._made_for:
            self._made_for, self._rows = inputs, make()
        origin, width = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x

        def draw_row(number: int) -> None:
            top = origin.y + number * theme.ROW
            self._rows[number](state, (origin.x - lists.INSET, top, origin.x + width + lists.INSET, top + theme.ROW))

        lists.draw_rows(self._at_rest, range(len(self._rows)), inputs, draw_row)
        imgui.set_cursor_screen_pos(origin)
        imgui.dummy(point(width, len(self._rows) * theme.ROW - 4))


class _Summary:
    def __init__(self, model: RenderModel) -> None:
        self._about, self._budget, self._suggested = facts.about(model), facts.budget(model), suggestions(model)
        self._upper, self._lower = _Rows(), _Rows()

    def draw(self, state: State, document: Document) -> None:
        title = document.title
        self._upper.draw(
            state, title, lambda: [partial(_title, title), *(partial(_fact, fact) for fact in self._about)]
        )
        draw_caption(document)
        findings, commands = state.findings, all_commands()
        on = [commands[name].is_checked(state) for name in self._suggested]
        busy, wide = state.checking or bool(state.editing), imgui.get_content_region_avail().x >= _TWO_COLUMNS

        def make() -> list[Row]:
            return [
                *_finding_rows(findings, busy=busy),
                partial(_heading, "Budget", ""),
                *_budget_rows(self._budget, wide=wide),
                partial(_heading, "Try next", ""),
                *(partial(_suggestion, *row, lit) for row, lit in zip(self._suggested.items(), on, strict=True)),
            ]

        self._lower.draw(state, (findings, on, busy, wide), make)


_summary = per_document(_Summary)


def draw_summary(state: State, document: Document) -> None:
    _summary(document).draw(state, document)


def suggestions(model: RenderModel) -> dict[str, tuple[str, str]]:
    """The commands that suit the model best, each with an icon and a label."""
    rigged, clips = bool(model.skins) or model.humanoid is not None, len(model.clips)
    offered = (
        ("add_clips", rigged, Icon.PLUS, "Add mocap or other clips…"),
        ("clip_grid", clips > 1, Icon.TILES, "Play all clips at once"),
        ("bone_weights", bool(model.skins), Icon.PALETTE, "See the skin's weights"),
        ("beside", not rigged and not clips, Icon.PLUS, "Stand another model beside it…"),
        ("share_review", True, Icon.SHARE, "Share for review…"),
        ("compare", True, Icon.SIDE_BY_SIDE, "Compare with another version…"),
        ("export", True, Icon.SAVE, "Export as GLB…"),
    )
    return dict([(name, (icon, label)) for name, fits, icon, label in offered if fits][:_MOST_SUGGESTIONS])


def _finding_rows(findings: Sequence[Finding], *, busy: bool) -> list[Row]:
    rows: list[Row] = [partial(_heading, "Findings", f"{len(findings):,}" if findings else "")]
    rows += [partial(_finding, finding, busy) for finding in findings[:_MOST_FINDINGS]]
    if len(findings) > _MOST_FINDINGS:
        rows.append(partial(_more_findings, len(findings) - _MOST_FINDINGS))
    return rows if findings else [*rows, partial(_no_findings, busy)]


def _budget_rows(budget: Sequence[Fact], *, wide: bool) -> list[Row]:
    columns = 2 if wide else 1
    return [partial(_figures, budget[first : first + columns]) for first in range(0, len(budget), columns)]


def _item(name: str, place: Rectangle) -> bool:
    """Marked as "summary:NAME". Returns whether it was clicked."""
    left, top, right, bottom = place
    imgui.set_cursor_screen_pos(point(left, top))
    return lists.item(f"summary:{name}", bottom - top, right - left)[1]


def _button(name: str, place: Rectangle, fill: int = theme.CLEAR) -> bool:
    clicked = _item(name, place)
    if fill := theme.HOVER if imgui.is_item_hovered() else fill:
        lists.highlight(place, fill)
    return clicked


def _title(title: str, _: State, place: Rectangle) -> None:
    _item("title", place)
    left, top, right, _bottom = place
    with widgets.font(theme.fonts.bold, 16):
        cut = widgets.paint_text(left + lists.INSET, top, title, width=right - left - 2 * lists.INSET)
    if cut:
        widgets.tooltip(title)


def _heading(title: str, detail: str, _: State, place: Rectangle) -> None:
    left, top, right, bottom = place
    lists.paint_heading((left, top + 2, right - lists.INSET, bottom + 2), title, detail)


def _fact(fact: Fact, _: State, place: Rectangle) -> None:
    if _item(fact.label, place):
        imgui.set_clipboard_text(widgets.printable(fact.value))
    left, top, right = place[0] + lists.INSET, place[1] + lists.TEXT_DROP, place[2] - lists.INSET
    widgets.paint_text(left, top, fact.label, theme.DIM)
    if widgets.paint_text(left + forms.LABELS, top, fact.value, width=right - left - forms.LABELS):
        widgets.tooltip(fact.value[:_LONGEST_TIP], "Click to copy")


def _figures(line: Sequence[Fact], _: State, place: Rectangle) -> None:
    left, top, right, bottom = place
    width = (right - left) / len(line)
    for column, fact in enumerate(line):
        start, end = left + column * width, left + (column + 1) * width
        _item(fact.label, (start, top, end, bottom))
        widgets.tooltip(fact.meaning)
        x = end - lists.INSET - widgets.text_width(fact.value)
        widgets.paint_text(x, top + lists.TEXT_DROP, fact.value)
        widgets.paint_text(start + lists.INSET, top + lists.TEXT_DROP, fact.label, theme.DIM, x - start - lists.INSET)


def _finding(finding: Finding, busy: bool, state: State, place: Rectangle) -> None:
    left, top, right, bottom = place
    if finding.code in REPAIRS:
        right -= _FIX_WIDTH + lists.INSET
        button = (right, top + 1, right + _FIX_WIDTH, bottom - 1)
        if _button(f"fix:{finding.code}", button, theme.FIELD):
            fix(state, finding)
        widgets.tooltip(FIX_TIP)
        widgets.paint_centred(button, "Fix", theme.FAINT if busy else theme.TEXT)
    if _button(f"finding:{finding.code}", (left, top, right, bottom)):
        show_finding(state, finding)
    widgets.tooltip(finding.title, finding.code)
    icon, colour = theme.SEVERITIES[finding.severity]
    widgets.paint_centred((left + lists.INSET, top, left + lists.INSET + 14, bottom), icon, colour)
    count = f"×{finding.count:,}" if finding.count > 1 else ""
    lists.paint_row((left + 22, top, right, bottom), finding.title, theme.TEXT, count)


def _more_findings(count: int, state: State, place: Rectangle) -> None:
    if _button("more", place):
        show_tab(state, "findings")
    lists.paint_row(place, counted(count, "more finding"), theme.ACCENT, icon=" ")


def _no_findings(busy: bool, _: State, place: Rectangle) -> None:
    icon, text = (Icon.WAITING, "Checking…") if busy else (Icon.APPROVED, "The rig check finds nothing")
    widgets.mark("summary:checking" if busy else "summary:sound", place)
    lists.paint_row(place, text, theme.DIM, icon=icon)


def _suggestion(name: str, look: tuple[str, str], on: bool, state: State, place: Rectangle) -> None:
    if _button(f"try:{name}", place, theme.faded(theme.ACCENT, 0.18) if on else theme.CLEAR):
        issue(state, name)
    if lists.paint_row(place, look[1], theme.ACCENT, all_commands()[name].shortcut, icon=look[0]):
        widgets.tooltip(look[1])
