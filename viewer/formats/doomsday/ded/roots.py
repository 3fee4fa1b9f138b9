"""Finding the root folder of the pack that a loose DED file belongs to."""

from pathlib import Path

from viewer.model import Report
from viewer.resources.locations import Folder, Resource, folders_above
from viewer.resources.resolver import Resolver

_DEEPEST = 6  # folders from a file up to Defs, as in Defs/jDoom/Auto/Monsters
_UNMARKED = 3  # as from Models/Items/Key to the game's folder
_PACK_FOLDERS = ("data", "defs", "models")


def pack_root(file: Resource) -> list[Folder]:
    """The folder that holds the file's Defs folder, if there is one."""
    above = folders_above(file.path) if file.path else []
    depth = _defs_depth(above)
    return [] if depth is None else [Folder(above[min(depth + 1, len(above) - 1)])]


def pack_resolver(file: Resource, resolver: Resolver, report: Report) -> Resolver:
    """Also looks in the folders above: up to the pack's root if a Defs folder tells where that is, else in a few.

    Those few may be anything, such as a folder of downloads, so only what a pack keeps in them may be read.
    """
    above = folders_above(file.path) if file.path else []
    depth = _defs_depth(above)
    guessed = above[1 : _UNMARKED + 1 if depth is None else depth + 2]
    wider = resolver.guessing([Folder(path) for path in guessed], report)
    for folder in above[: len(guessed)]:
        wider.allow_beside(folder, _PACK_FOLDERS)
    return wider


def _defs_depth(folders: list[Path]) -> int | None:
    return next((depth for depth, path in enumerate(folders[:_DEEPEST]) if path.name.lower() == "defs"), None)
