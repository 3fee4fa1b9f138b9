"""The user's settings: one versioned JSON file of sections, each a table of values. docs/window.md has the format."""

import json
import os
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

from viewer.resources.output import write_durably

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
        self._list_changes: list[tuple[str, Callable[[list[Path]], list[Path]]]] = []
        self._stored = self._read() or {}

    def get(self, section: str, key: str, default: Value, valid: Check) -> Value:
        table = self._stored.get(section)
        stored = table.get(key, default) if isinstance(table, dict) else default
        value = self._changes.get((section, key), stored)
        return value if valid(value) else default  # type: ignore[return-value]

    def paths(self, key: str) -> list[Path]:
        """A list of paths in the section "files", without repeats or what cannot be a path."""
        return _paths(self._stored, key)

    def trusted_files(self, workspace: Path) -> list[Path]:
        """What this workspace may read wherever it lies, because the user had it open on saving there."""
        return _as_paths(self.get("workspaces", os.path.realpath(workspace), None, lambda _: True))

    def trust_files(self, workspace: Path, files: Sequence[Path]) -> None:
        """Never pass a file that is still refused: saving a stranger's workspace must not widen what it reads."""
        key = os.path.realpath(workspace)
        real = (Path(os.path.realpath(file)) for file in files if os.path.lexists(file))
        outside = [str(file) for file in real if not file.is_relative_to(Path(key).parent)]
        if outside or self.trusted_files(workspace):
            self.set("workspaces", key, outside)

    def set(self, section: str, key: str, value: object) -> None:
        self._changes[section, key] = value

    def change_paths(self, key: str, before: Sequence[Path], after: Sequence[Path], most: int | None = None) -> None:
        """Record an edit to one of `paths`. Saving merges it with what other windows have added and removed."""
        self._list_changes.append((key, lambda theirs: _merged(before, after, theirs)[:most]))

    def save(self) -> bool:
        """Lay the changes over the file as it is now, so that what others wrote stays. Returns whether that worked."""
        if not self._changes and not self._list_changes:
            return True
        stored = self._read()
        if stored is None or stored["version"] > VERSION:
            return False
        for (section, key), value in self._changes.items():
            _section(stored, section)[key] = value
        for key, change in self._list_changes:
            _section(stored, "files")[key] = [str(path) for path in change(_paths(stored, key))]
        try:
            Path(os.path.realpath(self.path)).parent.mkdir(parents=True, exist_ok=True)
            write_durably(self.path, f"{json.dumps(stored, indent=2)}\n".encode())
        except OSError:
            return False
        self._stored, self._changes, self._list_changes = stored, {}, []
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


def _section(stored: dict[str, Any], name: str) -> dict[str, Any]:
    if not isinstance(stored.get(name), dict):
        stored[name] = {}
    section: dict[str, Any] = stored[name]
    return section


def _paths(stored: dict[str, Any], key: str) -> list[Path]:
    return _as_paths(files.get(key) if isinstance(files := stored.get("files"), dict) else None)


def _as_paths(names: object) -> list[Path]:
    if not isinstance(names, list):
        return []
    return list(dict.fromkeys(Path(name) for name in names if isinstance(name, str) and name and "\0" not in name))


def _merged(base: Sequence[Path], ours: Sequence[Path], theirs: Sequence[Path]) -> list[Path]:
    """A three-way merge, in our order. What they added goes before the path that follows it in their list."""
    from difflib import SequenceMatcher

    runs = SequenceMatcher(None, base, ours, autojunk=False).get_matching_blocks()
    untouched = {path for run in runs for path in ours[run.b : run.b + run.size]}
    merged = [path for path in ours if path in theirs or path not in untouched]
    at = len(merged)
    for path in reversed(theirs):
        if path in untouched:
            at = merged.index(path)
        elif path not in base and path not in merged:
            merged.insert(at, path)
    return merged


def _parse(data: bytes) -> dict[str, Any]:
    stored = json.loads(data)  # from bytes, it takes a BOM and UTF-16 too
    if not isinstance(stored, dict) or type(stored.get("version")) is not int or stored["version"] < 1:
        raise ValueError("there is no version number")
    return stored
