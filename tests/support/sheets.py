"""Finely divided squares."""

import numpy as np


def sheet(cells):
    """The positions and the triangles' indices of a square from -1 to 1 that faces +Z."""
    side = cells + 1
    y, x = np.mgrid[:side, :side] * 2 / cells - 1
    corners = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    indices = (corners + np.array([0, 1, side, 1, side + 1, side])).ravel()
    return np.stack([x, y, 0 * x], axis=-1).reshape(-1, 3), indices
