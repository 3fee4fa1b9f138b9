"""Changes to geometry, morphs and skin weights."""

from collections.abc import Iterator

import numpy as np

from viewer.analysis.diff.pairing import Pairing
from viewer.analysis.diff.records import Change
from viewer.animation.deform import posed_vertices
from viewer.animation.pose import Pose
from viewer.maths import Floats, Ints, transforms
from viewer.model import Mesh, Placement, RenderModel

_LEAST_WEIGHT = 0.004  # just over the step of weights that are stored in bytes
_CELL_HASH = np.array([0x1E3779B97F4A7C15, 0x42B2AE3D27D4EB4F, 0x165667B19E3779F9])


def mesh_changes(pairing: Pairing) -> Iterator[Change]:
    olds, news = ({placed.node: placed for placed in model.placements} for model in (pairing.a, pairing.b))
    nodes_in_a = np.arange(len(pairing.b.nodes) + 1) + len(pairing.a.nodes)
    nodes_in_a[pairing.rows_b], nodes_in_a[-1] = pairing.rows_a, -1
    for first, second in pairing.nodes.items():
        old, new = olds.get(first.index), news.get(second.index)
        if old and new:
            for kind, detail, value in _compare(pairing, old, new, nodes_in_a):
                yield Change(kind, first.name, detail, first.index, second.index, value=value)
        elif old or new:
            yield Change(
                "mesh-changed", first.name, "lost its mesh" if old else "gained a mesh", first.index, second.index
            )


def _compare(
    pairing: Pairing, old: Placement, new: Placement, nodes_in_a: Ints
) -> Iterator[tuple[str, str, float | None]]:
    a, b = pairing.a, pairing.b
    if (counts := (old.mesh.triangle_count, new.mesh.triangle_count))[0] != counts[1]:
        yield "mesh-changed", f"{counts[0]:,} triangles, now {counts[1]:,}", None
    for detail in (*_material_swaps(pairing, old.mesh, new.mesh), *_morph_changes(old.mesh, new.mesh)):
        yield "mesh-changed", detail, None
    if not (old.mesh.blocks and new.mesh.blocks):
        return
    rows_a, rows_b = _rows(old.mesh), _rows(new.mesh)
    points_a = _points(a, pairing.rest_a, old)
    points_b = transforms.transform_points(_points(b, pairing.rest_b, new), pairing.to_a)
    same_count = len(rows_a) == len(rows_b)
    # Equal stored positions move only with the rest pose, which has its own changes.
    unmoved = same_count and (
        np.array_equal(a.vertices.positions[rows_a], b.vertices.positions[rows_b])
        or np.linalg.norm(points_a - points_b, axis=1).max() <= pairing.reach
    )
    twins = np.arange(len(rows_a)) if unmoved else _twins(points_a, points_b, pairing.reach)
    gone = int((twins < 0).sum())
    if unmoved:
        if slid := _changed_uvs(a, rows_a, b, rows_b):
            yield "mesh-changed", f"the UVs of {_vertices(slid)} changed", None
    elif gone and same_count and np.array_equal(_corners(a, old.mesh), _corners(b, new.mesh)):
        moves = np.linalg.norm(points_a - points_b, axis=1)
        moved = _vertices(int((moves > pairing.reach).sum()))
        yield "mesh-changed", f"{moved} moved, by up to {moves.max():.4g} {pairing.unit}", float(moves.max())
    else:
        fresh = int((_twins(points_b, points_a, pairing.reach) < 0).sum())
        if gone or fresh:
            yield "mesh-changed", f"{_vertices(gone)} only in the old mesh, {fresh:,} only in the new", None
        rows_a, rows_b = rows_a[twins >= 0], rows_b[twins[twins >= 0]]
    joints_b, weights_b = _influences(b, new, rows_b)
    yield from _weight_changes(pairing, *_influences(a, old, rows_a), nodes_in_a[joints_b], weights_b)


def _weight_changes(
    pairing: Pairing, joints_a: Ints, weights_a: Floats, joints_b: Ints, weights_b: Floats
) -> Iterator[tuple[str, str, float]]:
    if np.array_equal(joints_a, joints_b) and np.array_equal(weights_a, weights_b):
        return
    names = ["no node", *(node.name for model in (pairing.a, pairing.b) for node in model.nodes)]
    keys = np.hstack([joints_a, joints_b]) + 1 + np.arange(len(joints_a))[:, None] * len(names)
    distinct, places = np.unique(keys.ravel(), return_inverse=True)
    shifts = np.abs(np.bincount(places, np.hstack([weights_a, -weights_b]).ravel()))
    if count := len(np.unique(distinct[shifts > _LEAST_WEIGHT] // len(names))):
        bone = names[distinct[shifts.argmax()] % len(names)]
        yield "weights-changed", f"{_vertices(count)}, by up to {shifts.max():.3g} on {bone}", float(shifts.max())


def _influences(model: RenderModel, placed: Placement, rows: Ints) -> tuple[Ints, Floats]:
    """Nodes and weights for each vertex. A rigid one follows the mesh's node."""
    stored = model.vertices
    if placed.skin is None or stored.joints is None or stored.weights is None:
        return np.full((len(rows), 1), placed.node), np.ones((len(rows), 1))
    return placed.skin.joints.take(stored.joints[rows], mode="clip"), stored.weights[rows]


def _changed_uvs(a: RenderModel, rows_a: Ints, b: RenderModel, rows_b: Ints) -> int:
    if a.vertices.uv0 is None or b.vertices.uv0 is None:
        return 0
    return int((np.abs(a.vertices.uv0[rows_a] - b.vertices.uv0[rows_b]).max(axis=1) > 1e-4).sum())


def _material_swaps(pairing: Pairing, old: Mesh, new: Mesh) -> Iterator[str]:
    before, after = (
        sorted({model.materials[part.material].name for part in mesh.parts})
        for model, mesh in ((pairing.a, old), (pairing.b, new))
    )
    if before != after:
        yield f"used {', '.join(before)}, now {', '.join(after)}"


def _morph_changes(old: Mesh, new: Mesh) -> Iterator[str]:
    before, after = ({channel.name for channel in mesh.channels if not channel.frame} for mesh in (old, new))
    if lost := before - after:
        yield f"morphs removed: {', '.join(sorted(lost))}"
    if gained := after - before:
        yield f"morphs added: {', '.join(sorted(gained))}"


def _twins(points: Floats, among: Floats, reach: float) -> Ints:
    """For each point, one of `among` in the same place, or -1. Close points share a cell in one of four grids."""
    twins = np.full(len(points), -1)
    for cell, shift in [(size * reach, shift / 4) for size in (1 / 16, 4) for shift in range(4)]:
        if not len(left := np.flatnonzero(twins < 0)):
            break
        wanted, held = (np.floor(some / cell + shift).astype(np.int64) @ _CELL_HASH for some in (points[left], among))
        order = held.argsort()
        found = order.take(np.searchsorted(held[order], wanted), mode="clip")
        twins[left] = np.where(held[found] == wanted, found, -1)
    return twins


def _rows(mesh: Mesh) -> Ints:
    return np.concatenate([block.start + np.arange(block.source_count) for block in mesh.blocks])


def _corners(model: RenderModel, mesh: Mesh) -> Ints:
    return np.concatenate([model.indices[part.rows] - part.block.start for part in mesh.parts])


def _points(model: RenderModel, pose: Pose, placed: Placement) -> Floats:
    blocks = placed.mesh.blocks
    return np.concatenate([posed_vertices(model, pose, placed, block)[0, : block.source_count] for block in blocks])


def _vertices(count: int) -> str:
    return "1 vertex" if count == 1 else f"{count:,} vertices"
