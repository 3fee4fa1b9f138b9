"""Changes to a mesh's morph targets: their names, their weights at rest and their shapes."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from viewer.analysis.diff.faces import LEAST_TURN, LEAST_UV, FacePairs, turned_tangents
from viewer.analysis.diff.matching import pair_by
from viewer.analysis.diff.pairing import Pairing
from viewer.analysis.diff.records import Detail, listed
from viewer.analysis.diff.values import LEAST_VALUE
from viewer.analysis.diff.vertices import RestingMesh, VertexPairs, twins, vertex_count
from viewer.maths import Floats, Ints
from viewer.model import Mesh, Placement


class Target(NamedTuple):
    number: int
    name: str  # an in-between's has its weight too


def pair_targets(old: Mesh, new: Mesh) -> dict[Target, Target]:
    return pair_by(_targets(old), _targets(new), lambda target: target.name)


def morph_changes(pairing: Pairing, old: Placement, new: Placement) -> Iterator[Detail]:
    pairs = pair_targets(old.mesh, new.mesh)
    for verb, mesh, kept in (("removed", old.mesh, set(pairs)), ("added", new.mesh, set(pairs.values()))):
        # Frames come and go with the clips that play them, which have their own changes.
        lone = [one for one in _targets(mesh) if one not in kept and not mesh.target_channels[one.number].frame]
        if lone:
            yield Detail(f"morphs {verb}: {', '.join(sorted(target.name for target in lone))}")
    before = old.mesh.target_weights(pairing.a.rest.weights[old.weight_rows])
    after = new.mesh.target_weights(pairing.b.rest.weights[new.weight_rows])
    for first, second in pairs.items():
        if abs(before[first.number] - after[second.number]) > LEAST_VALUE:
            yield Detail(f"morph {first.name} rested at {before[first.number]:.3g}, now {after[second.number]:.3g}")


def shape_changes(pairing: Pairing, vertices: VertexPairs) -> Iterator[Detail]:
    """One for all the targets, which may be a vertex animation's hundreds of frames."""
    changed: list[tuple[float, int, str]] = []
    for first, second in pair_targets(vertices.old.placed.mesh, vertices.new.placed.mesh).items():
        if len(misses := _misses(vertices, first.number, second.number, pairing.reach)):
            changed.append((float(misses.max()), len(misses), first.name))
    if not changed:
        return
    (most, count, name), *others = sorted(changed, key=lambda change: -change[0])
    text = f"morph {name} changed: {vertex_count(count)}, by up to {most:.4g} {pairing.unit}"
    yield Detail(text + (f"; also {listed([name for *_, name in others])}" if others else ""), most)


def shading_changes(faces: FacePairs) -> Iterator[Detail]:
    """In the normals, tangents and UVs that the targets give."""
    pairs = pair_targets(faces.old.mesh.placed.mesh, faces.new.mesh.placed.mesh)
    for noun, differ in (("normals", _normals_differ), ("tangents", _tangents_differ), ("UVs", _uvs_differ)):
        if names := [first.name for first, second in pairs.items() if differ(faces, first.number, second.number)]:
            yield Detail(f"the {noun} of morph {listed(names)} changed")


def _tangents_differ(faces: FacePairs, first: int, second: int) -> bool:
    """At the corners whose tangents are alike at rest."""
    sides = ((faces.old.mesh, first), (faces.new.mesh, second))
    targets = (
        target for mesh, number in sides for block in mesh.blocks for target in block.morphs[number : number + 1]
    )
    if all(target.tangents is None for target in targets):
        return False
    turned = turned_tangents(faces, (first, second))
    return bool(turned.any() and (turned & ~turned_tangents(faces)).any())


def _uvs_differ(faces: FacePairs, first: int, second: int) -> bool:
    vertices = faces.vertices
    before, after = vertices.old.offsets(first, "uvs"), vertices.new.offsets(second, "uvs")
    shifts = np.abs(before[vertices.in_old] - after[vertices.in_new])[vertices.old.has("uv0")[vertices.in_old]]
    return bool((shifts > LEAST_UV).any())


def _normals_differ(faces: FacePairs, first: int, second: int) -> bool:
    vertices = faces.vertices
    old, new, in_old, in_new = vertices.old, vertices.new, vertices.in_old, vertices.in_new
    before, after = old.offsets(first, "normals"), new.offsets(second, "normals")
    if not (before.any() or after.any()) or (vertices.stored_alike and np.array_equal(before, after)):
        return False

    def turns(mesh: RestingMesh, offsets: Floats, rows: Ints) -> Floats:
        normals, pose = mesh.stream("normals", (0, 0, 1))[rows], old if vertices.stored_alike else mesh
        return pose.carried_normals(normals + offsets[rows], rows) - pose.carried_normals(normals, rows)

    apart = np.linalg.norm(turns(old, before, in_old) - turns(new, after, in_new), axis=1)
    return bool((apart[old.has("normals")[in_old] & new.has("normals")[in_new]] > LEAST_TURN).any())


def _misses(vertices: VertexPairs, first: int, second: int, reach: float) -> Floats:
    """For the vertices that two targets move differently, how far apart that leaves them."""
    old, new = vertices.old, vertices.new
    before, after = old.offsets(first), new.offsets(second)
    if vertices.stored_alike and np.array_equal(before, after):
        return np.empty(0)
    # With one pose for both, a bone that rests otherwise does not pass for a new shape.
    before, after = old.carried(before), (old if vertices.stored_alike else new).carried(after)
    misses: Floats = np.linalg.norm(before[vertices.in_old] - after[vertices.in_new], axis=1)
    wrong = np.flatnonzero(misses > reach)
    if vertices.by_position:  # of two vertices in one place, as on closed lips, the wrong one may have been paired
        wrong = wrong[twins((old.points + before)[vertices.in_old[wrong]], new.points + after, reach) < 0]
    return misses[wrong]


def _targets(mesh: Mesh) -> list[Target]:
    names = (one.name if stop == 1 else f"{one.name} {stop:g}" for one in mesh.channels for stop in one.stops)
    return [Target(*numbered) for numbered in enumerate(names)]
