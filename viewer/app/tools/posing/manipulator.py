"""The gizmo that moves, turns and scales the selected bone or object along its own axes."""

import ctypes
from dataclasses import dataclass, replace

import numpy as np
from imgui_bundle import imgui
from imgui_bundle.imguizmo import im_guizmo

from viewer.animation import ModelInstance
from viewer.app.state.state import State
from viewer.app.tools.objects import edits
from viewer.app.tools.posing.state import Posing, about_pivots, hold_bone, local_values
from viewer.app.ui import theme, widgets
from viewer.app.viewport.context import Projection, ViewportContext
from viewer.gpu.camera import View
from viewer.maths import Floats, quaternions, transforms
from viewer.scene.description import Channel
from viewer.scene.scene import SceneObject

_OPERATIONS = {
    "translation": im_guizmo.OPERATION.translate,
    "rotation": im_guizmo.OPERATION.rotate,
    "scale": im_guizmo.OPERATION.scale,
}
_SNAPS = {"rotation": 15.0, "scale": 0.1}  # with Ctrl held
_SIZE = 80.0  # logical pixels from its middle to its rim, or less in a low picture
_OWN_COLOURS = (0x0000AA, 0x00AA00, 0xAA0000)  # ImGuizmo's for X, Y and Z, as BGR
_NEAR, _FAR = 0.1, 10.0


@dataclass
class Grip:
    """A bone or an object as it was when taken hold of, so that no clip or camera can pull it from the pointer.

    ImGuizmo works in single precision, so it is given eye space, scaled to put the bone at a depth of 1.
    """

    channel: Channel
    values: dict[Channel, Floats]
    start: Floats  # the gizmo's matrix
    to_parent: Floats  # (3, 3), from the gizmo's space
    signs: Floats  # of each of the gizmo's axes against those that the bone's rotation turns
    projection: Floats
    matrix: im_guizmo.Matrix16

    def value(self) -> Floats:
        """Of its channel, where the gizmo now is."""
        now, before = np.array(self.matrix.values, float).reshape(4, 4), self.values[self.channel]
        if self.channel == "translation":
            return np.asarray(before + (now[3, :3] - self.start[3, :3]) @ self.to_parent)
        if self.channel == "scale":
            return np.asarray(before * np.linalg.norm(now[:3, :3], axis=1))
        turn = now[:3, :3] @ self.start[:3, :3].T * np.outer(self.signs, self.signs)
        return quaternions.multiply(before, quaternions.from_matrices(turn))


def bone_grip(instance: ModelInstance, view: View, node: int, channel: Channel) -> Grip | None:
    """`view` is in the instance's model space."""
    parent, world = instance.model.nodes[node].parent, instance.pose.world
    above = np.eye(4) if parent is None else world[parent.index]
    return _grip(world[node], above, local_values(instance, node), view, channel)


def object_grip(state: State, one: SceneObject, view: View, channel: Channel) -> Grip | None:
    """On its offset. `view` is in the scene's space."""
    above, (translation, rotation, scale) = edits.offset_space(state, one), transforms.decompose(one.offset)
    values: dict[Channel, Floats] = {"translation": translation, "rotation": rotation, "scale": scale}
    return _grip(one.offset @ above, above, values, view, channel)


def _grip(world: Floats, above: Floats, values: dict[Channel, Floats], view: View, channel: Channel) -> Grip | None:
    """`values` make the matrix that leads to `above`'s space. None if it is behind the eye."""
    seen = world @ view.view
    unit = 1 / abs(view.projection[1, 1]) if view.orthographic else -seen[3, 2]
    if not unit > 0:
        return None
    _, rotation, scale = transforms.decompose(seen)
    start = transforms.compose(np.append(seen[3, :2] / unit, -1), rotation, np.ones(3))
    signs = np.where((scale < 0) != (values["scale"] < 0), -1.0, 1.0)
    to_parent = transforms.invert(above @ view.view)[:3, :3] * unit
    return Grip(channel, values, start, to_parent, signs, _projection(view, unit), _matrix(start))


def _projection(view: View, unit: float) -> Floats:
    """The view's, with Y up again, in the gizmo's space."""
    x, y = np.abs(view.projection.diagonal()[:2])
    depth = _NEAR - _FAR
    if view.orthographic:
        return np.array([[x * unit, 0, 0, 0], [0, y * unit, 0, 0], [0, 0, 2 / depth, 0], [0, 0, -1.02, 1]])
    return np.array(
        [[x, 0, 0, 0], [0, y, 0, 0], [0, 0, (_NEAR + _FAR) / depth, -1], [0, 0, 2 * _NEAR * _FAR / depth, 0]]
    )


def _matrix(matrix: Floats) -> im_guizmo.Matrix16:
    return im_guizmo.Matrix16(matrix.ravel().tolist())


def offset_by(state: State, grip: Grip) -> None:
    """Give the subject the offset where the gizmo now is. Any of the scale's handles scales it evenly."""
    values = {**grip.values, grip.channel: grip.value()}
    scale = values["scale"][np.abs(values["scale"] - grip.values["scale"]).argmax()]
    moved = edits.offset_of(values["translation"], values["rotation"], float(scale))
    edits.set_offset(state, replace(state.subject.offset, **{grip.channel: getattr(moved, grip.channel)}))


class Manipulator:
    def __init__(self) -> None:
        self._held: Grip | None = None
        self._target: object = None

    def __call__(self, context: ViewportContext, projection: Projection) -> None:
        state = context.state
        channel, node, whole = state.of(Posing).tool, state.selection.node, edits.moves_object(state)
        before, self._target = self._target, (state.opened, state.subject.name, node, whole, channel)
        if self._held is not None and before != self._target:
            self._held = None
            im_guizmo.enable(False)  # which ends the drag
        if channel is None or not context.alone or (one := state.scene.get(state.subject.name)) is None:
            return
        grip = self._held
        if grip is None and whole:
            grip = object_grip(state, one, projection.scene_view, channel)
        elif grip is None and node is not None:
            grip = bone_grip(one.instance, projection.view, node, channel)
        if grip is None:
            return
        first = len(imgui.get_window_draw_list().vtx_buffer)
        moved = _manipulate(grip, context.area, projection.view.orthographic)
        _recolour(first)
        if moved and whole:
            offset_by(state, grip)
        elif moved and node is not None:
            hold_bone(state, node, about_pivots(grip.values, channel, grip.value(), one.model.nodes[node].authoring))
        self._held = grip if im_guizmo.is_using() else None


def _recolour(first: int) -> None:
    """Give what was drawn from vertex `first` on the theme's colours, which ImGuizmo's binding cannot set."""
    vertices = imgui.get_window_draw_list().vtx_buffer
    words = imgui.VERTEX_SIZE // 4
    memory = (ctypes.c_uint32 * (len(vertices) * words)).from_address(vertices.data_address())
    colours = np.ctypeslib.as_array(memory)[first * words + imgui.VERTEX_BUFFER_COL_OFFSET // 4 :: words]
    for own, wanted in zip(_OWN_COLOURS, theme.AXES, strict=True):
        colours[colours & 0xFFFFFF == own] ^= own ^ (wanted & 0xFFFFFF)


def _manipulate(grip: Grip, area: widgets.Rectangle, orthographic: bool) -> bool:
    """Draws it, and returns whether it moved."""
    left, top, right, bottom = area
    im_guizmo.begin_frame()
    im_guizmo.enable(True)
    im_guizmo.set_drawlist(imgui.get_window_draw_list())
    im_guizmo.set_rect(left, top, right - left, bottom - top)
    im_guizmo.set_orthographic(orthographic)
    im_guizmo.set_gizmo_size_clip_space(2 * min(_SIZE, (bottom - top) / 5) / (right - left))
    im_guizmo.allow_axis_flip(False)
    step = _SNAPS.get(grip.channel) if imgui.get_io().key_ctrl else None
    snap = None if step is None else im_guizmo.Matrix3([step] * 3)
    # ImGuizmo takes no press over an item, and the camera's covers the viewport; so that one is set aside.
    context = imgui.get_current_context()
    scene = imgui.get_id("scene")
    if context.active_id == scene and imgui.is_mouse_clicked(0) and im_guizmo.is_over():
        imgui.internal.clear_active_id()
        context.hovered_id = context.hovered_id_previous_frame = 0
    return im_guizmo.manipulate(
        _matrix(np.eye(4)),
        _matrix(grip.projection),
        _OPERATIONS[grip.channel],
        im_guizmo.MODE.local,
        grip.matrix,
        None,
        snap,
    )
