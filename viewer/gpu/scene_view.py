"""What a picture of a described scene shows. The window and `render` both draw this, so they agree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import cast
from weakref import WeakKeyDictionary

import numpy as np

from viewer.analysis.motion import root_motion
from viewer.animation import ModelInstance
from viewer.animation.blending import Blend, Layer
from viewer.gpu.camera import Camera, world_in
from viewer.gpu.look import Look, Mode, Tint
from viewer.gpu.orbit import Orbit
from viewer.gpu.overlays import (
    BACKGROUNDS,
    Backdrop,
    Bones,
    Ghost,
    Grid,
    GroundShadow,
    OnionSkins,
    RootPath,
    Sky,
    Trails,
)
from viewer.gpu.overlays.bones import OVER_MESH
from viewer.gpu.overlays.names import BoneNames
from viewer.gpu.passes.drawable import Drawable
from viewer.gpu.passes.overlay import Overlay
from viewer.gpu.renderer import bounds_in
from viewer.gpu.shading.environment import Environment
from viewer.maths import Floats
from viewer.maths.arrays import box_around
from viewer.maths.transforms import transform_points
from viewer.model import RenderModel, Space
from viewer.model.name_matching import labels
from viewer.scene.description import ENVIRONMENT, TRANSPARENT, CameraDescription, SceneDescription
from viewer.scene.evaluation import camera_node, subject_of
from viewer.scene.scene import Scene, SceneObject

_GHOST_COLOUR = 0xE879F9  # unlike the onion skins, the bones and the selection
_GHOST_OPACITY = 0.35

_grounds: WeakKeyDictionary[RenderModel, Grid] = WeakKeyDictionary()


@dataclass(frozen=True)
class SceneView:
    """All that decides a picture but its camera and size. Equal views look the same."""

    space: Space
    drawables: tuple[Drawable, ...]  # the subject first, since the look's bones and tints are the first one's
    look: Look
    scenery: tuple[Overlay, ...]
    bones: Bones  # the subject's
    framed: tuple[Drawable, ...]  # what the camera must reach, drawn or not
    revisions: tuple[object, ...]  # these tell when one of them has moved

    @property
    def overlays(self) -> list[Overlay]:
        return [*self.scenery, *([self.bones] if self.bones.opacity else [])]

    def bounds(self) -> Floats:
        """(2, 3) round the models."""
        return bounds_in(self.space, self.framed)

    def framing_bounds(self) -> Floats:
        """(2, 3) round the models, their onion skins and their paths."""
        points = [self.bounds()]
        for overlay in self.scenery:
            if isinstance(overlay, OnionSkins) and (ghosts := overlay.ghosts()):
                points.append(bounds_in(self.space, [ghost.instance for ghost in ghosts]))
            elif isinstance(overlay, RootPath | Trails):
                own = overlay.points() if isinstance(overlay, RootPath) else overlay.points()[1].reshape(-1, 3)
                points.append(transform_points(own, world_in(self.space, overlay.instance)))
        return box_around(np.concatenate(points))


def ground_of(model: RenderModel) -> Grid:
    """Finding it poses the mesh, so any thread may ask ahead."""
    if model not in _grounds:
        _grounds[model] = Grid.under(model)
    return _grounds[model]


def view_of(
    scene: Scene,
    description: SceneDescription,
    *,
    environment: Environment | None = None,
    ghost: ModelInstance | None = None,
    scale: float = 1.0,
    tints: tuple[Tint, ...] = (),
    stand_in: Drawable | None = None,
) -> SceneView:
    """`environment` and `ghost` are those that the description names, already read. Raises `UnknownNameError`.

    `scale` is real pixels to a logical one. A `stand_in`, such as a crowd, is drawn in place of the objects.
    """
    subject, wanted, look = subject_of(scene, description.subject), description.overlays, description.look
    instance, nodes = subject.instance, labels(subject.model.nodes)
    shown: list[Drawable] = (
        [stand_in] if stand_in else [*sorted(scene.instances(), key=lambda one: one is not instance)]
    )
    marked = subject.shown and stand_in is None  # whether the subject is the first that is drawn
    shading = Look(
        cast(Mode, look.mode),
        look.exposure,
        look.light_turn,
        environment,
        look.scene_lights,
        tuple(map(nodes.index, look.weights)) if marked else (),
        tints if marked else (),
        self_shadows=look.self_shadows,
        ambient_occlusion=look.ambient_occlusion,
    )
    drawables = tuple(shown) if wanted.mesh else ()
    scenery = [*_background(look.background, shading, scene.space), *_ground(scene, description, drawables, scale)]
    if stand_in is None:
        scenery += _motion(scene, description, subject, ghost, scale)
        scenery += [BoneNames(instance)] if wanted.bone_names else []

    # With no mesh on show the bones are the model, so they cannot be hidden.
    over_mesh = wanted.mesh and (_has_mesh(instance) or any(one.fit for one in scene.objects if one.parent is subject))
    asked = wanted.bones or wanted.bone_names or wanted.bone_axes
    opacity = 0.0 if not marked else OVER_MESH * asked if over_mesh else 1.0
    bones = Bones(instance, opacity, scale=scale, axes=wanted.bone_axes and marked)
    framed = tuple(shown) or (instance,)
    revisions = tuple((one.revision, one.world.tobytes()) for one in (*framed, instance))
    return SceneView(scene.space, drawables, shading, tuple(scenery), bones, framed, revisions)


def orbit_of(camera: CameraDescription) -> Orbit | None:
    """None if the camera is left to frame the picture."""
    if camera.target is None or camera.distance is None:
        return None
    return Orbit(camera.target, camera.distance, camera.yaw, camera.pitch)


def camera_of(scene: Scene, description: SceneDescription, aspect: float, bounds: Floats, turn: float = 0.0) -> Camera:
    """`turn` degrees further round. One with no target frames the (2, 3) `bounds`. Raises `UnknownNameError`."""
    wanted = description.camera
    if wanted.through is not None:
        first = scene.objects[0].instance
        return Camera.from_node(first, camera_node(first.model, wanted.through))
    if (orbit := orbit_of(wanted)) is not None:
        return orbit.turned(turn, 0).camera(scene.space, orthographic=wanted.orthographic)
    camera = Camera.framing(bounds, scene.space, aspect, yaw=wanted.yaw + turn, pitch=wanted.pitch)
    return replace(camera, orthographic=wanted.orthographic)


def _has_mesh(instance: ModelInstance) -> bool:
    model, visible = instance.model, instance.pose.visible
    return bool(model.emitters) or any(visible[placed.node] and placed.mesh.parts for placed in model.placements)


def _background(background: str | int, look: Look, space: Space) -> list[Overlay]:
    if isinstance(background, int):
        return [Backdrop(background, background)]
    if background == ENVIRONMENT:
        return [Sky(look=look, space=space)]
    return [] if background == TRANSPARENT else [BACKGROUNDS[background]]


def _ground(
    scene: Scene, description: SceneDescription, casters: Sequence[Drawable], scale: float
) -> Iterator[Overlay]:
    wanted = description.overlays
    if wanted.grid:
        ground, orbit = ground_of(scene.objects[0].model), orbit_of(description.camera)
        yield replace(ground.around(orbit.target, orbit.height) if orbit else ground, scale=scale)
    if wanted.shadow and casters:
        yield GroundShadow(casters, ground_of(scene.objects[0].model), description.look.light_turn)


def _motion(
    scene: Scene, description: SceneDescription, subject: SceneObject, ghost: ModelInstance | None, scale: float
) -> Iterator[Overlay]:
    wanted, performer = description.overlays, scene.performer or subject
    instance = performer.instance
    if wanted.onion:
        motion = root_motion(instance.model, instance.clip)
        cycles = instance.adjustment is not None or motion is None or not motion.travels
        yield OnionSkins(instance, wanted.onion, wanted.onion_step, cycles, scale, scene.dependents_at)
    if ghost is not None:
        yield ghost_over(scene.objects[0], ghost, scene.space, scale)
    if wanted.root_path:
        yield RootPath(instance, ground_of(instance.model).centre[1], scale)
    if wanted.spring_bones:
        from viewer.gpu.overlays.springs import SpringBones

        yield from (SpringBones(one.instance, scale) for one in scene.objects if one.shown and one.model.dynamics)
    if wanted.trails:
        nodes = tuple(map(labels(subject.model.nodes).index, wanted.trails))
        if subject.fit is not None and subject.parent is not None:  # its bones go where the wearer's do
            worn = dict(zip(subject.fit.nodes.tolist(), subject.fit.host_nodes.tolist(), strict=True))
            subject, nodes = subject.parent, tuple(worn[node] for node in nodes if node in worn)
        if nodes:
            yield Trails(subject.instance, nodes, scale)


def ghost_over(subject: SceneObject, ghost: ModelInstance, space: Space, scale: float) -> Ghost:
    """Another version of an object, where it stands and playing its own versions of the same clips."""
    from viewer.analysis.diff import pair_clips
    from viewer.model.name_matching import match_nodes

    shown = subject.instance
    older = {new: old for old, new in pair_clips(ghost.model, shown.model) if new}
    blend, mask = shown.source.blend, None

    def theirs(layer: Layer) -> Layer:
        return layer._replace(clip=layer.clip and older.get(layer.clip))

    if blend.mask is not None:
        mask = frozenset(node for node, ours in match_nodes(ghost.model, shown.model).items() if ours in blend.mask)
    overriding = tuple(layer for layer in map(theirs, blend.overriding) if layer.clip)
    ghost.adjustment, ghost.springs = shown.adjustment, shown.springs
    ghost.play(
        Blend(blend.clip and older.get(blend.clip), tuple(map(theirs, blend.layers)), mask, overriding), shown.time
    )
    ghost.world = space.axes_to(ghost.space) @ ghost.space.conversion_to(shown.space) @ subject.matrix
    return Ghost(ghost, _GHOST_COLOUR, _GHOST_OPACITY, "over", scale)
