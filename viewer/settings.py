"""The user's settings: one versioned JSON file of sections, each a table of values. docs/window.md has the format."""

import json
import os
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

from viewer.resources.output import replacing

VERSION = 1
FOLDER_VARIABLE = "RIGSCOPE_CONFIG_DIR"
FILE_NAME = "settings.json"

Value = TypeVar("Value")
Check = Callable[[Any], bool]


def config_folder() -> Path:
    if folder := os.environ.get(FOLDER_VARIABLE):
        return Path(folder)
    from platformdirs import user_config_path

    return user_config_path("rigscope", appauthor=False)


class Settings:
    """Never raises for what is on the disk. `notice` is what the user should be told about the file, if anything."""

    def __init__(self, folder: Path | None = None) -> None:
        self.path = (folder or config_folder()) / FILE_NAME
        self.notice: str | None = None
        self._changes: dict[tuple[str, str], object] = {}
        self._stored = self._read() or {}

    def get(self, section: str, key: str, default: Value, valid: Check) -> Value:
        table = self._stored.get(section)
        stored = table.get(key, default) if isinstance(table, dict) else default
        value = self._changes.get((section, key), stored)
        return value if valid(value) else default  # type: ignore[return-value]

    def paths(self, key: str) -> list[Path]:
        """A list of paths in the section "files", without repeats or what cannot be a path."""
        names: list[object] = self.get("files", key, [], lambda value: isinstance(value, list))
        return list(dict.fromkeys(Path(name) for name in names if isinstance(name, str) and name and "\0" not in name))

    def set(self, section: str, key: str, value: object) -> None:
        self._changes[section, key] = value

    def save(self) -> bool:
        """Lay the changes over the file as it is now, so that what others wrote stays. Returns whether that worked."""
        if not self._changes:
            return True
        stored = self._read()
        if stored is None or stored["version"] > VERSION:
            return False
        for (section, key), value in self._changes.items():
            if not isinstance(stored.get(section), dict):
                stored[section] = {}
            stored[section][key] = value
        try:
            _replace_text(self.path, json.dumps(stored, indent=2) + "\n")
        except OSError:
            return False
        self._stored, self._changes = stored, {}
        return True

    def _read(self) -> dict[str, Any] | None:
        """None if a file is there that could be neither read nor set aside, and so must not be replaced."""
        try:
            stored = _parse(self.path.read_bytes())
        except FileNotFoundError:
            return {"version": VERSION}
        except OSError:
            return None
        except (ValueError, RecursionError) as error:
            return {"version": VERSION} if self._set_aside(str(error)) else None
        if stored["version"] > VERSION:
            self.notice = f"{self.path} is from a newer rigscope, so changes to the settings will not be saved."
        return stored

    def _set_aside(self, cause: str) -> bool:
        self.notice = f"The settings in {self.path} are damaged ({cause}), so the defaults are in use."
        names = (self.path.with_name(f"settings.damaged-{number}.json") for number in count(1))
        try:
            aside = self.path.rename(next(name for name in names if not name.exists()))
        except OSError:
            return False
        self.notice += f" The file was kept as {aside.name}."
        return True


def _parse(data: bytes) -> dict[str, Any]:
    stored = json.loads(data)  # from bytes, it takes a BOM and UTF-16 too
    if not isinstance(stored, dict) or type(stored.get("version")) is not int or stored["version"] < 1:
        raise ValueError("there is no version number")
    return stored


def _replace_text(path: Path, text: str) -> None:
    """A reader, or a crash, finds the old file or the new one and never a part."""
    Path(os.path.realpath(path)).parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(text.encode())
        file.flush()
        os.fsync(file.fileno())
