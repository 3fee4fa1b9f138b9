"""Changes to a mesh's morph targets: their names, their weights at rest and their shapes."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from viewer.analysis.diff.matching import pair_by
from viewer.analysis.diff.materials import LEAST_VALUE
from viewer.analysis.diff.pairing import Pairing
from viewer.analysis.diff.records import Detail
from viewer.analysis.diff.vertices import VertexPairs, twins, vertex_count
from viewer.maths import Floats
from viewer.model import Mesh, Placement

_NAMES_SHOWN = 5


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
    if others:
        text += "; also " + ", ".join(name for *_, name in others[:_NAMES_SHOWN])
    if len(others) > _NAMES_SHOWN:
        text += f" and {len(others) - _NAMES_SHOWN:,} more"
    yield Detail(text, most)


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
