"""Repairs of a clip's motion: closing a loop, pinning sliding feet, and replacing stray keys.

Each is judged by the check that found the fault. A clip without that fault is left alone, and a repair that would
leave it there, or trade it for another, is refused.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from viewer.analysis.checks.clips import clip_faults
from viewer.analysis.checks.clips.feet import Contact, contacts
from viewer.analysis.checks.clips.jumps import rotation_jumps, stray_keys
from viewer.analysis.checks.clips.sampling import Frames, degrees_between, sample
from viewer.analysis.motion import frame_times
from viewer.animation.curves import Curves
from viewer.animation.evaluation import pose_at, pose_chunks
from viewer.animation.modifiers.two_bone_ik import two_bone_ik
from viewer.editing.edits import CloseLoop, PinFeet, SmoothJumps
from viewer.maths import Bools, Floats, Ints, quaternions
from viewer.maths.arrays import frozen, runs
from viewer.maths.surfaces import unit
from viewer.model import Clip, ModelError, RenderModel, Track
from viewer.model.clip_list import draft_of, with_clip_replaced
from viewer.model.clips import key_dtype, timelines
from viewer.model.name_matching import labels
from viewer.words import length_in_words

_PASSES = 6  # a check names only the worst of a kind, and mending it may show the next
_SAME_TIME = 1e-4  # seconds
_NO_TURN = 0.002  # radians; a smaller gap is rounding
_NO_SHIFT = 1e-4  # of the figure's size
_WORTH_PINNING = 0.02  # of the figure's size: a stance that slides less is left as it is
_NEARLY = 0.6  # of the worst slide
_GAIT = 0.1  # of the figure's size: how far the ground passes under each foot of a walk or a run
_OVERREACH = 1.15  # leg lengths; a leg that falls further short would hold its foot in the air
_STRAIGHT = np.sin(np.radians(3))  # a joint that never bends more is a twist bone's, and no knee


def close_loop(model: RenderModel, edit: CloseLoop) -> tuple[RenderModel, str]:
    return _repair(model, edit.clip, "loop-pop")


def pin_feet(model: RenderModel, edit: PinFeet) -> tuple[RenderModel, str]:
    return _repair(model, edit.clip, "foot-slide")


def smooth_jumps(model: RenderModel, edit: SmoothJumps) -> tuple[RenderModel, str]:
    return _repair(model, edit.clip, "rotation-jump")


def _repair(model: RenderModel, label: str, code: str) -> tuple[RenderModel, str]:
    """Mends the faults of one code, then any that doing so brought out."""
    index = labels(model.clips).index(label)
    name, before = model.clips[index].name, clip_faults(model, model.clips[index])
    if code not in before:
        return model, f"{name} has no {code}."
    allowed = before - Counter({code: before[code]})
    mended, done = model, list[str]()
    for _ in range(_PASSES):
        if not (left := clip_faults(mended, mended.clips[index]) - allowed):
            break
        mend, deed = _MENDS[next(one for one in _MENDS if one in left)]
        clip = mended.clips[index]
        new = {track.target: track for track in mend(mended, clip)}
        tracks = [*(new.pop(track.target, track) for track in clip.tracks), *new.values()]
        mended = with_clip_replaced(mended, clip, draft_of(clip, tracks=tracks))
        done += [deed] * (deed not in done)
    if left := clip_faults(mended, mended.clips[index]) - allowed:
        raise ModelError(f"the repair would leave a {next(iter(left))}, so the clip is unchanged", where=name)
    return mended, f"{' and '.join(done).capitalize()} in {name}: {_movement(model, mended, index)}."


def _movement(old: RenderModel, new: RenderModel, index: int) -> str:
    times, moved, turned = frame_times(old, old.clips[index]), 0.0, 0.0
    for a, b in zip(*(pose_chunks(model, model.clips[index], times) for model in (old, new)), strict=True):
        moved = max(moved, float(np.linalg.norm(a.world[..., 3, :3] - b.world[..., 3, :3], axis=-1).max()))
        turned = max(turned, float(degrees_between(a.rotations, b.rotations).max()))
    distance = length_in_words(round(moved, 9), old.space.metres_per_unit)
    return f"bones turned by up to {turned:.1f}° and moved by up to {distance}"


class _Baked:
    """Some nodes of a clip, at each frame and each of their own keys. Only what is asked for is worked out."""

    def __init__(self, model: RenderModel, clip: Clip, frames: Frames, nodes: Sequence[int]) -> None:
        self._model, self._clip, self._nodes = model, clip, list(nodes)
        self._old = {(t.item, t.name): t for t in clip.tracks if t.moves_node and t.item in self._nodes}
        times = np.sort(np.concatenate([frames.times, *timelines(self._old.values())]).clip(0, clip.duration))
        self.times = times[np.diff(times, append=np.inf) > _SAME_TIME]
        self.times[0] = 0

    def rotations(self, column: int) -> Floats:
        return self._local(column, "rotation", self._model.rest.rotations)

    def translations(self, column: int) -> Floats:
        return self._local(column, "translation", self._model.rest.translations)

    def places(self) -> Floats:
        """(times, nodes, 3) in model space."""
        return np.concatenate([world[..., 3, :3].copy() for world in self._worlds(self._nodes, self.times)])

    def parent_axes(self, column: int, times: Floats) -> Floats:
        """(times, 3, 3) in model space."""
        if (parent := self._model.hierarchy.parents[self._nodes[column]]) < 0:
            return np.broadcast_to(np.eye(3), (len(times), 3, 3))
        return np.concatenate([world[:, 0, :3, :3] for world in self._worlds([parent], times)])

    def to_parent(self, column: int, *vectors: Floats) -> list[Floats]:
        """Each (times, 3) array of model space, along the axes of a node's parent."""
        back = np.linalg.pinv(self.parent_axes(column, self.times))
        return [(each[:, None] @ back)[:, 0] for each in vectors]

    def track(self, column: int, name: str, values: Floats) -> Track:
        old = self._old.get((self._nodes[column], name))
        steps = old is not None and old.interpolation == "step" and not old.constant
        keys = frozen(values.astype(key_dtype(name, len(values))))
        return Track(self._nodes[column], name, self.times, keys, "step" if steps else "linear")

    def _local(self, column: int, name: str, rest: Floats) -> Floats:
        if (track := self._old.get((self._nodes[column], name))) is None:
            return np.tile(rest[self._nodes[column]].astype(np.float64), (len(self.times), 1))
        return Curves([track], rotations=name == "rotation").sample(self.times)[:, 0]

    def _worlds(self, nodes: Sequence[int], times: Floats) -> Iterator[Floats]:
        return (pose.world_of(nodes) for pose in pose_chunks(self._model, self._clip, times))


def _sampled(model: RenderModel, clip: Clip) -> Frames:
    frames = sample(model, clip)
    assert frames is not None  # the check found a fault in them
    return frames


# Stray keys


def _smoothed(_model: RenderModel, clip: Clip) -> Iterator[Track]:
    """Each stray key goes onto the arc between its neighbours."""
    turning = {track.item: track for track in clip.tracks if track.turns_node}
    for node in {fault.node for fault in rotation_jumps(clip.tracks, clip.duration)}:
        track = turning[node]
        for _ in range(len(track.times)):
            if not len(keys := stray_keys(track, clip.duration)):
                break
            track = _without_strays(track, keys)
        yield track


def _without_strays(track: Track, keys: Ints) -> Track:
    start, time, end = (track.times[keys + side, None] for side in (-1, 0, 1))
    before, after = (quaternions.normalize(np.array(track.key_values[keys + side], float)) for side in (-1, 1))
    share = (time - start) / (end - start)
    values, between = np.array(track.values), quaternions.slerp(before, after, share)
    if track.interpolation == "cubic":
        slope = (after * np.copysign(1, np.vecdot(before, after))[:, None] - before) / (end - start)
        values[keys] = np.stack([slope, between, slope], axis=1)
    else:
        values[keys] = between
    degrees = None if track.authored_degrees is None else np.array(track.authored_degrees)
    if degrees is not None:
        degrees[keys] = degrees[keys - 1] + share * (degrees[keys + 1] - degrees[keys - 1])
    return replace(track, values=values, authored_degrees=degrees)


# Loops


def _closed(model: RenderModel, clip: Clip) -> Iterator[Track]:
    """Each bone's gap is spread over the clip. The root keeps its travel and its turn, and closes height and tilt."""
    frames = _sampled(model, clip)
    root = int(model.bones[frames.root])
    carries = model.hierarchy.lineages([root])
    ends = [0, 1, 2, -3, -2, -1]
    near = frames.rotations[ends].swapaxes(0, 1)
    turns = _to_vectors(quaternions.multiply(quaternions.conjugate(near[:, :1]), near))  # from the first frame
    short = _omits_last_frame(turns[~carries[model.bones]])

    nodes = [root, *(node for node in model.bones.tolist() if not carries[node] and node in clip.moved_nodes)]
    baked = _Baked(model, clip, frames, nodes)
    offsets = pose_at(model, clip, frames.times[ends]).translations

    def spread(values: Floats) -> Floats:
        return _spread(values, frames.times, baked.times, short)

    for column, node in enumerate(nodes):
        bone = int(np.searchsorted(model.bones, node))
        if node == root:
            ups = frames.root_ups[ends]
            turn = spread(_to_vectors(quaternions.between(ups, ups[0])))
            rise = spread(frames.positions[ends, bone, 1:2])
            shift, reach = baked.to_parent(0, rise * model.space.upright()[:3, 1])[0], np.abs(rise).max()
        else:
            turn, shift = spread(turns[bone]), spread(offsets[:, node])
            reach = np.abs(spread(frames.offsets[ends, bone])).max()
        if np.abs(turn).max() > _NO_TURN:
            further = quaternions.from_axis_angle(turn, np.linalg.norm(turn, axis=-1))
            yield baked.track(column, "rotation", quaternions.multiply(baked.rotations(column), further))
        if reach > _NO_SHIFT * frames.size:
            yield baked.track(column, "translation", baked.translations(column) + shift)


def _to_vectors(rotations: Floats) -> Floats:
    """Axis times radians, the short way round."""
    axes = rotations[..., :3] * np.copysign(1, rotations[..., 3:])
    sines = np.linalg.norm(axes, axis=-1, keepdims=True)
    vectors: Floats = unit(axes) * 2 * np.arctan2(sines, np.abs(rotations[..., 3:]))
    return vectors


def _omits_last_frame(turns: Floats) -> bool:
    """Whether most bones end one step short of their start, as in a loop that does not repeat its first frame."""
    paces = np.linalg.norm(turns[:, 1], axis=-1)
    moving = paces > max(_NO_TURN, 0.1 * paces.max(initial=0))
    ends_short = np.linalg.norm(turns[:, -1] + turns[:, 1], axis=-1) < np.linalg.norm(turns[:, -1], axis=-1)
    return bool(moving.sum() > 2 and ends_short[moving].mean() > 0.5)


def _spread(values: Floats, frames: Floats, times: Floats, short: bool) -> Floats:
    """What to add at `times` to close a curve, given by its first three frames and its last three.

    One wrong frame at either end takes the whole gap, so that the sound ones stay as they are.
    """
    first, second, third, third_last, second_last, last = values
    step = (third - second + second_last - third_last) / 2 if short else 0
    gap = first - step - last
    last_miss = np.linalg.norm(first - step - (2 * second_last - third_last))
    first_miss = np.linalg.norm(2 * second - third - step - last)
    if min(last_miss, first_miss) >= np.linalg.norm(gap) / 2:
        share = times / frames[-1]
    elif last_miss <= first_miss:
        share = np.interp(times, frames[-2:], (0, 1))
    else:
        share = np.interp(times, frames[:2], (-1, 0))
    return np.outer(share, gap)


# Feet


def _pinned(model: RenderModel, clip: Clip) -> Iterator[Track]:
    frames = _sampled(model, clip)
    feet = contacts(model, frames)
    lines = [_line_to(model, [int(model.bones[contact.stance.column]) for contact in foot]) for foot in feet]
    users = Counter(node for line in lines for node in line)
    cycle = _is_gait_cycle(frames, feet)
    worst = max(contact.distance for foot in feet for contact in foot)
    for foot, line in zip(feet, lines, strict=True):
        # A foot that slides nearly as far is pinned too, or the figure would limp.
        if not any(contact.slides or contact.distance > _NEARLY * worst for contact in foot):
            continue
        leg = [node for node in line if users[node] == 1] or line[-1:]
        baked, ground = _Baked(model, clip, frames, leg), _foot_offsets(frames, foot, cycle)
        x, z = (np.interp(baked.times, frames.times, axis) for axis in ground.T)
        offsets = np.column_stack([x, 0 * x, z]) @ np.linalg.inv(model.space.upright()[:3, :3])
        spans = [np.ptp(baked.translations(n), axis=0) @ baked.parent_axes(n, np.zeros(1))[0] for n in range(len(leg))]
        ranges = np.linalg.norm(spans, axis=-1)
        if len(leg) > 1 and ranges[1:].max() > _WORTH_PINNING * frames.size:  # the artist moves this foot freely
            free = 1 + int(ranges[1:].argmax())
            yield baked.track(free, "translation", baked.translations(free) + baked.to_parent(free, offsets)[0])
        elif len(leg) > 2:
            if (tracks := _reaching(baked, offsets)) is None:
                why = f"{model.nodes[leg[-1]].name} slides further than its leg can reach"
                raise ModelError(why, where=clip.name)
            yield from tracks
        else:
            why = f"{model.nodes[leg[-1]].name} cannot be pinned, since it hangs from no leg with a knee"
            raise ModelError(why, where=clip.name)


def _line_to(model: RenderModel, bones: Sequence[int]) -> list[int]:
    """The nodes from the top of the hierarchy down to the lowest that carries all of these."""
    above = [model.hierarchy.lineages([bone]) for bone in set(bones)]
    line: list[int] = np.flatnonzero(np.all(above, axis=0)).tolist()
    return line


def _is_gait_cycle(frames: Frames, feet: list[list[Contact]]) -> bool:
    """Whether the clip is a walk or a run whose feet end as they start."""
    columns = [foot[0].stance.column for foot in feet]
    places = frames.positions[:, columns] - frames.positions[:, frames.root, None]
    strides = np.linalg.norm(np.diff(places, axis=0), axis=-1).max(axis=0)
    closed = (np.linalg.norm(places[-1] - places[0], axis=-1) < 1.5 * strides).all()
    pushes = [places[c.stance.end, at, ::2] - places[c.stance.start, at, ::2] for at, f in enumerate(feet) for c in f]
    return bool(closed and np.linalg.norm(np.sum(pushes, axis=0)) / len(feet) > _GAIT * frames.size)


def _foot_offsets(frames: Frames, foot: list[Contact], cycle: bool) -> Floats:
    """(frames, 2): how far to move a foot over the ground. It is eased from one stance to the next while in the air.

    A foot is pinned at the middle of its slide, which asks least of the leg. A clip that is no cycle keeps its first
    and last pose, since other clips meet it there.
    """
    seconds = np.diff(frames.times)
    count = len(seconds)
    slips, planted = np.zeros((count, 2)), np.zeros(count, bool)
    for stance, distance, _ in foot:
        steps = slice(stance.start, stance.end)
        planted[steps] = True
        if distance > _WORTH_PINNING * frames.size:
            slips[steps] = stance.velocities * seconds[steps, None]
    # Easing follows the foot's own progress, so it stays put while the figure holds still.
    progress = np.linalg.norm(np.diff(frames.positions[:, foot[0].stance.column], axis=0), axis=-1) + 1e-12
    if not cycle:
        return _eased(slips, planted, progress)
    # The middle one of three rounds has its neighbours on both sides of the seam.
    return _eased(np.tile(slips, (3, 1)), np.tile(planted, 3), np.tile(progress, 3))[count : 2 * count + 1]


def _eased(slips: Floats, planted: Bools, progress: Floats) -> Floats:
    """Offsets that undo the (steps, 2) slips, and are zero at both ends."""
    count = len(slips)
    offsets = np.zeros((count + 1, 2))
    for start, end in runs(planted):
        slid = np.cumsum([(0, 0), *slips[start:end]], axis=0)
        pin = slid[0] if start == 0 else slid[-1] if end == count else (slid.min(axis=0) + slid.max(axis=0)) / 2
        offsets[start : end + 1] = pin - slid
    for start, end in runs(~planted):
        share = (np.cumsum(progress[start:end]) / progress[start:end].sum())[:, None]
        offsets[start + 1 : end + 1] = offsets[start] + (offsets[end] - offsets[start]) * share**2 * (3 - 2 * share)
    return offsets


def _reaching(leg: _Baked, offsets: Floats) -> list[Track] | None:
    """Two-bone IK that moves the ankle by `offsets`, in model space; None if too far. The foot points as it did."""
    places = leg.places()
    hip, knee, ankle = _leg_joints(places)
    # Along the axes of the hip's parent, where a mirrored or stretched rig is like any other.
    middle, end, shift = leg.to_parent(hip, *(places[:, joint] - places[:, hip] for joint in (knee, ankle)), offsets)
    turned = {hip: leg.rotations(hip)}
    for joint in range(hip + 1, ankle + 1):
        turned[joint] = quaternions.multiply(turned[joint - 1], leg.rotations(joint))
    # A straight knee bends the way that it does elsewhere in the clip.
    bends = middle - unit(end) * np.vecdot(middle, unit(end))[:, None]
    usual = quaternions.rotate(quaternions.conjugate(turned[hip]), bends).sum(axis=0)
    pole = quaternions.rotate(turned[hip], unit(usual))
    goal = end + shift
    length = np.linalg.norm(middle, axis=-1) + np.linalg.norm(end - middle, axis=-1)
    if (np.linalg.norm(goal, axis=-1) > _OVERREACH * length).any():
        return None
    upper, lower = two_bone_ik(0 * end, middle, end, goal, pole)

    def under(further: Floats, joint: int) -> Floats:
        return quaternions.conjugate(quaternions.multiply(further, turned[joint - 1]))

    bent = quaternions.multiply(under(upper, knee), quaternions.multiply(lower, turned[knee]))
    return [
        leg.track(hip, "rotation", quaternions.multiply(upper, turned[hip])),
        leg.track(knee, "rotation", bent),
        leg.track(ankle, "rotation", quaternions.multiply(under(lower, ankle), turned[ankle])),
    ]


def _leg_joints(places: Floats) -> tuple[int, int, int]:
    """Hip, knee and ankle among a chain's (times, joints, 3) places: the ends of its two longest bones that meet."""
    bones = unit(np.diff(places, axis=1))
    bends = np.linalg.norm(np.cross(bones[:, :-1], bones[:, 1:]), axis=-1).max(axis=0)
    joints = [0, *(1 + np.flatnonzero(bends > _STRAIGHT)).tolist(), places.shape[1] - 1]
    if len(joints) < 3:
        joints = list(range(places.shape[1]))
    lengths = np.linalg.norm(np.diff(places[0, joints], axis=0), axis=-1)
    first = int((lengths[:-1] * lengths[1:]).argmax())
    return joints[first], joints[first + 1], joints[first + 2]


_MENDS: dict[str, tuple[Callable[[RenderModel, Clip], Iterator[Track]], str]] = {
    "rotation-jump": (_smoothed, "replaced stray keys"),
    "loop-pop": (_closed, "closed the loop"),
    "foot-slide": (_pinned, "pinned the feet"),
}

APPLY: dict[type, Callable[[RenderModel, Any], tuple[RenderModel, str]]] = {
    CloseLoop: close_loop,
    PinFeet: pin_feet,
    SmoothJumps: smooth_jumps,
}
