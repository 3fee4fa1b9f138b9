"""The Pose menu's commands."""

import json

from viewer.app.shell.commands.command import Command, has_model, switch
from viewer.app.state.state import State
from viewer.app.tools.posing.state import Channel, local_values


def _has_bone(state: State) -> bool:
    return state.document is not None and state.selection.node is not None


def _has_skin(state: State) -> bool:
    return state.document is not None and len(state.document.model.skins) > 0


def _tool(name: str, label: str, key: str, channel: Channel) -> Command:
    def flip(state: State) -> None:
        state.posing.tool = None if state.posing.tool == channel else channel

    return Command(name, label, "Pose/tool", (key,), flip, has_model, lambda state: state.posing.tool == channel)


def _still_pose(name: str, label: str, key: str, *, bind: bool) -> Command:
    """Shows the rest or the bind pose; if that is on show already, goes back to where the clip was left."""

    def shown(state: State) -> bool:
        return state.playback.clip is None and state.posing.bind == bind

    def flip(state: State) -> None:
        posing, playback = state.posing, state.playback
        if not shown(state):
            if playback.clip is not None:
                posing.left_clip = playback.clip, playback.time
            state.choose_clip(None)
            posing.bind = bind
            return
        posing.bind = False
        if posing.left_clip is None:
            state.play_default()
        else:
            state.choose_clip(posing.left_clip[0])
            playback.seek(posing.left_clip[1])

    return Command(name, label, "Pose/still", (key,), flip, _has_skin if bind else has_model, shown)


def _is_hidden(state: State) -> bool:
    return state.selection.node in state.posing.hidden


def _flip_branch(state: State) -> None:
    if state.document is not None:
        branch, hidden = state.document.model.hierarchy.branches(state.selection.nodes), state.posing.hidden
        state.posing.hidden = hidden - branch if _is_hidden(state) else hidden | branch


def _isolate(state: State) -> None:
    if state.document is not None:
        model = state.document.model
        others = frozenset(range(len(model.nodes))) - model.hierarchy.branches(state.selection.nodes)
        state.posing.hidden = frozenset() if state.posing.hidden == others else others


def _show_all(state: State) -> None:
    state.posing.hidden = frozenset()


def _copy_path(state: State) -> None:
    if state.document is not None and state.selection.node is not None:
        line = [state.document.model.nodes[state.selection.node]]
        while (parent := line[-1].parent) is not None:
            line.append(parent)
        state.posing.clipboard = "/".join(node.name for node in reversed(line) if not node.synthetic)


def _copy_transform(state: State) -> None:
    if state.document is not None and state.selection.node is not None:
        values = local_values(state.document.instance, state.selection.node)
        numbers = {name: [float(f"{number:.9g}") + 0.0 for number in value] for name, value in values.items()}
        state.posing.clipboard = json.dumps(numbers)


# fmt: off
ROWS = (
    _tool("move_bone", "Move", "Shift+1", "translation"),
    _tool("rotate_bone", "Rotate", "Shift+2", "rotation"),
    _tool("scale_bone", "Scale", "Shift+3", "scale"),
    Command("undo", "Undo", "Pose/history", ("Ctrl+Z",), lambda s: s.posing.undo(), lambda s: bool(s.posing.past)),
    Command("redo", "Redo", "Pose/history", ("Ctrl+Shift+Z", "Ctrl+Y"),
            lambda s: s.posing.redo(), lambda s: bool(s.posing.future)),
    Command("reset_bone", "Reset the bone", "Pose/history", ("U",),
            lambda s: s.posing.reset(s.selection.nodes), lambda s: bool(s.posing.edits.keys() & s.selection.nodes)),
    Command("reset_pose", "Reset all bones", "Pose/history", ("Shift+U",),
            lambda s: s.posing.reset(s.posing.edits), lambda s: bool(s.posing.edits)),
    _still_pose("rest_pose", "Rest pose", "0", bind=False),
    _still_pose("bind_pose", "Bind pose", "9", bind=True),
    switch("names", "Bone names", "Pose/show", "Shift+B", part="posing"),
    switch("axes", "Bone axes", "Pose/show", "Shift+A", part="posing"),
    Command("hide_branch", "Hide the branch", "Pose/hide", ("Shift+H",), _flip_branch, _has_bone, _is_hidden),
    Command("isolate_branch", "Isolate the branch", "Pose/hide", ("Shift+I",), _isolate, _has_bone),
    Command("show_branches", "Show all branches", "Pose/hide", ("Ctrl+Shift+H",),
            _show_all, lambda s: bool(s.posing.hidden)),
    Command("copy_path", "Copy the bone's path", "Pose/copy", (), _copy_path, _has_bone),
    Command("copy_transform", "Copy the bone's transform", "Pose/copy", (), _copy_transform, _has_bone),
)
# fmt: on
