"""How far above a loose DED file its pack reaches."""

import os
from pathlib import Path

from viewer.resources.places import Folder, Resource

_DEEPEST = 6  # folders from a file up to Defs, as in Defs/jDoom/Auto/Monsters
_UNMARKED = 3  # as from Models/Items/Key to the game's folder


def pack_root(file: Resource) -> list[Folder]:
    """The folder that holds the file's Defs folder, if there is one."""
    above = _own_and_above(file)
    depth = _defs_depth(above)
    return [] if depth is None else [Folder(above[min(depth + 1, len(above) - 1)])]


def folders_above(file: Resource) -> list[Folder]:
    """Up to the pack's root if a Defs folder tells where that is, else a few."""
    above = _own_and_above(file)
    depth = _defs_depth(above)
    return [Folder(path) for path in above[1 : _UNMARKED + 1 if depth is None else depth + 2]]


def _own_and_above(file: Resource) -> list[Path]:
    """Neither the home folder nor the top of a disk is part of a pack."""
    parents = Path(os.path.abspath(file.path)).parents[:-1] if file.path else ()  # noqa: PTH100 (links stay)
    home = Path(os.path.expanduser("~"))  # noqa: PTH111 (Path.home raises for a user who has none)
    return [path for path in parents if not home.is_relative_to(path)]


def _defs_depth(folders: list[Path]) -> int | None:
    return next((depth for depth, path in enumerate(folders[:_DEEPEST]) if path.name.lower() == "defs"), None)
