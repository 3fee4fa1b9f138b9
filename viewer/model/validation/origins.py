"""Local origins, for meshes so far out that 32-bit positions would turn them into steps, as at map coordinates.

Such a mesh is stored about a point near its middle, and hangs on a synthetic child that stands at that point.
Poses are 64-bit, so whatever is measured or drawn is still in the file's coordinates.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from viewer.maths import Floats
from viewer.model.clips import Track
from viewer.model.drafts import ClipDraft, MeshDraft, NodeDraft, SkinDraft
from viewer.model.geometry import Geometry
from viewer.model.validation.arrays import LARGEST

_Point = tuple[float, ...]
_SAMPLES = 256  # vertices of a geometry that are looked at
_FAR = 2.0**14  # from here on, 32-bit floats are 2 mm apart if the unit is a metre
_LEAST_GAIN = 16  # distance over size; with less, a local origin saves under four bits
_COARSE = 2.0**14  # distance over size at which steps show, whatever the unit


class Drafts(NamedTuple):
    nodes: Sequence[NodeDraft]
    meshes: Sequence[MeshDraft]
    skins: Sequence[SkinDraft]
    clips: Sequence[ClipDraft]


def with_local_origins(drafts: Drafts) -> Drafts:
    """The new nodes come last. Skinned meshes share one origin, since they may share inverse binds."""
    nodes, meshes, skins = list(drafts.nodes), list(drafts.meshes), drafts.skins
    skinned = {node.mesh for node in nodes if node.skin is not None}
    instanced = {node.mesh for node in nodes if node.copies is not None}  # their copies say where they are
    apart = skinned | instanced
    origins = {index: at for index, mesh in enumerate(meshes) if index not in apart and (at := _origin([mesh]))}
    bound = {index: mesh for index, mesh in enumerate(meshes) if index in skinned}
    if not skinned & instanced and (shared := _origin(bound.values())):
        origins |= dict.fromkeys(bound, shared)
        skins = [replace(skin, origin=shared) for skin in skins]
    if not origins:
        return drafts

    @cache
    def shifted(geometry: Geometry, origin: _Point) -> Geometry:
        points = _points(geometry)
        return geometry if points is None else replace(geometry, positions=points - np.array(origin))

    for index, origin in origins.items():
        primitives = [replace(each, geometry=shifted(each.geometry, origin)) for each in meshes[index].primitives]
        meshes[index] = replace(meshes[index], primitives=primitives)
    holders: dict[int, int] = {}
    for index, node in enumerate(tuple(nodes)):
        if node.mesh is not None and node.mesh in origins:
            holders[index] = len(nodes)
            nodes.append(_holder(node, index, origins[node.mesh]))
            nodes[index] = replace(node, mesh=None, skin=None, weights=None)
    return Drafts(nodes, meshes, skins, [_retargeted(clip, holders) for clip in drafts.clips])


def _points(geometry: Geometry) -> "Floats | None":
    """None if they are malformed, which a later check reports."""
    try:
        points = np.asarray(geometry.positions)
    except ValueError:
        return None
    return points if points.shape[1:] == (3,) and points.dtype.kind in "fiu" else None


def _plainly_near(points: Floats) -> bool:
    """By the first and last alone, which spares a model of many small meshes the full look."""
    first, last = points[0].tolist(), points[-1].tolist()
    nearer, farther = sorted((math.hypot(*first), math.hypot(*last)))
    return nearer > 0 and farther < min(_FAR, _COARSE * math.dist(first, last))  # one at zero may be a stray


def _origin(meshes: Iterable[MeshDraft]) -> _Point | None:
    """A round point amid the vertices, if they need one. Quantiles, since scans have stray points at zero."""
    every = map(_points, dict.fromkeys(primitive.geometry for mesh in meshes for primitive in mesh.primitives))
    wide = [points for points in every if points is not None and len(points) and points.dtype != np.float32]
    if all(map(_plainly_near, wide)):
        return None
    sample = np.concatenate([points[:: len(points) // _SAMPLES + 1] for points in wide], dtype=np.float64)
    sample.sort(axis=0)  # what is not a number goes last
    if np.isnan(sample[-1].sum()) and not len(sample := sample[~np.isnan(sample).any(axis=1)]):
        return None
    strays = len(sample) // 8
    middle = sample[len(sample) // 2].tolist()
    distance, size = max(map(abs, middle)), float((sample[-1 - strays] - sample[strays]).max())
    far = distance > max(_FAR, _LEAST_GAIN * size) or distance > _COARSE * size > 0
    if not (far and distance < LARGEST and size < LARGEST):
        return None
    if all(np.array_equal(points, points.astype(np.float32)) for points in wide):
        return None
    digits = -math.floor(math.log10(size or 1))
    # Exact in 32 bits, for programs that read an export so.
    return tuple(float(np.float32(round(value, digits))) for value in middle)


def _holder(node: NodeDraft, index: int, origin: _Point) -> NodeDraft:
    return NodeDraft(
        f"{node.name} mesh",
        index,
        origin,
        mesh=node.mesh,
        skin=node.skin,
        weights=node.weights,
        role=node.role,
        only_in=node.only_in,
        level=node.level,
        visible=node.visible,
        synthetic=True,
    )


def _retargeted(clip: ClipDraft, holders: Mapping[int, int]) -> ClipDraft:
    """Morph weights go with the mesh. Visibility is copied, since the node may carry a light too."""

    def moved(given: Sequence[Any]) -> list[Any]:
        result: list[Any] = []
        for track in given:
            if isinstance(track, Track) and track.owner == "node" and track.item in holders:
                if track.name in ("weights", "visible"):
                    result.append(replace(track, item=holders[track.item]))
                if track.name == "weights":
                    continue
            result.append(track)
        return result

    tracks = clip.tracks
    return replace(clip, tracks=(lambda: moved(tracks())) if callable(tracks) else moved(tracks))
