"""The card that lists the search paths, in the order that they are searched."""

from pathlib import Path

from imgui_bundle import imgui

from viewer.app.files.opener import is_there
from viewer.app.files.search_paths import ask_for_search_path
from viewer.app.state.state import State
from viewer.app.ui import lists, theme, widgets
from viewer.app.ui.sheet import sheet
from viewer.app.ui.theme import Icon

_WIDTH = 620.0
_MOST_ROWS = 12
_ADDERS = (
    ("search:add-folder", "Add a folder…", True),
    ("search:add-archive", "Add an archive…", False),
)


def draw_search_sheet(state: State) -> None:
    with sheet("search", "Search paths", _WIDTH) as state.display.search_sheet:
        note = "Textures, other companion files and bare names are sought beside the model, then here from the top."
        widgets.wrapped(note, theme.DIM, _WIDTH)
        given, saved = state.given_search_paths, state.search_paths
        count = len(given) + len(saved)
        height = min(max(count, 1), _MOST_ROWS) * theme.ROW
        with lists.Scrolling("search:list", count, None, height) as numbers:
            for number in numbers:
                imgui.set_cursor_pos((0, number * theme.ROW))
                if number < len(given):
                    _draw_path(f"search:given:{number}", given[number], "for this run", 0)
                else:
                    _draw_saved(state, saved, number - len(given))
            if not count:
                widgets.text("None yet", theme.DIM)
        for name, label, folder in _ADDERS:
            if imgui.button(label):
                ask_for_search_path(state, folder=folder)
            widgets.mark(name)
            imgui.same_line()
        imgui.new_line()


def _draw_path(name: str, path: Path, detail: str, buttons: int) -> None:
    place, _ = lists.item(name, width=imgui.get_content_region_avail().x - buttons * theme.ROW)
    found = is_there(path)
    icon = Icon.WARNING if not found else Icon.FOLDER if path.is_dir() else Icon.ARCHIVE
    colour = theme.TEXT if found else theme.WARNING
    if lists.paint_row(place, str(path), colour, detail if found else "not found", icon=icon):
        widgets.tooltip(str(path))


def _draw_saved(state: State, paths: tuple[Path, ...], index: int) -> None:
    _draw_path(f"search:{index}", paths[index], "", 3)
    others = (*paths[:index], *paths[index + 1 :])
    for verb, icon, tip, to in (("up", Icon.UP, "Earlier", index - 1), ("down", Icon.DROPDOWN, "Later", index + 1)):
        imgui.same_line(0, 0)
        if widgets.icon_button(f"search:{index}:{verb}", icon, tip, enabled=0 <= to < len(paths), size=theme.ROW):
            state.search_in((*others[:to], paths[index], *others[to:]))
    imgui.same_line(0, 0)
    if widgets.icon_button(f"search:{index}:remove", Icon.CLOSE, "Remove", size=theme.ROW):
        state.search_in(others)
