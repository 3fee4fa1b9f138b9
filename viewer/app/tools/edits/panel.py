"""The list of the subject's edits."""

import re
from dataclasses import astuple

from imgui_bundle import imgui

from viewer.app.state.document import AppliedEdit
from viewer.app.state.state import State
from viewer.app.tools.edits.state import Before, remove_edit, show_before
from viewer.app.ui import forms, theme, widgets
from viewer.app.ui.theme import Icon
from viewer.editing.edits import Edit
from viewer.words import counted

_SHARE = 0.45  # of the tab's height, beyond which the list scrolls


def title_of(edit: Edit) -> str:
    """Such as "Trim clip: take, 10, 90"."""
    kind = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", type(edit).__name__).capitalize()
    values = ", ".join(str(value) for value in astuple(edit) if value is not None)
    return f"{kind}: {values}" if values else kind


def draw_edits(state: State) -> None:
    """The latest first."""
    if state.document is None or not (edits := state.subject.edits):
        return
    applied = state.document.applied
    widgets.section_header(counted(len(edits), "edit"), "the file is unchanged")
    imgui.set_next_window_size_constraints((0, 0), (float("inf"), _SHARE * imgui.get_window_height()))
    imgui.begin_child("edits:list", child_flags=imgui.ChildFlags_.auto_resize_y)
    try:
        for number, edit in reversed(list(enumerate(edits))):
            imgui.separator()
            done = number < len(applied) and applied[number].edit == edit
            _draw_edit(state, number, edit, applied[number] if done else None)
    finally:
        imgui.end_child()
    imgui.separator()


def _draw_edit(state: State, number: int, edit: Edit, applied: AppliedEdit | None) -> None:
    misfit, changed = applied is not None and not applied.fits, applied is not None and applied.changed
    forms.title(title_of(edit), 2, theme.WARNING if misfit else theme.TEXT)
    shown, tip = changed and state.of(Before).applied is applied, "Show a ghost of the model before this edit"
    if widgets.icon_button(f"edit:{number}:ghost", Icon.EYE, tip, on=shown, enabled=changed, size=theme.ROW):
        show_before(state, None if shown else applied)
    imgui.same_line(0, 0)
    if widgets.icon_button(f"edit:{number}:remove", Icon.CLOSE, "Remove this edit", size=theme.ROW):
        remove_edit(state, number)
    if applied is None:
        widgets.text("Working…", theme.DIM)
    else:
        widgets.wrapped(f"Does not fit: {applied.message}" if misfit else applied.message, theme.DIM)
