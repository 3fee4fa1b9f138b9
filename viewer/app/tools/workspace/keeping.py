"""What is saved and what is not: opening and saving a workspace, and autosaving each scene's draft."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from viewer.app.files.opener import Places, is_there
from viewer.app.state.banner import Banner, no_such_path
from viewer.app.state.history import Snapshot
from viewer.app.state.requests import FileDialog
from viewer.app.state.state import State
from viewer.app.tools.workspace import drafts, scenes
from viewer.app.tools.workspace.drafts import Draft
from viewer.model import ModelError, Report
from viewer.resources.locations import split_member
from viewer.scene.workspace import SUFFIX, Workspace, is_workspace, write_workspace
from viewer.scene.workspace_files import blocked_files, found_again, named_files, relocated, report_blocked
from viewer.settings import Settings


@dataclass
class Work:
    """How one scene stands with the disk."""

    saved: Snapshot | None  # as it was opened or last saved; None if it came from a draft
    file: Path | None = None  # its workspace
    file_modified: float | None = None  # as this window left it
    draft: Path | None = None
    drafted: Workspace | None = None  # what the draft holds
    # For a scene that was read from a workspace or a draft:
    origin: Path | None = None
    allowed: tuple[Path, ...] = ()  # besides its folder and the search paths
    doubted: frozenset[Path] = frozenset()  # the files that it could not have then; any other is read freely
    judged: object = None  # all that `State.blocked` was last worked out from


@dataclass
class Keeping:
    work: Work | None = None
    opened: int = 0  # the `State.opened` that `work` is for
    visited: dict[tuple[Path, str | None], Work] = field(default_factory=dict)  # like the state's visits
    arriving: bool = False  # a workspace's files are being read
    drafts: list[Draft] = field(default_factory=list)  # all but the open scene's
    drafts_sheet: bool = False
    to_discard: Path | None = None  # one more click does it
    autosave_failed: bool = False


def _snapshot(state: State) -> Snapshot:
    """Choosing a clip or a level of detail is looking, like moving the camera, and no work to lose."""
    objects = tuple(replace(one, clip=None, pose="clip", level=None) for one in state.description.objects)
    return Snapshot(objects, state.review)


def _work(state: State) -> Work | None:
    keeping = state.of(Keeping)
    if keeping.opened != state.opened and (main := state.main) is not None:
        keeping.opened, keeping.arriving = state.opened, False
        keeping.work = keeping.visited.setdefault((main.path, main.source.entry), Work(_snapshot(state)))
    return keeping.work


def _about(state: State, work: Work) -> Path:
    return work.file or state.description.objects[0].source.path


def is_unsaved(state: State) -> bool:
    return (work := _work(state)) is not None and work.saved != _snapshot(state)


def window_title(state: State) -> str | None:
    if (work := _work(state)) is None:
        return None
    name = state.main.title if state.main and work.file is None else _about(state, work).name
    return f"*{name}" if is_unsaved(state) else name


def _workspace(state: State) -> Workspace:
    return Workspace(scenes.whole_description(state), state.review)


def _modified(path: Path) -> float | None:
    try:
        return path.stat().st_mtime
    except OSError:
        return None


# Opening.


def show(state: State, path: Path, workspace: Workspace) -> None:
    """In place of the scene. A draft becomes this window's own, as unsaved work on what it is about."""
    keeping, draft = state.of(Keeping), next((one for one in drafts.all_drafts() if one.path == path), None)
    file = path if draft is None else draft.about if is_workspace(draft.about) and draft.about != path else None
    allowed, report = draft.trusted if draft else tuple(Settings().trusted_files(path)), Report()
    description = found_again(workspace.description, file or path, Places.of(state).search_paths, allowed, report)
    for finding in report.findings:
        state.announce(Banner("warning", f"A file had moved: {finding.message}"))
    state.show_workspace(description, workspace.review, as_visit=file is None)
    scenes.show_look(state)
    keeping.work = work = Work(None if draft else _snapshot(state), file, _modified(file) if file else None)
    keeping.opened, keeping.arriving = state.opened, True
    work.origin, work.allowed = file or path, allowed
    work.doubted = frozenset(named_files(state.description))
    _judge(state, work)
    work.doubted = frozenset(state.blocked)
    if file is None:
        first = state.description.objects[0].source
        keeping.visited[first.path, first.entry] = work
    state.remember(_about(state, work))
    if draft is not None:
        if (work.file_modified or 0) > draft.modified:  # saved since, by another window
            work.file_modified = None
        autosave(state)
        if work.drafted is not None:
            drafts.discard(path)
    autosave(state)
    offer_draft(state)


def offer_draft(state: State) -> None:
    """Say so if there is unsaved work on the file that was just opened."""
    if (work := _work(state)) is not None:
        about = _about(state, work)
        if any(draft.about == about and draft.path != work.draft for draft in state.of(Keeping).drafts):
            state.announce(Banner("warning", f"There is unsaved work on {about.name}.", command="continue_work"))


# Files that are missing, or may not be read.


def _judge(state: State, work: Work) -> None:
    """Work out `state.blocked` again, if the scene, the search paths or the disk give reason to."""
    if work.origin is None or not (work.doubted or state.blocked):
        return
    named, searched = named_files(state.description), Places.of(state).search_paths
    grounds = state.opened, named, searched, work.doubted, [*map(is_there, missing(state))]
    if grounds != work.judged:
        work.judged, report = grounds, Report()
        refusals = blocked_files(state.description, work.origin, searched, work.allowed)
        blocked = {file: error for file, error in refusals.items() if file in work.doubted}
        if blocked.keys() < state.blocked.keys():
            state.description = replace(state.description, time=scenes.whole_description(state).time)
            state.of(Keeping).arriving = True
        report_blocked(blocked, report)
        state.blocked, state.blocked_findings, state.redraw = blocked, list(report.findings), True


def missing(state: State) -> list[Path]:
    return [file for file, error in state.blocked.items() if error.remedy == "locate"]


def _blocked_banners(state: State) -> list[Banner]:
    banners = []
    if lost := missing(state):
        count = f" (1 of {len(lost)} files)" if lost[1:] else ""
        text = f"{lost[0].name} is missing from {lost[0].parent}{count}. Saving keeps all that was set for it."
        banners.append(Banner("warning", text, command="locate_missing"))
    for folder in [error.folder for error in state.blocked.values() if error.folder][:1]:
        text = f"The workspace names files outside its own folder, which were not read. They are in {folder}"
        banners.append(Banner("warning", text, folder=folder))
    return banners


class Arriving:
    """Finishes opening a workspace once its files are read, and says which could not be."""

    def __init__(self) -> None:
        self._told: tuple[int, list[Banner]] = (0, [])

    def before_input(self, state: State, seconds: float) -> None:
        keeping = state.of(Keeping)
        if keeping.arriving and state.loading is None:
            keeping.arriving, state.redraw = False, True
            scenes.show_arrived(state)

    def after_panels(self, state: State) -> None:
        if (work := _work(state)) is not None:
            _judge(state, work)
        if self._told != (now := (state.opened, _blocked_banners(state))):
            state.banners = [banner for banner in state.banners if banner not in self._told[1]]
            self._told = now
            for banner in now[1]:
                state.announce(banner)
                state.redraw = True


def locate(state: State) -> None:
    lost = missing(state)[0]
    near = next(filter(is_there, lost.parents), None)
    dialog = FileDialog(f"Locate {lost.name}", partial(_located, lost), folder=near)
    state.window_requests.append(dialog if lost.suffix else replace(dialog, kind="folder"))


def _located(lost: Path, state: State, paths: Sequence[Path]) -> None:
    """Other missing files that moved along with it are found too."""
    found = paths[0].absolute()
    if not is_there(found):
        return state.announce(no_such_path(found))
    if (work := _work(state)) is not None:
        work.doubted = frozenset(file for file in work.doubted if split_member(file)[0] != found)
    return state.edit(relocated(state.description, lost, found))


# Saving.


def save(state: State) -> None:
    work = _work(state)
    if work is None or work.file is None:
        save_as(state)
    elif _modified(work.file) not in (None, work.file_modified):
        state.announce(Banner("warning", f"{work.file.name} has changed on the disk. Replace it, or choose a name."))
        save_as(state)
    else:
        _save_to(work, state, [work.file])


def save_as(state: State) -> None:
    if (work := _work(state)) is not None:
        from viewer.resources.bundled import bundled

        about = _about(state, work)
        folder = about.parent if about.is_absolute() and about.parent != bundled("assets") else Path().absolute()
        kinds, name = ("Workspaces", f"*{SUFFIX}"), about.stem + SUFFIX
        state.window_requests.append(
            FileDialog("Save the workspace", partial(_save_to, work), "save", kinds, folder, name)
        )


def _save_to(work: Work, state: State, paths: Sequence[Path]) -> None:
    path = paths[0].absolute()
    if work is not _work(state):
        return state.announce(Banner("error", f"{path.name} was not saved, since another file was opened meanwhile"))
    try:
        write_workspace(workspace := _workspace(state), path)
    except (ModelError, OSError) as error:
        return state.announce(Banner("error", f"The workspace was not saved. {error}"))
    settings = Settings()
    settings.trust_files(path, _trusted(state, workspace))
    settings.save()
    work.saved, work.file, work.file_modified = _snapshot(state), path, _modified(path)
    state.remember(path)
    state.announce(Banner("info", f"Saved {path}"))
    return autosave(state)


def _trusted(state: State, workspace: Workspace) -> list[Path]:
    return [split_member(file)[0] for file in named_files(workspace.description) if file not in state.blocked]


def autosave(state: State) -> None:
    """Bring the open scene's draft up to date, and list the others. Due before the scene is left, too."""
    keeping, work = state.of(Keeping), _work(state)
    if work is not None and is_unsaved(state):
        _write_draft(state, work)
    elif work is not None and work.draft is not None:
        drafts.discard(work.draft)
        work.draft = work.drafted = None
    others = [draft for draft in drafts.all_drafts() if work is None or draft.path != work.draft]
    state.redraw |= others != keeping.drafts and state.document is None
    keeping.drafts = others


def _write_draft(state: State, work: Work) -> None:
    keeping = state.of(Keeping)
    if work.draft is not None and not is_there(work.draft):  # another window has continued or discarded it
        work.draft = work.drafted = None
    try:
        if (workspace := _workspace(state)) != work.drafted:
            work.draft = work.draft or drafts.new_draft()
            drafts.write_label(work.draft, _about(state, work), _trusted(state, workspace))
            write_workspace(workspace, work.draft)
            work.drafted, keeping.autosave_failed = workspace, False
    except Exception as error:  # it runs outside any frame's guard, and must not take the work down with it
        if work.draft is not None and work.drafted is None:
            drafts.discard(work.draft)
        if not keeping.autosave_failed:
            state.announce(Banner("warning", f"Autosave failed, so save your work yourself. {error}", False))
            keeping.autosave_failed = state.redraw = True
