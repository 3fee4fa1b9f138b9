"""Changes to clips, judged by the poses they give rather than by their keys."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from viewer.analysis.diff.matching import pair_by
from viewer.analysis.diff.materials import LEAST_VALUE
from viewer.analysis.diff.morphs import pair_targets
from viewer.analysis.diff.pairing import Pairing, gaps
from viewer.analysis.diff.records import Change, PoseGap
from viewer.animation.pose import Pose
from viewer.animation.rig import pose_at
from viewer.maths import Floats
from viewer.model import Clip, Placement, RenderModel

ClipPair = tuple[Clip | None, Clip | None]

_SAME_TIME = 1e-3  # seconds
_MOST_STEPS = 10_000  # sampled besides the keys
_MATRICES_AT_ONCE = 50_000


class _Worst(NamedTuple):
    rank: tuple[float, float]  # (0, 0) within the tolerance; any distance outranks any turn
    row: int  # in `Pairing.nodes`
    time: float
    gap: Floats


def pair_clips(a: RenderModel, b: RenderModel) -> list[ClipPair]:
    """By name, then by name without a prefix such as "Armature|", then by length. None is a missing side."""
    only = len(a.clips) == len(b.clips) == 1
    pairs = pair_by(
        a.clips,
        b.clips,
        lambda clip: clip.name,
        lambda clip: clip.name.rpartition("|")[2].casefold(),
        lambda clip: only or round(clip.duration, 3),
    )
    kept = set(pairs.values())
    return [*((old, pairs.get(old)) for old in a.clips), *((None, new) for new in b.clips if new not in kept)]


def clip_changes(pairing: Pairing, clips: list[ClipPair]) -> tuple[list[Change], PoseGap | None]:
    """Also the largest difference in pose, the rest pose included."""
    changes: list[Change] = []
    nodes = list(pairing.nodes.items())
    found: list[tuple[_Worst, str | None]] = []
    if nodes:
        found.append((_worst(pairing, *_poses(pairing, None, None, np.zeros(1)), np.zeros(1)), None))
    for old, new in clips:
        if old is None or new is None:
            changes += [Change("clip-removed", old.name, f"{old.duration:.3f} s", clip_a=old.index)] if old else []
            changes += [Change("clip-added", new.name, f"{new.duration:.3f} s", clip_b=new.index)] if new else []
            continue
        if old.name != new.name:
            changes.append(Change("clip-renamed", old.name, f"now {new.name}", clip_a=old.index, clip_b=new.index))
        worst, details = _compare(pairing, old, new)
        if worst and any(worst.rank):
            found.append((worst, old.name))
            first, second = nodes[worst.row]
            detail = "; ".join([f"{first.name} {pairing.describe(worst.gap)} at {worst.time:.3f} s", *details])
            place = first.index, second.index, old.index, new.index
            changes.append(Change("clip-changed", old.name, detail, *place, worst.time, float(worst.gap[0])))
        elif details:
            changes.append(Change("clip-changed", old.name, "; ".join(details), clip_a=old.index, clip_b=new.index))
    worst, clip = max(found, key=lambda pair: pair[0].rank, default=(None, None))
    if worst is None or not any(worst.rank):
        return changes, None
    distance, radians, scale = worst.gap.tolist()
    return changes, PoseGap(nodes[worst.row][0].name, clip, worst.time, distance, float(np.degrees(radians)), scale)


def _compare(pairing: Pairing, old: Clip, new: Clip) -> tuple[_Worst | None, list[str]]:
    details = []
    if abs(old.duration - new.duration) > _SAME_TIME:
        details.append(f"lasted {old.duration:.3f} s, now {new.duration:.3f} s")
    before, after = ([(round(event.time, 3), event.name) for event in clip.events] for clip in (old, new))
    if before != after:
        details.append("events changed")
    times, worsts = _times(old, new), []
    step = max(1, _MATRICES_AT_ONCE // max(len(pairing.a.nodes), len(pairing.b.nodes)))
    for start in range(0, len(times), step):
        poses = _poses(pairing, old, new, some := times[start : start + step])
        worsts += [_worst(pairing, *poses, some)] if pairing.nodes else []
        details += _other_changes(pairing, *poses)
    return max(worsts, key=lambda worst: worst.rank, default=None), list(dict.fromkeys(details))


def _times(old: Clip, new: Clip) -> Floats:
    """Every key and frame. Of times that differ by rounding the last is kept, so both clips are past any jump."""
    end = max(old.duration, new.duration)
    frames = np.arange(min(int(end * old.fps), _MOST_STEPS) + 1) / old.fps
    times = np.unique(np.concatenate([frames, [end], *(track.times for track in (*old.tracks, *new.tracks))]).clip(0))
    kept: Floats = times[np.diff(times, append=np.inf) > _SAME_TIME / 2]
    return kept


def _poses(pairing: Pairing, old: Clip | None, new: Clip | None, times: Floats) -> tuple[Pose, Pose]:
    return pose_at(pairing.a, old, times), pose_at(pairing.b, new, times)


def _worst(pairing: Pairing, old: Pose, new: Pose, times: Floats) -> _Worst:
    found = gaps(old.world[:, pairing.rows_a], pairing.in_a(new.world[:, pairing.rows_b]))
    excess = np.where(found > pairing.limits, found / pairing.limits, 0)
    moved, turned = excess[..., 0], excess[..., 1:].max(axis=-1)
    scores = moved if moved.any() else turned
    # Among equals the first is the cause: parents come before the children that they carry.
    at, row = np.unravel_index((scores >= scores.max() * (1 - 1e-6)).argmax(), scores.shape)
    return _Worst((float(moved[at, row]), float(turned[at, row])), int(row), float(times[at]), found[at, row])


def _other_changes(pairing: Pairing, old: Pose, new: Pose) -> Iterator[str]:
    """In what a clip drives besides transforms."""
    others = {placed.node: placed for placed in pairing.b.placements}
    for placed in pairing.a.placements:
        node = pairing.a.nodes[placed.node]
        if node not in pairing.nodes or (other := others.get(pairing.nodes[node].index)) is None:
            continue
        same_at_rest = pairing.a.rest.visible[placed.node] == pairing.b.rest.visible[other.node]
        if same_at_rest and (old.visible[:, placed.node] != new.visible[:, other.node]).any():
            yield f"visibility of {node.name} changed"
        if _morphs_differ(pairing, placed, other, old, new):
            yield f"morph weights of {node.name} changed"
    olds, news = _properties(pairing.a, old), _properties(pairing.b, new)
    for name in olds | news:
        if not (name in olds and name in news and np.allclose(olds[name], news[name], rtol=0, atol=LEAST_VALUE)):
            yield f"{name} changed"


def _morphs_differ(pairing: Pairing, placed: Placement, other: Placement, old: Pose, new: Pose) -> bool:
    if not (pairs := pair_targets(placed.mesh, other.mesh)):
        return False
    firsts, seconds = ([target.number for target in side] for side in (pairs, pairs.values()))

    def gap(before: Pose, after: Pose) -> Floats:
        weights = placed.mesh.target_weights(before.weights[..., placed.weight_rows])[..., firsts]
        return weights - other.mesh.target_weights(after.weights[..., other.weight_rows])[..., seconds]

    # A weight that only rests otherwise is a change to the mesh, and not to every clip.
    in_clip, at_rest = gap(old, new), gap(pairing.rest_a, pairing.rest_b)
    return bool((np.minimum(np.abs(in_clip), np.abs(in_clip - at_rest)) > LEAST_VALUE).any())


def _properties(model: RenderModel, pose: Pose) -> dict[str, Floats]:
    return {
        f"{name} of {owner} {getattr(model, f'{owner}s')[item].name}": values
        for (owner, item, name), values in pose.properties.items()
    }
