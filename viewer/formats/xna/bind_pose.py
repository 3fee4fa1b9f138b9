"""The bind pose of a Better Skinned model, which stores none: the sample takes its bones' rest pose for it.

A file exported with its clip often rests at the clip's first frame instead. The sample plays such a clip on a
second file, exported in the bind pose, and so that file's bones are used here if it lies beside the first.
"""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from viewer.formats.contract import Request
from viewer.formats.xna import buffers, xnb
from viewer.formats.xna.better_skinned import ModelExtra
from viewer.maths import Floats
from viewer.maths.arrays import box_around, partition
from viewer.maths.transforms import transform_points
from viewer.model import ModelError, Report

_SAMPLED = 5000  # vertices
_ASTRAY = 0.1  # of the mesh's size: a joint this far from the vertices that follow it is not in the bind pose
_MOST_TRIED = 100  # files


def inverse_binds(request: Request, model: xnb.Model, joints: list[int]) -> Floats:
    """From the space of the skinned mesh's bone to that of each joint, which is a bone."""
    if not all(0 <= bone < len(model.bones) for bone in joints):
        raise ModelError(f"a joint is not one of the {len(model.bones)} bones", where="the model's tag")
    world = _world(model.bones)
    weighted = ((mesh, part.vertices) for mesh in model.meshes for part in mesh.parts if _is_weighted(part.vertices))
    mesh, source = next(weighted, (None, None))
    placed, bind = world[mesh.bone or 0] if mesh else np.eye(4), world[joints]
    if mesh and source and not _fits(bind, boxes := _boxes(source, placed, len(joints))):
        names = [model.bones[bone].name for bone in joints]
        if found := next((found for found in _poses_beside(request, names) if _fits(found[1], boxes)), None):
            where, bind = found
            request.builder.report.add("file-substituted", mesh.name, f"used {where} for the bind pose")
        else:
            message = "its bones do not lie in its mesh, and the file holds no bind pose, so its clips will distort it"
            request.builder.report.add("bind-pose-absent", mesh.name, message)
    inverses: Floats = placed @ np.linalg.pinv(bind)
    return inverses


def _is_weighted(source: buffers.VertexSource | None) -> bool:
    return source is not None and source.capacity > 0 and any(e.usage == "weights" for e in source.declaration.elements)


def _world(bones: list[xnb.Bone]) -> Floats:
    world = np.empty((len(bones), 4, 4))
    for index, bone in enumerate(bones):
        above = world[bone.parent] if bone.parent is not None and bone.parent < index else np.eye(4)
        world[index] = bone.matrix @ above
    return np.nan_to_num(world, posinf=0, neginf=0)


def _boxes(source: buffers.VertexSource, placed: Floats, count: int) -> dict[int, Floats]:
    """By joint, the lowest and highest corner of the vertices that follow it most."""
    geometry = buffers.geometry(source, source.capacity)
    if geometry.joints is None or np.shape(geometry.positions)[1] != 3:
        return {}
    rows = slice(None, None, source.capacity // _SAMPLED + 1)
    points = transform_points(np.asarray(geometry.positions)[rows], placed)
    strongest = np.asarray(geometry.weights)[rows].argmax(axis=1)
    followed = np.asarray(geometry.joints)[rows][np.arange(len(points)), strongest]
    groups = ((joint, points[own]) for joint, own in partition(followed) if 0 <= joint < count)
    return {joint: box_around(own) for joint, own in groups}


def _fits(bind: Floats, boxes: dict[int, Floats]) -> bool:
    """A few joints may lie far from their vertices in any rig."""
    if len(boxes) < 4:
        return True
    corners, places = np.array(list(boxes.values())), bind[list(boxes), 3, :3]
    gaps = np.linalg.norm(places - places.clip(corners[:, 0], corners[:, 1]), axis=1)
    return bool((gaps > _ASTRAY * np.ptp(corners, axis=(0, 1)).max()).mean() < 0.25)


def _poses_beside(request: Request, names: list[str]) -> Iterator[tuple[str, Floats]]:
    """Of each other model in the folder that has these bones: where it is, and their world matrices at rest."""
    for stem in request.resolver.names("", ".xnb")[:_MOST_TRIED]:
        if (file := request.resolver.find(stem, [".xnb"])) and file != request.resource:
            with suppress(ModelError):
                other = xnb.parse(file.read(), Report())
                bones = {bone.name: index for index, bone in enumerate(other.bones)}
                if isinstance(other.skinning, ModelExtra) and bones.keys() >= set(names):
                    yield file.where, _world(other.bones)[[bones[name] for name in names]]
