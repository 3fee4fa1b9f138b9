"""The Compare tab: how the open model differs from its other version."""

from __future__ import annotations

from typing import TYPE_CHECKING

from imgui_bundle import imgui

from viewer.app.shell.commands import issue
from viewer.app.state.state import State
from viewer.app.ui import forms, lists, theme, widgets
from viewer.app.ui.theme import Icon
from viewer.words import counted

if TYPE_CHECKING:
    from viewer.analysis.diff import Change

_MOST_ROWS = 300


class ComparePanel:
    def title(self, state: State) -> str:
        return "Compare"

    def visible(self, state: State) -> bool:
        return state.comparison.other is not None

    def draw(self, state: State) -> None:
        comparison = state.comparison
        if comparison.other is None:
            return
        _draw_heading(state, "Before the reload" if comparison.with_previous else comparison.other.title)
        comparison.ghost = forms.checkbox("compare:ghost", "Show it as a ghost", comparison.ghost)
        imgui.separator()
        if (result := comparison.result) is None:
            widgets.text("Comparing…", theme.DIM)
            return
        widgets.section_header(counted(len(result.changes), "difference") if result.changes else "No differences")
        if gap := result.largest:
            widgets.wrapped(f"Largest in pose: {gap.distance:.4g} {result.unit}, {gap.degrees:.1f}°, {gap}", theme.DIM)
        imgui.begin_child("compare:list")
        try:
            for number, change in enumerate(result.changes[:_MOST_ROWS]):
                imgui.separator()
                _draw_change(state, change, f"compare:{number}")
            if (more := len(result.changes) - _MOST_ROWS) > 0:
                widgets.wrapped(f"and {more:,} more, which rigscope diff lists", theme.DIM)
        finally:
            imgui.end_child()


def _draw_heading(state: State, title: str) -> None:
    forms.title(title, 1)
    if widgets.icon_button("compare:stop", Icon.CLOSE, "Stop comparing", size=theme.ROW):
        issue(state, "stop_comparing")


def _draw_change(state: State, change: Change, name: str) -> None:
    place, clicked = lists.item(name)
    if imgui.is_item_hovered() and (change.node_b, change.clip_b) != (None, None):
        lists.highlight(place, theme.HOVER)
    if lists.paint_row(place, change.name or "(no name)", theme.TEXT, change.kind.replace("-", " ")):
        widgets.tooltip(change.name)
    if change.detail:
        imgui.indent(lists.INSET)
        widgets.wrapped(change.detail, theme.DIM)
        imgui.unindent(lists.INSET)
    if clicked:
        _go_to(state, change)


def _go_to(state: State, change: Change) -> None:
    if change.node_b is not None:
        state.select(change.node_b)
    if change.clip_b is not None:
        state.choose_clip(change.clip_b)
        state.playback.pause()
        state.playback.seek(change.time or 0.0)
