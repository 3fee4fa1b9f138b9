"""The View menu's commands."""

from viewer.app.shell.commands.command import Action, Command, has_model, switch
from viewer.app.state.requests import CameraRequest
from viewer.app.state.state import State
from viewer.gpu.look import MODES


def _has_hidden_meshes(state: State) -> bool:
    return state.document is not None and bool(state.document.hidden_meshes)


def _hidden_meshes_shown(state: State) -> bool:
    document = state.document
    if document is None or not document.hidden_meshes:
        return False
    return bool(document.instance.pose.visible[document.hidden_meshes].all())


def _flip_hidden_meshes(state: State) -> None:
    if (document := state.document) is not None:
        visible = None if _hidden_meshes_shown(state) else True
        for node in document.hidden_meshes:
            document.instance.set_visible(node, visible)


def _camera(request: CameraRequest) -> Action:
    return lambda state: state.camera_requests.append(request)


def _step_mode(steps: int) -> Action:
    def step(state: State) -> None:
        state.display.mode = MODES[(MODES.index(state.display.mode) + steps) % len(MODES)]

    return step


# fmt: off
ROWS = (
    Command("frame_selection", "Frame the selection", "View", ("F",),
            _camera(CameraRequest.FRAME_SELECTION), has_model),
    Command("reset_camera", "Reset the camera", "View", ("Enter",), _camera(CameraRequest.RESET), has_model),
    Command("view_front", "Front", "View/side", ("1",), _camera(CameraRequest.FRONT), has_model),
    Command("view_right", "Right", "View/side", ("3",), _camera(CameraRequest.RIGHT), has_model),
    Command("view_top", "Top", "View/side", ("7",), _camera(CameraRequest.TOP), has_model),
    switch("orthographic", "Orthographic", "View/camera", "5"),
    switch("follow", "Follow the figure", "View/camera", "C"),
    switch("mesh", "Mesh", "View/show", "M"),
    Command("hidden_meshes", "Hidden meshes", "View/show", ("Shift+M",),
            _flip_hidden_meshes, _has_hidden_meshes, _hidden_meshes_shown),
    switch("bones", "Bones", "View/show", "B"),
    switch("grid", "Grid", "View/show", "G"),
    switch("shadow", "Ground shadow", "View/show", "S"),
    switch("side_columns", "Side columns", "View/show", "Tab"),
    Command("next_mode", "Next shading", "View/shading", ("V",), _step_mode(1)),
    Command("previous_mode", "Previous shading", "View/shading", ("Shift+V",), _step_mode(-1)),
)
# fmt: on
