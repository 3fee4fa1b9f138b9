"""The save dialog of macOS.

portable-file-dialogs gives it either a folder or a name, so a file's whole path would land in the name field.
"""

import os
import subprocess
from pathlib import Path

# The words come as arguments, so none is ever read as AppleScript.
_SCRIPT = """on run argv
    set startFolder to POSIX file (item 3 of argv)
    POSIX path of (choose file name with prompt (item 1 of argv) default name (item 2 of argv) \
default location startFolder)
end run"""


class MacSaveDialog:
    """Has the methods of portable-file-dialogs' `save_file`."""

    def __init__(self, title: str, folder: Path, name: str) -> None:
        folder = folder.absolute()
        existing = next(filter(os.path.isdir, (folder, *folder.parents)))  # any other is an error to AppleScript
        self._process = subprocess.Popen(
            ["osascript", "-e", _SCRIPT, title, name, existing],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # Cancel is reported there
        )

    def ready(self, milliseconds: int) -> bool:
        try:
            self._process.wait(milliseconds / 1000)
        except subprocess.TimeoutExpired:
            return False
        return True

    def result(self) -> str:
        """The chosen path; empty after Cancel."""
        return os.fsdecode(self._process.communicate()[0]).removesuffix("\n")

    def kill(self) -> None:
        self._process.kill()
        self._process.communicate()
