"""The View menu, and the background, grid and ground shadow."""

from dataclasses import replace

from viewer.app.shell import menus
from viewer.app.shell.commands import Action, Command, has_model, switch
from viewer.app.shell.tool import Setting, Tool, between, one_of
from viewer.app.state.display import BACKGROUND_NAMES, EXPOSURE_RANGE, LIGHT_TURN_RANGE
from viewer.app.state.requests import CameraRequest
from viewer.app.state.state import State
from viewer.app.ui.theme import Icon
from viewer.app.viewport.annotations import draw_ground_line
from viewer.app.viewport.context import Projection, ViewportContext
from viewer.gpu.look import MODES
from viewer.gpu.scene_view import ground_of
from viewer.model.name_matching import labels
from viewer.scene.description import SceneDescription

_LASTING_MODES = ("lit", "unlit", "clay")  # the others are for debugging, and would puzzle on the next start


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
        state.hold("meshes", {labels(document.model.nodes)[node]: visible for node in document.hidden_meshes})


def _camera(request: CameraRequest) -> Action:
    return lambda state: state.camera_requests.append(request)


def _step_mode(steps: int) -> Action:
    def step(state: State) -> None:
        state.display.mode = MODES[(MODES.index(state.display.mode) + steps) % len(MODES)]

    return step


# fmt: off
_COMMANDS = (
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


def _describe(state: State, description: SceneDescription) -> SceneDescription:
    display = state.display
    look = replace(
        description.look,
        mode=display.mode,
        exposure=display.exposure,
        light_turn=display.light_turn,
        environment=state.environment.path if state.environment else None,
        scene_lights=display.scene_lights,
        self_shadows=display.self_shadows,
        ambient_occlusion=display.ambient_occlusion,
        background=display.background,
    )
    shown = description.with_overlays(mesh=display.mesh, bones=display.bones, grid=display.grid, shadow=display.shadow)
    return replace(shown, look=look)


def _ground_line(context: ViewportContext, projection: Projection) -> None:
    orbit, (_, top, _, bottom) = context.navigator.orbit, context.area
    if context.state.display.grid and projection.view.orthographic and orbit.pitch == 0:
        below = (orbit.target[1] - ground_of(context.state.scene.objects[0].model).centre[1]) / orbit.height
        draw_ground_line(top + (bottom - top) * (0.5 + below), context.area)


TOOL = Tool(
    commands=_COMMANDS,
    submenus={"View/side": "Look from"},
    menu_rows={"previous_mode": menus.view_submenus},
    toolbar={
        "mesh": Icon.MESH,
        "bones": Icon.BONE,
        "grid": Icon.GRID,
        "follow": Icon.FOLLOW,
        "orthographic": Icon.ORTHOGRAPHIC,
        "frame_selection": Icon.FRAME,
    },
    describe=_describe,
    annotations=(_ground_line,),
    settings=(
        Setting("display.bones", "display", "bones"),
        Setting("display.grid", "display", "grid"),
        Setting("display.shadow", "display", "shadow"),
        Setting("display.orthographic", "display", "orthographic"),
        Setting("display.side_columns", "display", "side_columns"),
        Setting("display.scene_lights", "display", "scene_lights"),
        Setting("display.self_shadows", "display", "self_shadows"),
        Setting("display.ambient_occlusion", "display", "ambient_occlusion"),
        Setting("display.mode", "display", "mode", one_of(_LASTING_MODES)),
        Setting("display.background", "display", "background", one_of(BACKGROUND_NAMES)),
        Setting("display.exposure", "display", "exposure", between(*EXPOSURE_RANGE)),
        Setting("display.light_turn", "display", "light_turn", between(*LIGHT_TURN_RANGE)),
    ),
)
