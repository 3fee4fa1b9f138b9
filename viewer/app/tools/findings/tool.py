"""Runs the rig check off the UI thread, and shows its findings in a tab, below the edits that were made."""

from concurrent.futures import Future
from dataclasses import replace
from functools import partial

from imgui_bundle import imgui

from viewer.analysis.checks import check_as_read
from viewer.app.files.background import in_background
from viewer.app.shell.commands import issue
from viewer.app.shell.tool import Tool
from viewer.app.state.advice import for_window
from viewer.app.state.document import Document
from viewer.app.state.per_document import per_document
from viewer.app.state.state import State
from viewer.app.tools.edits.panel import draw_edits
from viewer.app.tools.findings.state import Revealing, fix, leads_somewhere, show_place
from viewer.app.tools.inspect import facts
from viewer.app.ui import lists, theme, widgets
from viewer.app.ui.theme import Icon
from viewer.editing.repairs import REPAIRS
from viewer.model import Finding, RenderModel
from viewer.model.collection import Collection
from viewer.words import counted

_MOST_ADDED = 4  # clips from other files that are checked
_INDENT = 22.0  # past the severity's icon
FIX_TIP = "Repair the model on show. Its file is not changed: export to keep the result."


class Checking:
    """One check runs at a time, so stepping quickly through files leaves no queue behind."""

    def __init__(self) -> None:
        self._running: Future[None] | None = None

    def before_input(self, state: State, seconds: float) -> None:
        if self._running is not None and self._running.done():
            finished, self._running, state.redraw = self._running, None, True
            finished.result()

    def after_panels(self, state: State) -> None:
        if self._running is None and state.checking and state.document is not None and state.loading is None:
            self._running = in_background("check", partial(_check, state.document))


def _check(document: Document) -> None:
    """A check that fails counts as done, or it would be started again."""
    findings: list[Finding] = []
    try:
        findings = check_as_read(_with_few_added_clips(document.model))
    finally:
        document.checked.set_result(findings)


def _with_few_added_clips(model: RenderModel) -> RenderModel:
    """To check a clip is to retarget it, which a large folder must not wait for. They come last, so indices hold."""
    kept = sum(clip.origin is None for clip in model.clips) + _MOST_ADDED
    return model if len(model.clips) <= kept else replace(model, clips=Collection("clip", list(model.clips)[:kept]))


class FindingsPanel:
    def __init__(self) -> None:
        self._unfolded = per_document(lambda model: set[str]())  # codes

    def title(self, state: State) -> str:
        if state.findings or state.document is None:
            return f"Findings {len(state.findings)}"
        return f"Edits {len(state.subject.edits)}"

    def visible(self, state: State) -> bool:
        return bool(state.findings or (state.document and state.subject.edits))

    def draw(self, state: State) -> None:
        if state.document is None:
            return
        draw_edits(state)
        if not (findings := state.findings):
            widgets.text("Checking…" if state.checking or state.editing else "The rig check finds nothing", theme.DIM)
            return
        widgets.section_header(counted(len(findings), "finding"))
        _copy_button("findings:copy", "Copy all findings", findings)
        imgui.begin_child("findings:list")
        try:
            for finding in findings:
                imgui.separator()
                if finding.code == state.of(Revealing).code:
                    state.of(Revealing).code = None
                    imgui.set_scroll_here_y(0)
                _draw_finding(state, finding, self._unfolded(state.document))
        finally:
            imgui.end_child()


def _copy_button(name: str, tip: str, findings: list[Finding]) -> None:
    """At the right end of the last line."""
    imgui.same_line()
    imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + imgui.get_content_region_avail().x - theme.ROW)
    if widgets.icon_button(name, Icon.COPY, tip, size=theme.ROW):
        imgui.set_clipboard_text(widgets.printable(facts.findings_text(findings)))


def _draw_finding(state: State, finding: Finding, unfolded: set[str]) -> None:
    icon, colour = theme.SEVERITIES[finding.severity]
    count = f"×{finding.count:,}" if finding.count > 1 else ""
    imgui.align_text_to_frame_padding()
    widgets.text(icon, colour)
    widgets.tooltip(finding.severity.capitalize())
    imgui.same_line(_INDENT)
    with widgets.font(theme.fonts.bold):
        room = imgui.get_content_region_avail().x - theme.ROW - widgets.text_width(count) - 16
        widgets.text(finding.title, width=room)
    imgui.same_line(0, 6)
    widgets.text(count, theme.DIM)
    _copy_button(f"finding:{finding.code}:copy", "Copy this finding", [finding])

    imgui.indent(_INDENT)
    with widgets.font(theme.fonts.mono, theme.FONT_SIZE - 3):
        widgets.text(finding.code, theme.DIM)
    _draw_place(state, finding, 0)
    if finding.count > 1:
        _draw_other_places(state, finding, unfolded)
    widgets.wrapped(f"What to do: {finding.window_advice}")
    if finding.code in REPAIRS:
        _fix_button(state, finding)
    if finding.code == "workspace-file-missing":
        if imgui.button("Locate…"):
            issue(state, "locate_missing")
        widgets.mark(f"finding:{finding.code}:locate")
    elif finding.remedy == "locate":
        widgets.locate_button(state, f"finding:{finding.code}:locate")
    for number, folder in enumerate(finding.folders):
        widgets.allow_button(state, f"finding:{finding.code}:allow:{number}", folder)
        imgui.same_line()
        widgets.text(folder.name or str(folder), theme.DIM, width=imgui.get_content_region_avail().x)
    imgui.unindent(_INDENT)


def _fix_button(state: State, finding: Finding) -> None:
    imgui.begin_disabled(bool(state.editing))
    clicked = imgui.button(f"Fix##{finding.code}", (64, 0))
    imgui.end_disabled()
    widgets.mark(f"finding:{finding.code}:fix")
    widgets.tooltip(FIX_TIP)
    if clicked:
        fix(state, finding)


def _draw_place(state: State, finding: Finding, number: int) -> None:
    place = finding.places[number]
    width, message = max(imgui.get_content_region_avail().x, 1), for_window(place.message)
    height = imgui.calc_text_size(widgets.printable(message), wrap_width=width).y
    height += (theme.FONT_SIZE + 2) * bool(place.where)
    if not imgui.is_rect_visible((width, height)):
        imgui.dummy((width, height))
        return
    if linked := leads_somewhere(place):
        _link(state, finding, number, (width, height))
    if place.where:
        imgui.push_style_var_y(imgui.StyleVar_.item_spacing, 2)
        widgets.text(place.where, theme.ACCENT if linked else theme.TEXT)
        imgui.pop_style_var()
    widgets.wrapped(message, theme.DIM)


def _link(state: State, finding: Finding, number: int, size: tuple[float, float]) -> None:
    """Lies under the text that is drawn next."""
    start, name, place = imgui.get_cursor_pos(), f"finding:{finding.code}:{number}", finding.places[number]
    if imgui.selectable(f"##{name}", False, size=size)[0]:
        show_place(state, finding, number)
    widgets.mark(name)
    if imgui.is_item_hovered():
        imgui.set_mouse_cursor(imgui.MouseCursor_.hand)
        if place.node is not None:
            state.selection.hover(place.node)
    imgui.set_cursor_pos(start)


def _draw_other_places(state: State, finding: Finding, unfolded: set[str]) -> None:
    label = counted(finding.count - 1, "more place")
    if lists.disclosure(f"finding:{finding.code}:more", label, finding.code in unfolded):
        unfolded ^= {finding.code}
    if finding.code in unfolded:
        for number in range(1, len(finding.places)):
            _draw_place(state, finding, number)
        if unlisted := finding.count - len(finding.places):
            widgets.text(f"and {unlisted:,} more", theme.DIM)


TOOL = Tool(tabs={"findings": FindingsPanel}, tasks={"rig check": Checking})
