"""The Notes tab: the clip's verdict, the note being written, and all notes by clip."""

from dataclasses import replace

from imgui_bundle import imgui

from viewer.app.shell.commands import all_commands, issue
from viewer.app.state.state import State
from viewer.app.tools.review.state import (
    MARKS,
    NOTE_COLOUR,
    Reviewing,
    current_clip,
    edit_note,
    frames_label,
    go_to,
    has_verdict,
    is_in_scene,
    pinned_here,
    write,
)
from viewer.app.ui import forms, lists, theme, widgets
from viewer.app.ui.draw_cache import point
from viewer.app.ui.theme import Icon
from viewer.scene.notes import STATUS_NAMES, Note, Review, Verdict

_BUTTON = 26.0
_FIELD_HEIGHT = 72.0
_LONGEST_TEXT = 4000  # characters that the list shows of a note
_FIELD_FLAGS = int(imgui.InputTextFlags_.ctrl_enter_for_new_line | imgui.InputTextFlags_.word_wrap)
_EVEN_UNDER_A_BUTTON = int(
    imgui.HoveredFlags_.allow_when_overlapped_by_item | imgui.HoveredFlags_.allow_when_blocked_by_active_item
)
_HINT = (
    "Pause on a frame, select a bone, and add a note: it keeps the frame, the bone and the camera. "
    "For a range, right-drag on the timeline first."
)

_Clip = tuple[str, str | None]  # a model and one of its clips


class NotesPanel:
    def __init__(self) -> None:
        self._review = Review()
        self._clips: dict[_Clip, list[Note | Verdict]] = {}

    def title(self, state: State) -> str:
        return f"Notes {len(state.review.notes)}" if state.review.notes else "Notes"

    def visible(self, state: State) -> bool:
        return bool(state.review) or state.of(Reviewing).offered

    def draw(self, state: State) -> None:
        if state.document is None:
            return
        reviewing = state.of(Reviewing)
        _draw_buttons(state)
        if reviewing.editing is not None:
            _draw_editor(state, reviewing, reviewing.editing)
        if state.review is not self._review:
            self._review, self._clips = state.review, _by_clip(state.review)
        imgui.begin_child("notes:list")
        try:
            if not self._review.notes and reviewing.editing is None:
                widgets.wrapped(_HINT, theme.DIM)
            for records in self._clips.values():
                _draw_clip(state, reviewing, records)
        finally:
            imgui.end_child()


def _by_clip(review: Review) -> dict[_Clip, list[Note | Verdict]]:
    """A clip's verdict comes first, and then its notes by frame."""
    clips: dict[_Clip, list[Note | Verdict]] = {}
    records: list[Note | Verdict] = [*review.verdicts, *sorted(review.notes, key=lambda note: note.frame)]
    for record in sorted(records, key=lambda one: (one.model, (one.clip or "").casefold())):
        clips.setdefault((record.model, record.clip), []).append(record)
    return clips


def _draw_buttons(state: State) -> None:
    widgets.section_header(current_clip(state)[1] or "Rest pose")
    width = (imgui.get_content_region_avail().x - 6) / 2
    for status, (icon, colour) in MARKS.items():
        lit = colour if has_verdict(state, status) else None
        _button(state, f"mark_{status}", f"{icon}  {STATUS_NAMES[status].capitalize()}", width, lit)
        imgui.same_line(0, 6)
    imgui.new_line()
    _button(state, "add_note", f"{Icon.FLAG}  Add a note", width)
    imgui.same_line(0, 6)
    _button(state, "share_review", f"{Icon.SHARE}  Share…", width)


def _button(state: State, name: str, label: str, width: float, lit: int | None = None) -> None:
    command = all_commands()[name]
    place, clicked = lists.item(f"notes:{name}", _BUTTON, width)
    lists.highlight(place, theme.faded(lit, 0.2) if lit else theme.HOVER if imgui.is_item_hovered() else theme.FIELD)
    widgets.paint_centred(place, label, lit or (theme.TEXT if command.enabled(state) else theme.FAINT))
    widgets.tooltip(command.label, command.shortcut)
    if clicked:
        issue(state, name)


def _draw_editor(state: State, reviewing: Reviewing, note: Note) -> None:
    imgui.separator()
    widgets.text(_place(note), NOTE_COLOUR)
    if reviewing.focus_wanted:
        imgui.set_keyboard_focus_here()
    size = point(imgui.get_content_region_avail().x, _FIELD_HEIGHT)
    changed, text = imgui.input_text_multiline("##note", note.text, size, _FIELD_FLAGS)
    widgets.mark("notes:text")
    if changed and not imgui.is_key_pressed(imgui.Key.escape):  # on which ImGui would throw away what was typed
        reviewing.editing = replace(note, text=text)
        write(state, note, text)
    if imgui.is_item_active():
        reviewing.focus_wanted = False
    elif not reviewing.focus_wanted and not imgui.is_any_mouse_down():  # or the list would move under a click
        reviewing.editing, reviewing.reveal = None, True
    state.redraw |= reviewing.focus_wanted or reviewing.editing is None
    widgets.text("Enter ends it. Ctrl+Enter starts a new line.", theme.DIM)


def _place(note: Note) -> str:
    return " · ".join(filter(None, (note.clip and frames_label(note), note.bone))) or "Rest pose"


def _draw_clip(state: State, reviewing: Reviewing, records: list[Note | Verdict]) -> None:
    first = records[0]
    present = is_in_scene(state, first)
    title = first.clip or "Rest pose"
    if len(state.documents) > 1 or first.model not in state.documents:
        title = f"{first.model} · {title}"
    imgui.separator()
    forms.title(title, 1, theme.TEXT if present else theme.DIM)
    if isinstance(first, Verdict):
        widgets.text(*MARKS[first.status])
        widgets.tooltip(" · ".join(filter(None, (STATUS_NAMES[first.status].capitalize(), first.author))))
    else:
        imgui.new_line()
    if not present:
        widgets.wrapped(f"This {'clip' if first.model in state.documents else 'model'} is not here.", theme.WARNING)
        if isinstance(first, Verdict):
            if imgui.button(f"Remove the verdict##{hash(first)}"):
                state.annotate(state.review.with_verdict(first.model, first.clip, None))
            widgets.mark(f"verdict:{first.clip}:remove")
    for note in records:
        if isinstance(note, Note):
            _draw_note(state, reviewing, note)


def _draw_note(state: State, reviewing: Reviewing, note: Note) -> None:
    """Marked as "note:ID"."""
    text = widgets.printable(note.text[:_LONGEST_TEXT]).replace("\0", " ") + "…" * (len(note.text) > _LONGEST_TEXT)
    width = max(imgui.get_content_region_avail().x, 4 * theme.ROW)
    inner, chosen = width - 2 * lists.INSET, note.id == reviewing.chosen
    text_height = imgui.calc_text_size(text, wrap_width=inner).y
    height = theme.ROW + text_height + (theme.FONT_SIZE + 2) * bool(note.author) + lists.INSET
    if not imgui.is_rect_visible((width, height)) and not (chosen and reviewing.reveal):
        imgui.dummy((width, height))
        return
    imgui.push_id(hash(note.id) & 0x7FFFFFFF)  # an id comes from a file, and "###" in it would mean something
    imgui.begin_group()
    imgui.set_next_item_allow_overlap()
    if imgui.invisible_button("note", point(width, height)):
        go_to(state, note)
    widgets.mark(name := f"note:{note.id}")
    left, top, right, bottom = place = widgets.rectangles[name]
    hovered = imgui.is_item_hovered(_EVEN_UNDER_A_BUTTON)
    if chosen or hovered:
        lists.highlight(place, theme.faded(theme.SELECTION, 0.12) if chosen else theme.FIELD)
    buttons = right - 3 * theme.ROW if chosen or hovered else right
    left += lists.INSET
    widgets.paint_text(left, top + lists.TEXT_DROP, _place(note), NOTE_COLOUR, buttons - left)
    if note.author:
        widgets.paint_text(left, top + theme.ROW + text_height + 2, note.author, theme.DIM, inner)
    imgui.set_cursor_screen_pos(point(left, top + theme.ROW))
    widgets.wrapped(text, width=inner)
    if chosen or hovered:
        imgui.set_cursor_screen_pos(point(buttons, top))
        _draw_note_buttons(state, note)
    imgui.end_group()
    imgui.pop_id()
    if chosen and reviewing.reveal:
        reviewing.reveal, window_top = False, imgui.get_window_pos().y
        if top < window_top or bottom > window_top + imgui.get_window_height():
            imgui.set_scroll_here_y()
            state.redraw = True


def _draw_note_buttons(state: State, note: Note) -> None:
    name = f"note:{note.id}"
    if widgets.icon_button(f"{name}:edit", Icon.EDIT, "Edit", size=theme.ROW):
        edit_note(state, note)
    imgui.same_line(0, 0)
    if widgets.icon_button(f"{name}:move", Icon.PIN, "Move it to this frame, bone and camera", size=theme.ROW):
        state.annotate(state.review.with_note(pinned_here(state, note)))
    imgui.same_line(0, 0)
    if widgets.icon_button(f"{name}:delete", Icon.DELETE, "Delete", size=theme.ROW):
        state.annotate(state.review.without_note(note.id))
