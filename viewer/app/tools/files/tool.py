"""Opening and reloading files, and adding clips from others."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from viewer.app.files.external_clips import Borrowed
from viewer.app.shell import menus
from viewer.app.shell.commands import Command, asking, has_model, switch
from viewer.app.shell.tool import Setting, Tool
from viewer.app.state.requests import AddClips, FileDialog, WindowRequest, open_chosen
from viewer.app.state.state import State


def _reload(state: State) -> None:
    if state.document is not None:
        state.window_requests.append(state.document.request)


def _borrowed(state: State) -> Borrowed:
    return state.document.borrowed if state.document else Borrowed()


def _has_borrowed(state: State) -> bool:
    return bool(_borrowed(state).paths)


def _borrow(state: State, borrowed: Borrowed) -> None:
    if state.document is not None:
        state.window_requests.append(replace(state.document.request, borrowed=borrowed))


def _flip_own_translations(state: State) -> None:
    borrowed = _borrowed(state)
    _borrow(state, replace(borrowed, own_translations=not borrowed.own_translations))


def _add_clips(state: State, paths: Sequence[Path]) -> None:
    state.window_requests.append(AddClips(paths))


def _escape(state: State) -> bool:
    if state.awaited is not None:
        state.window_requests.append(WindowRequest.CANCEL_LOAD)
        return True
    offer, state.offer = state.offer, None
    return offer is not None


# fmt: off
_COMMANDS = (
    Command("open", "Open…", "File", ("Ctrl+O",), asking(FileDialog("Open a model or an archive", open_chosen))),
    Command("open_name", "Open by name…", "File", ("Ctrl+L",),
            asking(FileDialog("Open a model by name", open_chosen, "name"))),
    Command("open_folder", "Open folder…", "File", ("Ctrl+Shift+O",),
            asking(FileDialog("Open a folder of models", open_chosen, "folder"))),
    Command("reload", "Reload", "File", ("Ctrl+R", "F5"), _reload, has_model),
    switch("auto_reload", "Reload on change", "File"),
    Command("add_clips", "Add clips…", "File/clips", (),
            asking(FileDialog("Add clips from other files", _add_clips, "files")), has_model),
    Command("add_clip_folder", "Add a folder of clips…", "File/clips", (),
            asking(FileDialog("Add a folder of clips", _add_clips, "folder")), has_model),
    Command("own_translations", "Keep own bone lengths", "File/clips", (),
            _flip_own_translations, _has_borrowed, lambda s: _borrowed(s).own_translations),
    Command("remove_clips", "Remove added clips", "File/clips", (), lambda s: _borrow(s, Borrowed()), _has_borrowed),
)
# fmt: on


TOOL = Tool(
    commands=_COMMANDS,
    menu_rows={"open_folder": menus.draw_recent_submenu, "auto_reload": menus.draw_encoding_submenu},
    settings=(Setting("display.auto_reload", "display", "auto_reload"),),
    escape=_escape,
)
