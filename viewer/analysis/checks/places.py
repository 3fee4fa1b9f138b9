"""Saying where in a model a fault is."""

from collections.abc import Iterator, Sequence

import numpy as np

from viewer.maths import Bools, Ints
from viewer.model import Finding, Placement, RenderModel, VertexBlock
from viewer.model.meshes import Part, by_primitive
from viewer.model.report import Place


class Piece:
    """One primitive of a placed mesh, however many draws it was split into."""

    def __init__(self, model: RenderModel, placement: Placement, parts: Sequence[Part]) -> None:
        self._model = model
        self.placement = placement
        self.parts = parts
        self.block: VertexBlock = parts[0].block

    def corners(self) -> Ints:
        """Its indices, counted in the block's vertices as the file has them."""
        return self._model.source_indices(self.parts)

    def drawn(self, marked: Bools) -> Ints:
        """Those of the block's marked vertices that it draws."""
        if not marked.any():
            return np.empty(0, np.intp)
        corners = self.corners()
        return np.unique(corners[marked[corners]])

    def place(self, message: str, value: float | None = None, vertices: "Ints | None" = None) -> Place:
        """`vertices` are the block's."""
        mesh, node, number = self.placement.mesh, self._model.nodes[self.placement.node], self.parts[0].primitive
        alone = len(self.parts) == len(mesh.parts)
        before = sum(block.source_count for block in mesh.blocks[: mesh.blocks.index(self.block)])
        rows = () if vertices is None else tuple((before + vertices).tolist())
        where = node.name if alone else f"{node.name}, part {number}"
        return Place(where, message, node.index, number, value=value, vertices=rows)


def pieces(model: RenderModel) -> Iterator[Piece]:
    """A mesh that is placed many times under one skin counts once."""
    seen = set()
    for placement in model.placements:
        if (placement.mesh, placement.skin) not in seen:
            seen.add((placement.mesh, placement.skin))
            yield from (Piece(model, placement, parts) for parts in by_primitive(placement.mesh.parts).values())


def graded(code: str, harmful: Sequence[Place], harmless: Sequence[Place] = ()) -> Iterator[Finding]:
    """A finding that lists the harmful places; failing any, info that lists the harmless ones."""
    if harmful:
        yield Finding.at(code, harmful)
    elif harmless:
        yield Finding.at(code, harmless, "info")
