"""Which vertex of one mesh is which of another."""

from functools import cached_property
from typing import Any

import numpy as np

from viewer.analysis.diff.pairing import Pairing
from viewer.analysis.weights import block_rows
from viewer.maths import Bools, Floats, Ints, surfaces
from viewer.model import IDENTITY_JOINT, Placement, RenderModel
from viewer.model.geometry import CORNERS
from viewer.words import counted

_CELL_HASH = np.array([0x1E3779B97F4A7C15, 0x42B2AE3D27D4EB4F, 0x165667B19E3779F9])


class RestingMesh:
    """A placed mesh at rest and unmorphed, in A's axes and unit. Arrays have a row for each of the file's vertices.

    `world` takes each node to A's space, and `to_a` the model.
    """

    def __init__(self, model: RenderModel, placed: Placement, world: Floats, to_a: Floats) -> None:
        self.model, self.placed, self.blocks = model, placed, placed.mesh.blocks
        self.rows: Ints = np.concatenate([block.start + np.arange(block.source_count) for block in self.blocks])
        self.stored: Floats = model.vertices.positions[self.rows]
        # The skin's joints, then the mesh's own node, which rigid vertices follow.
        self.nodes, self.palette = np.array([placed.node]), world[[placed.node]]
        self.joints: Ints = np.zeros((len(self.rows), 1), np.intp)
        self.weights: Floats = np.ones((len(self.rows), 1))
        vertices, skin = model.vertices, placed.skin
        if skin is not None and vertices.joints is not None and vertices.weights is not None:
            joints = np.where((skin.joints == IDENTITY_JOINT)[:, None, None], to_a, world[skin.joints])
            self.nodes = np.append(skin.joints, placed.node)
            self.palette = np.concatenate([skin.inverse_binds @ joints, self.palette])
            self.joints = vertices.joints[self.rows].clip(0, len(skin.joints) - 1)
            self.weights = vertices.weights[self.rows]
            rigid = self.per_vertex([not block.influences for block in self.blocks])
            self.joints[rigid], self.weights[rigid] = len(skin.joints), np.eye(self.weights.shape[1])[0]

    def per_vertex(self, of_blocks: list[Any]) -> Any:
        return np.repeat(of_blocks, [block.source_count for block in self.blocks], axis=0)

    def has(self, stream: str) -> Bools:
        found: Bools = self.per_vertex([stream in block.streams for block in self.blocks])
        return found

    def stream(self, name: str, absent: tuple[float, ...]) -> Floats:
        """An array of `Vertices`, with `absent` for the vertices that lack it."""
        if (values := getattr(self.model.vertices, name)) is None:
            return np.broadcast_to(np.array(absent, np.float32), (len(self.rows), len(absent)))
        return np.where(self.has(name)[:, None], values[self.rows], np.array(absent, np.float32))

    def through(self, joints: Ints) -> Floats:
        """(n, 3): each vertex as one row of the palette alone would place it."""
        matrices = self.palette[:, :, :3]
        if len(matrices) == 1:
            return np.asarray(self.stored @ matrices[0, :3] + matrices[0, 3])
        return np.asarray(np.einsum("ni,nij->nj", self.stored, matrices[joints, :3]) + matrices[joints, 3])

    @cached_property
    def points(self) -> Floats:
        lanes = zip(self.weights.T, self.joints.T, strict=True)
        shares = (weights[:, None] * self.through(joints) for weights, joints in lanes if weights.any())
        return sum(shares, np.zeros((len(self.rows), 3)))

    @cached_property
    def linear(self) -> Floats:
        """(n, 3, 3): from stored directions to A's space."""
        lanes = zip(self.weights.T, self.joints.T, strict=True)
        shares = (weights[:, None, None] * self.palette[joints, :3, :3] for weights, joints in lanes if weights.any())
        return sum(shares, np.zeros((len(self.rows), 3, 3)))

    @cached_property
    def handedness(self) -> Floats:
        """(n,): -1 where the pose mirrors the mesh."""
        return np.where(np.linalg.det(self.linear) < 0, -1.0, 1.0)

    @cached_property
    def faces(self) -> tuple[Ints, Ints]:
        """(faces, 3) vertices, and each face's part. A line or a point repeats its last vertex."""
        numbers = {block: rows.start + block.source_rows() for block, rows in block_rows(self.placed)}
        pieces = []
        for part in self.placed.mesh.parts:
            corners = numbers[part.block][self.model.indices[part.rows] - part.block.start]
            pieces.append(corners.reshape(-1, CORNERS[part.mode]).take(range(3), axis=1, mode="clip"))
        return np.concatenate(pieces), np.arange(len(pieces)).repeat([len(piece) for piece in pieces])

    @cached_property
    def drawn_faces(self) -> Ints:
        """`faces` as rows of the model's arrays. Along a mirrored seam, a copy has a tangent of its own."""
        pieces = (self.model.indices[part.rows].reshape(-1, CORNERS[part.mode]) for part in self.placed.mesh.parts)
        return np.concatenate([piece.take(range(3), axis=1, mode="clip") for piece in pieces])

    def tangents(self, rows: Ints, target: int | None) -> Floats:
        """(..., 4) at these rows of the model's arrays, at rest or with a morph target whole."""
        assert self.model.vertices.tangents is not None
        tangents = self.model.vertices.tangents[rows]
        for block in self.blocks:
            if target is not None and target < len(block.morphs) and block.morphs[target].tangents is not None:
                offsets = np.zeros((block.count, 4), np.float32)
                offsets[block.morphs[target].vertices, :3] = block.morphs[target].tangents
                inside = (block.start <= rows) & (rows < block.start + block.count)
                tangents[inside] += offsets[rows[inside] - block.start]
        return tangents

    def offsets(self, target: int, stream: str = "positions") -> Floats:
        """How a morph target moves the stored positions, normals or UVs."""
        pieces = []
        for block in self.blocks:
            offsets = np.zeros((block.count, 2 if stream == "uvs" else 3))
            if target < len(block.morphs) and (moved := getattr(block.morphs[target], stream)) is not None:
                offsets[block.morphs[target].vertices] = moved
            pieces.append(offsets[: block.source_count])
        return np.concatenate(pieces)

    def carried(self, offsets: Floats) -> Floats:
        """Offsets from the stored positions, as offsets from `points`."""
        carried: Floats = np.einsum("ni,nij->nj", offsets, self.linear)
        return carried

    def carried_normals(self, normals: Floats, vertices: Ints) -> Floats:
        """Stored normals of these vertices in A's space: by the inverse transpose, which the cofactors give."""
        carried = np.einsum("ni,nij->nj", normals, self._cofactors[vertices])
        return surfaces.unit(carried)

    @cached_property
    def _cofactors(self) -> Floats:
        linear = self.linear / np.abs(self.linear).max(axis=(1, 2), keepdims=True).clip(min=1e-300)
        cofactors: Floats = np.cross(linear[:, [1, 2, 0]], linear[:, [2, 0, 1]]) * self.handedness[:, None, None]
        return cofactors


class VertexPairs:
    """Vertex `in_old[i]` is `in_new[i]`. They pair by number if the order was kept, and otherwise by position."""

    def __init__(self, pairing: Pairing, old_placed: Placement, new_placed: Placement) -> None:
        self.old = old = RestingMesh(pairing.a, old_placed, pairing.world_a, np.eye(4))
        # B as it rests, and in A's rest pose.
        self.posings = [RestingMesh(pairing.b, new_placed, world, pairing.to_a) for world in pairing.worlds_b]
        self.new = self.posings[0]
        self.in_old: Ints = np.arange(len(old.rows))
        self.in_new: Ints = self.in_old
        self.by_position = False
        self.stored_alike = np.array_equal(old.stored, self.new.stored)
        self.unmoved = self.stored_alike
        same_count = len(old.rows) == len(self.new.rows)
        for new in self.posings:
            if same_count and not self.unmoved:
                self.new = new
                self.unmoved = bool(self.moves().max() <= pairing.reach)
        if not self.unmoved:
            tries = ((twins(old.points, new.points, pairing.reach), new) for new in self.posings)
            found, self.new = max(tries, key=lambda tried: np.count_nonzero(tried[0] >= 0))
            same_faces = same_count and np.array_equal(old.faces[0], self.new.faces[0])
            self.by_position = found.min() >= 0 or not same_faces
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
