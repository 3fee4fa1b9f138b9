"""The Retarget tab."""

import math
from dataclasses import replace

from imgui_bundle import imgui

from viewer.animation.retarget.bone_map import MOST_SPREAD, BoneMap
from viewer.app.shell.commands import has_added_clips
from viewer.app.state.state import State
from viewer.app.tools.retarget import state as edits
from viewer.app.tools.retarget.figure import draw_figure, slot_title
from viewer.app.tools.retarget.preview import StickFigure
from viewer.app.tools.retarget.state import Retargeting, Rig, Side
from viewer.app.ui import forms, lists, theme, widgets, wording
from viewer.app.ui.theme import Icon
from viewer.model import Clip
from viewer.model.clips import ClipOrigin
from viewer.model.humanoid import REQUIRED
from viewer.model.name_matching import labels

_SIDES: dict[Side, str] = {"source": "The slots of the clip's own skeleton", "character": "The slots of the model"}
_PREVIEW_TIP = "Drag to turn. Scroll to close in on the chosen slot."
_OTHER_ROWS = 260.0  # the height of all but the two pictures
_LIST_ROWS = 12
_MOST_ZOOM = 8.0


class RetargetPanel:
    def __init__(self) -> None:
        self._turn, self._zoom = math.radians(20), 1.0
        self._figures: dict[Side, StickFigure] = {}
        self._figures_for: object = None
        self._query = ""
        self._spread: float | None = None  # while the slider is held

    def title(self, state: State) -> str:
        return "Retarget"

    def visible(self, state: State) -> bool:
        if not (visible := has_added_clips(state)):
            self._figures, self._figures_for = {}, None
        return visible

    def draw(self, state: State) -> None:
        played, own = edits.playing(state), state.of(Retargeting)
        room = imgui.get_window_height() - _OTHER_ROWS
        title = "Retargeting…" if state.remapping else played[1].lender if played else "Bone map"
        forms.title(title, 3, theme.DIM if state.remapping else theme.TEXT)
        for name, icon in (("load", Icon.FOLDER), ("save", Icon.SAVE), ("reset", Icon.RESET)):
            widgets.command_button(state, f"{name}_bone_map", icon, size=theme.ROW)
            imgui.same_line(0, 0)
        imgui.new_line()
        if played is None:
            widgets.wrapped("Play an added clip to see how its bones are mapped.", theme.DIM)
            self._draw_switches(state)
            _offer_mapping_by_hand(state)
            return
        _, clip, origin = played
        rigs = edits.rigs(state)
        self._draw_previews(state, rigs, clip, origin, min(max(0.45 * room, 84), 240))
        own.side = forms.segments("retarget:side", _SIDES, own.side)
        if (rig := rigs.get(own.side)) is not None:
            doubtful = rig.doubtful | set(_missing(rig))
            pointed, clicked = draw_figure(min(max(0.55 * room, 164), 280), rig.bone_names(), doubtful, own.slot)
            if pointed and pointed in rig.bones and rig.side == "character" and state.document is state.performer:
                state.selection.hover(rig.bones[pointed])
            if clicked:
                edits.choose_slot(state, pointed)
        self._draw_slot(state, rigs)
        self._draw_switches(state)
        for doubt in origin.doubts:
            widgets.wrapped(f"{Icon.WARNING}  {doubt}", theme.WARNING)
        _offer_mapping_by_hand(state)

    def _draw_previews(self, state: State, rigs: dict[Side, Rig], clip: Clip, origin: ClipOrigin, tall: float) -> None:
        own, wide = state.of(Retargeting), (imgui.get_content_region_avail().x - 4) / 2
        if self._figures_for != (clip, own.source):
            self._figures_for = clip, own.source
            self._figures = {
                side: StickFigure(rig, clip if side == "character" else rig.model.clips[origin.clip])
                for side, rig in rigs.items()
                if len(rig.model.bones)
            }
        headroom = max((figure.headroom for figure in self._figures.values()), default=1.0)
        for number, side in enumerate(_SIDES):
            if number:
                imgui.same_line(0, 4)
            box, clicked = lists.item(f"retarget:preview:{side}", tall, wide)
            lists.highlight(box, theme.BAR)
            if side not in self._figures:
                widgets.paint_centred(box, "No bones" if side in rigs else "Reading…", theme.DIM)
                continue
            self._navigate()
            joint = self._figures[side].draw(box, state.playback.time, self._turn, self._zoom, own.slot, headroom)
            widgets.tooltip(_PREVIEW_TIP if joint is None else labels(rigs[side].model.nodes)[joint])
            if clicked and joint is not None and imgui.get_mouse_drag_delta().x == 0:
                _click_joint(state, rigs[side], joint)

    def _navigate(self) -> None:
        io = imgui.get_io()
        if imgui.is_item_active() and imgui.is_mouse_dragging(0):
            self._turn += io.mouse_delta.x / 80
        if imgui.is_item_hovered():
            imgui.set_item_key_owner(imgui.Key.mouse_wheel_y)
            self._zoom = min(max(self._zoom * 1.25**io.mouse_wheel, 1.0), _MOST_ZOOM)

    def _draw_slot(self, state: State, rigs: dict[Side, Rig]) -> None:
        own = state.of(Retargeting)
        if own.slot is None:
            missing = _missing(rigs[own.side]) if own.side in rigs else []
            hint = f"Fill the {len(missing)} marked slots to make it a humanoid. " if missing else ""
            widgets.wrapped(f"{hint}Click a slot, then a bone for it.", theme.DIM)
            return
        widgets.section_header(slot_title(own.slot), "click a bone" if state.on_select else "")
        for side, rig in rigs.items():
            forms.field_label(side.capitalize(), 72)
            self._draw_bone_field(state, rig, own.slot)
            imgui.same_line(0, 2)
            name, filled = f"retarget:clear:{side}", own.slot in rig.bones
            if widgets.icon_button(name, Icon.CLOSE, "Leave this slot empty", enabled=filled, size=theme.ROW):
                edits.fill_slot(state, rig, None)

    def _draw_bone_field(self, state: State, rig: Rig, slot: str) -> None:
        name, node = f"retarget:bone:{rig.side}", rig.bones.get(slot)
        place, clicked = lists.item(name, width=imgui.get_content_region_avail().x - theme.ROW - 2)
        lists.highlight(place, theme.HOVER if imgui.is_item_hovered() else theme.FIELD)
        label = "Empty" if node is None else labels(rig.model.nodes)[node]
        colour = theme.WARNING if slot in rig.doubtful else theme.DIM if node is None else theme.TEXT
        if lists.paint_row(place, _without_namespace(label), colour, Icon.DROPDOWN):
            widgets.tooltip(label)
        if clicked:
            self._query = ""
            imgui.open_popup(name)
        if imgui.begin_popup(name):
            try:
                self._draw_bone_list(state, rig, node, opening=clicked)
            finally:
                imgui.end_popup()

    def _draw_bone_list(self, state: State, rig: Rig, current: int | None, *, opening: bool) -> None:
        if opening:
            imgui.set_keyboard_focus_here()
        self._query = widgets.filter_field("retarget:bones:filter", self._query, 300)
        known, slots = labels(rig.model.nodes), {node: slot for slot, node in rig.bones.items()}
        nodes = sorted({*rig.model.bones.tolist(), *slots})
        passed = wording.matches([known[node] for node in nodes], self._query)
        shown = [node for node, passes in zip(nodes, passed, strict=True) if passes]
        with lists.Scrolling("retarget:bones", len(shown), self._query, _LIST_ROWS * theme.ROW) as numbers:
            if opening and current in shown:
                lists.scroll_to(shown.index(current))
            for number in numbers:
                node = shown[number]
                place, clicked = lists.row(f"retarget:node:{node}", number)
                if imgui.is_item_hovered():
                    lists.highlight(place, theme.HOVER)
                colour, slot = theme.SELECTION if node == current else theme.TEXT, slot_title(slots.get(node, ""))
                if lists.paint_row(place, _without_namespace(known[node]), colour, slot):
                    widgets.tooltip(known[node])
                if clicked:
                    edits.fill_slot(state, rig, node)
                    imgui.close_current_popup()

    def _draw_switches(self, state: State) -> None:
        imgui.separator()
        old = edits.bone_map(state)
        plant = forms.checkbox("retarget:plant", "Plant feet", old.plant_feet)
        widgets.tooltip("Hold a foot still while the source's stands on the ground")
        imgui.same_line(0, 16)
        mirror = forms.checkbox("retarget:mirror", "Mirror", old.mirror)
        widgets.tooltip("Exchange left and right")
        forms.field_label("Arm spread")
        shown = old.arm_spread if self._spread is None else self._spread
        _, spread = forms.slider("retarget:spread", shown, (-MOST_SPREAD, MOST_SPREAD), "%.0f°")
        widgets.tooltip("Hold the arms away from a wide body")
        self._spread = spread if imgui.is_item_active() else None
        # A drag waits for each result before it asks for the next, or none would ever be finished.
        if (self._spread is not None and state.unread) or math.isclose(spread, old.arm_spread, abs_tol=1e-4):
            spread = old.arm_spread
        if (new := replace(old, plant_feet=plant, mirror=mirror, arm_spread=spread)) != old:
            edits.set_bone_map(state, new)


def _offer_mapping_by_hand(state: State) -> None:
    """With a bone map, even an empty one, a file whose bones match nothing is listed all the same."""
    findings = state.performer.model.report.findings if state.performer else []
    if state.performing.source.bone_map is None and any(one.code == "clip-file-skipped" for one in findings):
        imgui.separator()
        widgets.wrapped("A file was left out. If its bones matched none of the model's, you can pair them.", theme.DIM)
        if imgui.button("Map by hand"):
            edits.set_bone_map(state, BoneMap())
        widgets.mark("retarget:by_hand")


def _missing(rig: Rig) -> list[str]:
    return [slot for slot in REQUIRED if slot not in rig.bones]


def _without_namespace(label: str) -> str:
    return label.rpartition(":")[2] or label


def _click_joint(state: State, rig: Rig, node: int) -> None:
    """It fills the slot that waits for a bone; otherwise its own slot is chosen."""
    if state.on_select is not None:
        edits.fill_slot(state, rig, node)
    else:
        state.of(Retargeting).side = rig.side
        edits.choose_slot(state, next((slot for slot, bone in rig.bones.items() if bone == node), None))
