"""Vertex, index and morph sidecars."""

from dataclasses import replace

import numpy as np

from viewer.formats.fields import Fields
from viewer.formats.xna.cnj.documents import Sidecar
from viewer.model import Geometry, MorphTarget, Primitive, limits
from viewer.model.geometry import TOPOLOGIES
from viewer.resources.resolver import Resolver

_FORMATS = {
    "position": "(3,)<f4",
    "normal": "(3,)<f4",
    "tangent": "(4,)<f4",
    "uv0": "(2,)<f4",
    "uv1": "(2,)<f4",
    "weights": "(4,)<f4",
    "joints": "(4,)u1",
    "color": "(4,)u1",
}
# What follows the position, unpadded. A file names its layout by the stride alone.
_ORDERS = (
    "color",
    "uv0",
    "color uv0",
    "normal uv0",
    "normal tangent uv0",
    "normal uv0 weights joints",
    "normal uv0 weights joints color",
    "normal tangent uv0 uv1 color",
    "normal tangent uv0 weights joints",
    "normal tangent uv0 weights joints uv1",
    "normal tangent uv0 weights joints uv1 color",
)
_LAYOUTS = {
    layout.itemsize: layout
    for layout in (np.dtype([(name, _FORMATS[name]) for name in ("position", *order.split())]) for order in _ORDERS)
}


def is_drawn(part: Fields) -> bool:
    """A stride that is no number counts as drawn, so that it is refused by name."""
    return bool(part.text("vertices", "") and part.text("indices", "")) and not part.number("vertexStride", 1) <= 0


class Buffers:
    """Parts that read the same vertices in the same way share one geometry."""

    def __init__(self, resolver: Resolver, default_stride: int, *, skinned: bool, wide_indices: bool) -> None:
        self._resolver = resolver
        self._default_stride = default_stride
        self._skinned = skinned
        self._wide_indices = wide_indices
        self._geometries: dict[object, Geometry] = {}
        self._vertex_total = self._index_total = 0

    def primitive(self, part: Fields, material: int) -> Primitive:
        geometry = self._geometry(part)
        count = len(geometry.positions)
        sidecar = Sidecar(self._resolver, part, "indices")
        indices = sidecar.rest("<u4" if self._wide_indices and count > 0xFFFF else "<u2", "indices")
        self._index_total += len(indices)
        limits.check("indices", self._index_total, part.where)
        if len(indices) and indices.max() >= count:
            raise part.error(f"an index is {indices.max()}, but there are {count} vertices", "indices")
        mode, unroll = part.choice("primitiveTopology", TOPOLOGIES, "TRIANGLES")
        return Primitive(geometry, unroll(indices).ravel() if unroll else indices, material, mode)

    def _geometry(self, part: Fields) -> Geometry:
        layout = part.choice("vertexStride", _LAYOUTS, self._default_stride)
        morphs = part.text("morphTargets", "")
        flat = part.flag("morphFlatNormals")
        key = (part.text("vertices"), layout.itemsize, morphs, flat)
        if key not in self._geometries:
            rows = Sidecar(self._resolver, part, "vertices").rest(layout, "vertices")
            self._vertex_total += len(rows)
            limits.check("vertices", self._vertex_total, part.where)
            streams = {name: rows[name] for name in layout.names or ()}
            self._geometries[key] = Geometry(
                streams["position"],
                normals=None if flat else streams.get("normal"),
                tangents=None if flat else streams.get("tangent"),
                uvs=[streams[name] for name in ("uv0", "uv1") if name in streams],
                colors=streams["color"] / np.float32(255) if "color" in streams else None,
                joints=streams.get("joints") if self._skinned else None,
                weights=streams.get("weights") if self._skinned else None,
                morphs=_morphs(Sidecar(self._resolver, part, "morphTargets"), len(rows), flat) if morphs else (),
            )
        return self._geometries[key]


def _morphs(sidecar: Sidecar, vertex_count: int, flat: bool) -> list[MorphTarget]:
    targets, sizes = [], []
    for _ in range(sidecar.count(8)):
        size = sidecar.integer()
        if size not in (0, vertex_count):
            raise sidecar.error(f"a morph target has {size} vertices, but its part has {vertex_count}")
        positions = sidecar.array("(3,)<f4", size)
        normals = sidecar.array("(3,)<f4", size) if sidecar.integer() == 1 else None
        targets.append(MorphTarget(positions, None if flat else normals) if size else MorphTarget())
        sizes.append(size)
    if sidecar.left:
        return _with_tangents(sidecar, targets, sizes)
    return targets


def _with_tangents(sidecar: Sidecar, targets: list[MorphTarget], sizes: list[int]) -> list[MorphTarget]:
    if sidecar.values("4sii") != (b"MTAN", 1, len(sizes)):
        raise sidecar.error("expected the end of the morph targets, or their tangents")
    tangents = [sidecar.array("(3,)<f4", size) if sidecar.integer() == 1 else None for size in sizes]
    if sidecar.left:
        raise sidecar.error(f"{sidecar.left:,} bytes follow the morph targets")
    return [replace(t, tangents=turns) if size else t for t, turns, size in zip(targets, tangents, sizes, strict=True)]
