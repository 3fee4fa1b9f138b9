"""Fixing: repairing all that the rig check finds and a repair exists for."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from functools import partial

from viewer.analysis.checks import check
from viewer.analysis.checks.clips import clip_faults
from viewer.editing.applying import Change, Edited, Misfit, apply_edits
from viewer.editing.edits import Edit, LimitInfluences
from viewer.editing.repairs import REPAIRS, repairs_for
from viewer.model import Finding, ModelError, RenderModel
from viewer.model.errors import unknown_name
from viewer.model.name_matching import labels

Tally = Callable[[RenderModel], Counter[str]]  # how much there is of each finding, in a model or in one of its clips


def fix(
    model: RenderModel, codes: Iterable[str] | None = None, *, max_influences: int | None = None
) -> tuple[RenderModel, list[Change]]:
    """A repaired model, and what was done. A model with nothing to repair is returned itself.

    It repairs errors and warnings; or the findings that `codes` names, even where they are only info. A repair is kept
    only if it lessens its fault and adds to no other, so fixing again changes nothing. `max_influences` is as for
    `check`, and is 4 if `codes` names `influences-over-budget`. Raises `ValueError` for a code that has no repair.
    """
    named = None if codes is None else repairable([codes] if isinstance(codes, str) else codes)
    fixed, changes, _ = repair_all(model, named, influence_budget(named, max_influences))
    return fixed, changes


def repair_all(model: RenderModel, codes: Collection[str] | None, budget: int | None) -> Edited:
    """As `fix`. The misfits are the repairs that were tried and not kept, each with the reason."""
    changes: list[Change] = []
    while True:  # each kept repair lowers a tally, so this ends
        found = {finding.code: finding for finding in check(model, max_influences=budget)}
        before, misfits = model, []
        for finding in (found[code] for code in REPAIRS if code in found and is_wanted(found[code], codes)):
            for edit in repairs_for(model, finding, max_influences=budget):
                model, done, refused = _mended(model, edit, finding.code, codes or REPAIRS, budget)
                changes += done
                misfits += refused
        if model is before:
            return Edited(model, changes, misfits)


def repairable(codes: Iterable[str]) -> list[str]:
    """Raises `ValueError` unless each has a repair."""
    for code in (listed := list(codes)):
        if code not in REPAIRS:
            raise ValueError(unknown_name("finding with a repair", code, REPAIRS))
    return listed


def influence_budget(codes: Collection[str] | None, max_influences: int | None) -> int | None:
    return (
        LimitInfluences.most if max_influences is None and "influences-over-budget" in (codes or ()) else max_influences
    )


def is_wanted(finding: Finding, codes: Collection[str] | None) -> bool:
    """Sound models have info too, so it is left alone unless it is asked for."""
    return finding.severity != "info" if codes is None else finding.code in codes


def _mended(model: RenderModel, edit: Edit, code: str, codes: Collection[str], budget: int | None) -> Edited:
    """Keeps a repair only if it does good and no harm. One of a clip may take others along, to mend what it upsets."""
    clip = getattr(edit, "clip", None)
    tally: Tally = partial(_of_model, budget) if clip is None else partial(_of_clip, clip)
    before = tally(model)
    if not before[code]:
        return Edited(model, [], [])
    trial = apply_edits(model, [edit])
    if not trial.changes:
        return trial
    for other in (other for other in REPAIRS if clip is not None and other in codes):
        if tally(trial.model)[other] > before[other]:
            further = apply_edits(trial.model, [REPAIRS[other](clip)])
            trial = further._replace(changes=trial.changes + further.changes)
    after = tally(trial.model)
    if after[code] < before[code] and after <= before:
        return trial
    reason = f"it would add to {', '.join(after - before)}" if after - before else "the fault would remain"
    return Edited(model, [], [Misfit(edit, ModelError(reason))])


def _of_clip(label: str, model: RenderModel) -> Counter[str]:
    return clip_faults(model, model.clips[labels(model.clips).index(label)])


def _of_model(budget: int | None, model: RenderModel) -> Counter[str]:
    """In vertices, where a finding names them. Info that has no repair is no harm."""
    return Counter(
        {
            finding.code: finding.count + sum(len(place.vertices) for place in finding.places)
            for finding in check(model, max_influences=budget)
            if finding.severity != "info" or finding.code in REPAIRS
        }
    )
