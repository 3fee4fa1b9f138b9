"""A skinned mesh as one surface: its vertices, their weights and their neighbours, across seams and parts."""

from functools import cached_property

import numpy as np

from viewer.analysis.weights import block_rows
from viewer.maths import Floats, Ints
from viewer.maths.corners import weld
from viewer.model import Placement, RenderModel


class SkinnedSurface:
    """Rows are the mesh's vertices in the file's order. A vertex that the file gave no weight has none here."""

    def __init__(self, model: RenderModel, placement: Placement) -> None:
        assert placement.skin is not None
        self.model, self.placement, self.skin = model, placement, placement.skin
        mesh, stored = placement.mesh, model.vertices
        shape = (mesh.vertex_count, max([1, *(block.influences for block in mesh.blocks)]))
        self.positions: Floats = np.empty((mesh.vertex_count, 3), np.float32)
        self.joints: Ints = np.zeros(shape, np.int32)  # positions in the skin, strongest first
        self.weights: Floats = np.zeros(shape, np.float32)
        for block, rows in block_rows(placement):
            own, lanes = slice(block.start, block.start + block.source_count), slice(block.influences)
            self.positions[rows] = stored.positions[own]
            if block.given_weights and stored.joints is not None and stored.weights is not None:
                self.joints[rows, lanes] = stored.joints[own, lanes].clip(max=len(self.skin.joints) - 1)
                self.weights[rows, lanes] = stored.weights[own, lanes] * (block.given_weights.sums > 0)[:, None]

    @cached_property
    def twins(self) -> Ints:
        """For each vertex, the one that stands for all at its position."""
        kept, numbers = weld(self.positions + np.float32(0))  # the sum makes -0 into 0
        twins: Ints = kept[numbers]
        return twins

    @cached_property
    def edges(self) -> Ints:
        """(2, n): the sides of its triangles, and a link from each vertex to its twin, each in both directions."""
        seam = np.flatnonzero(self.twins != np.arange(len(self.twins)))
        starts, ends = [seam], [self.twins[seam]]
        numbers = {block: block.source_rows() + rows.start for block, rows in block_rows(self.placement)}
        for part in self.placement.mesh.parts:
            if part.mode == "triangles":
                corners = numbers[part.block][self.model.indices[part.rows] - part.block.start]
                starts.append(corners)
                ends.append(np.roll(corners.reshape(-1, 3), 1, axis=1).ravel())
        return np.concatenate([*starts, *ends, *ends, *starts]).reshape(2, -1)
