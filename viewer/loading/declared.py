"""Models that a game declares by name inside its definition files."""

from collections.abc import Sequence
from contextlib import suppress

from viewer.model import ModelError, Report
from viewer.resources.locations import Location, Resource, fold
from viewer.resources.resolver import Resolver


def find_declared(name: str, places: Sequence[Location]) -> tuple[Resource, str] | None:
    """The file that declares `name` in any letter case, and its spelling there. Damaged files are passed over."""
    for resource in Resolver(places, Report()).files("def", ".def"):
        from viewer.formats.idtech.defs import declared_names

        with suppress(ModelError):
            for known in declared_names(resource):
                if fold(known) == fold(name):
                    return resource, known
    return None
