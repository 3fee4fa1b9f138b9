"""The Morphs tab."""

import math
from typing import NamedTuple

from imgui_bundle import imgui

from viewer.app.shell.tool import Tool
from viewer.app.state.per_document import per_document
from viewer.app.state.state import State
from viewer.app.ui import lists, theme, widgets, wording
from viewer.app.ui.theme import Icon
from viewer.model import RenderModel
from viewer.model.name_matching import morph_channels
from viewer.words import counted

_NUMBER = 52.0
_RESET_ALL = 72.0


class Slider(NamedTuple):
    number: int
    name: str  # its label
    weight_row: int  # of its first channel, in `Pose.weights`
    meshes: int


class Sliders:
    """One for each morph, but for the frames of a vertex animation."""

    def __init__(self, model: RenderModel) -> None:
        placements = {placed.node: placed for placed in model.placements}
        self.all: list[Slider] = []
        for label, channels in morph_channels(model).items():
            node, channel = channels[0]
            if not placements[node].mesh.channels[channel].frame:
                self.all.append(Slider(len(self.all), label, placements[node].first_weight + channel, len(channels)))
        self.shown = self.all
        self.query = ""

    def filter(self, query: str) -> None:
        if query != self.query:
            self.query = query
            passed = wording.matches([slider.name for slider in self.all], query)
            self.shown = [slider for slider, passes in zip(self.all, passed, strict=True) if passes]


class MorphsPanel:
    def __init__(self) -> None:
        self._sliders = per_document(Sliders)

    def title(self, state: State) -> str:
        return "Morphs"

    def visible(self, state: State) -> bool:
        return state.document is not None and bool(self._sliders(state.document).all)

    def draw(self, state: State) -> None:
        if state.document is None:
            return
        sliders, weights = self._sliders(state.document), state.document.instance.pose.weights
        _draw_header(state, sliders)
        with lists.Scrolling("morphs:list", len(sliders.shown), (state.document, sliders.query)) as numbers:
            for number in numbers:
                slider = sliders.shown[number]
                imgui.set_cursor_pos((0, number * theme.ROW))
                meshes = counted(slider.meshes, "mesh", "meshes") if slider.meshes > 1 else ""
                now, held = float(weights[slider.weight_row]), slider.name in state.subject.morphs
                weight = draw_slider(f"morph:{slider.number}", slider.name, meshes, now, held)
                if reset_button(f"morph:{slider.number}", held):
                    state.hold("morphs", {slider.name: None})
                if weight is not None:
                    state.hold("morphs", {slider.name: weight})
            if not sliders.shown:
                widgets.text("Nothing matches", theme.DIM)


def _draw_header(state: State, sliders: Sliders) -> None:
    left, width = imgui.get_cursor_pos_x(), imgui.get_content_region_avail().x
    sliders.filter(widgets.filter_field("morphs:filter", sliders.query))
    imgui.align_text_to_frame_padding()
    widgets.text(counted(len(sliders.shown), "morph"), theme.DIM)
    if held := state.subject.morphs:
        imgui.same_line()
        widgets.text(f"{len(held):,} held", theme.ACCENT)
    if reset_all_button("morphs:reset", left + width, enabled=bool(held)):
        state.change(morphs={})


def reset_all_button(name: str, right: float, *, enabled: bool) -> bool:
    """It ends the current line."""
    imgui.same_line(right - _RESET_ALL)
    imgui.begin_disabled(not enabled)
    clicked = imgui.button("Reset all", (_RESET_ALL, 0))
    imgui.end_disabled()
    widgets.mark(name)
    return clicked


def reset_button(slider: str, held: bool) -> bool:
    """After a slider. It shows only while the weight is held."""
    imgui.same_line(0, 0)
    if held:
        return widgets.icon_button(f"{slider}:reset", Icon.RESET, "Held. Hand it back to the clip", size=theme.ROW)
    imgui.dummy((theme.ROW, theme.ROW))
    return False


def draw_slider(name: str, label: str, note: str, weight: float, held: bool) -> float | None:
    """The bar spans 0 to 1, and the number beside it goes beyond. Returns a weight if the user set one."""
    chosen = None
    (left, top, right, bottom), _ = lists.item(name, width=imgui.get_content_region_avail().x - _NUMBER - theme.ROW)
    if imgui.is_item_active():
        chosen = weight = round(min(max((imgui.get_mouse_pos().x - left) / (right - left), 0.0), 1.0), 2)
    lists.highlight((left, top + 1, right, bottom - 1), theme.HOVER if imgui.is_item_hovered() else theme.FIELD)
    end = left + (right - left) * min(max(weight, 0.0), 1.0)
    if end > left + 1:
        fill = theme.faded(theme.ACCENT, 0.45) if held else theme.faded(theme.DIM, 0.3)
        lists.highlight((left, top + 1, end, bottom - 1), fill)
    if held:
        x = min(max(end, left + 1), right - 1)
        lists.highlight((x - 1, top + 1, x + 1, bottom - 1), theme.ACCENT)
    if lists.paint_row((left, top, right, bottom), label, theme.TEXT, note):
        widgets.tooltip(label)
    imgui.same_line(0, 0)
    imgui.set_next_item_width(_NUMBER)
    imgui.push_style_color(imgui.Col_.frame_bg, theme.CLEAR)
    imgui.push_style_color(imgui.Col_.text, theme.ACCENT if held else theme.DIM)
    changed, typed = imgui.drag_float(f"##{name}", round(weight, 3) + 0.0, 0.005, format="%.3f")
    imgui.pop_style_color(2)
    widgets.mark(f"{name}:value")
    widgets.tooltip("Drag, or double-click to type any weight")
    return typed if changed and math.isfinite(typed) else chosen


TOOL = Tool(tabs={"morphs": MorphsPanel})
