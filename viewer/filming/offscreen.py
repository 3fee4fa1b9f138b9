"""Draws a described scene with no window: one pose, or many under a steady camera."""

import math
from collections.abc import Sequence

import numpy as np

from viewer.animation import ModelInstance
from viewer.gpu import Camera, Renderer
from viewer.gpu.camera import View
from viewer.gpu.scene_view import SceneView, camera_of, orbit_of, view_of
from viewer.gpu.shading.environment import Environment
from viewer.maths import Floats, Pixels
from viewer.scene import evaluation
from viewer.scene.description import SceneDescription
from viewer.scene.scene import SceneObject


class OffscreenScene:
    """Making one reads every file and checks every name, and needs no OpenGL."""

    def __init__(self, description: SceneDescription, read: evaluation.Reader) -> None:
        self.description, self.scene = description, evaluation.realize(description, read)
        panorama, ghost = description.look.environment, description.overlays.ghost
        self._environment = None if panorama is None else Environment.from_hdr(panorama)
        self._ghost = None if ghost is None else ModelInstance(read(ghost))
        self.springs = [one.springs for one in self.scene.objects if one.springs is not None and description.springs]
        self._held: Floats | None = None  # the box that a steady camera shows
        self._turning = False
        self.last_view: View | None = None  # of the last picture
        self._camera(1.0, self._view().bounds(), 0.0)  # raises for an unknown bone or camera

    @property
    def performer(self) -> SceneObject:
        """The object whose clip gives the time."""
        return self.scene.performer or self.scene.objects[0]

    def hold(self, times: Sequence[float], *, turning: bool) -> None:
        """Keep the camera steady from now on, showing all these moments, from any side if `turning`."""
        self._held = evaluation.bounds_over(self.scene, times, lambda: self._view().framing_bounds())
        self._turning = turning

    def seek(self, time: float, elapsed: float = 0.0) -> None:
        """Springs swing on for `elapsed` seconds."""
        evaluation.seek(self.scene, time)
        for springs in self.springs if elapsed else ():
            springs.advance(elapsed)

    def draw(self, renderer: Renderer, turn: float = 0.0) -> Pixels:
        """The camera goes `turn` degrees round."""
        view = self._view()
        bounds = view.framing_bounds() if self._held is None else self._held
        camera = self._camera(renderer.size[0] / renderer.size[1], bounds, turn)
        eye = camera.resolve(renderer.size, self.scene.space, bounds).view
        if evaluation.follow_camera(self.scene, self.description, eye):
            view = self._view()
        self.last_view = camera.resolve(renderer.size, self.scene.space, view.bounds())
        return renderer.render_view(view, camera)

    def _view(self) -> SceneView:
        return view_of(self.scene, self.description, environment=self._environment, ghost=self._ghost)

    def _camera(self, aspect: float, bounds: Floats, turn: float) -> Camera:
        def at(angle: float) -> Camera:
            return camera_of(self.scene, self.description, aspect, bounds, angle)

        def distance(camera: Camera) -> float:
            return math.dist(camera.position, camera.target)

        camera = at(turn)
        if self._turning and orbit_of(self.description.camera) is None:
            # As far off as the widest side needs, or the model would seem to breathe.
            scale = max(distance(at(angle)) for angle in range(0, 360, 10)) / distance(camera)
            camera.position = camera.target + np.subtract(camera.position, camera.target) * scale
        return camera
