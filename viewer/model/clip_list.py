"""A model with another list of clips, which shares everything else."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, get_args

import numpy as np

from viewer.model.clips import Clip, Owner, Track
from viewer.model.collection import Collection
from viewer.model.drafts import ClipDraft
from viewer.model.errors import ModelError
from viewer.model.render_model import RenderModel
from viewer.model.report import Report
from viewer.model.validation.clips import ClipChecker


def draft_of(clip: Clip, *, tracks: Any = None, **changes: Any) -> ClipDraft:
    """A clip as a draft, with other values for some of the draft's fields. Given `tracks`, its own are not read."""
    tracks = clip.tracks if tracks is None else tracks
    timing = (clip.duration, clip.known_fps, clip.first_frame, clip.events)
    lent = (clip.unmatched_bones, bool(clip.lender) and not clip.inherited, clip.origin)
    return replace(ClipDraft(clip.name, tracks, *timing, clip.lender, clip.captions, None, *lent), **changes)


def with_clips_added(model: RenderModel, drafts: Sequence[ClipDraft]) -> RenderModel:
    """With these after its own. It shares the report too, which notes any that is unusable and left out."""
    checker, clips = _checker(model, model.report), list(model.clips)
    with np.errstate(all="ignore"):
        for draft in drafts:
            if clip := checker.check(draft, len(clips)):
                clips.append(clip)
    return replace(model, clips=Collection("clip", clips))


def with_clip_replaced(model: RenderModel, clip: Clip, *drafts: ClipDraft) -> RenderModel:
    """With the drafts, if any, in the place of one clip."""
    clips = list(model.clips)
    return with_clip_drafts(model, [*clips[: clip.index], *drafts, *clips[clip.index + 1 :]])


def with_clip_drafts(model: RenderModel, clips: Sequence[Clip | ClipDraft]) -> RenderModel:
    """`clips` are the model's own, which keep their keys, and drafts. Raises `ModelError` for a draft that is unusable.

    A draft in the place of a clip that is left out stands for it: as the default clip, and for what its file attached.
    """
    report = model.report.copy()
    checker = _checker(model, report)
    moved = {clip.index: index for index, clip in enumerate(clips) if isinstance(clip, Clip)}
    made = []
    for index, clip in enumerate(clips):
        if isinstance(clip, Clip):
            made.append(_kept(clip, index, model.report, report))
            continue
        with np.errstate(all="ignore"):
            if (checked := checker.check(clip, index)) is None:
                raise ModelError("the edit leaves no usable clip", where=clip.name)
        made.append(checked)
        moved.setdefault(index, index)
    return replace(
        model,
        clips=Collection("clip", made),
        report=report,
        preferred_clip=None if model.preferred_clip is None else moved.get(model.preferred_clip),
        carried=model.carried.renumbered({"animations": moved}),
    )


def _checker(model: RenderModel, report: Report) -> ClipChecker:
    records: dict[Owner, Sequence[Any]] = {owner: [*getattr(model, f"{owner}s")] for owner in get_args(Owner)}
    return ClipChecker(records["node"], np.arange(len(model.nodes)), records, report)


def _kept(clip: Clip, index: int, old: Report, new: Report) -> Clip:
    """One that is not read yet stays so, and what reading it finds reaches the new report too."""
    if clip.ready and clip.index == index:
        return clip
    known = old.findings

    def tracks() -> Sequence[Track]:
        read = clip.tracks
        for finding in old.findings:
            if finding not in known:
                new.include(finding)
        return read

    twin = Clip(
        clip.name,
        index,
        clip.duration,
        tracks,
        fps=clip.known_fps,
        first_frame=clip.first_frame,
        events=clip.events,
        captions=clip.captions,
        lender=clip.lender,
        unmatched_bones=clip.unmatched_bones,
        moved_nodes=clip.known_moved_nodes,
        borrowed=not clip.inherited,
        origin=clip.origin,
    )
    if clip.ready:
        _ = twin.tracks
    return twin
