"""Posing by hand: the Pose menu, hidden branches, bone names and reminders."""

import json

from imgui_bundle import imgui

from viewer.app.shell.commands import Command, all_commands, has_model, issue, switch
from viewer.app.shell.tool import Setting, Tool
from viewer.app.state.state import State
from viewer.app.tools.posing.manipulator import Manipulator
from viewer.app.tools.posing.state import Channel, Posing, held_bones, local_values, release_bones
from viewer.app.ui import lists, theme, widgets
from viewer.app.ui.theme import Icon
from viewer.app.viewport.annotations import PLATE
from viewer.app.viewport.context import Projection, ViewportContext
from viewer.gpu.overlays import names
from viewer.model.name_matching import labels
from viewer.scene.description import SceneDescription
from viewer.scene.evaluation import hidden_nodes
from viewer.words import counted


def _describe(state: State, description: SceneDescription) -> SceneDescription:
    posing = state.of(Posing)
    return description.with_overlays(bone_names=posing.names, bone_axes=posing.axes)


def draw_names(context: ViewportContext, projection: Projection) -> None:
    instance = context.document.instance
    if not (context.state.of(Posing).names and context.alone):
        return
    places = projection.joints
    with widgets.font(size=names.FONT_SIZE):
        for text, (left, top, right, bottom) in names.place_names(instance, places, context.area, widgets.text_width):
            lists.highlight((left, top, right, bottom - 1), PLATE)
            widgets.paint_text(left + names.MARGIN, top + 1, text)


def draw_reminders(context: ViewportContext, projection: Projection) -> None:
    """Each is a button that takes it back."""
    state = context.state
    posed = len(held_bones(state))
    for shown, text, name in (
        (state.performing.pose == "bind", "Bind pose", "bind_pose"),
        (posed, f"{counted(posed, 'bone')} posed", "reset_pose"),
        (_has_hidden(state), "Branches hidden", "show_branches"),
    ):
        if shown:
            label = f"{text}   {Icon.CLOSE}"
            width = widgets.text_width(label) + 2 * theme.PADDING
            imgui.set_cursor_screen_pos(context.foot.place(width, theme.ROW, across=1.0)[:2])
            place, clicked = lists.item(f"reminder:{name}", width=width)
            lists.highlight(place, theme.HOVER if imgui.is_item_hovered() else PLATE)
            widgets.paint_centred(place, label, theme.ACCENT)
            widgets.tooltip("Click to take it back", all_commands()[name].shortcut)
            if clicked:
                issue(state, name)
    if state.of(Posing).tool is not None and state.selection.node is None and not state.selection.whole:
        context.foot.note("posing:hint", "Select a bone to pose it", theme.TEXT)


def _has_bone(state: State) -> bool:
    return state.document is not None and state.selection.node is not None


def _has_skin(state: State) -> bool:
    return state.performer is not None and len(state.performer.model.skins) > 0


def _tool(name: str, label: str, key: str, channel: Channel) -> Command:
    def chosen(state: State) -> bool:
        return state.of(Posing).tool == channel

    def flip(state: State) -> None:
        state.of(Posing).tool = None if chosen(state) else channel

    return Command(name, label, "Pose/tool", (key,), flip, has_model, chosen)


def _still_pose(name: str, label: str, key: str, *, bind: bool) -> Command:
    """Shows the rest or the bind pose; if that is on show already, goes back to where the clip was left."""

    def shown(state: State) -> bool:
        return has_model(state) and state.playback.clip is None and (state.performing.pose == "bind") == bind

    def flip(state: State) -> None:
        posing, playback = state.of(Posing), state.playback
        if not shown(state):
            if playback.clip is not None:
                posing.left_clip = playback.clip, playback.time
            state.choose_clip(None, bind=bind)
            return
        state.navigate(state.description.changed(state.performing.name, pose="clip"))
        if posing.left_clip is not None and posing.left_clip[0] == playback.clip:
            playback.seek(posing.left_clip[1])

    return Command(name, label, "Pose/still", (key,), flip, _has_skin if bind else has_model, shown)


def _forget_clip(state: State) -> None:
    state.of(Posing).left_clip = None


def _has_hidden(state: State) -> bool:
    return state.document is not None and bool(state.document.instance.hidden_bones)


def _is_hidden(state: State) -> bool:
    return state.document is not None and state.selection.node in state.document.instance.hidden_bones


def _flip_branch(state: State) -> None:
    """The whole of each selected branch, whatever was marked within it."""
    if state.document is None:
        return
    model, tops, show = state.document.model, state.selection.nodes, _is_hidden(state)
    known, within = labels(model.nodes), model.hierarchy.branches(tops)
    kept = {label: shown for label, shown in state.subject.branches.items() if known.find(label) not in within}
    marks = {node: shown for label, shown in kept.items() if (node := known.find(label)) is not None}
    hidden = hidden_nodes(model, marks, isolated=state.subject.isolated)
    needed = {known[top]: show for top in tops if not show or top in hidden}
    state.change(branches=kept | needed)


def _isolate(state: State) -> None:
    if state.document is not None:
        tops = {labels(state.document.model.nodes)[node]: True for node in state.selection.nodes}
        if state.subject.isolated and state.subject.branches == tops:
            _show_all(state)
        else:
            state.change(branches=tops, isolated=True)


def _show_all(state: State) -> None:
    state.change(branches={}, isolated=False)


def _copy_path(state: State) -> None:
    if state.document is not None and state.selection.node is not None:
        line = [state.document.model.nodes[state.selection.node]]
        while (parent := line[-1].parent) is not None:
            line.append(parent)
        imgui.set_clipboard_text(widgets.printable("/".join(node.name for node in line[::-1] if not node.synthetic)))


def _copy_transform(state: State) -> None:
    if state.document is not None and state.selection.node is not None:
        values = local_values(state.document.instance, state.selection.node)
        numbers = {name: [float(f"{number:.9g}") + 0.0 for number in value] for name, value in values.items()}
        imgui.set_clipboard_text(json.dumps(numbers))


# fmt: off
_COMMANDS = (
    _tool("move_bone", "Move", "Shift+1", "translation"),
    _tool("rotate_bone", "Rotate", "Shift+2", "rotation"),
    _tool("scale_bone", "Scale", "Shift+3", "scale"),
    Command("undo", "Undo", "Pose/history", ("Ctrl+Z",), State.undo, lambda s: bool(s.history.past)),
    Command("redo", "Redo", "Pose/history", ("Ctrl+Shift+Z", "Ctrl+Y"), State.redo, lambda s: bool(s.history.future)),
    Command("reset_bone", "Reset the bone", "Pose/history", ("U",),
            lambda s: release_bones(s, s.selection.nodes), lambda s: bool(held_bones(s).keys() & s.selection.nodes)),
    Command("reset_pose", "Reset all bones", "Pose/history", ("Shift+U",),
            lambda s: s.change(bones={}), lambda s: bool(held_bones(s))),
    _still_pose("rest_pose", "Rest pose", "0", bind=False),
    _still_pose("bind_pose", "Bind pose", "9", bind=True),
    switch("names", "Bone names", "Pose/show", "Shift+B", part=Posing),
    switch("axes", "Bone axes", "Pose/show", "Shift+A", part=Posing),
    Command("hide_branch", "Hide the branch", "Pose/hide", ("Shift+H",), _flip_branch, _has_bone, _is_hidden),
    Command("isolate_branch", "Isolate the branch", "Pose/hide", ("Shift+I",), _isolate, _has_bone),
    Command("show_branches", "Show all branches", "Pose/hide", ("Ctrl+Shift+H",), _show_all, _has_hidden),
    Command("copy_path", "Copy the bone's path", "Pose/copy", (), _copy_path, _has_bone),
    Command("copy_transform", "Copy the bone's transform", "Pose/copy", (), _copy_transform, _has_bone),
)
# fmt: on


TOOL = Tool(
    commands=_COMMANDS,
    toolbar={"move_bone": Icon.MOVE, "rotate_bone": Icon.ROTATE, "scale_bone": Icon.SCALE},
    describe=_describe,
    file_changed=_forget_clip,
    annotations=(draw_names, Manipulator()),
    cards=(draw_reminders,),
    settings=(
        Setting("posing.names", Posing, "names"),
        Setting("posing.axes", Posing, "axes"),
    ),
)
