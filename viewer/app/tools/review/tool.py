"""Notes and verdicts on clips, and sharing them for review."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from viewer.app.files.adding import Pending
from viewer.app.shell.commands import Command, asking, has_model, show_tab
from viewer.app.shell.tool import Tool
from viewer.app.state.banner import Banner
from viewer.app.state.requests import FileDialog
from viewer.app.state.state import State
from viewer.app.tools.review import sharing
from viewer.app.tools.review.panel import NotesPanel
from viewer.app.tools.review.state import TAB, Reviewing, add_note, flip_verdict, has_verdict, take_in
from viewer.app.ui.theme import Icon
from viewer.scene.notes import SUFFIX

_NO_MODEL = Banner("warning", "Open the model that these notes are about, and they will be taken in.")
_MENU = "Tools/review"


class TakingIn:
    """A notes file waits for the model that was opened with it."""

    def before_input(self, state: State, seconds: float) -> None:
        arrivals = state.of(Reviewing).arrivals
        if not arrivals or state.loading is not None or state.of(Pending).offer is not None:
            return
        if state.document is None:
            state.announce(_NO_MODEL)
        while arrivals and state.document is not None:
            take_in(state, arrivals.pop(0))

    def after_panels(self, state: State) -> None:
        pass


def _chosen(state: State, paths: Sequence[Path]) -> None:
    state.of(Reviewing).arrivals += paths


def _show(state: State) -> None:
    state.of(Reviewing).offered = True
    show_tab(state, TAB)


def _file_changed(state: State) -> None:
    state.put(Reviewing(arrivals=state.of(Reviewing).arrivals))


# fmt: off
_COMMANDS = (
    Command("share_review", "Share for review…", "File/review", (), sharing.ask, has_model),
    Command("take_notes", "Take in notes…", "File/review", (),
            asking(FileDialog("Take in a reviewer's notes", _chosen, "files", ("Notes", f"*{SUFFIX}"))), has_model),
    Command("notes", "Notes", _MENU, (), _show, has_model),
    Command("add_note", "Add a note", _MENU, ("N",), add_note, has_model),
    Command("mark_approved", "Mark the clip approved", _MENU, (),
            partial(flip_verdict, status="approved"), has_model, partial(has_verdict, status="approved")),
    Command("mark_redo", "Mark the clip to redo", _MENU, (),
            partial(flip_verdict, status="redo"), has_model, partial(has_verdict, status="redo")),
)
# fmt: on

TOOL = Tool(
    commands=_COMMANDS,
    submenus={"File/review": "Review", "Tools/review": "Review"},
    toolbar={"add_note": Icon.FLAG},
    tabs={TAB: NotesPanel},
    tasks={"notes": TakingIn},
    file_changed=_file_changed,
)
