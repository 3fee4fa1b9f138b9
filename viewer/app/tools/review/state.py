"""What the window does with notes and verdicts. They themselves are `State.review`."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from viewer.app.shell.commands import show_tab
from viewer.app.state.banner import Banner
from viewer.app.state.state import State
from viewer.app.tools.mixing.state import end_mix
from viewer.app.ui import theme
from viewer.app.ui.theme import Icon
from viewer.model.name_matching import labels
from viewer.scene import notes
from viewer.scene.notes import Note, Status, Verdict
from viewer.words import counted

TAB = "notes"
NOTE_COLOUR = theme.rgb(0xD59BFF)
MARKS: dict[Status, tuple[str, int]] = {
    "approved": (Icon.APPROVED, theme.rgb(0x8BD05A)),
    "redo": (Icon.REDO, theme.ERROR),
}


@dataclass
class Reviewing:
    offered: bool = False  # the tab shows, though there is nothing in it yet
    editing: Note | None = None  # a new one joins the review with its first letter
    focus_wanted: bool = False
    chosen: str | None = None  # the id of the note that was last gone to
    reveal: bool = False  # the list should scroll to it
    arrivals: list[Path] = field(default_factory=list)  # notes files that wait for a model to be open


def current_clip(state: State) -> tuple[str, str | None]:
    """The timeline's model and clip, as notes name them."""
    performer, index = state.performer, state.playback.clip
    return state.performing.name, None if performer is None or index is None else labels(performer.model.clips)[index]


def clip_statuses(state: State) -> dict[str | None, Status]:
    """The performer's verdicts, by clip."""
    model = state.performing.name
    return {one.clip: one.status for one in state.review.verdicts if one.model == model}


def is_in_scene(state: State, about: Note | Verdict) -> bool:
    document = state.documents.get(about.model)
    return document is not None and (about.clip is None or labels(document.model.clips).find(about.clip) is not None)


def frames_label(note: Note) -> str:
    return f"Frame {note.frame}" if note.last in (None, note.frame) else f"Frames {note.frame} to {note.last}"


def pinned_here(state: State, note: Note) -> Note:
    """On the playhead's frame, or on the loop range if the playhead is in that, with the bone and the camera."""
    playback, node, performer = state.playback, state.keyed_node, state.performer
    playback.pause()
    model, clip = current_clip(state)
    span = playback.loop_range
    frame, last = span if span and span[0] <= playback.frame <= span[1] else (playback.frame, None)
    bone = None if node is None or performer is None else labels(performer.model.nodes)[node]
    return replace(note, model=model, clip=clip, frame=frame, last=last, bone=bone, camera=state.camera)


def add_note(state: State) -> None:
    edit_note(state, pinned_here(state, Note(notes.new_id(), "", None, 0, "")))


def edit_note(state: State, note: Note) -> None:
    reviewing = state.of(Reviewing)
    reviewing.editing, reviewing.chosen = note, note.id
    reviewing.offered = reviewing.focus_wanted = state.redraw = True
    show_tab(state, TAB)


def write(state: State, note: Note, text: str) -> None:
    """As it is typed, so that no way of leaving the field loses it. A blank note is none."""
    written = replace(note, text=text.strip())
    state.annotate(state.review.with_note(written) if written.text else state.review.without_note(note.id))


def has_verdict(state: State, status: Status) -> bool:
    verdict = state.review.verdict(*current_clip(state)) if state.document else None
    return verdict is not None and verdict.status == status


def flip_verdict(state: State, status: Status) -> None:
    state.annotate(state.review.with_verdict(*current_clip(state), None if has_verdict(state, status) else status))


def go_to(state: State, note: Note) -> None:
    """Pause on its frame, with its bone selected and its camera. A range becomes the loop range."""
    reviewing = state.of(Reviewing)
    reviewing.chosen, reviewing.reveal, state.redraw = note.id, True, True
    if not is_in_scene(state, note):
        return
    if state.subject.name != note.model:
        state.select_object(note.model)
    model = state.documents[note.model].model
    state.select(None if note.bone is None else labels(model.nodes).find(note.bone))
    if state.performing.name == note.model:
        clip = None if note.clip is None else labels(model.clips).find(note.clip)
        if clip is not None and state.put_off(model.clips[clip], lambda: go_to(state, note)):
            return
        end_mix(state)
        if clip != state.playback.clip:
            state.choose_clip(clip)
        playback = state.playback
        playback.playing = False
        playback.set_loop_range(note.frame, note.frame if note.last is None else note.last)
        playback.seek_frame(note.frame)
        playback.reveal_playhead()
        state.pose()
    if note.camera is not None:
        state.camera_requests.append(note.camera)


def take_in(state: State, path: Path) -> None:
    """Merge a notes file into the review, as one step to undo."""
    try:
        arrived = notes.read(path)
    except notes.NotesError as error:
        return state.announce(Banner("error", str(error)))
    before, after = state.review, state.review.merged(arrived)
    known = {*before.notes, *before.verdicts}
    records: list[Note | Verdict] = [*after.notes, *after.verdicts]
    new = [one for one in records if one not in known]
    if not new:
        return state.announce(Banner("info", f"Nothing is new in {path.name}"))
    state.history.end_step()
    state.annotate(after)
    state.history.end_step()
    show_tab(state, TAB)
    count = sum(isinstance(one, Note) for one in new)
    text = f"Took in {counted(count, 'note')} and {counted(len(new) - count, 'verdict')} from {path.name}"
    if strays := sum(not is_in_scene(state, one) for one in new):
        text += f". Kept, though their model or clip is not open: {strays:,}"
    return state.announce(Banner("warning" if strays else "info", text))
