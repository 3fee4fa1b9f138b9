"""Reporting names that were decoded in an assumed code page."""

import re
from collections.abc import Iterator, Sequence

from viewer.model import RenderModel
from viewer.resources.text import chosen_encoding

_BEYOND_ASCII = re.compile(r"[^\0-\x7f]+")


def report_assumed(model: RenderModel, texts: Sequence[str]) -> None:
    """`texts` were read in an assumed code page. That is worth a word only if a name came of it, not for a comment."""
    names = [name for name in _names(model) if not name.isascii()] if texts else []
    assumed = {run.casefold() for text in texts for run in _BEYOND_ASCII.findall(text)} if names else set()
    cause = f"this name's file is not in {chosen}" if (chosen := chosen_encoding()) else "its file states no encoding"
    message = f"{cause}, so Windows-1252 was assumed; if the name looks wrong, give another with --encoding"
    for name in dict.fromkeys(names):
        if not assumed.isdisjoint(map(str.casefold, _BEYOND_ASCII.findall(name))):
            model.report.add("text-encoding-assumed", name, message)


def _names(model: RenderModel) -> Iterator[str]:
    for items in (model.nodes, model.meshes, model.materials, model.clips, model.variants, model.images):
        yield from (item.name for item in items)
    yield from (channel.name for mesh in model.meshes for channel in mesh.channels)
    yield from model.entries
    for finding in model.report.findings:  # these name the files that were not found
        yield from (place.where for place in finding.places)
