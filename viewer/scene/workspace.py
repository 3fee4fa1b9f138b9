"""The workspace file, `NAME.rigscope`: a scene's description and its review as JSON. docs/workspaces.md has the format.

Nothing here opens a file that a workspace names; `workspace_files` decides which of those may be read.
"""

import json
import os
import re
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Final

from viewer.model.errors import ModelError, unknown_name
from viewer.resources.locations import file_at
from viewer.resources.naming import shown
from viewer.resources.output import write_durably
from viewer.scene import notes, records
from viewer.scene.description import SceneDescription
from viewer.scene.notes import Review
from viewer.scene.validation import validate

SUFFIX: Final = ".rigscope"
FORMAT: Final = "rigscope-workspace"
VERSION: Final = 1
MAX_BYTES: Final = 32 * 2**20

_KEYS = ("format", "version", "scene", "review")
_NUMBER_LIST = re.compile(r"\[\n[-+.,\deE\s]+\]")  # text cannot match, since JSON escapes its line breaks


@dataclass(frozen=True)
class Workspace:
    """Once read, its paths are absolute, except a game's names for its models."""

    description: SceneDescription = field(default_factory=SceneDescription)
    review: Review = field(default_factory=Review)


def is_workspace(path: str | os.PathLike[str]) -> bool:
    """By its name alone."""
    return Path(path).suffix.lower() == SUFFIX


def folder_of(path: str | os.PathLike[str]) -> Path:
    """Where a workspace's relative paths start."""
    return Path(os.path.realpath(path) if os.path.islink(path) else os.path.abspath(path)).parent  # noqa: PTH100, PTH114


def read_workspace(path: str | os.PathLike[str]) -> Workspace:
    """Raises `ModelError`, which names the file and the place in it."""
    try:
        return _workspace(_contents(Path(path)), folder_of(path))
    except ModelError as error:
        error.file = shown(path)
        raise


def write_workspace(workspace: Workspace, path: str | os.PathLike[str]) -> None:
    """Atomically. Raises `OSError`, or `ModelError` rather than replace a later version or another kind of file."""
    path, folder = Path(path), folder_of(path)
    scene = records.encode(workspace.description, SceneDescription, partial(_path_out, folder))
    stored = {"format": FORMAT, "version": VERSION, "scene": scene}
    if workspace.review != Review():
        stored["review"] = notes.to_data(workspace.review)
    text = json.dumps(stored, indent=2, ensure_ascii=False)
    text = _NUMBER_LIST.sub(lambda found: "[" + " ".join(found[0][1:-1].split()) + "]", text)
    data = f"{text}\n".encode(errors="backslashreplace")  # half a surrogate pair becomes its JSON escape
    try:
        _workspace(_parsed(data), folder)  # what could not be opened again must not replace what can
        if os.path.lexists(path) and not (path.is_file() and path.stat().st_size == 0):
            _contents(path)
    except ModelError as error:
        raise ModelError(f"{error.message}; nothing was saved", file=shown(path), where=error.where) from error
    write_durably(path, data)


def _contents(path: Path) -> dict[str, Any]:
    if (resource := file_at(path)) is None:
        raise ModelError("this is not a file" if path.exists() else "there is no such file; check the path")
    return _parsed(resource.read(MAX_BYTES + 1))


def _parsed(data: bytes) -> dict[str, Any]:
    """The top object, of a version that is understood."""
    if len(data) > MAX_BYTES:
        raise ModelError(f"a workspace is at most {MAX_BYTES >> 20} MB")
    try:
        stored = json.loads(data, object_pairs_hook=_without_repeats)  # from bytes, it takes a BOM and UTF-16 too
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise ModelError(f"this is not a workspace's JSON ({error.msg})", where=where) from error
    except (ValueError, RecursionError) as error:
        raise ModelError("this is not a workspace, which is JSON in UTF-8") from error
    if not isinstance(stored, dict) or stored.get("format") != FORMAT:
        raise ModelError(f'this is not a workspace, which has "format": "{FORMAT}"')
    if type(version := stored.get("version")) is not int or version < 1:
        raise ModelError("expected a whole number from 1", where="version")
    if version > VERSION:
        raise ModelError(f"this workspace is of version {version}; update rigscope, which reads version {VERSION}")
    return stored


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if key in fields:
            raise ModelError("this is given twice in one object; remove one", where=f'"{key}"')
        fields[key] = value
    return fields


def _workspace(stored: dict[str, Any], folder: Path) -> Workspace:
    for key in stored:
        if key not in _KEYS:
            raise ModelError(unknown_name("field", key, _KEYS))
    description = records.decode(stored.get("scene"), SceneDescription, partial(_path_in, folder), "scene")
    validate(description, "scene")
    try:
        return Workspace(description, notes.from_data(stored.get("review", {}), "review"))
    except notes.NotesError as error:
        raise ModelError(str(error)) from error


def _path_out(folder: Path, path: Path) -> object:
    if _is_name(path) and not os.path.lexists(path.parts[0]):
        return {"name": path.as_posix()}
    path = Path(os.path.abspath(path))  # noqa: PTH100 (links stay)
    if path.is_relative_to(folder):
        return path.relative_to(folder).as_posix()
    if path.drive == folder.drive:
        # The system takes ".." from where a folder really is, whatever link led there.
        path, folder = Path(os.path.realpath(path.parent), path.name), Path(os.path.realpath(folder))
    return (Path(os.path.relpath(path, folder)) if path.drive == folder.drive else path).as_posix()


def _path_in(folder: Path, stored: str | dict[str, Any]) -> Path:
    text = stored if isinstance(stored, str) else stored.get("name") if len(stored) == 1 else None
    if not isinstance(text, str) or not text or "\0" in text:
        raise ValueError("expected a path in quotes")
    os.fsencode(text)  # raises for what no file can be called
    path = Path(text.replace("\\", "/"))
    if isinstance(stored, dict):
        if not _is_name(path):
            raise ValueError("expected a game's name for a model; give a file as a path in quotes")
        return path
    start = os.path.realpath(folder) if path.parts[:1] == ("..",) else folder
    return Path(os.path.normpath(start / path))


def _is_name(path: Path) -> bool:
    """Whether it could be what a game calls a model, such as `c_aribeth` or `Content/tank`."""
    if path.anchor or not path.parts or ".." in path.parts:
        return False
    from viewer.loading.sources import is_bare_name

    return not path.suffix or is_bare_name(path)
