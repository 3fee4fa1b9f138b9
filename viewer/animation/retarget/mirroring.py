"""Mirroring a humanoid's clip on its own skeleton: each bone moves as its twin on the other side does."""

from dataclasses import replace

import numpy as np

from viewer.animation.retarget.body import Body
from viewer.animation.retarget.skeleton import NO_TURN, ClipMotion, Keys, Motion
from viewer.maths import Floats
from viewer.maths.quaternions import conjugate, multiply, rotate
from viewer.model import Clip, Track
from viewer.model.humanoid.bones import mirrored

_FLIP_POINT, _FLIP_TURN = np.array([-1.0, 1.0, 1.0]), np.array([1.0, -1.0, -1.0, 1.0])
_SYMMETRY = 0.03  # leg lengths by which twins may rest apart
_STILL = 1e-6  # leg lengths, or of a quaternion's dot product


def mirrored_tracks(body: Body, clip: Clip) -> list[Track]:
    """Unlike retargeting, it adapts nothing. A bone with no twin, and all that is no bone, keeps its own tracks."""
    skeleton, twins = body.skeleton, _twins(body)
    played = ClipMotion(skeleton, clip, twins)
    keyed, solved = set(clip.moved_nodes), set(skeleton.with_ancestors(twins))
    baked = skeleton.tracks(played.times, (_mirrored(body, twins, motion) for _, motion in played))
    tracks = [track for track in baked if twins[track.item] in keyed or not _rests(body, track)]
    for track in clip.tracks:
        if not track.moves_node or track.item not in solved:
            tracks.append(track)
        elif track.name == "scale":
            tracks.append(_scale_for(body, twins.get(track.item, track.item), track))
    return tracks


def _mirrored(body: Body, twins: dict[int, int], motion: Motion) -> tuple[Keys, Keys]:
    """Turns and shifts."""
    skeleton, t_pose, turns, shifts = body.skeleton, body.t_pose, {}, {}
    for node, twin in twins.items():
        turns[node] = multiply(multiply(motion.turns[twin], conjugate(t_pose[twin])) * _FLIP_TURN, t_pose[node])
        shift = skeleton.shift(motion, twin, skeleton.parents[twin])
        if np.abs(shift).max() > _STILL * body.leg_length:
            flipped = rotate(_parent_turn(body, twin), shift) * _FLIP_POINT
            shifts[node] = rotate(conjugate(_parent_turn(body, node)), flipped)
    return turns, shifts


def _rests(body: Body, track: Track) -> bool:
    rest = body.model.rest.rotations[track.item]
    return track.name == "rotation" and bool(np.abs(track.values @ rest).min() > 1 - _STILL)


def _parent_turn(body: Body, node: int) -> Floats:
    """In the T pose."""
    parent = body.skeleton.parents[node]
    turn: Floats = body.t_pose[parent] if parent >= 0 else NO_TURN
    return turn


def _twins(body: Body) -> dict[int, int]:
    """Each bone's twin. One in the middle is its own. Outside the humanoid, they are told by where they rest."""
    skeleton, parents = body.skeleton, body.skeleton.parents
    twins = {node: body.bones[mirrored(bone)] for bone, node in body.bones.items() if mirrored(bone) in body.bones}
    for node, twin in list(twins.items()):
        while min(node := parents[node], twin := parents[twin]) >= 0 and node not in twins and twin not in twins:
            twins[node], twins[twin] = twin, node

    others = [node for node in skeleton.with_ancestors(body.model.bones.tolist()) if node not in twins]
    offsets = {n: rotate(_parent_turn(body, n), skeleton.rest[n] - skeleton.rest[parents[n]]) for n in others}
    children: dict[int | None, list[int]] = {}
    for node in others:
        children.setdefault(parents[node], []).append(node)
    for node in others:
        free = [other for other in children.get(twins.get(parents[node]), ()) if other not in twins]
        if free and node not in twins:
            gaps = np.linalg.norm([offsets[other] - offsets[node] * _FLIP_POINT for other in free], axis=1)
            gaps = (gaps / body.leg_length).round(4)  # of those in one place, the first pair up
            if gaps.min() < _SYMMETRY:
                twin = free[gaps.argmin()]
                twins[node], twins[twin] = twin, node
    return twins


def _scale_for(body: Body, node: int, track: Track) -> Track:
    """The twin's growth from rest, along the matching axes of `node`."""
    axes, rest = body.skeleton.bone_axes, body.model.rest.scales
    shares = (axes[track.item] * _FLIP_POINT @ axes[node].T) ** 2
    growth = track.values / np.where(rest[track.item] == 0, 1.0, rest[track.item])
    return track if node == track.item else replace(track, item=node, values=growth @ shares * rest[node])
