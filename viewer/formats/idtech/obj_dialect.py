"""Detecting The Dark Mod's OBJ files. Every OBJ file is asked, so the game's loader is imported only on a sign."""

import os
import re
from contextlib import suppress
from pathlib import Path

from viewer.formats.contract import Loader, Request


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
    if request.resource.path is None:
        return bool(roots) or any(name.endswith(".mtr") for place in request.resolver.places for name in place.names())
    for folder in (*map(str, roots), *(place.location for place in request.resolver.places)):
        with suppress(OSError):
            names = "/".join(["", *os.listdir(folder), ""]).lower()  # noqa: PTH208 (it may hold 100,000 names)
            if any(sign in names for sign in (".mtr/", ".pk4/", "/materials/")):
                return True
    return False
