"""The vertices of the subject that are singled out."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from viewer.gpu.look import Tint


class Vertex(NamedTuple):
    node: int  # that places its mesh
    number: int  # in the file's order
    copy: int = 0  # of a mesh that is drawn several times


@dataclass
class Weighting:
    vertex: Vertex | None = None  # the inspected one
    tints: tuple[Tint, ...] = ()

    def forget_vertices(self) -> None:
        """Their numbers mean nothing in another reading of a file."""
        self.vertex, self.tints = None, ()
