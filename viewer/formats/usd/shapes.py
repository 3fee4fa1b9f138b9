"""The intrinsic shapes (Cube, Plane, Sphere, Cylinder, Cone and Capsule) as polygons."""

from typing import Any, NamedTuple

import numpy as np

from viewer.maths import Floats, Ints
from viewer.maths.surfaces import unit

KINDS = ("Cube", "Plane", "Sphere", "Cylinder", "Cylinder_1", "Cone", "Capsule", "Capsule_1")
_SEGMENTS = 32
_CUBE_POINTS = np.array([(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])
_CUBE_FACES = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])
_SQUARE = np.array([(-0.5, -0.5, 0), (0.5, -0.5, 0), (0.5, 0.5, 0), (-0.5, 0.5, 0)])
_TURNS = {"X": 1, "Y": 2, "Z": 0}  # how far to roll the coordinates of a shape that was made about Z


class Shape(NamedTuple):
    points: Floats
    faces: Ints  # (faces, corners of each)
    normals: "Floats | None" = None  # of each point


def read_shape(prim: Any, time: Any) -> Shape:
    def value(*names: str) -> float:
        return float(next(prim.GetAttribute(name) for name in names if prim.HasAttribute(name)).Get(time))

    kind = prim.GetTypeName().removesuffix("_1")
    if kind == "Cube":
        return Shape(_CUBE_POINTS * value("size"), _CUBE_FACES)
    axis = "Z" if kind == "Sphere" else prim.GetAttribute("axis").Get(time)
    if kind == "Plane":
        # Its width lies along X, or along Z if it faces X.
        across = (value("width"), value("length"), 1)
        shape = Shape(_SQUARE * (across if axis == "Z" else (across[1], across[0], 1)), np.arange(4)[None])
    else:
        top, bottom = value("radiusTop", "radius"), value("radiusBottom", "radius")
        half = 0 if kind == "Sphere" else value("height") / 2
        if kind in ("Sphere", "Capsule"):
            shape = _rounded(bottom, top, half)
        else:
            shape = _capped(bottom, 0 if kind == "Cone" else top, half)
    turn = _TURNS.get(axis, 0)
    normals = None if shape.normals is None else np.roll(shape.normals, turn, axis=1)
    return Shape(np.roll(shape.points, turn, axis=1), shape.faces, normals)


def _rounded(bottom: float, top: float, half: float) -> Shape:
    angles = np.linspace(0, np.pi / 2, _SEGMENTS // 4 + 1)
    lower = np.column_stack([np.sin(angles), -np.cos(angles)])
    upper = lower[::-1] * (1, -1)
    outline = np.concatenate([lower * bottom - (0, half), upper * top + (0, half)])
    return _revolved(outline, np.concatenate([lower, upper]))


def _capped(bottom: float, top: float, half: float) -> Shape:
    outline = np.array([(0, -half), (bottom, -half), (bottom, -half), (top, half), (top, half), (0, half)], float)
    side = (2 * half, bottom - top)
    return _revolved(outline, np.array([(0, -1), (0, -1), side, side, (0, 1), (0, 1)], float))


def _revolved(outline: Floats, normals: Floats) -> Shape:
    """Rows of (distance from the axis, height), from the bottom up, turned about Z."""
    angles = np.arange(_SEGMENTS) * 2 * np.pi / _SEGMENTS
    outwards = np.column_stack([np.cos(angles), np.sin(angles), np.zeros(_SEGMENTS)])

    def turned(pairs: Floats) -> Floats:
        return np.asarray(pairs[:, :1, None] * outwards + pairs[:, 1:, None] * np.array([0, 0, 1])).reshape(-1, 3)

    grid = np.arange(len(outline) * _SEGMENTS).reshape(-1, _SEGMENTS)
    onward = np.roll(grid, -1, axis=1)
    # Triangles that would have no area, at a pole or along a crease, are left out.
    apart, wide = np.diff(outline, axis=0).any(axis=1), outline[:, 0] != 0
    lower = np.stack([grid[:-1], onward[:-1], onward[1:]], axis=-1)[apart & wide[:-1]]
    upper = np.stack([grid[:-1], onward[1:], grid[1:]], axis=-1)[apart & wide[1:]]
    return Shape(turned(outline), np.concatenate([lower, upper]).reshape(-1, 3), unit(turned(normals)))
