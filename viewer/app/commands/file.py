"""The File menu's commands."""

from viewer.app.commands.command import Action, Command, asking, has_model, switch
from viewer.app.state import State, WindowRequest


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


# fmt: off
ROWS = (
    Command("open", "Open…", "File", ("Ctrl+O",), asking(WindowRequest.CHOOSE_FILE)),
    Command("open_name", "Open by name…", "File", ("Ctrl+L",), asking(WindowRequest.OPEN_BY_NAME)),
    Command("open_folder", "Open folder…", "File", ("Ctrl+Shift+O",), asking(WindowRequest.CHOOSE_FOLDER)),
    Command("reload", "Reload", "File", ("Ctrl+R", "F5"), _reload, has_model),
    Command("previous_file", "Previous model", "File/step", ("[", "Page Up"), _step_file(-1), _has_files),
    Command("next_file", "Next model", "File/step", ("]", "Page Down"), _step_file(1), _has_files),
    Command("find_entry", "Find a model or scene", "File/step", ("Ctrl+F",),
            _find_entry, lambda s: s.catalogue is not None),
    switch("search_sheet", "Search paths…", "File/search", "Ctrl+P"),
    Command("quit", "Quit", "File/quit", ("Ctrl+Q",), asking(WindowRequest.QUIT)),
)
# fmt: on
