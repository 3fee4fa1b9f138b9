"""Other rules of scale inheritance, told with glTF's one: the matrix product.

A node that does not simply multiply gets a parent that takes over its translation and undoes the scale above it.
"""

from collections.abc import Callable

import numpy as np

from viewer.maths import Floats
from viewer.model import RenderModel

_SAME = 1e-5
_SMALLEST = 1e-6  # a scale of zero could not be undone


class Scaling:
    def __init__(self, model: RenderModel) -> None:
        self.undone: dict[int, int] = {}  # for each node that needs the extra parent, its own parent
        self._whole: list[tuple[int, ...]] = []  # the nodes whose scales multiply to the one along a node's axes
        self._divisors: set[int] = set()
        if model.inheritance is None:
            return
        scaled, uneven = _scaled_nodes(model)
        for node in model.nodes:
            own = (node.index,) if node.index in scaled else ()
            if node.parent is None or model.inheritance.modes[node.index] == "full":
                self._whole.append(own)
                continue
            above = self._whole[node.parent.index]
            passed = (
                above
                if model.inheritance.modes[node.index] == "aligned"
                else tuple(n for n in above if n != node.parent.index)
            )
            self._whole.append((*passed, *own))
            if passed != above or uneven.intersection(above):
                self.undone[node.index] = node.parent.index
        self._divisors = {source for parent in self.undone.values() for source in self._whole[parent]}

    def sources(self, node: int) -> tuple[int, ...]:
        return self._whole[node]

    def product(self, node: int, scale_of: Callable[[int], Floats]) -> Floats:
        """The whole scale along a node's axes."""
        whole = np.ones(3)
        for source in self._whole[node]:
            whole = whole * self.invertible(source, scale_of(source))
        return whole

    def invertible(self, node: int, scale: Floats) -> Floats:
        """A node's own scale, kept from zero if something divides by it."""
        if node not in self._divisors:
            return scale
        return np.where(np.abs(scale) < _SMALLEST, _SMALLEST, scale)


def _scaled_nodes(model: RenderModel) -> tuple[set[int], set[int]]:
    """Those whose scale is ever other than 1, and those where it ever differs between axes."""
    values = [(node, scale[None]) for node, scale in enumerate(model.rest.scales)]
    tracks = (track for clip in model.clips for track in clip.tracks if track.moves_node and track.name == "scale")
    for track in tracks:
        values.append((track.item, track.key_values))
        if track.interpolation == "cubic":
            values.append((track.item, 1 + track.values[:, ::2].reshape(-1, 3)))
    scaled = {node for node, rows in values if np.abs(rows - 1).max() > _SAME}
    return scaled, {node for node, rows in values if (np.ptp(rows, axis=1) > _SAME * np.abs(rows[:, 0])).any()}
