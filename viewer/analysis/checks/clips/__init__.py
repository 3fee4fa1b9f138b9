"""Faults of motion, and a row of figures for each clip."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary

from viewer.analysis.checks.clips.feet import foot_slides
from viewer.analysis.checks.clips.jumps import rotation_jumps
from viewer.analysis.checks.clips.loops import loop_error, loop_pops
from viewer.analysis.checks.clips.sampling import Fault, sample
from viewer.analysis.motion import root_motion
from viewer.model import Clip, Finding, RenderModel
from viewer.model.report import Place

__all__ = ["ClipSummary", "clip_faults", "clip_findings", "clip_summaries"]


@dataclass(frozen=True)
class ClipSummary:
    name: str
    file: str  # that lent it; empty for the model's own
    frames: int  # the first and the last both count
    fps: float
    root_travel: float  # over the ground, in the model's units
    loop_error: float | None  # degrees between its ends, for the worst bone; None if too short or it moves no bone
    unmatched_bones: tuple[str, ...]  # that the lending file has, and the model lacks
    findings: dict[str, int]  # how many places of each code


class _Judged(NamedTuple):
    faults: list[tuple[str, Fault]]
    loop_error: float | None


def clip_findings(model: RenderModel) -> Iterator[Finding]:
    places = defaultdict(list)
    for clip in model.clips:
        for code, (node, time, value, message) in _judge(model, clip).faults:
            where = f"{model.nodes[node].name} · {clip.name} · frame {clip.first_frame + round(time * clip.fps)}"
            places[code].append(Place(where, message, node=node, clip=clip.index, time=time, value=value))
    return (Finding.at(code, found) for code, found in places.items())


def clip_faults(model: RenderModel, clip: Clip) -> Counter[str]:
    """How many places of each code one clip has."""
    return Counter(code for code, _ in _judge(model, clip).faults)


def clip_summaries(model: RenderModel) -> list[ClipSummary]:
    return [_summary(model, clip) for clip in model.clips]


def _summary(model: RenderModel, clip: Clip) -> ClipSummary:
    judged, motion = _judge(model, clip), root_motion(model, clip)
    return ClipSummary(
        clip.name,
        clip.lender,
        clip.frame_count + 1,
        clip.fps,
        motion.distance if motion else 0.0,
        judged.loop_error,
        clip.unmatched_bones,
        dict(clip_faults(model, clip)),
    )


def _judge(model: RenderModel, clip: Clip) -> _Judged:
    known = _verdicts.setdefault(model, {})
    if clip.index not in known:
        faults = [("rotation-jump", fault) for fault in rotation_jumps(clip.tracks, clip.duration)]
        if frames := sample(model, clip):
            faults += [("loop-pop", fault) for fault in loop_pops(model, frames)]
            if not clip.inherited:  # its stride was made for another model's legs, and is that model's to mend
                faults += [("foot-slide", fault) for fault in foot_slides(model, frames)]
        known[clip.index] = _Judged(faults, loop_error(model, frames) if frames else None)
    return known[clip.index]


_verdicts: WeakKeyDictionary[RenderModel, dict[int, _Judged]] = WeakKeyDictionary()
