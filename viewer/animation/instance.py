"""One holder's pose of a shared model."""

import copy
import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from viewer.animation.appearance import Appearance
from viewer.animation.bind_pose import bind_pose
from viewer.animation.blending import Blend, Mask, NodeKey
from viewer.animation.deform import posed_triangles, posed_vertices
from viewer.animation.evaluation import Modifier, PoseSource
from viewer.animation.modifiers.basic import Adjust, Adjustment, Override, Pin, Still
from viewer.animation.modifiers.overrides import Overrides
from viewer.animation.particles import Particles, adrift, framed_points, particles_at
from viewer.animation.pose import Pose, revisions
from viewer.animation.rig import ClipKey, bounds_of, find_clip, layout_of
from viewer.maths import Floats
from viewer.model import Clip, Collection, Emitter, Lens, Light, Material, RenderModel, Skin, Space
from viewer.model.clips import Owner
from viewer.model.geometry import ArrayLike
from viewer.model.properties import with_values

if TYPE_CHECKING:
    from viewer.animation.modifiers.dynamics import DynamicsState

Animated = TypeVar("Animated", Material, Light, Lens, Emitter)


class ModelInstance(Appearance):
    """A model with a clip and a time. Instances share the model and its GPU buffers, and never affect each other.

    Methods return copies; `pose` gives the same numbers read-only, without copying.
    """

    def __init__(self, model: RenderModel) -> None:
        super().__init__(model)
        self.world: Floats = np.eye(4)  # places the model in a picture; no other result includes it
        self.revision = next(revisions)  # changes whenever its picture would, `world` apart
        self._blend, self._time = Blend.of(None), 0.0
        self._adjustment: Adjustment | None = None
        self._bind: Still | None = None
        self._overrides = Overrides(model)
        self._expressions: Mapping[int, float] = {}
        self._gaze: tuple[float, ...] | None = None
        self._pin: Pin | None = None
        self._sway_offsets: Mapping[tuple[int, int], Floats] = {}
        self._hidden_bones: frozenset[int] = frozenset()
        self._springs, self._is_twin = True, False
        self._dynamics = _dynamics_of(model)
        # Worked out on demand.
        self._source: PoseSource | None = None
        self._pose: Pose | None = None
        self._particles: tuple[Particles, ...] | None = None
        self._bounds: Floats | None = None

    @property
    def space(self) -> Space:
        return self.model.space

    @property
    def clip(self) -> Clip | None:
        return self._blend.clip

    @property
    def time(self) -> float:
        return self._time

    def seek(self, clip: ClipKey, time: float = 0.0) -> None:
        """Pose by a clip, or None for the rest pose. `time` is in seconds: clamped, not looped."""
        found = find_clip(self.model, clip)
        alone = self._blend.clip is found and self._blend.is_one_clip
        self.play(self._blend if alone else Blend.of(found), time)

    def blend(self, layers: Iterable[tuple[ClipKey, float, float]], mask: Mask = None) -> None:
        """Pose by (clip, time, weight) layers, until the next `seek`. Weights are relative.

        `mask` names the tops of the subtrees to mix, or flags each node; the rest follow the first layer.
        """
        self.play(*Blend.at(self.model, layers, mask))

    def play(self, blend: Blend, time: float) -> None:
        """Pose by a blend, at a time that is clamped to its clip."""
        if math.isnan(time):
            raise ValueError("the time is not a number")
        time = min(max(float(time), 0.0), blend.clip.duration) if blend.clip else 0.0
        if blend is not self._blend and blend != self._blend:
            self._blend, self._time = blend, time
            self._changed()
        elif time != self._time:
            self._time = time
            self._moved()

    def at(self, time: float) -> "ModelInstance":
        """A twin at another time, to be drawn and dropped: it shares this one's overrides."""
        source, twin = self.source, copy.copy(self)
        twin._is_twin = True
        twin.play(source.blend, time)
        return twin

    @property
    def source(self) -> PoseSource:
        """What gives its pose at any time. The same object until anything but the time changes."""
        if self._source is None:
            self._source = PoseSource(self.model, self._blend, tuple(filter(None, self._modifiers())))
        return self._source

    def _modifiers(self) -> list[Modifier | None]:
        """In the order in which they apply."""
        layout, overrides = layout_of(self.model), self._overrides
        absent = {layout.column(node, "visible"): 0.0 for node in self.model.absent_nodes(self._variant, self._level)}
        return [
            self._adjustment and Adjust(self._adjustment),
            self._bind if self.clip is None else None,
            Override(overrides.columns | absent, dict(overrides.sheared)) if overrides.columns or absent else None,
            self._face(),
            *self._dynamic_modifiers(),
            self._pin,
        ]

    def _dynamic_modifiers(self) -> list[Modifier]:
        if self._dynamics is None:
            return []
        return self._dynamics.modifiers(self._blend, self._adjustment, self._overrides, springs=self._springs)

    def _face(self) -> Modifier | None:
        if not self._expressions and self._gaze is None:
            return None
        from viewer.animation.modifiers.expressions import Express

        return Express(self._expressions, self._gaze, dict(self._overrides.columns))

    @property
    def pose(self) -> Pose:
        if self._pose is None:
            if self._dynamics and self._dynamics.preview and not self._is_twin:
                self._dynamics.preview.time = self._time
            self._pose = self.source.pose(np.array(self._time))
        return self._pose

    def _changed(self) -> None:
        self._source = None
        self._moved()

    def _moved(self) -> None:
        self._pose = self._particles = self._bounds = None
        self.revision = next(revisions)

    @property
    def adjustment(self) -> Adjustment | None:
        """Changes each sampled pose before overrides apply, as `analysis.motion.in_place` does."""
        return self._adjustment

    @adjustment.setter
    def adjustment(self, adjustment: Adjustment | None) -> None:
        if adjustment is not self._adjustment:
            self._adjustment = adjustment
            self._changed()

    @property
    def springs(self) -> bool:
        """Whether spring bones swing. Without them a seek never steps through the clip."""
        return self._springs

    @springs.setter
    def springs(self, wanted: bool) -> None:
        if wanted != self._springs:
            self._springs = wanted
            self._changed()

    @property
    def sway_offsets(self) -> Mapping[tuple[int, int], Floats]:
        """By node and block, (n, 3) in the node's space. Vertex springs set them, and only pictures show them."""
        return self._sway_offsets

    @sway_offsets.setter
    def sway_offsets(self, offsets: Mapping[tuple[int, int], Floats]) -> None:
        self._sway_offsets, self.revision = offsets, next(revisions)

    @property
    def rests_in_bind_pose(self) -> bool:
        """Set it, and with no clip the model takes the pose that its skins were bound in, not its rest pose."""
        return self._bind is not None

    @rests_in_bind_pose.setter
    def rests_in_bind_pose(self, wanted: bool) -> None:
        if wanted != self.rests_in_bind_pose:
            self._bind = Still(bind_pose(self.model)) if wanted else None
            self._changed()

    def pin(self, pin: Pin | None) -> None:
        """Hold nodes in model space, over all else. A scene does this to the joints of a worn part."""
        if pin is not self._pin:
            self._pin = pin
            self._changed()

    @property
    def hidden_bones(self) -> frozenset[int]:
        """Pictures leave out these nodes, their rigid meshes, and the skinned triangles that mostly follow them."""
        return self._hidden_bones

    @hidden_bones.setter
    def hidden_bones(self, nodes: Iterable[NodeKey]) -> None:
        indices = [*map(self.model.nodes.index, nodes)]
        self._hidden_bones = frozenset([*indices, *(self.model.mesh_holder(index).index for index in indices)])
        self.revision = next(revisions)

    def override(
        self,
        node: NodeKey,
        translation: ArrayLike | None = None,
        rotation: ArrayLike | None = None,
        scale: ArrayLike | None = None,
    ) -> None:
        """Hold local values of a node over any clip, until `clear_overrides`. Those left out stay as they were."""
        self._overrides.hold_transform(self.model.nodes.index(node), translation, rotation, scale)
        self._changed()

    def set_local_matrices(self, matrices: ArrayLike) -> None:
        """Override every node. `matrices` is (nodes, 4, 4), as from `local_matrices`; further rows are ignored."""
        self._overrides.hold_matrices(matrices)
        self._changed()

    def clear_overrides(self, node: NodeKey | None = None) -> None:
        """Hand one node's transform, or every node's, back to the clip."""
        for index in self._overrides.moved_nodes() if node is None else [self.model.nodes.index(node)]:
            self._overrides.release_transform(index)
        self._changed()

    def release(self) -> None:
        """Hand all that is held back to the file: transforms, morphs, the face, visibility, dyes and alpha modes."""
        self._expressions, self._gaze = {}, None
        self._overrides, self._dyes, self._alpha_modes = Overrides(self.model), {}, {}
        self._changed()

    def set_visible(self, node: NodeKey, visible: bool | None) -> None:
        """Show or hide a node's own mesh, whatever the clip says. None hands it back to the clip."""
        holder = self.model.mesh_holder(self.model.nodes.index(node))
        self._overrides.hold(layout_of(self.model).column(holder.index, "visible"), visible)
        self._changed()

    def set_morph(self, node: NodeKey, channel: str | int, weight: float | None) -> None:
        """Hold one morph channel of a node's mesh, whatever the clip says. None hands it back to the clip."""
        found = self.model.mesh_holder(self.model.nodes.index(node))
        number = Collection("morph channel", found.mesh.channels if found.mesh else ()).index(channel)
        self._overrides.hold(layout_of(self.model).column(found.index, "weights") + number, weight)
        self._changed()

    def set_expression(self, expression: str | int, weight: float | None) -> None:
        """Hold one of `model.expressions`, clamped from 0 to 1, whatever the clip says. None hands it back."""
        index = self.model.expressions.index(expression)
        if weight is not None and math.isnan(weight):
            raise ValueError("the weight is not a number")
        others = {other: held for other, held in self._expressions.items() if other != index}
        self._expressions = others if weight is None else others | {index: min(max(float(weight), 0.0), 1.0)}
        self._changed()

    def look_at(self, target: ArrayLike | None) -> None:
        """Turn an avatar's eyes to a point in model space, if it has a look-at. None hands them back to the clip."""
        point = None if target is None else np.asarray(target, np.float64)
        if point is not None and (point.shape != (3,) or not np.isfinite(point).all()):
            raise ValueError(f"a target is 3 finite numbers, not {target!r}")
        gaze = None if point is None else tuple(point.tolist())
        if gaze != self._gaze and self.model.avatar and self.model.avatar.look_at:
            self._gaze = gaze
            self._changed()

    def local_matrices(self) -> Floats:
        """(nodes, 4, 4), each relative to its parent."""
        return self.pose.local.copy()

    def world_matrices(self) -> Floats:
        """(nodes, 4, 4) in model space."""
        return self.pose.world.copy()

    def skin_matrices(self, skin: Skin | str | int = 0) -> Floats:
        """(joints, 4, 4) in the file's joint order: inverse bind, then the joint's world matrix."""
        skins = self.model.skins
        return self.pose.palette[skins[skins.index(skin)].rows].copy()

    def node_positions(self) -> Floats:
        """(nodes, 3) in model space."""
        return self.pose.world[:, 3, :3].copy()

    def vertices(self, node: NodeKey) -> Floats:
        """(n, 3): the node's mesh, posed, in the file's vertex order, copy after copy. Empty if it has none."""
        index = self.model.mesh_holder(self.model.nodes.index(node)).index
        cap, skinning = self._influence_cap, self._skinning
        pieces = [
            posed_vertices(self.model, self.pose, placement, block, cap, skinning=skinning)[:, : block.source_count]
            for placement in self.model.placements
            if placement.node == index
            for block in placement.mesh.blocks
        ]
        return np.concatenate(pieces, axis=1).reshape(-1, 3) if pieces else np.empty((0, 3))

    def triangles(self) -> Floats:
        """(n, 3, 3): all that is drawn as triangles, posed on the CPU, in model space."""
        return posed_triangles(self.model, self.pose, self._influence_cap, self._skinning)

    @property
    def particles(self) -> tuple[Particles, ...]:
        """Those alive now, a batch for each emitter. They depend on the clip and the time alone."""
        if self._particles is None:
            lead = self._blend.lead
            time = min(max(float(lead.times(np.array(self._time))), 0.0), lead.clip.duration) if lead.clip else 0.0
            self._particles = particles_at(self.model, lead.clip, time, self.pose)
        return self._particles

    def bounds(self) -> Floats:
        """(2, 3): a box that holds the posed model and its particles but for strays. No vertex is visited."""
        if self._bounds is None:
            particles = framed_points(self.model, self.pose, self.particles) if self.model.emitters else ()
            self._bounds = bounds_of(self.model, self.pose, particles, self._influence_cap, self._skinning)
        return self._bounds.copy()

    def material(self, material: str | int) -> Material:
        """The material as the clip and `set_alpha_mode` have it; the model's own object if they leave it alone."""
        animated = self._animated("material", self.model.materials, material)
        mode = self._alpha_modes.get(self.model.materials.index(material))
        return animated if mode is None else replace(animated, alpha_mode=mode)

    def light(self, light: str | int) -> Light:
        return self._animated("light", self.model.lights, light)

    def camera(self, camera: str | int) -> Lens:
        return self._animated("camera", self.model.cameras, camera)

    def emitter(self, emitter: str | int) -> Emitter:
        return self._animated("emitter", self.model.emitters, emitter)

    def _animated(self, owner: Owner, records: Collection[Animated], key: str | int) -> Animated:
        index = records.index(key)
        values = {target.name: value for target, value in self.pose.properties.items() if target[:2] == (owner, index)}
        return with_values(records[index], values)


def _dynamics_of(model: RenderModel) -> "DynamicsState | None":
    if not model.dynamics:
        return None
    from viewer.animation.modifiers.dynamics import DynamicsState

    return DynamicsState(model)


# For the window and the device, and so not methods: those are the public interface.


def unsprung(model: RenderModel) -> ModelInstance:
    """An instance for measuring a clip, which should not wait for its spring bones."""
    instance = ModelInstance(model)
    instance.springs = False
    return instance


def pose_without_springs(instance: ModelInstance) -> Pose:
    """For an export, whose reader runs the springs itself."""
    if instance._dynamics is None:
        return instance.pose
    source = instance.source
    return replace(source, modifiers=instance._dynamics.without_springs(source.modifiers)).pose(np.array(instance.time))


def preview_springs(instance: ModelInstance, *, playing: bool = False) -> None:
    """From now on a pose never waits for its spring bones, and is provisional until `catch_up_springs` is done."""
    if instance._dynamics is not None and instance._dynamics.start_preview(playing=playing):
        instance._changed()


def catch_up_springs(instance: ModelInstance, seconds: float) -> bool:
    """Work for about so long towards the pose that `seek` would give. Returns whether another frame is wanted."""
    if instance._dynamics is None:
        return False
    more, stale = instance._dynamics.catch_up(seconds)
    if stale:
        instance._changed()
    return more or stale


def overrides_of(instance: ModelInstance) -> Overrides:
    """To read only, since a change would not renew the pose."""
    return instance._overrides


def held_expressions(instance: ModelInstance) -> Mapping[int, float]:
    return instance._expressions


def gaze_of(instance: ModelInstance) -> tuple[float, ...] | None:
    return instance._gaze


def is_adrift(instance: ModelInstance) -> bool:
    """Whether only stray particles show. A camera that holds still for a clip passes over such moments."""
    return adrift(instance.model, instance.pose, instance.particles)


def changes_materials(instance: ModelInstance) -> bool:
    """Whether `instance.material` may differ from the model's own now."""
    return bool(instance._alpha_modes or instance.pose.properties)
