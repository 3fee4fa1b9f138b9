"""From a path to a `RenderModel`."""

from viewer.loading.browsing import models_in
from viewer.loading.opening import entries, load
from viewer.loading.parts import fits
from viewer.loading.registry import EXTENSIONS

__all__ = ["EXTENSIONS", "entries", "fits", "load", "models_in"]
