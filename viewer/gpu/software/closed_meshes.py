"""Closed meshes: seen from outside, their front faces hide all their back faces, which can then be culled.

Many formats make every surface double-sided, and software GL spends a third of such a frame on faces that never show.
"""

import numpy as np

from viewer.maths import Floats, Ints
from viewer.maths.corners import weld
from viewer.maths.topology import connected_components
from viewer.model import Part, Vertices

# Fewer indices gain little; more would take long enough to check to delay the first picture.
_WORTH_CHECKING = range(3000, 300_000)
_BITS = 20  # enough to number the vertices or the triangles of any part that is checked


def stays_closed(vertices: Vertices, part: Part, indices: Ints) -> bool:
    """Whether each piece of a part is a watertight manifold in any pose, and is wound outwards at rest."""
    block = part.block
    if part.mode != "triangles" or len(indices) not in _WORTH_CHECKING or block.morphs or block.sway is not None:
        return False
    first, last = int(indices.min()), int(indices.max())
    if last - first > 3 * len(indices):  # many small parts of one huge block would add up
        return False
    rows = slice(first, last + 1)
    streams = (vertices.positions, vertices.weights, vertices.joints, vertices.dq_weights)
    distinct, which = weld(_hashes([stream[rows] for stream in streams if stream is not None]))
    corners = which.take(indices.reshape(-1, 3).T - first)
    if not (proper := (corners != corners[[1, 2, 0]]).all(axis=0)).all():
        corners = corners[:, proper]
    if not proper.any() or (pairs := _edge_neighbours(corners)) is None:
        return False
    pieces = connected_components(corners.shape[1], pairs.ravel(), pairs[::-1].ravel())
    return _enclose_volumes(vertices.positions[rows].take(distinct, axis=0), corners, pieces)


def _hashes(streams: "list[Floats | Ints]") -> Ints:
    """64 bits for each vertex, which are far quicker to sort than all its values."""
    bits = (np.concatenate(streams, axis=1, dtype=np.float32) + np.float32(0)).view(np.uint32)  # -0 becomes 0
    hashes: Ints = np.einsum("ij,j->i", bits, np.full(bits.shape[1], 0x9E3779B97F4A7C15, np.uint64).cumprod())
    return hashes


def _edge_neighbours(corners: Ints) -> "Ints | None":
    """(2, edges): the triangles that run each edge opposite ways, of (3, n) corners. None unless each has two such."""
    ends = corners[[1, 2, 0]]
    # One number holds a half-edge's two vertices, its direction and its triangle, so that a plain sort pairs them.
    edges = np.minimum(corners, ends) << _BITS | np.maximum(corners, ends)
    halves = np.sort((edges << 1 | (corners < ends)) << _BITS | np.arange(corners.shape[1]), axis=None)
    directed = halves >> _BITS
    if not np.array_equal(directed[::2] | 1, directed[1::2]) or (directed[1:] == directed[:-1]).any():
        return None
    pairs: Ints = halves.reshape(-1, 2).T & (1 << _BITS) - 1
    return pairs


def _enclose_volumes(positions: Floats, corners: Ints, pieces: Ints) -> bool:
    """Whether each piece's signed volume is clearly positive. It is negative if the piece is inside out."""
    a, b, c = zip(*((axis - axis.mean()).take(corners) for axis in positions.T.astype(np.float64)), strict=True)
    cones = sum(a[axis] * (b[axis - 2] * c[axis - 1] - b[axis - 1] * c[axis - 2]) for axis in range(3))
    enclosed = np.bincount(pieces, cones) > 1e-9 * np.bincount(pieces, np.abs(cones))
    return bool(enclosed[pieces].all())
