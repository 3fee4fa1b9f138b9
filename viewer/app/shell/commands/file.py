"""The File menu's commands."""

from dataclasses import replace

from viewer.app.files.external_clips import Borrowed
from viewer.app.shell.commands.command import Action, Command, asking, has_model, switch
from viewer.app.state.requests import WindowRequest
from viewer.app.state.state import State


def _has_files(state: State) -> bool:
    catalogue = state.stepped_catalogue
    return len(state.playlist.paths) > 1 if catalogue is None else bool(catalogue.shown)


def _find_entry(state: State) -> None:
    if state.catalogue is not None:
        state.catalogue.focus_wanted = state.display.side_columns = True


def _step_file(steps: int) -> Action:
    def step(state: State) -> None:
        if (catalogue := state.stepped_catalogue) is not None:
            state.choose_entry(catalogue.neighbour(steps))
        else:
            state.window_requests.append(state.playlist.step(steps))

    return step


def _reload(state: State) -> None:
    if state.document is not None:
        state.window_requests.append(state.document.request)


def _borrowed(state: State) -> Borrowed:
    return state.document.borrowed if state.document else Borrowed()


def _has_borrowed(state: State) -> bool:
    return bool(_borrowed(state).paths)


def _borrow(state: State, borrowed: Borrowed) -> None:
    if state.document is not None:
        state.window_requests.append(replace(state.document.request, borrowed=borrowed))


def _flip_own_translations(state: State) -> None:
    borrowed = _borrowed(state)
    _borrow(state, replace(borrowed, own_translations=not borrowed.own_translations))


# fmt: off
ROWS = (
    Command("open", "Open…", "File", ("Ctrl+O",), asking(WindowRequest.CHOOSE_FILE)),
    Command("open_name", "Open by name…", "File", ("Ctrl+L",), asking(WindowRequest.OPEN_BY_NAME)),
    Command("open_folder", "Open folder…", "File", ("Ctrl+Shift+O",), asking(WindowRequest.CHOOSE_FOLDER)),
    Command("reload", "Reload", "File", ("Ctrl+R", "F5"), _reload, has_model),
    switch("auto_reload", "Reload on change", "File"),
    Command("add_clips", "Add clips…", "File/clips", (), asking(WindowRequest.CHOOSE_CLIPS), has_model),
    Command("add_clip_folder", "Add a folder of clips…", "File/clips", (),
            asking(WindowRequest.CHOOSE_CLIP_FOLDER), has_model),
    Command("own_translations", "Keep own bone lengths", "File/clips", (),
            _flip_own_translations, _has_borrowed, lambda s: _borrowed(s).own_translations),
    Command("remove_clips", "Remove added clips", "File/clips", (), lambda s: _borrow(s, Borrowed()), _has_borrowed),
    Command("export", "Export GLB…", "File/export", ("Ctrl+E",), asking(WindowRequest.EXPORT), has_model),
    Command("previous_file", "Previous model", "File/step", ("[", "Page Up"), _step_file(-1), _has_files),
    Command("next_file", "Next model", "File/step", ("]", "Page Down"), _step_file(1), _has_files),
    Command("find_entry", "Find a model or scene", "File/step", ("Ctrl+F",),
            _find_entry, lambda s: s.catalogue is not None),
    switch("search_sheet", "Search paths…", "File/search", "Ctrl+P"),
    Command("quit", "Quit", "File/quit", ("Ctrl+Q",), asking(WindowRequest.QUIT)),
)
# fmt: on
