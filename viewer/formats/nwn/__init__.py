"""Neverwinter Nights MDL, binary and ASCII."""

from viewer.formats.contract import Request
from viewer.formats.nwn import clips, players
from viewer.formats.nwn.importer import Importer
from viewer.formats.nwn.reading import parse
from viewer.model import Space

__all__ = ["entries", "load"]


def load(request: Request) -> None:
    request.builder.space = Space(up="+z", front="+y", metres_per_unit=1.0)
    model = players.dressed(parse(request.data), request)
    importer = Importer(request, clips.gather(model, request))
    rig = importer.lower(model, request.resource.name)
    clips.add(importer.clips, rig, request.builder)
    importer.maker.flip_books.add_clips(request.builder)


def entries(request: Request) -> list[str]:
    return []
