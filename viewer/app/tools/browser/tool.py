"""Browsing a folder or an archive, and the way back to its grid."""

from viewer.app.files.listing import Listing
from viewer.app.shell.commands import Command
from viewer.app.shell.tool import Tool
from viewer.app.state.requests import Open
from viewer.app.state.state import State
from viewer.app.tools.browser.grid import Grid
from viewer.app.tools.browser.state import Browser


class _FollowListing:
    def before_input(self, state: State, seconds: float) -> None:
        browser, listing = state.of(Browser), state.of(Listing)
        if listing.jobs and listing is not browser.listing:
            browser.start(state, listing)

    def after_panels(self, state: State) -> None:
        pass


def _is_shown(state: State) -> bool:
    return state.of(Browser).shown(state)


def _browse(state: State) -> None:
    """To the grid and back. If nothing has been browsed yet, to the open model's own folder or archive."""
    browser = state.of(Browser)
    if browser.shown(state):
        browser.hide(state)
    elif browser.listing.jobs:
        browser.show(state)
    elif (main := state.main) is not None:
        in_archive = state.catalogue is not None and not state.catalogue.has_default
        state.window_requests.append(Open(main.path if in_archive else main.path.parent))


def _escape(state: State) -> bool:
    """Banners lie over the grid, so they go first."""
    if not _is_shown(state):
        return False
    if state.banners:
        state.banners.clear()
    else:
        state.of(Browser).hide(state)
    return True


TOOL = Tool(
    commands=(Command("browse", "Browse", "File/step", ("Ctrl+B",), _browse, lambda s: s.main is not None, _is_shown),),
    screens={"browser": Grid},
    tasks={"browser": _FollowListing},
    escape=_escape,
)
