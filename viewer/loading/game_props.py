"""The Dark Mod's OBJ files, which one format family parses and another gives materials and axes."""

import os
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from viewer.formats.contract import Loader, Request
from viewer.loading.registry import Format, identify
from viewer.model import ModelBuilder, RenderModel
from viewer.resources.locations import Folder, Resource


def loader_for(kind: Format, request: Request) -> Loader:
    if kind.name == "OBJ" and request.resource.name.lower().endswith(".obj") and _may_be_a_games(request):
        from viewer.formats.idtech import obj_props, props

        if obj_props.uses_game_materials(request):
            return props
    return kind.loader()


def read_alone(request: Request, resource: Resource) -> RenderModel:
    """A file as its own format reads it, with a report of its own."""
    builder = ModelBuilder()
    resolver = request.resolver.guessing([Folder(resource.path.parent)] if resource.path else [], builder.report)
    data = request.data if resource == request.resource else resource.read()
    identify(resource).loader().load(
        replace(request, resource=resource, data=data, entry=None, resolver=resolver, builder=builder)
    )
    return builder.build()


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
