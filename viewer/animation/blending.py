"""Blending: several clips sampled at once, and mixed by weight."""

import math
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from viewer.animation.pose import Pose
from viewer.animation.rig import ClipKey, find_clip, layout_of, sampler_of
from viewer.maths import Floats, quaternions
from viewer.model import Clip, Node, RenderModel
from viewer.model.lean_dataclass import dataclass

NodeKey = Node | str | int
Mask = NodeKey | Iterable[NodeKey] | None


class Layer(NamedTuple):
    """A clip in a blend. Its own time is `start`, plus `rate` times the blend's."""

    clip: Clip | None  # None is the rest pose
    weight: float = 1.0
    start: float = 0.0
    rate: float = 1.0
    loops: bool = False  # or else its ends hold

    def times(self, times: Floats) -> Floats:
        own: Floats = times if (self.start, self.rate) == (0, 1) else self.start + self.rate * times
        if self.loops and self.clip and (duration := self.clip.duration):
            return np.where((own < 0) | (own > duration), own % duration, own)
        return own

    def pose(self, model: RenderModel, times: Floats) -> Pose:
        if self.clip is None:
            layout = layout_of(model)
            return Pose(layout, np.broadcast_to(layout.rest, (*times.shape, len(layout.rest))))
        return sampler_of(model, self.clip).pose(self.times(times))


@dataclass(frozen=True)
class Blend:
    """What an instance plays, whatever the time. Within the mask, the layers by weight; outside it, the first alone."""

    clip: Clip | None  # whose time the blend runs by
    layers: tuple[Layer, ...]
    mask: frozenset[int] | None = None  # node indices
    overriding: tuple[Layer, ...] = ()  # each at full weight on whatever its clip changes, over all before it

    @classmethod
    def of(cls, clip: Clip | None) -> "Blend":
        """One clip alone."""
        return cls(clip, (Layer(clip),))

    @classmethod
    def at(
        cls, model: RenderModel, layers: Iterable[tuple[ClipKey, float, float]], mask: Mask
    ) -> "tuple[Blend, float]":
        """From (clip, time, weight) layers: a blend, and the time at which it shows them."""
        given = [Layer(find_clip(model, clip), float(weight), float(time)) for clip, time, weight in layers]
        if not all(0 <= layer.weight < math.inf and not math.isnan(layer.start) for layer in given):
            raise ValueError("each layer needs a time, and a finite weight of zero or more")
        if not any(layer.weight for layer in given):
            raise ValueError("a blend needs a layer with some weight")
        nodes = None if mask is None else _subtrees(model, mask)
        lead = cls(None, tuple(given), nodes).lead
        time = min(max(lead.start, 0.0), lead.clip.duration) if lead.clip else 0.0
        return cls(lead.clip, tuple(layer._replace(start=layer.start - time) for layer in given), nodes), time

    @cached_property
    def is_one_clip(self) -> bool:
        return self == Blend.of(self.clip)

    @cached_property
    def lead(self) -> Layer:
        """What cannot be mixed, such as visibility and particles, follows this layer."""
        return self.layers[0] if self.mask is not None else max(self.layers, key=lambda layer: layer.weight)

    def pose(self, model: RenderModel, times: Floats) -> Pose:
        pose = self.lead.pose(model, times)
        if len(self.layers) > 1:
            pose = self._mixed(model, times, pose)
        for layer in self.overriding:
            assert layer.clip is not None
            over, columns = layer.pose(model, times), sampler_of(model, layer.clip).changed_columns
            values = pose.values.copy()
            values[..., columns] = over.values[..., columns]
            pose = Pose(layout_of(model), values, {**pose.properties, **over.properties})
        return pose

    def _mixed(self, model: RenderModel, times: Floats, lead: Pose) -> Pose:
        layout = layout_of(model)
        width = len(layout.rest)
        values, rotations, total = lead.values[..., :width].copy(), lead.rotations, 0.0
        for layer in self.layers:
            if layer.weight:
                pose, total = lead if layer is self.lead else layer.pose(model, times), total + layer.weight
                values += (pose.values[..., :width] - values) * (layer.weight / total)
                rotations = quaternions.slerp(rotations, pose.rotations, np.array([layer.weight / total]))
        layout.per_node(values, "rotation")[...] = rotations
        layout.per_node(values, "visible")[..., 0] = lead.visible
        if self.mask is not None:
            outside = np.flatnonzero(~np.isin(layout.column_nodes, list(self.mask)))
            values[..., outside] = lead.values[..., outside]
        return Pose(layout, values, lead.properties)


def _subtrees(model: RenderModel, mask: NodeKey | Iterable[NodeKey]) -> frozenset[int]:
    if isinstance(mask, np.ndarray) and mask.dtype == bool:
        if mask.shape != (len(model.nodes),):
            raise ValueError(f"a mask has one flag for each of the {len(model.nodes)} nodes, not {mask.shape}")
        return frozenset(np.flatnonzero(mask).tolist())
    nodes = mask if isinstance(mask, Iterable) and not isinstance(mask, str) else [mask]
    return model.hierarchy.branches(map(model.nodes.index, nodes))
