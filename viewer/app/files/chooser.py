"""Asks which file to open or write: with the system's dialog, or with a path field where there is none."""

import os
import shutil
import sys
from collections.abc import Container
from pathlib import Path

from imgui_bundle import imgui
from imgui_bundle import portable_file_dialogs as dialogs

from viewer.app.files.mac_dialog import MacSaveDialog
from viewer.app.state.requests import WindowRequest
from viewer.app.ui import theme, widgets
from viewer.app.ui.sheet import sheet

TITLES = {
    WindowRequest.CHOOSE_FILE: "Open a model or an archive",
    WindowRequest.CHOOSE_FOLDER: "Open a folder of models",
    WindowRequest.CHOOSE_ENVIRONMENT: "Open an .hdr panorama",
    WindowRequest.CHOOSE_PROP: "Attach a model to the selected bone",
    WindowRequest.CHOOSE_CLIPS: "Add clips from other files",
    WindowRequest.CHOOSE_CLIP_FOLDER: "Add a folder of clips",
    WindowRequest.EXPORT: "Export as GLB",
    WindowRequest.CHOOSE_COMPARED: "Compare with another version",
    WindowRequest.OPEN_BY_NAME: "Open a model by name",
    WindowRequest.ADD_SEARCH_FOLDER: "Add a folder to search",
    WindowRequest.ADD_SEARCH_FILE: "Locate a file, or an archive to search",
}
_FOR_FOLDERS = (WindowRequest.CHOOSE_FOLDER, WindowRequest.CHOOSE_CLIP_FOLDER, WindowRequest.ADD_SEARCH_FOLDER)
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
        self._title = ""
        self._to_replace: Path | None = None  # an existing file, which one more Enter would choose
        self.request = WindowRequest.CHOOSE_FILE  # what the latest choice is for

    @property
    def waiting(self) -> bool:
        """Whether the system's dialog is up. It sends no event, so `take_choice` must be polled."""
        return self._dialog is not None

    def ask(self, near: Path, request: WindowRequest, name: str = "") -> None:
        """`name` is the one to suggest for a new file."""
        if self._dialog is not None:
            return
        self.request, self._title, self._to_replace = request, TITLES[request], None
        start = widgets.printable(str(near / "_"))[:-1]  # with the separator, or dialogs start one level up
        start += widgets.printable(name)
        if request is WindowRequest.OPEN_BY_NAME:
            self._typed, self._focus_wanted = "", True
        elif not _has_system_dialog():
            self._typed, self._focus_wanted = start, True
        elif request in _FOR_FOLDERS:
            self._dialog = dialogs.select_folder(self._title, start)
        elif request is WindowRequest.EXPORT and sys.platform == "darwin":
            self._dialog = MacSaveDialog(self._title, near, widgets.printable(name))
        elif request is WindowRequest.EXPORT:
            self._dialog = dialogs.save_file(self._title, start, ["Binary glTF", "*.glb"])
        elif request is WindowRequest.CHOOSE_CLIPS:
            self._dialog = dialogs.open_file(self._title, start, ["All files", "*"], dialogs.opt.multiselect)
        elif request is WindowRequest.CHOOSE_ENVIRONMENT:
            self._dialog = dialogs.open_file(self._title, start, ["Radiance pictures", "*.hdr *.HDR"])
        else:
            self._dialog = dialogs.open_file(self._title, start)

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
        if paths and self.request is WindowRequest.EXPORT:
            path = paths[0] if paths[0].suffix.lower() == ".glb" else Path(f"{paths[0]}.glb")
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
        with sheet("open", self._title, _FIELD_WIDTH) as stays:
            if self._focus_wanted:
                imgui.set_keyboard_focus_here()
            imgui.set_next_item_width(_FIELD_WIDTH)
            entered, self._typed = imgui.input_text("##path", self._typed, imgui.InputTextFlags_.enter_returns_true)
            widgets.mark("open:path")
            self._focus_wanted = self._focus_wanted and not imgui.is_item_active()
            left = imgui.is_item_deactivated()
            by_name = self.request is WindowRequest.OPEN_BY_NAME
            if self._to_replace == typed_path(self._typed):
                widgets.wrapped(_REPLACE_HINT, theme.SEVERITIES["warning"][1], _FIELD_WIDTH)
            else:
                widgets.wrapped(_NAME_HINT if by_name else _PATH_HINT, theme.DIM, _FIELD_WIDTH)
        typed = self._typed
        if entered or left or not stays:
            self._typed = None
        if entered and typed.strip():
            self._choose([typed_path(typed)], agreed=[self._to_replace])
