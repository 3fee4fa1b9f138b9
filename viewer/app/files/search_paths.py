"""Adding a search path that the user chooses."""

from collections.abc import Sequence
from pathlib import Path

from viewer.app.files.opener import is_there, search_place
from viewer.app.state.banner import no_such_path
from viewer.app.state.requests import FileDialog
from viewer.app.state.state import State


def ask_for_search_path(state: State, *, folder: bool = False) -> None:
    """For a folder; or else for an archive, or a file whose folder is meant."""
    from_sheet = state.display.search_sheet

    def add(state: State, paths: Sequence[Path]) -> None:
        state.display.search_sheet = from_sheet
        if is_there(paths[0]):
            state.search_in([*state.search_paths, search_place(paths[0].absolute())])
        else:
            state.announce(no_such_path(paths[0]))

    title = "Add a folder to search" if folder else "Locate a file, or an archive to search"
    state.window_requests.append(FileDialog(title, add, "folder" if folder else "file"))
