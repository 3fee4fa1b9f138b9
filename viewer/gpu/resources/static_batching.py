"""Static batching: thousands of small rigid parts are joined into one buffer, and drawn in runs.

A piece is one placed part. A run is pieces in a row that one GL call can draw: each has its own matrix and colour,
which `shaders/batching.glsl` looks up. The indices are written for each picture's pieces, in the order that it needs.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import fields, replace
from functools import cache, cached_property
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

import moderngl
import numpy as np

from viewer.animation import Pose
from viewer.gpu.resources.buffers import STREAMS, Buffers
from viewer.gpu.resources.draws import Draw, DrawPlan, GpuPart, IndexList, Run
from viewer.gpu.resources.palettes import PaletteLayout, determinant_signs
from viewer.gpu.shading import features, toon
from viewer.maths import Bools, Floats, Ints
from viewer.model import Material, Vertices

_FEWEST_DRAWS = 500  # fewer take under 10 ms as they are
_LARGEST_PART = 3_000  # indices
_MOST_INDICES = 4_000_000  # that are copied, which bounds the memory
_COPIED = [name for name in STREAMS if name not in ("weights", "lanes")]
_OWN_VALUES = ("base_color", "metallic", "roughness", "emissive")  # those in which a run's materials may differ
_shared_values = attrgetter(
    *(one.name for one in fields(Material) if one.name not in (*_OWN_VALUES, "name", "textures"))
)
_TURNED_OVER = np.array([0, 1, -1])  # how far each corner of a triangle moves


def static_batches(plan: DrawPlan, buffers: Buffers) -> DrawPlan:
    """A plan that makes the same picture, or the same plan if that has few small draws."""
    if len(plan.draws) < _FEWEST_DRAWS or len(small := _small_rigid(plan.draws)) < _FEWEST_DRAWS:
        return plan
    batched = set(small)
    loose = [draw for draw in plan.draws if draw not in batched]
    sources = [tuple(plan.palettes.sources[plan.palettes.spans[draw.palette]].tolist()) for draw in loose]
    palettes = PaletteLayout([(small[0].placement.node,), *sources])  # runs bind the first, and never read it
    renumbered = [replace(draw, palette=palettes.index(rows)) for draw, rows in zip(loose, sources, strict=True)]
    places = {draw: place for place, draw in enumerate(plan.draws)}
    loose_places = {new: places[old] for old, new in zip(loose, renumbered, strict=True)}
    return DrawPlan(renumbered, palettes, Batch(small, [places[draw] for draw in small], loose_places, buffers))


def _small_rigid(draws: list[Draw]) -> list[Draw]:
    """Instanced draws stay as they are, but for the single copies that a see-through part is split into."""

    @cache
    def fits(gpu_part: GpuPart) -> bool:
        deforms = any(value for name, value in gpu_part.deformation.items() if name != "INSTANCED")
        return not deforms and not gpu_part.part.block.morphs and 0 < gpu_part.part.count <= _LARGEST_PART

    small = [draw for draw in draws if fits(draw.gpu_part) and (draw.copies is None or draw.copy is not None)]
    totals = np.cumsum([draw.gpu_part.part.count for draw in small])
    return small[: totals.searchsorted(_MOST_INDICES)]


class _Surfaces(NamedTuple):
    """What the materials of a batch come to. The arrays have a row for each piece."""

    materials: list[Material]  # of each kind
    leads: Ints  # the first kind that can share a run with the piece's
    texels: Floats  # (pieces, 3, 4): the `_OWN_VALUES`
    thick: Bools  # whether it has a volume, whose depth goes by its scale
    outlined: Bools  # whether it is blended and has a toon outline, which is drawn straight after it


class Batch:
    """The pieces of a plan. A kind is those with the same material, mode and vertex streams."""

    def __init__(self, draws: list[Draw], places: list[int], loose_places: dict[Draw, int], buffers: Buffers) -> None:
        """The places are in the plan before batching, of the pieces and of the draws that stay loose."""
        self.places, self.loose_places = np.array(places), loose_places
        self.placements = [draw.placement for draw in draws]
        self.blocks = [draw.gpu_part.part.block for draw in draws]
        self.nodes = np.array([placement.node for placement in self.placements])
        self.copied = np.flatnonzero([draw.copy is not None for draw in draws])  # pieces that are mesh copies
        self.copies = np.array([draw.copy for draw in draws if draw.copy is not None]).reshape(-1, 4, 4)
        self.triangular = np.array([draw.gpu_part.mode == moderngl.TRIANGLES for draw in draws])

        compact = cache(lambda gpu_part: np.unique(gpu_part.indices, return_inverse=True))
        used, corners = zip(*(compact(draw.gpu_part) for draw in draws), strict=True)
        self.source_rows = np.concatenate(used)  # for each vertex, the model's that it is a copy of
        self.vertex_counts, self.counts = (np.array([len(one) for one in runs]) for runs in (used, corners))
        self.first_vertices, self._firsts = _starts(self.vertex_counts), _starts(self.counts)
        self._indices = (np.concatenate(corners) + self.first_vertices.repeat(self.counts)).astype(np.uint32)
        self._sorted_indices = self._indices  # each piece's triangles as they were last sorted
        # Room for two lists: as the plan has the pieces, and by depth.
        self._buffers, _ = buffers.derive([self._indices] * 2, self._joined(buffers.vertices))
        self._held: dict[bool, IndexList] = {}
        self._listed: tuple[bytes, IndexList] | None = None

        keys = [(draw.gpu_part.material_index, draw.gpu_part.mode, draw.gpu_part.part.block.streams) for draw in draws]
        examples = dict(zip(keys, draws, strict=True))
        numbers = {key: number for number, key in enumerate(examples)}
        self.kinds = np.array([numbers[key] for key in keys])
        simplified = any(draw.gpu_part.simplified for draw in draws)
        self.kind_draws = [self._kind_draw(draw, simplified) for draw in examples.values()]
        self._surfaces: _Surfaces | None = None

    def _joined(self, vertices: Vertices) -> Vertices:
        """Every piece's own copy of its vertices. Their four lanes are the bytes of its number."""
        rows = self.source_rows
        streams = {name: array.take(rows, 0) for name in _COPIED if (array := getattr(vertices, name)) is not None}
        numbers = np.arange(len(self.nodes), dtype="<u4").repeat(self.vertex_counts)
        return Vertices(**streams, lanes=numbers.view(np.uint8).reshape(-1, 4))

    def _kind_draw(self, draw: Draw, simplified: bool) -> Draw:
        deformation = draw.gpu_part.deformation | {"INSTANCED": 0, "BATCHED": 1}
        gpu_part = replace(draw.gpu_part, buffers=self._buffers, deformation=deformation, simplified=simplified)
        return Draw(gpu_part, draw.placement, 0)

    @cached_property
    def boxes(self) -> tuple[Floats, Floats]:
        """Each piece's middle and half its size, as (pieces, 3) in its mesh's space."""
        positions = self._buffers.vertices.positions
        low, high = (
            one.reduceat(positions, self.first_vertices).astype(np.float64) for one in (np.minimum, np.maximum)
        )
        return (low + high) / 2, (high - low) / 2

    def surfaces(self, materials: list[Material]) -> _Surfaces:
        """From the material that each kind has now."""
        if self._surfaces is None or self._surfaces.materials != materials:
            firsts: dict[Hashable, int] = {}
            pairs = enumerate(zip(self.kind_draws, materials, strict=True))
            leads = [firsts.setdefault(_shared_state(draw.gpu_part, one), kind) for kind, (draw, one) in pairs]
            values = np.array(
                [(*one.base_color, *one.emissive, 0, one.metallic, one.roughness, 0, 0) for one in materials]
            )
            values[:, 8:] = values[:, 8:].clip(0, 1)
            thick = [one.thickness > 0 for one in materials]
            outlined = [
                toon.has_outline(draw.gpu_part.part, one) and features.is_blended(one, "lit")
                for draw, one in zip(self.kind_draws, materials, strict=True)
            ]
            by_kind = (leads, values.clip(-1e30, 1e30).reshape(-1, 3, 4), thick, outlined)
            self._surfaces = _Surfaces(materials, *(np.take(one, self.kinds, 0) for one in by_kind))
        return self._surfaces

    def listed(self, pieces: Ints, mirrored: Bools) -> IndexList:
        """The indices of these pieces. They are kept, since few pictures hide or mirror other ones than the last."""
        key = pieces.tobytes() + mirrored.tobytes()
        if self._listed is None or self._listed[0] != key:
            self._listed = key, IndexList(0, self._gathered(self._indices, pieces, mirrored))
        return self._listed[1]

    def by_depth(self, pieces: Ints, mirrored: Bools) -> IndexList:
        """Likewise, with their triangles as they were last sorted, for the other half of the buffer."""
        return IndexList(len(self._indices), self._gathered(self._sorted_indices, pieces, mirrored))

    def _gathered(self, indices: Ints, pieces: Ints, mirrored: Bools) -> Ints:
        """A mirrored piece has its triangles turned over, so that it can share a run with others."""
        counts = self.counts[pieces]
        rows = _ranges(self._firsts[pieces], counts)
        if (turned := (mirrored & self.triangular)[pieces]).any():
            chosen = turned.repeat(counts)
            rows[chosen] += np.tile(_TURNED_OVER, np.count_nonzero(chosen) // 3)
        return indices.take(rows)

    def sort_triangles(self, pieces: Ints, matrices: Floats) -> None:
        """Put each of these pieces' triangles in order, farthest first. `matrices` are every piece's, to eye space."""
        pieces = pieces[self.triangular[pieces]]
        rows = _ranges(self._firsts[pieces], self.counts[pieces])
        corners, owners = (
            self._indices.take(rows).reshape(-1, 3),
            np.arange(len(pieces)).repeat(self.counts[pieces] // 3),
        )
        to_eye = matrices[:, :3, 2].repeat(self.vertex_counts, 0)
        depths = np.einsum("ij,ij->i", self._buffers.vertices.positions, to_eye)
        sums = depths[corners[:, 0]] + depths[corners[:, 1]] + depths[corners[:, 2]]
        order = (owners + 1j * sums).argsort(kind="stable")  # by owner, then by depth: far quicker than a lexsort
        self._sorted_indices = self._sorted_indices.copy()
        self._sorted_indices[rows] = corners.take(order, 0).ravel()

    def write(self, indices: IndexList) -> None:
        """Call before each run is drawn, since the model's instances share the buffer."""
        if self._held.get(half := indices.first >= len(self._indices)) is not indices:
            self._held[half] = indices
            self._buffers.write(indices.first, indices.values)


class PosedBatch:
    """A batch in one draw list. Pieces of one state can share a run."""

    def __init__(self, batch: Batch, pose: Pose, to_eye: Floats, material: Callable[[Draw], Material]) -> None:
        self.shared = batch  # by the model's instances
        self.matrices = (pose.world.take(batch.nodes, 0).reshape(-1, 4) @ to_eye[:, :3]).reshape(-1, 4, 3)
        if len(batch.copied):
            placed = batch.copies[:, :, :3] @ self.matrices[batch.copied, :3]
            placed[:, 3] += self.matrices[batch.copied, 3]
            self.matrices[batch.copied] = placed
        signs = determinant_signs(self.matrices.transpose(1, 2, 0))
        self._mirrored, self._flat = signs < 0, signs == 0  # a flat one has no back to cull
        self._surfaces = surfaces = batch.surfaces([material(draw) for draw in batch.kind_draws])
        apart = np.where(surfaces.outlined, 1 + np.arange(len(signs)), 0)
        if (thick := surfaces.thick & ~surfaces.outlined).any():
            apart[thick] = 1 + np.unique(np.log(self.scales(thick) + 1e-30).round(3), return_inverse=True)[1]
        self.states = (apart * len(batch.kind_draws) + surfaces.leads) * 2 + self._flat

    def texels(self) -> Floats:
        """(6 * pieces, 4), as `shaders/batching.glsl` reads them."""
        return np.concatenate([self.matrices.transpose(0, 2, 1), self._surfaces.texels], axis=1).reshape(-1, 4)

    def listed(self, shown_nodes: Bools) -> list[Draw]:
        """Runs of the pieces that show, kind by kind: of two coplanar surfaces, the later material lies on top."""
        shown = shown_nodes[self.shared.nodes]
        if self._flat.any():  # some files hide a part by scaling it to nothing
            shown &= self.matrices[:, :3].any(axis=(1, 2)) | ~self.shared.triangular
        if not len(pieces := np.flatnonzero(shown)):
            return []
        pieces = pieces[(2 * self.shared.kinds + self._flat)[pieces].argsort(kind="stable")]
        indices = self.shared.listed(pieces, self._mirrored)
        cuts = [0, *(np.flatnonzero(np.diff(self.states[pieces])) + 1).tolist(), len(pieces)]
        return [self._draw(pieces[start:end], rows, indices) for start, end, rows in self._spans(pieces, cuts)]

    def by_depth(self, runs: Sequence[Ints]) -> list[Draw]:
        """Runs of these pieces, in this order. Each writes its own indices, as other instances may come between."""
        pieces = np.concatenate(runs)
        first, values = self.shared.by_depth(pieces, self._mirrored)
        draws = []
        for start, end, rows in self._spans(pieces, np.cumsum([0, *map(len, runs)]).tolist()):
            own = IndexList(first + rows.start, values[rows.start : rows.stop])
            draws.append(self._draw(pieces[start:end], range(own.first, first + rows.stop), own))
        return draws

    def _spans(self, pieces: Ints, cuts: list[int]) -> list[tuple[int, int, range]]:
        """From one cut to the next: where that starts and ends among the pieces, and its rows among their indices."""
        rows = np.concatenate([[0], self.shared.counts[pieces].cumsum()])[cuts].tolist()
        return [(*ends, range(*span)) for ends, span in zip(pairwise(cuts), pairwise(rows), strict=True)]

    def _draw(self, pieces: Ints, rows: range, indices: IndexList) -> Draw:
        piece = pieces.item(0)
        lead = self.shared.kind_draws[self._surfaces.leads.item(piece)]
        return Draw(lead.gpu_part, lead.placement, 0, run=Run(pieces, rows, indices, 0 if self._flat[piece] else 1))

    def scales(self, pieces: "Ints | Bools") -> Floats:
        """The eye-space length of each one's unit. An uneven scale counts as its mean."""
        scales: Floats = np.cbrt(np.abs(np.linalg.det(self.matrices[pieces, :3])))
        return scales

    def depths(self, pieces: Ints, *, near_side: bool) -> Floats:
        """The eye-space Z of each one's middle, or of the near side of a ball round it."""
        (middles, halves), to_eye = self.shared.boxes, self.matrices[pieces, :, 2]
        depths: Floats = np.einsum("ij,ij->i", middles[pieces], to_eye[:, :3]) + to_eye[:, 3]
        return depths + np.linalg.norm(halves[pieces], axis=1) * self.scales(pieces) if near_side else depths

    def corners(self, pieces: Ints) -> Floats:
        """(pieces, 8, 3): those of each one's box, in eye space."""
        (middles, halves), matrices = self.shared.boxes, self.matrices[pieces]
        signs = np.indices((2, 2, 2)).reshape(3, -1).T * 2 - 1
        corners: Floats = (middles[pieces, None] + halves[pieces, None] * signs) @ matrices[:, :3] + matrices[:, 3:]
        return corners


def _shared_state(gpu_part: GpuPart, material: Material) -> Hashable:
    """All that decides a draw's program, textures, passes and GL state."""
    switches = features.is_glossy(material), any(material.emissive), material.base_color[3] >= features.NEARLY_OPAQUE
    geometry = gpu_part.mode, gpu_part.part.block.streams
    return geometry, switches, _shared_values(material), frozenset(material.textures.items())


def _starts(counts: Ints) -> Ints:
    starts: Ints = counts.cumsum() - counts
    return starts


def _ranges(firsts: Ints, counts: Ints) -> Ints:
    """So many numbers from each first one on, end to end."""
    numbers: Ints = (firsts - _starts(counts)).repeat(counts)
    numbers += np.arange(len(numbers))
    return numbers
