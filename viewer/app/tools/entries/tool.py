"""Stepping through files, and the list of a file's entries."""

from imgui_bundle import imgui

from viewer.app.files.catalogue import Catalogue
from viewer.app.shell.commands import Action, Command
from viewer.app.shell.tool import Tool
from viewer.app.state.state import State
from viewer.app.ui import draw_cache, lists, theme, widgets
from viewer.app.ui.theme import Icon

_ARROWS = {imgui.Key.up_arrow: -1, imgui.Key.down_arrow: 1}


class EntriesPanel:
    """Unlike the other panels, it is drawn without a document too."""

    def __init__(self) -> None:
        self._followed: object = None  # what the list last scrolled to
        self._typed_from: object = None  # holds the choice as of the latest edit; None unless typing
        self._rows = draw_cache.Recording()

    def draw(self, state: State) -> None:
        if (catalogue := state.catalogue) is None:
            return
        self._draw_filter(state, catalogue)
        subject = (id(catalogue), catalogue.query)
        with lists.Scrolling("entries:list", len(catalogue.shown), subject) as numbers:
            if self._followed != (followed := (subject, catalogue.chosen, imgui.get_window_height())):
                self._followed = followed
                if (place := catalogue.place) is not None:
                    lists.scroll_to(place)
                    state.redraw = True
            shown = [(index, catalogue.label(index)) for index in catalogue.shown[numbers.start : numbers.stop]]
            inputs = (shown, catalogue.chosen, catalogue.kind)
            lists.draw_rows(self._rows, numbers, inputs, lambda number: _draw_row(state, catalogue, number))
            if not catalogue.shown:
                widgets.text("Nothing matches", theme.DIM)

    def _draw_filter(self, state: State, catalogue: Catalogue) -> None:
        was_typing = self._typed_from is not None
        if catalogue.focus_wanted:
            catalogue.focus_wanted, state.redraw = False, True
            imgui.set_keyboard_focus_here()
        title = f"{catalogue.kind.capitalize()}s"
        query = lists.filter_header("entries:filter", title, f"{len(catalogue.shown):,}", catalogue.query)
        typing = imgui.get_io().want_text_input and imgui.internal.get_active_id() == imgui.get_id("##entries:filter")
        if query != catalogue.query or not was_typing:
            self._typed_from = (catalogue.chosen,)
        catalogue.filter(query)
        if was_typing and catalogue.shown:
            for key, steps in _ARROWS.items():
                if imgui.is_key_pressed(key):
                    state.choose_entry(catalogue.neighbour(steps))
            stepped = self._typed_from != (catalogue.chosen,)
            if imgui.is_key_pressed(imgui.Key.enter) and not stepped:
                state.choose_entry(catalogue.best_match())
        if not typing:
            self._typed_from = None


def _draw_row(state: State, catalogue: Catalogue, number: int) -> None:
    index = catalogue.shown[number]
    place, clicked = lists.row(f"entry:{index}", number)
    current = index == catalogue.chosen
    if current or imgui.is_item_hovered():
        lists.highlight(place, theme.faded(theme.ACCENT, 0.18) if current else theme.HOVER)
    label, icon = catalogue.label(index), Icon.SCENE if catalogue.kind == "scene" else Icon.MESH
    if lists.paint_row(place, label, theme.ACCENT if current else theme.TEXT, icon=icon):
        widgets.tooltip(label)
    if clicked:
        state.choose_entry(index)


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


# fmt: off
_COMMANDS = (
    Command("previous_file", "Previous model", "File/models", ("[", "Page Up"), _step_file(-1), _has_files),
    Command("next_file", "Next model", "File/models", ("]", "Page Down"), _step_file(1), _has_files),
    Command("find_entry", "Find a model or scene", "File/models", ("Ctrl+F",),
            _find_entry, lambda s: s.catalogue is not None),
)
# fmt: on

TOOL = Tool(commands=_COMMANDS, submenus={"File/models": "Go to"}, panels={"entries": EntriesPanel})
