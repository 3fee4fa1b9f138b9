"""Opening and reloading files, and adding clips from others."""

from viewer.app.files.adding import Pending, add_clips, change_source
from viewer.app.shell import menus
from viewer.app.shell.commands import Command, asking, has_added_clips, has_model, switch
from viewer.app.shell.tool import Setting, Tool
from viewer.app.state.requests import FileDialog, WindowRequest, open_chosen
from viewer.app.state.state import State


def _keeps_own_lengths(state: State) -> bool:
    return has_model(state) and state.performing.source.own_translations


def _flip_own_lengths(state: State) -> None:
    change_source(state, state.performing, own_translations=not _keeps_own_lengths(state))


def _remove_clips(state: State) -> None:
    change_source(state, state.performing, clips_from=(), own_translations=False, bone_map=None)


def _escape(state: State) -> bool:
    if state.awaited is not None or state.baking is not None:
        state.window_requests.append(WindowRequest.CANCEL_LOAD)
        return True
    pending = state.of(Pending)
    offer, pending.offer = pending.offer, None
    return offer is not None


# fmt: off
_COMMANDS = (
    Command("open", "Open…", "File", ("Ctrl+O",), asking(FileDialog("Open a model or an archive", open_chosen))),
    Command("open_name", "Open by name…", "File", ("Ctrl+L",),
            asking(FileDialog("Open a model by name", open_chosen, "name"))),
    Command("open_folder", "Open folder…", "File", ("Ctrl+Shift+O",),
            asking(FileDialog("Open a folder of models", open_chosen, "folder"))),
    Command("reload", "Reload", "File", ("Ctrl+R", "F5"), asking(WindowRequest.RELOAD), has_model),
    switch("auto_reload", "Reload on change", "File"),
    Command("add_clips", "Add clips…", "File/clips", (),
            asking(FileDialog("Add clips from other files", add_clips, "files")), has_model),
    Command("add_clip_folder", "Add a folder of clips…", "File/clips", (),
            asking(FileDialog("Add a folder of clips", add_clips, "folder")), has_model),
    Command("own_translations", "Keep own bone lengths", "File/clips", (),
            _flip_own_lengths, has_added_clips, _keeps_own_lengths),
    Command("remove_clips", "Remove added clips", "File/clips", (), _remove_clips, has_added_clips),
)
# fmt: on


TOOL = Tool(
    commands=_COMMANDS,
    menu_rows={"open_folder": menus.recent_submenu, "auto_reload": menus.encoding_submenu},
    settings=(Setting("display.auto_reload", "display", "auto_reload"),),
    escape=_escape,
)
