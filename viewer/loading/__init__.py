"""From a path to a `RenderModel`."""

from viewer.loading.browsing import models_in
from viewer.loading.opening import entries, load
from viewer.loading.parts import fits
from viewer.loading.registry import EXTENSIONS
from viewer.loading.sources import EntryNeeded, can_find, is_bare_name, is_container
from viewer.resources.archives.kinds import ARCHIVE_EXTENSIONS

__all__ = [
    "ARCHIVE_EXTENSIONS",
    "EXTENSIONS",
    "EntryNeeded",
    "can_find",
    "entries",
    "fits",
    "is_bare_name",
    "is_container",
    "load",
    "models_in",
]
