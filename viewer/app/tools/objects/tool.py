"""Attaching models to bones, and the Props tab."""

from collections.abc import Sequence
from pathlib import Path

from imgui_bundle import imgui

from viewer.animation.attachment import Attachment
from viewer.app.files.background import SecondModel
from viewer.app.shell.commands import Command, has_model
from viewer.app.shell.tool import Tool
from viewer.app.state.banner import Banner
from viewer.app.state.document import Document
from viewer.app.state.name_matching import namesake
from viewer.app.state.requests import FileDialog
from viewer.app.state.state import State
from viewer.app.tools.objects.state import Prop
from viewer.app.ui import forms, lists, theme, widgets
from viewer.app.ui.theme import Icon

_LABELS = 70.0
_SCALES = (1e-4, 1e4)


class PropsPanel:
    def title(self, state: State) -> str:
        return "Props"

    def visible(self, state: State) -> bool:
        return bool(state.props.attached)

    def draw(self, state: State) -> None:
        if state.document is None:
            return
        for number, prop in enumerate(list(state.props.attached)):
            name = f"prop:{number}"
            _draw_heading(state, prop, name)
            _draw_bone(state, state.document, prop, name)
            _draw_offset(prop, name, state.document.figure.size)
            imgui.separator()
        widgets.wrapped("Drag a number, or double-click it and type. Offsets run along the bone's axes.", theme.DIM)


def _draw_heading(state: State, prop: Prop, name: str) -> None:
    forms.title(prop.path.name, 2)
    if widgets.icon_button(f"{name}:reset", Icon.RESET, "Reset the offset", size=theme.ROW):
        prop.set_offset(Prop.translation, Prop.rotation, Prop.scale)
    imgui.same_line(0, 0)
    if widgets.icon_button(f"{name}:detach", Icon.CLOSE, "Detach", size=theme.ROW):
        state.props.attached.remove(prop)


def _draw_bone(state: State, document: Document, prop: Prop, name: str) -> None:
    bone, selected = prop.attachment.bone, state.selection.node
    place, clicked = lists.item(f"{name}:bone", width=imgui.get_content_region_avail().x - theme.ROW)
    lists.paint_row(place, bone.name, theme.SELECTION if bone.index == selected else theme.TEXT, icon=Icon.BONE)
    if clicked:
        state.select(bone.index)
    imgui.same_line(0, 0)
    movable, tip = selected not in (None, bone.index), "Move it to the selected bone"
    if widgets.icon_button(f"{name}:move", Icon.ISOLATE, tip, enabled=movable, size=theme.ROW) and selected is not None:
        prop.attachment.move_to(document.model, selected)


def _draw_offset(prop: Prop, name: str, size: float) -> None:
    forms.field_label("Translate", _LABELS)
    moved, translation = imgui.drag_float3(f"##{name}:translate", list(prop.translation), size / 1000)
    widgets.mark(f"{name}:translate")
    forms.field_label("Rotate", _LABELS)
    turned, rotation = imgui.drag_float3(f"##{name}:rotate", list(prop.rotation), 0.5, format="%.1f°")
    widgets.mark(f"{name}:rotate")
    forms.field_label("Scale", _LABELS)
    clamp = imgui.SliderFlags_.always_clamp | imgui.SliderFlags_.no_round_to_format
    scaled, scale = imgui.drag_float(f"##{name}:scale", prop.scale, prop.scale / 100, *_SCALES, "%.4g", clamp)
    widgets.mark(f"{name}:scale")
    if moved or turned or scaled:
        prop.set_offset(tuple(translation), tuple(rotation), scale)


class Attaching:
    """Reads a chosen model off the UI thread, and gives it to the bone that was selected."""

    def __init__(self) -> None:
        self._carried = SecondModel()

    def before_input(self, state: State, seconds: float) -> None:
        if (path := state.props.wanted) is not None:
            state.props.wanted = None
            self._carried.read(state, path)
        for document in self._carried.arrived(state):
            _attach(state, document)

    def after_panels(self, state: State) -> None:
        state.redraw |= self._carried.reading


def _attach(state: State, carried: Document) -> None:
    host, props = state.document, state.props
    if host is None or props.bone is None or (bone := namesake(props.bone, host.model.nodes)) is None:
        return  # another file was opened meanwhile
    if not (carried.model.placements or carried.model.emitters):
        state.announce(Banner("error", f"{carried.path.name} has no mesh to attach"))
        return
    props.attached.append(Prop(carried.path, Attachment(carried.model, host.model, bone)))
    state.display.tab, state.display.side_columns = "props", True


def _chosen(state: State, paths: Sequence[Path]) -> None:
    state.props.wanted = paths[0]


def _ask(state: State) -> None:
    if state.document is None or state.selection.node is None:
        state.announce(Banner("warning", "Select the bone that is to carry the model, then attach it"))
    else:
        state.props.bone = state.document.model.nodes[state.selection.node]
        state.window_requests.append(FileDialog("Attach a model to the selected bone", _chosen))


TOOL = Tool(
    commands=(Command("attach", "Attach a model to the bone…", "Tools/mix", (), _ask, has_model),),
    tabs={"props": PropsPanel},
    tasks={"attaching": Attaching},
)
