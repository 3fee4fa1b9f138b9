"""What the clip checks share: a clip posed at every frame, and the record of a fault."""

from typing import NamedTuple

import numpy as np

from viewer.analysis.motion import frame_times, root_motion
from viewer.animation.evaluation import pose_chunks
from viewer.maths import Bools, Floats
from viewer.model import Clip, RenderModel


class Fault(NamedTuple):
    node: int
    time: float
    value: float
    message: str


class Frames(NamedTuple):
    """Arrays have a row for each frame. Those of `bones` have a column for each of the model's bones."""

    times: Floats
    rotations: Floats  # of bones, local
    positions: Floats  # of bones, in model space stood upright: Y is height
    offsets: Floats  # of bones from their parents, in the model's units, along the parent's axes
    seen: Bools  # (bones,) whether it moves anything drawn; a rig's controls do not
    root: int  # the column of the bone that carries the figure
    root_ups: Floats  # which way is up, along the root's own axes
    turn: float  # radians that the root turns about the vertical, from the first frame to the last
    travels: bool
    size: float  # the diagonal of the box round the bones at the first frame


def sample(model: RenderModel, clip: Clip) -> Frames | None:
    """None for a clip that moves no bone, or is too short to show a motion."""
    times = frame_times(model, clip)
    if len(times) < 5 or not clip.moved_nodes or (motion := root_motion(model, clip)) is None:
        return None
    bones, upright = model.bones, model.space.upright()[:3, :3]
    parents = model.hierarchy.parents[bones]
    batches = []
    for pose in pose_chunks(model, clip, times):
        scales = np.where(parents[:, None] < 0, 1, np.linalg.norm(pose.world[0, parents, :3, :3], axis=-1))
        positions = pose.world[:, :, 3, :3][:, bones] @ upright
        axes = pose.world[:, motion.node, :3, :3] @ upright
        batches.append((pose.rotations[:, bones], positions, pose.translations[:, bones] * scales, axes))
    rotations, positions, offsets, axes = (np.concatenate(arrays) for arrays in zip(*batches, strict=True))
    root, size = int(np.searchsorted(bones, motion.node)), float(np.linalg.norm(np.ptp(positions[0], axis=0)))
    seen, ups = _seen(model)[bones], axes[..., 1]
    return Frames(times, rotations, positions, offsets, seen, root, ups, _turn(axes), motion.travels, size)


def _turn(axes: Floats) -> float:
    """The radians about Y that (frames, 3, 3) upright axes add up to, whole turns included."""
    level = axes[..., 2] + 1j * axes[..., 0]
    return float(np.angle((level[1:] * level[:-1].conj()).sum(axis=1)).sum())


def _seen(model: RenderModel) -> Bools:
    """For each node. In a bare skeleton, all count."""
    seen = np.array([any(one is not None for one in (n.mesh, n.camera, n.light, n.emitter)) for n in model.nodes])
    return model.hierarchy.with_ancestors(seen | model.is_joint | (not model.placements))


def degrees_between(a: Floats, b: Floats) -> Floats:
    """The turn from one unit quaternion to another, the short way round."""
    degrees: Floats = np.degrees(2 * np.arccos(np.abs(np.einsum("...i,...i", a, b)).clip(max=1)))
    return degrees
