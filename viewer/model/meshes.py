"""Checked geometry, laid out as it is uploaded."""

from collections.abc import Iterable, Mapping
from functools import cached_property

import numpy as np

from viewer.maths import Floats, Ints
from viewer.model.geometry import CORNERS, Mode, MorphTarget, Sway
from viewer.model.lean_dataclass import dataclass

PALETTE_SIZE = 64  # joints per draw
MAX_INFLUENCES = 16


@dataclass(frozen=True, eq=False)
class Vertices:
    """The whole model's vertex arrays, contiguous and read-only. One that no block has is None."""

    positions: Floats  # (n, 3) float32
    normals: "Floats | None" = None  # (n, 3) float32, unit length
    tangents: "Floats | None" = None  # (n, 4) float32
    uv0: "Floats | None" = None  # (n, 2) float32
    uv1: "Floats | None" = None
    colors: "Floats | None" = None  # (n, 4) float32, linear
    weights: "Floats | None" = None  # (n, 4, 8, 12 or 16) float32, strongest first
    joints: "Ints | None" = None  # shaped as weights, int32: positions in the skin
    lanes: "Ints | None" = None  # shaped as weights, uint8: positions in `Part.joints`, for the shader
    dq_weights: "Floats | None" = None  # (n, 1) float32: the share of dual-quaternion skinning, the rest being linear


@dataclass(frozen=True, eq=False)
class GivenWeights:
    """A block's weights as they were before any repair: a row for each of the file's vertices."""

    sums: Floats  # float32
    influences: Ints  # uint16


@dataclass(frozen=True, eq=False)
class VertexBlock:
    """A run of `Vertices`: one `Geometry` in the file's order, then copies for mirrored seams and the palette."""

    index: int
    start: int
    count: int  # copies included
    copied: Ints  # for each copy, the vertex of this block that it repeats
    streams: frozenset[str]  # the arrays of `Vertices` that mean something here
    influences: int  # lanes in use: 0, 4, 8, 12 or 16
    morphs: tuple[MorphTarget, ...]  # float32, copies included; `vertices` is always set and counts from `start`
    sway: Sway | None  # only without weights
    given_weights: GivenWeights | None

    @property
    def source_count(self) -> int:
        return self.count - len(self.copied)

    def source_rows(self) -> Ints:
        """For each of its vertices, copies included, that vertex's number in the file's order."""
        return np.concatenate([np.arange(self.source_count), self.copied])

    @property
    def rows(self) -> slice:
        return slice(self.start, self.start + self.count)


@dataclass(frozen=True, eq=False)
class Part:
    """One draw: a range of the model's index array. The indices count from the model's first vertex."""

    block: VertexBlock
    first: int
    count: int
    material: int
    mode: Mode
    joints: Ints  # at most PALETTE_SIZE positions in the skin; empty without weights
    primitive: int  # which of the mesh's primitives this is, or is a share of
    variants: Mapping[int, int]  # the material to use instead, by variant

    @property
    def rows(self) -> slice:
        return slice(self.first, self.first + self.count)

    def material_in(self, variant: int | None) -> int:
        return self.material if variant is None else self.variants.get(variant, self.material)

    @property
    def triangle_count(self) -> int:
        return self.count // CORNERS[self.mode] if self.mode == "triangles" else 0


def by_primitive(parts: Iterable[Part]) -> dict[int, list[Part]]:
    """The parts of each primitive: several, if it was cut to fit the palette."""
    primitives: dict[int, list[Part]] = {}
    for part in parts:
        primitives.setdefault(part.primitive, []).append(part)
    return primitives


@dataclass(frozen=True)
class MorphChannel:
    """A named weight. A mesh's channels take the targets of each of its blocks in turn, one for each of `stops`."""

    name: str
    weight: float = 0.0  # at rest, unless the node gives its own
    frame: bool = False  # one frame of a vertex animation: only clips drive it, so it gets no slider
    stops: tuple[float, ...] = (1.0,)  # the weight at which each target is whole: rising, and never 0

    def target_weights(self, weight: Floats) -> Floats:
        """(..., stops): a blend of the two shapes around `weight`, the base being at 0. Past the ends it runs on."""
        base = np.searchsorted(self.stops, 0.0)
        stops = np.insert(self.stops, base, 0.0)
        below = (np.searchsorted(stops, weight) - 1).clip(0, len(stops) - 2)[..., None]
        share = (weight[..., None] - stops[below]) / (stops[below + 1] - stops[below])
        shapes = np.delete(np.arange(len(stops)), base)
        weights: Floats = (shapes == below) * (1 - share) + (shapes == below + 1) * share
        return weights


@dataclass(frozen=True, eq=False)
class Mesh:
    """A container of parts, which any number of nodes may place. Bounds are of the stored positions."""

    name: str
    index: int
    parts: tuple[Part, ...]
    blocks: tuple[VertexBlock, ...]  # those of its parts, in order of first use
    channels: tuple[MorphChannel, ...]
    box: Floats  # (2, 3): minimum and maximum
    radius: float  # of a sphere about `center`

    @property
    def center(self) -> Floats:
        center: Floats = self.box.mean(axis=0)
        return center

    @property
    def triangle_count(self) -> int:
        return sum(part.triangle_count for part in self.parts)

    @property
    def vertex_count(self) -> int:
        return sum(block.source_count for block in self.blocks)

    @cached_property
    def target_channels(self) -> tuple[MorphChannel, ...]:
        """The channel that drives each morph target."""
        return tuple(channel for channel in self.channels for _ in channel.stops)

    @cached_property
    def channels_with_stops(self) -> tuple[int, ...]:
        """Those whose weight is not simply that of one target."""
        return tuple(index for index, channel in enumerate(self.channels) if channel.stops != (1.0,))

    def target_weights(self, weights: Floats) -> Floats:
        """(..., targets) from (..., channels)."""
        pieces, start = [], 0
        for index in self.channels_with_stops:
            pieces += [weights[..., start:index], self.channels[index].target_weights(weights[..., index])]
            start = index + 1
        return np.concatenate([*pieces, weights[..., start:]], axis=-1) if pieces else weights
