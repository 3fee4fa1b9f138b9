"""Adding clips from other files. They are listed at once, and each is retargeted on first use."""

import re
from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from viewer.animation.retarget.bone_map import BoneMap, Slots, corrected, rig_key
from viewer.animation.retarget.retargeter import Retargeter
from viewer.loading.browsing import models_in
from viewer.model import Clip, ModelError, RenderModel, Report, Track
from viewer.model.clips import ClipOrigin
from viewer.model.drafts import ClipDraft
from viewer.model.extending import with_clips
from viewer.model.humanoid import REQUIRED, Humanoid, find_humanoid
from viewer.model.name_matching import match_nodes

Reader = Callable[[Path, bool], RenderModel]  # with True, only to list its clips

_UNPAIRED = "unpaired"  # the kind of a clip that waits for its bones to be mapped by hand
_HELD = 4  # source models kept in memory; any other is read again when its clip is first used

# What exporters call a clip that nobody named, perhaps behind the armature's name and before a layer's.
_GENERIC = re.compile(
    r"(.*\|)?(mixamo\.com|(unreal )?take|clip|anim(ation|stack)?|(armature)?action|motion|scene|default|base ?layer|)"
    r"[ ._-]*\d*(\|.*layer.*)?",
    re.IGNORECASE,
)


def borrow_clips(
    model: RenderModel,
    paths: Iterable[Path],
    read: Reader,
    *,
    own_translations: bool,
    bone_map: BoneMap | None = None,
    itself: Path | None = None,
    used: Iterable[Path] = (),
) -> RenderModel:
    """The model with the clips of these files and folders. A file that cannot lend any is one finding.

    `itself` is the model's file, and `used` are all that it was read from: some formats keep each clip in a file.
    Raises `ModelError` if `bone_map` names a bone that is not there.
    """
    drafts: list[ClipDraft] = []
    own, companions = {clip.name for clip in model.clips}, set(map(_identity, used))
    taken = set(own)
    files = lending_files(paths, itself, model.report)
    borrower = _Borrower(model, bone_map, own_translations)
    whole = lru_cache(_HELD)(lambda path: read(path, False))
    few = len(files) <= _HELD
    for path in files:
        is_companion = _identity(path) in companions
        again = partial(whole, path if few else path.absolute())
        try:
            source = again() if few else read(path, True)
            if is_companion and own.issuperset(clip.name for clip in source.clips):
                continue
            lent = borrower.drafts(path, source, again)
        except _BadMapError:
            raise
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


def suits(source: RenderModel, model: RenderModel) -> bool:
    """Whether `source` has clips, and both are humanoids or have mostly the same bones. Either may have more."""
    if not any(map(_has_keys, source.clips)):
        return False
    pairs = match_nodes(source, model)
    matched = sum(bone in pairs for bone in source.bones.tolist())
    if 2 * matched > min(len(source.bones), len(model.bones)):
        return True
    return find_humanoid(model) is not None and find_humanoid(source) is not None


class _BadMapError(ModelError):
    """The fault is the bone map's, so skipping the file would hide it."""


class _Body(NamedTuple):
    """A humanoid with the user's corrections, which may leave it incomplete."""

    bones: dict[str, int]
    doubtful: frozenset[str]

    @classmethod
    def of(cls, model: RenderModel, found: Humanoid | None, slots: Slots) -> "_Body":
        found = found or Humanoid({})
        return cls(corrected(found.bones, slots, model), found.doubtful.difference(slots))

    @property
    def lacking(self) -> list[str]:
        return [slot for slot in REQUIRED if slot not in self.bones]

    @property
    def usable(self) -> dict[str, int] | None:
        return None if self.lacking else self.bones


class _Borrower:
    """The character's side: lists the clips of a source that can play on it, and bakes them."""

    def __init__(self, model: RenderModel, bone_map: BoneMap | None, own_translations: bool) -> None:
        self._model, self._own_translations = model, own_translations
        self._map, self._by_hand = bone_map or BoneMap(), bone_map is not None
        self._body = _Body.of(model, find_humanoid(model), self._map.character)
        self._humanoids: dict[Hashable, Humanoid | None] = {}
        self._last: tuple[Hashable, Retargeter] | None = None

    def drafts(self, path: Path, source: RenderModel, again: Callable[[], RenderModel]) -> list[ClipDraft]:
        """They hold on to no part of `source`: `again` gives it when it is needed."""
        if not (clips := list(filter(_has_keys, source.clips))):
            raise ModelError("it has no clips")
        rig = rig_key(source)
        body = self._source_body(source, rig)
        try:
            retargeter = self._lister(source, body)
            moved = {clip: retargeter.moved_nodes(clip) for clip in clips}
            moved = {clip: nodes for clip, nodes in moved.items() if nodes or retargeter.tracks(clip)}
            if not moved:
                raise ModelError(f"none of the bones it moves is named like one of {self._model.name}")
        except ModelError as error:
            # Someone who maps bones by hand needs the clip in the list to do so.
            if not self._by_hand or min(len(source.bones), len(self._model.nodes)) < len(REQUIRED):
                raise
            kind, unmatched, moved = _UNPAIRED, [], dict.fromkeys(clips, ())
            doubts = [f"{error.message}, so its clips show the rest pose"]
        else:
            kind, unmatched = retargeter.kind, retargeter.unmatched
            doubts = [f"{bone} {reason}" for bone, reason in retargeter.doubts]
        if unmatched:
            self._model.report.add("clip-bones-unmatched", path.name, "no such bones: " + ", ".join(unmatched))
        if doubts := self._map_doubts(body, kind) + doubts:
            self._model.report.add("clip-skeleton-mismatch", path.name, "; ".join(doubts))
        pairing = (rig, kind, body.bones, self._body.bones, body.doubtful, self._body.doubtful)
        drafts = []
        for clip, nodes in moved.items():
            origin = ClipOrigin(path, again, clip.index, *pairing)
            name = path.stem if _GENERIC.fullmatch(clip.name) else clip.name
            bake = partial(self._bake, origin, body, _outline(source, clip))
            timing = (clip.duration, clip.fps, clip.first_frame, clip.events)
            drafts.append(ClipDraft(name, bake, *timing, path.name, (), nodes, unmatched, True, origin))
        return drafts

    def _lister(self, source: RenderModel, body: _Body) -> Retargeter:
        """The last file's retargeter if it will do: a folder's files mostly have one rig in one rest pose."""
        rest = (source.rest.translations, source.rest.rotations, source.rest.scales, source.bones)
        key = (_skeleton(source), source.space, *(array.tobytes() for array in rest))
        if self._last is None or self._last[0] != key:
            self._last = key, self._retargeter(source, body)
        return self._last[1]

    def _retargeter(self, source: RenderModel, body: _Body) -> Retargeter:
        return Retargeter(
            source,
            self._model,
            source_bones=body.usable,
            bones=self._body.usable,
            plant_feet=self._map.plant_feet,
            mirror=self._map.mirror,
            arm_spread=self._map.arm_spread,
            own_translations=self._own_translations,
        )

    def _source_body(self, source: RenderModel, rig: str) -> _Body:
        """The humanoid is sought once for all files of a rig."""
        if (skeleton := _skeleton(source)) not in self._humanoids:
            self._humanoids[skeleton] = find_humanoid(source)
        try:
            return _Body.of(source, self._humanoids[skeleton], self._map.slots(rig))
        except ModelError as error:
            if rig in self._map.sources:
                raise _BadMapError(error.message, where=error.where) from error
            raise

    def _map_doubts(self, body: _Body, kind: str) -> list[str]:
        doubts = []
        for whose, side in (("the file's", body), ("the character's", self._body)):
            if side.bones and side.lacking:
                doubts.append(f"{whose} map lacks {', '.join(side.lacking)}, so bones are paired by name")
            elif kind == "humanoid" and (unsure := [slot for slot in REQUIRED if slot in side.doubtful]):
                doubts.append(f"another bone may be {whose} {', '.join(unsure)}")
        return doubts

    def _bake(self, origin: ClipOrigin, body: _Body, outline: Hashable) -> list[Track]:
        if origin.kind == _UNPAIRED:
            return []
        source = origin.source()
        if origin.clip >= len(source.clips) or _outline(source, clip := source.clips[origin.clip]) != outline:
            raise ModelError("it has changed since its clips were listed; reload the model", file=origin.path.name)
        if not clip.tracks:
            raise ModelError("its keys cannot be read; open it by itself to see why", file=origin.path.name)
        return self._retargeter(source, body).tracks(clip)


def _has_keys(clip: Clip) -> bool:
    return bool(clip.moved_nodes or clip.tracks)  # the first is often known without reading any


def _skeleton(model: RenderModel) -> Hashable:
    table = tuple((model.humanoid_table or {}).items())
    return tuple(node.name for node in model.nodes), model.hierarchy.parents.tobytes(), table


def _outline(source: RenderModel, clip: Clip) -> Hashable:
    """What must still hold of a file that is read again."""
    return hash(_skeleton(source)), clip.name, clip.duration


def _free_name(name: str, path: Path, taken: set[str]) -> str:
    if name in taken and name != path.stem:
        name = f"{name} ({path.stem})"
    numbered = (f"{name} #{number}" for number in range(2, len(taken) + 3))
    return next(free for free in (name, *numbered) if free not in taken)
