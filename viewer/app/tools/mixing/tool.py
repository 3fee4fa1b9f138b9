"""The Mix tab and cross-fading."""

from imgui_bundle import imgui

from viewer.app.shell.commands import Command, has_clips, show_tab, switch
from viewer.app.shell.tool import Setting, Tool, between
from viewer.app.state.per_document import per_document
from viewer.app.state.state import State
from viewer.app.tools.clips.tool import ClipRows, clip_label
from viewer.app.tools.mixing.state import FADE_RANGE, Mix
from viewer.app.ui import forms, lists, theme, widgets
from viewer.app.ui.theme import Icon
from viewer.model import RenderModel

_LONGEST_STEP = 0.1  # seconds; the first frame after a sleep must not swallow a fade


class Fading:
    def before_input(self, state: State, seconds: float) -> None:
        state.mix.advance(min(seconds, _LONGEST_STEP), state.playback)

    def after_panels(self, state: State) -> None:
        state.redraw |= state.mix.fading


class MixPanel:
    def __init__(self) -> None:
        self._rows = per_document(ClipRows)

    def title(self, state: State) -> str:
        return "Mix"

    def visible(self, state: State) -> bool:
        return state.mix.offered and state.document is not None and len(state.document.model.clips) > 0

    def draw(self, state: State) -> None:
        if state.document is None:
            return
        model, rows, current = state.document.model, self._rows(state.document), state.playback.clip
        _draw_fade(state.mix)
        imgui.separator()
        state.mix.in_phase = forms.checkbox("mix:phase", "In phase", state.mix.in_phase)
        widgets.tooltip("Fit each clip to the current one's cycle, with their steps together")
        _draw_subtree(state, model)
        rows.filter(lists.filter_header("mix:filter", "Weights", "", rows.query))
        shown = [current, *(index for index in rows.shown if index not in (None, current))]
        with lists.Scrolling("mix:list", len(shown), (state.document, rows.query)) as numbers:
            for number in numbers:
                _draw_weight(state, model, shown[number], number)


def _draw_fade(mix: Mix) -> None:
    mix.cross_fade = forms.checkbox("mix:fade", "Cross-fade", mix.cross_fade)
    widgets.tooltip("Ease from one clip into the next, during playback")
    if mix.cross_fade:
        imgui.same_line()
        imgui.set_next_item_width(imgui.get_content_region_avail().x)
        clamp = imgui.SliderFlags_.always_clamp
        mix.fade_seconds = imgui.drag_float("##fade", mix.fade_seconds, 0.01, *FADE_RANGE, "%.2f s", clamp)[1]
        widgets.mark("mix:seconds")


def _draw_subtree(state: State, model: RenderModel) -> None:
    """It keeps the bones that were selected when it was ticked, so others can be inspected meanwhile."""
    mix, selected = state.mix, [model.nodes[node] for node in state.selection.nodes]
    imgui.begin_disabled(not (selected or mix.subtree))
    changed, wanted = imgui.checkbox("Only from", bool(mix.subtree))
    imgui.end_disabled()
    widgets.mark("mix:subtree")
    widgets.tooltip("Mix these bones and those below them. The rest play the current clip.")
    if changed:
        mix.subtree = selected if wanted else []
    imgui.same_line()
    names = ", ".join(node.name for node in mix.subtree or selected)
    widgets.text(names or "a bone that you select", theme.SELECTION if mix.subtree else theme.DIM)


def _draw_weight(state: State, model: RenderModel, index: int | None, number: int) -> None:
    """The whole row is a slider, but for the current clip's, which shows what the others leave."""
    mix, current = state.mix, index == state.playback.clip
    place, _ = lists.row("mix:current" if current else f"mix:{index}", number)
    left, top, right, bottom = place
    if index is None or current:
        weight = max(1 - sum(mix.others(index).values()), 0.0)
        widgets.tooltip("The current clip gets the weight that the others leave")
    else:
        if imgui.is_item_active():
            share = (imgui.get_mouse_pos().x - left) / (right - left)
            mix.set_weight(model.clips[index], round(min(share, 1.0) * 20) / 20)
        if imgui.is_item_clicked(imgui.MouseButton_.right):
            mix.set_weight(model.clips[index], 0)
        weight = mix.weights.get(model.clips[index], 0.0)
        widgets.tooltip("Drag to mix it in; right-click to take it out")
        lists.highlight((left, top + 1, right, bottom - 1), theme.HOVER if imgui.is_item_hovered() else theme.FIELD)
    if weight:
        filled = (left, top + 1, left + (right - left) * weight, bottom - 1)
        lists.highlight(filled, theme.faded(theme.ACCENT, 0.18 if current else 0.35))
    colour, icon = (theme.ACCENT, Icon.PLAY) if current else (theme.TEXT, Icon.CLIP)
    lists.paint_row(place, clip_label(model, index), colour, f"{weight:.0%}", icon=icon)


def _toggle_mix(state: State) -> None:
    """Closing the tab ends the mix, so that none goes on unseen."""
    state.mix.offered = not state.mix.offered
    if state.mix.offered:
        show_tab(state, "mix")
    else:
        state.mix.start_over()


_COMMANDS = (
    Command("mix", "Mix clips", "Tools/mix", (), _toggle_mix, has_clips, lambda state: state.mix.offered),
    switch("cross_fade", "Cross-fade", "Tools/mix", part="mix"),
)


TOOL = Tool(
    commands=_COMMANDS,
    tabs={"mix": MixPanel},
    tasks={"cross-fade": Fading},
    settings=(
        Setting("mix.cross_fade", "mix", "cross_fade"),
        Setting("mix.fade_seconds", "mix", "fade_seconds", between(*FADE_RANGE)),
    ),
)
