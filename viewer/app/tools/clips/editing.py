"""The commands that edit the current clip, and the sheet that renames it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from imgui_bundle import imgui

from viewer.app.shell.commands import Command
from viewer.app.shell.tool import Sheet
from viewer.app.state.state import State
from viewer.app.ui import theme, widgets
from viewer.app.ui.sheet import sheet
from viewer.editing.edits import BakeInPlace, DeleteClip, MirrorClip, RenameClip, SplitClip, TrimClip
from viewer.model import Clip, RenderModel
from viewer.model.humanoid import find_humanoid
from viewer.model.name_matching import labels
from viewer.scene.notes import Review, new_id

MENU = "Playback/edit"
_SHEET_WIDTH = 320.0

ClipEdit = RenameClip | DeleteClip | TrimClip | SplitClip | MirrorClip | BakeInPlace


@dataclass
class Renaming:
    open: bool = False
    clip: str = ""  # its label
    name: str = ""


def _current(state: State) -> tuple[RenderModel, Clip] | None:
    """None while there is no clip to edit, or the list is about to change."""
    if state.performer is None or state.playback.clip is None or state.baking or state.editing:
        return None
    return state.performer.model, state.performer.model.clips[state.playback.clip]


def _edit(state: State, make: Callable[[str], ClipEdit]) -> None:
    """Edit the current clip. Then all that went by a clip's label follows it, within the same step to undo."""
    if (current := _current(state)) is None:
        return
    model, clip = current
    name, left, edit = state.performing.name, replace(state.playback), make(labels(model.clips)[clip.index])

    def follow() -> None:
        if state.performer is None or state.performing.name != name or state.performer.model is model:
            return
        clips = state.performer.model.clips
        added = len(clips) - len(model.clips)
        if added != isinstance(edit, SplitClip | MirrorClip) - isinstance(edit, DeleteClip):
            return
        old, new = labels(model.clips), labels(clips)
        moved = {
            old[i]: new[i + added * (i > clip.index)] for i in range(len(model.clips)) if (i, added) != (clip.index, -1)
        }
        mix = state.performing.mix
        weights = {moved[label]: weight for label, weight in mix.weights.items() if label in moved}
        mix = replace(mix, weights=weights, layers=tuple(moved[label] for label in mix.layers if label in moved))
        state.navigate(state.description.changed(name, mix=mix))
        if added < 0 and new.find(edit.clip) is not None:  # a namesake has taken over its label
            moved[edit.clip] = f"{edit.clip} (deleted)"
        state.review = _relabelled(state.review, name, moved)
        if isinstance(edit, SplitClip):
            state.review = _split(state.review, name, new[clip.index], new[clip.index + 1], edit.frame)

        state.choose_clip(min(clip.index + (added > 0), len(clips) - 1) if len(clips) else None)
        if added >= 0:
            playback = state.playback
            playback.resume(left, ranges=playback.duration == left.duration)
            playback.seek(left.time - (playback.first_frame - left.first_frame) / left.fps)

    state.add_edits(edit, to=name, then=follow)


def _relabelled(review: Review, model: str, moved: dict[str, str]) -> Review:
    now: dict[tuple[str, str | None], str] = {(model, old): new for old, new in moved.items()}
    notes = tuple(replace(one, clip=now.get((one.model, one.clip), one.clip)) for one in review.notes)
    verdicts = (replace(one, clip=now.get((one.model, one.clip), one.clip)) for one in review.verdicts)
    return replace(review, notes=notes, verdicts=tuple({(one.model, one.clip): one for one in verdicts}.values()))


def _split(review: Review, model: str, first: str, second: str, frame: int) -> Review:
    """A note goes with the part in which it starts, and the verdict holds for both."""
    for note in review.notes_on(model, first):
        if note.frame >= frame:
            review = review.with_note(replace(note, clip=second))
    if (verdict := review.verdict(model, first)) and not review.verdict(model, second):
        review = replace(review, verdicts=(*review.verdicts, replace(verdict, clip=second, id=new_id())))
    return review


def _ask_name(state: State) -> None:
    if (current := _current(state)) is not None:
        model, clip = current
        state.put(Renaming(True, labels(model.clips)[clip.index], clip.name))


def _draw_renaming(state: State) -> None:
    from viewer.editing.clip_edits import name_fault

    renaming, current = state.of(Renaming), _current(state)
    if current is None or labels(current[0].clips)[current[1].index] != renaming.clip:
        renaming.open = False
        return
    with sheet("rename_clip", "Rename the clip", _SHEET_WIDTH) as renaming.open:
        if imgui.is_window_appearing():
            imgui.set_keyboard_focus_here()
        imgui.set_next_item_width(_SHEET_WIDTH)
        _, renaming.name = imgui.input_text("##name", renaming.name, imgui.InputTextFlags_.auto_select_all)
        widgets.mark("rename_clip:name")
        name, left_field = renaming.name.strip(), imgui.is_item_deactivated()
        entered = left_field and any(map(imgui.is_key_pressed, (imgui.Key.enter, imgui.Key.keypad_enter)))
        if left_field and imgui.is_key_pressed(imgui.Key.escape):
            renaming.open = False
        fault = None if name == current[1].name else name_fault(*current, name)
        imgui.begin_disabled(fault is not None)
        clicked = widgets.main_button("Rename")
        widgets.mark("rename_clip:rename")
        imgui.end_disabled()
        if fault is not None:
            imgui.same_line()
            widgets.text(fault[0].upper() + fault[1:], theme.WARNING, imgui.get_content_region_avail().x)
        elif clicked or entered:
            renaming.open = False
            if name != current[1].name:
                _edit(state, lambda clip: RenameClip(clip, name))


def _trim(state: State) -> None:
    if (frames := state.playback.loop_range) is not None:
        _edit(state, lambda clip: TrimClip(clip, *frames))


def _split_here(state: State) -> None:
    _edit(state, lambda clip: SplitClip(clip, state.playback.frame))


def _has_clip(state: State) -> bool:
    return _current(state) is not None


def _has_range(state: State) -> bool:
    return _has_clip(state) and state.playback.loop_range is not None


def _is_inside(state: State) -> bool:
    return _has_clip(state) and state.playback.first_frame < state.playback.frame < state.playback.last_frame


def _is_humanoid(state: State) -> bool:
    return (current := _current(state)) is not None and find_humanoid(current[0]) is not None


def _travels(state: State) -> bool:
    from viewer.analysis.motion import root_motion

    return (current := _current(state)) is not None and (motion := root_motion(*current)) is not None and motion.travels


COMMANDS = (
    Command("rename_clip", "Rename…", MENU, (), _ask_name, _has_clip),
    Command("trim_clip", "Trim to the loop range", MENU, (), _trim, _has_range),
    Command("split_clip", "Split at the playhead", MENU, (), _split_here, _is_inside),
    Command("mirror_clip", "Add a mirrored copy", MENU, (), lambda state: _edit(state, MirrorClip), _is_humanoid),
    Command("bake_in_place", "Bake in place", MENU, (), lambda state: _edit(state, BakeInPlace), _travels),
    Command("delete_clip", "Delete", MENU, (), lambda state: _edit(state, DeleteClip), _has_clip),
)
RENAME_SHEET = Sheet(Renaming, "open", _draw_renaming)
