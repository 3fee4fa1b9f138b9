"""Proxy LOD by vertex clustering, for moving pictures that software GL could not keep up with.

The vertices in each cell of a grid give way to one of them. That one is the mesh's own, so it deforms as ever.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np

from viewer.maths import Floats, Ints
from viewer.maths.surfaces import face_normals
from viewer.model import Collection, Material, Part, Vertices
from viewer.model.geometry import CORNERS

_HEAVY = 900_000  # indices in a picture, from which a proxy is drawn
_BUDGET = 300_000  # indices in a proxy
_HEAVY_CASTER = 3_000  # indices in a part, from which a coarser one casts its ground shadow
_CASTER_CELLS = 64  # along a part's longest side: each is about as fine as the shadow's least blur
_FEWEST = 72  # that a part is asked to get by with
_SLACK = 1.5  # a mesh may exceed its allowance so many times
_GROWTH = 1.4  # of a cell's edge from one round to the next, which halves the triangles
_ROUNDS = 8
_UV_CELLS = 16
_SAMPLED = 200_000  # triangles that are measured
_MIXER = np.int64(0x2545F4914F6CDD1D)

Simplifier = Callable[[Vertices, dict[Part, Ints], Counter[Part]], dict[Part, Ints]]


def proxy_indices(vertices: Vertices, indices: dict[Part, Ints], repeats: Counter[Part]) -> dict[Part, Ints]:
    """Fewer indices for a heavy model's large parts, each drawn `repeats` times. One that would vanish is left out."""
    if sum(part.count * times for part, times in repeats.items()) < _HEAVY:
        return {}
    allowance = _allowance(repeats)
    heavy = [part for part in indices if part.count > allowance]
    lighter = {part: _thinned(indices[part], part, allowance) for part in heavy if part.mode != "triangles"}
    if meshes := [part for part in heavy if part.mode == "triangles"]:
        lighter |= zip(meshes, clustered(vertices, [indices[part] for part in meshes], allowance), strict=True)
    return {part: fewer for part, fewer in lighter.items() if len(fewer)}


def caster_indices(
    materials: Collection[Material], vertices: Vertices, indices: dict[Part, Ints], repeats: Counter[Part]
) -> dict[Part, Ints]:
    """Fewer indices that cast about the same blurred shadow. What is fixed is how far a vertex may move.

    Seams and creases are merged too, so a part whose texture may cut holes in it is left as it is.
    """
    heavy = {
        part: own
        for part, own in indices.items()
        if part.mode == "triangles"
        and len(own) >= _HEAVY_CASTER
        and all(materials[index].alpha_mode == "opaque" for index in (part.material, *part.variants.values()))
    }
    if not heavy:
        return {}
    sides = np.array([np.ptp(vertices.positions.take(own, 0).T.copy(), axis=1).max() for own in heavy.values()])
    owners: Ints = np.arange(len(heavy), dtype=np.int32).repeat([len(own) // 3 for own in heavy.values()])
    triangles, edges = np.concatenate([*heavy.values()]).reshape(-1, 3), np.where(sides > 0, sides, 1) / _CASTER_CELLS
    triangles, owners = _merged(replace(vertices, normals=None, uv0=None), triangles, owners, edges)
    runs = np.split(triangles.ravel(), 3 * np.bincount(owners, minlength=len(heavy)).cumsum()[:-1])
    return {part: fewer for part, fewer in zip(heavy, runs, strict=True) if len(fewer)}


def _allowance(repeats: Counter[Part]) -> int:
    """The most indices that one part may have. Light parts keep all of theirs, which leaves more for the rest."""
    left, sharers = _BUDGET, sum(repeats.values())
    for part in sorted(repeats, key=lambda part: part.count):
        if part.count * sharers > left:
            break
        left, sharers = left - part.count * repeats[part], sharers - repeats[part]
    return max(left // sharers, _FEWEST)


def _thinned(indices: Ints, part: Part, allowance: int) -> Ints:
    """Lines or points, evenly picked."""
    return indices.reshape(-1, CORNERS[part.mode])[:: math.ceil(part.count / allowance)].ravel()


def clustered(vertices: Vertices, meshes: list[Ints], allowance: int) -> list[Ints]:
    """For each list of triangle indices, a coarser one of about `allowance` indices. All are done at once."""
    counts = np.array([len(indices) for indices in meshes])
    triangles = np.concatenate(meshes).reshape(-1, 3)
    owners: Ints = np.arange(len(meshes), dtype=np.int32).repeat(counts // 3)
    edges = _typical_edges(vertices.positions, triangles, counts // 3) * np.sqrt(counts / allowance)
    for _ in range(_ROUNDS):
        triangles, owners = _merged(vertices, triangles, owners, edges)
        counts = 3 * np.bincount(owners, minlength=len(meshes))
        if not (over := counts > _SLACK * allowance).any():
            break
        edges[over] *= _GROWTH
    return np.split(triangles.ravel(), counts.cumsum()[:-1])


def _typical_edges(positions: Floats, triangles: Ints, counts: Ints) -> Floats:
    """For each run of triangles, the side of a square that two of its middling ones would cover."""
    each = np.clip(_SAMPLED // len(counts), 1, 1000)
    picks = np.random.default_rng(0).integers(counts.cumsum() - counts, counts.cumsum(), (each, len(counts)))
    normals = face_normals(positions, triangles[picks.ravel()])
    doubled_areas = np.sort(np.linalg.norm(normals, axis=1).reshape(picks.shape), axis=0)
    middling = (each + (doubled_areas == 0).sum(axis=0) - 1) // 2  # among those that have an area
    edges = np.sqrt(doubled_areas[middling, np.arange(len(counts))])
    return np.where(edges > 0, edges, 1.0)


def _merged(vertices: Vertices, triangles: Ints, owners: Ints, edges: Floats) -> tuple[Ints, Ints]:
    """The triangles that are left when each cell has one vertex, in their order, and the mesh that each is of."""
    a, b, c = (merged := _stand_ins(vertices, triangles, owners, edges)[triangles]).T
    kept = np.flatnonzero((a != b) & (b != c) & (c != a))
    _, distinct = np.unique(_hashed((owners[kept], *merged[kept].T)), return_index=True)
    kept = kept[np.sort(distinct)]
    merged = merged[kept]
    before, after = (face_normals(vertices.positions, some) for some in (triangles[kept], merged))
    folded = (before * after).sum(axis=1) < 0  # it would show its dark side
    merged[folded] = merged[folded, ::-1]
    return merged, owners[kept]


def _stand_ins(vertices: Vertices, triangles: Ints, owners: Ints, edges: Floats) -> Ints:
    """For each vertex, the first in its cell."""
    owner_of = np.full(len(vertices.positions), -1, np.int32)
    owner_of[triangles] = owners[:, None]
    used = np.flatnonzero(owner_of >= 0)
    keys = _hashed(_cells(vertices, used, owner_of[used], edges))
    _, first, cell = np.unique(keys, return_index=True, return_inverse=True)
    stand_ins = np.zeros(len(owner_of), np.uint32)
    stand_ins[used] = used[first][cell]
    return stand_ins


def _cells(vertices: Vertices, used: Ints, owners: Ints, edges: Floats) -> Iterator[Ints]:
    """What vertices must share to merge. Place alone would smear textures, and join limbs or a shell's two sides."""
    yield owners
    yield from _floored(vertices.positions[used] / edges[owners, None]).T
    if vertices.uv0 is not None:
        yield from _floored(vertices.uv0[used].astype(np.float64) * _UV_CELLS).T
    if vertices.normals is not None:
        x, y, z = vertices.normals[used].T
        # Tilted, so that no flat face of a machined shape lies on a border.
        yield from (x + 0.3 * y + 0.2 * z > 0, y + 0.3 * z - 0.2 * x > 0, z - 0.3 * x - 0.2 * y > 0)
    if vertices.joints is not None:
        yield vertices.joints[used, 0]


def _floored(values: Floats) -> Ints:
    return np.floor(values).clip(-(2**62), 2**62).astype(np.int64)


def _hashed(columns: Iterable[Ints]) -> Ints:
    """A number for each row. Columns are taken one at a time, as each may be millions long."""
    columns = iter(columns)
    keys = next(columns).astype(np.int64)
    for column in columns:
        keys *= _MIXER
        keys += column
    return keys
