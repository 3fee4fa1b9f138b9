"""The start screen's lists: unsaved work, recent files and the sample."""

import time
from pathlib import Path

from imgui_bundle import imgui

from viewer.app.state.requests import Open
from viewer.app.state.state import State
from viewer.app.tools.workspace.drafts import Draft, discard
from viewer.app.tools.workspace.keeping import Keeping
from viewer.app.ui import lists, theme, widgets
from viewer.app.ui.sheet import sheet
from viewer.resources.bundled import bundled

WIDTH = 560.0
_BUTTON = (92.0, 30.0)
_DRAFT_HEIGHT = 50.0
_MOST_RECENT = 6


def lists_height(state: State) -> float:
    rows = min(len(state.recent), _MOST_RECENT) + 1
    return len(state.of(Keeping).drafts) * (_DRAFT_HEIGHT + 8) + rows * (theme.ROW + 6) + 90


def draw_lists(state: State) -> None:
    """Fills the current ImGui window."""
    if state.of(Keeping).drafts:
        widgets.section_header("Continue where you left off", "not saved yet")
        _draw_drafts(state)
        imgui.spacing()
    if state.recent:
        widgets.section_header("Recent")
    for number, path in enumerate(state.recent[:_MOST_RECENT]):
        _draw_file(state, f"start:recent:{number}", path)
    place, clicked = lists.item("start:sample")
    if imgui.is_item_hovered():
        lists.highlight(place, theme.HOVER)
    widgets.paint_centred(place, "Nothing to hand? Open the sample character", theme.ACCENT)
    if clicked:
        state.window_requests.append(Open(bundled("assets") / "sample.glb"))


def draw_drafts_sheet(state: State) -> None:
    keeping = state.of(Keeping)
    with sheet("drafts", "Unsaved work", WIDTH) as stays:
        imgui.begin_child("drafts:list", (WIDTH, min(len(keeping.drafts), 6) * (_DRAFT_HEIGHT + 8) + 1))
        _draw_drafts(state)
        imgui.end_child()
    keeping.drafts_sheet &= stays and bool(keeping.drafts)


def _draw_drafts(state: State) -> None:
    for number, draft in enumerate(list(state.of(Keeping).drafts)):
        _draw_draft(state, f"draft:{number}", draft)


def _draw_draft(state: State, name: str, draft: Draft) -> None:
    keeping, (left, top), width = state.of(Keeping), imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x
    lists.highlight((left, top, left + width, top + _DRAFT_HEIGHT), theme.faded(theme.ACCENT, 0.16))
    room = width - 2 * (_BUTTON[0] + 8) - 20
    with widgets.font(theme.fonts.bold):
        widgets.paint_text(left + 12, top + 8, draft.about.name, width=room)
    when = time.strftime("%d %b, %H:%M", time.localtime(draft.modified))
    widgets.paint_text(left + 12, top + 27, f"{when} · {draft.about.parent}", theme.DIM, room)
    imgui.set_cursor_screen_pos((left + room + 18, top + (_DRAFT_HEIGHT - _BUTTON[1]) / 2))
    if widgets.main_button(f"Continue##{name}", _BUTTON):
        state.window_requests.append(Open(draft.path))
        keeping.drafts_sheet = False
    widgets.mark(f"{name}:continue")
    imgui.same_line(0, 8)
    asked = keeping.to_discard == draft.path
    if imgui.button(f"{'For good?' if asked else 'Discard'}###{name}:discard", _BUTTON):
        keeping.to_discard = draft.path
        if asked:
            discard(draft.path)
            keeping.drafts.remove(draft)
            state.banners = [banner for banner in state.banners if banner.command != "continue_work"]
    widgets.mark(f"{name}:discard")
    imgui.set_cursor_screen_pos((left, top))
    imgui.dummy((width, _DRAFT_HEIGHT))


def _draw_file(state: State, name: str, path: Path) -> None:
    place, clicked = lists.item(name)
    if imgui.is_item_hovered():
        lists.highlight(place, theme.HOVER)
    lists.paint_row(place, path.name, theme.ACCENT, widgets.ellipsised(str(path.parent), WIDTH / 2))
    if clicked:
        state.window_requests.append(Open(path))
