"""The notes of the clip that plays, as flags on the timeline's ruler."""

from imgui_bundle import imgui

from viewer.app.shell.commands import show_tab
from viewer.app.state.state import State
from viewer.app.tools.review.state import NOTE_COLOUR, TAB, Reviewing, current_clip, frames_label, go_to
from viewer.app.tools.timeline.ticks import Scale
from viewer.app.ui import draw_cache, theme, widgets
from viewer.app.ui.draw_cache import point
from viewer.app.ui.theme import Icon
from viewer.app.ui.widgets import Rectangle
from viewer.scene.notes import Note

_WIDTH = 14.0
_MOST_LISTED = 8  # in a tooltip


def draw_flags(state: State, scale: Scale, lane: Rectangle) -> None:
    """Each is marked as "flag:ID". Notes within a flag's width share it, and clicks go round them."""
    playback, (_, top, _, bottom) = state.playback, lane
    groups: list[tuple[int, list[Note]]] = []
    for note in state.review.notes_on(*current_clip(state)):
        first = playback.time_of(note.frame)
        last = first if note.last is None else playback.time_of(note.last)
        if last < playback.shown[0] or first > playback.shown[1]:
            continue
        x, end = round(scale.x(max(first, playback.shown[0]))), round(scale.x(min(last, playback.shown[1])))
        if end > x:
            draw_cache.box(x, top, end + 1, bottom, theme.faded(NOTE_COLOUR, 0.16))
            draw_cache.box(x, bottom - 2, end + 1, bottom, NOTE_COLOUR)
        if groups and x - groups[-1][0] < _WIDTH:
            groups[-1][1].append(note)
        else:
            groups.append((x, [note]))
    for x, notes in groups:
        _draw_flag(state, notes, (x - 1, top, x - 1 + _WIDTH, bottom))


def _draw_flag(state: State, notes: list[Note], place: Rectangle) -> None:
    left, top, _, bottom = place
    ids, chosen = [note.id for note in notes], state.of(Reviewing).chosen
    widgets.mark(f"flag:{ids[0]}", place)
    pointed = imgui.is_window_hovered(imgui.HoveredFlags_.allow_when_blocked_by_active_item)
    pointed = pointed and imgui.is_mouse_hovering_rect(point(*place[:2]), point(*place[2:]))
    colour = theme.TEXT if pointed else theme.SELECTION if chosen in ids else NOTE_COLOUR
    draw_cache.box(left + 1, top, left + 2, bottom, colour)
    widgets.paint_text(left + 1, top + 1, Icon.FLAG, colour)
    if pointed:
        widgets.tooltip("\n".join(f"{frames_label(note)} · {note.text[:300]}" for note in notes[:_MOST_LISTED]))
        # The ruler keeps the pointer, so a drag that starts on a flag still scrubs.
        if imgui.is_mouse_released(0) and imgui.get_io().mouse_drag_max_distance_sqr[0] < 9:
            go_to(state, notes[(ids.index(chosen) + 1) % len(ids) if chosen in ids else 0])
            show_tab(state, TAB)
