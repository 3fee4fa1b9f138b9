"""From a path to a `RenderModel`."""

from viewer.loading.browsing import models_in
from viewer.loading.content import ContentManager
from viewer.loading.opening import entries, is_native_part, load, load_definitions
from viewer.loading.registry import EXTENSIONS
from viewer.loading.sources import EntryNeeded, can_find, is_container
from viewer.resources.archives.kinds import ARCHIVE_EXTENSIONS

__all__ = [
    "ARCHIVE_EXTENSIONS",
    "EXTENSIONS",
    "ContentManager",
    "EntryNeeded",
    "can_find",
    "entries",
    "is_container",
    "is_native_part",
    "load",
    "load_definitions",
    "models_in",
]
