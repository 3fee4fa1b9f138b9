"""Which edits repair which findings."""

from collections.abc import Callable

from viewer.analysis.checks.clips import clip_faults
from viewer.editing import edits
from viewer.editing.edits import Edit
from viewer.model import Finding, RenderModel
from viewer.model.name_matching import labels
from viewer.model.report import Place

# In the order to apply them. Weights come before motion, which is measured on the mesh, and a stray key before the
# loop and the feet that it throws off.
REPAIRS: dict[str, Callable[..., Edit]] = {
    "vertex-unweighted": edits.FillWeights,
    "weights-not-normalized": edits.NormalizeWeights,
    "weights-stray": edits.ReweightStrays,
    "influences-over-budget": edits.LimitInfluences,
    "triangles-degenerate": edits.RemoveDegenerates,
    "node-name-duplicate": edits.RenameDuplicates,
    "rotation-jump": edits.SmoothJumps,
    "loop-pop": edits.CloseLoop,
    "foot-slide": edits.PinFeet,
}


def repairs_for(
    model: RenderModel, finding: Finding, place: Place | None = None, *, max_influences: int | None = None
) -> list[Edit]:
    """The edits that repair a finding of `check(model)`; none if it has no safe repair.

    A `place` in a clip narrows them to that clip. `max_influences` is the budget that the check was given.
    """
    repair = REPAIRS.get(finding.code)
    if repair is None:
        return []
    if repair is edits.LimitInfluences and max_influences is not None:
        return [edits.LimitInfluences(max_influences)]
    clips = dict.fromkeys(one.clip for one in ([place] if place else finding.places))
    if place is None and None not in clips and finding.count > len(finding.places):  # it lists only the first
        clips = dict.fromkeys(clip.index for clip in model.clips if clip_faults(model, clip)[finding.code])
    return [repair() if clip is None else repair(labels(model.clips)[clip]) for clip in clips]


def mended_code(edit: Edit) -> str | None:
    """The finding that an edit repairs, if it is a repair."""
    return next((code for code, repair in REPAIRS.items() if type(edit) is repair), None)
