r"""Asset names, as XNA games write them: `Models\Tank` for models/tank.xnb."""

import posixpath
from collections.abc import Sequence
from pathlib import Path

from viewer.formats.contract import Found
from viewer.resources.locations import Folder, Location, file_at
from viewer.resources.naming import shown

# In order of preference. They are added to the whole name, since a dot in it need not start an extension.
_SUFFIXES = (".xnb", "", ".cnj", ".gltf", ".glb")


def asset_parts(name: str) -> list[str]:
    """The path components of a name. `..` is left only where it climbs above the start."""
    return posixpath.normpath(name.replace("\\", "/")).split("/")


def asset_in(folder: Path, parts: Sequence[str]) -> Path | None:
    """The file that a name means, in any letter case."""
    place = Folder(folder)
    found = (place.any_case([*parts[:-1], parts[-1] + suffix]) for suffix in _SUFFIXES)
    return next((resource.path for resource in found if resource), None)


def find_named(name: Path, search_paths: Sequence[Path], places: Sequence[Location]) -> Found | None:
    """The file that a name means, as a path of its own or else under one of the search paths."""
    path = _find_asset(name, search_paths)
    resource = file_at(path) if path else None
    return Found(resource) if resource else None


def _find_asset(name: Path, search_paths: Sequence[Path]) -> Path | None:
    if not name.name:
        return None
    if found := asset_in(name.parent, [name.name]):
        return found
    if name.is_absolute():
        return asset_in(Path(name.anchor), asset_parts(str(name.relative_to(name.anchor))))
    parts = asset_parts(str(name))
    return next(filter(None, (asset_in(folder, parts) for folder in (Path(), *search_paths))), None)


def missing_asset(folder: Path, parts: Sequence[str]) -> str:
    if not folder.is_dir():
        return f"the content folder {shown(folder)} does not exist; check its path"
    tried = ", ".join(parts[-1] + suffix for suffix in _SUFFIXES)
    return f"none of {tried} is in {shown(folder.joinpath(*parts[:-1]))}; check the name"
