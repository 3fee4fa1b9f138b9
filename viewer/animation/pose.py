"""A model at one instant, or at many."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import Generic, TypeVar

import numpy as np

from viewer.maths import Bools, Floats, Ints, transforms
from viewer.maths.arrays import frozen
from viewer.maths.hierarchy import Hierarchy
from viewer.model import IDENTITY_JOINT, RenderModel, Target

revisions = itertools.count()  # whatever is drawn takes the next when its picture changes, so no two states share one


Value = TypeVar("Value")


class _Cached(Generic[Value]):
    """`functools.cached_property` without the lock that it has in Python 3.11.

    All poses would share that lock, so a frame would wait for another thread that is posing a whole clip.
    """

    def __init__(self, compute: Callable[["Pose"], Value]) -> None:
        self._compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, pose: "Pose | None", owner: object = None) -> Value:
        if pose is None:
            return self  # type: ignore[return-value]
        value = pose.__dict__[self._compute.__name__] = self._compute(pose)
        return value


class PoseLayout:
    """Where each value of a pose lies in one flat row, so that sampling is a single assignment per batch."""

    def __init__(self, model: RenderModel) -> None:
        rest, count = model.rest, len(model.nodes)
        self.node_count = count
        self.hierarchy, self.inheritance = model.hierarchy, model.inheritance
        self.rest = np.concatenate(
            [
                rest.translations.ravel(),
                rest.rotations.ravel(),
                rest.scales.ravel(),
                rest.visible,
                rest.weights,
            ]
        )
        self._starts = {"translation": (0, 3), "rotation": (3 * count, 4), "scale": (7 * count, 3)}
        self._starts["visible"] = (10 * count, 1)
        self._first_weights = {placed.node: 11 * count + placed.first_weight for placed in model.placements}

        weight_nodes = [placed.node for placed in model.placements for _ in placed.mesh.channels]
        by_property = [np.arange(count).repeat(width) for _, width in self._starts.values()]
        self.column_nodes = np.concatenate([*by_property, np.array(weight_nodes, np.intp)])

        self.joints = np.concatenate([np.empty(0, np.intp), *(skin.joints for skin in model.skins)])
        self.inverse_binds = np.concatenate([np.empty((0, 4, 4)), *(skin.inverse_binds for skin in model.skins)])
        self.identity_joints = np.flatnonzero(self.joints == IDENTITY_JOINT)

    def column(self, node: int, name: str) -> int:
        """Where a node's property starts."""
        if name == "weights":
            return self._first_weights[node]
        start, width = self._starts[name]
        return start + node * width

    def transform_columns(self, node: int) -> list[int]:
        """Those of a node's translation, rotation and scale, in that order."""
        spans = (self._starts[name] for name in ("translation", "rotation", "scale"))
        return [start + node * width + component for start, width in spans for component in range(width)]

    def per_node(self, values: Floats, name: str) -> Floats:
        """A (..., nodes, width) view of one property."""
        start, width = self._starts[name]
        return values[..., start : start + width * self.node_count].reshape(*values.shape[:-1], self.node_count, width)


class Pose:
    """A read-only snapshot. Sampled at many times, each array has those times' shape in front."""

    def __init__(
        self,
        layout: PoseLayout,
        values: Floats,
        properties: Mapping[Target, Floats] = MappingProxyType({}),
        sheared: Mapping[int, Floats] = MappingProxyType({}),
    ) -> None:
        self._layout = layout
        self._sheared = sheared  # local matrices that translation, rotation and scale cannot express
        self.values = frozen(values)
        self.properties = properties  # animated values of things other than nodes

    def overridden(self, columns: Mapping[int, float], sheared: Mapping[int, Floats]) -> "Pose":
        """A copy with some values replaced, by their columns in the layout."""
        values = self.values.copy()
        values[..., list(columns)] = list(columns.values())
        return Pose(self._layout, values, self.properties, dict(sheared))

    def with_properties(self, values: Floats, properties: Mapping[Target, Floats]) -> "Pose":
        """A copy with other values and properties."""
        return Pose(self._layout, values, properties, self._sheared)

    def with_rotations(self, nodes: Ints, rotations: Floats) -> "Pose":
        """A copy with other local rotations for some nodes."""
        values = self.values.copy()
        self._layout.per_node(values, "rotation")[..., nodes, :] = rotations
        return Pose(self._layout, values, self.properties, self._sheared)

    def with_world(self, world: Floats) -> "Pose":
        """A copy whose model-space matrices are given, and no longer follow from its local values."""
        pose = Pose(self._layout, self.values, self.properties, self._sheared)
        pose.world = frozen(world)
        return pose

    @property
    def translations(self) -> Floats:
        return self._layout.per_node(self.values, "translation")

    @property
    def rotations(self) -> Floats:
        return self._layout.per_node(self.values, "rotation")

    @property
    def scales(self) -> Floats:
        return self._layout.per_node(self.values, "scale")

    @_Cached
    def visible(self) -> Bools:
        return self.values[..., 10 * self._layout.node_count : 11 * self._layout.node_count] > 0.5

    @property
    def weights(self) -> Floats:
        """The morph channels of every placement, end to end."""
        return self.values[..., 11 * self._layout.node_count : len(self._layout.rest)]

    @_Cached
    def local(self) -> Floats:
        local = transforms.compose(self.translations, self.rotations, self.scales)
        if self._sheared:
            local[..., list(self._sheared), :, :] = list(self._sheared.values())
        return frozen(local)

    @_Cached
    def world(self) -> Floats:
        """(nodes, 4, 4) in model space."""
        if self._layout.inheritance is None:
            return frozen(self._layout.hierarchy.accumulate(self.local))
        unscaled = transforms.compose(self.translations, self.rotations, np.ones(3))
        for node, matrix in self._sheared.items():
            scale = self.scales[..., node, :, None]
            unscaled[..., node, :3, :3] = matrix[:3, :3] / np.where(scale == 0, 1, scale)
        return frozen(self._layout.inheritance.accumulate(unscaled, self.scales))

    def world_of(self, nodes: Sequence[int]) -> Floats:
        """Some rows of `world`. Where it can, it composes only the nodes above these, which a long take repays."""
        if "world" in vars(self) or self._sheared or self._layout.inheritance is not None:
            return self.world.take(nodes, -3)
        needed = np.flatnonzero(self._layout.hierarchy.lineages(nodes))
        parents = self._layout.hierarchy.parents[needed]
        local = transforms.compose(*(one.take(needed, -2) for one in (self.translations, self.rotations, self.scales)))
        world = Hierarchy(np.where(parents < 0, -1, needed.searchsorted(parents))).accumulate(local)
        return world.take(needed.searchsorted(nodes), -3)

    @_Cached
    def palette(self) -> Floats:
        """The matrices of every skin, end to end: from stored vertices to model space."""
        layout = self._layout
        joints = self.world.take(layout.joints, axis=-3)
        if len(layout.identity_joints):
            joints[..., layout.identity_joints, :, :] = np.eye(4)
        return frozen(layout.inverse_binds @ joints)

    @_Cached
    def matrices(self) -> Floats:
        """`world`, then `palette`: every matrix that may place a vertex."""
        return frozen(np.concatenate([self.world, self.palette], axis=-3))
