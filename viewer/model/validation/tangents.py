"""Checking tangents, and generating those that a normal map needs, at rest and under each morph."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from viewer.maths import Bools, Floats, Ints, surfaces
from viewer.model.geometry import MorphTarget
from viewer.model.report import Report
from viewer.model.validation.vertices import MORPH_WIDTHS, CheckedVertices, joined

_LEAST_OFFSET = 1e-4  # of a unit tangent: less is rounding


def repair_tangents(
    checked: CheckedVertices, triangles: Sequence[Ints], uv_set: int | None, where: str, report: Report
) -> list[Ints]:
    """Rebuild unusable tangents, and supply absent ones to a deformer or to a normal map that uses `uv_set`.

    Returns `triangles`, which name copied vertices along a mirrored seam.
    """
    streams, triangles = checked.streams, list(triangles)
    given, uvs = streams.pop("tangents", None), f"uv{uv_set or 0}"
    if given is not None and "normals" in streams:
        length = np.sqrt(np.einsum("ij,ij->i", given[:, :3], given[:, :3]))
        if length.all():
            given[:, :3] /= length[:, None]
            given[:, 3] = np.where(given[:, 3] < 0, -1, 1)
            streams["tangents"] = given
            if checked.tangents_follow and uv_set is not None and uvs in streams:
                _follow_morphs(checked, joined(triangles), uvs)
            return triangles
    checked.morphs = [replace(target, tangents=None) for target in checked.morphs]
    if uvs not in streams or (uv_set is None and given is None and checked.sway is None):
        return triangles
    if "normals" in streams:  # or else each face has its own tangent, which the shader finds along with its normal
        if uv_set is not None:
            triangles = _split_mirrored_seams(checked, triangles, uvs)
        faces = joined(triangles)
        generated = surfaces.tangents(streams["positions"], streams["normals"], streams[uvs], faces)
        streams["tangents"] = generated.astype(np.float32)
        if uv_set is not None:
            _follow_morphs(checked, faces, uvs)
    if given is not None:
        cause = "some of its tangents were zero or not finite" if "normals" in streams else "it has no normals"
        report.add("tangents-generated", where, cause)
    elif uv_set is not None:
        report.add("tangents-generated", where, "a normal map needs tangents, and the mesh had none")
    report.count("tangent_repair_count")
    return triangles


def _split_mirrored_seams(checked: CheckedVertices, triangles: list[Ints], uvs: str) -> list[Ints]:
    """As MikkTSpace does: faces that show the picture mirrored share no tangent with those that do not."""
    windings = [surfaces.uv_windings(checked.streams[uvs], faces) for faces in triangles]
    upright, mirrored = np.zeros((2, len(checked)), bool)
    for faces, winding in zip(triangles, windings, strict=True):
        upright[faces[winding < 0]] = mirrored[faces[winding > 0]] = True
    seam = np.flatnonzero(upright & mirrored)
    if not len(seam):
        return triangles
    twin = np.arange(len(checked))
    twin[seam] = len(checked) + np.arange(len(seam))
    checked.copy(seam)
    return [np.where(way[:, None] > 0, twin[faces], faces) for faces, way in zip(triangles, windings, strict=True)]


def _follow_morphs(checked: CheckedVertices, faces: Ints, uvs: str) -> None:
    if checked.morphs:
        frames = _frames(checked.streams["positions"], checked.streams["normals"], checked.streams[uvs], faces)
        checked.morphs = [_with_tangents(target, checked, frames, faces, uvs) for target in checked.morphs]


def _touching(faces: Ints, chosen: Bools) -> Ints:
    a, b, c = faces.T
    return faces.compress(chosen[a] | chosen[b] | chosen[c], axis=0)


def _with_tangents(target: MorphTarget, checked: CheckedVertices, frames: Floats, faces: Ints, uvs: str) -> MorphTarget:
    """The target, turning each tangent as it turns the surface. That reaches the neighbours of what it moves."""
    reached = np.zeros(len(checked), bool)
    reached[target.vertices] = True
    reached[_touching(faces, reached)] = True
    faces = _touching(faces, reached)
    if not len(faces):
        return target
    nearby = reached.copy()
    nearby[faces] = True
    vertices, row = np.flatnonzero(nearby), np.cumsum(nearby) - 1
    offsets = {}
    for name, width in MORPH_WIDTHS.items():
        if (values := getattr(target, name)) is not None:
            offsets[name] = np.zeros((len(vertices), width), np.float32)
            np.add.at(offsets[name], row[target.vertices], values)

    positions, normals, texels, tangents = (
        checked.streams[name][vertices] for name in ("positions", "normals", uvs, "tangents")
    )
    before = frames[vertices]
    after = _frames(
        positions + offsets.get("positions", 0),
        surfaces.unit(normals + offsets.get("normals", 0), normals),
        texels + offsets.get("uvs", 0) if uvs == "uv0" else texels,
        row[faces],
    )
    turns = np.einsum("ni,nij->nj", np.vecdot(before, tangents[:, None, :3]), after - before)
    turned = reached[vertices] & (np.abs(turns).max(axis=1) > _LEAST_OFFSET)
    if not turned.any():
        return target
    offsets["tangents"] = (turns * turned[:, None]).astype(np.float32)
    turned[row[target.vertices]] = True
    kept = {name: values[turned] for name, values in offsets.items()}
    return MorphTarget(**kept, vertices=vertices[turned].astype(np.int32))


def _frames(positions: Floats, normals: Floats, uvs: Floats, faces: Ints) -> Floats:
    """(n, 3, 3): each vertex's tangent, bitangent and normal."""
    along = surfaces.tangents(positions, normals, uvs, faces)[:, :3]
    return np.stack([along, np.cross(normals, along), normals], axis=1)
