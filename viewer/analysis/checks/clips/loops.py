"""How well a clip's end meets its start. The ground that the root covers, and its turning, do not count."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from viewer.analysis.checks.clips.feet import takes_steps
from viewer.analysis.checks.clips.sampling import Fault, Frames, degrees_between
from viewer.animation.evaluation import pose_at
from viewer.maths import Floats, quaternions
from viewer.model import RenderModel
from viewer.words import length_in_words

_LEAST_DEGREES = 5.0
_LEAST_SHIFT = 0.02  # of the figure's size
_NEARLY = 0.3  # of how far the bones get from their start; a clip that ends further off is not a loop
_OTHER_POSE = 15.0  # degrees; a clip that leaves more than a few bones this far off ends in another pose
_STRAGGLERS = 2
_CUT = 120.0  # degrees; a part this far off is a wheel, or is put back on purpose
_STEPS = 1.5  # many loops leave out the repeated frame, so the seam may be as wide as a frame's motion
_FLOWS = 0.3  # the cosine between the bones' last motion and their first, above which a clip is a cycle
_RETURNS = 0.8  # of the furthest that a bone gets; one that ends beyond this never set off back
_SAME_POSE = 3.0  # degrees


class Seam(NamedTuple):
    """For each bone, in one unit."""

    gaps: Floats  # between the last frame and the first
    misses: Floats  # the same, but forgiving one wrong frame at either end
    reaches: Floats  # the furthest it gets from the first frame
    paces: Floats  # its motion in one frame, near the seam

    @property
    def excess(self) -> Floats:
        return self.gaps - _STEPS * self.paces


def loop_error(model: RenderModel, frames: Frames) -> float:
    """Degrees between the last frame and the first, for the bone that differs most."""
    return float(_turns(model, frames).gaps.max())


def loop_pops(model: RenderModel, frames: Frames) -> Iterator[Fault]:
    """The bone that pops most. The value is in degrees, or for a bone that only shifts, in the model's units."""
    turns, shifts = _turns(model, frames), _shifts(model, frames)
    per_unit = np.degrees(2 / frames.size) if frames.size else 0.0  # as if swung on half the figure
    gaps, reaches = turns.gaps + per_unit * shifts.gaps, turns.reaches + per_unit * shifts.reaches
    missed = (turns.misses + per_unit * shifts.misses).sum()
    if missed >= _NEARLY * reaches.sum() or (gaps > _OTHER_POSE).sum() > _STRAGGLERS:
        return
    returns = bool(gaps.sum() < _NEARLY * reaches.sum())
    for seam, least in ((turns, _LEAST_DEGREES), (shifts, _LEAST_SHIFT * frames.size)):
        excess = seam.excess * frames.seen
        worst = int(excess.argmax())
        if not (excess[worst] > least > 0 and gaps[worst] < _CUT):
            continue
        # A blow or a bow also ends near its start, but comes to rest there, and is blended into what follows.
        if (
            _one_wrong_frame(seam, worst)
            or _flows(frames.rotations)
            or (returns and _one_bone_astray(model, frames, seam, worst, least))
        ):
            gap = float(seam.gaps[worst])
            amount = f"{gap:.0f}°" if seam is turns else length_in_words(gap, model.space.metres_per_unit)
            message = f"the clip nearly loops, but this bone ends {amount} from where it starts"
            yield Fault(int(model.bones[worst]), float(frames.times[-1]), gap, message)
            return


def _one_wrong_frame(seam: Seam, bone: int) -> bool:
    return bool(seam.misses[bone] < seam.gaps[bone] / 2 < seam.excess[bone])


def _one_bone_astray(model: RenderModel, frames: Frames, seam: Seam, bone: int, least: float) -> bool:
    """Whether it alone misses its start, on its way back or in a gait."""
    falls_short = (seam.gaps > least / 2).sum() == 1 and seam.gaps[bone] < _RETURNS * seam.reaches[bone]
    strays_in_a_gait = (seam.excess > least / 2).sum() == 1 and takes_steps(model, frames)
    return bool(falls_short or strays_in_a_gait) and not _starts_from_a_stance(model, frames)


def _flows(rotations: Floats) -> bool:
    """Whether the bones end on the move, the way that they set off."""
    back = quaternions.conjugate(rotations[[0, -2]])
    steps = quaternions.multiply(back, rotations[[1, -1]])
    first, last = steps[..., :3] * np.sign(steps[..., 3:])
    return bool((first * last).sum() > _FLOWS * np.linalg.norm(first) * np.linalg.norm(last) + 1e-9)


def _starts_from_a_stance(model: RenderModel, frames: Frames) -> bool:
    """Whether several other clips end in the pose that this one starts from, as a figure's moves do."""
    ends = (pose_at(model, clip, np.array([clip.duration])).rotations[0, model.bones] for clip in model.clips)
    same = (end for end in ends if degrees_between(end, frames.rotations[0]).max() < _SAME_POSE)
    return len(list(islice(same, _STRAGGLERS + 1))) > _STRAGGLERS


def _turns(model: RenderModel, frames: Frames) -> Seam:
    tilts = _seam(frames.root_ups[:, None], _degrees_apart)
    return _with_root(model, frames, _seam(frames.rotations, degrees_between), tilts)


def _shifts(model: RenderModel, frames: Frames) -> Seam:
    heights = _seam(frames.positions[:, frames.root, None, 1:2], _distance)
    return _with_root(model, frames, _seam(frames.offsets, _distance), heights)


def _with_root(model: RenderModel, frames: Frames, seam: Seam, root: Seam) -> Seam:
    """The root's own measure takes in all that is above it."""
    above = model.hierarchy.lineages([model.bones[frames.root]])
    for values, own in zip(seam, root, strict=True):
        values[above[model.bones]] = 0
        values[frames.root] = own[0]
    return seam


def _seam(values: Floats, apart: Callable[[Floats, Floats], Floats]) -> Seam:
    from_start = apart(values, values[:1])
    steps = apart(values[:-1], values[1:])
    # The outermost steps do not count, since a wrong first or last key makes a fast one.
    paces, fastest = np.maximum(steps[1], steps[-2]), steps[1:-1].max(axis=0)
    moving = fastest > 0.1 * fastest.max()
    if moving.sum() > _STRAGGLERS and np.median(from_start[-1, moving] / fastest[moving]) > 0.1:
        paces = fastest  # most bones take a step at the seam, and it may be their fastest
    # A bone that goes by lone jumps, as under step keys, may take one more at the seam.
    jumps = steps > 0.01 * fastest
    paces = np.where((jumps[:-1] & jumps[1:]).any(axis=0), paces, fastest)
    misses = np.min([from_start[-1], from_start[-2], apart(values[1], values[-1])], axis=0)
    return Seam(from_start[-1], misses, from_start.max(axis=0), paces)


def _distance(a: Floats, b: Floats) -> Floats:
    distance: Floats = np.linalg.norm(a - b, axis=-1)
    return distance


def _degrees_apart(a: Floats, b: Floats) -> Floats:
    degrees: Floats = np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b), axis=-1), (a * b).sum(axis=-1)))
    return degrees
