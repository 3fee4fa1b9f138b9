"""Composing a hierarchy in which some nodes take their parent's scale in another way than by matrix product."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from viewer.maths import Floats
from viewer.maths.hierarchy import Hierarchy

# full: the matrices multiply, so a parent's uneven scale shears a turned child.
# aligned: the scales multiply axis by axis, and act along the child's own axes.
# compensated: the parent's own scale is left out, as by Maya's segment scale compensate.
# In each, the parent's scale still stretches the child's translation.
ScaleInheritance = Literal["full", "aligned", "compensated"]


class Inheritance:
    """Keeps each node's scale apart until the end, so that none is divided out and a scale of zero does no harm."""

    def __init__(self, hierarchy: Hierarchy, modes: Sequence[ScaleInheritance]) -> None:
        self._hierarchy = hierarchy
        sources: list[int] = []  # the node whose scale multiplies each node's own
        for parent, mode in zip(hierarchy.parents.tolist(), modes, strict=True):
            sources.append(-1 if parent < 0 or mode == "full" else parent if mode == "aligned" else sources[parent])
        self._sources = Hierarchy(np.array(sources, np.intp))
        self.modes = tuple(modes)
        self._children = np.flatnonzero(hierarchy.parents >= 0)
        self._apart = np.flatnonzero([modes[child] != "full" for child in self._children.tolist()])

    def accumulate(self, unscaled: Floats, scales: Floats) -> Floats:
        """Model-space matrices, from (..., nodes, 4, 4) local ones that lack their (..., nodes, 3) scales."""
        local = unscaled.copy()
        scales = self.pass_down(local[..., :3], scales)
        world = self._hierarchy.accumulate(local)
        world[..., :3, :3] *= scales[..., None]
        return world

    def pass_down(self, unscaled: Floats, scales: Floats) -> Floats:
        """Fold each parent's scale into its children's (..., nodes, 4, 3) matrices, in place.

        Returns the scales still to be applied, each along its node's axes, once the matrices have been accumulated.
        """
        scales = self._sources.products(scales)
        factors = scales.take(self._hierarchy.parents[self._children], -2)[..., None, :].repeat(4, -2)
        factors[..., self._apart, :3, :] = 1
        unscaled[..., self._children, :, :] *= factors
        return scales
