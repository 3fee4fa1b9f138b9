"""Mixing clips by weight."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from viewer.animation.pose import Pose
from viewer.animation.rig import ClipKey, find_clip, layout_of, pose_at
from viewer.maths import Bools, quaternions
from viewer.model import Clip, Node, RenderModel

NodeKey = Node | str | int
Mask = NodeKey | Iterable[NodeKey] | None


class Layer(NamedTuple):
    clip: Clip | None
    time: float
    weight: float


class Blend:
    """Within the mask, the layers by weight; outside it, the first layer alone."""

    def __init__(self, model: RenderModel, layers: Iterable[tuple[ClipKey, float, float]], mask: Mask) -> None:
        self._model = model
        self._layers = [Layer(find_clip(model, clip), float(time), float(weight)) for clip, time, weight in layers]
        if not all(0 <= layer.weight < math.inf and not math.isnan(layer.time) for layer in self._layers):
            raise ValueError("each layer needs a time, and a finite weight of zero or more")
        if not any(layer.weight for layer in self._layers):
            raise ValueError("a blend needs a layer with some weight")
        self._mask = None if mask is None else _subtrees(model, mask)
        # What cannot be mixed, such as visibility and particles, follows this one.
        self.lead = self._layers[0] if mask is not None else max(self._layers, key=lambda layer: layer.weight)

    def __eq__(self, other: object) -> bool:
        """Pictures are cached by the pose's identity, so the same blend must not make a new one."""
        return isinstance(other, Blend) and self._key() == other._key()

    def _key(self) -> tuple[list[Layer], bytes | None]:
        return self._layers, None if self._mask is None else self._mask.tobytes()

    def pose(self) -> Pose:
        model, layout = self._model, layout_of(self._model)
        poses = {layer: pose_at(model, layer.clip, np.array(layer.time)) for layer in self._layers}
        lead = poses[self.lead]
        values, rotations, total = lead.values[: len(layout.rest)].copy(), lead.rotations, 0.0
        for layer in self._layers:
            if layer.weight:
                total += layer.weight
                values += (poses[layer].values[: len(values)] - values) * (layer.weight / total)
                rotations = quaternions.slerp(rotations, poses[layer].rotations, np.array([layer.weight / total]))
        layout.per_node(values, "rotation")[:] = rotations
        layout.per_node(values, "visible")[:, 0] = lead.visible
        if self._mask is not None:
            outside = np.flatnonzero(~self._mask[layout.column_nodes])
            values[outside] = lead.values[outside]
        return Pose(layout, values, lead.properties)


def _subtrees(model: RenderModel, mask: NodeKey | Iterable[NodeKey]) -> Bools:
    if isinstance(mask, np.ndarray) and mask.dtype == bool:
        if mask.shape != (len(model.nodes),):
            raise ValueError(f"a mask has one flag for each of the {len(model.nodes)} nodes, not {mask.shape}")
        return mask.copy()
    tops = np.zeros(len(model.nodes), bool)
    nodes = mask if isinstance(mask, Iterable) and not isinstance(mask, str) else [mask]
    tops[[model.nodes.index(node) for node in nodes]] = True
    return model.hierarchy.with_descendants(tops)
