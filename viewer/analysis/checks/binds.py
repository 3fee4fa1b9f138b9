"""Whether a skin was bound to the skeleton as it rests.

If it was, every joint's matrix (inverse bind, then rest pose) is the same. A skeleton that was only posed before
export has joints that turn about their own origins, which is harmless. One that was edited after binding has
joints that pull away from their parents, which stretches the mesh in every pose.
"""

from collections.abc import Iterator

import numpy as np

from viewer.analysis.checks.places import graded
from viewer.animation.rig import rest_pose
from viewer.maths import Floats, Ints, transforms
from viewer.model import IDENTITY_JOINT, Finding, RenderModel, Skin
from viewer.model.report import Place
from viewer.words import length_in_words

_TOLERANCE = 0.01  # of the size of the skinned meshes


def bind_faults(model: RenderModel) -> Iterator[Finding]:
    if not model.skins:
        return
    palette = rest_pose(model).palette
    torn: dict[int | None, Place] = {}
    posed: dict[int | None, Place] = {}
    for skin in model.skins:
        for place, tears in _misfits(model, skin, palette[skin.rows]):
            (torn if tears else posed).setdefault(place.node, place)
    yield from graded("bind-pose-mismatch", list(torn.values()), list(posed.values()))


def _misfits(model: RenderModel, skin: Skin, matrices: Floats) -> Iterator[tuple[Place, bool]]:
    """Each joint that agrees neither with the skin at large nor with its parent, and whether it tears the mesh."""
    meshes = [placed.mesh for placed in model.placements if placed.skin is skin and placed.mesh.parts]
    used = np.unique(np.concatenate([np.empty(0, int), *(part.joints for mesh in meshes for part in mesh.parts)]))
    used = used[(skin.joints[used] != IDENTITY_JOINT) & (np.linalg.det(skin.inverse_binds[used]) != 0)]
    if len(used) < 2:
        return
    nodes, matrices = skin.joints[used], matrices[used]
    boxes = np.concatenate([mesh.box for mesh in meshes])
    size = float(np.linalg.norm(np.ptp(boxes, axis=0)))
    # A point and three more around it show any difference between two matrices.
    probes = np.vstack([np.zeros(3), np.eye(3) * size / 2]) + boxes.mean(axis=0)
    landed = transforms.transform_points(probes, matrices)
    usual = _usual(landed, probes, _TOLERANCE * size)
    allowed = _TOLERANCE * size * np.linalg.norm(matrices[usual, :3, :3], ord=2)

    parents = _parents(model, nodes)
    above = np.where(parents < 0, usual, parents)
    off = np.linalg.norm(landed - landed[usual], axis=2).max(axis=1)
    odd = (off > allowed) & (np.linalg.norm(landed - landed[above], axis=2).max(axis=1) > allowed)
    origins = transforms.invert(skin.inverse_binds[used])[:, 3]
    gaps = np.linalg.norm(np.einsum("ni,nij->nj", origins, matrices - matrices[above]), axis=1) * (parents >= 0)
    # A child that is where it belongs has a gap only because its parent is not.
    np.maximum.at(gaps, above[off <= allowed], gaps[off <= allowed])
    for joint in np.flatnonzero(odd):
        node, tears = model.nodes[int(nodes[joint])], bool(gaps[joint] > allowed)
        value = float(gaps[joint] if tears else off[joint])
        if tears:
            distance = length_in_words(value, model.space.metres_per_unit)
            message = f"it rests {distance} from where skin {skin.name!r} was bound to it"
        else:
            message = f"it rests in another pose than skin {skin.name!r} was bound in"
        yield Place(node.name, message, node.index, value=value), tears


def _usual(landed: Floats, probes: Floats, tolerance: float) -> int:
    """The joint to judge the others by: one that leaves the mesh in place, or else the most typical."""
    shifts = np.linalg.norm(landed - probes, axis=2).max(axis=1)
    if shifts.min() > tolerance:
        shifts = np.linalg.norm(landed - np.median(landed, axis=0), axis=2).sum(axis=1)
    return int(shifts.argmin())


def _parents(model: RenderModel, nodes: Ints) -> Ints:
    """For each of `nodes`, the position among them of its parent, or -1."""
    positions = np.full(len(model.nodes) + 1, -1)
    positions[nodes] = np.arange(len(nodes))
    parents: Ints = positions[model.hierarchy.parents[nodes]]
    return parents
