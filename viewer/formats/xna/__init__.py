"""The XNA family: compiled XNB content, and CNA's JSON models."""

from pathlib import Path

from viewer.formats.contract import Request
from viewer.formats.xna import cnj, container, xnb_importer
from viewer.resources.locations import fold, folders_above
from viewer.resources.resolver import Resolver

__all__ = ["load"]

_DEEPEST = 4  # folders from a model up to its content root, as in Content/Models/Ships/Enemy


def load(request: Request) -> None:
    if request.resource.path:
        _allow_content_root(request.resolver, request.resource.path)
    reader = xnb_importer if request.data.startswith(container.SIGNATURE) else cnj
    reader.load(request)


def _allow_content_root(resolver: Resolver, model: Path) -> None:
    """It is called Content by default. Under another name it cannot be told, so only compiled assets are read."""
    above = folders_above(model)[:_DEEPEST]
    resolver.allow([folder for folder in above if fold(folder.name) == "content"][:1])
    resolver.allow(above, ".xnb")
