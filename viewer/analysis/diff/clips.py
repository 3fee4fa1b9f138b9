"""Changes to clips, judged by the poses they give rather than by their keys."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from viewer.analysis.diff.attachments import paired_records
from viewer.analysis.diff.matching import given_name, pair_by
from viewer.analysis.diff.morphs import pair_targets
from viewer.analysis.diff.pairing import Pairing, gaps
from viewer.analysis.diff.records import Change, PoseGap, listed
from viewer.analysis.diff.values import LEAST_VALUE, Values, differing, effective_values, same_value
from viewer.animation.evaluation import pose_at, time_chunks
from viewer.animation.pose import Pose
from viewer.maths import Bools, Floats, transforms
from viewer.model import Clip, Placement, RenderModel
from viewer.model.clips import timelines
from viewer.model.properties import with_values
from viewer.words import composed

ClipPair = tuple[Clip | None, Clip | None]
_Detail = tuple[tuple[int, ...], str]  # its place in the list, which must not depend on when it shows; its words

_SAME_TIME = 1e-3  # seconds
_MOST_STEPS = 10_000  # sampled besides the keys
_BETWEEN_KEYS = 0.3  # of the way: off centre, where equal changes to two tangents would cancel
_FAINT = 0.01  # of the tolerance: a turn of less than all of it can still move a far bone by more
_TIE = 1 - 1e-6  # of the worst gap: one this large is as bad
_TRANSFORMS = ("translation", "rotation", "scale")  # in the order of `gaps`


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
        lambda clip: composed(clip.name).rpartition("|")[2].casefold(),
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
        found.append((_worst(pairing, None, None, 0.0), None))
    for old, new in clips:
        if old is None or new is None:
            changes += [Change("clip-removed", old.name, f"{old.duration:.3f} s", clip_a=old.index)] if old else []
            changes += [Change("clip-added", new.name, f"{new.duration:.3f} s", clip_b=new.index)] if new else []
            continue
        if given_name(old.name) != given_name(new.name):
            changes.append(Change("clip-renamed", old.name, f"now {new.name}", clip_a=old.index, clip_b=new.index))
        worst, own, details = _compare(pairing, old, new)
        if worst and any(worst.rank):
            found.append((worst, old.name))
            first, second = nodes[worst.row]
            bones = tuple(nodes[row][0].name for row in _changed_rows(pairing, own))
            details[:0] = [f"the {'track' if len(bones) == 1 else 'tracks'} of {listed(bones)} changed"] * bool(bones)
            detail = "; ".join([f"{first.name} {pairing.describe(worst.gap)} at {worst.time:.3f} s", *details])
            place = first.index, second.index, old.index, new.index
            changes.append(Change("clip-changed", old.name, detail, *place, worst.time, float(worst.gap[0]), bones))
        elif details:
            changes.append(Change("clip-changed", old.name, "; ".join(details), clip_a=old.index, clip_b=new.index))
    worst, clip = max(found, key=lambda pair: pair[0].rank, default=(None, None))
    if worst is None or not any(worst.rank):
        return changes, None
    distance, radians, scale = worst.gap.tolist()
    return changes, PoseGap(nodes[worst.row][0].name, clip, worst.time, distance, float(np.degrees(radians)), scale)


def default_clip_changes(a: RenderModel, b: RenderModel, clips: list[ClipPair]) -> Iterator[Change]:
    """Only where both clips are in both models: one that came or went has its own change."""
    old, new = a.default_clip, b.default_clip
    pairs = {first: second for first, second in clips if first and second}
    if old and new and old in pairs and new in pairs.values() and pairs[old] is not new:
        detail = f"played on opening, now {new.name} does"
        yield Change("clip-changed", old.name, detail, clip_a=old.index, clip_b=new.index)


def _compare(pairing: Pairing, old: Clip, new: Clip) -> tuple[_Worst | None, Floats, list[str]]:
    """The worst gap in model space, each node's largest gap in its own tracks, and other changes."""
    details = []
    if abs(old.duration - new.duration) > _SAME_TIME:
        details.append(f"lasted {old.duration:.3f} s, now {new.duration:.3f} s")
    before, after = (sorted((event.name, event.time) for event in clip.events) for clip in (old, new))
    if not _same_moments(before, after):
        details.append("events changed")
    before, after = _triggers(pairing.a, old), _triggers(pairing.b, new)
    if pairing.a.emitters and pairing.b.emitters and not _same_moments(before, after):
        details.append("explosions changed")
    times, scores, others = _times(old, new), [], set[_Detail]()
    own = np.zeros((len(pairing.nodes), 3))
    for chunk in time_chunks(times, pairing.a, pairing.b):
        poses = _poses(pairing, old, new, chunk)
        others.update(_mesh_changes(pairing, *poses), _value_changes(pairing, *poses, len(chunk)))
        score, local = _scores(pairing, *poses)
        scores.append(score)
        own = np.maximum(own, local)
    details += dict.fromkeys(words for _, words in sorted(others))
    moved, turned = np.concatenate(scores).T
    ranked = moved if moved.any() else turned
    if not ranked.any():
        return None, own, details
    time = float(times[(ranked >= ranked.max() * _TIE).argmax()])
    return _worst(pairing, old, new, time), own * _driven(pairing, old, new), details


def _scores(pairing: Pairing, old: Pose, new: Pose) -> tuple[Floats, Floats]:
    """(times, 2): the largest `_excess` at each time. And (pairs, 3): the largest local gaps where there is any."""
    scores, local = np.zeros((len(old.values), 2)), np.zeros((len(pairing.nodes), 3))
    rows = np.flatnonzero(~pairing.posed_alike(old, new))
    if len(rows) and pairing.nodes:
        worlds = pairing.paired_worlds(old.values[rows], new.values[rows])
        scores[rows] = _excess(pairing, gaps(*worlds)).max(axis=-1).T
        if (apart := scores[rows].any(axis=1)).any():
            local = _local_gaps(pairing, worlds[0][apart], worlds[1][apart]).max(axis=0)
    return scores, local


def _excess(pairing: Pairing, found: Floats) -> Floats:
    """(2, ...) from (..., 3) gaps: the distance, and the turn or scale, each over its limit; 0 if within it."""
    excess = np.where(found > pairing.limits, found / pairing.limits, 0)
    return np.stack([excess[..., 0], np.maximum(excess[..., 1], excess[..., 2])])


def _same_moments(old: list[tuple[str, float]], new: list[tuple[str, float]]) -> bool:
    pairs = zip(old, new, strict=False)
    return len(old) == len(new) and all(a[0] == b[0] and abs(a[1] - b[1]) <= _SAME_TIME for a, b in pairs)


def _triggers(model: RenderModel, clip: Clip) -> list[tuple[str, float]]:
    """Every key of such a track sets off an explosion, whatever its value."""
    tracks = (track for track in clip.tracks if (track.owner, track.name) == ("emitter", "trigger"))
    return sorted((model.emitters[track.item].name, time) for track in tracks for time in track.times.tolist())


def _local_gaps(pairing: Pairing, world_a: Floats, world_b: Floats) -> Floats:
    """(times, pairs, 3): the gaps that are left once each node's parent is put where its counterpart is."""
    rows = {node: row for row, node in enumerate(pairing.nodes)}
    anchors = np.array([rows[anchor] if (anchor := pairing.anchors_a[node.index]) else -1 for node in rows])
    carrying = transforms.invert(world_a) @ world_b
    carrying = np.where((anchors >= 0)[:, None, None], carrying[:, anchors], np.eye(4))
    return gaps(world_a @ carrying, world_b)


def _driven(pairing: Pairing, old: Clip, new: Clip) -> Bools:
    """(pairs, 3): whether either clip has a track for a node's translation, rotation and scale."""
    driven = np.zeros((len(pairing.nodes), 3), bool)
    for clip, model, rows in ((old, pairing.a, pairing.rows_a), (new, pairing.b, pairing.rows_b)):
        has_track = np.zeros((len(model.nodes), 3), bool)
        for track in clip.tracks:
            if track.moves_node:
                has_track[track.item, _TRANSFORMS.index(track.name)] = True
        driven |= has_track[rows]
    return driven


def _changed_rows(pairing: Pairing, own: Floats) -> list[int]:
    """The pairs whose own tracks differ by more than the tolerance, most first; else the one that comes nearest."""
    excess = (own / pairing.limits).max(axis=1)
    rows = np.argsort(-excess, kind="stable")[: max(1, int((excess > 1).sum()))]
    return [row for row in rows.tolist() if excess[row] > _FAINT]


def _times(old: Clip, new: Clip) -> Floats:
    """Every key and frame. Of times that differ by rounding the last is kept, so both clips are past any jump."""
    end = max(old.duration, new.duration)
    frames = np.arange(min(int(end * old.fps), _MOST_STEPS) + 1) / old.fps
    keys = timelines((*old.tracks, *new.tracks))
    times = np.unique(np.concatenate([frames, [end], *keys, *_between_keys(old, new)]).clip(0))
    kept: Floats = times[np.diff(times, append=np.inf) > _SAME_TIME / 2]
    return kept


def _between_keys(old: Clip, new: Clip) -> Iterator[Floats]:
    """Times that show a change of interpolation or tangents. A curve that was resampled is judged at its keys only."""
    for one, other in ((old, new), (new, old)):
        keyed = {(track.name, len(track.times)) for track in other.tracks}
        curved = (t for t in one.tracks if t.interpolation != "linear" and (t.name, len(t.times)) in keyed)
        for times in timelines(curved):
            spans = np.diff(times)
            yield (times[:-1] + _BETWEEN_KEYS * spans)[spans > 10 * _SAME_TIME]


def _poses(pairing: Pairing, old: Clip | None, new: Clip | None, times: Floats) -> tuple[Pose, Pose]:
    return pose_at(pairing.a, old, times), pose_at(pairing.b, new, times)


def _worst(pairing: Pairing, old: Clip | None, new: Clip | None, time: float) -> _Worst:
    before, after = _poses(pairing, old, new, np.array(time))
    found = gaps(*pairing.paired_worlds(before.values, after.values))
    moved, turned = _excess(pairing, found)
    scores = moved if moved.any() else turned
    # Among equals the first is the cause: parents come before the children that they carry.
    row = int((scores >= scores.max() * _TIE).argmax())
    return _Worst((float(moved[row]), float(turned[row])), row, time, found[row])


def _mesh_changes(pairing: Pairing, old: Pose, new: Pose) -> Iterator[_Detail]:
    olds, news = ({placed.node: placed for placed in model.placements} for model in (pairing.a, pairing.b))
    for place, (node, first, second) in enumerate(pairing.holders["mesh"]):
        if (placed := olds.get(first.index)) is None or (other := news.get(second.index)) is None:
            continue
        before, after = old.visible[:, placed.node], new.visible[:, other.node]
        resting = (before == pairing.a.rest.visible[placed.node]) & (after == pairing.b.rest.visible[other.node])
        if ((before != after) & ~resting).any():
            yield (0, place, 0), f"visibility of {node.name} changed"
        if _morphs_differ(pairing, placed, other, old, new):
            yield (0, place, 1), f"morph weights of {node.name} changed"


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


def _value_changes(pairing: Pairing, old: Pose, new: Pose, count: int) -> Iterator[_Detail]:
    """In the materials, lights, cameras and emitters that either clip drives, over `count` times."""
    if not (old.properties or new.properties):
        return
    olds, news = _by_record(old), _by_record(new)
    for place, (owner, first, second) in enumerate(paired_records(pairing)):
        before, after = olds[owner, first], news[owner, second]
        unit = 1.0 if owner == "material" else pairing.unit_ratio
        record_a, record_b = getattr(pairing.a, f"{owner}s")[first], getattr(pairing.b, f"{owner}s")[second]
        if not (before or after) or (unit == 1 and _driven_alike(record_a, record_b, before, after)):
            continue
        rest_a, rest_b = effective_values(record_a), effective_values(record_b, unit)
        columns = [values.reshape(count, -1) for values in (*before.values(), *after.values())]
        for at in np.unique(np.hstack(columns), axis=0, return_index=True)[1]:
            now_a, now_b = _values_at(record_a, before, at, 1.0), _values_at(record_b, after, at, unit)
            for name in differing(now_a, now_b):
                # A value that only rests otherwise is a change to its record, and not to every clip.
                resting = ((now_a, rest_a), (now_b, rest_b))
                if not all(same_value(name, now[name], rest.get(name)) for now, rest in resting):
                    yield (1, place, list(now_a).index(name)), f"{name} of {owner} {record_a.name} changed"


def _driven_alike(old: Any, new: Any, before: dict[str, Floats], after: dict[str, Floats]) -> bool:
    """Equal tracks on fields that rest alike. A field that rests otherwise may have traded a factor with another."""
    return before.keys() == after.keys() and all(
        np.array_equal(before[name], after[name]) and getattr(old, name, None) == getattr(new, name, None)
        for name in before
    )


def _by_record(pose: Pose) -> defaultdict[tuple[str, int], dict[str, Floats]]:
    records: defaultdict[tuple[str, int], dict[str, Floats]] = defaultdict(dict)
    for (owner, item, name), values in pose.properties.items():
        records[owner, item][name] = values
    return records


def _values_at(record: Any, properties: dict[str, Floats], at: int, unit: float) -> Values:
    return effective_values(with_values(record, {name: values[at] for name, values in properties.items()}), unit)
