"""Surfaces as (rows, columns, 3) grids of points, and their skin weights."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from .maths import TAU, Array, ramp, spline, unit

Weights = dict[str, Array]
Painter = Callable[[Array, Array, Array], Array]  # (model-space point, u around, v along) -> sRGB


@dataclass(frozen=True)
class Part:
    """One surface with its own tile of the texture. The last column repeats the first."""

    points: Array
    weights: Weights
    paint: Painter
    tile: int = 64  # texels a side, a power of two
    morphs: dict[str, Array] = field(default_factory=dict)  # displaced copies of `points`


def circle(sides: int) -> tuple[Array, Array]:
    angles = np.arange(sides + 1) % sides * TAU / sides
    return np.cos(angles), np.sin(angles)


def sphere(rows: int, sides: int) -> Array:
    """A unit sphere whose first row is the +Z pole."""
    latitude = np.linspace(0, np.pi, rows)[:, None]
    cos, sin = circle(sides)
    return np.stack(np.broadcast_arrays(np.sin(latitude) * sin, -np.sin(latitude) * cos, np.cos(latitude)), -1)


def tube(controls: ArrayLike, rows: int, sides: int, across: ArrayLike = (1, 0, 0), depth: float = 1) -> Array:
    """A round-ended tube through (x, y, z, radius) controls, flattened by `depth` except along `across`."""
    curve = spline(controls, np.linspace(0, 1, rows))
    centres, radii = curve[:, :3], curve[:, 3:]
    tangents = unit(np.gradient(centres, axis=0))
    cap = np.radians([[90], [45]] if sides < 10 else [[90], [60], [30]])
    index = np.pad(np.arange(rows), len(cap), "edge")
    tilt = np.concatenate([-cap, np.zeros((rows, 1)), cap[::-1]])
    centres = centres[index] + tangents[index] * radii[index] * np.sin(tilt) * min(depth, 1)
    normals = unit(np.cross(tangents[index], np.asarray(across)))
    binormals = np.cross(normals, tangents[index])
    cos, sin = circle(sides)
    rings = normals[:, None] * cos[:, None] * depth + binormals[:, None] * sin[:, None]
    return np.asarray(centres[:, None] + rings * (radii[index] * np.cos(tilt))[:, None])


def rigid(points: Array, joint: str) -> Weights:
    return {joint: np.ones(points.shape[:2])}


def graded(measure: Array, first: str, handovers: Sequence[tuple[str, float, float]]) -> Weights:
    """Pass the weight down a chain: each (joint, start, end) takes over across that range of `measure`."""
    weights = {first: np.ones_like(measure)}
    for joint, start, end in handovers:
        share = ramp(measure, start, end)
        weights = {name: weight * (1 - share) for name, weight in weights.items()} | {joint: share}
    return weights


def lengthwise(points: Array) -> Array:
    """Each point's row, from 0 to 1."""
    return np.broadcast_to(np.linspace(0, 1, len(points))[:, None], points.shape[:2])
