"""Changes to geometry, skin weights and inverse binds."""

from collections.abc import Iterator

import numpy as np

from viewer.analysis.diff.faces import FacePairs, face_changes
from viewer.analysis.diff.morphs import morph_changes, shading_changes, shape_changes
from viewer.analysis.diff.pairing import Pairing
from viewer.analysis.diff.records import Change, Detail, listed
from viewer.analysis.diff.vertices import RestingMesh, VertexPairs, twins, vertex_count
from viewer.maths import Floats, transforms
from viewer.maths.arrays import box_around, box_corners
from viewer.model import Placement
from viewer.words import counted

_LEAST_WEIGHT = 0.004  # just over the step of weights that are stored in bytes


def mesh_changes(pairing: Pairing) -> Iterator[Change]:
    olds, news = ({placed.node: placed for placed in model.placements} for model in (pairing.a, pairing.b))
    for node, first, second in pairing.holders["mesh"]:
        for text, value, kind in _compare(pairing, olds.get(first.index), news.get(second.index)):
            yield Change(kind, node.name, text, first.index, second.index, value=value)


def _compare(pairing: Pairing, old: Placement | None, new: Placement | None) -> Iterator[Detail]:
    drawn = [placed is not None and any(part.count for part in placed.mesh.parts) for placed in (old, new)]
    if old is None or new is None or not all(drawn):
        if any(drawn):
            yield Detail("lost its mesh" if drawn[0] else "gained a mesh")
        return
    reshaped = []
    if old.mesh.triangle_count != new.mesh.triangle_count:
        reshaped.append(Detail(f"{old.mesh.triangle_count:,} triangles, now {new.mesh.triangle_count:,}"))
    vertices = VertexPairs(pairing, old, new)
    faces = FacePairs(pairing, vertices)
    if vertices.stored_alike:
        yield from _bind_changes(pairing, vertices)
    elif not vertices.unmoved:
        reshaped += _position_changes(pairing, vertices)
    if any(unpaired := faces.unpaired()):
        if not reshaped:
            yield Detail(f"{counted(unpaired[0], 'face')} only in the old mesh, {unpaired[1]:,} only in the new")
        yield from _material_lists(pairing, faces)
    yield from reshaped
    yield from face_changes(pairing, faces)
    yield from _copy_changes(pairing, vertices)
    if vertices.by_position and not any(unpaired):
        vertices.in_old, vertices.in_new = faces.vertex_pairs()
    yield from morph_changes(pairing, old, new)
    yield from shape_changes(pairing, vertices)
    yield from shading_changes(faces)
    yield from _weight_changes(pairing, vertices)
    yield from _skinning_changes(vertices)


def _material_lists(pairing: Pairing, faces: FacePairs) -> Iterator[Detail]:
    """For faces that have no counterparts, only which materials they use can be compared."""
    materials = pairing.materials
    olds, news = (
        np.unique(np.delete(side.materials(None), paired)).tolist()
        for side, paired in ((faces.old, faces.in_old), (faces.new, faces.in_new))
    )
    before, after = sorted({materials.old.names[row] for row in olds}), sorted({materials.new.names[r] for r in news})
    if olds and news and before != after and {materials.pairs.get(row) for row in olds} != set(news):
        yield Detail(f"the faces that differ used {listed(before)}, now {listed(after)}")


def _position_changes(pairing: Pairing, vertices: VertexPairs) -> Iterator[Detail]:
    """A vertex that no face uses has no effect."""
    old, new = vertices.old, vertices.new
    used = np.unique(old.faces[0])
    if vertices.by_position:
        gone = len(np.setdiff1d(used, vertices.in_old))
        fresh = (twins(new.points[np.unique(new.faces[0])], old.points, pairing.reach) < 0).sum()
        if gone or fresh:
            yield Detail(f"{vertex_count(gone)} only in the old mesh, {fresh:,} only in the new")
    elif (moves := vertices.moves()[used]).max() > pairing.reach:
        yield Detail(_moved(pairing, moves), float(moves.max()))


def _moved(pairing: Pairing, moves: Floats) -> str:
    return f"{vertex_count((moves > pairing.reach).sum())} moved, by up to {moves.max():.4g} {pairing.unit}"


def _bind_changes(pairing: Pairing, vertices: VertexPairs) -> Iterator[Detail]:
    """Equal stored positions that land elsewhere, and not because of a rest pose or a weight."""
    old, new = vertices.old, vertices.new
    if np.array_equal(old.palette, new.palette) and np.array_equal(old.joints, new.joints):
        return
    nodes_a, nodes_b = pairing.bones[0][old.nodes[old.joints]], pairing.bones[1][new.nodes[new.joints]]
    rows, moves, by_joint = np.arange(len(nodes_a)), np.zeros(len(nodes_a)), np.zeros(len(old.nodes))
    for lane in np.flatnonzero(old.weights.any(axis=0)):
        same = (nodes_b == nodes_a[:, lane, None]) & (new.weights > 0)
        joints = new.joints[rows, (same * (1 + (np.arange(same.shape[1]) == lane))).argmax(axis=1)]
        before = old.through(old.joints[:, lane])
        apart = np.min([np.linalg.norm(posed.through(joints) - before, axis=1) for posed in vertices.posings], axis=0)
        shares = apart * old.weights[:, lane] * same.any(axis=1)
        moves += shares
        np.maximum.at(by_joint, old.joints[:, lane], shares)
    if (most := float(moves.max())) <= pairing.reach:
        return
    joints = np.argsort(-by_joint, kind="stable")[: max(1, int((by_joint > pairing.reach).sum()))]
    if bound := [_name(pairing, old.nodes[joint]) for joint in joints if joint < len(old.nodes) - 1]:
        yield Detail(f"the inverse bind of {listed(bound)} changed: {_moved(pairing, moves)}", most, "bind-changed")
    else:
        yield Detail(_moved(pairing, moves), most)


def _copy_changes(pairing: Pairing, vertices: VertexPairs) -> Iterator[Detail]:
    """Instanced copies, in any order, judged by where each takes the corners of the mesh's box."""
    old, new = vertices.old.placed, vertices.new.placed
    if old.copy_count != new.copy_count:
        yield Detail(f"{counted(old.copy_count, 'copy', 'copies')}, now {new.copy_count:,}")
    elif old.copies is not None or new.copies is not None:
        box = box_corners(box_around(vertices.old.points))

        def corners(mesh: RestingMesh) -> Floats:
            world, copies = mesh.palette[-1], np.eye(4)[None] if mesh.placed.copies is None else mesh.placed.copies
            return transforms.transform_points(box, np.linalg.pinv(world) @ copies @ world).swapaxes(0, 1)

        def lost(new: RestingMesh) -> int:
            pairs = zip(corners(vertices.old), corners(new), strict=True)
            return int(np.any([twins(before, after, pairing.reach) < 0 for before, after in pairs], axis=0).sum())

        if moved := min(map(lost, vertices.posings)):
            yield Detail(f"{counted(moved, 'copy', 'copies')} moved")


def _weight_changes(pairing: Pairing, vertices: VertexPairs) -> Iterator[Detail]:
    old, new = vertices.old, vertices.new
    joints_a, weights_a = pairing.bones[0][old.nodes[old.joints[vertices.in_old]]], old.weights[vertices.in_old]
    joints_b, weights_b = pairing.bones[1][new.nodes[new.joints[vertices.in_new]]], new.weights[vertices.in_new]
    if not len(joints_a) or (np.array_equal(joints_a, joints_b) and np.array_equal(weights_a, weights_b)):
        return
    span = len(pairing.a.nodes) + len(pairing.b.nodes) + 1
    keys = np.hstack([joints_a, joints_b]) + 1 + np.arange(len(joints_a))[:, None] * span
    distinct, places = np.unique(keys.ravel(), return_inverse=True)
    shifts = np.abs(np.bincount(places, np.hstack([weights_a, -weights_b]).ravel()))
    if count := len(np.unique(vertices.in_old[distinct[shifts > _LEAST_WEIGHT] // span])):
        bone, most = _name(pairing, distinct[shifts.argmax()] % span - 1), float(shifts.max())
        yield Detail(f"{vertex_count(count)}, by up to {most:.3g} on {bone}", most, "weights-changed")


def _skinning_changes(vertices: VertexPairs) -> Iterator[Detail]:
    before, after = (mesh.stream("dq_weights", (0,))[:, 0] for mesh in (vertices.old, vertices.new))
    shifts = np.abs(before[vertices.in_old] - after[vertices.in_new])
    if count := len(np.unique(vertices.in_old[shifts > _LEAST_WEIGHT])):
        old, new = (
            "dual-quaternion" if one.min() == 1 else "blended" if one.any() else "linear" for one in (before, after)
        )
        text = f"{old} skinning, now {new}" if old != new else f"the dual-quaternion weights of {vertex_count(count)}"
        yield Detail(text, float(shifts.max()), "weights-changed")


def _name(pairing: Pairing, node: int) -> str:
    """Of a node numbered as in `Pairing.bones`."""
    if node < 0:
        return "no node"
    count = len(pairing.a.nodes)
    return (pairing.a.nodes[node] if node < count else pairing.b.nodes[node - count]).name
