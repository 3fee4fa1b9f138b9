"""The XNA family: compiled XNB content, and CNA's JSON models."""

from viewer.formats.contract import Request
from viewer.formats.xna import cnj, container, xnb_importer

__all__ = ["entries", "load"]


def load(request: Request) -> None:
    request.chosen([], "entry")
    reader = xnb_importer if request.data.startswith(container.SIGNATURE) else cnj
    reader.load(request)


def entries(request: Request) -> list[str]:
    return []
