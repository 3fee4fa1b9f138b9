"""The light that surrounds a model."""

from dataclasses import dataclass, field
from functools import cache
from os import PathLike
from pathlib import Path

import numpy as np

from viewer.gpu.prefilter import LEVELS, TILE, prefilter
from viewer.maths import Floats
from viewer.resources.bundled import bundled

MEAN_RADIANCE = 0.6  # of every environment, so that changing one for another keeps the exposure

# The one record in the studio's file.
STORED = np.dtype([("version", "<u4"), ("irradiance", "<f4", (9, 3)), ("texels", "<f2", (LEVELS * TILE, TILE, 4))])
STORED_VERSION = 1


@dataclass(frozen=True, eq=False)
class Environment:
    """Prefiltered light from all round, in a frame with +Y up and +Z towards the viewer.

    `irradiance` is (9, 3) float32: spherical harmonics, convolved with the cosine and divided by pi.
    `texels` is a (height, width, 4) float16 column of octahedral maps, each for a rougher mirror.
    """

    name: str
    irradiance: Floats = field(repr=False)
    texels: Floats = field(repr=False)

    @staticmethod
    @cache
    def studio() -> "Environment":
        """The default: soft boxes in a grey room, made by `scripts/make_environment.py`."""
        stored = np.load(bundled("assets") / "studio.npy")
        return Environment("Studio", stored["irradiance"], stored["texels"])

    @staticmethod
    def from_hdr(path: str | PathLike[str]) -> "Environment":
        """From an equirectangular Radiance picture, whose middle goes behind the model. Raises `ModelError`."""
        from viewer.resources.radiance import read_radiance

        return Environment(Path(path).stem, *prefilter(read_radiance(Path(path)), MEAN_RADIANCE))
