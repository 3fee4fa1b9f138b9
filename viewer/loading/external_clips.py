"""Adding clips from other files, with bones matched by name."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

from viewer.animation.retarget.transfer import Transfer
from viewer.loading.browsing import models_in
from viewer.model import Clip, ModelError, RenderModel, Report, Track
from viewer.model.drafts import ClipDraft
from viewer.model.extending import with_clips
from viewer.model.name_matching import match_nodes

# What exporters call a clip that nobody named, perhaps behind the armature's name and before a layer's.
_GENERIC = re.compile(
    r"(.*\|)?(mixamo\.com|(unreal )?take|clip|anim(ation|stack)?|(armature)?action|motion|scene|default|base ?layer|)"
    r"[ ._-]*\d*(\|.*layer.*)?",
    re.IGNORECASE,
)


def borrow_clips(
    model: RenderModel,
    paths: Iterable[Path],
    load: Callable[[Path], RenderModel],
    *,
    own_translations: bool,
    itself: Path | None = None,
    used: Iterable[Path] = (),
) -> RenderModel:
    """The model with the clips of these files and folders. A file that cannot lend any is one finding.

    `itself` is the model's file, and `used` are all that it was read from: some formats keep each clip in a file.
    """
    drafts: list[ClipDraft] = []
    own, companions = {clip.name for clip in model.clips}, set(map(_identity, used))
    taken = set(own)
    for path in lending_files(paths, itself, model.report):
        is_companion = _identity(path) in companions
        try:
            donor = load(path)
            if is_companion and own.issuperset(clip.name for clip in donor.clips):
                continue
            lent = _lent(donor, model, path, own_translations)
        except ModelError as error:
            if not is_companion:
                cause = ": ".join(filter(None, (error.where, error.message)))
                model.report.add("clip-file-skipped", path.name, cause)
            continue
        for draft in lent:
            draft.name = _free_name(draft.name, path, taken)
            taken.add(draft.name)
        drafts += lent
    return with_clips(model, drafts) if drafts else model


def lending_files(paths: Iterable[Path], itself: Path | None, report: Report) -> list[Path]:
    """Each file once, however it is spelled or linked, and never `itself`, the borrower's own."""
    files: list[Path] = []
    for path in paths:
        try:
            files += models_in(path) if path.is_dir() else [path]
        except (ModelError, OSError) as error:
            report.add("clip-file-skipped", path.name, str(error))
    distinct: dict[object, Path] = {}
    for file in files:
        distinct.setdefault(_identity(file), file)
    distinct.pop(itself and _identity(itself), None)
    return list(distinct.values())


def _identity(path: Path) -> object:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return path
    return (status.st_dev, status.st_ino) if status.st_ino else path.resolve()  # some drives number no file


def suits(donor: RenderModel, model: RenderModel) -> bool:
    """Whether `donor` has clips and mostly the same bones. Either rig may have more, such as fingers."""
    if not any(clip.tracks for clip in donor.clips):
        return False
    pairs = match_nodes(donor, model)
    matched = sum(bone in pairs for bone in donor.bones.tolist())
    return 2 * matched > min(len(donor.bones), len(model.bones))


def _lent(donor: RenderModel, model: RenderModel, path: Path, own_translations: bool) -> list[ClipDraft]:
    if not any(clip.tracks for clip in donor.clips):
        raise ModelError("it has no clips")
    transfer = Transfer(donor, model)
    drafts = [
        _draft(clip, path, tracks)
        for clip in donor.clips
        if (tracks := transfer.tracks(clip, own_translations=own_translations))
    ]
    if not drafts:
        raise ModelError(f"none of the bones it moves is named like one of {model.name}")
    for draft in drafts:
        draft.unmatched_bones, draft.borrowed = transfer.unmatched, True
    if transfer.unmatched:
        model.report.add("clip-bones-unmatched", path.name, "no such bones: " + ", ".join(transfer.unmatched))
    if mismatch := transfer.mismatch():
        bone, how = mismatch
        model.report.add("clip-skeleton-mismatch", path.name, f"{bone} {how}; tracks are copied, not retargeted")
    return drafts


def _draft(clip: Clip, path: Path, tracks: list[Track]) -> ClipDraft:
    name = path.stem if _GENERIC.fullmatch(clip.name) else clip.name
    return ClipDraft(
        name, tracks, clip.duration, clip.fps, clip.first_frame, clip.events, lender=path.name, captions=()
    )


def _free_name(name: str, path: Path, taken: set[str]) -> str:
    if name in taken and name != path.stem:
        name = f"{name} ({path.stem})"
    numbered = (f"{name} #{number}" for number in range(2, len(taken) + 3))
    return next(free for free in (name, *numbered) if free not in taken)
