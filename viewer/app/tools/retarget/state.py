"""What the Retarget tab is pointed at, and its corrections, each an edit of the performer's bone map."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from viewer.animation.retarget.bone_map import BoneMap, corrected
from viewer.app.files.adding import change_source
from viewer.app.state.banner import Banner
from viewer.app.state.document import Document
from viewer.app.state.requests import FileDialog
from viewer.app.state.state import State
from viewer.model import Clip, ModelError, RenderModel
from viewer.model.clips import ClipOrigin
from viewer.model.name_matching import labels

Side = Literal["character", "source"]

_FILES = ("Bone maps", "*.json")


@dataclass
class Retargeting:
    side: Side = "character"  # whose slots the figure shows
    slot: str | None = None
    source: tuple[Path, RenderModel] | None = None  # the latest file of clips that was read for the tab


@dataclass(frozen=True)
class Rig:
    """One side of the map."""

    side: Side
    model: RenderModel
    key: str | None  # in a bone map
    bones: Mapping[str, int]
    doubtful: frozenset[str]

    def bone_names(self) -> dict[str, str]:
        return {slot: labels(self.model.nodes)[node] for slot, node in self.bones.items()}


def playing(state: State) -> tuple[Document, Clip, ClipOrigin] | None:
    """The performer and its clip, if that is an added one."""
    if state.performer is None or state.playback.clip is None:
        return None
    clip = state.performer.model.clips[state.playback.clip]
    return None if clip.origin is None else (state.performer, clip, clip.origin)


def rigs(state: State) -> dict[Side, Rig]:
    """The source is missing until it has been read."""
    if (played := playing(state)) is None:
        return {}
    performer, _, origin = played
    found = [Rig("character", performer.model, None, origin.bones, origin.doubtful)]
    if (source := state.of(Retargeting).source) is not None and source[0] == origin.path:
        found.insert(0, Rig("source", source[1], origin.rig, origin.source_bones, origin.source_doubtful))
    return {rig.side: rig for rig in found}


def bone_map(state: State) -> BoneMap:
    return state.performing.source.bone_map or BoneMap()


def set_bone_map(state: State, new: BoneMap) -> None:
    change_source(state, state.performing, bone_map=new)


def choose_slot(state: State, slot: str | None) -> None:
    """The next bone that is picked fills it."""
    state.of(Retargeting).slot, state.on_select = slot, None
    if slot is None or (character := rigs(state).get("character")) is None:
        return
    state.navigate(replace(state.description, subject=state.performing.name))
    state.select(character.bones.get(slot))
    state.on_select = _picked


def _picked(state: State, node: int) -> None:
    if state.document is state.performer and (character := rigs(state).get("character")):
        fill_slot(state, character, node)


def fill_slot(state: State, rig: Rig, node: int | None) -> None:
    """The chosen one; None empties it. The bone leaves any other slot."""
    own, old = state.of(Retargeting), bone_map(state)
    own.side, state.on_select = rig.side, None
    if own.slot is not None:
        label = None if node is None else labels(rig.model.nodes)[node]
        kept = {slot: bone for slot, bone in old.slots(rig.key).items() if bone is None or bone != label}
        set_bone_map(state, old.with_slots(rig.key, kept | {own.slot: label}))


def ask_to_save(state: State) -> None:
    name = f"{state.performing.source.path.stem}.bonemap.json"
    state.window_requests.append(FileDialog("Save the bone map", _save, "save", _FILES, name=name))


def ask_to_load(state: State) -> None:
    state.window_requests.append(FileDialog("Load a bone map", _load, "file", _FILES))


def _save(state: State, paths: Sequence[Path]) -> None:
    try:
        bone_map(state).save(paths[0])
    except (OSError, ModelError) as error:
        state.announce(Banner("error", f"The bone map could not be saved: {error}"))
    else:
        state.announce(Banner("info", f"Saved {paths[0]}"))


def _load(state: State, paths: Sequence[Path]) -> None:
    """A map for another character is refused here, before it becomes part of the scene."""
    if (performer := state.performer) is None:
        return
    try:
        loaded = BoneMap.read(paths[0])
        corrected({}, loaded.character, performer.model)
    except ModelError as error:
        error.file = str(paths[0])
        state.announce(Banner("error", str(error)))
    else:
        set_bone_map(state, loaded)
