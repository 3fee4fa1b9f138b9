"""Welding a mesh node's corners into indexed vertices."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from viewer.formats.nwn.records import Integers, Mesh, Node, Numbers
from viewer.formats.nwn.skins import Binding
from viewer.maths.corners import normals_by_groups, weld
from viewer.maths.surfaces import v_from_top
from viewer.model import Geometry, MorphTarget, Report, Sway


@dataclass
class Surface:
    """The triangles of a mesh, and the source of each of their vertices."""

    mesh: Mesh
    triangles: Integers
    position_rows: Integers
    uv_rows: Integers  # -1 for none
    normals: Numbers

    def per_vertex(self, stream: "NDArray[Any] | None") -> "NDArray[Any] | None":
        """A stream given per position. One that is too short goes on empty, for the builder to report."""
        if stream is None:
            return None
        return stream[self.position_rows] if len(stream) >= len(self.mesh.positions) else stream[:0]

    def uvs(self, given: "Numbers | None") -> Numbers:
        return v_from_top(np.vstack([np.empty((0, 2)) if given is None else given, (0, 0)])[self.uv_rows])


def surface(mesh: Mesh, where: str, report: Report) -> Surface | None:
    """None if no face can be drawn."""
    faces = (mesh.faces if mesh.index_list is None else mesh.index_list).astype(np.int64)
    count = len(mesh.positions)
    valid = ((faces >= 0) & (faces < count)).all(axis=1)
    if not valid.all():
        report.add("faces-dropped", where, f"{(~valid).sum()} triangles name a vertex outside the {count}")
    if not len(faces := faces[valid]):
        return None

    normals = mesh.normals if mesh.normals is not None and len(mesh.normals) >= count else None
    if normals is None and mesh.normals is not None and len(mesh.normals):
        report.add("attribute-dropped", where, f"{count} vertices have only {len(mesh.normals)} normals")
    if mesh.uv_faces is None and normals is not None:
        rows = np.arange(count)
        return Surface(mesh, faces, rows, np.full(count, -1) if mesh.uvs is None else rows, normals)

    masks = np.ones(len(faces), np.int64) if mesh.smoothing is None else mesh.smoothing[valid]
    corners = faces.ravel()
    corner_normals = normals_by_groups(mesh.positions, faces, masks) if normals is None else normals[corners]
    uv_corners = _uv_corners(mesh, corners if mesh.uv_faces is None else mesh.uv_faces[valid].ravel(), where, report)
    first, vertex_of_corner = weld(corners, uv_corners, corner_normals.astype(np.float32))
    return Surface(mesh, vertex_of_corner.reshape(-1, 3), corners[first], uv_corners[first], corner_normals[first])


def geometry(node: Node, surface: Surface, binding: Binding | None, morphs: Sequence[MorphTarget]) -> Geometry:
    """Vertex colours are left out, since the game does not shade with them."""
    mesh = surface.mesh
    sway = None
    if node.kind == "danglymesh":
        constraints = surface.per_vertex(np.empty(0) if mesh.constraints is None else mesh.constraints)
        sway = Sway(constraints, node.number("displacement"), node.number("tightness", 1), node.number("period", 1))
    return Geometry(
        surface.per_vertex(mesh.positions),
        surface.normals,
        surface.per_vertex(mesh.tangents) if mesh.tangents is not None and len(mesh.tangents) else None,
        [surface.uvs(mesh.uvs)],
        joints=surface.per_vertex(binding.lanes) if binding else None,
        weights=surface.per_vertex(binding.weights) if binding else None,
        normalize_weights=False,
        morphs=morphs,
        sway=sway,
    )


def frames(surface: Surface, samples: Mesh) -> list[MorphTarget] | None:
    """A morph target for each of a clip's sets, or None if they do not fit. The shorter list holds its last set."""
    mesh = surface.mesh
    moves: list[Numbers] = []
    slides: list[Numbers] = []
    if samples.position_sets is not None:
        if samples.position_sets.shape[1] != len(mesh.positions):
            return None
        moves = list((samples.position_sets - mesh.positions)[:, surface.position_rows])
    if samples.uv_sets is not None and mesh.uvs is not None:
        if samples.uv_sets.shape[1] != len(mesh.uvs):
            return None
        rest = surface.uvs(mesh.uvs)
        slides = [surface.uvs(uvs) - rest for uvs in samples.uv_sets]

    def held(sets: list[Numbers], number: int) -> "Numbers | None":
        return sets[min(number, len(sets) - 1)] if sets else None

    return [MorphTarget(held(moves, k), uvs=held(slides, k)) for k in range(max(len(moves), len(slides)))]


def _uv_corners(mesh: Mesh, corners: Integers, where: str, report: Report) -> Integers:
    count = 0 if mesh.uvs is None else len(mesh.uvs)
    wild = (corners < 0) | (corners >= count)
    if count and wild.any():
        report.add("attribute-repaired", where, f"{wild.sum()} corners name a UV outside the {count}, and get (0, 0)")
    return np.where(wild, -1, corners)
