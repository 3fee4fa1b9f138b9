"""The window itself: its size, sheets, screenshots, Escape and quitting."""

from viewer.app.files.search_sheet import draw_search_sheet
from viewer.app.shell.commands import Command, asking, close_sheets, switch
from viewer.app.shell.key_sheet import draw_key_sheet
from viewer.app.shell.tool import LENGTH, Setting, Sheet, Tool, all_tools
from viewer.app.state.requests import WindowRequest
from viewer.app.state.state import State


def _dismiss(state: State) -> None:
    """Escape closes the sheets, or else dismisses one thing of the first tool that has any, or else the banners."""
    if not close_sheets(state) and not any(tool.escape(state) for tool in all_tools()):
        state.banners.clear()


# fmt: off
_COMMANDS = (
    switch("search_sheet", "Search paths…", "File/search", "Ctrl+P"),
    Command("quit", "Quit", "File/quit", ("Ctrl+Q",), asking(WindowRequest.QUIT)),
    Command("screenshot", "Save a screenshot", "Tools", ("F12",), asking(WindowRequest.SCREENSHOT)),
    Command("dismiss", "Clear the selection", "Tools", ("Esc",), _dismiss),
    switch("key_sheet", "Keys", "Help", "H", "F1"),
)
# fmt: on


TOOL = Tool(
    commands=_COMMANDS,
    sheets=(Sheet("display", "key_sheet", draw_key_sheet), Sheet("display", "search_sheet", draw_search_sheet)),
    settings=(
        Setting("window.width", "window", "width", LENGTH),
        Setting("window.height", "window", "height", LENGTH),
        Setting("panels.left", "panels", "left", LENGTH),
        Setting("panels.right", "panels", "right", LENGTH),
        Setting("panels.clips", "panels", "clips", LENGTH),
        Setting("panels.entries", "panels", "entries", LENGTH),
    ),
)
