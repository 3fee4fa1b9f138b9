"""Reading a Doomsday pack's definitions by themselves, whether or not its models are there."""

from collections.abc import Sequence
from pathlib import Path

from viewer.formats.doomsday.ded.parser import read_definitions
from viewer.formats.doomsday.ded.records import Definitions
from viewer.loading.opening import blaming
from viewer.loading.registry import HEAD_BYTES, identify
from viewer.loading.sources import locate
from viewer.model import ModelError, Report
from viewer.resources.places import Resource
from viewer.resources.resolver import Resolver


def load_definitions(path: Path, entry: str | None, search_paths: Sequence[Path], report: Report) -> Definitions:
    """Those of a DED file, loose or the `entry` of an archive, and of all it includes. Raises `ModelError`."""
    with blaming(path):
        source = locate(path, entry, search_paths, report)
        if not source.resource.size:
            raise ModelError("the file is empty; copy it again")
        if not _is_ded(source.resource):
            raise ModelError(f"{source.resource.name} is not a Doomsday .ded file, so it has no definitions")
        return read_definitions([source.resource], Resolver(source.places, report), report)


def _is_ded(resource: Resource) -> bool:
    """By its name too: a file of other kinds of definition is not known as a model."""
    return resource.name.lower().endswith(".ded") or identify(resource.read(HEAD_BYTES)).package == "doomsday.ded"
