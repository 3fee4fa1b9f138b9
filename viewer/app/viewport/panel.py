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
from viewer.app.tools.instancing.preview import InstancingPreview, flown
from viewer.app.tools.instancing.state import Many
from viewer.app.tools.weights.vertex_picking import vertex_at
from viewer.app.ui.widgets import Rectangle, extending
from viewer.app.viewport.canvas import Canvas
from viewer.app.viewport.compass import draw_compass
from viewer.app.viewport.context import Projection, ViewportContext
from viewer.app.viewport.navigator import Navigator
from viewer.app.viewport.picking import CLOSE_REACH, REACH, Picker, bones_near
from viewer.app.viewport.pointer import Pointer
from viewer.app.viewport.shot import Shot
from viewer.app.viewport.toolbar import draw_toolbar
from viewer.compose.levels import level_at
from viewer.gpu.look import WEIGHT_MODES
from viewer.gpu.overlays import Bones
from viewer.gpu.overlays.bones import OVER_MESH
from viewer.gpu.overlays.skeleton import Skeleton
from viewer.gpu.resources.gpu_model import GpuModel
from viewer.maths import Floats

_SIDES = {CameraRequest.FRONT: (0.0, 0.0), CameraRequest.RIGHT: (90.0, 0.0), CameraRequest.TOP: (0.0, 90.0)}
_FIELD_PITCH = 25.0  # degrees; high enough to see past the front row
_LONGEST_STEP = 0.05  # seconds; the first frame after a sleep must not swallow a glide


class Viewport:
    def __init__(self, ctx: moderngl.Context) -> None:
        self.canvas = Canvas(ctx)
        self.navigator: Navigator | None = None
        self.places: Floats = np.zeros((0, 2))  # of every node in the window; NaN behind the eye
        self._document: Document | None = None
        self._pointer = Pointer()
        self._picker = Picker()
        self.preview = InstancingPreview()

    def upload(self, document: Document) -> None:
        """Send a model to the graphics card. If this raises, the one on show is untouched."""
        GpuModel.of(self.canvas.device, document.model)

    def close(self) -> None:
        self.canvas.release()

    def draw(self, state: State) -> None:
        document = state.document
        corner, size = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail()
        if document is None or size.x < 1 or size.y < 1:
            return
        area = (corner.x, corner.y, corner.x + size.x, corner.y + size.y)
        navigator = self._navigator_for(state, document, size.x / size.y)
        self._multiply(state, document, navigator)
        self._steer(state, navigator, area)
        self._choose_detail(state, document, navigator)

        scale = imgui.get_io().display_framebuffer_scale.x
        left, top, right, bottom = (round(edge * scale) for edge in area)
        context = ViewportContext(state, document, navigator, area, scale, self.preview.thing or document.instance)
        shot = _shot(context, self.preview.revision, (max(right - left, 1), max(bottom - top, 1)))
        view = shot.view()
        projection = Projection(view, area, scale)
        self.places = projection.places(document.instance.pose.world[:, 3, :3])
        if self._pointer.pointing:
            self._point(context, projection, shot.bones.opacity > 0)
        selection = state.selection
        marked = replace(shot.bones, selected=selection.node, hovered=selection.hovered, others=selection.others)

        texture = self.canvas.show(replace(shot, bones=marked), view, time.perf_counter())
        imgui.get_window_draw_list().add_image(
            imgui.ImTextureRef(texture.glo), (left / scale, top / scale), (right / scale, bottom / scale)
        )
        for annotate in [draw for tool in all_tools() for draw in tool.annotations]:
            annotate(context, projection)
        for draw_card in [draw for tool in all_tools() for draw in tool.cards]:
            draw_card(context, projection)
        draw_compass(navigator, area)
        state.of(Many).draws, state.of(Many).shown = self.canvas.draw_calls, self.preview.thing
        state.camera = navigator.through
        draw_toolbar(state, area, sketched=self.canvas.sketched)
        state.redraw |= navigator.gliding or not self.canvas.settled

    def _navigator_for(self, state: State, document: Document, aspect: float) -> Navigator:
        if self.navigator is None or document is not self._document:
            before, self.navigator = self.navigator, Navigator(document.figure)
            self.navigator.aspect = aspect
            if before is not None and document.reloaded:
                self.navigator.take_over(before)
            else:
                self.navigator.reset(glide=False)
            state.display.follow = self.navigator.following
            self._document = document
        self.navigator.aspect = aspect
        return self.navigator

    def _multiply(self, state: State, document: Document, navigator: Navigator) -> None:
        many, dragging = state.of(Many), imgui.is_any_item_active() and self.preview.belongs_to(document)
        if not dragging and self.preview.build(many, document):  # not at every step of a slider
            state.camera_requests.append(CameraRequest.RESET)
        state.display.follow &= self.preview.thing is None
        if many.flying and (outline := self.preview.outline()) is not None:
            navigator.fly_to(flown(navigator.orbit, outline, min(imgui.get_io().delta_time, _LONGEST_STEP)))
            state.camera, state.redraw = None, True

    def _choose_detail(self, state: State, document: Document, navigator: Navigator) -> None:
        eye, model = navigator.orbit.eye @ document.figure.upright.T, document.model
        level = level_at(model, float(np.linalg.norm(eye))) if state.level is None else state.level
        document.instance.level = level if level < len(model.levels) else 0  # a reloaded file may have fewer
        document.instance.influence_cap = state.weighting.cap
        self.preview.update(state, document.instance, eye)

    def _steer(self, state: State, navigator: Navigator, area: Rectangle) -> None:
        navigator.look_through(state.camera)
        navigator.follow(state.display.follow)
        navigator.advance(min(imgui.get_io().delta_time, _LONGEST_STEP))
        while state.camera_requests:
            match request := state.camera_requests.pop(0):
                case CameraRequest.RESET | CameraRequest.FRAME_SELECTION if (
                    outline := self.preview.outline()
                ) is not None:
                    stages = state.of(Many).stages if request is CameraRequest.RESET else None
                    navigator.show(outline, _FIELD_PITCH, stages.viewing_distance if stages else math.inf)
                case CameraRequest.RESET:
                    navigator.reset()
                case CameraRequest.FRAME_SELECTION:
                    navigator.frame(state.selection.node)
                case _:
                    navigator.look_from(*_SIDES[request])
        self._pointer.update(navigator, state.display, area)
        state.display.follow = navigator.following

    def _point(self, context: ViewportContext, projection: Projection, bones_shown: bool) -> None:
        state, document = context.state, context.document
        inspecting = state.display.mode in WEIGHT_MODES and context.shows_mesh and context.alone
        reach = CLOSE_REACH if inspecting else REACH
        mouse = imgui.get_mouse_pos()
        pointer = (mouse.x, mouse.y)
        near = bones_near(Skeleton.shown(document.instance), self.places, pointer, reach) if bones_shown else []
        if self._pointer.clicked and inspecting and not near:
            state.weighting.vertex = vertex_at(document.instance, projection, pointer)
            if state.weighting.vertex is not None:
                return
        if self._pointer.clicked and extending():
            state.select(near[0] if near else None, extend=True)
        elif self._pointer.clicked:
            state.select(self._picker.click(near, pointer, state.selection.node))
        if near:
            # While cycling through overlaps, the nearest must not stay lit beside the chosen one.
            chosen = state.selection.node
            cycling = chosen in near and self._picker.rests_at(pointer)
            state.selection.hover(chosen if chosen is not None and cycling else near[0])


def _shot(context: ViewportContext, revision: int, size: tuple[int, int]) -> Shot:
    instance, display, navigator = context.document.instance, context.state.display, context.navigator
    # With no mesh on show the bones are the model, so they cannot be hidden.
    opacity = 1.0 if not context.shows_mesh else OVER_MESH if display.bones else 0.0
    if not context.alone:
        opacity = 0.0
    return Shot(
        instance,
        instance.pose,
        context.thing,
        revision,
        tuple((prop, (prop.pose, prop.world.tobytes())) for prop in context.props),
        navigator.orbit,
        navigator.through,
        display.orthographic,
        size,
        context.shows_mesh,
        context.state.look,
        tuple(overlay for tool in all_tools() for make in tool.overlays if (overlay := make(context)) is not None),
        Bones(instance, opacity, scale=context.scale, axes=context.state.posing.axes and context.alone),
    )
