"""Index lists: strips, fans and loops as plain triangles or lines, the vertices they use, and what they connect."""

from collections.abc import Sequence

import numpy as np

from viewer.maths import Ints


def triangle_strip(indices: Ints) -> Ints:
    """Every other triangle is turned over, so that all wind as the first does."""
    triangles = np.stack([indices[:-2], indices[1:-1], indices[2:]], axis=1)
    triangles[1::2, 1:] = triangles[1::2, :0:-1]
    return triangles


def strip_corners(last: Ints, along: Ints) -> Ints:
    """(n, 3) places in many strips laid end to end, from each triangle's last and how far along its strip that is."""
    odd = along % 2
    return np.stack([last - 2 + odd, last - 1 - odd, last], axis=1)


def triangle_fan(indices: Ints) -> Ints:
    return np.stack([np.repeat(indices[:1], len(indices[2:])), indices[1:-1], indices[2:]], axis=1)


def line_strip(indices: Ints) -> Ints:
    return np.stack([indices[:-1], indices[1:]], axis=1)


def line_loop(indices: Ints) -> Ints:
    return np.stack([indices, np.roll(indices, -1)], axis=1)


def vertices_used(index_lists: Sequence[Ints]) -> Ints:
    """The distinct indices in order, at a cost that follows their span and not the vertex count."""
    lowest = min(int(indices.min()) for indices in index_lists)
    used = np.zeros(max(int(indices.max()) for indices in index_lists) - lowest + 1, bool)
    for indices in index_lists:
        used[indices - lowest] = True
    return np.flatnonzero(used) + lowest


def connected_components(count: int, starts: Ints, ends: Ints) -> Ints:
    """For each vertex, the lowest that edges connect it to. They are given in both directions."""
    lowest = np.arange(count)
    while (apart := lowest[starts] != lowest[ends]).any():
        starts, ends = starts[apart], ends[apart]
        np.minimum.at(lowest, lowest[starts], lowest[ends])
        while not np.array_equal(lowest, further := lowest[lowest]):
            lowest = further
    return lowest
