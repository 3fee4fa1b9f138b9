"""Panes: further pictures in the viewport, each of an object that plays a clip of its own."""

import time
from collections.abc import Hashable
from concurrent.futures import Future
from dataclasses import replace
from functools import cached_property
from weakref import WeakKeyDictionary

from viewer.animation import ModelInstance
from viewer.animation.instance import preview_springs
from viewer.app.files.background import in_background
from viewer.app.files.opener import prepare_clips
from viewer.app.state.document import Document
from viewer.app.state.state import State
from viewer.app.ui.imgui_renderer import draw_texture
from viewer.app.ui.widgets import Rectangle
from viewer.app.viewport.canvas import Canvas
from viewer.app.viewport.framing_bounds import FramingBounds
from viewer.app.viewport.picture import Picture
from viewer.gpu.camera import View
from viewer.gpu.device.render_device import RenderDevice
from viewer.gpu.orbit import Orbit
from viewer.gpu.scene_view import camera_of, view_of
from viewer.model import Clip, RenderModel
from viewer.model.name_matching import labels
from viewer.scene.description import Mix, ObjectDescription, Offset, SceneDescription
from viewer.scene.evaluation import apply, seek
from viewer.scene.scene import Scene

Cast = tuple[tuple[ObjectDescription, RenderModel], ...]  # the first plays, and carries or wears the others


def cast_of(state: State, clip: Clip | None, other: Document | None = None) -> Cast:
    """The performer with all that it carries and wears, or else an `other` file alone, playing one clip."""
    performing = state.performing
    if other is not None:
        cast = [(ObjectDescription("other", other.source, in_place=performing.in_place), other.model)]
    else:
        family = state.description.family(performing.name)
        cast = [(state.description[one.name], one.model) for one in state.scene.objects if one.name in family]
    (lead, model), *rest = cast
    lead = replace(lead, parent=None, bone=None, offset=Offset(), visible=True, mix=Mix())
    label = None if clip is None else labels(model.clips)[clip.index]
    return ((replace(lead, clip=label, pose="rest" if clip is None else "clip"), model), *rest)


class PaneScene:
    """A cast made live, with instances of its own."""

    def __init__(self, cast: Cast) -> None:
        self.cast, self.scene = cast, Scene()
        self._objects = tuple(described for described, _ in cast)
        instances = {described.name: ModelInstance(model) for described, model in cast}
        for instance in instances.values():
            preview_springs(instance)
        apply(self.scene, SceneDescription(self._objects), instances)

    @cached_property
    def figure(self) -> FramingBounds:
        return FramingBounds(self.scene.objects[0].instance)

    def seek(self, seconds: float, *, springs: bool) -> None:
        for one in self.scene.objects:
            if one.model.dynamics:
                one.instance.springs = springs
        seek(self.scene, seconds)

    def picture(
        self, state: State, like: SceneDescription, orbit: Orbit, size: tuple[int, int], scale: float = 1.0
    ) -> tuple[Picture, View]:
        """With the look and the overlays of `like`, less any that name a bone which this model lacks."""
        nodes, wanted = labels(self.cast[0][1].nodes), like.overlays

        def known(bones: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(bone for bone in bones if nodes.find(bone) is not None)

        camera = replace(
            like.camera, yaw=orbit.yaw, pitch=orbit.pitch, target=orbit.target, distance=orbit.distance, through=None
        )
        description = SceneDescription(
            self._objects,
            camera=camera,
            look=replace(like.look, weights=known(like.look.weights)),
            overlays=replace(wanted, trails=known(wanted.trails), bone_names=False, ghost=None),
        )
        environment = state.environment.environment if state.environment else None
        shown = view_of(self.scene, description, environment=environment, scale=scale)
        bounds = shown.bounds()
        view = camera_of(self.scene, description, size[0] / size[1], bounds).resolve(size, self.scene.space, bounds)
        return Picture(shown, camera, size), view


class Baker:
    """Reads and retargets clips off the UI thread, one at a time, as panes come to need them."""

    def __init__(self) -> None:
        self._failures: WeakKeyDictionary[Clip, str] = WeakKeyDictionary()
        self._running: tuple[Clip, Future[None]] | None = None

    def obstacle(self, state: State, clip: Clip | None) -> str | None:
        """Why a clip cannot be played now, if it cannot. Ask on each frame."""
        if self._running is not None and self._running[1].done():
            (baked, future), self._running = self._running, None
            if (error := future.exception()) is not None:
                self._failures[baked] = str(error)
        if clip is None:
            return None
        if clip in self._failures:
            return self._failures[clip]
        if clip.ready:
            return None
        if self._running is None:
            self._running = clip, in_background("retargeting", lambda: prepare_clips([clip]))
        state.working = True
        return "Retargeting…" if clip.origin else "Reading…"


class Panes:
    """Their canvases, on the viewport's device. One that a frame does not show is released at its end."""

    def __init__(self, device: RenderDevice) -> None:
        self.baker = Baker()
        self._device = device
        self._canvases: dict[Hashable, Canvas] = {}
        self._shown: set[Hashable] = set()

    @property
    def settled(self) -> bool:
        return all(canvas.settled for canvas in self._canvases.values())

    def paint(self, state: State, key: Hashable, picture: Picture, view: View) -> None:
        if key not in self._canvases:
            self._canvases[key] = Canvas(self._device)
        canvas = self._canvases[key]
        canvas.show(picture, view, time.perf_counter())
        state.redraw |= not canvas.settled

    def show(self, key: Hashable, area: Rectangle, scale: float) -> None:
        """Whatever was last painted under a key."""
        if key in self._canvases:
            self._shown.add(key)
            draw_picture(self._canvases[key], area, scale)

    def end_frame(self) -> None:
        for key in self._canvases.keys() - self._shown:
            self._canvases.pop(key).release()
        self._shown = set()

    def release(self) -> None:
        self._shown = set()
        self.end_frame()


def pixel_size(area: Rectangle, scale: float) -> tuple[int, int]:
    left, top, right, bottom = (round(edge * scale) for edge in area)
    return max(right - left, 1), max(bottom - top, 1)


def draw_picture(canvas: Canvas, area: Rectangle, scale: float) -> None:
    left, top, right, bottom = (round(edge * scale) for edge in area)
    draw_texture(canvas.texture, (left, top, right, bottom), scale, canvas.opaque_framebuffer)
