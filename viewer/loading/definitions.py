"""Reading a Doomsday pack's definitions by themselves, whether or not its models are there."""

from collections.abc import Sequence
from pathlib import Path

from viewer.formats.doomsday.ded.parser import read_definitions
from viewer.formats.doomsday.ded.records import Definitions
from viewer.loading.opening import blaming, entries_in
from viewer.loading.registry import identify
from viewer.loading.sources import contained_models, locate
from viewer.model import ModelError, Report
from viewer.resources.archives.archive import Inside
from viewer.resources.archives.packs import loads_by_itself
from viewer.resources.locations import Resource
from viewer.resources.resolver import Resolver


def load_definitions(path: Path, entry: str | None, search_paths: Sequence[Path], report: Report) -> Definitions:
    """Those of a DED file, a pack or one `entry` of a pack, and of all they include. Raises `ModelError`."""
    with blaming(path):
        if entry is None and (members := contained_models(path, search_paths, None)) is not None:
            return _of_pack(path, members, search_paths, report)
        source = locate(path, entry, search_paths, report, entries_in)
        if not source.resource.size:
            raise ModelError("the file is empty; copy it again")
        if not _is_ded(source.resource):
            raise ModelError(f"{source.resource.name} is not a Doomsday .ded file, so it has no definitions")
        return read_definitions([source.resource], Resolver(source.places, report), report)


def _of_pack(path: Path, members: list[str], search_paths: Sequence[Path], report: Report) -> Definitions:
    """From the files that the game reads unasked, or else from all."""
    names = [name for name in members if name.endswith(".ded")]
    names = list(filter(loads_by_itself, names)) or names
    if not names:
        raise ModelError("holds no Doomsday .ded file, so it has no definitions")
    source = locate(path, names[0], search_paths, report)
    pack = Resolver([place for place in source.places if not isinstance(place, Inside)], report)
    return read_definitions(filter(None, map(pack.at, names)), Resolver(source.places, report), report)


def _is_ded(resource: Resource) -> bool:
    """By its name too: a file of other kinds of definition is not known as a model."""
    return resource.name.lower().endswith(".ded") or identify(resource).package == "doomsday.ded"
