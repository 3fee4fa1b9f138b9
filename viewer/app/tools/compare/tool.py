"""Comparing clips and files: the Compare tab, a diff made off the UI thread, and the ghost."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from imgui_bundle import imgui

from viewer.app.files.background import SecondModel, in_background
from viewer.app.shell.commands import Command, asking, has_model, issue, show_tab
from viewer.app.shell.tool import Tool
from viewer.app.state.document import Document
from viewer.app.state.requests import FileDialog
from viewer.app.state.state import State
from viewer.app.tools.compare.side_by_side import clip_choice, clip_popup, right_clip
from viewer.app.tools.compare.state import Comparison, Timing, compare_clip, scale_between
from viewer.app.ui import forms, lists, theme, widgets
from viewer.app.ui.theme import Icon
from viewer.scene.description import SceneDescription
from viewer.words import counted

if TYPE_CHECKING:
    from viewer.analysis.diff import Change, Diff


class Comparing:
    def __init__(self) -> None:
        self._other = SecondModel()
        self._pair: tuple[Document, Document] | None = None
        self._pending: Future[Diff] | None = None

    def before_input(self, state: State, seconds: float) -> None:
        self._read(state)
        comparison = state.of(Comparison)
        other = state.previous if comparison.with_previous else comparison.file
        pair = (other, state.main) if other and state.main else None
        if pair != self._pair:
            self._pair, comparison.other, comparison.result = pair, other, None
            self._pending = in_background("comparison", partial(_compare, *pair)) if pair else None
        if self._pending is not None and self._pending.done():
            done, self._pending = self._pending, None
            comparison.result = done.result()
        state.ghost = comparison.other if comparison.ghost and not comparison.side_by_side else None

    def after_panels(self, state: State) -> None:
        state.redraw |= self._other.reading or self._pending is not None

    def _read(self, state: State) -> None:
        comparison = state.of(Comparison)
        if (path := comparison.wanted) is not None:
            comparison.wanted = None
            self._other.read(state, path)
        for document in self._other.arrived(state):
            comparison.file, comparison.with_previous, comparison.ghost = document, False, True
            comparison.clip = comparison.same_size = None
            show_tab(state, "compare")


def _compare(old: Document, new: Document) -> Diff:
    from viewer.analysis.diff import diff

    return diff(old.model, new.model)


def _describe(state: State, description: SceneDescription) -> SceneDescription:
    """The file before a reload is gone from the disk, so no description can name it."""
    if state.ghost is None or state.ghost is not state.of(Comparison).file:
        return description
    return description.with_overlays(ghost=state.ghost.source)


_MOST_ROWS = 300
_TIMINGS: dict[Timing, str] = {
    "phase": "Stretch the right clip, so that both start and end together",
    "time": "Play both at their own speed",
}


class ComparePanel:
    def title(self, state: State) -> str:
        return "Compare"

    def visible(self, state: State) -> bool:
        return _is_comparing(state)

    def draw(self, state: State) -> None:
        comparison = state.of(Comparison)
        if comparison.other is None:
            _draw_heading(state, "Two clips")
            _draw_sides(state)
            return
        _draw_heading(state, "Before the reload" if comparison.with_previous else comparison.other.title)
        comparison.side_by_side = forms.checkbox("compare:side_by_side", "Side by side", comparison.side_by_side)
        if comparison.side_by_side:
            _draw_sides(state)
        else:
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


def _draw_sides(state: State) -> None:
    comparison, performer, main = state.of(Comparison), state.performer, state.main
    if performer is None or main is None:
        return
    for side in ("left", "right"):
        forms.field_label(side.capitalize(), 56)
        place, clicked = lists.item(f"compare:choose:{side}")
        lists.highlight(place, theme.HOVER if imgui.is_item_hovered() else theme.FIELD)
        lists.paint_row(place, clip_choice(state, side).current, theme.TEXT, Icon.DROPDOWN)
        clip_popup(state, side, opening=clicked)
    forms.field_label("Sync by", 56)
    comparison.timing = forms.segments("compare:timing", _TIMINGS, comparison.timing)
    clip = right_clip(state, comparison.other or performer)
    if clip is not None and abs(longer := clip.duration - state.playback.duration) > 0.005:
        if not state.playback.duration:
            note = "The timeline is the left side's: choose a clip there to play both."
        elif comparison.timing == "phase":
            note = f"The right clip's {clip.duration:.2f} s are fitted to the left's {state.playback.duration:.2f} s."
        elif longer > 0:
            note = f"The right clip's last {longer:.2f} s lie past the timeline's end."
        else:
            note = "The right clip ends first, and holds its last frame."
        widgets.wrapped(note, theme.DIM)
    if comparison.other is not None:
        resized = scale_between(main, comparison.other, comparison.same_size)[1]
        if forms.checkbox("compare:same_size", "Show both at one size", resized) != resized:
            comparison.same_size = not resized
    elif clip is not None and state.playback.clip is not None:
        if imgui.button("Swap sides"):
            left = state.playback.clip
            state.choose_clip(clip.index)
            clip_choice(state, "right").choose(left)
        widgets.mark("compare:swap")
        imgui.same_line()
    if imgui.button("Another file…"):
        issue(state, "compare")
    widgets.mark("compare:file")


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
    state.navigate(replace(state.description, subject=None))
    if change.node_b is not None:
        state.select(change.node_b)
    if change.clip_b is not None:
        state.choose_clip(change.clip_b)
        state.playback.pause()
        state.playback.seek(change.time or 0.0)


def _flip_previous(state: State) -> None:
    comparison = state.of(Comparison)
    comparison.with_previous, comparison.file = not comparison.with_previous, None
    if comparison.with_previous:
        show_tab(state, "compare")


def _flip_side_by_side(state: State) -> None:
    comparison = state.of(Comparison)
    if comparison.other is None and not comparison.side_by_side:
        compare_clip(state, None)
    else:
        comparison.side_by_side = not comparison.side_by_side


def _is_comparing(state: State) -> bool:
    return state.of(Comparison).other is not None or state.of(Comparison).side_by_side


def _stop(state: State) -> None:
    state.put(Comparison())
    state.ghost = None


def _chosen(state: State, paths: Sequence[Path]) -> None:
    state.of(Comparison).wanted = paths[0]


# fmt: off
_COMMANDS = (
    Command("side_by_side", "Side by side", "Tools/compare", (),
            _flip_side_by_side, has_model, lambda s: s.of(Comparison).side_by_side),
    Command("compare", "Compare with…", "Tools/compare", (),
            asking(FileDialog("Compare with another version", _chosen)), has_model),
    Command("compare_previous", "Compare with before the reload", "Tools/compare", (),
            _flip_previous, lambda s: s.previous is not None, lambda s: s.of(Comparison).with_previous),
    Command("stop_comparing", "Stop comparing", "Tools/compare", (),
            _stop, _is_comparing),
)
# fmt: on


TOOL = Tool(
    commands=_COMMANDS,
    tabs={"compare": ComparePanel},
    tasks={"comparing": Comparing},
    describe=_describe,
    file_changed=_stop,
)
