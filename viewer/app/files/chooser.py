"""Asks which file to open or write: with the system's dialog, or with a path field where there is none."""

import os
import shutil
import sys
from collections.abc import Container
from pathlib import Path

from imgui_bundle import imgui
from imgui_bundle import portable_file_dialogs as dialogs

from viewer.app.files.mac_dialog import MacSaveDialog
from viewer.app.state.requests import FileDialog
from viewer.app.ui import theme, widgets
from viewer.app.ui.sheet import sheet

_LINUX_DIALOG_PROGRAMS = ("zenity", "matedialog", "qarma", "kdialog")
_FIELD_WIDTH = 520.0
_NAME_HINT = "Type a path, or the bare name of a model in the search paths or the game, and press Enter."
_REPLACE_HINT = "That file exists. Press Enter to replace it, or type another name."
_PATH_HINT = "Type or paste a path and press Enter. Install zenity or kdialog to browse instead."


def typed_path(text: str) -> Path:
    """A path as pasted from a shell or a file manager: perhaps quoted, perhaps from `~`."""
    path = Path(text.strip().strip("\"'"))
    try:
        return path.expanduser()
    except RuntimeError:  # no such user: the tilde is part of the name
        return path


def _has_system_dialog() -> bool:
    return sys.platform in ("win32", "darwin") or any(map(shutil.which, _LINUX_DIALOG_PROGRAMS))


class Chooser:
    def __init__(self) -> None:
        self._dialog: dialogs.open_file | dialogs.save_file | dialogs.select_folder | MacSaveDialog | None = None
        self._typed: str | None = None  # None while the field is not shown
        self._choice: list[Path] = []
        self._focus_wanted = False
        self._to_replace: Path | None = None  # an existing file, which one more Enter would choose
        self.request = FileDialog("", lambda state, paths: None)  # what the latest choice is for

    @property
    def waiting(self) -> bool:
        """Whether the system's dialog is up. It sends no event, so `take_choice` must be polled."""
        return self._dialog is not None

    def ask(self, near: Path, request: FileDialog) -> None:
        if self._dialog is not None:
            return
        self.request, self._to_replace, name = request, None, request.name
        start = widgets.printable(str(near / "_"))[:-1]  # with the separator, or dialogs start one level up
        start += widgets.printable(name)
        if request.kind == "name":
            self._typed, self._focus_wanted = "", True
        elif not _has_system_dialog():
            self._typed, self._focus_wanted = start, True
        elif request.kind == "folder":
            self._dialog = dialogs.select_folder(request.title, start)
        elif request.kind == "save" and sys.platform == "darwin":
            self._dialog = MacSaveDialog(request.title, near, widgets.printable(name))
        elif request.kind == "save":
            self._dialog = dialogs.save_file(request.title, start, list(request.filter))
        else:
            options = dialogs.opt.multiselect if request.kind == "files" else dialogs.opt.none
            self._dialog = dialogs.open_file(request.title, start, list(request.filter), options)

    def take_choice(self) -> list[Path]:
        if self._dialog is not None and self._dialog.ready(0):
            result = self._dialog.result()
            paths = [Path(name) for name in ([result] if isinstance(result, str) else result) if name]
            self._dialog = None
            self._choose(paths, agreed=paths)
        choice, self._choice = self._choice, []
        return choice

    def _choose(self, paths: list[Path], agreed: Container[Path | None]) -> None:
        """A file to write gets its extension, and replaces another only if the user has `agreed` to that one."""
        if paths and self.request.kind == "save":
            suffix = self.request.filter[1].removeprefix("*")
            path = paths[0] if paths[0].name.lower().endswith(suffix) else Path(f"{paths[0]}{suffix}")
            if os.path.lexists(path) and path not in agreed:
                self._typed, self._focus_wanted, self._to_replace = widgets.printable(str(path)), True, path
                return
            paths = [path]
        self._choice = paths

    @property
    def asking_again(self) -> bool:
        """Whether the field is about to open."""
        return self._typed is not None and self._focus_wanted

    def close(self) -> None:
        if self._dialog is not None:
            self._dialog.kill()

    def draw(self) -> None:
        if self._typed is None:
            return
        with sheet("open", self.request.title, _FIELD_WIDTH) as stays:
            if self._focus_wanted:
                imgui.set_keyboard_focus_here()
            imgui.set_next_item_width(_FIELD_WIDTH)
            entered, self._typed = imgui.input_text("##path", self._typed, imgui.InputTextFlags_.enter_returns_true)
            widgets.mark("open:path")
            self._focus_wanted = self._focus_wanted and not imgui.is_item_active()
            left = imgui.is_item_deactivated()
            by_name = self.request.kind == "name"
            if self._to_replace == typed_path(self._typed):
                widgets.wrapped(_REPLACE_HINT, theme.SEVERITIES["warning"][1], _FIELD_WIDTH)
            else:
                widgets.wrapped(_NAME_HINT if by_name else _PATH_HINT, theme.DIM, _FIELD_WIDTH)
        typed = self._typed
        if entered or left or not stays:
            self._typed = None
        if entered and typed.strip():
            self._choose([typed_path(typed)], agreed=[self._to_replace])
