"""Posing by hand: the Pose menu, bone names and reminders, and applying the pose to the instance."""

import json

from imgui_bundle import imgui

from viewer.app.shell.commands import Command, all_commands, has_model, issue, switch
from viewer.app.shell.tool import Setting, Tool
from viewer.app.state.document import Document
from viewer.app.state.name_matching import renumbered
from viewer.app.state.state import State
from viewer.app.tools.posing.manipulator import Manipulator
from viewer.app.tools.posing.state import Channel, Edits, local_values
from viewer.app.ui import lists, theme, widgets
from viewer.app.viewport.annotations import PLATE
from viewer.app.viewport.context import Projection, ViewportContext
from viewer.gpu.overlays import names
from viewer.words import counted


class Poser:
    def __init__(self) -> None:
        self._document: Document | None = None
        self._applied: Edits = {}

    def before_input(self, state: State, seconds: float) -> None:
        self._apply(state)

    def after_panels(self, state: State) -> None:
        self._apply(state)
        if state.posing.clipboard is not None:
            imgui.set_clipboard_text(widgets.printable(state.posing.clipboard))
            state.posing.clipboard = None

    def _apply(self, state: State) -> None:
        document, posing = state.document, state.posing
        if document is None:
            return
        if document is not self._document:
            self._take_over(state, document)
        instance = document.instance
        posing.bind &= state.playback.clip is None
        if (posing.bind, posing.hidden) != (instance.rests_in_bind_pose, instance.hidden_bones):
            instance.rests_in_bind_pose, instance.hidden_bones, state.redraw = posing.bind, posing.hidden, True
        if posing.edits != self._applied:
            for node in self._applied:
                instance.clear_overrides(node)
            for node, held in posing.edits.items():
                instance.override(node, held.get("translation"), held.get("rotation"), held.get("scale"))
            self._applied, state.redraw = posing.edits, True

    def _take_over(self, state: State, document: Document) -> None:
        """The same file read again keeps what was done to the bones that it still has, by name."""
        old, self._document, self._applied = self._document, document, {}
        if old is None or (old.path, old.entry) != (document.path, document.entry):
            state.posing.move_to({})
            state.posing.bind = False
            return
        touched = (*state.posing.edits, *state.posing.hidden)
        state.posing.move_to(renumbered(touched, old.model.nodes, document.model.nodes))


def draw_names(context: ViewportContext, projection: Projection) -> None:
    instance = context.document.instance
    if not (context.state.posing.names and context.alone):
        return
    places = projection.places(instance.pose.world[:, 3, :3])
    with widgets.font(size=names.FONT_SIZE):
        for text, (left, top, right, bottom) in names.place_names(instance, places, context.area, widgets.text_width):
            lists.highlight((left, top, right, bottom - 1), PLATE)
            widgets.paint_text(left + names.MARGIN, top + 1, text)


def draw_reminders(context: ViewportContext, projection: Projection) -> None:
    """Each is a button that takes it back."""
    posing, (_, _, right, bottom) = context.state.posing, context.area
    for shown, text, name in (
        (posing.bind, "Bind pose", "bind_pose"),
        (posing.edits, f"{counted(len(posing.edits), 'bone')} posed", "reset_pose"),
        (posing.hidden, "Branches hidden", "show_branches"),
    ):
        if shown:
            label = f"{text}   {theme.Icon.CLOSE}"
            width, bottom = widgets.text_width(label) + 2 * theme.PADDING, bottom - theme.ROW - 6
            imgui.set_cursor_screen_pos((right - width - theme.PADDING, bottom - 4))
            place, clicked = lists.item(f"reminder:{name}", width=width)
            lists.highlight(place, theme.HOVER if imgui.is_item_hovered() else PLATE)
            widgets.paint_centred(place, label, theme.ACCENT)
            widgets.tooltip("Click to take it back", all_commands()[name].shortcut)
            if clicked:
                issue(context.state, name)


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
_COMMANDS = (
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


TOOL = Tool(
    commands=_COMMANDS,
    tasks={"posing": Poser},
    annotations=(draw_names, Manipulator()),
    cards=(draw_reminders,),
    settings=(
        Setting("posing.names", "posing", "names"),
        Setting("posing.axes", "posing", "axes"),
    ),
)
