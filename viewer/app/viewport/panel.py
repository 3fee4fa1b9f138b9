"""The viewport as a panel: input first, then the picture, then what is written over it."""

import math
import time
from dataclasses import replace

import moderngl
import numpy as np
from imgui_bundle import imgui

from viewer.app.shell.tool import all_tools
from viewer.app.state.document import Document
from viewer.app.state.requests import CameraRequest
from viewer.app.state.state import State
from viewer.app.tools.clip_grid.grid import ClipGrid
from viewer.app.tools.clip_grid.tool import is_open
from viewer.app.tools.compare.side_by_side import SideBySide, halves
from viewer.app.tools.compare.state import Comparison
from viewer.app.tools.instancing.preview import InstancingPreview, flown
from viewer.app.tools.instancing.state import Many
from viewer.app.ui import theme
from viewer.app.ui.draw_cache import point
from viewer.app.ui.widgets import Rectangle, extending
from viewer.app.viewport.annotations import Foot
from viewer.app.viewport.canvas import Canvas
from viewer.app.viewport.compass import Compass
from viewer.app.viewport.context import Projection, ViewportContext
from viewer.app.viewport.navigator import Navigator
from viewer.app.viewport.panes import Panes, draw_picture, pixel_size
from viewer.app.viewport.picking import CLOSE_REACH, REACH, Hit, Picker, bones_near, mesh_hit
from viewer.app.viewport.picture import Picture, describe
from viewer.app.viewport.pointer import Pointer
from viewer.compose.levels import level_at
from viewer.gpu.device.render_device import RenderDevice
from viewer.gpu.look import WEIGHT_MODES
from viewer.gpu.overlays.outline import outline
from viewer.gpu.overlays.skeleton import Skeleton
from viewer.gpu.resources.gpu_model import GpuModel
from viewer.gpu.scene_view import camera_of, orbit_of, view_of
from viewer.maths import Floats
from viewer.maths.transforms import transform_points
from viewer.model.name_matching import labels
from viewer.scene.description import CameraDescription
from viewer.scene.evaluation import camera_labels, follow_camera, subject_of
from viewer.scene.scene import Scene, SceneObject

_SIDES = {CameraRequest.FRONT: (0.0, 0.0), CameraRequest.RIGHT: (90.0, 0.0), CameraRequest.TOP: (0.0, 90.0)}
_FIELD_PITCH = 25.0  # degrees; high enough to see past the front row
_LONGEST_STEP = 0.05  # seconds; the first frame after a sleep must not swallow a glide


class Viewport:
    def __init__(self, ctx: moderngl.Context) -> None:
        self.canvas = Canvas(RenderDevice(ctx, interactive=True))
        self.panes = Panes(self.canvas.device)
        self.side_by_side, self.clip_grid = SideBySide(self.panes), ClipGrid(self.panes)
        self.navigator: Navigator | None = None
        self.places: Floats = np.zeros((0, 2))  # of the subject's nodes in the window; NaN behind the eye
        self._framed: tuple[int, Document] | None = None  # which opening, and its first object
        self._pointer = Pointer()
        self._picker = Picker()
        self._compass = Compass()
        self.preview = InstancingPreview()

    def upload(self, document: Document) -> None:
        """Send a model to the graphics card. If this raises, the one on show is untouched."""
        GpuModel.of(self.canvas.device, document.model)

    def close(self) -> None:
        self.panes.release()
        self.canvas.release()
        self.canvas.device.release()

    def draw(self, state: State) -> None:
        corner, size = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail()
        if (main := state.main) is None or size.x < 1 or size.y < 1:
            return
        area = (corner.x, corner.y, corner.x + size.x, corner.y + size.y)
        scale = imgui.get_io().display_framebuffer_scale.x
        if is_open(state):
            self.clip_grid.draw(state, area, scale)
        else:
            self.clip_grid.close()
            self._draw_scene(state, main, area, scale)
        self.panes.end_frame()

    def _draw_scene(self, state: State, main: Document, whole: Rectangle, scale: float) -> None:
        sides = halves(whole) if state.of(Comparison).side_by_side else None
        area = sides[0] if sides else whole
        state.viewport_size = pixel_size(area, scale)
        navigator = self._navigator_for(state, main, (area[2] - area[0]) / (area[3] - area[1]))
        if sides:
            self.side_by_side.steer(state, navigator, sides[1])
        else:
            self.side_by_side.close(state, navigator)
        self._multiply(state, main, navigator)
        self._steer(state, main, navigator, area)
        self._choose_detail(state, main, navigator)

        subject, (picture, projection) = state.document, self._picture(state, area, scale)
        if self._pointer.pointing:
            self._point(state, projection, picture.bones.opacity > 0)
        if follow_camera(state.scene, state.description, projection.scene_view.view) or state.document is not subject:
            picture, projection = self._picture(state, area, scale)
        alone, foot = self.preview.thing is None, Foot(whole)
        context = ViewportContext(state, state.document or main, navigator, area, scale, alone, foot)
        extras = [overlay for tool in all_tools() for make in tool.overlays if (overlay := make(context)) is not None]
        if extras:
            picture = replace(picture, shown=replace(picture.shown, scenery=(*picture.shown.scenery, *extras)))
        selection = state.selection
        picture = picture.with_bones(selected=selection.node, hovered=selection.hovered, others=selection.others)

        self.canvas.show(picture, projection.scene_view, time.perf_counter())
        draw_picture(self.canvas, area, scale)
        imgui.push_clip_rect(point(*area[:2]), point(*area[2:]), True)
        for annotate in [draw for tool in all_tools() for draw in tool.annotations]:
            annotate(context, projection)
        imgui.pop_clip_rect()
        if sides:
            self.side_by_side.draw(state, navigator, sides, scale, foot)
        if self.canvas.sketched:  # or someone might take the sketch for the model
            foot.note("sketch note", "Simplified while moving", theme.DIM)
        for draw_card in [draw for tool in all_tools() for draw in tool.cards]:
            draw_card(context, projection)
        foot.draw_notes()
        self._compass.draw(navigator, whole, between=sides is not None)
        state.of(Many).draws, state.of(Many).shown = self.canvas.draw_calls, self.preview.thing
        state.redraw |= navigator.gliding or not self.canvas.settled

    def _picture(self, state: State, area: Rectangle, scale: float) -> tuple[Picture, Projection]:
        description, scene, size = describe(state), state.scene, state.viewport_size
        if description.overlays.bone_names:  # ImGui writes them, in the system's fonts
            description = description.with_overlays(bone_names=False, bones=True)
        shown = view_of(
            scene,
            description,
            environment=state.environment.environment if state.environment else None,
            ghost=state.ghost.instance if state.ghost else None,
            scale=scale,
            tints=state.weighting.tints,
            stand_in=self.preview.thing,
        )
        shown, bounds = replace(shown, revisions=(*shown.revisions, self.preview.revision)), shown.bounds()
        view = camera_of(scene, description, size[0] / size[1], bounds).resolve(size, scene.space, bounds)
        subject = subject_of(scene, description.subject)
        own = replace(view, view=subject.matrix @ view.view)
        projection = Projection(own, area, scale, view, subject.instance.pose.world)
        self.places = projection.joints
        return Picture(shown, description.camera, size), projection

    def _navigator_for(self, state: State, main: Document, aspect: float) -> Navigator:
        if self.navigator is None or self._framed is None or main is not self._framed[1]:
            before, self.navigator = self.navigator, Navigator(main.figure)
            self.navigator.aspect = aspect
            if before and self._framed and (self._framed[0], self._framed[1].up) == (state.opened, main.up):
                self.navigator.take_over(before)
            else:
                self.navigator.reset(glide=False)
                left = orbit_of(state.camera)  # where it was when this file was last shown
                if left is not None and (self._framed is None or self._framed[0] != state.opened):
                    self.navigator.fly_to(left)
            state.display.follow, self._framed = self.navigator.following, (state.opened, main)
        self.navigator.aspect = aspect
        return self.navigator

    def _multiply(self, state: State, main: Document, navigator: Navigator) -> None:
        many, dragging = state.of(Many), imgui.is_any_item_active() and self.preview.belongs_to(main)
        if not dragging and self.preview.build(many, main):  # not at every step of a slider
            state.camera_requests.append(CameraRequest.RESET)
        state.display.follow &= self.preview.thing is None
        if many.flying and (field := self.preview.outline()) is not None:
            navigator.fly_to(flown(navigator.orbit, field, min(imgui.get_io().delta_time, _LONGEST_STEP)))
            state.camera, state.redraw = replace(state.camera, through=None), True

    def _choose_detail(self, state: State, main: Document, navigator: Navigator) -> None:
        model = main.model
        if self.preview.thing is None and not len(model.levels):
            return
        eye = navigator.orbit.eye @ main.figure.upright.T
        if state.display.level_by_distance and len(model.levels):
            level = labels(model.levels)[level_at(model, float(np.linalg.norm(eye)))]
            state.navigate(state.description.changed(state.scene.objects[0].name, level=level))
        self.preview.update(state, main.instance, eye)

    def _steer(self, state: State, main: Document, navigator: Navigator, area: Rectangle) -> None:
        cameras = camera_labels(main.model) if main.cameras else None
        number = None if cameras is None or state.camera.through is None else cameras.find(state.camera.through)
        navigator.look_through(None if number is None else main.cameras[number])
        navigator.follow(state.display.follow)
        navigator.advance(min(imgui.get_io().delta_time, _LONGEST_STEP))
        while state.camera_requests:
            match request := state.camera_requests.pop(0):
                case CameraDescription():
                    turned = replace(navigator.orbit, yaw=request.yaw, pitch=request.pitch)
                    navigator.fly_to(orbit_of(request) or turned)
                    number = None if cameras is None or request.through is None else cameras.find(request.through)
                    navigator.look_through(None if number is None else main.cameras[number])
                    state.camera, state.display.orthographic, state.redraw = request, request.orthographic, True
                case CameraRequest.RESET | CameraRequest.FRAME_SELECTION if (
                    field := self.preview.outline()
                ) is not None:
                    stages = state.of(Many).stages if request is CameraRequest.RESET else None
                    navigator.show(field, _FIELD_PITCH, stages.viewing_distance if stages else math.inf)
                case CameraRequest.RESET:
                    navigator.reset(others=[_outline(state.scene, one) for one in state.scene.objects if one.shown])
                case CameraRequest.FRAME_SELECTION:
                    navigator.frame(_selected_points(state), bone=state.selection.node is not None)
                case _:
                    navigator.look_from(*_SIDES[request])
        self._pointer.update(navigator, state.display, area)
        state.display.follow, orbit = navigator.following, navigator.orbit
        through = None if navigator.through is None else state.camera.through
        state.camera = CameraDescription(
            orbit.yaw, orbit.pitch, orbit.target, orbit.distance, state.display.orthographic, through
        )

    def _point(self, state: State, projection: Projection, bones_shown: bool) -> None:
        instance = subject_of(state.scene, state.description.subject).instance
        has_meshes = state.display.mesh and self.preview.thing is None
        inspecting = state.display.mode in WEIGHT_MODES and has_meshes
        mouse = imgui.get_mouse_pos()
        pointer, reach = (mouse.x, mouse.y), CLOSE_REACH if inspecting else REACH
        near = bones_near(Skeleton.shown(instance), self.places, pointer, reach) if bones_shown else []
        if self._pointer.clicked and extending():
            state.select(near[0] if near else None, extend=True)
        elif self._pointer.clicked and near:
            state.select(self._picker.click(near, pointer, state.selection.node))
        elif self._pointer.clicked:
            _click_mesh(state, mesh_hit(state.scene, *projection.ray(pointer)) if has_meshes else None, inspecting)
        if near:
            # While cycling through overlaps, the nearest must not stay lit beside the chosen one.
            chosen = state.selection.node
            cycling = chosen in near and self._picker.rests_at(pointer)
            state.selection.hover(chosen if chosen is not None and cycling else near[0])


def _click_mesh(state: State, hit: Hit | None, inspecting: bool) -> None:
    """Under a weight map, a click on the subject inspects a vertex and keeps the bones that are selected."""
    if hit is None:
        state.select_object(None)
    elif hit.object != state.subject.name:
        state.select_object(hit.object)
    elif not inspecting:
        state.select(hit.vertex.node)
    if inspecting:
        state.weighting.vertex = hit and hit.vertex


def _upright(scene: Scene, one: SceneObject, points: Floats) -> Floats:
    upright: Floats = transform_points(points, one.matrix) @ scene.space.upright()[:3, :3]
    return upright


def _outline(scene: Scene, one: SceneObject) -> Floats:
    return _upright(scene, one, outline(one.instance) @ one.model.space.upright()[:3, :3].T)


def _selected_points(state: State) -> Floats:
    """In the scene's upright space: a bone with all below it, a mesh, an object, or else everything."""
    scene, node = state.scene, state.selection.node
    subject = subject_of(scene, state.description.subject)
    if node is None:
        framed = [subject] if state.selection.whole else [one for one in scene.objects if one.shown] or [subject]
        return np.concatenate([_outline(scene, one) for one in framed])
    joints = subject.instance.pose.world[sorted(subject.model.hierarchy.branches([node])), 3, :3]
    vertices = subject.instance.vertices(node)
    return _upright(scene, subject, vertices if len(vertices) and len(joints) == 1 else joints)
