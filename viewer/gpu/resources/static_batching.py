"""Static batching: thousands of small rigid parts are joined into few draws, each skinned to its own node."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace
from functools import cache

import numpy as np

from viewer.animation import sample
from viewer.gpu.resources.buffers import STREAMS, Buffers
from viewer.gpu.resources.draws import Draw, DrawPlan, GpuPart
from viewer.gpu.shading.features import is_blended
from viewer.maths import Ints
from viewer.model import RenderModel, Vertices
from viewer.model.meshes import PALETTE_SIZE

_FEWEST_DRAWS = 500  # fewer take under 10 ms as they are
_LARGEST_PART = 3_000  # indices
_MOST_INDICES = 4_000_000  # that are copied, which bounds the memory
_COPIED = [name for name in STREAMS if name not in ("weights", "lanes")]


def static_batches(plan: DrawPlan, buffers: Buffers, model: RenderModel) -> DrawPlan:
    """A plan that makes the same picture, or the same plan if that has few small draws."""
    if len(plan.draws) < _FEWEST_DRAWS or len(small := _small_rigid(plan.draws)) < _FEWEST_DRAWS:
        return plan
    groups = _grouped(small, model)
    vertices, runs = _joined(buffers.vertices, groups)
    joined, firsts = buffers.derive(runs, vertices)
    nodes = [tuple(draw.placement.node for draw in group) for group in groups]
    palettes = plan.palettes.extended(nodes)
    batches = [
        Draw(_skinned(group, joined, first, indices), group[0].placement, palettes.index(sources), batched=tuple(group))
        for group, sources, first, indices in zip(groups, nodes, firsts, runs, strict=True)
    ]
    # Of two coplanar surfaces the later shows. Small parts lie on large ones, and later materials on earlier ones.
    batched = set(small)
    return DrawPlan([draw for draw in plan.draws if draw not in batched] + batches, palettes)


def _skinned(group: list[Draw], buffers: Buffers, first: int, indices: Ints) -> GpuPart:
    """One part for a whole group, with a joint for each of its draws."""
    moved = group[0].gpu_part.moved(buffers, first, indices, simplified=any(draw.gpu_part.simplified for draw in group))
    part = replace(moved.part, joints=np.arange(len(group)))
    return replace(moved, part=part, skinned=True, deformation=moved.deformation | {"INFLUENCES": 4})


def _small_rigid(draws: list[Draw]) -> list[Draw]:
    """See-through parts stay apart, to be sorted."""

    @cache
    def fits(gpu_part: GpuPart) -> bool:
        rigid = not any(gpu_part.deformation.values()) and not gpu_part.part.block.morphs
        return rigid and gpu_part.part.count <= _LARGEST_PART and not is_blended(gpu_part.material, "lit")

    small = [draw for draw in draws if fits(draw.gpu_part)]
    totals = np.cumsum([draw.gpu_part.part.count for draw in small])
    return small[: totals.searchsorted(_MOST_INDICES)]


def _grouped(draws: list[Draw], model: RenderModel) -> list[list[Draw]]:
    """Up to a palette of draws that look alike, and that at rest are shown and mirrored alike."""
    mirrored = (np.linalg.det(sample(model, None, 0)[0, :, :3, :3]) < 0).tolist()
    shown = model.rest.visible.tolist()
    alike: dict[Hashable, list[Draw]] = defaultdict(list)
    for draw in draws:
        gpu_part, node = draw.gpu_part, draw.placement.node
        state = gpu_part.material_index, gpu_part.mode, gpu_part.part.block.streams
        alike[state, mirrored[node], shown[node]].append(draw)
    return [run[at : at + PALETTE_SIZE] for run in alike.values() for at in range(0, len(run), PALETTE_SIZE)]


def _joined(vertices: Vertices, groups: list[list[Draw]]) -> tuple[Vertices, list[Ints]]:
    """Every draw's own copy of its vertices, wholly weighted to its place in its group, and each group's indices."""
    compact = cache(lambda gpu_part: np.unique(gpu_part.indices, return_inverse=True))
    used, corners = zip(*(compact(draw.gpu_part) for group in groups for draw in group), strict=True)
    rows, counts = np.concatenate(used), np.array([len(one) for one in used])
    indices = np.concatenate(corners) + (counts.cumsum() - counts).repeat([len(one) for one in corners])
    ends = np.cumsum([sum(draw.gpu_part.part.count for draw in group) for group in groups])

    streams = {name: array.take(rows, 0) for name in _COPIED if (array := getattr(vertices, name)) is not None}
    weights, lanes = np.zeros((len(rows), 4), np.float32), np.zeros((len(rows), 4), np.uint8)
    weights[:, 0] = 1
    lanes[:, 0] = np.concatenate([np.arange(len(group)) for group in groups]).repeat(counts)
    return Vertices(**streams, weights=weights, lanes=lanes), np.split(indices.astype(np.uint32), ends[:-1])
