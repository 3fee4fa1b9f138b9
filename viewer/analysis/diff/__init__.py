"""What changed between two models, whatever their formats."""

from viewer.analysis.diff.attachments import attachment_changes
from viewer.analysis.diff.carried import carried_changes
from viewer.analysis.diff.clips import clip_changes, default_clip_changes, pair_clips
from viewer.analysis.diff.materials import variant_changes
from viewer.analysis.diff.meshes import mesh_changes
from viewer.analysis.diff.nodes import level_changes, node_changes
from viewer.analysis.diff.pairing import Pairing
from viewer.analysis.diff.records import Change, Diff, PoseGap
from viewer.model import RenderModel

__all__ = ["Change", "Diff", "PoseGap", "diff", "pair_clips"]


def diff(a: RenderModel, b: RenderModel, *, tolerance: float | None = None, clip: str | int | None = None) -> Diff:
    """How `b` differs from `a`, measured in the axes and units of `a`.

    Distances up to `tolerance` do not count; it defaults to 1/10,000 of the size of `a`.
    `clip` compares that clip alone: a name from either model, or a number in `a`.
    """
    if tolerance is not None and not tolerance >= 0:
        raise ValueError(f"the tolerance must be 0 or more, not {tolerance}")
    pairing, clips = Pairing(a, b, tolerance), pair_clips(a, b)
    if isinstance(clip, str) and clip not in a.clips and clip in b.clips:
        clips = [pair for pair in clips if pair[1] is b.clips[clip]]
    elif clip is not None:
        clips = [pair for pair in clips if pair[0] is a.clips[clip]]
    in_clips, largest = clip_changes(pairing, clips)
    changes = (
        *node_changes(pairing),
        *mesh_changes(pairing),
        *pairing.materials.changes(),
        *variant_changes(a, b),
        *level_changes(pairing),
        *attachment_changes(pairing),
        *carried_changes(pairing, clips),
        *in_clips,
        *(default_clip_changes(a, b, clips) if clip is None else ()),
    )
    return Diff(changes, largest, pairing.tolerance, pairing.unit)
