"""Changes to geometry and skin weights."""

from collections.abc import Iterator

import numpy as np

from viewer.analysis.diff.morphs import morph_changes, shape_changes
from viewer.analysis.diff.pairing import Pairing
from viewer.analysis.diff.records import Change, Detail
from viewer.analysis.diff.vertices import VertexPairs, twins, vertex_count
from viewer.maths import Ints
from viewer.model import Mesh, Placement

_LEAST_WEIGHT = 0.004  # just over the step of weights that are stored in bytes
_LEAST_UV = 1e-4


def mesh_changes(pairing: Pairing) -> Iterator[Change]:
    olds, news = ({placed.node: placed for placed in model.placements} for model in (pairing.a, pairing.b))
    nodes_in_a = np.arange(len(pairing.b.nodes) + 1) + len(pairing.a.nodes)
    nodes_in_a[pairing.rows_b], nodes_in_a[-1] = pairing.rows_a, -1
    for first, second in pairing.nodes.items():
        for text, value, kind in _compare(pairing, olds.get(first.index), news.get(second.index), nodes_in_a):
            yield Change(kind, first.name, text, first.index, second.index, value=value)


def _compare(pairing: Pairing, old: Placement | None, new: Placement | None, nodes_in_a: Ints) -> Iterator[Detail]:
    if old is None or new is None:
        if old or new:
            yield Detail("lost its mesh" if old else "gained a mesh")
        return
    if old.mesh.triangle_count != new.mesh.triangle_count:
        yield Detail(f"{old.mesh.triangle_count:,} triangles, now {new.mesh.triangle_count:,}")
    yield from _material_swaps(pairing, old.mesh, new.mesh)
    yield from morph_changes(pairing, old, new)
    if old.mesh.blocks and new.mesh.blocks:
        vertices = VertexPairs(pairing, old, new)
        yield from _uv_changes(vertices) if vertices.unmoved else _position_changes(pairing, vertices)
        yield from shape_changes(pairing, vertices)
        yield from _weight_changes(pairing, vertices, nodes_in_a)


def _material_swaps(pairing: Pairing, old: Mesh, new: Mesh) -> Iterator[Detail]:
    before, after = (
        sorted({model.materials[part.material].name for part in mesh.parts})
        for model, mesh in ((pairing.a, old), (pairing.b, new))
    )
    if before != after:
        yield Detail(f"used {', '.join(before)}, now {', '.join(after)}")


def _uv_changes(vertices: VertexPairs) -> Iterator[Detail]:
    before, after = vertices.old.model.vertices.uv0, vertices.new.model.vertices.uv0
    if before is not None and after is not None:
        slid = np.abs(before[vertices.old.rows] - after[vertices.new.rows]).max(axis=1) > _LEAST_UV
        if slid.any():
            yield Detail(f"the UVs of {vertex_count(slid.sum())} changed")


def _position_changes(pairing: Pairing, vertices: VertexPairs) -> Iterator[Detail]:
    if vertices.by_position:
        gone = len(vertices.old.rows) - len(vertices.in_old)
        fresh = (twins(vertices.new.points, vertices.old.points, pairing.reach) < 0).sum()
        if gone or fresh:
            yield Detail(f"{vertex_count(gone)} only in the old mesh, {fresh:,} only in the new")
    else:
        moves = vertices.moves()
        moved = vertex_count((moves > pairing.reach).sum())
        yield Detail(f"{moved} moved, by up to {moves.max():.4g} {pairing.unit}", float(moves.max()))


def _weight_changes(pairing: Pairing, vertices: VertexPairs, nodes_in_a: Ints) -> Iterator[Detail]:
    joints_a, weights_a = vertices.old.influences(vertices.in_old)
    joints_b, weights_b = vertices.new.influences(vertices.in_new)
    joints_b = nodes_in_a[joints_b]
    if not len(joints_a) or (np.array_equal(joints_a, joints_b) and np.array_equal(weights_a, weights_b)):
        return
    names = ["no node", *(node.name for model in (pairing.a, pairing.b) for node in model.nodes)]
    keys = np.hstack([joints_a, joints_b]) + 1 + np.arange(len(joints_a))[:, None] * len(names)
    distinct, places = np.unique(keys.ravel(), return_inverse=True)
    shifts = np.abs(np.bincount(places, np.hstack([weights_a, -weights_b]).ravel()))
    if count := len(np.unique(distinct[shifts > _LEAST_WEIGHT] // len(names))):
        bone, most = names[distinct[shifts.argmax()] % len(names)], float(shifts.max())
        yield Detail(f"{vertex_count(count)}, by up to {most:.3g} on {bone}", most, "weights-changed")
