"""The Objects tab: who carries and wears whom, and where the selected object stands."""

from collections.abc import Iterator

from imgui_bundle import imgui

from viewer.app.shell.commands import all_commands
from viewer.app.state.state import State
from viewer.app.tools.objects import edits
from viewer.app.ui import forms, lists, theme, widgets
from viewer.app.ui.theme import Icon
from viewer.scene.description import ObjectDescription, Offset, SceneDescription

_LABELS = 70.0
_INDENT = 12.0
_MOST_ROWS = 8
_GIZMOS = {"move_bone": Icon.MOVE, "rotate_bone": Icon.ROTATE, "scale_bone": Icon.SCALE}


def tree(description: SceneDescription, parent: str | None = None, depth: int = 0) -> Iterator[tuple[int, str]]:
    """The depth and name of each object, below its parent."""
    for one in description.objects:
        if one.parent == parent:
            yield depth, one.name
            yield from tree(description, one.name, depth + 1)


def problems(state: State, name: str) -> list[str]:
    if (live := state.scene.get(name)) is not None:
        return [str(each.error) for each in live.unresolved]
    one = state.description[name]
    if name in state.documents:
        return [f"it waits for {one.parent}"]
    return [f"{one.source.path.name} is not read. Reload tries again."]


class ObjectsPanel:
    def title(self, state: State) -> str:
        return "Objects"

    def visible(self, state: State) -> bool:
        return len(state.description.objects) > 1 or any(one.offset != Offset() for one in state.description.objects)

    def draw(self, state: State) -> None:
        description = state.description  # a row's button may replace the state's
        rows = list(tree(description))
        with lists.Scrolling("objects", len(rows), state.opened, min(len(rows), _MOST_ROWS) * theme.ROW) as numbers:
            for number in numbers:
                if state.description is description:
                    _draw_row(state, number, rows[number][0], description[rows[number][1]])
        imgui.separator()
        _draw_subject(state)
        for one in state.description.objects:
            for problem in problems(state, one.name):
                widgets.wrapped(f"{Icon.WARNING} {one.name}: {problem}", theme.WARNING)


def _draw_row(state: State, number: int, depth: int, one: ObjectDescription) -> None:
    name, live, mark = one.name, state.scene.get(one.name), f"object:{number}"
    imgui.set_cursor_pos((0, number * theme.ROW))
    (left, top, right, bottom), clicked = lists.item(mark, width=imgui.get_content_region_avail().x - 3 * theme.ROW)
    current = name == state.subject.name
    if current or imgui.is_item_hovered():
        lists.highlight((left, top, right, bottom), theme.FIELD if current else theme.HOVER)
    colour = theme.TEXT if live and live.shown else theme.DIM
    icon = Icon.PERSON if live and len(live.model.skins) else Icon.MESH
    if problems(state, name):
        colour, icon = theme.WARNING, Icon.WARNING
    if edits.selected_object(state) is one:
        colour = theme.SELECTION
    left += min(depth, 5) * _INDENT
    where = "not read" if live is None else "worn" if one.worn else one.bone or ""
    room = max(right - left - widgets.text_width(name) - 44, 40)
    detail = widgets.ellipsised(where, room)
    if lists.paint_row((left, top, right, bottom), name, colour, detail, icon=icon) or detail != where:
        widgets.tooltip(f"{name}\n{_relation(one)}")
    if clicked and live is not None:
        state.select_object(name)

    imgui.same_line(0, 0)
    if edits.is_first(state, name):
        imgui.dummy((theme.ROW, theme.ROW))
    elif _button(f"{mark}:hang", Icon.BONE, "Hang it on the selected bone", edits.can_hang(state, name)):
        edits.hang(state, name)
    imgui.same_line(0, 0)
    if _button(f"{mark}:visible", *((Icon.EYE, "Hide it") if one.visible else (Icon.HIDDEN, "Show it"))):
        state.edit(state.description.changed(name, visible=not one.visible))
    if not edits.is_first(state, name):
        imgui.same_line(0, 0)
        if _button(f"{mark}:remove", Icon.CLOSE, "Remove it, with all that it carries and wears"):
            edits.remove(state, name)


def _button(name: str, icon: str, tip: str, enabled: bool = True) -> bool:
    return widgets.icon_button(name, icon, tip, enabled=enabled, size=theme.ROW)


def _relation(one: ObjectDescription) -> str:
    if one.parent is None:
        return "Stands free"
    return f"Worn by {one.parent}" if one.worn else f"Hangs on {one.bone or 'the origin'} of {one.parent}"


def _draw_subject(state: State) -> None:
    one = state.subject
    forms.title(one.name, 4)
    for name, icon in _GIZMOS.items():
        _draw_gizmo_button(state, name, icon)
        imgui.same_line(0, 0)
    if _button("object:reset", Icon.RESET, "Reset the offset", one.offset != Offset()):
        edits.set_offset(state, Offset())
    widgets.wrapped(_relation(one), theme.DIM)
    if not one.worn and state.main is not None:
        _draw_offset(state, state.subject.offset, state.main.figure.size)
        axes = "the scene's" if one.parent is None else "the bone's"
        widgets.wrapped(f"Along {axes} axes. Drag a number, or double-click it and type.", theme.DIM)
    if one.parent is not None:
        if imgui.button("Stand it free"):
            edits.stand_free(state, one.name)
        widgets.mark("object:free")


def _draw_gizmo_button(state: State, name: str, icon: str) -> None:
    """As the command's own, but it puts the gizmo on the object whatever was selected."""
    command, one = all_commands()[name], state.subject
    chosen = command.is_checked(state)
    on = chosen and edits.moves_object(state)
    label, key = command.label, command.shortcut
    if widgets.icon_button(f"object:{name}", icon, label, key, on=on, enabled=not one.worn, size=theme.ROW):
        state.select_object(one.name)
        if on or not chosen:
            command.action(state)


def _draw_offset(state: State, offset: Offset, size: float) -> None:
    forms.field_label("Translate", _LABELS)
    exact = imgui.SliderFlags_.no_round_to_format
    moved, translation = imgui.drag_float3("##translate", list(offset.translation), size / 1000, flags=exact)
    widgets.mark("object:translate")
    forms.field_label("Rotate", _LABELS)
    turned, rotation = imgui.drag_float3("##rotate", list(offset.rotation), 0.5, format="%.1f°")
    widgets.mark("object:rotate")
    forms.field_label("Scale", _LABELS)
    clamp = imgui.SliderFlags_.always_clamp | exact
    scaled, scale = imgui.drag_float("##scale", offset.scale, offset.scale / 100, *edits.SCALES, "%.4g", clamp)
    widgets.mark("object:scale")
    if moved or turned or scaled:
        numbers = [float(f"{number:.7g}") for number in (*translation, *rotation, scale)]  # ImGui's are single
        edits.set_offset(state, Offset(tuple(numbers[:3]), tuple(numbers[3:6]), numbers[6]))
