"""The commands that compare the open model with another version."""

from viewer.app.shell.commands.command import Command, asking, has_model, show_tab
from viewer.app.state.requests import WindowRequest
from viewer.app.state.state import State
from viewer.app.tools.compare.state import Comparison


def _flip_previous(state: State) -> None:
    state.comparison.with_previous, state.comparison.file = not state.comparison.with_previous, None
    if state.comparison.with_previous:
        show_tab(state, "compare")


def _stop(state: State) -> None:
    state.comparison = Comparison()


# fmt: off
ROWS = (
    Command("compare", "Compare with…", "Tools/compare", (), asking(WindowRequest.CHOOSE_COMPARED), has_model),
    Command("compare_previous", "Compare with before the reload", "Tools/compare", (),
            _flip_previous, lambda s: s.previous is not None, lambda s: s.comparison.with_previous),
    Command("stop_comparing", "Stop comparing", "Tools/compare", (), _stop, lambda s: s.comparison.other is not None),
)
# fmt: on
