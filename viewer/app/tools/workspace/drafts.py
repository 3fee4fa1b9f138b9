"""Autosave: a draft is the workspace of one scene's unsaved work, in the user's own folder.

Each has a random name and is written by one window alone, so windows need no lock. Beside it lies a label.
"""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from viewer.resources.output import replacing
from viewer.settings import config_folder


@dataclass(frozen=True)
class Draft:
    path: Path
    about: Path  # the workspace that was worked on, or else the first model
    modified: float  # seconds since the epoch
    trusted: tuple[Path, ...]  # the files that were open, which it may read again


def drafts_folder() -> Path:
    return config_folder().absolute() / "unsaved"


def new_draft() -> Path:
    drafts_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    return drafts_folder() / f"{os.urandom(8).hex()}.rigscope"


def write_label(path: Path, about: Path, trusted: Iterable[Path]) -> None:
    with replacing(path.with_suffix(".json")) as file:
        file.write(json.dumps({"about": str(about), "trusted": [*map(str, trusted)]}).encode())


def all_drafts() -> list[Draft]:
    """The latest first. One whose label is lost goes by its own name."""
    found = []
    with suppress(OSError):
        for path in drafts_folder().glob("*.rigscope"):
            about, trusted = path, tuple[Path, ...]()
            with suppress(OSError, ValueError, TypeError, KeyError):
                label = json.loads(path.with_suffix(".json").read_bytes())
                about, trusted = Path(label["about"]), tuple(map(Path, label["trusted"]))
            with suppress(OSError):  # another window has just saved it
                found.append(Draft(path, about, path.stat().st_mtime, trusted))
    return sorted(found, key=lambda draft: -draft.modified)


def discard(path: Path) -> None:
    with suppress(OSError):
        path.unlink(missing_ok=True)
        path.with_suffix(".json").unlink(missing_ok=True)
