"""Telling a Z-up take. The format says nothing of axes, so whatever is not plainly Z-up is taken as Y-up."""

from collections.abc import Sequence

import numpy as np

from viewer.formats.bvh.hierarchy import Joint
from viewer.formats.bvh.keys import Take
from viewer.maths import Floats, quaternions, transforms
from viewer.maths.hierarchy import Hierarchy
from viewer.model import ModelError
from viewer.resources.number_text import parse_numbers

_SAMPLES = 9  # frames
# As shares of the skeleton's height:
_THICKEST = 0.5  # from front to back
_ON_FLOOR = 0.1
_SUNK = 0.02  # how far under its floor a joint may be
_UPRIGHT = 0.75


def is_z_up(joints: Sequence[Joint], rows: bytes) -> bool:
    """Whether a skeleton that rests upright along Z also stands on the floor of Z in `rows`, and not on that of Y.

    In a Y-up take somebody may lie along Z, or climb a wall at Z = 0, so neither sign would do alone.
    """
    parents = {joint.parent for joint in joints}
    tips = [index for index in range(len(joints)) if index not in parents]
    _, ys, zs = _rest_positions(joints)[tips].T
    height = np.ptp(zs)
    feet = np.count_nonzero(zs < zs.min() + _ON_FLOOR * height)  # a Y-up animal that is long in Z has one tail there
    if not np.ptp(ys) < _THICKEST * height or feet < 2 or not len(sampled := _sampled(joints, rows)):
        return False
    _, ys, zs = _positions(joints, sampled)[:, tips].T / height
    on_z = np.abs(zs.min(axis=0)) < _ON_FLOOR
    on_y = (ys.min(axis=0) > -_SUNK) & (ys.min(axis=0) < _ON_FLOOR)
    return bool(on_z.mean() > max(0.5, on_y.mean()) and (on_z & (zs.max(axis=0) > _UPRIGHT)).any())


def _rest_positions(joints: Sequence[Joint]) -> Floats:
    places: list[tuple[float, float, float]] = []
    for joint in joints:
        (x, y, z), (dx, dy, dz) = (0.0, 0.0, 0.0) if joint.parent is None else places[joint.parent], joint.offset
        places.append((x + dx, y + dy, z + dz))
    return np.array(places)


def _sampled(joints: Sequence[Joint], text: bytes) -> Floats:
    """(frames, channels) from lines spread over the text. Damage is left for the reading of the take to report."""
    lines, width = text.splitlines(), sum(len(joint.channels) for joint in joints)
    whole = [line for line in lines[:: len(lines) // _SAMPLES + 1] if len(line.split()) == width]
    try:
        return parse_numbers(b" ".join(whole), "").reshape(len(whole), width)
    except (ModelError, ValueError):
        return np.empty((0, width))


def _positions(joints: Sequence[Joint], rows: Floats) -> Floats:
    """(frames, joints, 3) in model space."""
    take, shape = Take(joints, len(rows)), (len(rows), len(joints), 1)
    take.add(rows)
    local = {
        "translation": np.tile([joint.offset for joint in joints], (len(rows), 1, 1)),
        "rotation": np.tile(np.array(quaternions.IDENTITY, float), shape),
        "scale": np.tile(np.ones(3), shape),
    }
    for track in take.tracks(1.0):
        local[track.name][:, track.item] = track.values
    hierarchy = Hierarchy(np.array([-1 if joint.parent is None else joint.parent for joint in joints]))
    return hierarchy.accumulate(transforms.compose(*local.values()))[..., 3, :3]
