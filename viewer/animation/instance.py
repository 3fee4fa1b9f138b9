"""One holder's pose of a shared model."""

import copy
import math
import weakref
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import replace
from typing import TypeVar

import numpy as np

from viewer.animation.appearance import Appearance
from viewer.animation.bind_pose import bind_pose
from viewer.animation.blending import Blend, Mask, NodeKey
from viewer.animation.deform import posed_triangles, posed_vertices
from viewer.animation.modifiers.overrides import Overrides
from viewer.animation.particles import Particles, adrift, framed_points, particles_at
from viewer.animation.pose import Pose
from viewer.animation.rig import ClipKey, bounds_of, find_clip, layout_of, pose_at
from viewer.maths import Floats
from viewer.model import Clip, Collection, Emitter, Lens, Light, Material, RenderModel, Skin, Space
from viewer.model.clips import Owner
from viewer.model.geometry import ArrayLike
from viewer.model.properties import with_values

Animated = TypeVar("Animated", Material, Light, Lens, Emitter)
Adjustment = Callable[[RenderModel, Clip | None, Pose], Pose]


class ModelInstance(Appearance):
    """A model with a clip and a time. Instances share the model and its GPU buffers, and never affect each other.

    Methods return copies; `pose` gives the same numbers read-only, without copying.
    """

    def __init__(self, model: RenderModel) -> None:
        super().__init__(model)
        self.world: Floats = np.eye(4)  # places the model in a picture; no other result includes it
        self._clip: Clip | None = None
        self._time = 0.0
        self._blend: Blend | None = None
        self._overrides = Overrides(model)
        self._sway_offsets: Mapping[tuple[int, int], Floats] = {}
        self._bind: Pose | None = None
        self._hidden_bones: frozenset[int] = frozenset()
        self._adjustment: Adjustment | None = None
        self._pose: Pose | None = None
        self._particles: tuple[Pose, tuple[Particles, ...]] | None = None
        self._bounds: tuple[Pose, Floats] | None = None

    @property
    def space(self) -> Space:
        return self.model.space

    @property
    def shadow_key(self) -> Hashable:
        """For the device: equal for as long as it casts the same shadow, `world` apart."""
        return weakref.ref(self.pose)

    @property
    def clip(self) -> Clip | None:
        return self._clip

    @property
    def time(self) -> float:
        return self._time

    def seek(self, clip: ClipKey, time: float = 0.0) -> None:
        """Pose by a clip, or None for the rest pose. `time` is in seconds: clamped, not looped."""
        if math.isnan(time):
            raise ValueError("the time is not a number")
        found = find_clip(self.model, clip)
        time = min(max(float(time), 0.0), found.duration) if found else 0.0
        if (found, time, None) != (self._clip, self._time, self._blend):
            self._clip, self._time, self._blend, self._pose = found, time, None, None

    def blend(self, layers: Iterable[tuple[ClipKey, float, float]], mask: Mask = None) -> None:
        """Pose by (clip, time, weight) layers, until the next `seek`. Weights are relative.

        `mask` names the tops of the subtrees to mix, or flags each node; the rest follow the first layer.
        """
        blend = Blend(self.model, layers, mask)
        if blend != self._blend:
            self.seek(blend.lead.clip, blend.lead.time)
            self._blend, self._pose = blend, None

    @property
    def pose(self) -> Pose:
        """The same object until the pose changes."""
        if self._pose is None:
            self._pose = self._blend.pose() if self._blend else pose_at(self.model, self._clip, np.array(self._time))
            if self._adjustment is not None:
                self._pose = self._adjustment(self.model, self._clip, self._pose)
            if self._bind is not None and self._clip is None:
                self._pose = copy.copy(self._bind)
            layout = layout_of(self.model)
            absent = {
                layout.column(node, "visible"): 0.0 for node in self.model.absent_nodes(self._variant, self._level)
            }
            if self._overrides.columns or absent:
                self._pose = self._pose.overridden(self._overrides.columns | absent, self._overrides.sheared)
        return self._pose

    @property
    def adjustment(self) -> Adjustment | None:
        """Changes each sampled pose before overrides apply, as `analysis.motion.in_place` does."""
        return self._adjustment

    @adjustment.setter
    def adjustment(self, adjustment: Adjustment | None) -> None:
        if adjustment is not self._adjustment:
            self._adjustment, self._pose = adjustment, None

    @property
    def sway_offsets(self) -> Mapping[tuple[int, int], Floats]:
        """By node and block, (n, 3) in the node's space. Vertex springs set them, and only pictures show them."""
        return self._sway_offsets

    @sway_offsets.setter
    def sway_offsets(self, offsets: Mapping[tuple[int, int], Floats]) -> None:
        self._sway_offsets = offsets
        self._pose = copy.copy(self._pose)  # pictures are cached by the pose's identity

    @property
    def rests_in_bind_pose(self) -> bool:
        """Set it, and with no clip the model takes the pose that its skins were bound in, not its rest pose."""
        return self._bind is not None

    @rests_in_bind_pose.setter
    def rests_in_bind_pose(self, wanted: bool) -> None:
        if wanted != self.rests_in_bind_pose:
            self._bind, self._pose = bind_pose(self.model) if wanted else None, None

    @property
    def hidden_bones(self) -> frozenset[int]:
        """Pictures leave out these nodes, their rigid meshes, and the skinned triangles that mostly follow them."""
        return self._hidden_bones

    @hidden_bones.setter
    def hidden_bones(self, nodes: Iterable[NodeKey]) -> None:
        indices = [*map(self.model.nodes.index, nodes)]
        self._hidden_bones = frozenset([*indices, *(self.model.mesh_holder(index).index for index in indices)])
        self._pose = copy.copy(self._pose)

    def override(
        self,
        node: NodeKey,
        translation: ArrayLike | None = None,
        rotation: ArrayLike | None = None,
        scale: ArrayLike | None = None,
    ) -> None:
        """Hold local values of a node over any clip, until `clear_overrides`. Those left out stay as they were."""
        self._overrides.hold_transform(self.model.nodes.index(node), translation, rotation, scale)
        self._pose = None

    def set_local_matrices(self, matrices: ArrayLike) -> None:
        """Override every node. `matrices` is (nodes, 4, 4), as from `local_matrices`; further rows are ignored."""
        self._overrides.hold_matrices(matrices)
        self._pose = None

    def clear_overrides(self, node: NodeKey | None = None) -> None:
        """Hand one node's transform, or every node's, back to the clip."""
        for index in self._overrides.moved_nodes() if node is None else [self.model.nodes.index(node)]:
            self._overrides.release_transform(index)
        self._pose = None

    def set_visible(self, node: NodeKey, visible: bool | None) -> None:
        """Show or hide a node's own mesh, whatever the clip says. None hands it back to the clip."""
        holder = self.model.mesh_holder(self.model.nodes.index(node))
        self._overrides.hold(layout_of(self.model).column(holder.index, "visible"), visible)
        self._pose = None

    def set_morph(self, node: NodeKey, channel: str | int, weight: float | None) -> None:
        """Hold one morph channel of a node's mesh, whatever the clip says. None hands it back to the clip."""
        found = self.model.mesh_holder(self.model.nodes.index(node))
        number = Collection("morph channel", found.mesh.channels if found.mesh else ()).index(channel)
        self._overrides.hold(layout_of(self.model).column(found.index, "weights") + number, weight)
        self._pose = None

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
        pieces = [
            posed_vertices(self.model, self.pose, placement, block, self._influence_cap)[:, : block.source_count]
            for placement in self.model.placements
            if placement.node == index
            for block in placement.mesh.blocks
        ]
        return np.concatenate(pieces, axis=1).reshape(-1, 3) if pieces else np.empty((0, 3))

    def triangles(self) -> Floats:
        """(n, 3, 3): all that is drawn as triangles, posed on the CPU, in model space."""
        return posed_triangles(self.model, self.pose, self._influence_cap)

    @property
    def particles(self) -> tuple[Particles, ...]:
        """Those alive now, a batch for each emitter. They depend on the clip and the time alone."""
        if self._particles is None or self._particles[0] is not self.pose:
            self._particles = self.pose, particles_at(self.model, self._clip, self._time, self.pose)
        return self._particles[1]

    def bounds(self) -> Floats:
        """(2, 3): a box that holds the posed model and its particles but for strays. No vertex is visited."""
        if self._bounds is None or self._bounds[0] is not self.pose:
            particles = framed_points(self.model, self.pose, self.particles)
            self._bounds = self.pose, bounds_of(self.model, self.pose, particles)
        return self._bounds[1].copy()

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

    def _appearance_changed(self) -> None:
        self._pose = None  # pictures are cached by the pose's identity


# For the window and the device, and so not methods: those are the public interface.


def overrides_of(instance: ModelInstance) -> Overrides:
    """To read only, since a change would not renew the pose."""
    return instance._overrides


def is_adrift(instance: ModelInstance) -> bool:
    """Whether only stray particles show. A camera that holds still for a clip passes over such moments."""
    return adrift(instance.model, instance.pose, instance.particles)


def changes_materials(instance: ModelInstance) -> bool:
    """Whether `instance.material` may differ from the model's own now."""
    return bool(instance._alpha_modes or instance.pose.properties)
