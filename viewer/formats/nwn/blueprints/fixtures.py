"""Placeables and doors: one model each, in the state that the blueprint gives."""

from viewer.formats.nwn.blueprints.lookup import Lookup
from viewer.formats.nwn.blueprints.pieces import Piece
from viewer.resources.archives.gff import Struct

# Clips by `AnimationState`.
_PLACEABLE_CLIPS = dict(enumerate(("default", "open", "close", "dead", "on", "off")))
_DOOR_CLIPS = dict(enumerate(("closed", "opened1", "opened2")))


def placeable(fields: Struct, lookup: Lookup) -> list[Piece]:
    row = fields.number("Appearance")
    file = lookup.model(lookup.required("placeables", row, "ModelName"), "Placeable")
    clip = _PLACEABLE_CLIPS.get(fields.number("AnimationState"), "")
    return [Piece("Placeable", file, environment=lookup.table("placeables").text(row, "Reflection"), clip=clip)]


def door(fields: Struct, lookup: Lookup) -> list[Piece]:
    if row := fields.number("Appearance"):
        name = lookup.required("doortypes", row, "Model")
    else:
        name = lookup.required("genericdoors", fields.number("GenericType_New", "GenericType"), "ModelName")
    return [Piece("Door", lookup.model(name, "Door"), clip=_DOOR_CLIPS.get(fields.number("AnimationState"), ""))]
