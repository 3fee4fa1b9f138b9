"""Which vertex of one mesh is which of another."""

from functools import cached_property

import numpy as np

from viewer.analysis.diff.pairing import Pairing
from viewer.animation.deform import posed_vertices
from viewer.animation.pose import Pose
from viewer.maths import Floats, Ints, transforms
from viewer.model import Placement, RenderModel
from viewer.words import counted

_CELL_HASH = np.array([0x1E3779B97F4A7C15, 0x42B2AE3D27D4EB4F, 0x165667B19E3779F9])


class RestingMesh:
    """A placed mesh at rest, in A's axes and unit. Arrays have a row for each of the file's vertices."""

    def __init__(self, model: RenderModel, pose: Pose, placed: Placement, to_a: Floats) -> None:
        self.model, self.placed, self._pose, self._to_a = model, placed, pose, to_a
        blocks = placed.mesh.blocks
        self.rows: Ints = np.concatenate([block.start + np.arange(block.source_count) for block in blocks])
        posed = [posed_vertices(model, pose, placed, block)[0, : block.source_count] for block in blocks]
        self.points = transforms.transform_points(np.concatenate(posed), to_a)

    def corners(self) -> Ints:
        return np.concatenate([self.model.indices[part.rows] - part.block.start for part in self.placed.mesh.parts])

    def influences(self, vertices: Ints) -> tuple[Ints, Floats]:
        """Nodes and weights. A rigid vertex follows the mesh's node."""
        stored, rows, skin = self.model.vertices, self.rows[vertices], self.placed.skin
        if skin is None or stored.joints is None or stored.weights is None:
            return np.full((len(rows), 1), self.placed.node), np.ones((len(rows), 1))
        return skin.joints.take(stored.joints[rows], mode="clip"), stored.weights[rows]

    def offsets(self, target: int) -> Floats:
        """(n, 3): how a morph target moves the stored positions."""
        pieces = []
        for block in self.placed.mesh.blocks:
            offsets = np.zeros((block.count, 3))
            if target < len(block.morphs) and (morph := block.morphs[target]).positions is not None:
                offsets[morph.vertices] = morph.positions
            pieces.append(offsets[: block.source_count])
        return np.concatenate(pieces)

    def carried(self, offsets: Floats) -> Floats:
        """Offsets from the stored positions, as offsets from `points`."""
        carried: Floats = np.einsum("ni,nij->nj", offsets, self._linear) @ self._to_a[:3, :3]
        return carried

    @cached_property
    def _linear(self) -> Floats:
        stored, skin, pieces = self.model.vertices, self.placed.skin, []
        for block in self.placed.mesh.blocks:
            if skin is None or not block.influences or stored.joints is None or stored.weights is None:
                pieces.append(np.tile(self._pose.world[self.placed.node, :3, :3], (block.source_count, 1, 1)))
            else:
                rows = slice(block.start, block.start + block.source_count)
                joints = self._pose.palette[skin.rows, :3, :3].take(stored.joints[rows], axis=0, mode="clip")
                pieces.append(np.einsum("nl,nlij->nij", stored.weights[rows], joints))
        return np.concatenate(pieces)


class VertexPairs:
    """Vertex `in_old[i]` is `in_new[i]`. They pair by number if the order was kept, and otherwise by position."""

    def __init__(self, pairing: Pairing, old_placed: Placement, new_placed: Placement) -> None:
        self.old = old = RestingMesh(pairing.a, pairing.rest_a, old_placed, np.eye(4))
        self.new = new = RestingMesh(pairing.b, pairing.rest_b, new_placed, pairing.to_a)
        same_count = len(old.rows) == len(new.rows)
        # Equal stored positions move only with the rest pose, which has its own changes.
        self.stored_alike = same_count and np.array_equal(
            old.model.vertices.positions[old.rows], new.model.vertices.positions[new.rows]
        )
        self.unmoved = self.stored_alike or (same_count and bool(self.moves().max() <= pairing.reach))
        self.in_old: Ints = np.arange(len(old.rows))
        self.in_new: Ints = self.in_old
        self.by_position = False
        if not self.unmoved:
            found = twins(old.points, new.points, pairing.reach)
            self.by_position = found.min() >= 0 or not (same_count and np.array_equal(old.corners(), new.corners()))
            if self.by_position:
                self.in_old, self.in_new = np.flatnonzero(found >= 0), found[found >= 0]

    def moves(self) -> Floats:
        """How far each vertex is from the one of its number."""
        distances: Floats = np.linalg.norm(self.old.points - self.new.points, axis=1)
        return distances


def twins(points: Floats, among: Floats, reach: float) -> Ints:
    """For each point, one of `among` in the same place, or -1. Close points share a cell in one of four grids."""
    found = np.full(len(points), -1)
    for cell, shift in [(size * reach, shift / 4) for size in (1 / 16, 4) for shift in range(4)]:
        if not len(left := np.flatnonzero(found < 0)):
            break
        wanted, held = (np.floor(some / cell + shift).astype(np.int64) @ _CELL_HASH for some in (points[left], among))
        order = held.argsort()
        nearest = order.take(np.searchsorted(held[order], wanted), mode="clip")
        found[left] = np.where(held[nearest] == wanted, nearest, -1)
    return found


def vertex_count(count: int | np.integer) -> str:
    return counted(int(count), "vertex", "vertices")
