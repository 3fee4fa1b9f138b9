"""Listing the models in a folder."""

import os
import re
from pathlib import Path

from viewer.loading.registry import EXTENSIONS
from viewer.resources.dependencies import note_search
from viewer.resources.locations import file_at, fold, unreadable
from viewer.resources.naming import shown


def models_in(folder: str | os.PathLike[str]) -> list[Path]:
    """The visible files in `folder` that have a model's extension, with `walk2` before `walk10`."""
    try:
        paths = list(Path(folder).iterdir())
    except OSError as error:
        raise unreadable(shown(folder), error) from error
    note_search(Path(folder), _is_model_name)
    return sorted(filter(file_at, (path for path in paths if _is_model_name(path.name))), key=_natural_order)


def _is_model_name(name: str) -> bool:
    return name.lower().endswith(EXTENSIONS) and not name.startswith(".")


def _natural_order(path: Path) -> tuple[list[str | int], str]:
    pieces = re.split(r"(\d+)", fold(path.stem))
    return [int(piece) if position % 2 else piece for position, piece in enumerate(pieces)], path.name
