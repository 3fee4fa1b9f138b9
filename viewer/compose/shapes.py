"""Simple shapes with normals and UVs. Each is a model centred on the origin, with +Y up and facing +Z."""

import math
from collections.abc import Sequence

import numpy as np

from viewer.maths import Floats, Ints
from viewer.model import Geometry, Material, ModelBuilder, Primitive, RenderModel, limits

__all__ = ["box", "capsule", "cone", "cylinder", "plane", "sphere", "torus"]

# Positions and normals of a grid, each (rows, columns, 3). Seen from outside, rows run down and columns right.
_Sheet = tuple[Floats, Floats]

# Each face of a box: its normal, and the way that is up in its picture.
_FACES = (
    ((0, 0, 1), (0, 1, 0)),
    ((1, 0, 0), (0, 1, 0)),
    ((0, 0, -1), (0, 1, 0)),
    ((-1, 0, 0), (0, 1, 0)),
    ((0, 1, 0), (0, 0, -1)),
    ((0, -1, 0), (0, 0, 1)),
)


def box(size: float | Sequence[float] = 1.0, *, material: Material | None = None) -> RenderModel:
    """`size` is one length or three. Each face shows the whole texture."""
    sizes = _lengths("size", size, 3)
    faces = (_square(np.array(normal, float), np.array(up, float), 1) for normal, up in _FACES)
    return _model("box", [((points + normals / 2) * sizes, normals) for points, normals in faces], material)


def plane(size: float | Sequence[float] = 1.0, *, segments: int = 1, material: Material | None = None) -> RenderModel:
    """Lying flat and facing up. `size` is one length, or those along X and Z."""
    width, depth = _lengths("size", size, 2)
    _check_grid(segments, segments, least=1)
    points, normals = _square(np.array([0.0, 1, 0]), np.array([0.0, 0, -1]), segments)
    return _model("plane", [(points * (width, 1, depth), normals)], material)


def sphere(radius: float = 0.5, *, segments: int = 32, material: Material | None = None) -> RenderModel:
    _lengths("radius", radius, 1)
    normals = _arc(0, math.pi, segments)
    return _model("sphere", [_revolved(radius * normals, normals, segments)], material)


def cylinder(
    radius: float = 0.5, height: float = 1.0, *, segments: int = 32, material: Material | None = None
) -> RenderModel:
    _lengths("radius and height", (radius, height), 2)
    outline = [(0, height / 2), (radius, height / 2), (radius, -height / 2), (0, -height / 2)]
    return _model("cylinder", _faceted(outline, segments), material)


def cone(
    radius: float = 0.5, height: float = 1.0, *, segments: int = 32, material: Material | None = None
) -> RenderModel:
    """Pointing up."""
    _lengths("radius and height", (radius, height), 2)
    return _model("cone", _faceted([(0, height / 2), (radius, -height / 2), (0, -height / 2)], segments), material)


def capsule(
    radius: float = 0.25, height: float = 1.0, *, segments: int = 32, material: Material | None = None
) -> RenderModel:
    """`height` runs from tip to tip."""
    _lengths("radius and height", (radius, height), 2)
    if height < 2 * radius:
        raise ValueError(f"a capsule of radius {radius} is at least {2 * radius} high, not {height}")
    top, bottom = _arc(0, math.pi / 2, segments), _arc(math.pi / 2, math.pi, segments)
    lift = np.array([0, height / 2 - radius])
    outline = np.concatenate([radius * top + lift, radius * bottom - lift])
    return _model("capsule", [_revolved(outline, np.concatenate([top, bottom]), segments)], material)


def torus(
    radius: float = 0.375, tube_radius: float = 0.125, *, segments: int = 32, material: Material | None = None
) -> RenderModel:
    """Lying flat. `radius` reaches the middle of the tube."""
    _lengths("radius and tube_radius", (radius, tube_radius), 2)
    normals = _arc(-math.pi / 2, 3 * math.pi / 2, segments)
    return _model("torus", [_revolved(tube_radius * normals + (radius, 0), normals, segments)], material)


def _lengths(name: str, given: float | Sequence[float], count: int) -> Floats:
    lengths = np.atleast_1d(np.asarray(given, np.float64))
    if lengths.shape not in ((1,), (count,)) or not (np.isfinite(lengths) & (lengths > 0)).all():
        raise ValueError(f"{name} must be positive and finite, and at most {count} numbers, not {given!r}")
    return np.broadcast_to(lengths, count)


def _check_grid(rows: int, segments: int, least: int = 3) -> None:
    if segments < least:
        raise ValueError(f"segments must be at least {least}, not {segments}")
    limits.check("vertices", (rows + 1) * (segments + 1))


def _square(normal: Floats, up: Floats, segments: int) -> _Sheet:
    steps = np.linspace(-0.5, 0.5, segments + 1)
    points = steps[None, :, None] * np.cross(up, normal) - steps[:, None, None] * up
    return points, np.broadcast_to(normal, points.shape)


def _arc(start: float, end: float, segments: int) -> Floats:
    """(distance from the axis, height) on a unit circle, at angles from straight up; `segments` make a turn."""
    steps = math.ceil(segments * (end - start) / math.tau)
    _check_grid(steps, segments)
    angles = np.linspace(start, end, steps + 1)
    return np.column_stack([np.sin(angles), np.cos(angles)]).round(15)


def _faceted(outline: Sequence[tuple[float, float]], segments: int) -> list[_Sheet]:
    """A sheet for each straight stretch, so that the edges between them stay sharp."""
    _check_grid(2 * len(outline), segments)
    sheets = []
    for ends in np.stack([outline[:-1], outline[1:]], axis=1):
        outwards, upwards = ends[1] - ends[0]
        sheets.append(_revolved(ends, np.tile([-upwards, outwards], (2, 1)) / math.hypot(outwards, upwards), segments))
    return sheets


def _revolved(outline: Floats, normals: Floats, segments: int) -> _Sheet:
    """An outline from top to bottom, turned about Y with the seam at the back."""
    angles = np.linspace(-math.pi, math.pi, segments + 1)
    outwards = np.column_stack([np.sin(angles), np.zeros_like(angles), np.cos(angles)]).round(15)

    def turned(pairs: Floats) -> Floats:
        return np.asarray(pairs[:, :1, None] * outwards + pairs[:, 1:, None] * np.array([0, 1, 0]))

    return turned(outline), turned(normals)


def _model(name: str, sheets: Sequence[_Sheet], material: Material | None) -> RenderModel:
    positions = np.concatenate([points.reshape(-1, 3) for points, _ in sheets])
    normals = np.concatenate([directions.reshape(-1, 3) for _, directions in sheets])
    uvs = np.concatenate([_uvs(points) for points, _ in sheets])
    starts = np.cumsum([0, *(points[..., 0].size for points, _ in sheets[:-1])])
    triangles = np.concatenate([_triangles(points) + start for (points, _), start in zip(sheets, starts, strict=True)])
    corners = positions[triangles]
    collapsed = (corners == np.roll(corners, 1, axis=1)).all(axis=2).any(axis=1)  # at a pole

    builder = ModelBuilder(name)
    index = None if material is None else builder.add_material(material)
    primitive = Primitive(Geometry(positions, normals, uvs=[uvs]), triangles[~collapsed], index)
    builder.add_node(name, mesh=builder.add_mesh(name, [primitive]))
    return builder.build()


def _uvs(points: Floats) -> Floats:
    """V follows the distance down the sheet, so that a texture is not stretched between uneven rows."""
    down = np.cumsum([0, *np.linalg.norm(np.diff(points[:, 0], axis=0), axis=1)])
    return np.stack(np.meshgrid(np.linspace(0, 1, points.shape[1]), down / down[-1]), axis=-1).reshape(-1, 2)


def _triangles(points: Floats) -> Ints:
    grid = np.arange(points[..., 0].size).reshape(points.shape[:2])
    top_left, top_right, low_left, low_right = grid[:-1, :-1], grid[:-1, 1:], grid[1:, :-1], grid[1:, 1:]
    return np.stack([top_left, low_left, low_right, top_left, low_right, top_right], axis=-1).reshape(-1, 3)
