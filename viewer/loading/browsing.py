"""Listing the models in a folder."""

import os
import re
from pathlib import Path

from viewer.loading.registry import EXTENSIONS
from viewer.resources.dependencies import Wanted, note_search
from viewer.resources.listings import Listing
from viewer.resources.locations import file_at, fold, unreadable
from viewer.resources.naming import shown


def models_in(folder: str | os.PathLike[str]) -> list[Path]:
    """The visible files in `folder` that have a model's extension, with `walk2` before `walk10`."""
    try:
        names = os.listdir(folder)  # noqa: PTH208 (it may hold 100,000 names)
    except OSError as error:
        raise unreadable(shown(folder), error) from error
    listing = Listing(names)
    for extension in EXTENSIONS:
        note_search(Path(folder), listing, Wanted(end=extension))
    paths = (Path(folder, name) for name in sorted(filter(is_model_name, names), key=natural_order))
    return list(filter(file_at, paths))


def is_model_name(name: str) -> bool:
    return name.lower().endswith(EXTENSIONS) and not name.startswith(".")


def natural_order(name: str) -> tuple[list[str | int], str]:
    pieces = re.split(r"(\d+)", fold(name.rpartition(".")[0]))
    return [int(piece) if position % 2 else piece for position, piece in enumerate(pieces)], name
