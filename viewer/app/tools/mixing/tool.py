"""The Mix tab and cross-fading."""

from functools import partial

from imgui_bundle import imgui

from viewer.app.shell.commands import Command, has_clips, show_tab, switch
from viewer.app.shell.tool import Setting, Tool, between
from viewer.app.state.per_document import per_document
from viewer.app.state.state import State
from viewer.app.tools.clips.tool import ClipRows, clip_label
from viewer.app.tools.mixing.state import FADE_RANGE, Mixing, change_mix, end_mix, set_share, tab_is_open
from viewer.app.ui import forms, lists, theme, widgets
from viewer.app.ui.theme import Icon
from viewer.model import RenderModel
from viewer.model.name_matching import labels

_LONGEST_STEP = 0.1  # seconds; the first frame after a sleep must not swallow a fade
_LAYER_TIP = "Layer: play it at full weight on whatever it changes, over the others"


class Fading:
    def before_input(self, state: State, seconds: float) -> None:
        mixing = state.of(Mixing)
        mixing.advance(min(seconds, _LONGEST_STEP), state.playback)
        state.reblend = partial(mixing.faded, state)

    def after_panels(self, state: State) -> None:
        state.redraw |= state.of(Mixing).fading


class MixPanel:
    def __init__(self) -> None:
        self._rows = per_document(ClipRows)

    def title(self, state: State) -> str:
        return "Mix"

    def visible(self, state: State) -> bool:
        return has_clips(state) and tab_is_open(state)

    def draw(self, state: State) -> None:
        if (performer := state.performer) is None:
            return
        model, rows, current = performer.model, self._rows(performer), state.playback.clip
        _draw_fade(state.of(Mixing))
        imgui.separator()
        if current is None:
            widgets.wrapped("Choose a clip to mix others into.", theme.DIM)
            return
        in_phase = state.performing.mix.in_phase
        if forms.checkbox("mix:phase", "In phase", in_phase) != in_phase:
            change_mix(state, in_phase=not in_phase)
        widgets.tooltip("Fit each clip to the current one's cycle, with their steps together")
        _draw_subtree(state, model)
        rows.filter(lists.filter_header("mix:filter", "Weights", "", rows.query))
        shown = [current, *(index for index in rows.shown if index is not None and index != current)]
        with lists.Scrolling("mix:list", len(shown), (performer, rows.query)) as numbers:
            for number in numbers:
                _draw_weight(state, model, shown[number], number)


def _draw_fade(mix: Mixing) -> None:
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
    bones, nodes = state.performing.mix.bones, () if state.keyed_node is None else state.selection.nodes
    selected = tuple(labels(model.nodes)[node] for node in nodes)
    imgui.begin_disabled(not (selected or bones))
    changed, wanted = imgui.checkbox("Only from", bool(bones))
    imgui.end_disabled()
    widgets.mark("mix:subtree")
    widgets.tooltip("Mix these bones and those below them. The rest play the current clip.")
    if changed:
        change_mix(state, bones=selected if wanted else ())
    imgui.same_line()
    widgets.text(", ".join(bones or selected) or "a bone that you select", theme.SELECTION if bones else theme.DIM)


def _draw_weight(state: State, model: RenderModel, index: int, number: int) -> None:
    """A slider and the layer button; but the current clip's row shows what the others leave."""
    label, current = labels(model.clips)[index], index == state.playback.clip
    imgui.set_cursor_pos((0, number * theme.ROW))
    width = imgui.get_content_region_avail().x - theme.ROW - 2
    place, _ = lists.item("mix:current" if current else f"mix:{index}", width=width)
    left, top, right, bottom = place
    if current:
        weight = max(1 - sum(share for other, share in state.performing.mix.weights.items() if other != label), 0.0)
        widgets.tooltip("The current clip gets the weight that the others leave")
    else:
        if imgui.is_item_active():
            set_share(state, label, round(min((imgui.get_mouse_pos().x - left) / (right - left), 1.0) * 20) / 20)
        if imgui.is_item_clicked(imgui.MouseButton_.right):
            set_share(state, label)
        widgets.tooltip("Drag to mix it in; right-click to take it out")
        lists.highlight((left, top + 1, right, bottom - 1), theme.HOVER if imgui.is_item_hovered() else theme.FIELD)
        layered = label in state.performing.mix.layers
        weight = 1.0 if layered else state.performing.mix.weights.get(label, 0.0)
        imgui.same_line(0, 2)
        if widgets.icon_button(f"mix:{index}:layer", Icon.LAYER, _LAYER_TIP, on=layered, size=theme.ROW):
            set_share(state, label, layered=not layered)
    if weight:
        filled = (left, top + 1, left + (right - left) * weight, bottom - 1)
        lists.highlight(filled, theme.faded(theme.ACCENT, 0.18 if current else 0.35))
    colour, icon = (theme.ACCENT, Icon.PLAY) if current else (theme.TEXT, Icon.CLIP)
    lists.paint_row(place, clip_label(model, index), colour, f"{weight:.0%}", icon=icon)


def _toggle_mix(state: State) -> None:
    """Closing the tab ends the mix."""
    state.of(Mixing).offered = not tab_is_open(state)
    if state.of(Mixing).offered:
        show_tab(state, "mix")
    else:
        end_mix(state)


_COMMANDS = (
    Command("mix", "Mix clips", "Tools/mix", (), _toggle_mix, has_clips, tab_is_open),
    switch("cross_fade", "Cross-fade", "Tools/mix", part=Mixing),
)


TOOL = Tool(
    commands=_COMMANDS,
    tabs={"mix": MixPanel},
    tasks={"cross-fade": Fading},
    settings=(
        Setting("mix.cross_fade", Mixing, "cross_fade"),
        Setting("mix.fade_seconds", Mixing, "fade_seconds", between(*FADE_RANGE)),
    ),
)
