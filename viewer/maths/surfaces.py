"""Normals and tangents of triangle meshes. `triangles` is (n, 3) vertex indices."""

import math

import numpy as np

from viewer.maths import Floats, Ints


def unit(vectors: Floats, fallback: "Floats | tuple[float, float, float]" = (0.0, 0.0, 1.0)) -> Floats:
    """Unit vectors, with `fallback` in place of those of no length."""
    length = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
    return np.where(length > 0, vectors / np.where(length > 0, length, 1), fallback)


def face_normals(positions: Floats, triangles: Ints) -> Floats:
    """Of counter-clockwise faces, each as long as twice the face's area."""
    a, b, c = positions.astype(np.float64, copy=False)[triangles.T]
    return np.cross(b - a, c - a)


def smooth_normals(positions: Floats, triangles: Ints) -> Floats:
    """Per vertex, the mean of its faces' normals weighted by area."""
    return unit(_sum_at_vertices(face_normals(positions, triangles), triangles, len(positions)))


def tangents(positions: Floats, normals: Floats, uvs: Floats, triangles: Ints) -> Floats:
    """(n, 4) as in glTF: xyz follows rising u, and w * cross(normal, xyz) points up the image."""
    corners = positions.astype(np.float64)[triangles]
    edges = corners[:, 1:] - corners[:, :1]
    texels = uvs.astype(np.float64)[triangles]
    (du1, dv1), (du2, dv2) = (texels[:, 1:] - texels[:, :1]).transpose(1, 2, 0)[..., None]
    winding = np.sign(du1 * dv2 - du2 * dv1)
    none = (0.0, 0.0, 0.0)
    along_u = unit((edges[:, 0] * dv2 - edges[:, 1] * dv1) * winding, none)
    upwards = unit((edges[:, 0] * du2 - edges[:, 1] * du1) * winding, none)

    # Weighting by corner angle keeps the result independent of how a face was triangulated.
    sides = unit(np.roll(corners, -1, axis=1) - corners, none)
    angles = np.arccos(np.clip(-np.einsum("ijk,ijk->ij", sides, np.roll(sides, 1, axis=1)), -1, 1))
    tangent = _sum_at_vertices(along_u, triangles, len(positions), angles)
    bitangent = _sum_at_vertices(upwards, triangles, len(positions), angles)

    tangent -= normals * np.vecdot(normals, tangent)[:, None]
    tangent = unit(tangent, unit(np.cross(normals, (0.0, 1.0, 0.0)), (1.0, 0.0, 0.0)))
    handedness = np.where(np.vecdot(np.cross(normals, tangent), bitangent) < 0, -1.0, 1.0)
    return np.column_stack([tangent, handedness])


def uv_windings(uvs: Floats, triangles: Ints) -> Floats:
    """For each face: -1 if it shows the picture as it is, 1 if mirrored, and 0 if its UVs have no area."""
    a, b, c = uvs.astype(np.float64)[triangles.T]
    (du1, dv1), (du2, dv2) = (b - a).T, (c - a).T
    windings: Floats = np.sign(du1 * dv2 - du2 * dv1)
    return windings


def v_from_top(uvs: Floats) -> Floats:
    """(n, 2) texture coordinates as models hold them, from a file that counts V up from the image's bottom."""
    return np.stack([uvs[:, 0], 1 - uvs[:, 1]], axis=1)


def offset_from_top(left: float, bottom: float, v_scale: float, radians: float = 0.0) -> tuple[float, float]:
    """A texture's offset for UVs from `v_from_top`: the file's transform is about what is now (0, 1)."""
    return left - math.sin(radians) * v_scale, 1 - bottom - math.cos(radians) * v_scale


def _sum_at_vertices(per_face: Floats, triangles: Ints, count: int, weights: "Floats | None" = None) -> Floats:
    weights = np.ones(triangles.shape) if weights is None else weights
    corners = triangles.ravel().astype(np.intp)
    sums = [np.bincount(corners, (weights * per_face[:, axis, None]).ravel(), count) for axis in range(3)]
    return np.stack(sums, axis=1).astype(np.float64)
