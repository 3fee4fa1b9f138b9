"""File > Review > Share for review: asks where, and has the page drawn by a process of its own."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from viewer.app.files.opener import Places
from viewer.app.shell.jobs import Jobs
from viewer.app.state.banner import Banner
from viewer.app.state.requests import FileDialog
from viewer.app.state.state import State
from viewer.app.tools.export.exporter import is_read
from viewer.app.viewport import picture
from viewer.resources.output import free_path
from viewer.scene.workspace_files import without_files


def ask(state: State) -> None:
    """Suggests a name beside the model that no file has."""
    first = state.description.objects[0]
    folder = first.source.path.absolute().parent
    name = free_path(folder, f"{first.name}-review", ".html").name
    state.window_requests.append(FileDialog("Share for review", start, "save", ("Web page", "*.html"), folder, name))


def start(state: State, paths: Sequence[Path]) -> None:
    from viewer.filming.sharing import share_for_review

    path = paths[0].absolute()
    failed = f"{path.name} was not written"
    if not path.parent.is_dir():
        state.announce(Banner("error", f"{failed}: its folder does not exist"))
    elif is_read(state, path):
        state.announce(Banner("error", f"{failed}: an open model is read from that file; choose another name"))
    else:
        shown = without_files(picture.describe(state), state.blocked)  # or the job would read what the window may not
        work = partial(share_for_review, shown, state.review, path, vars(Places.of(state)))
        done = f"Saved {path}. Send it to your reviewer, and drop the notes that they save on this window."
        state.of(Jobs).start(work, label=f"Drawing {path.name}", done=Banner("info", done), failed=failed)
