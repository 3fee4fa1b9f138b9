"""A model with fewer triangles, for pictures in motion that software GL could not keep up with.

The vertices in each cell of a grid give way to one of them. That one is the model's own, so it deforms as ever.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from viewer.gpu.buffers import Buffers
from viewer.gpu.draws import Plan
from viewer.maths import Floats, Ints
from viewer.model import Part, Vertices
from viewer.model.geometry import CORNERS

HEAVY = 900_000  # indices in a picture, from which it is sketched
_BUDGET = 300_000  # indices in a sketch
_FEWEST = 72  # that a part is asked to get by with
_SLACK = 1.5  # a part may exceed its allowance so many times
_GROWTH = 1.4  # of a cell's edge from one round to the next, which halves the triangles
_ROUNDS = 8
_UV_CELLS = 16
_SAMPLED = 200_000  # triangles that are measured
_MIXER = np.int64(0x2545F4914F6CDD1D)


def sketch(plan: Plan, buffers: Buffers) -> Plan:
    """The same plan, unless it is heavy."""
    repeats: Counter[Part] = Counter()
    for draw in plan.draws:
        repeats[draw.gpu_part.part] += draw.instances
    if sum(part.count * times for part, times in repeats.items()) < HEAVY:
        return plan
    allowance = _allowance(repeats)
    gpu_parts = [one for one in dict.fromkeys(draw.gpu_part for draw in plan.draws) if one.part.count > allowance]
    heavy = {one.part: one.indices for one in gpu_parts}
    lighter = {part: _thinned(indices, part, allowance) for part, indices in heavy.items() if part.mode != "triangles"}
    if meshes := [part for part in heavy if part not in lighter]:
        lighter |= zip(meshes, clustered(buffers.vertices, [heavy[part] for part in meshes], allowance), strict=True)
    if not (lighter := {part: indices for part, indices in lighter.items() if len(indices)}):
        return plan

    sketched = buffers.derive(np.concatenate(list(lighter.values()), dtype=np.uint32, casting="unsafe"))
    firsts = dict(zip(lighter, np.cumsum([0, *map(len, lighter.values())]).tolist(), strict=False))
    moved = {one: one.moved(sketched, firsts[one.part], lighter[one.part]) for one in gpu_parts if one.part in lighter}
    draws = [replace(draw, gpu_part=moved.get(draw.gpu_part, draw.gpu_part)) for draw in plan.draws]
    return Plan(draws, plan.palettes, sketched=True)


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


def _allowance(repeats: Counter[Part]) -> int:
    """The most indices that one part may have. Light parts keep all of theirs, which leaves more for the rest."""
    left, sharers = _BUDGET, sum(repeats.values())
    for part in sorted(repeats, key=lambda part: part.count):
        if part.count * sharers > left:
            break
        left, sharers = left - part.count * repeats[part], sharers - repeats[part]
    return max(left // sharers, _FEWEST)


def _thinned(indices: Ints, part: Part, allowance: int) -> Ints:
    return indices.reshape(-1, CORNERS[part.mode])[:: -(-part.count // allowance)].ravel()


def _typical_edges(positions: Floats, triangles: Ints, counts: Ints) -> Floats:
    """For each run of triangles, the side of a square that two of its middling ones would cover."""
    each = np.clip(_SAMPLED // len(counts), 1, 1000)
    picks = np.random.default_rng(0).integers(counts.cumsum() - counts, counts.cumsum(), (each, len(counts)))
    doubled_areas = np.sort(np.linalg.norm(_face_normals(positions, triangles[picks]), axis=-1), axis=0)
    edges = np.sqrt(doubled_areas[(each + (doubled_areas == 0).sum(axis=0) - 1) // 2, np.arange(len(counts))])
    return np.where(edges > 0, edges, 1.0)


def _merged(vertices: Vertices, triangles: Ints, owners: Ints, edges: Floats) -> tuple[Ints, Ints]:
    """The triangles that are left when each cell has one vertex, in their order, and the mesh that each is of."""
    owner_of = np.full(len(vertices.positions), -1, np.int32)
    owner_of[triangles] = owners[:, None]
    used = np.flatnonzero(owner_of >= 0)
    keys = _hashed(_cells(vertices, used, owner_of[used], edges))
    _, first, cell = np.unique(keys, return_index=True, return_inverse=True)
    stand_ins = np.zeros(len(owner_of), np.uint32)
    stand_ins[used] = used[first][cell]

    a, b, c = (merged := stand_ins[triangles]).T
    kept = np.flatnonzero((a != b) & (b != c) & (c != a))
    kept = kept[np.sort(np.unique(_hashed(iter((owners[kept], *merged[kept].T))), return_index=True)[1])]
    merged = merged[kept]
    before, after = (_face_normals(vertices.positions, some) for some in (triangles[kept], merged))
    folded = (before * after).sum(axis=1) < 0  # it would show its dark side
    merged[folded] = merged[folded, ::-1]
    return merged, owners[kept]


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


def _face_normals(positions: Floats, triangles: Ints) -> Floats:
    """Each is twice as long as its triangle's area."""
    a, b, c = np.moveaxis(positions[triangles].astype(np.float64), -2, 0)
    return np.cross(b - a, c - a)


def _floored(values: Floats) -> Ints:
    return np.floor(values).clip(-(2**62), 2**62).astype(np.int64)


def _hashed(columns: Iterator[Ints]) -> Ints:
    keys = next(columns).astype(np.int64)
    for column in columns:
        keys *= _MIXER
        keys += column
    return keys
