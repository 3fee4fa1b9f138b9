"""Detecting The Dark Mod's OBJ files. Every OBJ file is asked, so the game's loader is imported only on a sign."""

import re
from pathlib import Path

from viewer.formats.contract import Loader, Request
from viewer.resources.locations import Folder


def loader_for(request: Request) -> Loader | None:
    if not (request.resource.name.lower().endswith(".obj") and _may_be_a_games(request)):
        return None
    from viewer.formats.idtech import obj_props, props

    return props if obj_props.uses_game_materials(request) else None


def _may_be_a_games(request: Request) -> bool:
    """A quick look, so that other files are spared the search: a material named by a path, or signs of declarations."""
    data, location = request.data, Path(request.resource.location)
    if (first := data.find(b"usemtl")) < 0:
        return False
    if re.compile(rb"[^\r\n/\\]*[/\\]").match(data, first):
        return True
    roots = [above.parent for above in location.parents if above.name.lower() == "models"]
    places = request.resolver.places
    if request.resource.path is None:
        return bool(roots) or any(any(place.names(end=".mtr")) for place in places)
    folders = [*map(Folder, roots), *(place for place in places if isinstance(place, Folder))]
    return any(one.names(end=".mtr") or one.names(end=".pk4") or one.spelled(["materials"]) for one in folders)
