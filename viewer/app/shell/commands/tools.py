"""The commands of the Tools and Help menus."""

from viewer.app.shell.commands.command import Command, asking, has_model, show_tab, switch
from viewer.app.state.requests import WindowRequest
from viewer.app.state.state import State
from viewer.gpu.look import WEIGHT_MODES


def _dismiss(state: State) -> None:
    """Escape undoes one thing at a time, the most recent kind first."""
    if state.display.key_sheet or state.display.search_sheet:
        state.display.key_sheet = state.display.search_sheet = False
    elif state.awaited is not None:
        state.window_requests.append(WindowRequest.CANCEL_LOAD)
    elif state.offer is not None:
        state.offer = None
    elif state.weighting.vertex is not None and state.display.mode in WEIGHT_MODES:
        state.weighting.vertex = None
    elif state.selection.node is not None or state.weighting.tints:
        state.select(None)
        state.weighting.tints = ()
    else:
        state.banners.clear()


def _toggle_many(state: State) -> None:
    state.many.offered = not state.many.offered
    if state.many.offered:
        show_tab(state, "many")
    else:
        state.many.kind = "one"


# fmt: off
ROWS = (
    Command("many", "Scatter or crowd", "Tools", (), _toggle_many, has_model, lambda state: state.many.offered),
    Command("screenshot", "Save a screenshot", "Tools", ("F12",), asking(WindowRequest.SCREENSHOT)),
    Command("dismiss", "Clear the selection", "Tools", ("Esc",), _dismiss),
    switch("key_sheet", "Keys", "Help", "H", "F1"),
)
# fmt: on
