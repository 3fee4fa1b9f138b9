"""Edits of whole clips: renaming, deleting, trimming, splitting, mirroring, and baking "in place"."""

from collections.abc import Callable
from itertools import count
from typing import Any

import numpy as np

from viewer.analysis.motion import RootMotion, paths, root_motion
from viewer.animation.curves import cut_track
from viewer.animation.evaluation import pose_chunks
from viewer.animation.retarget.body import Body
from viewer.animation.retarget.mirroring import mirrored_tracks
from viewer.animation.retarget.sides import mirrored_events, mirrored_morphs
from viewer.animation.retarget.skeleton import bake_times
from viewer.editing.edits import BakeInPlace, DeleteClip, MirrorClip, RenameClip, SplitClip, TrimClip
from viewer.maths import transforms
from viewer.model import Clip, ModelError, RenderModel, Track
from viewer.model.clip_list import draft_of, with_clip_drafts, with_clip_replaced
from viewer.model.clips import Event
from viewer.model.drafts import ClipDraft
from viewer.model.humanoid import find_humanoid
from viewer.model.name_matching import labels
from viewer.words import composed, length_in_words

_FRAME_TOLERANCE = 0.01  # frames


def rename_clip(model: RenderModel, edit: RenameClip) -> tuple[RenderModel, str]:
    clip = _find(model, edit.clip)
    if clip.name == edit.name:
        return model, ""
    if fault := name_fault(model, clip, edit.name):
        raise ModelError(fault)
    return with_clip_replaced(model, clip, draft_of(clip, name=edit.name)), f"Renamed {edit.clip} to {edit.name}."


def name_fault(model: RenderModel, clip: Clip, name: str) -> str | None:
    """Why the clip cannot take the name, if it cannot."""
    if not name.strip():
        return "a clip needs a name"
    if any(other is not clip and composed(other.name) == composed(name) for other in model.clips):
        return f"another clip is called {name}"
    return None


def delete_clip(model: RenderModel, edit: DeleteClip) -> tuple[RenderModel, str]:
    return with_clip_replaced(model, _find(model, edit.clip)), f"Deleted {edit.clip}."


def trim_clip(model: RenderModel, edit: TrimClip) -> tuple[RenderModel, str]:
    clip = _find(model, edit.clip)
    first, last = clip.first_frame, clip.last_frame
    if not first <= edit.first <= edit.last <= last:
        raise ModelError(f"{edit.clip} has frames {first} to {last}, not {edit.first} to {edit.last}")
    if (edit.first, edit.last) == (first, last):
        return model, ""
    trimmed = with_clip_replaced(model, clip, _excerpt(clip, edit.first, edit.last))
    return trimmed, f"Trimmed {edit.clip} to frames {edit.first} to {edit.last}."


def split_clip(model: RenderModel, edit: SplitClip) -> tuple[RenderModel, str]:
    """Both parts have the frame's pose, and the second has its events. The first keeps the name."""
    clip = _find(model, edit.clip)
    first, last = clip.first_frame, clip.last_frame
    if not first < edit.frame < last:
        raise ModelError(f"{edit.clip} has frames {first} to {last}, and cannot be split at {edit.frame}")
    before, after = _excerpt(clip, first, edit.frame), _excerpt(clip, edit.frame, last)
    cut = (edit.frame - first - _FRAME_TOLERANCE) / clip.fps
    before.events = [event for event in before.events if event.time < cut]
    after.name = _free_name(model, clip.name or "clip")
    split = with_clip_replaced(model, clip, before, after)
    return split, f"Split {edit.clip} at frame {edit.frame}; the rest is {after.name}."


def mirror_clip(model: RenderModel, edit: MirrorClip) -> tuple[RenderModel, str]:
    """The mirrored copy comes after the clip."""
    clip = _find(model, edit.clip)
    if (humanoid := find_humanoid(model)) is None:
        raise ModelError(f"{edit.clip} cannot be mirrored, since the skeleton is no humanoid")
    name = _free_name(model, f"{clip.name or 'clip'} mirrored")
    tracks = mirrored_morphs(model, mirrored_tracks(Body(model, humanoid.bones), clip))
    copy = draft_of(clip, name=name, tracks=tracks, events=mirrored_events(clip), origin=None)
    clips, place = list(model.clips), clip.index + 1
    return with_clip_drafts(model, [*clips[:place], copy, *clips[place:]]), f"Mirrored {edit.clip} as {name}."


def bake_in_place(model: RenderModel, edit: BakeInPlace) -> tuple[RenderModel, str]:
    """The travel comes out of the keys that hold it, so an engine finds no root motion left."""
    clip = _find(model, edit.clip)
    if (motion := root_motion(model, clip)) is None or not motion.travels:
        return model, ""
    times, nodes = bake_times(clip), _travellers(model, clip, motion)
    parents, keys = model.hierarchy.parents[nodes], []
    for pose in pose_chunks(model, clip, times):
        travel = motion.travelled(pose.world[:, motion.node, 3, :3])[:, None, None]
        above = np.where((parents >= 0)[:, None, None], pose.world[:, parents], np.eye(4))
        keys.append(pose.translations[:, nodes] - (travel @ transforms.invert(above)[..., :3, :3])[:, :, 0])
    columns = np.concatenate(keys).swapaxes(0, 1)
    baked = [Track(node, "translation", times, values) for node, values in zip(nodes, columns, strict=True)]
    targets = {track.target for track in baked}
    tracks = [*(track for track in clip.tracks if track.target not in targets), *baked]
    reach = float(np.linalg.norm(motion.travelled(motion.positions), axis=1).max())
    distance = length_in_words(reach, model.space.metres_per_unit)
    edited = with_clip_replaced(model, clip, draft_of(clip, tracks=tracks))
    return edited, f"Baked {edit.clip} in place, taking out {distance} of travel."


def _travellers(model: RenderModel, clip: Clip, motion: RootMotion) -> list[int]:
    """The root, and the tops of the branches that travel beside it, such as IK controls and props."""
    hierarchy = model.hierarchy
    kin = hierarchy.lineages([motion.node]) | hierarchy.with_descendants(hierarchy.mask([motion.node]))
    others = [node for node in clip.moved_nodes if not kin[node]]
    far = np.zeros_like(kin)
    if others:
        travel = motion.travelled(motion.positions)
        furthest = int(np.vecdot(travel, travel).argmax())
        places = paths(model, clip, others)
        far[others] = (places[:, furthest] - places[:, 0]) @ travel[furthest] > travel[furthest] @ travel[furthest] / 2
    return [motion.node, *np.flatnonzero(far & (hierarchy.nearest_ancestors(far) < 0)).tolist()]


def _find(model: RenderModel, label: str) -> Clip:
    return model.clips[labels(model.clips).index(label)]


def _free_name(model: RenderModel, stem: str) -> str:
    taken = {composed(clip.name) for clip in model.clips}
    return next(name for n in count(1) if composed(name := f"{stem} {n}" if n > 1 else stem) not in taken)


def _excerpt(clip: Clip, first: int, last: int) -> ClipDraft:
    """Some frames of a clip, which keep their numbers."""
    start, end = (
        (frame - clip.first_frame) / clip.fps if frame < clip.last_frame else clip.duration for frame in (first, last)
    )
    slack = _FRAME_TOLERANCE / clip.fps
    in_force = {caption.variant: caption for caption in clip.captions if caption.time <= start}
    captions = [*in_force.values(), *(caption for caption in clip.captions if start < caption.time <= end)]
    return draft_of(
        clip,
        tracks=[cut_track(track, start, end, clip.fps) for track in clip.tracks],
        duration=end - start,
        first_frame=first,
        events=[
            Event(min(max(time, start), end) - start, name)
            for time, name in clip.events
            if start - slack <= time <= end + slack
        ],
        captions=[caption._replace(time=max(caption.time - start, 0.0)) for caption in captions],
        origin=None if start else clip.origin,  # its source no longer plays in step
    )


APPLY: dict[type, Callable[[RenderModel, Any], tuple[RenderModel, str]]] = {
    RenameClip: rename_clip,
    DeleteClip: delete_clip,
    TrimClip: trim_clip,
    SplitClip: split_clip,
    MirrorClip: mirror_clip,
    BakeInPlace: bake_in_place,
}
