"""Neverwinter Nights MDL, binary and ASCII."""

from viewer.formats.contract import Request
from viewer.formats.nwn import players
from viewer.formats.nwn.importer import import_model
from viewer.formats.nwn.reading import parse

__all__ = ["load"]


def load(request: Request) -> None:
    model = parse(request.data)
    if players.is_to_dress(model, request):
        players.dress(model, request)
    else:
        import_model(model, request)
