"""Adding clips from other files. They are listed at once, and each is retargeted on first use."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

from viewer.animation.retarget.bone_map import BoneMap, Slots, corrected, rig_key
from viewer.animation.retarget.retargeter import Retargeter
from viewer.animation.retarget.sides import mirrored_events
from viewer.loading.browsing import models_in
from viewer.model import Clip, ModelError, RenderModel, Report, Track
from viewer.model.clip_list import with_clips_added
from viewer.model.clips import ClipOrigin
from viewer.model.collection import Collection
from viewer.model.drafts import ClipDraft
from viewer.model.humanoid import REQUIRED, Humanoid, find_humanoid
from viewer.model.name_matching import match_nodes
from viewer.resources.dependencies import identity
from viewer.resources.locations import file_at

Reader = Callable[[Path, bool], RenderModel]  # with True, only to list its clips

_HELD = 4  # whole sources kept for baking, and rigs kept for pairing; any other is read again
_RIGS_AT_ONCE = 16  # kept only while a folder is being paired
_UNPAIRED = "unpaired"  # the kind of a clip that waits for its bones to be mapped by hand
_PAIRING_CODES = ("clip-bones-unmatched", "clip-skeleton-mismatch", "clip-file-skipped")

# What exporters call a clip that nobody named, perhaps behind the armature's name and before a layer's.
_GENERIC = re.compile(
    r"(.*\|)?(mixamo\.com|(unreal )?take|clip|anim(ation|stack)?|(armature)?action|motion|scene|default|base ?layer|)"
    r"[ ._-]*\d*(\|.*layer.*)?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class _Lender:
    """What is kept of a file of clips: neither its meshes nor its bones' keys."""

    path: Path
    is_companion: bool  # the character was read from it too
    clips: list[Clip]  # outlines
    skeleton: int  # a hash of its nodes
    rig: str
    humanoid: Humanoid | None
    whole: Callable[[], RenderModel]
    like: Callable[[], RenderModel]  # a model with the same nodes; in a large folder, one for each rig


class _Listing(NamedTuple):
    """All that it takes to add the same clips under another bone map."""

    own: Collection[Clip]
    own_translations: bool
    lenders: list[_Lender]
    unread: Report


_listings: WeakKeyDictionary[Collection[Clip], _Listing] = WeakKeyDictionary()  # by the clips of the result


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
    listing = _Listing(model.clips, own_translations, [], Report())
    borrower = _Borrower(model, listing, bone_map)
    files = lending_files(paths, itself, listing.unread)
    for lender, source in _lenders(files, read, model, used, listing.unread):
        listing.lenders.append(lender)
        model.report.include_resources(file for file in source.report.resources if file.origin)
        borrower.add(lender, source)
    model.report.include_resources(listing.unread.resources)
    return borrower.result()


def with_bone_map(model: RenderModel, bone_map: BoneMap | None) -> RenderModel:
    """A loaded model with its added clips paired anew, and a report of its own. Raises `ModelError` for a bad map.

    One file of each rig stands for all, so a folder is not read again.
    """
    if (listing := _listings.get(model.clips)) is None:
        return model
    bare = replace(model, clips=listing.own, report=model.report.copy(without=_PAIRING_CODES))
    borrower = _Borrower(bare, listing, bone_map)
    read = lru_cache(_RIGS_AT_ONCE)(lambda like: like())
    for lender in listing.lenders:
        borrower.add(lender, read(lender.like))
    return borrower.result()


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
        distinct.setdefault(identity(file) or file, file)
    distinct.pop(itself and identity(itself), None)
    return list(distinct.values())


def suits(source: RenderModel, model: RenderModel) -> bool:
    """Whether `source` has clips, and both are humanoids or have mostly the same bones. Either may have more."""
    if not any(map(_has_keys, source.clips)):
        return False
    pairs = match_nodes(source, model)
    matched = sum(bone in pairs for bone in source.bones.tolist())
    if 2 * matched > min(len(source.bones), len(model.bones)):
        return True
    return find_humanoid(model) is not None and find_humanoid(source) is not None


def _lenders(
    files: list[Path], read: Reader, model: RenderModel, used: Iterable[Path], report: Report
) -> Iterator[tuple[_Lender, RenderModel]]:
    """Reads the files one at a time, and seeks the humanoid once for each rig."""
    own, companions = {clip.name for clip in model.clips}, set(filter(None, map(identity, used)))
    held, few = lru_cache(_HELD)(lambda path: read(path, False)), len(files) <= _HELD
    firsts: dict[int, _Lender] = {}
    for path in files:
        is_companion = identity(path) in companions
        whole = partial(held, path if few else path.absolute())
        try:
            source = whole() if few else read(path, True)
            if is_companion and own.issuperset(clip.name for clip in source.clips):
                continue
            if not (clips := [_outline(clip) for clip in source.clips if _has_keys(clip)]):
                raise ModelError("it has no clips")
        except ModelError as error:
            if not is_companion:
                _skip(path, error, report)
            report.note_resource(path.name, file.where if (file := file_at(path)) else None, "")
            continue
        if first := firsts.get(skeleton := _skeleton(source)):
            rig, humanoid, like = first.rig, first.humanoid, first.like
        else:
            rig, humanoid = rig_key(source), find_humanoid(source)
            like = _holding(source) if len(firsts) < _HELD else whole
        lender = _Lender(path, is_companion, clips, skeleton, rig, humanoid, whole, whole if few else like)
        firsts.setdefault(skeleton, lender)
        yield lender, source


def _holding(source: RenderModel) -> Callable[[], RenderModel]:
    return lambda: source


def _skip(path: Path, error: ModelError, report: Report) -> None:
    report.add("clip-file-skipped", path.name, ": ".join(filter(None, (error.where, error.message))))


def _has_keys(clip: Clip) -> bool:
    return bool(clip.moved_nodes or clip.tracks)  # the first is often known without reading any


def _outline(clip: Clip) -> Clip:
    """The clip without the keys that move nodes."""
    others = [track for track in clip.tracks if not track.moves_node] if clip.ready else []
    return Clip(
        clip.name,
        clip.index,
        clip.duration,
        others.copy,
        fps=clip.fps,
        first_frame=clip.first_frame,
        events=clip.events,
        captions=(),
        lender="",
        unmatched_bones=(),
        moved_nodes=clip.moved_nodes,
        borrowed=False,
    )


def _skeleton(model: RenderModel) -> int:
    table = tuple((model.humanoid_table or {}).items())
    return hash((tuple(node.name for node in model.nodes), model.hierarchy.parents.tobytes(), table))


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


class _Pairing(NamedTuple):
    kind: str
    moved: dict[Clip, tuple[int, ...]]  # the clips that play, and the character's nodes that each moves
    unmatched: list[str]
    doubts: list[str]


class _Borrower:
    """The character's side: pairs each lender's bones with its own under a bone map, and drafts the clips."""

    def __init__(self, model: RenderModel, listing: _Listing, bone_map: BoneMap | None) -> None:
        self._model, self._listing = model, listing
        self._map, self._by_hand = bone_map or BoneMap(), bone_map is not None
        self._body = _Body.of(model, find_humanoid(model), self._map.character)
        self._drafts: list[ClipDraft] = []
        self._names = {clip.name for clip in model.clips}
        self._retargeters: dict[Hashable, Retargeter] = {}  # by `_Lender.like`

    def add(self, lender: _Lender, source: RenderModel) -> None:
        path, report = lender.path, self._model.report
        body = None
        try:
            body = _Body.of(source, self._humanoid_of(lender, source), self._map.slots(lender.rig))
            pairing = self._pair(lender, source, body)
        except ModelError as error:
            if body is None and lender.rig in self._map.sources:
                raise  # the fault is the map's, and skipping the file would hide it
            if not lender.is_companion:
                _skip(path, error, report)
            return
        doubts = self._map_doubts(body, pairing.kind) + pairing.doubts
        if doubts:
            report.add("clip-skeleton-mismatch", path.name, "; ".join(doubts))
        if pairing.unmatched:
            doubts.append("no such bones: " + ", ".join(pairing.unmatched))
            report.add("clip-bones-unmatched", path.name, doubts[-1])
        maps = (body.bones, self._body.bones, body.doubtful, self._body.doubtful)
        for clip, nodes in pairing.moved.items():
            origin = ClipOrigin(path, lender.whole, clip.index, lender.rig, pairing.kind, *maps, tuple(doubts))
            name = _free_name(path.stem if _GENERIC.fullmatch(clip.name) else clip.name, path, self._names)
            self._names.add(name)
            bake = list if pairing.kind == _UNPAIRED else partial(_bake, lender, clip, self._recipe(body))
            mirrors = self._map.mirror and pairing.kind == "humanoid"
            timing = (clip.duration, clip.fps, clip.first_frame, mirrored_events(clip) if mirrors else clip.events)
            self._drafts.append(ClipDraft(name, bake, *timing, path.name, (), nodes, pairing.unmatched, True, origin))

    def result(self) -> RenderModel:
        for finding in self._listing.unread.findings:
            self._model.report.include(finding)
        if not self._listing.lenders:
            return self._model
        model = with_clips_added(self._model, self._drafts)
        _listings[model.clips] = self._listing
        return model

    def _humanoid_of(self, lender: _Lender, source: RenderModel) -> Humanoid | None:
        """A file with every node of the character's, such as its export, is the same body, whatever a guess says."""
        own = find_humanoid(self._model)
        if own is None or source.humanoid_table or len(source.nodes) < len(self._model.nodes):
            return lender.humanoid
        theirs = {ours: node for node, ours in match_nodes(source, self._model).items()}
        names = {node.name for node in source.nodes}
        if not (theirs.keys() >= set(own.bones.values()) and names.issuperset(node.name for node in self._model.nodes)):
            return lender.humanoid
        return Humanoid({slot: theirs[node] for slot, node in own.bones.items()}, own.doubtful)

    def _recipe(self, body: _Body) -> Callable[[RenderModel], Retargeter]:
        return partial(
            Retargeter,
            model=self._model,
            source_bones=body.usable,
            bones=self._body.usable,
            plant_feet=self._map.plant_feet,
            mirror=self._map.mirror,
            arm_spread=self._map.arm_spread,
            own_translations=self._listing.own_translations,
        )

    def _pair(self, lender: _Lender, source: RenderModel, body: _Body) -> _Pairing:
        try:
            if lender.like not in self._retargeters:
                if len(self._retargeters) == _RIGS_AT_ONCE:
                    del self._retargeters[next(iter(self._retargeters))]
                self._retargeters[lender.like] = self._recipe(body)(source)
            retargeter = self._retargeters[lender.like]
            moved = {clip: retargeter.moved_nodes(clip) for clip in lender.clips}
            if not (moved := {clip: nodes for clip, nodes in moved.items() if nodes or retargeter.plays(clip)}):
                raise ModelError(f"none of the bones it moves is named like one of {self._model.name}")
        except ModelError as error:
            # Someone who maps bones by hand needs the clips in the list to do so.
            if not self._by_hand or min(len(source.nodes), len(self._model.nodes)) < len(REQUIRED):
                raise
            doubt = f"{error.message}, so its clips show the rest pose"
            return _Pairing(_UNPAIRED, dict.fromkeys(lender.clips, ()), [], [doubt])
        doubts = [f"{bone} {reason}" for bone, reason in retargeter.doubts]
        return _Pairing(retargeter.kind, moved, retargeter.unmatched, doubts)

    def _map_doubts(self, body: _Body, kind: str) -> list[str]:
        doubts = []
        for whose, side in (("the file's", body), ("the character's", self._body)):
            if side.bones and side.lacking:
                doubts.append(f"{whose} map lacks {', '.join(side.lacking)}, so bones are paired by name")
            elif kind == "humanoid" and (unsure := [slot for slot in REQUIRED if slot in side.doubtful]):
                doubts.append(f"another bone may be {whose} {', '.join(unsure)}")
        return doubts


def _bake(lender: _Lender, listed: Clip, retargeter_for: Callable[[RenderModel], Retargeter]) -> list[Track]:
    source = lender.whole()
    clip = next((clip for clip in source.clips if (clip.index, clip.name) == (listed.index, listed.name)), None)
    if clip is None or clip.duration != listed.duration or _skeleton(source) != lender.skeleton:
        raise ModelError("it has changed since its clips were listed; reload the model", file=lender.path.name)
    if not clip.tracks:
        raise ModelError("its keys cannot be read; open it by itself to see why", file=lender.path.name)
    return retargeter_for(source).tracks(clip)


def _free_name(name: str, path: Path, taken: set[str]) -> str:
    if name in taken and name != path.stem:
        name = f"{name} ({path.stem})"
    numbered = (f"{name} #{number}" for number in range(2, len(taken) + 3))
    return next(free for free in (name, *numbered) if free not in taken)
