"""Neverwinter Nights blueprints: creatures, items, placeables and doors, each assembled from the models it names."""

from pathlib import PurePath

from viewer.formats.contract import Request
from viewer.formats.nwn.blueprint_files import KINDS, read_blueprint
from viewer.formats.nwn.blueprints import creatures, fixtures, items
from viewer.formats.nwn.blueprints.assembling import assemble_pieces
from viewer.formats.nwn.blueprints.lookup import Lookup

__all__ = ["load"]

_PIECES = {"creature": creatures.pieces, "item": items.pieces, "placeable": fixtures.placeable, "door": fixtures.door}


def load(request: Request) -> None:
    blueprint = read_blueprint(request.data)
    request.builder.name = PurePath(request.resource.name).name.partition(".")[0] or request.builder.name
    lookup = Lookup(request.resolver, request.resource.name)
    assemble_pieces(_PIECES[KINDS[blueprint.kind]](blueprint.root, lookup), request)
