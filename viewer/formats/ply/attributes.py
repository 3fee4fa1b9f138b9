"""Vertex attributes, under the names that exporters give them. Each is taken out of its table once read."""

import numpy as np
from numpy.typing import DTypeLike

from viewer.formats.ply.elements import Table
from viewer.maths import Floats
from viewer.maths.colors import srgb_to_linear
from viewer.maths.surfaces import v_from_top

_COLOR_NAMES = ("red green blue", "diffuse_red diffuse_green diffuse_blue", "r g b")
_HARMONIC = 0.28209479  # the constant term, in which a Gaussian splat keeps its colour


def take(table: Table, *spellings: str, dtype: DTypeLike = np.float32) -> "Floats | None":
    """(rows, k), from the first spelling whose k properties are all there."""
    for names in map(str.split, spellings):
        if all(name in table and table[name].sizes is None for name in names):
            return np.stack([table.pop(name).values for name in names], axis=1, dtype=dtype)
    return None


def take_uvs(table: Table) -> "Floats | None":
    uvs = take(table, "s t", "u v", "texture_u texture_v", "texture_s texture_t")
    return None if uvs is None else v_from_top(uvs)


def take_colors(table: Table) -> "Floats | None":
    """Linear, with alpha only if some of it is see-through."""
    colors = _take_levels(table, *_COLOR_NAMES)
    if colors is None and (harmonics := take(table, "f_dc_0 f_dc_1 f_dc_2")) is not None:
        colors = 0.5 + _HARMONIC * harmonics
    if colors is None:
        return None
    linear = srgb_to_linear(colors).astype(np.float32)
    alpha = _take_levels(table, "alpha", "diffuse_alpha", "a")
    # Scanners that have no alpha to give often write zeros.
    return linear if alpha is None or alpha.min() >= 1 or not alpha.any() else np.hstack([linear, alpha])


def _take_levels(table: Table, *spellings: str) -> "Floats | None":
    """From 0 to 1. Wider types than a byte often hold a byte's range all the same."""
    codes = {name: column.code for name, column in table.items()}
    for spelling in spellings:
        if (levels := take(table, spelling)) is not None:
            code, most = codes[spelling.split()[0]], levels.max()
            if code in "efd":
                return levels / 255 if most > 2 else levels
            return levels % 256 / 255 if code == "b" else levels / (65535 if most > 255 else 255)
    return None
