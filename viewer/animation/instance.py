"""One holder's pose of a shared model."""

import copy
import math
import weakref
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import replace
from typing import TypeVar, get_args

import numpy as np

from viewer.animation.binding import bind_pose
from viewer.animation.blending import Blend, Mask
from viewer.animation.deform import checked_cap, posed_triangles, posed_vertices
from viewer.animation.particles import Particles, particles_at
from viewer.animation.pose import Pose
from viewer.animation.rig import ClipKey, bounds_of, find_clip, layout_of, pose_at
from viewer.maths import Floats, quaternions, transforms
from viewer.model import Clip, Collection, Emitter, Lens, Light, Material, Node, RenderModel, Skin, Space
from viewer.model.clips import Owner
from viewer.model.geometry import ArrayLike
from viewer.model.materials import AlphaMode
from viewer.model.properties import with_values

Animated = TypeVar("Animated", Material, Light, Lens, Emitter)
Adjustment = Callable[[RenderModel, Clip | None, Pose], Pose]


class ModelInstance:
    """A model with a clip and a time. Instances share the model and its GPU buffers, and never affect each other.

    Methods return copies; `pose` gives the same numbers read-only, without copying.
    """

    def __init__(self, model: RenderModel) -> None:
        self.model = model
        self.world: Floats = np.eye(4)  # places the model in a picture; no other result includes it
        self._clip: Clip | None = None
        self._time = 0.0
        self._blend: Blend | None = None
        self._variant: int | None = None
        self._level = 0
        self._influence_cap: int | None = None
        self._overrides: dict[int, float] = {}  # by column of the pose
        self._sway_offsets: Mapping[tuple[int, int], Floats] = {}
        self._bind: Pose | None = None
        self._hidden_bones: frozenset[int] = frozenset()
        self._dyes: dict[str, int] = {}
        self._alpha_modes: dict[int, AlphaMode] = {}
        self._sheared: dict[int, Floats] = {}
        self._adjustment: Adjustment | None = None
        self._pose: Pose | None = None
        self._particles: tuple[Pose, tuple[Particles, ...]] | None = None
        self._bounds: tuple[Pose, Floats] | None = None

    @property
    def space(self) -> Space:
        return self.model.space

    @property
    def shadow_key(self) -> Hashable:
        """Equal for as long as it casts the same shadow, `world` apart."""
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
            if self._overrides or absent:
                self._pose = self._pose.overridden(self._overrides | absent, self._sheared)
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
        """By node and block, (n, 3) in the node's space. A `Swayer` sets them, and only pictures show them."""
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
    def hidden_bones(self, nodes: Iterable[Node | str | int]) -> None:
        self._hidden_bones = frozenset(map(self.model.nodes.index, nodes))
        self._pose = copy.copy(self._pose)

    def override(
        self,
        node: Node | str | int,
        translation: ArrayLike | None = None,
        rotation: ArrayLike | None = None,
        scale: ArrayLike | None = None,
    ) -> None:
        """Hold local values of a node over any clip, until `clear_overrides`. Those left out stay as they were."""
        index, layout = self.model.nodes.index(node), layout_of(self.model)
        changes: dict[int, float] = {}
        for name, given, width in (("translation", translation, 3), ("rotation", rotation, 4), ("scale", scale, 3)):
            if given is not None:
                values: Floats = np.asarray(given, np.float64)
                if values.shape != (width,) or not np.isfinite(values).all():
                    raise ValueError(f"a {name} is {width} finite numbers, not {given!r}")
                values = quaternions.normalize(values) if name == "rotation" else values
                changes.update(enumerate(values.tolist(), layout.column(index, name)))
        self._overrides |= changes
        self._sheared.pop(index, None)
        self._pose = None

    def set_local_matrices(self, matrices: ArrayLike) -> None:
        """Override every node. `matrices` is (nodes, 4, 4), as from `local_matrices`; further rows are ignored."""
        count, layout = len(self.model.nodes), layout_of(self.model)
        given = np.array(matrices, np.float64, ndmin=1)[:count]
        if given.shape != (count, 4, 4) or not np.isfinite(given).all():
            raise ValueError(f"expected {count} finite 4x4 matrices, one for each node; found shape {given.shape}")
        parts = transforms.decompose(given)
        self._overrides.update(enumerate(np.concatenate(parts, axis=None).tolist(), layout.column(0, "translation")))
        exact = np.isclose(transforms.compose(*parts), given, atol=1e-12, rtol=1e-9).all(axis=(1, 2))
        self._sheared = {node: given[node] for node in np.flatnonzero(~exact).tolist()}
        self._pose = None

    def clear_overrides(self, node: Node | str | int | None = None) -> None:
        """Hand one node's transform, or every node's, back to the clip."""
        layout = layout_of(self.model)
        for index in self.overridden_nodes() if node is None else [self.model.nodes.index(node)]:
            self._sheared.pop(index, None)
            for column in layout.transform_columns(index):
                self._overrides.pop(column, None)
        self._pose = None

    def overridden_nodes(self) -> list[int]:
        """The indices of the nodes with a held translation, rotation or scale."""
        layout = layout_of(self.model)
        held = np.zeros(len(layout.rest))
        held[list(self._overrides)] = 1
        parts = [layout.per_node(held, name) for name in ("translation", "rotation", "scale")]
        return list(np.flatnonzero(np.concatenate(parts, axis=1).any(axis=1)).tolist())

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

    def vertices(self, node: Node | str | int) -> Floats:
        """(n, 3): the node's mesh, posed, in the file's vertex order, copy after copy. Empty if it has none."""
        index = self.model.nodes.index(node)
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
        """(2, 3): a box that holds the posed model and its particles, found without visiting its vertices."""
        if self._bounds is None or self._bounds[0] is not self.pose:
            self._bounds = self.pose, bounds_of(self.model, self.pose, [batch.extremes() for batch in self.particles])
        return self._bounds[1].copy()

    @property
    def variant(self) -> int | None:
        """The set of materials in use. Set it by name or index; None is the default set."""
        return self._variant

    @variant.setter
    def variant(self, variant: str | int | None) -> None:
        self._variant = None if variant is None else self.model.variants.index(variant)
        self._pose = None  # pictures are cached by the pose's identity

    @property
    def level(self) -> int:
        """The detail level in use, 0 being the fullest. Set it by name or index."""
        return self._level

    @level.setter
    def level(self, level: str | int) -> None:
        index = 0 if level == 0 else self.model.levels.index(level)
        if index != self._level:
            self._level, self._pose = index, None

    @property
    def influence_cap(self) -> int | None:
        """From 1 to 4: each vertex keeps so many of its strongest weights, rescaled, as in a game engine."""
        return self._influence_cap

    @influence_cap.setter
    def influence_cap(self, cap: int | None) -> None:
        if cap != self._influence_cap:
            self._influence_cap, self._pose = None if cap is None else checked_cap(cap), None

    def set_visible(self, node: Node | str | int, visible: bool | None) -> None:
        """Show or hide a node's own mesh, whatever the clip says. None hands it back to the clip."""
        self._override(layout_of(self.model).column(self.model.nodes.index(node), "visible"), visible)

    def set_morph(self, node: Node | str | int, channel: str | int, weight: float | None) -> None:
        """Hold one morph channel of a node's mesh, whatever the clip says. None hands it back to the clip."""
        self._override(self._morph_column(node, channel), weight)

    def morph_override(self, node: Node | str | int, channel: str | int) -> float | None:
        """The weight that `set_morph` holds a channel at, if any."""
        return self._overrides.get(self._morph_column(node, channel))

    def visibility_overrides(self) -> dict[int, bool]:
        """What `set_visible` holds, by node."""
        layout = layout_of(self.model)
        first, count = layout.column(0, "visible"), layout.node_count
        return {column - first: bool(held) for column, held in self._overrides.items() if 0 <= column - first < count}

    def weight_overrides(self) -> dict[int, float]:
        """What `set_morph` holds, by place in `pose.weights`."""
        first = len(layout_of(self.model).rest) - len(self.model.rest.weights)
        return {column - first: held for column, held in self._overrides.items() if column >= first}

    def _morph_column(self, node: Node | str | int, channel: str | int) -> int:
        found = self.model.nodes[self.model.nodes.index(node)]
        number = Collection("morph channel", found.mesh.channels if found.mesh else ()).index(channel)
        return layout_of(self.model).column(found.index, "weights") + number

    def _override(self, column: int, value: float | None) -> None:
        if value is None:
            self._overrides.pop(column, None)
        elif math.isfinite(value):
            self._overrides[column] = float(value)
        else:
            raise ValueError(f"the value must be finite, not {value}")
        self._pose = None

    def material(self, material: str | int) -> Material:
        """The material as the clip and `set_alpha_mode` have it; the model's own object if they leave it alone."""
        animated = self._animated("material", self.model.materials, material)
        mode = self._alpha_modes.get(self.model.materials.index(material))
        return animated if mode is None else replace(animated, alpha_mode=mode)

    @property
    def changes_materials(self) -> bool:
        """Whether `material` may differ from the model's own now."""
        return bool(self._alpha_modes or self.pose.properties)

    def set_alpha_mode(self, material: str | int, mode: AlphaMode | None) -> None:
        """Draw a material as "opaque", "mask" or "blend", whatever the file says. None hands it back to the file."""
        index = self.model.materials.index(material)
        if mode is None:
            self._alpha_modes.pop(index, None)
        elif mode in get_args(AlphaMode):
            self._alpha_modes[index] = mode
        else:
            raise ValueError(f"the alpha mode must be one of {', '.join(get_args(AlphaMode))}, not {mode!r}")
        self._pose = None

    @property
    def dyes(self) -> dict[str, int]:
        """The choices that `set_dye` has made, by name."""
        return dict(self._dyes)

    def dye(self, dye: str | int) -> int:
        """The number of the colour that one of `model.dyes` has."""
        found = self.model.dyes[dye]
        return self._dyes.get(found.name, found.default)

    def set_dye(self, dye: str | int, choice: int | None) -> None:
        """Give one of `model.dyes` a colour by its number, in every texture. None is the default colour."""
        found = self.model.dyes[dye]
        if choice is None:
            self._dyes.pop(found.name, None)
        elif choice in range(len(found.ramps)):
            self._dyes[found.name] = int(choice)
        else:
            raise ValueError(f"{found.name} has colours 0 to {len(found.ramps) - 1}, not {choice}")
        self._pose = None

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
