"""Fitting one model to another: the one place where their axes, units and skeletons are reconciled."""

from dataclasses import dataclass

import numpy as np

from viewer.animation.bind_pose import bind_pose
from viewer.animation.rig import rest_pose
from viewer.maths import Floats, Ints, transforms
from viewer.maths.arrays import partition
from viewer.maths.surfaces import unit
from viewer.model import ModelError, RenderModel
from viewer.model.name_matching import match_nodes

_ROUNDING = 1e-4  # a ratio this near 1 is 1, as far as files can say
_SHORT = 1e-3  # of the longest bone: a shorter one has no direction
_PARALLEL = np.cos(np.radians(2))
_MOST_STRETCH = 3.0
_FEW_BONES = 8  # half of so few may agree by chance
_ACCESSORY = 0.6  # of the host's skeleton: a part's own bones that span less are hair or a hem, not other limbs


def placement(model: RenderModel, host: RenderModel, bone: int | None, offset: Floats) -> Floats:
    """The (4, 4) matrix from a model's space to that of the host's `bone`, or with None to the host's model space.

    The model stands upright in the host's axes, and keeps its real size whatever the units of either file and the
    scale of the bone at rest. `offset` is along the bone's axes, in the host's units.
    """
    matrix: Floats = model.space.conversion_to(host.space) @ offset
    if bone is None:
        return matrix
    scales = np.linalg.norm(rest_pose(host).world[bone, :3, :3], axis=1)
    unscale: Floats = np.diag([*(1 / np.where(scales > 0, scales, 1)), 1.0])
    return matrix @ unscale


@dataclass(frozen=True, eq=False)
class Fit:
    """How a part is worn: each of `nodes` has the world matrix `correction @ host_world[host_node]`.

    Its other nodes ride on their parents, and its other roots stand where `conversion` puts them.
    """

    nodes: Ints  # rising
    host_nodes: Ints
    corrections: Floats  # (n, 4, 4), from the space of the part's bone to that of the host's
    conversion: Floats  # (4, 4), from the part's model space to the host's


def wearable(part: RenderModel, host: RenderModel) -> bool:
    """Whether the skeletons match well enough for `skeleton_fit`."""
    return _mismatch(part, host, *_matched_bones(part, host)) is None


def skeleton_fit(part: RenderModel, host: RenderModel) -> Fit:
    """Lay each of the part's bones along the host's of that name. Raises `ModelError` unless it is `wearable`."""
    nodes, host_nodes = _matched_bones(part, host)
    if reason := _mismatch(part, host, nodes, host_nodes):
        raise ModelError(f"cannot be worn by {host.name}: {reason}; attach it to a bone instead", file=part.name)
    conversion = part.space.conversion_to(host.space)
    parents = _shared_parents(part, nodes, host, host_nodes)

    # Bind poses are neutral, so they show best how the bones' axes correspond, unless the rest poses are more alike.
    poses = [(bind_pose(part).world, bind_pose(host).world), (rest_pose(part).world, rest_pose(host).world)]
    pairs = [(ours[nodes] @ conversion, theirs[host_nodes]) for ours, theirs in poses]
    ours, theirs = min(pairs, key=lambda pair: round(_pose_difference(pair[0], pair[1], parents), 4))

    our_bones, their_bones, usable = _bone_vectors(ours, theirs, parents)
    our_lengths, lengths = np.linalg.norm(our_bones[usable], axis=1), np.linalg.norm(their_bones[usable], axis=1)
    size = 1.0
    if len(usable):  # the median by length, or the fingers would outvote the limbs
        size = float(np.quantile(lengths / our_lengths, 0.5, weights=lengths, method="inverted_cdf"))
    if abs(size - 1) > _ROUNDING:
        resize = np.diag([size, size, size, 1.0])
        conversion, ours = conversion @ resize, ours @ resize

    corrections = np.tile(np.eye(4), (len(nodes), 1, 1))
    corrections[:, :3, :3] = _bone_corrections(ours, theirs, parents)
    corrections[np.abs(corrections - np.eye(4)).max(axis=(1, 2)) < _ROUNDING] = np.eye(4)
    return Fit(nodes, host_nodes, corrections, conversion)


def namesake_fit(part: RenderModel, host: RenderModel) -> Fit:
    """For a part made for this very skeleton: each node is the host's of that name, uncorrected. No clip is read."""
    theirs = {node.name.casefold(): node.index for node in reversed(list(host.nodes))}
    pairs = [(node.index, theirs[name]) for node in part.nodes if (name := node.name.casefold()) in theirs]
    nodes, host_nodes = np.array(pairs, np.intp).reshape(-1, 2).T
    return Fit(nodes, host_nodes, np.tile(np.eye(4), (len(nodes), 1, 1)), part.space.conversion_to(host.space))


def _matched_bones(part: RenderModel, host: RenderModel) -> tuple[Ints, Ints]:
    """Names such as "Cube" and "RootNode" agree by chance, so one of each pair must be a bone."""
    bones = set(host.bones.tolist())
    pairs = sorted(pair for pair in match_nodes(part, host).items() if part.is_joint[pair[0]] or pair[1] in bones)
    nodes, host_nodes = np.array(pairs, np.intp).reshape(-1, 2).T
    return nodes, host_nodes


def _mismatch(part: RenderModel, host: RenderModel, nodes: Ints, host_nodes: Ints) -> str | None:
    """Why the part cannot be worn, if it cannot."""
    if not len(nodes):
        return "they have no bone's name in common"
    matched = part.hierarchy.mask(nodes)
    bones = part.bones[[part.nodes[bone].mesh is None or matched[bone] for bone in part.bones.tolist()]]
    own = bones[~matched[bones]]
    if 2 * len(nodes) >= len(bones) or 2 * len(nodes) >= len(host.bones) > _FEW_BONES:
        return None
    ours, theirs = (
        (rest_pose(part).world @ part.space.conversion_to(host.space))[:, 3, :3],
        rest_pose(host).world[:, 3, :3],
    )
    # At the size that makes the shared bones agree, if they are apart.
    size = _span(theirs[host_nodes]) / _span(ours[nodes]) if _span(ours[nodes]) and _span(theirs[host_nodes]) else 1
    is_small = size * _span(ours[own]) < _ACCESSORY * _span(theirs[host.bones])
    if is_small and part.hierarchy.with_descendants(matched)[own].mean() > 0.5:
        return None
    return f"{len(own)} of its {len(bones)} bones, such as {part.nodes[int(own[-1])].name!r}, are not there"


def _span(points: Floats) -> float:
    return float(np.linalg.norm(np.ptp(points, axis=0)))


def _shared_parents(part: RenderModel, nodes: Ints, host: RenderModel, host_nodes: Ints) -> Ints:
    """For each pair of bones, the pair that is next above it in both skeletons, or -1."""

    def above(model: RenderModel, matched: Ints) -> Ints:
        pair_of = np.full(len(model.nodes) + 1, -1)
        pair_of[matched] = np.arange(len(matched))
        return pair_of[model.hierarchy.nearest_ancestors(pair_of[:-1] >= 0)[matched]]

    ours = above(part, nodes)
    return np.where(ours == above(host, host_nodes), ours, -1)


def _bone_vectors(ours: Floats, theirs: Floats, parents: Ints) -> tuple[Floats, Floats, Ints]:
    """From each joint's parent to it, in either pose, and the joints for which both have a direction."""
    vectors = np.stack([(pose[:, 3, :3] - pose[parents, 3, :3]) * (parents >= 0)[:, None] for pose in (ours, theirs)])
    lengths = np.linalg.norm(vectors, axis=2)
    return vectors[0], vectors[1], np.flatnonzero((lengths > _SHORT * lengths.max(axis=1, keepdims=True)).all(axis=0))


def _pose_difference(ours: Floats, theirs: Floats, parents: Ints) -> float:
    """0 if every bone points the same way in both."""
    our_bones, their_bones, usable = _bone_vectors(ours, theirs, parents)
    return float(np.linalg.norm(unit(our_bones[usable]) - unit(their_bones[usable]), axis=1).sum()) / len(ours)


def _bone_corrections(ours: Floats, theirs: Floats, parents: Ints) -> Floats:
    """(n, 3, 3) from our bones' spaces to theirs, given both poses in one space and at one size."""
    our_bones, their_bones, usable = _bone_vectors(ours, theirs, parents)
    children = {parent: usable[rows] for parent, rows in partition(parents[usable])} if len(usable) else {}
    our_axes, their_axes = ours[:, :3, :3], theirs[:, :3, :3]
    to_theirs = transforms.invert(theirs)[:, :3, :3]

    # Swing each bone towards the host's next joints, from where its parent's swing left it.
    turns = np.tile(np.eye(3), (len(ours) + 1, 1, 1))  # the last stands for no parent
    for bone, parent in enumerate(parents.tolist()):
        turns[bone] = turns[parent]
        if (below := children.get(bone)) is not None:
            turns[bone] = turns[bone] @ _best_turn(our_bones[below] @ turns[bone], their_bones[below])
    turns = turns[:-1]

    # One skeleton in two poses needs no guess at how each bone is twisted: its axes are the host's already.
    same_axes = transforms.invert(ours)[:, :3, :3] @ their_axes
    same_axes /= np.exp(np.linalg.slogdet(same_axes).logabsdet / 3).clip(min=1e-30)[:, None, None]
    aims = np.vecdot(unit(np.einsum("ni,nij->nj", our_bones, same_axes[parents])), unit(their_bones))[usable]
    posed = np.vecdot(unit(our_bones), unit(their_bones))[usable] < _PARALLEL
    untwisted = np.abs(same_axes - turns).max(axis=(1, 2)) < 0.25
    if posed.any() and (aims > _PARALLEL).all() and untwisted.mean() >= 0.5:
        turns = same_axes

    # A limb reaches the host's next joint, and keeps its girth.
    for bone, below in children.items():
        if len(below) == 1:
            length = np.linalg.norm(their_bones[below[0]])
            stretch = np.clip(length / np.linalg.norm(our_bones[below[0]]), 1 / _MOST_STRETCH, _MOST_STRETCH)
            along = their_bones[below[0]] / length
            turns[bone] = turns[bone] @ (np.eye(3) + (stretch - 1) * np.outer(along, along))
    corrections: Floats = our_axes @ turns @ to_theirs
    return corrections


def _best_turn(vectors: Floats, targets: Floats) -> Floats:
    """Kabsch's rotation of some directions onto others. Of equally good ones, it is the shortest."""
    left, _, right = np.linalg.svd(unit(vectors).T @ unit(targets) + 1e-6 * np.eye(3))
    turn: Floats = left @ np.diag([1.0, 1.0, np.linalg.det(left @ right)]) @ right
    return turn
