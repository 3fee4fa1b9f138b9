"""Repairs of skin weights, triangles and names. Vertices keep their numbers."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from viewer.analysis.checks.nodes import duplicates
from viewer.analysis.checks.places import Piece, pieces
from viewer.analysis.checks.strays import Skeleton, find_strays
from viewer.analysis.checks.surfaces import without_area
from viewer.analysis.surface import SkinnedSurface
from viewer.analysis.weights import block_rows
from viewer.animation.deform import posed_vertices
from viewer.animation.evaluation import pose_at
from viewer.editing.edits import (
    FillWeights,
    LimitInfluences,
    NormalizeWeights,
    RemoveDegenerates,
    RemoveWeight,
    RenameDuplicates,
    ReweightStrays,
)
from viewer.maths import Bools, Floats, Ints
from viewer.maths.arrays import RowsByLabel
from viewer.model import ModelError, Placement, RenderModel
from viewer.model.builder import ModelBuilder
from viewer.model.geometry import Geometry
from viewer.model.name_matching import labels
from viewer.model.rebuilding import edit_primitives, reopened
from viewer.model.validation.weights import SUM_TOLERANCE
from viewer.words import counted, length_in_words

Repaired = tuple[RenderModel, str]

_POSES = 48  # in which a change is measured, shared among the clips
_DONORS = 1024  # the most vertices that are searched for the nearest to a loose one
_PASSES = 4  # mending strays can uncover others that they surrounded


class _Reweighted(NamedTuple):
    """New weights for some vertices of a mesh, in rows as wide as its surface's."""

    placement: Placement
    vertices: Ints
    joints: Ints
    weights: Floats


def reweight_strays(model: RenderModel, edit: ReweightStrays) -> Repaired:
    changes, skeleton = [], Skeleton(model)
    for surface in _surfaces(model):
        changed = np.zeros(len(surface.weights), bool)
        for _ in range(_PASSES):
            if not (strays := find_strays(surface, skeleton)):
                break
            unwanted = np.zeros(surface.weights.shape, bool)
            for stray in strays:
                unwanted[stray.vertices] |= surface.joints[stray.vertices] == stray.joint
            changed[_refill(surface, np.count_nonzero(unwanted, axis=1) > 0, unwanted)] = True
        changes.append(_rows(surface, np.flatnonzero(changed)))
    return _with_weights(model, changes, "Replaced the stray weights of {} from the neighbouring surface")


def fill_weights(model: RenderModel, edit: FillWeights) -> Repaired:
    changes = []
    for surface in _surfaces(model):
        bare = _given(surface.placement, lambda sums, _: sums == 0)
        changes.append(_rows(surface, _refill(surface, bare, np.zeros(surface.weights.shape, bool))))
    return _with_weights(model, changes, "Weighted {} from the neighbouring surface", "vertex-unweighted")


def normalize_weights(model: RenderModel, edit: NormalizeWeights) -> Repaired:
    changes = []
    for surface in _surfaces(model):
        off = _given(surface.placement, lambda sums, _: (sums > 0) & (np.abs(sums - 1) > SUM_TOLERANCE))
        changes.append(_rows(surface, np.flatnonzero(off)))
    return _with_weights(model, changes, "Rescaled the weights of {} to sum to 1", "weights-not-normalized")


def limit_influences(model: RenderModel, edit: LimitInfluences) -> Repaired:
    if edit.most < 1:
        raise ModelError(f"a vertex needs at least 1 influence, not {edit.most}")
    changes = []
    for surface in _surfaces(model):
        surface.weights[:, edit.most :] = 0
        changes.append(_rows(surface, np.flatnonzero(_given(surface.placement, lambda _, used: used > edit.most))))
    return _with_weights(model, changes, f"Kept the {counted(edit.most, 'strongest weight')} of {{}}")


def remove_weight(model: RenderModel, edit: RemoveWeight) -> Repaired:
    """Also from the vertex's copies along a seam, which would tear otherwise. The other weights take up its share."""
    node, bone = model.mesh_holder(labels(model.nodes).index(edit.mesh)), labels(model.nodes).index(edit.bone)
    placement = next((each for each in model.placements if each.node == node.index and each.skin), None)
    if placement is None:
        raise ModelError(f"{edit.mesh!r} has no skinned mesh")
    if not 0 <= edit.vertex < placement.mesh.vertex_count:
        raise ModelError(f"{edit.mesh!r} has {placement.mesh.vertex_count:,} vertices, and no number {edit.vertex}")
    surface = SkinnedSurface(model, placement)
    alike = (surface.joints == surface.joints[edit.vertex]) & (surface.weights == surface.weights[edit.vertex])
    copies = (surface.twins == surface.twins[edit.vertex]) & alike.all(axis=1)
    unwanted = copies[:, None] & (surface.skin.joints[surface.joints] == bone) & (surface.weights > 0)
    surface.weights[unwanted] = 0
    vertices = np.flatnonzero(unwanted.any(axis=1))
    if len(vertices) and not surface.weights[edit.vertex].any():
        _refill(surface, copies, unwanted)
        surface.weights[copies[:, None] & (surface.skin.joints[surface.joints] == bone)] = 0
        if not surface.weights[edit.vertex].any():
            raise ModelError(f"{edit.bone!r} is the only bone of vertex {edit.vertex} and its neighbours")
    name = repr(edit.bone).replace("{", "{{").replace("}", "}}")
    return _with_weights(model, [_rows(surface, vertices)], f"Removed the weight of {name} from {{}}")


def remove_degenerates(model: RenderModel, edit: RemoveDegenerates) -> Repaired:
    """A part that has only such triangles keeps one, since its vertices would go with the last."""
    kept: dict[tuple[int, int], Ints] = {}
    removed = 0
    for piece in pieces(model):
        key = (piece.placement.mesh.index, piece.parts[0].primitive)
        if piece.parts[0].mode == "triangles" and key not in kept:
            triangles = piece.corners().reshape(-1, 3)
            flat = without_area(model, piece, triangles)
            flat[flat] = ~_may_open(model, piece, triangles[flat])
            flat[0] &= not flat.all()
            if flat.any():
                kept[key] = triangles[~flat].ravel()
                removed += int(flat.sum())
    if not kept:
        return model, "No triangle can be removed."
    builder = reopened(model)
    for (mesh, number), indices in kept.items():
        primitives = list(builder.meshes[mesh].primitives)
        primitives[number] = replace(primitives[number], indices=indices)
        builder.meshes[mesh] = replace(builder.meshes[mesh], primitives=primitives)
    return builder.build(), f"Removed {counted(removed, 'triangle')} without area; nothing moved."


def rename_duplicates(model: RenderModel, edit: RenameDuplicates) -> Repaired:
    """The first of a name keeps it, a bone before any other node; the rest are numbered as in `arm.001`."""
    repeats = sorted(place.node for places in duplicates(model) for place in places if place.node is not None)
    if not repeats:
        return model, "No two nodes share a name."
    builder, taken = reopened(model), {node.name for node in model.nodes}
    numbers = {name: count(1) for name in taken}
    for index in repeats:
        old = model.nodes[index].name
        builder.nodes[index].name = next(new for n in numbers[old] if (new := f"{old}.{n:03}") not in taken)
    first = f"{model.nodes[repeats[0]].name!r} to {builder.nodes[repeats[0]].name!r}"
    renamed = first if len(repeats) == 1 else f"{len(repeats):,} nodes, such as {first}"
    return builder.build(), f"Renamed {renamed}; nothing moved."


def _may_open(model: RenderModel, piece: Piece, triangles: Ints) -> Bools:
    """Whether a pose can give each an area: its corners deform differently, and no two of them stay together."""
    block, stored = piece.block, model.vertices
    rows = triangles + block.start
    following = np.roll(rows, 1, axis=1)
    alike = np.ones(rows.shape, bool) if block.sway is None else rows == following
    if block.influences and stored.joints is not None and stored.weights is not None:
        for lanes in (stored.joints, stored.weights):
            alike &= (lanes[rows] == lanes[following]).all(axis=2)
    together = alike & (stored.positions[rows] == stored.positions[following]).all(axis=2)
    opens: Bools = ~alike.all(axis=1) & ~together.any(axis=1)
    return opens


def _surfaces(model: RenderModel) -> Iterator[SkinnedSurface]:
    """A mesh that several nodes place has one set of weights, so comes once."""
    skinned = {placement.mesh: placement for placement in reversed(model.placements) if placement.skin}
    return (SkinnedSurface(model, placement) for placement in skinned.values())


def _given(placement: Placement, marks: Callable[[Floats, Ints], Bools]) -> Bools:
    """The vertices that `marks` picks by the sum and the count of the weights that the file gave them."""
    marked = np.zeros(placement.mesh.vertex_count, bool)
    for block, rows in block_rows(placement):
        if block.given_weights:
            marked[rows] = marks(block.given_weights.sums, block.given_weights.influences)
    return marked


def _rows(surface: SkinnedSurface, vertices: Ints) -> _Reweighted:
    weights = surface.weights[vertices]
    return _Reweighted(surface.placement, vertices, surface.joints[vertices], weights / weights.sum(axis=1)[:, None])


def _refill(surface: SkinnedSurface, wanting: Bools, unwanted: Bools) -> Ints:
    """Drop the `unwanted` lanes, and make up what the `wanting` vertices lack from their neighbours, ring by ring.

    All at one position take the same, so no seam opens. Returns those filled: none if nothing has weights to give.
    """
    sound = ~wanting & surface.weights.any(axis=1)
    if not wanting.any() or not sound.any():
        return np.empty(0, np.intp)
    surface.weights[unwanted] = 0
    most = int(np.count_nonzero(surface.weights[sound], axis=1).max())  # so that no budget is newly passed
    twins, waiting = surface.twins, np.flatnonzero(wanting)
    donor_at, open_at = np.full(len(twins), -1), np.zeros(len(twins), bool)  # by position
    donor_at[twins[sound]], open_at[twins[waiting]] = np.flatnonzero(sound), True
    ends = twins[surface.edges]
    inner, outer = ends[:, open_at[ends[0]]]
    edges_from, waiting_at = RowsByLabel(outer), RowsByLabel(twins[waiting])

    def fill(points: Ints, donors: Ints) -> Ints:
        filled = np.sort(waiting[waiting_at[reached := np.unique(points)]])
        if len(filled):
            _blend(surface, filled, points, donors, most)
        donor_at[twins[filled]], open_at[reached] = filled, False
        return reached

    on_seams = np.flatnonzero(open_at & (donor_at >= 0))
    fill(on_seams, donor_at[on_seams])
    ring: Ints = np.flatnonzero(donor_at >= 0)
    while len(ring):
        edges = edges_from[ring]
        edges = edges[open_at[inner[edges]]]
        ring = fill(*np.unique([inner[edges], donor_at[outer[edges]]], axis=1))
    if len(loose := np.flatnonzero(open_at)):
        fill(loose, _nearest(surface.positions, loose, np.flatnonzero(sound)))
    return waiting


def _nearest(positions: Floats, points: Ints, among: Ints) -> Ints:
    nearest = []
    for some in np.array_split(points, -(-len(points) // _DONORS)):
        around = np.linalg.norm(positions[among] - positions[some].mean(axis=0), axis=1)
        # Those beside the group, and a spread of the rest in case the group is scattered.
        near = np.union1d(
            among[np.argpartition(around, min(_DONORS, len(among) - 1))[:_DONORS]], among[:: -(-len(among) // _DONORS)]
        )
        nearest.append(near[np.linalg.norm(positions[some, None] - positions[near], axis=2).argmin(axis=1)])
    return np.concatenate(nearest)


def _blend(surface: SkinnedSurface, vertices: Ints, points: Ints, donors: Ints, most: int) -> None:
    """Top each vertex up to 1 from its position's donors, by inverse square distance. The strongest weights stay."""
    joints, weights = surface.joints, surface.weights
    bones = np.union1d(joints[vertices], joints[donors])
    places, place_of = np.unique(points, return_inverse=True)
    nearness = 1 / np.square(surface.positions[points] - surface.positions[donors]).sum(axis=1).clip(1e-24)
    offered = np.zeros((len(places), len(bones)))
    np.add.at(offered, (place_of[:, None], np.searchsorted(bones, joints[donors])), weights[donors] * nearness[:, None])
    blend = (offered / offered.sum(axis=1)[:, None])[np.searchsorted(places, surface.twins[vertices])]
    blend *= (1 - weights[vertices].sum(axis=1)).clip(SUM_TOLERANCE)[:, None]
    np.add.at(blend, (np.arange(len(vertices))[:, None], np.searchsorted(bones, joints[vertices])), weights[vertices])
    order = np.argsort(-blend, axis=1, kind="stable")[:, :most]
    strongest = np.take_along_axis(blend, order, axis=1)
    weights[vertices] = 0
    joints[vertices, : order.shape[1]] = bones[order]
    weights[vertices, : order.shape[1]] = strongest / strongest.sum(axis=1)[:, None]


def _with_weights(model: RenderModel, changes: list[_Reweighted], done: str, mended: str = "") -> Repaired:
    """`done` has a place for the count of vertices. `mended` is a code of loading's, which building judges afresh."""
    changes = [change for change in changes if len(change.vertices)]
    if not changes:
        return model, "No weight needs it."
    builder = reopened(model)
    builder.report = builder.report.copy(without=[mended])
    _write(builder, changes)
    repaired = builder.build()
    vertices = counted(sum(len(change.vertices) for change in changes), "vertex", "vertices")
    return repaired, f"{done.format(vertices)}; {_movement(model, repaired, changes)}."


def _write(builder: ModelBuilder, changes: list[_Reweighted]) -> None:
    edited: dict[Geometry, Geometry] = {}
    for change in changes:
        mesh = change.placement.mesh
        given = {part.block: builder.meshes[mesh.index].primitives[part.primitive].geometry for part in mesh.parts}
        for block, rows in block_rows(change.placement):
            if (own := (rows.start <= change.vertices) & (change.vertices < rows.stop)).any():
                geometry = edited.get(given[block], given[block])
                old: list[Any] = [geometry.joints, geometry.weights]
                width = max(old[0].shape[1], change.joints.shape[1])
                joints, weights = (np.pad(lanes, ((0, 0), (0, width - lanes.shape[1]))) for lanes in old)
                at, lanes = change.vertices[own] - rows.start, slice(change.joints.shape[1])
                weights[at] = 0
                joints[at, lanes], weights[at, lanes] = change.joints[own], change.weights[own]
                edited[given[block]] = replace(geometry, joints=joints, weights=weights)
    edit_primitives(builder, lambda each: replace(each, geometry=edited.get(each.geometry, each.geometry)))


def _movement(before: RenderModel, after: RenderModel, changes: list[_Reweighted]) -> str:
    """How far the changed vertices moved, at rest and in poses spread over the clips."""
    clips = list(before.clips)[:: 1 + len(before.clips) // 12]
    moments = [(clip, time) for clip in clips for time in np.linspace(0, clip.duration, _POSES // len(clips) + 1)]
    placed = {placement.node: placement for placement in after.placements}
    farthest = 0.0
    for clip, time in [(None, 0.0), *moments]:
        pose = pose_at(before, clip, np.array(time))
        for change in changes:
            twin = placed[change.placement.node]
            for (block, rows), new_block in zip(block_rows(change.placement), twin.mesh.blocks, strict=True):
                own = change.vertices[(rows.start <= change.vertices) & (change.vertices < rows.stop)] - rows.start
                if len(own):
                    old = posed_vertices(before, pose, change.placement, block, only=own)
                    new = posed_vertices(after, pose, twin, new_block, only=own)
                    farthest = max(farthest, float(np.linalg.norm(new - old, axis=-1).max()))
    distance = length_in_words(farthest, before.space.metres_per_unit)
    size = max(change.placement.mesh.radius for change in changes)
    if farthest > 1e-5 * size:
        return f"the mesh moved by up to {distance}"
    return "nothing moved" if clips else "nothing moved at rest, and there is no clip to measure in"


APPLY: dict[type, Callable[[RenderModel, Any], Repaired]] = {
    ReweightStrays: reweight_strays,
    FillWeights: fill_weights,
    NormalizeWeights: normalize_weights,
    LimitInfluences: limit_influences,
    RemoveWeight: remove_weight,
    RemoveDegenerates: remove_degenerates,
    RenameDuplicates: rename_duplicates,
}
