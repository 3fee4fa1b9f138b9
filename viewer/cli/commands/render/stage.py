"""A model set up for a `Shot`, ready to be drawn at any moment of any clip."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from viewer.analysis.motion import in_place
from viewer.animation import ModelInstance
from viewer.animation.instance import is_adrift
from viewer.animation.vertex_springs import VertexSpringSolver
from viewer.cli.commands.render.mixing import Mixer
from viewer.cli.commands.render.motion import motion_overlays
from viewer.cli.commands.render.shot import ENVIRONMENT, TRANSPARENT, Shot
from viewer.cli.options import choosing
from viewer.gpu import Camera, Look, Renderer
from viewer.gpu.camera import DEFAULT_PITCH, DEFAULT_YAW
from viewer.gpu.overlays import BACKGROUNDS, Backdrop, Bones, Grid, GroundShadow, Sky
from viewer.gpu.overlays.names import BoneNames
from viewer.gpu.passes.overlay import Overlay
from viewer.gpu.renderer import scene_bounds
from viewer.gpu.shading.environment import Environment
from viewer.maths import Floats, Pixels
from viewer.model import Clip, RenderModel


class Stage:
    """Making one checks every name in the shot, and needs no OpenGL."""

    def __init__(self, model: RenderModel, shot: Shot) -> None:
        if shot.up is not None:
            model = replace(model, space=model.space.with_up(shot.up))
        self._shot = shot
        self._instance = _dressed(model, shot)
        self._mixer = Mixer(model, shot)
        self._camera_node = None if shot.camera is None else choosing.camera_node(model, shot.camera)
        self._trailed = choosing.bones(model, shot.trails)
        self._look = Look(
            mode=shot.mode,
            exposure=shot.exposure,
            light_turn=shot.light_turn,
            environment=None if shot.environment is None else Environment.from_hdr(shot.environment),
            scene_lights=shot.scene_lights,
            bones=choosing.bones(model, shot.weights),
        )
        self._scenery = [*self._background(), *self._ground()]
        self._swayer = VertexSpringSolver(self._instance) if VertexSpringSolver.wanted(model) else None
        self._held: Floats | None = None  # the box that a steady camera shows
        self._turning = False

    @property
    def sways(self) -> bool:
        return self._swayer is not None

    def hold(self, clip: Clip | None, times: Sequence[float], *, turning: bool) -> None:
        """Keep the camera steady from now on, showing all these moments, from any side if `turning`."""
        near: list[Floats] = []
        adrift: list[Floats] = []
        for time in times:
            self.pose(clip, time)
            (adrift if is_adrift(self._instance) else near).extend(self._motion()[1])
        corners = near or adrift
        self._held, self._turning = np.array([np.min(corners, axis=0), np.max(corners, axis=0)]), turning

    def pose(self, clip: Clip | None, time: float, elapsed: float = 0.0) -> None:
        """Springs swing on for `elapsed` seconds."""
        if self._shot.pose == "clip":
            self._mixer.pose(self._instance, clip, time)
        if elapsed and self._swayer is not None:
            self._swayer.advance(elapsed)

    def draw(self, renderer: Renderer, turn: float = 0.0) -> Pixels:
        """The pose; its bones if it has neither a mesh nor an emitter. The camera goes `turn` degrees round."""
        instance = self._instance
        has_mesh = any(instance.pose.visible[placed.node] and placed.mesh.parts for placed in instance.model.placements)
        bones = self._bones(wanted=self._shot.bones or not (has_mesh or instance.model.emitters))
        motion, bounds = self._motion()
        camera = self._camera(renderer.size[0] / renderer.size[1], bounds if self._held is None else self._held, turn)
        return renderer.render(self._things(), camera, look=self._look, overlays=[*self._scenery, *motion, *bones])

    def _motion(self) -> tuple[list[Overlay], Floats]:
        return motion_overlays(self._instance, self._shot, self._trailed, scene_bounds(self._things()))

    def _things(self) -> list[ModelInstance]:
        return [self._instance, *self._mixer.carried(self._instance)]

    def _bones(self, *, wanted: bool) -> list[Overlay]:
        shot, instance = self._shot, self._instance
        bones = Bones(instance, axes=shot.bone_axes)
        return [bones, BoneNames(instance)] if shot.bone_names else [bones] if wanted or shot.bone_axes else []

    def _camera(self, aspect: float, bounds: Floats, turn: float) -> Camera:
        if self._camera_node is not None:
            return Camera.from_node(self._instance, self._camera_node)
        yaw, pitch = self._shot.view or (DEFAULT_YAW, DEFAULT_PITCH)

        def framing(angle: float) -> Camera:
            return Camera.framing(bounds, self._instance.model.space, aspect, yaw=yaw + angle, pitch=pitch)

        def distance(camera: Camera) -> float:
            return math.dist(camera.position, camera.target)

        camera = framing(turn)
        if self._turning:  # as far off as the widest side needs, or the model would seem to breathe
            scale = max(distance(framing(angle)) for angle in range(0, 360, 10)) / distance(camera)
            camera.position = camera.target + np.subtract(camera.position, camera.target) * scale
        return camera

    def _background(self) -> list[Overlay]:
        background = self._shot.background
        if background is None:
            return [Backdrop()]
        if isinstance(background, int):
            return [Backdrop(background, background)]
        if background == ENVIRONMENT:
            return [Sky(look=self._look, space=self._instance.model.space)]
        return [] if background == TRANSPARENT else [BACKGROUNDS[background]]

    def _ground(self) -> list[Overlay]:
        if not (self._shot.grid or self._shot.shadow):
            return []
        ground = Grid.under(self._instance.model)
        overlays: list[Overlay] = [ground] if self._shot.grid else []
        if self._shot.shadow:
            overlays.append(GroundShadow(self._things(), ground, self._shot.light_turn))
        return overlays


def _branches(model: RenderModel, bones: Sequence[str]) -> frozenset[int]:
    return model.hierarchy.branches(choosing.bones(model, bones))


def _dressed(model: RenderModel, shot: Shot) -> ModelInstance:
    instance = ModelInstance(model)
    instance.adjustment = in_place if shot.in_place else None
    instance.influence_cap = shot.max_influences
    instance.rests_in_bind_pose = shot.pose == "bind"
    others = set(range(len(model.nodes))) - _branches(model, shot.isolate) if shot.isolate else ()
    instance.hidden_bones = _branches(model, shot.hide).union(others)
    if shot.variant is not None:
        instance.variant = choosing.position("variant", shot.variant, [variant.name for variant in model.variants])
    if shot.level not in (None, "0"):
        instance.level = choosing.position("detail level", str(shot.level), [level.name for level in model.levels])
    for name, weight in shot.morphs:
        for node, channel in choosing.morph_channels(model, name):
            instance.set_morph(node, channel, weight)
    return instance
