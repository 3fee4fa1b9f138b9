"""The commands of the Tools and Help menus."""

from viewer.app.commands.command import Command, asking, switch
from viewer.app.state import State, WindowRequest


def _dismiss(state: State) -> None:
    """Escape undoes one thing at a time, the most recent kind first."""
    if state.display.key_sheet or state.display.search_sheet:
        state.display.key_sheet = state.display.search_sheet = False
    elif state.awaited is not None:
        state.window_requests.append(WindowRequest.CANCEL_LOAD)
    elif state.selection.node is not None:
        state.select(None)
    else:
        state.banners.clear()


# fmt: off
ROWS = (
    Command("screenshot", "Save a screenshot", "Tools", ("F12",), asking(WindowRequest.SCREENSHOT)),
    Command("dismiss", "Clear the selection", "Tools", ("Esc",), _dismiss),
    switch("key_sheet", "Keys", "Help", "H", "F1"),
)
# fmt: on
