"""Strips, fans and loops as plain lists of triangles or lines."""

import numpy as np

from viewer.maths import Ints


def triangle_strip(indices: Ints) -> Ints:
    """Every other triangle is turned over, so that all wind as the first does."""
    triangles = np.stack([indices[:-2], indices[1:-1], indices[2:]], axis=1)
    triangles[1::2, 1:] = triangles[1::2, :0:-1]
    return triangles


def triangle_fan(indices: Ints) -> Ints:
    return np.stack([np.repeat(indices[:1], len(indices[2:])), indices[1:-1], indices[2:]], axis=1)


def line_strip(indices: Ints) -> Ints:
    return np.stack([indices[:-1], indices[1:]], axis=1)


def line_loop(indices: Ints) -> Ints:
    return np.stack([indices, np.roll(indices, -1)], axis=1)
